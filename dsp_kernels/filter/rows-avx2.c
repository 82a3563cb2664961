#include "dsp_kernels/filter/networks.h"
#include "dsp_kernels/filter/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

#include <string.h>

static void widen(int16_t *out, const uint8_t *in, int32_t shift, int32_t n)
{
    const __m256i factor = _mm256_set1_epi16((int16_t)(1 << shift));

    if (n < 16)
        return filter_widen_c(out, in, shift, n);
#pragma GCC unroll 4
    for (intptr_t i = 0; i < n - 16; i += 16)
        store32(out + i, _mm256_mullo_epi16(_mm256_cvtepu8_epi16(load16(in + i)), factor));
    store32(out + n - 16, _mm256_mullo_epi16(_mm256_cvtepu8_epi16(load16(in + n - 16)), factor));
}

ALWAYS_INLINE __m256i pack_bytes(__m256i first, __m256i second)
{
    return swap_middle_quarters(_mm256_packus_epi16(first, second));
}

/* Smooths @n_vectors times 16 samples from @i on: down @rows, or without those across @in. */
ALWAYS_INLINE void smooth_block(__m256i *totals, int n_vectors, const int16_t *in, intptr_t step,
                                const int16_t *const *rows, const FilterSmoothing *smoothing,
                                intptr_t i)
{
    const __m256i offset = _mm256_set1_epi16((int16_t)smoothing->offset);
    __m256i weight = _mm256_set1_epi16((int16_t)smoothing->weights[0]);

#pragma GCC unroll 8
    for (int v = 0; v < n_vectors; v++)
        totals[v] = _mm256_add_epi16(offset, _mm256_mulhi_epu16(load32(in + i + 16 * v), weight));
    for (intptr_t k = 1; k <= smoothing->radius; k++) {
        const int16_t *before = (rows ? rows[-k] : in - k * step) + i;
        const int16_t *after = (rows ? rows[k] : in + k * step) + i;

        weight = _mm256_set1_epi16((int16_t)smoothing->weights[k]);
#pragma GCC unroll 8
        for (int v = 0; v < n_vectors; v++) {
            const __m256i pair = _mm256_add_epi16(load32(before + 16 * v), load32(after + 16 * v));

            totals[v] = _mm256_add_epi16(totals[v], _mm256_mulhi_epu16(pair, weight));
        }
    }
}

/* These and the sums run large blocks, and then blocks of 16 of which the last may overlap. */
static void smooth_across(int16_t *out, const int16_t *in, int32_t step,
                          const FilterSmoothing *smoothing, const uint8_t *upcoming, int32_t n)
{
    __m256i totals[8];
    intptr_t i = 0;

    if (n < 16)
        return filter_smooth_across_c(out, in, step, smoothing, upcoming, n);
    for (; i + 128 <= n; i += 128) {
        prefetch(upcoming, i);
        prefetch(upcoming, i + 64);
        smooth_block(totals, 8, in, step, NULL, smoothing, i);
#pragma GCC unroll 8
        for (int v = 0; v < 8; v++)
            store32(out + i + 16 * v, totals[v]);
    }
    for (; i < n; i += 16) {
        i = min32(i, n - 16);
        smooth_block(totals, 1, in, step, NULL, smoothing, i);
        store32(out + i, totals[0]);
    }
}

ALWAYS_INLINE __m256i pack_smoothed(__m256i first, __m256i second)
{
    return pack_bytes(_mm256_srli_epi16(first, FILTER_SMOOTH_BITS),
                      _mm256_srli_epi16(second, FILTER_SMOOTH_BITS));
}

static void smooth_down(uint8_t *out, const int16_t *const *centre,
                        const FilterSmoothing *smoothing, int32_t n)
{
    const int16_t *in = *centre;
    __m256i totals[8];
    intptr_t i = 0;

    if (n < 16)
        return filter_smooth_down_c(out, centre, smoothing, n);
    for (; i + 128 <= n; i += 128) {
        prefetch(out, i + 1024);
        prefetch(out, i + 1024 + 64);
        smooth_block(totals, 8, in, 0, centre, smoothing, i);
#pragma GCC unroll 4
        for (int v = 0; v < 8; v += 2)
            store32(out + i + 16 * v, pack_smoothed(totals[v], totals[v + 1]));
    }
    for (; i < n; i += 16) {
        i = min32(i, n - 16);
        smooth_block(totals, 1, in, 0, centre, smoothing, i);
        store16(out + i, _mm256_castsi256_si128(pack_smoothed(totals[0], totals[0])));
    }
}

/* Sums @n_vectors times 16 samples from @i on. Several at once share the loads of the pointers. */
ALWAYS_INLINE void sum_block(__m256i *words, int n_vectors, const int16_t *const *ins,
                             const FilterSum *sum, intptr_t i)
{
    const __m256i shift = _mm256_set1_epi32(sum->shift);
    const int16_t *weights = sum->weights, *end = weights + sum->n_terms;
    __m256i low[4], high[4];

#pragma GCC unroll 4
    for (int v = 0; v < n_vectors; v++)
        low[v] = high[v] = _mm256_set1_epi32(sum->offset);
    do {
        const int16_t *a = ins[0] + i, *b = ins[1] + i, *c = ins[2] + i, *d = ins[3] + i;
        int32_t two_weights;

        memcpy(&two_weights, weights, sizeof two_weights);

        const __m256i factors = _mm256_set1_epi32(two_weights);

#pragma GCC unroll 4
        for (int v = 0; v < n_vectors; v++) {
            const __m256i first = _mm256_add_epi16(load32(a + 16 * v), load32(b + 16 * v));
            const __m256i second = _mm256_add_epi16(load32(c + 16 * v), load32(d + 16 * v));

            low[v] = _mm256_add_epi32(
                low[v], _mm256_madd_epi16(_mm256_unpacklo_epi16(first, second), factors));
            high[v] = _mm256_add_epi32(
                high[v], _mm256_madd_epi16(_mm256_unpackhi_epi16(first, second), factors));
        }
        ins += 4;
        weights += 2;
    } while (weights < end);
#pragma GCC unroll 4
    for (int v = 0; v < n_vectors; v++)
        words[v] =
            _mm256_packs_epi32(_mm256_srav_epi32(low[v], shift), _mm256_srav_epi32(high[v], shift));
}

static void sum_to_words(int16_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    __m256i words[4];
    intptr_t i = 0;

    if (n < 16)
        return filter_sum_to_words_c(out, ins, sum, n);
    for (; i + 64 <= n; i += 64) {
        sum_block(words, 4, ins, sum, i);
#pragma GCC unroll 4
        for (int v = 0; v < 4; v++)
            store32(out + i + 16 * v, words[v]);
    }
    for (; i < n; i += 16) {
        i = min32(i, n - 16);
        sum_block(words, 1, ins, sum, i);
        store32(out + i, words[0]);
    }
}

static void sum_to_bytes(uint8_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    __m256i words[4];
    intptr_t i = 0;

    if (n < 16)
        return filter_sum_to_bytes_c(out, ins, sum, n);
    for (; i + 64 <= n; i += 64) {
        sum_block(words, 4, ins, sum, i);
        store32(out + i, pack_bytes(words[0], words[1]));
        store32(out + i + 32, pack_bytes(words[2], words[3]));
    }
    for (; i < n; i += 16) {
        i = min32(i, n - 16);
        sum_block(words, 1, ins, sum, i);
        store16(out + i, _mm256_castsi256_si128(pack_bytes(words[0], words[0])));
    }
}

ALWAYS_INLINE __m256i lesser(__m256i a, __m256i b)
{
    return _mm256_min_epu8(a, b);
}

ALWAYS_INLINE __m256i greater(__m256i a, __m256i b)
{
    return _mm256_max_epu8(a, b);
}

ALWAYS_INLINE __m256i middle_of(__m256i a, __m256i b, __m256i c)
{
    return lesser(greater(lesser(a, b), c), greater(a, b));
}

/* Unrolled, the wires become registers, and results that nothing uses are not computed. */
ALWAYS_INLINE void run_network(__m256i *wires, const Exchange *network, int32_t length)
{
#pragma GCC unroll 128
    for (int32_t k = 0; k < length; k++) {
        const __m256i a = wires[network[k].low], b = wires[network[k].high];

        wires[network[k].low] = lesser(a, b);
        wires[network[k].high] = greater(a, b);
    }
}

static void sort5(uint8_t *const *outs, const uint8_t *const *ins, int32_t n)
{
    if (n < 32)
        return filter_sort5_c(outs, ins, n);
    FOR_EACH_BLOCK (i, n, 32) {
        __m256i wires[5];

#pragma GCC unroll 5
        for (int k = 0; k < 5; k++)
            wires[k] = load32(ins[k] + i);
        run_network(wires, sort5_network, NETWORK_LENGTH(sort5_network));
#pragma GCC unroll 5
        for (int k = 0; k < 5; k++)
            store32(outs[k] + i, wires[k]);
    }
}

static void median5(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *above = ins[0], *level = ins[1], *below = ins[2];

    if (n < 32)
        return filter_median5_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i up = load32(above + i + 1), down = load32(below + i + 1);
        const __m256i left = load32(level + i), right = load32(level + i + 2);

        store32(out + i,
                middle_of(greater(lesser(up, down), lesser(left, right)),
                          lesser(greater(up, down), greater(left, right)), load32(level + i + 1)));
    }
}

typedef struct {
    __m256i low, middle, high;
} Sorted;

ALWAYS_INLINE Sorted sort_neighbours(const uint8_t *row)
{
    const __m256i a = load32(row), b = load32(row + 1), c = load32(row + 2);

    return (Sorted){lesser(lesser(a, b), c), middle_of(a, b, c), greater(greater(a, b), c)};
}

/* Inlined twice with the same @a and @b, what depends on those alone is computed once. */
ALWAYS_INLINE __m256i median_of_rows(Sorted a, Sorted b, Sorted c)
{
    return middle_of(greater(greater(a.low, b.low), c.low), lesser(lesser(a.high, b.high), c.high),
                     middle_of(a.middle, b.middle, c.middle));
}

static void median9(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *above = ins[0], *level = ins[1], *below = ins[2];

    if (n < 32)
        return filter_median9_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32)
        store32(out + i, median_of_rows(sort_neighbours(above + i), sort_neighbours(level + i),
                                        sort_neighbours(below + i)));
}

/* Memory is the limit here, so it asks for the rows of the next call as it goes. */
static void median9_pair(uint8_t *const *outs, const uint8_t *const *ins, int32_t n,
                         bool bypass_cache)
{
    const uint8_t *above = ins[0], *upper = ins[1], *lower = ins[2], *below = ins[3];
    uint8_t *first = outs[0], *second = outs[1];
    const intptr_t ahead = below - upper, out_ahead = 2 * (second - first);
    const Streaming streaming =
        plan_streaming(first, n, 1, 32, 1, bypass_cache && are_aligned_alike(first, second));

    if (n < 32)
        return filter_median9_pair_c(outs, ins, n, false);
    FOR_EACH_BLOCK_AFTER (i, n, 32, streaming.lead) {
        const Sorted a = sort_neighbours(upper + i), b = sort_neighbours(lower + i);

        prefetch(lower + i, ahead);
        prefetch(below + i, ahead);
        if (!is_streamed(streaming, i)) {
            prefetch(first + i, out_ahead);
            prefetch(second + i, out_ahead);
        }
        store_output(first + i, median_of_rows(a, b, sort_neighbours(above + i)),
                     is_streamed(streaming, i));
        store_output(second + i, median_of_rows(a, b, sort_neighbours(below + i)),
                     is_streamed(streaming, i));
    }
}

static void median25(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (n < 32)
        return filter_median25_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32) {
        __m256i wires[25];

#pragma GCC unroll 25
        for (int k = 0; k < 25; k++)
            wires[k] = load32(ins[k / 5] + i + k % 5);
        run_network(wires, median25_network, NETWORK_LENGTH(median25_network));
        store32(out + i, wires[MEDIAN25_RESULT]);
    }
}

ALWAYS_INLINE __m256i difference(const uint8_t *a, const uint8_t *b)
{
    return _mm256_sub_epi16(_mm256_cvtepu8_epi16(load16(a)), _mm256_cvtepu8_epi16(load16(b)));
}

/* No integer's root is near enough to a half for a float, in any rounding mode, to cross it. */
ALWAYS_INLINE __m256i length_of(__m256i vectors)
{
    const __m256 roots = _mm256_sqrt_ps(_mm256_cvtepi32_ps(_mm256_madd_epi16(vectors, vectors)));

    return _mm256_cvttps_epi32(_mm256_add_ps(roots, _mm256_set1_ps(0.5F)));
}

ALWAYS_INLINE __m256i find_magnitudes(const uint8_t *above, const uint8_t *level,
                                      const uint8_t *below)
{
    const __m256i falling = difference(below + 2, above), rising = difference(above + 2, below);
    const __m256i across = _mm256_add_epi16(_mm256_add_epi16(falling, rising),
                                            _mm256_slli_epi16(difference(level + 2, level), 1));
    const __m256i down = _mm256_add_epi16(_mm256_sub_epi16(falling, rising),
                                          _mm256_slli_epi16(difference(below + 1, above + 1), 1));

    return _mm256_packs_epi32(length_of(_mm256_unpacklo_epi16(across, down)),
                              length_of(_mm256_unpackhi_epi16(across, down)));
}

static void sobel(uint8_t *out, const uint8_t *const *ins, const FilterLevels *levels, int32_t n)
{
    const uint8_t *above = ins[0], *level = ins[1], *below = ins[2];
    const __m256i black = _mm256_set1_epi8((char)levels->black);
    const __m256i white = _mm256_set1_epi8((char)levels->white);
    const __m256i threshold = _mm256_set1_epi8((char)levels->threshold);
    const bool has_threshold = levels->threshold > 0;

    if (n < 32)
        return filter_sobel_c(out, ins, levels, n);
    FOR_EACH_BLOCK (i, n, 32) {
        __m256i shown = pack_bytes(find_magnitudes(above + i, level + i, below + i),
                                   find_magnitudes(above + i + 16, level + i + 16, below + i + 16));

        if (has_threshold)
            shown = _mm256_cmpeq_epi8(greater(shown, threshold), shown);
        store32(out + i, lesser(_mm256_adds_epu8(shown, black), white));
    }
}

void filter_rows_use_simd(FilterRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->widen = widen;
    rows->smooth_across = smooth_across;
    rows->smooth_down = smooth_down;
    rows->sum_to_words = sum_to_words;
    rows->sum_to_bytes = sum_to_bytes;
    rows->sort5 = sort5;
    rows->median5 = median5;
    rows->median9 = median9;
    rows->median9_pair = median9_pair;
    rows->median25 = median25;
    rows->sobel = sobel;
}
