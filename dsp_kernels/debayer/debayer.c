#include "dsp_kernels/debayer/debayer.h"

#define MAX_LINES 8
/* Before a line's first sample: room for its halo that keeps the sample aligned. */
#define LINE_MARGIN 32
/* A whole number of vectors and of cache lines. */
#define EDGE_COLUMNS 32

typedef struct {
    const DebayerParams *params;
    const DebayerRows *rows;
    const DebayerMosaicRows *mosaic_rows; /* for the size of sample */
    int32_t size;
    const DelcoreView *input, *output;
    bool bypass_cache;
    int32_t left, width; /* the columns that are developed */

    Plane lines; /* the latest rows of the mosaic, levelled and with their halos */
    int32_t line_mask;
    int32_t line_numbers[MAX_LINES];
    Plane colours; /* R, G and B of one row, or of the three behind a row of chroma */
    Plane spare;   /* R, G and B between two stages, or U and V */
    Plane deep;    /* R, G and B of a deep mosaic, and one of them after the matrix */
    Plane wide;    /* 16-bit R, G and B on the chroma's grid, and one row before narrowing */
    uint8_t *opaque;
} Work;

/* Returns the scratch size. */
static int32_t lay_out(Work *work, DelcoreRect rect, uint8_t *memory)
{
    const DebayerParams *params = work->params;
    Scratch scratch = {memory, 0};

    work->left = params->cosited_x ? max32(rect.x - 2, 0) : rect.x;
    work->width = rect.x + rect.width - work->left;
    work->size = debayer_sample_size(params->sensor);
    work->line_mask = 4 * params->reach - 1;
    work->lines = scratch_take_plane(
        &scratch, LINE_MARGIN + (work->width + params->reach) * work->size, work->line_mask + 1);
    work->deep = scratch_take_plane(&scratch, 2 * work->width, work->size == 2 ? 4 : 0);
    work->colours = scratch_take_plane(&scratch, work->width, params->is_yuv ? 9 : 3);
    work->spare = scratch_take_plane(&scratch, work->width, 3);
    work->wide = scratch_take_plane(&scratch, 2 * (work->width + 4) + CONVERT_OVERREAD,
                                    params->is_yuv ? 4 : 0);
    work->opaque = scratch_take(&scratch, work->width);
    return scratch.used;
}

/* Beyond an edge, the nearest sample of the same colour. */
static int32_t fold(int32_t position, int32_t size)
{
    if (size == 1)
        return 0;
    if (position >= size)
        return size - 2 + ((position - size) & 1);
    return position < 0 ? position & 1 : position;
}

/* 0 for red, 1 for green, 2 for blue. */
static int32_t colour_at(const DebayerParams *params, int32_t x, int32_t y)
{
    return ((x ^ params->red_x) & 1) + ((y ^ params->red_y) & 1);
}

static int32_t own_colour(const DebayerParams *params, int32_t y)
{
    return 2 * ((y ^ params->red_y) & 1);
}

/* Fills the columns of @line from @from up to @to, which lie beyond an edge. */
static void pad_line(const Work *work, uint8_t *line, int32_t from, int32_t to)
{
    for (int32_t x = from; x < to; x++)
        for (int32_t k = 0; k < work->size; k++)
            line[(x - work->left) * work->size + k] =
                line[(fold(x, work->params->width) - work->left) * work->size + k];
}

static const uint8_t *fetch_line(Work *work, int32_t y)
{
    const DebayerParams *params = work->params;
    const int32_t first = work->left - params->reach;
    const int32_t end = work->left + work->width + params->reach;
    const int32_t from = max32(first, 0), to = min32(end, params->width);
    uint8_t *line = plane_row(work->lines, y & work->line_mask) + LINE_MARGIN;

    if (!params->has_levels && from == first && to == end)
        return delcore_view_at(work->input, work->left, y);
    if (work->line_numbers[y & work->line_mask] == y)
        return line;
    work->line_numbers[y & work->line_mask] = y;

    const uint8_t *raw = delcore_view_at(work->input, from * work->size, y);
    uint8_t *inside = line + (from - work->left) * work->size;
    const uint16_t gains[2] = {params->gains[colour_at(params, from, y)],
                               params->gains[colour_at(params, from + 1, y)]};

    if (params->has_levels)
        work->mosaic_rows->level(inside, raw, params->sensor, gains, to - from);
    else
        work->rows->convert.planes.copy(inside, raw, to - from);
    pad_line(work, line, first, from);
    pad_line(work, line, to, end);
    return line;
}

/* Makes R, G and B of row @y, as samples of the mosaic's size, in the first rows of @result. */
static void interpolate(Work *work, int32_t y, Plane result)
{
    const DebayerParams *params = work->params;
    const int32_t own = own_colour(params, y);
    uint8_t *const outs[3] = {plane_row(result, own), plane_row(result, 1),
                              plane_row(result, 2 - own)};
    const uint8_t *lines[5];

    for (int32_t k = -params->reach; k <= params->reach; k++)
        lines[2 + k] = fetch_line(work, fold(y + k, params->height));
    (params->reach == 1 ? work->mosaic_rows->bilinear : work->mosaic_rows->malvar)(
        outs, lines + 2, colour_at(params, work->left, y) == 1, work->width);
}

static void develop_bytes(Work *work, int32_t y, Plane result)
{
    const DebayerParams *params = work->params;
    const ConvertRows *convert = &work->rows->convert;
    /* Each stage moves the row between the two planes, and the last must end in the result. */
    const Plane first = params->has_matrix != params->has_gamma ? work->spare : result;
    const Plane mixed = params->has_gamma ? work->spare : result;
    const uint8_t *const rgb[3] = {plane_row(first, 0), plane_row(first, 1), plane_row(first, 2)};

    interpolate(work, y, first);
    for (int32_t c = 0; params->has_matrix && c < 3; c++)
        work->rows->mix(plane_row(mixed, c), rgb, &params->matrix[c], work->width);
    for (int32_t c = 0; params->has_gamma && c < 3; c++)
        convert->planes.look_up(plane_row(result, c), plane_row(mixed, c), params->curve,
                                work->width);
}

static void develop_deep(Work *work, int32_t y, Plane result)
{
    const DebayerParams *params = work->params;
    uint16_t *mixed = (uint16_t *)plane_row(work->deep, 3);
    const uint16_t *rgb[3];

    interpolate(work, y, work->deep);
    for (int32_t c = 0; c < 3; c++)
        rgb[c] = (const uint16_t *)plane_row(work->deep, c);
    for (int32_t c = 0; c < 3; c++) {
        if (params->has_matrix)
            work->rows->deep_mix(mixed, rgb, params->matrix[c].factors, work->width);
        work->rows->deep_narrow(plane_row(result, c), params->has_matrix ? mixed : rgb[c],
                                params->has_gamma ? params->curve : NULL, work->width);
    }
}

/* Makes R, G and B of row @y, in 8 bits, in the first three rows of @result. A macro, as calls may
 * go only so deep on the DSP. */
#define DEVELOP_ROW(work, y, result)                                                               \
    ((work)->size == 1 ? develop_bytes(work, y, result) : develop_deep(work, y, result))

/* With nothing to do after bilinear interpolation, the colours need no planes. */
static void make_plain_rgb32(Work *work, DelcoreRect rect)
{
    const DebayerParams *params = work->params;
    const bool alpha_first = params->targets->components[0] == COMPONENT_ALPHA;
    const int8_t last_colour = params->targets->components[alpha_first ? 3 : 2];
    const uint8_t *lines[3];

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (int32_t k = 0; k < 3; k++)
            lines[k] = fetch_line(work, fold(y + k - 1, params->height));
        work->rows->to_rgb32(
            delcore_view_at(work->output, 4 * rect.x, y), lines + 1,
            colour_at(params, rect.x, y) == 1,
            (DebayerPixels){own_colour(params, y) == last_colour, alpha_first, work->bypass_cache},
            rect.width);
    }
}

static void make_rgb(Work *work, DelcoreRect rect)
{
    const Packing *packing = work->params->targets;
    const PlaneRows *planes = &work->rows->convert.planes;
    const uint8_t *bytes[4];

    planes->fill(work->opaque, 255, rect.width);
    for (int32_t k = 0; k < packing->step; k++)
        bytes[k] = packing->components[k] == COMPONENT_ALPHA
                       ? work->opaque
                       : plane_row(work->colours, packing->components[k]);
    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        DEVELOP_ROW(work, y, work->colours);
        plane_rows_get_merge(planes, packing->step)(
            packing_address(packing, work->output, rect.x, y), bytes, rect.width);
    }
}

/* Averages one colour of the rows above, at and below a row of chroma onto the chroma's grid. */
static const int16_t *subsample(const Work *work, const Plane *rows, int32_t colour,
                                DelcoreRect rect)
{
    const DebayerParams *params = work->params;
    const int16_t outer = params->cosited_y ? 16 : 32;
    const ConvertBlend blend = {
        {plane_row(rows[1], colour), plane_row(rows[2], colour), plane_row(rows[0], colour)},
        {32, outer, outer},
        params->cosited_y ? 3 : 2};
    int16_t *full = (int16_t *)plane_row(work->wide, 3) + params->cosited_x;
    int16_t *half = (int16_t *)plane_row(work->wide, colour);

    work->rows->convert.widen(full, &blend, work->width);
    full[work->width] = full[work->width - 1];
    if (params->cosited_x)
        full[-1] = full[0];
    work->rows->convert.narrow(half, full + (rect.x - work->left - params->cosited_x),
                               params->cosited_x, (rect.width + 1) >> 1);
    return half;
}

static void make_chroma(const Work *work, const Plane *rows, DelcoreRect rect, int32_t y)
{
    const DebayerParams *params = work->params;
    const ConvertRows *convert = &work->rows->convert;
    const uint8_t *const pair[2] = {plane_row(work->spare, 0), plane_row(work->spare, 1)};
    const int32_t n = (rect.width + 1) >> 1;
    const int16_t *rgb[3];

    for (int32_t c = 0; c < 3; c++)
        rgb[c] = subsample(work, rows, c, rect);
    for (int32_t i = 1; i < params->n_targets; i++) {
        const Packing *packing = &params->targets[i];
        uint8_t *out = packing_address(packing, work->output, rect.x >> 1, y >> 1);

        for (int32_t k = 0; k < packing->step; k++)
            convert->mix16(packing->step == 1 ? out : plane_row(work->spare, k), rgb,
                           &params->to_yuv[packing->components[k]], n);
        if (packing->step == 2)
            convert->planes.merge2(out, pair, n);
    }
}

static void make_luma(const Work *work, Plane colours, DelcoreRect rect, int32_t y)
{
    const Plane shown = plane_at(colours, rect.x - work->left, 0);
    const uint8_t *const rgb[3] = {plane_row(shown, 0), plane_row(shown, 1), plane_row(shown, 2)};
    uint8_t *out = packing_address(work->params->targets, work->output, rect.x, y);

    work->rows->convert.mix8(out, rgb, work->params->to_yuv, rect.width);
    if (work->params->pads_luma && rect.width % 2 != 0)
        out[rect.width] = out[rect.width - 1];
}

static void make_yuv(Work *work, DelcoreRect rect)
{
    Plane rows[3] = {work->colours, plane_at(work->colours, 0, 3), plane_at(work->colours, 0, 6)};

    if (work->params->cosited_y)
        DEVELOP_ROW(work, max32(rect.y - 1, 0), rows[0]);
    for (int32_t y = rect.y; y < rect.y + rect.height; y += 2) {
        const Plane above = rows[0];

        for (int32_t k = 0; k < 2; k++) {
            const int32_t row = min32(y + k, work->params->height - 1);

            DEVELOP_ROW(work, row, rows[1 + k]);
            make_luma(work, rows[1 + k], rect, work->params->pads_luma ? y + k : row);
        }
        make_chroma(work, rows, rect, y);
        rows[0] = rows[2];
        rows[2] = above;
    }
}

static void measure_zones(const DelcoreTile *tile)
{
    const DebayerParams *params = tile->params;
    const DebayerRows *rows = tile->rows;
    const DelcoreView *input = tile->views[0];
    const DelcoreRect rect = tile->rect;

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x++) {
            const int32_t left = x * DEBAYER_ZONE_WIDTH, top = y * DEBAYER_ZONE_HEIGHT;
            const Plane zone = {
                delcore_view_at(input, left * debayer_sample_size(params->sensor), top),
                input->stride};
            uint8_t *sums = delcore_view_at(tile->views[1], x * sizeof(DebayerSums), y);

            rows->convert.planes.fill(sums, 0, sizeof(DebayerSums));
            rows->measure((DebayerSums *)sums, zone, params->sensor,
                          min32(params->width - left, DEBAYER_ZONE_WIDTH),
                          min32(params->height - top, DEBAYER_ZONE_HEIGHT));
        }
    }
}

static void develop_columns(const DelcoreTile *tile, int32_t left, int32_t right)
{
    const DebayerParams *params = tile->params;
    const DelcoreRect rect = {left, tile->rect.y, right - left, tile->rect.height};
    Work work;

    if (rect_is_empty(rect))
        return;
    work.params = params;
    work.rows = tile->rows;
    work.input = tile->views[0];
    work.output = tile->views[1];
    work.bypass_cache = tile->bypass_cache;
    lay_out(&work, rect, tile->scratch);
    work.mosaic_rows = work.size == 1 ? &work.rows->bytes : &work.rows->deep;
    for (int32_t i = 0; i < MAX_LINES; i++)
        work.line_numbers[i] = -1;
    if (params->is_yuv)
        make_yuv(&work, rect);
    else if (params->is_plain_rgb32)
        make_plain_rgb32(&work, rect);
    else
        make_rgb(&work, rect);
}

void debayer_process_tile(const DelcoreTile *tile)
{
    const DebayerParams *params = tile->params;
    const int32_t left = tile->rect.x, right = left + tile->rect.width;
    /* Lines are copied only to be padded, so the picture's edges are done apart. */
    const int32_t inner_left = clamp32(EDGE_COLUMNS, left, right);
    const int32_t inner_right =
        clamp32((params->width - EDGE_COLUMNS) & -EDGE_COLUMNS, inner_left, right);

    if (params->measures) {
        measure_zones(tile);
    } else if (params->is_plain_rgb32 && !params->has_levels) {
        develop_columns(tile, inner_left, inner_right);
        develop_columns(tile, left, inner_left);
        develop_columns(tile, inner_right, right);
    } else {
        develop_columns(tile, left, right);
    }
}

int32_t debayer_measure_tile(const DebayerParams *params, DelcoreRect rect, DelcoreRect *input)
{
    const int32_t reach = params->reach;
    Work work;

    work.params = params;

    /* Planes need an address, but nothing is stored there. */
    const int32_t scratch_size = lay_out(&work, rect, (uint8_t *)params);

    *input =
        rect_intersect(rect_from_edges(work.left - reach, rect.y - reach - params->cosited_y,
                                       rect.x + rect.width + reach, rect.y + rect.height + reach),
                       (DelcoreRect){0, 0, params->width, params->height});
    input->x *= work.size;
    input->width *= work.size;
    return scratch_size;
}

TILE_KERNEL_DEFINE(debayer, DebayerRows)
