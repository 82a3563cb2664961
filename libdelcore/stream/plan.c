#include "libdelcore/stream/plan.h"

#include "dsp_kernels/runtime/arithmetic.h"
#include "dsp_kernels/runtime/runtime.h"
#include "libdelcore/debug.h"

/* Starting a row and starting a tile cost as much as moving this many bytes. */
#define ROW_COST 80
#define TILE_COST 2048
/* Tiles between the probes may need a little more than they do. */
#define HEADROOM 0.96
#define MAX_ATTEMPTS 4
#define UNEVEN_PROBES 5
#define UNEVEN_MARGIN 2

#define CPU_TILE_WIDTH 4096
#define CPU_TILE_HEIGHT 32
/* A short picture gets shorter tiles, so that threads can share it evenly. */
#define CPU_FEWEST_BANDS 8
#define CPU_SHORTEST_TILE 16
#define CPU_SCRATCH_SIZE (1 << 20)

typedef struct {
    gint64 input, output, scratch;
    gint64 bytes, rows;
    gboolean too_wide;
} Demand;

typedef struct {
    const DelcorePass *pass;
    DelcorePlan *plan;
    DelcorePlanTarget target;
    gint64 budget;
    Demand limit;
    guint part; /* that tiles are being added for */
    /* Corners of smallest tiles that did not fit, which the next attempt probes as well. */
    DelcoreRect misfits[MAX_ATTEMPTS];
    guint n_misfits;
} Planner;

DelcoreRect delcore_window_get_transfer(DelcoreRect window)
{
    if (rect_is_empty(window))
        return (DelcoreRect){0};
    return rect_from_edges(window.x & -SDMA_BEAT, window.y,
                           round_up(window.x + window.width, SDMA_BEAT), window.y + window.height);
}

gint32 delcore_transfer_get_footprint(DelcoreRect transfer)
{
    return round_up(transfer.width * transfer.height, DELCORE_ARENA_ALIGNMENT);
}

guint delcore_transfer_count_descriptors(DelcoreRect transfer)
{
    return (transfer.height + DELCORE_DESCRIPTOR_MAX_ROWS - 1) / DELCORE_DESCRIPTOR_MAX_ROWS;
}

static Demand describe(const DelcorePass *pass, DelcoreRect rect, guint part,
                       DelcoreTileNeeds *tile)
{
    Demand demand = {0};

    *tile = (DelcoreTileNeeds){.rect = rect, .part = part};
    pass->describe_tile(pass, tile);
    for (guint port = 0; port < pass->n_inputs + pass->n_outputs; port++) {
        for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++) {
            const DelcoreRect transfer = delcore_window_get_transfer(tile->windows[port][plane]);

            *(port < pass->n_inputs ? &demand.input : &demand.output) +=
                delcore_transfer_get_footprint(transfer);
            demand.bytes += transfer.width * transfer.height;
            demand.rows += transfer.height;
            demand.too_wide |= transfer.width > DELCORE_DESCRIPTOR_MAX_BYTES;
        }
    }
    demand.scratch = round_up(tile->scratch_size, DELCORE_ARENA_ALIGNMENT);
    return demand;
}

static gint64 arena_need(const Demand *demand)
{
    return 2 * (demand->input + demand->output) + demand->scratch;
}

static gint32 align_up(gint32 value, gint32 unit)
{
    return (value + unit - 1) / unit * unit;
}

static gint32 divide_up(gint32 value, gint32 divisor)
{
    return (value + divisor - 1) / divisor;
}

static void raise_demand(Demand *most, const Demand *demand)
{
    most->input = MAX(most->input, demand->input);
    most->output = MAX(most->output, demand->output);
    most->scratch = MAX(most->scratch, demand->scratch);
    most->bytes = MAX(most->bytes, demand->bytes);
    most->rows = MAX(most->rows, demand->rows);
    most->too_wide |= demand->too_wide;
}

static Demand probe_at(const DelcorePass *pass, gint32 column, gint32 row, gint32 width,
                       gint32 height)
{
    const DelcoreRect rect = {pass->area.x + column * width, pass->area.y + row * height, width,
                              height};
    DelcoreTileNeeds tile;

    return describe(pass, rect_intersect(rect, pass->area), 0, &tile);
}

/* The most that a tile of this size needs at the area's corners, edges and centre. For an uneven
 * pass it is at most twice the average over a finer grid. */
static Demand probe(const Planner *planner, gint32 width, gint32 height)
{
    const DelcorePass *pass = planner->pass;
    const gint32 last_column = MAX(pass->area.width / width - 1, 0);
    const gint32 last_row = MAX(pass->area.height / height - 1, 0);
    const gint32 side = pass->uneven ? UNEVEN_PROBES : 3;
    Demand most = {0}, sum = {0};

    for (gint32 i = 0; i < side * side; i++) {
        const Demand demand = probe_at(pass, last_column * (i % side) / (side - 1),
                                       last_row * (i / side) / (side - 1), width, height);

        raise_demand(&most, &demand);
        sum.input += demand.input;
        sum.scratch += demand.scratch;
        sum.bytes += demand.bytes;
    }
    if (pass->uneven) {
        const gint64 n = side * side;

        most.input = MIN(most.input, UNEVEN_MARGIN * sum.input / n);
        most.scratch = MIN(most.scratch, UNEVEN_MARGIN * sum.scratch / n);
        most.bytes = sum.bytes / n;
    }
    for (guint i = 0; i < planner->n_misfits; i++) {
        const DelcoreRect misfit = planner->misfits[i];
        DelcoreTileNeeds tile;
        const Demand demand = pass->uneven || pass->has_large_parts
                                  ? describe(pass, misfit, 0, &tile)
                                  : probe_at(pass, (misfit.x - pass->area.x) / width,
                                             (misfit.y - pass->area.y) / height, width, height);

        raise_demand(&most, &demand);
    }
    return most;
}

static gint32 cap(gint32 size, gint32 limit, gint32 unit)
{
    return align_up(limit > 0 ? MIN(size, limit) : size, unit);
}

/* The tallest tile of @width that fits, or 0. */
static gint32 find_height(const Planner *planner, gint32 width)
{
    const gint32 unit = planner->pass->align_y;
    gint32 fitting = 0;
    gint32 too_many =
        cap(planner->pass->area.height, planner->plan->max_tile_height, unit) / unit + 1;

    while (too_many - fitting > 1) {
        /* From below, since describing a tile may take as long as it is large. */
        const gint32 units = MIN((fitting + too_many) / 2, 2 * fitting + 8);
        const Demand demand = probe(planner, width, units * unit);

        if (!demand.too_wide && (double)arena_need(&demand) <= HEADROOM * (double)planner->budget)
            fitting = units;
        else
            too_many = units;
    }
    return fitting * unit;
}

static gint32 share_of_budget(const Planner *planner, gint64 part, const Demand *whole)
{
    return (gint32)(part * planner->budget / MAX(arena_need(whole), 1)) & -DELCORE_ARENA_ALIGNMENT;
}

static void share_budget(Planner *planner, const Demand *demand)
{
    planner->limit = (Demand){.input = share_of_budget(planner, demand->input, demand),
                              .output = share_of_budget(planner, demand->output, demand),
                              .scratch = share_of_budget(planner, demand->scratch, demand)};
}

/* Wide tiles have few rows to start, square ones little halo: takes the cheapest shape. */
static gboolean choose_dsp_tile(Planner *planner)
{
    const DelcorePass *pass = planner->pass;
    DelcorePlan *plan = planner->plan;
    const gint32 widest = cap(pass->area.width, plan->max_tile_width, pass->align_x);
    double lowest_cost = G_MAXDOUBLE;
    Demand best = {0};

    for (gint32 columns = 1, width = G_MAXINT32; width > pass->align_x;
         columns += divide_up(columns, 3)) {
        width = align_up(divide_up(widest, columns), pass->align_x);

        const gint32 height = find_height(planner, width);

        if (height == 0)
            continue;

        const Demand demand = probe(planner, width, height);
        const double cost = (double)(demand.bytes + demand.rows * ROW_COST + TILE_COST) /
                            MIN(width, pass->area.width) / MIN(height, pass->area.height);

        if (cost > 1.5 * lowest_cost)
            break;
        if (cost < lowest_cost) {
            lowest_cost = cost;
            best = demand;
            plan->tile_width = width;
            plan->tile_height = height;
        }
    }
    share_budget(planner, &best);
    return lowest_cost < G_MAXDOUBLE;
}

static void choose_cpu_tile(Planner *planner)
{
    const DelcorePass *pass = planner->pass;
    const gint32 columns =
        divide_up(pass->area.width, pass->cpu_tile_width ? pass->cpu_tile_width : CPU_TILE_WIDTH);

    planner->plan->tile_width =
        cap(divide_up(pass->area.width, columns), planner->plan->max_tile_width, pass->align_x);
    planner->plan->tile_height =
        cap(pass->cpu_tile_height ? pass->cpu_tile_height
                                  : CLAMP(divide_up(pass->area.height, CPU_FEWEST_BANDS),
                                          CPU_SHORTEST_TILE, CPU_TILE_HEIGHT),
            planner->plan->max_tile_height, pass->align_y);
}

static gboolean is_within_limit(const Planner *planner, const Demand *demand)
{
    if (planner->target == DELCORE_PLAN_CPU)
        return demand->scratch <= CPU_SCRATCH_SIZE;
    return !demand->too_wide && demand->input <= planner->limit.input &&
           demand->output <= planner->limit.output && demand->scratch <= planner->limit.scratch;
}

static void keep_tile(Planner *planner, const DelcoreTileNeeds *tile, const Demand *demand)
{
    const DelcorePass *pass = planner->pass;
    DelcorePlan *plan = planner->plan;

    for (guint port = 0; port < pass->n_inputs + pass->n_outputs; port++) {
        for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++) {
            const DelcoreRect window = tile->windows[port][plane];
            const DelcoreRect whole = {0, 0, pass->layouts[port].planes[plane].row_bytes,
                                       pass->layouts[port].planes[plane].rows};

            if (rect_is_empty(window))
                continue;
            g_assert(rect_equal(rect_intersect(window, whole), window));
            g_assert(port < pass->n_inputs ||
                     (window.x % SDMA_BEAT == 0 &&
                      (window.width % SDMA_BEAT == 0 || window.x + window.width == whole.width)));
            plan->bounds[port][plane] = rect_union(plan->bounds[port][plane], window);
            plan->n_descriptors += delcore_transfer_count_descriptors(window);
        }
    }
    plan->input_slot_size = MAX(plan->input_slot_size, demand->input);
    plan->output_slot_size = MAX(plan->output_slot_size, demand->output);
    plan->scratch_size = MAX(plan->scratch_size, demand->scratch);
    plan->bytes += demand->bytes;
    g_array_append_vals(plan->tiles, tile, 1);
}

/* Adds @rect, halved as often as it takes to fit. */
static gboolean add_tile(Planner *planner, DelcoreRect rect)
{
    const DelcorePass *pass = planner->pass;
    DelcoreTileNeeds tile;
    const Demand demand = describe(pass, rect, planner->part, &tile);
    const gboolean can_narrow = rect.width > pass->align_x;
    const gboolean can_shorten = rect.height > pass->align_y;
    DelcoreRect first = rect, second = rect;

    if (demand.output == 0 && !pass->sequential)
        return TRUE;
    if (is_within_limit(planner, &demand) ||
        (planner->target == DELCORE_PLAN_CPU && !can_narrow && !can_shorten)) {
        keep_tile(planner, &tile, &demand);
        return TRUE;
    }
    if (can_narrow && (rect.width >= rect.height || !can_shorten)) {
        first.width = align_up(rect.width / 2, pass->align_x);
        second.x += first.width;
        second.width -= first.width;
    } else if (can_shorten) {
        first.height = align_up(rect.height / 2, pass->align_y);
        second.y += first.height;
        second.height -= first.height;
    } else {
        planner->misfits[planner->n_misfits++] = rect;
        return FALSE;
    }
    return add_tile(planner, first) && add_tile(planner, second);
}

static gboolean add_grid(Planner *planner, DelcoreRect area, gint32 width, gint32 height)
{
    for (gint32 y = 0; y < area.height; y += height) {
        for (gint32 x = 0; x < area.width; x += width) {
            const DelcoreRect rect = {area.x + x, area.y + y, width, height};

            if (!add_tile(planner, rect_intersect(rect, area)))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_parts(Planner *planner)
{
    const DelcorePass *pass = planner->pass;
    const DelcoreRect *parts = (const DelcoreRect *)pass->parts->data;
    DelcorePlan *plan = planner->plan;
    Demand most = {0};

    for (guint i = 0; i < pass->parts->len; i++) {
        DelcoreTileNeeds tile;
        const Demand demand = describe(pass, parts[i], i, &tile);

        raise_demand(&most, &demand);
        plan->tile_width =
            MAX(plan->tile_width, cap(parts[i].width, plan->max_tile_width, pass->align_x));
        plan->tile_height =
            MAX(plan->tile_height, cap(parts[i].height, plan->max_tile_height, pass->align_y));
    }
    share_budget(planner, &most);
    for (planner->part = 0; planner->part < pass->parts->len; planner->part++)
        if (!add_grid(planner, parts[planner->part], plan->tile_width, plan->tile_height))
            return FALSE;
    return TRUE;
}

/* The tiles of a strip are as much longer as it is thinner than a tile. */
static gboolean add_large_parts(Planner *planner)
{
    const DelcorePass *pass = planner->pass;
    const DelcorePlan *plan = planner->plan;

    for (planner->part = 0; planner->part < pass->parts->len; planner->part++) {
        const DelcoreRect part = g_array_index(pass->parts, DelcoreRect, planner->part);
        const gint32 width = plan->tile_width * MAX(plan->tile_height / part.height, 1);
        const gint32 height = plan->tile_height * MAX(plan->tile_width / part.width, 1);

        if (!add_grid(planner, part, cap(width, plan->max_tile_width, pass->align_x),
                      cap(height, plan->max_tile_height, pass->align_y)))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_all_tiles(Planner *planner)
{
    const DelcoreRect area = planner->pass->area;
    DelcorePlan *plan = planner->plan;

    *plan = (DelcorePlan){.tiles = g_array_set_size(plan->tiles, 0),
                          .max_tile_width = plan->max_tile_width,
                          .max_tile_height = plan->max_tile_height};
    if (rect_is_empty(area))
        return TRUE;
    if (planner->pass->parts && !planner->pass->has_large_parts)
        return add_parts(planner);
    if (planner->target == DELCORE_PLAN_CPU)
        choose_cpu_tile(planner);
    else if (!choose_dsp_tile(planner))
        return FALSE;
    if (planner->pass->parts)
        return add_large_parts(planner);
    return add_grid(planner, area, plan->tile_width, plan->tile_height);
}

static DelcorePlan *plan_new(const DelcorePass *pass, DelcorePlanTarget target,
                             gint32 max_tile_width, gint32 max_tile_height)
{
    const gint32 params_offset = round_up(sizeof(TileJob), DELCORE_ARENA_ALIGNMENT);
    const gint32 scratch_offset =
        params_offset + round_up((gint32)pass->params_size, DELCORE_ARENA_ALIGNMENT);
    DelcorePlan *plan = g_new0(DelcorePlan, 1);
    Planner planner = {pass, plan, target, .budget = DELCORE_ARENA_SIZE - scratch_offset};
    gboolean fits = FALSE;

    plan->tiles = g_array_new(FALSE, FALSE, sizeof(DelcoreTileNeeds));
    plan->max_tile_width = max_tile_width;
    plan->max_tile_height = max_tile_height;
    for (guint attempt = 0; !fits && attempt < MAX_ATTEMPTS && attempt == planner.n_misfits;
         attempt++)
        fits = add_all_tiles(&planner);

    plan->fits = fits;
    plan->params_offset = params_offset;
    plan->scratch_offset = scratch_offset;
    if (fits && target == DELCORE_PLAN_DSP) {
        plan->input_offset = scratch_offset + plan->scratch_size;
        plan->output_offset = plan->input_offset + 2 * plan->input_slot_size;
        plan->arena_used = plan->output_offset + 2 * plan->output_slot_size;
    }
    delcore_debug("stream", "%s plan for %s: %s, %u tiles of %dx%d, %" G_GUINT64_FORMAT " bytes",
                  target == DELCORE_PLAN_DSP ? "DSP" : "CPU", pass->kernel->name,
                  fits ? "fits" : "does not fit", plan->tiles->len, plan->tile_width,
                  plan->tile_height, plan->bytes);
    return plan;
}

DelcorePlan *delcore_pass_get_plan(DelcorePass *pass, DelcorePlanTarget target,
                                   gint32 max_tile_width, gint32 max_tile_height)
{
    DelcorePlan **plan = &pass->plans[target];

    if (*plan &&
        ((*plan)->max_tile_width != max_tile_width || (*plan)->max_tile_height != max_tile_height))
        g_clear_pointer(plan, delcore_plan_free);
    if (!*plan)
        *plan = plan_new(pass, target, max_tile_width, max_tile_height);
    return *plan;
}

void delcore_plan_free(DelcorePlan *plan)
{
    g_array_unref(plan->tiles);
    g_free(plan);
}
