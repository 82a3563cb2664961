/* A trace in Chrome's JSON array format, written as it happens. */
#pragma once

#include <delcore/stream.h>

typedef struct TraceFile TraceFile;

/* These two say on standard error why they fail. */
TraceFile *trace_file_open(const char *path);
void trace_file_close(TraceFile *file);

void trace_file_flush(TraceFile *file);

/* Elements are numbered from 0, in the order of their first events. */
void trace_file_add(TraceFile *file, guint element, const char *element_name,
                    const DelcoreEvent *event);
