#include "gst/elements/overlay-pictures.h"

#include <string.h>

GstDelcorePicture gst_delcore_picture_from_rectangle(GstVideoOverlayRectangle *rectangle,
                                                     const GstDelcoreMedia *frame)
{
    const gboolean frame_is_yuv = GST_VIDEO_INFO_IS_YUV(&frame->info);
    /* Asked for as they are, the pixels come without any work by the CPU. */
    const GstVideoOverlayFormatFlags flags = gst_video_overlay_rectangle_get_flags(rectangle) |
                                             GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA;
    GstDelcorePicture picture = {
        .pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw(rectangle, flags)};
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
        video->matrix = frame_is_yuv ? frame->video.matrix : DELCORE_MATRIX_BT709;
        video->range = frame_is_yuv ? frame->video.range : DELCORE_RANGE_LIMITED;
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

static gboolean is_listed(const GArray *pictures, guint n_earlier, const GstDelcorePicture *picture)
{
    for (guint i = 0; i < n_earlier; i++) {
        const GstDelcorePicture *earlier = &g_array_index(pictures, GstDelcorePicture, i);

        if (earlier->pixels == picture->pixels &&
            memcmp(&earlier->layer.place, &picture->layer.place, sizeof(DelcoreRect)) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A second text element repeats the first one's rectangles in a meta of its own. */
GArray *gst_delcore_pictures_from_metas(GstBuffer *buffer, const GstDelcoreMedia *frame)
{
    GArray *pictures = g_array_new(FALSE, FALSE, sizeof(GstDelcorePicture));
    gpointer state = NULL;

    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
        GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *)meta)->overlay;
        const guint n_earlier = pictures->len;

        for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(composition); i++) {
            const GstDelcorePicture picture = gst_delcore_picture_from_rectangle(
                gst_video_overlay_composition_get_rectangle(composition, i), frame);

            if (!is_listed(pictures, n_earlier, &picture))
                g_array_append_val(pictures, picture);
        }
    }
    return pictures;
}
