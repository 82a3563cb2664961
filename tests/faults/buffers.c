/* Buffers and caps that are unusual, and that stock elements take. */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"

#define N_FRAMES 4

GST_START_TEST(a_negative_stride_costs_a_counted_copy)
{
    static const Shape shapes[] = {{"I420", 70, 50, NULL}, {"RGBx", 33, 17, NULL}};
    g_autoptr(Run) run = run_play_and_compare(
        case_of(__i__), &(Scene){.script = {N_FRAMES, SHAPES(shapes), .frames_per_shape = 2,
                                            .dress = dress_bottom_up},
                                 .takes_metas = TRUE});

    ck_assert_uint_ge(test_get_stat(run->subject, "copies"), N_FRAMES);
}
GST_END_TEST

static GstBuffer *start_too_early(GstBuffer *buffer, const GstVideoInfo *layout)
{
    buffer = dress_bottom_up(buffer, layout);
    gst_buffer_get_video_meta(buffer)->offset[0]--;
    return buffer;
}

GST_START_TEST(rows_before_the_buffers_start_are_an_error)
{
    g_autoptr(Run) run = run_try(case_of(__i__), &(Scene){.script = {2, .dress = start_too_early}});

    run_assert_error(run, "too small for plane 0");
}
GST_END_TEST

GST_START_TEST(a_video_metas_own_map_is_used)
{
    run_free(run_play_and_compare(
        case_of(__i__),
        &(Scene){.script = {N_FRAMES, .dress = dress_with_own_map}, .takes_metas = TRUE}));
}
GST_END_TEST

static GstBuffer *leave_out_the_last(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    if (GST_BUFFER_PTS(buffer) < (N_FRAMES - 1) * FRAME_DURATION)
        return buffer;

    GstBuffer *gap = gst_buffer_new();

    gst_buffer_copy_into(gap, buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    GST_BUFFER_FLAG_SET(gap, GST_BUFFER_FLAG_GAP);
    gst_buffer_unref(buffer);
    return gap;
}

GST_START_TEST(an_empty_gap_goes_on)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) run =
        run_play(which, &(Scene){.script = {N_FRAMES, .dress = leave_out_the_last}, .holds = TRUE});
    const Record *last = RECORD(run->sinks[0].records, N_FRAMES - 1);

    ck_assert_uint_eq(last->time, (N_FRAMES - 1) * FRAME_DURATION);
    /* A mixer shows its background. */
    ck_assert_int_eq(last->size == 0, !(which.subject->traits & MIXES));
    fail_unless(last->size > 0 || GST_BUFFER_FLAG_IS_SET(last->buffer, GST_BUFFER_FLAG_GAP));
}
GST_END_TEST

GST_START_TEST(audio_may_start_at_any_address)
{
    g_autoptr(Run) run = run_play_and_compare(
        case_of(__i__), &(Scene){.script = {N_FRAMES, .dress = dress_at_odd_address}});

    ck_assert_uint_ge(test_get_stat(run->subject, "copies"), N_FRAMES);
}
GST_END_TEST

GST_START_TEST(downstreams_alignment_and_padding_are_given)
{
    for (gsize alignment = 4096; alignment <= 65536; alignment *= 16) {
        const GstAllocationParams params = {GST_MEMORY_FLAG_ZERO_PADDED, alignment - 1, 0, 256};
        g_autoptr(Run) run = run_play_and_compare(
            case_of(__i__),
            &(Scene){.script.n_frames = N_FRAMES, .params = &params, .holds = TRUE});

        for (guint i = 0; i < N_FRAMES; i++) {
            GstBuffer *buffer = RECORD(run->sinks[0].records, i)->buffer;
            GstMapInfo map;

            gst_buffer_map(buffer, &map, GST_MAP_READ);
            ck_assert_uint_eq((guintptr)map.data % alignment, 0);
            ck_assert_uint_ge(map.maxsize - map.size, params.padding);
            ck_assert_uint_eq(map.data[map.size + params.padding - 1], 0);
            gst_buffer_unmap(buffer, &map);
        }
    }
}
GST_END_TEST

GST_START_TEST(caps_may_announce_attached_text)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) expected = run_play_reference(which, &(Script){N_FRAMES}, NULL);
    Subject free_output = *which.subject;

    /* The table's output caps name no feature. */
    free_output.output = NULL;

    g_autoptr(Run) run = run_play(
        (Case){&free_output, which.backend},
        &(Scene){
            .script = {N_FRAMES, .features = GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION}});

    if (!which.subject->output)
        run_assert_same(expected, run, "under the feature");
    ck_assert_int_eq(
        gst_caps_features_contains(gst_caps_get_features(RECORD(run->sinks[0].records, 0)->caps, 0),
                                   GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION),
        !g_str_equal(which.subject->element, "delcoreoverlay"));
}
GST_END_TEST

static Suite *buffers_suite(void)
{
    Cases *all = cases_new("buffers");

    ADD_FOR_SUBJECTS(all, a_negative_stride_costs_a_counted_copy, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, rows_before_the_buffers_start_are_an_error, PICTURES, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, a_video_metas_own_map_is_used, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, an_empty_gap_goes_on, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, audio_may_start_at_any_address, AUDIO, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, downstreams_alignment_and_padding_are_given, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, caps_may_announce_attached_text, VIDEO, MIXES | TENSORS, ON_CPU);
    return cases_finish(all);
}

GST_CHECK_MAIN(buffers)
