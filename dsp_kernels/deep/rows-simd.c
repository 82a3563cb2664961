/* SIMD routines from one plane of 16-bit samples to another. */
#include "dsp_kernels/deep/rows.h"
#include "dsp_kernels/simd/simd.h"

#define HALF (1 << (DEEP_LERP_BITS - 1))

ALWAYS_INLINE Words words_lerp(Words a, Words b, Words fraction)
{
    return a + words_multiply_q15(b, fraction) - words_multiply_q15(a, fraction);
}

static void lerp(int16_t *out, const int16_t *a, const int16_t *b, int32_t fraction, int32_t n)
{
    const Words fractions = words_splat((int16_t)fraction);

    if (n < BYTE_LANES)
        return deep_lerp_c(out, a, b, fraction, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const int16_t *from_a = a + run.start, *from_b = b + run.start;
        int16_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes first = words_load_next(&from_a), second = words_load_next(&from_b);

            words_store_next(&to, (WideBytes){{words_lerp(first.of[0], second.of[0], fractions),
                                               words_lerp(first.of[1], second.of[1], fractions)}});
        }
    }
}

/* For two or four rows, whose factors stay in registers. */
ALWAYS_INLINE void weigh_few(int16_t *out, const int16_t *const *ins, const DeepWeights *weights,
                             intptr_t n, int count)
{
    const TapPair first = taps_load_pair(weights->factors);
    const TapPair second = taps_load_pair(weights->factors + count - 2);
    const int16_t *a = ins[0], *b = ins[1], *c = ins[count - 2], *d = ins[count - 1];
    const WideWords offset = sums_splat(weights->offset);
    const int32_t shift = weights->shift;

    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        WideWords sums = sums_add_products(offset, words_load(a + i), words_load(b + i), first);

        if (count == 4)
            sums = sums_add_products(sums, words_load(c + i), words_load(d + i), second);
        words_store(out + i, sums_narrow_by(sums, shift));
    }
}

static void weigh(int16_t *out, const int16_t *const *ins, const DeepWeights *weights, int32_t n)
{
    const DeepWeights own = *weights;

    if (n < WORD_LANES)
        return deep_weigh_c(out, ins, weights, n);
    if (own.count == 2)
        return weigh_few(out, ins, weights, n, 2);
    if (own.count == 4)
        return weigh_few(out, ins, weights, n, 4);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        WideWords sums = sums_splat(own.offset);

        for (int32_t k = 0; k < own.count; k += 2)
            sums = sums_add_products(sums, words_load(ins[k] + i), words_load(ins[k + 1] + i),
                                     taps_load_pair(own.factors + k));
        words_store(out + i, sums_narrow_by(sums, own.shift));
    }
}

ALWAYS_INLINE Words load_phase(const int16_t *from, Words fraction)
{
    return words_lerp(words_load(from), words_load(from + 1), fraction);
}

/* Cosited chroma is the usual case: its even samples are the source's. */
ALWAYS_INLINE void double_phases(int16_t *out, const DeepPhase *phases, intptr_t n, bool cosited)
{
    const Words even_fraction = words_splat((int16_t)phases[0].fraction);
    const Words odd_fraction = words_splat((int16_t)phases[1].fraction);
    const int16_t *evens = phases[0].first, *odds = cosited ? evens : phases[1].first;

    FOR_EACH_RUN (run, n, WORD_LANES, 0) {
        int16_t *to = out + 2 * run.start;

        FOR_EACH_BLOCK_OF (i, run, WORD_LANES)
            words_store_next(&to, words_interleave(cosited ? words_load(evens + i)
                                                           : load_phase(evens + i, even_fraction),
                                                   load_phase(odds + i, odd_fraction)));
    }
}

static void double_columns(int16_t *out, const DeepPhase *phases, int32_t n)
{
    if (n < WORD_LANES)
        deep_double_columns_c(out, phases, n);
    else if (phases[0].fraction == 0 && phases[0].first == phases[1].first)
        double_phases(out, phases, n, true);
    else
        double_phases(out, phases, n, false);
}

static void halve_columns(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    const Words half = words_splat(HALF);

    if (n < WORD_LANES)
        return deep_halve_columns_c(out, in, cosited, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        WideBytes pairs = words_load_even_and_odd(in + 2 * i);

        if (cosited)
            pairs.of[0] =
                words_lerp(pairs.of[0], words_load_even_and_odd(in + 2 * i + 2).of[0], half);
        words_store(out + i, words_lerp(pairs.of[0], pairs.of[1], half));
    }
}

static void mirror(int16_t *out, const int16_t *in, int32_t n)
{
    if (n < WORD_LANES)
        return deep_mirror_c(out, in, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES)
        words_store(out + i, (Words)bytes_swap_pairs(
                                 bytes_reverse((Bytes)words_load(in + n - WORD_LANES - i))));
}

/* Each perfect shuffle of the rows moves one bit of the row's number into the column's. */
ALWAYS_INLINE void transpose_block(int16_t *to, intptr_t out_stride, const int16_t *from,
                                   intptr_t in_stride)
{
    Words rows[WORD_LANES];

#pragma GCC unroll 16
    for (int i = 0; i < WORD_LANES; i++, from += in_stride)
        rows[i] = words_load(from);
#pragma GCC unroll 4
    for (int apart = WORD_LANES / 2; apart > 0; apart /= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < WORD_LANES; i++) {
            if (i & apart)
                continue;

            const WideBytes both = words_interleave(rows[i], rows[i + apart]);

            rows[i] = both.of[0];
            rows[i + apart] = both.of[1];
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < WORD_LANES; i++, to += out_stride)
        words_store(to, rows[i]);
}

static void transpose(WidePlane out, WidePlane in, int32_t width, int32_t height)
{
    if (width < WORD_LANES || height < WORD_LANES)
        return deep_transpose_c(out, in, width, height);
    FOR_EACH_BLOCK (x, width, WORD_LANES)
        FOR_EACH_BLOCK (y, height, WORD_LANES)
            transpose_block(wide_row(out, (int32_t)x) + y, out.stride, wide_row(in, (int32_t)y) + x,
                            in.stride);
}

static void stretch(int16_t *out, const int16_t *in, const DeepLevels *levels, int32_t n)
{
    const UnsignedWords black = unsigned_splat(levels->black), span = unsigned_splat(levels->span);
    const UnsignedWords gain = unsigned_splat(levels->gain);
    const UnsignedWords new_black = unsigned_splat(levels->new_black ^ DEEP_ZERO);
    const UnsignedWords new_span = unsigned_splat(levels->new_span);
    const int32_t shift = levels->shift;

    if (n < WORD_LANES)
        return deep_stretch_c(out, in, levels, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const UnsignedWords values = (UnsignedWords)(words_load(in + i) ^ INT16_MIN);
        const UnsignedWords above = unsigned_min(unsigned_subtract_saturated(values, black), span);
        const WideWords products = unsigned_multiply_wide(above << shift, gain);

        words_store(
            out + i,
            (Words)(unsigned_min(unsigned_narrow(products, DEEP_GAIN_BITS), new_span) + new_black));
    }
}

void deep_rows_use_simd(DeepRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    deep_packing_use_simd(rows);
    rows->lerp = lerp;
    rows->weigh = weigh;
    rows->double_columns = double_columns;
    rows->halve_columns = halve_columns;
    rows->pick_columns = deep_pick_columns_simd;
    rows->mirror = mirror;
    rows->transpose = transpose;
    rows->stretch = stretch;
    rows->pick_pixels = deep_pick_pixels_simd;
}
