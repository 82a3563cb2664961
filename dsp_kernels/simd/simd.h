/* The vector vocabulary, in which a hot loop is written once for AVX2 and for NEON.
 *
 * Bytes, Words, UnsignedWords, Ints and Floats are vectors of uint8_t, int16_t, uint16_t, int32_t
 * and float, of BYTE_LANES bytes. C's operators work on them lane by lane and wrap round, and a
 * cast reinterprets the bits. What the operators lack comes from the processor's header. neon.h
 * says what each operation does, and avx2.h does the same. Addresses need no alignment. */
#pragma once

#include "dsp_kernels/simd/blocks.h"

#ifdef __AVX2__
#define BYTE_LANES 32
#else
#define BYTE_LANES 16
#endif
#define WORD_LANES (BYTE_LANES / 2)
#define INT_LANES (BYTE_LANES / 4)

#ifdef __AVX2__
typedef uint8_t Bytes __attribute__((vector_size(BYTE_LANES)));
typedef int16_t Words __attribute__((vector_size(BYTE_LANES)));
typedef uint16_t UnsignedWords __attribute__((vector_size(BYTE_LANES)));
typedef int32_t Ints __attribute__((vector_size(BYTE_LANES)));
typedef float Floats __attribute__((vector_size(BYTE_LANES)));
#else
#include <arm_neon.h>
typedef uint8x16_t Bytes;
typedef int16x8_t Words;
typedef uint16x8_t UnsignedWords;
typedef int32x4_t Ints;
typedef float32x4_t Floats;
#endif

/* BYTE_LANES pixels, as a vector for each of their bytes. */
typedef struct {
    Bytes of[4];
} BytePlanes;

/* A vector of bytes, widened. Unless an operation says otherwise the processor chooses which
 * samples go in which half, and narrowing undoes that. */
typedef struct {
    Words of[2];
} WideBytes;

/* The same for a vector of words. */
typedef struct {
    Ints of[2];
} WideWords;

#ifdef __AVX2__
#include "dsp_kernels/simd/avx2.h"
#else
#include "dsp_kernels/simd/neon.h"
#endif

/* Of each pair of bytes. */
ALWAYS_INLINE Words bytes_even(Bytes bytes)
{
    return (Words)bytes & 255;
}

ALWAYS_INLINE Words bytes_odd(Bytes bytes)
{
    return (Words)((UnsignedWords)bytes >> 8);
}

ALWAYS_INLINE Bytes bytes_swap_pairs(Bytes bytes)
{
    return (Bytes)((Words)bytes << 8 | bytes_odd(bytes));
}

ALWAYS_INLINE BytePlanes bytes_load4(const uint8_t *from)
{
    return bytes_take4(&from, false);
}

ALWAYS_INLINE WideBytes words_load_even_and_odd(const int16_t *from)
{
    return words_deinterleave(words_load(from), words_load(from + WORD_LANES));
}

/* 16 bytes from each of BYTE_LANES / 16 @offsets, for bytes_shuffle(). */
ALWAYS_INLINE Bytes bytes_load_lanes(const uint8_t *from, const int32_t *offsets)
{
#ifdef __AVX2__
    return (Bytes)load_lanes(from + offsets[0], from + offsets[1]);
#else
    return bytes_load(from + offsets[0]);
#endif
}
