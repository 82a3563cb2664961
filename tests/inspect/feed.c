/* feed LAYOUT NAME: pushes one 64x64 NV12 frame in memfds through an element called NAME. It never
 * calls gst_deinit(), like most programs. */
#include "tests/support/element.h"

#include <gst/allocators/allocators.h>
#include <gst/video/video.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIDE 64

static void append_memfd(GstBuffer *buffer, gsize size)
{
    g_autoptr(GstAllocator) allocator = gst_fd_allocator_new();
    const int fd = memfd_create("frame", MFD_CLOEXEC);

    g_assert_cmpint(ftruncate(fd, (off_t)size), ==, 0);
    gst_buffer_append_memory(buffer,
                             gst_fd_allocator_alloc(allocator, fd, size, GST_FD_MEMORY_FLAG_NONE));
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    gst_init(NULL, NULL);

    const gint stride = g_str_equal(argv[1], "misaligned") ? SIDE + 1 : SIDE;
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0, stride * SIDE};
    gint strides[GST_VIDEO_MAX_PLANES] = {stride, stride};
    g_autoptr(GstHarness) harness =
        test_harness_new("delcorebalance invert=true",
                         "video/x-raw,format=NV12,width=64,height=64,framerate=30/1", NULL);
    GstBuffer *buffer = gst_buffer_new();

    gst_object_set_name(GST_OBJECT(harness->element), argv[2]);
    if (g_str_equal(argv[1], "several")) {
        append_memfd(buffer, offsets[1]);
        append_memfd(buffer, offsets[1] / 2);
    } else {
        append_memfd(buffer, offsets[1] * 3 / 2);
    }
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_NV12, SIDE,
                                   SIDE, 2, offsets, strides);
    return gst_harness_push(harness, buffer) != GST_FLOW_OK;
}
