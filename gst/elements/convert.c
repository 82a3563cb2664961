#include "gst/base/fixate.h"
#include "gst/base/region.h"
#include "gst/base/transform.h"
#include "gst/elements/balance.h"
#include "gst/elements/elements.h"

#include <delcore/convert.h>
#include <delcore/error.h>
#include <string.h>

typedef struct {
    DelcoreConvertSettings convert; /* but for its direction and picture */
    GstVideoOrientationMethod direction;
    gboolean add_borders;
} Settings;

typedef GstDelcoreTransformClass GstDelcoreConvertClass;
typedef struct {
    GstDelcoreTransform parent;
    Settings settings;
    DelcoreDirection tagged_direction;

    /* The streaming thread's copy, so that caps and pixels follow from the same values. */
    Settings active;
    DelcoreRect crop_meta;          /* empty without one */
    gint32 meta_width, meta_height; /* of the frame that it crops */
} GstDelcoreConvert;

static void video_direction_init(G_GNUC_UNUSED GstVideoDirectionInterface *interface)
{
}

G_DEFINE_TYPE_WITH_CODE(GstDelcoreConvert, gst_delcore_convert, GST_TYPE_DELCORE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, video_direction_init))

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_convert_parent_class)

GST_DELCORE_DEFINE_ENUM(GstDelcoreMethod, method,
                        {DELCORE_METHOD_NEAREST, "Nearest neighbour", "nearest-neighbour"},
                        {DELCORE_METHOD_BILINEAR, "Bilinear (2 taps)", "bilinear"},
                        {DELCORE_METHOD_4_TAP, "Sinc (4 taps)", "4-tap"},
                        {DELCORE_METHOD_LANCZOS, "Lanczos", "lanczos"},
                        {DELCORE_METHOD_BILINEAR2, "Bilinear (as many taps as needed)",
                         "bilinear2"},
                        {DELCORE_METHOD_CATROM, "Catmull-Rom", "catrom"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreChromaResampler, chroma_resampler,
                        {DELCORE_CHROMA_NEAREST, "Repeat samples, or average pairs", "nearest"},
                        {DELCORE_CHROMA_LINEAR, "Interpolate, honouring chroma siting", "linear"})

/* With the object lock. */
static Settings resolve_settings(const GstDelcoreConvert *self)
{
    Settings settings = self->settings;

    if (settings.direction == GST_VIDEO_ORIENTATION_AUTO)
        settings.convert.direction = self->tagged_direction;
    else if (settings.direction != GST_VIDEO_ORIENTATION_CUSTOM)
        settings.convert.direction = (DelcoreDirection)settings.direction;
    return settings;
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

static GstDelcoreShape get_natural_shape(const GstDelcoreConvert *self, const GstVideoInfo *input)
{
    return crop_and_turn(&self->active.convert, input->width, input->height, input);
}

/* The input that would give @structure with no scaling. */
static void undo_geometry(GstDelcoreConvert *self, GstStructure *structure)
{
    GstDelcoreShape shape = {0, 0, 1, 1};

    GST_OBJECT_LOCK(self);

    const DelcoreConvertSettings settings = resolve_settings(self).convert;

    GST_OBJECT_UNLOCK(self);
    if (!gst_structure_get_int(structure, "width", &shape.width) ||
        !gst_structure_get_int(structure, "height", &shape.height))
        return;
    shape = turn_shape(shape, settings.direction);
    gst_structure_set(
        structure, "width", G_TYPE_INT,
        (gint)MIN((gint64)shape.width + settings.left + settings.right, DELCORE_MAX_SIZE), "height",
        G_TYPE_INT,
        (gint)MIN((gint64)shape.height + settings.top + settings.bottom, DELCORE_MAX_SIZE), NULL);
}

static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                               G_GNUC_UNUSED GstCaps *filter)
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
            others = gst_caps_merge_structure(others, structure);
        }
    }
    return others;
}

static GstCaps *fixate_caps(GstBaseTransform *base, G_GNUC_UNUSED GstPadDirection direction,
                            GstCaps *caps, GstCaps *allowed)
{
    g_autoptr(GstCaps) taken = allowed;
    GstDelcoreMedia input;

    if (gst_caps_is_empty(allowed) || !gst_delcore_media_from_caps(&input, caps))
        return gst_caps_new_empty();
    return gst_delcore_fixate_video(
        &input, get_natural_shape((GstDelcoreConvert *)base, &input.info), allowed);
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

static gboolean read_crop_meta(GstDelcoreConvert *self, GstBuffer *buffer)
{
    const GstVideoCropMeta *crop = buffer ? gst_buffer_get_video_crop_meta(buffer) : NULL;
    const GstVideoMeta *meta = crop ? gst_buffer_get_video_meta(buffer) : NULL;
    const DelcoreRect rect = crop ? (DelcoreRect){(gint32)crop->x, (gint32)crop->y,
                                                  (gint32)crop->width, (gint32)crop->height}
                                  : (DelcoreRect){0};
    const gint32 width = meta ? (gint32)meta->width : 0, height = meta ? (gint32)meta->height : 0;
    const gboolean changed = memcmp(&rect, &self->crop_meta, sizeof rect) != 0 ||
                             width != self->meta_width || height != self->meta_height;

    self->crop_meta = rect;
    self->meta_width = width;
    self->meta_height = height;
    return changed;
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;

    if (changed) {
        const GstDelcoreShape before = get_natural_shape(self, &base->input.info);

        GST_OBJECT_LOCK(self);
        self->active = resolve_settings(self);
        GST_OBJECT_UNLOCK(self);

        const GstDelcoreShape after = get_natural_shape(self, &base->input.info);

        if (base->is_negotiated && memcmp(&before, &after, sizeof after) != 0 &&
            would_change_caps(GST_BASE_TRANSFORM(base)))
            gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(base));
    }
    return read_crop_meta(self, buffer) || changed;
}

static gboolean has_crop_meta(const GstDelcoreConvert *self)
{
    return self->crop_meta.width != 0 && self->crop_meta.height != 0;
}

/* For the picture that the input shows, which is @width by @height after any crop meta. */
static DelcoreConvertSettings get_settings(const GstDelcoreConvert *self, gint width, gint height)
{
    DelcoreConvertSettings settings = self->active.convert;

    if (self->active.add_borders)
        settings.picture = gst_delcore_fit_picture(
            crop_and_turn(&settings, width, height, &self->parent.input.info),
            &self->parent.output.info);
    return settings;
}

static gboolean moves_nothing(const GstDelcoreConvert *self)
{
    const DelcoreVideoInfo *input = &self->parent.input.video, *output = &self->parent.output.video;
    const DelcoreConvertSettings settings = get_settings(self, input->width, input->height);

    return !has_crop_meta(self) && settings.direction == DELCORE_DIRECTION_IDENTITY &&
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

static gint32 add_crops(gint32 a, gint32 b)
{
    return (gint32)MIN((gint64)a + b, G_MAXINT32);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    DelcoreVideoInfo input = base->input.video;
    DelcoreRect shown = {0, 0, input.width, input.height};

    if (has_crop_meta(self)) {
        shown = self->crop_meta;
        input.width = self->meta_width ? self->meta_width : input.width;
        input.height = self->meta_height ? self->meta_height : input.height;
    }
    if ((shown.x | shown.y | shown.width | shown.height) < 0 ||
        (gint64)shown.x + shown.width > input.width ||
        (gint64)shown.y + shown.height > input.height) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's crop meta (%dx%d at %d,%d) does not fit a %dx%d picture",
                    shown.width, shown.height, shown.x, shown.y, input.width, input.height);
        return NULL;
    }

    DelcoreConvertSettings settings = get_settings(self, shown.width, shown.height);

    settings.left = add_crops(settings.left, shown.x);
    settings.top = add_crops(settings.top, shown.y);
    settings.right = add_crops(settings.right, input.width - shown.x - shown.width);
    settings.bottom = add_crops(settings.bottom, input.height - shown.y - shown.height);
    return delcore_op_new_convert(&input, &base->output.video, &settings, error);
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
    if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE ||
        !PARENT_CLASS->transform_meta(base, output, meta, input) ||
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

static gboolean move_region(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta, gpointer data)
{
    const GstDelcoreConvert *self = data;
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)*meta;
    DelcoreVideoInfo shown = self->parent.input.video;

    if ((*meta)->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        return TRUE;
    if (has_crop_meta(self)) {
        shown.width = self->crop_meta.width;
        shown.height = self->crop_meta.height;
    }

    const DelcoreConvertSettings settings = get_settings(self, shown.width, shown.height);
    DelcoreRect place = gst_delcore_region_get_place(region);

    /* Regions, like crop metas, count from the corner of the whole frame. */
    place.x = (gint32)(region->x - self->crop_meta.x);
    place.y = (gint32)(region->y - self->crop_meta.y);
    gst_delcore_region_move(
        meta, delcore_convert_map_region(&shown, &self->parent.output.video, &settings, place));
    return TRUE;
}

static gboolean copy_metadata(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    return PARENT_CLASS->copy_metadata(base, input, output) &&
           gst_buffer_foreach_meta(output, move_region, base);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!PARENT_CLASS->propose_allocation(base, decide_query, query))
        return FALSE;
    if (decide_query)
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return TRUE;
}

static void set_tagged_direction(GstDelcoreConvert *self, DelcoreDirection direction)
{
    GST_OBJECT_LOCK(self);
    self->tagged_direction = direction;
    GST_OBJECT_UNLOCK(self);
    g_atomic_int_set(&self->parent.settings_changed, TRUE);
}

/* Returns the event to pass on: a turn that has been made must not be made again downstream. */
static GstEvent *follow_orientation_tag(GstDelcoreConvert *self, GstEvent *event)
{
    static const char *const names[] = {
        [DELCORE_DIRECTION_IDENTITY] = "rotate-0",
        [DELCORE_DIRECTION_90R] = "rotate-90",
        [DELCORE_DIRECTION_180] = "rotate-180",
        [DELCORE_DIRECTION_90L] = "rotate-270",
        [DELCORE_DIRECTION_HORIZONTAL] = "flip-rotate-0",
        [DELCORE_DIRECTION_VERTICAL] = "flip-rotate-180",
        [DELCORE_DIRECTION_UL_LR] = "flip-rotate-270",
        [DELCORE_DIRECTION_UR_LL] = "flip-rotate-90",
    };
    GstVideoOrientationMethod direction;
    const char *name;
    GstTagList *tags;

    gst_event_parse_tag(event, &tags);
    if (!gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &name))
        return event;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]))
            set_tagged_direction(self, (DelcoreDirection)i);
    g_object_get(self, "video-direction", &direction, NULL);
    if (direction != GST_VIDEO_ORIENTATION_AUTO)
        return event;

    tags = gst_tag_list_copy(tags);
    gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, names[0], NULL);
    gst_event_unref(event);
    return gst_event_new_tag(tags);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START)
        set_tagged_direction((GstDelcoreConvert *)base, DELCORE_DIRECTION_IDENTITY);
    else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG)
        event = follow_orientation_tag((GstDelcoreConvert *)base, event);
    return PARENT_CLASS->sink_event(base, event);
}

static void install_properties(GObjectClass *klass)
{
#define INSTALL(member, kind, ...)                                                                 \
    gst_delcore_setting_install(klass, G_STRUCT_OFFSET(GstDelcoreConvert, settings.member),        \
                                g_param_spec_##kind(__VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(convert.left, int, "left", "Left", "Pixels cut off the input's left", 0, G_MAXINT, 0);
    INSTALL(convert.right, int, "right", "Right", "Pixels cut off the input's right", 0, G_MAXINT,
            0);
    INSTALL(convert.top, int, "top", "Top", "Pixels cut off the input's top", 0, G_MAXINT, 0);
    INSTALL(convert.bottom, int, "bottom", "Bottom", "Pixels cut off the input's bottom", 0,
            G_MAXINT, 0);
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
        GST_DELCORE_VIDEO_CAPS(GST_DELCORE_ALL_FORMATS),
        GST_DELCORE_VIDEO_CAPS(GST_DELCORE_ALL_FORMATS));
    install_properties(G_OBJECT_CLASS(klass));
    base_class->transform_caps = transform_caps;
    base_class->fixate_caps = fixate_caps;
    base_class->transform_meta = transform_meta;
    base_class->copy_metadata = copy_metadata;
    base_class->propose_allocation = propose_allocation;
    base_class->sink_event = sink_event;
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_convert_init(G_GNUC_UNUSED GstDelcoreConvert *self)
{
}
