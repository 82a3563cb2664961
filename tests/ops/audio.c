/* The audio operations against direct forms in double precision, and against themselves. */
#include "libdelcore/stream/pass.h"
#include "tests/support/op.h"

#include <complex.h>
#include <math.h>

#define RATE 48000.0

typedef struct {
    DelcoreAudioInfo info;
    guint n_taps, n_sections; /* one of them is 0 */
    gdouble taps[DELCORE_MAX_TAPS];
    DelcoreBiquad sections[DELCORE_MAX_SECTIONS];
} Filter;

static gsize frame_size(const Filter *filter)
{
    return filter->info.channels * (filter->info.format == DELCORE_SAMPLE_S16 ? 2 : 4);
}

static DelcoreBiquad design(DelcoreBiquadType type, gdouble frequency, gdouble q, gdouble gain)
{
    DelcoreBiquad section;

    g_assert_true(delcore_biquad_design(&section, type, frequency, q, gain, RATE, NULL));
    return section;
}

static void choose_taps(Filter *filter, GRand *rand, guint n_taps)
{
    filter->n_taps = n_taps;
    for (guint i = 0; i < n_taps; i++)
        filter->taps[i] = g_rand_double_range(rand, -1, 1) / sqrt(n_taps);
}

static Filter random_filter(GRand *rand, gint round)
{
    Filter filter = {.info = {round / 2 % 2, 1 + round / 4 % DELCORE_MAX_CHANNELS}};

    if (round % 2) {
        choose_taps(&filter, rand, round % 7 == 3 ? 1024 : g_rand_int_range(rand, 1, 100));
        return filter;
    }
    filter.n_sections = round % 7 == 0 ? 16 : g_rand_int_range(rand, 1, 7);
    for (guint i = 0; i < filter.n_sections; i++) {
        const DelcoreBiquadType type = g_rand_int_range(rand, i < 2 ? 0 : DELCORE_BIQUAD_NOTCH, 7);
        const gdouble frequency = 20 * pow(1000, g_rand_double(rand));
        const gdouble q = g_rand_double_range(rand, 0.5, 2);

        filter.sections[i] = design(type, frequency, q, g_rand_double_range(rand, -6, 6));
    }
    return filter;
}

static DelcoreOp *make_op(const Filter *filter, GError **error)
{
    if (filter->n_taps)
        return delcore_op_new_fir(&filter->info, filter->taps, filter->n_taps, error);
    return delcore_op_new_biquad(&filter->info, filter->sections, filter->n_sections, error);
}

static void *make_noise(const Filter *filter, GRand *rand, gsize n_frames)
{
    void *input = g_malloc(n_frames * frame_size(filter));

    for (gsize i = 0; i < n_frames * filter->info.channels; i++) {
        if (filter->info.format == DELCORE_SAMPLE_S16)
            ((gint16 *)input)[i] = (gint16)g_rand_int_range(rand, G_MININT16, G_MAXINT16 + 1);
        else
            ((float *)input)[i] = (float)g_rand_double_range(rand, -1, 1);
    }
    return input;
}

static gdouble sample_at(const Filter *filter, const void *input, gsize i)
{
    if (filter->info.format == DELCORE_SAMPLE_S16)
        return ((const gint16 *)input)[i];
    return ((const float *)input)[i];
}

static gboolean try_run(DelcoreStream *stream, DelcoreOp *op, const void *in, void *out, gsize size,
                        GError **error)
{
    const DelcoreFrame input = {.planes = {{.data = (guint8 *)in, .size = size}}};
    const DelcoreFrame output = {.planes = {{.data = out, .size = size}}};

    return delcore_stream_run(stream, op, &input, 1, &output, error);
}

static void run(DelcoreStream *stream, DelcoreOp *op, const void *in, void *out, gsize size)
{
    g_autoptr(GError) error = NULL;

    try_run(stream, op, in, out, size, &error);
    g_assert_no_error(error);
}

/* In one run, or with @rand in runs of any length. */
static void *apply(DelcoreStream *stream, const Filter *filter, const guint8 *input, gsize n_frames,
                   GRand *rand)
{
    g_autoptr(DelcoreOp) op = make_op(filter, NULL);
    const gsize size = frame_size(filter);
    guint8 *result = g_malloc(n_frames * size);

    for (gsize done = 0, n; done < n_frames; done += n) {
        n = rand ? (gsize)g_rand_int_range(rand, 1, g_rand_boolean(rand) ? 9 : 1500) : n_frames;
        n = MIN(n, n_frames - done);
        run(stream, op, input + done * size, result + done * size, n * size);
    }
    return result;
}

static gdouble *reference(const Filter *filter, const void *input, gsize n_frames)
{
    const gsize step = filter->info.channels, n = n_frames * step;
    gdouble *out = g_new0(gdouble, n);

    for (gsize i = 0; i < n; i++) {
        out[i] = filter->n_taps ? 0 : sample_at(filter, input, i);
        for (gsize k = 0; k < filter->n_taps && k * step <= i; k++)
            out[i] += filter->taps[k] * sample_at(filter, input, i - k * step);
    }
    for (gsize run_index = 0; run_index < filter->n_sections * step; run_index++) {
        const DelcoreBiquad *c = &filter->sections[run_index / step];
        gdouble x1 = 0, x2 = 0, y1 = 0, y2 = 0;

        for (gsize i = run_index % step; i < n; i += step) {
            const gdouble x = out[i];

            out[i] = (c->b0 * x + c->b1 * x1 + c->b2 * x2 - c->a1 * y1 - c->a2 * y2) / c->a0;
            x2 = x1, x1 = x, y2 = y1, y1 = out[i];
        }
    }
    return out;
}

/* F32 within -100 dB of full scale; S16 rounded, and saturated. */
static void assert_near(const Filter *filter, const gdouble *expected, const void *actual,
                        gsize first_frame, gsize end_frame)
{
    const gboolean is_s16 = filter->info.format == DELCORE_SAMPLE_S16;

    for (gsize i = first_frame * filter->info.channels; i < end_frame * filter->info.channels; i++)
        g_assert_cmpfloat_with_epsilon(
            sample_at(filter, actual, i),
            is_s16 ? CLAMP(expected[i], G_MININT16, G_MAXINT16) : expected[i], is_s16 ? 0.8 : 1e-5);
}

static void assert_accurate(DelcoreStream *stream, const Filter *filter, GRand *rand, gsize length)
{
    g_autofree void *input = make_noise(filter, rand, length);
    g_autofree void *actual = apply(stream, filter, input, length, NULL);
    g_autofree gdouble *expected = reference(filter, input, length);

    assert_near(filter, expected, actual, 0, length);
}

static void test_accuracy(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gint round = 0; round < 64; round++) {
        const Filter filter = random_filter(rand, round);

        assert_accurate(stream, &filter, rand, 2500);
    }
}

/* The first three defeat a direct form in single precision; the others have real poles, or none. */
static void test_awkward_sections(void)
{
    const DelcoreBiquad sections[] = {
        design(DELCORE_BIQUAD_HIGH_PASS, 5, 0.7, 0),
        design(DELCORE_BIQUAD_NOTCH, 50, 30, 0),
        design(DELCORE_BIQUAD_LOW_SHELF, 20, 0.7, 12),
        design(DELCORE_BIQUAD_LOW_PASS, 23000, 0.7, 0),
        {1, -1, 0, 1, -0.995, 0},
        {0, 0, 3, 4, 0, 0},
        {0.1, 0, 0, -1, -0.2, 0.48},
    };
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        assert_accurate(
            stream, &(Filter){{DELCORE_SAMPLE_F32, 1}, .n_sections = 1, .sections = {sections[i]}},
            rand, 96000);
}

static gdouble gain_at(DelcoreBiquad c, gdouble frequency)
{
    const double complex z = cexp(-2 * G_PI * I * frequency / RATE);

    return cabs((c.b0 + c.b1 * z + c.b2 * z * z) / (c.a0 + c.a1 * z + c.a2 * z * z));
}

static void test_designs(void)
{
    /* With a Q of 2 and a gain of 4: at 0 Hz, at the frequency, and at half the rate. */
    static const gdouble gains[][3] = {{1, 2, 0}, {0, 2, 1}, {0, 1, 0}, {1, 0, 1},
                                       {1, 4, 1}, {4, 2, 1}, {1, 2, 4}};
    /* An edge of the band for that Q, where a peak has half its decibels. */
    const gdouble edge = atan(tan(G_PI * 3000 / RATE) * (1 + sqrt(17)) / 4) * RATE / G_PI;
    const gdouble decibels = 20 * log10(4);

    for (guint type = 0; type < G_N_ELEMENTS(gains); type++) {
        const DelcoreBiquad section = design(type, 3000, 2, decibels);

        g_assert_cmpfloat_with_epsilon(gain_at(section, 0), gains[type][0], 1e-9);
        g_assert_cmpfloat_with_epsilon(gain_at(section, 3000), gains[type][1], 1e-9);
        g_assert_cmpfloat_with_epsilon(gain_at(section, RATE / 2), gains[type][2], 1e-9);
    }
    g_assert_cmpfloat_with_epsilon(gain_at(design(DELCORE_BIQUAD_NOTCH, 3000, 2, 0), edge),
                                   sqrt(0.5), 1e-9);
    g_assert_cmpfloat_with_epsilon(gain_at(design(DELCORE_BIQUAD_PEAK, 3000, 2, decibels), edge), 2,
                                   1e-9);
}

static DelcoreStream *open_stream(DelcoreBackend backend, const char *simd, gint32 tile_width)
{
    return test_stream_open((DelcoreStreamConfig){.backend = backend, .max_tile_width = tile_width},
                            simd);
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (gint round = 0; round < 32; round++) {
        const Filter filter = random_filter(rand, round);
        /* The long ones take several tiles, or with small tiles several jobs. */
        const gsize length = round % 5 == 4 ? 20001 : 2001, size = length * frame_size(&filter);
        g_autofree guint8 *input = make_noise(&filter, rand, length);
        g_autoptr(DelcoreStream) plain = open_stream(DELCORE_BACKEND_CPU, "none", 0);

        /* Any bits at all. */
        for (gsize i = size / 2; i < size / 2 + 600; i++)
            input[i] = g_rand_int_range(rand, 0, 4) ? g_rand_int(rand) : 0xFF;

        g_autofree void *expected = apply(plain, &filter, input, length, NULL);

        for (gint i = 0; i < 4; i++) {
            g_autoptr(DelcoreStream) stream =
                open_stream(i % 2 ? DELCORE_BACKEND_CPU : DELCORE_BACKEND_EMULATOR,
                            g_rand_int_range(rand, 0, 3) ? "native" : "none",
                            g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 20, 700));
            g_autofree void *actual = apply(stream, &filter, input, length, i < 2 ? rand : NULL);
            DelcoreStats stats;

            g_assert_cmpmem(actual, size, expected, size);
            delcore_stream_get_stats(stream, &stats);
            g_assert_cmpuint(stats.fallbacks, ==, 0);
            g_assert_true(i % 2 || stats.jobs >= stats.frames);
        }
    }
}

static void test_new_taps_meet_the_whole_history(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);
    Filter filter = {.info = {DELCORE_SAMPLE_F32, 1}};
    g_autofree float *input = make_noise(&filter, rand, 3000), *actual = g_new(float, 3000);

    choose_taps(&filter, rand, 3);

    g_autoptr(DelcoreOp) op = make_op(&filter, NULL);

    run(stream, op, input, actual, 1500 * sizeof(float));
    choose_taps(&filter, rand, 1024);
    g_assert_true(delcore_op_set_taps(op, filter.taps, filter.n_taps, NULL));
    g_assert_false(delcore_op_set_taps(op, (gdouble[]){1, NAN}, 2, NULL));
    /* Nor does asking for the tail disturb it. */
    run(stream, op, NULL, actual, 1500 * sizeof(float));
    run(stream, op, input + 1500, actual + 1500, 1500 * sizeof(float));

    g_autofree gdouble *expected = reference(&filter, input, 3000);

    assert_near(&filter, expected, actual, 1500, 3000);
}

/* Each kernel finds the history that the one before has kept, and silence before that. */
static void test_long_kernels_come_and_go(void)
{
    static const struct {
        guint n_taps;
        gsize history;
    } steps[] = {{4800, 0}, {DELCORE_MAX_TAPS, 5120}, {30, 8192}, {2000, 1024}};
    const gsize length = 5500, total = G_N_ELEMENTS(steps) * length;

    for (gint32 channels = 1; channels <= 3; channels++) {
        g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
        g_autoptr(GRand) rand = g_rand_new_with_seed(5);
        Filter filter = {{DELCORE_SAMPLE_F32, channels}, .n_taps = 1};
        g_autofree float *input = make_noise(&filter, rand, total),
                         *actual = g_new(float, total *channels);
        g_autoptr(DelcoreOp) op = make_op(&filter, NULL);
        DelcoreStats stats;

        for (gsize s = 0; s < G_N_ELEMENTS(steps); s++) {
            const gsize start = s * length * channels, oldest = start - steps[s].history * channels;

            choose_taps(&filter, rand, steps[s].n_taps);
            g_assert_true(delcore_op_set_taps(op, filter.taps, filter.n_taps, NULL));
            run(stream, op, input + start, actual + start, length * frame_size(&filter));
            for (gsize i = start; i < start + length * channels; i += 37) {
                gdouble expected = 0;

                for (gsize k = 0; k < filter.n_taps && k * channels <= i - oldest; k++)
                    expected += filter.taps[k] * input[i - k * channels];
                g_assert_cmpfloat_with_epsilon(actual[i], expected, 1e-5);
            }
        }
        /* Three channels of the longest do not fit a core. */
        delcore_stream_get_stats(stream, &stats);
        g_assert_cmpuint(stats.fallbacks, ==, channels == 3);
    }
}

static void test_wild_samples_and_long_silence_leave_zeroes(void)
{
    const Filter filter = {{DELCORE_SAMPLE_F32, 1},
                           .n_sections = 1,
                           .sections = {design(DELCORE_BIQUAD_LOW_PASS, 1000, 2, 0)}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    const float input[9000] = {NAN, INFINITY, -3e38f, 1e-40f, [100] = 1};
    g_autofree float *actual = apply(stream, &filter, (const guint8 *)input, 9000, NULL);

    for (gsize i = 0; i < 9000; i++)
        g_assert_true(i < 100 || i > 3000 ? actual[i] == 0 : isfinite(actual[i]));
    g_assert_cmpfloat(actual[110], >, 0.01);
}

static guint n_described;
static void (*describe_tile)(const DelcorePass *pass, DelcoreTileNeeds *tile);

static void count_and_describe(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    n_described++;
    describe_tile(pass, tile);
}

static void test_recurring_lengths_are_planned_once(void)
{
    const Filter filter = {{DELCORE_SAMPLE_F32, 1}, .n_taps = 2, .taps = {0.5, 0.5}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreOp) op = make_op(&filter, NULL);
    float in[500] = {0}, out[500];

    describe_tile = op->pass.describe_tile;
    op->pass.describe_tile = count_and_describe;
    for (gint i = 0; i < 64; i++) {
        n_described = 0;
        g_assert_true(delcore_op_set_taps(op, (gdouble[]){i, 1}, 2, NULL));
        run(stream, op, in, out, (400 + i * 7 % 16) * sizeof(float));
        g_assert_cmpint(n_described > 0, ==, i < 16);
    }
}

static void assert_error(GError **error, const char *words)
{
    test_assert_invalid(*error, words);
    g_clear_error(error);
}

static void test_refusals(void)
{
    static const struct {
        DelcoreBiquad section;
        const char *words;
    } cases[] = {
        {{1, 0, 0, 1, 0, 1}, "section 2 is refused: it is unstable"},
        {{1, 0, 0, 1, -1, 0}, "unstable"},
        {{1, 0, 0, 1, 1.6, 0.5}, "unstable"},
        {{1, 0, 0, -1, 0, 1.5}, "unstable"},
        {{1, 0, 0, 0, 0, 0}, "a0 must not be 0"},
        {{1, NAN, 0, 1, 0, 0}, "finite"},
        {{1e30, 0, 0, 1, 0, 0}, "gain"},
    };
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    Filter filter = {{DELCORE_SAMPLE_F32, 2}, .n_sections = 1, .sections = {{.b0 = 1, .a0 = 1}}};
    g_autoptr(DelcoreOp) op = make_op(&filter, NULL);
    GError *error = NULL;
    float in[4] = {0}, out[4];

    g_assert_false(try_run(stream, op, in, out, 12, &error));
    assert_error(&error, "12 bytes of audio are not whole frames of 8");
    g_assert_false(try_run(stream, op, (guint8 *)in + 1, out, 8, &error));
    assert_error(&error, "multiple of 4");
    g_assert_false(try_run(stream, op, in, out, DELCORE_MAX_AUDIO_SIZE + 8, &error));
    assert_error(&error, "limit");
    filter.n_sections = 2;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        filter.sections[1] = cases[i].section;
        g_assert_null(make_op(&filter, &error));
        assert_error(&error, cases[i].words);
    }
    filter.n_sections = 17;
    g_assert_null(make_op(&filter, &error));
    assert_error(&error, "17 sections");
    filter.n_taps = 8193;
    g_assert_null(make_op(&filter, &error));
    assert_error(&error, "8193 taps");
    filter.info.channels = 9;
    g_assert_null(make_op(&filter, &error));
    assert_error(&error, "1 to 8 channels");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/audio/accuracy", test_accuracy);
    g_test_add_func("/audio/awkward-sections", test_awkward_sections);
    g_test_add_func("/audio/designs", test_designs);
    g_test_add_func("/audio/invariant", test_invariant);
    g_test_add_func("/audio/new-taps-meet-the-whole-history", test_new_taps_meet_the_whole_history);
    g_test_add_func("/audio/long-kernels", test_long_kernels_come_and_go);
    g_test_add_func("/audio/wild-samples-and-long-silence-leave-zeroes",
                    test_wild_samples_and_long_silence_leave_zeroes);
    g_test_add_func("/audio/recurring-lengths-are-planned-once",
                    test_recurring_lengths_are_planned_once);
    g_test_add_func("/audio/refusals", test_refusals);
    return g_test_run();
}
