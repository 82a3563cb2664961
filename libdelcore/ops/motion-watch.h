/* Which cells of a picture the motion operation watches, and for which zones. */
#pragma once

#include "dsp_kernels/motion/motion.h"
#include "libdelcore/ops/polygon.h"

typedef struct {
    gint16 x, y;
} MotionCell;

typedef struct {
    GArray *spans; /* DelcoreSpans of cells */
    DelcoreRect bounds;
} MotionZone;

typedef struct {
    DelcoreRect picture, cells;
    guint8 *is_ignored; /* for each cell */
    GArray *ignored;    /* the same as DelcoreSpans */
    guint n_watched;
    GArray *samples; /* a few hundred watched MotionCells, evenly spread */
    GArray *zones;   /* MotionZones; none if the picture is one zone */
} MotionWatch;

/* The polygons have been checked. */
MotionWatch *delcore_motion_watch_new(DelcoreRect picture, const DelcorePolygon *zones,
                                      guint n_zones, const DelcorePolygon *ignored,
                                      guint n_ignored);
void delcore_motion_watch_free(MotionWatch *watch);

/* The cell that lies so far from @cell, or the last one before the picture's edge. */
static inline MotionCell motion_watch_step(const MotionWatch *watch, MotionCell cell, gint32 across,
                                           gint32 down)
{
    return (MotionCell){(gint16)clamp32(cell.x + across, 0, watch->cells.width - 1),
                        (gint16)clamp32(cell.y + down, 0, watch->cells.height - 1)};
}

static inline gboolean motion_watch_ignores(const MotionWatch *watch, MotionCell cell)
{
    return watch->is_ignored[cell.y * watch->cells.width + cell.x];
}
