/* A flush, a stop or a new setting at each step of a negotiation. */
#include "tests/faults/run.h"

#define FRAMES_PER_SHAPE 2

static const Shape shapes[] = {{"RGBA", 48, 32, NULL}, {"RGBA", 70, 20, NULL}};
static const Script two_shapes = {2 * FRAMES_PER_SHAPE, SHAPES(shapes),
                                  .frames_per_shape = FRAMES_PER_SHAPE};

typedef struct {
    Run *run;
    void (*interrupt)(Run *run);
    guint n_spared; /* questions that pass before it strikes */
    guint n_frames;
    gboolean is_over; /* under the run's lock */
} Ambush;

/* So that the subject also negotiates with the frame in hand, after it has read its settings. */
static GstPadProbeReturn ask_again(GstPad *pad, GstPadProbeInfo *info, G_GNUC_UNUSED gpointer data)
{
    const GstClockTime number = GST_BUFFER_PTS(info->data) / FRAME_DURATION;

    /* The second is for a subject whose output is a frame behind. */
    if (number == FRAMES_PER_SHAPE || number == FRAMES_PER_SHAPE + 1)
        gst_pad_mark_reconfigure(GST_PAD_PARENT(pad)->srcpads->data);
    return GST_PAD_PROBE_OK;
}

/* Strikes at a question downstream after the first shape's frames, unless a frame comes first. */
static GstPadProbeReturn lie_in_wait(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                     gpointer data)
{
    Ambush *ambush = data;

    if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
        if (++ambush->n_frames <= FRAMES_PER_SHAPE)
            return GST_PAD_PROBE_OK;
    } else if (ambush->n_frames < FRAMES_PER_SHAPE || ambush->n_spared-- > 0) {
        return GST_PAD_PROBE_OK;
    } else {
        ambush->interrupt(ambush->run);
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ambush->run->lock);

    ambush->is_over = TRUE;
    g_cond_broadcast(&ambush->run->changed);
    return GST_PAD_PROBE_REMOVE;
}

/* NULL if negotiation asks no more than @n_spared questions. */
static Run *interrupt_negotiation(Case which, const Script *script, guint n_spared,
                                  void (*interrupt)(Run *run))
{
    const gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    g_autoptr(Run) run = run_new(which, &(Scene){.script = *script});
    Ambush ambush = {run, interrupt, n_spared, 0, FALSE};

    gst_pad_add_probe(run->subject->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, ask_again, NULL,
                      NULL);
    gst_pad_add_probe(GST_PAD_PEER(run->subject->srcpads->data),
                      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM |
                          GST_PAD_PROBE_TYPE_PUSH,
                      lie_in_wait, &ambush, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    g_mutex_lock(&run->lock);
    while (!ambush.is_over)
        g_assert_true(g_cond_wait_until(&run->changed, &run->lock, deadline));
    g_mutex_unlock(&run->lock);
    if (ambush.n_frames <= FRAMES_PER_SHAPE)
        return g_steal_pointer(&run);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    return NULL;
}

static void begin_flush(Run *run)
{
    gst_pad_push_event(GST_PAD_PEER(run->subject->sinkpads->data), gst_event_new_flush_start());
}

GST_START_TEST(a_seek_may_undo_a_change_of_caps_at_any_step)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) expected = run_play_reference(which, &two_shapes, NULL);
    guint step = 0;

    for (Run *run; (run = interrupt_negotiation(which, &two_shapes, step, begin_flush)); step++) {
        GstPad *source = GST_PAD_PEER(run->subject->sinkpads->data);

        GST_PAD_STREAM_LOCK(source);
        gst_pad_push_event(source, gst_event_new_flush_stop(TRUE));
        GST_PAD_STREAM_UNLOCK(source);
        run_seek(run, 0);
        fail_unless(run_wait(run, TO_THE_END), "at step %u: %s", step, run->error);
        run_assert_same(expected, run, "after the seek");
        fail_if(run->warnings->len, "%s", (char *)run->warnings->pdata[0]);
        run_free(run);
    }
    ck_assert_uint_gt(step, 1);
}
GST_END_TEST

static void begin_stop(Run *run)
{
    gst_pad_set_active(run->subject->srcpads->data, FALSE);
}

GST_START_TEST(a_stop_during_negotiation_is_no_fault)
{
    g_autoptr(Run) run = interrupt_negotiation(case_of(__i__), &(Script){0}, 0, begin_stop);

    run_set_state(run, GST_STATE_NULL);
    fail_if(run->warnings->len, "%s", (char *)run->warnings->pdata[0]);
}
GST_END_TEST

/* Stops the source pads of @element, as a change of state does first, and then starts a stream. */
static GstFlowReturn push_while_stopping(GstElement *element)
{
    g_autoptr(GstPad) sink = gst_element_get_static_pad(element, "sink");
    g_autoptr(GstPad) peer = gst_pad_get_peer(sink);
    g_autoptr(GstPad) source = gst_object_ref_sink(gst_pad_new("source", GST_PAD_SRC));
    GstSegment segment;

    if (peer)
        gst_pad_unlink(peer, sink);
    gst_pad_link_full(source, sink, GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_set_active(source, TRUE);
    ck_assert_int_eq(gst_element_set_state(element, GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
    for (const GList *item = element->srcpads; item; item = item->next)
        gst_pad_set_active(item->data, FALSE);

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(source, gst_event_new_stream_start("stream"));
    gst_pad_push_event(source, gst_event_new_segment(&segment));

    const GstFlowReturn flow = gst_pad_push(source, gst_buffer_new());

    gst_element_set_state(element, GST_STATE_NULL);
    gst_pad_set_active(source, FALSE);
    return flow;
}

GST_START_TEST(a_stop_before_the_first_event_is_no_fault)
{
    g_autoptr(Run) run = run_new(case_of(__i__), &(Scene){0});

    ck_assert_int_eq(push_while_stopping(run->subject), GST_FLOW_FLUSHING);
}
GST_END_TEST

GST_START_TEST(nor_is_it_for_the_link_monitor)
{
    g_autoptr(GstElement) monitor =
        gst_object_ref_sink(gst_element_factory_make("delcorelinkmon", NULL));

    ck_assert_int_eq(push_while_stopping(monitor), GST_FLOW_FLUSHING);
}
GST_END_TEST

static void change_setting(Run *run)
{
    run_set(run, "subject0", run->which.subject->changed);
}

GST_START_TEST(a_setting_may_change_at_any_step)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) before = run_play_reference(which, &two_shapes, NULL);
    g_autoptr(Run) after = run_new(which, &(Scene){.script = two_shapes});
    guint step = 0;

    change_setting(after);
    run_set_state(after, GST_STATE_PLAYING);
    fail_unless(run_wait(after, TO_THE_END), "%s", after->error);
    for (Run *run; (run = interrupt_negotiation(which, &two_shapes, step, change_setting));
         step++) {
        fail_unless(run_wait(run, TO_THE_END), "at step %u: %s", step, run->error);
        ck_assert_uint_eq(run->sinks[0].records->len, two_shapes.n_frames);
        for (guint i = FRAMES_PER_SHAPE; i < two_shapes.n_frames; i++) {
            const guint64 digest = RECORD(run->sinks[0].records, i)->digest;

            fail_unless(digest == RECORD(after->sinks[0].records, i)->digest ||
                            (i == FRAMES_PER_SHAPE &&
                             digest == RECORD(before->sinks[0].records, i)->digest),
                        "at step %u: frame %u is wrong", step, i);
        }
        run_free(run);
    }
    ck_assert_uint_gt(step, 1);
}
GST_END_TEST

static Suite *negotiation_suite(void)
{
    Cases *all = cases_new("negotiation");

    ADD_FOR_SUBJECTS(all, a_seek_may_undo_a_change_of_caps_at_any_step, ANY_MEDIUM, MIXES, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_stop_during_negotiation_is_no_fault, ANY_MEDIUM, MIXES, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_stop_before_the_first_event_is_no_fault, ANY_MEDIUM, MIXES, ON_CPU);
    tcase_add_test(test_suite_add_case(all->suite, "delcorelinkmon"),
                   nor_is_it_for_the_link_monitor);
    ADD_FOR_SUBJECTS(all, a_setting_may_change_at_any_step, ANY_MEDIUM, MIXES | STATEFUL, ON_BOTH);
    return cases_finish(all);
}

GST_CHECK_MAIN(negotiation)
