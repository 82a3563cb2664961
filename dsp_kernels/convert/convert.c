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
        planes[COMPONENT_ALPHA] = constant_plane(work, work->params->alpha, width);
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

static void pack_plane(ConvertWork *work, const Packing *packing, DelcoreRect strip,
                       const Components *components)
{
    const DelcoreRect samples = rect_subsample(strip, packing->x_shift, packing->y_shift);

    for (int32_t y = 0; work->rows && y < samples.height; y++) {
        uint8_t *out = packing_address(packing, work->output, samples.x, samples.y + y);
        const uint8_t *ins[N_COMPONENTS];

        for (int32_t c = 0; c < N_COMPONENTS; c++)
            ins[c] = plane_row(components->planes[c], y);

        const uint8_t *first = ins[packing->components[0]];

        if (first == out)
            return; /* it was made there */
        if (packing->step == 1 && work->bypass_cache)
            work->rows->planes.copy_past_cache(out, first, samples.width);
        else
            packing_pack(&work->rows->planes, packing, out, ins, samples.width);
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

FLATTENED static void make_picture(ConvertWork *work, DelcoreRect region, const Components *targets,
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
    if (!work->params->has_rgb)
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

FLATTENED static void convert_strip(ConvertWork *work, DelcoreRect strip)
{
    const ConvertParams *params = work->params;
    const DelcoreRect inside = rect_intersect(strip, params->picture);
    const bool has_border = !rect_equal(inside, strip);
    Components targets, components;

    if (rect_is_empty(inside) || (has_border && params->has_rgb)) {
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
    if (params->has_rgb)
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

static void copy_rows(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const PlaneRows *rows = &((const ConvertRows *)tile->rows)->planes;
    PlaneCopy *copy = tile->bypass_cache ? rows->copy_past_cache : rows->copy;

    for (int32_t i = 0; i < params->n_targets; i++) {
        const Packing *from = &loop->from.packings[i], *to = &params->targets[i];
        const DelcoreRect samples = rect_subsample(tile->rect, to->x_shift, to->y_shift);
        const int32_t x = samples.x + (loop->dx >> to->x_shift), dy = loop->dy >> to->y_shift;

        for (int32_t y = samples.y; y < samples.y + samples.height; y++)
            copy(packing_address(to, packing_get_views(tile, params->output_port), samples.x, y),
                 packing_address(from, packing_get_views(tile, 0), x, y + dy),
                 samples.width * to->step);
    }
}

static bool suits_loop(const ConvertLoop *loop, DelcoreRect rect)
{
    return rect.width >= CONVERT_LOOP_MIN_WIDTH && !(rect.width & loop->width_mask) &&
           !(rect.height & loop->height_mask) && rect_equal(rect_intersect(rect, loop->area), rect);
}

void convert_process_tile(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    ConvertWork work = {params,
                        tile->rows,
                        packing_get_views(tile, 0),
                        packing_get_views(tile, params->output_port),
                        NULL,
                        {tile->scratch, 0},
                        tile->bypass_cache};
    const ConvertLoop *loop = &params->loop;
    ConvertTileLoop *run =
        loop->kind == CONVERT_LOOP_COPY ? copy_rows : work.rows->loops[loop->kind];

    if (run && suits_loop(loop, tile->rect))
        run(tile);
    else
        convert_strips(&work, tile->rect);
}

#if __STDC_HOSTED__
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
#endif

TILE_KERNEL_DEFINE(convert, ConvertRows)
