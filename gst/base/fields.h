/* Frames that hold two fields. */
#pragma once

#include "gst/base/media.h"

#define GST_DELCORE_FIELD_FLAGS                                                                    \
    (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |    \
     GST_VIDEO_BUFFER_FLAG_ONEFIELD)

/* Under `mixed` caps each buffer says so itself. @buffer may be NULL. */
gboolean gst_delcore_buffer_has_fields(GstBuffer *buffer, const GstDelcoreMedia *media);

/* Whether the caps or @buffer, which may be NULL, say that the top field is the earlier. */
gboolean gst_delcore_buffer_is_top_first(GstBuffer *buffer, const GstDelcoreMedia *media);

/* Where 4:2:0 has an odd number of chroma rows, GStreamer adds one to interlaced frames, and reads
 * the last row's colour there. Operations do not write it, so this repeats the field's last. */
void gst_delcore_buffer_complete_fields(GstBuffer *buffer, const GstDelcoreMedia *media);

/* Returns new caps. A stream that does not say is progressive, and must not come out labelled
 * otherwise. */
GstCaps *gst_delcore_caps_state_interlacing(GstCaps *caps);

/* Call with each @query that a sink pad has answered. If upstream's caps name no interlace mode and
 * the answer offers a choice, this leaves the choice out, as the stock elements do. Otherwise the
 * caps filter in `filesrc ! video/x-raw,...` could not fix its caps. */
void gst_delcore_query_omit_interlacing(GstQuery *query);
