/* What delcoremotion tells of each zone: its regions, and when its motion starts and stops. */
#pragma once

#include <delcore/motion.h>
#include <gst/base/gstbasetransform.h>

/* The streaming thread's. Its functions post messages, so no lock may be held. */
typedef struct {
    GstBaseTransform *element;
    GArray *polygons; /* of the zones; NULL at first */
    GArray *zones;    /* what is known of each; without polygons there is one */
    gboolean was_new_scene;
} GstDelcoreAlarms;

void gst_delcore_alarms_init(GstDelcoreAlarms *alarms, GstBaseTransform *element);
void gst_delcore_alarms_clear(GstDelcoreAlarms *alarms);

/* Takes a reference to the zones' DelcorePolygons. Motion stops in those that have changed. */
void gst_delcore_alarms_watch(GstDelcoreAlarms *alarms, GArray *polygons);

/* Tells of what @op has just found in @buffer, which is writable. */
void gst_delcore_alarms_report(GstDelcoreAlarms *alarms, const DelcoreOp *op, GstBuffer *buffer,
                               guint stop_frames);

/* Motion stops in every zone. */
void gst_delcore_alarms_stop(GstDelcoreAlarms *alarms);
