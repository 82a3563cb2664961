#include "dsp_kernels/multiscale/multiscale.h"

static int32_t find_cut(const MultiscaleAxis *axis, int32_t position)
{
    const int32_t inside = clamp32(position, axis->start, axis->end);
    const int32_t distance = axis->is_reversed ? axis->end - inside : inside - axis->start;
    const int32_t exact = distance * axis->scale >> MULTISCALE_SCALE_BITS;

    if (distance == axis->end - axis->start)
        return axis->size;
    return min32((exact + axis->unit / 2) & -axis->unit, axis->size);
}

static void find_run(const MultiscaleAxis *axis, int32_t start, int32_t length, int32_t *first,
                     int32_t *count)
{
    const int32_t one = find_cut(axis, start), other = find_cut(axis, start + length);

    *first = min32(one, other);
    *count = max32(one, other) - *first;
}

void multiscale_find_part(const MultiscaleBranch *branch, const DelcoreRect *rect,
                          DelcoreRect *part)
{
    const bool swaps_axes = branch->is_transposed;

    find_run(&branch->x, rect->x, rect->width, swaps_axes ? &part->y : &part->x,
             swaps_axes ? &part->height : &part->width);
    find_run(&branch->y, rect->y, rect->height, swaps_axes ? &part->x : &part->y,
             swaps_axes ? &part->width : &part->height);
}

/* Member by member, since there is no memcpy. */
static void copy_views(DelcoreView *to, const DelcoreView *from)
{
    for (int32_t plane = 0; plane < DELCORE_MAX_PLANES; plane++) {
        to[plane].data = from[plane].data;
        to[plane].stride = from[plane].stride;
        to[plane].window.x = from[plane].window.x;
        to[plane].window.y = from[plane].window.y;
        to[plane].window.width = from[plane].window.width;
        to[plane].window.height = from[plane].window.height;
    }
}

void multiscale_process_tile(const DelcoreTile *tile)
{
    const MultiscaleParams *params = tile->params;
    DelcoreTile *part = (void *)tile->scratch;

    copy_views(part->views[0], tile->views[0]);
    part->scratch = tile->scratch + MULTISCALE_OWN_SCRATCH;
    part->rows = tile->rows;
    part->bypass_cache = tile->bypass_cache;
    for (int32_t i = 0; i < params->n_branches; i++) {
        multiscale_find_part(&params->branches[i], &tile->rect, &part->rect);
        if (rect_is_empty(part->rect))
            continue;
        copy_views(part->views[1], tile->views[1 + i]);
        part->params = multiscale_get_params(params, i);
        convert_process_tile(part);
    }
}

void multiscale_rows_init(ConvertRows *rows)
{
    convert_rows_init(rows);
}

TILE_KERNEL_DEFINE(multiscale, ConvertRows)
