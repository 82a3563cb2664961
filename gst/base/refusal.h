/* Says why an element has refused video, which GStreamer's "not-negotiated" does not. */
#pragma once

#include <gst/gst.h>

/* Call with each @query that @sink has answered. If the answer refuses the stream that upstream
 * has begun, for its format or its fields, this warns once and names the element that is missing.
 */
void gst_delcore_explain_refusal(GstPad *sink, GstQuery *query);
