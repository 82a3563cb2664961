/* Square cells of one colour, on a grid that starts at the canvas's corner. A picture of cells has
 * four bytes for each, in the order of the components. */
#include "dsp_kernels/blend/work.h"

#define COORDINATE_BITS 14

DelcoreRect blend_find_cells(DelcoreRect rect, int32_t cell_size)
{
    return rect_from_edges(blend_quotient(rect.x, cell_size, COORDINATE_BITS),
                           blend_quotient(rect.y, cell_size, COORDINATE_BITS),
                           blend_quotient(rect.x + rect.width - 1, cell_size, COORDINATE_BITS) + 1,
                           blend_quotient(rect.y + rect.height - 1, cell_size, COORDINATE_BITS) +
                               1);
}

static uint8_t *cell_at(const DelcoreView *view, BlendOrigin origin, int32_t x, int32_t y)
{
    return delcore_view_at(view, (x - origin.x) * N_COMPONENTS, y - origin.y);
}

/* Draws one row through the cells of @band, which lie in row @cells.y. */
static void draw_cells(const BlendWork *work, const BlendComponents *row, DelcoreRect band,
                       DelcoreRect cells)
{
    const BlendParams *params = work->params;

    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        const DelcoreRect samples = blend_samples_of(params, c, band);
        const int32_t size = params->cell_size >> (c == 1 || c == 2 ? params->x_shift : 0);

        for (int32_t x = cells.x; x < cells.x + cells.width; x++) {
            const int32_t start = max32(x * size - samples.x, 0);
            const int32_t end = min32((x + 1) * size - samples.x, samples.width);
            const uint8_t *colour = params->has_layer
                                        ? cell_at(work->layer, params->layer_origin, x, cells.y)
                                        : params->colours[(x + cells.y) & 1];

            work->rows->planes.fill(row->of[c] + start, colour[c], end - start);
        }
    }
}

void blend_paint(BlendWork *work)
{
    const BlendParams *params = work->params;
    const int32_t size = params->cell_size;
    DelcoreRect cells = blend_find_cells(work->inside, size);
    BlendComponents row;

    blend_take_components(work, &row);
    for (; cells.height > 0; cells.y++, cells.height--) {
        const DelcoreRect band = rect_intersect(
            work->inside, (DelcoreRect){work->inside.x, cells.y * size, work->inside.width, size});

        draw_cells(work, &row, band, cells);
        for (int32_t i = 0; i < params->n_packings; i++) {
            const Packing *packing = &params->packings[i];
            const DelcoreRect samples = rect_subsample(band, packing->x_shift, packing->y_shift);
            uint8_t *first = packing_address(packing, work->output, samples.x, samples.y);

            packing_pack(&work->rows->planes, packing, first, row.to_read, samples.width);
            for (int32_t y = samples.y + 1; y < samples.y + samples.height; y++)
                work->rows->planes.copy(packing_address(packing, work->output, samples.x, y), first,
                                        samples.width * packing->step);
        }
    }
}

/* A row of the tile's width in each packing, from which patches are copied. */
typedef struct {
    BlendComponents row;
    uint8_t *packed[DELCORE_MAX_PLANES];
    const BlendPatch *patch; /* that it was made for, or NULL */
    int32_t top;             /* of that patch's row of cells */
} Brush;

static bool brush_suits(const BlendWork *work, const Brush *brush, const BlendPatch *patch)
{
    if (!brush->patch)
        return false;
    if (work->params->has_layer)
        return patch->y >= brush->top && patch->y < brush->top + work->params->cell_size;
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        if (patch->colour[c] != brush->patch->colour[c])
            return false;
    return true;
}

static void load_brush(const BlendWork *work, Brush *brush, const BlendPatch *patch)
{
    const BlendParams *params = work->params;
    const DelcoreRect band = {work->rect.x, patch->y, work->rect.width, 1};

    brush->patch = patch;
    if (params->has_layer) {
        const DelcoreRect cells = blend_find_cells(band, params->cell_size);

        brush->top = cells.y * params->cell_size;
        draw_cells(work, &brush->row, band, cells);
    } else {
        for (int32_t c = 0; c < N_COMPONENTS; c++)
            work->rows->planes.fill(brush->row.of[c], patch->colour[c], band.width);
    }
    for (int32_t i = 0; i < params->n_packings; i++)
        packing_pack(&work->rows->planes, &params->packings[i], brush->packed[i],
                     brush->row.to_read,
                     rect_subsample(band, params->packings[i].x_shift, 0).width);
}

static void paint_patch(const BlendWork *work, const Brush *brush, DelcoreRect place)
{
    const BlendParams *params = work->params;

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples = rect_subsample(place, packing->x_shift, packing->y_shift);
        const int32_t skip = (samples.x - (work->rect.x >> packing->x_shift)) * packing->step;

        for (int32_t y = samples.y; y < samples.y + samples.height; y++)
            work->rows->planes.copy(packing_address(packing, work->output, samples.x, y),
                                    brush->packed[i] + skip, samples.width * packing->step);
    }
}

void blend_patches(BlendWork *work, const DelcoreView *table)
{
    const BlendPatch *end = (const void *)(table->data + table->window.width);
    Brush brush;

    brush.patch = NULL;
    blend_take_components(work, &brush.row);
    for (int32_t i = 0; i < work->params->n_packings; i++)
        brush.packed[i] = scratch_take(&work->scratch, N_COMPONENTS * work->row_size);
    for (const BlendPatch *patch = (const void *)table->data; patch < end; patch++) {
        const DelcoreRect place = rect_intersect(blend_patch_get_place(patch), work->rect);

        if (rect_is_empty(place))
            continue;
        if (!brush_suits(work, &brush, patch))
            load_brush(work, &brush, patch);
        paint_patch(work, &brush, place);
    }
}

/* Adds up the columns of @band. Components that the canvas lacks stay 0. */
static void sum_columns(const BlendWork *work, uint16_t *const *sums, const BlendComponents *row,
                        DelcoreRect band)
{
    const BlendParams *params = work->params;

    for (int32_t c = 0; c < N_COMPONENTS; c++)
        work->rows->planes.fill((uint8_t *)sums[c], 0, 2 * band.width);
    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples = rect_subsample(band, packing->x_shift, packing->y_shift);
        const uint32_t components = blend_list_components(packing);

        for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
            packing_unpack(&work->rows->planes, packing, row->of,
                           packing_address(packing, work->layer, samples.x, y), samples.width);
            for (int32_t c = 0; c < N_COMPONENTS; c++)
                if (components >> c & 1)
                    work->rows->accumulate(sums[c], row->of[c],
                                           blend_samples_of(params, c, band).width);
        }
    }
}

static uint8_t find_mean(const uint16_t *sums, DelcoreRect band, DelcoreRect cell)
{
    const int32_t count = cell.width * cell.height;
    int32_t total = count >> 1;

    for (int32_t x = 0; x < cell.width; x++)
        total += sums[cell.x - band.x + x];
    return (uint8_t)blend_quotient(total, count, 8);
}

void blend_average(BlendWork *work)
{
    const BlendParams *params = work->params;
    const DelcoreRect cells = work->rect;
    uint16_t *sums[N_COMPONENTS];
    BlendComponents row;

    blend_take_components(work, &row);
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        sums[c] = scratch_take(&work->scratch, 2 * work->row_size);
    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        const DelcoreRect band =
            blend_cells_to_pixels(params, (DelcoreRect){cells.x, y, cells.width, 1});

        sum_columns(work, sums, &row, band);
        for (int32_t x = cells.x; x < cells.x + cells.width; x++) {
            const DelcoreRect cell = blend_cells_to_pixels(params, (DelcoreRect){x, y, 1, 1});
            uint8_t *means = cell_at(work->output, params->output_origin, x, y);

            for (int32_t c = 0; c < N_COMPONENTS; c++)
                means[c] = find_mean(sums[c], blend_samples_of(params, c, band),
                                     blend_samples_of(params, c, cell));
        }
    }
}
