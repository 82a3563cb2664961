#include "gst/base/fields.h"

#include <string.h>

/* Progressive, interleaved and mixed. */
#define N_WHOLE_FRAME_MODES 3

gboolean gst_delcore_buffer_has_fields(GstBuffer *buffer, const GstDelcoreMedia *media)
{
    const GstVideoInterlaceMode mode = media->info.interlace_mode;

    if (mode != GST_VIDEO_INTERLACE_MODE_MIXED || !buffer)
        return mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);

    return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED) ||
           (meta && meta->flags & GST_VIDEO_FRAME_FLAG_INTERLACED);
}

gboolean gst_delcore_buffer_is_top_first(GstBuffer *buffer, const GstDelcoreMedia *media)
{
    return GST_VIDEO_INFO_FIELD_ORDER(&media->info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
           (buffer && GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF));
}

/* A video meta may lay the frame out without that row. */
static gboolean has_row(const GstVideoFrame *frame, guint plane, gint row)
{
    const GstVideoInfo *info = &frame->info;
    const gsize end = info->offset[plane] + (gsize)info->stride[plane] * (row + 1);

    for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES(info); i++)
        if (info->offset[i] > info->offset[plane] && info->offset[i] < end)
            return FALSE;
    return info->stride[plane] > 0 && end <= gst_buffer_get_size(frame->buffer) &&
           gst_buffer_n_memory(frame->buffer) == 1;
}

void gst_delcore_buffer_complete_fields(GstBuffer *buffer, const GstDelcoreMedia *media)
{
    GstVideoInfo info = media->info;
    GstVideoFrame frame;

    if (media->kind != GST_DELCORE_MEDIA_VIDEO || !GST_VIDEO_INFO_IS_INTERLACED(&info) ||
        info.finfo->h_sub[1] != 1 || GST_VIDEO_INFO_COMP_HEIGHT(&info, 1) % 2 == 0 ||
        !gst_video_frame_map(&frame, &info, buffer,
                             GST_MAP_READWRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
        return;

    const gint row = GST_VIDEO_INFO_COMP_HEIGHT(&info, 1);

    for (guint component = 1; component <= 2; component++) {
        const guint plane = GST_VIDEO_FRAME_COMP_PLANE(&frame, component);
        const gsize stride = GST_VIDEO_FRAME_PLANE_STRIDE(&frame, plane);
        guint8 *data = GST_VIDEO_FRAME_PLANE_DATA(&frame, plane);

        if (has_row(&frame, plane, row))
            memcpy(data + row * stride, data + MAX(row - 2, 0) * stride, stride);
    }
    gst_video_frame_unmap(&frame);
}

GstCaps *gst_delcore_caps_state_interlacing(GstCaps *caps)
{
    const GstStructure *video = gst_caps_is_fixed(caps) ? gst_caps_get_structure(caps, 0) : NULL;

    if (!video || !gst_structure_has_name(video, "video/x-raw") ||
        gst_structure_has_field(video, "interlace-mode") ||
        !gst_structure_has_field(video, "format") || !gst_structure_has_field(video, "width") ||
        !gst_structure_has_field(video, "height"))
        return gst_caps_ref(caps);

    GstCaps *stated = gst_caps_copy(caps);

    gst_caps_set_simple(stated, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
    return stated;
}

static gboolean omit_choice(G_GNUC_UNUSED GstCapsFeatures *features, GstStructure *video,
                            G_GNUC_UNUSED gpointer data)
{
    const GValue *modes = gst_structure_get_value(video, "interlace-mode");
    g_auto(GValue) progressive = G_VALUE_INIT;

    g_value_set_static_string(g_value_init(&progressive, G_TYPE_STRING), "progressive");
    if (modes && GST_VALUE_HOLDS_LIST(modes) &&
        gst_value_list_get_size(modes) >= N_WHOLE_FRAME_MODES &&
        gst_value_intersect(NULL, modes, &progressive))
        gst_structure_remove_field(video, "interlace-mode");
    return TRUE;
}

void gst_delcore_query_omit_interlacing(GstQuery *query)
{
    GstCaps *filter, *answer;

    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS)
        return;
    gst_query_parse_caps(query, &filter);
    gst_query_parse_caps_result(query, &answer);
    if (!filter || !answer)
        return;
    for (guint i = 0; i < gst_caps_get_size(filter); i++)
        if (gst_structure_has_field(gst_caps_get_structure(filter, i), "interlace-mode"))
            return;

    g_autoptr(GstCaps) shorter = gst_caps_copy(answer);

    /* The deinterlacer answers mode by mode. */
    if (gst_caps_is_fixed(filter))
        shorter = gst_caps_simplify(shorter);
    gst_caps_map_in_place(shorter, omit_choice, NULL);
    gst_query_set_caps_result(query, shorter);
}
