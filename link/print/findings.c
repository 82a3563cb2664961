#include "link/print/findings.h"

#include <stdio.h>

#define REPORT_VERSION 1

static const DelcoreLinkVerdict worst_first[] = {DELCORE_LINK_DOWN, DELCORE_LINK_DEGRADED,
                                                 DELCORE_LINK_UNKNOWN, DELCORE_LINK_HEALTHY};

const char *link_kind_name(DelcoreLinkKind kind)
{
    return kind == DELCORE_LINK_PCIE ? "pcie" : "infiniband";
}

static void print_field(const char *label, const char *text)
{
    if (text)
        printf("    %-11s%s\n", label, text);
}

static void print_lines(const char *label, char *const *lines)
{
    for (guint i = 0; lines[i]; i++)
        print_field(i ? "" : label, lines[i]);
}

void link_print_advice(const DelcoreLink *link)
{
    for (guint i = 0; link->causes[i]; i++)
        printf("    %-11s%u. %s\n", i ? "" : "causes:", i + 1, link->causes[i]);
    print_field("next:", link->next_step);
    print_field("reproduce:", link->reproduce);
}

static void print_link(const DelcoreLink *link, gboolean in_full)
{
    printf("%-8s  %s: %s\n", verdict_name(link->verdict), link->name, link->summary);
    if (in_full) {
        print_field("device:", link->description);
        print_field("partner:", link->partner);
        print_lines("evidence:", link->evidence);
    }
    print_lines("notes:", link->notes);
    link_print_advice(link);
    if (in_full)
        putchar('\n');
}

void link_print_text(const Report *report, gboolean verbose)
{
    guint counts[G_N_ELEMENTS(worst_first)] = {0};
    const char *separator = " (";

    for (guint i = 0; i < report->findings->len; i++)
        counts[((const DelcoreLink *)report->findings->pdata[i])->verdict]++;
    /* A monitoring system shows the first line. */
    printf("Verdict: %s", verdict_name(verdict_of_links(report->findings)));
    for (gsize rank = 0; rank < G_N_ELEMENTS(worst_first); rank++) {
        if (counts[worst_first[rank]]) {
            printf("%s%u %s", separator, counts[worst_first[rank]],
                   verdict_name(worst_first[rank]));
            separator = ", ";
        }
    }
    puts(report->findings->len ? ")\n" : " (no PCIe or InfiniBand link found)");

    for (gsize rank = 0; rank < G_N_ELEMENTS(worst_first); rank++) {
        for (guint i = 0; i < report->findings->len; i++) {
            const DelcoreLink *link = report->findings->pdata[i];

            if (link->verdict == worst_first[rank])
                print_link(link, verbose || link->verdict != DELCORE_LINK_HEALTHY);
        }
    }
    for (char **note = report->notes; *note; note++)
        printf("Note: %s\n", *note);
}

/* 0 stands for unknown. */
static void add_measure(JsonBuilder *builder, const char *name, guint64 value)
{
    json_builder_set_member_name(builder, name);
    if (value)
        json_builder_add_int_value(builder, (gint64)value);
    else
        json_builder_add_null_value(builder);
}

static void add_lines(JsonBuilder *builder, const char *name, char *const *lines)
{
    json_builder_begin_array(json_builder_set_member_name(builder, name));
    for (; *lines; lines++)
        json_builder_add_string_value(builder, *lines);
    json_builder_end_array(builder);
}

static void add_counters(JsonBuilder *builder, const GPtrArray *counters)
{
    json_builder_begin_object(json_builder_set_member_name(builder, "counters"));
    for (guint i = 0; i < counters->len; i++) {
        const DelcoreLinkCounter *counter = counters->pdata[i];

        json_builder_begin_object(json_builder_set_member_name(builder, counter->name));
        json_builder_set_member_name(builder, "value");
        if (counter->value <= G_MAXINT64)
            json_builder_add_int_value(builder, (gint64)counter->value);
        else
            json_builder_add_double_value(builder, (gdouble)counter->value);
        json_builder_set_member_name(builder, "saturated");
        json_builder_add_boolean_value(builder, counter->saturated);
        json_builder_end_object(builder);
    }
    json_builder_end_object(builder);
}

void link_build_json(JsonBuilder *builder, const DelcoreLink *link)
{
    json_builder_begin_object(builder);
    link_json_add_text(builder, "name", link->name);
    link_json_add_text(builder, "kind", link_kind_name(link->kind));
    link_json_add_text(builder, "verdict", verdict_name(link->verdict));
    link_json_add_text(builder, "reason", link->reason);
    link_json_add_text(builder, "summary", link->summary);
    link_json_add_text(builder, "description", link->description);
    link_json_add_text(builder, "slot", ((const Finding *)link)->slot);
    link_json_add_text(builder, "partner", link->partner);
    link_json_add_text(builder, "state", link->state);
    add_measure(builder, "width", link->width);
    add_measure(builder, "expected_width", link->expected_width);
    link_json_add_text(builder, "speed", link->speed);
    link_json_add_text(builder, "expected_speed", link->expected_speed);
    add_measure(builder, "capacity_bytes_per_second", link->capacity);
    add_lines(builder, "evidence", link->evidence);
    add_lines(builder, "causes", link->causes);
    link_json_add_text(builder, "next_step", link->next_step);
    link_json_add_text(builder, "reproduce", link->reproduce);
    add_lines(builder, "notes", link->notes);
    add_counters(builder, link->counters);
    json_builder_end_object(builder);
}

/* Prints what @builder holds as a value @depth levels into a document. */
static void print_nested(JsonBuilder *builder, int depth)
{
    g_autofree char *text = link_json_to_text(builder, TRUE);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++)
        printf("%s%*s%s", line == lines ? "" : "\n", 2 * depth, "", *line);
}

/* Link by link: as one tree, a large fabric would take many times the memory of its findings. */
void link_print_json(const Report *report)
{
    g_autoptr(JsonBuilder) builder = json_builder_new();

    printf("{\n  \"version\" : %d,\n  \"verdict\" : \"%s\",\n  \"links\" : [", REPORT_VERSION,
           verdict_name(verdict_of_links(report->findings)));
    for (guint i = 0; i < report->findings->len; i++) {
        puts(i ? "," : "");
        link_build_json(builder, report->findings->pdata[i]);
        print_nested(builder, 2);
        json_builder_reset(builder);
    }
    printf("\n  ],\n  \"notes\" : [");
    for (guint i = 0; report->notes[i]; i++) {
        g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), report->notes[i]);
        g_autofree char *text = json_to_string(node, FALSE);

        printf("%s\n    %s", i ? "," : "", text);
    }
    puts("\n  ]\n}");
}
