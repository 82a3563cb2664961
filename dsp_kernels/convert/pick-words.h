/* Picks words out of a row by shuffles. */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/simd/simd.h"

/* A shuffle reaches the 16 bytes of its lane, and two loads feed each lane. */
#define LANE 8
#define REACH (2 * LANE)
#define N_LANES (WORD_LANES / LANE)

typedef struct {
    Bytes indices, is_in_second;
    int32_t starts[N_LANES]; /* of the first load, in bytes */
} PickBlock;

/* False if a lane's pixels lie too far apart. No load passes the place @last. */
static inline bool prepare_block(PickBlock *block, const int16_t *places, int32_t last)
{
    Words starts = words_splat(0);

    for (int lane = 0; lane < N_LANES; lane++) {
        const int32_t one_end = places[lane * LANE], other_end = places[lane * LANE + LANE - 1];
        const int32_t start = min32(min32(one_end, other_end), last + 1 - REACH);

        if (start < 0 || max32(one_end, other_end) - start >= REACH)
            return false;
        block->starts[lane] = 2 * start;
#pragma GCC unroll 8
        for (int i = 0; i < LANE; i++)
            starts[lane * LANE + i] = (int16_t)start;
    }

    const Words offsets = words_load(places) - starts;

    block->is_in_second = (Bytes)(offsets >= LANE);
    block->indices = (Bytes)((offsets & (LANE - 1)) * 0x202 + 0x100);
    return true;
}

ALWAYS_INLINE Bytes pick_block(const uint8_t *in, const PickBlock *block)
{
    return bytes_select(
        block->is_in_second,
        bytes_shuffle(bytes_load_lanes(in + 2 * LANE, block->starts), block->indices),
        bytes_shuffle(bytes_load_lanes(in, block->starts), block->indices));
}

/* Both axes have one tap. */
typedef struct {
    const ConvertAxis *x, *y;
    bool reverse_columns, reverse_rows;
} ConvertPicking;

/* Makes @tile of a picture whose only plane has two bytes for a pixel, from one in that format. */
void convert_pick_words(const DelcoreTile *tile, const ConvertPicking *how);
