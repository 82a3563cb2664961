#include "gst/elements/compositor-pad.h"

#include "gst/base/navigation.h"
#include "gst/base/settings.h"

#include <delcore/error.h>

/* Subsampled YUV that the template does not offer, so it can mean nothing else. */
#define M420_DISGUISE GST_VIDEO_FORMAT_NV61

G_DEFINE_TYPE(GstDelcoreCompositorPad, gst_delcore_compositor_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

GstEvent *gst_delcore_compositor_pad_disguise_caps(GstEvent *event)
{
    GstCaps *caps;

    gst_event_parse_caps(event, &caps);

    g_autoptr(GstCaps) disguised = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);

    if (gst_caps_is_empty(disguised))
        return event;
    if (!g_strcmp0(gst_structure_get_string(gst_caps_get_structure(disguised, 0), "format"),
                   "M420"))
        gst_caps_set_simple(disguised, "format", G_TYPE_STRING,
                            gst_video_format_to_string(M420_DISGUISE), NULL);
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

    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);

    if (GST_VIDEO_INFO_FORMAT(info) == M420_DISGUISE)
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

/* With the object lock. */
static DelcoreLayer make_layer(const GstDelcoreCompositorPad *pad, gint par_n, gint par_d)
{
    const GstVideoInfo *info = &pad->media.info;
    DelcoreLayer layer;
    DelcoreRect *place = &layer.place;
    guint across, down;

    delcore_layer_init(&layer, &pad->media.video);
    *place = (DelcoreRect){pad->xpos, pad->ypos, pad->width > 0 ? pad->width : info->width,
                           pad->height > 0 ? pad->height : info->height};
    layer.alpha = pad->alpha;

    /* The picture keeps its shape on other pixels; which side stays is compositor's choice. */
    if (!gst_video_calculate_display_ratio(&across, &down, place->width, place->height, info->par_n,
                                           info->par_d, par_n, par_d))
        return layer;
    if (place->height % across != 0 && place->width % down == 0)
        place->height = scale_side(place->width, (gint)down, (gint)across);
    else
        place->width = scale_side(place->height, (gint)across, (gint)down);
    return layer;
}

DelcoreLayer gst_delcore_compositor_pad_get_layer(GstDelcoreCompositorPad *pad, gint par_n,
                                                  gint par_d)
{
    GST_OBJECT_LOCK(pad);

    const DelcoreLayer layer = make_layer(pad, par_n, par_d);

    GST_OBJECT_UNLOCK(pad);
    return layer;
}

DelcoreLayer gst_delcore_compositor_pad_get_good_layer(GstDelcoreCompositorPad *pad, gint par_n,
                                                       gint par_d, GError **cause)
{
    GST_OBJECT_LOCK(pad);

    DelcoreLayer layer = make_layer(pad, par_n, par_d);

    if (MAX(layer.place.width, layer.place.height) <= DELCORE_MAX_LAYER_SIZE) {
        pad->has_good_size = TRUE;
        pad->good_width = pad->width;
        pad->good_height = pad->height;
    } else if (pad->has_good_size) {
        g_set_error(cause, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%s would be scaled to %dx%d; each side must be from 0 to %d",
                    GST_OBJECT_NAME(pad), layer.place.width, layer.place.height,
                    DELCORE_MAX_LAYER_SIZE);
        pad->width = pad->good_width;
        pad->height = pad->good_height;
        layer = make_layer(pad, par_n, par_d);
    }
    GST_OBJECT_UNLOCK(pad);
    return layer;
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

GstDelcoreGeometry gst_delcore_compositor_pad_note_place(GstDelcoreCompositorPad *pad,
                                                         const DelcoreLayer *layer,
                                                         const GstDelcoreMedia *canvas)
{
    GstDelcoreGeometry geometry = {.input = layer->info, .output = canvas->video};

    delcore_convert_settings_init(&geometry.settings);
    geometry.settings.picture =
        (DelcoreRect){move_onto_grid(layer->place.x, canvas->info.finfo->w_sub[1]),
                      move_onto_grid(layer->place.y, canvas->info.finfo->h_sub[1]),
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
#define INSTALL(member, kind, nick, blurb, ...)                                                    \
    gst_delcore_setting_install(                                                                   \
        G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreCompositorPad, member),                   \
        g_param_spec_##kind(#member, nick, blurb, __VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(xpos, int, "X position", "Of the picture's left edge, in pixels", G_MININT, G_MAXINT,
            0);
    INSTALL(ypos, int, "Y position", "Of the picture's top edge, in pixels", G_MININT, G_MAXINT, 0);
    INSTALL(width, int, "Width", "Pixels that the picture is scaled to (0 or less = its own)",
            G_MININT, G_MAXINT, -1);
    INSTALL(height, int, "Height", "Pixels that the picture is scaled to (0 or less = its own)",
            G_MININT, G_MAXINT, -1);
    INSTALL(alpha, double, "Alpha", "Opacity of the picture", 0, 1, 1);
#undef INSTALL
}

static void gst_delcore_compositor_pad_init(GstDelcoreCompositorPad *self)
{
    gst_video_info_init(&self->described);
}
