/* The emulated engine's bulk copy. Needs no lock. */
#pragma once

#include <glib.h>

typedef struct {
    guint8 *destination;
    const guint8 *source;
    gsize destination_stride, source_stride;
    gsize row_bytes, rows;
} RowCopy;

/* The areas must not overlap. @bypass_cache suits a destination that is too large to stay in it. */
void delcore_copy_rows(RowCopy copy, gboolean bypass_cache);
