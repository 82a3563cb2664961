#pragma once

#include "dsp_kernels/simd/simd.h"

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
