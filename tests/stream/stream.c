/* The stream's own promises: what moves, what is kept, and what happens when a job fails. */
#include "libdelcore/driver/driver.h"
#include "libdelcore/stream/plan.h"
#include "tests/support/descriptors.h"
#include "tests/support/op.h"

typedef struct {
    DelcoreStream *stream;
    DelcoreOp *op;
    TestFrame *input, *output, *expected;
} Rig;

static void rig_close(Rig *rig)
{
    test_frame_free(rig->expected);
    test_frame_free(rig->output);
    test_frame_free(rig->input);
    delcore_op_free(rig->op);
    delcore_stream_free(rig->stream);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_close)

/* NV12 to BGRx on the emulator, with frames on the device. */
static Rig rig_open(const char *options, gint32 width, gint32 height, DelcoreStreamConfig config)
{
    const DelcoreVideoInfo from = {DELCORE_FORMAT_NV12, width, .height = height};
    const DelcoreVideoInfo to = {DELCORE_FORMAT_BGRX, width, .height = height};
    g_autoptr(DelcoreStream) cpu = test_stream_new(DELCORE_BACKEND_CPU);
    Rig rig;

    g_setenv("DELCORE_EMULATOR", options, TRUE);
    config.backend = DELCORE_BACKEND_EMULATOR;
    config.timeout_ms = config.timeout_ms ? config.timeout_ms : 60000;
    rig.stream = delcore_stream_new(&config, NULL);
    rig.op = delcore_op_new_convert(&from, &to, NULL, NULL);
    rig.input = test_frame_new(&from, delcore_stream_get_device(rig.stream), NULL);
    rig.output = test_frame_new(&to, delcore_stream_get_device(rig.stream), NULL);
    test_frame_fill_with_noise(rig.input, 1);
    rig.expected = test_run_op(cpu, rig.op, rig.input, &to);
    return rig;
}

static DelcoreStats rig_run(const Rig *rig)
{
    g_autoptr(GError) error = NULL;
    DelcoreStats stats;

    memset(rig->output->bytes, TEST_POISON, rig->output->size);
    delcore_stream_run(rig->stream, rig->op, &rig->input->frame, 1, &rig->output->frame, &error);
    g_assert_no_error(error);
    test_frame_assert_identical(rig->expected, rig->output, "the stream's frame");
    delcore_stream_get_stats(rig->stream, &stats);
    return stats;
}

static void test_dma_bytes_are_what_the_engine_moved(void)
{
    g_auto(Rig) rig = rig_open("strict", 1920, 1080, (DelcoreStreamConfig){0});
    const guint64 before = delcore_driver_get_dma_bytes(),
                  least = rig.input->size + rig.output->size;
    const DelcoreStats stats = rig_run(&rig);

    g_assert_cmpuint(stats.dma_bytes, ==, delcore_driver_get_dma_bytes() - before);
    g_assert_cmpuint(stats.dma_bytes, >=, least);
    g_assert_cmpuint(stats.dma_bytes, <=, least * 115 / 100);
    g_assert_cmpuint(stats.jobs, ==, 2);
    g_assert_cmpuint(stats.copies, ==, 0);
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, 0);
}

static void test_a_frame_with_many_tiles_takes_several_jobs(void)
{
    g_auto(Rig) rig =
        rig_open("strict", 320, 240,
                 (DelcoreStreamConfig){.cores = 1, .max_tile_width = 8, .max_tile_height = 4});

    g_assert_cmpuint(rig_run(&rig).jobs, >, 1);
}

static void test_jobs_die_with_their_buffers(void)
{
    g_auto(Rig) rig = rig_open("", 64, 48, (DelcoreStreamConfig){0});
    guint most = 0;

    for (guint i = 0; i < 300; i++) {
        const DelcoreVideoInfo info = rig.output->info;

        /* The new one gets the old one's descriptor number. */
        test_frame_free(rig.output);
        rig.output = test_frame_new(&info, delcore_stream_get_device(rig.stream), NULL);
        rig_run(&rig);
        if (i < 50)
            most = MAX(most, count_descriptors());
    }
    g_assert_cmpuint(count_descriptors(), <=, most);
}

static void test_plain_memory_is_copied_and_counted(void)
{
    g_auto(Rig) rig = rig_open("strict", 99, 51, (DelcoreStreamConfig){0});
    g_autoptr(TestFrame) plain = test_run_op(rig.stream, rig.op, rig.input, &rig.output->info);

    test_frame_assert_identical(rig.expected, plain, "plain memory");
    g_assert_cmpuint(rig_run(&rig).copies, ==, 1);
}

static void test_three_failures_in_a_row_stay_on_the_cpu(void)
{
    g_auto(Rig) rig = rig_open("fault=error@2+", 64, 48, (DelcoreStreamConfig){.cores = 1});

    for (guint frame = 0; frame < 6; frame++) {
        const DelcoreStats stats = rig_run(&rig);
        g_autoptr(GError) warning = delcore_stream_take_warning(rig.stream);

        g_assert_cmpuint(stats.fallbacks, ==, MIN(frame, 3));
        g_assert_cmpint(stats.backend, ==,
                        frame < 3 ? DELCORE_BACKEND_EMULATOR : DELCORE_BACKEND_CPU);
        g_assert_cmpint(warning != NULL, ==, frame >= 1 && frame <= 3);
    }
}

static void test_the_cores_go_back_with_the_last_stream(void)
{
    DelcoreStream *first = test_stream_new(DELCORE_BACKEND_EMULATOR);
    DelcoreStream *second = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreDevice) device = delcore_device_ref(delcore_stream_get_device(first));

    delcore_stream_free(first);
    g_assert_null(delcore_resource_request_cores(device, 1, NULL));
    delcore_stream_free(second);

    g_autoptr(DelcoreResource) cores = delcore_resource_request_cores(device, 2, NULL);
    g_autoptr(DelcoreStream) late =
        delcore_stream_new(&(DelcoreStreamConfig){.backend = DELCORE_BACKEND_EMULATOR}, NULL);
    g_autoptr(GError) warning = delcore_stream_take_warning(late);

    g_assert_nonnull(cores);
    g_assert_error(warning, DELCORE_ERROR, DELCORE_ERROR_BUSY);
    g_assert_null(delcore_stream_get_device(late));
}

static void test_a_short_frame_is_refused(void)
{
    g_auto(Rig) rig = rig_open("", 64, 48, (DelcoreStreamConfig){0});
    DelcoreFrame input = rig.input->frame;
    g_autoptr(GError) error = NULL;

    input.planes[1].size--;
    g_assert_false(delcore_stream_run(rig.stream, rig.op, &input, 1, &rig.output->frame, &error));
    g_assert_cmpstr(error->message, ==,
                    "the input is too small: plane 1 has 1535 bytes and needs 1536");
}

/* Needs that grow a hundredfold towards one spot, which no probe lands on. */
static void describe_uneven_tile(G_GNUC_UNUSED const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DelcoreRect rect = tile->rect;
    const gboolean has_spot =
        rect.x <= 200 && 200 < rect.x + rect.width && rect.y <= 150 && 150 < rect.y + rect.height;

    tile->windows[0][0] = has_spot ? (DelcoreRect){0, 0, 200, 200} : (DelcoreRect){0, 0, 4, 1};
    tile->windows[1][0] = rect;
}

static void test_the_planner_covers_uneven_needs(void)
{
    DelcorePass pass = {.n_inputs = 1,
                        .n_outputs = 1,
                        .layouts = {{1, {{200, 200}}}, {1, {{1000, 1000}}}},
                        .area = {0, 0, 1000, 1000},
                        .align_x = 4,
                        .align_y = 1,
                        .describe_tile = describe_uneven_tile};
    const DelcorePlan *plan = delcore_pass_get_plan(&pass, DELCORE_PLAN_DSP, 0, 0);
    gint64 area = 0;

    g_assert_true(plan->fits);
    g_assert_cmpint(plan->arena_used, <=, (gint64)31 * 4096);
    for (guint i = 0; i < plan->tiles->len; i++) {
        const DelcoreRect rect = g_array_index(plan->tiles, DelcoreTileNeeds, i).rect;

        area += rect.width * rect.height;
    }
    g_assert_cmpint(area, ==, 1000000);
    delcore_pass_clear(&pass);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/dma-bytes-are-what-the-engine-moved",
                    test_dma_bytes_are_what_the_engine_moved);
    g_test_add_func("/stream/a-frame-with-many-tiles-takes-several-jobs",
                    test_a_frame_with_many_tiles_takes_several_jobs);
    g_test_add_func("/stream/jobs-die-with-their-buffers", test_jobs_die_with_their_buffers);
    g_test_add_func("/stream/plain-memory-is-copied-and-counted",
                    test_plain_memory_is_copied_and_counted);
    g_test_add_func("/stream/three-failures-in-a-row-stay-on-the-cpu",
                    test_three_failures_in_a_row_stay_on_the_cpu);
    g_test_add_func("/stream/the-cores-go-back-with-the-last-stream",
                    test_the_cores_go_back_with_the_last_stream);
    g_test_add_func("/stream/a-short-frame-is-refused", test_a_short_frame_is_refused);
    g_test_add_func("/stream/the-planner-covers-uneven-needs",
                    test_the_planner_covers_uneven_needs);
    return g_test_run();
}
