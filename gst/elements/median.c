#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/filter.h>

typedef GstDelcoreTransformClass GstDelcoreMedianClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreMedianSettings settings;
} GstDelcoreMedian;

G_DEFINE_TYPE(GstDelcoreMedian, gst_delcore_median, GST_TYPE_DELCORE_TRANSFORM)

GST_DELCORE_DEFINE_ENUM(GstDelcoreMedianSize, median_size,
                        {DELCORE_MEDIAN_5, "A cross of five", "5"},
                        {DELCORE_MEDIAN_9, "A square of 3x3", "9"},
                        {DELCORE_MEDIAN_25, "A square of 5x5", "25"})

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    return delcore_op_new_median(&base->input.video, &((GstDelcoreMedian *)base)->settings, error);
}

static void gst_delcore_median_class_init(GstDelcoreMedianClass *klass)
{
    gst_delcore_transform_class_describe(klass, "DELcore median", "Filter/Effect/Video/Hardware",
                                         "Removes specks with a median filter",
                                         gst_delcore_describe_video(DELCORE_USE_FILTER, NULL),
                                         gst_delcore_describe_video(DELCORE_USE_FILTER, NULL));
    gst_delcore_setting_install(
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreMedian, settings.size),
        g_param_spec_enum("filtersize", "Filter size", "The samples that the median is taken of",
                          median_size_get_type(), DELCORE_MEDIAN_5, GST_DELCORE_CONTROLLABLE));
    gst_delcore_setting_install(
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreMedian, settings.luma_only),
        g_param_spec_boolean("lum-only", "Luma only",
                             "Leave the chroma of YUV as it is; RGB is always filtered whole", TRUE,
                             GST_DELCORE_CONTROLLABLE));
    klass->create_op = create_op;
}

static void gst_delcore_median_init(GstDelcoreMedian *self)
{
    delcore_median_settings_init(&self->settings);
}
