/* A GstBuffer as a DelcoreFrame: the device's own handle if it has one, else a mapping. */
#pragma once

#include "gst/base/media.h"

/* Why the device has no handle on a frame. */
typedef enum {
    GST_DELCORE_OBSTACLE_NONE,
    GST_DELCORE_OBSTACLE_SYSTEM_MEMORY,
    GST_DELCORE_OBSTACLE_SEVERAL_MEMORIES,
    GST_DELCORE_OBSTACLE_IMPORT_REFUSED,
    GST_DELCORE_OBSTACLE_NO_CONTIGUOUS_MEMORY,
} GstDelcoreObstacle;

typedef struct {
    DelcoreFrame frame;
    GstDelcoreObstacle obstacle;
    GstBuffer *buffer;
    const GstDelcoreMedia *media;
    guint n_maps;
    GstMapInfo maps[DELCORE_MAX_PLANES];
} GstDelcoreFrame;

/* @device may be NULL. *@refusal says why the device would not import the buffer, if it is news;
 * the frame is mapped instead. */
gboolean gst_delcore_frame_open(GstDelcoreFrame *frame, GstBuffer *buffer,
                                const GstDelcoreMedia *media, GstMapFlags access,
                                DelcoreDevice *device, GError **refusal, GError **error);
void gst_delcore_frame_close(GstDelcoreFrame *frame);
