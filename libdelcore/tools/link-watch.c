/* `delcore link watch`. */
#include "libdelcore/tools/link-metrics.h"
#include "libdelcore/tools/link-print.h"
#include "libdelcore/tools/link.h"

#include <glib-unix.h>
#include <stdio.h>

#define MIN_INTERVAL 0.001
#define MAX_SECONDS 86400
#define EVENT_VERSION 1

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

static void print_event_text(const DelcoreLinkEvent *event, const char *time)
{
    const DelcoreLink *link = event->link;

    printf("%s  %-9s  %-8s  %s: %s\n", time, delcore_link_event_type_name(event->type),
           verdict_name(link->verdict), link->name, event->message);
    if (event->type <= DELCORE_LINK_EVENT_VANISHED && link->verdict != DELCORE_LINK_HEALTHY)
        link_print_advice(link);
}

static void print_event_json(const DelcoreLinkEvent *event, const char *time)
{
    g_autoptr(JsonBuilder) builder = json_builder_new();

    json_builder_begin_object(builder);
    json_builder_add_int_value(json_builder_set_member_name(builder, "version"), EVENT_VERSION);
    command_add_json_text(builder, "time", time);
    command_add_json_text(builder, "event", delcore_link_event_type_name(event->type));
    command_add_json_text(builder, "verdict", verdict_name(event->link->verdict));
    command_add_json_text(builder, "previous", verdict_name(event->previous));
    command_add_json_text(builder, "message", event->message);
    if (event->counter) {
        command_add_json_text(builder, "counter", event->counter->name);
        json_builder_add_double_value(json_builder_set_member_name(builder, "rate"),
                                      event->counter->rate);
    }
    link_build_json(json_builder_set_member_name(builder, "link"), event->link);
    json_builder_end_object(builder);

    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    g_autofree char *line = json_to_string(root, FALSE);
    puts(line);
}

static void print_events(const Watch *watch, const GPtrArray *events)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *seconds = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *time =
        g_strdup_printf("%s.%03dZ", seconds, g_date_time_get_microsecond(now) / 1000);

    if (watch->samples == 1 && !events->len)
        command_fail(0, "no PCIe or InfiniBand link found so far");
    for (guint i = 0; i < events->len; i++)
        (watch->format == FORMAT_JSON ? print_event_json : print_event_text)(events->pdata[i],
                                                                             time);
}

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
    if (watch->format != FORMAT_PROMETHEUS)
        print_events(watch, events);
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
