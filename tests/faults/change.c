/* Caps, settings, position and state, changed while frames flow. */
#include "tests/faults/run.h"

#define FRAMES_PER_SHAPE 2

static const Shape turns[] = {
    {"NV12", 48, 32, NULL},
    {"I420", 48, 32, NULL},
    {"RGBx", 33, 17, NULL},
    {"NV12", 70, 20, NULL},
    {"NV12", 70, 20, "colorimetry=bt709"},
};

static GstPadProbeReturn note_descriptors(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                          gpointer data)
{
    guint *most = data;

    if (GST_BUFFER_PTS(info->data) / FRAME_DURATION % 7 == 0)
        *most = MAX(*most, count_descriptors());
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(after_new_caps_it_is_as_if_new)
{
    const Case which = case_of(__i__);
    const guint n_changes = case_count(which, 1000, 30);
    Script script = {FRAMES_PER_SHAPE, SHAPES(turns), .frames_per_shape = FRAMES_PER_SHAPE};
    guint64 expected[G_N_ELEMENTS(turns) * FRAMES_PER_SHAPE];

    for (; script.skip < G_N_ELEMENTS(expected); script.skip += FRAMES_PER_SHAPE) {
        g_autoptr(Run) fresh = run_play_reference(which, &script, NULL);

        for (guint i = 0; i < FRAMES_PER_SHAPE; i++)
            expected[script.skip + i] = RECORD(fresh->sinks[0].records, i)->digest;
    }
    script.skip = 0;
    script.n_frames = (n_changes + 1) * FRAMES_PER_SHAPE;

    const guint before = count_descriptors();
    Run *run = run_new(which, &(Scene){.script = script});
    guint most = 0;

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, note_descriptors,
                      &most, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    ck_assert_uint_eq(run->sinks[0].records->len, script.n_frames);
    for (guint i = 0; i < script.n_frames; i++)
        if (RECORD(run->sinks[0].records, i)->digest != expected[i % G_N_ELEMENTS(expected)])
            ck_abort_msg("frame %u is wrong", i);
    ck_assert_uint_lt(most, before + 140);
    run_free(run);
    ck_assert_uint_eq(count_descriptors(), before);
}
GST_END_TEST

/* Every frame has the same content, so that a few digests are all that may come out. */
static GstBuffer *freeze(GstBuffer *buffer, const GstVideoInfo *layout)
{
    source_paint(buffer, layout, 0);
    return buffer;
}

typedef struct {
    const char *element;
    const char *settings[2];
} Knob;

/* The sinks check each buffer's size against the caps before it. */
static void turn_knobs(Case which, const char *graph, const Knob *knobs, guint n_knobs)
{
    g_autoptr(GArray) allowed = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GRand) rand = g_rand_new_with_seed(19);
    const gboolean is_stateful = (which.subject->traits & STATEFUL) != 0;

    for (guint choice = 0; choice < 1u << n_knobs; choice++) {
        g_autoptr(Run) still =
            run_new((Case){which.subject, "cpu", FALSE}, &(Scene){graph, .script.n_frames = 1});

        for (guint k = 0; k < n_knobs; k++)
            run_set(still, knobs[k].element, knobs[k].settings[choice >> k & 1]);
        run_set_state(still, GST_STATE_PLAYING);
        fail_unless(run_wait(still, TO_THE_END), "%s", still->error);
        g_array_append_val(allowed, RECORD(still->sinks[0].records, 0)->digest);
    }

    g_autoptr(Run) run = run_new(which, &(Scene){graph, .script.dress = freeze, .max_ahead = 6});
    guint seen = 0, n_frames = 0;

    for (guint k = 0; k < n_knobs; k++)
        run_set(run, knobs[k].element, knobs[k].settings[0]);
    run_set_state(run, GST_STATE_PLAYING);
    for (guint i = 0; i < case_count(which, 300, 30); i++) {
        const Knob *knob = &knobs[g_rand_int_range(rand, 0, (gint)n_knobs)];

        fail_unless(run_wait(run, 1 + i % 3), "%s", run->error);

        g_autoptr(GArray) records = run_take_records(run);

        run_set(run, knob->element, knob->settings[g_rand_boolean(rand)]);
        for (guint r = 0; r < records->len; r++) {
            guint matches = 0;

            for (guint choice = 0; choice < allowed->len; choice++)
                matches |= (RECORD(records, r)->digest == g_array_index(allowed, guint64, choice))
                           << choice;
            g_assert_true(matches || is_stateful);
            g_assert_cmpuint(RECORD(records, r)->time, ==, n_frames++ * FRAME_DURATION);
            seen |= matches;
        }
    }
    fail_unless(is_stateful || seen & (seen - 1), "the changes have had no effect");
}

GST_START_TEST(settings_may_change_from_another_thread)
{
    const Case which = case_of(__i__);

    turn_knobs(which, NULL, &(Knob){"subject0", {which.subject->usual, which.subject->changed}}, 1);
}
GST_END_TEST

GST_START_TEST(crop_direction_and_size_may_change_from_another_thread)
{
    static const Knob knobs[] = {
        {"subject0", {"left=0", "left=18"}},
        {"subject0", {"video-direction=identity", "video-direction=90r"}},
        {"size",
         {"caps=video/x-raw,width=96,height=64,pixel-aspect-ratio=1/1",
          "caps=video/x-raw,width=40,height=50,pixel-aspect-ratio=1/1"}},
    };

    turn_knobs(case_of(__i__),
               "SOURCE ! SUBJECT ! capsfilter name=size caps-change-mode=delayed ! SINK", knobs,
               G_N_ELEMENTS(knobs));
}
GST_END_TEST

#define MARKS (GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DELTA_UNIT | GST_BUFFER_FLAG_CORRUPTED)

static GstBuffer *annotate(GstBuffer *buffer, const GstVideoInfo *layout)
{
    g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-test");
    const guint number = GST_BUFFER_PTS(buffer) / FRAME_DURATION;
    const DelcoreRect block = source_locate_block(layout, number);

    GST_BUFFER_FLAG_SET(buffer, number % 2 ? MARKS : 0);
    GST_BUFFER_OFFSET(buffer) = 1000 + number;
    gst_buffer_add_reference_timestamp_meta(buffer, clock, 77 + number, GST_CLOCK_TIME_NONE);
    if (layout->height > 1)
        gst_buffer_add_video_region_of_interest_meta(buffer, "block", block.x, block.y, block.width,
                                                     block.height)
            ->id = 4711;
    return buffer;
}

static void assert_region_is_on_the_block(const Record *record, guint number, gboolean moves)
{
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta_id(record->buffer, 4711);
    GstVideoInfo layout;
    guint8 level;

    fail_unless(region, "the region is lost");
    layout_from_caps(&layout, record->caps);
    if (!moves) {
        fail_unless(region->x == 12 * (1 + number) && region->y == 10 && region->w == 24 &&
                    region->h == 21);
        return;
    }

    const gsize green =
        GST_VIDEO_INFO_IS_RGB(&layout) ? GST_VIDEO_INFO_COMP_POFFSET(&layout, 1) : 0;

    for (guint corner = 0; corner < 4; corner++) {
        const gsize x = region->x + region->w * (corner & 1 ? 3 : 1) / 4;
        const gsize y = region->y + region->h * (corner & 2 ? 3 : 1) / 4;

        gst_buffer_extract(
            record->buffer,
            y * layout.stride[0] + x * GST_VIDEO_INFO_COMP_PSTRIDE(&layout, 0) + green, &level, 1);
        ck_assert_uint_gt(level, 160);
    }
}

GST_START_TEST(times_flags_and_metas_are_kept)
{
    const Case which = case_of(__i__);
    const Trait traits = which.subject->traits;
    g_autoptr(Run) run =
        run_play(which, &(Scene){.script = {.n_frames = 4, .dress = annotate}, .holds = TRUE});

    for (guint i = 0; i < 4; i++) {
        const Record *record = RECORD(run->sinks[0].records, i);
        GstBuffer *buffer = record->buffer;

        ck_assert_uint_eq(GST_BUFFER_PTS(buffer), i * FRAME_DURATION);
        ck_assert_uint_eq(GST_BUFFER_DURATION(buffer), FRAME_DURATION);
        if (traits & MIXES)
            continue;

        const GstReferenceTimestampMeta *stamp =
            gst_buffer_get_reference_timestamp_meta(buffer, NULL);

        ck_assert_uint_eq(GST_BUFFER_OFFSET(buffer), 1000 + i);
        ck_assert_uint_eq(GST_BUFFER_FLAGS(buffer) & MARKS, i % 2 ? MARKS : 0);
        ck_assert_int_eq(GST_BUFFER_IS_DISCONT(buffer), i == 0);
        fail_unless(stamp && stamp->timestamp == 77 + i);
        if (traits & PICTURES && !(traits & TENSORS))
            assert_region_is_on_the_block(record, i, (traits & MOVES) != 0);
    }
}
GST_END_TEST

#define N_FRAMES 8
#define N_STARTS 3

/* The records so far must begin as @fresh's do. */
static void check_records(Run *run, const Run *fresh, guint start)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    const GArray *records = run->sinks[0].records;

    g_assert_cmpuint(records->len, >=, run->sinks[0].has_ended ? N_FRAMES - start : 0);
    for (guint i = 0; i < records->len; i++) {
        g_assert_cmpuint(RECORD(records, i)->time, ==, (start + i) * FRAME_DURATION);
        g_assert_cmpuint(RECORD(records, i)->digest, ==,
                         RECORD(fresh->sinks[0].records, i)->digest);
    }
}

static void seek_around(Case which, Scene scene, guint n_seeks)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(21);
    Run *fresh[N_STARTS];

    for (guint start = 0; start < N_STARTS; start++)
        fresh[start] = run_play_reference(which, &(Script){N_FRAMES - start, start}, NULL);
    /* Else a seek that left the state alone would pass. */
    ck_assert_int_eq(RECORD(fresh[0]->sinks[0].records, 2)->digest !=
                         RECORD(fresh[2]->sinks[0].records, 0)->digest,
                     (which.subject->traits & STATEFUL) != 0);

    /* A sink that holds its whole pool could not preroll. */
    scene.graph = scene.max_buffers ? "SOURCE ! SUBJECT ! SINK async=false" : NULL;

    g_autoptr(Run) run = run_new(which, &scene);
    gboolean is_playing = FALSE;

    run_set_state(run, GST_STATE_PAUSED);
    for (guint i = 0, start = 0; i <= n_seeks; i++) {
        const guint most = !is_playing ? 1 : scene.max_buffers ? scene.max_buffers : N_FRAMES + 1;

        fail_unless(run_wait(run, g_rand_int_range(rand, 1, (gint)most + 1)), "%s", run->error);
        check_records(run, fresh[start], start);
        gst_element_get_state(run->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
        if (g_rand_int_range(rand, 0, is_playing ? 6 : 2) == 0)
            run_set_state(run, (is_playing = !is_playing) ? GST_STATE_PLAYING : GST_STATE_PAUSED);
        start = g_rand_int_range(rand, 0, N_STARTS);
        run_seek(run, start);
    }
    if (run->scene.max_buffers) {
        /* The stop, too, must find the subject waiting for a buffer. */
        run_set_state(run, GST_STATE_PLAYING);
        fail_unless(run_wait(run, run->scene.max_buffers), "%s", run->error);
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    for (guint start = 0; start < N_STARTS; start++)
        run_free(fresh[start]);
}

/* Playing, paused and after the end; jobs are in flight at many of them. */
GST_START_TEST(a_seek_leaves_nothing_old)
{
    const Case which = case_of(__i__);

    seek_around(which, (Scene){.script.n_frames = N_FRAMES}, case_count(which, 200, 20));
}
GST_END_TEST

GST_START_TEST(a_seek_returns_while_downstreams_pool_is_empty)
{
    const Case which = case_of(__i__);

    seek_around(which, (Scene){.script.n_frames = N_FRAMES, .holds = TRUE, .max_buffers = 2},
                case_count(which, 50, 8));
}
GST_END_TEST

GST_START_TEST(a_seek_returns_while_a_job_hangs)
{
    set_emulator_options("fault=hang@3,fault=hang@9");
    seek_around(case_of(__i__),
                (Scene){.properties = "timeout=30000000", .script.n_frames = N_FRAMES}, 8);
}
GST_END_TEST

GST_START_TEST(it_may_stop_at_any_moment_and_start_again)
{
    const Case which = case_of(__i__);
    const Scene scene = {.script.n_frames = N_FRAMES, .holds = TRUE};
    g_autoptr(GRand) rand = g_rand_new_with_seed(22);
    g_autoptr(Run) fresh = run_play_reference(which, &scene.script, NULL);
    const guint before = count_descriptors();
    Run *run = run_new(which, &scene);
    GArray *held = NULL;

    for (guint i = 0; i < case_count(which, 500, 20); i++) {
        run_set_state(run, GST_STATE_PLAYING);
        fail_unless(run_wait(run, g_rand_int_range(rand, 0, 4)), "%s", run->error);
        g_usleep(g_rand_int_range(rand, 0, 400));
        gst_element_set_state(run->pipeline, GST_STATE_NULL);

        /* These have lived through a stop, a start and another stop. */
        for (guint k = 0; held && k < held->len; k++)
            g_assert_cmpuint(digest_buffer(RECORD(held, k)->buffer, RECORD(held, k)->caps), ==,
                             RECORD(held, k)->digest);
        g_clear_pointer(&held, g_array_unref);
        check_records(run, fresh, 0);
        held = run_take_records(run);
        fail_if(run->error, "%s", run->error);
        run_set_state(run, GST_STATE_NULL);
    }
    ck_assert_uint_eq(run->warnings->len, 0);
    run_free(run);
    g_clear_pointer(&held, g_array_unref);
    ck_assert_uint_eq(count_descriptors(), before);
}
GST_END_TEST

static Suite *change_suite(void)
{
    Cases *all = cases_new("change");

    ADD_FOR_SUBJECTS(all, after_new_caps_it_is_as_if_new, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, settings_may_change_from_another_thread, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, times_flags_and_metas_are_kept, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_seek_leaves_nothing_old, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_seek_returns_while_downstreams_pool_is_empty, PICTURES, TENSORS,
                     ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_seek_returns_while_a_job_hangs, ANY_MEDIUM, USER_CODE, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, it_may_stop_at_any_moment_and_start_again, ANY_MEDIUM, 0, ON_BOTH);
    tcase_add_loop_test(test_suite_add_case(all->suite, "geometry"),
                        crop_direction_and_size_may_change_from_another_thread, 0, TEST_N_BACKENDS);
    return cases_finish(all);
}

GST_CHECK_MAIN(change)
