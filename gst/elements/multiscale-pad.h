/* One output of the multiscaler: its settings, caps, pool and rate. */
#pragma once

#include "gst/base/engine.h"
#include "gst/base/scaling.h"
#include "gst/base/throttle.h"

/* What all outputs are made from. It belongs to the streaming thread. */
typedef struct {
    GstDelcoreEngine *engine;
    GstPad *pad;
    GstCaps *caps; /* NULL until there are some */
    GstDelcoreMedia media;
    GstDelcoreWindow window; /* of the latest buffer */
    gboolean has_fields;     /* likewise */
    DelcoreDirection tagged; /* the rotation that tags ask for */
} GstDelcoreMultiscaleInput;

typedef struct {
    GstPad parent;
    /* Under the object lock. */
    GstDelcoreScalingProperties properties;
    gint max_rate;
    GstDelcoreGeometry geometry; /* for navigation; zeroed until there are caps */
    GstBufferPool *pool;         /* only the streaming thread replaces it */
    /* All atomic. A setting is pending until the g_object_set() that it came with is over. */
    gint settings_pending, settings_changed, is_released;

    /* The streaming thread's. */
    GstDelcoreScaling active;
    gint active_max_rate;
    GArray *good_settings; /* the last that worked, or NULL */
    GstDelcoreMedia media;
    GstDelcoreConversion conversion;
    GstDelcoreThrottle throttle;
    gboolean needs_caps;
    gboolean is_negotiated;
    gboolean is_introduced; /* it has had the sticky events that came before it did */
    gboolean has_streamed;
    gboolean op_is_stale;
    gboolean owes_discont;
    /* Downstream's answer about allocation, once it has been asked. */
    gboolean has_asked, takes_video_meta;
    GstAllocationParams params;
    guint min_buffers;
} GstDelcoreMultiscalePad;

#define GST_TYPE_DELCORE_MULTISCALE_PAD (gst_delcore_multiscale_pad_get_type())
GType gst_delcore_multiscale_pad_get_type(void);

/* Any thread may call these two. */
GstDelcoreScaling gst_delcore_multiscale_pad_get_scaling(GstDelcoreMultiscalePad *pad);
/* Ends any wait for a buffer, and refuses further ones while @is_flushing. */
void gst_delcore_multiscale_pad_set_flushing(GstDelcoreMultiscalePad *pad, gboolean is_flushing);

/* Forgets the stream. */
void gst_delcore_multiscale_pad_stop(GstDelcoreMultiscalePad *pad);

/* Takes in new settings. While playing, bad ones give way to the last good, with a warning. */
gboolean gst_delcore_multiscale_pad_update(GstDelcoreMultiscalePad *pad,
                                           const GstDelcoreMultiscaleInput *input, GError **error);
/* Chooses and sends caps, if the input, the settings or downstream call for that. */
gboolean gst_delcore_multiscale_pad_negotiate(GstDelcoreMultiscalePad *pad,
                                              const GstDelcoreMultiscaleInput *input);

/* Whether upstream's buffers go on through @pad, unless they have a crop meta. */
gboolean gst_delcore_multiscale_pad_passes_input(const GstDelcoreMultiscalePad *pad);

/* The rest is for a pad that is negotiated. */

/* Fills in downstream's answer, and makes a pool unless the input passes. */
void gst_delcore_multiscale_pad_ask_downstream(GstDelcoreMultiscalePad *pad,
                                               GstDelcoreEngine *engine);
/* Sets *@output to @input itself if that will do, or else to a buffer that has its times and metas
 * and is yet to be filled. */
GstFlowReturn gst_delcore_multiscale_pad_get_buffer(GstDelcoreMultiscalePad *pad,
                                                    GstDelcoreEngine *engine, GstBuffer *input,
                                                    GstBuffer **output);
/* Takes @buffer. */
GstFlowReturn gst_delcore_multiscale_pad_push(GstDelcoreMultiscalePad *pad,
                                              const GstDelcoreMultiscaleInput *input,
                                              GstBuffer *buffer);
