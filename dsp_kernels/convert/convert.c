/* Walks a tile in strips, adds the borders, and packs components into the output. */
#include "dsp_kernels/convert/strip.h"

static Plane constant_plane(ConvertWork *work, uint8_t value, int32_t width)
{
    uint8_t *row = scratch_take(&work->scratch, width);

    if (work->rows)
        work->rows->planes.fill(row, value, width);
    return (Plane){row, 0};
}

void convert_fill_in_absent(ConvertWork *work, Components *components, int32_t width)
{
    Plane *planes = components->planes;

    if (!planes[1].data)
        planes[1] = planes[2] = constant_plane(work, 128, width);
    if (!planes[COMPONENT_ALPHA].data)
        planes[COMPONENT_ALPHA] = constant_plane(work, 255, width);
}

static DelcoreRect region_of(const ConvertParams *params, int32_t component, DelcoreRect pixels)
{
    if (component == 1 || component == 2)
        return rect_subsample(pixels, params->chroma_x_shift, params->chroma_y_shift);
    return pixels;
}

static Plane output_plane(const ConvertWork *work, const Packing *packing, DelcoreRect samples)
{
    if (!work->rows)
        return (Plane){work->scratch.base, 0};
    return (Plane){packing_address(packing, work->output, samples.x, samples.y),
                   work->output[packing->plane].stride};
}

static void pack_422_row(const PlaneRows *rows, const Packing *packing, uint8_t *out,
                         const uint8_t *const *ins, uint8_t *buffer, int32_t n)
{
    const int32_t luma = packing->components[0] == 0 ? 0 : 1;
    const uint8_t *const chroma[] = {ins[1 - luma], ins[3 - luma]};
    const uint8_t *const halves[] = {luma == 0 ? ins[0] : buffer, luma == 0 ? buffer : ins[1]};

    rows->merge2(buffer, chroma, n);
    rows->merge2(out, halves, 2 * n);
}

static void pack_plane(ConvertWork *work, const Packing *packing, DelcoreRect strip,
                       const Components *components)
{
    const DelcoreRect samples = rect_subsample(strip, packing->x_shift, packing->y_shift);
    const int32_t n_ins = packing->kind == PACKING_RGB16 ? 3 : packing->step;
    uint8_t *buffer =
        scratch_take(&work->scratch, packing->kind == PACKING_422 ? 2 * samples.width : 0);

    for (int32_t y = 0; work->rows && y < samples.height; y++) {
        const PlaneRows *rows = &work->rows->planes;
        uint8_t *out = packing_address(packing, work->output, samples.x, samples.y + y);
        const uint8_t *ins[4] = {NULL, NULL, NULL, NULL};

        for (int32_t k = 0; k < n_ins; k++)
            ins[k] = plane_row(components->planes[packing->components[k]], y);
        if (packing->kind == PACKING_RGB16)
            rows->merge_rgb16(out, ins, samples.width);
        else if (packing->kind == PACKING_422)
            pack_422_row(rows, packing, out, ins, buffer, samples.width);
        else if (n_ins > 1)
            plane_rows_get_merge(rows, n_ins)(out, ins, samples.width);
        else if (ins[0] == out)
            return; /* it was made there */
        else
            (work->bypass_cache ? rows->copy_past_cache : rows->copy)(out, ins[0], samples.width);
    }
}

static void pack(ConvertWork *work, DelcoreRect strip, const Components *components)
{
    for (int32_t i = 0; i < work->params->n_targets; i++)
        pack_plane(work, &work->params->targets[i], strip, components);
}

/* Components that have a plane of the output to themselves can be made right there. */
static void find_targets(const ConvertWork *work, DelcoreRect strip, Components *targets)
{
    for (int32_t i = 0; i < work->params->n_targets; i++) {
        const Packing *packing = &work->params->targets[i];

        if (packing_is_planar(packing))
            targets->planes[packing->components[0]] = output_plane(
                work, packing, rect_subsample(strip, packing->x_shift, packing->y_shift));
    }
}

static void make_picture(ConvertWork *work, DelcoreRect region, const Components *targets,
                         Components *picture)
{
    components_clear(picture);
    if (work->params->has_matrix) {
        convert_through_matrix(work, region, targets, picture);
    } else {
        convert_fetch(work, CONVERT_GRID_PIXELS, region, targets, picture);
        convert_fetch(work, CONVERT_GRID_CHROMA, region_of(work->params, 1, region), targets,
                      picture);
    }
    if (!work->params->has_rgb32)
        convert_fill_in_absent(work, picture, region.width);
}

static Plane add_border(ConvertWork *work, int32_t component, Plane picture, DelcoreRect inside,
                        DelcoreRect strip)
{
    const DelcoreRect inner = region_of(work->params, component, inside);
    const DelcoreRect outer = region_of(work->params, component, strip);
    const Plane framed = scratch_take_plane(&work->scratch, outer.width, outer.height);

    if (!work->rows)
        return framed;
    work->rows->planes.fill(framed.data, work->params->border[component],
                            framed.stride * outer.height);
    for (int32_t y = 0; y < inner.height; y++)
        work->rows->planes.copy(plane_at(framed, inner.x - outer.x, inner.y - outer.y + y).data,
                                plane_row(picture, y), inner.width);
    return framed;
}

static void convert_strip(ConvertWork *work, DelcoreRect strip)
{
    const ConvertParams *params = work->params;
    const DelcoreRect inside = rect_intersect(strip, params->picture);
    const bool has_border = !rect_equal(inside, strip);
    Components targets, components;

    if (rect_is_empty(inside) || (has_border && params->has_rgb32)) {
        for (int32_t c = 0; c < N_COMPONENTS; c++)
            components.planes[c] = constant_plane(work, params->border[c], strip.width);
        pack(work, strip, &components);
        if (rect_is_empty(inside))
            return;
    }
    components_clear(&targets);
    if (!has_border)
        find_targets(work, strip, &targets);
    make_picture(work, inside, &targets, &components);
    if (params->has_rgb32)
        return;
    for (int32_t c = 0; has_border && c < N_COMPONENTS; c++)
        components.planes[c] = add_border(work, c, components.planes[c], inside, strip);
    pack(work, strip, &components);
}

/* Returns the most scratch that a strip took. */
static int32_t convert_strips(ConvertWork *work, DelcoreRect rect)
{
    const int32_t strip_rows = work->params->strip_rows;
    int32_t most = 0;

    for (int32_t y = 0; y < rect.height; y += strip_rows) {
        work->scratch.used = 0;
        convert_strip(work, (DelcoreRect){rect.x, rect.y + y, rect.width,
                                          min32(strip_rows, rect.height - y)});
        most = max32(most, work->scratch.used);
    }
    return most;
}

void convert_process_tile(const DelcoreTile *tile)
{
    ConvertWork work = {tile->params, tile->rows,         tile->views[0],    tile->views[1],
                        NULL,         {tile->scratch, 0}, tile->bypass_cache};

    if (!work.rows->convert_directly || !work.rows->convert_directly(tile))
        convert_strips(&work, tile->rect);
}

int32_t convert_measure_tile(const ConvertParams *params, DelcoreRect rect, DelcoreRect *input,
                             DelcoreRect *output)
{
    /* Planes must have an address to count as present, but nothing is stored there. */
    ConvertWork work = {params, NULL, NULL, NULL, input, {(uint8_t *)params, 0}, false};

    for (int32_t i = 0; i < params->n_targets; i++) {
        const Packing *packing = &params->targets[i];
        const DelcoreRect samples = rect_subsample(rect, packing->x_shift, packing->y_shift);

        output[packing->plane] =
            rect_union(output[packing->plane], packing_window(packing, samples));
    }
    return convert_strips(&work, rect);
}

TILE_KERNEL_DEFINE(convert, ConvertRows)
