/* Walks a tile in strips, mixes their colours, adds the borders, and packs them into the output. */
#include "dsp_kernels/deep/strip.h"

static DelcoreRect groups_under(const Packing *packing, DelcoreRect pixels)
{
    return packing_groups(packing, rect_subsample(pixels, packing->x_shift, packing->y_shift));
}

static WidePlane constant_plane(DeepWork *work, int16_t value, int32_t width)
{
    const WidePlane plane = deep_take_plane(work, width, 1);

    if (work->rows)
        deep_fill(plane.data, value, width);
    return (WidePlane){plane.data, 0};
}

static void find_needs(const DeepParams *params, DelcoreRect inside, DeepSource *sources)
{
    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        DelcoreRect *needed = &sources[c].needed;

        needed->x = needed->y = needed->width = needed->height = 0;
        for (DeepGrid grid = 0; grid < DEEP_GRIDS; grid++) {
            const DeepFetch *fetch = &params->fetches[grid][deep_get_grid(&params->source, c)];

            if (fetch->components >> c & 1)
                *needed =
                    rect_union(*needed, deep_find_needed(params, fetch,
                                                         deep_get_region(params, grid, inside)));
        }
    }
}

static bool is_within_crop(const DeepParams *params, const DeepSource *sources)
{
    for (int32_t c = 0; c < 3; c++) {
        const DelcoreRect needed = sources[c].needed;
        const DelcoreRect crop = params->crops[deep_get_grid(&params->source, c)];

        if (!rect_is_empty(needed) && !rect_equal(rect_intersect(needed, crop), needed))
            return false;
    }
    return true;
}

static void shorten(DeepWork *work, DelcoreRect strip, const DeepSource *sources)
{
    const DeepParams *params = work->params;

    for (int32_t i = 0; i < params->target.n_packings; i++) {
        const Packing *from = &params->source.packings[i], *to = &params->target.packings[i];
        const DelcoreRect read = sources[from->components[0]].needed;
        const DelcoreRect written = groups_under(to, strip);

        if (!work->rows)
            work->measured_input[from->plane] =
                rect_union(work->measured_input[from->plane], packing_window(from, read));
        for (int32_t y = 0; work->rows && y < read.height; y++)
            work->rows->shorten(packing_address(to, work->output, written.x, written.y + y),
                                packing_address(from, work->input, read.x, read.y + y),
                                &params->source.sample, read.width * to->step, work->bypass_cache);
    }
}

/* Replaces the components of @planes that are in the bit mask @wanted. */
static void mix(DeepWork *work, const DeepMix *mixes, int32_t wanted, WidePlane *planes,
                DelcoreRect region)
{
    WidePlane mixed[3];

    for (int32_t c = 0; c < 3; c++) {
        DeepWeights weights;
        const int16_t *ins[4];

        mixed[c] = planes[c];
        if (!(wanted >> c & 1) || mixes[c].count == 0)
            continue;
        mixed[c] = deep_take_plane(work, region.width, region.height);
        weights.factors = mixes[c].factors;
        weights.count = mixes[c].count;
        weights.offset = mixes[c].offset;
        weights.shift = mixes[c].shift;
        for (int32_t y = 0; work->rows && y < region.height; y++) {
            for (int32_t k = 0; k < weights.count; k++)
                ins[k] = wide_row(planes[mixes[c].inputs[k]], y);
            work->rows->weigh(wide_row(mixed[c], y), ins, &weights, region.width);
        }
    }
    for (int32_t c = 0; c < 3; c++)
        planes[c] = mixed[c];
}

static WidePlane apply_curve(DeepWork *work, WidePlane plane, DelcoreRect region)
{
    const WidePlane curved = deep_take_plane(work, region.width, region.height);

    for (int32_t y = 0; work->rows && y < region.height; y++)
        deep_apply_curve(wide_row(curved, y), wide_row(plane, y),
                         work->params->taps + work->params->curve, region.width);
    return curved;
}

/* Sets in @picture the components that lie on @grid. With has_rgb they are still the source's. */
FLATTENED static void make_grid(DeepWork *work, DeepGrid grid, const DeepSource *sources,
                                DelcoreRect inside, WidePlane *picture)
{
    const DeepParams *params = work->params;
    const DeepFetch *fetches = params->fetches[grid];
    const DelcoreRect region = deep_get_region(params, grid, inside);
    const int32_t fetched = fetches[0].components | fetches[1].components;
    WidePlane planes[N_COMPONENTS];

    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        if (fetched >> c & 1)
            planes[c] = deep_resample(work, &fetches[deep_get_grid(&params->source, c)],
                                      &sources[c], region);
        else if (params->constants[grid] >> c & 1)
            planes[c] =
                constant_plane(work, c == COMPONENT_ALPHA ? params->alpha : 0, region.width);
        else
            planes[c] = (WidePlane){(int16_t *)work->scratch.base, 0};
    }
    mix(work, params->balance, params->balanced[grid], planes, region);
    for (int32_t c = 0; c < 3; c++)
        if ((params->curved & params->balanced[grid]) >> c & 1)
            planes[c] = apply_curve(work, planes[c], region);
    if (!params->has_rgb)
        mix(work, params->matrix, params->made[grid], planes, region);
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        if (grid == DEEP_GRID_PIXELS || params->made[grid] >> c & 1)
            picture[c] = planes[c];
}

static void write_rgb(const DeepWork *work, DelcoreRect inside, const WidePlane *planes)
{
    const DeepParams *params = work->params;
    const int16_t *ins[3];

    for (int32_t y = 0; work->rows && y < inside.height; y++) {
        ins[0] = wide_row(planes[0], y);
        ins[1] = wide_row(planes[1 + params->v_first], y);
        ins[2] = wide_row(planes[2 - params->v_first], y);
        work->rows->to_rgb(
            packing_address(params->target.packings, work->output, inside.x, inside.y + y), ins,
            &params->rgb, inside.width, work->bypass_cache);
    }
}

static WidePlane add_border(DeepWork *work, int32_t component, WidePlane picture,
                            DelcoreRect inside, DelcoreRect strip)
{
    const DeepGrid grid = deep_get_grid(&work->params->target, component);
    const DelcoreRect inner = deep_get_region(work->params, grid, inside);
    const DelcoreRect outer = deep_get_region(work->params, grid, strip);
    const WidePlane framed = deep_take_plane(work, outer.width, outer.height);
    const WidePlane border = constant_plane(work, work->params->border[component], outer.width);

    for (int32_t y = 0; work->rows && y < outer.height; y++)
        work->rows->planes.copy((uint8_t *)wide_row(framed, y), (const uint8_t *)border.data,
                                2 * outer.width);
    for (int32_t y = 0; work->rows && y < inner.height; y++)
        work->rows->planes.copy(
            (uint8_t *)(wide_row(framed, inner.y - outer.y + y) + (inner.x - outer.x)),
            (const uint8_t *)wide_row(picture, y), 2 * inner.width);
    return framed;
}

static void pack(DeepWork *work, DelcoreRect strip, const WidePlane *planes)
{
    const DeepFormat *target = &work->params->target;

    for (int32_t i = 0; i < target->n_packings; i++) {
        const Packing *packing = &target->packings[i];
        const DelcoreRect groups = groups_under(packing, strip);
        const int16_t *ins[N_COMPONENTS];
        DeepPacker packer;

        deep_packer_init(&packer, work, target, i, groups.width);
        for (int32_t y = 0; work->rows && y < groups.height; y++) {
            for (int32_t c = 0; c < N_COMPONENTS; c++)
                ins[c] = wide_row(planes[c], y);
            deep_pack(work, &packer, packing_address(packing, work->output, groups.x, groups.y + y),
                      ins);
        }
    }
}

FLATTENED static void make_strip(DeepWork *work, DelcoreRect strip)
{
    const DeepParams *params = work->params;
    const DelcoreRect inside = rect_intersect(strip, params->picture);
    const bool has_border = !rect_equal(inside, strip);
    DeepSource sources[N_COMPONENTS];
    WidePlane planes[N_COMPONENTS];

    if (rect_is_empty(inside) || (has_border && params->has_rgb)) {
        for (int32_t c = 0; c < N_COMPONENTS; c++)
            planes[c] = constant_plane(work, params->border[c], strip.width);
        pack(work, strip, planes);
        if (rect_is_empty(inside))
            return;
    }
    find_needs(params, inside, sources);
    if (params->only_shortens && !has_border && is_within_crop(params, sources)) {
        shorten(work, strip, sources);
        return;
    }
    deep_read_sources(work, sources);
    for (DeepGrid grid = 0; grid < DEEP_GRIDS; grid++)
        if (grid == DEEP_GRID_PIXELS || params->made[grid])
            make_grid(work, grid, sources, inside, planes);
    if (params->has_rgb) {
        write_rgb(work, inside, planes);
        return;
    }
    for (int32_t c = 0; has_border && c < N_COMPONENTS; c++)
        if ((params->made[0] | params->made[1]) >> c & 1)
            planes[c] = add_border(work, c, planes[c], inside, strip);
    pack(work, strip, planes);
}

/* Returns the most scratch that a strip took. */
static int32_t make_strips(DeepWork *work, DelcoreRect rect)
{
    const int32_t strip_rows = work->params->strip_rows;
    int32_t most = 0;

    for (int32_t y = 0; y < rect.height; y += strip_rows) {
        work->scratch.used = 0;
        make_strip(work, (DelcoreRect){rect.x, rect.y + y, rect.width,
                                       min32(strip_rows, rect.height - y)});
        most = max32(most, work->scratch.used);
    }
    return most;
}

void deep_process_tile(const DelcoreTile *tile)
{
    const DeepParams *params = tile->params;
    DeepWork work = {params,
                     tile->rows,
                     packing_get_views(tile, 0),
                     packing_get_views(tile, params->output_port),
                     NULL,
                     {tile->scratch, 0},
                     tile->bypass_cache};

#if __STDC_HOSTED__
    if (params->only_picks && work.rows->pick_pixels &&
        rect_equal(rect_intersect(tile->rect, params->picture), tile->rect))
        return work.rows->pick_pixels(tile);
#endif
    make_strips(&work, tile->rect);
}

#if __STDC_HOSTED__
int32_t deep_measure_tile(const DeepParams *params, DelcoreRect rect, DelcoreRect *input,
                          DelcoreRect *output)
{
    /* Planes need an address, but nothing is stored there. */
    DeepWork work = {params, NULL, NULL, NULL, input, {(uint8_t *)params, 0}, false};

    for (int32_t i = 0; i < params->target.n_packings; i++) {
        const Packing *packing = &params->target.packings[i];

        output[packing->plane] = rect_union(output[packing->plane],
                                            packing_window(packing, groups_under(packing, rect)));
    }
    return make_strips(&work, rect);
}
#endif
