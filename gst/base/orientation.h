/* The rotation that a stream's image-orientation tags ask for. */
#pragma once

#include <delcore/convert.h>
#include <gst/gst.h>

/* Zeroed, it asks for none. */
typedef struct {
    DelcoreDirection direction;
    gboolean is_from_stream; /* a stream's own tag outranks a global one */
} GstDelcoreOrientation;

/* Takes note of a tag, or of the start of a stream. Returns whether @event has had a say. */
gboolean gst_delcore_orientation_follow(GstDelcoreOrientation *orientation, GstEvent *event);

/* Takes @event and returns the one to pass on once the rotation has been made, so that it is not
 * made again downstream. */
GstEvent *gst_delcore_orientation_settle(GstEvent *event);
