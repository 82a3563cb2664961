#include "gst/base/pool.h"
#include "gst/base/region.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/compose.h>
#include <delcore/error.h>
#include <string.h>

#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define BOTH_FEATURES GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY ", " FEATURE
#define PLAIN_CAPS GST_DELCORE_VIDEO_CAPS(GST_DELCORE_ALL_FORMATS)
#define CAPS_WITH(features)                                                                        \
    "video/x-raw(" features "), format = (string) " GST_DELCORE_ALL_FORMATS                        \
    ", " GST_DELCORE_VIDEO_FIELDS

typedef enum {
    MASK_MODE_FILL,
    MASK_MODE_PIXELATE,
} MaskMode;

typedef GstDelcoreTransformClass GstDelcoreOverlayClass;
typedef struct {
    GstDelcoreTransform parent;
    GValue masks;
    char *mask_roi;
    MaskMode mask_mode;
    guint mask_color;
    gint mask_block_size;

    /* The streaming thread's. */
    gboolean downstream_takes_video_meta;
    GArray *idle_masks; /* the places of those that hide nothing, which have been warned of */
} GstDelcoreOverlay;

/* A rectangle of a composition meta. */
typedef struct {
    GstBuffer *pixels; /* the rectangle's */
    GstDelcoreMedia media;
    DelcoreLayer layer;
} Picture;

#define GST_CAT_DEFAULT gst_delcore_debug

G_DEFINE_TYPE(GstDelcoreOverlay, gst_delcore_overlay, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_overlay_parent_class)

GST_DELCORE_DEFINE_ENUM(GstDelcoreMaskMode, mask_mode,
                        {MASK_MODE_FILL, "Fill with mask-color", "fill"},
                        {MASK_MODE_PIXELATE, "Replace each block by its mean", "pixelate"})

static gboolean parse_place(const GValue *value, DelcoreRect *place)
{
    gint32 *const numbers[] = {&place->x, &place->y, &place->width, &place->height};

    if (!GST_VALUE_HOLDS_ARRAY(value) || gst_value_array_get_size(value) != G_N_ELEMENTS(numbers))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const GValue *number = gst_value_array_get_value(value, i);

        if (!G_VALUE_HOLDS_INT(number))
            return FALSE;
        *numbers[i] = g_value_get_int(number);
    }
    return TRUE;
}

static gboolean hides_nothing(DelcoreRect place, const DelcoreVideoInfo *frame)
{
    return place.width == 0 || place.height == 0 || place.x >= frame->width ||
           place.y >= frame->height || (gint64)place.x + place.width <= 0 ||
           (gint64)place.y + place.height <= 0;
}

static gboolean holds_place(const GArray *places, DelcoreRect place)
{
    for (guint i = 0; i < places->len; i++)
        if (memcmp(&g_array_index(places, DelcoreRect, i), &place, sizeof place) == 0)
            return TRUE;
    return FALSE;
}

/* Such a mask was meant for another size, so what it should hide is showing. */
static void warn_of_idle_masks(GstDelcoreOverlay *self, const GArray *masks, guint n_fixed)
{
    const DelcoreVideoInfo *frame = &self->parent.input.video;
    const guint n_known = self->idle_masks->len;

    for (guint i = 0; i < n_fixed; i++) {
        const DelcoreRect place = g_array_index(masks, DelcoreMask, i).place;

        if (!hides_nothing(place, frame))
            continue;
        if (!holds_place(self->idle_masks, place))
            GST_ELEMENT_WARNING(self, RESOURCE, SETTINGS,
                                ("mask %u (%dx%d at %d,%d) hides nothing of a %dx%d picture", i,
                                 place.width, place.height, place.x, place.y, frame->width,
                                 frame->height),
                                (NULL));
        g_array_append_val(self->idle_masks, place);
    }
    g_array_remove_range(self->idle_masks, 0, n_known);
}

/* Holds the object lock. The fixed masks come first. */
static gboolean list_masks(const GstDelcoreOverlay *self, GstBuffer *buffer, GArray *masks,
                           GError **error)
{
    const GQuark type = g_quark_try_string(self->mask_roi);
    DelcoreMask mask = {
        .block_size = self->mask_mode == MASK_MODE_PIXELATE ? (self->mask_block_size + 1) & ~1 : 0,
        .color = self->mask_color};
    gpointer state = NULL;

    for (guint i = 0; i < gst_value_array_get_size(&self->masks); i++) {
        if (!parse_place(gst_value_array_get_value(&self->masks, i), &mask.place)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "mask %u is not four integers; write masks=\"<<x,y,width,height>,...>\"",
                        i);
            return FALSE;
        }
        g_array_append_val(masks, mask);
    }
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;

        mask.place = gst_delcore_region_get_place(region);
        if (type != 0 && region->roi_type == type)
            g_array_append_val(masks, mask);
    }
    return TRUE;
}

static Picture describe_rectangle(GstVideoOverlayRectangle *rectangle,
                                  const DelcoreVideoInfo *frame, gboolean frame_is_yuv)
{
    /* Asked for as they are, the pixels come without any work by the CPU. */
    const GstVideoOverlayFormatFlags flags = gst_video_overlay_rectangle_get_flags(rectangle) |
                                             GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA;
    Picture picture = {.pixels =
                           gst_video_overlay_rectangle_get_pixels_unscaled_raw(rectangle, flags)};
    const GstVideoMeta *meta = gst_buffer_get_video_meta(picture.pixels);
    DelcoreVideoInfo *video = &picture.media.video;
    DelcoreLayer *layer = &picture.layer;
    guint width, height;

    picture.media.is_drawing = TRUE;
    gst_video_info_set_format(&picture.media.info, meta->format, meta->width, meta->height);
    *video = (DelcoreVideoInfo){.width = (gint32)meta->width, .height = (gint32)meta->height};
    delcore_format_from_name(gst_video_format_to_string(meta->format), &video->format);
    /* A rectangle states no colours: YUV is taken to be the frame's own. */
    if (video->format == DELCORE_FORMAT_AYUV) {
        video->matrix = frame_is_yuv ? frame->matrix : DELCORE_MATRIX_BT709;
        video->range = frame_is_yuv ? frame->range : DELCORE_RANGE_LIMITED;
    }
    delcore_layer_init(layer, video);
    gst_video_overlay_rectangle_get_render_rectangle(rectangle, &layer->place.x, &layer->place.y,
                                                     &width, &height);
    layer->place.width = (gint32)MIN(width, G_MAXINT32);
    layer->place.height = (gint32)MIN(height, G_MAXINT32);
    layer->alpha = gst_video_overlay_rectangle_get_global_alpha(rectangle);
    layer->premultiplied = (flags & GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA) != 0;
    layer->id = (guint64)gst_video_overlay_rectangle_get_seqnum(rectangle) + 1;
    return picture;
}

static gboolean is_listed(const GArray *pictures, guint n_earlier, const Picture *picture)
{
    for (guint i = 0; i < n_earlier; i++) {
        const Picture *earlier = &g_array_index(pictures, Picture, i);

        if (earlier->pixels == picture->pixels &&
            memcmp(&earlier->layer.place, &picture->layer.place, sizeof(DelcoreRect)) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A second text element repeats the first one's rectangles in a meta of its own. */
static GArray *list_pictures(GstBuffer *buffer, const GstDelcoreMedia *frame)
{
    GArray *pictures = g_array_new(FALSE, FALSE, sizeof(Picture));
    gpointer state = NULL;

    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
        GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *)meta)->overlay;
        const guint n_earlier = pictures->len;

        for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(composition); i++) {
            const Picture picture =
                describe_rectangle(gst_video_overlay_composition_get_rectangle(composition, i),
                                   &frame->video, GST_VIDEO_INFO_IS_YUV(&frame->info));

            if (!is_listed(pictures, n_earlier, &picture))
                g_array_append_val(pictures, picture);
        }
    }
    return pictures;
}

static gboolean has_readable_layout(const GstDelcoreOverlay *self, GstBuffer *buffer)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const GstVideoInfo *info = &self->parent.output.info;

    for (guint i = 0; meta && !self->downstream_takes_video_meta && i < meta->n_planes; i++)
        if (meta->offset[i] != info->offset[i] || meta->stride[i] != info->stride[i])
            return FALSE;
    return TRUE;
}

/* Jobs write without mapping, so nothing else would notice that the memory is shared. And a
 * meta's own map may hand out a copy, from which no mask would reach the frame. */
static gboolean may_be_written(GstBuffer *buffer)
{
    if (gst_delcore_buffer_has_own_map(buffer) || !gst_buffer_is_writable(buffer) ||
        !gst_buffer_is_all_memory_writable(buffer))
        return FALSE;
    for (guint i = 0; i < gst_buffer_n_memory(buffer); i++)
        if (GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer, i)))
            return FALSE;
    return TRUE;
}

static gboolean set_drawing(GstDelcoreTransform *base, const GArray *masks, const GArray *pictures,
                            GError **error)
{
    g_autofree DelcoreLayer *layers = g_new(DelcoreLayer, pictures->len);

    for (guint i = 0; i < pictures->len; i++)
        layers[i] = g_array_index(pictures, Picture, i).layer;
    if (!base->op)
        base->op = delcore_op_new_overlay(&base->input.video, error);
    return base->op && delcore_overlay_set(base->op, (const DelcoreMask *)masks->data, masks->len,
                                           layers, pictures->len, error);
}

static GstFlowReturn draw(GstDelcoreTransform *base, const GArray *pictures, GstBuffer *input,
                          GstBuffer *output)
{
    g_autofree GstDelcoreOperand *inputs = g_new(GstDelcoreOperand, 1 + pictures->len);

    inputs[0] = (GstDelcoreOperand){input, &base->input};
    for (guint i = 0; i < pictures->len; i++) {
        const Picture *picture = &g_array_index(pictures, Picture, i);

        inputs[1 + i] = (GstDelcoreOperand){picture->pixels, &picture->media};
    }
    return gst_delcore_engine_run(&base->engine, base->op, inputs, 1 + pictures->len,
                                  (GstDelcoreOperand){output, &base->output});
}

static gboolean drop_composition(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta,
                                 G_GNUC_UNUSED gpointer data)
{
    if ((*meta)->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
        *meta = NULL;
    return TRUE;
}

/* All the work is done here, so that the masks that decide on the buffer are the ones drawn. */
static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *input,
                                           GstBuffer **output)
{
    GstDelcoreOverlay *self = (GstDelcoreOverlay *)transform;
    GstDelcoreTransform *base = &self->parent;
    g_autoptr(GArray) masks = g_array_new(FALSE, FALSE, sizeof(DelcoreMask));
    g_autoptr(GArray) pictures = list_pictures(input, &base->input);
    g_autoptr(GError) error = NULL;
    GstFlowReturn flow = GST_FLOW_OK;

    GST_OBJECT_LOCK(self);

    const gboolean listed = list_masks(self, input, masks, &error);
    const guint n_fixed = gst_value_array_get_size(&self->masks);
    const gboolean must_move =
        base->input.form != base->output.form ||
        (base->engine.allocator && base->engine.output_memory == GST_DELCORE_OUTPUT_SYSTEM);

    GST_OBJECT_UNLOCK(self);
    if (!listed || !set_drawing(base, masks, pictures, &error)) {
        gst_delcore_engine_post_error(&base->engine, error);
        return GST_FLOW_ERROR;
    }
    warn_of_idle_masks(self, masks, n_fixed);

    const gboolean draws = masks->len > 0 || pictures->len > 0;

    *output = input;
    if (must_move || !has_readable_layout(self, input) || (draws && !may_be_written(input)))
        flow = PARENT_CLASS->prepare_output_buffer(transform, input, output);
    if (flow != GST_FLOW_OK || (!draws && *output == input))
        return flow;
    flow = draw(base, pictures, input, *output);
    if (flow == GST_FLOW_OK)
        gst_buffer_foreach_meta(*output, drop_composition, NULL);
    else if (*output != input)
        gst_buffer_unref(*output);
    if (flow != GST_FLOW_OK)
        *output = NULL;
    return flow;
}

static GstFlowReturn transform(G_GNUC_UNUSED GstBaseTransform *base, G_GNUC_UNUSED GstBuffer *input,
                               G_GNUC_UNUSED GstBuffer *output)
{
    return GST_FLOW_OK;
}

static GstCaps *transform_caps(G_GNUC_UNUSED GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    GstCaps *plain = gst_delcore_caps_with_features(caps, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);

    return direction == GST_PAD_SINK
               ? plain
               : gst_caps_merge(gst_delcore_caps_with_composition(caps), plain);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    const GstAllocationParams params = gst_delcore_pool_gather_params(decide_query);

    gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
    return gst_delcore_engine_propose_allocation(&GST_DELCORE_TRANSFORM(base)->engine, &params,
                                                 query);
}

static gboolean stop(GstBaseTransform *base)
{
    g_array_set_size(((GstDelcoreOverlay *)base)->idle_masks, 0);
    return PARENT_CLASS->stop(base);
}

static void finalize(GObject *object)
{
    g_array_unref(((GstDelcoreOverlay *)object)->idle_masks);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    ((GstDelcoreOverlay *)base)->downstream_takes_video_meta =
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return PARENT_CLASS->decide_allocation(base, query);
}

static void gst_delcore_overlay_class_init(GstDelcoreOverlayClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    gst_delcore_transform_class_describe(
        klass, "DELcore overlay", "Filter/Effect/Video/Hardware",
        "Blends attached text and logos into video, and hides parts of it",
        CAPS_WITH(BOTH_FEATURES) "; " CAPS_WITH(FEATURE) "; " PLAIN_CAPS, PLAIN_CAPS);
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreOverlay, member), \
                                pspec)
    /* GObject would drop a value that fails an element's specification, and the mask with it. */
    INSTALL(masks, gst_param_spec_array("masks", "Masks",
                                        "Rectangles to hide, in pixels: <<x,y,width,height>,...>",
                                        NULL, GST_DELCORE_LIVE));
    INSTALL(mask_roi, g_param_spec_string("mask-roi", "Masked regions",
                                          "Also hide the regions of interest of this type", NULL,
                                          GST_DELCORE_LIVE));
    INSTALL(mask_mode, g_param_spec_enum("mask-mode", "Mask mode", "How masks hide the picture",
                                         mask_mode_get_type(), MASK_MODE_FILL, GST_DELCORE_LIVE));
    INSTALL(mask_color, g_param_spec_uint("mask-color", "Mask colour",
                                          "Of filled masks, as 0xRRGGBB; they are always opaque", 0,
                                          G_MAXUINT32, 0, GST_DELCORE_CONTROLLABLE));
    INSTALL(mask_block_size,
            g_param_spec_int("mask-block-size", "Mask block size",
                             "Side of a pixelated block in pixels, rounded up to an even number", 2,
                             DELCORE_MAX_BLOCK_SIZE, 16, GST_DELCORE_CONTROLLABLE));
#undef INSTALL
    G_OBJECT_CLASS(klass)->finalize = finalize;
    klass->transform_plain_caps = transform_caps;
    base_class->stop = stop;
    base_class->propose_allocation = propose_allocation;
    base_class->decide_allocation = decide_allocation;
    base_class->prepare_output_buffer = prepare_output_buffer;
    base_class->transform = transform;
}

static void gst_delcore_overlay_init(GstDelcoreOverlay *self)
{
    self->idle_masks = g_array_new(FALSE, FALSE, sizeof(DelcoreRect));
    /* As in the text elements, which drop no frames. */
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), FALSE);
}
