#include "dsp_kernels/debayer/debayer.h"

#define MAX_LINES 8
/* Before a line's first sample: room for its halo that keeps the sample aligned. */
#define LINE_MARGIN 32
/* A whole number of vectors and of cache lines. */
#define EDGE_COLUMNS 32
/* From one measured pair of rows to the next. */
#define MEASURED_ROW_STEP 8
#define CLIPPED 250

typedef struct {
    const DebayerParams *params;
    const DebayerRows *rows;
    const DelcoreView *input, *output;
    bool bypass_cache;
    int32_t left, width; /* the columns that are developed */

    Plane lines; /* the latest rows of the mosaic, levelled and with their halos */
    int32_t line_mask;
    int32_t line_numbers[MAX_LINES];
    Plane colours; /* R, G and B of one row, or of the three behind a row of chroma */
    Plane spare;   /* R, G and B between two stages, or U and V */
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
    work->line_mask = 4 * params->reach - 1;
    work->lines = scratch_take_plane(&scratch, LINE_MARGIN + work->width + params->reach,
                                     work->line_mask + 1);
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
    if (position >= size)
        position = size - 2 + ((position - size) & 1);
    return clamp32(position < 0 ? position & 1 : position, 0, size - 1);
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

    const uint8_t *raw = delcore_view_at(work->input, from, y);
    const uint16_t gains[2] = {params->gains[colour_at(params, from, y)],
                               params->gains[colour_at(params, from + 1, y)]};

    if (params->has_levels)
        work->rows->level(line + (from - work->left), raw, params->black, gains, to - from);
    else
        work->rows->convert.planes.copy(line + (from - work->left), raw, to - from);
    for (int32_t x = first; x < from; x++)
        line[x - work->left] = line[fold(x, params->width) - work->left];
    for (int32_t x = to; x < end; x++)
        line[x - work->left] = line[fold(x, params->width) - work->left];
    return line;
}

/* Makes R, G and B of row @y in the first three rows of @result. */
static void develop_row(Work *work, int32_t y, Plane result)
{
    const DebayerParams *params = work->params;
    const ConvertRows *convert = &work->rows->convert;
    /* Each stage moves the row between the two planes, and the last must end in the result. */
    const Plane first = params->has_matrix != params->has_gamma ? work->spare : result;
    const Plane mixed = params->has_gamma ? work->spare : result;
    const int32_t own = own_colour(params, y);
    uint8_t *const outs[3] = {plane_row(first, own), plane_row(first, 1),
                              plane_row(first, 2 - own)};
    const uint8_t *const rgb[3] = {plane_row(first, 0), plane_row(first, 1), plane_row(first, 2)};
    const uint8_t *lines[5];

    for (int32_t k = -params->reach; k <= params->reach; k++)
        lines[2 + k] = fetch_line(work, fold(y + k, params->height));
    (params->reach == 1 ? work->rows->bilinear : work->rows->malvar)(
        outs, lines + 2, colour_at(params, work->left, y) == 1, work->width);
    for (int32_t c = 0; params->has_matrix && c < 3; c++)
        convert->mix8(plane_row(mixed, c), rgb, &params->matrix[c], work->width);
    for (int32_t c = 0; params->has_gamma && c < 3; c++)
        convert->planes.look_up(plane_row(result, c), plane_row(mixed, c), params->gamma,
                                work->width);
}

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
        develop_row(work, y, work->colours);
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

    work->rows->convert.mix8(delcore_view_at(work->output, rect.x, y), rgb, work->params->to_yuv,
                             rect.width);
}

static void make_yuv(Work *work, DelcoreRect rect)
{
    Plane rows[3] = {work->colours, plane_at(work->colours, 0, 3), plane_at(work->colours, 0, 6)};

    if (work->params->cosited_y)
        develop_row(work, max32(rect.y - 1, 0), rows[0]);
    for (int32_t y = rect.y; y < rect.y + rect.height; y += 2) {
        const Plane above = rows[0];

        for (int32_t k = 0; k < 2; k++) {
            const int32_t row = min32(y + k, work->params->height - 1);

            develop_row(work, row, rows[1 + k]);
            make_luma(work, rows[1 + k], rect, row);
        }
        make_chroma(work, rows, rect, y);
        rows[0] = rows[2];
        rows[2] = above;
    }
}

static void measure_zone(const DelcoreView *input, DelcoreRect zone, DebayerSums *result)
{
    DebayerSums sums = {{0, 0, 0, 0}, 0};

    for (int32_t y = zone.y; y + 1 < zone.y + zone.height; y += MEASURED_ROW_STEP) {
        const uint8_t *top = delcore_view_at(input, zone.x, y), *bottom = top + input->stride;

        for (int32_t x = 0; x + 1 < zone.width; x += 2) {
            if (max32(max32(top[x], top[x + 1]), max32(bottom[x], bottom[x + 1])) >= CLIPPED)
                continue;
            sums.sites[0] += top[x];
            sums.sites[1] += top[x + 1];
            sums.sites[2] += bottom[x];
            sums.sites[3] += bottom[x + 1];
            sums.count++;
        }
    }
    *result = sums;
}

static void measure_zones(const DelcoreTile *tile)
{
    const DelcoreRect rect = tile->rect;

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x++) {
            const DelcoreRect zone = {x * DEBAYER_ZONE_WIDTH, y * DEBAYER_ZONE_HEIGHT,
                                      DEBAYER_ZONE_WIDTH, DEBAYER_ZONE_HEIGHT};

            measure_zone(
                tile->views[0], rect_intersect(zone, tile->views[0][0].window),
                (DebayerSums *)delcore_view_at(tile->views[1], x * sizeof(DebayerSums), y));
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
    return scratch_size;
}

TILE_KERNEL_DEFINE(debayer, DebayerRows)
