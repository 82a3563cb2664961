#include "link/print/metrics.h"

#include "link/print/findings.h"

typedef enum {
    MEASURE_VERDICT,
    MEASURE_LANES,
    MEASURE_EXPECTED_LANES,
    MEASURE_CAPACITY,
    MEASURE_FLAPS,
    MEASURE_COUNT,
    MEASURE_SATURATED,
} Measure;

typedef struct {
    const char *name, *type, *help;
} Family;

static const Family families[] = {
    [MEASURE_VERDICT] = {"verdict", "gauge", "0 healthy, 1 degraded, 2 down, 3 unknown."},
    [MEASURE_LANES] = {"lanes", "gauge", "Lanes in use; 0 if down or unknown."},
    [MEASURE_EXPECTED_LANES] = {"expected_lanes", "gauge", "Lanes that the known ends allow."},
    [MEASURE_CAPACITY] = {"capacity_bytes_per_second", "gauge",
                          "What the link carries each way, after line coding."},
    [MEASURE_FLAPS] = {"flaps_total", "counter", "Times it went down and came back while watched."},
    [MEASURE_COUNT] = {"events_total", "counter", "A hardware counter, named as in sysfs."},
    [MEASURE_SATURATED] = {"saturated", "gauge", "1 if the hardware counter can count no further."},
};

static void add_heading(GString *text, const Family *family)
{
    g_string_append_printf(text, "# HELP delcore_link_%s %s\n# TYPE delcore_link_%s %s\n",
                           family->name, family->help, family->name, family->type);
}

/* Names have no control characters, which leaves two to escape. */
static void add_label(GString *text, const char *name, const char *value)
{
    g_string_append_printf(text, "%s%s=\"", text->str[text->len - 1] == '{' ? "" : ",", name);
    for (; value && *value; value++) {
        if (*value == '"' || *value == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *value);
    }
    g_string_append_c(text, '"');
}

static void begin_sample(GString *text, const Family *family, const DelcoreLink *link)
{
    g_string_append_printf(text, "delcore_link_%s{", family->name);
    add_label(text, "link", link->name);
    add_label(text, "kind", link_kind_name(link->kind));
}

static void end_sample(GString *text, guint64 value)
{
    g_string_append_printf(text, "} %" G_GUINT64_FORMAT "\n", value);
}

static void add_samples(GString *text, Measure measure, const DelcoreLink *link)
{
    const guint64 values[] = {link->verdict, link->width, link->expected_width, link->capacity,
                              link->flaps};

    if (measure < MEASURE_COUNT && (measure != MEASURE_EXPECTED_LANES || link->expected_width)) {
        begin_sample(text, &families[measure], link);
        end_sample(text, values[measure]);
    }
    for (guint i = 0; measure >= MEASURE_COUNT && i < link->counters->len; i++) {
        const DelcoreLinkCounter *counter = link->counters->pdata[i];

        begin_sample(text, &families[measure], link);
        add_label(text, "counter", counter->name);
        end_sample(text, measure == MEASURE_COUNT ? counter->value : !!counter->saturated);
    }
}

char *link_metrics(const DelcoreLinkMonitor *monitor, gint64 now)
{
    static const Family info = {"info", "gauge", "Always 1; the labels describe the link."};
    static const Family worst = {"worst_verdict", "gauge",
                                 "The worst link's verdict; 3 if there is no link."};
    static const Family stamp = {"sample_timestamp_seconds", "gauge", "When the links were read."};
    const GPtrArray *links = delcore_link_monitor_get_links(monitor);
    GString *text = g_string_new(NULL);

    add_heading(text, &worst);
    g_string_append_printf(text, "delcore_link_%s %d\n", worst.name,
                           delcore_link_monitor_get_verdict(monitor));
    add_heading(text, &stamp);
    g_string_append_printf(text, "delcore_link_%s %" G_GINT64_FORMAT "\n", stamp.name,
                           now / G_TIME_SPAN_SECOND);
    add_heading(text, &info);
    for (guint i = 0; i < links->len; i++) {
        const DelcoreLink *link = links->pdata[i];

        begin_sample(text, &info, link);
        add_label(text, "partner", link->partner);
        add_label(text, "reason", link->reason);
        add_label(text, "speed", link->speed);
        end_sample(text, 1);
    }
    for (Measure measure = 0; measure < G_N_ELEMENTS(families); measure++) {
        add_heading(text, &families[measure]);
        for (guint i = 0; i < links->len; i++)
            add_samples(text, measure, links->pdata[i]);
    }
    return g_string_free(text, FALSE);
}
