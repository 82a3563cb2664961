#include "gst/elements/compositor-caps.h"

#include "gst/base/formats.h"
#include "gst/elements/compositor-pad.h"

/* Inputs with alpha come first, so that it is kept; then the format with the most pixels. */
static gint64 weigh_format(GstElement *element, const GstDelcoreMedia *candidate)
{
    gint64 weight = GST_VIDEO_INFO_HAS_ALPHA(&candidate->info) ? G_MAXINT64 / 2 : 0;

    for (const GList *item = element->sinkpads; item; item = item->next) {
        const GstDelcoreMedia *media = gst_delcore_compositor_pad_get_media(item->data);

        if (media && media->video.format == candidate->video.format)
            weight += media->video.width * media->video.height;
    }
    return weight;
}

/* Narrows *@caps to the value that @wish has for @field, if they allow it. */
static gboolean prefer(GstCaps **caps, const GstStructure *wish, const char *field)
{
    if (!gst_structure_has_field(wish, field))
        return FALSE;

    g_autoptr(GstCaps) filter = gst_caps_new_empty_simple("video/x-raw");

    gst_caps_set_value(filter, field, gst_structure_get_value(wish, field));

    g_autoptr(GstCaps) narrowed = gst_caps_intersect_full(*caps, filter, GST_CAPS_INTERSECT_FIRST);

    return !gst_caps_is_empty(narrowed) && gst_caps_replace(caps, narrowed);
}

/* For an input in a format that cannot be composed in. */
static void wish_for_nearest(GstStructure *wish, const GstDelcoreMedia *media)
{
    const DelcoreFormat nearest =
        gst_delcore_format_find_nearest(media->info.finfo, DELCORE_USE_BLEND);

    gst_structure_set(wish, "format", G_TYPE_STRING, delcore_format_get_name(nearest), NULL);
}

static GstCaps *choose_format(GstVideoAggregator *base, GstCaps *allowed)
{
    const gboolean may_keep_m420 = gst_delcore_peer_names_m420(GST_AGGREGATOR_SRC_PAD(base));
    GstCaps *best = gst_caps_ref(allowed);
    gint64 best_weight = 0;

    GST_OBJECT_LOCK(base);
    for (const GList *item = GST_ELEMENT(base)->sinkpads; item; item = item->next) {
        const GstDelcoreMedia *media = gst_delcore_compositor_pad_get_media(item->data);
        const gint64 weight = media ? weigh_format(GST_ELEMENT(base), media) : 0;

        if (weight <= best_weight)
            continue;

        GstVideoInfo info = media->info;
        g_autoptr(GstCaps) own = gst_video_info_to_caps(&info);
        g_autoptr(GstCaps) candidate = gst_caps_ref(allowed);
        GstStructure *wish = gst_caps_get_structure(own, 0);

        /* Else M420 is described as NV12, its nearest kin. */
        if (may_keep_m420 && media->video.format == DELCORE_FORMAT_M420)
            gst_structure_set(wish, "format", G_TYPE_STRING, "M420", NULL);
        else if (!prefer(&candidate, wish, "format"))
            wish_for_nearest(wish, media);
        if (!prefer(&candidate, wish, "format"))
            continue;
        prefer(&candidate, wish, "colorimetry");
        prefer(&candidate, wish, "chroma-site");
        gst_caps_replace(&best, candidate);
        best_weight = weight;
    }
    GST_OBJECT_UNLOCK(base);
    return best;
}

/* Progressive if every input is, and interleaved if all of the others are. */
static void choose_interlacing(GstVideoAggregator *base, GstCaps **caps)
{
    GstVideoInterlaceMode mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    GstVideoFieldOrder order = GST_VIDEO_FIELD_ORDER_UNKNOWN;

    GST_OBJECT_LOCK(base);
    for (const GList *item = GST_ELEMENT(base)->sinkpads; item; item = item->next) {
        const GstDelcoreMedia *media = gst_delcore_compositor_pad_get_media(item->data);

        if (!media || !GST_VIDEO_INFO_IS_INTERLACED(&media->info))
            continue;
        if (mode == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE)
            order = GST_VIDEO_INFO_FIELD_ORDER(&media->info);
        if (mode != GST_VIDEO_INTERLACE_MODE_MIXED)
            mode = media->info.interlace_mode;
    }
    GST_OBJECT_UNLOCK(base);

    g_autoptr(GstStructure) wish = gst_structure_new(
        "wish", "interlace-mode", G_TYPE_STRING, gst_video_interlace_mode_to_string(mode),
        "field-order", G_TYPE_STRING, gst_video_field_order_to_string(order), NULL);

    if (prefer(caps, wish, "interlace-mode") && mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
        order != GST_VIDEO_FIELD_ORDER_UNKNOWN)
        prefer(caps, wish, "field-order");
}

GstCaps *gst_delcore_compositor_choose_caps(GstVideoAggregator *compositor, GstCaps *allowed)
{
    g_autoptr(GstCaps) own =
        gst_caps_from_string(gst_delcore_describe_interlaced_video(DELCORE_USE_BLEND, NULL));
    g_autoptr(GstCaps) without_copy =
        gst_caps_intersect_full(allowed, own, GST_CAPS_INTERSECT_FIRST);
    GstCaps *caps =
        choose_format(compositor, gst_caps_is_empty(without_copy) ? allowed : without_copy);

    choose_interlacing(compositor, &caps);
    return caps;
}
