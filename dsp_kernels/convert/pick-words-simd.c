/* Mirrors pixels of two bytes, or scales them by the nearest, straight from input to output. */
#include "dsp_kernels/convert/pick-words.h"
#include "dsp_kernels/convert/simd.h"

#include <string.h>

#define CHUNK 2048

/* Where the pixels of a row come from, counted from the leftmost that is read. */
typedef struct {
    int32_t left;
    int16_t places[CHUNK];
    bool has_blocks;
    PickBlock blocks[CHUNK / WORD_LANES];
} Columns;

/* The last block overlaps the one before. */
static void find_columns(Columns *columns, const ConvertPicking *how, int32_t x, int32_t n)
{
    const int32_t one_end = convert_find_nearest(how->x, x, how->reverse_columns);
    const int32_t other_end = convert_find_nearest(how->x, x + n - 1, how->reverse_columns);

    columns->left = min32(one_end, other_end);
    for (int32_t i = 0; i < n; i++)
        columns->places[i] =
            (int16_t)(convert_find_nearest(how->x, x + i, how->reverse_columns) - columns->left);
    columns->has_blocks = n >= WORD_LANES;
    for (int32_t i = 0; columns->has_blocks && i < n; i += WORD_LANES)
        columns->has_blocks = prepare_block(&columns->blocks[i / WORD_LANES],
                                            columns->places + min32(i, n - WORD_LANES),
                                            max32(one_end, other_end) - columns->left);
}

static void pick_row(uint8_t *restrict out, const uint8_t *in, const Columns *columns, intptr_t n,
                     bool bypass_cache)
{
    if (!columns->has_blocks) {
#pragma GCC unroll 4
        for (intptr_t i = 0; i < n; i++)
            memcpy(out + 2 * i, in + 2 * (intptr_t)columns->places[i], 2);
        return;
    }

    const Streaming streaming = plan_streaming(out, n, 2, WORD_LANES, WORD_LANES, bypass_cache);
    const PickBlock *block = columns->blocks;

    FOR_EACH_BLOCK (i, n, WORD_LANES)
        bytes_store_output(out + 2 * i, pick_block(in, block++), is_streamed(streaming, i));
}

void convert_pick_words(const DelcoreTile *tile, const ConvertPicking *how)
{
    const DelcoreRect rect = tile->rect;
    Columns columns;

    for (int32_t x = rect.x; x < rect.x + rect.width; x += CHUNK) {
        const int32_t n = min32(rect.x + rect.width - x, CHUNK);

        find_columns(&columns, how, x, n);
        for (int32_t y = rect.y; y < rect.y + rect.height; y++)
            pick_row(delcore_view_at(tile->views[1], 2 * x, y),
                     delcore_view_at(tile->views[0], 2 * columns.left,
                                     convert_find_nearest(how->y, y, how->reverse_rows)),
                     &columns, n, tile->bypass_cache);
    }
}

void convert_pick_rgb16_simd(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertFetch *fetch = &params->fetches[CONVERT_GRID_PIXELS];

    convert_pick_words(tile, &(ConvertPicking){&fetch->x, &fetch->y, params->reverse_columns,
                                               params->reverse_rows});
}
