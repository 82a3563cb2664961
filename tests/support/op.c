#include "tests/support/op.h"

#include <string.h>

DelcoreStream *test_stream_open(DelcoreStreamConfig config, const char *simd)
{
    g_autoptr(GError) error = NULL;

    config.no_fallback = TRUE;
    config.timeout_ms = TEST_TIMEOUT_MS;
    g_setenv("DELCORE_EMULATOR", "strict", TRUE);
    if (simd)
        g_setenv("DELCORE_SIMD", simd, TRUE);

    DelcoreStream *stream = delcore_stream_new(&config, &error);

    if (simd)
        g_unsetenv("DELCORE_SIMD");
    g_assert_no_error(error);
    return stream;
}

DelcoreStream *test_stream_new(DelcoreBackend backend)
{
    return test_stream_open((DelcoreStreamConfig){.backend = backend}, NULL);
}

void test_assert_invalid(const GError *error, const char *words)
{
    g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    if (!strstr(error->message, words))
        g_error("\"%s\" does not say \"%s\"", error->message, words);
}

static gboolean run_on(DelcoreStream *stream, DelcoreOp *op, const TestFrame *const *inputs,
                       guint n_inputs, const TestFrame *output, GError **error)
{
    g_autoptr(DelcoreRequest) request = delcore_request_new();

    for (guint i = 0; i < n_inputs; i++) {
        delcore_request_add_input(request, &inputs[i]->frame);
        if (inputs[i]->n_planes > DELCORE_MAX_PLANES)
            delcore_request_add_input(request, &inputs[i]->second_frame);
    }
    delcore_request_add_output(request, &output->frame);
    if (output->n_planes > DELCORE_MAX_PLANES)
        delcore_request_add_output(request, &output->second_frame);
    return delcore_stream_run_request(stream, op, request, error);
}

TestFrame *test_run_op(DelcoreStream *stream, DelcoreOp *op, const TestFrame *input,
                       const DelcoreVideoInfo *output)
{
    TestFrame *result = test_frame_new(output, NULL, NULL);
    g_autoptr(GError) error = NULL;

    run_on(stream, op, &input, 1, result, &error);
    g_assert_no_error(error);
    return result;
}

/* Returns the output of each frame. */
static GPtrArray *run_case(const TestCase *test, DelcoreStreamConfig config, const char *simd,
                           GRand *padding, gboolean on_device)
{
    GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)test_frame_free);
    g_autoptr(DelcoreStream) stream = test_stream_open(config, simd);
    g_autoptr(DelcoreOp) op = test->make_op(test->data);
    DelcoreDevice *device = on_device ? delcore_stream_get_device(stream) : NULL;
    DelcoreStats stats;

    for (guint n = 0; n < MAX(test->n_frames, 1); n++) {
        TestFrame *output = test_frame_new(&test->output, device, padding);
        TestFrame *inputs[TEST_MAX_INPUTS];
        g_autoptr(GError) error = NULL;

        for (guint i = 0; i < test->n_inputs; i++) {
            inputs[i] = test_frame_new(&test->inputs[i], device, padding);
            test_frame_fill_with_noise(inputs[i], n * TEST_MAX_INPUTS + i);
        }
        if (!run_on(stream, op, (const TestFrame *const *)inputs, test->n_inputs, output, &error))
            g_error("%s: %s", test->description, error->message);
        for (guint i = 0; i < test->n_inputs; i++)
            test_frame_free(inputs[i]);
        g_ptr_array_add(outputs, output);
    }
    delcore_stream_get_stats(stream, &stats);
    if (config.backend == DELCORE_BACKEND_EMULATOR && !test->may_not_fit &&
        (stats.jobs == 0 || stats.fallbacks > 0))
        g_error("%s: did not run as jobs", test->description);
    return outputs;
}

static gint32 random_tile_side(GRand *rand)
{
    return g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 1, 100);
}

void test_check_invariant(const TestCase *test, GRand *rand)
{
    static const char *const levels[] = {"none", "orc", "native"};
    const DelcoreStreamConfig plain = {.backend = DELCORE_BACKEND_CPU, .threads = 1};
    g_autoptr(GPtrArray) expected = run_case(test, plain, "none", NULL, FALSE);
    const guint first_level = g_rand_int_range(rand, 0, 3);

    for (guint i = 0; i < 4; i++) {
        const char *simd = levels[(first_level + i) % 3];
        const DelcoreStreamConfig config = {
            .backend = i % 2 ? DELCORE_BACKEND_CPU : DELCORE_BACKEND_EMULATOR,
            .cores = 1 + i / 2,
            .threads = g_rand_int_range(rand, 1, 5),
            .max_tile_width = random_tile_side(rand),
            .max_tile_height = random_tile_side(rand),
        };
        g_autoptr(GPtrArray) actual =
            run_case(test, config, simd, rand, g_rand_int_range(rand, 0, 4) > 0);
        g_autofree char *context =
            g_strdup_printf("%s on %s, %u cores, SIMD %s, tiles of %dx%d", test->description,
                            delcore_backend_get_name(config.backend), config.cores, simd,
                            config.max_tile_width, config.max_tile_height);

        for (guint n = 0; n < expected->len; n++)
            test_frame_assert_identical(expected->pdata[n], actual->pdata[n], context);
    }
}

static gint32 random_side(GRand *rand, gint longest)
{
    return g_rand_int_range(rand, 1, (g_rand_int_range(rand, 0, 6) ? longest : 5) + 1);
}

DelcoreVideoInfo test_random_video_info(GRand *rand, gint longest)
{
    DelcoreVideoInfo info = {.format = g_rand_int_range(rand, 0, TEST_N_FORMATS)};

    info.width = random_side(rand, longest);
    info.height = random_side(rand, longest);
    info.matrix = g_rand_int_range(rand, 0, 2);
    info.range = g_rand_int_range(rand, 0, 4) ? DELCORE_RANGE_DEFAULT : DELCORE_RANGE_FULL;
    info.cosited_x = g_rand_boolean(rand);
    info.cosited_y = g_rand_int_range(rand, 0, 4) == 0;
    return info;
}
