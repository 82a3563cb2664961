/* True dma-bufs for the emulator's system memory, where the host has a way to make them. */
#pragma once

#include <glib.h>

/* A close-on-exec dma-buf whose references can be counted, or -1. Needs no lock. */
int delcore_dmabuf_new(gsize size);

/* Whether that works, as first found. */
gboolean delcore_dmabuf_is_available(void);
