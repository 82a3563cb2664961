/* The base of elements with one input and one output. A subclass is its settings, and a function
 * from them to an operation. */
#pragma once

#include "gst/base/formats.h"
#include "gst/base/intake.h"
#include "gst/base/settings.h"

#include <gst/base/gstbasetransform.h>

/* The video that an element's settings leave as it is, whatever its size and format. */
typedef enum {
    GST_DELCORE_UNTOUCHED_NONE,
    GST_DELCORE_UNTOUCHED_PROGRESSIVE,
    GST_DELCORE_UNTOUCHED_ALL,
} GstDelcoreUntouched;

typedef struct {
    GstBaseTransform parent;
    GstDelcoreEngine engine;
    /* Both atomic. A setting is pending until the g_object_set() that it came with is over. */
    gint settings_pending, settings_changed;
    gint downstream_takes_preferred; /* atomic: one of the usual formats, when it was last asked */
    gint is_opaque;                  /* atomic: the present caps are (opaque.h) */

    /* The streaming thread's. */
    GstDelcoreMedia input, output; /* if their forms differ, no input may be passed on */
    gboolean is_negotiated;
    DelcoreOp *op; /* NULL after new caps */
    gboolean op_is_stale;
    gboolean has_past;     /* the operation has run since it was made or reset */
    gboolean has_streamed; /* since the start, a buffer has gone through */
    gboolean awaits_caps;  /* settings are being taken in ahead of other caps */
    GArray *good_settings; /* the last that worked, or NULL */
    GstDelcoreIntake intake;

    /* What tells a dropped frame from another stream. */
    guint32 stream_seqnum, segment_seqnum;
    GstClockTime last_time;
    gboolean last_came_late;
} GstDelcoreTransform;

typedef struct {
    GstBaseTransformClass parent;

    /* Optional. Called before each buffer and, with NULL, before new caps; negotiation follows.
     * @changed tells whether a setting has since the last call. Returns whether the operation must
     * be made anew. */
    gboolean (*update)(GstDelcoreTransform *self, GstBuffer *buffer, gboolean changed);
    /* These four hold the object lock. Optional, for a class that works from a copy of its
     * settings: checks and copies them, ahead of update. If this fails while playing, or without
     * it if create_op does, the last good settings come back and it is called again. */
    gboolean (*take_settings)(GstDelcoreTransform *self, GError **error);
    /* Optional: whether buffers may pass untouched. */
    gboolean (*is_neutral)(GstDelcoreTransform *self);
    /* Optional, and set before the class is described: such video may be opaque. Any thread. */
    GstDelcoreUntouched (*find_untouched)(GstDelcoreTransform *self);
    /* To keep its state, an element may adjust and return self->op, if there is one. */
    DelcoreOp *(*create_op)(GstDelcoreTransform *self, GError **error);

    /* Both optional, and for plain caps alone: the base sees to memory:DMABuf, template and filter.
     * What @caps on the pad of @direction allow on the other, with their features; by default the
     * same. */
    GstCaps *(*transform_plain_caps)(GstDelcoreTransform *self, GstPadDirection direction,
                                     const GstCaps *caps);
    /* The output for @input, from @allowed, which is not empty; by default its first. */
    GstCaps *(*fixate_plain_caps)(GstDelcoreTransform *self, const GstCaps *input,
                                  const GstCaps *allowed);

    /* Both optional, for a class that holds frames back or makes several of one. The first takes
     * each buffer outside passthrough, in place of create_op, and pushes its own output. The second
     * is called when what follows has nothing to do with what has come. */
    GstFlowReturn (*take_buffer)(GstDelcoreTransform *self, GstBuffer *buffer);
    void (*finish_past)(GstDelcoreTransform *self);

    gboolean reads_crop_meta; /* else the base crops such a buffer first */
} GstDelcoreTransformClass;

#define GST_TYPE_DELCORE_TRANSFORM (gst_delcore_transform_get_type())
#define GST_DELCORE_TRANSFORM(object) ((GstDelcoreTransform *)(object))
#define GST_DELCORE_TRANSFORM_CLASS(klass) ((GstDelcoreTransformClass *)(klass))
GType gst_delcore_transform_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstDelcoreTransform, gst_object_unref)

/* Call early in class_init: adds the pads, with their plain caps in every form, and the
 * description, and prepares the class for gst_delcore_setting_install. */
void gst_delcore_transform_class_describe(GstDelcoreTransformClass *klass, const char *name,
                                          const char *classification, const char *description,
                                          const char *sink_caps, const char *src_caps);

/* For a subclass with a transform of its own. @output may be NULL, or @input. */
GstFlowReturn gst_delcore_transform_run(GstDelcoreTransform *self, GstBuffer *input,
                                        GstBuffer *output);
