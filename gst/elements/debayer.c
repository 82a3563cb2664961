#include "gst/base/numbers.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/debayer.h>
#include <delcore/error.h>

#define ORDERS(depth) "bggr" depth ", gbrg" depth ", grbg" depth ", rggb" depth
#define DEEP_ORDERS(depth) ", " ORDERS(depth "le") ", " ORDERS(depth "be")
#define MOSAICS ORDERS("") DEEP_ORDERS("10") DEEP_ORDERS("12") DEEP_ORDERS("14") DEEP_ORDERS("16")
#define SINK_CAPS "video/x-bayer, format = (string) { " MOSAICS " }, " GST_DELCORE_VIDEO_FIELDS
#define SRC_CAPS                                                                                   \
    GST_DELCORE_VIDEO_CAPS("{ " GST_DELCORE_RGB32_FORMATS                                          \
                           ", RGB, BGR, NV12, NV21, I420, YV12, M420 }")

typedef GstDelcoreTransformClass GstDelcoreDebayerClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreDebayerSettings settings; /* but for the order and the matrix */
    GValue matrix;
} GstDelcoreDebayer;

G_DEFINE_TYPE(GstDelcoreDebayer, gst_delcore_debayer, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_debayer_parent_class)

GST_DELCORE_DEFINE_ENUM(GstDelcoreDebayerMethod, method,
                        {DELCORE_DEBAYER_BILINEAR, "The mean of the nearest samples", "bilinear"},
                        {DELCORE_DEBAYER_MALVAR, "Malvar-He-Cutler: sharper, with less fringing",
                         "malvar"})

static GstCaps *transform_caps(G_GNUC_UNUSED GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    GstCaps *others = gst_caps_new_empty();

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        GstStructure *structure = gst_structure_copy(gst_caps_get_structure(caps, i));

        gst_structure_set_name(structure,
                               direction == GST_PAD_SINK ? "video/x-raw" : "video/x-bayer");
        gst_structure_remove_fields(structure, "format", "colorimetry", "chroma-site", NULL);
        others = gst_caps_merge_structure(others, structure);
    }
    return others;
}

static gboolean transform_meta(GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
                               GstBuffer *input)
{
    const GQuark colours = g_quark_from_static_string(GST_META_TAG_VIDEO_COLORSPACE_STR);

    return !gst_meta_api_type_has_tag(meta->info->api, colours) &&
           PARENT_CLASS->transform_meta(base, output, meta, input);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreDebayer *self = (GstDelcoreDebayer *)base;
    g_autoptr(GArray) factors = gst_delcore_numbers_read(&self->matrix, "color-matrix", error);
    const GstDelcoreMosaic mosaic = base->input.mosaic;
    DelcoreDebayerSettings settings = self->settings;

    if (!factors)
        return NULL;
    if (factors->len != 0 && factors->len != 9) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "color-matrix has %u numbers; it takes nine, row by row, or none",
                    factors->len);
        return NULL;
    }
    for (guint i = 0; i < factors->len; i++)
        settings.matrix[i / 3][i % 3] = g_array_index(factors, gdouble, i);
    settings.order = mosaic.order;
    return delcore_op_new_deep_debayer(&base->output.video, mosaic.depth, mosaic.big_endian,
                                       &settings, error);
}

static void install_properties(GObjectClass *klass)
{
#define INSTALL(member, kind, name, nick, blurb, ...)                                              \
    gst_delcore_setting_install(                                                                   \
        klass, G_STRUCT_OFFSET(GstDelcoreDebayer, settings.member),                                \
        g_param_spec_##kind(name, nick, blurb, __VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(method, enum, "method", "Method", "How the missing colours of a pixel are found",
            method_get_type(), DELCORE_DEBAYER_BILINEAR);
    INSTALL(black_level, int, "black-level", "Black level",
            "The sensor's value in the dark, at its own depth and under half of its range: "
            "it is taken off, and the rest stretched to white",
            0, G_MAXINT16, 0);
    INSTALL(gains[0], double, "red-gain", "Red gain", "Factor on red above black", 0, 8, 1);
    INSTALL(gains[1], double, "green-gain", "Green gain", "Factor on green above black", 0, 8, 1);
    INSTALL(gains[2], double, "blue-gain", "Blue gain", "Factor on blue above black", 0, 8, 1);
    INSTALL(auto_white_balance, boolean, "auto-white-balance", "Automatic white balance",
            "Scale red and blue so that each frame's mean is grey; the gains apply on top", FALSE);
    INSTALL(gamma, double, "gamma", "Gamma",
            "R, G and B are raised to the power 1/gamma, last of all; 2.2 suits a display", 0.01,
            10, 1);
#undef INSTALL
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreDebayer, matrix),
        gst_delcore_param_spec_numbers(
            "color-matrix", "Colour matrix",
            "Nine factors between -4 and 4: those of R, G and B in the new red, "
            "then in green, then in blue. Empty for none"));
}

static void gst_delcore_debayer_class_init(GstDelcoreDebayerClass *klass)
{
    gst_delcore_transform_class_describe(
        klass, "DELcore Bayer developer", "Filter/Converter/Video/Hardware",
        "Makes RGB or YUV of a Bayer mosaic, with white balance, colour matrix and gamma",
        SINK_CAPS, SRC_CAPS);
    install_properties(G_OBJECT_CLASS(klass));
    klass->transform_plain_caps = transform_caps;
    klass->parent.transform_meta = transform_meta;
    klass->create_op = create_op;
}

static void gst_delcore_debayer_init(GstDelcoreDebayer *self)
{
    delcore_debayer_settings_init(&self->settings);
    /* As in bayer2rgb. */
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), FALSE);
}
