/* Lowers a frame rate by choosing which frames to keep. */
#pragma once

#include <gst/gst.h>

/* Zeroed, it keeps all. */
typedef struct {
    GstClockTime interval;       /* between the frames that it keeps, or 0 */
    GstClockTime input_interval; /* 0 if that varies */
    gboolean has_kept;
    GstClockTime due, last_time;
} GstDelcoreThrottle;

void gst_delcore_throttle_set(GstDelcoreThrottle *throttle, GstClockTime interval,
                              GstClockTime input_interval);
/* The next frame is kept, as after a seek. */
void gst_delcore_throttle_reset(GstDelcoreThrottle *throttle);

/* Call for every frame, with its running time if it has one. */
gboolean gst_delcore_throttle_keeps(GstDelcoreThrottle *throttle, GstClockTime time);
