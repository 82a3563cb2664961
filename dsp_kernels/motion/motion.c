#include "dsp_kernels/motion/motion.h"

/* A model takes this many frames, as a power of two, to follow what it sees. */
#define LEARNING_SHIFT 4
/* So that a cell which never rests, as in foliage, ends up with a threshold that hides it. */
#define RESTLESS_SHIFT 8
#define DEVIATIONS_IN_THRESHOLD 5
/* What hides a background must outlast it by this many frames, unless it settles first. */
#define LEAD_FRAMES 3
/* Wary, until the noise is known. */
#define FIRST_DEVIATION (3 * MOTION_LEVEL)

static void shrink(const DelcoreTile *tile, const MotionShrink *params)
{
    const MotionRows *rows = tile->rows;
    const DelcoreRect cells = tile->rect;
    const DelcoreRect pixels = motion_cells_to_pixels(cells, params->width, params->height);
    const int32_t step = params->luma.step, last = cells.width - 1;
    const int32_t last_start = motion_cell_start(cells.x + last, params->width) - pixels.x;
    uint16_t *sums = (uint16_t *)tile->scratch;

    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        const int32_t top = motion_cell_start(y, params->height);
        uint16_t *out = (uint16_t *)delcore_view_at(tile->views[1], 2 * cells.x, y);
        const uint8_t *lines[MOTION_CELL];

        for (int32_t k = 0; k < MOTION_CELL; k++)
            lines[k] = packing_address(&params->luma, tile->views[0], pixels.x,
                                       min32(top + k, params->height - 1));
        rows->add_rows(sums, lines, pixels.width * step);
        for (int32_t i = pixels.width * step; i < MOTION_CELL * step; i++)
            sums[i] = sums[i - step];
        rows->add_columns(out, sums, params->weights, step, last);
        rows->add_columns(out + last, sums + last_start * step, params->weights, step, 1);
    }
}

static uint16_t approach(int32_t from, int32_t to, int32_t shift)
{
    return (uint16_t)(from + ((to - from + (1 << shift) / 2) >> shift));
}

static int32_t distance(int32_t a, int32_t b)
{
    return max32(a - b, b - a);
}

static MotionMark update_model(const MotionCompare *params, MotionModel *model, int32_t seen)
{
    const int32_t known = model->background, shifted = known + params->shift;
    const int32_t scaled = known * params->gain >> MOTION_GAIN_BITS;
    /* The nearest to what is seen that the change of light can have made of the background. */
    const int32_t expected =
        clamp32(seen, min32(known, min32(shifted, scaled)), max32(known, max32(shifted, scaled)));
    const int32_t surprise = distance(seen, expected);
    const int32_t noise = DEVIATIONS_IN_THRESHOLD * model->deviation;
    const int32_t threshold = max32(params->threshold, noise);

    if (surprise <= threshold) {
        model->background = approach(expected, seen, LEARNING_SHIFT);
        model->deviation = approach(model->deviation, surprise, LEARNING_SHIFT);
        model->age = 0;
        model->support = (uint16_t)min32(model->support + 1, params->settle_frames);
        return surprise > max32(threshold / 2, noise) ? MOTION_MARK_FAINT : MOTION_MARK_STILL;
    }
    if (model->age == 0 || distance(seen, model->candidate) > threshold) {
        model->deviation = approach(model->deviation, threshold, RESTLESS_SHIFT);
        model->candidate = (uint16_t)seen;
        model->age = 0;
    }
    /* So whoever stood in the first frame leaves no ghost for long. */
    if (model->age >= min32(params->settle_frames, model->support + LEAD_FRAMES)) {
        model->support = 0;
        model->background = (uint16_t)seen;
        model->age = 0;
        return MOTION_MARK_STILL;
    }
    /* The hidden background still follows the light. */
    model->background = (uint16_t)clamp32((shifted + scaled) / 2, 0, 255 * MOTION_LEVEL);
    model->age++;
    return MOTION_MARK_MOVING;
}

static void compare(const DelcoreTile *tile, const MotionCompare *shared)
{
    const MotionCompare params = *shared;
    const DelcoreRect cells = tile->rect;
    const int32_t model_x = cells.x * (int32_t)sizeof(MotionModel);

    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        const uint16_t *seen = (const uint16_t *)delcore_view_at(tile->views[0], 2 * cells.x, y);
        const MotionModel *past = (const MotionModel *)delcore_view_at(tile->views[1], model_x, y);
        MotionModel *next = (MotionModel *)delcore_view_at(tile->views[2], model_x, y);
        uint8_t *marks = delcore_view_at(tile->views[3], cells.x, y);

        for (int32_t x = 0; x < cells.width; x++) {
            MotionModel model = {seen[x], FIRST_DEVIATION, 0, 0, 0, 0};
            MotionMark mark = MOTION_MARK_STILL;

            if (params.has_past) {
                model = past[x];
                mark = update_model(&params, &model, seen[x]);
            }
            next[x] = model;
            marks[x] = (uint8_t)mark;
        }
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
