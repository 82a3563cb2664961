#include "gst/base/numbers.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/error.h>
#include <delcore/filter.h>
#include <math.h>

typedef GstDelcoreTransformClass GstDelcoreConvolveClass;
typedef struct {
    GstDelcoreTransform parent;
    GValue kernel;
    guint kernel_width;
    gdouble divisor, bias;
} GstDelcoreConvolve;

G_DEFINE_TYPE(GstDelcoreConvolve, gst_delcore_convolve, GST_TYPE_DELCORE_TRANSFORM)

static gboolean get_settings(const GstDelcoreConvolve *self, DelcoreConvolveSettings *settings,
                             GError **error)
{
    g_autoptr(GArray) weights = gst_delcore_numbers_read(&self->kernel, "kernel", error);

    if (!weights)
        return FALSE;

    const guint count = weights->len;
    const guint width = self->kernel_width ? self->kernel_width : (guint)sqrt(count);

    delcore_convolve_settings_init(settings);
    settings->divisor = self->divisor;
    settings->bias = self->bias;
    if (count == 0)
        return TRUE;
    if (count > G_N_ELEMENTS(settings->kernel)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the kernel has %u numbers; the largest is 7x7", count);
        return FALSE;
    }
    if (!self->kernel_width && width * width != count) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the kernel's %u numbers make no square; give 9, 25 or 49, or set kernel-width",
                    count);
        return FALSE;
    }
    if (count % width != 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the kernel's %u numbers make no whole rows of kernel-width %u", count, width);
        return FALSE;
    }
    settings->width = (gint32)width;
    settings->height = (gint32)(count / width);
    for (guint i = 0; i < count; i++)
        settings->kernel[i] = g_array_index(weights, gdouble, i);
    return TRUE;
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    DelcoreConvolveSettings settings;

    return get_settings((GstDelcoreConvolve *)base, &settings, NULL) &&
           delcore_convolve_is_neutral(&settings);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    DelcoreConvolveSettings settings;

    if (!get_settings((GstDelcoreConvolve *)base, &settings, error))
        return NULL;
    return delcore_op_new_convolve(&base->input.video, &settings, error);
}

static void gst_delcore_convolve_class_init(GstDelcoreConvolveClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    gst_delcore_transform_class_describe(
        klass, "DELcore convolution", "Filter/Effect/Video/Hardware",
        "Filters with any kernel up to 7x7", gst_delcore_describe_video(DELCORE_USE_FILTER, NULL),
        gst_delcore_describe_video(DELCORE_USE_FILTER, NULL));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreConvolve, kernel),
        gst_delcore_param_spec_numbers(
            "kernel", "Kernel",
            "Weights, row after row as they lie on the picture; each side is 1, "
            "3, 5 or 7. Empty means <1>"));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreConvolve, kernel_width),
        g_param_spec_uint("kernel-width", "Kernel width",
                          "Weights in each row of the kernel; 0 for a square", 0,
                          DELCORE_CONVOLVE_MAX_SIDE, 0, GST_DELCORE_LIVE));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreConvolve, divisor),
        g_param_spec_double("divisor", "Divisor",
                            "Divides the weights; 0 for their sum, or for 1 if that is 0",
                            -G_MAXDOUBLE, G_MAXDOUBLE, 0, GST_DELCORE_CONTROLLABLE));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreConvolve, bias),
        g_param_spec_double("bias", "Bias",
                            "Added to luma, or to each of R, G and B, after dividing; white is 255",
                            -255, 255, 0, GST_DELCORE_CONTROLLABLE));
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_convolve_init(G_GNUC_UNUSED GstDelcoreConvolve *self)
{
}
