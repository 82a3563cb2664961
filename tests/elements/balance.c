#include "tests/support/element.h"

static TestFrame *scene(DelcoreFormat format)
{
    return test_frame_new_scene(test_video(format, 150, 40));
}

GST_START_TEST(it_agrees_with_videobalance)
{
    static const char *const settings[] = {"contrast=1.2 saturation=1.3 hue=0.1", "brightness=-0.1",
                                           "saturation=0", "hue=-1 contrast=0.5"};
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_NV21,
                                            DELCORE_FORMAT_YUY2, DELCORE_FORMAT_AYUV,
                                            DELCORE_FORMAT_Y444};

    for (gint i = 0; i < 20; i++) {
        g_autoptr(TestFrame) input = scene(formats[i % 5]);
        g_autofree char *stock = g_strconcat("videobalance ", settings[i / 5], NULL);
        g_autofree char *ours = g_strdup_printf("delcorebalance backend=%s %s",
                                                test_backend_name(__i__), settings[i / 5]);
        g_autoptr(TestFrame) expected = test_process_with(stock, input, &input->info);
        g_autoptr(TestFrame) actual = test_process_with(ours, input, &input->info);
        const gint difference = test_frame_max_difference(expected, actual);

        fail_unless(difference <= 1, "%s, format %d: %d", ours, i % 5, difference);
    }
}
GST_END_TEST

/* videobalance rounds RGB down at every step through YUV, and ends up to 7 off its own formula. */
GST_START_TEST(rgb_follows_the_same_formula)
{
    g_autoptr(TestFrame) input = scene(DELCORE_FORMAT_BGRA);
    g_autoptr(TestFrame) output = test_process_with(
        "delcorebalance contrast=1.2 brightness=0.05 saturation=1.3 hue=0.1", input, &input->info);

    for (gint x = 0; x < 150; x++) {
        const gdouble r = test_frame_get(input, 0, x, 30), b = test_frame_get(input, 2, x, 30);
        const gdouble y = 0.299 * r + 0.587 * test_frame_get(input, 1, x, 30) + 0.114 * b;
        const gdouble u = 1.3 * (b - y) / 1.772, v = 1.3 * (r - y) / 1.402, angle = 0.1 * G_PI;
        const gdouble luma = 1.2 * y + 0.05 * 255 * 255 / 219;
        const gdouble red = luma + 1.402 * (v * cos(angle) - u * sin(angle));
        const gdouble blue = luma + 1.772 * (u * cos(angle) + v * sin(angle));
        const gdouble exact[] = {red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue};

        for (gint c = 0; c < 3; c++)
            fail_unless(fabs(test_frame_get(output, c, x, 30) - CLAMP(exact[c], 0, 255)) < 1);
    }
}
GST_END_TEST

GST_START_TEST(gamma_and_invert_work_on_each_of_red_green_and_blue)
{
    g_autoptr(TestFrame) input = scene(DELCORE_FORMAT_ARGB);
    g_autoptr(TestFrame) inverted =
        test_process_with("delcorebalance invert=true", input, &input->info);
    g_autoptr(TestFrame) bright =
        test_process_with("delcorebalance gamma=2.2", input, &input->info);

    for (gint i = 0; i < 4 * 150; i++) {
        const gint c = i % 4, value = test_frame_get(input, c, i / 4, 30);

        fail_unless_equals_int(test_frame_get(inverted, c, i / 4, 30), c < 3 ? 255 - value : value);
        fail_unless_equals_int(test_frame_get(bright, c, i / 4, 30),
                               c < 3 ? lround(255 * pow(value / 255.0, 1 / 2.2)) : value);
    }
}
GST_END_TEST

GST_START_TEST(delcoreconvert_balances_in_the_same_job)
{
    g_autoptr(TestFrame) input = scene(DELCORE_FORMAT_NV12);
    const DelcoreVideoInfo output = {.format = DELCORE_FORMAT_BGRX, .width = 40, .height = 140};
    g_autofree char *input_caps = test_caps_for(&input->info),
                    *output_caps = test_caps_for(&output);
    g_autoptr(GstHarness) fused = test_harness_new(
        "delcoreconvert cores=1 left=10 video-direction=90l contrast=1.3 hue=0.2 gamma=1.4",
        input_caps, output_caps);
    g_autoptr(TestFrame) actual = test_harness_process(fused, input, &output);
    g_autoptr(TestFrame) balanced =
        test_process_with("delcorebalance contrast=1.3 hue=0.2 gamma=1.4", input, &input->info);
    g_autoptr(TestFrame) expected =
        test_process_with("delcoreconvert left=10 video-direction=90l", balanced, &output);

    fail_unless_equals_int(test_frame_max_difference(expected, actual), 0);
    fail_unless_equals_uint64(test_get_stat(fused->element, "jobs"), 1);
}
GST_END_TEST

GST_START_TEST(the_interface_sets_the_properties)
{
    g_autoptr(GstElement) element =
        gst_object_ref_sink(gst_element_factory_make("delcorebalance", NULL));
    GstColorBalance *balance = GST_COLOR_BALANCE(element);
    const GList *channels = gst_color_balance_list_channels(balance);
    gdouble hue, saturation, brightness, contrast;

    fail_unless_equals_int(g_list_length((GList *)channels), 4);
    for (; channels; channels = channels->next) {
        fail_unless_equals_int(gst_color_balance_get_value(balance, channels->data), 0);
        gst_color_balance_set_value(balance, channels->data, 500);
        fail_unless_equals_int(gst_color_balance_get_value(balance, channels->data), 500);
    }
    g_object_get(element, "hue", &hue, "saturation", &saturation, "brightness", &brightness,
                 "contrast", &contrast, NULL);
    fail_unless(hue == 0.5 && saturation == 1.5 && brightness == 0.5 && contrast == 1.5);
}
GST_END_TEST

static Suite *balance_suite(void)
{
    Suite *suite = suite_create("balance");
    TCase *tests = test_suite_add_case(suite, "colours");

    tcase_add_loop_test(tests, it_agrees_with_videobalance, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, rgb_follows_the_same_formula);
    tcase_add_test(tests, gamma_and_invert_work_on_each_of_red_green_and_blue);
    tcase_add_test(tests, delcoreconvert_balances_in_the_same_job);
    tcase_add_test(tests, the_interface_sets_the_properties);
    return suite;
}

GST_CHECK_MAIN(balance)
