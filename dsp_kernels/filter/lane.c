#include "dsp_kernels/filter/lane.h"

static bool takes_words(const FilterLane *lane)
{
    return lane->component->action == FILTER_ACTION_APPLY && lane->params->kind >= FILTER_CONVOLVE;
}

void filter_lane_start(FilterLane *lane, Scratch *scratch)
{
    const FilterKind kind = (FilterKind)lane->params->kind;
    const int32_t length = lane->width + 2 * lane->margin;

    lane->next = 0;
    lane->line = NULL;
    lane->result = scratch_take(scratch, lane->width);
    if (lane->component->action == FILTER_ACTION_FILL) {
        lane->line = scratch_take(scratch, length);
        if (lane->rows)
            lane->rows->planes.fill(lane->result, lane->component->fill, lane->width);
    } else if (!takes_words(lane)) {
        lane->ring = scratch_take_plane(scratch, length, lane->depth);
        if (kind == FILTER_MEDIAN9 || kind == FILTER_MEDIAN25)
            lane->workspace = scratch_take_plane(scratch, length, lane->depth);
    } else if (kind != FILTER_BLUR_DOWN) {
        lane->line = scratch_take(scratch, length);
        lane->workspace = scratch_take_plane(scratch, 2 * length, 1);
        lane->ring = scratch_take_plane(
            scratch, 2 * (kind == FILTER_CONVOLVE ? length : lane->width), lane->depth);
        if (lane->rows && kind == FILTER_CONVOLVE)
            lane->rows->planes.fill(lane->workspace.data, 0, 2 * length);
    }
}

uint8_t *filter_lane_get_entrance(const FilterLane *lane)
{
    return lane->line ? lane->line : plane_row(lane->ring, lane->next);
}

/* Row 0 is the oldest. */
static void *ring_row(const FilterLane *lane, int32_t row)
{
    const int32_t slot = lane->next + row;

    return plane_row(lane->ring, slot < lane->depth ? slot : slot - lane->depth);
}

static void blur_across(const FilterLane *lane, int16_t *out)
{
    const FilterComponent *component = lane->component;
    int16_t *words = (void *)lane->workspace.data;
    const int16_t *ins[2 * FILTER_MAX_TERMS];

    lane->rows->widen(words, lane->line, lane->width + 2 * lane->margin);
    for (int32_t k = 0; k < component->across.n_terms; k++) {
        const int32_t distance = min32(k, component->radius_x);

        ins[2 * k] = words + lane->margin - distance;
        ins[2 * k + 1] = words + lane->margin + distance;
    }
    lane->rows->sum_to_words(out, ins, &component->across, lane->width);
}

void filter_lane_enter(FilterLane *lane, int16_t *words)
{
    if (takes_words(lane) && lane->params->kind == FILTER_CONVOLVE)
        lane->rows->widen(ring_row(lane, 0), lane->line, lane->width + 2 * lane->margin);
    else if (takes_words(lane))
        blur_across(lane, words ? words : ring_row(lane, 0));
    lane->next = lane->next + 1 < lane->depth ? lane->next + 1 : 0;
}

void filter_lane_blur_down(const FilterLane *lane, uint8_t *out, const int16_t *const *centre)
{
    const FilterComponent *component = lane->component;
    const int16_t *ins[2 * FILTER_MAX_TERMS];

    for (int32_t k = 0; k < component->down.n_terms; k++) {
        const int32_t distance = min32(k, component->radius_y);

        ins[2 * k] = centre[-distance];
        ins[2 * k + 1] = centre[distance];
    }
    lane->rows->sum_to_bytes(out, ins, &component->down, lane->width);
}

static void convolve(const FilterLane *lane, uint8_t *out, const int16_t *const *rows)
{
    const FilterComponent *component = lane->component;
    const int16_t *zeroes = (const void *)lane->workspace.data;
    const int16_t *ins[2 * FILTER_MAX_TERMS];

    for (int32_t k = 0; k < 2 * component->down.n_terms; k++) {
        const FilterTap tap = lane->params->taps[k];

        ins[k] = tap.row == FILTER_NO_ROW
                     ? zeroes
                     : rows[tap.row] + lane->margin - component->radius_x + tap.column;
    }
    lane->rows->sum_to_bytes(out, ins, &component->down, lane->width);
}

static void produce_from_words(const FilterLane *lane, uint8_t *out)
{
    const int16_t *rows[2 * FILTER_MAX_RADIUS_Y + 1];

    for (int32_t y = 0; y < lane->depth; y++)
        rows[y] = ring_row(lane, y);
    if (lane->params->kind == FILTER_CONVOLVE)
        convolve(lane, out, rows);
    else
        filter_lane_blur_down(lane, out, rows + lane->component->radius_y);
}

/* A column is sorted once, for all the squares that it is in. */
static void find_median(const FilterLane *lane, uint8_t *out, const uint8_t *const *rows)
{
    const bool is_small = lane->params->kind == FILTER_MEDIAN9;
    uint8_t *sorted[5];

    for (int32_t y = 0; y < lane->depth; y++)
        sorted[y] = plane_row(lane->workspace, y);
    (is_small ? lane->rows->sort3 : lane->rows->sort5)(sorted, rows, lane->width + lane->depth - 1);
    (is_small ? lane->rows->median9 : lane->rows->median25)(out, (const uint8_t *const *)sorted,
                                                            lane->width);
}

static void produce_from_bytes(const FilterLane *lane, uint8_t *out)
{
    const uint8_t *rows[5];

    for (int32_t y = 0; y < lane->depth; y++)
        rows[y] = (const uint8_t *)ring_row(lane, y) + lane->margin - lane->component->radius_x;
    if (lane->params->kind == FILTER_SOBEL)
        lane->rows->sobel(out, rows, &lane->params->levels, lane->width);
    else if (lane->params->kind == FILTER_MEDIAN5)
        lane->rows->median5(out, rows, lane->width);
    else
        find_median(lane, out, rows);
}

const uint8_t *filter_lane_produce(const FilterLane *lane, uint8_t *out)
{
    if (lane->component->action == FILTER_ACTION_FILL)
        return lane->result;
    if (lane->component->action == FILTER_ACTION_KEEP)
        return (const uint8_t *)ring_row(lane, lane->depth >> 1) + lane->margin;
    if (takes_words(lane))
        produce_from_words(lane, out);
    else
        produce_from_bytes(lane, out);
    return out;
}
