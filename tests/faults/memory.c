/* Pools, imports and contiguous memory. */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"
#include "tests/support/log.h"

#include <gst/allocators/allocators.h>

static guint64 stat_of(const Run *run, const char *name)
{
    return test_get_stat(run->subject, name);
}

GST_START_TEST(pools_grow_while_buffers_are_held)
{
    g_autoptr(Run) run = run_play_and_compare(
        case_of(__i__), &(Scene){.script = {.n_frames = 70, .n_kept = 40}, .holds = TRUE});
    const GArray *records = run->sinks[0].records;

    for (guint i = 0; i < records->len; i++)
        g_assert_cmpuint(digest_buffer(RECORD(records, i)->buffer, RECORD(records, i)->caps), ==,
                         RECORD(records, i)->digest);
    ck_assert_uint_eq(run->warnings->len, 0);
}
GST_END_TEST

GST_START_TEST(every_branch_gets_every_frame)
{
#define BLIND " ! identity drop-allocation=true ! "
    static const char *const graphs[] = {
        "SOURCE ! SUBJECT ! tee name=t ! queue ! SINK t. ! queue ! SINK",
        "SOURCE ! tee name=t ! queue ! SUBJECT ! SINK t. ! queue ! SUBJECT ! SINK",
        "SOURCE" BLIND "SUBJECT ! SINK",
        "SOURCE ! SUBJECT" BLIND "SINK",
    };
#undef BLIND
    const Case which = case_of(__i__);
    const Script script = {.n_frames = 12};
    g_autoptr(Run) expected = run_play_reference(which, &script, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(graphs); i++) {
        g_autoptr(Run) run = run_play(which, &(Scene){graphs[i], .script = script});

        run_assert_same(expected, run, graphs[i]);
    }
}
GST_END_TEST

static GstPadProbeReturn add_branch_at_frame_5(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                               gpointer run)
{
    if (GST_BUFFER_PTS(info->data) == 5 * FRAME_DURATION)
        run_add_branch(run, "t", "queue ! SINK async=false");
    return GST_PAD_PROBE_OK;
}

/* It brings a new negotiation and new pools, which must not cost a filter its state. */
GST_START_TEST(a_branch_may_be_added_while_playing)
{
    const Case which = case_of(__i__);
    const Scene scene = {"SOURCE ! SUBJECT ! tee name=t ! queue ! SINK", .script.n_frames = 12};
    g_autoptr(Run) expected = run_play_reference(which, &scene.script, NULL);
    g_autoptr(Run) run = run_new(which, &scene);

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, add_branch_at_frame_5,
                      run, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    for (guint sink = 0; sink < 2; sink++) {
        const guint first = sink ? 5 : 0;

        ck_assert_uint_eq(run->sinks[sink].records->len, 12 - first);
        for (guint i = first; i < 12; i++)
            g_assert_cmpuint(RECORD(run->sinks[sink].records, i - first)->digest, ==,
                             RECORD(expected->sinks[0].records, i)->digest);
    }
}
GST_END_TEST

GST_START_TEST(pools_turn_to_system_memory_when_the_device_has_none)
{
    static const Shape shapes[] = {{"NV12", 192, 128, NULL}};
    const Case which = case_of(__i__);
    const Scene scene = {.script = {.n_frames = 70, SHAPES(shapes)}, .holds = TRUE};
    g_autoptr(Run) expected = run_play_reference(which, &scene.script, NULL);
    const guint before = count_descriptors();

    set_emulator_options("cma=1M");

    Run *run = run_play(which, &scene);

    run_assert_same(expected, run, "with little memory");
    ck_assert_uint_ge(run_count_warnings(run, "bytes of contiguous memory"), 1);
    ck_assert_uint_le(run->warnings->len, 3);
    ck_assert_uint_gt(stat_of(run, "copies") + stat_of(run, "fallbacks"), 0);
    run_free(run);
    ck_assert_uint_eq(count_descriptors(), before);
}
GST_END_TEST

GST_START_TEST(a_new_size_needs_memory_for_only_one_pool)
{
    static const Shape shapes[] = {{"NV12", 320, 240, NULL}, {"NV12", 336, 224, NULL}};
    const Case which = case_of(__i__);
    const Scene scene = {.script = {.n_frames = 6, SHAPES(shapes), .frames_per_shape = 2},
                         .min_buffers = 60};
    g_autoptr(Run) expected = run_play_reference(which, &scene.script, NULL);
    const gsize output = GST_ROUND_UP_N(RECORD(expected->sinks[0].records, 0)->size, 4096);

    /* Beside one pool, there is room for chains, inputs and state, but not for a second. */
    set_emulator_options("cma=%" G_GSIZE_FORMAT, 115 * output);

    g_autoptr(Run) run = run_play(which, &scene);

    run_assert_same(expected, run, "with little memory");
    fail_if(run->warnings->len, "%s", (char *)run->warnings->pdata[0]);
    ck_assert_uint_eq(stat_of(run, "copies") + stat_of(run, "fallbacks"), 0);
}
GST_END_TEST

static GstPadProbeReturn note_most_descriptors(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                               gpointer data)
{
    guint *most = data;

    if (GST_BUFFER_PTS(info->data) / FRAME_DURATION % 25 == 0)
        *most = MAX(*most, count_descriptors());
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(descriptors_of_past_frames_are_let_go)
{
    static const Shape shapes[] = {{"NV12", 32, 16, NULL}};
    const Case which = case_of(__i__);
    const Scene scene = {.script = {.n_frames = case_count(which, 5000, 126),
                                    SHAPES(shapes),
                                    .dress = dress_in_descriptor}};
    g_autoptr(Run) expected = run_play_reference(which, &scene.script, NULL);
    const guint before = count_descriptors();
    Run *run = run_new(which, &scene);
    guint most = 0;

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, note_most_descriptors,
                      &most, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    run_assert_same(expected, run, "in new descriptors");
    ck_assert_uint_eq(stat_of(run, "copies"), 0);
    ck_assert_uint_lt(most, before + 120);
    run_free(run);
    ck_assert_uint_eq(count_descriptors(), before);
}
GST_END_TEST

static GstMemoryMapFunction map_descriptor;
static gint n_maps;

static gpointer count_map(GstMemory *memory, gsize size, GstMapFlags flags)
{
    if (gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), g_quark_from_static_string("watched")))
        g_atomic_int_inc(&n_maps);
    return map_descriptor(memory, size, flags);
}

/* From here on, n_maps counts the mappings of the buffer's memory. */
static GstPadProbeReturn watch_maps(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                    G_GNUC_UNUSED gpointer data)
{
    GstMemory *memory = gst_buffer_peek_memory(info->data, 0);

    g_assert_true(gst_is_fd_memory(memory));
    gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), g_quark_from_static_string("watched"),
                              memory, NULL);
    if (memory->allocator->mem_map != count_map) {
        map_descriptor = memory->allocator->mem_map;
        memory->allocator->mem_map = count_map;
    }
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(elements_in_a_row_neither_copy_nor_map)
{
#define VIDEO_SOURCE "videotestsrc num-buffers=5 ! "
#define SIZE ",width=162,height=122,framerate=25/1 ! "
#define BALANCE "delcorebalance invert=true backend=emulator"
#define BIQUAD "delcorebiquad type=low-pass backend=emulator"
    const Case which = case_of(__i__);
    const Trait traits = which.subject->traits;
    const char *graph = traits & VIDEO ? VIDEO_SOURCE "video/x-raw,format=NV12" SIZE BALANCE
                                                      " name=first ! "
                                                      "SUBJECT ! " BALANCE " name=last ! SINK"
                        : traits & BAYER ? VIDEO_SOURCE "video/x-bayer" SIZE "SUBJECT ! " BALANCE
                                                        " name=last ! SINK"
                                         : "audiotestsrc num-buffers=5 ! " BIQUAD
                                           " name=first ! SUBJECT ! " BIQUAD " name=last ! SINK";
    g_autoptr(Run) run = run_new(which, &(Scene){graph, .script.n_frames = 5, .holds = TRUE});

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, watch_maps, NULL,
                      NULL);
    /* Else a source fills it, or a mixer's second input does. */
    if (!(traits & (BAYER | MIXES)))
        gst_pad_add_probe(run->subject->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, watch_maps, NULL,
                          NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s", run->error);
    ck_assert_uint_eq(run->sinks[0].records->len, 5);
    ck_assert_int_eq(g_atomic_int_get(&n_maps), 0);
    if (traits & VIDEO)
        ck_assert_uint_eq(test_get_stat_of(run->pipeline, "first", "copies"), 0);
    for (guint i = 0; i < 2; i++) {
        const char *name = i ? "last" : "subject0";

        ck_assert_uint_eq(test_get_stat_of(run->pipeline, name, "copies"), 0);
        ck_assert_uint_eq(test_get_stat_of(run->pipeline, name, "fallbacks"), 0);
        ck_assert_uint_ge(test_get_stat_of(run->pipeline, name, "jobs"), 5);
    }
}
GST_END_TEST

static void count_notices(G_GNUC_UNUSED GstDebugCategory *category,
                          G_GNUC_UNUSED GstDebugLevel level, G_GNUC_UNUSED const char *file,
                          G_GNUC_UNUSED const char *function, G_GNUC_UNUSED gint line,
                          G_GNUC_UNUSED GObject *object, GstDebugMessage *message, gpointer count)
{
    if (g_str_has_prefix(gst_debug_message_get(message), "copying frames: "))
        g_atomic_int_inc((gint *)count);
}

static void replace_log_function(GstLogFunction old, GstLogFunction new, gpointer data)
{
    test_ignore_leaks(TRUE);
    gst_debug_remove_log_function(old);
    gst_debug_add_log_function(new, data, NULL);
    test_ignore_leaks(FALSE);
}

GST_START_TEST(what_cannot_be_imported_is_copied_and_logged_once)
{
    GstBuffer *(*const ways[])(GstBuffer *, const GstVideoInfo *) = {
        dress_unimportable, dress_misaligned, dress_in_plain_memory, dress_in_halves};
    const Case which = case_of(__i__);
    static gint n_notices;

    g_atomic_int_set(&n_notices, 0);
    replace_log_function(gst_debug_log_default, count_notices, &n_notices);
    gst_debug_set_threshold_for_name("delcore", GST_LEVEL_INFO);
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(Run) run =
            run_play_and_compare(which, &(Scene){.script = {.n_frames = 4, .dress = ways[i]}});

        ck_assert_int_eq(g_atomic_int_get(&n_notices), (gint)i + 1);
        ck_assert_uint_eq(run->warnings->len, i == 0);
        ck_assert_uint_eq(run_count_warnings(run, "neither a dma-buf nor a memfd"), i == 0);
        ck_assert_uint_ge(stat_of(run, "copies"), 4);
        ck_assert_uint_eq(stat_of(run, "fallbacks"), 0);
    }
    /* With CK_FORK=no, the next case runs in this process. */
    gst_debug_unset_threshold_for_name("delcore");
    replace_log_function(count_notices, gst_debug_log_default, NULL);
}
GST_END_TEST

GST_START_TEST(input_under_dmabuf_caps_gives_the_same_pixels)
{
    const Scene scene = {
        .script = {.n_frames = 3, .features = "memory:DMABuf", .dress = dress_in_descriptor}};
    g_autoptr(Run) run = run_play_and_compare(case_of(__i__), &scene);

    ck_assert_uint_eq(stat_of(run, "copies"), 0);
}
GST_END_TEST

GST_START_TEST(output_memory_chooses_where_frames_lie)
{
    const Case which = case_of(__i__);
    guint64 copies[2];

    for (guint system = 0; system < 2; system++) {
        g_autoptr(Run) run = run_play_and_compare(
            which, &(Scene){.properties = system ? "output-memory=system" : NULL,
                            .script.n_frames = 3,
                            .holds = TRUE});
        GstMemory *memory = gst_buffer_peek_memory(RECORD(run->sinks[0].records, 2)->buffer, 0);

        ck_assert_int_eq(gst_is_fd_memory(memory), which.is_emulated && !system);
        /* On ARM, videoconvert reads up to a vector past the end. */
        if (gst_is_fd_memory(memory))
            ck_assert_uint_ge(memory->maxsize - memory->offset - memory->size, 16);
        copies[system] = stat_of(run, "copies");
    }
    /* A mixer copies each frame in parts, as its passes end. */
    if (which.is_emulated && which.subject->traits & MIXES)
        ck_assert_uint_ge(copies[1] - copies[0], 3);
    else if (which.is_emulated)
        ck_assert_uint_eq(copies[1] - copies[0],
                          which.subject->traits & (FORKS | FOUR_PLANES) ? 6 : 3);
    else
        ck_assert_uint_eq(copies[1] - copies[0], 0);
}
GST_END_TEST

static Suite *memory_suite(void)
{
    Cases *all = cases_new("memory");

    test_ignore_leaks(FALSE);
    ADD_FOR_SUBJECTS(all, pools_grow_while_buffers_are_held, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, every_branch_gets_every_frame, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_branch_may_be_added_while_playing, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, pools_turn_to_system_memory_when_the_device_has_none, ANY_MEDIUM, 0,
                     ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, a_new_size_needs_memory_for_only_one_pool, PICTURES, HAS_TEXT,
                     ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, descriptors_of_past_frames_are_let_go, ANY_MEDIUM, HAS_TEXT, ON_BOTH);
    ADD_FOR_SUBJECTS(all, elements_in_a_row_neither_copy_nor_map, ANY_MEDIUM, HAS_TEXT | TENSORS,
                     ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, what_cannot_be_imported_is_copied_and_logged_once, ANY_MEDIUM, 0,
                     ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, input_under_dmabuf_caps_gives_the_same_pixels, VIDEO, HAS_TEXT, ON_BOTH);
    ADD_FOR_SUBJECTS(all, output_memory_chooses_where_frames_lie, ANY_MEDIUM, IN_PLACE, ON_BOTH);
    return cases_finish(all);
}

GST_CHECK_MAIN(memory)
