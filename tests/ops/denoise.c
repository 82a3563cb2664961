/* The denoise operation: its formula in floating point, and what it does to noise and motion. */
#include "tests/support/op.h"
#include "tests/support/scene.h"

#include <math.h>

static TestFrame *with_noise(const TestFrame *clean, gdouble sigma, GRand *rand)
{
    TestFrame *frame = test_frame_copy(clean);

    test_frame_expose(frame, 1, sigma, rand);
    return frame;
}

/* At the default settings. Packed 4:2:2 compares luma with every second neighbour. */
static gdouble reference(const TestFrame *now, const TestFrame *past, gint c, gint x, gint y)
{
    const gint change = test_frame_get(past, c, x, y) - test_frame_get(now, c, x, y);
    const gint width = test_frame_get_width(now, c);
    const gint step = c == 0 && now->format->pixel_stride[0] == 2 ? 2 : 1;
    gdouble activity = 8 * MAX(ABS(change) - 3 * 8, 0);

    for (gint i = 0; i < 25; i++) {
        const gint column = CLAMP(x / step + i % 5 - 2, 0, width / step - 1) * step + x % step;

        activity += ABS(test_frame_get(past, c, column, y + i / 5 - 2) -
                        test_frame_get(now, c, column, y + i / 5 - 2));
    }
    return test_frame_get(now, c, x, y) +
           change * 0.8 * CLAMP((1.7 - activity / 25 / 8) / 0.7, 0, 1);
}

static void test_formula(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (DelcoreFormat format = 0; format < TEST_N_FORMATS; format++) {
        if (format == DELCORE_FORMAT_RGB16)
            continue;

        g_autoptr(TestFrame) past = test_frame_new_scene(test_video(format, 70, 22));
        g_autoptr(TestFrame) now = with_noise(past, 11, rand);
        g_autoptr(DelcoreOp) op = delcore_op_new_denoise(&past->info, NULL, NULL);
        g_autoptr(TestFrame) first = test_run_op(stream, op, past, &past->info);
        g_autoptr(TestFrame) second = test_run_op(stream, op, now, &past->info);

        g_assert_cmpint(test_frame_max_difference(first, past), ==, 0);
        for (gint c = 0; c < test_frame_count_components(now); c++)
            for (gint y = 0; y < test_frame_get_height(now, c); y++)
                for (gint x = 0; x < test_frame_get_width(now, c); x++)
                    g_assert_cmpfloat_with_epsilon(test_frame_get(second, c, x, y),
                                                   reference(now, past, c, x, y), 1.05);
    }
}

static void test_still_noise_falls(void)
{
    static const gdouble sigmas[] = {3, 8, 20};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(TestFrame) clean = test_frame_new_scene(test_video(DELCORE_FORMAT_NV12, 96, 64));

    for (gsize i = 0; i < G_N_ELEMENTS(sigmas); i++) {
        const DelcoreDenoiseSettings settings = {.noise = sigmas[i], .strength = 0.8};
        g_autoptr(DelcoreOp) op = delcore_op_new_denoise(&clean->info, &settings, NULL);
        gdouble gain = 0;

        for (gint n = 0; n < 20; n++) {
            g_autoptr(TestFrame) noisy = with_noise(clean, sigmas[i], rand);
            g_autoptr(TestFrame) output = test_run_op(stream, op, noisy, &clean->info);

            gain = test_frame_psnr(clean, output) - test_frame_psnr(clean, noisy);
        }
        g_assert_cmpfloat(gain, >, 5);
    }
}

static void test_motion_leaves_no_trail(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(TestFrame) empty = test_frame_new_scene(test_video(DELCORE_FORMAT_I420, 128, 48));
    g_autoptr(DelcoreOp) op = delcore_op_new_denoise(&empty->info, NULL, NULL);

    for (gint n = 0; n < 10; n++) {
        g_autoptr(TestFrame) input = test_frame_copy(empty);

        test_frame_add_patch(input, (DelcoreRect){10 * n, 8, 20, 20}, 40);
        test_frame_add_patch(input, (DelcoreRect){10 * n, 40, 1, 1}, -60);

        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &empty->info);

        g_assert_cmpint(test_frame_max_difference(input, output), ==, 0);
    }
}

static void test_a_faint_change_arrives_in_full(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(TestFrame) input = test_frame_new_scene(test_video(DELCORE_FORMAT_GRAY8, 40, 8));
    g_autoptr(DelcoreOp) op = delcore_op_new_denoise(&input->info, NULL, NULL);
    static const gint lags[] = {0, 4, 3, 2, 1, 0};

    for (gsize n = 0; n < G_N_ELEMENTS(lags); n++) {
        test_frame_add_patch(input, (DelcoreRect){0, 0, 40, 8}, n == 1 ? 6 : 0);

        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &input->info);

        g_assert_cmpint(test_frame_max_difference(input, output), ==, lags[n]);
    }
}

static DelcoreOp *make_op(gconstpointer info)
{
    return delcore_op_new_denoise(info, &(DelcoreDenoiseSettings){.noise = 25, .strength = 0.9},
                                  NULL);
}

/* The shared check's full-scale noise is nearly all motion, so this one feeds a noisy scene. */
static void assert_tiling_is_unseen(const DelcoreVideoInfo *info, GRand *rand)
{
    const DelcoreStreamConfig config = {.backend = DELCORE_BACKEND_EMULATOR,
                                        .max_tile_width = g_rand_int_range(rand, 1, 60),
                                        .max_tile_height = g_rand_int_range(rand, 1, 30)};
    g_autoptr(DelcoreStream) plain = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreStream) tiled = test_stream_open(config, NULL);
    g_autoptr(DelcoreOp) plain_op = make_op(info);
    g_autoptr(DelcoreOp) tiled_op = make_op(info);
    g_autoptr(TestFrame) clean = test_frame_new_scene(*info);

    for (gint n = 0; n < 3; n++) {
        g_autoptr(TestFrame) input = with_noise(clean, 28, rand);
        g_autoptr(TestFrame) expected = test_run_op(plain, plain_op, input, info);
        g_autoptr(TestFrame) actual = test_run_op(tiled, tiled_op, input, info);

        test_frame_assert_identical(expected, actual, delcore_format_get_name(info->format));
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (DelcoreFormat format = 0; format < TEST_N_FORMATS; format++) {
        DelcoreVideoInfo info = test_random_video_info(rand, format == 0 ? 600 : 120);

        info.format = format == DELCORE_FORMAT_RGB16 ? DELCORE_FORMAT_M420 : format;
        test_check_invariant(
            &(TestCase){
                delcore_format_get_name(info.format), 1, {info}, info, 3, make_op, .data = &info},
            rand);
        assert_tiling_is_unseen(&info, rand);
    }
}

static void test_bad_settings(void)
{
    static const DelcoreDenoiseSettings bad[] = {{.noise = 26}, {.noise = NAN}, {.strength = 1}};

    for (gsize i = 0; i <= G_N_ELEMENTS(bad); i++) {
        const gboolean by_format = i == G_N_ELEMENTS(bad);
        const DelcoreVideoInfo info =
            test_video(by_format ? DELCORE_FORMAT_RGB16 : DELCORE_FORMAT_I420, 8, 8);
        g_autoptr(GError) error = NULL;

        g_assert_null(delcore_op_new_denoise(&info, by_format ? NULL : &bad[i], &error));
        g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/denoise/formula", test_formula);
    g_test_add_func("/denoise/still-noise-falls", test_still_noise_falls);
    g_test_add_func("/denoise/motion-leaves-no-trail", test_motion_leaves_no_trail);
    g_test_add_func("/denoise/a-faint-change-arrives-in-full", test_a_faint_change_arrives_in_full);
    g_test_add_func("/denoise/invariant", test_invariant);
    g_test_add_func("/denoise/bad-settings", test_bad_settings);
    return g_test_run();
}
