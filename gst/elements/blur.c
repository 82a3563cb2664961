#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/filter.h>

typedef GstDelcoreTransformClass GstDelcoreBlurClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreBlurSettings settings;
} GstDelcoreBlur;

G_DEFINE_TYPE(GstDelcoreBlur, gst_delcore_blur, GST_TYPE_DELCORE_TRANSFORM)

static gboolean is_neutral(GstDelcoreTransform *base)
{
    return ((GstDelcoreBlur *)base)->settings.sigma == 0;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    return delcore_op_new_blur(&base->input.video, &((GstDelcoreBlur *)base)->settings, error);
}

static void gst_delcore_blur_class_init(GstDelcoreBlurClass *klass)
{
    gst_delcore_transform_class_describe(
        klass, "DELcore Gaussian blur", "Filter/Effect/Video/Hardware",
        "Blurs or sharpens with a Gaussian", gst_delcore_describe_video(DELCORE_USE_FILTER, NULL),
        gst_delcore_describe_video(DELCORE_USE_FILTER, NULL));
    gst_delcore_setting_install(
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreBlur, settings.sigma),
        g_param_spec_double(
            "sigma", "Sigma", "Standard deviation in pixels; a negative one sharpens",
            -DELCORE_BLUR_MAX_SIGMA, DELCORE_BLUR_MAX_SIGMA, 1.2, GST_DELCORE_CONTROLLABLE));
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_blur_init(GstDelcoreBlur *self)
{
    delcore_blur_settings_init(&self->settings);
}
