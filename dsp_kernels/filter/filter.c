/* Walks a tile row by row: unpacks with a halo, replicates the picture's edges, and packs. */
#include "dsp_kernels/filter/lane.h"

/* The components of one packing in one tile, in the order of packing_get_component. */
typedef struct {
    const FilterParams *params;
    const Packing *packing;
    const FilterRows *rows; /* NULL while measuring */
    DelcoreRect samples;    /* to make, on the packing's grid */
    DelcoreRect source;     /* the part of the picture within reach of them */
    int32_t radius_y;
    bool only_keeps, only_fills, only_applies;
    int32_t n_lanes;
    FilterLane lanes[N_COMPONENTS];
} Group;

static const FilterComponent *component_of(const Group *group, int32_t lane)
{
    return &group->params->components[packing_get_component(group->packing, lane)];
}

/* 1 for the luma of packed 4:2:2, which has two samples for each of the packing's. */
static int32_t density_shift(const Group *group, const FilterComponent *component)
{
    return group->packing->x_shift - component->x_shift;
}

/* Returns the halo's width on the packing's grid. */
static int32_t survey_components(Group *group)
{
    int32_t radius_x = 0;

    group->radius_y = 0;
    group->only_keeps = group->only_fills = group->only_applies = true;
    for (int32_t i = 0; i < group->n_lanes; i++) {
        const FilterComponent *component = component_of(group, i);
        const int32_t shift = density_shift(group, component);

        radius_x = max32(radius_x, (component->radius_x + shift) >> shift);
        group->radius_y = max32(group->radius_y, component->radius_y);
        group->only_keeps &= component->action == FILTER_ACTION_KEEP;
        group->only_fills &= component->action == FILTER_ACTION_FILL;
        group->only_applies &= component->action == FILTER_ACTION_APPLY;
    }
    return radius_x;
}

/* A blur treats every component of a pixel alike, and can skip over the others. */
static bool stays_packed(const Group *group)
{
    return group->packing->kind == PACKING_BYTES && group->only_applies &&
           (group->params->kind == FILTER_SMOOTH || group->params->kind == FILTER_BLUR);
}

static bool is_direct(const Group *group)
{
    return group->packing->step == 1 && group->only_applies &&
           group->params->kind < FILTER_CONVOLVE;
}

static void start_lane(const Group *group, FilterLane *lane, int32_t radius_x, Scratch *scratch)
{
    const int32_t shift = lane->component->x_shift;
    const int32_t step = stays_packed(group) ? group->packing->step : 1;
    const int32_t density = step << density_shift(group, lane->component);
    /* The last luma of an odd width in 4:2:2 is padding. */
    const int32_t end = min32((group->source.x + group->source.width) * density,
                              ((group->params->width + shift) >> shift) * step);

    lane->params = group->params;
    lane->rows = group->rows;
    lane->step = step;
    lane->x = group->samples.x * density;
    lane->width = group->samples.width * density;
    lane->margin = radius_x * density;
    lane->first = group->source.x * density - (lane->x - lane->margin);
    lane->count = end - group->source.x * density;
    lane->depth = 2 * group->radius_y + 1;
    filter_lane_start(lane, scratch);
}

/* Returns the scratch that it takes. */
static int32_t start_group(Group *group, DelcoreRect rect, Scratch scratch)
{
    const Packing *packing = group->packing;
    const DelcoreRect picture = {0, 0, group->params->width, group->params->height};
    const DelcoreRect samples = rect_subsample(rect, packing->x_shift, packing->y_shift);

    group->n_lanes = packing_count_components(packing);

    const int32_t radius_x = survey_components(group);

    group->samples = samples;
    group->source = rect_intersect((DelcoreRect){samples.x - radius_x, samples.y - group->radius_y,
                                                 samples.width + 2 * radius_x,
                                                 samples.height + 2 * group->radius_y},
                                   rect_subsample(picture, packing->x_shift, packing->y_shift));
    if (stays_packed(group))
        group->n_lanes = 1;
    for (int32_t i = 0; i < group->n_lanes; i++) {
        group->lanes[i].component = component_of(group, i);
        start_lane(group, &group->lanes[i], radius_x, &scratch);
    }
    return scratch.used;
}

static int32_t clamp_row(const Group *group, int32_t y)
{
    return clamp32(y, group->source.y, group->source.y + group->source.height - 1);
}

static int16_t *find_words(const FilterLane *lane, const DelcoreView *views, int32_t y)
{
    const FilterComponent *component = lane->component;

    return (void *)delcore_view_at(&views[component->word_plane], 2 * lane->x,
                                   y * component->n_sharing + component->place);
}

static const uint8_t *blur_stored_words(const Group *group, const FilterLane *lane, uint8_t *out,
                                        const DelcoreView *input, int32_t y)
{
    const FilterComponent *component = lane->component;

    for (int32_t k = 0; k < component->down.n_terms; k++) {
        const int32_t distance = min32(k, component->radius_y);

        lane->terms[2 * k] = find_words(lane, input, clamp_row(group, y - distance));
        lane->terms[2 * k + 1] = find_words(lane, input, clamp_row(group, y + distance));
    }
    lane->rows->sum_to_bytes(out, lane->terms, &component->down, lane->width);
    return out;
}

static void take_in_row(Group *group, const DelcoreTile *tile, int32_t y)
{
    uint8_t *in =
        packing_address(group->packing, tile->views[0], group->source.x, clamp_row(group, y));
    const uint8_t *next =
        packing_address(group->packing, tile->views[0], group->source.x, clamp_row(group, y + 1));
    uint8_t *unpacked[N_COMPONENTS];

    if (group->n_lanes > 1) {
        for (int32_t i = 0; i < group->n_lanes; i++)
            unpacked[packing_get_component(group->packing, i)] =
                filter_lane_get_entrance(&group->lanes[i]);
        packing_unpack(&group->rows->planes, group->packing, unpacked, in, group->source.width);
    }
    for (int32_t i = 0; i < group->n_lanes; i++) {
        FilterLane *lane = &group->lanes[i];
        const bool stores = group->params->kind == FILTER_BLUR_ACROSS &&
                            lane->component->action == FILTER_ACTION_APPLY;

        lane->upcoming = next + i * group->source.width;
        filter_lane_enter(lane, group->n_lanes > 1 ? filter_lane_get_entrance(lane) : in,
                          stores ? find_words(lane, tile->views[1], y) : NULL);
    }
}

static void put_out_row(const Group *group, const DelcoreTile *tile, int32_t y)
{
    uint8_t *out = packing_address(group->packing, tile->views[1], group->samples.x, y);
    const uint8_t *results[N_COMPONENTS];

    for (int32_t i = 0; i < group->n_lanes; i++) {
        const FilterLane *lane = &group->lanes[i];
        uint8_t *target = group->n_lanes == 1 ? out : lane->result;
        const uint8_t **result = &results[packing_get_component(group->packing, i)];

        if (group->params->kind == FILTER_BLUR_DOWN &&
            lane->component->action == FILTER_ACTION_APPLY)
            *result = blur_stored_words(group, lane, target, tile->views[0], y);
        else
            *result = filter_lane_produce(lane, target);
    }
    if (!stays_packed(group))
        packing_pack(&group->rows->planes, group->packing, out, results, group->samples.width);
}

static void copy_group(const Group *group, const DelcoreTile *tile)
{
    const DelcoreRect samples = group->samples;
    const PlaneRows *rows = &group->rows->planes;
    PlaneCopy *copy = tile->bypass_cache ? rows->copy_past_cache : rows->copy;

    for (int32_t y = samples.y; y < samples.y + samples.height; y++)
        copy(packing_address(group->packing, tile->views[1], samples.x, y),
             packing_address(group->packing, tile->views[0], samples.x, y),
             samples.width * group->packing->step);
}

static void filter_group(Group *group, const DelcoreTile *tile)
{
    const int32_t top = group->samples.y, radius = group->radius_y;
    const bool reads = !group->only_fills && group->params->kind != FILTER_BLUR_DOWN;

    for (int32_t y = top - 2 * radius; y < top + group->samples.height; y++) {
        if (reads)
            take_in_row(group, tile, y + radius);
        if (y >= top && group->params->kind != FILTER_BLUR_ACROSS)
            put_out_row(group, tile, y);
    }
}

void filter_process_tile(const DelcoreTile *tile)
{
    const Scratch scratch = {tile->scratch, 0};
    Group group;

    group.params = tile->params;
    group.rows = tile->rows;
    for (int32_t i = 0; i < group.params->n_packings; i++) {
        group.packing = &group.params->packings[i];
        start_group(&group, tile->rect, scratch);
        group.lanes[0].bypass_cache = tile->bypass_cache;
        if (group.only_keeps)
            copy_group(&group, tile);
        else if (is_direct(&group))
            filter_lane_run_direct(group.lanes, group.packing, group.samples, group.source,
                                   tile->views[0], tile->views[1], scratch);
        else
            filter_group(&group, tile);
    }
}

static void add_pixel_window(const Group *group, DelcoreRect samples, DelcoreRect *windows)
{
    DelcoreRect *window = &windows[group->packing->plane];

    *window = rect_union(*window, packing_window(group->packing, samples));
}

static void add_word_windows(const Group *group, DelcoreRect samples, DelcoreRect *windows)
{
    for (int32_t i = 0; i < group->n_lanes; i++) {
        const FilterLane *lane = &group->lanes[i];
        const int32_t n_sharing = lane->component->n_sharing;

        if (lane->component->action == FILTER_ACTION_APPLY)
            windows[lane->component->word_plane] = (DelcoreRect){
                2 * lane->x, samples.y * n_sharing, 2 * lane->width, samples.height * n_sharing};
    }
}

int32_t filter_measure_tile(const FilterParams *params, DelcoreRect rect, DelcoreRect *input,
                            DelcoreRect *output)
{
    /* Any address will do, since nothing is stored there. */
    const Scratch scratch = {(uint8_t *)params, 0};
    int32_t most = 0;
    Group group;

    group.params = params;
    group.rows = NULL;
    for (int32_t i = 0; i < params->n_packings; i++) {
        group.packing = &params->packings[i];

        int32_t size = start_group(&group, rect, scratch);

        if (is_direct(&group))
            size = filter_lane_run_direct(group.lanes, group.packing, group.samples, group.source,
                                          NULL, NULL, scratch);
        most = max32(most, size);
        if (params->kind == FILTER_BLUR_DOWN)
            add_word_windows(&group, group.source, input);
        else if (!group.only_fills)
            add_pixel_window(&group, group.source, input);
        if (params->kind == FILTER_BLUR_ACROSS)
            add_word_windows(&group, group.samples, output);
        else
            add_pixel_window(&group, group.samples, output);
    }
    return most;
}

TILE_KERNEL_DEFINE(filter, FilterRows)
