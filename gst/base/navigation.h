/* Pointer and touch events on their way upstream. */
#pragma once

#include "gst/base/geometry.h"

#include <gst/gst.h>

/* Returns whether @event is a navigation event with a position, and if so gives that. */
gboolean gst_delcore_navigation_get_position(GstEvent *event, gdouble *x, gdouble *y);

/* Takes @event, whose position is in @geometry's output, and returns it with that in the input. */
GstEvent *gst_delcore_navigation_map_back(GstEvent *event, const GstDelcoreGeometry *geometry);
