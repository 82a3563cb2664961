/* GstMemory that jobs can use: allocated from the driver, or imported into it. */
#pragma once

#include <delcore/buffer.h>
#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_delcore_memory_debug);

#define GST_TYPE_DELCORE_ALLOCATOR (gst_delcore_allocator_get_type())
G_DECLARE_FINAL_TYPE(GstDelcoreAllocator, gst_delcore_allocator, GST, DELCORE_ALLOCATOR,
                     GstAllocator)

/* Gives dma-buf memory, or fd memory where the emulator has only memfds. It gives system
 * memory instead of contiguous memory that jobs may need, or once half of the process's descriptors
 * are in use. */
GstAllocator *gst_delcore_allocator_new(DelcoreDevice *device);

gboolean gst_delcore_allocator_gives_dmabufs(GstAllocator *allocator);

/* Why system memory was given, once; else NULL. */
GError *gst_delcore_allocator_take_failure(GstAllocator *allocator);

/* Whether any of these allocators has lacked room since the last call that said so. That is at most
 * twice a second. */
gboolean gst_delcore_allocators_take_shortage(void);

/* Whether @memory is system memory that was given for lack of room. */
gboolean gst_delcore_memory_is_substitute(GstMemory *memory);

/* The device's handle on @memory, which keeps it, or NULL. @error is set only when an import is
 * refused, and only the first time. */
DelcoreBuffer *gst_delcore_memory_get_buffer(GstMemory *memory, DelcoreDevice *device,
                                             GError **error);
