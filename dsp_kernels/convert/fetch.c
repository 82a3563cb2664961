/* From the source's bytes to planes that are cropped, scaled, rotated and balanced. */
#include "dsp_kernels/convert/span.h"
#include "dsp_kernels/convert/strip.h"

#define BYTES_AHEAD 3000

typedef struct {
    ConvertWork *work;
    const ConvertFetch *fetch;
    ConvertSpan x, y;
    Components *result;
    const Components *targets;
    int32_t steps_left;
    intptr_t ahead; /* see ConvertLerp */
} Fetching;

static int32_t skew_of(const ConvertAxis *axis, const ConvertSpan *span)
{
    return (convert_position_of(axis, span->first_sample) >> 8) - span->first;
}

/* The last step writes where the caller wants the component. */
FLATTENED static Plane next_plane(const Fetching *fetching, int32_t component, int32_t width,
                                  int32_t height)
{
    const bool is_last = fetching->steps_left == 0;

    return convert_plane_or_new(fetching->work,
                                is_last ? fetching->targets->planes[component] : (Plane){NULL, 0},
                                width, height);
}

/* Rows of the source, or of a component of it that has been unpacked into scratch. */
typedef struct {
    const Packing *packing;
    Plane unpacked;
} RowSource;

static const uint8_t *source_row(const Fetching *fetching, const RowSource *source, int32_t row)
{
    row = clamp32(row, fetching->fetch->y.low, fetching->fetch->y.high);
    if (source->unpacked.data)
        return plane_row(source->unpacked, row - fetching->y.first_read);
    return packing_address(source->packing, fetching->work->input, fetching->x.first_read, row);
}

/* Returns row @y of the region, filtered into @buffer unless it is a source row as it stands. */
FLATTENED static const uint8_t *filter_row(const Fetching *fetching, const RowSource *source,
                                           int32_t y, uint8_t *buffer, int32_t n)
{
    const ConvertParams *params = fetching->work->params;
    const ConvertAxis *axis = &fetching->fetch->y;
    const int32_t position =
        convert_position_of(axis, fetching->y.first_sample +
                                      (params->reverse_rows ? fetching->y.n_samples - 1 - y : y));
    const int32_t first = position >> 8, n_taps = round_up(axis->n_taps, 2);
    const int16_t *taps =
        params->taps + axis->first_tap + ((position & 255) >> axis->phase_shift) * n_taps;
    const uint8_t *rows[CONVERT_MAX_TAPS];

    if (n_taps == 2) {
        const int32_t fraction = (taps[1] + 32) >> (CONVERT_TAP_BITS - 8);

        if (fraction <= 0 || fraction >= 256)
            return source_row(fetching, source, first + (fraction > 0));
        fetching->work->rows->lerp(buffer, source_row(fetching, source, first),
                                   source_row(fetching, source, first + 1), fraction,
                                   fetching->ahead, n);
        return buffer;
    }
    for (int32_t k = 0; k < n_taps; k++)
        rows[k] = source_row(fetching, source, first + min32(k, axis->n_taps - 1));
    fetching->work->rows->filter_rows(buffer, rows, taps, n_taps, n);
    return buffer;
}

static void replicate_edges(const ConvertSpan *x, uint8_t *row)
{
    const int32_t left = x->first_read - x->first, right = left + x->n_read;

    for (int32_t i = 0; i < left; i++)
        row[i] = row[left];
    for (int32_t i = right; i < x->count; i++)
        row[i] = row[right - 1];
}

/* Filters @source vertically and splits it into a plane for each component of @packing. */
static void unpack(const Fetching *fetching, const RowSource *source, const Packing *packing)
{
    ConvertWork *work = fetching->work;
    const ConvertSpan *x = &fetching->x;
    const int32_t step = packing->step;
    const int32_t left = x->first_read - x->first, height = fetching->y.n_samples;
    const int32_t width = x->count + (fetching->fetch->x.is_copy ? 0 : CONVERT_OVERREAD);
    const bool needs_buffer = step > 1 && fetching->fetch->y.n_taps > 1;
    uint8_t *buffer = scratch_take(&work->scratch, needs_buffer ? x->n_read * step : 0);
    const int8_t *components = packing->components;
    Plane planes[4];

    for (int32_t k = 0; k < step; k++) {
        if (components[k] == COMPONENT_NONE)
            planes[k] = (Plane){scratch_take(&work->scratch, width), 0};
        else
            planes[k] = fetching->result->planes[components[k]] =
                next_plane(fetching, components[k], width, height);
    }
    for (int32_t y = 0; work->rows && y < height; y++) {
        uint8_t *outs[COMPONENT_NONE + 1];

        for (int32_t k = 0; k < step; k++)
            outs[components[k]] = plane_row(planes[k], y) + left;

        uint8_t *filtered = step == 1 ? plane_row(planes[0], y) + left : buffer;
        const uint8_t *row = filter_row(fetching, source, y, filtered, x->n_read * step);

        if (step > 1 || row != filtered)
            packing_unpack(&work->rows->planes, packing, outs, row, x->n_read);
        for (int32_t k = 0; x->count > x->n_read && k < step; k++)
            replicate_edges(x, plane_row(planes[k], y));
    }
}

/* Fields cannot be filtered where they lie, so every row that is read is split first. */
FLATTENED static void unpack_rgb16(const Fetching *fetching, const Packing *packing)
{
    ConvertWork *work = fetching->work;
    const RowSource packed = {packing, {NULL, 0}};
    Plane planes[3];

    for (int32_t k = 0; k < 3; k++)
        planes[k] = scratch_take_plane(&work->scratch, fetching->x.n_read, fetching->y.n_read);
    for (int32_t y = 0; work->rows && y < fetching->y.n_read; y++) {
        uint8_t *const outs[] = {plane_row(planes[0], y), plane_row(planes[1], y),
                                 plane_row(planes[2], y)};

        packing_unpack(&work->rows->planes, packing, outs,
                       source_row(fetching, &packed, fetching->y.first_read + y),
                       fetching->x.n_read);
    }
    for (int32_t c = 0; c < 3; c++) {
        /* Not a copy of @packing, which would be a call to memcpy. */
        const Packing plane = {PACKING_BYTES,       0, 1, 0, 0, packing->row_halves, 0,
                               {(int8_t)c, 0, 0, 0}};

        unpack(fetching, &(RowSource){packing, planes[c]}, &plane);
    }
}

static bool can_use_in_place(const Fetching *fetching, const Packing *packing)
{
    return packing_is_planar(packing) && fetching->fetch->x.is_copy && fetching->fetch->y.is_copy &&
           fetching->x.n_read == fetching->x.count && fetching->y.n_read == fetching->y.count &&
           fetching->y.count == fetching->y.n_samples;
}

/* To the rows that are filtered about BYTES_AHEAD later. */
static intptr_t count_bytes_ahead(const Fetching *fetching, const Packing *packing)
{
    const ConvertWork *work = fetching->work;
    int32_t n_rows = 1;

    while (n_rows * fetching->x.n_read * packing->step < BYTES_AHEAD && n_rows < 32)
        n_rows *= 2;
    n_rows = (int32_t)((uint32_t)n_rows * fetching->fetch->y.step.coarse + 255) >> 8;
    return (intptr_t)(work->params->reverse_rows ? -n_rows : n_rows) * packing->row_halves / 2 *
           work->input[packing->plane].stride;
}

FLATTENED static void read_source(Fetching *fetching, const Packing *packing)
{
    ConvertWork *work = fetching->work;
    const DelcoreRect read = {fetching->x.first_read, fetching->y.first_read, fetching->x.n_read,
                              fetching->y.n_read};

    if (work->rows)
        fetching->ahead = count_bytes_ahead(fetching, packing);
    else
        work->measured_input[packing->plane] =
            rect_union(work->measured_input[packing->plane], packing_window(packing, read));
    if (packing->kind == PACKING_RGB16) {
        unpack_rgb16(fetching, packing);
    } else if (!can_use_in_place(fetching, packing)) {
        unpack(fetching, &(RowSource){packing, {NULL, 0}}, packing);
    } else {
        const Plane plane = work->rows
                                ? (Plane){packing_address(packing, work->input, read.x, read.y),
                                          work->input[packing->plane].stride}
                                : (Plane){work->scratch.base, 0};

        fetching->result->planes[packing->components[0]] =
            work->params->reverse_rows ? plane_upside_down(plane, read.height) : plane;
    }
}

/* From the span's first sample. Scratch has room for whole eights, and of those a compiler makes
 * vectors. */
static void list_positions(int32_t *positions, const ConvertAxis *axis, const ConvertSpan *span)
{
    const ConvertDistance step = axis->step;
    ConvertDistance at = convert_distance_of(axis, span->first_sample);

    at.coarse -= (uint32_t)span->first << 8;
    for (int32_t *eight = positions; eight < positions + span->n_samples; eight += 8) {
        for (uint32_t k = 0; k < 8; k++)
            eight[k] = (int32_t)(at.coarse + k * step.coarse + ((at.fine + k * step.fine) >> 24));
        at.fine += 8 * step.fine;
        at.coarse += 8 * step.coarse + (at.fine >> 24);
        at.fine &= 0xFFFFFF;
    }
}

static void scale_horizontally(const Fetching *fetching)
{
    ConvertWork *work = fetching->work;
    const ConvertAxis *axis = &fetching->fetch->x;
    const int32_t width = fetching->x.n_samples, height = fetching->y.n_samples;
    int32_t *positions = scratch_take(&work->scratch, width * (int32_t)sizeof *positions);
    const ConvertColumnFilter filter = {positions, work->params->taps + axis->first_tap,
                                        round_up(axis->n_taps, 2), axis->phase_shift,
                                        axis->is_linear};

    if (work->rows)
        list_positions(positions, axis, &fetching->x);
    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        Plane *plane = &fetching->result->planes[c];

        if (!plane->data)
            continue;

        const Plane scaled = next_plane(fetching, c, width, height);

        if (work->rows)
            (axis->has_byte_taps ? work->rows->filter_byte_columns : work->rows->filter_columns)(
                scaled, *plane, &filter, width, height);
        *plane = scaled;
    }
}

static void rotate(const Fetching *fetching, int32_t component)
{
    const ConvertParams *params = fetching->work->params;
    const ConvertRows *rows = fetching->work->rows;
    const int32_t width = fetching->x.n_samples, height = fetching->y.n_samples;
    const Plane plane = fetching->result->planes[component];
    const Plane rotated = params->transposed ? next_plane(fetching, component, height, width)
                                             : next_plane(fetching, component, width, height);

    if (rows && params->transposed)
        rows->planes.transpose(params->reverse_columns ? plane_upside_down(rotated, width)
                                                       : rotated,
                               plane, width, height);
    for (int32_t y = 0; rows && !params->transposed && y < height; y++)
        rows->planes.mirror(plane_row(rotated, y), plane_row(plane, y), width);
    fetching->result->planes[component] = rotated;
}

static void balance(const Fetching *fetching, int32_t width, int32_t height)
{
    const ConvertTone *tone = &fetching->work->params->tone;
    const ConvertRows *rows = fetching->work->rows;
    Plane *planes = fetching->result->planes;
    const Plane before[] = {planes[0], planes[1], planes[2]};

    for (int32_t c = 0; c < 3; c++) {
        const bool mixed = tone->mixed >> c & 1, looked_up = tone->looked_up >> c & 1;

        if (!before[c].data || !(mixed || looked_up))
            continue;

        uint8_t *buffer = scratch_take(&fetching->work->scratch, mixed && looked_up ? width : 0);

        planes[c] = next_plane(fetching, c, width, height);
        for (int32_t y = 0; rows && y < height; y++) {
            uint8_t *out = plane_row(planes[c], y);
            const uint8_t *ins[3];

            /* A component on another grid has no part in this one. */
            for (int32_t k = 0; k < 3; k++)
                ins[k] = plane_row(before[before[k].data ? k : c], y);
            if (mixed)
                rows->mix8(looked_up ? buffer : out, ins, &tone->mixes[c], width);
            if (looked_up)
                rows->planes.look_up(out, mixed ? buffer : ins[c], tone->table, width);
        }
    }
}

void convert_fetch(ConvertWork *work, ConvertGrid grid, DelcoreRect region,
                   const Components *targets, Components *fetched)
{
    const ConvertParams *params = work->params;
    const ConvertFetch *fetch = &params->fetches[grid];

    if (fetch->n_sources == 0)
        return;

    const DelcoreRect unrotated =
        params->transposed ? (DelcoreRect){region.y, region.x, region.height, region.width}
                           : region;
    const bool rotates = params->transposed || params->reverse_columns;
    const bool balances = params->tone.mixed || params->tone.looked_up;
    Components result;
    Fetching fetching = {
        work,
        fetch,
        convert_find_span(&fetch->x, unrotated.x, unrotated.width, params->reverse_columns),
        convert_find_span(&fetch->y, unrotated.y, unrotated.height, params->reverse_rows),
        &result,
        targets,
        !fetch->x.is_copy + rotates + balances,
        0,
    };
    /* Rows that are wider than the region must not be unpacked into a target. */
    const bool overhangs = fetch->x.is_copy && fetching.x.count != fetching.x.n_samples;

    components_clear(&result);
    fetching.steps_left += overhangs;
    for (int32_t i = 0; i < fetch->n_sources; i++)
        read_source(&fetching, &fetch->sources[i]);
    fetching.steps_left -= overhangs;
    for (int32_t c = 0; overhangs && c < N_COMPONENTS; c++)
        if (result.planes[c].data)
            result.planes[c].data += skew_of(&fetch->x, &fetching.x);

    if (!fetch->x.is_copy) {
        fetching.steps_left--;
        scale_horizontally(&fetching);
    }
    fetching.steps_left -= rotates;
    for (int32_t c = 0; rotates && c < N_COMPONENTS; c++)
        if (result.planes[c].data)
            rotate(&fetching, c);
    if (balances) {
        fetching.steps_left--;
        balance(&fetching, region.width, region.height);
    }
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        if (result.planes[c].data)
            fetched->planes[c] = result.planes[c];
}
