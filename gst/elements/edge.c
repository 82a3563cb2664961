#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/filter.h>

typedef GstDelcoreTransformClass GstDelcoreEdgeClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreEdgeSettings settings;
} GstDelcoreEdge;

G_DEFINE_TYPE(GstDelcoreEdge, gst_delcore_edge, GST_TYPE_DELCORE_TRANSFORM)

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    return delcore_op_new_edge(&base->input.video, &((GstDelcoreEdge *)base)->settings, error);
}

static void gst_delcore_edge_class_init(GstDelcoreEdgeClass *klass)
{
    gst_delcore_transform_class_describe(klass, "DELcore edge detector",
                                         "Filter/Effect/Video/Hardware",
                                         "Shows the magnitude of the Sobel gradient",
                                         gst_delcore_describe_video(DELCORE_USE_FILTER, NULL),
                                         gst_delcore_describe_video(DELCORE_USE_FILTER, NULL));
    gst_delcore_setting_install(
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreEdge, settings.threshold),
        g_param_spec_uint("threshold", "Threshold",
                          "Magnitudes from this one on become white and the rest black, white "
                          "being 255; 0 shows the magnitude itself",
                          0, 255, 0, GST_DELCORE_CONTROLLABLE));
    klass->create_op = create_op;
}

static void gst_delcore_edge_init(GstDelcoreEdge *self)
{
    delcore_edge_settings_init(&self->settings);
}
