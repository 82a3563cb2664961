/* The impulse response of every scaling method, against its formula in floating point. */
#include "tests/ops/conversion.h"

#include <math.h>

/* The documented accuracy. A picture scaled both ways is rounded once more, between the two. */
#define ONE_WAY 1.0
#define BOTH_WAYS 1.5
#define MAX_TAPS 64
#define INPUT_SIZE 240

/* Of INPUT_SIZE: 1/8 to 4 times, with whole steps, simple fractions and awkward ones. */
static const gint32 output_sizes[] = {30, 60, 80, 96, 120, 160, 192, 202, 320, 360, 480, 554, 960};

static gdouble triangle(gdouble t)
{
    return 1 - t;
}

static gdouble sinc(gdouble t)
{
    return t < 1e-12 ? 1 : sin(G_PI * t) / (G_PI * t);
}

static gdouble lanczos2(gdouble t)
{
    return sinc(t) * sinc(t / 2);
}

/* Mitchell and Netravali's family of cubics, with B = 0 and C = 1/2. */
static gdouble catmull_rom(gdouble t)
{
    return t < 1 ? (9 * pow(t, 3) - 15 * pow(t, 2) + 6) / 6
                 : (-3 * pow(t, 3) + 15 * pow(t, 2) - 24 * t + 12) / 6;
}

static gdouble hermite(gdouble t)
{
    return t < 1 ? 2 * pow(t, 3) - 3 * pow(t, 2) + 1 : 0;
}

static gdouble b_spline(gdouble t)
{
    return (pow(2 - t, 3) - 4 * pow(MAX(1 - t, 0), 3)) / 6;
}

/* The family is linear in B and C, which are both 1/3 here. */
static gdouble mitchell(gdouble t)
{
    return (b_spline(t) + 2 * catmull_rom(t)) / 3;
}

static const struct {
    const char *name;
    gdouble (*weight)(gdouble distance); /* NULL takes the nearest sample */
    gint radius;
    gboolean widens; /* when it downscales, to the next whole number of taps */
} filters[] = {
    [DELCORE_METHOD_NEAREST] = {"nearest", NULL, 0, FALSE},
    [DELCORE_METHOD_BILINEAR] = {"bilinear", triangle, 1, FALSE},
    [DELCORE_METHOD_4_TAP] = {"4-tap", sinc, 2, FALSE},
    [DELCORE_METHOD_LANCZOS] = {"lanczos", lanczos2, 2, TRUE},
    [DELCORE_METHOD_BILINEAR2] = {"bilinear2", triangle, 1, TRUE},
    [DELCORE_METHOD_SINC] = {"sinc", sinc, 2, TRUE},
    [DELCORE_METHOD_HERMITE] = {"hermite", hermite, 2, TRUE},
    [DELCORE_METHOD_SPLINE] = {"spline", b_spline, 2, TRUE},
    [DELCORE_METHOD_CATROM] = {"catrom", catmull_rom, 2, TRUE},
    [DELCORE_METHOD_MITCHELL] = {"mitchell", mitchell, 2, TRUE},
};

typedef struct {
    gint first, count;
    gdouble weights[MAX_TAPS];
} Taps;

static Taps taps_around(DelcoreMethod method, gdouble centre, gdouble step)
{
    const gint radius = filters[method].radius;

    if (step == 1 || !filters[method].weight)
        return (Taps){(gint)floor(centre + 0.5 + 1e-9), 1, {1}};

    const gdouble reach = filters[method].widens ? ceil(2 * radius * MAX(step, 1)) / 2 : radius;
    Taps taps = {.first = (gint)ceil(centre - reach)};
    gdouble sum = 0;

    for (gint at = taps.first; at <= centre + reach; at++) {
        taps.weights[taps.count] = filters[method].weight(fabs(at - centre) / reach * radius);
        sum += taps.weights[taps.count++];
    }
    for (gint k = 0; k < taps.count; k++)
        taps.weights[k] /= sum;
    return taps;
}

/* Filters are tabulated: a position on sixteenths of a sample is exact, and another may be rounded
 * by 1/128 of a step. @side, -1 or 1, chooses an end of that interval. */
static Taps taps_for(DelcoreMethod method, gint index, gint from, gint to, gint side)
{
    const gdouble step = (gdouble)from / to, centre = (index + 0.5) * step - 0.5;
    const gboolean is_exact = !filters[method].weight || (2 * index + 1) * from * 8 % to == 0;

    return taps_around(method, centre + (is_exact ? 0 : side * MAX(step, 1) / 128), step);
}

static gdouble filter_at(const TestFrame *input, gint c, const Taps *across, const Taps *down)
{
    gdouble sum = 0;

    for (gint j = 0; j < down->count; j++)
        for (gint i = 0; i < across->count; i++)
            sum += down->weights[j] * across->weights[i] *
                   test_frame_get(input, c, across->first + i, down->first + j);
    return sum;
}

static Taps *list_taps(DelcoreMethod method, gint from, gint to)
{
    Taps *taps = g_new0(Taps, 2 * (gsize)to);

    for (gint i = 0; i < 2 * to; i++)
        taps[i] = taps_for(method, i / 2, from, to, i % 2 ? 1 : -1);
    return taps;
}

/* How far the worst sample of @output is from what @method makes of @input. */
static gdouble find_worst_error(const TestFrame *input, const TestFrame *output,
                                DelcoreMethod method)
{
    gdouble worst = 0;

    for (gint c = 0; c < test_frame_count_components(output); c++) {
        const gint width = test_frame_get_width(output, c);
        const gint height = test_frame_get_height(output, c);
        g_autofree Taps *across = list_taps(method, test_frame_get_width(input, c), width);
        g_autofree Taps *down = list_taps(method, test_frame_get_height(input, c), height);

        for (gint i = 0; i < width * height; i++) {
            const gint x = i % width, y = i / width, actual = test_frame_get(output, c, x, y);
            gdouble low = G_MAXDOUBLE, high = -G_MAXDOUBLE;

            for (gint corner = 0; corner < 4; corner++) {
                const gdouble sum =
                    filter_at(input, c, &across[2 * x + corner % 2], &down[2 * y + corner / 2]);
                const gdouble value = CLAMP(sum, 0, 255);

                low = MIN(low, value);
                high = MAX(high, value);
            }
            worst = fmax(worst, fmax(low - actual, actual - high));
        }
    }
    return worst;
}

/* At both edges, and a prime number apart so that they meet many phases. */
static gboolean has_impulse(gint at, gint size, gint component)
{
    return at == 0 || at == size - 1 || at % 17 == 8 + component;
}

/* Bright on dark and dark on bright in turn, with room for the filters' overshoot. */
static TestFrame *new_impulses(const DelcoreVideoInfo *info)
{
    TestFrame *frame = test_frame_new(info, NULL, NULL);

    for (gint c = 0; c < test_frame_count_components(frame); c++) {
        const gint width = test_frame_get_width(frame, c), height = test_frame_get_height(frame, c);

        for (gint i = 0; i < width * height; i++) {
            const gint x = i % width, y = i / width;
            const gint value = has_impulse(x, width, c) && has_impulse(y, height, c) ? 210 : 55;

            test_frame_set(frame, c, x, y, c % 2 ? 255 - value : value);
        }
    }
    return frame;
}

static gdouble scale_and_compare(DelcoreStream *stream, Conversion conversion, DelcoreMethod used,
                                 DelcoreMethod expected)
{
    conversion.settings.method = used;

    g_autoptr(TestFrame) input = new_impulses(&conversion.input);
    g_autoptr(TestFrame) output = convert(stream, &conversion, input);

    return find_worst_error(input, output, expected);
}

static void assert_response(DelcoreStream *stream, DelcoreMethod method, DelcoreVideoInfo input,
                            gint32 width, gint32 height)
{
    const Conversion conversion = conversion_of(input, test_video(input.format, width, height));
    const gdouble error = scale_and_compare(stream, conversion, method, method);

    if (error > (width != input.width && height != input.height ? BOTH_WAYS : ONE_WAY))
        g_error("%s, %s %dx%d to %dx%d: a sample is %.2f from the formula", filters[method].name,
                delcore_format_get_name(input.format), input.width, input.height, width, height,
                error);
}

static void test_impulse_response(gconstpointer data)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_GRAY8, DELCORE_FORMAT_NV12,
                                            DELCORE_FORMAT_I420, DELCORE_FORMAT_YUY2,
                                            DELCORE_FORMAT_BGRA};
    const DelcoreMethod method = *(const DelcoreMethod *)data;
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (gsize i = 0; i < G_N_ELEMENTS(output_sizes); i++) {
        const gint32 size = output_sizes[i];

        for (gsize f = 0; f < G_N_ELEMENTS(formats); f++) {
            assert_response(stream, method, test_video(formats[f], INPUT_SIZE, 4), size, 4);
            assert_response(stream, method, test_video(formats[f], 4, INPUT_SIZE), 4, size);
        }
        if (size % 16 == 0 && size <= 2 * INPUT_SIZE)
            assert_response(stream, method, test_video(DELCORE_FORMAT_NV12, INPUT_SIZE, 30), size,
                            size / 8);
    }
}

/* With room for the filters' overshoot. */
static TestFrame *new_moderate_noise(const DelcoreVideoInfo *info)
{
    TestFrame *frame = noise(info);

    for (gint c = 0; c < test_frame_count_components(frame); c++)
        for (gint y = 0; y < test_frame_get_height(frame, c); y++)
            for (gint x = 0; x < test_frame_get_width(frame, c); x++)
                test_frame_set(frame, c, x, y,
                               test_frame_get(frame, c, x, y) / 2 +
                                   (1 << frame->format->depth[c]) / 4);
    return frame;
}

static Taps exact_taps(DelcoreMethod method, gint index, gint from, gint to)
{
    return taps_around(method, (index + 0.5) * from / to - 0.5, (gdouble)from / to);
}

static void assert_scaled_exactly(const TestFrame *input, const TestFrame *output,
                                  DelcoreMethod method)
{
    for (gint c = 0; c < test_frame_count_components(output); c++) {
        const gint width = test_frame_get_width(output, c),
                   height = test_frame_get_height(output, c);
        const gint gained_bits = (gint)output->format->depth[c] - (gint)input->format->depth[c];

        for (gint i = 0; i < width * height; i++) {
            const Taps across =
                exact_taps(method, i % width, test_frame_get_width(input, c), width);
            const Taps down =
                exact_taps(method, i / width, test_frame_get_height(input, c), height);
            const gdouble exact = ldexp(filter_at(input, c, &across, &down), gained_bits);

            g_assert_cmpfloat_with_epsilon(test_frame_get(output, c, i % width, i / width),
                                           CLAMP(exact, 0, (1 << output->format->depth[c]) - 1), 1);
        }
    }
}

/* Deep pictures get no allowance for tables, and none for rounding between the two directions. */
static void test_deep_scaling_is_within_one_of_the_formula(void)
{
    static const DelcoreFormat pairs[][2] = {{DELCORE_FORMAT_P010_10LE, DELCORE_FORMAT_I420_10LE},
                                             {DELCORE_FORMAT_V210, DELCORE_FORMAT_V210},
                                             {DELCORE_FORMAT_I420_12LE, DELCORE_FORMAT_NV12},
                                             {DELCORE_FORMAT_Y444, DELCORE_FORMAT_Y444_10LE}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    const gsize n = G_N_ELEMENTS(output_sizes);

    for (gsize i = 0; i < G_N_ELEMENTS(methods) * n; i++) {
        const DelcoreFormat *pair = pairs[i % G_N_ELEMENTS(pairs)];
        Conversion conversion =
            conversion_of(test_video(pair[0], INPUT_SIZE, 20),
                          test_video(pair[1], output_sizes[i % n], 6 + 4 * (gint32)(i % 7)));

        conversion.settings.method = methods[i / n];

        g_autoptr(TestFrame) input = new_moderate_noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);

        assert_scaled_exactly(input, output, conversion.settings.method);
    }
}

/* The impulses and the tolerance are sharp enough that no method passes for another. */
static void test_the_methods_are_told_apart(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    const gsize n = G_N_ELEMENTS(methods);

    for (gsize pair = 0; pair < n * n; pair++) {
        gdouble worst = 0;

        for (gsize i = 0; i < G_N_ELEMENTS(output_sizes); i++) {
            const Conversion conversion =
                conversion_of(test_video(DELCORE_FORMAT_GRAY8, INPUT_SIZE, 1),
                              test_video(DELCORE_FORMAT_GRAY8, output_sizes[i], 1));

            worst = fmax(
                worst, scale_and_compare(stream, conversion, methods[pair / n], methods[pair % n]));
        }
        if ((worst <= ONE_WAY) != (pair / n == pair % n))
            g_error("%s is %.2f from the formula of %s", filters[methods[pair / n]].name, worst,
                    filters[methods[pair % n]].name);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autofree char *path = g_strconcat("/scaling/impulses/", filters[methods[i]].name, NULL);

        g_test_add_data_func(path, &methods[i], test_impulse_response);
    }
    g_test_add_func("/scaling/the-methods-are-told-apart", test_the_methods_are_told_apart);
    g_test_add_func("/scaling/deep-is-within-one-of-the-formula",
                    test_deep_scaling_is_within_one_of_the_formula);
    return g_test_run();
}
