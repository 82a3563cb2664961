/* For a loop over many rows, which walks a pointer along each in place of one index. */
#pragma once

#include "dsp_kernels/simd/simd.h"

ALWAYS_INLINE Bytes bytes_take(const uint8_t **from)
{
    const Bytes bytes = bytes_load(*from);

    ADVANCE(*from, BYTE_LANES);
    return bytes;
}

ALWAYS_INLINE void bytes_put(uint8_t **to, Bytes bytes)
{
    bytes_store(*to, bytes);
    ADVANCE(*to, BYTE_LANES);
}
