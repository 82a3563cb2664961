/* delcoreblur, delcoremedian, delcoreedge and delcoreconvolve: properties, and the stock elements.
 */
#include "tests/support/element.h"

#define WIDTH 100
#define HEIGHT 60

static TestFrame *noise(DelcoreFormat format)
{
    return test_frame_new_noise(test_video(format, WIDTH, HEIGHT));
}

/* Grey, at 100 left of column 50 and at 120 from there on. */
static TestFrame *step(void)
{
    TestFrame *frame = noise(DELCORE_FORMAT_GRAY8);

    for (gint i = 0; i < WIDTH * HEIGHT; i++)
        test_frame_set(frame, 0, i % WIDTH, i / WIDTH, i % WIDTH < 50 ? 100 : 120);
    return frame;
}

/* The stock elements treat the picture's edges in their own ways, so @margin is left out. */
static void assert_like_stock(gint backend, const char *ours, const char *stock,
                              const TestFrame *input, gint margin, gint tolerance)
{
    g_autoptr(GstHarness) harness = test_harness_new_on(backend, ours, &input->info);
    g_autoptr(TestFrame) actual = test_harness_process(harness, input, &input->info);
    g_autoptr(TestFrame) expected = test_process_with(stock, input, &input->info);
    gint worst = 0;

    for (gint c = 0; c < test_frame_count_components(input); c++)
        for (gint y = margin; y < test_frame_get_height(input, c) - margin; y++)
            for (gint x = margin; x < test_frame_get_width(input, c) - margin; x++)
                worst = MAX(worst, ABS(test_frame_get(actual, c, x, y) -
                                       test_frame_get(expected, c, x, y)));
    fail_unless(worst <= tolerance, "%s is %d from %s", ours, worst, stock);
}

GST_START_TEST(medians_equal_videomedians)
{
    g_autoptr(TestFrame) input = noise(DELCORE_FORMAT_I420);

    assert_like_stock(__i__, "delcoremedian", "videomedian", input, 1, 0);
    assert_like_stock(__i__, "delcoremedian filtersize=9", "videomedian filtersize=9", input, 1, 0);
    assert_like_stock(__i__, "delcoremedian filtersize=9 lum-only=false",
                      "videomedian filtersize=9 lum-only=false", input, 1, 0);
}
GST_END_TEST

/* gaussianblur cuts its Gaussian off at 2.5 sigma. */
GST_START_TEST(blurs_are_near_gaussianblurs)
{
    if (!test_has_stock("gaussianblur"))
        return;

    g_autoptr(TestFrame) input = noise(DELCORE_FORMAT_AYUV);

    assert_like_stock(__i__, "delcoreblur", "gaussianblur", input, 4, 1);
    assert_like_stock(__i__, "delcoreblur sigma=3", "gaussianblur sigma=3", input, 10, 1);
    assert_like_stock(__i__, "delcoreblur sigma=-1.2", "gaussianblur sigma=-1.2", input, 4, 2);
}
GST_END_TEST

/* Columns 48 to 51, around the step. */
static void assert_step_becomes(GstHarness *harness, const char *expected)
{
    g_autoptr(TestFrame) input = step();
    g_autoptr(TestFrame) output = test_harness_process(harness, input, &input->info);
    g_autofree char *actual = g_strdup_printf(
        "%d %d %d %d", test_frame_get(output, 0, 48, 0), test_frame_get(output, 0, 49, 0),
        test_frame_get(output, 0, 50, 0), test_frame_get(output, 0, 51, 0));

    fail_unless_equals_string(actual, expected);
}

GST_START_TEST(the_threshold_changes_while_playing)
{
    g_autoptr(TestFrame) input = step();
    g_autoptr(GstHarness) harness = test_harness_new_on(__i__, "delcoreedge", &input->info);

    assert_step_becomes(harness, "0 80 80 0");
    test_set_property(harness->element, "threshold", "80");
    assert_step_becomes(harness, "0 255 255 0");
    test_set_property(harness->element, "threshold", "81");
    assert_step_becomes(harness, "0 0 0 0");
}
GST_END_TEST

GST_START_TEST(the_kernel_changes_while_playing)
{
    g_autoptr(TestFrame) input = step();
    g_autoptr(GstHarness) harness =
        test_harness_new_on(__i__, "delcoreconvolve kernel=<1,2,1,2,4,2,1,2,1>", &input->info);

    assert_step_becomes(harness, "100 105 115 120");
    test_set_property(harness->element, "divisor", "8");
    assert_step_becomes(harness, "200 210 230 240");
    test_set_property(harness->element, "divisor", "0");
    test_set_property(harness->element, "kernel-width", "3");
    test_set_property(harness->element, "kernel", "<-0.3, 0.1, 0.2>");
    test_set_property(harness->element, "bias", "128");
    assert_step_becomes(harness, "128 132 134 128");
    test_set_property(harness->element, "kernel-width", "1");
    assert_step_becomes(harness, "128 128 128 128");
}
GST_END_TEST

GST_START_TEST(neutral_settings_pass_buffers_through)
{
    static const char *const cases[][3] = {
        {"delcoreblur sigma=0", "sigma", "1"},
        {"delcoreconvolve", "bias", "1"},
        {"delcoreconvolve kernel=<0,0,0,0,5,0,0,0,0>", "divisor", "4"},
    };
    g_autoptr(TestFrame) input = noise(DELCORE_FORMAT_NV12);

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = test_harness_new_on(__i__, cases[i][0], &input->info);
        g_autoptr(TestFrame) same = test_harness_process(harness, input, &input->info);

        fail_unless_equals_int(test_frame_max_difference(input, same), 0);
        fail_unless_equals_uint64(test_get_stat(harness->element, "frames"), 0);
        test_set_property(harness->element, cases[i][1], cases[i][2]);

        g_autoptr(TestFrame) changed = test_harness_process(harness, input, &input->info);

        fail_unless(test_frame_max_difference(input, changed) > 0);
    }
}
GST_END_TEST

/* From passthrough, through one pass, to two. */
GST_START_TEST(a_controlled_sigma_moves_on_every_frame)
{
    g_autoptr(TestFrame) input = noise(DELCORE_FORMAT_YUY2);
    g_autoptr(GstHarness) harness = test_harness_new_on(__i__, "delcoreblur", &input->info);

    test_ramp_property(harness->element, "sigma", 0, 16, 4 * GST_SECOND);
    for (gint seconds = 0; seconds < 4; seconds++) {
        GstBuffer *buffer = test_frame_to_buffer(input);
        g_autofree char *fixed = g_strdup_printf("delcoreblur backend=cpu sigma=%d", 4 * seconds);

        GST_BUFFER_PTS(buffer) = seconds * GST_SECOND;

        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, buffer);
        g_autoptr(TestFrame) actual = test_frame_from_buffer(&input->info, output);
        g_autoptr(TestFrame) expected = test_process_with(fixed, input, &input->info);

        fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
    }
}
GST_END_TEST

GST_START_TEST(a_misshapen_kernel_is_an_error)
{
    static const char *const cases[][2] = {
        {"delcoreconvolve kernel=<1,2,1>", "3 numbers make no square"},
        {"delcoreconvolve kernel=<1,2,2,1>", "the kernel is 2x2"},
        {"delcoreconvolve kernel=<1,2,2,1> kernel-width=3", "no whole rows of kernel-width 3"},
        {"delcoreconvolve kernel=<1,1,1,1,1,1,1,1,1> kernel-width=1", "the kernel is 1x9"},
        {"delcoreconvolve kernel=<2000> divisor=1", "from -1024 to 1024"},
        {"delcoreconvolve kernel=<1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,"
         "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1>",
         "50 numbers; the largest is 7x7"},
    };
    g_autoptr(TestFrame) input = step();

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = test_harness_new_on(0, cases[i][0], &input->info);

        fail_unless_equals_int(gst_harness_push(harness, test_frame_to_buffer(input)),
                               GST_FLOW_ERROR);
        test_assert_message(harness->element, GST_MESSAGE_ERROR, cases[i][1]);
    }
}
GST_END_TEST

static Suite *filter_suite(void)
{
    Suite *suite = suite_create("filter");
    TCase *tests = test_suite_add_case(suite, "picture");

    tcase_add_loop_test(tests, medians_equal_videomedians, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, blurs_are_near_gaussianblurs, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_threshold_changes_while_playing, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_kernel_changes_while_playing, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, neutral_settings_pass_buffers_through, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_controlled_sigma_moves_on_every_frame, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_misshapen_kernel_is_an_error);
    return suite;
}

GST_CHECK_MAIN(filter)
