/* Scaling by the nearest sample. */
#include "dsp_kernels/convert/pick-words.h"
#include "dsp_kernels/deep/deep.h"

#define CHUNK 1024

static void pick_chunk(WidePlane out, WidePlane in, const PickBlock *restrict blocks, int32_t width,
                       int32_t height)
{
    for (int32_t y = 0; y < height; y++) {
        const uint8_t *from = (const uint8_t *)wide_row(in, y);
        int16_t *to = wide_row(out, y);
        const PickBlock *block = blocks;

        FOR_EACH_BLOCK (i, width, WORD_LANES)
            words_store(to + i, (Words)pick_block(from, block++));
    }
}

void deep_pick_columns_simd(WidePlane out, WidePlane in, const int16_t *columns, int32_t width,
                            int32_t height)
{
    PickBlock blocks[CHUNK / WORD_LANES];

    if (width < WORD_LANES)
        return deep_pick_columns_c(out, in, columns, width, height);
    for (int32_t start = 0; start < width; start += CHUNK) {
        const int32_t length = clamp32(width - start, WORD_LANES, CHUNK);
        const int32_t x = min32(start, width - length);

        for (int32_t i = 0; i < length; i += WORD_LANES)
            if (!prepare_block(&blocks[i / WORD_LANES], columns + x + min32(i, length - WORD_LANES),
                               columns[width - 1]))
                return deep_pick_columns_c(out, in, columns, width, height);
        pick_chunk((WidePlane){out.data + x, out.stride}, in, blocks, length, height);
    }
}

void deep_pick_pixels_simd(const DelcoreTile *tile)
{
    const DeepParams *params = tile->params;
    const DeepFetch *fetch = &params->fetches[DEEP_GRID_PIXELS][DEEP_GRID_PIXELS];

    convert_pick_words(tile, &(ConvertPicking){&fetch->x, &fetch->y, params->reverse_columns,
                                               params->reverse_rows});
}
