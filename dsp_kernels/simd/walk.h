/* For a loop over many rows, which walks a pointer along each in place of one index. */
#pragma once

#include "dsp_kernels/simd/simd.h"

/* NEON has no indexed address, but moves a pointer on for free. GCC would turn the pointers back
 * into an index and an addition each, if it could see how they move. On x86 that is welcome. */
#ifdef __AVX2__
#define HIDE_POINTER(pointer) ((void)0)
#else
#define HIDE_POINTER(pointer) __asm__("" : "+r"(pointer))
#endif

ALWAYS_INLINE Bytes bytes_take(const uint8_t **from)
{
    const Bytes bytes = bytes_load(*from);

    *from += BYTE_LANES;
    HIDE_POINTER(*from);
    return bytes;
}

ALWAYS_INLINE void bytes_put(uint8_t **to, Bytes bytes)
{
    bytes_store(*to, bytes);
    *to += BYTE_LANES;
    HIDE_POINTER(*to);
}
