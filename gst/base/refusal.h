/* Says why an element has turned video down, which GStreamer's "not-negotiated" does not. */
#pragma once

#include <gst/gst.h>

/* Call with each @query that @sink has answered. If the answer turns away the stream that upstream
 * has begun, for its format or its fields, this warns once and names the element that is missing.
 */
void gst_delcore_explain_refusal(GstPad *sink, GstQuery *query);
