/* delcorewarp: its properties reach the operation, and change while it plays. */
#include "tests/support/warp.h"
#include "tests/support/element.h"

static const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_NV12, .width = 160, .height = 120};

static GstHarness *open_warp(gint backend, const char *properties)
{
    g_autofree char *description = g_strconcat("delcorewarp ", properties, NULL);

    return test_harness_new_on(backend, description, &info);
}

static void assert_warps_as(GstHarness *harness, GstClockTime time,
                            const DelcoreWarpSettings *settings)
{
    g_autoptr(TestFrame) input = test_frame_new_scene(info),
                         expected = warp_reference(input, settings);
    GstBuffer *buffer = test_frame_to_buffer(input);

    GST_BUFFER_PTS(buffer) = time;

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, buffer);
    g_autoptr(TestFrame) actual = test_frame_from_buffer(&info, output);

    fail_unless(test_frame_psnr(expected, actual) >= 48);
}

GST_START_TEST(each_property_takes_effect_while_playing)
{
    g_autoptr(GstHarness) harness = open_warp(__i__, "");
    GObject *warp = G_OBJECT(harness->element);
    const DelcoreCamera centred = {160, 160, 79.5, 59.5};
    DelcoreWarpSettings settings = {centred, .output_camera = centred,
                                    .perspective = {1, 0, 0, 0, 1, 0, 0, 0, 1}, .zoom = 1};

    assert_warps_as(harness, 0, &settings);
    fail_unless(gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(warp)));

    test_set_property(warp, "distortion", "<-0.3, 1e-1, 0, 0.02>");
    memcpy(settings.distortion, (gdouble[]){-0.3, 0.1, 0, 0.02}, 4 * sizeof(gdouble));
    assert_warps_as(harness, 0, &settings);

    test_set_property(warp, "camera", "<100, 104.5, 75, 62>");
    settings.camera = settings.output_camera = (DelcoreCamera){100, 104.5, 75, 62};
    assert_warps_as(harness, 0, &settings);

    test_set_property(warp, "model", "fisheye");
    settings.model = DELCORE_LENS_FISHEYE;
    assert_warps_as(harness, 0, &settings);

    test_set_property(warp, "output-camera", "<70, 70, 80, 60>");
    settings.output_camera = (DelcoreCamera){70, 70, 80, 60};
    assert_warps_as(harness, 0, &settings);

    test_set_property(warp, "perspective", "<1,0.2,0, 0,1,5, 0.001,0,1>");
    memcpy(settings.perspective, (gdouble[]){1, 0.2, 0, 0, 1, 5, 0.001, 0, 1},
           sizeof settings.perspective);
    assert_warps_as(harness, 0, &settings);
    fail_unless_equals_uint64(test_get_stat(harness->element, "fallbacks"), 0);
}
GST_END_TEST

GST_START_TEST(thin_prism_and_tilt_follow_the_reference)
{
    static const struct {
        const char *properties;
        gdouble k1, more[6];
    } cases[] = {
        {"distortion=<-0.2,0,0,0,0,0,0,0,0.05,-0.1,-0.08,0.2>", -0.2, {0.05, -0.1, -0.08, 0.2}},
        {"distortion=<0.1,0,0,0,0,0,0,0,0.02,0,0,0.1,0.3,-0.25>",
         0.1,
         {0.02, 0, 0, 0.1, 0.3, -0.25}},
        {"distortion=<0,0,0,0,0,0,0,0,0,0,0,0,0,0.1>", 0, {[5] = 0.1}},
    };
    g_autoptr(TestFrame) input = test_frame_new_scene(info);
    DelcoreWarpSettings settings;

    delcore_warp_settings_init(&settings, &info);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = open_warp(__i__, cases[i].properties);

        settings.distortion[0] = cases[i].k1;

        g_autoptr(TestFrame) actual = test_harness_process(harness, input, &info);
        g_autoptr(TestFrame) expected = warp_reference_with_tilt(input, &settings, cases[i].more);
        g_autoptr(TestFrame) without = warp_reference(input, &settings);

        g_assert_cmpfloat(test_frame_psnr(expected, actual), >=, 48);
        g_assert_cmpfloat(test_frame_psnr(without, actual), <, 44);
    }
}
GST_END_TEST

GST_START_TEST(a_controlled_zoom_moves_on_every_frame)
{
    g_autoptr(GstHarness) harness = open_warp(__i__, "");
    DelcoreWarpSettings settings;

    test_ramp_property(harness->element, "zoom", 0.5, 2, 6 * GST_SECOND);
    delcore_warp_settings_init(&settings, &info);
    for (gint i = 0; i <= 6; i++) {
        settings.zoom = 0.5 + i / 4.0;
        assert_warps_as(harness, i * GST_SECOND, &settings);
    }
}
GST_END_TEST

GST_START_TEST(regions_follow_the_picture_or_leave_with_it)
{
    g_autoptr(GstHarness) harness = open_warp(1, "zoom=2");
    g_autoptr(TestFrame) input = test_frame_new_scene(info);
    GstBuffer *buffer = test_frame_to_buffer(input);

    gst_buffer_add_video_region_of_interest_meta(buffer, "corner", 0, 0, 20, 20)->id = 1;
    gst_buffer_add_video_region_of_interest_meta(buffer, "centre", 70, 50, 20, 10)->id = 2;

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, buffer);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta_id(output, 2);

    fail_if(gst_buffer_get_video_region_of_interest_meta_id(output, 1));
    /* Doubled about the centre, with the pixel on each side that it bleeds into. */
    fail_unless(region->x == 59 && region->y == 39 && region->w == 42 && region->h == 22);
}
GST_END_TEST

GST_START_TEST(bad_settings_are_named)
{
    static const char *const cases[][2] = {
        {"camera=<100,100,80>", "camera has 3 numbers; it takes four"},
        {"camera=<0,100,80,60>", "fx and fy not 0"},
        {"distortion=<0.1,nan,0,0>", "member 2 of distortion"},
        {"distortion=<1e999,0,0,0>", "not a finite number"},
        {"distortion=<0,0,0,0,0,0,0,0,0,0,0,0,0>", "4, 5, 8, 12 or 14"},
        {"distortion=<0,0,0,0,0,0,0,0,0,0,0,0,5,0>", "under a right angle"},
        {"model=fisheye distortion=<0,0,0,0,0>", "four for a fisheye"},
        {"perspective=<1,2,3,2,4,6,0,0,1>", "singular"},
        {"perspective=<1,0,0,0,1,0>", "nine"},
    };
    g_autoptr(TestFrame) input = test_frame_new_scene(info);

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = open_warp(1, cases[i][0]);

        fail_unless_equals_int(gst_harness_push(harness, test_frame_to_buffer(input)),
                               GST_FLOW_ERROR);
        test_assert_message(harness->element, GST_MESSAGE_ERROR, cases[i][1]);
    }
}
GST_END_TEST

static Suite *warp_suite(void)
{
    Suite *suite = suite_create("warp");
    TCase *tests = test_suite_add_case(suite, "picture");

    tcase_add_loop_test(tests, each_property_takes_effect_while_playing, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_controlled_zoom_moves_on_every_frame, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, thin_prism_and_tilt_follow_the_reference, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, regions_follow_the_picture_or_leave_with_it);
    tcase_add_test(tests, bad_settings_are_named);
    return suite;
}

GST_CHECK_MAIN(warp)
