#include "dsp_kernels/audio/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

#include <string.h>

#define LANES 8
/* Sums that stay in registers, each with its samples. */
#define FIR_VECTORS 6
/* Sections whose states stay in registers together. */
#define GROUP 4

static void copy(void *out, const void *in, int32_t n)
{
    memmove(out, in, n * sizeof(float));
}

static void clean_f32(void *out, const void *in, int32_t n)
{
    if (n < LANES)
        return audio_clean_f32_c(out, in, n);
    FOR_EACH_BLOCK (i, n, LANES) {
        const __m256 samples = _mm256_loadu_ps((const float *)in + i);
        const __m256 sizes = _mm256_andnot_ps(_mm256_set1_ps(-0.0f), samples);
        const __m256 is_kept =
            _mm256_and_ps(_mm256_cmp_ps(sizes, _mm256_set1_ps(AUDIO_QUIETEST), _CMP_GE_OQ),
                          _mm256_cmp_ps(sizes, _mm256_set1_ps(AUDIO_LOUDEST), _CMP_LE_OQ));

        _mm256_storeu_ps((float *)out + i, _mm256_and_ps(samples, is_kept));
    }
}

static void from_s16(void *out, const void *in, int32_t n)
{
    if (n < LANES)
        return audio_from_s16_c(out, in, n);
    FOR_EACH_BLOCK (i, n, LANES) {
        const __m256i samples = _mm256_cvtepi16_epi32(load16((const int16_t *)in + i));

        _mm256_storeu_ps((float *)out + i, _mm256_cvtepi32_ps(samples));
    }
}

static void to_s16(void *out, const void *in, int32_t n)
{
    if (n < LANES)
        return audio_to_s16_c(out, in, n);
    FOR_EACH_BLOCK (i, n, LANES) {
        const __m256 raised =
            _mm256_max_ps(_mm256_loadu_ps((const float *)in + i), _mm256_set1_ps(INT16_MIN));
        const __m256i whole = _mm256_cvtps_epi32(_mm256_min_ps(raised, _mm256_set1_ps(INT16_MAX)));

        store16((int16_t *)out + i,
                _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
    }
}

/* Makes @n_vectors of output, AUDIO_TAP_STEP frames apart, with one load of samples for each tap.
 */
ALWAYS_INLINE void fir_vectors(float *out, const float *in, const float *taps, intptr_t n_taps,
                               intptr_t channels, int n_vectors)
{
    const intptr_t step = AUDIO_TAP_STEP * channels;
    __m256 sums[FIR_VECTORS] = {0}, samples[FIR_VECTORS];

    for (intptr_t phase = 0; phase < AUDIO_TAP_STEP && phase < n_taps; phase++) {
#pragma GCC unroll 8
        for (int v = 1; v < n_vectors; v++)
            samples[v] = _mm256_loadu_ps(in - phase * channels + v * step);
        for (intptr_t k = phase; k < n_taps;) {
            /* The vectors take turns in the registers, so that none has to move. */
#pragma GCC unroll 8
            for (int turn = n_vectors; turn > 0; turn--, k += AUDIO_TAP_STEP) {
                if (k >= n_taps)
                    break;
                samples[turn % n_vectors] = _mm256_loadu_ps(in - k * channels);
#pragma GCC unroll 8
                for (int v = 0; v < n_vectors; v++)
                    sums[v] += taps[k] * samples[(turn + v) % n_vectors];
            }
        }
    }
#pragma GCC unroll 8
    for (int v = 0; v < n_vectors; v++)
        _mm256_storeu_ps(out + v * step, sums[v]);
}

static void fir(float *out, const float *in, const float *taps, int32_t n_taps, int32_t channels,
                int32_t n)
{
    const int32_t step = AUDIO_TAP_STEP * channels;

    if (n >= FIR_VECTORS * step) {
        FOR_EACH_BLOCK (i, n, FIR_VECTORS * step)
            for (intptr_t k = i; k < i + step; k += LANES)
                fir_vectors(out + k, in + k, taps, n_taps, channels, FIR_VECTORS);
    } else if (n >= LANES) {
        FOR_EACH_BLOCK (i, n, LANES)
            fir_vectors(out + i, in + i, taps, n_taps, channels, 1);
    } else {
        audio_fir_c(out, in, taps, n_taps, channels, n);
    }
}

ALWAYS_INLINE __m256i mask_of(int32_t channels)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(channels),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* A lane for each channel. Masked moves are slow on some processors. */
ALWAYS_INLINE __m256 load_frame(const float *from, int32_t channels)
{
    if (channels == 1)
        return _mm256_set1_ps(*from);
    if (channels == 2)
        return _mm256_castsi256_ps(_mm256_broadcastq_epi64(_mm_loadu_si64(from)));
    return _mm256_maskload_ps(from, mask_of(channels));
}

ALWAYS_INLINE void store_frame(float *to, __m256 frame, int32_t channels)
{
    if (channels == 1)
        *to = frame[0];
    else if (channels == 2)
        _mm_storeu_si64(to, _mm_castps_si128(_mm256_castps256_ps128(frame)));
    else
        _mm256_maskstore_ps(to, mask_of(channels), frame);
}

/* Each section waits for its own last step, so several together cost little more than one. */
ALWAYS_INLINE void run_group(float *out, const float *in, const float *sections, int n_sections,
                             float *state, int32_t channels, int32_t n)
{
    __m256 band[GROUP], low[GROUP], c[GROUP][SECTION_SIZE];

#pragma GCC unroll 4
    for (int s = 0; s < n_sections; s++) {
        band[s] = load_frame(state + 2 * s * channels, channels);
        low[s] = load_frame(state + (2 * s + 1) * channels, channels);
        for (int k = 0; k < SECTION_SIZE; k++)
            c[s][k] = _mm256_set1_ps(sections[s * SECTION_SIZE + k]);
    }
    for (intptr_t i = 0; i < n; i++) {
        __m256 frame = load_frame(in + i * channels, channels);

#pragma GCC unroll 4
        for (int s = 0; s < n_sections; s++) {
            const __m256 rest = frame - low[s];

            frame = c[s][SECTION_REST_GAIN] * rest +
                    (c[s][SECTION_BAND_GAIN] * band[s] + c[s][SECTION_LOW_GAIN] * low[s]);
            low[s] += c[s][SECTION_COUPLING] * band[s] + c[s][SECTION_LEAK] * rest;
            band[s] = (band[s] + AUDIO_BIAS) + c[s][SECTION_DAMPING] * band[s] +
                      c[s][SECTION_COUPLING] * rest;
        }
        store_frame(out + i * channels, frame, channels);
    }
#pragma GCC unroll 4
    for (int s = 0; s < n_sections; s++) {
        store_frame(state + 2 * s * channels, band[s], channels);
        store_frame(state + (2 * s + 1) * channels, low[s], channels);
    }
}

ALWAYS_INLINE void run_groups(float *out, const float *in, const float *sections,
                              int32_t n_sections, float *state, int32_t channels, int32_t n)
{
    for (int32_t s = 0; s < n_sections; s += GROUP, in = out) {
        const float *group = sections + s * SECTION_SIZE;
        float *group_state = state + 2 * s * channels;

        if (n_sections - s == 1)
            run_group(out, in, group, 1, group_state, channels, n);
        else if (n_sections - s == 2)
            run_group(out, in, group, 2, group_state, channels, n);
        else if (n_sections - s == 3)
            run_group(out, in, group, 3, group_state, channels, n);
        else
            run_group(out, in, group, GROUP, group_state, channels, n);
    }
}

static void cascade(float *out, const float *in, const float *sections, int32_t n_sections,
                    float *state, int32_t channels, int32_t n)
{
    if (channels == 1)
        run_groups(out, in, sections, n_sections, state, 1, n);
    else if (channels == 2)
        run_groups(out, in, sections, n_sections, state, 2, n);
    else
        run_groups(out, in, sections, n_sections, state, channels, n);
}

void audio_rows_use_simd(AudioRows *rows)
{
    *rows = (AudioRows){copy, clean_f32, from_s16, to_s16, fir, cascade};
}
