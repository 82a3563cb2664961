/* Horizontal scaling by the nearest sample. */
#include "dsp_kernels/deep/rows.h"
#include "dsp_kernels/simd/simd.h"

/* A shuffle reaches the 16 bytes of its lane, and two loads feed each lane. */
#define LANE 8
#define REACH (2 * LANE)
#define N_LANES (WORD_LANES / LANE)
#define BLOCKS_PER_CHUNK 64

typedef struct {
    Bytes indices, is_in_second;
    int32_t starts[N_LANES]; /* of the first load, in bytes */
    int32_t x;
} Block;

/* False if a lane's columns lie too far apart. No load passes the column @last. */
static bool prepare_block(Block *block, const int16_t *columns, int32_t x, int32_t last)
{
    Words starts = words_splat(0);

    block->x = x;
    for (int lane = 0; lane < N_LANES; lane++) {
        const int32_t start = min32(columns[x + lane * LANE], last + 1 - REACH);

        if (columns[x + lane * LANE + LANE - 1] - start >= REACH)
            return false;
        block->starts[lane] = 2 * start;
#pragma GCC unroll 8
        for (int i = 0; i < LANE; i++)
            starts[lane * LANE + i] = (int16_t)start;
    }

    const Words offsets = words_load(columns + x) - starts;

    block->is_in_second = (Bytes)(offsets >= LANE);
    block->indices = (Bytes)((offsets & (LANE - 1)) * 0x202 + 0x100);
    return true;
}

static void pick_chunk(WidePlane out, WidePlane in, const Block *restrict blocks, int32_t n_blocks,
                       int32_t height)
{
    for (int32_t y = 0; y < height; y++) {
        const uint8_t *from = (const uint8_t *)wide_row(in, y);
        int16_t *to = wide_row(out, y);

        for (const Block *block = blocks; block < blocks + n_blocks; block++) {
            const Bytes first = bytes_load_lanes(from, block->starts);
            const Bytes second = bytes_load_lanes(from + 2 * LANE, block->starts);

            words_store(to + block->x, (Words)bytes_select(block->is_in_second,
                                                           bytes_shuffle(second, block->indices),
                                                           bytes_shuffle(first, block->indices)));
        }
    }
}

void deep_pick_columns_simd(WidePlane out, WidePlane in, const int16_t *columns, int32_t width,
                            int32_t height)
{
    const int32_t last = columns[width - 1];
    Block blocks[BLOCKS_PER_CHUNK];

    if (width < WORD_LANES || last + 1 < REACH)
        return deep_pick_columns_c(out, in, columns, width, height);
    for (int32_t x = 0; x < width;) {
        int32_t n_blocks = 0;

        for (; x < width && n_blocks < BLOCKS_PER_CHUNK; x += WORD_LANES)
            if (!prepare_block(&blocks[n_blocks++], columns, min32(x, width - WORD_LANES), last))
                return deep_pick_columns_c(out, in, columns, width, height);
        pick_chunk(out, in, blocks, n_blocks, height);
    }
}
