/* What a pipeline or a program that was written for the stock elements counts on. */
#include "tests/support/element.h"

#include <gst/audio/audio.h>
#include <gst/video/colorbalance.h>

#define I420_64X48 "video/x-raw,format=I420,width=64,height=48,framerate=30/1"

GST_START_TEST(qos_is_on_where_stock_has_it_on)
{
    static const char *const pairs[][2] = {
        {"delcoreconvert", "videoconvert"}, {"delcorebalance", "videobalance"},
        {"delcoreblur", "gaussianblur"},    {"delcoremedian", "videomedian"},
        {"delcorewarp", "perspective"},     {"delcoredebayer", "bayer2rgb"},
        {"delcorefir", "audiofirfilter"},   {"delcorebiquad", "audioiirfilter"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        gboolean qos[2];

        if (!test_has_stock(pairs[i][1]))
            continue;
        for (gsize k = 0; k < 2; k++) {
            g_autoptr(GstElement) element =
                gst_object_ref_sink(gst_element_factory_make(pairs[i][k], NULL));

            g_object_get(element, "qos", &qos[k], NULL);
        }
        fail_unless(qos[0] == qos[1], "%s", pairs[i][0]);
    }
}
GST_END_TEST

GST_START_TEST(a_late_frame_is_dropped)
{
    g_autoptr(GstHarness) harness = test_harness_new("delcoreblur backend=cpu", I420_64X48, NULL);
    g_autoptr(TestFrame) frame = test_frame_new_noise(test_video(DELCORE_FORMAT_I420, 64, 48));

    gst_harness_push_upstream_event(
        harness, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND / 2, 0));
    for (guint i = 0; i < 2; i++) {
        GstBuffer *buffer = test_frame_to_buffer(frame);

        GST_BUFFER_PTS(buffer) = 2 * GST_SECOND * i;
        ck_assert_int_eq(gst_harness_push(harness, buffer), GST_FLOW_OK);
        ck_assert_uint_eq(gst_harness_buffers_received(harness), i);
    }
}
GST_END_TEST

static GstVideoInfo get_output(GstHarness *harness)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    GstVideoInfo info;

    fail_unless(caps && gst_video_info_from_caps(&info, caps));
    return info;
}

static void assert_same_output(const char *description, const char *stock, const char *allowed)
{
    g_autoptr(TestFrame) input = test_frame_new_noise(test_video(DELCORE_FORMAT_RGBA, 64, 48));
    g_autofree char *caps = test_caps_for(&input->info);
    g_autoptr(GstHarness) ours = test_harness_new(description, caps, allowed);
    g_autoptr(GstHarness) theirs = test_harness_new(stock, caps, allowed);
    const GstVideoInfo wanted = get_output(theirs), got = get_output(ours);
    const DelcoreVideoInfo output = test_video(DELCORE_FORMAT_RGBA, wanted.width, wanted.height);

    fail_unless(gst_video_info_is_equal(&wanted, &got), "%s gives %dx%d", description, got.width,
                got.height);

    g_autoptr(TestFrame) expected = test_harness_process(theirs, input, &output);
    g_autoptr(TestFrame) actual = test_harness_process(ours, input, &output);

    fail_unless(test_frame_max_difference(expected, actual) == 0, "%s differs", description);
}

GST_START_TEST(automatic_crops_equal_videocrops)
{
    static const char *const cases[][2] = {
        {"left=-1 right=-1 top=-1 bottom=-1", "video/x-raw,width=31,height=21"},
        {"left=-1 right=5 top=3 bottom=-1", "video/x-raw,width=40,height=40"},
        {"left=-1 right=-1 top=2", "video/x-raw,width=20"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *ours =
            g_strdup_printf("delcoreconvert backend=%s %s", test_backend_name(__i__), cases[i][0]);
        g_autofree char *stock = g_strconcat("videocrop ", cases[i][0], NULL);

        assert_same_output(ours, stock, cases[i][1]);
    }
}
GST_END_TEST

GST_START_TEST(crop_stands_in_for_the_four_edges)
{
    assert_same_output("delcoreconvert left=60 crop=<10,4,30,21>",
                       "videocrop left=10 top=4 right=24 bottom=23", "video/x-raw");
}
GST_END_TEST

/* From every format, plainly and scaled, since the common pairs have loops of their own. */
GST_START_TEST(alpha_value_fills_only_a_missing_alpha)
{
    static const DelcoreFormat targets[] = {DELCORE_FORMAT_BGRA, DELCORE_FORMAT_ARGB,
                                            DELCORE_FORMAT_AYUV, DELCORE_FORMAT_RGBX};
    g_autofree char *plain = g_strconcat("delcoreconvert backend=", test_backend_name(__i__), NULL);
    g_autofree char *faded = g_strconcat(plain, " alpha-value=0.5", NULL);

    for (gsize i = 0; i < TEST_N_FORMATS * G_N_ELEMENTS(targets); i++) {
        const gint factor = 1 + (gint)(i + __i__ + i / 4) % 2;
        const DelcoreVideoInfo output = test_video(targets[i % 4], 70 * factor, 6 * factor);
        g_autoptr(TestFrame) input = test_frame_new_noise(test_video(i / 4, 70, 6));
        g_autoptr(TestFrame) expected = test_process_with(plain, input, &output);
        g_autoptr(TestFrame) actual = test_process_with(faded, input, &output);
        const gboolean is_filled = !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(input->format) &&
                                   GST_VIDEO_FORMAT_INFO_HAS_ALPHA(actual->format);

        for (gint p = 0; is_filled && p < output.width * output.height; p++)
            test_frame_set(expected, 3, p % output.width, p / output.width, 127);
        fail_if(memcmp(expected->bytes, actual->bytes, actual->size), "%s to %s",
                delcore_format_get_name(i / 4), delcore_format_get_name(output.format));
    }

    const DelcoreVideoInfo argb = test_video(DELCORE_FORMAT_ARGB, 8, 8);
    g_autoptr(TestFrame) rgb = test_frame_new_noise(test_video(DELCORE_FORMAT_RGB, 8, 8));
    g_autoptr(TestFrame) stock = test_process_with("videoconvert alpha-value=0.5", rgb, &argb);
    g_autoptr(TestFrame) ours = test_process_with(faded, rgb, &argb);

    ck_assert_int_eq(test_frame_max_difference(stock, ours), 0);
}
GST_END_TEST

GST_START_TEST(the_converter_is_a_colour_balance)
{
    g_autoptr(GstElement) element =
        gst_object_ref_sink(gst_element_factory_make("delcoreconvert", NULL));
    GstColorBalance *balance = GST_COLOR_BALANCE(element);
    GstColorBalanceChannel *channel =
        g_list_nth_data((GList *)gst_color_balance_list_channels(balance), 3);
    gdouble contrast;

    ck_assert_str_eq(channel->label, "CONTRAST");
    gst_color_balance_set_value(balance, channel, 500);
    g_object_get(element, "contrast", &contrast, NULL);
    g_assert_cmpfloat_with_epsilon(contrast, 1.5, 1e-9);
    ck_assert_int_eq(gst_color_balance_get_value(balance, channel), 500);
}
GST_END_TEST

GST_START_TEST(m420_goes_only_where_it_is_named)
{
    static const char *const cases[][2] = {
        {"videocrop left=2", "NV12"}, {"clockoverlay", "NV12"},
        {"identity", "NV12"},         {"capsfilter caps=video/x-raw,format={NV12,M420}", "M420"},
        {"delcoreblur", "M420"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = g_strsplit(cases[i][0], " ", 2);

        if (!test_has_stock(words[0]))
            continue;

        GstElement *pipeline =
            test_play("videotestsrc num-buffers=1 ! delcoreconvert ! video/x-raw,format=M420 ! "
                      "delcoreconvert name=c ! %s ! fakesink",
                      cases[i][0]);
        g_autoptr(GstElement) convert = gst_bin_get_by_name(GST_BIN(pipeline), "c");
        g_autoptr(GstCaps) caps = gst_pad_get_current_caps(convert->srcpads->data);

        ck_assert_str_eq(gst_structure_get_string(gst_caps_get_structure(caps, 0), "format"),
                         cases[i][1]);
        test_stop(pipeline);
    }
}
GST_END_TEST

GST_START_TEST(primaries_transfer_and_hdr_fields_stay)
{
    static const char *const names[] = {
        "bt2020",
        "bt709",
#if GST_CHECK_VERSION(1, 18, 0)
        "bt2100-pq"
#endif
    };

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *input = g_strconcat(
            I420_64X48 ",content-light-level=(string)1000:400,colorimetry=", names[i], NULL);
        g_autoptr(GstHarness) harness =
            test_harness_new("delcoreconvert", input, "video/x-raw,format=BGRx");
        g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
        const GstVideoColorimetry got = get_output(harness).colorimetry;
        GstVideoColorimetry given;

        gst_video_colorimetry_from_string(&given, names[i]);
        fail_unless(got.primaries == given.primaries && got.transfer == given.transfer, "%s",
                    names[i]);
        fail_unless(got.matrix == GST_VIDEO_COLOR_MATRIX_RGB &&
                    got.range == GST_VIDEO_COLOR_RANGE_0_255);
        ck_assert_str_eq(
            gst_structure_get_string(gst_caps_get_structure(caps, 0), "content-light-level"),
            "1000:400");
    }
}
GST_END_TEST

/* The picture itself is the reference: a click on a pixel must name the pixel that it came from. */
GST_START_TEST(a_click_is_mapped_back_to_its_pixel)
{
    static const char *const directions[] = {"identity", "90r",  "180",   "90l",
                                             "horiz",    "vert", "ul-lr", "ur-ll"};
    g_autofree char *description = g_strconcat(
        "delcoreconvert left=10 right=34 top=8 method=nearest-neighbour video-direction=",
        directions[__i__], NULL);
    g_autoptr(TestFrame) input = test_frame_new_noise(test_video(DELCORE_FORMAT_RGBA, 64, 48));
    const DelcoreVideoInfo square = test_video(DELCORE_FORMAT_RGBA, 120, 120);
    g_autofree char *caps = test_caps_for(&input->info);
    g_autoptr(GstHarness) harness = test_harness_new(
        description, caps, "video/x-raw,width=120,height=120,pixel-aspect-ratio=1/1");
    g_autoptr(TestFrame) output = test_harness_process(harness, input, &square);
    gdouble x = 37.5, y = 76.5;

    gst_harness_push_upstream_event(
        harness, gst_event_new_navigation(gst_structure_new(
                     "application/x-gst-navigation", "event", G_TYPE_STRING, "mouse-move",
                     "pointer_x", G_TYPE_DOUBLE, x, "pointer_y", G_TYPE_DOUBLE, y, NULL)));
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(harness));
         gst_event_unref(event))
        if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION)
            gst_structure_get(gst_event_get_structure(event), "pointer_x", G_TYPE_DOUBLE, &x,
                              "pointer_y", G_TYPE_DOUBLE, &y, NULL);
    for (gint c = 0; c < 4; c++)
        ck_assert_int_eq(test_frame_get(input, c, (gint)x, (gint)y),
                         test_frame_get(output, c, 37, 76));
}
GST_END_TEST

GST_START_TEST(a_streams_orientation_outranks_a_global_one)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert video-direction=auto", I420_64X48, NULL);
    g_autoptr(TestFrame) frame = test_frame_new_noise(test_video(DELCORE_FORMAT_I420, 64, 48));

    for (gint i = 0; i < 2; i++) {
        const gboolean is_global = i == __i__;
        GstTagList *tags = gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION,
                                            is_global ? "rotate-180" : "rotate-90", NULL);

        gst_tag_list_set_scope(tags, is_global ? GST_TAG_SCOPE_GLOBAL : GST_TAG_SCOPE_STREAM);
        gst_harness_push_event(harness, gst_event_new_tag(tags));
    }
    gst_buffer_unref(gst_harness_push_and_pull(harness, test_frame_to_buffer(frame)));
    ck_assert_int_eq(get_output(harness).width, 48);
}
GST_END_TEST

/* The call that the manual shows. */
GST_START_TEST(a_room_response_is_set_from_a_value_array)
{
    g_autoptr(GstHarness) harness = test_harness_new(
        "delcorefir backend=cpu",
        "audio/x-raw,format=" GST_AUDIO_NE(F32) ",layout=interleaved,channels=1,rate=48000", NULL);
    GValue tap = G_VALUE_INIT;
    const gsize n_taps = 4800;
    float *impulse = g_new0(float, n_taps);

    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    GValueArray *taps = g_value_array_new(n_taps);

    g_value_init(&tap, G_TYPE_DOUBLE);
    for (gsize i = 0; i < n_taps; i++) {
        g_value_set_double(&tap, (gdouble)i / 8192);
        g_value_array_append(taps, &tap);
    }
    fail_unless(gst_util_set_object_array(G_OBJECT(harness->element), "kernel", taps));
    g_value_array_free(taps);
    G_GNUC_END_IGNORE_DEPRECATIONS
    impulse[0] = 1;

    g_autoptr(GstBuffer) output =
        gst_harness_push_and_pull(harness, gst_buffer_new_wrapped(impulse, n_taps * sizeof(float)));

    for (gsize i = 0; i < n_taps; i++)
        fail_if(
            gst_buffer_memcmp(output, i * sizeof(float), &(float){(float)i / 8192}, sizeof(float)));
}
GST_END_TEST

GST_START_TEST(a_software_decoders_frames_are_not_copied_again)
{
    static const char *const decoders[] = {"avdec_mpeg4", "avdec_mpeg4 ! queue ! delcoreconvert",
                                           "decodebin"};

    if (!test_has_stock("avenc_mpeg4") || (__i__ == 2 && !test_has_stock("decodebin")))
        return;

    GstElement *pipeline =
        test_play("videotestsrc num-buffers=8 pattern=ball ! video/x-raw,width=320,height=240 ! "
                  "avenc_mpeg4 ! "
                  "%s ! delcorebalance name=b invert=true backend=emulator ! fakesink",
                  decoders[__i__]);

    ck_assert_uint_eq(test_get_stat_of(pipeline, "b", "frames"), 8);
    ck_assert_uint_eq(test_get_stat_of(pipeline, "b", "copies"), 0);
    test_stop(pipeline);
}
GST_END_TEST

static Suite *drop_in_suite(void)
{
    Suite *suite = suite_create("drop-in");
    TCase *tests = test_suite_add_case(suite, "stock");

    tcase_add_test(tests, qos_is_on_where_stock_has_it_on);
    tcase_add_test(tests, a_late_frame_is_dropped);
    tcase_add_loop_test(tests, automatic_crops_equal_videocrops, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, crop_stands_in_for_the_four_edges);
    tcase_add_loop_test(tests, alpha_value_fills_only_a_missing_alpha, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, the_converter_is_a_colour_balance);
    tcase_add_test(tests, m420_goes_only_where_it_is_named);
    tcase_add_test(tests, primaries_transfer_and_hdr_fields_stay);
    tcase_add_loop_test(tests, a_click_is_mapped_back_to_its_pixel, 0, 8);
    tcase_add_loop_test(tests, a_streams_orientation_outranks_a_global_one, 0, 2);
    tcase_add_test(tests, a_room_response_is_set_from_a_value_array);
    tcase_add_loop_test(tests, a_software_decoders_frames_are_not_copied_again, 0, 3);
    return suite;
}

GST_CHECK_MAIN(drop_in)
