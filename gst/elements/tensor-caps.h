/* A tensor's shape and type in NNStreamer's caps. */
#pragma once

#include <delcore/tensor.h>
#include <gst/gst.h>

/* "dimensions" is text, and one shape has many spellings. So it stays open until it is fixated. */
#define GST_DELCORE_TENSOR_CAPS                                                                    \
    "other/tensors, format = (string) static, num_tensors = (int) 1, "                             \
    "types = (string) { float32, float16, uint8, int8 }, framerate = (fraction) [ 0/1, max ]"

/* Which of the settings bind. A side binds unless it is 0. The others give way to downstream. */
typedef struct {
    gboolean type, layout, channels;
} GstDelcoreTensorDemands;

/* Fills in the shape and type of @settings from the first of @allowed that meets @demands, and
 * returns that as fixed caps. Sides that are still open become @input's. */
GstCaps *gst_delcore_tensor_caps_choose(const GstCaps *allowed, const DelcoreVideoInfo *input,
                                        GstDelcoreTensorDemands demands,
                                        DelcoreTensorSettings *settings, GError **error);
