/* From the motion kernel's marks to boxes. */
#pragma once

#include "dsp_kernels/motion/motion.h"

#include <glib.h>

/* Fills @boxes, which has room for MOTION_MAX_BOXES, and returns their number. @marks holds a
 * MotionMark for each cell of @picture. */
guint delcore_motion_find_regions(Plane marks, DelcoreRect picture, guint minimum_area,
                                  DelcoreRect *boxes);
