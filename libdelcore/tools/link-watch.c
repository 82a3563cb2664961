/* `delcore link watch`. */
#include "libdelcore/tools/command.h"
#include "libdelcore/tools/link.h"
#include "link/print/events.h"
#include "link/print/metrics.h"

#include <glib-unix.h>
#include <stdio.h>

#define MIN_INTERVAL 0.001
#define MAX_SECONDS 86400

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_PROMETHEUS,
    FORMATS,
} Format;

typedef struct {
    DelcoreLinkMonitor *monitor;
    Format format;
    const char *output;
    gint count, samples;
    gboolean finished;
    int status;
} Watch;

/* The file is replaced whole, so that a collector never reads half of it. */
static void write_metrics(Watch *watch)
{
    g_autofree char *text = link_metrics(watch->monitor, g_get_real_time());
    g_autoptr(GError) error = NULL;

    if (!watch->output)
        fputs(text, stdout);
    else if (!g_file_set_contents(watch->output, text, -1, &error))
        watch->status = command_fail(LINK_STATUS_ERROR, "%s", error->message);
}

static gboolean sample(gpointer data)
{
    Watch *watch = data;

    if (watch->finished)
        return G_SOURCE_CONTINUE;
    const GPtrArray *events = delcore_link_monitor_sample(watch->monitor, g_get_monotonic_time());
    watch->samples += watch->samples < G_MAXINT;
    watch->finished = watch->samples == watch->count;
    if (watch->format != FORMAT_PROMETHEUS && watch->samples == 1 && !events->len)
        command_fail(0, "no PCIe or InfiniBand link found so far");
    else if (watch->format != FORMAT_PROMETHEUS)
        link_print_events(events, watch->format == FORMAT_JSON);
    else if (watch->output || watch->finished)
        write_metrics(watch);
    watch->status = link_finish_output(watch->status);
    return G_SOURCE_CONTINUE;
}

static gboolean stop(gpointer data)
{
    ((Watch *)data)->finished = TRUE;
    return G_SOURCE_CONTINUE;
}

static int run(Watch *watch, gdouble interval)
{
    const guint sources[] = {g_timeout_add((guint)(interval * 1000), sample, watch),
                             g_unix_signal_add(SIGINT, stop, watch),
                             g_unix_signal_add(SIGTERM, stop, watch)};

    sample(watch);
    while (!watch->finished && !watch->status)
        g_main_context_iteration(NULL, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return watch->status;
}

static Format format_from_name(const char *name)
{
    static const char *const names[] = {"text", "json", "prometheus"};
    Format format = FORMAT_TEXT;

    while (name && format < FORMATS && !g_str_equal(name, names[format]))
        format++;
    return format;
}

int link_watch_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("- follow this machine's links");
    g_autofree char *root = NULL, *links = NULL, *format = NULL, *output = NULL;
    gdouble interval = 1, polling_limit = (gdouble)DELCORE_LINK_POLLING_LIMIT / G_TIME_SPAN_SECOND;
    g_autoptr(GError) error = NULL;
    Watch watch = {0};
    const GOptionEntry entries[] = {
        {"root", 0, 0, G_OPTION_ARG_FILENAME, &root, "Read DIR/sys instead of /sys", "DIR"},
        {"links", 0, 0, G_OPTION_ARG_STRING, &links, "Follow only these, such as 01:00.0,mlx5_*",
         "LIST"},
        {"interval", 0, 0, G_OPTION_ARG_DOUBLE, &interval, "Time between samples (default: 1)",
         "SECONDS"},
        {"count", 0, 0, G_OPTION_ARG_INT, &watch.count, "Stop after N samples (default: never)",
         "N"},
        {"polling-limit", 0, 0, G_OPTION_ARG_DOUBLE, &polling_limit,
         "How long a link may train before it counts as down (default: 5)", "SECONDS"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default), json or prometheus",
         "FORMAT"},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &output,
         "Keep the metrics in FILE; without it they are printed once", "FILE"},
        {NULL},
    };

    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return command_fail(LINK_STATUS_ERROR, "%s", error->message);
    watch.format = format_from_name(format);
    watch.output = output;
    if (argc > 1)
        return command_fail(LINK_STATUS_ERROR, "unexpected argument \"%s\"", argv[1]);
    if (watch.format == FORMATS)
        return command_fail(LINK_STATUS_ERROR, "no format \"%s\": use text, json or prometheus",
                            format);
    if (!(interval >= MIN_INTERVAL && interval <= MAX_SECONDS))
        return command_fail(LINK_STATUS_ERROR, "--interval must be from %g to %d seconds",
                            MIN_INTERVAL, MAX_SECONDS);
    if (!(polling_limit >= 0 && polling_limit <= MAX_SECONDS))
        return command_fail(LINK_STATUS_ERROR, "--polling-limit must be from 0 to %d seconds",
                            MAX_SECONDS);
    if (watch.count < 0)
        return command_fail(LINK_STATUS_ERROR, "--count cannot be negative");
    if (output && watch.format != FORMAT_PROMETHEUS)
        return command_fail(LINK_STATUS_ERROR, "--output goes with --format=prometheus");
    /* One set of metrics after another would be no valid set. */
    if (watch.format == FORMAT_PROMETHEUS && !output && !watch.count)
        watch.count = 1;

    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(root, links, &error);
    if (!monitor)
        return command_fail(LINK_STATUS_ERROR, "%s", error->message);
    delcore_link_monitor_set_polling_limit(monitor,
                                           (GTimeSpan)(polling_limit * G_TIME_SPAN_SECOND));
    watch.monitor = monitor;
    return run(&watch, interval);
}
