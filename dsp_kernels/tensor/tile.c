#include "dsp_kernels/tensor/tile.h"

/* Of the picture's columns or rows. */
typedef struct {
    int32_t start, end;
} Span;

/* The start of the scratch. */
typedef struct {
    DelcoreTile part;
    Span columns, rows; /* that the tile shows */
    uint8_t *pad_pixels;
    uint8_t *pad_values[3]; /* a row of the tile, for each plane */
    uint8_t *split[3];      /* a row of each channel */
    const PlaneRows *planes;
    TensorRow *write_row;
} Work;

static void find_span(Span *span, int32_t start, int32_t length, int32_t size)
{
    span->start = clamp32(start, 0, size);
    span->end = clamp32(start + length, 0, size);
}

/* Returns the scratch that is taken, with @work. */
static int32_t lay_out(Work *work, const TensorParams *params, const DelcoreRect *rect)
{
    const DelcoreRect *picture = &params->picture;
    Scratch scratch = {(uint8_t *)work, round_up(sizeof *work, 32)};
    DelcoreView *pixels = &work->part.views[1][0];
    DelcoreRect *part = &work->part.rect;

    find_span(&work->columns, rect->x - picture->x, rect->width, picture->width);
    find_span(&work->rows, rect->y - picture->y, rect->height, picture->height);
    part->x = work->columns.start & -TENSOR_ALIGN_X;
    part->y = work->rows.start & -TENSOR_ALIGN_Y;
    part->width = min32(round_up(work->columns.end, TENSOR_ALIGN_X), picture->width) - part->x;
    part->height = min32(round_up(work->rows.end, TENSOR_ALIGN_Y), picture->height) - part->y;
    if (work->columns.start == work->columns.end || work->rows.start == work->rows.end)
        part->height = work->rows.end = 0;

    pixels->window.x = part->x * params->n_channels;
    pixels->window.y = part->y;
    pixels->window.width = part->width * params->n_channels;
    pixels->window.height = part->height;
    pixels->stride = round_up(pixels->window.width, 32);
    pixels->data = scratch_take(&scratch, pixels->stride * part->height);
    work->pad_pixels = scratch_take(&scratch, rect->width * params->n_channels);
    for (int32_t plane = 0; plane < params->n_planes; plane++) {
        work->pad_values[plane] = scratch_take(&scratch, rect->width * params->step);
        work->split[plane] = scratch_take(&scratch, rect->width);
    }
    return round_up(scratch.used, 64);
}

#if __STDC_HOSTED__
int32_t tensor_measure_tile(const TensorParams *params, const DelcoreRect *rect, DelcoreRect *part)
{
    Work work;
    const int32_t size = lay_out(&work, params, rect);

    *part = work.part.rect;
    return size;
}
#endif

const DelcoreTile *tensor_begin_tile(const DelcoreTile *tile, const void *rows)
{
    const TensorParams *params = tile->params;
    Work *work = (void *)tile->scratch;

    /* There is no memcpy. */
    for (size_t i = 0; i < sizeof tile->views[0]; i++)
        ((uint8_t *)work->part.views[0])[i] = ((const uint8_t *)tile->views[0])[i];
    work->part.params = params->conversion;
    work->part.scratch = tile->scratch + lay_out(work, params, &tile->rect);
    work->part.rows = rows;
    work->part.bypass_cache = false;
    return work->part.rect.height > 0 ? &work->part : NULL;
}

static void write_pixels(const DelcoreTile *tile, uint8_t *const *outs, const uint8_t *pixels,
                         int32_t n)
{
    const TensorParams *params = tile->params;
    const Work *work = (const void *)tile->scratch;
    const bool is_planar = params->n_planes > 1;

    if (is_planar)
        work->planes->split3(work->split, pixels, n);
    for (int32_t c = 0; c < (is_planar ? 3 : 1); c++)
        work->write_row(outs[c], is_planar ? work->split[c] : pixels, &params->channels[c],
                        is_planar ? 1 : params->n_channels, n,
                        tile->bypass_cache && outs != work->pad_values);
}

/* @y is the picture's. */
static void finish_row(const DelcoreTile *tile, int32_t y)
{
    const TensorParams *params = tile->params;
    const Work *work = (const void *)tile->scratch;
    const int32_t n =
        y >= work->rows.start && y < work->rows.end ? work->columns.end - work->columns.start : 0;
    const int32_t before = n ? params->picture.x + work->columns.start - tile->rect.x : 0;
    PlaneCopy *copy = tile->bypass_cache ? work->planes->copy_past_cache : work->planes->copy;
    uint8_t *outs[3];

    outs[0] = outs[1] = outs[2] = NULL;
    for (int32_t plane = 0; plane < params->n_planes; plane++) {
        uint8_t *out = delcore_view_at(&tile->views[1][plane], tile->rect.x * params->step,
                                       params->picture.y + y);

        outs[plane] = out + before * params->step;
        copy(out, work->pad_values[plane], before * params->step);
        copy(outs[plane] + n * params->step, work->pad_values[plane],
             (tile->rect.width - before - n) * params->step);
    }
    if (n > 0)
        write_pixels(
            tile, outs,
            delcore_view_at(&work->part.views[1][0], work->columns.start * params->n_channels, y),
            n);
}

void tensor_finish_tile(const DelcoreTile *tile, const PlaneRows *planes,
                        const TensorValueRows *values)
{
    const TensorParams *params = tile->params;
    const int32_t width = tile->rect.width, height = tile->rect.height;
    Work *work = (void *)tile->scratch;

    work->planes = planes;
    work->write_row = params->value_size == 1   ? values->to_bytes
                      : params->value_size == 2 ? values->to_halves
                                                : values->to_floats;
    if (work->columns.end - work->columns.start < width ||
        work->rows.end - work->rows.start < height) {
        for (int32_t c = 0; c < params->n_channels; c++)
            for (int32_t i = 0; i < width; i++)
                work->pad_pixels[i * params->n_channels + c] = params->pad[c];
        write_pixels(tile, work->pad_values, work->pad_pixels, width);
    }
    for (int32_t y = 0; y < height; y++)
        finish_row(tile, tile->rect.y - params->picture.y + y);
}
