/* An input of delcorecompositor. */
#pragma once

#include "gst/base/geometry.h"
#include "gst/base/intake.h"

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
    GstDelcoreIntake intake;

    /* Under the pad's object lock. */
    gboolean has_good_size;
    gint good_width, good_height;
    GstBuffer *source,
        *prepared;               /* a frame that may be shown again, and what has been made of it */
    GstDelcoreGeometry geometry; /* as it was last shown, for navigation; zeroed until then */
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

/* The same for a frame. If the size that has been set cannot be shown, and an earlier one could,
 * that one comes back and *@cause says why. */
DelcoreLayer gst_delcore_compositor_pad_get_good_layer(GstDelcoreCompositorPad *pad, gint par_n,
                                                       gint par_d, GError **cause);

/* Replaces *@buffer by one that is cropped and, if @is_read, that jobs can reach. That is done once
 * for a frame, however often it is shown. */
GstFlowReturn gst_delcore_compositor_pad_prepare(GstDelcoreCompositorPad *pad,
                                                 GstDelcoreEngine *engine, gboolean is_read,
                                                 GstBuffer **buffer);

/* Lets go of the frame that was prepared, unless it is @current, which may be NULL. */
void gst_delcore_compositor_pad_forget_frame(GstDelcoreCompositorPad *pad,
                                             const GstBuffer *current);

/* Notes that @layer has been shown on @canvas, and returns where its pixels went. */
GstDelcoreGeometry gst_delcore_compositor_pad_note_place(GstDelcoreCompositorPad *pad,
                                                         const DelcoreLayer *layer,
                                                         const GstDelcoreMedia *canvas);

/* Sends a copy of the navigation @event upstream, in the input's coordinates, if it points at it.
 */
void gst_delcore_compositor_pad_navigate(GstDelcoreCompositorPad *pad, GstEvent *event);
