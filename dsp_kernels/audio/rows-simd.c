/* Where a processor flushed a denormal, which takes freakishly small weights or samples, the
 * portable row does the work again. */
#include "dsp_kernels/audio/channels.h"
#include "dsp_kernels/audio/rows.h"
#include "dsp_kernels/runtime/arithmetic.h"

#include <string.h>

/* Sums that stay in registers, each with its samples. */
#define FIR_VECTORS 6
/* Sections whose states stay in registers together. */
#define GROUP 4

static void copy(void *out, const void *in, int32_t n)
{
    memmove(out, in, n * sizeof(float));
}

/* Sizes are in the same order as their bits, and what is not a number comes last. */
static void clean_f32(void *out, const void *in, int32_t n)
{
    const Ints quietest = (Ints)floats_splat(AUDIO_QUIETEST);
    const Ints loudest = (Ints)floats_splat(AUDIO_LOUDEST);

    if (n < INT_LANES)
        return audio_clean_f32_c(out, in, n);
    FOR_EACH_BLOCK (i, n, INT_LANES) {
        const Ints samples = (Ints)floats_load((const float *)in + i), sizes = samples & INT32_MAX;

        floats_store((float *)out + i,
                     (Floats)(samples & ~((sizes < quietest) | (sizes > loudest))));
    }
}

static void from_s16(void *out, const void *in, int32_t n)
{
    if (n < INT_LANES)
        return audio_from_s16_c(out, in, n);
    FOR_EACH_BLOCK (i, n, INT_LANES)
        floats_store((float *)out + i, floats_load_words((const int16_t *)in + i));
}

static void to_s16(void *out, const void *in, int32_t n)
{
    if (n < INT_LANES)
        return audio_to_s16_c(out, in, n);
    FOR_EACH_BLOCK (i, n, INT_LANES) {
        const Floats raised =
            floats_at_least(floats_load((const float *)in + i), floats_splat(INT16_MIN));

        floats_store_words((int16_t *)out + i, floats_min(raised, floats_splat(INT16_MAX)));
    }
}

/* Makes @n_vectors of output, AUDIO_TAP_STEP frames apart, with one load of samples for each tap.
 */
ALWAYS_INLINE void fir_vectors(float *out, const float *in, const float *taps, intptr_t n_taps,
                               intptr_t channels, int n_vectors)
{
    const intptr_t step = AUDIO_TAP_STEP * channels;
    Floats sums[FIR_VECTORS] = {0}, samples[FIR_VECTORS];

    for (intptr_t phase = 0; phase < AUDIO_TAP_STEP && phase < n_taps; phase++) {
#pragma GCC unroll 8
        for (int v = 1; v < n_vectors; v++)
            samples[v] = floats_load(in - phase * channels + v * step);
        for (intptr_t k = phase; k < n_taps;) {
            /* The vectors take turns in the registers, so that none has to move. */
#pragma GCC unroll 8
            for (int turn = n_vectors; turn > 0; turn--, k += AUDIO_TAP_STEP) {
                if (k >= n_taps)
                    break;
                samples[turn % n_vectors] = floats_load(in - k * channels);
#pragma GCC unroll 8
                for (int v = 0; v < n_vectors; v++)
                    sums[v] = floats_add_product(sums[v], floats_splat(taps[k]),
                                                 samples[(turn + v) % n_vectors]);
            }
        }
    }
#pragma GCC unroll 8
    for (int v = 0; v < n_vectors; v++)
        floats_store(out + v * step, sums[v]);
}

static void fir(float *out, const float *in, const float *taps, int32_t n_taps, int32_t channels,
                int32_t n)
{
    const int32_t step = AUDIO_TAP_STEP * channels;

    floats_start_watch();
    if (n >= FIR_VECTORS * step) {
        FOR_EACH_BLOCK (i, n, FIR_VECTORS * step)
            for (intptr_t k = i; k < i + step; k += INT_LANES)
                fir_vectors(out + k, in + k, taps, n_taps, channels, FIR_VECTORS);
    } else if (n >= INT_LANES) {
        FOR_EACH_BLOCK (i, n, INT_LANES)
            fir_vectors(out + i, in + i, taps, n_taps, channels, 1);
    }
    if (n < INT_LANES || !floats_were_exact())
        audio_fir_c(out, in, taps, n_taps, channels, n);
}

/* The sum of two products. */
ALWAYS_INLINE Channels weigh(Channels a, Channels weight_of_a, Channels b, Channels weight_of_b)
{
    return channels_add_product(channels_multiply(a, weight_of_a), b, weight_of_b);
}

/* Filters @count of the channels. Each section waits for its own last step, so several together
 * cost little more than one. */
ALWAYS_INLINE void run_group(float *out, const float *in, const float *sections, int n_sections,
                             float *state, int32_t channels, int32_t count, int32_t n)
{
    const Channels bias = channels_splat(AUDIO_BIAS);
    Channels band[GROUP], low[GROUP], c[GROUP][SECTION_SIZE];

#pragma GCC unroll 4
    for (int s = 0; s < n_sections; s++) {
        band[s] = channels_load(state + 2 * s * channels, count);
        low[s] = channels_load(state + (2 * s + 1) * channels, count);
        for (int k = 0; k < SECTION_SIZE; k++)
            c[s][k] = channels_splat(sections[s * SECTION_SIZE + k]);
    }
    for (intptr_t i = 0; i < n; i++) {
        Channels frame = channels_load(in + i * channels, count);

#pragma GCC unroll 4
        for (int s = 0; s < n_sections; s++) {
            const Channels rest = channels_subtract(frame, low[s]);
            const Channels biased = channels_add(band[s], bias);

            frame = channels_add_product(
                weigh(band[s], c[s][SECTION_BAND_GAIN], low[s], c[s][SECTION_LOW_GAIN]), rest,
                c[s][SECTION_REST_GAIN]);
            low[s] = channels_add(low[s],
                                  weigh(band[s], c[s][SECTION_COUPLING], rest, c[s][SECTION_LEAK]));
            band[s] =
                channels_add_product(channels_add_product(biased, band[s], c[s][SECTION_DAMPING]),
                                     rest, c[s][SECTION_COUPLING]);
        }
        channels_store(out + i * channels, frame, count);
    }
#pragma GCC unroll 4
    for (int s = 0; s < n_sections; s++) {
        channels_store(state + 2 * s * channels, band[s], count);
        channels_store(state + (2 * s + 1) * channels, low[s], count);
    }
}

ALWAYS_INLINE void run_groups(float *out, const float *in, const float *sections,
                              int32_t n_sections, float *state, int32_t channels, int32_t count,
                              int32_t n)
{
    for (int32_t s = 0; s < n_sections; s += GROUP, in = out) {
        const float *group = sections + s * SECTION_SIZE;
        float *group_state = state + 2 * s * channels;

        if (n_sections - s == 1)
            run_group(out, in, group, 1, group_state, channels, count, n);
        else if (n_sections - s == 2)
            run_group(out, in, group, 2, group_state, channels, count, n);
        else if (n_sections - s == 3)
            run_group(out, in, group, 3, group_state, channels, count, n);
        else
            run_group(out, in, group, GROUP, group_state, channels, count, n);
    }
}

static void cascade(float *out, const float *in, const float *sections, int32_t n_sections,
                    float *state, int32_t channels, int32_t n)
{
    const size_t state_size = sizeof *state * 2 * n_sections * channels;
    float old_state[2 * AUDIO_MAX_SECTIONS * AUDIO_MAX_CHANNELS];

    memcpy(old_state, state, state_size);
    floats_start_watch();
    for (int32_t first = 0; first < channels; first += CHANNEL_LANES) {
        const int32_t count = min32(channels - first, CHANNEL_LANES);

        if (count == 1)
            run_groups(out + first, in + first, sections, n_sections, state + first, channels, 1,
                       n);
        else if (count == 2 || CHANNEL_LANES == 2)
            run_groups(out + first, in + first, sections, n_sections, state + first, channels, 2,
                       n);
        else
            run_groups(out + first, in + first, sections, n_sections, state + first, channels,
                       count, n);
    }
    if (!floats_were_exact()) {
        memcpy(state, old_state, state_size);
        audio_cascade_c(out, in, sections, n_sections, state, channels, n);
    }
}

void audio_rows_use_simd(AudioRows *rows)
{
    *rows = (AudioRows){copy, clean_f32, from_s16, to_s16, fir, cascade};
}
