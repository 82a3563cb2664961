/* `auto` and `dsp` on a made-up board. Runs under `delcore emulate`. */
#include "tests/support/element.h"
#include "tests/support/op.h"

#include <glib/gstdio.h>

#define SECOND ((guint64)1000000000)
#define FULL_HD                                                                                    \
    "videotestsrc pattern=black num-buffers=60 ! "                                                 \
    "video/x-raw,format=NV12,width=1920,height=1080,framerate=%s ! "                               \
    "delcoreconvert name=it timeout=60000000000 ! video/x-raw,format=BGRx ! fakesink"

static const DelcoreVideoInfo nv12 = {.format = DELCORE_FORMAT_NV12, .width = 640, .height = 360};
static char *root;

static void put_file(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);

    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void set_up(void)
{
    root = g_dir_make_tmp("delcore-board-XXXXXX", NULL);
    put_file("proc/device-tree/compatible", "elvees,mcom02");
    put_file("blend.fw.bin", "delcore-emulator-image 1\nkernel blend\nend\n");
    put_file("filter.fw.bin", "delcore-emulator-image 1\nkernel filter\nend\n");
    put_file("denoise.fw.bin",
             "delcore-emulator-image 1\nkernel denoise\nend\n\ndelcore-layout 1 00000000\n");
    g_setenv("DELCORE_ROOT", root, TRUE);
}

static void tear_down(void)
{
    static const char *const names[] = {"proc/device-tree/compatible",
                                        "proc/device-tree",
                                        "proc",
                                        "blend.fw.bin",
                                        "filter.fw.bin",
                                        "denoise.fw.bin",
                                        ""};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(root, names[i], NULL);

        g_remove(path);
    }
    g_free(root);
}

/* A stream, and what it has done. */
typedef struct {
    DelcoreStream *stream, *cpu;
    DelcoreStats stats;
    guint n_warnings, n_frames;
    char *warning;
} Board;

static void board_clear(Board *board)
{
    delcore_stream_free(board->stream);
    delcore_stream_free(board->cpu);
    g_free(board->warning);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Board, board_clear)

static Board board_open(const char *options, DelcoreStreamConfig config, guint64 interval)
{
    Board board = {.cpu = test_stream_new(DELCORE_BACKEND_CPU)};

    g_setenv("DELCORE_EMULATOR", options, TRUE);
    config.timeout_ms = config.timeout_ms ? config.timeout_ms : TEST_TIMEOUT_MS;
    board.stream = delcore_stream_new(&config, NULL);
    g_assert_nonnull(board.stream);
    delcore_stream_set_frame_interval(board.stream, interval);
    return board;
}

/* One frame of noise through @op, which must give what its @twin gives on the CPU. */
static void board_run(Board *board, DelcoreOp *op, DelcoreOp *twin)
{
    DelcoreDevice *device = delcore_stream_get_device(board->stream);
    g_autoptr(TestFrame) input = test_frame_new(&nv12, device, NULL);
    g_autoptr(TestFrame) output = test_frame_new(&nv12, device, NULL);
    g_autoptr(GError) error = NULL;

    test_frame_fill_with_noise(input, ++board->n_frames);
    delcore_stream_run(board->stream, op, &input->frame, 1, &output->frame, &error);
    g_assert_no_error(error);

    g_autoptr(TestFrame) expected = test_run_op(board->cpu, twin, input, &nv12);
    g_autoptr(GError) warning = delcore_stream_take_warning(board->stream);

    test_frame_assert_identical(expected, output, "the board's frame");
    delcore_stream_get_stats(board->stream, &board->stats);
    if (warning) {
        board->n_warnings++;
        g_free(board->warning);
        board->warning = g_strdup(warning->message);
    }
}

static DelcoreOp *new_zoom(gint32 margin)
{
    DelcoreConvertSettings settings;

    delcore_convert_settings_init(&settings);
    settings.left = settings.right = settings.top = settings.bottom = margin;
    return delcore_op_new_convert(&nv12, &nv12, &settings, NULL);
}

static DelcoreOp *new_denoise(void)
{
    return delcore_op_new_denoise(&nv12, &(DelcoreDenoiseSettings){.noise = 25, .strength = 0.8},
                                  NULL);
}

static void count_cpu_passes(const DelcoreEvent *event, gpointer count)
{
    *(guint *)count += event->kind == DELCORE_EVENT_CPU;
}

/* The second job is the other core's first, and the third is still part of the proof. */
static const char *const wrong_jobs[] = {"fault=wrong@1", "fault=wrong@2", "fault=wrong@3",
                                         "strict,fault=wrong@1+"};

GST_START_TEST(test_wrong_bytes_never_come_out)
{
    g_auto(Board) board = board_open(wrong_jobs[__i__], (DelcoreStreamConfig){0}, 60 * SECOND);
    g_autoptr(DelcoreOp) op = new_denoise();
    g_autoptr(DelcoreOp) twin = new_denoise();

    for (guint i = 0; i < 4; i++)
        board_run(&board, op, twin);
    ck_assert_uint_eq(board.n_warnings, 1);
    fail_unless(strstr(board.warning, "denoise kernel got") != NULL, "%s", board.warning);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_CPU);
    ck_assert_uint_le(board.stats.jobs, 4);
}
GST_END_TEST

/* Its blend works in place, and a proof runs each tile more than once. */
GST_START_TEST(test_a_proof_does_not_blend_twice)
{
    g_auto(Board) board = board_open("", (DelcoreStreamConfig){0}, 60 * SECOND);
    g_autoptr(DelcoreOp) op = delcore_op_new_compose(&nv12, NULL);
    g_autoptr(DelcoreOp) twin = delcore_op_new_compose(&nv12, NULL);
    DelcoreLayer layer;

    delcore_layer_init(&layer, &nv12);
    layer.alpha = 0.5;
    delcore_compose_set(op, DELCORE_BACKGROUND_CHECKER, &layer, 1, NULL);
    delcore_compose_set(twin, DELCORE_BACKGROUND_CHECKER, &layer, 1, NULL);
    board_run(&board, op, twin);
    ck_assert_uint_eq(board.n_warnings, 0);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_DSP);
}
GST_END_TEST

GST_START_TEST(test_wrong_bytes_cost_only_their_kernel)
{
    g_auto(Board) board = board_open("fault=wrong@1", (DelcoreStreamConfig){0}, 60 * SECOND);
    g_autoptr(DelcoreOp) zoom = new_zoom(8);
    g_autoptr(DelcoreOp) op = new_denoise();
    g_autoptr(DelcoreOp) twin = new_denoise();

    board_run(&board, zoom, zoom);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_CPU);
    board_run(&board, op, twin);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_DSP);
    ck_assert_uint_eq(board.n_warnings, 1);
}
GST_END_TEST

GST_START_TEST(test_a_missing_or_stale_image_costs_only_its_operations)
{
    g_autofree char *folder = g_strdup(g_getenv("DELCORE_FIRMWARE_DIR"));

    g_setenv("DELCORE_FIRMWARE_DIR", root, TRUE);

    g_auto(Board) board = board_open("", (DelcoreStreamConfig){0}, 60 * SECOND);
    g_autoptr(DelcoreOp) zoom = new_zoom(8);
    g_autoptr(DelcoreOp) denoise = new_denoise();
    g_autoptr(DelcoreOp) twin = new_denoise();
    g_autoptr(DelcoreOp) edge = delcore_op_new_edge(&nv12, &(DelcoreEdgeSettings){0}, NULL);

    board_run(&board, zoom, zoom);
    board_run(&board, zoom, zoom);
    fail_unless(strstr(board.warning, "convert.fw.bin") != NULL, "%s", board.warning);
    board_run(&board, denoise, twin);
    fail_unless(strstr(board.warning, "another release") != NULL, "%s", board.warning);
    ck_assert_uint_eq(board.stats.jobs, 0);
    board_run(&board, edge, edge);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_DSP);
    ck_assert_uint_eq(board.n_warnings, 2);
    g_setenv("DELCORE_FIRMWARE_DIR", folder, TRUE);
}
GST_END_TEST

/* A proof moves its tiles besides the frame's own. */
GST_START_TEST(test_a_zoom_is_not_proven_on_every_frame)
{
    g_auto(Board) board = board_open("", (DelcoreStreamConfig){0}, 60 * SECOND);
    g_auto(Board) trusting =
        board_open("", (DelcoreStreamConfig){.backend = DELCORE_BACKEND_DSP}, 0);
    guint64 extra = 0;
    guint n_proofs = 0, n_cpu_passes = 0;

    delcore_stream_set_observer(board.stream, count_cpu_passes, &n_cpu_passes);
    for (gint32 margin = 2; margin <= 40; margin += 2) {
        g_autoptr(DelcoreOp) zoom = new_zoom(margin);

        board_run(&board, zoom, zoom);
        board_run(&trusting, zoom, zoom);
        n_proofs += board.stats.dma_bytes - trusting.stats.dma_bytes > extra;
        extra = board.stats.dma_bytes - trusting.stats.dma_bytes;
    }
    ck_assert_uint_eq(n_proofs, 4);
    ck_assert_uint_eq(n_cpu_passes + board.n_warnings, 0);
    ck_assert_int_eq(board.stats.backend, DELCORE_BACKEND_DSP);
}
GST_END_TEST

static void note_job(const DelcoreEvent *event, gpointer largest)
{
    *(guint64 *)largest = MAX(*(guint64 *)largest, event->bytes);
}

/* The timeout is one that a starved host keeps. No job may come near it. */
GST_START_TEST(test_a_slow_dsp_gets_short_jobs)
{
    const DelcoreStreamConfig config = {.backend =
                                            __i__ ? DELCORE_BACKEND_DSP : DELCORE_BACKEND_EMULATOR,
                                        .cores = 1,
                                        .no_fallback = TRUE,
                                        .max_tile_height = 16};
    g_auto(Board) board = board_open("strict,slow=300", config, 0);
    g_autoptr(DelcoreOp) op = new_zoom(8);
    guint64 largest = 0;

    delcore_stream_set_observer(board.stream, note_job, &largest);
    board_run(&board, op, op);
    ck_assert_uint_le(largest, board.stats.dma_bytes / 2);

    const DelcoreStats first = board.stats;

    board_run(&board, op, op);
    /* Jobs of 100 ms, give or take a tile, unless a tile alone takes longer. */
    ck_assert_uint_ge(board.stats.jobs - first.jobs, MIN(first.job_time_ns / SECOND * 3, 20));
}
GST_END_TEST

static char *get_backend(GstElement *pipeline)
{
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "it");
    g_autoptr(GstStructure) stats = NULL;

    g_object_get(element, "stats", &stats, NULL);
    return g_strdup(gst_structure_get_string(stats, "backend"));
}

static void keep_warning(G_GNUC_UNUSED GstBus *bus, GstMessage *message, GPtrArray *texts)
{
    g_autoptr(GError) warning = NULL;

    gst_message_parse_warning(message, &warning, NULL);
    g_ptr_array_add(texts, g_strdup(warning->message));
}

static const struct {
    const char *options, *frame_rate, *backend;
} paces[] = {
    {"slow=200", "30/1", "cpu"},
    /* Sanitizers and starved hosts would not keep 30. */
    {"slow=2", "1/10", "dsp"},
    {"slow=20", "1000/1", "cpu"},
};

GST_START_TEST(test_the_frame_rate_decides)
{
    g_autofree char *description = g_strdup_printf(FULL_HD, paces[__i__].frame_rate);
    GstElement *pipeline = gst_parse_launch(description, NULL);
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    const gboolean leaves = g_str_equal(paces[__i__].backend, "cpu");

    g_setenv("DELCORE_EMULATOR", paces[__i__].options, TRUE);
    gst_bus_enable_sync_message_emission(bus);
    g_signal_connect(bus, "sync-message::warning", G_CALLBACK(keep_warning), warnings);
    test_play_to_end(pipeline);

    g_autofree char *backend = get_backend(pipeline);

    ck_assert_str_eq(backend, paces[__i__].backend);
    ck_assert_uint_eq(test_get_stat_of(pipeline, "it", "frames"), 60);
    ck_assert_uint_eq(test_get_stat_of(pipeline, "it", "fallbacks"), 0);
    fail_unless(leaves ? warnings->len >= 1 && warnings->len <= 2 : warnings->len == 0);
    if (leaves)
        fail_unless(g_regex_match_simple("makes [0-9.]+ of (30|1000).0 frames/s, and the CPU [0-9]",
                                         warnings->pdata[0], 0, 0));
    /* The slowest is found out before it has made one frame. */
    if (__i__ == 0)
        ck_assert_uint_lt(test_get_stat_of(pipeline, "it", "dma-bytes"), (guint64)1920 * 1080 * 4);
    test_stop(pipeline);
}
GST_END_TEST

static Suite *auto_suite(void)
{
    Suite *suite = suite_create("auto");
    TCase *cases = test_suite_add_case(suite, "board");

    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_loop_test(cases, test_wrong_bytes_never_come_out, 0, G_N_ELEMENTS(wrong_jobs));
    tcase_add_test(cases, test_a_proof_does_not_blend_twice);
    tcase_add_test(cases, test_wrong_bytes_cost_only_their_kernel);
    tcase_add_test(cases, test_a_missing_or_stale_image_costs_only_its_operations);
    tcase_add_test(cases, test_a_zoom_is_not_proven_on_every_frame);
    tcase_add_loop_test(cases, test_a_slow_dsp_gets_short_jobs, 0, 2);
    tcase_add_loop_test(cases, test_the_frame_rate_decides, 0, G_N_ELEMENTS(paces));
    return suite;
}

GST_CHECK_MAIN(auto)
