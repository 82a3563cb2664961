/* A vector with a lane for each of some channels of one frame. A recursive filter has nothing else
 * to do side by side. NEON takes two at a time, which is as wide as a Cortex-A9 multiplies. */
#pragma once

#include "dsp_kernels/simd/floats.h"

#ifdef __AVX2__

#define CHANNEL_LANES 8
typedef Floats Channels;

#define channels_splat floats_splat
#define channels_add floats_add
#define channels_subtract _mm256_sub_ps
#define channels_multiply _mm256_mul_ps
#define channels_add_product floats_add_product

ALWAYS_INLINE __m256i mask_of(int32_t count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* Masked moves are slow on some processors. */
ALWAYS_INLINE Channels channels_load(const float *from, int32_t count)
{
    if (count == 1)
        return channels_splat(*from);
    if (count == 2)
        return _mm256_castsi256_ps(_mm256_broadcastq_epi64(_mm_loadu_si64(from)));
    return _mm256_maskload_ps(from, mask_of(count));
}

ALWAYS_INLINE void channels_store(float *to, Channels channels, int32_t count)
{
    if (count == 1)
        *to = channels[0];
    else if (count == 2)
        _mm_storeu_si64(to, _mm_castps_si128(_mm256_castps256_ps128(channels)));
    else
        _mm256_maskstore_ps(to, mask_of(count), channels);
}

#else

#define CHANNEL_LANES 2
typedef float32x2_t Channels;

#define channels_splat vdup_n_f32
#define channels_add vadd_f32
#define channels_subtract vsub_f32
#define channels_multiply vmul_f32
#define channels_add_product vmla_f32

ALWAYS_INLINE Channels channels_load(const float *from, int32_t count)
{
    return count == 1 ? vld1_dup_f32(from) : vld1_f32(from);
}

ALWAYS_INLINE void channels_store(float *to, Channels channels, int32_t count)
{
    if (count == 1)
        vst1_lane_f32(to, channels, 0);
    else
        vst1_f32(to, channels);
}

#endif
