/* The neighbourhood filters against their textbook definitions, and the invariant. */
#include "tests/support/op.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    BLUR,
    MEDIAN,
    EDGE,
    CONVOLVE,
} Kind;

typedef struct {
    Kind kind;
    DelcoreVideoInfo info;
    DelcoreBlurSettings blur;
    DelcoreMedianSettings median;
    DelcoreEdgeSettings edge;
    DelcoreConvolveSettings convolve;
} Filter;

static const char *const kind_names[] = {"blur", "median", "edge", "convolve"};

static DelcoreOp *try_op(const Filter *filter, GError **error)
{
    switch (filter->kind) {
    case BLUR:
        return delcore_op_new_blur(&filter->info, &filter->blur, error);
    case MEDIAN:
        return delcore_op_new_median(&filter->info, &filter->median, error);
    case EDGE:
        return delcore_op_new_edge(&filter->info, &filter->edge, error);
    default:
        return delcore_op_new_convolve(&filter->info, &filter->convolve, error);
    }
}

static DelcoreOp *make_op(gconstpointer filter)
{
    g_autoptr(GError) error = NULL;
    DelcoreOp *op = try_op(filter, &error);

    g_assert_no_error(error);
    return op;
}

static TestFrame *run_filter(const Filter *filter, DelcoreBackend backend, const TestFrame *input)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(backend);
    g_autoptr(DelcoreOp) op = make_op(filter);

    return test_run_op(stream, op, input, &filter->info);
}

static DelcoreConvolveSettings random_kernel(GRand *rand)
{
    const gboolean is_whole = g_rand_boolean(rand);
    DelcoreConvolveSettings settings = {.width = 1 + 2 * g_rand_int_range(rand, 0, 4)};

    settings.height = 1 + 2 * g_rand_int_range(rand, 0, 4);
    for (gint i = 0; i < settings.width * settings.height; i++)
        settings.kernel[i] =
            is_whole ? g_rand_int_range(rand, -3, 4) : g_rand_double_range(rand, -4, 4);
    settings.divisor = g_rand_int_range(rand, 1, 20) * (g_rand_boolean(rand) ? 1 : -1);
    settings.bias = g_rand_int_range(rand, -60, 200);
    return settings;
}

static Filter random_filter(GRand *rand, Kind kind, gint longest)
{
    static const DelcoreMedianSize sizes[] = {DELCORE_MEDIAN_5, DELCORE_MEDIAN_9,
                                              DELCORE_MEDIAN_25};
    Filter filter = {kind, test_random_video_info(rand, longest), .convolve = random_kernel(rand)};
    const gdouble widest = g_rand_int_range(rand, 0, 3) ? 3 : 20;

    filter.blur.sigma = g_rand_double_range(rand, -widest, widest);
    filter.median.size = sizes[g_rand_int_range(rand, 0, 3)];
    filter.median.luma_only = g_rand_boolean(rand);
    filter.edge.threshold = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 1, 256);
    return filter;
}

/* One component of a picture, as the definitions see it. */
typedef struct {
    const TestFrame *frame;
    gint component;
    gint width, height;
    gboolean is_chroma;
    gint black, white;
} Samples;

static gint at(const Samples *in, gint x, gint y)
{
    return test_frame_get(in->frame, in->component, x, y);
}

/* Filters @n values that lie @step apart, with a Gaussian that is not cut short. */
static void blur_line(gdouble *values, gint n, gint step, gdouble sigma)
{
    const gint reach = (gint)ceil(6 * fabs(sigma));
    g_autofree gdouble *sums = g_new0(gdouble, n);
    gdouble total = 0;

    for (gint k = -reach; k <= reach; k++) {
        const gdouble weight = k ? exp(-k * k / (2 * sigma * sigma)) : 1;

        total += weight;
        for (gint i = 0; i < n; i++)
            sums[i] += weight * values[CLAMP(i + k, 0, n - 1) * step];
    }
    for (gint i = 0; i < n; i++)
        values[i * step] = sigma < 0 ? 2 * values[i * step] - sums[i] / total : sums[i] / total;
}

static void blur_plane(gdouble *values, const Samples *in, gdouble sigma)
{
    const GstVideoFormatInfo *format = in->frame->format;

    for (gint y = 0; y < in->height; y++)
        blur_line(values + y * in->width, in->width, 1,
                  sigma / (1 << format->w_sub[in->component]));
    for (gint x = 0; x < in->width; x++)
        blur_line(values + x, in->height, in->width, sigma / (1 << format->h_sub[in->component]));
}

static int compare_ints(const void *a, const void *b)
{
    return *(const gint *)a - *(const gint *)b;
}

static gdouble median_at(const Samples *in, const DelcoreMedianSettings *settings, gint x, gint y)
{
    const gint reach = settings->size == DELCORE_MEDIAN_25 ? 2 : 1;
    gint values[25], n = 0;

    if (in->is_chroma && settings->luma_only)
        return at(in, x, y);
    for (gint down = -reach; down <= reach; down++)
        for (gint across = -reach; across <= reach; across++)
            if (settings->size != DELCORE_MEDIAN_5 || !across || !down)
                values[n++] = at(in, x + across, y + down);
    qsort(values, n, sizeof *values, compare_ints);
    n /= 2;
    return values[n];
}

static gdouble edge_at(const Samples *in, guint threshold, gint x, gint y)
{
    gdouble across = 0, down = 0;

    if (in->is_chroma)
        return 128;
    for (gint k = -1; k <= 1; k++) {
        across += (k ? 1 : 2) * (at(in, x + 1, y + k) - at(in, x - 1, y + k));
        down += (k ? 1 : 2) * (at(in, x + k, y + 1) - at(in, x + k, y - 1));
    }

    const gdouble magnitude = round(hypot(across, down));

    if (threshold)
        return magnitude * 255 / (in->white - in->black) >= threshold ? in->white : in->black;
    return MIN(in->black + magnitude, in->white);
}

static gdouble convolution_at(const Samples *in, const DelcoreConvolveSettings *settings, gint x,
                              gint y)
{
    const gint zero = in->is_chroma ? 128 : in->black;
    const gint left = x - settings->width / 2, top = y - settings->height / 2;
    gdouble sum = 0;

    for (gint i = 0; i < settings->width * settings->height; i++)
        sum += settings->kernel[i] *
               (at(in, left + i % settings->width, top + i / settings->width) - zero);
    return zero + sum / settings->divisor +
           (in->is_chroma ? 0 : settings->bias * (in->white - in->black) / 255);
}

static gdouble *find_expected(const Filter *filter, const Samples *in)
{
    gdouble *values = g_new(gdouble, (gsize)in->width * in->height);

    for (gint i = 0; i < in->width * in->height; i++) {
        const gint x = i % in->width, y = i / in->width;

        if (filter->kind == BLUR || in->component == 3)
            values[i] = at(in, x, y);
        else if (filter->kind == MEDIAN)
            values[i] = median_at(in, &filter->median, x, y);
        else if (filter->kind == EDGE)
            values[i] = edge_at(in, filter->edge.threshold, x, y);
        else
            values[i] = convolution_at(in, &filter->convolve, x, y);
    }
    if (filter->kind == BLUR)
        blur_plane(values, in, filter->blur.sigma);
    return values;
}

/* Returns the largest distance from the definition's unrounded values. */
static gdouble check_filter(const Filter *filter, const TestFrame *input, gdouble tolerance)
{
    g_autoptr(TestFrame) output = run_filter(filter, DELCORE_BACKEND_CPU, input);
    const gboolean is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(input->format);
    const gboolean is_limited = is_yuv && filter->info.range != DELCORE_RANGE_FULL;
    gdouble worst = 0;

    for (gint c = 0; c < test_frame_count_components(input); c++) {
        const Samples in = {input,
                            c,
                            test_frame_get_width(input, c),
                            test_frame_get_height(input, c),
                            is_yuv && (c == 1 || c == 2),
                            is_limited ? 16 : 0,
                            is_limited ? 235 : 255};
        g_autofree gdouble *expected = find_expected(filter, &in);

        for (gint i = 0; i < in.width * in.height; i++) {
            const gint actual = test_frame_get(output, c, i % in.width, i / in.width);

            worst = MAX(worst, fabs(actual - CLAMP(expected[i], 0, 255)));
            if (worst > tolerance)
                g_error("%s (sigma %g) of %s %dx%d: component %d has %d at %d,%d, not %g",
                        kind_names[filter->kind], filter->blur.sigma,
                        delcore_format_get_name(filter->info.format), filter->info.width,
                        filter->info.height, c, actual, i % in.width, i / in.width, expected[i]);
        }
    }
    return worst;
}

static void test_definition(gconstpointer data)
{
    const Kind kind = GPOINTER_TO_INT(data);
    g_autoptr(GRand) rand = g_rand_new_with_seed(kind);
    gdouble worst = 0;

    for (gint i = 0; i < 6 * TEST_N_FORMATS; i++) {
        Filter filter = random_filter(rand, kind, 80);

        filter.info.format = i % TEST_N_FORMATS;
        if (filter.info.format == DELCORE_FORMAT_RGB16)
            continue;

        g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

        (g_rand_boolean(rand) ? test_frame_fill_with_noise : test_frame_fill_with_scene)(input, i);
        worst = fmax(worst, check_filter(&filter, input, kind == MEDIAN || kind == EDGE ? 0 : 1));
    }
    g_test_message("largest error: %.3f", worst);
}

/* A median only picks samples, so its definition holds for fields of 5 and 6 bits too. */
static void test_rgb16_median(void)
{
    const Filter filter = {MEDIAN,
                           {.format = DELCORE_FORMAT_RGB16, .width = 67, .height = 9},
                           .median = {.size = DELCORE_MEDIAN_9}};
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

    test_frame_fill_with_noise(input, 1);
    check_filter(&filter, input, 0);
}

/* A lone square shows a Gaussian's lost tail, and a chequerboard the largest sharpened values. */
static void test_hardest_blurs(void)
{
    static const gdouble sigmas[] = {0, 1e-300, 0.1, 0.3, 0.5, 1.2, 5.4, 5.6, 5.9, 6.1, 20};
    Filter filter = {BLUR, .info = {.format = DELCORE_FORMAT_GRAY8, .width = 150, .height = 150}};
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

    for (gsize i = 0; i < 4 * G_N_ELEMENTS(sigmas); i++) {
        const gdouble sigma = sigmas[i / 4];

        for (gint y = 0; y < 150; y++)
            for (gint x = 0; x < 150; x++)
                test_frame_set(
                    input, 0, x, y,
                    255 * (i & 2 ? (x ^ y) & 1 : MAX(abs(x - 75), abs(y - 75)) > 3 * sigma));
        filter.blur.sigma = i & 1 ? -sigma : sigma;
        check_filter(&filter, input, 1);
    }
}

static void test_flat_stays_flat(void)
{
    static const gdouble sigmas[] = {0.05, 0.7, 1.2, 3, 5.9, 20, -0.7, -5, -20};
    Filter filter = {BLUR, .info = {.format = DELCORE_FORMAT_GRAY8, .width = 1, .height = 1}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(sigmas); i++) {
        filter.blur.sigma = sigmas[i];

        g_autoptr(DelcoreOp) op = make_op(&filter);

        for (gint level = 0; level < 256; level++) {
            test_frame_set(input, 0, 0, 0, level);

            g_autoptr(TestFrame) output = test_run_op(stream, op, input, &filter.info);

            g_assert_cmpint(test_frame_get(output, 0, 0, 0), ==, level);
        }
    }
}

/* A network that is right for all zeroes and ones is right for anything, and after sorting, a
 * column of them is just its count of ones. */
static void test_every_median25(void)
{
    const Filter filter = {MEDIAN,
                           {.format = DELCORE_FORMAT_GRAY8, .width = 5 * 216, .height = 5 * 36},
                           .median = {.size = DELCORE_MEDIAN_25}};
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);
    gint ones[216 * 36] = {0};

    for (gint i = 0; i < 216 * 36; i++) {
        for (gint x = 0, counts = i; x < 5; x++, counts /= 6) {
            ones[i] += counts % 6;
            for (gint y = 0; y < 5; y++)
                test_frame_set(input, 0, i % 216 * 5 + x, i / 216 * 5 + y, y < counts % 6);
        }
    }

    g_autoptr(TestFrame) output = run_filter(&filter, DELCORE_BACKEND_CPU, input);

    for (gint i = 0; i < 216 * 36; i++)
        g_assert_cmpint(test_frame_get(output, 0, i % 216 * 5 + 2, i / 216 * 5 + 2), ==,
                        ones[i] > 12);
}

static void test_extreme_kernels(void)
{
    static const gdouble weights[] = {0, 1024, -1024, 1, -1, 1.0 / 32, 1.0 / 32.01, 1e-9};
    Filter filter = {CONVOLVE,
                     {.format = DELCORE_FORMAT_NV12, .width = 70, .height = 20},
                     .convolve = {.width = 7, .height = 7, .divisor = 1}};
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

    test_frame_fill_with_scene(input, 1);
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(weights); i++) {
        for (gint k = 0; k < 49; k++)
            filter.convolve.kernel[k] = weights[i / 2];
        filter.convolve.bias = i & 1 ? 255 : -255;
        check_filter(&filter, input, 0.51);
    }
}

static void check_invariant(const Filter *filter, GRand *rand)
{
    g_autofree char *description = g_strdup_printf(
        "%s (sigma %g) of %s %dx%d", kind_names[filter->kind], filter->blur.sigma,
        delcore_format_get_name(filter->info.format), filter->info.width, filter->info.height);
    const TestCase test = {description,   1, {filter->info}, filter->info, .make_op = make_op,
                           .data = filter};

    test_check_invariant(&test, rand);
}

static void test_invariant(gconstpointer data)
{
    const Kind kind = GPOINTER_TO_INT(data);
    g_autoptr(GRand) rand = g_rand_new_with_seed(10 + kind);

    for (gint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        Filter filter = random_filter(rand, kind, 150);

        filter.info.format = i % TEST_N_FORMATS;
        check_invariant(&filter, rand);
    }
}

/* The widest halos of one pass and of two, on the format that needs most room. */
static void test_wide_blurs_fit_the_dsp(void)
{
    static const gdouble sigmas[] = {5.9, -20};
    Filter filter = {BLUR, .info = {.format = DELCORE_FORMAT_AYUV, .width = 400, .height = 300}};
    g_autoptr(TestFrame) input = test_frame_new(&filter.info, NULL, NULL);

    test_frame_fill_with_noise(input, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(sigmas); i++) {
        filter.blur.sigma = sigmas[i];

        g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
        g_autoptr(DelcoreOp) op = make_op(&filter);
        g_autoptr(TestFrame) actual = test_run_op(stream, op, input, &filter.info);
        g_autoptr(TestFrame) expected = run_filter(&filter, DELCORE_BACKEND_CPU, input);
        DelcoreStats stats;

        delcore_stream_get_stats(stream, &stats);
        g_assert_cmpuint(stats.jobs, >, 0);
        g_assert_cmpuint(stats.fallbacks, ==, 0);
        g_assert_cmpuint(stats.dma_bytes, <, 16 * input->size);
        test_frame_assert_identical(expected, actual, "a wide blur");
    }
}

static void test_refusals(void)
{
    static const struct {
        Filter filter;
        const char *words;
    } cases[] = {
        {{BLUR, .blur = {.sigma = 20.5}}, "sigma is 20.5"},
        {{BLUR, .blur = {.sigma = NAN}}, "sigma is nan"},
        {{MEDIAN, .median = {.size = 7}}, "size is 7"},
        {{EDGE, .edge = {.threshold = 256}}, "threshold is 256"},
        {{CONVOLVE, .convolve = {.width = 2, .height = 3}}, "kernel is 2x3"},
        {{CONVOLVE, .convolve = {.width = 1, .height = 9}}, "kernel is 1x9"},
        {{CONVOLVE, .convolve = {.width = 1, .height = 1, .bias = 256}}, "bias is 256"},
        {{CONVOLVE, .convolve = {.width = 3, .height = 1, .kernel = {1, NAN}}}, "number 2 of"},
        {{CONVOLVE, .convolve = {.width = 1, .height = 1, .kernel = {2}, .divisor = 0.001}},
         "is 2 and the divisor 0.001"},
    };

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        Filter filter = cases[i / 2].filter;
        g_autoptr(GError) error = NULL;

        filter.info.width = filter.info.height = i & 1 ? 8193 : 16;
        g_assert_null(try_op(&filter, &error));
        test_assert_invalid(error, i & 1 ? "8193x8193" : cases[i / 2].words);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (Kind kind = BLUR; kind <= CONVOLVE; kind++) {
        g_autofree char *definition = g_strdup_printf("/%s/definition", kind_names[kind]);
        g_autofree char *invariant = g_strdup_printf("/%s/invariant", kind_names[kind]);

        g_test_add_data_func(definition, GINT_TO_POINTER(kind), test_definition);
        g_test_add_data_func(invariant, GINT_TO_POINTER(kind), test_invariant);
    }
    g_test_add_func("/blur/flat-stays-flat", test_flat_stays_flat);
    g_test_add_func("/blur/hardest", test_hardest_blurs);
    g_test_add_func("/blur/wide-ones-fit-the-dsp", test_wide_blurs_fit_the_dsp);
    g_test_add_func("/median/rgb16", test_rgb16_median);
    g_test_add_func("/median/every-input-of-25", test_every_median25);
    g_test_add_func("/convolve/extreme-kernels", test_extreme_kernels);
    g_test_add_func("/filter/refusals", test_refusals);
    return g_test_run();
}
