/* Steps that are declared and never run must leave no trace: a frame may be refused after that. */
#include "tests/support/op.h"

#define N_FRAMES 3

static const DelcoreVideoInfo picture = {.format = DELCORE_FORMAT_NV12, .width = 96, .height = 64};

static DelcoreOp *new_denoise(void)
{
    return delcore_op_new_denoise(&picture, &(DelcoreDenoiseSettings){.noise = 25, .strength = 0.9},
                                  NULL);
}

static DelcoreOp *new_motion(void)
{
    DelcoreMotionSettings settings;

    delcore_motion_settings_init(&settings);
    settings.minimum_area = 0;
    settings.draw_boxes = TRUE;
    return delcore_op_new_motion(&picture, &settings, NULL);
}

static DelcoreOp *new_warp(void)
{
    DelcoreWarpSettings settings;

    delcore_warp_settings_init(&settings, &picture);
    settings.zoom = 1.3;
    return delcore_op_new_warp(&picture, &settings, NULL);
}

/* Its layer is uploaded once, and so is its table of patches. */
static DelcoreOp *new_overlay(void)
{
    static const DelcoreOutline outline = {{4, 6, 50, 40}, 2, .color = 0xFF0000};
    DelcoreOp *op = delcore_op_new_overlay(&picture, NULL);
    DelcoreLayer layer;

    delcore_layer_init(&layer, &picture);
    layer.place = (DelcoreRect){30, 20, 48, 32};
    layer.id = 1;
    g_assert_true(delcore_overlay_set(op, NULL, 0, &layer, 1, NULL));
    g_assert_true(delcore_overlay_set_outlines(op, &outline, 1, NULL));
    return op;
}

typedef struct {
    const char *path;
    DelcoreOp *(*new_op)(void);
    guint n_inputs;
} Subject;

static void check_refusals(const Subject *subject, DelcoreBackend backend)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(backend);
    g_autoptr(DelcoreOp) steady = subject->new_op(), disturbed = subject->new_op();

    for (guint n = 0; n < N_FRAMES; n++) {
        g_autoptr(TestFrame) input = test_frame_new(&picture, NULL, NULL);
        g_autoptr(TestFrame) other = test_frame_new_scene(picture);
        g_autoptr(TestFrame) expected = test_frame_new(&picture, NULL, NULL);
        g_autoptr(TestFrame) actual = test_frame_new(&picture, NULL, NULL);
        const DelcoreFrame inputs[] = {input->frame, input->frame};
        const DelcoreFrame others[] = {other->frame, other->frame};
        DelcoreFrame too_small = actual->frame;
        g_autoptr(GError) error = NULL;

        test_frame_fill_with_noise(input, n);
        too_small.planes[1].size = 1;
        g_assert_false(
            delcore_stream_run(stream, disturbed, others, subject->n_inputs, &too_small, &error));
        test_assert_invalid(error, "is too small");
        g_assert_true(
            delcore_stream_run(stream, disturbed, inputs, subject->n_inputs, &actual->frame, NULL));
        g_assert_true(
            delcore_stream_run(stream, steady, inputs, subject->n_inputs, &expected->frame, NULL));
        test_frame_assert_identical(expected, actual, subject->path);
    }
}

static void test_a_refused_frame_changes_nothing(gconstpointer subject)
{
    check_refusals(subject, DELCORE_BACKEND_EMULATOR);
    check_refusals(subject, DELCORE_BACKEND_CPU);
}

static DelcoreFrame frame_of(float *samples, gsize count)
{
    return (DelcoreFrame){.planes = {{.data = (guint8 *)samples, .size = count * sizeof *samples}}};
}

/* Longer taps need a longer history, into which the old one has to be moved exactly once. */
static void test_history_outlasts_a_refused_run(void)
{
    static gdouble delay[1500] = {[4] = 1};
    float samples[] = {1, 2, 3, 4, 5, 6, 7, 8}, filtered[8];
    const float expected[] = {5, 6, 7, 8, 1, 2, 3, 4};
    const DelcoreFrame input = frame_of(samples, 8), output = frame_of(filtered, 8);
    const DelcoreFrame too_small = frame_of(filtered, 4);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreOp) op =
        delcore_op_new_fir(&(DelcoreAudioInfo){DELCORE_SAMPLE_F32, 1}, delay, 5, NULL);

    g_assert_true(delcore_stream_run(stream, op, &input, 1, &output, NULL));
    g_assert_true(delcore_op_set_taps(op, delay, G_N_ELEMENTS(delay), NULL));
    g_assert_false(delcore_stream_run(stream, op, &input, 1, &too_small, NULL));
    g_assert_true(delcore_stream_run(stream, op, &input, 1, &output, NULL));
    for (gsize i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat(filtered[i], ==, expected[i]);
}

int main(int argc, char **argv)
{
    static const Subject subjects[] = {
        {"/graph/refused/denoise", new_denoise, 1},
        {"/graph/refused/motion", new_motion, 1},
        {"/graph/refused/warp", new_warp, 1},
        {"/graph/refused/overlay", new_overlay, 2},
    };

    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(subjects); i++)
        g_test_add_data_func(subjects[i].path, &subjects[i], test_a_refused_frame_changes_nothing);
    g_test_add_func("/graph/refused/fir", test_history_outlasts_a_refused_run);
    return g_test_run();
}
