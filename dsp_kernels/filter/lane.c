#include "dsp_kernels/filter/lane.h"

/* The host measures the scratch, and the DSP takes it. */
#define WIDEST_POINTER 8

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
    if (takes_words(lane) && kind != FILTER_SMOOTH)
        lane->terms = scratch_take(
            scratch, 2 * WIDEST_POINTER *
                         max32(lane->component->across.n_terms, lane->component->down.n_terms));
    if (lane->component->action == FILTER_ACTION_FILL) {
        lane->line = scratch_take(scratch, length);
        if (lane->rows)
            lane->rows->planes.fill(lane->result, lane->component->fill, lane->width);
    } else if (!takes_words(lane)) {
        lane->ring = scratch_take_plane(scratch, length, lane->depth);
        lane->workspace = scratch_take_plane(scratch, length, kind == FILTER_MEDIAN25 ? 5 : 0);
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
    return lane->line ? lane->line : plane_row(lane->ring, lane->next) + lane->first;
}

/* Row 0 is the oldest. */
static void *ring_row(const FilterLane *lane, int32_t row)
{
    const int32_t slot = lane->next + row;

    return plane_row(lane->ring, slot < lane->depth ? slot : slot - lane->depth);
}

/* @size is that of a sample. */
static void replicate_edges(const FilterLane *lane, uint8_t *row, int32_t size)
{
    const int32_t pixel = lane->step * size, length = (lane->width + 2 * lane->margin) * size;

    for (int32_t i = lane->first * size - 1; i >= 0; i--)
        row[i] = row[i + pixel];
    for (int32_t i = (lane->first + lane->count) * size; i < length; i++)
        row[i] = row[i - pixel];
}

static void blur_across(const FilterLane *lane, int16_t *out, const int16_t *words)
{
    const FilterComponent *component = lane->component;
    const int16_t **ins = lane->terms;

    for (int32_t k = 0; k < component->across.n_terms; k++) {
        const int32_t distance = min32(k, component->radius_x) * lane->step;

        ins[2 * k] = words - distance;
        ins[2 * k + 1] = words + distance;
    }
    lane->rows->sum_to_words(out, ins, &component->across, lane->width);
}

static void enter_as_words(const FilterLane *lane, const uint8_t *in, int16_t *out)
{
    const FilterKind kind = (FilterKind)lane->params->kind;
    int16_t *words = kind == FILTER_CONVOLVE ? out : (void *)lane->workspace.data;

    lane->rows->widen(words + lane->first, in, kind == FILTER_SMOOTH ? FILTER_SMOOTH_BITS : 0,
                      lane->count);
    replicate_edges(lane, (uint8_t *)words, sizeof *words);
    if (kind == FILTER_SMOOTH)
        lane->rows->smooth_across(out, words + lane->margin, lane->step,
                                  &lane->component->smooth_across, lane->upcoming, lane->width);
    else if (kind != FILTER_CONVOLVE)
        blur_across(lane, out, words + lane->margin);
}

void filter_lane_enter(FilterLane *lane, const uint8_t *in, int16_t *words)
{
    if (takes_words(lane)) {
        enter_as_words(lane, in, words ? words : ring_row(lane, 0));
    } else if (lane->component->action != FILTER_ACTION_FILL) {
        replicate_edges(lane, ring_row(lane, 0), 1);
    }
    lane->next = lane->next + 1 < lane->depth ? lane->next + 1 : 0;
}

/* @centre is the middle one of 2 * radius_y + 1 rows. */
static void blur_down(const FilterLane *lane, uint8_t *out, const int16_t *const *centre)
{
    const FilterComponent *component = lane->component;
    const int16_t **ins = lane->terms;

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
    const int16_t **ins = lane->terms;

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
    else if (lane->params->kind == FILTER_SMOOTH)
        lane->rows->smooth_down(out, rows + lane->component->radius_y,
                                &lane->component->smooth_down, lane->width);
    else
        blur_down(lane, out, rows + lane->component->radius_y);
}

void filter_lane_apply_to_bytes(const FilterLane *lane, uint8_t *out, const uint8_t *const *ins,
                                Plane workspace, int32_t n)
{
    const FilterRows *rows = lane->rows;
    uint8_t *sorted[5];

    if (lane->params->kind == FILTER_SOBEL) {
        rows->sobel(out, ins, &lane->params->levels, n);
    } else if (lane->params->kind == FILTER_MEDIAN5) {
        rows->median5(out, ins, n);
    } else if (lane->params->kind == FILTER_MEDIAN9) {
        rows->median9(out, ins, n);
    } else {
        /* A column is sorted once, for all the squares that it is in. */
        for (int32_t y = 0; y < 5; y++)
            sorted[y] = plane_row(workspace, y);
        rows->sort5(sorted, ins, n + 4);
        rows->median25(out, (const uint8_t *const *)sorted, n);
    }
}

static void produce_from_bytes(const FilterLane *lane, uint8_t *out)
{
    const uint8_t *rows[5];

    for (int32_t y = 0; y < lane->depth; y++)
        rows[y] = (const uint8_t *)ring_row(lane, y) + lane->margin - lane->component->radius_x;
    filter_lane_apply_to_bytes(lane, out, rows, lane->workspace, lane->width);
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
