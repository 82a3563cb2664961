/* What shows only when links are seen together: a narrow hop on the way, or an odd port out. */
#include "link/health/aer.h"
#include "link/health/diagnose.h"

/* Deeper than any real tree; a paste can make a loop. */
#define MAX_HOPS 32
/* Hosts mix rates on purpose, such as 100 Gb/s for storage beside 400, but not further apart. */
#define WIDEST_DESIGNED_RATIO 4

static const Diagnosis limited_above = {
    "upstream",
    DELCORE_LINK_DEGRADED,
    "fix the link above it, which has a finding of its own",
    {"a link between this one and the processor has trained below its ends"},
};
static const Diagnosis limited_by_host = {
    "host-limited",
    DELCORE_LINK_DEGRADED,
    "move the adapter to a slot with more lanes or a higher speed, unless its PCIe link has a "
    "finding of its own",
    {"the adapter's slot is too narrow or too slow for its port",
     "its PCIe link has trained below its ends",
     "the adapter has a second PCIe link (Socket Direct) that is not shown"},
};
static const Diagnosis odd_one_out = {
    "slower-than-others",
    DELCORE_LINK_DEGRADED,
    "reseat or swap the cable, and compare both ends with `iblinkinfo`",
    {"a faulty or unsuitable cable made it train lower", "an end is forced to a lower rate",
     "it serves another fabric, and is meant to be slow"},
};

Finding *report_link_above(const Report *report, const Finding *finding)
{
    Finding *above =
        finding->upstream ? g_hash_table_lookup(report->by_alias, finding->upstream) : NULL;

    return above == finding ? NULL : above;
}

/* The narrowest of the links above @finding whose rate is real, or NULL. */
static const Finding *narrowest_above(const Report *report, const Finding *finding)
{
    const Finding *narrowest = NULL;

    for (guint left = MAX_HOPS; left && (finding = report_link_above(report, finding)); left--)
        if (finding->own_capacity && !finding->is_nominal &&
            (!narrowest || finding->own_capacity < narrowest->own_capacity))
            narrowest = finding;
    return narrowest;
}

/* A Socket Direct adapter is several devices, each with a PCIe link, around one port. */
static guint64 capacity_of_card(const Report *report, const Finding *port, const Finding *hop)
{
    g_autoptr(GHashTable) hops = g_hash_table_new(NULL, NULL);
    guint64 capacity = hop->own_capacity;

    g_hash_table_add(hops, (gpointer)hop);
    for (guint i = 0; port->card && i < report->findings->len; i++) {
        const Finding *other = report->findings->pdata[i];
        const Finding *its_hop =
            g_strcmp0(other->card, port->card) ? NULL : narrowest_above(report, other);

        if (its_hop && g_hash_table_add(hops, (gpointer)its_hop))
            capacity += its_hop->own_capacity;
    }
    return capacity;
}

static gboolean has_trained_low(const DelcoreLink *link)
{
    return link->verdict == DELCORE_LINK_DEGRADED &&
           (link->width < link->expected_width || g_strcmp0(link->speed, link->expected_speed));
}

static void follow_path(const Report *report, Finding *finding)
{
    const Finding *hop = narrowest_above(report, finding);

    if (!hop || hop->own_capacity >= finding->own_capacity)
        return;
    g_autofree char *text =
        g_strdup_printf("the PCIe link of %s, at %s x%u, carries %.2f GB/s of its %.2f GB/s",
                        hop->link.name, hop->link.speed, hop->link.width,
                        (gdouble)hop->own_capacity / 1e9, (gdouble)finding->own_capacity / 1e9);

    finding->link.capacity = hop->own_capacity;
    if (finding->link.kind == DELCORE_LINK_INFINIBAND &&
        capacity_of_card(report, finding, hop) < finding->own_capacity)
        finding_conclude(finding, &limited_by_host, "%s", text);
    else if (finding->link.kind == DELCORE_LINK_PCIE && has_trained_low(&hop->link))
        finding_conclude(finding, &limited_above, "%s", text);
    else
        lines_add(&finding->link.notes, "%s", text);
}

/* Pasted tools do not say which PCI device a port is on: it is on none better than the best. */
static void guess_hosts(Report *report)
{
    Finding *best = NULL;

    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (finding->is_rdma_adapter && (!best || finding->own_capacity > best->own_capacity))
            best = finding;
    }
    if (!best)
        return;
    g_hash_table_insert(report->by_alias, g_strdup(best->link.name), best);
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (finding->sources & SOURCES_OF_HOST_PORTS && !finding->upstream)
            finding->upstream = g_strdup(best->link.name);
    }
}

static int compare_rates(gconstpointer a, gconstpointer b)
{
    const Finding *first = *(Finding *const *)a, *second = *(Finding *const *)b;

    return (first->gigabits > second->gigabits) - (first->gigabits < second->gigabits);
}

static void compare_host_ports(const Report *report)
{
    g_autoptr(GPtrArray) ports = g_ptr_array_new();

    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (finding->sources & SOURCES_OF_HOST_PORTS && finding->gigabits && !finding->is_ethernet)
            g_ptr_array_add(ports, finding);
    }
    if (ports->len < 3)
        return;
    g_ptr_array_sort(ports, compare_rates);

    const Finding *usual = ports->pdata[ports->len / 2];
    for (guint i = 0; i < ports->len / 2; i++) {
        Finding *port = ports->pdata[i];
        g_autofree char *text = g_strdup_printf("%u Gb/s where the host's usual rate is %u Gb/s",
                                                port->gigabits, usual->gigabits);

        if (port->gigabits == usual->gigabits)
            break;
        if (port->gigabits * WIDEST_DESIGNED_RATIO < usual->gigabits ||
            (port->link.width == 1 && usual->link.width > 1 && port->speed <= usual->speed))
            finding_conclude(port, &odd_one_out, "%s", text);
        else
            lines_add(&port->link.notes, "%s", text);
    }
}

static void name_slot(Finding *finding)
{
    g_autofree char *device = finding->link.description;

    finding->link.description =
        g_strconcat(device ? device : "", device ? ", in slot " : "in slot ", finding->slot, NULL);
}

void diagnose_together(Report *report, gboolean is_paste)
{
    if (is_paste)
        guess_hosts(report);
    compare_host_ports(report);
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        follow_path(report, finding);
        aer_advise(finding);
        if (finding->slot)
            name_slot(finding);
    }
}
