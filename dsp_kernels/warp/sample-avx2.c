/* Bilinear sampling in AVX2. */
#include "dsp_kernels/simd/avx2-lanes.h"
#include "dsp_kernels/warp/rows.h"

#define ONE (1 << WARP_WEIGHT_BITS)

/* Eight loads. The gather instruction is slower on AMD's processors, and on Intel's since Downfall
 * was mitigated. */
ALWAYS_INLINE __m256i fetch_words(const uint8_t *base, const int32_t *indexes, intptr_t step)
{
#define WORD(i) _mm256_broadcastd_epi32(_mm_loadu_si32(base + indexes[i] * step))
#define PAIR(i) _mm256_blend_epi32(WORD(i), WORD((i) + 1), 0xAA)
    return _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0xCC),
                              _mm256_blend_epi32(PAIR(4), PAIR(6), 0xCC), 0xF0);
#undef PAIR
#undef WORD
}

ALWAYS_INLINE __m256i fetch_pixel_pairs(const uint8_t *base, const int32_t *indexes)
{
#define PAIR(i) _mm256_broadcastq_epi64(_mm_loadu_si64(base + indexes[i] * (intptr_t)4))
    return _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(1), 0xCC),
                              _mm256_blend_epi32(PAIR(4), PAIR(5), 0xCC), 0xF0);
#undef PAIR
}

/* Left, right, left, right as bytes, for each sample. */
ALWAYS_INLINE __m256i column_weights(__m256i weights)
{
    return _mm256_shuffle_epi8(weights,
                               BOTH_LANES(0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13));
}

/* Upper and lower as 16 bits. */
ALWAYS_INLINE __m256i row_weights(__m256i weights)
{
    return _mm256_shuffle_epi8(
        weights, BOTH_LANES(2, -1, 3, -1, 6, -1, 7, -1, 10, -1, 11, -1, 14, -1, 15, -1));
}

ALWAYS_INLINE __m256i blend_rows(__m256i upper_and_lower, __m256i weights)
{
    return _mm256_srli_epi32(_mm256_add_epi32(_mm256_madd_epi16(upper_and_lower, weights),
                                              _mm256_set1_epi32(ONE * ONE / 2)),
                             2 * WARP_WEIGHT_BITS);
}

ALWAYS_INLINE __m128i narrow(__m256i words)
{
    return _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
}

void warp_sample1_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    if (n < 8)
        return warp_sample1_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 8) {
        const __m256i w = load32(weights + i);
        /* Fetched two bytes early, the lower pair is in the high half. */
        const __m256i corners =
            _mm256_blend_epi16(fetch_words(patch, indexes + i, 1),
                               fetch_words(patch + width - 2, indexes + i, 1), 0xAA);
        const __m128i samples =
            narrow(blend_rows(_mm256_maddubs_epi16(corners, column_weights(w)), row_weights(w)));

        _mm_storeu_si64(out + i, _mm_packus_epi16(samples, samples));
    }
}

void warp_sample2_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    const __m256i by_component = BOTH_LANES(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);

    if (n < 8)
        return warp_sample2_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 8) {
        const __m256i w = load32(weights + i), across = column_weights(w), down = row_weights(w);
        const __m256i upper = _mm256_maddubs_epi16(
            _mm256_shuffle_epi8(fetch_words(patch, indexes + i, 2), by_component), across);
        const __m256i lower = _mm256_maddubs_epi16(
            _mm256_shuffle_epi8(fetch_words(patch + 2 * width, indexes + i, 2), by_component),
            across);
        const __m256i first =
            blend_rows(_mm256_blend_epi16(upper, _mm256_slli_epi32(lower, 16), 0xAA), down);
        const __m256i second =
            blend_rows(_mm256_blend_epi16(_mm256_srli_epi32(upper, 16), lower, 0xAA), down);

        store16(out + 2 * i, narrow(_mm256_or_si256(first, _mm256_slli_epi32(second, 8))));
    }
}

/* Pixels 0, 1, 4 and 5 from @indexes on, as 16 bits. Each pixel's weights fill its 64 bits. */
ALWAYS_INLINE __m256i blend_pixels(const uint8_t *patch, int32_t width, const int32_t *indexes,
                                   __m256i across, __m256i down)
{
    const __m256i by_component = BOTH_LANES(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
    const __m256i upper = _mm256_maddubs_epi16(
        _mm256_shuffle_epi8(fetch_pixel_pairs(patch, indexes), by_component), across);
    const __m256i lower = _mm256_maddubs_epi16(
        _mm256_shuffle_epi8(fetch_pixel_pairs(patch + 4 * width, indexes), by_component), across);

    return _mm256_packus_epi32(
        blend_rows(_mm256_unpacklo_epi16(upper, lower), _mm256_unpacklo_epi64(down, down)),
        blend_rows(_mm256_unpackhi_epi16(upper, lower), _mm256_unpackhi_epi64(down, down)));
}

void warp_sample4_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    if (n < 8)
        return warp_sample4_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 8) {
        const __m256i w = load32(weights + i), across = column_weights(w), down = row_weights(w);
        const __m256i low =
            blend_pixels(patch, width, indexes + i, _mm256_unpacklo_epi32(across, across),
                         _mm256_unpacklo_epi32(down, down));
        const __m256i high =
            blend_pixels(patch, width, indexes + i + 2, _mm256_unpackhi_epi32(across, across),
                         _mm256_unpackhi_epi32(down, down));

        store32(out + 4 * i, _mm256_packus_epi16(low, high));
    }
}
