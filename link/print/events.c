#include "link/print/events.h"

#include "link/print/findings.h"

#include <stdio.h>

#define EVENT_VERSION 1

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
    link_json_add_text(builder, "time", time);
    link_json_add_text(builder, "event", delcore_link_event_type_name(event->type));
    link_json_add_text(builder, "verdict", verdict_name(event->link->verdict));
    link_json_add_text(builder, "previous", verdict_name(event->previous));
    link_json_add_text(builder, "message", event->message);
    if (event->counter) {
        link_json_add_text(builder, "counter", event->counter->name);
        json_builder_add_double_value(json_builder_set_member_name(builder, "rate"),
                                      event->counter->rate);
    }
    link_build_json(json_builder_set_member_name(builder, "link"), event->link);
    json_builder_end_object(builder);

    g_autofree char *line = link_json_to_text(builder, FALSE);
    puts(line);
}

void link_print_events(const GPtrArray *events, gboolean as_json)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *seconds = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *time =
        g_strdup_printf("%s.%03dZ", seconds, g_date_time_get_microsecond(now) / 1000);

    for (guint i = 0; i < events->len; i++)
        (as_json ? print_event_json : print_event_text)(events->pdata[i], time);
}
