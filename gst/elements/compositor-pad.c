#include "gst/elements/compositor-pad.h"

#include "gst/base/crop.h"
#include "gst/base/fields.h"
#include "gst/base/navigation.h"
#include "gst/base/numbers.h"
#include "gst/base/settings.h"

#include <delcore/error.h>

/* What the base class must not see of the caps. It is given as the number of views, which that
 * class ignores, and so takes effect with the same buffer as the rest. */
enum {
    HIDDEN_M420 = 1 << 1,
    HIDDEN_MODE_SHIFT = 4,
    HIDDEN_ORDER_SHIFT = 8,
    HIDDEN_MASK = 15,
};

G_DEFINE_TYPE(GstDelcoreCompositorPad, gst_delcore_compositor_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

GST_DELCORE_DEFINE_ENUM(GstDelcoreSizingPolicy, sizing,
                        {GST_DELCORE_SIZING_NONE, "Stretch to width and height", "none"},
                        {GST_DELCORE_SIZING_KEEP_ASPECT_RATIO,
                         "Keep the shape, centred in width and height", "keep-aspect-ratio"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreOperator, blending,
                        {GST_DELCORE_OPERATOR_SOURCE, "Replace what lies under it", "source"},
                        {GST_DELCORE_OPERATOR_OVER, "Blend by alpha", "over"},
                        {GST_DELCORE_OPERATOR_ADD, "As over, but the alphas add up", "add"})

GstEvent *gst_delcore_compositor_pad_disguise_caps(GstEvent *event)
{
    GstCaps *caps;

    gst_event_parse_caps(event, &caps);

    g_autoptr(GstCaps) disguised = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);
    GstDelcoreMedia media;

    if (!gst_delcore_media_from_caps(&media, caps))
        return event;

    const gint hidden = 1 | (media.video.format == DELCORE_FORMAT_M420 ? HIDDEN_M420 : 0) |
                        (gint)media.info.interlace_mode << HIDDEN_MODE_SHIFT |
                        (gint)GST_VIDEO_INFO_FIELD_ORDER(&media.info) << HIDDEN_ORDER_SHIFT;

    gst_caps_set_simple(disguised, "format", G_TYPE_STRING, GST_VIDEO_INFO_NAME(&media.info),
                        "interlace-mode", G_TYPE_STRING, "progressive", "views", G_TYPE_INT, hidden,
                        NULL);
    gst_event_unref(event);
    return gst_event_new_caps(disguised);
}

const GstDelcoreMedia *gst_delcore_compositor_pad_get_media(GstDelcoreCompositorPad *pad)
{
    GstVideoInfo *info = &pad->parent.info;

    if (!info->finfo || GST_VIDEO_INFO_FORMAT(info) == GST_VIDEO_FORMAT_UNKNOWN)
        return NULL;
    if (gst_video_info_is_equal(info, &pad->described))
        return &pad->media;

    GstVideoInfo unveiled = *info;

    unveiled.views = 1;
    unveiled.interlace_mode = info->views >> HIDDEN_MODE_SHIFT & HIDDEN_MASK;
    GST_VIDEO_INFO_FIELD_ORDER(&unveiled) = info->views >> HIDDEN_ORDER_SHIFT & HIDDEN_MASK;

    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&unveiled);

    if (info->views & HIDDEN_M420)
        gst_caps_set_simple(caps, "format", G_TYPE_STRING, "M420", NULL);
    gst_video_info_init(&pad->described);
    if (!gst_delcore_media_from_caps(&pad->media, caps))
        return NULL;
    pad->described = *info;
    return &pad->media;
}

static gint32 scale_side(gint32 side, gint numerator, gint denominator)
{
    return (gint32)CLAMP(gst_util_uint64_scale_int(side, numerator, denominator), 1, G_MAXINT32);
}

static gboolean crop_layer(DelcoreLayer *layer, const GstDelcoreFraming *framing, GError **error)
{
    GstDelcoreCrop crop = {framing->left, framing->right, framing->top, framing->bottom, {0}};
    DelcoreConvertSettings edges = {0};

    if (!gst_delcore_crop_read_area(&framing->crop, &crop.area, error) ||
        !gst_delcore_crop_check(&crop, layer->info.width, layer->info.height, error))
        return FALSE;
    gst_delcore_crop_resolve(&crop, layer->info.width, layer->info.height, 0, 0, &edges);
    layer->left = (guint16)edges.left;
    layer->right = (guint16)edges.right;
    layer->top = (guint16)edges.top;
    layer->bottom = (guint16)edges.bottom;
    return TRUE;
}

/* A picture as it is once it has been cropped and rotated. */
typedef struct {
    gint width, height, par_n, par_d;
} Shape;

static Shape find_shape(const DelcoreLayer *layer, const GstVideoInfo *info)
{
    const gint width = layer->info.width - layer->left - layer->right;
    const gint height = layer->info.height - layer->top - layer->bottom;

    if (delcore_direction_is_transposed(layer->direction))
        return (Shape){height, width, info->par_d, info->par_n};
    return (Shape){width, height, info->par_n, info->par_d};
}

/* The picture keeps its shape on other pixels; which side stays is compositor's choice. */
static void stretch(DelcoreRect *place, Shape shape, const GstDelcoreCanvasRules *rules)
{
    guint across, down;

    if (!gst_video_calculate_display_ratio(&across, &down, place->width, place->height, shape.par_n,
                                           shape.par_d, rules->par_n, rules->par_d))
        return;
    if (place->height % across != 0 && place->width % down == 0)
        place->height = scale_side(place->width, (gint)down, (gint)across);
    else
        place->width = scale_side(place->height, (gint)across, (gint)down);
}

static void fit(DelcoreRect *place, Shape shape, const GstDelcoreCanvasRules *rules)
{
    const GstVideoRectangle room = {0, 0, place->width, place->height};
    GstVideoRectangle picture = room, fitted;
    guint across, down;

    if (!gst_video_calculate_display_ratio(&across, &down, shape.width, shape.height, shape.par_n,
                                           shape.par_d, rules->par_n, rules->par_d))
        return;
    picture.h = scale_side(room.w, (gint)down, (gint)across);
#if GST_CHECK_VERSION(1, 20, 0)
    gst_video_center_rect(&picture, &room, &fitted, TRUE);
#else
    gst_video_sink_center_rect(picture, room, &fitted, TRUE);
#endif
    *place =
        (DelcoreRect){(gint32)MIN((gint64)place->x + fitted.x, G_MAXINT32),
                      (gint32)MIN((gint64)place->y + fitted.y, G_MAXINT32), fitted.w, fitted.h};
}

static gint32 choose_side(gint setting, gint own, const GstDelcoreCanvasRules *rules)
{
    return setting < 0 || (setting == 0 && rules->zero_size_is_unscaled) ? own : setting;
}

/* With the object lock. It fills in @layer even if it fails, but leaves out a bad crop. */
static gboolean make_layer(const GstDelcoreCompositorPad *pad, const GstDelcoreCanvasRules *rules,
                           DelcoreLayer *layer, GError **error)
{
    static const DelcoreOperator operators[] = {[GST_DELCORE_OPERATOR_SOURCE] =
                                                    DELCORE_OPERATOR_SOURCE,
                                                [GST_DELCORE_OPERATOR_OVER] = DELCORE_OPERATOR_OVER,
                                                [GST_DELCORE_OPERATOR_ADD] = DELCORE_OPERATOR_ADD};
    DelcoreRect *place = &layer->place;

    delcore_layer_init(layer, &pad->media.video);
    layer->alpha = pad->alpha;
    layer->blending = operators[pad->blending];
    if (pad->direction == GST_VIDEO_ORIENTATION_AUTO)
        layer->direction = pad->orientation.direction;
    else if (pad->direction != GST_VIDEO_ORIENTATION_CUSTOM)
        layer->direction = (DelcoreDirection)pad->direction;

    const gboolean is_cropped = crop_layer(layer, &pad->framing, error);
    const Shape shape = find_shape(layer, &pad->media.info);

    *place =
        (DelcoreRect){pad->xpos, pad->ypos, choose_side(pad->framing.width, shape.width, rules),
                      choose_side(pad->framing.height, shape.height, rules)};
    if (place->width == 0 || place->height == 0)
        place->width = place->height = 0;
    else if (pad->sizing == GST_DELCORE_SIZING_KEEP_ASPECT_RATIO)
        fit(place, shape, rules);
    else
        stretch(place, shape, rules);
    if (!is_cropped) {
        g_prefix_error(error, "%s: ", GST_OBJECT_NAME(pad));
        return FALSE;
    }
    if (MAX(place->width, place->height) <= DELCORE_MAX_LAYER_SIZE)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "%s would be scaled to %dx%d; each side must be from 0 to %d", GST_OBJECT_NAME(pad),
                place->width, place->height, DELCORE_MAX_LAYER_SIZE);
    return FALSE;
}

void gst_delcore_compositor_pad_get_reach(GstDelcoreCompositorPad *pad,
                                          const GstDelcoreCanvasRules *rules, gint64 *right,
                                          gint64 *bottom)
{
    DelcoreLayer layer;

    GST_OBJECT_LOCK(pad);
    make_layer(pad, rules, &layer, NULL);

    const DelcoreRect place = layer.place;

    /* There is as much padding after the picture as before it. */
    *right = place.width > 0 ? MAX(2 * (gint64)place.x - pad->xpos, 0) + place.width : 0;
    *bottom = place.height > 0 ? MAX(2 * (gint64)place.y - pad->ypos, 0) + place.height : 0;
    GST_OBJECT_UNLOCK(pad);
}

static void copy_framing(GstDelcoreFraming *to, const GstDelcoreFraming *from)
{
    const GValue own_crop = to->crop;

    *to = *from;
    to->crop = own_crop;
    g_value_copy(&from->crop, &to->crop);
}

static void notify_framing(GObject *pad)
{
    static const char *const names[] = {"width", "height", "left", "right",
                                        "top",   "bottom", "crop"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_object_notify(pad, names[i]);
}

gboolean gst_delcore_compositor_pad_get_layer(GstDelcoreCompositorPad *pad,
                                              const GstDelcoreEngine *engine,
                                              const GstDelcoreCanvasRules *rules,
                                              DelcoreLayer *layer)
{
    g_autoptr(GError) cause = NULL;

    GST_OBJECT_LOCK(pad);

    gboolean is_made = make_layer(pad, rules, layer, &cause);

    if (is_made) {
        pad->has_good_framing = TRUE;
        copy_framing(&pad->good_framing, &pad->framing);
    } else if (pad->has_good_framing) {
        copy_framing(&pad->framing, &pad->good_framing);
        is_made = make_layer(pad, rules, layer, NULL);
    }
    GST_OBJECT_UNLOCK(pad);
    if (!is_made) {
        gst_delcore_engine_post_error(engine, cause);
    } else if (cause) {
        gst_delcore_engine_post_refusal(engine, cause);
        notify_framing(G_OBJECT(pad));
    }
    return is_made;
}

GstFlowReturn gst_delcore_compositor_pad_prepare(GstDelcoreCompositorPad *pad,
                                                 GstDelcoreEngine *engine, gboolean is_read,
                                                 GstBuffer **buffer)
{
    g_autoptr(GstBuffer) source = gst_buffer_ref(*buffer);

    gst_delcore_compositor_pad_forget_frame(pad, source);
    GST_OBJECT_LOCK(pad);
    if (pad->prepared)
        gst_buffer_replace(buffer, pad->prepared);
    GST_OBJECT_UNLOCK(pad);
    if (*buffer != source)
        return GST_FLOW_OK;

    const GstFlowReturn flow = gst_delcore_intake_crop(&pad->intake, engine, &pad->media, buffer);

    if (flow == GST_FLOW_OK && is_read)
        gst_delcore_intake_upload(&pad->intake, engine, &pad->media, buffer);
    if (*buffer != source) {
        GST_OBJECT_LOCK(pad);
        gst_buffer_replace(&pad->source, source);
        gst_buffer_replace(&pad->prepared, *buffer);
        GST_OBJECT_UNLOCK(pad);
    }
    return flow;
}

void gst_delcore_compositor_pad_forget_frame(GstDelcoreCompositorPad *pad, const GstBuffer *current)
{
    GST_OBJECT_LOCK(pad);
    if (pad->source != current) {
        gst_buffer_replace(&pad->source, NULL);
        gst_buffer_replace(&pad->prepared, NULL);
    }
    GST_OBJECT_UNLOCK(pad);
}

/* A composition moves a layer right and down onto the grid of the canvas's chroma. */
static gint32 move_onto_grid(gint32 position, guint shift)
{
    return GST_ROUND_UP_N(CLAMP(position, -2 * DELCORE_MAX_LAYER_SIZE, DELCORE_MAX_SIZE),
                          1 << shift);
}

/* A foreign canvas is composed with at most one chroma sample for two pixels. */
static guint get_chroma_shift(guint subsampling)
{
    return MIN(subsampling, 1);
}

void gst_delcore_compositor_pad_place_fields(const GstDelcoreCompositorPad *pad, GstBuffer *buffer,
                                             const GstDelcoreMedia *canvas, DelcoreLayer *layer)
{
    layer->interlaced = gst_delcore_buffer_has_fields(buffer, &pad->media);
    /* The progressive frames of a mixed stream too, or its picture would jump. */
    if (GST_VIDEO_INFO_IS_INTERLACED(&pad->media.info))
        layer->place.y =
            move_onto_grid(layer->place.y, 1 + get_chroma_shift(canvas->info.finfo->h_sub[1]));
}

GstDelcoreGeometry gst_delcore_compositor_pad_note_place(GstDelcoreCompositorPad *pad,
                                                         const DelcoreLayer *layer,
                                                         const GstDelcoreMedia *canvas)
{
    GstDelcoreGeometry geometry = {.input = layer->info, .output = canvas->video};

    delcore_convert_settings_init(&geometry.settings);
    geometry.settings.left = layer->left;
    geometry.settings.right = layer->right;
    geometry.settings.top = layer->top;
    geometry.settings.bottom = layer->bottom;
    geometry.settings.direction = layer->direction;
    geometry.settings.picture = (DelcoreRect){
        move_onto_grid(layer->place.x, get_chroma_shift(canvas->info.finfo->w_sub[1])),
        move_onto_grid(layer->place.y, get_chroma_shift(canvas->info.finfo->h_sub[1])),
        layer->place.width, layer->place.height};
    GST_OBJECT_LOCK(pad);
    pad->geometry = geometry;
    GST_OBJECT_UNLOCK(pad);
    return geometry;
}

void gst_delcore_compositor_pad_navigate(GstDelcoreCompositorPad *pad, GstEvent *event)
{
    gdouble x, y;

    GST_OBJECT_LOCK(pad);

    const GstDelcoreGeometry geometry = pad->geometry;
    const DelcoreRect place = geometry.settings.picture;

    GST_OBJECT_UNLOCK(pad);
    if (gst_delcore_navigation_get_position(event, &x, &y) && x >= place.x &&
        x < place.x + place.width && y >= place.y && y < place.y + place.height)
        gst_pad_push_event(GST_PAD(pad),
                           gst_delcore_navigation_map_back(gst_event_ref(event), &geometry));
}

static void finalize(GObject *object)
{
    GstDelcoreCompositorPad *pad = (GstDelcoreCompositorPad *)object;

    gst_delcore_compositor_pad_forget_frame(pad, NULL);
    gst_delcore_intake_clear(&pad->intake);
    gst_delcore_settings_clear(object);
    g_value_unset(&pad->good_framing.crop);
    G_OBJECT_CLASS(gst_delcore_compositor_pad_parent_class)->finalize(object);
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    gst_delcore_setting_set(object, value, pspec);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_setting_get(object, value, pspec);
}

static void gst_delcore_compositor_pad_class_init(GstDelcoreCompositorPadClass *klass)
{
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    /* The parent would map every input for the CPU. */
    klass->prepare_frame = NULL;
#define INSTALL(member, kind, name, nick, blurb, ...)                                              \
    gst_delcore_setting_install(                                                                   \
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreCompositorPad, member),                   \
        g_param_spec_##kind(name, nick, blurb, __VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(xpos, int, "xpos", "X position", "Of the picture's left edge, in pixels", G_MININT,
            G_MAXINT, 0);
    INSTALL(ypos, int, "ypos", "Y position", "Of the picture's top edge, in pixels", G_MININT,
            G_MAXINT, 0);
    INSTALL(framing.width, int, "width", "Width",
            "Pixels that the picture is scaled to (negative = its own; for 0 see "
            "zero-size-is-unscaled)",
            G_MININT, G_MAXINT, -1);
    INSTALL(framing.height, int, "height", "Height",
            "Pixels that the picture is scaled to (negative = its own; for 0 see "
            "zero-size-is-unscaled)",
            G_MININT, G_MAXINT, -1);
    INSTALL(alpha, double, "alpha", "Alpha", "Opacity of the picture", 0, 1, 1);
    INSTALL(sizing, enum, "sizing-policy", "Sizing policy",
            "How the picture fills its width and height", sizing_get_type(),
            GST_DELCORE_SIZING_NONE);
    INSTALL(blending, enum, "operator", "Operator", "How the picture meets those under it",
            blending_get_type(), GST_DELCORE_OPERATOR_OVER);
    INSTALL(framing.left, int, "left", "Left", "Pixels to crop at the input's left", 0, G_MAXINT,
            0);
    INSTALL(framing.right, int, "right", "Right", "Pixels to crop at the input's right", 0,
            G_MAXINT, 0);
    INSTALL(framing.top, int, "top", "Top", "Pixels to crop at the input's top", 0, G_MAXINT, 0);
    INSTALL(framing.bottom, int, "bottom", "Bottom", "Pixels to crop at the input's bottom", 0,
            G_MAXINT, 0);
    gst_delcore_setting_install(G_OBJECT_CLASS(klass),
                                G_STRUCT_OFFSET(GstDelcoreCompositorPad, framing.crop),
                                gst_delcore_param_spec_numbers(
                                    "crop", "Crop",
                                    "<x,y,width,height> of the input to keep, in pixels; unless "
                                    "it is empty, it stands in for left, right, top and bottom"));
    INSTALL(direction, enum, "video-direction", "Video direction",
            "Rotate or mirror, after cropping; auto follows the image-orientation tag",
            GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY);
#undef INSTALL
}

static void gst_delcore_compositor_pad_init(GstDelcoreCompositorPad *self)
{
    gst_video_info_init(&self->described);
    g_value_init(&self->good_framing.crop, GST_TYPE_ARRAY);
}
