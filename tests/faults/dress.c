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
