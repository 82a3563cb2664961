/* Compositions of many layers side by side: their pixels, and their jobs. */
#include "tests/ops/compose-reference.h"
#include "tests/support/op.h"

#define COLUMNS 8
#define ROWS 4
#define N_LAYERS (COLUMNS * ROWS)

typedef struct {
    const char *name;
    gint32 pitch_x, pitch_y, width, height;
    gdouble alpha;
    DelcoreBackground background;
    guint most_jobs;
} Wall;

static const Wall walls[] = {
    {"aligned", 48, 30, 48, 30, 1, DELCORE_BACKGROUND_CHECKER, 2 * N_LAYERS},
    {"unaligned", 42, 30, 42, 30, 1, DELCORE_BACKGROUND_CHECKER, 4 * N_LAYERS},
    {"narrow", 6, 6, 6, 6, 1, DELCORE_BACKGROUND_WHITE, 4 * N_LAYERS},
    {"black-gaps", 50, 32, 41, 27, 1, DELCORE_BACKGROUND_BLACK, 2 * N_LAYERS + 2},
    {"thin-gaps", 46, 32, 43, 29, 1, DELCORE_BACKGROUND_BLACK, 4 * N_LAYERS},
    {"checker-gaps", 50, 32, 41, 27, 1, DELCORE_BACKGROUND_CHECKER, 4 * N_LAYERS + 2},
    {"overlapping", 34, 22, 75, 51, 1, DELCORE_BACKGROUND_BLACK, 4 * N_LAYERS + 2},
    {"translucent", 34, 22, 50, 30, 0.6, DELCORE_BACKGROUND_BLACK, 4 * N_LAYERS + 2},
};

typedef struct {
    DelcoreLayer layers[N_LAYERS];
    GPtrArray *pictures;
    TestFrame *output;
    guint64 jobs;
} Drawing;

static void drawing_clear(Drawing *drawing)
{
    g_ptr_array_unref(drawing->pictures);
    test_frame_free(drawing->output);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drawing, drawing_clear)

/* The pictures have @scale times the size that they are shown at. */
static Drawing draw(const Wall *wall, DelcoreBackend backend, DelcoreFormat format, gint32 scale)
{
    const DelcoreStreamConfig config = {backend, .timeout_ms = TEST_TIMEOUT_MS, .no_fallback = TRUE,
                                        /* So that every pass has work for both cores. */
                                        .max_tile_height = 8};
    const DelcoreVideoInfo canvas = {
        .format = format, .width = COLUMNS * wall->pitch_x, .height = ROWS * wall->pitch_y};
    const DelcoreVideoInfo info = {
        .format = format, .width = scale * wall->width, .height = scale * wall->height};
    g_autoptr(DelcoreStream) stream = test_stream_open(config, NULL);
    g_autoptr(DelcoreOp) op = delcore_op_new_compose(&canvas, NULL);
    Drawing drawing = {.pictures = g_ptr_array_new_with_free_func((GDestroyNotify)test_frame_free),
                       .output = test_frame_new_noise(canvas)};
    DelcoreFrame frames[N_LAYERS];
    DelcoreStats stats;

    for (gint32 i = 0; i < N_LAYERS; i++) {
        TestFrame *picture = test_frame_new(&info, NULL, NULL);

        test_frame_fill_with_noise(picture, i + 2);
        g_ptr_array_add(drawing.pictures, picture);
        frames[i] = picture->frame;
        delcore_layer_init(&drawing.layers[i], &info);
        drawing.layers[i].place = (DelcoreRect){
            i % COLUMNS * wall->pitch_x, i / COLUMNS * wall->pitch_y, wall->width, wall->height};
        drawing.layers[i].alpha = wall->alpha;
    }
    g_assert_true(delcore_compose_set(op, wall->background, drawing.layers, N_LAYERS, NULL));
    g_assert_true(delcore_stream_run(stream, op, frames, N_LAYERS, &drawing.output->frame, NULL));
    delcore_stream_get_stats(stream, &stats);
    drawing.jobs = stats.jobs;
    return drawing;
}

static void test_pixels(gconstpointer data)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_M420,
                                            DELCORE_FORMAT_YUY2, DELCORE_FORMAT_RGB};
    const Wall *wall = data;

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_auto(Drawing) drawing = draw(wall, DELCORE_BACKEND_CPU, formats[i], 1);
        g_autoptr(TestFrame) expected = test_frame_new_noise(drawing.output->info);

        reference_paint_background(expected, wall->background);
        for (guint k = 0; k < N_LAYERS; k++)
            reference_blend(expected, drawing.pictures->pdata[k], &drawing.layers[k]);
        g_assert_cmpint(test_frame_max_difference(expected, drawing.output), <=, wall->alpha < 1);
    }
}

static void test_jobs(gconstpointer data)
{
    const Wall *wall = data;
    g_auto(Drawing) on_cpu = draw(wall, DELCORE_BACKEND_CPU, DELCORE_FORMAT_NV12, 2);
    g_auto(Drawing) by_jobs = draw(wall, DELCORE_BACKEND_EMULATOR, DELCORE_FORMAT_NV12, 2);

    g_test_message("%s: %u jobs", wall->name, (guint)by_jobs.jobs);
    g_assert_cmpint(test_frame_max_difference(on_cpu.output, by_jobs.output), ==, 0);
    g_assert_cmpuint(by_jobs.jobs, <=, wall->most_jobs);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    gst_init(NULL, NULL);
    for (const Wall *wall = walls; wall < walls + G_N_ELEMENTS(walls); wall++) {
        g_autofree char *pixels = g_strdup_printf("/wall/%s/pixels", wall->name);
        g_autofree char *jobs = g_strdup_printf("/wall/%s/jobs", wall->name);

        g_test_add_data_func(pixels, wall, test_pixels);
        g_test_add_data_func(jobs, wall, test_jobs);
    }
    return g_test_run();
}
