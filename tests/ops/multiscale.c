/* The multiscale operation against conversions that run alone, and the request that it needs. */
#include "tests/ops/conversion.h"

#include <string.h>

#define MOST_OUTPUTS 7

typedef struct {
    guint count;
    Conversion conversions[MOST_OUTPUTS];
} Outputs;

static DelcoreOp *make_multiscale(const Outputs *outputs)
{
    DelcoreOp *op = delcore_op_new_multiscale(outputs->count);

    for (guint i = 0; i < outputs->count; i++)
        delcore_multiscale_set_output(op, i, make_op(&outputs->conversions[i]));
    return op;
}

/* Makes the outputs in the bit mask @wanted, and compares each with the portable conversion. */
static void check_run(DelcoreStream *stream, DelcoreOp *op, const Outputs *outputs, guint wanted,
                      GRand *padding, const char *context)
{
    const DelcoreVideoInfo *info = &outputs->conversions[0].input;
    DelcoreDevice *device = delcore_stream_get_device(stream);
    g_autoptr(TestFrame) input = test_frame_new(info, device, padding);
    g_autoptr(DelcoreRequest) request = delcore_request_new();
    g_autoptr(GError) error = NULL;
    TestFrame *made[MOST_OUTPUTS] = {0};

    test_frame_fill_with_noise(input, wanted);
    delcore_request_add_input(request, &input->frame);
    for (guint i = 0; i < outputs->count; i++) {
        if (wanted >> i & 1)
            made[i] = test_frame_new(&outputs->conversions[i].output, device, padding);
        delcore_request_add_output(request, made[i] ? &made[i]->frame : NULL);
    }
    delcore_stream_run_request(stream, op, request, &error);
    g_assert_no_error(error);

    g_autoptr(DelcoreStream) plain = test_stream_open(
        (DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU, .threads = 1}, "none");

    for (guint i = 0; i < outputs->count; i++) {
        if (!made[i])
            continue;

        g_autoptr(TestFrame) expected = convert(plain, &outputs->conversions[i], input);
        g_autofree char *where = g_strdup_printf("%s, output %u", context, i);

        test_frame_assert_identical(expected, made[i], where);
        test_frame_free(made[i]);
    }
}

static Conversion random_conversion(GRand *rand, DelcoreVideoInfo input)
{
    Conversion conversion = conversion_of(input, test_random_video_info(rand, 140));
    DelcoreConvertSettings *settings = &conversion.settings;

    settings->direction = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 0, 8);
    settings->method = methods[g_rand_int_range(rand, 0, G_N_ELEMENTS(methods))];
    settings->chroma_resampler = g_rand_int_range(rand, 0, 2);
    if (g_rand_int_range(rand, 0, 4) == 0) {
        conversion.output.width = input.width;
        conversion.output.height = input.height;
    } else if (g_rand_boolean(rand)) {
        settings->left = g_rand_int_range(rand, 0, input.width / 2 + 1);
        settings->right = g_rand_int_range(rand, 0, input.width - settings->left);
        settings->top = g_rand_int_range(rand, 0, input.height / 2 + 1);
        settings->bottom = g_rand_int_range(rand, 0, input.height - settings->top);
    }
    if (g_rand_int_range(rand, 0, 3) == 0) {
        settings->picture.x = g_rand_int_range(rand, -20, 40);
        settings->picture.y = g_rand_int_range(rand, -20, 40);
        settings->picture.width = g_rand_int_range(rand, 1, 140);
        settings->picture.height = g_rand_int_range(rand, 1, 140);
        settings->border_color = g_rand_int(rand);
    }
    return conversion;
}

static void count_shared(const DelcoreEvent *event, gpointer count)
{
    *(guint *)count += event->kind != DELCORE_EVENT_COPY && g_str_equal(event->what, "multiscale");
}

static void test_outputs_are_those_of_conversions(void)
{
    static const char *const levels[] = {"none", "orc", "native"};
    g_autoptr(GRand) rand = g_rand_new_with_seed(17);
    guint n_shared[2] = {0};

    for (guint round = 0; round < 300; round++) {
        const DelcoreVideoInfo input = test_random_video_info(rand, 300);
        DelcoreStreamConfig config = {.backend = round % 2 ? DELCORE_BACKEND_CPU
                                                           : DELCORE_BACKEND_EMULATOR};
        Outputs outputs = {.count = g_rand_int_range(rand, 2, MOST_OUTPUTS + 1)};

        config.cores = config.threads = g_rand_int_range(rand, 1, 3);
        config.max_tile_width = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 1, 100);
        config.max_tile_height = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 1, 100);
        for (guint i = 0; i < outputs.count; i++)
            outputs.conversions[i] = random_conversion(rand, input);

        g_autoptr(DelcoreOp) op = make_multiscale(&outputs);
        g_autofree char *context = g_strdup_printf("round %u", round);

        /* An output changes between the runs, and the second leaves some out. */
        for (guint run = 0; run < 2; run++) {
            g_autoptr(DelcoreStream) stream = test_stream_open(config, levels[round % 3]);

            delcore_stream_set_observer(stream, count_shared, &n_shared[round % 2]);
            check_run(stream, op, &outputs, run ? g_rand_int(rand) : G_MAXUINT, rand, context);
            outputs.conversions[1] = random_conversion(rand, input);
            delcore_multiscale_set_output(op, 1, make_op(&outputs.conversions[1]));
        }
    }
    g_assert_cmpuint(MIN(n_shared[0], n_shared[1]), >, 100);
}

static Outputs camera_outputs(void)
{
    const DelcoreVideoInfo input = test_video(DELCORE_FORMAT_NV12, 1920, 1080);

    return (Outputs){3,
                     {conversion_of(input, test_video(DELCORE_FORMAT_NV12, 1280, 720)),
                      conversion_of(input, test_video(DELCORE_FORMAT_NV12, 640, 360)),
                      conversion_of(input, test_video(DELCORE_FORMAT_RGB, 480, 270))}};
}

static DelcoreStats run_on_emulator(const Outputs *outputs, guint wanted)
{
    g_autoptr(DelcoreStream) stream = test_stream_open(
        (DelcoreStreamConfig){.backend = DELCORE_BACKEND_EMULATOR, .cores = 1}, NULL);
    g_autoptr(DelcoreOp) op = make_multiscale(outputs);
    DelcoreStats stats;

    check_run(stream, op, outputs, wanted, NULL, "on the emulator");
    delcore_stream_get_stats(stream, &stats);
    g_assert_cmpuint(stats.fallbacks + stats.copies, ==, 0);
    return stats;
}

static void test_three_outputs_share_one_read(void)
{
    const Outputs outputs = camera_outputs();
    const guint64 least = (1920 * 1080 + 1280 * 720 + 640 * 360) * 3 / 2 + 480 * 270 * 3;
    const DelcoreStats stats = run_on_emulator(&outputs, 7);

    g_test_message("%.3f times the input plus the outputs",
                   (double)stats.dma_bytes / (double)least);
    g_assert_cmpuint(stats.dma_bytes, <=, least * 6 / 5);
}

static void test_passes(void)
{
    const DelcoreVideoInfo input = test_video(DELCORE_FORMAT_NV12, 640, 360);
    Outputs outputs = {.count = 7};

    for (guint i = 0; i < outputs.count; i++)
        outputs.conversions[i] = conversion_of(input, test_video(DELCORE_FORMAT_I420, 320, 180));
    g_assert_cmpuint(run_on_emulator(&outputs, 0).jobs, ==, 0);
    g_assert_cmpuint(run_on_emulator(&outputs, 1 << 0 | 1 << 3 | 1 << 6).jobs, ==, 1);
    g_assert_cmpuint(run_on_emulator(&outputs, 0x0F).jobs, ==, 2);
    g_assert_cmpuint(run_on_emulator(&outputs, 0x7F).jobs, ==, 3);

    /* One that gains nothing from sharing goes alone, and the next takes its place. */
    outputs.conversions[1].settings.right = 600;
    outputs.conversions[1].settings.bottom = 340;
    g_assert_cmpuint(run_on_emulator(&outputs, 0x0F).jobs, ==, 2);
}

/* Borders lie beyond the source, in tiles that read nothing. */
static void test_borders_share_too(void)
{
    Outputs outputs = camera_outputs();
    const guint64 least = (1920 * 1080 + 1280 * 720 + 640 * 360) * 3 / 2 + 640 * 640 * 3;

    outputs.conversions[2].output = test_video(DELCORE_FORMAT_RGB, 640, 640);
    outputs.conversions[2].settings.picture = (DelcoreRect){0, 140, 640, 360};
    g_assert_cmpuint(run_on_emulator(&outputs, 7).dma_bytes, <=, least * 6 / 5);
}

static void assert_refused(DelcoreOp *op, const DelcoreRequest *request, const char *words)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GError) error = NULL;

    g_assert_false(delcore_stream_run_request(stream, op, request, &error));
    test_assert_invalid(error, words);
}

static void test_bad_requests(void)
{
    const Conversion conversion = conversion_of(test_video(DELCORE_FORMAT_GRAY8, 64, 64),
                                                test_video(DELCORE_FORMAT_GRAY8, 32, 32));
    g_autoptr(TestFrame) input = noise(&conversion.input);
    g_autoptr(TestFrame) output = test_frame_new(&conversion.output, NULL, NULL);
    g_autoptr(DelcoreRequest) request = delcore_request_new();
    g_autoptr(DelcoreOp) op = delcore_op_new_multiscale(2), single = make_op(&conversion);

    delcore_multiscale_set_output(op, 0, make_op(&conversion));
    assert_refused(op, request, "takes 1 input frames, not 0");
    delcore_request_add_input(request, &input->frame);
    delcore_request_add_output(request, &output->frame);
    assert_refused(op, request, "takes 2 output frames, not 1");
    delcore_request_add_output(request, &output->frame);
    assert_refused(op, request, "output 1 has a frame, but no conversion");

    /* The second pass's frame is too small, and the first has written nothing. */
    const Conversion larger =
        conversion_of(conversion.input, test_video(DELCORE_FORMAT_GRAY8, 32, 640));

    delcore_multiscale_set_output(op, 1, make_op(&larger));
    assert_refused(op, request, "the output is too small");
    for (gsize i = 0; i < output->size; i++)
        g_assert_cmpuint(output->bytes[i], ==, TEST_POISON);

    delcore_request_clear(request);
    delcore_request_add_input(request, &input->frame);
    delcore_request_add_output(request, NULL);
    assert_refused(single, request, "without an output frame");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/multiscale/outputs-are-those-of-conversions",
                    test_outputs_are_those_of_conversions);
    g_test_add_func("/multiscale/three-outputs-share-one-read", test_three_outputs_share_one_read);
    g_test_add_func("/multiscale/passes", test_passes);
    g_test_add_func("/multiscale/borders-share-too", test_borders_share_too);
    g_test_add_func("/multiscale/bad-requests", test_bad_requests);
    return g_test_run();
}
