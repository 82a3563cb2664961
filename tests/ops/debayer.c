/* The debayer operation against the published filters in floating point. */
#include "tests/support/op.h"

#include <math.h>
#include <string.h>

static const char *const orders[] = {"bggr", "gbrg", "grbg", "rggb"};
static const DelcoreFormat yuv_formats[] = {DELCORE_FORMAT_NV12, DELCORE_FORMAT_NV21,
                                            DELCORE_FORMAT_I420, DELCORE_FORMAT_YV12,
                                            DELCORE_FORMAT_M420};

typedef struct {
    DelcoreVideoInfo output;
    DelcoreDebayerSettings settings;
    guint depth;
    gboolean big_endian;
} Case;

static Case new_case(DelcoreFormat format, gint32 width, gint32 height)
{
    Case test = {.output = {.format = format, .width = width, .height = height}, .depth = 8};

    delcore_debayer_settings_init(&test.settings);
    return test;
}

/* RGB16 only lends a deep mosaic its layout. */
static DelcoreVideoInfo mosaic_of(const Case *test)
{
    return test_video(test->depth > 8 ? DELCORE_FORMAT_RGB16 : DELCORE_FORMAT_GRAY8,
                      test->output.width, test->output.height);
}

static gint white_of(const Case *test)
{
    return (1 << test->depth) - 1;
}

static guint8 *find_deep_sample(const TestFrame *mosaic, gint x, gint y)
{
    return mosaic->frame.planes[0].data + y * mosaic->frame.planes[0].stride + 2 * x;
}

static gint get_raw(const Case *test, const TestFrame *mosaic, gint x, gint y)
{
    if (test->depth == 8)
        return test_frame_get(mosaic, 0, x, y);

    const guint8 *bytes = find_deep_sample(mosaic, x, y);

    return test->big_endian ? 256 * bytes[0] + bytes[1] : 256 * bytes[1] + bytes[0];
}

static void set_raw(const Case *test, TestFrame *mosaic, gint x, gint y, gint value)
{
    if (test->depth == 8) {
        test_frame_set(mosaic, 0, x, y, value);
    } else {
        find_deep_sample(mosaic, x, y)[test->big_endian ? 0 : 1] = value / 256;
        find_deep_sample(mosaic, x, y)[test->big_endian ? 1 : 0] = value % 256;
    }
}

static DelcoreOp *try_op(const Case *test, GError **error)
{
    if (test->depth == 8)
        return delcore_op_new_debayer(&test->output, &test->settings, error);
    return delcore_op_new_deep_debayer(&test->output, test->depth, test->big_endian,
                                       &test->settings, error);
}

static DelcoreOp *make_op(gconstpointer data)
{
    g_autoptr(GError) error = NULL;
    DelcoreOp *op = try_op(data, &error);

    g_assert_no_error(error);
    return op;
}

static TestFrame *develop(const Case *test, const TestFrame *mosaic)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = make_op(test);

    return test_run_op(stream, op, mosaic, &test->output);
}

static gint colour_at(const Case *test, gint x, gint y)
{
    const char letter = orders[test->settings.order][2 * (y & 1) + (x & 1)];

    return letter == 'r' ? 0 : letter == 'g' ? 1 : 2;
}

static gint step_inside(gint position, gint size)
{
    while (position < 0)
        position += 2;
    while (position >= size)
        position -= 2;
    return position;
}

static gdouble sample(const Case *test, const TestFrame *mosaic, gint x, gint y)
{
    const gint black = test->settings.black_level;
    const gint raw = get_raw(test, mosaic, step_inside(x, mosaic->info.width),
                             step_inside(y, mosaic->info.height));
    const gdouble lit = CLAMP(raw, black, white_of(test)) - black;

    return fmin(lit * 255 / (white_of(test) - black) * test->settings.gains[colour_at(test, x, y)],
                255);
}

static gdouble bilinear(const Case *test, const TestFrame *mosaic, gint c, gint x, gint y)
{
    gdouble sum = 0, count = 0;

    for (gint i = 0; i < 9; i++) {
        if (colour_at(test, x + i % 3 - 1, y + i / 3 - 1) == c) {
            sum += sample(test, mosaic, x + i % 3 - 1, y + i / 3 - 1);
            count++;
        }
    }
    return sum / count;
}

static gdouble malvar(const Case *test, const TestFrame *mosaic, gint c, gint x, gint y)
{
    /* In eighths, from the centre outward: a quarter of each symmetric filter. */
    static const gdouble green[3][3] = {{4, 2, -1}, {2}, {-1}};
    static const gdouble in_row[3][3] = {{5, 4, -1}, {0, -1}, {0.5}};
    static const gdouble in_column[3][3] = {{5, 0, 0.5}, {4, -1}, {-1}};
    static const gdouble opposite[3][3] = {{6, 0, -1.5}, {0, 2}, {-1.5}};
    const gdouble(*filter)[3] = c == 1                           ? green
                                : colour_at(test, x + 1, y) == c ? in_row
                                : colour_at(test, x, y + 1) == c ? in_column
                                                                 : opposite;
    gdouble sum = 0;

    for (gint dy = -2; dy <= 2; dy++)
        for (gint dx = -2; dx <= 2; dx++)
            sum += filter[ABS(dy)][ABS(dx)] * sample(test, mosaic, x + dx, y + dy) / 8;
    return CLAMP(sum, 0, 255);
}

static gdouble reference(const Case *test, const TestFrame *mosaic, gint c, gint x, gint y)
{
    gdouble sum = 0;

    for (gint k = 0; k < 3; k++)
        sum +=
            test->settings.matrix[c][k] * (colour_at(test, x, y) == k ? sample(test, mosaic, x, y)
                                           : test->settings.method == DELCORE_DEBAYER_MALVAR
                                               ? malvar(test, mosaic, k, x, y)
                                               : bilinear(test, mosaic, k, x, y));
    return CLAMP(sum, 0, 255);
}

static void assert_near_reference(const Case *test, gdouble tolerance)
{
    g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(test));
    g_autoptr(TestFrame) picture = develop(test, mosaic);

    for (gint y = 0; y < test->output.height; y++) {
        for (gint x = 0; x < test->output.width; x++) {
            for (gint c = 0; c < 3; c++)
                g_assert_cmpfloat_with_epsilon(test_frame_get(picture, c, x, y),
                                               reference(test, mosaic, c, x, y), tolerance);
            if (test_frame_count_components(picture) == 4)
                g_assert_cmpint(test_frame_get(picture, 3, x, y), ==, 255);
        }
    }
}

static void test_interpolation(void)
{
    for (gint i = 0; i < 8 * 10; i++) {
        Case test = new_case(DELCORE_FORMAT_RGB + i / 8, i % 3 ? 36 + i : 2 + i % 4, 2 + i % 7);

        test.settings.order = i % 4;
        test.settings.method = i / 4 % 2;
        assert_near_reference(&test, 0.501);
    }
}

static void test_levels_and_matrix(void)
{
    for (gint order = 0; order < 4; order++) {
        Case test = new_case(DELCORE_FORMAT_BGRA, 67, 11);

        test.settings.order = order;
        test.settings.black_level = 16 * order;
        test.settings.gains[0] = 1.7;
        test.settings.gains[1] = 0.9;
        test.settings.gains[2] = 1.3;
        assert_near_reference(&test, 1.05);

        test = new_case(DELCORE_FORMAT_BGRA, 67, 11);
        test.settings.order = order;
        memcpy(test.settings.matrix, (gdouble[]){1.5, -0.3, -0.2, -0.25, 1.4, -0.15, 0, -0.5, 1.5},
               sizeof test.settings.matrix);
        /* Half a level times the row's magnitudes, and the matrix's own rounding. */
        assert_near_reference(&test, 1.6);
        memcpy(test.settings.matrix, (gdouble[]){3.99, 3.99, 0, -3.99, -3.99, 0, 3.9, -2, -2},
               sizeof test.settings.matrix);
        assert_near_reference(&test, 4.6);
    }
}

static void test_gamma_comes_last(void)
{
    for (gint swaps = 0; swaps < 2; swaps++) {
        Case test = new_case(DELCORE_FORMAT_RGB, 70, 9);

        test.settings.matrix[0][2] = swaps;
        test.settings.matrix[0][0] = 1 - swaps;

        g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(&test));
        g_autoptr(TestFrame) linear = develop(&test, mosaic);

        test.settings.gamma = 2.2;

        g_autoptr(TestFrame) shown = develop(&test, mosaic);

        for (gint i = 0; i < 3 * 70 * 9; i++)
            g_assert_cmpfloat_with_epsilon(
                test_frame_get(shown, i % 3, i / 3 % 70, i / 210),
                255 * pow(test_frame_get(linear, i % 3, i / 3 % 70, i / 210) / 255.0, 1 / 2.2),
                0.501);
    }
}

static gdouble apply_gamma(const Case *test, gdouble linear)
{
    return 255 * pow(CLAMP(linear, 0, 255) / 255, 1 / test->settings.gamma);
}

/* Each pair of rows is half as bright as the last, so every part of the curve is used. */
static TestFrame *new_fading_noise(const Case *test, GRand *rand)
{
    TestFrame *mosaic = test_frame_new_noise(mosaic_of(test));
    const gint black = test->settings.black_level;

    for (gint y = 0; y < test->output.height; y++) {
        const gint brightest = MIN(black + ((2 << test->depth) >> y / 2), G_MAXUINT16);

        for (gint x = 0; x < test->output.width; x++)
            set_raw(test, mosaic, x, y, g_rand_int_range(rand, MAX(black - 1, 0), brightest + 1));
    }
    return mosaic;
}

static void test_deep_mosaic_is_rounded_once(void)
{
    static const gdouble matrix[9] = {1.5, -0.3, -0.2, -0.25, 1.4, -0.15, 0, -0.5, 1.5};
    g_autoptr(GRand) rand = g_rand_new_with_seed(7);

    for (gint i = 0; i < 64; i++) {
        Case test = new_case(DELCORE_FORMAT_RGB + i % 10, i % 7 ? 40 + i : 2 + i % 3, 33);
        /* In 8-bit levels: the gain's and the matrix's 12 and 13 bits, and a few steps of 16. */
        const gdouble share = 1.0 / 2000, steps = (i & 4 ? 4 : 2) / 257.0;

        test.depth = 10 + 2 * (i % 4);
        test.big_endian = g_rand_boolean(rand);
        test.settings.order = g_rand_int_range(rand, 0, 4);
        test.settings.method = i >> 3 & 1;
        test.settings.gamma = i & 16 ? 2.2 : 1;
        if (i & 4)
            memcpy(test.settings.matrix, matrix, sizeof matrix);
        if (i & 32) {
            test.settings.black_level = white_of(&test) / (i % 3 ? 17 : 2);
            memcpy(test.settings.gains, (gdouble[]){i % 3 ? 1.7 : 8, 0.9, 1.3}, sizeof(gdouble[3]));
        }

        g_autoptr(TestFrame) mosaic = new_fading_noise(&test, rand);
        g_autoptr(TestFrame) picture = develop(&test, mosaic);

        for (gint k = 0; k < 3 * 33 * test.output.width; k++) {
            const gint c = k % 3, y = k / 3 % 33, x = k / 99;
            const gdouble linear = reference(&test, mosaic, c, x, y);
            const gdouble slack = steps + share * MIN(255, 32 * 255.0 / (1 << MAX(y / 2 - 1, 0)));
            const gint actual = test_frame_get(picture, c, x, y);

            g_assert_cmpfloat(actual, >=, apply_gamma(&test, linear - slack) - 0.65);
            g_assert_cmpfloat(actual, <=, apply_gamma(&test, linear + slack) + 0.65);
        }
    }
}

/* Flat steps from black, each one unit of the sensor. In 8 bits the first would leap to 21. */
static void test_shadows_do_not_band(void)
{
    for (guint depth = 10; depth <= 16; depth += 2) {
        Case test = new_case(DELCORE_FORMAT_RGB, 8 * 256, 4);

        test.depth = depth;
        test.settings.black_level = 1 << (depth - 4);
        test.settings.gamma = 2.2;
        memcpy(test.settings.matrix[1], (gdouble[]){-0.25, 1.5, -0.25}, sizeof(gdouble[3]));

        g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(&test));

        for (gint i = 0; i < 4 * 8 * 256; i++)
            set_raw(&test, mosaic, i / 4, i % 4, test.settings.black_level + i / 4 / 8);

        g_autoptr(TestFrame) picture = develop(&test, mosaic);

        for (gint step = 0; step < 256; step++)
            g_assert_cmpfloat_with_epsilon(
                test_frame_get(picture, 1, 8 * step + 4, 2),
                apply_gamma(&test, 255.0 * step / (white_of(&test) - test.settings.black_level)),
                0.7);
    }
}

static void test_yuv_is_the_rgb_converted(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gint i = 0; i < 32; i++) {
        Case rgb = new_case(DELCORE_FORMAT_RGB, 70 + i % 3, 8 + i % 7);

        rgb.depth = i % 2 ? 16 : 8;

        Case yuv = rgb;

        yuv.output.format = yuv_formats[i % 5];
        yuv.output.cosited_x = i >> 2 & 1;
        yuv.output.cosited_y = i >> 3 & 1;
        yuv.output.matrix = i % 3;
        yuv.output.range = i >> 4 ? DELCORE_RANGE_FULL : DELCORE_RANGE_DEFAULT;

        g_autoptr(DelcoreOp) convert = delcore_op_new_convert(&rgb.output, &yuv.output, NULL, NULL);
        g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(&rgb));
        g_autoptr(TestFrame) between = develop(&rgb, mosaic);
        g_autoptr(TestFrame) expected = test_run_op(stream, convert, between, &yuv.output);
        g_autoptr(TestFrame) actual = develop(&yuv, mosaic);

        g_assert_cmpint(test_frame_max_difference(expected, actual), ==, 0);
    }
}

/* A grey scene under coloured light, a third of it burnt out. */
static void test_grey_world(void)
{
    static const gdouble cast[3] = {0.5, 1, 0.7};

    for (gint i = 0; i < 4 * 5; i++) {
        Case test = new_case(DELCORE_FORMAT_RGB, 301, 75);
        const gint unit = 1 << 2 * (i / 4);

        test.depth = 8 + 2 * (i / 4);
        test.big_endian = i % 3 == 0;
        test.settings.order = i % 4;
        test.settings.black_level = 20 * unit;
        test.settings.auto_white_balance = TRUE;
        test.settings.gains[2] = i == 3 ? 0.5 : 1;

        g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(&test));

        for (gint y = 0; y < 75; y++)
            for (gint x = 0; x < 301; x++)
                set_raw(&test, mosaic, x, y,
                        unit * (x >= 200 ? 255
                                         : 20 + (gint)lround(cast[colour_at(&test, x, y)] *
                                                             (x < 100 ? 60 : 160))));

        g_autoptr(TestFrame) picture = develop(&test, mosaic);

        for (gint c = 0; c < 3; c++)
            g_assert_cmpfloat_with_epsilon(
                test_frame_get(picture, c, 150, 40),
                160 * unit * 255.0 / (white_of(&test) - 20 * unit) * test.settings.gains[c], 1);
    }
}

static void test_grey_world_leaves_black_and_white(void)
{
    for (gint level = 0; level <= 255; level += 255) {
        Case test = new_case(DELCORE_FORMAT_RGB, 16, 16);
        g_autoptr(TestFrame) mosaic = test_frame_new_noise(mosaic_of(&test));

        memset(mosaic->bytes, level, mosaic->size);
        test.settings.auto_white_balance = TRUE;

        g_autoptr(TestFrame) picture = develop(&test, mosaic);

        for (gsize i = 0; i < picture->size; i++)
            g_assert_cmpint(picture->bytes[i], ==, level);
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);

    for (gint i = 0; i < 60; i++) {
        Case test = new_case(0, 0, 0);

        test.output = test_random_video_info(rand, i < 2 ? 700 : 150);
        test.output.format =
            i % 2 ? yuv_formats[i / 2 % 5] : DELCORE_FORMAT_RGB + (guint)i / 2 % 10;
        test.output.range = i % 2 ? test.output.range : DELCORE_RANGE_DEFAULT;
        /* Noise fills all 16 bits, and would be white at a lesser depth. */
        test.depth = i % 3 ? 8 : 16;
        test.big_endian = g_rand_boolean(rand);
        test.settings.order = g_rand_int_range(rand, 0, 4);
        test.settings.method = g_rand_boolean(rand);
        test.settings.black_level = g_rand_boolean(rand) * 12;
        test.settings.auto_white_balance = g_rand_boolean(rand);
        test.settings.matrix[1][0] = g_rand_boolean(rand) * -0.3;
        test.settings.gamma = 1 + g_rand_boolean(rand);

        g_autofree char *description = g_strdup_printf("case %d", i);

        test_check_invariant(
            &(TestCase){description, 1, {mosaic_of(&test)}, test.output, 2, make_op, .data = &test},
            rand);
    }
}

/* The cpu back end writes such a frame past the cache. */
static void test_invariant_of_a_large_frame(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(6);
    const Case test = new_case(DELCORE_FORMAT_BGRX, 1301, 811);

    test_check_invariant(
        &(TestCase){"large", 1, {mosaic_of(&test)}, test.output, 1, make_op, .data = &test}, rand);
}

static void assert_refused(const Case *test, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(try_op(test, &error));
    test_assert_invalid(error, words);
}

#define ASSERT_REFUSED(change, words)                                                              \
    do {                                                                                           \
        Case test = new_case(DELCORE_FORMAT_BGRX, 8, 8);                                           \
                                                                                                   \
        test.change;                                                                               \
        assert_refused(&test, words);                                                              \
    } while (0)

static void test_bad_settings(void)
{
    ASSERT_REFUSED(output.format = DELCORE_FORMAT_YUY2, "NV12");
    ASSERT_REFUSED(output.width = 0, "0x8");
    ASSERT_REFUSED(settings.order = 4, "order");
    ASSERT_REFUSED(settings.black_level = 128, "black level");
    ASSERT_REFUSED(depth = 17, "not 17");
    ASSERT_REFUSED(depth = 7, "not 7");
    ASSERT_REFUSED(depth = 10; test.settings.black_level = 512, "0 to 511");
    ASSERT_REFUSED(settings.gains[1] = NAN, "gain");
    ASSERT_REFUSED(settings.matrix[2][0] = -4, "matrix");
    ASSERT_REFUSED(settings.gamma = 0, "gamma");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/debayer/interpolation", test_interpolation);
    g_test_add_func("/debayer/levels-and-matrix", test_levels_and_matrix);
    g_test_add_func("/debayer/gamma-comes-last", test_gamma_comes_last);
    g_test_add_func("/debayer/deep-mosaic-is-rounded-once", test_deep_mosaic_is_rounded_once);
    g_test_add_func("/debayer/shadows-do-not-band", test_shadows_do_not_band);
    g_test_add_func("/debayer/yuv-is-the-rgb-converted", test_yuv_is_the_rgb_converted);
    g_test_add_func("/debayer/grey-world", test_grey_world);
    g_test_add_func("/debayer/grey-world-leaves-black-and-white",
                    test_grey_world_leaves_black_and_white);
    g_test_add_func("/debayer/invariant", test_invariant);
    g_test_add_func("/debayer/invariant-of-a-large-frame", test_invariant_of_a_large_frame);
    g_test_add_func("/debayer/bad-settings", test_bad_settings);
    return g_test_run();
}
