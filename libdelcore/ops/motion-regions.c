#include "libdelcore/ops/motion-regions.h"

#include <string.h>

/* Cells this far apart are one thing, since part of it may match the background. */
#define LINK_DISTANCE 2
/* In pixels: a thing's rim covers too little of a cell to be noticed. */
#define MARGIN (MOTION_CELL / 2)

static DelcoreRect grow(DelcoreRect rect, gint32 margin)
{
    return (DelcoreRect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                         rect.height + 2 * margin};
}

/* Whether any mark within LINK_DISTANCE of the one at @middle, in its row, is a moving one. */
static gboolean has_moving_near(const guint8 *middle)
{
    guint32 first_four;

    G_STATIC_ASSERT(LINK_DISTANCE == 2 && !(MOTION_MARK_MOVING & MOTION_MARK_FAINT));
    memcpy(&first_four, middle - LINK_DISTANCE, sizeof first_four);
    return ((first_four | middle[LINK_DISTANCE]) & 0x01010101U * MOTION_MARK_MOVING) != 0;
}

/* Claims all that is linked to the moving cell *@cells, and lists it there. Returns the number of
 * moving cells. A still border of LINK_DISTANCE around @unclaimed spares any test for the edges. */
static guint claim(Plane unclaimed, MotionCell *cells, DelcoreRect *bounds)
{
    const gint32 stride = unclaimed.stride;
    gint32 left = cells->x, top = cells->y, right = cells->x, bottom = cells->y;
    MotionCell *end = cells + 1;

    plane_row(unclaimed, cells->y)[cells->x] = MOTION_MARK_STILL;
    for (const MotionCell *next = cells; next < end; next++) {
        const MotionCell cell = *next;
        guint8 *mark = plane_row(unclaimed, cell.y) + cell.x;

        left = min32(left, cell.x - (mark[-1] == MOTION_MARK_FAINT));
        right = max32(right, cell.x + (mark[1] == MOTION_MARK_FAINT));
        top = min32(top, cell.y - (mark[-stride] == MOTION_MARK_FAINT));
        bottom = max32(bottom, cell.y + (mark[stride] == MOTION_MARK_FAINT));
        mark -= LINK_DISTANCE * stride;
        for (gint32 down = -LINK_DISTANCE; down <= LINK_DISTANCE; down++, mark += stride) {
            if (!has_moving_near(mark))
                continue;
            for (gint32 across = -LINK_DISTANCE; across <= LINK_DISTANCE; across++) {
                if (mark[across] == MOTION_MARK_MOVING) {
                    mark[across] = MOTION_MARK_STILL;
                    *end++ = (MotionCell){(gint16)(cell.x + across), (gint16)(cell.y + down)};
                }
            }
        }
    }
    *bounds = rect_from_edges(left, top, right + 1, bottom + 1);
    return (guint)(end - cells);
}

static gint32 area_of(DelcoreRect rect)
{
    return rect.width * rect.height;
}

/* The box that @box must be merged with, or @count. A full list gives up the one that grows
 * least, and drops none: someone may rely on the boxes to hide what moves. */
static guint find_partner(const DelcoreRect *boxes, guint count, DelcoreRect box)
{
    gint32 least_growth = G_MAXINT32;
    guint best = count;

    for (guint i = 0; i < count; i++) {
        const gint32 growth = area_of(rect_union(boxes[i], box)) - area_of(boxes[i]);

        if (!rect_is_empty(rect_intersect(boxes[i], box)))
            return i;
        if (count == MOTION_MAX_BOXES && growth < least_growth) {
            least_growth = growth;
            best = i;
        }
    }
    return best;
}

void delcore_motion_boxes_add(MotionBoxes *boxes, DelcoreRect box)
{
    for (guint partner; (partner = find_partner(boxes->of, boxes->count, box)) < boxes->count;) {
        box = rect_union(box, boxes->of[partner]);
        boxes->of[partner] = boxes->of[--boxes->count];
    }
    boxes->of[boxes->count++] = box;
}

static DelcoreRect find_box(const MotionWatch *watch, DelcoreRect cells)
{
    const DelcoreRect picture = watch->picture;

    return rect_intersect(
        grow(motion_cells_to_pixels(cells, picture.width, picture.height), MARGIN), picture);
}

void delcore_motion_search_init(MotionSearch *search, DelcoreRect cells)
{
    const DelcoreRect bordered = grow(cells, LINK_DISTANCE);
    guint8 *memory = g_malloc0((gsize)area_of(bordered) + area_of(cells));

    *search = (MotionSearch){
        .marks = {memory + area_of(bordered), cells.width},
        .moving = g_new(MotionCell, area_of(cells)),
        .unclaimed = plane_at((Plane){memory, bordered.width}, LINK_DISTANCE, LINK_DISTANCE),
        .memory = memory};
}

void delcore_motion_search_clear(MotionSearch *search)
{
    g_free(search->moving);
    g_free(search->memory);
}

static void clear_spans(Plane marks, const GArray *spans)
{
    for (guint i = 0; i < spans->len; i++) {
        const DelcoreSpan span = g_array_index(spans, DelcoreSpan, i);

        memset(plane_row(marks, span.y) + span.left, MOTION_MARK_STILL, span.right - span.left);
    }
}

/* Moves @cell along its row to the next moving one before @right. */
static gboolean find_moving(Plane marks, MotionCell *cell, gint32 right)
{
    const guint8 *row = plane_row(marks, cell->y);
    const guint8 *found = memchr(row + cell->x, MOTION_MARK_MOVING, right - cell->x);

    if (found)
        cell->x = (gint16)(found - row);
    return found != NULL;
}

static gboolean is_large_enough(guint n_cells, guint minimum_area)
{
    return n_cells * MOTION_CELL * MOTION_CELL >= minimum_area;
}

static void judge_group(MotionSearch *search, const MotionSight *sight, MotionCell first,
                        guint minimum_area)
{
    MotionCell *cells = search->moving + search->n_moving;
    DelcoreRect bounds;

    *cells = first;

    const guint count = claim(search->unclaimed, cells, &bounds);

    search->n_moving += count;
    if (is_large_enough(count, minimum_area)) {
        if (!delcore_motion_is_glow(sight, cells, count)) {
            delcore_motion_boxes_add(&search->things, find_box(sight->watch, bounds));
            return;
        }
        search->has_glow = TRUE;
    }
    for (guint i = 0; i < count; i++)
        plane_row(search->marks, cells[i].y)[cells[i].x] = MOTION_MARK_STILL;
}

void delcore_motion_find_things(MotionSearch *search, const MotionSight *sight, Plane marks,
                                guint minimum_area)
{
    const DelcoreRect cells = sight->watch->cells;

    search->n_moving = search->things.count = 0;
    search->has_glow = FALSE;
    /* Device memory is slow to read, so it is read once. */
    for (gint32 y = 0; y < cells.height; y++)
        memcpy(plane_row(search->marks, y), plane_row(marks, y), cells.width);
    clear_spans(search->marks, sight->watch->ignored);
    for (gint32 y = 0; y < cells.height; y++)
        memcpy(plane_row(search->unclaimed, y), plane_row(search->marks, y), cells.width);
    for (gint32 y = 0; y < cells.height; y++)
        for (MotionCell cell = {0, (gint16)y}; find_moving(search->unclaimed, &cell, cells.width);)
            judge_group(search, sight, cell, minimum_area);
}

static gboolean reaches_any(const MotionBoxes *boxes, DelcoreRect box)
{
    for (guint i = 0; i < boxes->count; i++)
        if (!rect_is_empty(rect_intersect(boxes->of[i], box)))
            return TRUE;
    return FALSE;
}

void delcore_motion_find_in_zone(MotionSearch *search, const MotionWatch *watch,
                                 const MotionZone *zone, guint minimum_area, MotionBoxes *boxes)
{
    const DelcoreSpan *spans = (const DelcoreSpan *)zone->spans->data;
    const DelcoreRect around = rect_intersect(grow(zone->bounds, 1), watch->cells);

    boxes->count = 0;
    if (zone->spans->len == 0 || !reaches_any(&search->things, find_box(watch, zone->bounds)))
        return;
    /* Earlier searches have left faint marks. */
    for (gint32 y = around.y; y < around.y + around.height; y++)
        memset(plane_row(search->unclaimed, y) + around.x, MOTION_MARK_STILL, around.width);
    for (const DelcoreSpan *span = spans; span < spans + zone->spans->len; span++)
        memcpy(plane_row(search->unclaimed, span->y) + span->left,
               plane_row(search->marks, span->y) + span->left, span->right - span->left);
    for (const DelcoreSpan *span = spans; span < spans + zone->spans->len; span++) {
        for (MotionCell cell = {(gint16)span->left, (gint16)span->y};
             find_moving(search->unclaimed, &cell, span->right);) {
            DelcoreRect bounds;

            *search->moving = cell;
            if (is_large_enough(claim(search->unclaimed, search->moving, &bounds), minimum_area))
                delcore_motion_boxes_add(boxes, find_box(watch, bounds));
        }
    }
}
