/* delcoreconvert's picture: its geometry and colours, against the stock elements. */
#include "tests/support/element.h"

#include <gst/controller/controller.h>

static const char *const methods[] = {
    "nearest-neighbour", "bilinear", "4-tap",   "lanczos", "bilinear2", "catrom", "sinc",
    "hermite",           "spline",   "mitchell"};

static char *ours(gint backend, const char *properties)
{
    return g_strdup_printf("delcoreconvert backend=%s %s", test_backend_name(backend), properties);
}

static void assert_like_stock(gint backend, const char *properties, const char *stock,
                              const TestFrame *input, DelcoreVideoInfo output)
{
    g_autofree char *description = ours(backend, properties);
    g_autoptr(TestFrame) actual = test_process_with(description, input, &output);
    g_autoptr(TestFrame) expected = test_process_with(stock, input, &output);

    fail_unless(test_frame_max_difference(expected, actual) == 0, "%s differs", description);
}

GST_START_TEST(turns_equal_videoflips)
{
    static const char *const directions[] = {"90r", "90l",   "ul-lr", "ur-ll",
                                             "180", "horiz", "vert"};
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_NV12,
                                            DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGB};

    for (gint i = 0; i < 7 * 4; i++) {
        g_autoptr(TestFrame) input = test_frame_new_noise(test_video(formats[i % 4], 322, 130));
        g_autofree char *property = g_strdup_printf("video-direction=%s", directions[i / 4]);
        g_autofree char *stock = g_strdup_printf("videoflip %s", property);

        assert_like_stock(__i__, property, stock, input,
                          test_video(formats[i % 4], i < 16 ? 130 : 322, i < 16 ? 322 : 130));
    }
}
GST_END_TEST

GST_START_TEST(crops_equal_videocrops)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_NV12,
                                            DELCORE_FORMAT_YUY2, DELCORE_FORMAT_RGBA};

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(TestFrame) input = test_frame_new_noise(test_video(formats[i], 320, 240));

        assert_like_stock(__i__, "left=18 right=2 top=6 bottom=40",
                          "videocrop left=18 right=2 top=6 bottom=40", input,
                          test_video(formats[i], 300, 194));
    }
}
GST_END_TEST

static GstCaps *negotiate(const char *description, const char *input, const char *allowed)
{
    g_autoptr(GstHarness) harness = test_harness_new(description, input, allowed);

    return gst_pad_get_current_caps(harness->sinkpad);
}

static void assert_caps_have(GstCaps *caps, const char *fields)
{
    g_autoptr(GstCaps) taken = caps;
    g_autofree char *text = g_strconcat("video/x-raw,", fields, NULL);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(text);

    fail_unless(caps, "nothing was negotiated for %s", fields);

    g_autofree char *actual = gst_caps_to_string(caps);

    fail_unless(gst_caps_is_subset(caps, wanted), "%s lacks %s", actual, fields);
}

GST_START_TEST(sizes_fixate_as_videoscales)
{
    static const char *const inputs[] = {
        "width=640,height=480,pixel-aspect-ratio=1/1",
        "width=720,height=576,pixel-aspect-ratio=16/15",
        "width=1920,height=1080,pixel-aspect-ratio=1/1",
    };
    static const char *const wishes[] = {
        "width=320",
        "height=360",
        "width=320,height=320",
        "pixel-aspect-ratio=1/1",
        "width=400,pixel-aspect-ratio=1/1",
        "height=270,pixel-aspect-ratio=1/1",
        "width=[16,500],height=[16,500]",
        "width=[16,480],pixel-aspect-ratio=1/1",
        "height=[1200,4000],pixel-aspect-ratio=1/1",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(inputs) * G_N_ELEMENTS(wishes); i++) {
        g_autofree char *input =
            g_strconcat("video/x-raw,format=I420,framerate=30/1,", inputs[i % 3], NULL);
        g_autofree char *allowed = g_strconcat("video/x-raw,", wishes[i / 3], NULL);
        g_autoptr(GstCaps) stock = negotiate("videoscale", input, allowed);
        GstVideoInfo info;

        fail_unless(gst_video_info_from_caps(&info, stock));

        g_autofree char *fields = g_strdup_printf("width=%d,height=%d,pixel-aspect-ratio=%d/%d",
                                                  info.width, info.height, info.par_n, info.par_d);

        assert_caps_have(negotiate("delcoreconvert", input, allowed), fields);
    }
    /* Some versions of videoscale lose the aspect here. */
    assert_caps_have(negotiate("delcoreconvert",
                               "video/x-raw,format=I420,width=640,height=480,framerate=30/1",
                               "video/x-raw,pixel-aspect-ratio=2/1"),
                     "width=320,height=480");
}
GST_END_TEST

GST_START_TEST(the_nearest_format_is_chosen)
{
    static const char *const cases[][3] = {
        {"NV12", "{BGRx,M420,GRAY8,I420,Y444}", "I420"},
        {"NV12", "{M420,GRAY8,RGB16,BGRx}", "BGRx"},
        {"BGRA", "{I420,RGB,ARGB,AYUV}", "ARGB"},
        {"YUY2", "{I420,NV16,Y444}", "NV16"},
        {"I420", "{M420,GRAY8}", "GRAY8"},
        {"I420", "M420", "M420"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *input =
            g_strdup_printf("video/x-raw,format=%s,width=64,height=48,framerate=30/1", cases[i][0]);
        g_autofree char *allowed = g_strconcat("video/x-raw,format=", cases[i][1], NULL);
        g_autofree char *chosen = g_strconcat("format=", cases[i][2], NULL);

        assert_caps_have(negotiate("delcoreconvert", input, allowed), chosen);
    }
}
GST_END_TEST

GST_START_TEST(scaling_keeps_unstated_colours)
{
    assert_caps_have(negotiate("delcoreconvert",
                               "video/x-raw,format=NV12,width=1920,height=1080,framerate=30/1",
                               "video/x-raw,width=640,height=360"),
                     "format=NV12,colorimetry=bt709,chroma-site=mpeg2");
}
GST_END_TEST

GST_START_TEST(what_cannot_be_done_is_refused_in_negotiation)
{
    static const char *const cases[][2] = {
        {"width=8193,height=16", "width=16,height=16"},
        {"width=16,height=16", "width=16,height=8193"},
        {"width=16,height=16,interlace-mode=interleaved", "interlace-mode=progressive"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *input =
            g_strconcat("video/x-raw,format=GRAY8,framerate=1/1,", cases[i][0], NULL);
        g_autofree char *allowed = g_strconcat("video/x-raw,", cases[i][1], NULL);
        g_autoptr(GstHarness) harness = test_harness_new("delcoreconvert", input, allowed);

        fail_unless_equals_int(
            gst_harness_push(harness, gst_buffer_new_allocate(NULL, 1 << 18, NULL)),
            GST_FLOW_NOT_NEGOTIATED);
    }
}
GST_END_TEST

GST_START_TEST(extreme_ratios_work_by_every_method)
{
    static const gint32 sizes[][4] = {{1920, 1080, 16, 9}, {1, 1, 640, 480}};

    for (gint i = 0; i < 2 * (gint)G_N_ELEMENTS(methods); i++) {
        const gint32 *size = sizes[i % 2];
        const DelcoreVideoInfo from = test_video(DELCORE_FORMAT_GRAY8, size[0], size[1]);
        const DelcoreVideoInfo to = test_video(DELCORE_FORMAT_GRAY8, size[2], size[3]);
        g_autofree char *properties =
            g_strconcat("add-borders=false method=", methods[i / 2], NULL);
        g_autofree char *description = ours(__i__, properties);
        /* Poison is a flat grey. */
        g_autoptr(TestFrame) input = test_frame_new(&from, NULL, NULL);
        g_autoptr(TestFrame) expected = test_frame_new(&to, NULL, NULL);
        g_autoptr(TestFrame) output = test_process_with(description, input, &to);

        fail_unless_equals_int(test_frame_max_difference(expected, output), 0);
    }
}
GST_END_TEST

GST_START_TEST(the_orientation_tag_turns_picture_and_pixel_aspect)
{
    g_autofree char *description = ours(__i__, "video-direction=auto");
    g_autoptr(GstHarness) harness = test_harness_new(
        description,
        "video/x-raw,format=I420,width=720,height=576,framerate=25/1,pixel-aspect-ratio=16/15",
        NULL);
    g_autoptr(TestFrame) input = test_frame_new_noise(test_video(DELCORE_FORMAT_I420, 720, 576));
    const DelcoreVideoInfo turned = test_video(DELCORE_FORMAT_I420, 576, 720);

    gst_harness_push_event(
        harness, gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));

    g_autoptr(TestFrame) actual = test_harness_process(harness, input, &turned);
    g_autoptr(TestFrame) expected =
        test_process_with("videoflip video-direction=90r", input, &turned);
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(harness->sinkpad, GST_EVENT_TAG, 0);
    g_autofree char *orientation = NULL;
    GstTagList *tags;

    assert_caps_have(gst_pad_get_current_caps(harness->sinkpad),
                     "width=576,height=720,pixel-aspect-ratio=15/16");
    fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
    gst_event_parse_tag(event, &tags);
    gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
    fail_unless_equals_string(orientation, "rotate-0");
}
GST_END_TEST

static GstBuffer *flat_yuv(guint8 y, guint8 u, guint8 v)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, 4, NULL);

    gst_buffer_fill(buffer, 0, (const guint8[]){255, y, u, v}, 4);
    return buffer;
}

GST_START_TEST(colorimetry_is_honoured)
{
    /* Y 100, U 110, V 180 by the standards' equations. */
    static const struct {
        const char *colorimetry;
        const char *format;
        guint8 expected[4];
    } cases[] = {
        {"bt601", "ARGB", {255, 181, 63, 61}},
        {"bt709", "ARGB", {255, 191, 74, 60}},
        {"bt2020", "ARGB", {255, 185, 67, 59}},
        {"1:4:0:0", "ARGB", {255, 173, 69, 68}},
        {"1:3:0:0", "ARGB", {255, 182, 79, 67}},
        {"0:3:0:0", "ARGB", {255, 191, 74, 60}},
        {"2:0:0:0", "ARGB", {255, 181, 63, 61}},
        {"bt601", "AYUV,colorimetry=bt709", {255, 91, 116, 180}},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *description = ours(__i__, "");
        g_autofree char *input = g_strconcat(
            "video/x-raw,format=AYUV,width=1,height=1,framerate=1/1,colorimetry=(string)",
            cases[i].colorimetry, NULL);
        g_autofree char *output = g_strconcat("video/x-raw,format=", cases[i].format, NULL);
        g_autoptr(GstHarness) harness = test_harness_new(description, input, output);
        g_autoptr(GstBuffer) result = gst_harness_push_and_pull(harness, flat_yuv(100, 110, 180));
        guint8 pixel[4];

        gst_buffer_extract(result, 0, pixel, 4);
        for (gint c = 0; c < 4; c++)
            fail_unless(ABS(pixel[c] - cases[i].expected[c]) <= 1, "%s: byte %d is %d", input, c,
                        pixel[c]);
    }
}
GST_END_TEST

/* Over every value of Cb, since FCC's blue and BT.601's are at most one level apart. */
GST_START_TEST(each_matrix_in_the_caps_is_the_one_used)
{
    for (gint matrix = GST_VIDEO_COLOR_MATRIX_FCC; matrix <= GST_VIDEO_COLOR_MATRIX_BT2020;
         matrix++) {
        g_autofree char *description = ours(__i__, "");
        g_autofree char *input = g_strdup_printf(
            "video/x-raw,format=AYUV,width=1,height=1,framerate=1/1,colorimetry=(string)1:%d:0:0",
            matrix);
        g_autoptr(GstHarness) harness =
            test_harness_new(description, input, "video/x-raw,format=ARGB");
        gdouble red_weight, blue_weight;

        fail_unless(gst_video_color_matrix_get_Kr_Kb(matrix, &red_weight, &blue_weight));
        for (gint cb = 0; cb < 256; cb++) {
            const gint luma = 255 - cb;
            const gdouble exact = CLAMP(luma + 2 * (1 - blue_weight) * (cb - 128), 0, 255);
            g_autoptr(GstBuffer) result =
                gst_harness_push_and_pull(harness, flat_yuv(luma, cb, 128));
            guint8 blue;

            gst_buffer_extract(result, 3, &blue, 1);
            fail_unless(ABS(blue - exact) <= 0.6, "%s: blue is %d, not %.2f", input, blue, exact);
        }
    }
}
GST_END_TEST

GST_START_TEST(borders_and_padding_are_written_on_every_frame)
{
    g_autofree char *description = ours(__i__, "border-color=0x80102030");
    g_autoptr(GstHarness) harness = test_harness_new(
        description, "video/x-raw,format=GRAY8,width=40,height=40,framerate=1/1", NULL);

    for (gint i = 0; i < 6; i++) {
        const DelcoreVideoInfo wide =
            test_video(i < 3 ? DELCORE_FORMAT_BGRA : DELCORE_FORMAT_XRGB, 102, 40);
        g_autofree char *size = test_caps_for(&wide);
        g_autofree char *caps = g_strdup_printf("%.*s,pixel-aspect-ratio=1/1",
                                                (gint)(strstr(size, ",framerate") - size), size);
        const guint8 border[2][4] = {{0x30, 0x20, 0x10, 0x80}, {255, 0x10, 0x20, 0x30}};
        const guint8 picture[2][4] = {{77, 77, 77, 255}, {255, 77, 77, 77}};
        GstBuffer *input = gst_buffer_new_allocate(NULL, 1600, NULL);

        if (i % 3 == 0)
            gst_harness_set_sink_caps_str(harness, caps);
        gst_buffer_memset(input, 0, 77, 1600);

        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

        for (gsize p = 0; p < (gsize)102 * 40; p++)
            fail_if(gst_buffer_memcmp(
                output, 4 * p, p % 102 >= 31 && p % 102 < 71 ? picture[i / 3] : border[i / 3], 4));
        /* The pool hands this buffer out again. */
        gst_buffer_memset(output, 0, TEST_POISON, gst_buffer_get_size(output));
    }
}
GST_END_TEST

GST_START_TEST(the_spare_row_of_an_odd_height_is_zero)
{
    static const guint8 expected[] = {126, 126, 0, 0, 0, 0, 0, 0, 128, 128, 0, 0};
    g_autofree char *description = ours(__i__, "");
    g_autoptr(GstHarness) harness =
        test_harness_new(description, "video/x-raw,format=GRAY8,width=2,height=1,framerate=1/1",
                         "video/x-raw,format=NV12");
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, flat_yuv(128, 128, 128));

    fail_if(gst_buffer_memcmp(output, 1, expected + 1, sizeof expected - 1));
}
GST_END_TEST

GST_START_TEST(nothing_to_do_is_passthrough_until_there_is)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_NV12, 64, 48);
    g_autofree char *description = ours(__i__, ""), *caps = test_caps_for(&info);
    g_autoptr(GstHarness) harness = test_harness_new(description, caps, NULL);
    g_autoptr(TestFrame) frame = test_frame_new_noise(info);

    for (gint i = 0; i < 4; i++) {
        g_autoptr(GstBuffer) input = test_frame_to_buffer(frame);
        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, gst_buffer_ref(input));

        fail_unless_equals_int(output == input, i % 2 == 0);
        test_set_property(harness->element, "video-direction", i % 2 ? "identity" : "180");
    }
    fail_unless_equals_uint64(test_get_stat(harness->element, "frames"), 2);
}
GST_END_TEST

GST_START_TEST(a_controlled_crop_moves_on_every_frame)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, 64, 8);
    g_autofree char *description = ours(__i__, ""), *caps = test_caps_for(&info);
    g_autoptr(GstHarness) harness = test_harness_new(description, caps, NULL);
    g_autoptr(TestFrame) frame = test_frame_new_noise(info);
    g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();

    for (gint i = 0; i < 5; i++)
        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), i * GST_SECOND,
                                           3 * i);
    gst_object_add_control_binding(
        GST_OBJECT(harness->element),
        gst_direct_control_binding_new_absolute(GST_OBJECT(harness->element), "left", source));
    for (gint i = 0; i < 5; i++) {
        const DelcoreVideoInfo cropped = test_video(DELCORE_FORMAT_GRAY8, 64 - 3 * i, 8);
        g_autofree char *width = g_strdup_printf("width=%d", cropped.width);
        GstBuffer *input = test_frame_to_buffer(frame);

        GST_BUFFER_PTS(input) = i * GST_SECOND;

        g_autoptr(GstBuffer) buffer = gst_harness_push_and_pull(harness, input);
        g_autoptr(TestFrame) output = test_frame_from_buffer(&cropped, buffer);

        assert_caps_have(gst_pad_get_current_caps(harness->sinkpad), width);
        for (gint x = 0; x < cropped.width; x++)
            fail_unless_equals_int(test_frame_get(output, 0, x, 5),
                                   test_frame_get(frame, 0, x + 3 * i, 5));
    }
}
GST_END_TEST

GST_START_TEST(caps_change_mid_stream)
{
    g_autofree char *description = ours(__i__, "video-direction=vert");
    g_autoptr(GstHarness) harness = test_harness_new(description, NULL, NULL);

    for (gint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        const DelcoreVideoInfo info = test_video(i % TEST_N_FORMATS, 20 + 7 * i, 50 - i / 2 * 2);
        g_autofree char *caps = test_caps_for(&info);
        g_autoptr(TestFrame) input = test_frame_new_noise(info);

        gst_harness_set_src_caps_str(harness, caps);

        g_autoptr(TestFrame) output = test_harness_process(harness, input, &info);

        for (gint x = 0; x < info.width; x++)
            fail_unless_equals_int(test_frame_get(output, 0, x, 0),
                                   test_frame_get(input, 0, x, info.height - 1));
    }
}
GST_END_TEST

GST_START_TEST(regions_follow_the_geometry)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert left=20 video-direction=90r",
                         "video/x-raw,format=GRAY8,width=100,height=60,framerate=1/1",
                         "video/x-raw,width=120,height=160");
    GstBuffer *input = gst_buffer_new_allocate(NULL, 6000, NULL);

    gst_buffer_memset(input, 0, 0, 6000);
    gst_buffer_add_video_region_of_interest_meta(input, "face", 30, 5, 20, 10);
    gst_buffer_add_video_region_of_interest_meta(input, "cut off", 0, 0, 20, 60);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta(output);

    fail_unless_equals_int(
        gst_buffer_get_n_meta(output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    fail_unless(region->x == 90 && region->y == 20 && region->w == 20 && region->h == 40);
}
GST_END_TEST

GST_START_TEST(a_crop_larger_than_the_picture_is_an_error)
{
    g_autofree char *description = ours(__i__, "left=40 right=24");
    g_autoptr(GstHarness) harness = test_harness_new(
        description, "video/x-raw,format=GRAY8,width=64,height=4,framerate=1/1", NULL);

    fail_unless_equals_int(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 256, NULL)),
                           GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR,
                        "crop (left 40, right 24, top 0, bottom 0) does not fit a 64x4 picture");
}
GST_END_TEST

static Suite *convert_suite(void)
{
    Suite *suite = suite_create("convert");
    TCase *tests = test_suite_add_case(suite, "picture");

    tcase_add_loop_test(tests, turns_equal_videoflips, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, crops_equal_videocrops, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, sizes_fixate_as_videoscales);
    tcase_add_test(tests, the_nearest_format_is_chosen);
    tcase_add_test(tests, scaling_keeps_unstated_colours);
    tcase_add_test(tests, what_cannot_be_done_is_refused_in_negotiation);
    tcase_add_loop_test(tests, extreme_ratios_work_by_every_method, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_orientation_tag_turns_picture_and_pixel_aspect, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, colorimetry_is_honoured, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, each_matrix_in_the_caps_is_the_one_used, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, borders_and_padding_are_written_on_every_frame, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_spare_row_of_an_odd_height_is_zero, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, nothing_to_do_is_passthrough_until_there_is, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_controlled_crop_moves_on_every_frame, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, caps_change_mid_stream, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, regions_follow_the_geometry);
    tcase_add_loop_test(tests, a_crop_larger_than_the_picture_is_an_error, 0, TEST_N_BACKENDS);
    return suite;
}

GST_CHECK_MAIN(convert)
