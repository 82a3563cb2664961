#include "gst/base/frame.h"

#include "gst/base/allocator.h"

#include <delcore/error.h>
#include <gst/allocators/allocators.h>

/* The memories of a buffer that hold one plane. */
typedef struct {
    guint index, length;
    gsize skip;
} Range;

static guint count_planes(const GstDelcoreMedia *media)
{
    return media->kind == GST_DELCORE_MEDIA_VIDEO ? GST_VIDEO_INFO_N_PLANES(&media->info) : 1;
}

/* Sets each plane's stride, and its offset and size in @buffer as a whole. */
static gboolean find_planes(DelcoreFrame *frame, GstBuffer *buffer, const GstDelcoreMedia *media,
                            GError **error)
{
    const gsize total = gst_buffer_get_size(buffer);
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const guint n_planes = count_planes(media);
    const gsize *offsets = meta ? meta->offset : media->info.offset;

    if (media->kind == GST_DELCORE_MEDIA_BYTES) {
        frame->planes[0] = (DelcorePlane){.size = total, .stride = (gint32)MIN(total, G_MAXINT32)};
        return TRUE;
    }
    if (meta && meta->n_planes < n_planes) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's video meta has %u planes, but %s has %u", meta->n_planes,
                    delcore_format_get_name(media->video.format), n_planes);
        return FALSE;
    }
    for (guint i = 0; i < n_planes; i++) {
        gsize end = total;

        if (offsets[i] >= total || (!meta && total < media->info.size)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "a buffer of %" G_GSIZE_FORMAT " bytes is too small for its caps: "
                        "%s at %dx%d takes %" G_GSIZE_FORMAT,
                        total, delcore_format_get_name(media->video.format), media->video.width,
                        media->video.height, MAX(media->info.size, offsets[i] + 1));
            return FALSE;
        }
        /* So that mapping a plane does not merge it with the next one's memory. */
        for (guint k = 0; k < n_planes && gst_buffer_n_memory(buffer) > 1; k++)
            if (offsets[k] > offsets[i])
                end = MIN(end, offsets[k]);
        frame->planes[i] = (DelcorePlane){.size = end - offsets[i],
                                          .offset = offsets[i],
                                          .stride = meta ? meta->stride[i] : media->info.stride[i]};
    }
    return TRUE;
}

static GstDelcoreObstacle place_on_device(DelcoreFrame *frame, GstBuffer *buffer,
                                          const Range *ranges, guint n_planes,
                                          DelcoreDevice *device, GError **refusal)
{
    GstMemory *first = gst_buffer_peek_memory(buffer, ranges[0].index);
    DelcoreFrame placed = *frame;

    if (gst_delcore_memory_is_substitute(first)) {
        /* So that its pool frees it and asks the device again, which may have room by then. */
        g_atomic_int_or(&GST_BUFFER_FLAGS(buffer), GST_BUFFER_FLAG_TAG_MEMORY);
        return GST_DELCORE_OBSTACLE_NO_CONTIGUOUS_MEMORY;
    }
    if (!gst_is_fd_memory(first))
        return GST_DELCORE_OBSTACLE_SYSTEM_MEMORY;
    for (guint i = 0; i < n_planes; i++) {
        GstMemory *memory = gst_buffer_peek_memory(buffer, ranges[i].index);

        /* A job's chain has one buffer for all the planes. */
        if (ranges[i].length != 1 ||
            (memory != first && (!memory->parent || memory->parent != first->parent)))
            return GST_DELCORE_OBSTACLE_SEVERAL_MEMORIES;
        placed.planes[i].offset = memory->offset + ranges[i].skip;
    }
    placed.buffer = gst_delcore_memory_get_buffer(first, device, refusal);
    if (!placed.buffer)
        return GST_DELCORE_OBSTACLE_IMPORT_REFUSED;
    *frame = placed;
    return GST_DELCORE_OBSTACLE_NONE;
}

gboolean gst_delcore_frame_open(GstDelcoreFrame *frame, GstBuffer *buffer,
                                const GstDelcoreMedia *media, GstMapFlags access,
                                DelcoreDevice *device, GError **refusal, GError **error)
{
    const guint n_planes = count_planes(media);
    DelcorePlane *planes = frame->frame.planes;
    Range ranges[DELCORE_MAX_PLANES] = {0};

    *frame = (GstDelcoreFrame){.buffer = buffer, .media = media};
    if (!find_planes(&frame->frame, buffer, media, error))
        return FALSE;
    if (planes[0].size == 0)
        return TRUE;
    for (guint i = 0; i < n_planes; i++)
        gst_buffer_find_memory(buffer, planes[i].offset, planes[i].size, &ranges[i].index,
                               &ranges[i].length, &ranges[i].skip);
    if (device)
        frame->obstacle = place_on_device(&frame->frame, buffer, ranges, n_planes, device, refusal);
    if (frame->frame.buffer)
        return TRUE;

    for (guint i = 0; i < n_planes; i++) {
        /* Mapping may merge memories, and so renumber them. */
        gst_buffer_find_memory(buffer, planes[i].offset, planes[i].size, &ranges[i].index,
                               &ranges[i].length, &ranges[i].skip);
        if (!gst_buffer_map_range(buffer, ranges[i].index, (gint)ranges[i].length, &frame->maps[i],
                                  access)) {
            gst_delcore_frame_close(frame);
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED,
                        "plane %u of a buffer cannot be mapped", i);
            return FALSE;
        }
        frame->n_maps++;
        planes[i].data = frame->maps[i].data + ranges[i].skip;
    }
    return TRUE;
}

void gst_delcore_frame_close(GstDelcoreFrame *frame)
{
    while (frame->n_maps > 0)
        gst_buffer_unmap(frame->buffer, &frame->maps[--frame->n_maps]);
}
