#include "libdelcore/ops/motion-regions.h"

#include <string.h>

/* Cells this far apart are one thing, since part of it may match the background. */
#define LINK_DISTANCE 2
/* In pixels: a thing's rim covers too little of a cell to be noticed. */
#define MARGIN (MOTION_CELL / 2)

typedef struct {
    gint16 x, y;
} Cell;

typedef struct {
    /* Marks, in a still border of LINK_DISTANCE that spares any test for the edges. */
    Plane unclaimed;
    Cell *pending; /* cells whose neighbours are yet to be looked at */
} Search;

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

/* Claims all that is linked to the moving cell @first. Returns the number of moving cells. */
static guint claim(Search search, Cell first, DelcoreRect *bounds)
{
    const gint32 stride = search.unclaimed.stride;
    gint32 left = first.x, top = first.y, right = first.x, bottom = first.y;
    Cell *end = search.pending;
    guint count = 0;

    *end++ = first;
    plane_row(search.unclaimed, first.y)[first.x] = MOTION_MARK_STILL;
    for (; end > search.pending; count++) {
        const Cell cell = *--end;
        guint8 *mark = plane_row(search.unclaimed, cell.y) + cell.x;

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
                    *end++ = (Cell){(gint16)(cell.x + across), (gint16)(cell.y + down)};
                }
            }
        }
    }
    *bounds = rect_from_edges(left, top, right + 1, bottom + 1);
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
    const DelcoreRect bordered = grow(cells, LINK_DISTANCE);
    g_autofree guint8 *unclaimed = g_malloc0(area_of(bordered));
    g_autofree Cell *pending = g_new(Cell, area_of(cells));
    const Search search = {
        plane_at((Plane){unclaimed, bordered.width}, LINK_DISTANCE, LINK_DISTANCE), pending};
    guint count = 0;

    /* Device memory is slow to read, so it is read once. */
    for (gint32 y = 0; y < cells.height; y++)
        memcpy(plane_row(search.unclaimed, y), plane_row(marks, y), cells.width);
    for (gint32 y = 0; y < cells.height; y++) {
        const guint8 *row = plane_row(search.unclaimed, y), *found = row;

        while ((found = memchr(found, MOTION_MARK_MOVING, row + cells.width - found))) {
            DelcoreRect bounds;
            const guint n_cells = claim(search, (Cell){(gint16)(found - row), (gint16)y}, &bounds);

            if (n_cells * MOTION_CELL * MOTION_CELL < minimum_area)
                continue;
            bounds = motion_cells_to_pixels(bounds, picture.width, picture.height);
            count = add_box(boxes, count, rect_intersect(grow(bounds, MARGIN), picture));
        }
    }
    return count;
}
