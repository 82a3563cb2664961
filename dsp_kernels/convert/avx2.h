/* The colour arithmetic that the convert kernel's rows and direct loops share. */
#pragma once

#include "dsp_kernels/convert/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

#include <string.h>

bool convert_directly_avx2(const DelcoreTile *tile);

/* Returns false, with nothing written, for a filter that it does not suit. */
bool convert_filter_byte_columns_avx2(Plane out, Plane in, const ConvertColumnFilter *filter,
                                      int32_t width, int32_t height);

/* Four bytes from each of eight places. The gather instruction is slower on most processors. */
ALWAYS_INLINE __m256i gather(const void *base, const int32_t *offsets)
{
    int32_t words[8];

#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        memcpy(&words[i], (const uint8_t *)base + offsets[i], sizeof words[i]);
    return _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                             words[7]);
}

ALWAYS_INLINE __m256i centre_bytes(__m256i bytes)
{
    return _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
}

ALWAYS_INLINE __m256i load_centred(const uint8_t *from)
{
    return centre_bytes(load32(from));
}

/* From sums of centred samples with weights in 256ths, to rounded bytes. */
ALWAYS_INLINE __m256i pack_256ths(__m256i low, __m256i high)
{
    const __m256i one_256th = _mm256_set1_epi16(128);

    return centre_bytes(_mm256_packs_epi16(_mm256_mulhrs_epi16(low, one_256th),
                                           _mm256_mulhrs_epi16(high, one_256th)));
}

ALWAYS_INLINE __m256i wide_low(__m256i centred)
{
    return _mm256_unpacklo_epi8(_mm256_setzero_si256(), centred);
}

ALWAYS_INLINE __m256i wide_high(__m256i centred)
{
    return _mm256_unpackhi_epi8(_mm256_setzero_si256(), centred);
}

ALWAYS_INLINE __m256i scale(__m256i wide, int16_t factor)
{
    return _mm256_mulhi_epi16(wide, _mm256_set1_epi16(factor));
}

ALWAYS_INLINE __m256i mix_wide(__m256i a, __m256i b, __m256i c, ConvertMix mix)
{
    const __m256i sum =
        _mm256_add_epi16(_mm256_add_epi16(scale(a, mix.factors[0]), scale(b, mix.factors[1])),
                         scale(c, mix.factors[2]));

    return _mm256_srai_epi16(_mm256_adds_epi16(sum, _mm256_set1_epi16(mix.offset)),
                             CONVERT_SUM_BITS);
}

ALWAYS_INLINE __m256i mix_bytes(__m256i a, __m256i b, __m256i c, ConvertMix mix)
{
    a = centre_bytes(a);
    b = centre_bytes(b);
    c = centre_bytes(c);
    return _mm256_packus_epi16(mix_wide(wide_low(a), wide_low(b), wide_low(c), mix),
                               mix_wide(wide_high(a), wide_high(b), wide_high(c), mix));
}

typedef struct {
    __m256i first, green, third;
} Colours;

/* From wide samples to 16-bit colours that are not yet clamped. */
ALWAYS_INLINE Colours make_colours(__m256i luma, __m256i a, __m256i b, ConvertRgb32 matrix)
{
    const __m256i grey =
        _mm256_add_epi16(scale(luma, matrix.luma), _mm256_set1_epi16(matrix.offset));
    const __m256i tint = _mm256_add_epi16(scale(a, matrix.green[0]), scale(b, matrix.green[1]));

    return (Colours){
        _mm256_srai_epi16(_mm256_add_epi16(grey, scale(a, matrix.outer[0])), CONVERT_SUM_BITS),
        _mm256_srai_epi16(_mm256_add_epi16(grey, tint), CONVERT_SUM_BITS),
        _mm256_srai_epi16(_mm256_add_epi16(grey, scale(b, matrix.outer[1])), CONVERT_SUM_BITS),
    };
}

ALWAYS_INLINE void store_rgb32(uint8_t *out, Colours bytes, __m256i alpha, bool alpha_first,
                               bool streamed)
{
    if (alpha_first)
        store_interleaved4(out, alpha, bytes.first, bytes.green, bytes.third, streamed);
    else
        store_interleaved4(out, bytes.first, bytes.green, bytes.third, alpha, streamed);
}
