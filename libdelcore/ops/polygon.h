/* Scan conversion of polygons that have been checked. */
#pragma once

#include <delcore/polygon.h>

/* The cells of row @y from @left up to, and without, @right. */
typedef struct {
    gint32 y, left, right;
} DelcoreSpan;

/* Lays a grid of cells over a picture of @width by @height pixels, from its corner, and returns the
 * DelcoreSpans of every cell that @polygon reaches into inside the picture. An edge that only runs
 * along a cell's border does not reach into it. The spans are sorted by row and then by column, and
 * there is a gap between any two of a row. */
GArray *delcore_polygon_scan(const DelcorePolygon *polygon, gint32 width, gint32 height,
                             gint32 cell_width, gint32 cell_height);

/* Sorts DelcoreSpans and joins those that overlap or meet. */
void delcore_spans_merge(GArray *spans);

/* Returns DelcorePolygons that own their corners. */
GArray *delcore_polygons_copy(const DelcorePolygon *polygons, guint n_polygons);
gboolean delcore_polygon_equal(const DelcorePolygon *a, const DelcorePolygon *b);
