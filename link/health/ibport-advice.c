/* Commands for an InfiniBand port, filled in as far as the input names it. */
#include "link/health/ibport.h"

#include <string.h>

#define LAST_UNICAST_LID 0xbfff

gboolean ibport_has_lid(const IbEnd *end)
{
    return end->lid && end->lid <= LAST_UNICAST_LID;
}

/* Only a plain name goes into a command. */
static gboolean is_local_adapter(const IbLink *port, const IbEnd *end)
{
    const char *node = end->node;

    return end == &port->local && port->source & (SOURCE_PORT_STATUS | SOURCE_LOG) && end->number &&
           node && g_ascii_isalpha(*node) &&
           !node[strspn(node, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")];
}

/* The arguments that address @end. A port on this host needs no LID, and may have none. */
static char *address_of(const IbLink *port, const IbEnd *end, gboolean by_route)
{
    if (is_local_adapter(port, end) && by_route)
        return g_strdup_printf("-C %s -P %u -D 0 %u", end->node, end->number, end->number);
    if (is_local_adapter(port, end))
        return g_strdup_printf("-C %s -P %u", end->node, end->number);
    if (ibport_has_lid(end) && end->number)
        return g_strdup_printf("%u %u", end->lid, end->number);
    if (end->guid && end->number)
        return g_strdup_printf("-G 0x%" G_GINT64_MODIFIER "x %u", end->guid, end->number);
    return g_strdup("LID PORT");
}

void ibport_advise_clearing(Finding *finding, const IbLink *port)
{
    g_autofree char *address = address_of(port, &port->local, FALSE);

    if (port->source != SOURCE_MLXLINK)
        finding_set_next_step(finding, CLEAR_COUNTERS("`perfquery -R %s%s`"),
                              port->counts_are_wide ? "-x " : "", address);
    else
        finding->link.next_step = CLEAR_COUNTERS("`mlxlink -d DEVICE -pc`");
}

void ibport_advise_enabling(Finding *finding, const IbLink *port)
{
    g_autofree char *address = address_of(port, &port->local, TRUE);

    if (port->source != SOURCE_MLXLINK)
        finding_set_next_step(finding, "if the port should be in use, run `ibportstate %s enable`",
                              address);
    else
        finding->link.next_step = "if the port should be in use, run `mlxlink -d DEVICE -a UP`";
}

/* Each of these values means "all that the port supports". Speeds have three fields. */
static void add_command(GString *text, const IbLink *port, const IbEnd *end, gboolean of_speeds)
{
    static const struct {
        guint16 speeds;
        const char *setting;
    } fields[] = {
        {1u << LANE_SDR | 1u << LANE_DDR | 1u << LANE_QDR, " speed 15"},
        {1u << LANE_FDR10, " fdr10 1"},
        {1u << LANE_FDR | 1u << LANE_EDR | 1u << LANE_HDR | 1u << LANE_NDR, " espeed 31"},
    };
    guint16 enabled = of_speeds ? end->enabled.speeds : end->enabled.widths;
    guint16 supported = of_speeds ? end->supported.speeds : end->supported.widths;
    guint16 off = supported ? supported & ~enabled : (guint16)~enabled;
    g_autofree char *address = address_of(port, end, TRUE);
    g_autoptr(GString) settings = g_string_new(of_speeds ? "" : " width 255");

    if (!enabled || !off)
        return;
    for (gsize i = 0; of_speeds && i < G_N_ELEMENTS(fields); i++)
        if (off & fields[i].speeds && (supported || fields[i].speeds != 1u << LANE_FDR10))
            g_string_append(settings, fields[i].setting);
    if (settings->len)
        g_string_append_printf(text, "%s`ibportstate %s%s`", text->len ? " and " : "run ", address,
                               settings->str);
}

void ibport_advise_unforcing(Finding *finding, const IbLink *port, gboolean of_speeds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *address = address_of(port, &port->local, TRUE);

    add_command(text, port, &port->local, of_speeds);
    add_command(text, port, &port->peer, of_speeds);
    /* ibportstate's espeed ends at NDR. */
    if (text->len)
        finding_set_next_step(finding, "%s, then `ibportstate %s reset`", text->str, address);
}
