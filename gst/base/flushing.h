/* Keeps a stop or a flush from looking like an error to the source. */
#pragma once

#include <gst/gst.h>

/* GStreamer stops an element's source pads before its sink pad. An event that arrives in between
 * cannot be passed on, and the source would post that as an error. After this call, which must
 * follow gst_pad_set_event_function(), @sink answers GST_FLOW_FLUSHING instead. */
void gst_delcore_pad_report_flushing(GstPad *sink);

gboolean gst_delcore_pad_is_flushing(GstPad *pad);
