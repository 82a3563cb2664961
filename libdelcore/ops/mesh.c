#include "libdelcore/ops/mesh.h"

#include "libdelcore/ops/format.h"

#include <math.h>

/* In samples: how far interpolation may stray from the true map before the cells are halved. */
#define TOLERANCE 0.05
#define MAX_CELLS (1 << 18)
#define UNIT (1 << WARP_NODE_BITS)
/* Added to the nodes, so that the kernel's truncation to a weight rounds. */
#define HALF_WEIGHT (UNIT >> WARP_WEIGHT_BITS >> 1)

typedef struct {
    const DelcoreLens *lens;
    const WarpGrid *grid;
    DelcorePoint pitch, origin; /* of the grid's samples, in pixels */
} Map;

static WarpNode find_node(const Map *map, gint32 x, gint32 y)
{
    const DelcorePoint pixel = {x * map->pitch.x + map->origin.x, y * map->pitch.y + map->origin.y};
    /* So that a cell which the horizon crosses has a corner without a source. */
    const gdouble margin = map->pitch.x * (1 << map->grid->cell_shift) / 2;
    const DelcorePoint source = delcore_lens_find_source(map->lens, pixel, margin);
    const gdouble column = (source.x - map->origin.x) / map->pitch.x;
    const gdouble row = (source.y - map->origin.y) / map->pitch.y;

    if (!(fabs(column) < WARP_REACH && fabs(row) < WARP_REACH))
        return (WarpNode){WARP_NOWHERE, 0};
    return (WarpNode){(gint32)lrint(column * UNIT) + HALF_WEIGHT,
                      (gint32)lrint(row * UNIT) + HALF_WEIGHT};
}

static gboolean is_visible(const WarpGrid *grid, WarpNode node)
{
    return node.x > -UNIT && node.x < grid->width * UNIT && node.y > -UNIT &&
           node.y < grid->height * UNIT;
}

/* Whether halfway between @a and @b is near enough to the source of the sample at @x, @y. */
static gboolean is_straight(const Map *map, WarpNode a, WarpNode b, gint32 x, gint32 y)
{
    const WarpNode guess = warp_node_between(a, b, 1, 1), truth = find_node(map, x, y);

    if (!is_visible(map->grid, guess) && !is_visible(map->grid, truth))
        return TRUE;
    return fabs((gdouble)guess.x - truth.x) <= TOLERANCE * UNIT &&
           fabs((gdouble)guess.y - truth.y) <= TOLERANCE * UNIT;
}

/* Unless @is_final, gives up at the first cell that is too coarse. */
static gboolean fill(const Map *map, const DelcoreView *mesh, gboolean is_final)
{
    const gint32 n_columns = mesh->stride / sizeof(WarpNode), side = 1 << map->grid->cell_shift;
    WarpNode *node = (WarpNode *)mesh->data;

    for (gint32 y = 0; y < mesh->window.height * side; y += side) {
        for (gint32 x = 0; x < n_columns * side; x += side, node++) {
            *node = find_node(map, x, y);
            if (is_final || x >= map->grid->width + side)
                continue;
            if ((x > 0 && !is_straight(map, node[-1], *node, x - side / 2, y)) ||
                (y > 0 && !is_straight(map, node[-n_columns], *node, x, y - side / 2)))
                return FALSE;
        }
    }
    return TRUE;
}

DelcoreView delcore_mesh_make(WarpGrid *grid, const DelcoreVideoInfo *info, const DelcoreLens *lens)
{
    const DelcoreRect samples =
        rect_subsample(delcore_video_info_get_stored_area(info), grid->x_shift, grid->y_shift);
    const Map map = {
        lens,
        grid,
        {1 << grid->x_shift, 1 << grid->y_shift},
        {grid->x_shift && !info->cosited_x ? 0.5 : 0, grid->y_shift && !info->cosited_y ? 0.5 : 0}};

    for (grid->cell_shift = WARP_MAX_SHIFT;; grid->cell_shift--) {
        const DelcoreRect window = warp_mesh_window(grid, samples);
        const DelcoreView mesh = {g_malloc(window.width * window.height), window.width, window};
        const gint32 n_finer = samples.width * samples.height >> 2 * (grid->cell_shift - 1);

        if (fill(&map, &mesh, grid->cell_shift == WARP_MIN_SHIFT || n_finer > MAX_CELLS))
            return mesh;
        g_free(mesh.data);
    }
}
