#include "tests/ops/convert-reference.h"
#include "tests/support/op.h"

#include <math.h>

/* Chroma that changes its grid without a matrix is rounded in each direction. */
#define TWO_ROUNDINGS 1.000001

typedef struct {
    DelcoreVideoInfo input, output;
    DelcoreConvertSettings settings;
} Conversion;

static Conversion conversion_of(DelcoreVideoInfo input, DelcoreVideoInfo output)
{
    Conversion conversion = {.input = input, .output = output};

    delcore_convert_settings_init(&conversion.settings);
    return conversion;
}

static DelcoreOp *make_op(gconstpointer data)
{
    const Conversion *conversion = data;
    g_autoptr(GError) error = NULL;
    DelcoreOp *op = delcore_op_new_convert(&conversion->input, &conversion->output,
                                           &conversion->settings, &error);

    g_assert_no_error(error);
    return op;
}

static TestFrame *convert(DelcoreStream *stream, const Conversion *conversion,
                          const TestFrame *input)
{
    g_autoptr(DelcoreOp) op = make_op(conversion);

    return test_run_op(stream, op, input, &conversion->output);
}

static TestFrame *noise(const DelcoreVideoInfo *info)
{
    TestFrame *frame = test_frame_new(info, NULL, NULL);

    test_frame_fill_with_noise(frame, info->format);
    return frame;
}

static void assert_near_reference(DelcoreStream *stream, const Conversion *conversion,
                                  gdouble tolerance)
{
    g_autoptr(TestFrame) input = noise(&conversion->input);
    g_autoptr(TestFrame) output = convert(stream, conversion, input);

    for (gint c = 0; c < test_frame_count_components(output); c++) {
        const gint lost_bits = 8 - (gint)output->format->depth[c];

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

static void test_every_format_pair(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (gint pair = 0; pair < TEST_N_FORMATS * TEST_N_FORMATS; pair++) {
        for (gint variant = 0; variant < 3; variant++) {
            Conversion conversion =
                conversion_of(test_video(pair / TEST_N_FORMATS, 71 + variant, 7 + variant),
                              test_video(pair % TEST_N_FORMATS, 71 + variant, 7 + variant));

            conversion.input.cosited_x = conversion.output.cosited_x = variant > 0;
            conversion.input.cosited_y = conversion.output.cosited_y = variant > 0 && pair % 5 == 0;
            conversion.settings.chroma_resampler =
                variant == 2 ? DELCORE_CHROMA_NEAREST : DELCORE_CHROMA_LINEAR;
            assert_near_reference(stream, &conversion, TWO_ROUNDINGS);
        }
    }
}

static void test_every_matrix_and_range(void)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_NV12, DELCORE_FORMAT_AYUV,
                                            DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGB};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint pair = 0; pair < 16; pair++) {
        for (gint colours = 0; colours < 36; colours++) {
            Conversion conversion = conversion_of(test_video(formats[pair / 4], 64, 16),
                                                  test_video(formats[pair % 4], 64, 16));

            conversion.input.matrix = colours % 3;
            conversion.output.matrix = colours / 3 % 3;
            conversion.input.range = DELCORE_RANGE_LIMITED + colours / 9 % 2;
            conversion.output.range = DELCORE_RANGE_LIMITED + colours / 18;
            assert_near_reference(stream, &conversion,
                                  pair / 4 < 2 && pair % 4 < 2 ? TWO_ROUNDINGS : 0.6);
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

    for (gint i = 0; i < TEST_N_FORMATS * 16; i++) {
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

static const DelcoreMethod methods[] = {DELCORE_METHOD_NEAREST,   DELCORE_METHOD_BILINEAR,
                                        DELCORE_METHOD_4_TAP,     DELCORE_METHOD_LANCZOS,
                                        DELCORE_METHOD_BILINEAR2, DELCORE_METHOD_CATROM};

/* The scene is a function of relative position, so it can be drawn at the output's size too. */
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
        const Conversion second = {full, fused.output, fused.settings};
        g_autoptr(TestFrame) input = test_frame_new(&fused.input, NULL, NULL);

        test_frame_fill_with_scene(input, 0);

        g_autoptr(TestFrame) converted = convert(stream, &first, input);
        g_autoptr(TestFrame) expected = convert(stream, &second, converted);
        g_autoptr(TestFrame) actual = convert(stream, &fused, input);

        g_assert_cmpfloat(test_frame_psnr(expected, actual), >, 50);
    }
}

static gdouble balanced(const TestFrame *input, const DelcoreBalance *balance, gint c, gint x,
                        gint y)
{
    const gdouble u = test_frame_get(input, 1, x, y) - 128,
                  v = test_frame_get(input, 2, x, y) - 128;
    const gdouble angle = G_PI * balance->hue;
    gdouble value = c == 0 ? 16 + (test_frame_get(input, 0, x, y) - 16) * balance->contrast +
                                 255 * balance->brightness
                           : 128 + balance->saturation * (c == 1 ? u * cos(angle) + v * sin(angle)
                                                                 : v * cos(angle) - u * sin(angle));

    value = CLAMP(value, 0, 255);
    if (c == 0)
        value = 255 * pow(value / 255, 1 / balance->gamma);
    if (balance->invert)
        value = (c == 0 ? 16 + 235 : 256) - value;
    return CLAMP(value, 0, 255);
}

static DelcoreBalance random_balance(GRand *rand)
{
    DelcoreBalance balance;

    balance.contrast = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0, 2);
    balance.brightness = g_rand_boolean(rand) ? 0 : g_rand_double_range(rand, -1, 1);
    balance.hue = g_rand_boolean(rand) ? 0 : g_rand_double_range(rand, -1, 1);
    balance.saturation = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0, 2);
    balance.gamma = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0.3, 3);
    balance.invert = g_rand_boolean(rand);
    return balance;
}

static void test_balance(void)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_NV21,
                                            DELCORE_FORMAT_UYVY, DELCORE_FORMAT_AYUV,
                                            DELCORE_FORMAT_M420};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (gint i = 0; i < 200; i++) {
        Conversion conversion =
            conversion_of(test_video(formats[i % 5], 70, 6), test_video(formats[i % 5], 70, 6));

        conversion.settings.balance = random_balance(rand);

        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        for (gint c = 0; c < 3; c++)
            for (gint y = 0; y < test_frame_get_height(output, c); y++)
                for (gint x = 0; x < test_frame_get_width(output, c); x++)
                    g_assert_cmpfloat_with_epsilon(
                        test_frame_get(output, c, x, y),
                        balanced(input, &conversion.settings.balance, c, x, y), 1.01);
    }
}

static Conversion random_conversion(GRand *rand)
{
    const DelcoreVideoInfo input = test_random_video_info(rand, 200);
    Conversion conversion = conversion_of(input, test_random_video_info(rand, 200));
    DelcoreConvertSettings *settings = &conversion.settings;
    DelcoreVideoInfo *output = &conversion.output;

    if (g_rand_boolean(rand)) {
        settings->left = g_rand_int_range(rand, 0, input.width / 2 + 1);
        settings->right = g_rand_int_range(rand, 0, (input.width + 1) / 2);
        settings->top = g_rand_int_range(rand, 0, input.height / 2 + 1);
        settings->bottom = g_rand_int_range(rand, 0, (input.height + 1) / 2);
    }
    settings->direction = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 0, 8);
    settings->method = methods[g_rand_int_range(rand, 0, 6)];
    settings->chroma_resampler = g_rand_int_range(rand, 0, 2);
    if (g_rand_int_range(rand, 0, 4) == 0)
        settings->balance = random_balance(rand);

    const gboolean transposed = delcore_direction_is_transposed(settings->direction);

    if (g_rand_boolean(rand))
        *(transposed ? &output->height : &output->width) =
            input.width - settings->left - settings->right;
    if (g_rand_boolean(rand))
        *(transposed ? &output->width : &output->height) =
            input.height - settings->top - settings->bottom;
    if (g_rand_int_range(rand, 0, 4) == 0) {
        settings->picture = (DelcoreRect){0, 0, output->width, output->height};
        settings->picture.x = g_rand_int_range(rand, -20, 20);
        settings->picture.y = g_rand_int_range(rand, -20, 20);
        settings->border_color = g_rand_int(rand);
    }
    return conversion;
}

static void check_invariant(const Conversion *conversion, const char *name, GRand *rand)
{
    const DelcoreVideoInfo *in = &conversion->input, *out = &conversion->output;
    g_autofree char *description = g_strdup_printf(
        "%s: %s %dx%d to %s %dx%d", name, delcore_format_get_name(in->format), in->width,
        in->height, delcore_format_get_name(out->format), out->width, out->height);

    test_check_invariant(
        &(TestCase){description,
                    1,
                    {*in},
                    *out,
                    1,
                    make_op,
                    conversion,
                    .may_not_fit = MAX(in->width, in->height) > 12 * MIN(out->width, out->height)},
        rand);
}

static void test_the_bytes_depend_only_on_the_parameters(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 250); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("case %u", i);
        const Conversion conversion = random_conversion(rand);

        check_invariant(&conversion, name, rand);
    }
}

/* These have loops of their own, which few conversions drawn at random would reach. */
static void test_the_common_pairs_keep_the_invariant(void)
{
    static const DelcoreFormat yuv[] = {
        DELCORE_FORMAT_I420, DELCORE_FORMAT_YV12, DELCORE_FORMAT_NV12, DELCORE_FORMAT_NV21,
        DELCORE_FORMAT_NV16, DELCORE_FORMAT_Y42B, DELCORE_FORMAT_M420};
    static const DelcoreFormat packed[] = {
        DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGBA, DELCORE_FORMAT_XRGB, DELCORE_FORMAT_ABGR,
        DELCORE_FORMAT_YUY2, DELCORE_FORMAT_UYVY, DELCORE_FORMAT_YVYU, DELCORE_FORMAT_AYUV};

    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 7 * 8 * 6); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("pair %u", i);
        Conversion conversion = random_conversion(rand);
        DelcoreConvertSettings *settings = &conversion.settings;
        const gint32 odd = i % 5 == 0;

        *(i / 56 % 2 ? &conversion.input.format : &conversion.output.format) = yuv[i % 7];
        *(i / 56 % 2 ? &conversion.output.format : &conversion.input.format) = packed[i % 8];
        conversion.output.width = 2 * g_rand_int_range(rand, 16, 90);
        conversion.output.height = g_rand_int_range(rand, 1, 40);
        conversion.output.cosited_x = conversion.input.cosited_x;
        if (i % 3 > 0) {
            conversion.output.matrix = conversion.input.matrix;
            conversion.output.range = conversion.input.range;
        }
        *settings =
            (DelcoreConvertSettings){settings->left / 2 * 2 + odd,
                                     settings->right,
                                     settings->top,
                                     settings->bottom,
                                     .chroma_resampler = settings->chroma_resampler,
                                     .picture = settings->picture,
                                     .balance = {.contrast = 1, .saturation = 1, .gamma = 1}};
        settings->picture.width = settings->picture.width ? conversion.output.width : 0;
        settings->picture.height = conversion.output.height;
        conversion.input.width = conversion.output.width + settings->left + settings->right;
        conversion.input.height = conversion.output.height + settings->top + settings->bottom;
        check_invariant(&conversion, name, rand);
    }
}

static void test_reordering_keeps_the_invariant(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 150); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("reordering %u", i);
        Conversion conversion = random_conversion(rand);
        const DelcoreFormat first = i % 2 ? DELCORE_FORMAT_RGBX : DELCORE_FORMAT_YUY2;
        const DelcoreVideoInfo output = conversion.output;

        conversion.input.format = first + g_rand_int_range(rand, 0, i % 2 ? 8 : 4);
        conversion.output = conversion.input;
        conversion.output.format = first + g_rand_int_range(rand, 0, i % 2 ? 8 : 4);
        conversion.output.width = output.width;
        conversion.output.height = output.height;
        conversion.settings.method = DELCORE_METHOD_NEAREST;
        check_invariant(&conversion, name, rand);
    }
}

/* Large frames are written past the cache. */
static void test_large_frames_keep_the_invariant(void)
{
    static const DelcoreFormat pairs[][2] = {{DELCORE_FORMAT_NV12, DELCORE_FORMAT_BGRX},
                                             {DELCORE_FORMAT_BGRX, DELCORE_FORMAT_NV12},
                                             {DELCORE_FORMAT_YUY2, DELCORE_FORMAT_NV12}};

    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
        const Conversion conversion =
            conversion_of(test_video(pairs[i][0], 1650, 1000), test_video(pairs[i][1], 1650, 1000));
        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) tuned = convert(stream, &conversion, input);
        g_autoptr(DelcoreStream) staged_stream =
            test_stream_open((DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU}, "orc");
        g_autoptr(TestFrame) staged = convert(staged_stream, &conversion, input);

        test_frame_assert_identical(staged, tuned, "a large frame");
    }
}

static void test_the_longest_sides(void)
{
    static const gint32 sizes[][4] = {{8192, 3, 8192, 3},
                                      {3, 8192, 3, 8192},
                                      {8192, 2, 1, 1},
                                      {1, 1, 8192, 2},
                                      {2, 8192, 5, 8191}};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Conversion conversion =
            conversion_of(test_video(DELCORE_FORMAT_YUY2, sizes[i][0], sizes[i][1]),
                          test_video(DELCORE_FORMAT_RGBA, sizes[i][2], sizes[i][3]));

        conversion.settings.method = DELCORE_METHOD_LANCZOS;
        check_invariant(&conversion, "longest", rand);
    }
}

static void assert_refused(Conversion conversion, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_op_new_convert(&conversion.input, &conversion.output,
                                         &conversion.settings, &error));
    test_assert_invalid(error, words);
}

static void test_bad_settings_are_named(void)
{
    const DelcoreVideoInfo good = test_video(DELCORE_FORMAT_NV12, 64, 48);
    Conversion conversion = conversion_of(good, good);

    assert_refused(conversion_of(test_video(DELCORE_FORMAT_NV12, 8193, 2), good),
                   "input is 8193x2");
    assert_refused(conversion_of(good, test_video(DELCORE_FORMAT_NV12, 2, 0)), "output is 2x0");
    assert_refused(conversion_of(good, test_video(TEST_N_FORMATS, 2, 2)), "unknown format");
    conversion.settings.balance.gamma = NAN;
    assert_refused(conversion, "balance");
    conversion.settings.method = 7;
    assert_refused(conversion, "method");
    conversion.settings.left = conversion.settings.right = G_MAXINT32;
    assert_refused(conversion, "does not fit a 64x48 picture");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/convert/every-format-pair", test_every_format_pair);
    g_test_add_func("/convert/every-matrix-and-range", test_every_matrix_and_range);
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
    g_test_add_func("/convert/invariant", test_the_bytes_depend_only_on_the_parameters);
    g_test_add_func("/convert/common-pairs", test_the_common_pairs_keep_the_invariant);
    g_test_add_func("/convert/reordering", test_reordering_keeps_the_invariant);
    g_test_add_func("/convert/large-frames", test_large_frames_keep_the_invariant);
    g_test_add_func("/convert/the-longest-sides", test_the_longest_sides);
    g_test_add_func("/convert/bad-settings-are-named", test_bad_settings_are_named);
    return g_test_run();
}
