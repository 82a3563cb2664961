/* An input of delcorecompositor. */
#pragma once

#include "gst/base/media.h"

#include <delcore/compose.h>
#include <gst/video/gstvideoaggregator.h>

typedef GstVideoAggregatorPadClass GstDelcoreCompositorPadClass;
typedef struct {
    GstVideoAggregatorPad parent;
    gint xpos, ypos, width, height;
    gdouble alpha;

    /* The aggregating thread's: the media that was last made from the parent's info. */
    GstVideoInfo described;
    GstDelcoreMedia media;
} GstDelcoreCompositorPad;

GType gst_delcore_compositor_pad_get_type(void);

/* The base class refuses formats that GStreamer does not know. Returns @event, or in place of caps,
 * plain ones that the base class takes and the pad reads as the true ones. */
GstEvent *gst_delcore_compositor_pad_disguise_caps(GstEvent *event);

/* Of the pad's current buffer; NULL before its first caps. Hold the element's object lock. */
const GstDelcoreMedia *gst_delcore_compositor_pad_get_media(GstDelcoreCompositorPad *pad);

/* For a pad with media, on a canvas whose pixels have the given aspect. */
DelcoreLayer gst_delcore_compositor_pad_get_layer(GstDelcoreCompositorPad *pad, gint par_n,
                                                  gint par_d);
