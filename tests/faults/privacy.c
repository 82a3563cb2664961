/* The ways in which a frame could leave with a mask missing or misplaced. */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"

#define N_FRAMES 8

static guint number_of(const GstBuffer *buffer)
{
    return (guint)(GST_BUFFER_PTS(buffer) / FRAME_DURATION);
}

static GstBuffer *mark_block(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    gst_buffer_add_video_region_of_interest_meta(buffer, "block", 3 + number_of(buffer), 5, 20, 11);
    return buffer;
}

static GstBuffer *mark_and_crop(GstBuffer *buffer, const GstVideoInfo *layout)
{
    buffer = mark_block(buffer, layout);
    return number_of(buffer) < 2 ? buffer : dress_cropped(buffer, layout);
}

static void assert_no_crop_meta(const Run *run, guint first)
{
    for (guint i = first; i < run->sinks[0].records->len; i++)
        fail_if(gst_buffer_get_video_crop_meta(RECORD(run->sinks[0].records, i)->buffer));
}

GST_START_TEST(a_crop_meta_that_was_not_offered_is_obeyed)
{
    static const Shape shapes[] = {{"NV12", 96, 64, NULL}, {"RGBx", 70, 36, NULL}};
    const Case which = case_of(__i__);
    Scene scene = {.script = {N_FRAMES, SHAPES(shapes), .frames_per_shape = 5, .dress = mark_block},
                   .holds = TRUE};
    g_autoptr(Run) expected = run_play(which, &scene);

    scene.script.dress = mark_and_crop;

    g_autoptr(Run) run = run_play(which, &scene);

    run_assert_same(expected, run, "under a crop meta");
    assert_no_crop_meta(run, 0);
    ck_assert_uint_eq(test_get_stat(run->subject, "frames"), N_FRAMES);
}
GST_END_TEST

static GstBuffer *crop_too_far(GstBuffer *buffer, const GstVideoInfo *layout)
{
    buffer = dress_cropped(buffer, layout);
    gst_buffer_get_video_crop_meta(buffer)->x = 41;
    return buffer;
}

GST_START_TEST(a_crop_meta_beyond_its_frame_is_an_error)
{
    g_autoptr(Run) run = run_try(case_of(__i__), &(Scene){.script = {2, .dress = crop_too_far}});

    run_assert_error(run, "crop meta (96x64 at 41,6) does not fit a 136x74 picture");
    ck_assert_uint_eq(run->sinks[0].records->len, 0);
}
GST_END_TEST

static GstPadProbeReturn wake_at_frame_3(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                         gpointer data)
{
    Run *run = data;

    if (number_of(info->data) == 3)
        run_set(run, "subject0", run->which.subject->usual);
    return GST_PAD_PROBE_OK;
}

static Run *play_and_wake(Case which, const char *graph)
{
    Run *run = run_new(which, &(Scene){graph, .script.n_frames = N_FRAMES, .holds = TRUE});

    run_set(run, "subject0", which.subject->changed);
    gst_pad_add_probe(run->subject->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, wake_at_frame_3, run,
                      NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    return run;
}

/* While the subject passes frames through, videocrop hears the last element's offer. */
GST_START_TEST(a_crop_meta_after_passthrough_is_obeyed)
{
#define CROP "SOURCE ! videocrop left=16 top=12 ! queue ! "
#define REST "SUBJECT ! delcoreconvert backend=cpu ! video/x-raw,format=BGRA ! SINK"
    g_autoptr(Run) expected =
        play_and_wake(case_of(__i__), CROP "identity drop-allocation=true ! " REST);
    g_autoptr(Run) run = play_and_wake(case_of(__i__), CROP REST);

    ck_assert_uint_eq(run->sinks[0].records->len, N_FRAMES);
    run_assert_same(expected, run, "after passthrough");
    assert_no_crop_meta(run, 0);
#undef CROP
#undef REST
}
GST_END_TEST

static GstBuffer *as_after_a_drop(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    GST_BUFFER_PTS(buffer) *= 5;
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
    return buffer;
}

GST_START_TEST(a_dropped_frame_keeps_the_state)
{
    run_free(run_play_and_compare(case_of(__i__),
                                  &(Scene){.script = {N_FRAMES, .dress = as_after_a_drop}}));
}
GST_END_TEST

typedef enum {
    NEW_SEGMENT,
    NEW_STREAM,
    LONG_GAP,
    FIRST_THAT_KEEPS,
    REPEATED_EVENTS = FIRST_THAT_KEEPS,
    CAPS_FEATURE,
    N_INTERRUPTIONS,
} Interruption;

static GstPadProbeReturn interrupt_at_frame_3(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    const Interruption kind = GPOINTER_TO_INT(data);
    const guint number = number_of(info->data);
    GstPad *peer = GST_PAD_PEER(pad);
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    if (kind == LONG_GAP && number >= 3)
        GST_BUFFER_PTS(info->data) += 3 * GST_SECOND;
    if (number != 3)
        return GST_PAD_PROBE_OK;
    if (kind == NEW_SEGMENT)
        gst_pad_send_event(peer, gst_event_new_segment(&segment));
    if (kind == NEW_STREAM)
        gst_pad_send_event(peer, gst_event_new_stream_start("another"));
    if (kind == REPEATED_EVENTS) {
        gst_pad_send_event(peer, gst_pad_get_sticky_event(pad, GST_EVENT_STREAM_START, 0));
        gst_pad_send_event(peer, gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
    }
    if (kind == CAPS_FEATURE) {
        g_autoptr(GstCaps) caps = gst_caps_make_writable(gst_pad_get_current_caps(pad));

        gst_caps_set_features(
            caps, 0,
            gst_caps_features_new(GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION, NULL));
        g_assert_true(gst_pad_send_event(peer, gst_event_new_caps(caps)));
    }
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(only_a_new_beginning_resets_the_state)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) kept = run_play_reference(which, &(Script){N_FRAMES}, NULL);
    g_autoptr(Run) fresh = run_play_reference(which, &(Script){N_FRAMES - 3, 3}, NULL);

    fail_if(RECORD(kept->sinks[0].records, 3)->digest ==
            RECORD(fresh->sinks[0].records, 0)->digest);
    for (Interruption kind = 0; kind < N_INTERRUPTIONS; kind++) {
        g_autoptr(Run) run = run_new(which, &(Scene){.script.n_frames = N_FRAMES});

        gst_pad_add_probe(GST_PAD_PEER(run->subject->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER,
                          interrupt_at_frame_3, GINT_TO_POINTER(kind), NULL);
        run_set_state(run, GST_STATE_PLAYING);
        fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
        for (guint i = 3; i < N_FRAMES; i++) {
            const Record *wanted = kind >= FIRST_THAT_KEEPS
                                       ? RECORD(kept->sinks[0].records, i)
                                       : RECORD(fresh->sinks[0].records, i - 3);

            fail_unless(RECORD(run->sinks[0].records, i)->digest == wanted->digest,
                        "frame %u is wrong after interruption %d", i, kind);
        }
    }
}
GST_END_TEST

/* Black, but for a white square that walks, from the second frame on. */
static GstBuffer *walk(GstBuffer *buffer, const GstVideoInfo *layout)
{
    const gsize number = number_of(buffer);

    gst_buffer_memset(buffer, 0, 0, layout->size);
    for (gsize y = 16; number > 0 && y < 40; y++)
        gst_buffer_memset(buffer, y * layout->stride[0] + 24 * number, 255, 24);
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
    return buffer;
}

/* So slow a sink that seconds pass before each frame. The first such gap does reset. */
static GstBuffer *walk_slowly(GstBuffer *buffer, const GstVideoInfo *layout)
{
    const guint number = number_of(buffer);

    GST_BUFFER_PTS(buffer) = (MAX(number, 1) - 1) * FRAME_DURATION;
    buffer = walk(buffer, layout);
    GST_BUFFER_PTS(buffer) = 3 * GST_SECOND * number;
    return buffer;
}

GST_START_TEST(a_walker_stays_hidden_whatever_lies_between)
{
    static const Shape shapes[] = {{"GRAY8", 240, 64, NULL}};
    static const char *const links[] = {
        "identity",
        "delcoreconvert method=nearest-neighbour left=10 top=3 video-direction=90l ! "
        "video/x-raw,width=100,height=333",
        "delcorewarp zoom=1.3",
        "videocrop left=20 top=4 ! delcoreconvert video-direction=horiz",
#if GST_CHECK_VERSION(1, 16, 0)
        "delcorecompositor background=black sink_0::xpos=-7 sink_0::ypos=31 sink_0::width=120 "
        "sink_0::height=32",
#endif
    };

    for (gsize i = 0; i <= G_N_ELEMENTS(links); i++) {
        g_autofree char *graph = g_strdup_printf(
            "SOURCE ! delcoremotion ! %s ! delcoreoverlay mask-roi=motion backend=%s ! SINK",
            links[i % G_N_ELEMENTS(links)], test_backend_name(__i__));
        const Script script = {N_FRAMES, SHAPES(shapes),
                               .dress = i < G_N_ELEMENTS(links) ? walk : walk_slowly};
        g_autoptr(Run) run =
            run_play(case_of(__i__), &(Scene){graph, .script = script, .holds = TRUE});

        for (guint k = 0; k < N_FRAMES; k++) {
            GstBuffer *buffer = RECORD(run->sinks[0].records, k)->buffer;
            guint8 brightest = 0;
            GstMapInfo map;

            gst_buffer_map(buffer, &map, GST_MAP_READ);
            for (gsize at = 0; at < map.size; at++)
                brightest = MAX(brightest, map.data[at]);
            gst_buffer_unmap(buffer, &map);
            fail_unless(brightest == 0, "frame %u shows level %d in %s", k, brightest, graph);
        }
    }
}
GST_END_TEST

GST_START_TEST(a_mask_that_hides_nothing_warns_once)
{
    static const Shape shapes[] = {{"NV12", 96, 64, NULL}, {"NV12", 48, 32, NULL}};
    g_autoptr(Run) run =
        run_play(case_of(1),
                 &(Scene){"SOURCE ! delcoreoverlay "
                          "masks=<<0,0,8,8>,<96,0,8,8>,<60,2,8,8>,<4,4,0,9>,<-8,0,8,8>> ! SINK",
                          .script = {N_FRAMES, SHAPES(shapes), .frames_per_shape = N_FRAMES / 2}});

    ck_assert_uint_eq(run->warnings->len, 4);
    ck_assert_uint_eq(run_count_warnings(run, "mask 1 (8x8 at 96,0) hides nothing of a 96x64"), 1);
    ck_assert_uint_eq(run_count_warnings(run, "mask 2 (8x8 at 60,2) hides nothing of a 48x32"), 1);
}
GST_END_TEST

static Suite *privacy_suite(void)
{
    Cases *all = cases_new("privacy");
    TCase *masks = test_suite_add_case(all->suite, "masks");

    ADD_FOR_SUBJECTS(all, a_crop_meta_that_was_not_offered_is_obeyed, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_crop_meta_beyond_its_frame_is_an_error, PICTURES, 0, ON_CPU);
    ADD_FOR_SUBJECTS(all, a_crop_meta_after_passthrough_is_obeyed, VIDEO, MIXES | TENSORS, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_dropped_frame_keeps_the_state, STATEFUL, AUDIO, ON_BOTH);
    ADD_FOR_SUBJECTS(all, only_a_new_beginning_resets_the_state, STATEFUL, AUDIO, ON_BOTH);
    tcase_add_loop_test(masks, a_walker_stays_hidden_whatever_lies_between, 0, TEST_N_BACKENDS);
    tcase_add_test(masks, a_mask_that_hides_nothing_warns_once);
    return cases_finish(all);
}

GST_CHECK_MAIN(privacy)
