/* Buffers: XYRAM, contiguous system memory, and imports. */
#pragma once

#include "libdelcore/driver/object.h"

#include <linux/delcore30m.h>

#define XYRAM_BASE 0x3A400000u
#define XYRAM_CORE_SIZE 0x20000u

typedef enum {
    MEMORY_XYRAM,
    MEMORY_SYSTEM,
    MEMORY_IMPORTED,
} MemoryKind;

typedef struct {
    Object object;
    MemoryKind kind;
    guint8 *data;
    gsize size;
    gboolean writable;
    /* XYRAM only. */
    guint32 bus_address;
    /* For a true dma-buf, how many of its references are the driver's; else 0. */
    gint64 own_references;
} Memory;

extern const ObjectClass delcore_memory_class;

int delcore_memory_allocate(struct delcore30m_buffer *request);
/* Gives a new reference to the memory behind @fd, importing it if need be. */
int delcore_memory_acquire(int fd, Memory **memory);
/* Has jobs count towards fault=import again, until delcore_driver_admit_import() is next used. */
void delcore_memory_forget_admissions(void);
