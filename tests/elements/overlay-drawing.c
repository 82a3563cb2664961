/* What delcoreoverlay draws by itself: polygons, text and regions. */
#include "tests/support/element.h"

#include <stdio.h>

#define GREY 100
#define HAS_TEXT (HAVE_PANGO != 0)

static const DelcoreVideoInfo grey = {.format = DELCORE_FORMAT_GRAY8, .width = 320, .height = 240};
static const DelcoreVideoInfo rgb = {.format = DELCORE_FORMAT_RGB, .width = 320, .height = 240};

static GstHarness *new_harness(gint backend, const char *properties, const DelcoreVideoInfo *info)
{
    g_autofree char *description = g_strconcat("delcoreoverlay ", properties, NULL);

    return test_harness_new_on(backend, description, info);
}

static GstBuffer *new_blank(const DelcoreVideoInfo *info)
{
    g_autoptr(TestFrame) frame = test_frame_new(info, NULL, NULL);

    memset(frame->bytes, GREY, frame->size);
    return test_frame_to_buffer(frame);
}

static TestFrame *process(GstHarness *harness, GstBuffer *input, const DelcoreVideoInfo *info)
{
    fail_unless_equals_int(gst_harness_push(harness, input), GST_FLOW_OK);

    g_autoptr(GstBuffer) output = gst_harness_pull(harness);

    return test_frame_from_buffer(info, output);
}

static TestFrame *draw(gint backend, const char *properties, const DelcoreVideoInfo *info)
{
    g_autoptr(GstHarness) harness = new_harness(backend, properties, info);

    return process(harness, new_blank(info), info);
}

/* Around the pixels whose first component is from @low to @high, and not the blank's. */
static DelcoreRect find_bounds(const TestFrame *frame, gint low, gint high)
{
    gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

    for (gint y = 0; y < frame->info.height; y++) {
        for (gint x = 0; x < frame->info.width; x++) {
            const gint value = test_frame_get(frame, 0, x, y);

            if (value == GREY || value < low || value > high)
                continue;
            left = MIN(left, x);
            top = MIN(top, y);
            right = MAX(right, x + 1);
            bottom = MAX(bottom, y + 1);
        }
    }
    return right ? (DelcoreRect){left, top, right - left, bottom - top} : (DelcoreRect){0};
}

static void assert_drawn_on(const TestFrame *frame, DelcoreRect expected)
{
    const DelcoreRect actual = find_bounds(frame, 0, 255);

    fail_unless(memcmp(&actual, &expected, sizeof actual) == 0, "%dx%d at %d,%d is drawn on",
                actual.width, actual.height, actual.x, actual.y);
}

static gboolean has_text(void)
{
    if (!HAS_TEXT)
        printf("# SKIP built without PangoCairo\n");
    return HAS_TEXT;
}

/* An L, and a triangle under the diagonal of the lower right quarter, which leaves the picture. */
#define TWO_POLYGONS_LIST "<<0,0, 0.5,0, 0.5,0.1, 0.1,0.1, 0.1,0.5, 0,0.5>,<0.5,0.5, 2,2, 0.5,2>>"
#define TWO_POLYGONS "polygons=\"" TWO_POLYGONS_LIST "\""

static gboolean is_in_two_polygons(gint x, gint y, gint width, gint height)
{
    return (2 * x < width && 10 * y < height) || (10 * x < width && 2 * y < height) ||
           (2 * x >= width && (y + 1) * width > x * height);
}

GST_START_TEST(one_setting_masks_the_main_and_the_sub_stream)
{
    g_autoptr(GstHarness) harness = new_harness(__i__, TWO_POLYGONS " mask-color=0xFFFFFF", &grey);

    for (gint i = 0; i < 2; i++) {
        const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, i ? 86 : 320, i ? 54 : 240);
        g_autofree char *caps = test_caps_for(&info);

        gst_harness_set_caps_str(harness, caps, caps);

        g_autoptr(TestFrame) actual = process(harness, new_blank(&info), &info);

        for (gint y = 0; y < info.height; y++)
            for (gint x = 0; x < info.width; x++)
                g_assert_cmpint(test_frame_get(actual, 0, x, y), ==,
                                is_in_two_polygons(x, y, info.width, info.height) ? 255 : GREY);
    }
}
GST_END_TEST

GST_START_TEST(a_square_polygon_hides_as_a_mask_does)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_M420, 200, 100);
    g_autoptr(TestFrame) scene = test_frame_new_scene(info);
    g_autoptr(GstHarness) square = new_harness(__i__, "", &info);
    g_autoptr(GstHarness) mask = new_harness(__i__, "masks=\"<<21,13,99,60>>\"", &info);
    g_autoptr(TestFrame) bare = test_harness_process(square, scene, &info);
    static const char *const changes[][2] = {
        {"mask-color", "0x3080C0"}, {"mask-mode", "pixelate"}, {"mask-block-size", "5"}};

    fail_unless_equals_int(test_frame_max_difference(scene, bare), 0);
    test_set_property(square->element, "polygons",
                      "<<0.105,0.13, 0.6,0.13, 0.6,0.73, 0.105,0.73>>");
    for (guint i = 0; i < G_N_ELEMENTS(changes); i++) {
        test_set_property(square->element, changes[i][0], changes[i][1]);
        test_set_property(mask->element, changes[i][0], changes[i][1]);

        g_autoptr(TestFrame) actual = test_harness_process(square, scene, &info);
        g_autoptr(TestFrame) expected = test_harness_process(mask, scene, &info);

        fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
        fail_unless(test_frame_max_difference(scene, actual) > 0);
    }
}
GST_END_TEST

GST_START_TEST(a_malformed_polygon_lets_no_frame_out)
{
    static const char *const cases[][2] = {
        {"<0,0, 1,0, 1,1>", "polygons: polygon 0 is not a list of corners"},
        {"<<0,0, 1,0, 1,1>,<0,0, 1,1>>", "polygons: polygon 1 has 2 corners"},
        {"<<0,0, 1,0, 1,1, 0>>", "polygon 0 has 7 numbers"},
        {"<<0,0, 1,0, 1,1>,<0,0, 1,half, 1,1>>", "member 4 of polygon 1 is half"},
        {"<<0,0, 1,0, 1,(double)nan>>", "member 6 of polygon 0"},
        {"<<0,0, 1,0, 1,1e9>>", "polygon 0 has a corner at 1,1e+09"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = new_harness(1, TWO_POLYGONS, &grey);

        if (__i__)
            gst_buffer_unref(gst_harness_push_and_pull(harness, new_blank(&grey)));
        test_set_property(harness->element, "polygons", cases[i][0]);
        for (gint k = 0; k < 2; k++)
            fail_unless_equals_int(gst_harness_push(harness, new_blank(&grey)), GST_FLOW_ERROR);
        fail_unless_equals_int(gst_harness_buffers_in_queue(harness), 0);
        test_assert_message(harness->element, GST_MESSAGE_ERROR, cases[i][1]);
    }
}
GST_END_TEST

GST_START_TEST(corners_in_pixels_draw_a_warning)
{
    g_autoptr(GstHarness) harness =
        new_harness(1, "polygons=\"<<0,0, 1,0, 1,1>,<10,10, 200,10, 90,120>>\"", &grey);

    gst_buffer_unref(gst_harness_push_and_pull(harness, new_blank(&grey)));
    test_assert_message(harness->element, GST_MESSAGE_WARNING, "polygon 1 hides nothing");
}
GST_END_TEST

/* Fonts differ, so the two are held only to the same size and nearly the same place. */
GST_START_TEST(text_lies_where_textoverlay_puts_it)
{
    static const char *const places[] = {
        "",
        "halignment=left valignment=top",
        "halignment=right valignment=bottom",
        "halignment=center valignment=center",
        "halignment=position valignment=position xpos=0.3 ypos=0.6",
        "halignment=absolute valignment=absolute xpos=0.8 ypos=0.3"};
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_RGB, 800, 450);

    if (!has_text() || !test_has_stock("textoverlay"))
        return;

    g_autofree char *caps = test_caps_for(&info);
    g_autofree char *properties =
        g_strconcat("text=Hg8 font-desc=\"Sans 20\" ", places[__i__], NULL);
    GstElement *stock =
        test_play("videotestsrc num-buffers=1 pattern=black ! %s ! textoverlay %s ! "
                  "fakesink name=sink",
                  caps, properties);
    g_autoptr(TestFrame) expected = test_get_last_frame(stock, &info);
    g_autoptr(TestFrame) actual = draw(1, properties, &info);
    const DelcoreRect wanted = find_bounds(expected, 160, 255), got = find_bounds(actual, 160, 255);

    g_assert_cmpint(wanted.width, >, 40);
    g_assert_cmpint(ABS(got.width - wanted.width), <=, 3);
    g_assert_cmpint(ABS(got.height - wanted.height), <=, 3);
    g_assert_cmpint(ABS(got.x - wanted.x), <=, 8);
    g_assert_cmpint(ABS(got.y - wanted.y), <=, 8);
    test_stop(stock);
}
GST_END_TEST

GST_START_TEST(text_is_the_same_on_m420_and_nv12)
{
    static const char properties[] = "text=\"Gate 3\" font-desc=40 shaded-background=true";
    const DelcoreVideoInfo m420 = test_video(DELCORE_FORMAT_M420, 320, 240);
    const DelcoreVideoInfo nv12 = test_video(DELCORE_FORMAT_NV12, 320, 240);

    if (!has_text())
        return;

    g_autoptr(TestFrame) actual = draw(0, properties, &m420);
    g_autoptr(TestFrame) expected = draw(1, properties, &nv12);
    const DelcoreRect shade = find_bounds(actual, 0, 255);

    fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
    fail_unless(find_bounds(actual, 235, 235).width > shade.width / 2);
    /* Half way to black. */
    fail_unless_equals_int(test_frame_get(actual, 0, shade.x, shade.y), (GREY + 16) / 2);
}
GST_END_TEST

static TestFrame *draw_text(GstHarness *harness, const char *text)
{
    if (text)
        g_object_set(harness->element, "text", text, NULL);
    return process(harness, new_blank(&grey), &grey);
}

GST_START_TEST(the_clock_shows_local_time_and_moves)
{
    if (!has_text())
        return;
    g_setenv("TZ", "EAST-7", TRUE);

    g_autoptr(GstHarness) clock = new_harness(0, "text=\"%F %T, 100%%\" font-desc=30", &grey);
    g_autoptr(GstHarness) plain = new_harness(1, "font-desc=30", &grey);

    for (gint64 last = 0, n_checked = 0; n_checked < 2; g_usleep(50000)) {
        const gint64 now = g_get_real_time() / G_USEC_PER_SEC;
        g_autoptr(TestFrame) actual = draw_text(clock, NULL);

        if (now == last || now != g_get_real_time() / G_USEC_PER_SEC)
            continue;

        g_autoptr(GDateTime) east = g_date_time_new_from_unix_utc(now + 7 * 3600);
        g_autofree char *text = g_date_time_format(east, "%Y-%m-%d %H:%M:%S, 100%%%%");
        g_autoptr(TestFrame) expected = draw_text(plain, text);

        fail_unless(find_bounds(actual, 255, 255).width > 100);
        fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
        last = now;
        n_checked++;
    }
    g_unsetenv("TZ");
}
GST_END_TEST

static void push_from_pool(GstHarness *harness, guint n_cars)
{
    GstBuffer *buffer = gst_harness_create_buffer(harness, (gsize)grey.width * grey.height);

    gst_buffer_memset(buffer, 0, GREY, gst_buffer_get_size(buffer));
    for (guint i = 0; i < n_cars; i++)
        gst_buffer_add_video_region_of_interest_meta(buffer, "car", 40 * i + n_cars, 50, 30, 30);
    gst_buffer_unref(gst_harness_push_and_pull(harness, buffer));
}

/* Only a picture that has just been rendered lies outside the device's memory. */
GST_START_TEST(unchanged_text_and_labels_are_uploaded_once)
{
    if (!has_text())
        return;

    g_autoptr(GstHarness) harness = new_harness(0, "text=Gate draw-roi=car", &grey);

    for (guint i = 0; i < 4; i++) {
        push_from_pool(harness, 2 + i);
        g_object_set(harness->element, "text", "Gate", "mask-color", i, "valignment", i, NULL);
    }
    fail_unless_equals_uint64(test_get_stat(harness->element, "copies"), 2);
    g_object_set(harness->element, "text", "Yard", NULL);
    push_from_pool(harness, 1);
    fail_unless_equals_uint64(test_get_stat(harness->element, "copies"), 3);
}
GST_END_TEST

GST_START_TEST(any_text_stays_text_and_in_the_frame)
{
    if (!has_text())
        return;

    g_autoptr(GstHarness) harness = new_harness(1, "font-desc=\"Sans 30\"", &grey);
    g_autofree char *longest = g_strnfill(4096, 'W');
    g_autoptr(TestFrame) word = draw_text(harness, "a");
    g_autoptr(TestFrame) markup = draw_text(harness, "<b>a</b>");
    const char *const texts[] = {"caf\xE9 & <", "50% \n\n%", longest,
                                 "\xD0\x94\xD0\xB2\xD0\xBE\xD1\x80"};

    fail_unless(find_bounds(markup, 0, 255).width > 4 * find_bounds(word, 0, 255).width);
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(TestFrame) frame = draw_text(harness, texts[i]);
        const DelcoreRect bounds = find_bounds(frame, 0, 255);

        fail_unless(bounds.width > 20 && bounds.x >= 20 && bounds.x + bounds.width <= 300);
    }
    test_set_property(harness->element, "font-desc", "Nonesuch 900000");

    g_autoptr(TestFrame) huge = draw_text(harness, "W");
    g_autoptr(TestFrame) none = draw_text(harness, "");

    fail_unless(find_bounds(huge, 0, 255).height > 100);
    assert_drawn_on(none, (DelcoreRect){0});
}
GST_END_TEST

/* Without Pango any text is bad. */
GST_START_TEST(bad_text_stops_a_start_but_not_a_stream_or_its_masks)
{
    const char *words = HAS_TEXT ? "text is longer than 4096 bytes" : "text needs PangoCairo";
    g_autofree char *bad = g_strnfill(HAS_TEXT ? 4097 : 1, 'W');
    g_autoptr(GstHarness) starting = new_harness(1, "", &grey);
    g_autoptr(GstHarness) playing = new_harness(1, HAS_TEXT ? "text=Gate" : "", &grey);
    g_autoptr(TestFrame) expected =
        draw(1, HAS_TEXT ? "text=Gate " TWO_POLYGONS : TWO_POLYGONS, &grey);
    g_autofree char *kept = NULL;

    g_object_set(starting->element, "text", bad, NULL);
    fail_unless_equals_int(gst_harness_push(starting, new_blank(&grey)), GST_FLOW_ERROR);
    test_assert_message(starting->element, GST_MESSAGE_ERROR, words);

    test_frame_free(draw_text(playing, NULL));
    test_set_property(playing->element, "polygons", TWO_POLYGONS_LIST);

    g_autoptr(TestFrame) actual = draw_text(playing, bad);

    fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
    test_assert_message(playing->element, GST_MESSAGE_WARNING, words);
    g_object_get(playing->element, "text", &kept, NULL);
    g_assert_cmpstr(kept, ==, HAS_TEXT ? "Gate" : "");
}
GST_END_TEST

static guint32 get_color(const TestFrame *frame, gint x, gint y)
{
    return (guint32)(test_frame_get(frame, 0, x, y) << 16 | test_frame_get(frame, 1, x, y) << 8 |
                     test_frame_get(frame, 2, x, y));
}

/* Returns its colour. */
static guint32 assert_outlined(const TestFrame *frame, DelcoreRect place)
{
    const guint32 blank = GREY * 0x010101u, color = get_color(frame, place.x, place.y);

    fail_if(color == blank);
    for (gint y = 0; y <= place.height; y++) {
        for (gint x = -1; x <= place.width; x++) {
            const gint depth = MIN(MIN(x, place.width - 1 - x), MIN(y, place.height - 1 - y));

            g_assert_cmphex(get_color(frame, place.x + x, place.y + y), ==,
                            depth == 0 || depth == 1 ? color : blank);
        }
    }
    return color;
}

GST_START_TEST(each_type_of_region_has_its_colour)
{
    g_autoptr(GstHarness) harness = new_harness(__i__, "draw-roi=*", &rgb);
    g_autoptr(GHashTable) colors = g_hash_table_new(NULL, NULL);
    GstBuffer *buffer = new_blank(&rgb);
    DelcoreRect places[2 * 12];

    for (gint i = 0; i < (gint)G_N_ELEMENTS(places); i++) {
        g_autofree char *type = g_strdup_printf("t%d", i / 2 * 12);

        places[i] = (DelcoreRect){5 + i % 6 * 51, 25 + i / 6 * 55, 40, 27};
        gst_buffer_add_video_region_of_interest_meta(buffer, type, places[i].x, places[i].y,
                                                     places[i].width, places[i].height);
    }

    g_autoptr(TestFrame) frame = process(harness, buffer, &rgb);

    for (guint i = 0; i < G_N_ELEMENTS(places); i += 2) {
        const guint32 color = assert_outlined(frame, places[i]);

        fail_unless(g_hash_table_add(colors, GUINT_TO_POINTER(color)));
        g_assert_cmphex(assert_outlined(frame, places[i + 1]), ==, color);
        g_assert_cmphex(get_color(frame, places[i].x, places[i].y - 1), ==,
                        HAS_TEXT ? color : GREY * 0x010101u);
    }
}
GST_END_TEST

static TestFrame *draw_region(GstHarness *harness, const char *type, const char *parameter,
                              DelcoreRect place)
{
    GstBuffer *buffer = new_blank(&rgb);
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
        buffer, type, place.x, place.y, place.width, place.height);

    if (parameter)
        gst_video_region_of_interest_meta_add_param(region,
                                                    gst_structure_from_string(parameter, NULL));
    return process(harness, buffer, &rgb);
}

GST_START_TEST(only_visible_regions_of_the_type_are_drawn)
{
    g_autoptr(GstHarness) harness = new_harness(__i__, "draw-roi=car", &rgb);
    g_autoptr(TestFrame) other = draw_region(harness, "face", NULL, (DelcoreRect){9, 50, 90, 60});
    g_autoptr(TestFrame) outside =
        draw_region(harness, "car", NULL, (DelcoreRect){-90, 50, 90, 60});
    g_autoptr(TestFrame) corner = draw_region(harness, "car", NULL, (DelcoreRect){-9, -9, 99, 69});
    g_autoptr(TestFrame) endless = draw_region(harness, "car", NULL, (DelcoreRect){8, 0, -1, -1});

    assert_drawn_on(other, (DelcoreRect){0});
    assert_drawn_on(outside, (DelcoreRect){0});
    assert_drawn_on(corner, (DelcoreRect){0, 0, 90, 60});
    assert_drawn_on(endless, (DelcoreRect){8, 0, 312, 240});
}
GST_END_TEST

GST_START_TEST(a_label_is_the_detection_or_else_the_type)
{
    /* A region's parameter, and a label that must look the same as what it gives. */
    static const char *const cases[][2] = {
        {NULL, "car"},
        {"other, label=van", "car"},
        {"detection, label=van", "van"},
        {"detection, label=van, confidence=0.874", "van 0.87"},
        {"detection, confidence=(float)0.5", "car 0.50"},
        {"detection, label=(int)7, confidence=high", "car"},
    };
    const DelcoreRect place = {20, 60, 100, 80};

    if (!has_text())
        return;

    g_autoptr(GstHarness) harness = new_harness(__i__, "draw-roi=car", &rgb);
    g_autoptr(TestFrame) car = draw_region(harness, "car", NULL, place);

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *literal = g_strdup_printf("detection, label=\"%s\"", cases[i][1]);
        g_autoptr(TestFrame) actual = draw_region(harness, "car", cases[i][0], place);
        g_autoptr(TestFrame) expected = draw_region(harness, "car", literal, place);

        fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
        fail_unless_equals_int(test_frame_max_difference(car, actual) == 0,
                               g_str_equal(cases[i][1], "car"));
    }
}
GST_END_TEST

static Suite *drawing_suite(void)
{
    Suite *suite = suite_create("overlay-drawing");
    TCase *polygons = test_suite_add_case(suite, "polygons");
    TCase *text = test_suite_add_case(suite, "text");
    TCase *regions = test_suite_add_case(suite, "regions");

    tcase_add_loop_test(polygons, one_setting_masks_the_main_and_the_sub_stream, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(polygons, a_square_polygon_hides_as_a_mask_does, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(polygons, a_malformed_polygon_lets_no_frame_out, 0, 2);
    tcase_add_test(polygons, corners_in_pixels_draw_a_warning);
    tcase_add_loop_test(text, text_lies_where_textoverlay_puts_it, 0, 6);
    tcase_add_test(text, text_is_the_same_on_m420_and_nv12);
    tcase_add_test(text, the_clock_shows_local_time_and_moves);
    tcase_add_test(text, unchanged_text_and_labels_are_uploaded_once);
    tcase_add_test(text, any_text_stays_text_and_in_the_frame);
    tcase_add_test(text, bad_text_stops_a_start_but_not_a_stream_or_its_masks);
    tcase_add_loop_test(regions, each_type_of_region_has_its_colour, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(regions, only_visible_regions_of_the_type_are_drawn, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(regions, a_label_is_the_detection_or_else_the_type, 0, TEST_N_BACKENDS);
    return suite;
}

GST_CHECK_MAIN(drawing)
