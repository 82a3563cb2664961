/* Frames that hold two fields. */
#pragma once

#include "gst/base/media.h"

/* Under `mixed` caps each buffer says so itself. @buffer may be NULL. */
gboolean gst_delcore_buffer_has_fields(GstBuffer *buffer, const GstDelcoreMedia *media);

/* Where 4:2:0 has an odd number of chroma rows, GStreamer adds one to interlaced frames, and reads
 * the last row's colour there. Operations do not write it, so this repeats the field's last. */
void gst_delcore_buffer_complete_fields(GstBuffer *buffer, const GstDelcoreMedia *media);
