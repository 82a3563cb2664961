#include "gst/base/media.h"

#include "gst/base/formats.h"

#include <gst/audio/audio.h>
#include <string.h>

static DelcoreMatrix matrix_of(const GstVideoInfo *info)
{
    switch (info->colorimetry.matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT601:
        return DELCORE_MATRIX_BT601;
    case GST_VIDEO_COLOR_MATRIX_BT709:
        return DELCORE_MATRIX_BT709;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
        return DELCORE_MATRIX_BT2020;
    case GST_VIDEO_COLOR_MATRIX_FCC:
        return DELCORE_MATRIX_FCC;
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
        return DELCORE_MATRIX_SMPTE240M;
    default:
        /* As GStreamer does for caps without colorimetry. */
        return GST_VIDEO_INFO_IS_YUV(info) && info->height > 576 ? DELCORE_MATRIX_BT709
                                                                 : DELCORE_MATRIX_BT601;
    }
}

static DelcoreRange range_of(const GstVideoInfo *info)
{
    if (info->colorimetry.range == GST_VIDEO_COLOR_RANGE_UNKNOWN)
        return GST_VIDEO_INFO_IS_YUV(info) ? DELCORE_RANGE_LIMITED : DELCORE_RANGE_FULL;
    return info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 ? DELCORE_RANGE_FULL
                                                                  : DELCORE_RANGE_LIMITED;
}

/* Reads @caps as those of a format that GStreamer knows. */
static gboolean parse_as(GstVideoInfo *info, const GstCaps *caps, const char *format)
{
    g_autoptr(GstCaps) known = gst_caps_copy(caps);

    gst_structure_set_name(gst_caps_get_structure(known, 0), "video/x-raw");
    gst_caps_set_simple(known, "format", G_TYPE_STRING, format, NULL);
    return gst_video_info_from_caps(info, known);
}

/* Of a format such as "rggb", "rggb10le" or "rggb16be". */
static gboolean parse_mosaic(GstDelcoreMosaic *mosaic, const char *format)
{
    static const char *const orders[] = {[DELCORE_BAYER_BGGR] = "bggr",
                                         [DELCORE_BAYER_GBRG] = "gbrg",
                                         [DELCORE_BAYER_GRBG] = "grbg",
                                         [DELCORE_BAYER_RGGB] = "rggb"};

    for (gsize order = 0; format && order < G_N_ELEMENTS(orders); order++) {
        if (g_str_has_prefix(format, orders[order])) {
            const char *depth = format + strlen(orders[order]);

            *mosaic = (GstDelcoreMosaic){(DelcoreBayerOrder)order,
                                         *depth ? (guint)g_ascii_strtoull(depth, NULL, 10) : 8,
                                         g_str_has_suffix(depth, "be")};
            return TRUE;
        }
    }
    return FALSE;
}

gboolean gst_delcore_media_from_caps(GstDelcoreMedia *media, const GstCaps *caps)
{
    *media = (GstDelcoreMedia){.kind = GST_DELCORE_MEDIA_BYTES, .form = GST_DELCORE_FORM_PLAIN};
    if (!caps || !gst_caps_is_fixed(caps))
        return FALSE;

    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);

    if (gst_caps_is_empty(plain))
        return FALSE;
    media->form = gst_delcore_caps_get_form(caps);

    const GstStructure *structure = gst_caps_get_structure(plain, 0);
    const gboolean is_bayer = gst_structure_has_name(structure, "video/x-bayer");
    const char *name = gst_structure_get_string(structure, "format");
    GstVideoInfo *info = &media->info;
    DelcoreFormat format;
    DelcoreFrame frames[DELCORE_MAX_PICTURE_FRAMES];

    if (!is_bayer && !gst_structure_has_name(structure, "video/x-raw")) {
        if (name)
            media->sample_size =
                gst_audio_format_get_info(gst_audio_format_from_string(name))->width / 8;
        return TRUE;
    }
    if (is_bayer && !parse_mosaic(&media->mosaic, name))
        return FALSE;
    if (is_bayer)
        name = media->mosaic.depth > 8 ? "RGB16" : "GRAY8";
    if (!name || !parse_as(info, plain, g_str_equal(name, "M420") ? "NV12" : name))
        return FALSE;

    const GstVideoFormatInfo *layout = info->finfo;

    media->is_foreign = !delcore_format_from_name(name, &format);
    if (media->is_foreign && (!layout->unpack_func || !layout->pack_func))
        return FALSE;
    if (media->is_foreign)
        format = gst_delcore_format_find_nearest(layout, DELCORE_USE_CONVERT);

    media->kind = is_bayer || format == DELCORE_FORMAT_M420 ? GST_DELCORE_MEDIA_OTHER_VIDEO
                                                            : GST_DELCORE_MEDIA_VIDEO;
    media->video = (DelcoreVideoInfo){
        format,
        info->width,
        info->height,
        matrix_of(info),
        range_of(info),
        .cosited_x = layout->w_sub[1] && info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED,
        .cosited_y = layout->w_sub[1] && info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED,
    };

    const gsize size =
        delcore_video_info_lay_out_frames(&media->video, NULL, frames, G_N_ELEMENTS(frames));

    if (format == DELCORE_FORMAT_M420) {
        info->size = size;
        info->stride[0] = frames[0].planes[0].stride;
    }
    /* The stock Bayer elements round a row up to four samples, not to four bytes. */
    if (media->mosaic.depth > 8) {
        info->stride[0] = 2 * GST_ROUND_UP_4(info->width);
        info->size = (gsize)info->stride[0] * info->height;
    }
    return size > 0;
}

void gst_delcore_media_suit(GstDelcoreMedia *media, DelcoreFormatUse use)
{
    if (delcore_format_suits(media->video.format, use))
        return;
    media->is_foreign = TRUE;
    media->video.format = gst_delcore_format_find_nearest(media->info.finfo, use);
}

gboolean gst_delcore_media_is_same_picture(const GstDelcoreMedia *a, const GstDelcoreMedia *b)
{
    const DelcoreVideoInfo *x = &a->video, *y = &b->video;

    return a->kind == b->kind && a->info.finfo == b->info.finfo && x->format == y->format &&
           x->width == y->width && x->height == y->height && x->range == y->range &&
           x->cosited_x == y->cosited_x &&
           (x->cosited_y == y->cosited_y || a->info.finfo->h_sub[1] == 0) &&
           (x->matrix == y->matrix || !GST_VIDEO_INFO_IS_YUV(&a->info));
}

gboolean gst_delcore_buffer_is_empty_gap(GstBuffer *buffer)
{
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

gboolean gst_delcore_peer_names_m420(GstPad *pad)
{
    g_autoptr(GstCaps) caps = gst_pad_peer_query_caps(pad, NULL);
    g_autoptr(GstStructure) m420 =
        gst_structure_new("video/x-raw", "format", G_TYPE_STRING, "M420", NULL);

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        const GstStructure *structure = gst_caps_get_structure(caps, i);

        if (gst_structure_has_field(structure, "format") &&
            gst_structure_can_intersect(structure, m420))
            return TRUE;
    }
    return FALSE;
}
