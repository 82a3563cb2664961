/* Medians and Sobel read a plane of one component where it lies. Only the columns at the picture's
 * sides are copied, to replicate them. */
#include "dsp_kernels/filter/lane.h"

#define MAX_SIDE 5

typedef struct {
    const FilterLane *lane;
    const Packing *packing;
    const DelcoreView *input, *output;
    DelcoreRect samples, source;
    Plane sorted;
    uint8_t *strip, *results;
} Direct;

static uint8_t *find_input(const Direct *direct, int32_t x, int32_t y)
{
    const DelcoreRect source = direct->source;

    return packing_address(direct->packing, direct->input, x,
                           clamp32(y, source.y, source.y + source.height - 1));
}

static uint8_t *find_output(const Direct *direct, int32_t x, int32_t y)
{
    return packing_address(direct->packing, direct->output, x, y);
}

static void filter_inside(const Direct *direct, int32_t left, int32_t right)
{
    const FilterLane *lane = direct->lane;
    const int32_t radius = lane->component->radius_x;
    const int32_t bottom = direct->samples.y + direct->samples.height;
    const uint8_t *rows[MAX_SIDE + 1];

    for (int32_t y = direct->samples.y; left < right && y < bottom; y++) {
        uint8_t *outs[2] = {find_output(direct, left, y), NULL};

        for (int32_t k = 0; k <= 2 * radius + 1; k++)
            rows[k] = find_input(direct, left - radius, y - radius + k);
        if (lane->params->kind == FILTER_MEDIAN9 && y + 1 < bottom) {
            outs[1] = find_output(direct, left, ++y);
            lane->rows->median9_pair(outs, rows, right - left, lane->bypass_cache);
        } else {
            filter_lane_apply_to_bytes(lane, outs[0], rows, direct->sorted, right - left);
        }
    }
}

/* The strip's short rows lie end to end, so one call of a row function filters all of them. */
static void filter_side(const Direct *direct, int32_t left, int32_t right)
{
    const int32_t radius = direct->lane->component->radius_x;
    const int32_t stride = right - left + 2 * radius;
    const int32_t top = direct->samples.y, height = direct->samples.height;
    const int32_t last = direct->source.x + direct->source.width - 1;
    uint8_t *strip = direct->strip;
    const uint8_t *rows[MAX_SIDE], *results = direct->results;

    if (left >= right)
        return;
    for (int32_t y = top - radius; y < top + height + radius; y++) {
        const uint8_t *in = find_input(direct, direct->source.x, y);

        for (int32_t x = left - radius; x < right + radius; x++)
            *strip++ = in[clamp32(x, 0, last) - direct->source.x];
    }
    for (int32_t k = 0; k <= 2 * radius; k++)
        rows[k] = direct->strip + k * stride;
    filter_lane_apply_to_bytes(direct->lane, direct->results, rows, direct->sorted,
                               height * stride - 2 * radius);
    for (int32_t y = 0; y < height; y++, results += stride) {
        uint8_t *out = find_output(direct, left, top + y);

        for (int32_t i = 0; i < right - left; i++)
            out[i] = results[i];
    }
}

int32_t filter_lane_run_direct(const FilterLane *lane, const Packing *packing, DelcoreRect samples,
                               DelcoreRect source, const DelcoreView *input,
                               const DelcoreView *output, Scratch scratch)
{
    const int32_t radius = lane->component->radius_x, end = samples.x + samples.width;
    const int32_t left = clamp32(source.x + radius, samples.x, end);
    const int32_t right = clamp32(source.x + source.width - radius, left, end);
    /* A side is as wide as the radius, and one more for M420's padding. */
    const int32_t strip_size = (3 * radius + 1) * (samples.height + 2 * radius);
    Direct direct = {lane, packing, input, output, samples, source, {NULL, 0}, NULL, NULL};

    direct.strip = scratch_take(&scratch, strip_size);
    direct.results = scratch_take(&scratch, strip_size);
    if (lane->params->kind == FILTER_MEDIAN25)
        direct.sorted = scratch_take_plane(&scratch, max32(source.width, strip_size), MAX_SIDE);
    if (lane->rows) {
        filter_inside(&direct, left, right);
        filter_side(&direct, samples.x, left);
        filter_side(&direct, right, end);
    }
    return scratch.used;
}
