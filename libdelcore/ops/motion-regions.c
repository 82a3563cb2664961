#include "libdelcore/ops/motion-regions.h"

#include <string.h>

/* Cells this far apart are one thing, since part of it may match the background. */
#define LINK_DISTANCE 2
/* In pixels: a thing's rim covers too little of a cell to be noticed. */
#define MARGIN (MOTION_CELL / 2)

typedef struct {
    DelcoreRect cells;
    guint8 *unclaimed; /* marks */
    gint32 *pending;   /* cells whose neighbours are yet to be looked at */
} Search;

static DelcoreRect grow(DelcoreRect rect, gint32 margin)
{
    return (DelcoreRect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                         rect.height + 2 * margin};
}

/* Claims all that is linked to the moving cell @first. Returns the number of moving cells. */
static guint claim(const Search *search, gint32 first, DelcoreRect *bounds)
{
    const gint32 columns = search->cells.width;
    guint count = 0, n_pending = 1;

    search->pending[0] = first;
    search->unclaimed[first] = MOTION_MARK_STILL;
    for (; n_pending > 0; count++) {
        const gint32 index = search->pending[--n_pending];
        const DelcoreRect cell = {index % columns, index / columns, 1, 1};
        const DelcoreRect near = rect_intersect(grow(cell, LINK_DISTANCE), search->cells);

        *bounds = rect_union(*bounds, cell);
        for (gint32 y = near.y; y < near.y + near.height; y++) {
            for (gint32 x = near.x; x < near.x + near.width; x++) {
                guint8 *mark = &search->unclaimed[y * columns + x];

                if (*mark == MOTION_MARK_MOVING) {
                    *mark = MOTION_MARK_STILL;
                    search->pending[n_pending++] = y * columns + x;
                } else if (*mark == MOTION_MARK_FAINT && ABS(x - cell.x) + ABS(y - cell.y) == 1) {
                    *bounds = rect_union(*bounds, (DelcoreRect){x, y, 1, 1});
                }
            }
        }
    }
    return count;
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

static guint add_box(DelcoreRect *boxes, guint count, DelcoreRect box)
{
    for (guint partner; (partner = find_partner(boxes, count, box)) < count;) {
        box = rect_union(box, boxes[partner]);
        boxes[partner] = boxes[--count];
    }
    boxes[count] = box;
    return count + 1;
}

guint delcore_motion_find_regions(Plane marks, DelcoreRect picture, guint minimum_area,
                                  DelcoreRect *boxes)
{
    const DelcoreRect cells = motion_count_cells(picture.width, picture.height);
    g_autofree guint8 *unclaimed = g_malloc0(area_of(cells));
    g_autofree gint32 *pending = g_new(gint32, area_of(cells));
    const Search search = {cells, unclaimed, pending};
    guint count = 0;

    /* Device memory is slow to read, so it is read once. */
    for (gint32 y = 0; y < cells.height; y++)
        memcpy(unclaimed + y * cells.width, plane_row(marks, y), cells.width);
    for (gint32 i = 0; i < area_of(cells); i++) {
        DelcoreRect bounds = {0};

        if (unclaimed[i] != MOTION_MARK_MOVING ||
            claim(&search, i, &bounds) * MOTION_CELL * MOTION_CELL < minimum_area)
            continue;
        bounds = motion_cells_to_pixels(bounds, picture.width, picture.height);
        count = add_box(boxes, count, rect_intersect(grow(bounds, MARGIN), picture));
    }
    return count;
}
