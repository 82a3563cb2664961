#include "dsp_kernels/motion/motion.h"

/* Copies a line that is narrower than a cell, and repeats its last pixel. */
static const uint8_t *pad_line(uint8_t *out, const uint8_t *line, int32_t width, int32_t step)
{
    for (int32_t i = 0; i < MOTION_CELL * step; i++)
        out[i] = i < width * step ? line[i] : out[i - step];
    return out;
}

static void shrink(const DelcoreTile *tile, const MotionShrink *params)
{
    const MotionRows *rows = tile->rows;
    const DelcoreRect cells = tile->rect;
    const DelcoreRect pixels = motion_cells_to_pixels(cells, params->width, params->height);
    const int32_t step = params->luma.step, last = cells.width - 1;
    const int32_t last_start = motion_cell_start(cells.x + last, params->width) - pixels.x;
    const int32_t n_abutting = last_start == last * MOTION_CELL ? cells.width : last;

    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        const int32_t top = motion_cell_start(y, params->height);
        uint16_t *out = (uint16_t *)delcore_view_at(tile->views[1], 2 * cells.x, y);
        const uint8_t *lines[MOTION_CELL];

        for (int32_t k = 0; k < MOTION_CELL; k++) {
            lines[k] = packing_address(&params->luma, tile->views[0], pixels.x,
                                       min32(top + k, params->height - 1));
            if (pixels.width < MOTION_CELL)
                lines[k] =
                    pad_line(tile->scratch + k * MOTION_CELL * step, lines[k], pixels.width, step);
        }
        rows->shrink(out, lines, params->weights, step, n_abutting);
        if (n_abutting == cells.width)
            continue;
        for (int32_t k = 0; k < MOTION_CELL; k++)
            lines[k] += last_start * step;
        rows->shrink(out + last, lines, params->weights, step, 1);
    }
}

static Plane models_at(const DelcoreView *view, int32_t x, int32_t y)
{
    return (Plane){delcore_view_at(view, 2 * x, MOTION_FIELDS * y), view->stride};
}

static void start_models(Plane models, uint8_t *marks, const uint16_t *seen, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        motion_field(models, MOTION_BACKGROUND)[i] = seen[i];
        motion_field(models, MOTION_DEVIATION)[i] = MOTION_FIRST_DEVIATION;
        motion_field(models, MOTION_CANDIDATE)[i] = 0;
        motion_field(models, MOTION_AGE)[i] = 0;
        motion_field(models, MOTION_SUPPORT)[i] = 0;
        marks[i] = MOTION_MARK_STILL;
    }
}

static void compare(const DelcoreTile *tile, const MotionCompare *params)
{
    const MotionRows *rows = tile->rows;
    const DelcoreRect cells = tile->rect;

    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        const uint16_t *seen = (const uint16_t *)delcore_view_at(tile->views[0], 2 * cells.x, y);
        const Plane next = models_at(tile->views[2], cells.x, y);
        uint8_t *marks = delcore_view_at(tile->views[3], cells.x, y);

        if (params->has_past)
            rows->compare(next, marks, models_at(tile->views[1], cells.x, y), seen, params,
                          cells.width);
        else
            start_models(next, marks, seen, cells.width);
    }
}

static void paint(const DelcoreTile *tile, const MotionDraw *params, DelcoreRect pixels)
{
    pixels = rect_intersect(pixels, tile->rect);
    for (int32_t i = 0; i < params->n_packings && !rect_is_empty(pixels); i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples = rect_subsample(pixels, packing->x_shift, packing->y_shift);

        for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
            uint8_t *out = packing_address(packing, tile->views[1], samples.x, y);

            for (int32_t x = 0; x < samples.width; x++)
                for (int32_t k = 0; k < packing->step; k++)
                    *out++ = params->colour[packing->components[k]];
        }
    }
}

static void draw(const DelcoreTile *tile, const MotionDraw *params)
{
    const MotionRows *rows = tile->rows;

    for (int32_t plane = 0; plane <= params->packings[params->n_packings - 1].plane; plane++) {
        const DelcoreView *from = &tile->views[0][plane], *to = &tile->views[1][plane];

        for (int32_t y = 0; y < to->window.height; y++)
            rows->planes.copy(to->data + (intptr_t)y * to->stride,
                              from->data + (intptr_t)y * from->stride, to->window.width);
    }
    for (int32_t i = 0; i < params->n_boxes; i++) {
        const DelcoreRect box = params->boxes[i];
        const int32_t across = min32(params->thickness, box.width);
        const int32_t down = min32(params->thickness, box.height);

        paint(tile, params, (DelcoreRect){box.x, box.y, box.width, down});
        paint(tile, params, (DelcoreRect){box.x, box.y + box.height - down, box.width, down});
        paint(tile, params, (DelcoreRect){box.x, box.y, across, box.height});
        paint(tile, params, (DelcoreRect){box.x + box.width - across, box.y, across, box.height});
    }
}

void motion_process_tile(const DelcoreTile *tile)
{
    const MotionParams *params = tile->params;

    if (params->stage == MOTION_STAGE_SHRINK)
        shrink(tile, &params->of.shrink);
    else if (params->stage == MOTION_STAGE_COMPARE)
        compare(tile, &params->of.compare);
    else
        draw(tile, &params->of.draw);
}

TILE_KERNEL_DEFINE(motion, MotionRows)
