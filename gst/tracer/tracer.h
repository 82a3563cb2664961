/* GST_TRACERS=delcore: where each element's time goes, and why it copies. */
#pragma once

#include <delcore/stream.h>
#include <gst/gst.h>

gboolean gst_delcore_tracer_register(GstPlugin *plugin);

/* Does nothing without a tracer. Takes @element's object lock. */
void gst_delcore_tracer_record(GstElement *element, const DelcoreEvent *event);
