#include "gst/base/fixate.h"
#include "gst/base/navigation.h"
#include "gst/base/numbers.h"
#include "gst/base/orientation.h"
#include "gst/base/region.h"
#include "gst/base/transform.h"
#include "gst/elements/balance.h"
#include "gst/elements/elements.h"

#include <delcore/convert.h>
#include <string.h>

typedef struct {
    DelcoreConvertSettings convert; /* but for its edges, direction and picture */
    GstDelcoreCrop crop;
    GstVideoOrientationMethod direction;
    gboolean add_borders;
    gdouble alpha_value;
} Settings;

typedef GstDelcoreTransformClass GstDelcoreConvertClass;
typedef struct {
    GstDelcoreTransform parent;
    Settings settings;
    GValue crop_area;
    GstDelcoreOrientation orientation;
    GstDelcoreGeometry geometry; /* between the caps, for navigation; zeroed until they are known */

    /* The streaming thread's copy, so that caps and pixels follow from the same values. */
    Settings active;
    GstDelcoreShape natural_shape; /* what it gave when it was last looked at */
    GstDelcoreWindow window;       /* zeroed without a crop meta */
} GstDelcoreConvert;

static void video_direction_init(G_GNUC_UNUSED GstVideoDirectionInterface *interface)
{
}

G_DEFINE_TYPE_WITH_CODE(GstDelcoreConvert, gst_delcore_convert, GST_TYPE_DELCORE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, video_direction_init)
                            G_IMPLEMENT_INTERFACE(GST_TYPE_COLOR_BALANCE,
                                                  gst_delcore_balance_init_interface))

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_convert_parent_class)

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

GST_DELCORE_DEFINE_ENUM(GstDelcoreChromaResampler, chroma_resampler,
                        {DELCORE_CHROMA_NEAREST, "Repeat samples, or average pairs", "nearest"},
                        {DELCORE_CHROMA_LINEAR, "Interpolate, honouring chroma siting", "linear"})

/* With the object lock. */
static gboolean resolve_settings(const GstDelcoreConvert *self, Settings *settings, GError **error)
{
    *settings = self->settings;
    if (settings->direction == GST_VIDEO_ORIENTATION_AUTO)
        settings->convert.direction = self->orientation.direction;
    else if (settings->direction != GST_VIDEO_ORIENTATION_CUSTOM)
        settings->convert.direction = (DelcoreDirection)settings->direction;
    return gst_delcore_crop_read_area(&self->crop_area, &settings->crop.area, error);
}

static gboolean has_crop_meta(const GstDelcoreConvert *self)
{
    return self->window.shown.width != 0;
}

/* The input, after any crop meta. */
static DelcoreVideoInfo get_shown(const GstDelcoreConvert *self)
{
    DelcoreVideoInfo shown = self->parent.input.video;

    if (has_crop_meta(self)) {
        shown.width = self->window.shown.width;
        shown.height = self->window.shown.height;
    }
    return shown;
}

/* Until there is a frame to judge the crop by, that is left to the operation. */
static gboolean take_settings(GstDelcoreTransform *base, GError **error)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    const DelcoreVideoInfo shown = get_shown(self);
    Settings settings;

    if (!resolve_settings(self, &settings, error) ||
        (base->has_streamed && !base->awaits_caps &&
         !gst_delcore_crop_check(&settings.crop, shown.width, shown.height, error)))
        return FALSE;
    self->active = settings;
    return TRUE;
}

static GstDelcoreShape turn_shape(GstDelcoreShape shape, DelcoreDirection direction)
{
    if (delcore_direction_is_transposed(direction))
        return (GstDelcoreShape){shape.height, shape.width, shape.par_d, shape.par_n};
    return shape;
}

/* A crop that leaves nothing is refused when the operation is made, with its numbers. */
static GstDelcoreShape crop_and_turn(const DelcoreConvertSettings *settings, gint width,
                                     gint height, const GstVideoInfo *info)
{
    return turn_shape(
        (GstDelcoreShape){(gint)MAX((gint64)width - settings->left - settings->right, 1),
                          (gint)MAX((gint64)height - settings->top - settings->bottom, 1),
                          MAX(info->par_n, 1), MAX(info->par_d, 1)},
        settings->direction);
}

/* What @input gives if downstream asks for nothing. */
static GstDelcoreShape get_natural_shape(const GstDelcoreConvert *self, const GstVideoInfo *input)
{
    DelcoreConvertSettings settings = self->active.convert;

    gst_delcore_crop_resolve(&self->active.crop, input->width, input->height, input->width,
                             input->height, &settings);
    return crop_and_turn(&settings, input->width, input->height, input);
}

/* The input that would give @structure with no scaling. */
static void undo_geometry(GstDelcoreConvert *self, GstStructure *structure)
{
    GstDelcoreShape shape = {0, 0, 1, 1};
    Settings settings;

    GST_OBJECT_LOCK(self);
    resolve_settings(self, &settings, NULL);
    GST_OBJECT_UNLOCK(self);
    if (!gst_structure_get_int(structure, "width", &shape.width) ||
        !gst_structure_get_int(structure, "height", &shape.height))
        return;
    shape = turn_shape(shape, settings.convert.direction);

    const GstDelcoreCrop *crop = &settings.crop;
    const gint64 width = crop->area.width
                             ? crop->area.x + crop->area.width
                             : (gint64)shape.width + MAX(crop->left, 0) + MAX(crop->right, 0);
    const gint64 height = crop->area.width
                              ? crop->area.y + crop->area.height
                              : (gint64)shape.height + MAX(crop->top, 0) + MAX(crop->bottom, 0);

    gst_structure_set(structure, "width", G_TYPE_INT, (gint)MIN(width, DELCORE_MAX_SIZE), "height",
                      G_TYPE_INT, (gint)MIN(height, DELCORE_MAX_SIZE), NULL);
}

static GstCaps *transform_caps(GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    GstCaps *others = gst_caps_new_empty();

    /* Upstream is offered first what would need the least work. */
    for (guint round = direction == GST_PAD_SRC ? 0 : 1; round < 2; round++) {
        for (guint i = 0; i < gst_caps_get_size(caps); i++) {
            GstStructure *structure = gst_structure_copy(gst_caps_get_structure(caps, i));

            if (round == 0)
                undo_geometry((GstDelcoreConvert *)base, structure);
            else
                gst_structure_remove_fields(structure, "format", "colorimetry", "chroma-site",
                                            "width", "height", "pixel-aspect-ratio", NULL);
            others = gst_caps_merge_structure_full(
                others, structure, gst_caps_features_copy(gst_caps_get_features(caps, i)));
        }
    }
    return others;
}

static GstCaps *fixate_caps(GstDelcoreTransform *base, const GstCaps *input, const GstCaps *allowed)
{
    const GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    const GstDelcoreCrop *crop = &self->active.crop;
    const gboolean is_transposed = delcore_direction_is_transposed(self->active.convert.direction);
    const gboolean crops_columns =
        !crop->area.width && MIN(crop->left, crop->right) == GST_DELCORE_CROP_AUTOMATIC;
    const gboolean crops_rows =
        !crop->area.width && MIN(crop->top, crop->bottom) == GST_DELCORE_CROP_AUTOMATIC;
    GstDelcoreMedia media;

    if (!gst_delcore_media_from_caps(&media, input))
        return gst_caps_new_empty();

    const GstDelcoreWish wish = {
        .shape = get_natural_shape(self, &media.info),
        .crops_width = is_transposed ? crops_rows : crops_columns,
        .crops_height = is_transposed ? crops_columns : crops_rows,
        .may_keep_m420 = media.video.format == DELCORE_FORMAT_M420 &&
                         gst_delcore_peer_names_m420(base->parent.srcpad),
    };

    return gst_delcore_fixate_video(input, wish, allowed);
}

/* A zoom into a fixed size changes the crop on every frame, and must not cost a new pool. */
static gboolean would_change_caps(GstBaseTransform *base)
{
    g_autoptr(GstCaps) input = gst_pad_get_current_caps(base->sinkpad);
    g_autoptr(GstCaps) output = gst_pad_get_current_caps(base->srcpad);

    if (!input || !output)
        return FALSE;

    const GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS(base);
    g_autoptr(GstCaps) possible = klass->transform_caps(base, GST_PAD_SINK, input, NULL);
    g_autoptr(GstCaps) chosen = klass->fixate_caps(base, GST_PAD_SINK, input,
                                                   gst_pad_peer_query_caps(base->srcpad, possible));

    return !gst_caps_is_equal(chosen, output);
}

static GstDelcoreGeometry get_geometry(const GstDelcoreConvert *self, DelcoreVideoInfo shown)
{
    GstDelcoreGeometry geometry = {shown, self->parent.output.video, self->active.convert};
    DelcoreConvertSettings *settings = &geometry.settings;
    const GstDelcoreShape wanted =
        turn_shape((GstDelcoreShape){geometry.output.width, geometry.output.height, 1, 1},
                   settings->direction);

    gst_delcore_crop_resolve(&self->active.crop, shown.width, shown.height, wanted.width,
                             wanted.height, settings);
    if (self->active.add_borders)
        settings->picture = gst_delcore_fit_picture(
            crop_and_turn(settings, shown.width, shown.height, &self->parent.input.info),
            &self->parent.output.info);
    return geometry;
}

/* From the whole frame, from whose corner regions count as crop metas do. */
static gboolean get_frame_geometry(const GstDelcoreConvert *self, GstDelcoreGeometry *geometry,
                                   GError **error)
{
    const DelcoreVideoInfo shown = get_shown(self);

    *geometry = get_geometry(self, shown);
    return (!has_crop_meta(self) || gst_delcore_window_widen(&self->window, &geometry->input,
                                                             &geometry->settings, error)) &&
           gst_delcore_crop_check(&self->active.crop, shown.width, shown.height, error);
}

/* Whoever has added a crop meta undoes that part itself. */
static void publish_geometry(GstDelcoreConvert *self)
{
    const GstDelcoreGeometry geometry = get_geometry(self, self->parent.input.video);

    GST_OBJECT_LOCK(self);
    self->geometry = geometry;
    GST_OBJECT_UNLOCK(self);
    self->natural_shape = get_natural_shape(self, &self->parent.input.info);
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    if (!PARENT_CLASS->set_caps(base, input, output))
        return FALSE;
    publish_geometry((GstDelcoreConvert *)base);
    return TRUE;
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    const GstDelcoreWindow old_window = self->window;
    const GstDelcoreShape old_shape = self->natural_shape;
    const GstDelcoreCrop *crop = &self->active.crop;

    if (changed && base->is_negotiated) {
        publish_geometry(self);
        if ((memcmp(&old_shape, &self->natural_shape, sizeof old_shape) != 0 ||
             (crop->left | crop->right | crop->top | crop->bottom) < 0) &&
            would_change_caps(GST_BASE_TRANSFORM(base)))
            gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(base));
    }
    if (!buffer || !gst_delcore_buffer_is_empty_gap(buffer))
        gst_delcore_window_read(&self->window, buffer, &base->input);
    return changed || memcmp(&old_window, &self->window, sizeof old_window) != 0;
}

static gboolean moves_nothing(const GstDelcoreConvert *self)
{
    const DelcoreVideoInfo *input = &self->parent.input.video, *output = &self->parent.output.video;
    const DelcoreConvertSettings settings = get_geometry(self, *input).settings;

    return !has_crop_meta(self) && settings.direction == DELCORE_DIRECTION_IDENTITY &&
           gst_delcore_crop_check(&self->active.crop, input->width, input->height, NULL) &&
           (settings.left | settings.right | settings.top | settings.bottom) == 0 &&
           (!self->active.add_borders ||
            (settings.picture.width == output->width && settings.picture.height == output->height));
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    const GstDelcoreConvert *self = (GstDelcoreConvert *)base;

    return gst_delcore_media_is_same_picture(&base->input, &base->output) && moves_nothing(self) &&
           delcore_balance_is_neutral(&self->active.convert.balance);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    GstDelcoreGeometry geometry;

    if (!get_frame_geometry(self, &geometry, error))
        return NULL;
    /* Rounded down, as videoconvert does. */
    return delcore_op_new_convert_with_alpha(&geometry.input, &geometry.output, &geometry.settings,
                                             (guint8)(self->active.alpha_value * 255), error);
}

static gboolean has_tag(const GstMeta *meta, const char *tag)
{
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static gboolean transform_meta(GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
                               GstBuffer *input)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    GstVideoMetaTransform scale = {&self->parent.input.info, &self->parent.output.info};

    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        return TRUE;
    if (!PARENT_CLASS->transform_meta(base, output, meta, input) ||
        (has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR) &&
         scale.in_info->finfo != scale.out_info->finfo))
        return FALSE;
    if (!has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) &&
        !has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR))
        return TRUE;
    /* A meta knows how to follow plain scaling, and nothing more. */
    if (!moves_nothing(self))
        return FALSE;
    if (scale.in_info->width == scale.out_info->width &&
        scale.in_info->height == scale.out_info->height)
        return TRUE;
    if (meta->info->transform_func)
        meta->info->transform_func(output, meta, input, gst_video_meta_transform_scale_get_quark(),
                                   &scale);
    return FALSE;
}

static gboolean copy_metadata(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstDelcoreGeometry geometry;

    if (!PARENT_CLASS->copy_metadata(base, input, output))
        return FALSE;
    /* Else the frame is about to be refused. */
    if (get_frame_geometry((GstDelcoreConvert *)base, &geometry, NULL))
        gst_delcore_regions_follow(output, &geometry);
    return TRUE;
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!PARENT_CLASS->propose_allocation(base, decide_query, query))
        return FALSE;
    if (decide_query)
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return TRUE;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;

    GST_OBJECT_LOCK(self);

    const gboolean orients = gst_delcore_orientation_follow(&self->orientation, event);
    const gboolean obeys = self->settings.direction == GST_VIDEO_ORIENTATION_AUTO;

    GST_OBJECT_UNLOCK(self);
    if (orients)
        g_atomic_int_set(&self->parent.settings_changed, TRUE);
    return PARENT_CLASS->sink_event(base, obeys ? gst_delcore_orientation_settle(event) : event);
}

static gboolean src_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION) {
        GST_OBJECT_LOCK(base);

        const GstDelcoreGeometry geometry = ((GstDelcoreConvert *)base)->geometry;

        GST_OBJECT_UNLOCK(base);
        if (geometry.output.width > 0)
            event = gst_delcore_navigation_map_back(event, &geometry);
    }
    return PARENT_CLASS->src_event(base, event);
}

static void install_properties(GObjectClass *klass)
{
#define INSTALL(member, kind, ...)                                                                 \
    gst_delcore_setting_install(klass, G_STRUCT_OFFSET(GstDelcoreConvert, settings.member),        \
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
    gst_delcore_setting_install(klass, G_STRUCT_OFFSET(GstDelcoreConvert, crop_area),
                                gst_delcore_param_spec_numbers(
                                    "crop", "Crop",
                                    "<x,y,width,height> of the input to keep, in pixels; unless it "
                                    "is empty, it stands in for left, right, top and bottom"));
    INSTALL(direction, enum, "video-direction", "Video direction",
            "Turn or mirror, after cropping; auto follows the image-orientation tag",
            GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY);
    INSTALL(convert.method, enum, "method", "Method", "The scaling filter", method_get_type(),
            DELCORE_METHOD_BILINEAR);
    INSTALL(convert.chroma_resampler, enum, "chroma-resampler", "Chroma resampler",
            "How chroma changes its subsampling", chroma_resampler_get_type(),
            DELCORE_CHROMA_LINEAR);
    INSTALL(add_borders, boolean, "add-borders", "Add borders",
            "Add borders if that is needed to keep the picture's aspect", TRUE);
    INSTALL(alpha_value, double, "alpha-value", "Alpha value",
            "The opacity that an input without alpha gets in an output with it", 0, 1, 1);
    INSTALL(convert.border_color, uint, "border-color", "Border colour",
            "The colour of borders, as 0xAARRGGBB", 0, G_MAXUINT32, 0xFF000000);
#undef INSTALL
    gst_delcore_balance_install_properties(
        klass, G_STRUCT_OFFSET(GstDelcoreConvert, settings.convert.balance));
}

static void gst_delcore_convert_class_init(GstDelcoreConvertClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    gst_delcore_transform_class_describe(
        klass, "DELcore video converter", "Filter/Converter/Video/Scaler/Colorspace/Hardware",
        "Crops, scales, turns, balances and converts video in one pass",
        gst_delcore_describe_video(DELCORE_USE_CONVERT, NULL),
        gst_delcore_describe_video(DELCORE_USE_CONVERT, NULL));
    install_properties(G_OBJECT_CLASS(klass));
    base_class->set_caps = set_caps;
    base_class->transform_meta = transform_meta;
    base_class->copy_metadata = copy_metadata;
    base_class->propose_allocation = propose_allocation;
    base_class->sink_event = sink_event;
    base_class->src_event = src_event;
    klass->reads_crop_meta = TRUE;
    klass->transform_plain_caps = transform_caps;
    klass->fixate_plain_caps = fixate_caps;
    klass->take_settings = take_settings;
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_convert_init(G_GNUC_UNUSED GstDelcoreConvert *self)
{
}
