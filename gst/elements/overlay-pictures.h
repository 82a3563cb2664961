/* The pictures that delcoreoverlay blends into a frame. */
#pragma once

#include "gst/base/media.h"

#include <delcore/compose.h>

typedef struct {
    GstBuffer *pixels; /* its rectangle's */
    GstDelcoreMedia media;
    DelcoreLayer layer;
} GstDelcorePicture;

GstDelcorePicture gst_delcore_picture_from_rectangle(GstVideoOverlayRectangle *rectangle,
                                                     const GstDelcoreMedia *frame);

/* Returns the GstDelcorePictures of @buffer's composition metas. */
GArray *gst_delcore_pictures_from_metas(GstBuffer *buffer, const GstDelcoreMedia *frame);
