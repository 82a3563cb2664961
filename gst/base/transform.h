/* The base of elements with one input and one output. A subclass is its settings, and a function
 * from them to an operation. */
#pragma once

#include "gst/base/engine.h"
#include "gst/base/settings.h"

#include <gst/base/gstbasetransform.h>

typedef struct {
    GstBaseTransform parent;
    GstDelcoreEngine engine;
    gint settings_changed; /* atomic */

    /* The streaming thread's. */
    GstDelcoreMedia input, output; /* if their forms differ, no input may be passed on */
    gboolean is_negotiated;
    DelcoreOp *op; /* NULL after new caps */
    gboolean op_is_stale;
} GstDelcoreTransform;

typedef struct {
    GstBaseTransformClass parent;

    /* Optional. Called before each buffer and, with NULL, before new caps; negotiation follows.
     * @changed tells whether a setting has since the last call. Returns whether the operation must
     * be made anew. */
    gboolean (*update)(GstDelcoreTransform *self, GstBuffer *buffer, gboolean changed);
    /* These two hold the object lock. Optional: whether buffers may pass untouched. */
    gboolean (*is_neutral)(GstDelcoreTransform *self);
    /* To keep its state, an element may adjust and return self->op, if there is one. */
    DelcoreOp *(*create_op)(GstDelcoreTransform *self, GError **error);

    /* The base's. A subclass sets the parent's transform_caps and fixate_caps, if it needs to, for
     * plain caps alone; they are moved here, and wrapped for memory:DMABuf, template and filter. */
    GstCaps *(*transform_plain_caps)(GstBaseTransform *base, GstPadDirection direction,
                                     GstCaps *caps, GstCaps *filter);
    GstCaps *(*fixate_plain_caps)(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                                  GstCaps *allowed);
} GstDelcoreTransformClass;

#define GST_TYPE_DELCORE_TRANSFORM (gst_delcore_transform_get_type())
#define GST_DELCORE_TRANSFORM(object) ((GstDelcoreTransform *)(object))
#define GST_DELCORE_TRANSFORM_CLASS(klass) ((GstDelcoreTransformClass *)(klass))
GType gst_delcore_transform_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstDelcoreTransform, gst_object_unref)

/* Call first in class_init: adds the pads, with their plain caps in every form, and the
 * description, and prepares the class for gst_delcore_setting_install. */
void gst_delcore_transform_class_describe(GstDelcoreTransformClass *klass, const char *name,
                                          const char *classification, const char *description,
                                          const char *sink_caps, const char *src_caps);

/* For a subclass with a transform of its own. @output may be NULL, or @input. */
GstFlowReturn gst_delcore_transform_run(GstDelcoreTransform *self, GstBuffer *input,
                                        GstBuffer *output);
