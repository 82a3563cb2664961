/* Chooses a tile's work, and does the kinds that need no change of grid. */
#include "dsp_kernels/blend/work.h"

void blend_take_components(BlendWork *work, BlendComponents *components)
{
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        components->of[c] = blend_take_row(work);
}

uint32_t blend_list_components(const Packing *packing)
{
    uint32_t components = 0;

    for (int32_t k = 0; k < packing_count_components(packing); k++)
        components |= 1u << packing_get_component(packing, k);
    return components;
}

static void copy_base(const BlendWork *work, const DelcoreView *base)
{
    const BlendParams *params = work->params;

    for (int32_t plane = 0; plane <= params->packings[params->n_packings - 1].plane; plane++) {
        const DelcoreView *from = &base[plane], *to = &work->output[plane];

        /* On the CPU, a pass that works in place has one frame for both. */
        for (intptr_t y = 0; y < to->window.height && to->data != from->data; y++)
            work->rows->planes.copy(to->data + y * to->stride, from->data + y * from->stride,
                                    to->window.width);
    }
}

static void mix(BlendWork *work)
{
    const BlendParams *params = work->params;
    uint8_t *weights = scratch_take(&work->scratch, 4 * work->row_size);

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples =
            rect_subsample(work->inside, packing->x_shift, packing->y_shift);
        const int32_t left = params->layer_origin.x >> packing->x_shift;
        const int32_t top = params->layer_origin.y >> packing->y_shift;
        const int32_t n = samples.width * packing->step;

        work->rows->planes.fill(weights, params->opacity, n);
        /* After an odd width, the second luma of the last four bytes is not the layer's. */
        if (packing->kind == PACKING_422 && work->inside.width & 1)
            weights[n - 2 + packing_find_luma_byte(packing)] = 0;
        for (int32_t y = samples.y; y < samples.y + samples.height; y++)
            work->rows->mix(packing_address(packing, work->output, samples.x, y),
                            packing_address(packing, work->layer, samples.x - left, y - top),
                            weights, n);
    }
}

static void straighten(BlendWork *work)
{
    const Packing *packing = work->params->packings;
    const DelcoreRect rect = work->rect;
    BlendComponents given, straight;

    blend_take_components(work, &given);
    blend_take_components(work, &straight);
    straight.of[COMPONENT_ALPHA] = given.of[COMPONENT_ALPHA];
    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        packing_unpack(&work->rows->planes, packing, given.of,
                       packing_address(packing, work->layer, rect.x, y), rect.width);
        for (int32_t c = 0; c < 3; c++)
            work->rows->divide(straight.of[c], given.of[c], given.of[COMPONENT_ALPHA],
                               work->params->colours[0][c], rect.width);
        packing_pack(&work->rows->planes, packing,
                     packing_address(packing, work->output, rect.x, y), straight.to_read,
                     rect.width);
    }
}

void blend_process_tile(const DelcoreTile *tile)
{
    const BlendParams *params = tile->params;
    const int32_t unit = params->mode == BLEND_AVERAGE ? params->cell_size : 1;
    BlendWork work;

    work.params = params;
    work.rows = tile->rows;
    work.layer = tile->views[params->has_base];
    work.output = tile->views[blend_find_output_port(params)];
    work.rect = tile->rect;
    work.inside = rect_intersect(tile->rect, params->place);
    work.scratch = (Scratch){tile->scratch, 0};
    work.row_size = blend_scratch_stride(tile->rect.width * unit);

    if (params->has_base)
        copy_base(&work, tile->views[0]);
    if (params->mode == BLEND_AVERAGE)
        blend_average(&work);
    else if (params->mode == BLEND_STRAIGHTEN)
        straighten(&work);
    else if (rect_is_empty(work.inside))
        return;
    else if (params->mode == BLEND_MIX)
        mix(&work);
    else if (params->mode == BLEND_OVER)
        blend_over(&work);
    else if (params->mode == BLEND_PAINT)
        blend_paint(&work);
    else if (params->mode == BLEND_PATCHES)
        blend_patches(&work, tile->views[blend_find_output_port(params) - 1]);
}

TILE_KERNEL_DEFINE(blend, BlendRows)
