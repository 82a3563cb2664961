/* Choosing among the video caps that downstream allows. */
#pragma once

#include "gst/base/media.h"

/* A picture's size and the shape of its pixels. */
typedef struct {
    gint width, height;
    gint par_n, par_d;
} GstDelcoreShape;

/* Returns the caps among @allowed that lose least of @input's colour, and keep @shape's aspect
 * as videoscale would. */
GstCaps *gst_delcore_fixate_video(const GstDelcoreMedia *input, GstDelcoreShape shape,
                                  const GstCaps *allowed);

/* Where a picture of @shape goes in @output if it is to keep its aspect. */
DelcoreRect gst_delcore_fit_picture(GstDelcoreShape shape, const GstVideoInfo *output);
