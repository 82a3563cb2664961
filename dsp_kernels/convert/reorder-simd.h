/* Moves the bytes about within groups of four, as ConvertLoop.order says. */
#pragma once

#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/simd.h"

typedef struct {
    Bytes shuffle, kept, filled;
} Reordering;

ALWAYS_INLINE Reordering reordering_prepare(const ConvertParams *params)
{
    const uint8_t *order = params->loop.order;
    uint8_t shuffle[16], kept[16];

    for (int32_t i = 0; i < 16; i++) {
        shuffle[i] = (uint8_t)(i / 4 * 4 + order[i % 4] % 4);
        kept[i] = order[i % 4] == CONVERT_FILL ? 0 : 255;
    }
    return (Reordering){bytes_load_table(shuffle), bytes_load_table(kept),
                        ~bytes_load_table(kept) & params->alpha};
}

ALWAYS_INLINE Bytes reorder(Bytes groups, Reordering reordering)
{
    return (bytes_shuffle(groups, reordering.shuffle) & reordering.kept) | reordering.filled;
}
