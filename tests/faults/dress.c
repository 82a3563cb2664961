#include "tests/faults/dress.h"

#include "tests/faults/source.h"

#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum {
    PLAIN,
    MEMFD, /* stands in for another device's dma-buf */
    UNIMPORTABLE,
} Kind;

static GstMemory *new_memory(Kind kind, gsize offset, gsize size)
{
    g_autoptr(GstAllocator) allocator = gst_dmabuf_allocator_new();
    const gsize total = GST_ROUND_UP_4(offset + size);
    GstMemory *memory;
    GstMapInfo map;

    if (kind == PLAIN) {
        memory = gst_allocator_alloc(NULL, total, NULL);
    } else {
        const int fd = kind == MEMFD ? memfd_create("frame", MFD_CLOEXEC)
                                     : open("/dev/zero", O_RDWR | O_CLOEXEC);

        g_assert_true(fd >= 0 && (kind != MEMFD || ftruncate(fd, (off_t)total) == 0));
        memory = gst_fd_allocator_alloc(allocator, fd, total, GST_FD_MEMORY_FLAG_KEEP_MAPPED);
    }
    g_assert_true(gst_memory_map(memory, &map, GST_MAP_READWRITE));
    memset(map.data, TEST_POISON, map.size);
    gst_memory_unmap(memory, &map);
    gst_memory_resize(memory, (gssize)offset, size);
    return memory;
}

/* Takes @old. */
static GstBuffer *replace(GstBuffer *old, GstBuffer *buffer)
{
    gst_buffer_copy_into(buffer, old, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    gst_buffer_unref(old);
    return buffer;
}

static GstBuffer *move(GstBuffer *old, Kind kind, gsize offset, guint n_memories)
{
    GstBuffer *buffer = gst_buffer_new();
    GstMapInfo map;

    g_assert_true(gst_buffer_map(old, &map, GST_MAP_READ));
    for (guint i = 0; i < n_memories; i++) {
        const gsize start = i ? map.size / 2 + 4 : 0;
        const gsize end = i + 1 < n_memories ? map.size / 2 + 4 : map.size;

        gst_buffer_append_memory(buffer, new_memory(kind, offset, end - start));
    }
    gst_buffer_fill(buffer, 0, map.data, map.size);
    gst_buffer_unmap(old, &map);
    return replace(old, buffer);
}

static GstBuffer *pad(GstBuffer *old, const GstVideoInfo *layout, Kind kind, gboolean splits)
{
    const guint n_planes = GST_VIDEO_INFO_N_PLANES(layout);
    GstBuffer *buffer = gst_buffer_new();
    gsize offsets[GST_VIDEO_MAX_PLANES + 1] = {0};
    gint strides[GST_VIDEO_MAX_PLANES] = {0}, row_bytes, rows;
    GstMapInfo map;

    for (guint i = 0; i < n_planes; i++) {
        layout_measure_plane(layout, i, &row_bytes, &rows);
        strides[i] = GST_ROUND_UP_N(row_bytes, 256);
        offsets[i + 1] = offsets[i] + (gsize)strides[i] * GST_ROUND_UP_16(rows);
        if (splits)
            gst_buffer_append_memory(buffer, new_memory(kind, 64, offsets[i + 1] - offsets[i]));
    }
    if (!splits)
        gst_buffer_append_memory(buffer, new_memory(kind, 0, offsets[n_planes]));
    g_assert_true(gst_buffer_map(old, &map, GST_MAP_READ));
    for (guint i = 0; i < n_planes; i++) {
        layout_measure_plane(layout, i, &row_bytes, &rows);
        for (gsize y = 0; y < (gsize)rows; y++)
            gst_buffer_fill(buffer, offsets[i] + y * strides[i],
                            map.data + layout->offset[i] + y * layout->stride[i], row_bytes);
    }
    gst_buffer_unmap(old, &map);
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(layout),
                                   layout->width, layout->height, n_planes, offsets, strides);
    return replace(old, buffer);
}

GstBuffer *dress_padded(GstBuffer *buffer, const GstVideoInfo *layout)
{
    return pad(buffer, layout, PLAIN, FALSE);
}

GstBuffer *dress_padded_in_descriptor(GstBuffer *buffer, const GstVideoInfo *layout)
{
    return pad(buffer, layout, MEMFD, FALSE);
}

GstBuffer *dress_in_planes(GstBuffer *buffer, const GstVideoInfo *layout)
{
    return pad(buffer, layout, MEMFD, TRUE);
}

GstBuffer *dress_in_plain_memory(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, PLAIN, 0, 1);
}

GstBuffer *dress_in_descriptor(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, MEMFD, 0, 1);
}

GstBuffer *dress_with_offset(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, MEMFD, 4100, 1);
}

GstBuffer *dress_misaligned(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, MEMFD, 2, 1);
}

GstBuffer *dress_unimportable(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, UNIMPORTABLE, 0, 1);
}

GstBuffer *dress_in_halves(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, MEMFD, 0, 2);
}

GstBuffer *dress_at_odd_address(GstBuffer *buffer, G_GNUC_UNUSED const GstVideoInfo *layout)
{
    return move(buffer, GST_BUFFER_PTS(buffer) / FRAME_DURATION % 2 ? MEMFD : PLAIN, 57, 1);
}

/* Takes @old, and puts its rows at @offsets and @strides in @size bytes of poison. */
static GstBuffer *lay_out(GstBuffer *old, const GstVideoInfo *layout, gsize size,
                          const gsize *offsets, const gint *strides)
{
    GstBuffer *buffer = gst_buffer_new();
    gint row_bytes, rows;
    GstMapInfo map;

    gst_buffer_append_memory(buffer, new_memory(MEMFD, 0, size));
    g_assert_true(gst_buffer_map(old, &map, GST_MAP_READ));
    for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES(layout); i++) {
        layout_measure_plane(layout, i, &row_bytes, &rows);
        for (gssize y = 0; y < rows; y++)
            gst_buffer_fill(buffer, offsets[i] + y * strides[i],
                            map.data + layout->offset[i] + y * layout->stride[i], row_bytes);
    }
    gst_buffer_unmap(old, &map);
    return replace(old, buffer);
}

static GstVideoMeta *describe(GstBuffer *buffer, const GstVideoInfo *layout)
{
    GstVideoInfo copy = *layout;

    return gst_buffer_add_video_meta_full(
        buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(layout), layout->width,
        layout->height, GST_VIDEO_INFO_N_PLANES(layout), copy.offset, copy.stride);
}

GstBuffer *dress_cropped(GstBuffer *buffer, const GstVideoInfo *layout)
{
    const gint left = 18 + 2 * (gint)(GST_BUFFER_PTS(buffer) / FRAME_DURATION / 2 % 2), top = 6;
    const GstVideoRegionOfInterestMeta *old = gst_buffer_get_video_region_of_interest_meta(buffer);
    const GstVideoRegionOfInterestMeta region = old ? *old : (GstVideoRegionOfInterestMeta){.w = 0};
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
    GstVideoInfo whole, corner;

    gst_video_info_set_format(&whole, GST_VIDEO_INFO_FORMAT(layout), layout->width + 40,
                              layout->height + 10);
    gst_video_info_set_format(&corner, GST_VIDEO_INFO_FORMAT(layout), left, top);
    for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES(layout); i++) {
        gint bytes, rows;

        layout_measure_plane(&corner, i, &bytes, &rows);
        offsets[i] = whole.offset[i] + (gsize)rows * whole.stride[i] + bytes;
    }
    buffer = lay_out(buffer, layout, whole.size, offsets, whole.stride);
    describe(buffer, &whole);

    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);

    crop->x = left;
    crop->y = top;
    crop->width = layout->width;
    crop->height = layout->height;
    if (region.w > 0)
        gst_buffer_add_video_region_of_interest_meta_id(buffer, region.roi_type, region.x + left,
                                                        region.y + top, region.w, region.h);
    return buffer;
}

GstBuffer *dress_bottom_up(GstBuffer *buffer, const GstVideoInfo *layout)
{
    GstVideoInfo flipped = *layout;

    for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES(layout); i++) {
        gint bytes, rows;

        layout_measure_plane(layout, i, &bytes, &rows);
        flipped.offset[i] += (gsize)(rows - 1) * layout->stride[i];
        flipped.stride[i] = -layout->stride[i];
    }
    buffer = lay_out(buffer, layout, layout->size, flipped.offset, flipped.stride);
    describe(buffer, &flipped);
    return buffer;
}

/* The pixels go with the memory, which copies of the buffer share. */
static GQuark pixels_quark(void)
{
    return g_quark_from_static_string("pixels");
}

static gboolean map_copy(GstVideoMeta *meta, guint plane, GstMapInfo *map, gpointer *data,
                         gint *stride, G_GNUC_UNUSED GstMapFlags flags)
{
    GstBuffer *pixels = gst_mini_object_get_qdata(
        GST_MINI_OBJECT(gst_buffer_peek_memory(meta->buffer, 0)), pixels_quark());

    gst_buffer_extract_dup(pixels, meta->offset[plane], gst_buffer_get_size(pixels), data,
                           &map->size);
    map->data = *data;
    *stride = meta->stride[plane];
    return TRUE;
}

static gboolean unmap_copy(G_GNUC_UNUSED GstVideoMeta *meta, G_GNUC_UNUSED guint plane,
                           GstMapInfo *map)
{
    g_free(map->data);
    return TRUE;
}

GstBuffer *dress_with_own_map(GstBuffer *buffer, const GstVideoInfo *layout)
{
    GstMemory *memory = new_memory(MEMFD, 0, layout->size);
    GstBuffer *old = dress_in_plain_memory(buffer, layout);

    buffer = gst_buffer_new();
    gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), pixels_quark(), gst_buffer_ref(old),
                              (GDestroyNotify)gst_buffer_unref);
    gst_buffer_append_memory(buffer, memory);

    GstVideoMeta *meta = describe(buffer, layout);

    meta->map = map_copy;
    meta->unmap = unmap_copy;
    return replace(old, buffer);
}
