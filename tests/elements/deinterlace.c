/* delcoredeinterlace as an element: caps, times, the ends of a stream, and real video. */
#include "tests/support/element.h"

#include <math.h>

#define FIELD_TIME (GST_SECOND / 50)
#define TOP_FIRST (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF)
#define BOTTOM_FIRST GST_VIDEO_BUFFER_FLAG_INTERLACED
#define FIELD_FLAGS (TOP_FIRST | GST_VIDEO_BUFFER_FLAG_ONEFIELD | GST_VIDEO_BUFFER_FLAG_RFF)
#define SIZE "format=I420,width=64,height=48"
#define CAPS(mode) "video/x-raw," SIZE ",framerate=25/1,interlace-mode=" mode
#define FIELD_CAPS "video/x-raw(format:Interlaced)," SIZE ",framerate=25/1,interlace-mode=alternate"

static const DelcoreVideoInfo small = {.format = DELCORE_FORMAT_I420, .width = 64, .height = 48};

#define FOR_EACH_SAMPLE(frame)                                                                     \
    for (gint c = 0; c < test_frame_count_components(frame); c++)                                  \
        for (gint y = 0; y < test_frame_get_height(frame, c); y++)                                 \
            for (gint x = 0; x < test_frame_get_width(frame, c); x++)

/* The scene at the time of field @time: waves that drift beside a still, finely striped half. */
static TestFrame *film(gint time)
{
    TestFrame *frame = test_frame_new(&small, NULL, NULL);

    FOR_EACH_SAMPLE(frame)
    test_frame_set(frame, c, x, y,
                   2 * x < test_frame_get_width(frame, c)
                       ? 60 + 120 * (y % 2)
                       : (gint)lround(128 + 90 * sin(0.3 * x + 0.2 * y + 0.5 * time)));
    return frame;
}

static GstBuffer *stamp(GstBuffer *buffer, gint time, gint n_fields, guint flags)
{
    GST_BUFFER_PTS(buffer) = time * FIELD_TIME;
    GST_BUFFER_DURATION(buffer) = n_fields * FIELD_TIME;
    GST_BUFFER_FLAG_SET(buffer, flags);
    return buffer;
}

static GstBuffer *weave(const TestFrame *top, const TestFrame *bottom)
{
    g_autoptr(TestFrame) frame = test_frame_copy(top);

    FOR_EACH_SAMPLE(frame)
    if (y % 2)
        test_frame_set(frame, c, x, y, test_frame_get(bottom, c, x, y));
    return test_frame_to_buffer(frame);
}

/* The frame of fields @time and @time + 1. Its @flags may lie about their order. */
static GstBuffer *shoot(gint time, gboolean top_is_first, guint flags)
{
    g_autoptr(TestFrame) top = film(time + !top_is_first), bottom = film(time + top_is_first);

    return stamp(weave(top, bottom), time, 2, flags);
}

static void push(GstHarness *harness, GstBuffer *buffer)
{
    ck_assert_int_eq(gst_harness_push(harness, buffer), GST_FLOW_OK);
}

static void end_stream(GstHarness *harness)
{
    fail_unless(gst_harness_push_event(harness, gst_event_new_eos()));
}

/* The next output must start at field @time and last @n_fields. It must show the scene of field
 * @shown: exactly on the rows of @parity, and closely on the moving part of the others. */
static void expect(GstHarness *harness, gint time, gint n_fields, gint shown, gint parity)
{
    g_autoptr(GstBuffer) buffer = gst_harness_try_pull(harness);

    fail_unless(buffer, "field %d is missing", time);

    g_autoptr(TestFrame) actual = test_frame_from_buffer(&small, buffer), scene = film(shown);

    ck_assert_uint_eq(GST_BUFFER_PTS(buffer), time * FIELD_TIME);
    ck_assert_uint_eq(GST_BUFFER_DURATION(buffer), n_fields * FIELD_TIME);
    ck_assert_uint_eq(GST_BUFFER_FLAGS(buffer) & FIELD_FLAGS, 0);
    FOR_EACH_SAMPLE(scene)
    {
        const gint error = ABS(test_frame_get(actual, c, x, y) - test_frame_get(scene, c, x, y));

        if (y % 2 == parity ? error > 0 : 2 * x >= test_frame_get_width(scene, c) && error > 25)
            ck_abort_msg("field %d is off by %d at %d,%d of component %d", time, error, x, y, c);
    }
}

static void expect_no_more(GstHarness *harness)
{
    ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 0);
}

static void assert_output_has(GstHarness *harness, const char *fields)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_autofree char *text = g_strconcat("video/x-raw,", fields, NULL);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(text);

    fail_unless(gst_caps_is_subset(caps, wanted), "%s", gst_caps_to_string(caps));
    fail_if(gst_structure_has_field(gst_caps_get_structure(caps, 0), "field-order"));
}

static GstHarness *open_on(gint backend, const char *properties, const char *in, const char *out)
{
    g_autofree char *description =
        g_strdup_printf("delcoredeinterlace backend=%s %s", test_backend_name(backend), properties);

    return test_harness_new(description, in, out);
}

static const struct {
    const char *properties, *caps;
    guint flags;
    gboolean top_is_first;
    gint delay; /* in fields */
} orders[] = {
    {"", CAPS("interleaved"), TOP_FIRST, TRUE, 2},
    {"", CAPS("interleaved"), 0, FALSE, 2},
    {"method=yadif", CAPS("interleaved") ",field-order=top-field-first", 0, TRUE, 2},
    {"method=greedyh", CAPS("mixed"), BOTTOM_FIRST, FALSE, 2},
    {"method=linear", CAPS("mixed"), TOP_FIRST, TRUE, 0},
    {"tff=bff", CAPS("interleaved"), TOP_FIRST, FALSE, 2},
    {"tff=tff mode=auto-strict", CAPS("interleaved"), BOTTOM_FIRST, TRUE, 2},
    {"mode=interlaced", CAPS("progressive"), 0, TRUE, 2},
    {"mode=interlaced fields=auto", CAPS("mixed"), 0, FALSE, 2},
};

GST_START_TEST(each_field_becomes_a_frame_at_its_time)
{
    const gint which = __i__ / TEST_N_BACKENDS, delay = orders[which].delay;
    g_autoptr(GstHarness) harness =
        open_on(__i__ % TEST_N_BACKENDS, orders[which].properties, orders[which].caps, NULL);

    for (gint time = 0; time < 8; time += 2) {
        push(harness, shoot(time, orders[which].top_is_first, orders[which].flags));
        ck_assert_uint_eq(gst_harness_buffers_received(harness), time + 2 - delay);
    }
    ck_assert_uint_eq(gst_harness_query_latency(harness), delay * FIELD_TIME);
    assert_output_has(harness, "framerate=50/1,interlace-mode=progressive");
    end_stream(harness);
    for (gint time = 0; time < 8; time++)
        expect(harness, time, 1, time, (time + !orders[which].top_is_first) % 2);
    expect_no_more(harness);
    ck_assert_uint_eq(test_get_stat(harness->element, "frames"), 8);
}
GST_END_TEST

GST_START_TEST(still_stripes_survive_in_all_but_the_outermost_fields)
{
    g_autoptr(GstHarness) harness = open_on(__i__, "", CAPS("interleaved"), NULL);

    for (gint time = 0; time < 6; time += 2)
        push(harness, shoot(time, TRUE, TOP_FIRST));
    end_stream(harness);
    for (gint time = 0; time < 6; time++) {
        g_autoptr(GstBuffer) buffer = gst_harness_pull(harness);
        g_autoptr(TestFrame) frame = test_frame_from_buffer(&small, buffer);

        for (gint y = 0; y < small.height; y++)
            ck_assert_int_eq(test_frame_get(frame, 0, 5, y),
                             60 + 120 * ((time == 0 || time == 5 ? time : y) % 2));
    }
}
GST_END_TEST

GST_START_TEST(one_field_of_each_frame_keeps_the_rate)
{
    static const char *const choices[] = {"fields=top", "fields=bottom", "fields=auto"};
    const gint parity = __i__ == 1;
    g_autoptr(GstHarness) harness = open_on(1, choices[__i__], CAPS("interleaved"),
                                            __i__ == 2 ? "video/x-raw,framerate=25/1" : NULL);

    for (gint time = 0; time < 6; time += 2)
        push(harness, shoot(time, FALSE, BOTTOM_FIRST));
    assert_output_has(harness, "framerate=25/1,interlace-mode=progressive");
    end_stream(harness);
    for (gint time = 0; time < 6; time += 2)
        expect(harness, time, 2, time + !parity, parity);
    expect_no_more(harness);
}
GST_END_TEST

GST_START_TEST(what_needs_no_work_passes_untouched)
{
    static const char *const cases[][2] = {{"", CAPS("progressive")},
                                           {"", "video/x-raw," SIZE ",framerate=25/1"},
                                           {"mode=disabled", CAPS("interleaved")}};
    g_autoptr(GstHarness) harness = open_on(1, cases[__i__][0], cases[__i__][1], NULL);
    g_autoptr(GstBuffer) input = shoot(0, TRUE, __i__ == 2 ? TOP_FIRST : 0);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, gst_buffer_ref(input));

    fail_unless(output == input);
    assert_output_has(harness,
                      __i__ == 2 ? "framerate=25/1,interlace-mode=interleaved" : "framerate=25/1");
    ck_assert_uint_eq(gst_harness_query_latency(harness), 0);
}
GST_END_TEST

GST_START_TEST(progressive_frames_among_others_pass_untouched)
{
    g_autoptr(GstHarness) harness = open_on(__i__, "", CAPS("mixed"), NULL);
    g_autoptr(TestFrame) scene = film(2);
    g_autoptr(GstBuffer) progressive = stamp(test_frame_to_buffer(scene), 2, 2, 0);

    push(harness, shoot(0, TRUE, TOP_FIRST));
    push(harness, gst_buffer_ref(progressive));
    push(harness, shoot(4, TRUE, TOP_FIRST));
    push(harness, stamp(shoot(6, FALSE, 0), 6, 1, BOTTOM_FIRST | GST_VIDEO_BUFFER_FLAG_ONEFIELD));
    end_stream(harness);
    expect(harness, 0, 1, 0, 0);
    expect(harness, 1, 1, 1, 1);

    g_autoptr(GstBuffer) passed = gst_harness_pull(harness);

    fail_unless(passed == progressive);
    expect(harness, 4, 1, 4, 0);
    expect(harness, 5, 1, 5, 1);
    expect(harness, 6, 1, 6, 1);
    expect_no_more(harness);
}
GST_END_TEST

static GstEvent *new_segment(gdouble rate)
{
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.rate = rate;
    segment.stop = GST_SECOND;
    return gst_event_new_segment(&segment);
}

GST_START_TEST(a_flush_drops_the_frame_that_waits)
{
    g_autoptr(GstHarness) harness = open_on(__i__, "", CAPS("interleaved"), NULL);

    push(harness, shoot(0, TRUE, TOP_FIRST));
    gst_harness_push_event(harness, gst_event_new_flush_start());
    gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(harness, new_segment(1));
    push(harness, shoot(20, TRUE, TOP_FIRST));
    end_stream(harness);
    expect(harness, 20, 1, 20, 0);
    expect(harness, 21, 1, 21, 1);
    expect_no_more(harness);
}
GST_END_TEST

GST_START_TEST(the_frame_that_waits_leaves_before_any_break)
{
    g_autoptr(GstHarness) harness = open_on(1, "", CAPS("interleaved"), NULL);
    g_autoptr(GstQuery) drain = gst_query_new_drain();

    push(harness, shoot(0, TRUE, TOP_FIRST));
    expect_no_more(harness);
    if (__i__ == 0)
        gst_harness_push_event(harness, new_segment(1));
    else if (__i__ == 1)
        gst_harness_push_event(harness, gst_event_new_gap(2 * FIELD_TIME, GST_SECOND));
    else if (__i__ == 2)
        gst_harness_set_src_caps_str(harness, CAPS("progressive"));
    else if (__i__ == 3)
        gst_harness_push_event(harness, gst_event_new_segment_done(GST_FORMAT_TIME, GST_SECOND));
    else
        gst_pad_peer_query(harness->srcpad, drain);
    expect(harness, 0, 1, 0, 0);
    expect(harness, 1, 1, 1, 1);
    end_stream(harness);
    expect_no_more(harness);
}
GST_END_TEST

GST_START_TEST(playing_backward_shows_the_later_field_first)
{
    g_autoptr(GstHarness) harness = open_on(1, "", CAPS("interleaved"), NULL);

    gst_harness_push_event(harness, new_segment(-1));
    for (gint time = 4; time >= 0; time -= 2)
        push(harness, shoot(time, TRUE, TOP_FIRST));
    end_stream(harness);
    for (gint time = 5; time >= 0; time--)
        expect(harness, time, 1, time, time % 2);
}
GST_END_TEST

GST_START_TEST(settings_may_change_the_rate_while_playing)
{
    g_autoptr(GstHarness) harness = open_on(__i__, "", CAPS("interleaved"), NULL);

    push(harness, shoot(0, TRUE, TOP_FIRST));
    test_set_property(harness->element, "fields", "top");
    push(harness, shoot(2, TRUE, TOP_FIRST));
    assert_output_has(harness, "framerate=25/1,interlace-mode=progressive");
    test_set_property(harness->element, "mode", "disabled");
    push(harness, shoot(4, TRUE, TOP_FIRST));
    assert_output_has(harness, "framerate=25/1,interlace-mode=interleaved");
    ck_assert_uint_eq(gst_harness_query_latency(harness), 0);
    expect(harness, 0, 1, 0, 0);
    expect(harness, 1, 1, 1, 1);
    expect(harness, 2, 2, 2, 0);
    ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 1);
}
GST_END_TEST

GST_START_TEST(frames_without_a_duration_take_the_rate_of_the_caps)
{
    g_autoptr(GstHarness) harness = open_on(1, "method=linear", CAPS("interleaved"), NULL);
    GstBuffer *buffer = shoot(2, TRUE, TOP_FIRST | GST_BUFFER_FLAG_DISCONT);

    GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_NONE;
    push(harness, buffer);
    expect(harness, 2, 1, 2, 0);

    g_autoptr(GstBuffer) second = gst_harness_pull(harness);

    ck_assert_uint_eq(GST_BUFFER_PTS(second), 3 * FIELD_TIME);
    fail_if(GST_BUFFER_IS_DISCONT(second));
}
GST_END_TEST

GST_START_TEST(upstream_is_asked_for_the_buffers_that_wait)
{
    g_autoptr(GstHarness) harness = open_on(__i__, "", CAPS("interleaved"), NULL);
    g_autoptr(GstCaps) caps = gst_caps_from_string(CAPS("interleaved"));
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    guint least;

    fail_unless(gst_pad_peer_query(harness->srcpad, query));
    gst_query_parse_nth_allocation_pool(query, 0, NULL, NULL, &least, NULL);
    ck_assert_uint_eq(least, 2);
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 16, 0)
static GstBuffer *shoot_field(gint time, gint parity)
{
    const DelcoreVideoInfo half = test_video(small.format, small.width, small.height / 2);
    g_autoptr(TestFrame) scene = film(time), field = test_frame_new(&half, NULL, NULL);

    FOR_EACH_SAMPLE(field)
    test_frame_set(field, c, x, y, test_frame_get(scene, c, x, 2 * y + parity));
    return stamp(test_frame_to_buffer(field), time, 1,
                 parity ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
}

GST_START_TEST(alternate_fields_give_the_frames_of_interleaved_ones)
{
    const gint first = __i__ / TEST_N_BACKENDS;
    g_autoptr(GstHarness) apart = open_on(__i__ % TEST_N_BACKENDS, "", FIELD_CAPS, NULL);
    g_autoptr(GstHarness) together = open_on(1, "", CAPS("interleaved"), NULL);

    for (gint time = 0; time < 8; time++) {
        push(apart, shoot_field(time, (time + first) % 2));
        if (time % 2 == 0)
            push(together, shoot(time, first == 0, first == 0 ? TOP_FIRST : BOTTOM_FIRST));
    }
    assert_output_has(apart, "height=48,framerate=50/1,interlace-mode=progressive");
    ck_assert_uint_eq(gst_harness_query_latency(apart), 3 * FIELD_TIME);
    end_stream(apart);
    end_stream(together);
    for (gint time = 0; time < 8; time++) {
        g_autoptr(GstBuffer) actual = gst_harness_pull(apart), wanted = gst_harness_pull(together);
        g_autoptr(TestFrame) a = test_frame_from_buffer(&small, actual);
        g_autoptr(TestFrame) b = test_frame_from_buffer(&small, wanted);

        ck_assert_int_eq(test_frame_max_difference(a, b), 0);
        ck_assert_uint_eq(GST_BUFFER_PTS(actual), time * FIELD_TIME);
        ck_assert_uint_eq(GST_BUFFER_DURATION(actual), FIELD_TIME);
    }
    ck_assert_uint_eq(test_get_stat(apart->element, "frames"), 8);
}
GST_END_TEST

GST_START_TEST(a_lost_field_costs_only_its_own_frame)
{
    static const gint times[] = {0, 1, 2, 4, 5, 6};
    g_autoptr(GstHarness) harness = open_on(__i__, "", FIELD_CAPS, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        push(harness, shoot_field(times[i], times[i] % 2));
    end_stream(harness);
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        expect(harness, times[i], 1, times[i], times[i] % 2);
    expect_no_more(harness);
}
GST_END_TEST
#endif

#define CLIP_FRAMES 24

GST_START_TEST(real_video_comes_back_at_41_8_db)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_I420, 768, 576);
    g_autofree char *clip = test_find_extra_data("media/pedestrians.avi");

    if (!clip)
        return;

    g_autofree char *description = g_strdup_printf(
        "filesrc location=\"%s\" ! decodebin ! video/x-raw,format=I420 ! appsink name=sink "
        "sync=false max-buffers=2",
        clip);
    GstElement *decoder = gst_parse_launch(description, NULL);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(decoder), "sink");
    g_autoptr(GstHarness) harness = open_on(
        __i__, "",
        "video/x-raw,format=I420,width=768,height=576,framerate=25/1,interlace-mode=interleaved",
        NULL);
    TestFrame *frames[CLIP_FRAMES];
    gdouble squares = 0;

    gst_element_set_state(decoder, GST_STATE_PLAYING);
    for (gint n = 0; n < CLIP_FRAMES; n++) {
        g_autoptr(GstSample) sample = NULL;

        g_signal_emit_by_name(sink, "pull-sample", &sample);
        frames[n] = test_frame_from_buffer(&info, gst_sample_get_buffer(sample));
        if (n % 2)
            push(harness, stamp(weave(frames[n - 1], frames[n]), n - 1, 2, TOP_FIRST));
    }
    test_stop(decoder);
    end_stream(harness);
    for (gint n = 0; n < CLIP_FRAMES; n++) {
        g_autoptr(GstBuffer) buffer = gst_harness_pull(harness);
        g_autoptr(TestFrame) output = test_frame_from_buffer(&info, buffer), original = frames[n];

        for (gint i = 0; i < info.width * info.height; i++)
            squares += pow(output->bytes[i] - original->bytes[i], 2);
    }

    const gdouble psnr = 10 * log10(255.0 * 255 * CLIP_FRAMES * info.width * info.height / squares);

    g_print("# luma: %.2f dB\n", psnr);
    fail_unless(psnr >= 41.8);
}
GST_END_TEST

static Suite *deinterlace_suite(void)
{
    Suite *suite = suite_create("deinterlace");
    TCase *tests = test_suite_add_case(suite, "deinterlace");

    tcase_add_loop_test(tests, each_field_becomes_a_frame_at_its_time, 0,
                        G_N_ELEMENTS(orders) * TEST_N_BACKENDS);
    tcase_add_loop_test(tests, still_stripes_survive_in_all_but_the_outermost_fields, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, one_field_of_each_frame_keeps_the_rate, 0, 3);
    tcase_add_loop_test(tests, what_needs_no_work_passes_untouched, 0, 3);
    tcase_add_loop_test(tests, progressive_frames_among_others_pass_untouched, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_flush_drops_the_frame_that_waits, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_frame_that_waits_leaves_before_any_break, 0, 5);
    tcase_add_test(tests, playing_backward_shows_the_later_field_first);
    tcase_add_loop_test(tests, settings_may_change_the_rate_while_playing, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, frames_without_a_duration_take_the_rate_of_the_caps);
    tcase_add_loop_test(tests, upstream_is_asked_for_the_buffers_that_wait, 0, TEST_N_BACKENDS);
#if GST_CHECK_VERSION(1, 16, 0)
    tcase_add_loop_test(tests, alternate_fields_give_the_frames_of_interleaved_ones, 0,
                        2 * TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_lost_field_costs_only_its_own_frame, 0, TEST_N_BACKENDS);
#endif
    tcase_add_loop_test(tests, real_video_comes_back_at_41_8_db, 0, TEST_N_BACKENDS);
    return suite;
}

GST_CHECK_MAIN(deinterlace)
