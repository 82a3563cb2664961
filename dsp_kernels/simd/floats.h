/* The vector vocabulary for floats, and what is built on them.
 *
 * C's operators do not serve here: ARMv7's NEON flushes denormals to zero, so a compiler will not
 * use it for them. Where that could change a result, watch for it with floats_start_watch. */
#pragma once

#include "dsp_kernels/simd/simd.h"

/* BYTE_LANES bytes, in order. */
typedef struct {
    Floats of[4];
} ByteFloats;

#ifdef __AVX2__

#define floats_load _mm256_loadu_ps
#define floats_store _mm256_storeu_ps
#define floats_splat _mm256_set1_ps
#define floats_add _mm256_add_ps
#define floats_multiply _mm256_mul_ps
#define floats_at_least _mm256_max_ps
#define floats_min _mm256_min_ps
#define floats_divide _mm256_div_ps
#define floats_from_ints(ints) _mm256_cvtepi32_ps(RAW(ints))
#define floats_truncate(floats) ((Ints)_mm256_cvttps_epi32(floats))

ALWAYS_INLINE Floats floats_add_product(Floats sum, Floats a, Floats b)
{
    return sum + a * b;
}

ALWAYS_INLINE ByteFloats floats_load_bytes(const uint8_t *from)
{
    ByteFloats floats;

#pragma GCC unroll 4
    for (intptr_t k = 0; k < 4; k++)
        floats.of[k] = floats_from_ints(
            _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from + k * INT_LANES))));
    return floats;
}

ALWAYS_INLINE Floats floats_load_words(const int16_t *from)
{
    return floats_from_ints(_mm256_cvtepi16_epi32(load16(from)));
}

ALWAYS_INLINE void floats_store_words(int16_t *to, Floats floats)
{
    const __m256i whole = _mm256_cvtps_epi32(floats);

    store16(to, _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
}

/* No integer's root is near enough to a half for a float, in any rounding mode, to cross it. */
ALWAYS_INLINE __m256i length_of_pairs(__m256i pairs)
{
    return _mm256_cvttps_epi32(_mm256_sqrt_ps(floats_from_ints(_mm256_madd_epi16(pairs, pairs))) +
                               0.5F);
}

ALWAYS_INLINE Words words_length(Words x, Words y)
{
    return (Words)_mm256_packs_epi32(length_of_pairs(_mm256_unpacklo_epi16(RAW(x), RAW(y))),
                                     length_of_pairs(_mm256_unpackhi_epi16(RAW(x), RAW(y))));
}

#else

#define floats_load vld1q_f32
#define floats_store vst1q_f32
#define floats_splat vdupq_n_f32
#define floats_add vaddq_f32
#define floats_multiply vmulq_f32
#define floats_add_product vmlaq_f32 /* not fused: the product is rounded first */
#define floats_min vminq_f32         /* of numbers */
#define floats_from_ints vcvtq_f32_s32
#define floats_truncate vcvtq_s32_f32

/* What is not a number becomes @least too. */
ALWAYS_INLINE Floats floats_at_least(Floats floats, Floats least)
{
    return vbslq_f32(vcgtq_f32(floats, least), floats, least);
}

/* To within one part in 2^20. */
ALWAYS_INLINE Floats floats_divide(Floats dividend, Floats divisor)
{
    const Floats rough = vrecpeq_f32(divisor);
    const Floats better = vmulq_f32(rough, vrecpsq_f32(rough, divisor));

    return vmulq_f32(vmulq_f32(dividend, better), vrecpsq_f32(better, divisor));
}

ALWAYS_INLINE ByteFloats floats_load_bytes(const uint8_t *from)
{
    const WideBytes words = bytes_widen(bytes_load(from));
    const WideWords low = unsigned_widen((UnsignedWords)words.of[0]);
    const WideWords high = unsigned_widen((UnsignedWords)words.of[1]);

    return (ByteFloats){{floats_from_ints(low.of[0]), floats_from_ints(low.of[1]),
                         floats_from_ints(high.of[0]), floats_from_ints(high.of[1])}};
}

ALWAYS_INLINE Floats floats_load_words(const int16_t *from)
{
    return floats_from_ints(vmovl_s16(vld1_s16(from)));
}

/* Rounds to even what fits 16 bits. The sum has no bits left for a fraction. */
ALWAYS_INLINE void floats_store_words(int16_t *to, Floats floats)
{
    vst1_s16(to, vmovn_s32((Ints)floats_add(floats, floats_splat(0x1.8p23F))));
}

/* Good to one part in 256, and rounded. For 0 the product is not a number, which converts to 0. */
ALWAYS_INLINE int16x4_t estimate_roots(Ints squares)
{
    const Floats floats = floats_from_ints(squares);

    return vrshrn_n_s32(vcvtq_n_s32_f32(vmulq_f32(floats, vrsqrteq_f32(floats)), 1), 1);
}

/* The root of x * x + y * y, for sides under 1024. Where it rounds to a number from 1 to 255 the
 * result is that number; otherwise it saturates to the same byte. */
ALWAYS_INLINE Words words_length(Words x, Words y)
{
    const int16x4_t x_low = vget_low_s16(x), x_high = vget_high_s16(x);
    const int16x4_t y_low = vget_low_s16(y), y_high = vget_high_s16(y);
    const Ints low = vmlal_s16(vmull_s16(x_low, x_low), y_low, y_low);
    const Ints high = vmlal_s16(vmull_s16(x_high, x_high), y_high, y_high);
    const Words root = vcombine_s16(estimate_roots(low), estimate_roots(high));
    const Words excess = vmlsq_s16(vcombine_s16(vmovn_s32(low), vmovn_s32(high)), root, root);

    return root - (Words)vcgtq_s16(excess, root) + (Words)vcleq_s16(excess, -root);
}

#endif

#ifdef __arm__

/* The status register notes each denormal that was flushed: results in one bit, operands in the
 * other. Only work that loads after the start and stores before the end is seen. */
#define FLUSHED_DENORMALS 0x88u

ALWAYS_INLINE void floats_start_watch(void)
{
    uint32_t status;

    __asm__ volatile("vmrs %0, fpscr" : "=r"(status));
    if (status & FLUSHED_DENORMALS)
        __asm__ volatile("vmsr fpscr, %0" : : "r"(status & ~FLUSHED_DENORMALS));
    __asm__ volatile("" : : : "memory");
}

/* False if the results since floats_start_watch may differ from those of C. */
ALWAYS_INLINE bool floats_were_exact(void)
{
    uint32_t status;

    __asm__ volatile("vmrs %0, fpscr" : "=r"(status) : : "memory");
    return !(status & FLUSHED_DENORMALS);
}

#else

ALWAYS_INLINE void floats_start_watch(void)
{
}

ALWAYS_INLINE bool floats_were_exact(void)
{
    return true;
}

#endif
