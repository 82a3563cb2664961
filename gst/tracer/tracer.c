/* GstTracer is unstable API before GStreamer 1.18. */
#define GST_USE_UNSTABLE_API

#include "gst/tracer/tracer.h"

#include "gst/tracer/trace-file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    guint64 count, bytes;
    gint64 waiting_ns, running_ns;
} Total;

typedef struct {
    const char *reason; /* interned */
    guint64 count;
} Cause;

/* What one element has done. It outlives the element. */
typedef struct {
    guint number;
    char *name;
    Total totals[DELCORE_EVENT_COPY + 1]; /* by DelcoreEventKind */
    GArray *causes;
} Account;

typedef GstTracerClass GstDelcoreTracerClass;
typedef GstTracer GstDelcoreTracer;

GType gst_delcore_tracer_get_type(void);
G_DEFINE_TYPE(GstDelcoreTracer, gst_delcore_tracer, GST_TYPE_TRACER)

/* A process has one trace, however often GST_TRACERS names it. */
G_LOCK_DEFINE_STATIC(trace);
static GPtrArray *accounts; /* NULL unless tracing; may be tested without the lock */
static TraceFile *file;

static void account_free(gpointer data)
{
    Account *account = data;

    g_array_unref(account->causes);
    g_free(account->name);
    g_free(account);
}

/* With the bins around it, but not the pipeline. */
static char *name_element(GstObject *object)
{
    g_autoptr(GstObject) bin = gst_object_get_parent(object);
    g_autoptr(GstObject) outer = bin ? gst_object_get_parent(bin) : NULL;
    g_autofree char *name = gst_object_get_name(object);
    g_autofree char *prefix = outer ? name_element(bin) : NULL;

    return prefix ? g_strjoin("/", prefix, name, NULL) : g_steal_pointer(&name);
}

static Account *get_account(GstElement *element)
{
    const GQuark quark = g_quark_from_static_string("gst-delcore-account");
    Account *account = g_object_get_qdata(G_OBJECT(element), quark);

    if (!account) {
        g_autofree char *name = name_element(GST_OBJECT(element));

        account = g_new(Account, 1);
        *account = (Account){accounts->len, g_utf8_make_valid(name, -1),
                             .causes = g_array_new(FALSE, FALSE, sizeof(Cause))};
        g_ptr_array_add(accounts, account);
        g_object_set_qdata(G_OBJECT(element), quark, account);
    }
    return account;
}

static void count_cause(GArray *causes, const char *reason)
{
    const Cause fresh = {g_intern_string(reason), 0};
    guint i = 0;

    while (i < causes->len && g_array_index(causes, Cause, i).reason != fresh.reason)
        i++;
    if (i == causes->len)
        g_array_append_val(causes, fresh);
    g_array_index(causes, Cause, i).count++;
}

void gst_delcore_tracer_record(GstElement *element, const DelcoreEvent *event)
{
    if (!g_atomic_pointer_get(&accounts))
        return;
    G_LOCK(trace);
    if (accounts) {
        Account *account = get_account(element);
        Total *total = &account->totals[event->kind];

        total->count++;
        total->bytes += event->bytes;
        total->waiting_ns += event->start_ns - event->asked_ns;
        total->running_ns += event->end_ns - event->start_ns;
        if (event->kind == DELCORE_EVENT_COPY)
            count_cause(account->causes, event->what);
        if (file)
            trace_file_add(file, account->number, account->name, event);
    }
    G_UNLOCK(trace);
}

static double in_ms(gint64 ns)
{
    return (double)ns / GST_MSECOND;
}

static void print_summary(void)
{
    g_printerr("%8s %9s %9s %9s %9s %9s %7s %9s  element\n", "jobs", "wait ms", "run ms", "SDMA MB",
               "cpu runs", "cpu ms", "copies", "copy ms");
    for (guint i = 0; i < accounts->len; i++) {
        const Account *account = accounts->pdata[i];
        const Total *jobs = &account->totals[DELCORE_EVENT_JOB];
        const Total *cpu = &account->totals[DELCORE_EVENT_CPU];
        const Total *copies = &account->totals[DELCORE_EVENT_COPY];

        g_printerr("%8" G_GUINT64_FORMAT " %9.1f %9.1f %9.1f %9" G_GUINT64_FORMAT
                   " %9.1f %7" G_GUINT64_FORMAT " %9.1f  %s\n",
                   jobs->count, in_ms(jobs->waiting_ns), in_ms(jobs->running_ns),
                   (double)jobs->bytes / 1e6, cpu->count, in_ms(cpu->running_ns), copies->count,
                   in_ms(copies->running_ns), account->name);
    }
    for (guint i = 0; i < accounts->len; i++) {
        const Account *account = accounts->pdata[i];

        for (guint k = 0; k < account->causes->len; k++) {
            const Cause *cause = &g_array_index(account->causes, Cause, k);

            g_printerr("%s made %" G_GUINT64_FORMAT " %s: %s\n", account->name, cause->count,
                       cause->count == 1 ? "copy" : "copies", cause->reason);
        }
    }
}

/* At gst_deinit() or, since many programs never call that, at exit. */
static void end_trace(void)
{
    G_LOCK(trace);
    if (accounts) {
        if (accounts->len > 0)
            print_summary();
        else
            g_printerr("delcore tracer: no delcore element has worked on a buffer\n");
        g_ptr_array_unref(accounts);
        g_atomic_pointer_set(&accounts, NULL);
    }
    g_clear_pointer(&file, trace_file_close);
    G_UNLOCK(trace);
}

static TraceFile *open_file(const char *params)
{
    g_autofree char *text = g_strconcat("delcore,", params, NULL);
    g_autoptr(GstStructure) structure = gst_structure_from_string(text, NULL);
    const char *path = structure ? gst_structure_get_string(structure, "file") : NULL;

    if (path && gst_structure_n_fields(structure) == 1)
        return trace_file_open(path);
    g_printerr("delcore tracer: it takes file=PATH or file=\"PATH\", not %s\n", params);
    return NULL;
}

static void flush_file(G_GNUC_UNUSED GstTracer *self, G_GNUC_UNUSED GstClockTime time,
                       G_GNUC_UNUSED GstElement *element, G_GNUC_UNUSED GstStateChange transition,
                       G_GNUC_UNUSED GstStateChangeReturn result)
{
    G_LOCK(trace);
    if (file)
        trace_file_flush(file);
    G_UNLOCK(trace);
}

static void constructed(GObject *object)
{
    g_autofree char *params = NULL;

    G_OBJECT_CLASS(gst_delcore_tracer_parent_class)->constructed(object);
    g_object_get(object, "params", &params, NULL);
    G_LOCK(trace);
    if (!accounts) {
        g_atomic_pointer_set(&accounts, g_ptr_array_new_with_free_func(account_free));
        atexit(end_trace);
    }
    if (!file && params && *params)
        file = open_file(params);
    G_UNLOCK(trace);
    /* A hook is also what keeps a tracer alive. */
    gst_tracing_register_hook(GST_TRACER(object), "element-change-state-post",
                              G_CALLBACK(flush_file));
}

static void finalize(GObject *object)
{
    end_trace();
    G_OBJECT_CLASS(gst_delcore_tracer_parent_class)->finalize(object);
}

static void gst_delcore_tracer_class_init(GstDelcoreTracerClass *klass)
{
    G_OBJECT_CLASS(klass)->constructed = constructed;
    G_OBJECT_CLASS(klass)->finalize = finalize;
}

static void gst_delcore_tracer_init(G_GNUC_UNUSED GstDelcoreTracer *self)
{
}

static gboolean is_asked_for(void)
{
    const char *tracers = g_getenv("GST_TRACERS");
    g_autofree char *start = NULL;
    gsize size = 0;

    /* Newer plugin scanners unset the variable, but were started with it. */
    if (!tracers && g_file_get_contents("/proc/self/environ", &start, &size, NULL))
        for (const char *entry = start; entry < start + size; entry += strlen(entry) + 1)
            if (g_str_has_prefix(entry, "GST_TRACERS="))
                tracers = entry;
    return tracers && strstr(tracers, "delcore");
}

/* Only when it is asked for: a feature hides the plugin of the same name from gst-inspect-1.0. */
gboolean gst_delcore_tracer_register(GstPlugin *plugin)
{
    gst_plugin_add_dependency_simple(plugin, "GST_TRACERS", NULL, NULL,
                                     GST_PLUGIN_DEPENDENCY_FLAG_NONE);
    if (!is_asked_for())
        return TRUE;
    return gst_tracer_register(plugin, "delcore", gst_delcore_tracer_get_type());
}
