#include "tests/ops/conversion.h"
#include "tests/ops/convert-reference.h"

#include <math.h>

/* Chroma that changes its grid without a matrix is rounded in each direction. */
#define TWO_ROUNDINGS 1.000001
#define ONE_ROUNDING 0.6

static void assert_near_reference(DelcoreStream *stream, const Conversion *conversion,
                                  gdouble tolerance)
{
    g_autoptr(TestFrame) input = noise(&conversion->input);
    g_autoptr(TestFrame) output = convert(stream, conversion, input);

    for (gint c = 0; c < test_frame_count_components(output); c++) {
        const gint lost_bits = MAX(8 - (gint)output->format->depth[c], 0);

        for (gint y = 0; y < test_frame_get_height(output, c); y++) {
            for (gint x = 0; x < test_frame_get_width(output, c); x++) {
                const gdouble exact = reference_convert(
                    input, output, conversion->settings.chroma_resampler, c, x, y);
                const gint lowest = test_frame_get(output, c, x, y) << lost_bits;

                if (exact < lowest - tolerance || exact > lowest + (1 << lost_bits) - 1 + tolerance)
                    g_error("%s to %s: component %d at %d,%d is %d, not %.2f",
                            delcore_format_get_name(input->info.format),
                            delcore_format_get_name(output->info.format), c, x, y, lowest, exact);
            }
        }
    }
}

/* A deep conversion is rounded once, but its factors have 13 bits or more. */
static gdouble find_tolerance(const Conversion *conversion, gdouble at_8_bits)
{
    const guint depth = delcore_format_get_depth(conversion->output.format);

    if (depth > 8)
        return depth == 10 ? 0.65 : depth == 12 ? 1 : 8;
    return delcore_format_get_depth(conversion->input.format) > 8 ? ONE_ROUNDING : at_8_bits;
}

static void test_every_format_pair(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    const gint n = TEST_N_ALL_FORMATS;

    for (gint pair = 0; pair < n * n; pair++) {
        if (!test_format_is_known(pair / n) || !test_format_is_known(pair % n))
            continue;
        for (gint variant = 0; variant < 3; variant++) {
            Conversion conversion = conversion_of(test_video(pair / n, 71 + variant, 7 + variant),
                                                  test_video(pair % n, 71 + variant, 7 + variant));

            conversion.input.cosited_x = conversion.output.cosited_x = variant > 0;
            conversion.input.cosited_y = conversion.output.cosited_y = variant > 0 && pair % 5 == 0;
            conversion.settings.chroma_resampler =
                variant == 2 ? DELCORE_CHROMA_NEAREST : DELCORE_CHROMA_LINEAR;
            assert_near_reference(stream, &conversion, find_tolerance(&conversion, TWO_ROUNDINGS));
        }
    }
}

static void test_every_matrix_and_range(void)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_NV12, DELCORE_FORMAT_AYUV,
                                            DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGB};
    const gint n = REFERENCE_N_MATRICES;
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint pair = 0; pair < 16; pair++) {
        for (gint colours = 0; colours < 4 * n * n; colours++) {
            Conversion conversion = conversion_of(test_video(formats[pair / 4], 64, 16),
                                                  test_video(formats[pair % 4], 64, 16));

            conversion.input.matrix = colours % n;
            conversion.output.matrix = colours / n % n;
            conversion.input.range = DELCORE_RANGE_LIMITED + colours / (n * n) % 2;
            conversion.output.range = DELCORE_RANGE_LIMITED + colours / (2 * n * n);
            assert_near_reference(stream, &conversion,
                                  pair / 4 < 2 && pair % 4 < 2 ? TWO_ROUNDINGS : ONE_ROUNDING);
        }
    }
}

static void test_matrices_and_ranges_at_every_depth(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (gint i = 0; i < 2000; i++) {
        Conversion conversion = conversion_of(
            test_video(random_format(rand, i % 2 ? 0 : DELCORE_FORMAT_P010_10LE), 66, 6),
            test_video(random_format(rand, i % 2 ? DELCORE_FORMAT_P010_10LE : 0), 66, 6));

        for (gint side = 0; side < 2; side++) {
            DelcoreVideoInfo *info = side ? &conversion.output : &conversion.input;

            info->matrix = g_rand_int_range(rand, 0, REFERENCE_N_MATRICES);
            info->range = g_rand_int_range(rand, 0, 3);
            info->cosited_x = g_rand_boolean(rand);
            info->cosited_y = g_rand_boolean(rand);
        }
        assert_near_reference(stream, &conversion, find_tolerance(&conversion, 0));
    }
}

static gdouble find_worst_error(const TestFrame *input, const TestFrame *output)
{
    const gint width = output->info.width;
    gdouble worst = 0;

    for (gint c = 0; c < 3; c++)
        for (gint i = 0; i < width * output->info.height; i++)
            worst = fmax(worst, fabs(test_frame_get(output, c, i % width, i / width) -
                                     reference_convert(input, output, DELCORE_CHROMA_LINEAR, c,
                                                       i % width, i / width)));
    return worst;
}

/* FCC and BT.601 are about one level apart, so this shows that the tolerance is fine enough. */
static void test_the_matrices_are_told_apart(void)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_AYUV, DELCORE_FORMAT_BGRX};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint i = 0; i < 2 * REFERENCE_N_MATRICES; i++) {
        const DelcoreMatrix used = i / 2;
        Conversion conversion = conversion_of(test_video(formats[i % 2], 64, 16),
                                              test_video(formats[1 - i % 2], 64, 16));

        conversion.input.matrix = conversion.output.matrix = used;

        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        for (DelcoreMatrix expected = 0; expected < REFERENCE_N_MATRICES; expected++) {
            input->info.matrix = output->info.matrix = expected;

            const gdouble error = find_worst_error(input, output);

            if ((error <= ONE_ROUNDING) != (expected == used))
                g_error("matrix %d is %.2f from the reference of matrix %d", used, error, expected);
        }
    }
}

static void test_a_change_of_siting_moves_chroma(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint sites = 0; sites < 16; sites++) {
        Conversion conversion = conversion_of(test_video(DELCORE_FORMAT_I420, 70, 10),
                                              test_video(DELCORE_FORMAT_NV12, 70, 10));

        conversion.input.cosited_x = sites & 1;
        conversion.input.cosited_y = sites >> 1 & 1;
        conversion.output.cosited_x = sites >> 2 & 1;
        conversion.output.cosited_y = sites >> 3;
        assert_near_reference(stream, &conversion, TWO_ROUNDINGS);
    }
}

/* The sample of a @width by @height plane that @direction brings to (@x, @y). */
static void unturn(DelcoreDirection direction, gint width, gint height, gint *x, gint *y)
{
    const gint sources[][2] = {
        {*x, *y},
        {*y, height - 1 - *x},
        {width - 1 - *x, height - 1 - *y},
        {width - 1 - *y, *x},
        {width - 1 - *x, *y},
        {*x, height - 1 - *y},
        {*y, *x},
        {width - 1 - *y, height - 1 - *x},
    };

    *x = sources[direction][0];
    *y = sources[direction][1];
}

static void assert_turned(const TestFrame *input, const TestFrame *output,
                          const DelcoreConvertSettings *settings)
{
    const gboolean transposed = delcore_direction_is_transposed(settings->direction);

    for (gint c = 0; c < test_frame_count_components(output); c++) {
        const gint width = test_frame_get_width(output, c),
                   height = test_frame_get_height(output, c);

        /* Chroma that is halved one way only must be resampled to be transposed. */
        if (transposed && output->format->w_sub[c] != output->format->h_sub[c])
            continue;
        for (gint i = 0; i < width * height; i++) {
            gint x = i % width, y = i / width;

            unturn(settings->direction, transposed ? height : width, transposed ? width : height,
                   &x, &y);
            g_assert_cmpint(test_frame_get(output, c, i % width, i / width), ==,
                            test_frame_get(input, c,
                                           x + (settings->left >> input->format->w_sub[c]),
                                           y + (settings->top >> input->format->h_sub[c])));
        }
    }
}

static Conversion crop_and_turn(DelcoreFormat from, DelcoreFormat to, DelcoreDirection direction,
                                gint32 odd)
{
    const gboolean transposed = delcore_direction_is_transposed(direction);
    Conversion conversion =
        conversion_of(test_video(from, 90, 60),
                      test_video(to, (transposed ? 40 : 76) - odd, (transposed ? 76 : 40) - odd));

    conversion.input.cosited_x = conversion.output.cosited_x = TRUE;
    conversion.settings.left = 4 + odd;
    conversion.settings.right = 10;
    conversion.settings.top = 8;
    conversion.settings.bottom = 12 + odd;
    conversion.settings.direction = direction;
    return conversion;
}

static void test_crops_and_turns_are_exact(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (gint i = 0; i < TEST_N_ALL_FORMATS * 16; i++) {
        if (!test_format_is_known(i / 16))
            continue;

        const Conversion conversion = crop_and_turn(i / 16, i / 16, i % 8, i / 8 % 2);
        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        assert_turned(input, output, &conversion.settings);
    }
}

static void test_turning_commutes_with_converting(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint i = 0; i < 32; i++) {
        Conversion fused = crop_and_turn(i & 8 ? DELCORE_FORMAT_NV12 : DELCORE_FORMAT_YUY2,
                                         DELCORE_FORMAT_BGRX, i % 8, 0);

        fused.settings.chroma_resampler = i / 16;

        Conversion unturned = fused;

        unturned.settings.direction = DELCORE_DIRECTION_IDENTITY;
        unturned.output = test_video(DELCORE_FORMAT_BGRX, 76, 40);

        g_autoptr(TestFrame) input = noise(&fused.input);
        g_autoptr(TestFrame) upright = convert(stream, &unturned, input);
        g_autoptr(TestFrame) turned = convert(stream, &fused, input);

        assert_turned(upright, turned, &(DelcoreConvertSettings){.direction = i % 8});
    }
}

static void test_scaling_keeps_the_scene_in_place(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint i = 0; i < 6 * 8; i++) {
        const DelcoreFormat format = i & 1 ? DELCORE_FORMAT_NV12 : DELCORE_FORMAT_BGRA;
        Conversion conversion = conversion_of(
            test_video(format, 300, 200), test_video(format, i & 2 ? 110 : 470, i & 4 ? 70 : 330));
        g_autoptr(TestFrame) input = test_frame_new(&conversion.input, NULL, NULL);
        g_autoptr(TestFrame) ideal = test_frame_new(&conversion.output, NULL, NULL);

        test_frame_fill_with_scene(input, 0);
        test_frame_fill_with_scene(ideal, 0);
        conversion.settings.method = methods[i / 8];

        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        g_assert_cmpfloat(test_frame_psnr(ideal, output), >, 46);
    }
}

static void test_scaling_commutes_with_converting(void)
{
    static const gint32 sizes[][2] = {{470, 330}, {200, 140}, {110, 70}, {300, 140}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint i = 0; i < 4 * 8; i++) {
        const gboolean transposed = delcore_direction_is_transposed(i / 4);
        const DelcoreVideoInfo full = test_video(DELCORE_FORMAT_BGRX, 300, 200);
        Conversion fused = conversion_of(
            test_video(DELCORE_FORMAT_NV12, 300, 200),
            test_video(DELCORE_FORMAT_BGRX, sizes[i % 4][transposed], sizes[i % 4][!transposed]));

        fused.input.cosited_x = TRUE;
        fused.settings.direction = i / 4;

        const Conversion first = conversion_of(fused.input, full);
        const Conversion second = {full, fused.output, fused.settings, fused.extras};
        g_autoptr(TestFrame) input = test_frame_new(&fused.input, NULL, NULL);

        test_frame_fill_with_scene(input, 0);

        g_autoptr(TestFrame) converted = convert(stream, &first, input);
        g_autoptr(TestFrame) expected = convert(stream, &second, converted);
        g_autoptr(TestFrame) actual = convert(stream, &fused, input);

        g_assert_cmpfloat(test_frame_psnr(expected, actual), >, 50);
    }
}

/* On the scale of 8 bits, of which a step is @unit of the frame's. NAN is no answer. */
static gdouble balanced(const TestFrame *input, const DelcoreBalance *balance, gdouble unit, gint c,
                        gint x, gint y)
{
    const gdouble u = test_frame_get(input, 1, x, y) / unit - 128,
                  v = test_frame_get(input, 2, x, y) / unit - 128;
    const gdouble angle = G_PI * balance->hue, largest = 256 - 1 / unit;
    gdouble value = c == 0 ? 16 + (test_frame_get(input, 0, x, y) / unit - 16) * balance->contrast +
                                 255 * balance->brightness
                           : 128 + balance->saturation * (c == 1 ? u * cos(angle) + v * sin(angle)
                                                                 : v * cos(angle) - u * sin(angle));

    /* Gamma is infinitely steep at zero, and magnifies what 16 bits have rounded there. */
    if (c == 0 && unit > 1 && balance->gamma > 1 && fabs(value) < 0.25)
        return NAN;
    if (c == 0 && balance->gamma != 1)
        value = 255 * pow(CLAMP(value, 0, unit > 1 ? 256 : 255) / 255, 1 / balance->gamma);
    if (balance->invert)
        value = c == 0 ? 16 + 235 - MAX(value, 0) : 256 - value;
    return CLAMP(value, 0, largest);
}

static void test_balance(void)
{
    static const DelcoreFormat formats[] = {
        DELCORE_FORMAT_I420, DELCORE_FORMAT_NV21, DELCORE_FORMAT_UYVY,      DELCORE_FORMAT_AYUV,
        DELCORE_FORMAT_M420, DELCORE_FORMAT_A420, DELCORE_FORMAT_P010_10LE, DELCORE_FORMAT_V210};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (gsize i = 0; i < 40 * G_N_ELEMENTS(formats); i++) {
        const DelcoreVideoInfo info = test_video(formats[i % G_N_ELEMENTS(formats)], 70, 6);
        const gdouble unit = 1 << (delcore_format_get_depth(info.format) - 8);
        Conversion conversion = conversion_of(info, info);

        conversion.settings.balance = random_balance(rand);

        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        for (gint c = 0; c < 3; c++)
            for (gint y = 0; y < test_frame_get_height(output, c); y++)
                for (gint x = 0; x < test_frame_get_width(output, c); x++) {
                    const gdouble exact =
                        unit * balanced(input, &conversion.settings.balance, unit, c, x, y);

                    if (!isnan(exact))
                        g_assert_cmpfloat_with_epsilon(test_frame_get(output, c, x, y), exact,
                                                       1.01);
                }
    }
}

static void assert_refused(Conversion conversion, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_op_new_convert_full(&conversion.input, &conversion.output,
                                              &conversion.settings, &conversion.extras, &error));
    test_assert_invalid(error, words);
}

static void test_bad_settings_are_named(void)
{
    const DelcoreVideoInfo good = test_video(DELCORE_FORMAT_NV12, 64, 48);
    Conversion conversion = conversion_of(good, good);

    assert_refused(conversion_of(test_video(DELCORE_FORMAT_NV12, 8193, 2), good),
                   "input is 8193x2");
    assert_refused(conversion_of(good, test_video(DELCORE_FORMAT_NV12, 2, 0)), "output is 2x0");
    assert_refused(conversion_of(good, test_video(TEST_N_ALL_FORMATS, 2, 2)), "unknown format");
    conversion.extras.white = 256;
    assert_refused(conversion, "white at most 255 in NV12");
    conversion.extras.black = conversion.extras.white = 7;
    assert_refused(conversion, "the levels are 7 and 7");
    conversion.settings.balance.gamma = NAN;
    assert_refused(conversion, "balance");
    conversion.settings.method = DELCORE_METHOD_MITCHELL + 1;
    assert_refused(conversion, "method");
    conversion.settings.left = conversion.settings.right = G_MAXINT32;
    assert_refused(conversion, "does not fit a 64x48 picture");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/convert/every-format-pair", test_every_format_pair);
    g_test_add_func("/convert/every-matrix-and-range", test_every_matrix_and_range);
    g_test_add_func("/convert/matrices-and-ranges-at-every-depth",
                    test_matrices_and_ranges_at_every_depth);
    g_test_add_func("/convert/the-matrices-are-told-apart", test_the_matrices_are_told_apart);
    g_test_add_func("/convert/a-change-of-siting-moves-chroma",
                    test_a_change_of_siting_moves_chroma);
    g_test_add_func("/convert/crops-and-turns-are-exact", test_crops_and_turns_are_exact);
    g_test_add_func("/convert/turning-commutes-with-converting",
                    test_turning_commutes_with_converting);
    g_test_add_func("/convert/scaling-keeps-the-scene-in-place",
                    test_scaling_keeps_the_scene_in_place);
    g_test_add_func("/convert/scaling-commutes-with-converting",
                    test_scaling_commutes_with_converting);
    g_test_add_func("/convert/balance", test_balance);
    g_test_add_func("/convert/bad-settings-are-named", test_bad_settings_are_named);
    return g_test_run();
}
