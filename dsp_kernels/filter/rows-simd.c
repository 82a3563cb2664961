#include "dsp_kernels/filter/rows.h"
#include "dsp_kernels/simd/floats.h"

/* How many times BYTE_LANES samples have their totals in registers together. They share the loads
 * of weights and of pointers. What is left of a row goes one at a time, and the last may overlap.
 */
#define SMOOTH_BLOCKS 4
#define SUM_BLOCKS 2

/* Up to this radius a blur's weights and pointers all stay in registers. */
#define SMALL_RADIUS 4

ALWAYS_INLINE void store_as_words(int16_t *out, WideBytes words)
{
    words_store_next(&out, words);
}

ALWAYS_INLINE void widen_blocks(int16_t *out, const uint8_t *in, uint8_t factor, int32_t n,
                                int n_blocks)
{
    FOR_EACH_RUN (run, n, n_blocks * BYTE_LANES, 0) {
        const uint8_t *from = in + run.start;
        int16_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, n_blocks * BYTE_LANES) {
            read_ahead(from, n_blocks * BYTE_LANES);
#pragma GCC unroll 4
            for (int v = 0; v < n_blocks; v++)
                words_store_next(&to, words_load_next_scaled(&from, factor));
        }
    }
}

static void widen(int16_t *out, const uint8_t *in, int32_t shift, int32_t n)
{
    if (n >= 4 * BYTE_LANES)
        widen_blocks(out, in, (uint8_t)(1 << shift), n, 4);
    else if (n >= BYTE_LANES)
        widen_blocks(out, in, (uint8_t)(1 << shift), n, 1);
    else
        filter_widen_c(out, in, shift, n);
}

ALWAYS_INLINE Words weigh_pair(Words a, Words b, Words weight)
{
    return words_multiply_q15((Words)unsigned_average((UnsignedWords)a, (UnsignedWords)b), weight);
}

ALWAYS_INLINE WideBytes weigh_next(const int16_t **centre, Words weight)
{
    const WideBytes words = words_load_next(centre);

    return (WideBytes){
        {words_multiply_q15(words.of[0], weight), words_multiply_q15(words.of[1], weight)}};
}

ALWAYS_INLINE WideBytes add_next_pair(WideBytes totals, const int16_t **before,
                                      const int16_t **after, Words weight)
{
    const WideBytes a = words_load_next(before), b = words_load_next(after);

    return (WideBytes){{totals.of[0] + weigh_pair(a.of[0], b.of[0], weight),
                        totals.of[1] + weigh_pair(a.of[1], b.of[1], weight)}};
}

/* Smooths from sample @i on: down @rows, or without those across @in. */
ALWAYS_INLINE void smooth(WideBytes *totals, int n_blocks, const int16_t *in, intptr_t step,
                          const int16_t *const *rows, const FilterSmoothing *smoothing, intptr_t i)
{
    const intptr_t radius = smoothing->radius;
    const int16_t *centre = in + i;
    Words weight = words_splat(smoothing->weights[0]);

#pragma GCC unroll 4
    for (int v = 0; v < n_blocks; v++)
        totals[v] = weigh_next(&centre, weight);
    for (intptr_t k = 1; k <= radius; k++) {
        const int16_t *before = (rows ? rows[-k] : in - k * step) + i;
        const int16_t *after = (rows ? rows[k] : in + k * step) + i;

        weight = words_splat(smoothing->weights[k]);
#pragma GCC unroll 4
        for (int v = 0; v < n_blocks; v++)
            totals[v] = add_next_pair(totals[v], &before, &after, weight);
    }
}

ALWAYS_INLINE void store_smoothed(uint8_t *out, WideBytes totals)
{
    bytes_store(out, bytes_put_in_order(
                         bytes_narrow_rounded(totals.of[0], totals.of[1], FILTER_SMOOTH_BITS)));
}

/* The same for a whole row and a constant @radius: down into @bytes, or across into @words. */
ALWAYS_INLINE void smooth_row(int16_t *words, uint8_t *bytes, const int16_t *in, intptr_t step,
                              const int16_t *const *rows, const FilterSmoothing *smoothing,
                              int radius, int32_t n)
{
    const int16_t *before[SMALL_RADIUS + 1], *after[SMALL_RADIUS + 1];
    Words weights[SMALL_RADIUS + 1];

    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        int16_t *to = rows ? NULL : words + run.start;

#pragma GCC unroll 8
        for (int k = 0; k <= radius; k++) {
            before[k] = (rows ? rows[-k] : in - k * step) + run.start;
            after[k] = (rows ? rows[k] : in + k * step) + run.start;
            weights[k] = words_splat(smoothing->weights[k]);
        }
        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            WideBytes totals = weigh_next(before, weights[0]);

#pragma GCC unroll 8
            for (int k = 1; k <= radius; k++)
                totals = add_next_pair(totals, before + k, after + k, weights[k]);
            if (rows)
                store_smoothed(bytes + i, totals);
            else
                words_store_next(&to, totals);
        }
    }
}

/* With NEON's short vectors, the loop over the distances would be a fifth of the work. */
ALWAYS_INLINE bool is_small(const FilterSmoothing *smoothing)
{
    return BYTE_LANES == 16 && smoothing->radius > 0 && smoothing->radius <= SMALL_RADIUS;
}

ALWAYS_INLINE void smooth_small(int16_t *words, uint8_t *bytes, const int16_t *in, intptr_t step,
                                const int16_t *const *rows, const FilterSmoothing *smoothing,
                                int32_t n)
{
    if (smoothing->radius == 1)
        smooth_row(words, bytes, in, step, rows, smoothing, 1, n);
    else if (smoothing->radius == 2)
        smooth_row(words, bytes, in, step, rows, smoothing, 2, n);
    else if (smoothing->radius == 3)
        smooth_row(words, bytes, in, step, rows, smoothing, 3, n);
    else
        smooth_row(words, bytes, in, step, rows, smoothing, SMALL_RADIUS, n);
}

static void smooth_across(int16_t *out, const int16_t *in, int32_t step,
                          const FilterSmoothing *smoothing, const uint8_t *upcoming, int32_t n)
{
    WideBytes totals[SMOOTH_BLOCKS];
    intptr_t i = 0;

    if (n < BYTE_LANES)
        return filter_smooth_across_c(out, in, step, smoothing, upcoming, n);
    if (is_small(smoothing))
        return smooth_small(out, NULL, in, step, NULL, smoothing, n);
    for (; i + SMOOTH_BLOCKS * BYTE_LANES <= n; i += SMOOTH_BLOCKS * BYTE_LANES) {
        prefetch(upcoming, i);
        prefetch(upcoming, i + 2 * BYTE_LANES);
        smooth(totals, SMOOTH_BLOCKS, in, step, NULL, smoothing, i);
#pragma GCC unroll 4
        for (int v = 0; v < SMOOTH_BLOCKS; v++)
            store_as_words(out + i + v * BYTE_LANES, totals[v]);
    }
    for (; i < n; i += BYTE_LANES) {
        i = min32(i, n - BYTE_LANES);
        smooth(totals, 1, in, step, NULL, smoothing, i);
        store_as_words(out + i, totals[0]);
    }
}

static void smooth_down(uint8_t *out, const int16_t *const *centre,
                        const FilterSmoothing *smoothing, int32_t n)
{
    const int16_t *in = *centre;
    WideBytes totals[SMOOTH_BLOCKS];
    intptr_t i = 0;

    if (n < BYTE_LANES)
        return filter_smooth_down_c(out, centre, smoothing, n);
    if (is_small(smoothing))
        return smooth_small(NULL, out, in, 0, centre, smoothing, n);
    for (; i + SMOOTH_BLOCKS * BYTE_LANES <= n; i += SMOOTH_BLOCKS * BYTE_LANES) {
        if (CAN_BYPASS_CACHE) {
            prefetch(out, i + 1024);
            prefetch(out, i + 1024 + CACHE_LINE);
        }
        smooth(totals, SMOOTH_BLOCKS, in, 0, centre, smoothing, i);
#pragma GCC unroll 4
        for (int v = 0; v < SMOOTH_BLOCKS; v++)
            store_smoothed(out + i + v * BYTE_LANES, totals[v]);
    }
    for (; i < n; i += BYTE_LANES) {
        i = min32(i, n - BYTE_LANES);
        smooth(totals, 1, in, 0, centre, smoothing, i);
        store_smoothed(out + i, totals[0]);
    }
}

ALWAYS_INLINE WideBytes add_next(const int16_t **a, const int16_t **b)
{
    const WideBytes first = words_load_next(a), second = words_load_next(b);

    return (WideBytes){{first.of[0] + second.of[0], first.of[1] + second.of[1]}};
}

/* Sums from sample @i on, into @words or without those into @bytes. */
ALWAYS_INLINE void sum_blocks(int16_t *words, uint8_t *bytes, int n_blocks,
                              const int16_t *const *ins, const FilterSum *sum, intptr_t i)
{
    const int16_t *weights = sum->weights, *end = weights + sum->n_terms;
    const int32_t shift = sum->shift;
    WideWords low[SUM_BLOCKS], high[SUM_BLOCKS];

#pragma GCC unroll 2
    for (int v = 0; v < n_blocks; v++)
        low[v] = high[v] = sums_splat(sum->offset);
    do {
        const int16_t *a = ins[0] + i, *b = ins[1] + i, *c = ins[2] + i, *d = ins[3] + i;
        const TapPair taps = taps_load_pair(weights);

#pragma GCC unroll 2
        for (int v = 0; v < n_blocks; v++) {
            const WideBytes first = add_next(&a, &b), second = add_next(&c, &d);

            low[v] = sums_add_products(low[v], first.of[0], second.of[0], taps);
            high[v] = sums_add_products(high[v], first.of[1], second.of[1], taps);
        }
        ins += 4;
        weights += 2;
    } while (weights < end);
#pragma GCC unroll 2
    for (int v = 0; v < n_blocks; v++, i += BYTE_LANES) {
        const Words first = sums_narrow_by(low[v], shift), second = sums_narrow_by(high[v], shift);

        if (words)
            store_as_words(words + i, (WideBytes){{first, second}});
        else
            bytes_store(bytes + i, bytes_put_in_order(bytes_narrow(first, second)));
    }
}

ALWAYS_INLINE void sum_row(int16_t *words, uint8_t *bytes, const int16_t *const *ins,
                           const FilterSum *sum, int32_t n)
{
    intptr_t i = 0;

    for (; i + SUM_BLOCKS * BYTE_LANES <= n; i += SUM_BLOCKS * BYTE_LANES)
        sum_blocks(words, bytes, SUM_BLOCKS, ins, sum, i);
    for (; i < n; i += BYTE_LANES)
        sum_blocks(words, bytes, 1, ins, sum, min32(i, n - BYTE_LANES));
}

__attribute__((nonnull)) static void sum_to_words(int16_t *out, const int16_t *const *ins,
                                                  const FilterSum *sum, int32_t n)
{
    if (n < BYTE_LANES)
        return filter_sum_to_words_c(out, ins, sum, n);
    sum_row(out, NULL, ins, sum, n);
}

static void sum_to_bytes(uint8_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    if (n < BYTE_LANES)
        return filter_sum_to_bytes_c(out, ins, sum, n);
    sum_row(NULL, out, ins, sum, n);
}

ALWAYS_INLINE WideBytes difference(const uint8_t *a, const uint8_t *b)
{
    return bytes_subtract_wide(bytes_load(a), bytes_load(b));
}

ALWAYS_INLINE Bytes find_magnitudes(const uint8_t *above, const uint8_t *level,
                                    const uint8_t *below)
{
    const WideBytes falling = difference(below + 2, above), rising = difference(above + 2, below);
    const WideBytes across = difference(level + 2, level), down = difference(below + 1, above + 1);
    Words lengths[2];

#pragma GCC unroll 2
    for (int k = 0; k < 2; k++)
        lengths[k] = words_length(falling.of[k] + rising.of[k] + 2 * across.of[k],
                                  falling.of[k] - rising.of[k] + 2 * down.of[k]);
    return bytes_narrow(lengths[0], lengths[1]);
}

static void sobel(uint8_t *out, const uint8_t *const *ins, const FilterLevels *levels, int32_t n)
{
    const uint8_t *above = ins[0], *level = ins[1], *below = ins[2];
    const Bytes black = bytes_splat(levels->black), white = bytes_splat(levels->white);
    const Bytes threshold = bytes_splat(levels->threshold);
    const bool has_threshold = levels->threshold > 0;

    if (n < BYTE_LANES)
        return filter_sobel_c(out, ins, levels, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        Bytes shown = find_magnitudes(above + i, level + i, below + i);

        read_ahead(below + i, BYTE_LANES);
        if (has_threshold)
            shown = (Bytes)(shown >= threshold);
        bytes_store(out + i, bytes_min(bytes_add_saturated(shown, black), white));
    }
}

void filter_rows_use_simd(FilterRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    filter_rows_use_simd_medians(rows);
    rows->widen = widen;
    rows->smooth_across = smooth_across;
    rows->smooth_down = smooth_down;
    rows->sum_to_words = sum_to_words;
    rows->sum_to_bytes = sum_to_bytes;
    rows->sobel = sobel;
}
