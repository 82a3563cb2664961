/* Choosing among the video caps that downstream allows. */
#pragma once

#include "gst/base/media.h"

/* A picture's size and the shape of its pixels. */
typedef struct {
    gint width, height;
    gint par_n, par_d;
} GstDelcoreShape;

typedef struct {
    GstDelcoreShape shape;              /* with no scaling */
    gboolean crops_width, crops_height; /* that side is cut down to what is allowed, not scaled */
    gboolean may_keep_m420;
} GstDelcoreWish;

/* Returns the caps among @allowed that lose least of the colour of the fixed @input, and keep the
 * aspect of @wish's shape as videoscale would. */
GstCaps *gst_delcore_fixate_video(const GstCaps *input, GstDelcoreWish wish,
                                  const GstCaps *allowed);

/* Where a picture of @shape goes in @output if it is to keep its aspect. */
DelcoreRect gst_delcore_fit_picture(GstDelcoreShape shape, const GstVideoInfo *output);
