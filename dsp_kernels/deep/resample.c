/* Scales and rotates wide planes. */
#include "dsp_kernels/convert/span.h"
#include "dsp_kernels/deep/strip.h"

#define TAP_ONE (1 << CONVERT_TAP_BITS)

/* The lines of a plane along one axis: its rows, or its columns once it is transposed. */
typedef struct {
    const ConvertAxis *axis;
    ConvertSpan span;
    bool reversed;
    int32_t first_line; /* the source's line that the plane starts with */
    int32_t length;
} Lines;

FLATTENED static inline DelcoreRect unrotate(const DeepParams *params, DelcoreRect region)
{
    return params->transposed ? (DelcoreRect){region.y, region.x, region.height, region.width}
                              : region;
}

DelcoreRect deep_find_needed(const DeepParams *params, const DeepFetch *fetch, DelcoreRect region)
{
    const DelcoreRect area = unrotate(params, region);
    const ConvertSpan x = convert_find_span(&fetch->x, area.x, area.width, params->reverse_columns);
    const ConvertSpan y = convert_find_span(&fetch->y, area.y, area.height, params->reverse_rows);

    return (DelcoreRect){x.first, y.first, x.count, y.count};
}

/* Returns @sample's first line, and fills in an even number of @taps. The nearest phase alone would
 * be several steps out at 10 bits. */
static int32_t find_taps(const DeepParams *params, const ConvertAxis *axis, int32_t sample,
                         int16_t *taps)
{
    const ConvertDistance at = convert_distance_of(axis, sample);
    const int32_t n_taps = round_up(axis->n_taps, 2), bits = axis->phase_shift + 8;
    const int32_t fraction = (int32_t)((at.coarse & 255) << 8 | at.fine >> 16);
    const int16_t *phase = params->taps + axis->first_tap + (fraction >> bits) * n_taps;
    const int16_t *next = axis->phase_shift < 8 ? phase + n_taps : phase;
    const int32_t rest = fraction & ((1 << bits) - 1);
    int32_t carried = 1 << (bits - 1);

    /* What rounding takes from one tap goes to the next, so that they still add up to one. */
    for (int32_t k = 0; k < n_taps; k++) {
        carried += (next[k] - phase[k]) * rest;
        taps[k] = (int16_t)(phase[k] + (carried >> bits));
        carried &= (1 << bits) - 1;
    }
    return (int32_t)at.coarse >> 8;
}

FLATTENED static inline const int16_t *get_line(WidePlane plane, const Lines *lines, int32_t line)
{
    return wide_row(plane, clamp32(line, lines->axis->low, lines->axis->high) - lines->first_line);
}

static WidePlane filter_lines(DeepWork *work, WidePlane plane, const Lines *lines)
{
    const ConvertAxis *axis = lines->axis;
    const ConvertSpan *span = &lines->span;
    const int32_t last = span->n_samples - 1;
    int16_t taps[CONVERT_MAX_TAPS];
    const int16_t *ins[CONVERT_MAX_TAPS];
    DeepWeights weights;

    if (axis->is_copy && span->n_read == span->n_samples && span->count == span->n_samples) {
        const int32_t top = span->first - lines->first_line + (lines->reversed ? last : 0);

        return (WidePlane){wide_row(plane, top), lines->reversed ? -plane.stride : plane.stride};
    }

    const WidePlane filtered = deep_take_plane(work, lines->length, span->n_samples);

    weights.factors = taps;
    weights.count = round_up(axis->n_taps, 2);
    weights.offset = CONVERT_TAP_ROUNDING;
    weights.shift = CONVERT_TAP_BITS;
    taps[1] = 0;
    for (int32_t i = 0; work->rows && i <= last; i++) {
        const int32_t first = find_taps(work->params, axis, span->first_sample + i, taps);
        int16_t *out = wide_row(filtered, lines->reversed ? last - i : i);

        if (axis->n_taps > 2) {
            for (int32_t k = 0; k < weights.count; k++)
                ins[k] = get_line(plane, lines, first + min32(k, axis->n_taps - 1));
            work->rows->weigh(out, ins, &weights, lines->length);
        } else if (taps[1] <= 0 || taps[1] >= TAP_ONE) {
            work->rows->planes.copy((uint8_t *)out,
                                    (const uint8_t *)get_line(plane, lines, first + (taps[1] > 0)),
                                    2 * lines->length);
        } else {
            work->rows->lerp(out, get_line(plane, lines, first), get_line(plane, lines, first + 1),
                             taps[1] << (DEEP_LERP_BITS - CONVERT_TAP_BITS), lines->length);
        }
    }
    return filtered;
}

/* @plane starts at the first column of @span. */
static WidePlane double_columns(DeepWork *work, WidePlane plane, const ConvertAxis *axis,
                                const ConvertSpan *span, int32_t height)
{
    const WidePlane doubled = deep_take_plane(work, span->n_samples, height);
    int32_t offsets[2];
    DeepPhase phases[2];

    for (int32_t k = 0; k < 2; k++) {
        int16_t taps[2];

        taps[1] = 0;
        offsets[k] = find_taps(work->params, axis, span->first_sample + k, taps) - span->first;
        offsets[k] += taps[1] >> CONVERT_TAP_BITS;
        phases[k].fraction = (taps[1] & (TAP_ONE - 1)) << (DEEP_LERP_BITS - CONVERT_TAP_BITS);
    }
    for (int32_t y = 0; work->rows && y < height; y++) {
        phases[0].first = wide_row(plane, y) + offsets[0];
        phases[1].first = wide_row(plane, y) + offsets[1];
        work->rows->double_columns(wide_row(doubled, y), phases, (span->n_samples + 1) >> 1);
    }
    return doubled;
}

/* @plane starts at the first column of @span. */
FLATTENED static WidePlane pick_columns(DeepWork *work, WidePlane plane, const ConvertAxis *axis,
                                        const ConvertSpan *span, int32_t height)
{
    int16_t *columns = deep_take_plane(work, span->n_samples, 1).data;
    const WidePlane picked = deep_take_plane(work, span->n_samples, height);

    if (!work->rows)
        return picked;
    for (int32_t i = 0; i < span->n_samples; i++)
        columns[i] =
            (int16_t)((convert_position_of(axis, span->first_sample + i) >> 8) - span->first);
    work->rows->pick_columns(picked, plane, columns, span->n_samples, height);
    return picked;
}

/* Where the operation has found that they need no general filter. */
FLATTENED static WidePlane resize_columns(DeepWork *work, WidePlane plane, const DeepFetch *fetch,
                                          const ConvertSpan *span, int32_t height)
{
    if (fetch->columns == DEEP_COLUMNS_DOUBLED)
        return double_columns(work, plane, &fetch->x, span, height);
    if (fetch->columns == DEEP_COLUMNS_PICKED)
        return pick_columns(work, plane, &fetch->x, span, height);
    plane.data += (convert_position_of(&fetch->x, span->first_sample) >> 8) - span->first;
    if (fetch->columns == DEEP_COLUMNS_COPIED)
        return plane;

    const WidePlane halved = deep_take_plane(work, span->n_samples, height);

    for (int32_t y = 0; work->rows && y < height; y++)
        work->rows->halve_columns(wide_row(halved, y), wide_row(plane, y), fetch->x.n_taps == 3,
                                  span->n_samples);
    return halved;
}

static WidePlane transpose(DeepWork *work, WidePlane plane, int32_t width, int32_t height)
{
    const WidePlane rotated = deep_take_plane(work, height, width);

    if (work->rows)
        work->rows->transpose(rotated, plane, width, height);
    return rotated;
}

WidePlane deep_resample(DeepWork *work, const DeepFetch *fetch, const DeepSource *source,
                        DelcoreRect region)
{
    const DeepParams *params = work->params;
    const DelcoreRect area = unrotate(params, region);
    WidePlane plane = source->plane;
    Lines rows, columns;

    columns.axis = &fetch->x;
    columns.reversed = params->reverse_columns;
    columns.span = convert_find_span(&fetch->x, area.x, area.width, columns.reversed);
    columns.first_line = columns.span.first;
    columns.length = area.height;
    rows.axis = &fetch->y;
    rows.reversed = params->reverse_rows;
    rows.span = convert_find_span(&fetch->y, area.y, area.height, rows.reversed);
    rows.first_line = source->y;
    rows.length = columns.span.count;

    plane.data += columns.span.first - source->x;
    plane = filter_lines(work, plane, &rows);
    if (fetch->columns == DEEP_COLUMNS_FILTERED) {
        plane = filter_lines(work, transpose(work, plane, rows.length, area.height), &columns);
        return params->transposed ? plane : transpose(work, plane, area.height, area.width);
    }
    plane = resize_columns(work, plane, fetch, &columns.span, area.height);
    if (params->transposed) {
        plane = transpose(work, plane, area.width, area.height);
        return columns.reversed ? (WidePlane){wide_row(plane, area.width - 1), -plane.stride}
                                : plane;
    }
    if (!columns.reversed)
        return plane;

    const WidePlane mirrored = deep_take_plane(work, area.width, area.height);

    for (int32_t y = 0; work->rows && y < area.height; y++)
        work->rows->mirror(wide_row(mirrored, y), wide_row(plane, y), area.width);
    return mirrored;
}
