#include "gst/base/scaling.h"

#include "gst/base/numbers.h"
#include "gst/base/region.h"
#include "gst/base/settings.h"
#include "gst/base/stand-in.h"

#include <delcore/error.h>
#include <math.h>

GST_DELCORE_DEFINE_ENUM(GstDelcoreMethod, method,
                        {DELCORE_METHOD_NEAREST, "Nearest neighbour", "nearest-neighbour"},
                        {DELCORE_METHOD_BILINEAR, "Bilinear (2 taps)", "bilinear"},
                        {DELCORE_METHOD_4_TAP, "Sinc (4 taps)", "4-tap"},
                        {DELCORE_METHOD_LANCZOS, "Lanczos", "lanczos"},
                        {DELCORE_METHOD_BILINEAR2, "Bilinear (as many taps as needed)",
                         "bilinear2"},
                        {DELCORE_METHOD_SINC, "Sinc (as many taps as needed)", "sinc"},
                        {DELCORE_METHOD_HERMITE, "Hermite", "hermite"},
                        {DELCORE_METHOD_SPLINE, "Cubic B-spline", "spline"},
                        {DELCORE_METHOD_CATROM, "Catmull-Rom", "catrom"},
                        {DELCORE_METHOD_MITCHELL, "Mitchell", "mitchell"})

GType gst_delcore_method_get_type(void)
{
    return method_get_type();
}

GST_DELCORE_DEFINE_ENUM(GstDelcoreChromaResampler, chroma_resampler,
                        {DELCORE_CHROMA_NEAREST, "Repeat samples, or average pairs", "nearest"},
                        {DELCORE_CHROMA_LINEAR, "Interpolate, honouring chroma siting", "linear"})

void gst_delcore_scaling_install_properties(GObjectClass *klass, gsize offset)
{
#define INSTALL(member, kind, ...)                                                                 \
    gst_delcore_setting_install(                                                                   \
        klass, offset + G_STRUCT_OFFSET(GstDelcoreScalingProperties, scaling.member),              \
        g_param_spec_##kind(__VA_ARGS__, GST_DELCORE_CONTROLLABLE))
#define INSTALL_EDGE(edge, nick)                                                                   \
    INSTALL(crop.edge, int, #edge, nick,                                                           \
            "Pixels cut off the input's " #edge " (-1 = as many as the output's size needs)",      \
            GST_DELCORE_CROP_AUTOMATIC, G_MAXINT, 0)
    INSTALL_EDGE(left, "Left");
    INSTALL_EDGE(right, "Right");
    INSTALL_EDGE(top, "Top");
    INSTALL_EDGE(bottom, "Bottom");
#undef INSTALL_EDGE
    gst_delcore_setting_install(klass,
                                offset + G_STRUCT_OFFSET(GstDelcoreScalingProperties, crop_area),
                                gst_delcore_param_spec_numbers(
                                    "crop", "Crop",
                                    "<x,y,width,height> of the input to keep, in pixels; unless it "
                                    "is empty, it stands in for left, right, top and bottom"));
    INSTALL(direction, enum, "video-direction", "Video direction",
            "Rotate or mirror, after cropping; auto follows the image-orientation tag",
            GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY);
    INSTALL(convert.method, enum, "method", "Method", "The scaling filter",
            gst_delcore_method_get_type(), DELCORE_METHOD_BILINEAR);
    INSTALL(convert.chroma_resampler, enum, "chroma-resampler", "Chroma resampler",
            "How chroma changes its subsampling", chroma_resampler_get_type(),
            DELCORE_CHROMA_LINEAR);
    INSTALL(add_borders, boolean, "add-borders", "Add borders",
            "Add borders if that is needed to keep the picture's aspect", TRUE);
    INSTALL(alpha_value, double, "alpha-value", "Alpha value",
            "The opacity that an input without alpha gets in an output with it", 0, 1, 1);
    gst_delcore_setting_install(klass,
                                offset + G_STRUCT_OFFSET(GstDelcoreScalingProperties, levels),
                                gst_delcore_param_spec_numbers(
                                    "levels", "Levels",
                                    "<black,white>: the input's values, at its own depth, that are "
                                    "stretched to black and white; empty for none"));
    INSTALL(convert.border_color, uint, "border-color", "Border colour",
            "The colour of borders, as 0xAARRGGBB", 0, G_MAXUINT32, 0xFF000000);
#undef INSTALL
}

static gboolean read_levels(const GValue *list, GstDelcoreScaling *scaling, GError **error)
{
    g_autoptr(GArray) numbers = gst_delcore_numbers_read(list, "levels", error);

    if (!numbers || numbers->len == 0)
        return numbers != NULL;

    const gdouble black = g_array_index(numbers, gdouble, 0);
    const gdouble white = g_array_index(numbers, gdouble, numbers->len - 1);

    if (numbers->len != 2 || black != floor(black) || white != floor(white) || black < 0 ||
        black >= white || white > G_MAXUINT16) {
        g_set_error(
            error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
            "levels takes <black,white>: two whole numbers from 0 to 65535, the lower first");
        return FALSE;
    }
    scaling->black = (guint32)black;
    scaling->white = (guint32)white;
    return TRUE;
}

gboolean gst_delcore_scaling_resolve(GstDelcoreScaling *scaling,
                                     const GstDelcoreScalingProperties *properties,
                                     DelcoreDirection tagged, GError **error)
{
    *scaling = properties->scaling;
    if (scaling->direction == GST_VIDEO_ORIENTATION_AUTO)
        scaling->convert.direction = tagged;
    else if (scaling->direction != GST_VIDEO_ORIENTATION_CUSTOM)
        scaling->convert.direction = (DelcoreDirection)scaling->direction;
    return gst_delcore_crop_read_area(&properties->crop_area, &scaling->crop.area, error) &&
           read_levels(&properties->levels, scaling, error);
}

static GstDelcoreShape rotate_shape(GstDelcoreShape shape, DelcoreDirection direction)
{
    if (delcore_direction_is_transposed(direction))
        return (GstDelcoreShape){shape.height, shape.width, shape.par_d, shape.par_n};
    return shape;
}

/* A crop that leaves nothing is refused when the operation is made, with its numbers. */
static GstDelcoreShape crop_and_rotate(const DelcoreConvertSettings *settings, gint width,
                                       gint height, const GstVideoInfo *info)
{
    return rotate_shape(
        (GstDelcoreShape){(gint)MAX((gint64)width - settings->left - settings->right, 1),
                          (gint)MAX((gint64)height - settings->top - settings->bottom, 1),
                          MAX(info->par_n, 1), MAX(info->par_d, 1)},
        settings->direction);
}

GstDelcoreShape gst_delcore_scaling_get_natural_shape(const GstDelcoreScaling *scaling,
                                                      const GstVideoInfo *input)
{
    DelcoreConvertSettings settings = scaling->convert;

    gst_delcore_crop_resolve(&scaling->crop, input->width, input->height, input->width,
                             input->height, &settings);
    return crop_and_rotate(&settings, input->width, input->height, input);
}

gboolean gst_delcore_scaling_crops_automatically(const GstDelcoreScaling *scaling)
{
    const GstDelcoreCrop *crop = &scaling->crop;

    return (crop->left | crop->right | crop->top | crop->bottom) < 0;
}

gboolean gst_delcore_scaling_is_neutral(const GstDelcoreScaling *scaling)
{
    const GstDelcoreCrop *crop = &scaling->crop;

    return crop->area.width == 0 &&
           MAX(MAX(crop->left, crop->right), MAX(crop->top, crop->bottom)) <= 0 &&
           scaling->convert.direction == DELCORE_DIRECTION_IDENTITY && scaling->white == 0 &&
           delcore_balance_is_neutral(&scaling->convert.balance);
}

void gst_delcore_scaling_undo(const GstDelcoreScaling *scaling, GstStructure *structure)
{
    GstDelcoreShape shape = {0, 0, 1, 1};

    if (!gst_structure_get_int(structure, "width", &shape.width) ||
        !gst_structure_get_int(structure, "height", &shape.height))
        return;
    shape = rotate_shape(shape, scaling->convert.direction);

    const GstDelcoreCrop *crop = &scaling->crop;
    const gint64 width = crop->area.width
                             ? crop->area.x + crop->area.width
                             : (gint64)shape.width + MAX(crop->left, 0) + MAX(crop->right, 0);
    const gint64 height = crop->area.width
                              ? crop->area.y + crop->area.height
                              : (gint64)shape.height + MAX(crop->top, 0) + MAX(crop->bottom, 0);

    gst_structure_set(structure, "width", G_TYPE_INT, (gint)MIN(width, DELCORE_MAX_SIZE), "height",
                      G_TYPE_INT, (gint)MIN(height, DELCORE_MAX_SIZE), NULL);
}

void gst_delcore_scaling_free_fields(GstStructure *structure)
{
    gst_structure_remove_fields(structure, "format", "colorimetry", "chroma-site", "width",
                                "height", "pixel-aspect-ratio", NULL);
}

GstCaps *gst_delcore_scaling_fixate(const GstDelcoreScaling *scaling, GstPad *source,
                                    const GstCaps *input, const GstCaps *allowed)
{
    const GstDelcoreCrop *crop = &scaling->crop;
    const gboolean is_transposed = delcore_direction_is_transposed(scaling->convert.direction);
    const gboolean crops_columns =
        !crop->area.width && MIN(crop->left, crop->right) == GST_DELCORE_CROP_AUTOMATIC;
    const gboolean crops_rows =
        !crop->area.width && MIN(crop->top, crop->bottom) == GST_DELCORE_CROP_AUTOMATIC;
    GstDelcoreMedia media;

    if (!gst_delcore_media_from_caps(&media, input))
        return gst_caps_new_empty();

    const GstDelcoreWish wish = {
        .shape = gst_delcore_scaling_get_natural_shape(scaling, &media.info),
        .crops_width = is_transposed ? crops_rows : crops_columns,
        .crops_height = is_transposed ? crops_columns : crops_rows,
        .may_keep_m420 =
            media.video.format == DELCORE_FORMAT_M420 && gst_delcore_peer_names_m420(source),
    };

    return gst_delcore_fixate_video(input, wish, allowed);
}

static gboolean has_crop_meta(const GstDelcoreConversion *conversion)
{
    return conversion->window.shown.width != 0;
}

/* The input, after any crop meta. */
static DelcoreVideoInfo get_shown(const GstDelcoreConversion *conversion)
{
    DelcoreVideoInfo shown = conversion->input->video;

    if (has_crop_meta(conversion)) {
        shown.width = conversion->window.shown.width;
        shown.height = conversion->window.shown.height;
    }
    return shown;
}

gboolean gst_delcore_conversion_check(const GstDelcoreConversion *conversion, GError **error)
{
    const DelcoreVideoInfo shown = get_shown(conversion);

    return gst_delcore_crop_check(&conversion->scaling->crop, shown.width, shown.height, error);
}

static GstDelcoreGeometry get_geometry(const GstDelcoreConversion *conversion,
                                       DelcoreVideoInfo shown)
{
    GstDelcoreGeometry geometry = {shown, conversion->output->video, conversion->scaling->convert};
    DelcoreConvertSettings *settings = &geometry.settings;
    const GstDelcoreShape wanted =
        rotate_shape((GstDelcoreShape){geometry.output.width, geometry.output.height, 1, 1},
                     settings->direction);

    gst_delcore_crop_resolve(&conversion->scaling->crop, shown.width, shown.height, wanted.width,
                             wanted.height, settings);
    if (conversion->scaling->add_borders)
        settings->picture = gst_delcore_fit_picture(
            crop_and_rotate(settings, shown.width, shown.height, &conversion->input->info),
            &conversion->output->info);
    return geometry;
}

GstDelcoreGeometry gst_delcore_conversion_get_geometry(const GstDelcoreConversion *conversion)
{
    return get_geometry(conversion, conversion->input->video);
}

/* From the whole frame, from whose corner regions count as crop metas do. */
static gboolean get_frame_geometry(const GstDelcoreConversion *conversion,
                                   GstDelcoreGeometry *geometry, GError **error)
{
    const DelcoreVideoInfo shown = get_shown(conversion);

    *geometry = get_geometry(conversion, shown);
    return (!has_crop_meta(conversion) ||
            gst_delcore_window_widen(&conversion->window, &geometry->input, &geometry->settings,
                                     error)) &&
           gst_delcore_crop_check(&conversion->scaling->crop, shown.width, shown.height, error);
}

static gboolean moves_nothing(const GstDelcoreConversion *conversion)
{
    const DelcoreVideoInfo *input = &conversion->input->video, *output = &conversion->output->video;
    const DelcoreConvertSettings settings = get_geometry(conversion, *input).settings;

    return !has_crop_meta(conversion) && settings.direction == DELCORE_DIRECTION_IDENTITY &&
           gst_delcore_crop_check(&conversion->scaling->crop, input->width, input->height, NULL) &&
           (settings.left | settings.right | settings.top | settings.bottom) == 0 &&
           (!conversion->scaling->add_borders ||
            (settings.picture.width == output->width && settings.picture.height == output->height));
}

static gboolean changes_nothing(const GstDelcoreConversion *conversion)
{
    return moves_nothing(conversion) && conversion->scaling->white == 0 &&
           delcore_balance_is_neutral(&conversion->scaling->convert.balance);
}

gboolean gst_delcore_conversion_is_neutral(const GstDelcoreConversion *conversion)
{
    return gst_delcore_media_is_same_picture(conversion->input, conversion->output) &&
           changes_nothing(conversion);
}

gboolean gst_delcore_conversion_only_repacks(const GstDelcoreConversion *conversion)
{
    return gst_delcore_can_stand_in(conversion->input, conversion->output) &&
           changes_nothing(conversion);
}

/* From the input's own depth to that of the format in which it is read. White stays above 0. */
static guint32 convert_level(const GstDelcoreMedia *input, guint32 level)
{
    const guint from = MAX(input->info.finfo->depth[0], 8);
    const guint to = MAX(delcore_format_get_depth(input->video.format), 8);

    return (guint32)gst_util_uint64_scale_ceil(level, (1U << to) - 1, (1U << from) - 1);
}

DelcoreOp *gst_delcore_conversion_make_op(const GstDelcoreConversion *conversion, GError **error)
{
    DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;
    GstDelcoreGeometry geometry;

    if (!get_frame_geometry(conversion, &geometry, error))
        return NULL;
    /* Rounded down, as videoconvert does. */
    extras.alpha = (guint8)(conversion->scaling->alpha_value * 255);
    extras.black = convert_level(conversion->input, conversion->scaling->black);
    extras.white = convert_level(conversion->input, conversion->scaling->white);
    extras.interlaced = conversion->has_fields;
    return delcore_op_new_convert_full(&geometry.input, &geometry.output, &geometry.settings,
                                       &extras, error);
}

gboolean gst_delcore_conversion_keeps_meta(const GstDelcoreConversion *conversion,
                                           GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
    GstVideoMetaTransform scale = {(GstVideoInfo *)&conversion->input->info,
                                   (GstVideoInfo *)&conversion->output->info};
    const GType api = meta->info->api;

    if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        return TRUE;
    if (api == GST_VIDEO_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
        api == GST_PARENT_BUFFER_META_API_TYPE ||
        gst_delcore_meta_has_tag(meta, GST_META_TAG_MEMORY_STR) ||
        (gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR) &&
         scale.in_info->finfo != scale.out_info->finfo))
        return FALSE;
    if (!gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) &&
        !gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR))
        return TRUE;
    /* A meta knows how to follow plain scaling, and nothing more. */
    if (!moves_nothing(conversion))
        return FALSE;
    if (scale.in_info->width == scale.out_info->width &&
        scale.in_info->height == scale.out_info->height)
        return TRUE;
    if (meta->info->transform_func)
        meta->info->transform_func(output, meta, input, gst_video_meta_transform_scale_get_quark(),
                                   &scale);
    return FALSE;
}

void gst_delcore_conversion_move_regions(const GstDelcoreConversion *conversion, GstBuffer *output)
{
    GstDelcoreGeometry geometry;

    /* Else the frame is about to be refused. */
    if (get_frame_geometry(conversion, &geometry, NULL))
        gst_delcore_regions_follow(output, &geometry);
}
