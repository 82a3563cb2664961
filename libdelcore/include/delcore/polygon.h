/* Parts of a picture that are given by their corners. */
#ifndef DELCORE_POLYGON_H
#define DELCORE_POLYGON_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** The most polygons in one list. */
#define DELCORE_MAX_POLYGONS 256
/** The most corners of one polygon. */
#define DELCORE_MAX_CORNERS 256
/** How far from 0 a corner's coordinates may be. */
#define DELCORE_MAX_CORNER_DISTANCE 1000000

/** In fractions of the picture: 0,0 is its top left corner, and 1,1 its bottom right. */
typedef struct {
    gdouble x, y;
} DelcoreCorner;

/**
 * It may be concave, cross itself or leave the picture. Its inside is what its outline winds
 * around, in either direction. Functions that take a polygon copy its corners.
 */
typedef struct {
    const DelcoreCorner *corners;
    guint n_corners; /**< from 3 to DELCORE_MAX_CORNERS */
} DelcorePolygon;

/** Fails with a message that names the first malformed polygon by its index, from 0. */
DELCORE_API gboolean delcore_polygons_check(const DelcorePolygon *polygons, guint n_polygons,
                                            GError **error);

G_END_DECLS

#endif
