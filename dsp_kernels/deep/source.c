/* From the source's bytes to wide planes. */
#include "dsp_kernels/deep/strip.h"

static const DelcoreRect *get_crop(const DeepParams *params, int32_t component)
{
    return &params->crops[deep_get_grid(&params->source, component)];
}

/* The groups of @packing that hold what is needed of its components. */
static DelcoreRect find_groups(const DeepParams *params, const Packing *packing,
                               const DeepSource *sources)
{
    DelcoreRect samples;

    samples.x = samples.y = samples.width = samples.height = 0;
    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        if (!packing_holds(packing, c) || rect_is_empty(sources[c].needed))
            continue;

        const DelcoreRect read = rect_intersect(sources[c].needed, *get_crop(params, c));

        samples = rect_union(samples, rect_subsample(read, c == 0 ? packing->x_shift : 0, 0));
    }
    return rect_is_empty(samples) ? samples : packing_groups(packing, samples);
}

static void replicate_edges(const DeepSource *source, const DelcoreRect *crop, int32_t height)
{
    const int32_t first = crop->x - source->x, last = first + crop->width - 1;
    const int32_t before = crop->x - source->needed.x;
    const int32_t after = source->needed.x + source->needed.width - crop->x - crop->width;

    for (int32_t y = 0; (before > 0 || after > 0) && y < height; y++) {
        int16_t *row = wide_row(source->plane, y);

        for (int32_t i = 1; i <= before; i++)
            row[first - i] = row[first];
        for (int32_t i = 1; i <= after; i++)
            row[last + i] = row[last];
    }
}

static void stretch(DeepWork *work, DeepSource *source, int32_t height)
{
    const WidePlane plane = deep_take_plane(work, source->needed.width, height);

    for (int32_t y = 0; work->rows && y < height; y++)
        work->rows->stretch(wide_row(plane, y),
                            wide_row(source->plane, y) + (source->needed.x - source->x),
                            &work->params->levels, source->needed.width);
    source->plane = plane;
    source->x = source->needed.x;
}

FLATTENED static inline bool is_row_used(const DeepParams *params, int32_t index, int32_t row)
{
    const int32_t bits = params->used_rows[index];

    return bits < 0 || (uint16_t)params->taps[bits + (row >> 4)] >> (row & 15) & 1;
}

FLATTENED static void read_packing(DeepWork *work, int32_t index, DeepSource *sources)
{
    const DeepParams *params = work->params;
    const Packing *packing = &params->source.packings[index];
    const DelcoreRect groups = find_groups(params, packing, sources);
    int16_t *outs[N_COMPONENTS];
    DeepPacker packer;

    if (rect_is_empty(groups))
        return;
    deep_packer_init(&packer, work, &params->source, index, groups.width);
    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        const int32_t size = packing_count_samples(packing, c);
        const DelcoreRect area =
            rect_union((DelcoreRect){groups.x * size, groups.y, groups.width * size, 1},
                       (DelcoreRect){sources[c].needed.x, groups.y, sources[c].needed.width, 1});

        outs[c] = NULL;
        /* Only words are taken apart straight into their planes, needed or not. */
        if (!packing_holds(packing, c) ||
            (rect_is_empty(sources[c].needed) && packing->kind < PACKING_WORDS))
            continue;
        sources[c].plane = deep_take_plane(work, area.width, groups.height);
        sources[c].x = area.x;
        sources[c].y = groups.y;
        outs[c] = sources[c].plane.data + (groups.x * size - area.x);
    }
    if (!work->rows)
        work->measured_input[packing->plane] =
            rect_union(work->measured_input[packing->plane], packing_window(packing, groups));
    for (int32_t y = 0; work->rows && y < groups.height; y++) {
        for (int32_t c = 0; y > 0 && c < N_COMPONENTS; c++)
            if (outs[c])
                outs[c] += sources[c].plane.stride;
        if (is_row_used(params, index, groups.y + y))
            deep_unpack(work, &packer, outs,
                        packing_address(packing, work->input, groups.x, groups.y + y));
    }
    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        if (!outs[c] || rect_is_empty(sources[c].needed))
            continue;
        if (work->rows)
            replicate_edges(&sources[c], get_crop(params, c), groups.height);
        if (params->stretched >> c & 1)
            stretch(work, &sources[c], groups.height);
    }
}

void deep_read_sources(DeepWork *work, DeepSource *sources)
{
    for (int32_t i = 0; i < work->params->source.n_packings; i++)
        read_packing(work, i, sources);
}
