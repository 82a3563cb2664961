#include "gst/tracer/trace-file.h"

#include <errno.h>
#include <stdio.h>

#define TRACE_VERSION 1

/* The format knows processes and their threads; here they are groups and their lanes. */
typedef enum {
    GROUP_CORES = 1,
    GROUP_CHANNELS,
    GROUP_ELEMENTS,
} Group;

struct TraceFile {
    char *path;
    FILE *stream;
    gint64 origin_ns;
    GHashTable *lane_ends; /* by thread number: when the last slice ended */
};

typedef struct {
    Group group;
    guint lane;
    const char *name;
    gint64 start_ns, end_ns;
    guint64 bytes;
} Slice;

static void write_string(FILE *stream, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    fputc('"', stream);
    for (const guchar *c = (const guchar *)valid; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(stream, "\\u%04x", *c);
        else
            fputc(*c, stream);
    }
    fputc('"', stream);
}

static void write_name(const TraceFile *file, const char *kind, Group group, guint tid,
                       const char *name)
{
    fprintf(file->stream,
            ",\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":", kind,
            group, tid);
    write_string(file->stream, name);
    fputs("}}", file->stream);
}

static void complain(const char *path)
{
    g_printerr("delcore tracer: cannot write %s: %s\n", path, g_strerror(errno));
}

TraceFile *trace_file_open(const char *path)
{
    FILE *stream = fopen(path, "we");

    if (!stream) {
        complain(path);
        return NULL;
    }

    TraceFile *file = g_new(TraceFile, 1);

    *file = (TraceFile){g_strdup(path), stream, g_get_monotonic_time() * 1000,
                        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    fprintf(stream,
            "[{\"ph\":\"M\",\"name\":\"delcore_trace\",\"pid\":%u,\"tid\":0,"
            "\"args\":{\"version\":%d}}",
            GROUP_CORES, TRACE_VERSION);
    write_name(file, "process_name", GROUP_CORES, 0, "DSP");
    write_name(file, "process_name", GROUP_CHANNELS, 0, "SDMA");
    write_name(file, "process_name", GROUP_ELEMENTS, 0, "Elements");
    return file;
}

void trace_file_close(TraceFile *file)
{
    const gboolean written = fputs("]\n", file->stream) >= 0 && !ferror(file->stream);

    if (fclose(file->stream) != 0 || !written)
        complain(file->path);
    g_hash_table_unref(file->lane_ends);
    g_free(file->path);
    g_free(file);
}

void trace_file_flush(TraceFile *file)
{
    fflush(file->stream);
}

static void write_slice(const TraceFile *file, Slice slice, const char *element_name,
                        const DelcoreEvent *event)
{
    /* Viewers want thread numbers to differ across processes too. */
    const guint tid = (slice.lane + 1) * 10 + slice.group;
    gint64 *lane_end = g_hash_table_lookup(file->lane_ends, GUINT_TO_POINTER(tid));

    if (!lane_end) {
        g_autofree char *numbered =
            g_strdup_printf("%s %u", slice.group == GROUP_CORES ? "core" : "channel", slice.lane);

        write_name(file, "thread_name", slice.group, tid,
                   slice.group == GROUP_ELEMENTS ? element_name : numbered);
        lane_end = g_new0(gint64, 1);
        g_hash_table_insert(file->lane_ends, GUINT_TO_POINTER(tid), lane_end);
    }
    /* A frame's jobs wait side by side, and viewers may drop slices that overlap. */
    if (slice.end_ns < *lane_end)
        return;
    slice.start_ns = MAX(slice.start_ns, *lane_end);
    *lane_end = slice.end_ns;
    fprintf(file->stream,
            ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":%" G_GINT64_FORMAT
            ",\"dur\":%" G_GINT64_FORMAT ",\"name\":",
            slice.group, tid, (slice.start_ns - file->origin_ns) / 1000,
            (slice.end_ns - slice.start_ns) / 1000);
    write_string(file->stream, slice.name);
    fprintf(file->stream, ",\"args\":{\"bytes\":%" G_GUINT64_FORMAT ",\"%s\":", slice.bytes,
            event->kind == DELCORE_EVENT_COPY ? "reason" : "kernel");
    write_string(file->stream, event->what);
    if (event->kind == DELCORE_EVENT_JOB)
        fprintf(file->stream, ",\"core\":%u,\"wait_us\":%" G_GINT64_FORMAT, event->core,
                (event->start_ns - event->asked_ns) / 1000);
    fputs("}}", file->stream);
}

void trace_file_add(TraceFile *file, guint element, const char *element_name,
                    const DelcoreEvent *event)
{
    const gint64 start = event->start_ns, end = event->end_ns;

    if (event->kind != DELCORE_EVENT_JOB) {
        const char *name = event->kind == DELCORE_EVENT_COPY ? "copy" : "cpu";

        write_slice(file, (Slice){GROUP_ELEMENTS, element, name, start, end, event->bytes},
                    element_name, event);
        return;
    }
    write_slice(file, (Slice){GROUP_ELEMENTS, element, "wait", event->asked_ns, start, 0},
                element_name, event);
    write_slice(file, (Slice){GROUP_CORES, event->core, element_name, start, end, event->bytes},
                element_name, event);
    for (guint i = 0; i < event->n_channels; i++)
        if (event->channel_bytes[i] > 0)
            write_slice(file,
                        (Slice){GROUP_CHANNELS, event->channels[i], element_name, start, end,
                                event->channel_bytes[i]},
                        element_name, event);
}
