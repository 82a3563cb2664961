#include "tests/support/element.h"

#include <math.h>

#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define LOGO_WIDTH 40
#define LOGO_HEIGHT 24

static const DelcoreVideoInfo grey = {.format = DELCORE_FORMAT_GRAY8, .width = 64, .height = 48};

static GstHarness *new_harness(gint backend, const char *properties, const DelcoreVideoInfo *info)
{
    g_autofree char *description = g_strconcat("delcoreoverlay ", properties, NULL);

    return test_harness_new_on(backend, description, info);
}

static GstBuffer *new_scene(const DelcoreVideoInfo *info)
{
    g_autoptr(TestFrame) frame = test_frame_new(info, NULL, NULL);

    /* GStreamer's blending takes an x byte for alpha. */
    memset(frame->bytes, 255, frame->size);
    test_frame_fill_with_scene(frame, 1);
    return test_frame_to_buffer(frame);
}

/* One colour, under an alpha that ramps from left to right or is the same all over. */
static GstVideoOverlayRectangle *new_logo(DelcoreRect place, GstVideoOverlayFormatFlags flags,
                                          gboolean ramps)
{
    guint32 *pixels = g_new(guint32, LOGO_WIDTH * LOGO_HEIGHT);
    g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(pixels, 4 * LOGO_WIDTH * LOGO_HEIGHT);

    for (guint i = 0; i < LOGO_WIDTH * LOGO_HEIGHT; i++) {
        const guint alpha = ramps ? i % LOGO_WIDTH * 255 / (LOGO_WIDTH - 1) : 153;
        const guint scale = flags & GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA ? alpha : 255;

        pixels[i] = alpha << 24 | (200 * scale + 127) / 255 << 16 | (100 * scale + 127) / 255 << 8 |
                    (50 * scale + 127) / 255;
    }
    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, LOGO_WIDTH, LOGO_HEIGHT);
    return gst_video_overlay_rectangle_new_raw(buffer, place.x, place.y, place.width, place.height,
                                               flags);
}

static GstBuffer *attach(GstBuffer *buffer, GstVideoOverlayRectangle *rectangle)
{
    g_autoptr(GstVideoOverlayComposition) composition =
        gst_video_overlay_composition_new(rectangle);

    gst_buffer_add_video_overlay_composition_meta(buffer, composition);
    return buffer;
}

static TestFrame *process(GstHarness *harness, GstBuffer *input, const DelcoreVideoInfo *info)
{
    fail_unless_equals_int(gst_harness_push(harness, input), GST_FLOW_OK);

    g_autoptr(GstBuffer) output = gst_harness_pull(harness);

    fail_if(gst_buffer_get_video_overlay_composition_meta(output));
    return test_frame_from_buffer(info, output);
}

static TestFrame *blend_by_gstreamer(const DelcoreVideoInfo *info,
                                     GstVideoOverlayRectangle *rectangle)
{
    g_autoptr(GstVideoOverlayComposition) composition =
        gst_video_overlay_composition_new(rectangle);
    g_autofree char *description = test_caps_for(info);
    g_autoptr(GstCaps) caps = gst_caps_from_string(description);
    g_autoptr(GstBuffer) buffer = new_scene(info);
    GstVideoInfo video;
    GstVideoFrame frame;

    fail_unless(gst_video_info_from_caps(&video, caps));
    fail_unless(gst_video_frame_map(&frame, &video, buffer, GST_MAP_READWRITE));
    fail_unless(gst_video_overlay_composition_blend(composition, &frame));
    gst_video_frame_unmap(&frame);
    return test_frame_from_buffer(info, buffer);
}

/* GStreamer knows only BT.709 and rounds down at each step, hence the 3. */
GST_START_TEST(rectangles_blend_as_gstreamers)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGB,
                                            DELCORE_FORMAT_Y444, DELCORE_FORMAT_NV12};
    static const DelcoreRect places[] = {
        {10, 6, LOGO_WIDTH, LOGO_HEIGHT}, {-8, 34, LOGO_WIDTH, LOGO_HEIGHT}, {30, -4, 70, 36}};

    for (guint i = 0; i < 4 * 3 * 4; i++) {
        const DelcoreVideoInfo info = {formats[i % 4], 64, 48, .matrix = DELCORE_MATRIX_BT709};
        const DelcoreRect place = places[i / 4 % 3];
        const GstVideoOverlayFormatFlags flags = i / 12;
        g_autoptr(GstVideoOverlayRectangle) logo =
            new_logo(place, flags, place.width == LOGO_WIDTH && i % 4 < 3);
        g_autoptr(GstHarness) harness = new_harness(__i__, "", &info);

        if (flags & GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA)
            gst_video_overlay_rectangle_set_global_alpha(logo, 0.5f);

        g_autoptr(TestFrame) actual = process(harness, attach(new_scene(&info), logo), &info);
        g_autoptr(GstVideoOverlayRectangle) straight =
            new_logo(place, flags & GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA,
                     place.width == LOGO_WIDTH && i % 4 < 3);

        gst_video_overlay_rectangle_set_global_alpha(
            straight, gst_video_overlay_rectangle_get_global_alpha(logo));

        g_autoptr(TestFrame) expected = blend_by_gstreamer(&info, straight);
        const gint difference = test_frame_max_difference(expected, actual);

        fail_unless(difference <= 3, "case %u differs by %d", i, difference);
    }
}
GST_END_TEST

static TestFrame *render(const char *elements, const DelcoreVideoInfo *info, GstElement **pipeline)
{
    g_autofree char *caps = test_caps_for(info);

    *pipeline =
        test_play("videotestsrc num-buffers=5 pattern=gradient ! %s ! %s ! fakesink name=sink",
                  caps, elements);
    return test_get_last_frame(*pipeline, info);
}

GST_START_TEST(text_elements_attach_and_jobs_blend)
{
    if (!test_has_stock("textoverlay"))
        return;

    static const char *const texts[] = {
        "textoverlay text=Gate font-desc=30",
        "textoverlay text=Gate font-desc=30 ! clockoverlay time-format=noon font-desc=30"};
    const DelcoreVideoInfo info = {__i__ ? DELCORE_FORMAT_BGRX : DELCORE_FORMAT_NV12, 320, 240,
                                   .matrix = DELCORE_MATRIX_BT709};
    g_autofree char *elements =
        g_strdup_printf("%s ! delcoreoverlay name=o backend=emulator", texts[__i__]);
    GstElement *pipelines[3];
    g_autoptr(TestFrame) bare = render("identity", &info, &pipelines[0]);
    g_autoptr(TestFrame) expected = render(texts[__i__], &info, &pipelines[1]);
    g_autoptr(TestFrame) actual = render(elements, &info, &pipelines[2]);

    g_assert_cmpint(test_frame_max_difference(bare, actual), >, 100);
    g_assert_cmpfloat(test_frame_psnr(expected, actual), >, 50);
    /* Only the text itself is ever copied, and each only once. */
    fail_unless_equals_uint64(test_get_stat_of(pipelines[2], "o", "frames"), 5);
    fail_unless_equals_uint64(test_get_stat_of(pipelines[2], "o", "copies"), 1 + __i__);
    for (gint i = 0; i < 3; i++)
        test_stop(pipelines[i]);
}
GST_END_TEST

GST_START_TEST(the_meta_is_asked_for_in_caps_and_allocation)
{
    g_autoptr(GstHarness) harness = new_harness(1, "", &grey);
    g_autoptr(GstCaps) offered = gst_pad_peer_query_caps(harness->srcpad, NULL);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(harness->srcpad);
    g_autoptr(GstQuery) query = gst_query_new_allocation(current, FALSE);
    g_autoptr(GstCaps) in_memory = gst_caps_from_string("video/x-raw(" FEATURE ")");
    g_autoptr(GstCaps) on_dmabufs = gst_caps_from_string("video/x-raw(memory:DMABuf," FEATURE ")");

    fail_unless(gst_caps_can_intersect(offered, in_memory));
    fail_unless(gst_caps_can_intersect(offered, on_dmabufs));
    fail_unless(gst_pad_peer_query(harness->srcpad, query));
    fail_unless(
        gst_query_find_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL));
}
GST_END_TEST

/* Asserts that @actual is the scene, but for @level in @places. */
static void assert_masked(const TestFrame *actual, const DelcoreRect *places, guint n_places,
                          gint level)
{
    g_autoptr(GstBuffer) buffer = new_scene(&grey);
    g_autoptr(TestFrame) expected = test_frame_from_buffer(&grey, buffer);

    for (const DelcoreRect *place = places; place < places + n_places; place++)
        for (gint y = place->y; y < place->y + place->height; y++)
            for (gint x = place->x; x < place->x + place->width; x++)
                test_frame_set(expected, 0, x, y, level);
    fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
}

GST_START_TEST(masks_and_regions_of_the_type_are_filled)
{
    static const DelcoreRect places[] = {
        {0, 3, 5, 7}, {50, 40, 14, 8}, {21, 9, 3, 3}, {0, 30, 2, 4}};
    g_autoptr(GstHarness) harness = new_harness(
        __i__, "masks=\"<<-5,3,10,7>,<50,40,2147483647,99>>\" mask-roi=face mask-color=0xFFFFFF",
        &grey);
    GstBuffer *buffer = new_scene(&grey);

    gst_buffer_add_video_region_of_interest_meta(buffer, "face", 21, 9, 3, 3);
    gst_buffer_add_video_region_of_interest_meta(buffer, "car", 30, 20, 9, 9);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", (guint)-3, 30, 5, 4);

    g_autoptr(TestFrame) with_regions = process(harness, buffer, &grey);
    g_autoptr(TestFrame) without = process(harness, new_scene(&grey), &grey);

    assert_masked(with_regions, places, 4, 255);
    assert_masked(without, places, 2, 255);

    test_set_property(harness->element, "masks", "<<21,9,3,3>>");

    g_autoptr(TestFrame) moved = process(harness, new_scene(&grey), &grey);

    assert_masked(moved, &places[2], 1, 255);
}
GST_END_TEST

GST_START_TEST(what_delcoremotion_finds_is_hidden)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_GRAY8, .width = 320, .height = 240};
    g_autofree char *caps = test_caps_for(&info);
    g_autofree char *description = g_strdup_printf(
        "delcoremotion ! delcoreoverlay mask-roi=motion backend=%s", test_backend_name(__i__));
    g_autoptr(GstHarness) harness = gst_harness_new_parse(description);
    g_autoptr(TestFrame) empty = test_frame_new(&info, NULL, NULL);

    gst_harness_set_caps_str(harness, caps, caps);
    memset(empty->bytes, 0, empty->size);
    for (gint i = 0; i < 6; i++) {
        g_autoptr(TestFrame) frame = test_frame_new(&info, NULL, NULL);

        memset(frame->bytes, 0, frame->size);
        for (gint y = 96; i > 0 && y < 144; y++)
            memset(frame->bytes + y * info.width + 48 * i, 255, 48);

        g_autoptr(TestFrame) actual = test_harness_process(harness, frame, &info);

        fail_unless_equals_int(test_frame_max_difference(empty, actual), 0);
    }
}
GST_END_TEST

GST_START_TEST(a_pixelated_block_is_its_mean)
{
    g_autoptr(GstHarness) harness =
        new_harness(__i__, "masks=\"<<13,25,9,8>>\" mask-mode=pixelate mask-block-size=11", &grey);
    g_autoptr(GstBuffer) scene = new_scene(&grey);
    g_autoptr(TestFrame) before = test_frame_from_buffer(&grey, scene);
    g_autoptr(TestFrame) actual = process(harness, new_scene(&grey), &grey);
    gdouble sum = 0;

    for (gint i = 0; i < 12 * 12; i++)
        sum += test_frame_get(before, 0, 12 + i % 12, 24 + i / 12);
    assert_masked(actual, &(DelcoreRect){13, 25, 9, 8}, 1, (gint)lround(sum / (12 * 12)));
}
GST_END_TEST

GST_START_TEST(only_a_frame_that_nobody_shares_is_drawn_on_in_place)
{
    static const DelcoreRect place = {8, 8, 16, 16};
    g_autoptr(GstHarness) harness = new_harness(__i__, "masks=\"<<8,8,16,16>>\"", &grey);
    g_autoptr(GstBuffer) scene = new_scene(&grey);

    for (gint sharing = 0; sharing < 3; sharing++) {
        GstBuffer *input = gst_harness_create_buffer(harness, gst_buffer_get_size(scene));
        GstMapInfo map;

        gst_buffer_map(input, &map, GST_MAP_WRITE);
        gst_buffer_extract(scene, 0, map.data, map.size);
        gst_buffer_unmap(input, &map);

        const GstMemory *memory = gst_buffer_peek_memory(input, 0);
        g_autoptr(GstBuffer) kept = sharing == 1   ? gst_buffer_ref(input)
                                    : sharing == 2 ? gst_buffer_copy(input)
                                                   : NULL;
        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);
        g_autoptr(TestFrame) actual = test_frame_from_buffer(&grey, output);
        g_autoptr(TestFrame) original = kept ? test_frame_from_buffer(&grey, kept) : NULL;

        assert_masked(actual, &place, 1, 0);
        fail_unless_equals_int(gst_buffer_peek_memory(output, 0) == memory, !kept);
        if (original)
            assert_masked(original, &place, 0, 0);
    }
    fail_unless_equals_uint64(test_get_stat(harness->element, "copies"), 0);
}
GST_END_TEST

GST_START_TEST(a_frame_whose_mask_cannot_be_applied_does_not_leave)
{
    static const struct {
        const char *emulator, *properties, *words;
    } cases[] = {
        {"", "masks=\"<<1,2,3>>\"", "mask 0 is not four integers"},
        {"", "masks=\"<1,2,3,4>\"", "masks=\"<<x,y,width,height>,...>\""},
        {"", "masks=\"<<1,2,3,4>,<0.1,0.1,0.5,0.5>>\"", "mask 1 is not four integers"},
        {"", "masks=\"<<9,9,-3,4>>\"", "must not be negative"},
        {"fault=error@1", "masks=\"<<1,2,3,4>>\" fallback=false", "job"},
    };

    g_setenv("DELCORE_EMULATOR", cases[__i__].emulator, TRUE);

    g_autoptr(GstHarness) harness = new_harness(0, cases[__i__].properties, &grey);

    fail_unless_equals_int(gst_harness_push(harness, new_scene(&grey)), GST_FLOW_ERROR);
    fail_unless_equals_int(gst_harness_buffers_received(harness), 0);
    test_assert_message(harness->element, GST_MESSAGE_ERROR, cases[__i__].words);
}
GST_END_TEST

static Suite *overlay_suite(void)
{
    Suite *suite = suite_create("overlay");
    TCase *tests = test_suite_add_case(suite, "drawing");

    tcase_add_loop_test(tests, rectangles_blend_as_gstreamers, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, text_elements_attach_and_jobs_blend, 0, 2);
    tcase_add_test(tests, the_meta_is_asked_for_in_caps_and_allocation);
    tcase_add_loop_test(tests, masks_and_regions_of_the_type_are_filled, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, what_delcoremotion_finds_is_hidden, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_pixelated_block_is_its_mean, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, only_a_frame_that_nobody_shares_is_drawn_on_in_place, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_frame_whose_mask_cannot_be_applied_does_not_leave, 0, 5);
    return suite;
}

GST_CHECK_MAIN(overlay)
