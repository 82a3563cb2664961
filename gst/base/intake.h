/* Gets an input's pictures into the state that operations expect, in buffers of its own. */
#pragma once

#include "gst/base/crop.h"
#include "gst/base/engine.h"

/* Zeroed, it is ready. It belongs to the thread that runs the engine. */
typedef struct {
    GstDelcoreMedia media; /* of the pool */
    GstBufferPool *pool;
    GstDelcoreWindow window; /* of the operation */
    gboolean has_fields;     /* likewise */
    DelcoreOp *op;
} GstDelcoreIntake;

void gst_delcore_intake_clear(GstDelcoreIntake *intake);

/* A crop meta can come although nobody has offered to take one: from a queue, or after
 * passthrough. This replaces such a *@buffer by the picture that it shows, at @media's size, with
 * its times, flags and metas. Regions move with the picture. An error has been posted. */
GstFlowReturn gst_delcore_intake_crop(GstDelcoreIntake *intake, GstDelcoreEngine *engine,
                                      const GstDelcoreMedia *media, GstBuffer **buffer);

/* For a picture that is read many times. If jobs cannot reach *@buffer, and there is room, this
 * replaces it by a copy that they can. */
void gst_delcore_intake_upload(GstDelcoreIntake *intake, GstDelcoreEngine *engine,
                               const GstDelcoreMedia *media, GstBuffer **buffer);
