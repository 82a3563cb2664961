/* The formats that only the converters take: their pixels, their negotiation, and levels. */
#include "tests/support/element.h"

#include <math.h>

#define GREY16 "video/x-raw,format=GRAY16_LE,width=64,height=4,framerate=30/1"

static TestFrame *process(const char *element, const TestFrame *input, DelcoreVideoInfo output)
{
    g_autofree char *from = test_caps_for(&input->info), *to = test_caps_for(&output);
    g_autoptr(GstHarness) harness = test_harness_new(element, from, to);
    TestFrame *result = test_harness_process(harness, input, &output);

    if (strstr(element, "backend=emulator")) {
        fail_unless(test_get_stat(harness->element, "jobs") > 0);
        fail_unless_equals_int(test_get_stat(harness->element, "fallbacks"), 0);
    }
    return result;
}

/* To and from a format with the same grids, where stock does not filter and so cannot differ. */
GST_START_TEST(every_format_agrees_with_videoconvert)
{
    g_autofree char *ours = g_strdup_printf("delcoreconvert backend=%s", test_backend_name(__i__));

    if (!test_has_stock("videoconvert"))
        return;
    for (gint i = 2 * TEST_N_FORMATS; i < 2 * TEST_N_ALL_FORMATS; i++) {
        if (!test_format_is_known(i / 2))
            continue;

        g_autoptr(TestFrame) unusual = test_frame_new_scene(test_video(i / 2, 102, 18));
        const GstVideoFormatInfo *format = unusual->format;
        const DelcoreFormat partner = GST_VIDEO_FORMAT_INFO_IS_RGB(format)    ? DELCORE_FORMAT_RGBA
                                      : GST_VIDEO_FORMAT_INFO_IS_GRAY(format) ? DELCORE_FORMAT_GRAY8
                                      : format->h_sub[1]                      ? DELCORE_FORMAT_NV21
                                      : format->w_sub[1]                      ? DELCORE_FORMAT_NV16
                                                                              : DELCORE_FORMAT_AYUV;
        g_autoptr(TestFrame) usual = test_frame_new_scene(test_video(partner, 102, 18));
        const TestFrame *input = i % 2 ? usual : unusual;
        const DelcoreVideoInfo output = (i % 2 ? unusual : usual)->info;
        g_autoptr(TestFrame) expected = process("videoconvert dither=none", input, output);
        g_autoptr(TestFrame) actual = process(ours, input, output);
        const gint difference = test_frame_max_difference(expected, actual);

        /* Stock truncates, and fills new low bits with copies of the high ones. */
        fail_unless(difference <= (format->depth[0] > 8) << (actual->format->depth[0] - 8),
                    "%s to %s is %d from stock", input->format->name, actual->format->name,
                    difference);
    }
}
GST_END_TEST

GST_START_TEST(alpha_passes_through_a_fourth_plane_without_a_copy)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_BGRA, 64, 48);
    GstElement *pipeline = test_play(
        "videotestsrc num-buffers=3 pattern=solid-color foreground-color=0x60ffffff ! "
        "video/x-raw,format=A420,width=64,height=48 ! delcoreconvert name=first backend=emulator ! "
        "video/x-raw,format=GBRA ! delcoreconvert name=second backend=emulator ! "
        "video/x-raw,format=BGRA ! fakesink name=sink");
    g_autoptr(TestFrame) frame = test_get_last_frame(pipeline, &info);

    fail_unless_equals_int(test_frame_get(frame, 0, 63, 47), 255);
    fail_unless_equals_int(test_frame_get(frame, 3, 63, 47), 0x60);
    fail_unless_equals_int(test_get_stat_of(pipeline, "first", "copies"), 0);
    fail_unless_equals_int(test_get_stat_of(pipeline, "second", "copies"), 0);
    test_stop(pipeline);
}
GST_END_TEST

/* Its outputs may share one read of the input, but not one that has two frames. */
GST_START_TEST(multiscale_takes_a_fourth_plane)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GBRA, 80, 60);
    GstElement *pipeline = test_play(
        "videotestsrc num-buffers=3 pattern=solid-color foreground-color=0x60ffffff ! "
        "video/x-raw,format=A420,width=320,height=240 ! delcoremultiscale name=m backend=%s "
        "m. ! queue ! video/x-raw,format=I420,width=160 ! fakesink "
        "m. ! queue ! video/x-raw,format=GBRA,width=80,height=60 ! fakesink name=sink",
        test_backend_name(__i__));
    g_autoptr(TestFrame) frame = test_get_last_frame(pipeline, &info);

    fail_unless_equals_int(test_frame_get(frame, 0, 79, 59), 255);
    fail_unless_equals_int(test_frame_get(frame, 3, 79, 59), 0x60);
    test_stop(pipeline);
}
GST_END_TEST

static char *find_format(GstElement *pipeline, const char *pad_name)
{
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "it");
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);

    return g_strdup(gst_structure_get_string(gst_caps_get_structure(caps, 0), "format"));
}

GST_START_TEST(unusual_formats_are_chosen_only_for_a_reason)
{
    static const struct {
        const char *offered, *allowed, *input, *output;
    } cases[] = {
        /* As in the release. */
        {"{Y444_10LE,A420,I420}", NULL, "I420", "I420"},
        {"{Y444_10LE,RGB}", "{Y444_10LE,Y42B}", "RGB", "Y42B"},
        {"NV16", "{NV61,I422_10LE,BGRx}", "NV16", "BGRx"},
        {"BGRA", "{GBRA,A420,GRAY8}", "BGRA", "GRAY8"},
        /* Depth, alpha and greyness are kept if they can be. */
        {"P010_10LE", NULL, "P010_10LE", "P010_10LE"},
        {"P010_10LE", "{I420,I420_12LE,I420_10LE}", "P010_10LE", "I420_10LE"},
        {"I420_12LE", "{I420,I420_10LE}", "I420_12LE", "I420_10LE"},
        {"P010_10LE", "{BGRx,Y444,NV12}", "P010_10LE", "NV12"},
        {"A420", "{I420,BGRx,BGRA}", "A420", "BGRA"},
        {"GRAY16_BE", "{Y444,GRAY16_LE}", "GRAY16_BE", "GRAY16_LE"},
        {"NV12", "{v210,P010_10LE}", "NV12", "P010_10LE"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GstElement *pipeline = test_play("videotestsrc num-buffers=1 ! video/x-raw,format=%s ! "
                                         "delcoreconvert name=it backend=cpu ! "
                                         "video/x-raw%s%s ! fakesink",
                                         cases[i].offered, cases[i].allowed ? ",format=" : "",
                                         cases[i].allowed ? cases[i].allowed : "");
        g_autofree char *input = find_format(pipeline, "sink"),
                        *output = find_format(pipeline, "src");

        fail_unless_equals_string(input, cases[i].input);
        fail_unless_equals_string(output, cases[i].output);
        test_stop(pipeline);
    }
}
GST_END_TEST

static void assert_stretched(GstHarness *harness, const TestFrame *ramp, gint black, gint white)
{
    g_autoptr(TestFrame) output = test_harness_process(harness, ramp, &ramp->info);

    for (gint x = 0; x < ramp->info.width; x++) {
        const gint value = CLAMP(test_frame_get(ramp, 0, x, 0), black, white);

        fail_unless(fabs(test_frame_get(output, 0, x, 0) -
                         65535.0 * (value - black) / (white - black)) < 2);
    }
}

GST_START_TEST(levels_change_while_playing_and_bad_ones_are_undone)
{
    g_autofree char *element =
        g_strdup_printf("delcoreconvert backend=%s", test_backend_name(__i__));
    g_autoptr(GstHarness) harness = test_harness_new(element, GREY16, GREY16);
    g_autoptr(TestFrame) ramp = test_frame_new_noise(test_video(DELCORE_FORMAT_GRAY16_LE, 64, 4));

    for (gint x = 0; x < 64; x++)
        test_frame_set(ramp, 0, x, 0, 6900 + 10 * x);
    assert_stretched(harness, ramp, 0, 65535);
    test_set_property(harness->element, "levels", "<7000,7400>");
    assert_stretched(harness, ramp, 7000, 7400);
    test_set_property(harness->element, "levels", "<7400,7000>");
    assert_stretched(harness, ramp, 7000, 7400);
    test_assert_message(harness->element, GST_MESSAGE_WARNING, "levels takes <black,white>");
}
GST_END_TEST

GST_START_TEST(levels_beyond_the_depth_are_an_error)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert levels=<0,4095>",
                         "video/x-raw,format=I420_10LE,width=4,height=2,framerate=1/1", NULL);

    fail_unless_equals_int(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 24, NULL)),
                           GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR, "white at most 1023 in I420_10LE");
}
GST_END_TEST

static Suite *formats_suite(void)
{
    Suite *suite = suite_create("formats");
    TCase *tests = test_suite_add_case(suite, "formats");

    tcase_add_loop_test(tests, every_format_agrees_with_videoconvert, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, alpha_passes_through_a_fourth_plane_without_a_copy);
    tcase_add_loop_test(tests, multiscale_takes_a_fourth_plane, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, unusual_formats_are_chosen_only_for_a_reason);
    tcase_add_loop_test(tests, levels_change_while_playing_and_bad_ones_are_undone, 0,
                        TEST_N_BACKENDS);
    tcase_add_test(tests, levels_beyond_the_depth_are_an_error);
    return suite;
}

GST_CHECK_MAIN(formats)
