#include "dsp_kernels/warp/warp.h"

/* Rounding moves an interpolated position by less than this, in the units of a node. */
#define SLACK 4

typedef struct {
    int32_t left, top, right, bottom;
} Bounds;

/* Where a tile keeps one grid's work, as offsets into scratch memory. */
typedef struct {
    int32_t indexes, weights, pairs, patches[DELCORE_MAX_PLANES], size;
} Places;

static const WarpNode *node_at(const DelcoreView *mesh, int32_t column, int32_t row)
{
    return (const WarpNode *)delcore_view_at(mesh, column * (int32_t)sizeof(WarpNode), row);
}

DelcoreRect warp_mesh_window(const WarpGrid *grid, DelcoreRect samples)
{
    const DelcoreRect cells = rect_subsample(samples, grid->cell_shift, grid->cell_shift);

    return (DelcoreRect){cells.x * (int32_t)sizeof(WarpNode), cells.y,
                         (cells.width + WARP_BLOCK_NODES - 1) * (int32_t)sizeof(WarpNode),
                         cells.height + 1};
}

static inline Bounds bound_corners(WarpNode a, WarpNode b, WarpNode c, WarpNode d)
{
    return (Bounds){
        min32(min32(a.x, b.x), min32(c.x, d.x)), min32(min32(a.y, b.y), min32(c.y, d.y)),
        max32(max32(a.x, b.x), max32(c.x, d.x)), max32(max32(a.y, b.y), max32(c.y, d.y))};
}

/* Interpolation keeps a @part of a cell between the positions of its corners. */
static Bounds bound_part(const WarpNode *above, const WarpNode *below, Bounds part, int32_t shift)
{
    if (part.right - part.left == 1 << shift && part.bottom - part.top == 1 << shift)
        return bound_corners(above[0], above[1], below[0], below[1]);

    const WarpNode top_left = warp_node_between(above[0], below[0], part.top, shift);
    const WarpNode top_right = warp_node_between(above[1], below[1], part.top, shift);
    const WarpNode bottom_left = warp_node_between(above[0], below[0], part.bottom - 1, shift);
    const WarpNode bottom_right = warp_node_between(above[1], below[1], part.bottom - 1, shift);

    return bound_corners(warp_node_between(top_left, top_right, part.left, shift),
                         warp_node_between(top_left, top_right, part.right - 1, shift),
                         warp_node_between(bottom_left, bottom_right, part.left, shift),
                         warp_node_between(bottom_left, bottom_right, part.right - 1, shift));
}

DelcoreRect warp_find_source(const WarpGrid *grid, const DelcoreView *mesh, DelcoreRect samples)
{
    const int32_t shift = grid->cell_shift, side = 1 << shift;
    const DelcoreRect cells = rect_subsample(samples, shift, shift);
    const DelcoreRect picture = {0, 0, grid->width, grid->height};
    DelcoreRect source = {0, 0, 0, 0};

    for (int32_t row = cells.y; row < cells.y + cells.height; row++) {
        const WarpNode *above = node_at(mesh, cells.x, row),
                       *below = node_at(mesh, cells.x, row + 1);
        const int32_t y = samples.y - row * side;

        for (int32_t i = 0; i < cells.width; i++) {
            const int32_t x = samples.x - (cells.x + i) * side;
            const Bounds part = {max32(x, 0), max32(y, 0), min32(x + samples.width, side),
                                 min32(y + samples.height, side)};
            const Bounds bounds = bound_part(&above[i], &below[i], part, shift);

            if (bounds.left == WARP_NOWHERE)
                continue;

            const DelcoreRect needed = rect_intersect(
                picture, rect_from_edges((bounds.left - SLACK) >> WARP_NODE_BITS,
                                         (bounds.top - SLACK) >> WARP_NODE_BITS,
                                         ((bounds.right + SLACK) >> WARP_NODE_BITS) + 2,
                                         ((bounds.bottom + SLACK) >> WARP_NODE_BITS) + 2));

            if (!rect_is_empty(needed))
                source = rect_union(source, needed);
        }
    }
    return source;
}

/* A patch is a copy of the source in a black frame, which spares the rows any test for edges. */
static DelcoreRect patch_around(DelcoreRect source)
{
    return (DelcoreRect){source.x - 1, source.y - 1, source.width + 2, source.height + 2};
}

static int32_t take(Places *places, int32_t size)
{
    const int32_t start = places->size;

    places->size += round_up(size, 32);
    return start;
}

static void place(Places *places, const WarpGrid *grid, DelcoreRect samples, DelcoreRect patch)
{
    const int32_t n = round_up(samples.width, WARP_BLOCK);
    /* A position on the frame's far edges reads beyond them, with no weight. */
    const int32_t n_read = patch.width * (patch.height + 1) + 1;

    places->size = 0;
    places->indexes = take(places, n * (int32_t)sizeof(int32_t));
    places->weights = take(places, n * (int32_t)sizeof(WarpWeights));
    places->pairs = take(places, 2 * n);
    for (int32_t i = 0; i < grid->n_layers; i++)
        places->patches[i] = take(places, n_read * grid->layers[i].packing.step + WARP_OVERREAD);
}

int32_t warp_scratch_size(const WarpGrid *grid, DelcoreRect samples, DelcoreRect source)
{
    Places places;

    place(&places, grid, samples, patch_around(source));
    return places.size;
}

static void fill_black(uint8_t *out, const WarpLayer *layer, int32_t n)
{
    const int32_t step = layer->packing.step;

    for (int32_t i = 0; i < n * step; i++)
        out[i] = layer->black[i & (step - 1)];
}

static void make_patch(const DelcoreTile *tile, const WarpLayer *layer, DelcoreRect source,
                       uint8_t *patch)
{
    const WarpRows *rows = tile->rows;
    const int32_t step = layer->packing.step, stride = (source.width + 2) * step;

    fill_black(patch, layer, source.width + 2);
    rows->planes.copy(patch + (source.height + 1) * stride, patch, stride);
    for (int32_t y = 0; y < source.height; y++) {
        uint8_t *row = patch + (y + 1) * stride;

        fill_black(row, layer, 1);
        rows->planes.copy(
            row + step,
            packing_address(&layer->packing, tile->views[WARP_PORT_INPUT], source.x, source.y + y),
            source.width * step);
        fill_black(row + stride - step, layer, 1);
    }
}

static void warp_grid(const DelcoreTile *tile, const WarpGrid *grid, const DelcoreView *mesh)
{
    const WarpRows *rows = tile->rows;
    const DelcoreRect samples = rect_subsample(tile->rect, grid->x_shift, grid->y_shift);
    const DelcoreRect source = warp_find_source(grid, mesh, samples);
    const int32_t shift = grid->cell_shift, mask = (1 << shift) - 1;
    WarpLine line = {NULL, NULL, shift, samples.x & mask, 0, patch_around(source)};
    Places places;

    place(&places, grid, samples, line.patch);

    int32_t *indexes = (int32_t *)(tile->scratch + places.indexes);
    WarpWeights *weights = (WarpWeights *)(tile->scratch + places.weights);
    uint8_t *pairs = tile->scratch + places.pairs;

    for (int32_t i = 0; i < grid->n_layers; i++)
        make_patch(tile, &grid->layers[i], source, tile->scratch + places.patches[i]);
    for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
        line.above = node_at(mesh, samples.x >> shift, y >> shift);
        line.below = node_at(mesh, samples.x >> shift, (y >> shift) + 1);
        line.y = y & mask;
        rows->trace(indexes, weights, &line, round_up(samples.width, WARP_BLOCK));
        for (int32_t i = 0; i < grid->n_layers; i++) {
            const WarpLayer *layer = &grid->layers[i];
            const int32_t step = layer->packing.step;
            WarpSample *sample = step == 1   ? rows->sample1
                                 : step == 2 ? rows->sample2
                                             : rows->sample4;
            uint8_t *out =
                packing_address(&layer->packing, tile->views[WARP_PORT_OUTPUT], samples.x, y);

            sample(layer->kept_byte == WARP_WHOLE ? out : pairs, tile->scratch + places.patches[i],
                   line.patch.width, indexes, weights, samples.width);
            if (layer->kept_byte != WARP_WHOLE)
                rows->splice(out, pairs, layer->kept_byte, samples.width);
        }
    }
}

void warp_process_tile(const DelcoreTile *tile)
{
    const WarpParams *params = tile->params;

    for (int32_t i = 0; i < params->n_grids; i++)
        warp_grid(tile, &params->grids[i], &tile->views[WARP_PORT_MESH][i]);
}

TILE_KERNEL_DEFINE(warp, WarpRows)
