#include "dsp_kernels/convert/avx2.h"

#include <string.h>

#define TAP_ROUNDING _mm256_set1_epi32(1 << (CONVERT_TAP_BITS - 1))

static void lerp(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction, int32_t n)
{
    /* The weights take the unsigned side of the multiplication, so the samples are centred. */
    const __m256i weights = _mm256_set1_epi16((int16_t)(fraction << 8 | (256 - fraction)));

    if (n < 32)
        return convert_lerp_c(out, a, b, fraction, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i from_a = load_centred(a + i), from_b = load_centred(b + i);
        const __m256i low = _mm256_maddubs_epi16(weights, _mm256_unpacklo_epi8(from_a, from_b));
        const __m256i high = _mm256_maddubs_epi16(weights, _mm256_unpackhi_epi8(from_a, from_b));

        store32(out + i, pack_256ths(low, high));
    }
}

ALWAYS_INLINE __m256i add_products(__m256i sum, __m256i pairs, __m256i taps)
{
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, taps));
}

ALWAYS_INLINE __m256i pack_sums(__m256i low, __m256i high)
{
    return _mm256_packs_epi32(_mm256_srai_epi32(low, CONVERT_TAP_BITS),
                              _mm256_srai_epi32(high, CONVERT_TAP_BITS));
}

/* Four taps in whole 256ths, none of them 256, take one multiplication of bytes for two. */
static bool filter_byte_rows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                             int32_t n)
{
    const int32_t unit = 1 << (CONVERT_TAP_BITS - 8);

    if ((taps[0] | taps[1] | taps[2] | taps[3]) & ~(255 * unit) ||
        taps[0] + taps[1] + taps[2] + taps[3] != 256 * unit)
        return false;

    const __m256i first = _mm256_set1_epi16((int16_t)(taps[1] / unit << 8 | taps[0] / unit));
    const __m256i second = _mm256_set1_epi16((int16_t)(taps[3] / unit << 8 | taps[2] / unit));
    const uint8_t *const ins[] = {rows[0], rows[1], rows[2], rows[3]};

    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i a = load_centred(ins[0] + i), b = load_centred(ins[1] + i);
        const __m256i c = load_centred(ins[2] + i), d = load_centred(ins[3] + i);

        store32(out + i,
                pack_256ths(
                    _mm256_add_epi16(_mm256_maddubs_epi16(first, _mm256_unpacklo_epi8(a, b)),
                                     _mm256_maddubs_epi16(second, _mm256_unpacklo_epi8(c, d))),
                    _mm256_add_epi16(_mm256_maddubs_epi16(first, _mm256_unpackhi_epi8(a, b)),
                                     _mm256_maddubs_epi16(second, _mm256_unpackhi_epi8(c, d)))));
    }
    return true;
}

static void filter_rows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                        int32_t n_taps, int32_t n)
{
    const __m256i zero = _mm256_setzero_si256();

    if (n < 32)
        return convert_filter_rows_c(out, rows, taps, n_taps, n);
    if (n_taps == 4 && filter_byte_rows(out, rows, taps, n))
        return;
    FOR_EACH_BLOCK (i, n, 32) {
        __m256i sum0 = TAP_ROUNDING, sum1 = sum0, sum2 = sum0, sum3 = sum0;

        for (int32_t k = 0; k < n_taps; k += 2) {
            const __m256i a = load32(rows[k] + i), b = load32(rows[k + 1] + i);
            const __m256i low = _mm256_unpacklo_epi8(a, b), high = _mm256_unpackhi_epi8(a, b);
            int32_t two_taps;

            memcpy(&two_taps, taps + k, sizeof two_taps);

            const __m256i pair = _mm256_set1_epi32(two_taps);

            sum0 = add_products(sum0, _mm256_unpacklo_epi8(low, zero), pair);
            sum1 = add_products(sum1, _mm256_unpackhi_epi8(low, zero), pair);
            sum2 = add_products(sum2, _mm256_unpacklo_epi8(high, zero), pair);
            sum3 = add_products(sum3, _mm256_unpackhi_epi8(high, zero), pair);
        }
        store32(out + i, _mm256_packus_epi16(pack_sums(sum0, sum1), pack_sums(sum2, sum3)));
    }
}

/* How far apart the first taps of sixteen columns lie decides how their samples are loaded. */
typedef enum {
    REACH_EIGHT, /* one load serves eight columns */
    REACH_FOUR,
    REACH_ONE,
} Reach;

/* Sixteen columns as two vectors: 0-3 and 8-11, then 4-7 and 12-15, which pack into order. */
typedef struct {
    intptr_t bases[4];
    int32_t starts[2][8];
    __m256i shuffles[2];
    __m256i taps[CONVERT_MAX_TAPS / 2][2];
} Columns;

static Reach prepare_columns(Columns *columns, const ConvertColumnFilter *filter,
                             const int32_t *positions)
{
    Reach reach = REACH_EIGHT;

    for (int i = 0; i < 16; i += 4) {
        if ((positions[i + 3] >> 8) - (positions[i] >> 8) > 14)
            reach = REACH_ONE;
        else if (reach == REACH_EIGHT && (positions[i + 3] >> 8) - (positions[i & 8] >> 8) > 14)
            reach = REACH_FOUR;
    }
    for (int i = 0; i < 4; i++)
        columns->bases[i] = positions[4 * (reach == REACH_EIGHT ? i & 2 : i)] >> 8;
    for (int half = 0; half < 2; half++) {
        const __m256i position = load_lanes(positions + 4 * half, positions + 4 * half + 8);
        const __m256i bases = _mm256_setr_m128i(_mm_set1_epi32(columns->bases[half]),
                                                _mm_set1_epi32(columns->bases[half + 2]));
        const __m256i phases = _mm256_srli_epi32(_mm256_and_si256(position, _mm256_set1_epi32(255)),
                                                 filter->phase_shift);
        const __m256i starts = _mm256_srli_epi32(position, 8);
        const __m256i offsets = reach == REACH_ONE ? _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12)
                                                   : _mm256_sub_epi32(starts, bases);
        int32_t phase_offsets[8];

        store32(columns->starts[half], starts);
        store32(phase_offsets, _mm256_mullo_epi16(phases, _mm256_set1_epi32(2 * filter->n_taps)));
        /* Picks a sample and the next one, as 16 bits each. */
        columns->shuffles[half] =
            _mm256_add_epi32(_mm256_or_si256(offsets, _mm256_slli_epi32(offsets, 16)),
                             _mm256_set1_epi32((int32_t)0x80018000));
        for (int32_t k = 0; k < filter->n_taps; k += 2)
            columns->taps[k / 2][half] = gather(filter->taps + k, phase_offsets);
    }
    return reach;
}

ALWAYS_INLINE __m256i load_samples(const Columns *columns, const uint8_t *row, int half,
                                   Reach reach)
{
    if (reach == REACH_ONE)
        return gather(row, columns->starts[half]);
    if (reach == REACH_EIGHT)
        half = 0;
    return load_lanes(row + columns->bases[half], row + columns->bases[half + 2]);
}

ALWAYS_INLINE __m256i filter_sixteen(const Columns *columns, const uint8_t *row, int32_t n_taps,
                                     Reach reach)
{
    __m256i sums[2] = {TAP_ROUNDING, TAP_ROUNDING};

    for (int32_t k = 0; k < n_taps; k += 2) {
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            const __m256i samples = load_samples(columns, row + k, half, reach);

            sums[half] =
                add_products(sums[half], _mm256_shuffle_epi8(samples, columns->shuffles[half]),
                             columns->taps[k / 2][half]);
        }
    }
    return pack_sums(sums[0], sums[1]);
}

ALWAYS_INLINE void filter_downward(Plane out, Plane in, const Columns *restrict columns,
                                   int32_t n_taps, Reach reach, int32_t height)
{
    /* Two rows fill a vector; a single one is made twice. */
    const int32_t next = height > 1;

    FOR_EACH_BLOCK (y, height, 1 + next) {
        const __m256i upper = filter_sixteen(columns, plane_row(in, y), n_taps, reach);
        const __m256i lower = filter_sixteen(columns, plane_row(in, y + next), n_taps, reach);

        store_lanes(plane_row(out, y), plane_row(out, y + next),
                    swap_middle_quarters(_mm256_packus_epi16(upper, lower)));
    }
}

static void filter_columns(Plane out, Plane in, const ConvertColumnFilter *filter, int32_t width,
                           int32_t height)
{
    const int32_t n_taps = filter->n_taps;
    Columns columns;

    if (width < 16)
        return convert_filter_columns_c(out, in, filter, width, height);
    if (convert_filter_byte_columns_avx2(out, in, filter, width, height))
        return;
    FOR_EACH_BLOCK (x, width, 16) {
        const Reach reach = prepare_columns(&columns, filter, filter->positions + x);
        const Plane to = plane_at(out, x, 0);

        if (reach == REACH_EIGHT && n_taps == 2)
            filter_downward(to, in, &columns, 2, REACH_EIGHT, height);
        else if (reach == REACH_EIGHT)
            filter_downward(to, in, &columns, n_taps, REACH_EIGHT, height);
        else if (reach == REACH_FOUR)
            filter_downward(to, in, &columns, n_taps, REACH_FOUR, height);
        else
            filter_downward(to, in, &columns, n_taps, REACH_ONE, height);
    }
}

ALWAYS_INLINE void widen_rows(int16_t *out, ConvertBlend blend, int32_t count, int32_t n)
{
    const __m256i offset = _mm256_set1_epi16(convert_blend_offset(&blend));

    FOR_EACH_BLOCK (i, n, 16) {
        __m256i sum = offset;

#pragma GCC unroll 3
        for (int32_t k = 0; k < count; k++)
            sum = _mm256_add_epi16(
                sum, _mm256_mullo_epi16(_mm256_cvtepu8_epi16(load16(blend.rows[k] + i)),
                                        _mm256_set1_epi16(blend.weights[k])));
        store32(out + i, sum);
    }
}

static void widen(int16_t *out, const ConvertBlend *blend, int32_t n)
{
    if (n < 16)
        convert_widen_c(out, blend, n);
    else if (blend->count == 1)
        widen_rows(out, *blend, 1, n);
    else if (blend->count == 2)
        widen_rows(out, *blend, 2, n);
    else
        widen_rows(out, *blend, 3, n);
}

ALWAYS_INLINE __m256i between(const int16_t *samples, int32_t quarters)
{
    return _mm256_add_epi16(
        _mm256_mullo_epi16(load32(samples), _mm256_set1_epi16((int16_t)(4 - quarters))),
        _mm256_mullo_epi16(load32(samples + 1), _mm256_set1_epi16((int16_t)quarters)));
}

static void expand(int16_t *out, const int16_t *even, int32_t even_quarters, const int16_t *odd,
                   int32_t odd_quarters, int32_t n)
{
    if (n < 16)
        return convert_expand_c(out, even, even_quarters, odd, odd_quarters, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const __m256i a = between(even + i, even_quarters), b = between(odd + i, odd_quarters);
        const __m256i low = _mm256_unpacklo_epi16(a, b), high = _mm256_unpackhi_epi16(a, b);

        store32(out + 2 * i, low_lanes(low, high));
        store32(out + 2 * i + 16, high_lanes(low, high));
    }
}

static void narrow(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    const __m256i near = _mm256_set1_epi32(cosited ? 0x20001 : 0x20002);
    const __m256i far = _mm256_set1_epi32(cosited);

    if (n < 16)
        return convert_narrow_c(out, in, cosited, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const int16_t *from = in + 2 * i;
        const __m256i low =
            add_products(_mm256_madd_epi16(load32(from), near), load32(from + 2), far);
        const __m256i high =
            add_products(_mm256_madd_epi16(load32(from + 16), near), load32(from + 18), far);

        store32(out + i, swap_middle_quarters(_mm256_packs_epi32(low, high)));
    }
}

static void mix8(uint8_t *out, const uint8_t *const *ins, const ConvertMix *mix, int32_t n)
{
    const uint8_t *first = ins[0], *second = ins[1], *third = ins[2];
    const ConvertMix local = *mix;

    if (n < 32)
        return convert_mix8_c(out, ins, mix, n);
    FOR_EACH_BLOCK (i, n, 32)
        store32(out + i,
                mix_bytes(load32(first + i), load32(second + i), load32(third + i), local));
}

static void mix16(uint8_t *out, const int16_t *const *ins, const ConvertMix *mix, int32_t n)
{
    const int16_t *a = ins[0], *b = ins[1], *c = ins[2];
    const ConvertMix local = *mix;

    if (n < 32)
        return convert_mix16_c(out, ins, mix, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i low = mix_wide(load32(a + i), load32(b + i), load32(c + i), local);
        const __m256i high =
            mix_wide(load32(a + i + 16), load32(b + i + 16), load32(c + i + 16), local);

        store32(out + i, swap_middle_quarters(_mm256_packus_epi16(low, high)));
    }
}

static void to_rgb32(uint8_t *out, const uint8_t *luma, const int16_t *const *chroma,
                     const uint8_t *alpha, const ConvertRgb32 *matrix, int32_t n)
{
    const int16_t *a = chroma[0], *b = chroma[1];
    const ConvertRgb32 local = *matrix;

    if (n < 32)
        return convert_to_rgb32_c(out, luma, chroma, alpha, matrix, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i centred = load_centred(luma + i);
        const Colours low = make_colours(wide_low(centred), load_lanes(a + i, a + i + 16),
                                         load_lanes(b + i, b + i + 16), local);
        const Colours high = make_colours(wide_high(centred), load_lanes(a + i + 8, a + i + 24),
                                          load_lanes(b + i + 8, b + i + 24), local);

        store_rgb32(out + 4 * i,
                    (Colours){_mm256_packus_epi16(low.first, high.first),
                              _mm256_packus_epi16(low.green, high.green),
                              _mm256_packus_epi16(low.third, high.third)},
                    load32(alpha + i), local.alpha_first, false);
    }
}

void convert_rows_use_simd(ConvertRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->lerp = lerp;
    rows->filter_rows = filter_rows;
    rows->filter_columns = filter_columns;
    rows->widen = widen;
    rows->expand = expand;
    rows->narrow = narrow;
    rows->mix8 = mix8;
    rows->mix16 = mix16;
    rows->to_rgb32 = to_rgb32;
    rows->convert_directly = convert_directly_avx2;
}
