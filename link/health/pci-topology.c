/* Finds the two ends of each link among PCI functions. */
#include "link/health/pci.h"

static const Diagnosis not_readable = {
    "not-readable",
    DELCORE_LINK_UNKNOWN,
    "run `sudo lspci -vv`, or `sudo lspci -xxxx`, and keep all of its output",
    {"only root may read past the first 64 bytes of config space",
     "the dump is cut short: `lspci -x` shows 64 bytes"},
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *bus_key(guint32 domain, guint8 bus, guint occurrence)
{
    return g_strdup_printf("%x:%x#%u", domain, bus, occurrence);
}

static gboolean shows_link(const PciFunction *function)
{
    return function->role != PCI_ROLE_INTEGRATED &&
           (function->capability.seen || function->status.seen || function->unreachable ||
            function->has_ltssm || function->asleep || function->partial);
}

/* A paste may show a device twice, as before and after: the nth goes with its port's nth. */
static void count_occurrences(GPtrArray *functions)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < functions->len; i++) {
        PciFunction *function = functions->pdata[i];

        if (!function->has_address || !shows_link(function))
            continue;
        const PciFunction *earlier = g_hash_table_lookup(latest, function->name);
        function->occurrence = earlier ? earlier->occurrence + 1 : 0;
        g_hash_table_insert(latest, function->name, function);
    }
}

static void find_parents(GPtrArray *functions)
{
    g_autoptr(GHashTable) bridges = table_new();

    for (guint i = 0; i < functions->len; i++) {
        PciFunction *bridge = functions->pdata[i];

        /* Buses grow away from the root, which also rules out cycles. */
        if (!bridge->has_address || bridge->secondary_bus <= bridge->address.bus)
            continue;
        g_autofree char *key =
            bus_key(bridge->address.domain, bridge->secondary_bus, bridge->occurrence);
        if (shows_link(bridge) || !g_hash_table_contains(bridges, key))
            g_hash_table_insert(bridges, g_steal_pointer(&key), bridge);
    }
    for (guint i = 0; i < functions->len; i++) {
        PciFunction *function = functions->pdata[i];
        const guint occurrences[] = {function->occurrence, 0};

        for (gsize n = 0; function->has_address && !function->parent && n < 2; n++) {
            g_autofree char *key =
                bus_key(function->address.domain, function->address.bus, occurrences[n]);
            function->parent = g_hash_table_lookup(bridges, key);
        }
        if (function->parent)
            function->parent->children++;
    }
}

/* Without the port type, the place in the tree tells: ports and upstream sides alternate. */
static PciRole settle_role(PciFunction *function, gboolean whole_tree)
{
    if (function->role != PCI_ROLE_UNSEEN)
        return function->role;
    PciRole above = function->parent ? settle_role(function->parent, whole_tree) : PCI_ROLE_UNSEEN;
    gboolean is_bridge = function->device_class == PCI_CLASS_BRIDGE || function->children;
    gboolean acts_as_port = function->reports_link_active == BIT_SET ||
                            function->link_active == BIT_SET || function->training == BIT_SET;
    gboolean at_root =
        !function->parent && (whole_tree || (function->has_address && function->address.bus == 0));

    if (!is_bridge && function->device_class != PCI_CLASS_UNSEEN)
        function->role = PCI_ROLE_ENDPOINT;
    else if (above == PCI_ROLE_PORT)
        function->role = is_bridge ? PCI_ROLE_UPSTREAM : PCI_ROLE_ENDPOINT;
    else if (acts_as_port || (is_bridge && (above == PCI_ROLE_UPSTREAM || at_root)))
        function->role = PCI_ROLE_PORT;
    return function->role;
}

/* The same from below, for a tree whose root is not known to be one. */
static void settle_roles_above(const PciFunction *endpoint)
{
    PciRole role = PCI_ROLE_PORT;

    for (PciFunction *bridge = endpoint->parent; bridge && !bridge->role; bridge = bridge->parent) {
        bridge->role = role;
        role = role == PCI_ROLE_PORT ? PCI_ROLE_UPSTREAM : PCI_ROLE_PORT;
    }
}

static void settle_roles(GPtrArray *functions, gboolean whole_tree)
{
    for (guint i = 0; i < functions->len; i++)
        if (settle_role(functions->pdata[i], whole_tree) == PCI_ROLE_ENDPOINT &&
            shows_link(functions->pdata[i]))
            settle_roles_above(functions->pdata[i]);
    for (guint i = 0; i < functions->len; i++) {
        PciFunction *function = functions->pdata[i];
        PciFunction *port = function->parent;

        settle_role(function, whole_tree);
        /* Some graphics cards hold a one-port switch, whose link idles with them. */
        if (function->device_class == PCI_CLASS_DISPLAY && port && port->parent &&
            port->parent->children == 1)
            port->parent->feeds_gpu = TRUE;
    }
}

/* The function that speaks for its device is the one with the most to say. */
static guint spokesman_rank(const PciFunction *function)
{
    if (function->unreachable)
        return 4;
    if (function->is_virtual_function || !shows_link(function))
        return 0;
    if (function->asleep)
        return 1;
    return function->status.width ? 3 : 2;
}

static void link_free(gpointer data)
{
    PciLink *link = data;

    g_ptr_array_unref(link->functions);
    g_free(link);
}

static PciLink *link_for(GHashTable *by_key, GPtrArray *links, char *key)
{
    PciLink *link = g_hash_table_lookup(by_key, key);

    if (!link) {
        link = g_new0(PciLink, 1);
        link->functions = g_ptr_array_new();
        g_ptr_array_add(links, link);
    }
    g_hash_table_insert(by_key, key, link);
    return link;
}

static char *link_key(const PciFunction *function, const PciFunction *port)
{
    if (port)
        return g_strdup_printf("port %p#%u", (const void *)port, function->occurrence);
    if (!function->has_address)
        return g_strdup_printf("fragment %p", (const void *)function);
    return g_strdup_printf("%x:%x:%x#%u", function->address.domain, function->address.bus,
                           function->address.device, function->occurrence);
}

static GPtrArray *pair_up(GPtrArray *functions)
{
    GPtrArray *links = g_ptr_array_new_with_free_func(link_free);
    g_autoptr(GHashTable) by_key = table_new();

    for (guint i = 0; i < functions->len; i++) {
        PciFunction *function = functions->pdata[i];
        const PciFunction *port = function->parent;

        if (!port || port->role != PCI_ROLE_PORT || !shows_link(port))
            port = NULL;
        if (function->role == PCI_ROLE_PORT && shows_link(function)) {
            link_for(by_key, links, link_key(function, function))->port = function;
        } else if (port || shows_link(function)) {
            PciLink *link = link_for(by_key, links, link_key(function, port));

            link->port = port;
            g_ptr_array_add(link->functions, function);
            if (!link->device || spokesman_rank(function) > spokesman_rank(link->device))
                link->device = function;
        }
    }
    return links;
}

static void explain_unjudged(GPtrArray *functions, Report *report)
{
    const PciFunction *first_hidden = NULL;
    guint hidden = 0;

    for (guint i = 0; i < functions->len; i++) {
        const PciFunction *function = functions->pdata[i];

        if (function->hidden && !shows_link(function)) {
            hidden++;
            if (!first_hidden || !*first_hidden->name)
                first_hidden = function;
        }
    }
    if (!first_hidden) {
        lines_add(&report->notes, "none of the PCI functions shows a PCI Express link; "
                                  "`sudo lspci -vv` shows those that there are");
        return;
    }
    Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_REGISTERS,
                                   *first_hidden->name ? first_hidden->name : "PCIe device");
    lines_add(&finding->link.evidence, "PCI functions whose capabilities are not shown: %u",
              hidden);
    finding_conclude(finding, &not_readable, "the link registers could not be read");
    report_add(report, finding);
}

void pci_diagnose(GPtrArray *functions, gboolean whole_tree, Report *report)
{
    guint on_chip = 0;

    count_occurrences(functions);
    find_parents(functions);
    settle_roles(functions, whole_tree);

    g_autoptr(GPtrArray) links = pair_up(functions);
    for (guint i = 0; i < links->len; i++) {
        PciLink *link = links->pdata[i];

        link->whole_tree = whole_tree;
        link->alone = links->len == 1;
        Finding *finding = pci_judge(link);
        if (finding)
            report_add(report, finding);
        else
            on_chip++;
    }
    if (on_chip)
        lines_add(&report->notes, "on-chip devices that report no real link, not judged: %u",
                  on_chip);
    else if (!links->len && functions->len)
        explain_unjudged(functions, report);
}
