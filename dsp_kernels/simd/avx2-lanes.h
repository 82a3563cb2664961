/* AVX2 shuffles within 128-bit lanes: the moves between them, for avx2.h and for the loops that are
 * written for this processor alone. */
#pragma once

#include "dsp_kernels/simd/blocks.h"

#include <immintrin.h>

#define BOTH_LANES(...) _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__)

/* Byte shuffles that gather each component of 2-byte and of 4-byte pixels. */
#define EVEN_THEN_ODD BOTH_LANES(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15)
#define FOUR_PLANES BOTH_LANES(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)

ALWAYS_INLINE __m128i load16(const void *from)
{
    return _mm_loadu_si128(from);
}

ALWAYS_INLINE __m256i load32(const void *from)
{
    return _mm256_loadu_si256(from);
}

ALWAYS_INLINE __m256i load_lanes(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load16(low)), load16(high), 1);
}

ALWAYS_INLINE void store16(void *to, __m128i value)
{
    _mm_storeu_si128(to, value);
}

ALWAYS_INLINE void store32(void *to, __m256i value)
{
    _mm256_storeu_si256(to, value);
}

ALWAYS_INLINE void store_output(void *to, __m256i value, bool streamed)
{
    if (streamed)
        _mm256_stream_si256(to, value);
    else
        store32(to, value);
}

ALWAYS_INLINE void store_lanes(void *low, void *high, __m256i value)
{
    store16(low, _mm256_castsi256_si128(value));
    store16(high, _mm256_extracti128_si256(value, 1));
}

/* Unpacking and packing work within 128-bit lanes; these put their results in order. */
ALWAYS_INLINE __m256i low_lanes(__m256i a, __m256i b)
{
    return _mm256_permute2x128_si256(a, b, 0x20);
}

ALWAYS_INLINE __m256i high_lanes(__m256i a, __m256i b)
{
    return _mm256_permute2x128_si256(a, b, 0x31);
}

ALWAYS_INLINE __m256i swap_middle_quarters(__m256i value)
{
    return _mm256_permute4x64_epi64(value, 0xD8);
}

/* Splits 128 bytes into 32 samples of each of four planes, in the order that @sort gives. */
ALWAYS_INLINE void load_planes4(__m256i planes[4], const uint8_t *from, __m256i sort)
{
    const __m256i a = _mm256_shuffle_epi8(load_lanes(from, from + 64), sort);
    const __m256i b = _mm256_shuffle_epi8(load_lanes(from + 16, from + 80), sort);
    const __m256i c = _mm256_shuffle_epi8(load_lanes(from + 32, from + 96), sort);
    const __m256i d = _mm256_shuffle_epi8(load_lanes(from + 48, from + 112), sort);
    const __m256i ab_low = _mm256_unpacklo_epi32(a, b), ab_high = _mm256_unpackhi_epi32(a, b);
    const __m256i cd_low = _mm256_unpacklo_epi32(c, d), cd_high = _mm256_unpackhi_epi32(c, d);

    planes[0] = _mm256_unpacklo_epi64(ab_low, cd_low);
    planes[1] = _mm256_unpackhi_epi64(ab_low, cd_low);
    planes[2] = _mm256_unpacklo_epi64(ab_high, cd_high);
    planes[3] = _mm256_unpackhi_epi64(ab_high, cd_high);
}

/* Interleaves 32 samples of each of four planes into 128 bytes. */
ALWAYS_INLINE void interleave4(__m256i groups[4], __m256i a, __m256i b, __m256i c, __m256i d)
{
    const __m256i ab_low = _mm256_unpacklo_epi8(a, b), ab_high = _mm256_unpackhi_epi8(a, b);
    const __m256i cd_low = _mm256_unpacklo_epi8(c, d), cd_high = _mm256_unpackhi_epi8(c, d);
    const __m256i first = _mm256_unpacklo_epi16(ab_low, cd_low);
    const __m256i second = _mm256_unpackhi_epi16(ab_low, cd_low);
    const __m256i third = _mm256_unpacklo_epi16(ab_high, cd_high);
    const __m256i fourth = _mm256_unpackhi_epi16(ab_high, cd_high);

    groups[0] = low_lanes(first, second);
    groups[1] = low_lanes(third, fourth);
    groups[2] = high_lanes(first, second);
    groups[3] = high_lanes(third, fourth);
}

ALWAYS_INLINE void store_interleaved4(uint8_t *out, __m256i a, __m256i b, __m256i c, __m256i d,
                                      bool streamed)
{
    __m256i groups[4];

    interleave4(groups, a, b, c, d);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        store_output(out + 32 * k, groups[k], streamed);
}
