#include "dsp_kernels/deinterlace/deinterlace.h"

/* One packing in one tile. */
typedef struct {
    const DelcoreTile *tile;
    const Packing *packing;
    int32_t x;
    int32_t height; /* of the picture, in the packing's rows */
} Columns;

/* Beyond the picture, the nearest row of the same field stands in. */
static const uint8_t *find_row(const Columns *columns, int32_t port, int32_t y)
{
    const int32_t last = columns->height - 1;

    y = y < 0 ? y & 1 : y > last ? last - ((y ^ last) & 1) : y;
    return packing_address(columns->packing, columns->tile->views[port], columns->x, y);
}

static void find_window(DeinterlaceWindow *window, const Columns *columns, int32_t y)
{
    const DeinterlaceParams *params = columns->tile->params;
    const int32_t is_second = params->is_second;

    window->is_outermost = params->is_outermost;
    for (int32_t k = 0; k < 2; k++) {
        window->earliest[k] = find_row(columns, 0, y - 1 + 2 * k);
        window->latest[k] = find_row(columns, 2, y - 1 + 2 * k);
    }
    for (int32_t k = 0; k < 3; k++) {
        window->before[k] = find_row(columns, is_second, y - 2 + 2 * k);
        window->after[k] = find_row(columns, is_second + 1, y - 2 + 2 * k);
    }
    for (int32_t k = 0; k < 4; k++)
        window->own[k] = find_row(columns, 1, y - 3 + 2 * k);
}

static void make_row(const Columns *columns, int32_t y, int32_t n)
{
    const DelcoreTile *tile = columns->tile;
    const DeinterlaceParams *params = tile->params;
    const DeinterlaceRows *rows = tile->rows;
    PlaneCopy *copy = tile->bypass_cache ? rows->planes.copy_past_cache : rows->planes.copy;
    uint8_t *out = packing_address(columns->packing, tile->views[params->kind], columns->x, y);
    DeinterlaceWindow window;

    if (params->kind == DEINTERLACE_WEAVE) {
        copy(out, find_row(columns, y & 1, y >> 1), n);
    } else if ((y & 1) == params->parity || columns->height == 1) {
        copy(out, find_row(columns, params->kind == DEINTERLACE_ADAPTIVE, y), n);
    } else if (params->kind == DEINTERLACE_LINEAR) {
        rows->average(out, find_row(columns, 0, y - 1), find_row(columns, 0, y + 1), n,
                      tile->bypass_cache);
    } else {
        find_window(&window, columns, y);
        rows->adapt(out, &window, n, tile->bypass_cache);
    }
}

void deinterlace_process_tile(const DelcoreTile *tile)
{
    const DeinterlaceParams *params = tile->params;

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples = rect_subsample(tile->rect, packing->x_shift, packing->y_shift);
        const Columns columns = {tile, packing, samples.x,
                                 rect_subsample(params->picture, 0, packing->y_shift).height};

        for (int32_t y = samples.y; y < samples.y + samples.height; y++)
            make_row(&columns, y, samples.width * packing->step);
    }
}

TILE_KERNEL_DEFINE(deinterlace, DeinterlaceRows)
