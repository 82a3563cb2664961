/* Which pixels a polygon reaches into, by exact geometry, one pixel at a time. */
#pragma once

#include <delcore/polygon.h>

/* Corners must lie on multiples of this fraction of a pixel. */
#define REFERENCE_STEPS 8

gboolean reference_polygon_touches(const DelcorePolygon *polygon, gint32 width, gint32 height,
                                   DelcoreRect pixels);

/* Fills in @n corners in and around the picture, many of them on the borders of pixels. */
void reference_random_corners(GRand *rand, gint32 width, gint32 height, DelcoreCorner *corners,
                              guint n);
