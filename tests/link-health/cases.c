#include "tests/link-health/cases.h"

#include <delcore/link-monitor.h>
#include <string.h>

char *summarise(const GPtrArray *links)
{
    GString *text = g_string_new(links->len ? "" : "none");

    for (guint i = 0; i < links->len; i++) {
        const DelcoreLink *link = links->pdata[i];
        g_autofree char *width = link->width ? g_strdup_printf("%u", link->width) : g_strdup("-");

        g_string_append_printf(text, "%s%s %s %s %s %s", i ? "; " : "", link->name,
                               delcore_link_verdict_name(link->verdict), link->reason, width,
                               link->speed ? link->speed : "-");
    }
    return g_string_free(text, FALSE);
}

gboolean mentions(char *const *lines, const char *text)
{
    for (; *lines; lines++)
        if (strstr(*lines, text))
            return TRUE;
    return FALSE;
}
