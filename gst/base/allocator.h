/* GstMemory that jobs can use: allocated from the driver, or imported into it. */
#pragma once

#include <delcore/buffer.h>
#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_delcore_memory_debug);

#define GST_TYPE_DELCORE_ALLOCATOR (gst_delcore_allocator_get_type())
G_DECLARE_FINAL_TYPE(GstDelcoreAllocator, gst_delcore_allocator, GST, DELCORE_ALLOCATOR,
                     GstAllocator)

/* Gives dma-buf memory, or fd memory where the emulator has only memfds. When the device has no
 * room it gives system memory. */
GstAllocator *gst_delcore_allocator_new(DelcoreDevice *device);

gboolean gst_delcore_allocator_gives_dmabufs(GstAllocator *allocator);

/* Why system memory was given, once; else NULL. */
GError *gst_delcore_allocator_take_failure(GstAllocator *allocator);

/* Whether @memory is system memory that was given for lack of room. */
gboolean gst_delcore_memory_is_substitute(GstMemory *memory);

/* The device's handle on @memory, which keeps it, or NULL. @error is set only when an import is
 * refused, and only the first time. */
DelcoreBuffer *gst_delcore_memory_get_buffer(GstMemory *memory, DelcoreDevice *device,
                                             GError **error);
