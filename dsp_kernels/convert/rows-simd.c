#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/walk.h"

#include <stdlib.h>

ALWAYS_INLINE Bytes take(const uint8_t **from)
{
    const Bytes bytes = bytes_take(from);

    read_ahead(*from, BYTE_LANES);
    return bytes;
}

static void lerp(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction, intptr_t ahead,
                 int32_t n)
{
    const Lerp weights = lerp_prepare(fraction);

    if (n < BYTE_LANES)
        return convert_lerp_c(out, a, b, fraction, ahead, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *ins[] = {a + run.start, b + run.start};
        uint8_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Bytes first = take(&ins[0]), second = take(&ins[1]);

            read_rows_ahead(ins[0], ahead);
            read_rows_ahead(ins[1], ahead);
            bytes_put(&to, bytes_lerp(first, second, weights));
        }
    }
}

/* Four taps in whole 256ths, none of them 256, multiply bytes and not words. */
static bool are_byte_taps(const int16_t *taps)
{
    return ((taps[0] | taps[1] | taps[2] | taps[3]) & ~(255 * CONVERT_TAP_256TH)) == 0 &&
           taps[0] + taps[1] + taps[2] + taps[3] == 256 * CONVERT_TAP_256TH;
}

static void filter_byte_rows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                             int32_t n)
{
    const Lerp first = lerp_prepare_pair(taps[0] / CONVERT_TAP_256TH, taps[1] / CONVERT_TAP_256TH);
    const Lerp second = lerp_prepare_pair(taps[2] / CONVERT_TAP_256TH, taps[3] / CONVERT_TAP_256TH);
    const uint8_t *const ins[] = {rows[0], rows[1], rows[2], rows[3]};
    /* Such taps halve the height, so the next call takes two rows more. */
    const intptr_t ahead = ins[3] - ins[1];

    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        read_rows_ahead(ins[2] + i, ahead);
        read_rows_ahead(ins[3] + i, ahead);
        bytes_store(out + i, bytes_lerp4(bytes_load(ins[0] + i), bytes_load(ins[1] + i), first,
                                         bytes_load(ins[2] + i), bytes_load(ins[3] + i), second));
    }
}

static void filter_rows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                        int32_t n_taps, int32_t n)
{
    if (n < BYTE_LANES)
        return convert_filter_rows_c(out, rows, taps, n_taps, n);
    if (n_taps == 4 && are_byte_taps(taps))
        return filter_byte_rows(out, rows, taps, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        WideWords first = sums_splat(CONVERT_TAP_ROUNDING), second = first;

        for (int32_t k = 0; k < n_taps; k += 2)
            sums_add_byte_products(&first, &second, bytes_load(rows[k] + i),
                                   bytes_load(rows[k + 1] + i), taps_load_pair(taps + k));
        bytes_store(out + i, bytes_narrow(sums_narrow(first, CONVERT_TAP_BITS),
                                          sums_narrow(second, CONVERT_TAP_BITS)));
    }
}

ALWAYS_INLINE void widen_rows(int16_t *out, ConvertBlend blend, int32_t count, int32_t n)
{
    const Words offset = words_splat(convert_blend_offset(&blend));

    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        Words sum = offset;

#pragma GCC unroll 3
        for (int32_t k = 0; k < count; k++)
            sum += words_load_bytes(blend.rows[k] + i) * blend.weights[k];
        words_store(out + i, sum);
    }
}

static void widen(int16_t *out, const ConvertBlend *blend, int32_t n)
{
    if (n < WORD_LANES)
        convert_widen_c(out, blend, n);
    else if (blend->count == 1)
        widen_rows(out, *blend, 1, n);
    else if (blend->count == 2)
        widen_rows(out, *blend, 2, n);
    else
        widen_rows(out, *blend, 3, n);
}

ALWAYS_INLINE Words between(const int16_t *samples, int32_t quarters)
{
    return words_load(samples) * (int16_t)(4 - quarters) +
           words_load(samples + 1) * (int16_t)quarters;
}

static void expand(int16_t *out, const int16_t *even, int32_t even_quarters, const int16_t *odd,
                   int32_t odd_quarters, int32_t n)
{
    if (n < WORD_LANES)
        return convert_expand_c(out, even, even_quarters, odd, odd_quarters, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const WideBytes pairs =
            words_interleave(between(even + i, even_quarters), between(odd + i, odd_quarters));

        words_store(out + 2 * i, pairs.of[0]);
        words_store(out + 2 * i + WORD_LANES, pairs.of[1]);
    }
}

static void narrow(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    if (n < WORD_LANES)
        return convert_narrow_c(out, in, cosited, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const WideBytes own = words_load_even_and_odd(in + 2 * i);
        const Words outer = cosited ? words_load_even_and_odd(in + 2 * i + 2).of[0] : own.of[0];

        words_store(out + i, own.of[0] + own.of[1] + own.of[1] + outer);
    }
}

/* A balance can take a result far out of range, so the offset comes last and saturates. */
ALWAYS_INLINE Bytes finish_sums(Words first, Words second, Words offset)
{
    return bytes_narrow_shifted(words_add_saturated(first, offset),
                                words_add_saturated(second, offset), CONVERT_SUM_BITS);
}

/* How a term gets the definition's result, for which samples are centred on 128. */
typedef enum {
    TERM_CENTRED,
    TERM_EVEN, /* by correction_for its factor */
    TERM_ODD,  /* the same, and by rounding the product */
} TermKind;

ALWAYS_INLINE Words scale_term(Words levels, Factors factor, TermKind kind)
{
    if (LEVEL_ZERO != 0 || kind == TERM_EVEN)
        return levels_scale(levels, factor, 0);
    if (kind == TERM_ODD)
        return words_multiply_q15(levels, factors_splat(factor, 0));
    return levels_scale(levels - (int16_t)(128 * LEVEL_ONE), factor, 0);
}

/* The first @n_odd of the terms have odd factors. Three terms are centred instead. */
ALWAYS_INLINE void mix_terms(uint8_t *out, const uint8_t *const *terms, const int16_t *used,
                             int n_terms, int n_odd, int16_t offset, int32_t n)
{
    const Words zero = words_splat(0), offsets = words_splat(offset);
    const Factors factors[] = {factors_prepare(used[0], 0, 0, 0), factors_prepare(used[1], 0, 0, 0),
                               factors_prepare(used[2], 0, 0, 0)};

    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *ins[] = {terms[0] + run.start, terms[1] + run.start, terms[2] + run.start};
        uint8_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            Words first = zero, second = zero;

#pragma GCC unroll 3
            for (int k = 0; k < n_terms; k++) {
                const WideBytes levels = levels_from_bytes(take(&ins[k]));
                const TermKind kind = n_terms == 3 ? TERM_CENTRED
                                      : k < n_odd  ? TERM_ODD
                                                   : TERM_EVEN;

                first += scale_term(levels.of[0], factors[k], kind);
                second += scale_term(levels.of[1], factors[k], kind);
            }
            bytes_put(&to, levels_restore_order(finish_sums(first, second, offsets)));
        }
    }
}

/* In a balance of YUV most factors are 0, and their components need not be read. */
static void mix8(uint8_t *out, const uint8_t *const *ins, const ConvertMix *mix, int32_t n)
{
    const int16_t *factors = mix->factors;
    /* The two that may not be 0, with an odd one first. */
    int a = factors[0] == 0 ? 1 : 0, b = factors[0] == 0 || factors[1] == 0 ? 2 : 1;

    if (n < BYTE_LANES)
        return convert_mix8_c(out, ins, mix, n);
    if (factors[a] == 0 || (factors[b] & 1)) {
        const int other = a;

        a = b;
        b = other;
    }

    const uint8_t *const terms[] = {ins[a], ins[b], ins[b]};
    const int16_t used[] = {factors[a], factors[b], 0};
    const int32_t offset = mix->offset + correction_for(used[0]) + correction_for(used[1]);
    const int n_odd = (used[0] & 1) + (used[1] & 1);

    if (factors[3 - a - b] != 0 || abs(used[0]) + abs(used[1]) >= INT16_MAX ||
        abs(offset) > INT16_MAX)
        mix_terms(out, ins, factors, 3, 0, mix->offset, n);
    else if (used[1] == 0 && n_odd == 0)
        mix_terms(out, terms, used, 1, 0, (int16_t)offset, n);
    else if (used[1] == 0)
        mix_terms(out, terms, used, 1, 1, (int16_t)offset, n);
    else if (n_odd == 0)
        mix_terms(out, terms, used, 2, 0, (int16_t)offset, n);
    else if (n_odd == 1)
        mix_terms(out, terms, used, 2, 1, (int16_t)offset, n);
    else
        mix_terms(out, terms, used, 2, 2, (int16_t)offset, n);
}

ALWAYS_INLINE Words mix_wide(const int16_t *a, const int16_t *b, const int16_t *c, Factors factors)
{
    return levels_scale(words_load(a), factors, 0) + levels_scale(words_load(b), factors, 1) +
           levels_scale(words_load(c), factors, 2);
}

static void mix16(uint8_t *out, const int16_t *const *ins, const ConvertMix *mix, int32_t n)
{
    /* Wide samples are this many times as large as levels. */
    const int ratio = 256 / LEVEL_ONE;
    const Factors factors =
        factors_prepare((int16_t)(mix->factors[0] / ratio), (int16_t)(mix->factors[1] / ratio),
                        (int16_t)(mix->factors[2] / ratio), 0);
    const Words offset = words_splat(mix->offset);
    const int16_t *a = ins[0], *b = ins[1], *c = ins[2];

    if (n < BYTE_LANES)
        return convert_mix16_c(out, ins, mix, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const intptr_t j = i + WORD_LANES;

        bytes_store(out + i, bytes_put_in_order(finish_sums(mix_wide(a + i, b + i, c + i, factors),
                                                            mix_wide(a + j, b + j, c + j, factors),
                                                            offset)));
    }
}

void convert_rows_use_simd(ConvertRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->lerp = lerp;
    rows->filter_rows = filter_rows;
    rows->filter_columns = convert_filter_columns_simd;
    rows->filter_byte_columns = convert_filter_byte_columns_simd;
    rows->widen = widen;
    rows->expand = expand;
    rows->narrow = narrow;
    rows->mix8 = mix8;
    rows->mix16 = mix16;
    rows->to_rgb = convert_to_rgb_simd;
    rows->loops[CONVERT_LOOP_REORDER] = convert_reorder_simd;
    rows->loops[CONVERT_LOOP_PICK_RGB16] = convert_pick_rgb16_simd;
    rows->loops[CONVERT_LOOP_REPACK] = convert_repack_simd;
    rows->loops[CONVERT_LOOP_SUBSAMPLE_RGB] = convert_subsample_rgb_simd;
    rows->loops[CONVERT_LOOP_SUBSAMPLE_422] = convert_subsample_422_simd;
    rows->loops[CONVERT_LOOP_TO_RGBA] = convert_to_rgba_simd;
    /* It reads chroma four times, and on the board that may be uncached. */
#ifndef __arm__
    rows->loops[CONVERT_LOOP_TO_RGB] = convert_cropped_to_rgb_simd;
#endif
#ifdef __AVX2__
    rows->loops[CONVERT_LOOP_PICK] = convert_pick_avx2;
#endif
}
