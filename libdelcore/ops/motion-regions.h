/* From the motion kernel's marks to boxes. */
#pragma once

#include "libdelcore/ops/motion-light.h"

typedef struct {
    guint count;
    DelcoreRect of[MOTION_MAX_BOXES];
} MotionBoxes;

/* Adds @box, merged with those that it overlaps. */
void delcore_motion_boxes_add(MotionBoxes *boxes, DelcoreRect box);

/* Memory for searching one grid of cells, and what the last search has found. */
typedef struct {
    Plane marks;        /* MotionMarks of what is watched; only things are left moving */
    MotionCell *moving; /* all that were marked so */
    guint n_moving;
    gboolean has_glow; /* some of them were light */
    MotionBoxes things;

    Plane unclaimed;
    guint8 *memory;
} MotionSearch;

void delcore_motion_search_init(MotionSearch *search, DelcoreRect cells);
void delcore_motion_search_clear(MotionSearch *search);

/* @marks holds a MotionMark for each cell. */
void delcore_motion_find_things(MotionSearch *search, const MotionSight *sight, Plane marks,
                                guint minimum_area);

/* Boxes the parts of those things that lie in @zone. It overwrites the search's moving cells. */
void delcore_motion_find_in_zone(MotionSearch *search, const MotionWatch *watch,
                                 const MotionZone *zone, guint minimum_area, MotionBoxes *boxes);
