/* A polygon reaches into a cell if an edge passes through it, or else if it holds all of the cell.
 * So a row is what the edges cross, together with the inside along the row's middle line. */
#include "libdelcore/ops/polygon.h"

#include <delcore/error.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. Without it 0.1 of 1920, which no double holds, would reach into column 192. */
#define TOLERANCE 1e-5

/* In pixels, from its upper end to its lower. */
typedef struct {
    DelcoreCorner top, bottom;
    gdouble slope; /* columns a row */
    gint winding;
} Edge;

typedef struct {
    gdouble x;
    gint winding;
} Crossing;

typedef struct {
    GArray *spans;
    gint32 width, cell_width;
    guint n_edges;
    Edge edges[DELCORE_MAX_CORNERS];
} Scan;

static gboolean is_in_reach(gdouble coordinate)
{
    return fabs(coordinate) <= DELCORE_MAX_CORNER_DISTANCE;
}

static gboolean check_polygon(const DelcorePolygon *polygon, guint index, GError **error)
{
    if (polygon->n_corners < 3 || polygon->n_corners > DELCORE_MAX_CORNERS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "polygon %u has %u corners; it must have from 3 to %d", index,
                    polygon->n_corners, DELCORE_MAX_CORNERS);
        return FALSE;
    }
    for (guint i = 0; i < polygon->n_corners; i++) {
        const DelcoreCorner corner = polygon->corners[i];

        if (!is_in_reach(corner.x) || !is_in_reach(corner.y)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "polygon %u has a corner at %g,%g; corners are fractions of the picture, "
                        "and at most %d from 0",
                        index, corner.x, corner.y, DELCORE_MAX_CORNER_DISTANCE);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean delcore_polygons_check(const DelcorePolygon *polygons, guint n_polygons, GError **error)
{
    if (n_polygons > DELCORE_MAX_POLYGONS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "there are %u polygons; at most %d are allowed", n_polygons,
                    DELCORE_MAX_POLYGONS);
        return FALSE;
    }
    for (guint i = 0; i < n_polygons; i++)
        if (!check_polygon(&polygons[i], i, error))
            return FALSE;
    return TRUE;
}

static void polygon_clear(gpointer polygon)
{
    g_free((gpointer)((DelcorePolygon *)polygon)->corners);
}

GArray *delcore_polygons_copy(const DelcorePolygon *polygons, guint n_polygons)
{
    GArray *copies = g_array_sized_new(FALSE, FALSE, sizeof(DelcorePolygon), n_polygons);

    g_array_set_clear_func(copies, polygon_clear);
    for (guint i = 0; i < n_polygons; i++) {
        const guint n = polygons[i].n_corners;
        DelcoreCorner *corners = g_new(DelcoreCorner, n);
        const DelcorePolygon copy = {corners, n};

        memcpy(corners, polygons[i].corners, n * sizeof *corners);
        g_array_append_val(copies, copy);
    }
    return copies;
}

gboolean delcore_polygon_equal(const DelcorePolygon *a, const DelcorePolygon *b)
{
    for (guint i = 0; i < a->n_corners && i < b->n_corners; i++)
        if (a->corners[i].x != b->corners[i].x || a->corners[i].y != b->corners[i].y)
            return FALSE;
    return a->n_corners == b->n_corners;
}

static int compare_spans(const void *first, const void *second)
{
    const DelcoreSpan *a = first, *b = second;

    return a->y != b->y ? a->y - b->y : a->left - b->left;
}

static void merge_spans_from(GArray *spans, guint first)
{
    DelcoreSpan *all = (DelcoreSpan *)spans->data;
    guint last = first;

    if (first == spans->len)
        return;
    qsort(all + first, spans->len - first, sizeof *all, compare_spans);
    for (guint i = first + 1; i < spans->len; i++) {
        if (all[i].y == all[last].y && all[i].left <= all[last].right)
            all[last].right = MAX(all[last].right, all[i].right);
        else
            all[++last] = all[i];
    }
    g_array_set_size(spans, last + 1);
}

void delcore_spans_merge(GArray *spans)
{
    merge_spans_from(spans, 0);
}

static gdouble snap(gdouble pixels)
{
    const gdouble nearest = round(pixels);

    return fabs(pixels - nearest) < TOLERANCE ? nearest : pixels;
}

static Edge make_edge(DelcoreCorner from, DelcoreCorner to, gint32 width, gint32 height)
{
    const DelcoreCorner a = {snap(from.x * width), snap(from.y * height)};
    const DelcoreCorner b = {snap(to.x * width), snap(to.y * height)};
    const gdouble slope = a.y == b.y ? 0 : (b.x - a.x) / (b.y - a.y);

    return a.y <= b.y ? (Edge){a, b, slope, 1} : (Edge){b, a, slope, -1};
}

static gdouble find_column(const Edge *edge, gdouble y)
{
    return edge->top.x + (y - edge->top.y) * edge->slope;
}

static void add_span(Scan *scan, gint32 row, gdouble from, gdouble to)
{
    const gint32 left = (gint32)floor(CLAMP(MIN(from, to) + TOLERANCE, 0, scan->width));
    const gint32 right = (gint32)ceil(CLAMP(MAX(from, to) - TOLERANCE, 0, scan->width));
    /* A vertical edge between two pixels has left == right, but may still be inside a cell. */
    const DelcoreSpan span = {row, left / scan->cell_width,
                              (right + scan->cell_width - 1) / scan->cell_width};

    if (span.left < span.right && left < scan->width)
        g_array_append_val(scan->spans, span);
}

static int compare_crossings(const void *first, const void *second)
{
    const Crossing *a = first, *b = second;

    return (a->x > b->x) - (a->x < b->x);
}

static void scan_row(Scan *scan, gint32 row, gdouble top, gdouble bottom)
{
    const gdouble middle = (top + bottom) / 2;
    const guint first = scan->spans->len;
    Crossing crossings[DELCORE_MAX_CORNERS];
    guint n_crossings = 0;
    gint winding = 0;

    for (const Edge *edge = scan->edges; edge < scan->edges + scan->n_edges; edge++) {
        if (edge->bottom.y <= top || edge->top.y >= bottom)
            continue;
        add_span(scan, row, edge->top.y >= top ? edge->top.x : find_column(edge, top),
                 edge->bottom.y <= bottom ? edge->bottom.x : find_column(edge, bottom));
        if (edge->top.y <= middle && middle < edge->bottom.y)
            crossings[n_crossings++] = (Crossing){find_column(edge, middle), edge->winding};
    }
    qsort(crossings, n_crossings, sizeof *crossings, compare_crossings);
    for (guint i = 0; i + 1 < n_crossings; i++) {
        winding += crossings[i].winding;
        if (winding != 0)
            add_span(scan, row, crossings[i].x, crossings[i + 1].x);
    }
    merge_spans_from(scan->spans, first);
}

GArray *delcore_polygon_scan(const DelcorePolygon *polygon, gint32 width, gint32 height,
                             gint32 cell_width, gint32 cell_height)
{
    const guint n = polygon->n_corners;
    Scan scan = {g_array_new(FALSE, FALSE, sizeof(DelcoreSpan)), width, cell_width, .n_edges = n};
    gdouble top = height, bottom = 0;

    for (guint i = 0; i < n; i++) {
        scan.edges[i] =
            make_edge(polygon->corners[i], polygon->corners[(i + 1) % n], width, height);
        top = MIN(top, scan.edges[i].top.y);
        bottom = MAX(bottom, scan.edges[i].bottom.y);
    }
    for (gint32 row = (gint32)MAX(top, 0) / cell_height; row * cell_height < MIN(bottom, height);
         row++)
        scan_row(&scan, row, row * cell_height, MIN((row + 1) * cell_height, height));
    return scan.spans;
}
