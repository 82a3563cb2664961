#include "gst/base/frame.h"

#include "gst/base/allocator.h"

#include <delcore/error.h>
#include <gst/allocators/allocators.h>
#include <string.h>

/* The memories of a buffer that hold one plane. */
typedef struct {
    guint index, length;
    gsize skip;
} Range;

static guint count_planes(const GstDelcoreMedia *media)
{
    return media->kind == GST_DELCORE_MEDIA_VIDEO ? GST_VIDEO_INFO_N_PLANES(&media->info) : 1;
}

/* The bytes across and the rows of a plane, in a frame of @meta's size if there is one. */
static DelcoreRect measure_plane(const GstDelcoreMedia *media, const GstVideoMeta *meta,
                                 guint plane)
{
    const GstVideoFormatInfo *format = media->info.finfo;
    const gint width = meta ? (gint)MIN(meta->width, DELCORE_MAX_SIZE) : media->video.width;
    const gint height = meta ? (gint)MIN(meta->height, DELCORE_MAX_SIZE) : media->video.height;
    DelcoreRect size = {0};

    if (media->video.format == DELCORE_FORMAT_M420)
        return (DelcoreRect){0, 0, GST_ROUND_UP_2(width), GST_ROUND_UP_2(height) / 2 * 3};
    if (media->video.format == DELCORE_FORMAT_V210)
        return (DelcoreRect){0, 0, (width + 5) / 6 * 16, height};
    for (guint c = 0; c < format->n_components; c++) {
        if (format->plane[c] != plane)
            continue;
        size.width = MAX(size.width, GST_VIDEO_FORMAT_INFO_SCALE_WIDTH(format, c, width) *
                                         format->pixel_stride[c]);
        size.height = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT(format, c, height);
    }
    return size;
}

/* From the start of the first row to that of the last, either way. */
static guint64 span_of(const DelcorePlane *plane, DelcoreRect size)
{
    return (guint64)ABS((gint64)plane->stride) * (guint64)MAX(size.height - 1, 0);
}

static void copy_rows(const DelcorePlane *to, const DelcorePlane *from, DelcoreRect size)
{
    for (gssize y = 0; y < size.height; y++)
        memcpy(to->data + y * to->stride, from->data + y * from->stride, size.width);
}

gboolean gst_delcore_buffer_has_own_map(GstBuffer *buffer)
{
    static GstVideoMeta usual;
    static gsize is_known;
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);

    /* GStreamer does not export its own function. */
    if (g_once_init_enter(&is_known)) {
        g_autoptr(GstBuffer) sample = gst_buffer_new();

        usual.map = gst_buffer_add_video_meta(sample, GST_VIDEO_FRAME_FLAG_NONE,
                                              GST_VIDEO_FORMAT_GRAY8, 1, 1)
                        ->map;
        g_once_init_leave(&is_known, TRUE);
    }
    return meta && meta->map && meta->map != usual.map;
}

/* Sets each plane's stride, and its offset and size in @buffer as a whole. */
static gboolean find_planes(GstDelcorePlanes *frame, GstBuffer *buffer,
                            const GstDelcoreMedia *media, GError **error)
{
    const gsize total = gst_buffer_get_size(buffer);
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const guint n_planes = count_planes(media);
    const gsize *offsets = meta ? meta->offset : media->info.offset;

    if (media->kind == GST_DELCORE_MEDIA_BYTES) {
        frame->planes[0] = (DelcorePlane){.size = total, .stride = (gint32)MIN(total, G_MAXINT32)};
        return TRUE;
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

static GstDelcoreObstacle place_on_device(GstDelcorePlanes *frame, GstBuffer *buffer,
                                          const Range *ranges, guint n_planes,
                                          DelcoreDevice *device, GError **refusal)
{
    GstMemory *first = gst_buffer_peek_memory(buffer, ranges[0].index);
    GstDelcorePlanes placed = *frame;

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

static gboolean refuse_plane(guint plane, GError **error)
{
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "plane %u of a buffer cannot be mapped",
                plane);
    return FALSE;
}

static gboolean map_by_meta(GstDelcoreFrame *frame, GstMapFlags access, GError **error)
{
    frame->mapper = gst_buffer_get_video_meta(frame->buffer);
    frame->obstacle = GST_DELCORE_OBSTACLE_OWN_MAP;
    for (guint i = 0; i < count_planes(frame->media); i++) {
        const DelcoreRect size = measure_plane(frame->media, frame->mapper, i);
        DelcorePlane *plane = &frame->frame.planes[i];
        gpointer data;

        if (!gst_video_meta_map(frame->mapper, i, &frame->maps[i], &data, &plane->stride, access))
            return refuse_plane(i, error);
        frame->n_maps++;
        plane->data = data;
        plane->size = span_of(plane, size) + size.width;
    }
    return TRUE;
}

static gboolean has_negative_stride(const GstDelcoreFrame *frame)
{
    for (guint i = 0; i < count_planes(frame->media); i++)
        if (frame->frame.planes[i].stride < 0)
            return TRUE;
    return FALSE;
}

/* Rows lie before their plane's offset, so the buffer is mapped as a whole. */
static gboolean map_bottom_up(GstDelcoreFrame *frame, GstMapFlags access, GError **error)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(frame->buffer);
    GstMapInfo *map = &frame->maps[0];

    if (!gst_buffer_map(frame->buffer, map, access))
        return refuse_plane(0, error);
    frame->n_maps++;
    for (guint i = 0; i < count_planes(frame->media); i++) {
        const DelcoreRect size = measure_plane(frame->media, meta, i);
        DelcorePlane *plane = &frame->frame.planes[i];
        const guint64 before = plane->stride < 0 ? span_of(plane, size) : 0;
        const guint64 after = span_of(plane, size) - before + size.width;

        if (before > plane->offset || after > map->size - plane->offset) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "a buffer of %" G_GSIZE_FORMAT " bytes is too small for plane %u: %d rows "
                        "from offset %" G_GSIZE_FORMAT " at a stride of %d",
                        map->size, i, size.height, plane->offset, plane->stride);
            return FALSE;
        }
        plane->data = map->data + plane->offset;
    }
    return TRUE;
}

static gboolean splits_samples(const GstDelcoreMedia *media, guintptr address)
{
    return media->sample_size > 0 && address % media->sample_size != 0;
}

static gboolean place_or_map(GstDelcoreFrame *frame, GstMapFlags access, DelcoreDevice *device,
                             GError **refusal, GError **error)
{
    const guint n_planes = count_planes(frame->media);
    GstBuffer *buffer = frame->buffer;
    DelcorePlane *planes = frame->frame.planes;
    Range ranges[GST_VIDEO_MAX_PLANES] = {0};

    if (!find_planes(&frame->frame, buffer, frame->media, error))
        return FALSE;
    if (planes[0].size == 0)
        return TRUE;
    if (has_negative_stride(frame))
        return map_bottom_up(frame, access, error);
    for (guint i = 0; i < n_planes; i++)
        gst_buffer_find_memory(buffer, planes[i].offset, planes[i].size, &ranges[i].index,
                               &ranges[i].length, &ranges[i].skip);
    if (device && !splits_samples(frame->media, gst_buffer_peek_memory(buffer, 0)->offset))
        frame->obstacle = place_on_device(&frame->frame, buffer, ranges, n_planes, device, refusal);
    if (frame->frame.buffer)
        return TRUE;

    for (guint i = 0; i < n_planes; i++) {
        /* Mapping may merge memories, and so renumber them. */
        gst_buffer_find_memory(buffer, planes[i].offset, planes[i].size, &ranges[i].index,
                               &ranges[i].length, &ranges[i].skip);
        if (!gst_buffer_map_range(buffer, ranges[i].index, (gint)ranges[i].length, &frame->maps[i],
                                  access))
            return refuse_plane(i, error);
        frame->n_maps++;
        planes[i].data = frame->maps[i].data + ranges[i].skip;
    }
    return TRUE;
}

static DelcoreRect measure_original(const GstDelcoreFrame *frame, guint plane)
{
    if (frame->media->kind == GST_DELCORE_MEDIA_BYTES)
        return (DelcoreRect){0, 0, frame->original.planes[0].stride, 1};
    return measure_plane(frame->media, gst_buffer_get_video_meta(frame->buffer), plane);
}

static void move_to_copy(GstDelcoreFrame *frame, GstDelcoreObstacle obstacle, GstMapFlags access)
{
    const guint n_planes = count_planes(frame->media);
    DelcorePlane *planes = frame->frame.planes;

    frame->obstacle = obstacle;
    frame->original = frame->frame;
    frame->writes_back = (access & GST_MAP_WRITE) != 0;
    for (guint i = 0; i < n_planes; i++) {
        const DelcoreRect size = measure_original(frame, i);

        planes[i] =
            (DelcorePlane){NULL, (gsize)size.width * size.height, frame->copy_size, size.width};
        frame->copy_size += planes[i].size;
    }
    frame->copy = g_malloc(MAX(frame->copy_size, 1));
    for (guint i = 0; i < n_planes; i++) {
        planes[i].data = frame->copy + planes[i].offset;
        copy_rows(&planes[i], &frame->original.planes[i], measure_original(frame, i));
    }
}

gboolean gst_delcore_frame_open(GstDelcoreFrame *frame, GstBuffer *buffer,
                                const GstDelcoreMedia *media, GstMapFlags access,
                                DelcoreDevice *device, GError **refusal, GError **error)
{
    const GstVideoMeta *meta =
        media->kind == GST_DELCORE_MEDIA_BYTES ? NULL : gst_buffer_get_video_meta(buffer);

    *frame = (GstDelcoreFrame){.buffer = buffer, .media = media};
    if (meta && meta->n_planes < count_planes(media)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's video meta has %u planes, but %s has %u", meta->n_planes,
                    delcore_format_get_name(media->video.format), count_planes(media));
        return FALSE;
    }
    if (meta && gst_delcore_buffer_has_own_map(buffer)
            ? !map_by_meta(frame, access, error)
            : !place_or_map(frame, access, device, refusal, error)) {
        gst_delcore_frame_close(frame);
        return FALSE;
    }
    if (has_negative_stride(frame))
        move_to_copy(frame, GST_DELCORE_OBSTACLE_NEGATIVE_STRIDE, access);
    else if (splits_samples(media, (guintptr)frame->frame.planes[0].data))
        move_to_copy(frame, GST_DELCORE_OBSTACLE_SPLIT_SAMPLES, access);
    return TRUE;
}

void gst_delcore_frame_add_to(const GstDelcoreFrame *frame, const GstDelcoreMedia *media,
                              DelcoreRequest *request,
                              void (*add)(DelcoreRequest *, const DelcoreFrame *))
{
    for (guint first = 0; first < (media ? count_planes(media) : 1); first += DELCORE_MAX_PLANES) {
        DelcoreFrame part = {.buffer = frame ? frame->frame.buffer : NULL};

        for (guint i = first; frame && i < MIN(first + DELCORE_MAX_PLANES, GST_VIDEO_MAX_PLANES);
             i++)
            part.planes[i - first] = frame->frame.planes[i];
        add(request, frame ? &part : NULL);
    }
}

gboolean gst_delcore_frame_copy(const GstDelcoreFrame *to, const GstDelcoreFrame *from)
{
    for (guint i = 0; i < count_planes(to->media); i++) {
        const DelcoreRect size = measure_plane(to->media, NULL, i);
        const DelcorePlane *plane = &from->frame.planes[i];

        if (plane->stride < size.width || plane->size < span_of(plane, size) + size.width)
            return FALSE;
    }
    for (guint i = 0; i < count_planes(to->media); i++)
        copy_rows(&to->frame.planes[i], &from->frame.planes[i], measure_plane(to->media, NULL, i));
    return TRUE;
}

void gst_delcore_frame_close(GstDelcoreFrame *frame)
{
    for (guint i = 0; frame->copy && frame->writes_back && i < count_planes(frame->media); i++)
        copy_rows(&frame->original.planes[i], &frame->frame.planes[i], measure_original(frame, i));
    g_clear_pointer(&frame->copy, g_free);
    while (frame->n_maps > 0) {
        const guint last = --frame->n_maps;

        if (frame->mapper)
            gst_video_meta_unmap(frame->mapper, last, &frame->maps[last]);
        else
            gst_buffer_unmap(frame->buffer, &frame->maps[last]);
    }
}

gboolean gst_delcore_buffer_has_default_layout(GstBuffer *buffer, const GstVideoInfo *info)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);

    for (guint i = 0; meta && i < meta->n_planes; i++)
        if (meta->offset[i] != info->offset[i] || meta->stride[i] != info->stride[i])
            return FALSE;
    return !gst_delcore_buffer_has_own_map(buffer);
}
