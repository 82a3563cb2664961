/* What a DSP cannot run, found in the compiler's reports. Each appends sentences to @faults. */
#pragma once

#include <glib.h>

/* @listing is from `nm -P`. */
void kernel_check_symbols(const char *listing, GPtrArray *faults);

/* @graph is from GCC's -fcallgraph-info=su. Returns the bytes of stack that the kernel needs.
 * What keeps it only from the DSP itself goes to @obstacles. */
guint64 kernel_check_stack(const char *graph, GPtrArray *faults, GPtrArray *obstacles);

/* Finds constant data that the code in @assembly reads, which may be GCC's or clang's. */
void kernel_check_constants(const char *assembly, GPtrArray *obstacles);
