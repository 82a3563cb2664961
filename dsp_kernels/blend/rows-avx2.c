#include "dsp_kernels/blend/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

/* The weights of a pair add up to 255, so with samples centred on 128 the sum cannot saturate. */
ALWAYS_INLINE __m256i weigh_pairs(__m256i weights, __m256i centred)
{
    const __m256i sum = _mm256_add_epi16(_mm256_maddubs_epi16(weights, centred),
                                         _mm256_set1_epi16((int16_t)(128 * 255 + 128)));

    return _mm256_mulhi_epu16(sum, _mm256_set1_epi16(257));
}

ALWAYS_INLINE __m256i mix_block(const uint8_t *under, const uint8_t *over, const uint8_t *weights)
{
    const __m256i centre = _mm256_set1_epi8(-128);
    const __m256i a = _mm256_xor_si256(load32(under), centre);
    const __m256i b = _mm256_xor_si256(load32(over), centre);
    const __m256i weight = load32(weights), rest = _mm256_xor_si256(weight, _mm256_set1_epi8(-1));

    return _mm256_packus_epi16(
        weigh_pairs(_mm256_unpacklo_epi8(rest, weight), _mm256_unpacklo_epi8(a, b)),
        weigh_pairs(_mm256_unpackhi_epi8(rest, weight), _mm256_unpackhi_epi8(a, b)));
}

static void mix(uint8_t *under, const uint8_t *over, const uint8_t *weights, int32_t n)
{
    if (n < 32) {
        blend_mix_c(under, over, weights, n);
        return;
    }

    /* The last block overlaps the one before, so it is read before that one is written. */
    const intptr_t last = n - 32;
    const __m256i tail = mix_block(under + last, over + last, weights + last);

    for (intptr_t i = 0; i < last; i += 32)
        store32(under + i, mix_block(under + i, over + i, weights + i));
    store32(under + last, tail);
}

ALWAYS_INLINE __m256i mean_of_squares(const uint8_t *upper, const uint8_t *lower)
{
    const __m256i ones = _mm256_set1_epi8(1);
    const __m256i sum = _mm256_add_epi16(_mm256_maddubs_epi16(load32(upper), ones),
                                         _mm256_maddubs_epi16(load32(lower), ones));

    return _mm256_srli_epi16(_mm256_add_epi16(sum, _mm256_set1_epi16(2)), 2);
}

static void halve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t n)
{
    if (n < 32) {
        blend_halve_c(out, upper, lower, n);
        return;
    }
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i first = mean_of_squares(upper + 2 * i, lower + 2 * i);
        const __m256i second = mean_of_squares(upper + 2 * i + 32, lower + 2 * i + 32);

        store32(out + i, swap_middle_quarters(_mm256_packus_epi16(first, second)));
    }
}

ALWAYS_INLINE __m256i load_widened(const uint8_t *from)
{
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

/* Numbers this small divide exactly in single precision. */
static void divide(uint8_t *out, const uint8_t *in, const uint8_t *divisors, uint8_t zero,
                   int32_t n)
{
    const __m256i origin = _mm256_set1_epi32(zero);

    if (n < 8) {
        blend_divide_c(out, in, divisors, zero, n);
        return;
    }
    FOR_EACH_BLOCK (i, n, 8) {
        const __m256i divisor = load_widened(divisors + i);
        const __m256i distance =
            _mm256_sign_epi32(_mm256_sub_epi32(load_widened(in + i), origin), divisor);
        const __m256i dividend =
            _mm256_add_epi32(_mm256_madd_epi16(_mm256_abs_epi32(distance), _mm256_set1_epi32(255)),
                             _mm256_srli_epi32(divisor, 1));
        const __m256 quotient =
            _mm256_div_ps(_mm256_cvtepi32_ps(dividend),
                          _mm256_cvtepi32_ps(_mm256_max_epi32(divisor, _mm256_set1_epi32(1))));
        const __m256i result =
            _mm256_add_epi32(origin, _mm256_sign_epi32(_mm256_cvttps_epi32(quotient), distance));
        const __m128i words =
            _mm_packs_epi32(_mm256_castsi256_si128(result), _mm256_extracti128_si256(result, 1));

        _mm_storel_epi64((void *)(out + i), _mm_packus_epi16(words, words));
    }
}

static void accumulate(uint16_t *sums, const uint8_t *in, int32_t n)
{
    intptr_t i = 0;

    for (; i + 16 <= n; i += 16)
        store32(sums + i, _mm256_add_epi16(load32(sums + i), _mm256_cvtepu8_epi16(load16(in + i))));
    blend_accumulate_c(sums + i, in + i, n - (int32_t)i);
}

void blend_rows_use_simd(BlendRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->mix = mix;
    rows->halve = halve;
    rows->divide = divide;
    rows->accumulate = accumulate;
}
