/* Memory that jobs and SDMA can reach. */
#ifndef DELCORE_BUFFER_H
#define DELCORE_BUFFER_H

#include <delcore/device.h>

G_BEGIN_DECLS

/** Where a buffer lies. */
typedef enum {
    DELCORE_MEMORY_XYRAM,  /**< a core's own memory: 31 pages of 4096 bytes */
    DELCORE_MEMORY_SYSTEM, /**< contiguous DDR */
} DelcoreMemoryType;

/** A handle on a buffer. The memory lives on while a job or a copy of the descriptor holds it. */
typedef struct DelcoreBuffer DelcoreBuffer;

/** Allocates @size bytes, rounded up to 4096. @core matters only for XYRAM. */
DELCORE_API DelcoreBuffer *delcore_buffer_new(DelcoreDevice *device, DelcoreMemoryType type,
                                              guint core, gsize size, GError **error);

/**
 * Allocates contiguous memory only if @reserve bytes more are left beside it: for a pool, which can
 * do without, where a job cannot. The driver does not tell what is left, so this takes the reserve
 * for a moment, during which the process's other allocations wait.
 */
DELCORE_API DelcoreBuffer *delcore_buffer_new_leaving(DelcoreDevice *device, gsize size,
                                                      gsize reserve, GError **error);

/**
 * Duplicates @fd, a contiguous dma-buf or, on the emulator, a memfd. Anything else is
 * DELCORE_ERROR_IMPORT, but before Linux 5.3 a scattered dma-buf cannot be told apart.
 */
DELCORE_API DelcoreBuffer *delcore_buffer_import(DelcoreDevice *device, int fd, GError **error);

/** Adds a reference and returns @buffer. */
DELCORE_API DelcoreBuffer *delcore_buffer_ref(DelcoreBuffer *buffer);

/** Drops a reference. Accepts NULL. */
DELCORE_API void delcore_buffer_unref(DelcoreBuffer *buffer);

/** Returns the buffer's device, without a new reference. */
DELCORE_API DelcoreDevice *delcore_buffer_get_device(const DelcoreBuffer *buffer);

/** Returns the descriptor, which stays the buffer's: dup it to export the memory. */
DELCORE_API int delcore_buffer_get_fd(const DelcoreBuffer *buffer);

/** Returns the size in bytes. */
DELCORE_API gsize delcore_buffer_get_size(const DelcoreBuffer *buffer);

/** Whether the descriptor is a true dma-buf, and not one of the emulator's memfds. */
DELCORE_API gboolean delcore_buffer_is_dmabuf(const DelcoreBuffer *buffer);

/** Returns the memory, which is mapped once and until the buffer dies. */
DELCORE_API void *delcore_buffer_map(DelcoreBuffer *buffer, GError **error);

/** Tells a dma-buf's exporter that the CPU is about to touch it, where the kernel has the call. */
DELCORE_API void delcore_buffer_begin_access(DelcoreBuffer *buffer);

/** Ends what delcore_buffer_begin_access() began. */
DELCORE_API void delcore_buffer_end_access(DelcoreBuffer *buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreBuffer, delcore_buffer_unref)

G_END_DECLS

#endif
