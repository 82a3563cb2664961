/* What can be told about memory that comes from elsewhere. Needs no lock. */
#pragma once

#include <glib.h>

/* Marks the emulator's own system memory, which counts as contiguous there. */
#define EMULATED_MEMORY_NAME "delcore-system"

gboolean delcore_fd_is_dmabuf(int fd);

/* Whether the text of /proc/self/fdinfo/N names an exporter of scattered pages. */
gboolean delcore_fdinfo_is_scattered(const char *fdinfo);

/* The number of references to a dma-buf, or -1 where the kernel does not tell. */
gint64 delcore_dmabuf_count_references(int fd);

/* Gives the size of @fd's memory and returns NULL, or says why a job must not name it. */
const char *delcore_foreign_inspect(int fd, gboolean emulated, gsize *size);
