/* delcorefir and delcorebiquad: against the stock elements, and through changes in the stream. */
#include "tests/support/element.h"

#include <gst/audio/audio.h>
#include <math.h>

#define CAPS(format, channels, rate)                                                               \
    "audio/x-raw,layout=interleaved,format=" GST_AUDIO_NE(format) ",channels=" #channels           \
                                                                  ",rate=" #rate
#define MONO CAPS(F32, 1, 8000)
#define FRAME_TIME (GST_SECOND / 8000)

static GstHarness *open_filter(gint backend, const char *description)
{
    g_autofree char *full =
        g_strdup_printf("%s backend=%s", description, test_backend_name(backend));

    return test_harness_new(full, MONO, NULL);
}

static float noise_at(gsize frame)
{
    return (float)sin((gdouble)(frame * frame % 1009));
}

static float ramp_at(gsize frame)
{
    return (float)frame + 1;
}

static float one_at(G_GNUC_UNUSED gsize frame)
{
    return 1;
}

static GstBuffer *make_audio(float (*signal)(gsize), gsize from, gsize n)
{
    float *samples = g_new(float, n + 1);

    for (gsize i = 0; i < n; i++)
        samples[i] = signal(from + i);

    GstBuffer *buffer = gst_buffer_new_wrapped(samples, (n + 1) * sizeof(float));

    gst_buffer_set_size(buffer, (gssize)(n * sizeof(float)));
    GST_BUFFER_PTS(buffer) = from * FRAME_TIME;
    GST_BUFFER_DURATION(buffer) = n * FRAME_TIME;
    GST_BUFFER_OFFSET(buffer) = from;
    return buffer;
}

static void push(GstHarness *harness, float (*signal)(gsize), gsize from, gsize n)
{
    fail_unless_equals_int(gst_harness_push(harness, make_audio(signal, from, n)), GST_FLOW_OK);
}

/* All that has come out. Unless @from is negative, its times run on from that frame. */
static GArray *collect(GstHarness *harness, gssize from)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(float));

    for (GstBuffer *buffer; (buffer = gst_harness_try_pull(harness)); gst_buffer_unref(buffer)) {
        const gsize start = samples->len, n = gst_buffer_get_size(buffer) / sizeof(float);

        if (from >= 0) {
            fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), (from + start) * FRAME_TIME);
            fail_unless_equals_uint64(GST_BUFFER_DURATION(buffer), n * FRAME_TIME);
            fail_unless_equals_uint64(GST_BUFFER_OFFSET(buffer), from + start);
            fail_if(start > 0 && GST_BUFFER_IS_DISCONT(buffer));
        }
        g_array_set_size(samples, start + n);
        if (n > 0)
            gst_buffer_extract(buffer, 0, &g_array_index(samples, float, start), n * sizeof(float));
    }
    return samples;
}

static void assert_samples(const GArray *actual, const float *expected, gsize n)
{
    fail_unless_equals_int(actual->len, n);
    for (gsize i = 0; i < n; i++)
        fail_unless(fabsf(g_array_index(actual, float, i) - expected[i]) < 1e-5f,
                    "sample %d is %g, not %g", (gint)i, g_array_index(actual, float, i),
                    expected[i]);
}

#define ASSERT_OUTPUT(harness, from, ...)                                                          \
    G_STMT_START                                                                                   \
    {                                                                                              \
        const float wanted[] = {__VA_ARGS__};                                                      \
        g_autoptr(GArray) collected = collect(harness, from);                                      \
                                                                                                   \
        assert_samples(collected, wanted, G_N_ELEMENTS(wanted));                                   \
    }                                                                                              \
    G_STMT_END

/* The stock elements take only the older kind of array. */
static void set_stock_array(GstHarness *harness, const char *name, const gdouble *numbers, guint n)
{
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    GValueArray *array = g_value_array_new(n);
    GValue value = G_VALUE_INIT;

    g_value_init(&value, G_TYPE_DOUBLE);
    for (guint i = 0; i < n; i++) {
        g_value_set_double(&value, numbers[i]);
        g_value_array_append(array, &value);
    }
    g_object_set(harness->element, name, array, NULL);
    g_value_array_free(array);
    G_GNUC_END_IGNORE_DEPRECATIONS
}

static void assert_like_stock(GstHarness *ours, GstHarness *stock)
{
    static const gsize lengths[] = {1, 2, 0, 80, 7, 5000, 513, 1};
    gsize total = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(lengths); total += lengths[i++])
        push(ours, noise_at, total, lengths[i]);
    push(stock, noise_at, 0, total);
    gst_harness_push_event(ours, gst_event_new_eos());
    gst_harness_push_event(stock, gst_event_new_eos());

    g_autoptr(GArray) expected = collect(stock, -1), actual = collect(ours, 0);

    fail_unless_equals_int(expected->len, total);
    assert_samples(actual, &g_array_index(expected, float, 0), total);
}

GST_START_TEST(fir_equals_audiofirfilter_with_its_tail)
{
    g_autoptr(GstHarness) ours =
        open_filter(__i__, "delcorefir kernel=<0.1,-0.2,0.3,0.4,1,1/4,0,5e-2> latency=4");
    g_autoptr(GstHarness) stock = test_harness_new("audiofirfilter latency=4", MONO, NULL);

    set_stock_array(stock, "kernel", (gdouble[]){0.1, -0.2, 0.3, 0.4, 1, 0.25, 0, 0.05}, 8);
    assert_like_stock(ours, stock);
    fail_unless_equals_uint64(gst_harness_query_latency(ours), 4 * FRAME_TIME);
}
GST_END_TEST

GST_START_TEST(a_cascade_equals_audioiirfilter_of_its_product)
{
    g_autoptr(GstHarness) ours =
        open_filter(__i__, "delcorebiquad coefficients=<1,2,1,4,-2,1,1,-1,0,1,-0.5,0>");
    g_autoptr(GstHarness) stock = test_harness_new("audioiirfilter", MONO, NULL);

    set_stock_array(stock, "b", (gdouble[]){0.25, 0.25, -0.25, -0.25}, 4);
    set_stock_array(stock, "a", (gdouble[]){1, -1, 0.5, -0.125}, 4);
    assert_like_stock(ours, stock);
}
GST_END_TEST

GST_START_TEST(a_stream_shorter_than_the_latency_comes_out_whole)
{
    g_autoptr(GstHarness) harness = open_filter(__i__, "delcorefir kernel=<0,0,0,0,0,2> latency=5");

    push(harness, ramp_at, 0, 2);
    gst_harness_push_event(harness, gst_event_new_eos());
    ASSERT_OUTPUT(harness, 0, 2, 4);
}
GST_END_TEST

GST_START_TEST(live_changes_of_kernel_and_latency_lose_no_sample)
{
    g_autoptr(GstHarness) harness = open_filter(__i__, "delcorefir kernel=<0,1> latency=1");

    push(harness, ramp_at, 0, 3);
    test_set_property(harness->element, "kernel", "<0,0,0,0,1>");
    test_set_property(harness->element, "latency", "4");
    push(harness, ramp_at, 3, 2);
    push(harness, ramp_at, 5, 3);
    test_set_property(harness->element, "kernel", "<0,0,1>");
    test_set_property(harness->element, "latency", "2");
    push(harness, ramp_at, 8, 2);
    test_set_property(harness->element, "kernel", "<1>");
    test_set_property(harness->element, "latency", "0");
    push(harness, ramp_at, 10, 2);
    fail_unless(gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(harness->element)));
    ASSERT_OUTPUT(harness, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
}
GST_END_TEST

GST_START_TEST(a_break_in_the_stream_clears_the_history)
{
    g_autoptr(GstHarness) harness = open_filter(__i__, "delcorefir kernel=<1,1,1> latency=1");
    GstBuffer *discont = make_audio(one_at, 100, 3);
    GstSegment segment;

    push(harness, one_at, 0, 3);
    ASSERT_OUTPUT(harness, 0, 2, 3);
    GST_BUFFER_FLAG_SET(discont, GST_BUFFER_FLAG_DISCONT);
    gst_harness_push(harness, discont);
    ASSERT_OUTPUT(harness, -1, 2, 2, 3);

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_harness_push_event(harness, gst_event_new_flush_start());
    gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
    push(harness, one_at, 50, 3);
    ASSERT_OUTPUT(harness, 50, 2, 3);

    gst_harness_set_src_caps_str(harness, CAPS(F32, 2, 4000));
    ASSERT_OUTPUT(harness, 52, 2);
    push(harness, one_at, 53, 6);
    ASSERT_OUTPUT(harness, -1, 2, 2, 3, 3);
}
GST_END_TEST

/* A low-pass filter that has settled on a constant stays there only if its state is kept. */
GST_START_TEST(a_controlled_sweep_makes_no_click)
{
    g_autoptr(GstHarness) harness = open_filter(__i__, "delcorebiquad type=low-pass sections=2");
    gdouble frequency;

    test_ramp_property(harness->element, "frequency", 2000, 50, 900 * FRAME_TIME);
    for (gsize from = 0; from < 1000; from += 100)
        push(harness, one_at, from, 100);

    g_autoptr(GArray) samples = collect(harness, 0);

    g_object_get(harness->element, "frequency", &frequency, NULL);
    fail_unless_equals_float(frequency, 50);
    /* At a quarter of the rate, a Butterworth section starts with 1 / (2 + sqrt 2). */
    fail_unless(fabs(g_array_index(samples, float, 0) - pow(2 + G_SQRT2, -2)) < 1e-6);
    for (guint i = 100; i < 1000; i++)
        fail_unless(fabsf(g_array_index(samples, float, i) - 1) < 1e-5f);
}
GST_END_TEST

GST_START_TEST(neutral_settings_pass_buffers_through)
{
    static const char *const descriptions[] = {"delcorefir", "delcorefir kernel=<1.0>",
                                               "delcorebiquad", "delcorebiquad type=low-shelf"};

    for (gsize i = 0; i < G_N_ELEMENTS(descriptions); i++) {
        g_autoptr(GstHarness) harness = open_filter(0, descriptions[i]);
        GstBuffer *input = make_audio(ramp_at, 0, 4);
        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

        fail_unless(output == input);
    }
}
GST_END_TEST

GST_START_TEST(buffers_of_any_size_come_from_one_pool_and_go_on_uncopied)
{
    g_autoptr(GstHarness) fir = open_filter(0, "delcorefir kernel=<0,2> latency=1");
    g_autoptr(GstHarness) biquad = open_filter(0, "delcorebiquad coefficients=<1,0,0,2,0,0>");
    const GQuark seen = g_quark_from_static_string("seen");
    guint n_new = 0;

    for (gsize i = 0, start = 0, n = 4000; i < 50; i++, start += n, n = 1 + i * 997 % 4000) {
        push(fir, noise_at, start, n);

        GstBuffer *middle = gst_harness_pull(fir);
        GstMiniObject *memory = GST_MINI_OBJECT(gst_buffer_peek_memory(middle, 0));
        float sample;

        n_new += !gst_mini_object_get_qdata(memory, seen);
        gst_mini_object_set_qdata(memory, seen, memory, NULL);

        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(biquad, middle);

        gst_buffer_extract(output, 0, &sample, sizeof sample);
        fail_unless(fabsf(sample - noise_at(GST_BUFFER_OFFSET(output))) < 1e-6f);
    }
    fail_unless_equals_int(n_new, 1);
    fail_unless_equals_uint64(test_get_stat(fir->element, "copies"), 50);
    fail_unless_equals_uint64(test_get_stat(biquad->element, "copies"), 0);
    fail_unless_equals_uint64(test_get_stat(biquad->element, "jobs"), 50);
}
GST_END_TEST

/* Odd counts of 16-bit samples do not end on a whole beat of SDMA. */
GST_START_TEST(s16_goes_through_a_pipeline_uncopied)
{
    GstElement *pipeline = test_play("audiotestsrc num-buffers=20 samplesperbuffer=441 ! " CAPS(
        S16, 1, 44100) " ! delcorebiquad backend=emulator type=notch"
                       " ! delcorefir backend=emulator name=fir kernel=<0.25,0.5,0.25> latency=1"
                       " ! delcorebiquad backend=emulator name=last type=high-pass ! fakesink");

    fail_unless_equals_uint64(test_get_stat_of(pipeline, "fir", "jobs"), 21);
    fail_unless_equals_uint64(test_get_stat_of(pipeline, "fir", "copies"), 0);
    /* The first buffer has lost one sample, and so starts in the middle of a beat. */
    fail_unless_equals_uint64(test_get_stat_of(pipeline, "last", "copies"), 1);
    test_stop(pipeline);
}
GST_END_TEST

GST_START_TEST(a_failed_job_is_redone_with_the_same_history)
{
    g_setenv("DELCORE_EMULATOR", "strict,fault=error@2", TRUE);

    g_autoptr(GstHarness) harness = open_filter(0, "delcorefir kernel=<1,1,1>");

    for (gsize from = 0; from < 6; from += 2)
        push(harness, ramp_at, from, 2);
    ASSERT_OUTPUT(harness, 0, 1, 3, 6, 9, 12, 15);
    fail_unless_equals_uint64(test_get_stat(harness->element, "fallbacks"), 1);
}
GST_END_TEST

GST_START_TEST(bad_settings_are_named)
{
    static const char *const cases[][2] = {
        {"delcorefir kernel=<1,two>", "member 2 of kernel is two"},
        {"delcorefir kernel=<1,nan>", "not a finite number"},
        {"delcorefir kernel=<1e30>", "tap 1"},
        {"delcorefir latency=8193", "the latency is 8193"},
        {"delcorebiquad coefficients=<1,0,0,1,-2.1,1.1>", "unstable"},
        {"delcorebiquad coefficients=<1,0,0,0.5,0.1>", "each section takes six"},
        {"delcorebiquad type=notch frequency=4000", "half the rate"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness = open_filter(1, cases[i][0]);

        fail_unless_equals_int(gst_harness_push(harness, make_audio(one_at, 0, 4)), GST_FLOW_ERROR);
        test_assert_message(harness->element, GST_MESSAGE_ERROR, cases[i][1]);
    }
}
GST_END_TEST

static Suite *audio_suite(void)
{
    Suite *suite = suite_create("audio");
    TCase *tests = test_suite_add_case(suite, "audio");

    tcase_add_loop_test(tests, fir_equals_audiofirfilter_with_its_tail, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_cascade_equals_audioiirfilter_of_its_product, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_stream_shorter_than_the_latency_comes_out_whole, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, live_changes_of_kernel_and_latency_lose_no_sample, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_break_in_the_stream_clears_the_history, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_controlled_sweep_makes_no_click, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, neutral_settings_pass_buffers_through);
    tcase_add_test(tests, buffers_of_any_size_come_from_one_pool_and_go_on_uncopied);
    tcase_add_test(tests, s16_goes_through_a_pipeline_uncopied);
    tcase_add_test(tests, a_failed_job_is_redone_with_the_same_history);
    tcase_add_test(tests, bad_settings_are_named);
    return suite;
}

GST_CHECK_MAIN(audio)
