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
    GST_DELCORE_OBSTACLE_OWN_MAP,
    /* The CPU cannot use these where they lie either. */
    GST_DELCORE_OBSTACLE_NEGATIVE_STRIDE,
    GST_DELCORE_OBSTACLE_SPLIT_SAMPLES,
} GstDelcoreObstacle;

/* As a DelcoreFrame, with room for a fourth plane. */
typedef struct {
    DelcoreBuffer *buffer;
    DelcorePlane planes[GST_VIDEO_MAX_PLANES];
} GstDelcorePlanes;

typedef struct {
    GstDelcorePlanes frame;
    GstDelcoreObstacle obstacle;
    GstBuffer *buffer;
    const GstDelcoreMedia *media;
    guint n_maps;
    GstMapInfo maps[GST_VIDEO_MAX_PLANES];
    GstVideoMeta *mapper; /* the meta whose own function has made the maps, or NULL */

    /* For the last two obstacles the frame lies in a copy, which closing writes back if it must. */
    guint8 *copy;
    gsize copy_size;
    GstDelcorePlanes original;
    gboolean writes_back;
} GstDelcoreFrame;

/* @device may be NULL. *@refusal says why the device would not import the buffer, if it is news;
 * the frame is mapped instead. */
gboolean gst_delcore_frame_open(GstDelcoreFrame *frame, GstBuffer *buffer,
                                const GstDelcoreMedia *media, GstMapFlags access,
                                DelcoreDevice *device, GError **refusal, GError **error);
void gst_delcore_frame_close(GstDelcoreFrame *frame);

/* Calls @add, one of delcore_request_add_input and _output, for each of @frame's DelcoreFrames.
 * @frame is NULL for an output that is left out; @media may be too. */
void gst_delcore_frame_add_to(const GstDelcoreFrame *frame, const GstDelcoreMedia *media,
                              DelcoreRequest *request,
                              void (*add)(DelcoreRequest *, const DelcoreFrame *));

/* Copies between mapped pictures of @to's media. FALSE, with nothing done, if @from is too small.
 */
gboolean gst_delcore_frame_copy(const GstDelcoreFrame *to, const GstDelcoreFrame *from);

/* Whether only the function in @buffer's video meta knows where its pixels are. */
gboolean gst_delcore_buffer_has_own_map(GstBuffer *buffer);
/* Whether an element that ignores video metas would find the pixels. */
gboolean gst_delcore_buffer_has_default_layout(GstBuffer *buffer, const GstVideoInfo *info);
