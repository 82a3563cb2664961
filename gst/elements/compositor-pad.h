/* An input of delcorecompositor. */
#pragma once

#include "gst/base/geometry.h"
#include "gst/base/intake.h"
#include "gst/base/orientation.h"

#include <delcore/compose.h>
#include <gst/video/gstvideoaggregator.h>

typedef enum {
    GST_DELCORE_SIZING_NONE,
    GST_DELCORE_SIZING_KEEP_ASPECT_RATIO,
} GstDelcoreSizing;

/* Numbered as compositor's. */
typedef enum {
    GST_DELCORE_OPERATOR_SOURCE,
    GST_DELCORE_OPERATOR_OVER,
    GST_DELCORE_OPERATOR_ADD,
} GstDelcoreOperator;

/* The settings of a pad that can be wrong for its picture. */
typedef struct {
    gint width, height;
    gint left, right, top, bottom;
    GValue crop;
} GstDelcoreFraming;

/* What a pad must know of the canvas. */
typedef struct {
    gint par_n, par_d;
    gboolean zero_size_is_unscaled;
} GstDelcoreCanvasRules;

typedef GstVideoAggregatorPadClass GstDelcoreCompositorPadClass;
typedef struct {
    GstVideoAggregatorPad parent;
    gint xpos, ypos;
    gdouble alpha;
    GstDelcoreFraming framing;
    GstDelcoreSizing sizing;
    GstVideoOrientationMethod direction;
    GstDelcoreOperator blending;

    /* The aggregating thread's: the media that was last made from the parent's info. */
    GstVideoInfo described;
    GstDelcoreMedia media;
    GstDelcoreIntake intake;

    /* Under the pad's object lock. */
    gboolean has_good_framing;
    GstDelcoreFraming good_framing;
    GstDelcoreOrientation orientation;
    GstBuffer *source,
        *prepared;               /* a frame that may be shown again, and what has been made of it */
    GstDelcoreGeometry geometry; /* as it was last shown, for navigation; zeroed until then */
} GstDelcoreCompositorPad;

GType gst_delcore_compositor_pad_get_type(void);

/* The base class refuses formats that GStreamer does not know, and inputs that differ in their
 * interlacing. Returns @event, or in place of caps,
 * plain ones that the base class takes and the pad reads as the true ones. */
GstEvent *gst_delcore_compositor_pad_disguise_caps(GstEvent *event);

/* Of the pad's current buffer; NULL before its first caps. Hold the element's object lock. */
const GstDelcoreMedia *gst_delcore_compositor_pad_get_media(GstDelcoreCompositorPad *pad);

/* For a pad with media: the size that a canvas needs to hold it, padding included. */
void gst_delcore_compositor_pad_get_reach(GstDelcoreCompositorPad *pad,
                                          const GstDelcoreCanvasRules *rules, gint64 *right,
                                          gint64 *bottom);

/* Its layer in a frame. If the size or crop that has been set cannot be shown, and an earlier one
 * could, that one comes back with a warning. Otherwise it posts an error, and fails. */
gboolean gst_delcore_compositor_pad_get_layer(GstDelcoreCompositorPad *pad,
                                              const GstDelcoreEngine *engine,
                                              const GstDelcoreCanvasRules *rules,
                                              DelcoreLayer *layer);

/* Replaces *@buffer by one that is cropped and, if @is_read, that jobs can reach. That is done once
 * for a frame, however often it is shown. */
GstFlowReturn gst_delcore_compositor_pad_prepare(GstDelcoreCompositorPad *pad,
                                                 GstDelcoreEngine *engine, gboolean is_read,
                                                 GstBuffer **buffer);

/* Lets go of the frame that was prepared, unless it is @current, which may be NULL. */
void gst_delcore_compositor_pad_forget_frame(GstDelcoreCompositorPad *pad,
                                             const GstBuffer *current);

/* Tells @layer whether @buffer has fields, and moves it down to where they are those of @canvas. */
void gst_delcore_compositor_pad_place_fields(const GstDelcoreCompositorPad *pad, GstBuffer *buffer,
                                             const GstDelcoreMedia *canvas, DelcoreLayer *layer);

/* Notes that @layer has been shown on @canvas, and returns where its pixels went. */
GstDelcoreGeometry gst_delcore_compositor_pad_note_place(GstDelcoreCompositorPad *pad,
                                                         const DelcoreLayer *layer,
                                                         const GstDelcoreMedia *canvas);

/* Sends a copy of the navigation @event upstream, in the input's coordinates, if it points at it.
 */
void gst_delcore_compositor_pad_navigate(GstDelcoreCompositorPad *pad, GstEvent *event);
