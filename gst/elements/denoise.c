#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/denoise.h>

#define CAPS gst_delcore_describe_video(DELCORE_USE_BYTES, NULL)

typedef GstDelcoreTransformClass GstDelcoreDenoiseClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreDenoiseSettings settings;
} GstDelcoreDenoise;

G_DEFINE_TYPE(GstDelcoreDenoise, gst_delcore_denoise, GST_TYPE_DELCORE_TRANSFORM)

static gboolean is_neutral(GstDelcoreTransform *base)
{
    const DelcoreDenoiseSettings *settings = &((GstDelcoreDenoise *)base)->settings;

    return settings->noise == 0 || settings->strength == 0;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const DelcoreDenoiseSettings *settings = &((GstDelcoreDenoise *)base)->settings;

    if (!base->op)
        return delcore_op_new_denoise(&base->input.video, settings, error);
    return delcore_denoise_set(base->op, settings, error) ? base->op : NULL;
}

static void gst_delcore_denoise_class_init(GstDelcoreDenoiseClass *klass)
{
    DelcoreDenoiseSettings defaults;

    delcore_denoise_settings_init(&defaults);
    gst_delcore_transform_class_describe(
        klass, "DELcore temporal denoiser", "Filter/Effect/Video/Hardware",
        "Averages frames where the picture is still, and leaves what moves alone", CAPS, CAPS);
#define INSTALL(member, nick, blurb, highest)                                                      \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass),                                             \
                                G_STRUCT_OFFSET(GstDelcoreDenoise, settings.member),               \
                                g_param_spec_double(#member, nick, blurb, 0, highest,              \
                                                    defaults.member, GST_DELCORE_CONTROLLABLE))
    INSTALL(noise, "Noise",
            "Standard deviation of the noise, in 8-bit levels; more change than that is motion",
            25);
    INSTALL(strength, "Strength", "Share of the previous output where nothing moves", 0.95);
#undef INSTALL
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_denoise_init(G_GNUC_UNUSED GstDelcoreDenoise *self)
{
}
