#include "gst/base/fixate.h"

#include "gst/base/formats.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"

typedef enum {
    COST_FORMAT = 1,
    COST_UPSAMPLING = 2,
    COST_MATRIX = 8,
    COST_LOST_DETAIL = 16, /* for each halving of chroma, and for fewer bits */
    COST_LOST_ALPHA = 64,
    COST_LOST_COLOUR = 128,
    COST_SCALING = 256,
    COST_UNASKED = 1024,
    COST_UNUSUAL = 2048,
    COST_FOREIGN = 4096,
} Cost;

static gboolean is_preferred(const char *name)
{
    DelcoreFormat format;

    return delcore_format_from_name(name, &format) && gst_delcore_format_is_preferred(format);
}

static guint cost_of_change(const GstVideoFormatInfo *from, const GstVideoFormatInfo *to)
{
    const gint halvings = (gint)(to->w_sub[1] + to->h_sub[1] - from->w_sub[1] - from->h_sub[1]);
    const gint deep_bits = (gint)MAX(to->depth[0], 8) - (gint)MAX(from->depth[0], 8);

    /* M420 is described as NV12, which is the nearest to it. */
    return (to == from ? 1 : 2) * COST_FORMAT +
           (halvings > 0 ? halvings * COST_LOST_DETAIL : -halvings * COST_UPSAMPLING) +
           (to->depth[0] < from->depth[0]) * COST_LOST_DETAIL +
           (guint)ABS(deep_bits) / 2 * COST_FORMAT +
           (GST_VIDEO_FORMAT_INFO_IS_RGB(from) != GST_VIDEO_FORMAT_INFO_IS_RGB(to)) * COST_MATRIX +
           (GST_VIDEO_FORMAT_INFO_HAS_ALPHA(from)
                ? !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(to) * COST_LOST_ALPHA
                : GST_VIDEO_FORMAT_INFO_HAS_ALPHA(to)) +
           (GST_VIDEO_FORMAT_INFO_IS_GRAY(to) && !GST_VIDEO_FORMAT_INFO_IS_GRAY(from)) *
               COST_LOST_COLOUR;
}

/* A foreign format costs a copy, so it is kept only where frames may pass as they are. */
static guint cost_of_format(const GstDelcoreMedia *input, const char *name, gboolean may_keep_m420,
                            gboolean scales)
{
    const GstVideoFormatInfo *from = input->info.finfo;
    const GstVideoFormatInfo *to = gst_video_format_get_info(gst_video_format_from_string(name));
    DelcoreFormat own;

    if (!delcore_format_from_name(name, &own))
        return to == from && !scales ? 0 : COST_FOREIGN + cost_of_change(from, to);
    if (input->is_foreign && own == input->video.format)
        return COST_FORMAT;
    if (own == input->video.format && (input->video.format != DELCORE_FORMAT_M420 || may_keep_m420))
        return 0;
    /* Next to nothing else understands M420. */
    if (to->format == GST_VIDEO_FORMAT_UNKNOWN || g_str_equal(name, "M420"))
        return COST_UNASKED;
    /* A usual format becomes another, such as a deep one, only if nothing else will do. */
    if (gst_delcore_format_is_preferred(input->video.format) && !is_preferred(name))
        return COST_UNUSUAL + cost_of_change(from, to);
    return cost_of_change(from, to);
}

static gint nearest_int(const GstStructure *allowed, const char *field, gint wanted)
{
    g_autoptr(GstStructure) trial = gst_structure_copy(allowed);

    gst_structure_fixate_field_nearest_int(trial, field, wanted);
    gst_structure_get_int(trial, field, &wanted);
    return wanted;
}

static GstDelcoreShape crop_to_fit(GstDelcoreWish wish, const GstStructure *allowed)
{
    GstDelcoreShape shape = wish.shape;

    if (wish.crops_width)
        shape.width = MIN(shape.width, nearest_int(allowed, "width", shape.width));
    if (wish.crops_height)
        shape.height = MIN(shape.height, nearest_int(allowed, "height", shape.height));
    return shape;
}

static GstCaps *choose_format(const GstDelcoreMedia *input, GstDelcoreWish wish,
                              const GstCaps *allowed)
{
    guint lowest = G_MAXUINT, best_index = 0;
    const char *best_name = NULL;

    for (guint i = 0; i < gst_caps_get_size(allowed); i++) {
        const GstStructure *structure = gst_caps_get_structure(allowed, i);
        const GValue *formats = gst_structure_get_value(structure, "format");
        const gboolean is_list = GST_VALUE_HOLDS_LIST(formats);
        const GstDelcoreShape shape = crop_to_fit(wish, structure);
        const gboolean scales = nearest_int(structure, "width", shape.width) != shape.width ||
                                nearest_int(structure, "height", shape.height) != shape.height;

        for (guint k = 0; k < (is_list ? gst_value_list_get_size(formats) : 1); k++) {
            const char *name =
                g_value_get_string(is_list ? gst_value_list_get_value(formats, k) : formats);
            const guint cost =
                cost_of_format(input, name, wish.may_keep_m420, scales) + scales * COST_SCALING;

            if (cost < lowest) {
                lowest = cost;
                best_index = i;
                best_name = name;
            }
        }
    }

    GstCaps *caps = gst_caps_copy_nth(allowed, best_index);

    gst_caps_set_simple(caps, "format", G_TYPE_STRING, best_name, NULL);
    return caps;
}

static gdouble display_aspect(GstDelcoreShape shape)
{
    return (gdouble)shape.width * shape.par_n / ((gdouble)shape.height * shape.par_d);
}

static gint round_size(gdouble size)
{
    return (gint)CLAMP(round(size), 1, G_MAXINT);
}

/* Gives @chosen the allowed pixel aspect that comes closest to showing it like @ideal. */
static void choose_pixel_aspect(const GstStructure *allowed, GstDelcoreShape ideal,
                                GstDelcoreShape *chosen)
{
    g_autoptr(GstStructure) trial = gst_structure_copy(allowed);

    if (!gst_util_fraction_multiply(ideal.width * chosen->height, ideal.height * chosen->width,
                                    ideal.par_n, ideal.par_d, &chosen->par_n, &chosen->par_d))
        gst_util_double_to_fraction(display_aspect(ideal) * chosen->height / chosen->width,
                                    &chosen->par_n, &chosen->par_d);
    if (gst_structure_has_field(trial, PAR)) {
        gst_structure_fixate_field_nearest_fraction(trial, PAR, chosen->par_n, chosen->par_d);
        gst_structure_get_fraction(trial, PAR, &chosen->par_n, &chosen->par_d);
    }
}

static gboolean is_fixed(const GstStructure *structure, const char *field)
{
    const GValue *value = gst_structure_get_value(structure, field);

    return value && gst_value_is_fixed(value);
}

/* To keep the aspect, changes the pixels' shape, or else the width, or else the height. */
static GstDelcoreShape choose_shape(const GstStructure *allowed, GstDelcoreShape ideal)
{
    GstDelcoreShape near = {nearest_int(allowed, "width", ideal.width),
                            nearest_int(allowed, "height", ideal.height), 1, 1};

    choose_pixel_aspect(allowed, ideal, &near);

    const gdouble stretch = display_aspect(ideal) / display_aspect(near);
    const gint width = round_size(near.width * stretch), height = round_size(near.height / stretch);
    GstDelcoreShape wider = near, taller = near;

    wider.width = nearest_int(allowed, "width", width);
    taller.height = nearest_int(allowed, "height", height);
    if (is_fixed(allowed, "width"))
        return taller;
    if (wider.width == width || is_fixed(allowed, "height"))
        return wider;
    if (taller.height == height)
        return taller;
    return is_fixed(allowed, PAR) ? wider : near;
}

/* Takes @wanted, which may be NULL, unless downstream has ruled it out. */
static void prefer_string(GstStructure *structure, const char *field, const char *wanted)
{
    if (wanted && gst_structure_has_field(structure, field))
        gst_structure_fixate_field_string(structure, field, wanted);
    else if (wanted)
        gst_structure_set(structure, field, G_TYPE_STRING, wanted, NULL);
}

/* Between YUV and RGB only matrix and range change: primaries and transfer are not converted. */
static void keep_primaries_and_transfer(const GstDelcoreMedia *input, GstVideoFormat format,
                                        GstStructure *structure)
{
    GstVideoInfo output;
    gint height = 1;

    gst_structure_get_int(structure, "height", &height);
    gst_video_info_set_format(&output, format, 1, height);
    output.colorimetry.primaries = input->info.colorimetry.primaries;
    output.colorimetry.transfer = input->info.colorimetry.transfer;

    g_autofree char *colorimetry = gst_video_colorimetry_to_string(&output.colorimetry);

    prefer_string(structure, "colorimetry", colorimetry);
}

/* Defaults depend on the height, so unstated colours would change with the size. */
static void keep_colours(const GstDelcoreMedia *input, gboolean are_stated, GstStructure *structure)
{
    static const char *const sites[2][2] = {{"jpeg", "v-cosited"}, {"mpeg2", "cosited"}};
    const char *name = gst_structure_get_string(structure, "format");
    const GstVideoFormatInfo *from = input->info.finfo;
    const GstVideoFormatInfo *to = gst_video_format_get_info(
        gst_video_format_from_string(g_str_equal(name, "M420") ? "NV12" : name));
    const GstVideoFormatFlags families =
        GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
    GstVideoColorimetry colours = input->info.colorimetry;

    if ((from->flags & families) != (to->flags & families)) {
        if (are_stated)
            keep_primaries_and_transfer(input, to->format, structure);
        return;
    }
    if (GST_VIDEO_FORMAT_INFO_IS_YUV(from) && colours.matrix <= GST_VIDEO_COLOR_MATRIX_RGB)
        colours.matrix = input->video.matrix == DELCORE_MATRIX_BT709 ? GST_VIDEO_COLOR_MATRIX_BT709
                                                                     : GST_VIDEO_COLOR_MATRIX_BT601;

    g_autofree char *colorimetry = gst_video_colorimetry_to_string(&colours);

    prefer_string(structure, "colorimetry", colorimetry);
    if (from->w_sub[1] && to->w_sub[1])
        prefer_string(structure, "chroma-site",
                      sites[input->video.cosited_x][input->video.cosited_y]);
}

GstCaps *gst_delcore_fixate_video(const GstCaps *input, GstDelcoreWish wish, const GstCaps *allowed)
{
    GstDelcoreMedia media;

    if (!gst_delcore_media_from_caps(&media, input))
        return gst_caps_new_empty();

    GstCaps *caps = choose_format(&media, wish, allowed);
    GstStructure *structure = gst_caps_get_structure(caps, 0);
    const GstDelcoreShape shape = choose_shape(structure, crop_to_fit(wish, structure));

    gst_structure_set(structure, "width", G_TYPE_INT, shape.width, "height", G_TYPE_INT,
                      shape.height, PAR, GST_TYPE_FRACTION, shape.par_n, shape.par_d, NULL);
    keep_colours(&media, gst_structure_has_field(gst_caps_get_structure(input, 0), "colorimetry"),
                 structure);
    return gst_caps_fixate(caps);
}

DelcoreRect gst_delcore_fit_picture(GstDelcoreShape shape, const GstVideoInfo *output)
{
    const gdouble stretch =
        display_aspect(shape) / display_aspect((GstDelcoreShape){output->width, output->height,
                                                                 output->par_n, output->par_d});
    /* Rounded down as videoscale does, but not by the error of a division. */
    const gint width = (gint)CLAMP(output->width * stretch + 1e-6, 1, output->width);
    const gint height = (gint)CLAMP(output->height / stretch + 1e-6, 1, output->height);

    return (DelcoreRect){(output->width - width) / 2, (output->height - height) / 2, width, height};
}
