/* mlxlink and mstlink, for a network port or for the adapter's PCIe link. */
#include "link/health/ibport.h"
#include "link/health/paste.h"

#include <string.h>

typedef struct {
    Paste *paste;
    IbLink *current;
    PciFunction *function;
    /* From the command line. */
    char device[WORD_SIZE];
    guint number;
} Reader;

static IbLink *begin_port(Reader *reader)
{
    IbLink *port = reader->current = ibport_new(SOURCE_MLXLINK);
    const char *rest = reader->device;
    PciAddress address;

    if (pci_address_parse(&rest, &address))
        pci_address_format(address, port->host = g_malloc(PCI_NAME_SIZE));
    if (*reader->device) {
        port->local.node = g_strdup(port->host ? port->host : reader->device);
        port->local.number = reader->number;
    }
    /* Other programs print "State : Active" too. */
    port->is_doubtful = !*reader->device;
    port->counts_are_wide = TRUE;
    *reader->device = '\0';
    g_ptr_array_add(reader->paste->ports, port);
    return port;
}

/* For a field that only this tool has. One that comes again starts the next port. */
static IbLink *port_for_field(Reader *reader, gboolean repeated)
{
    IbLink *port = reader->current && !repeated ? reader->current : begin_port(reader);

    port->is_doubtful = FALSE;
    return port;
}

#define PORT_FOR(reader, field)                                                                    \
    port_for_field(reader, (reader)->current && (reader)->current->field)

static gboolean read_command(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    g_autofree char *line = peek_line(cursor, 200);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);

    reader->current = NULL;
    reader->function = NULL;
    reader->number = 1;
    for (char **word = words; word[0] && word[1]; word++) {
        g_autofree char *value = g_path_get_basename(word[1]);

        if ((g_str_equal(*word, "-d") || g_str_equal(*word, "--device")) &&
            strlen(value) < WORD_SIZE)
            g_strlcpy(reader->device, value, sizeof(reader->device));
        else if (g_str_equal(*word, "-p") || g_str_equal(*word, "--port"))
            reader->number = MIN(g_ascii_strtoull(value, NULL, 10), IBPORT_MAX_NUMBER);
    }
    if (*reader->device)
        cursor->at += strlen(line);
    return *reader->device;
}

/* ibstat has no space before its colons. */
static gboolean read_colon(Cursor *cursor)
{
    return *cursor->at != ':' && scan(cursor, " : ");
}

static gboolean read_state(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    static const struct {
        const char *name;
        PortState state;
        WireState wire;
    } states[] = {
        {"Active", PORT_ACTIVE, WIRE_LINK_UP},
        {"Physical LinkUp", PORT_DOWN, WIRE_TRAINING},
        {"Polling", PORT_DOWN, WIRE_POLLING},
        {"Disable", PORT_DOWN, WIRE_DISABLED},
        {"Close port", PORT_DOWN, WIRE_DISABLED},
        {"Rx disable", PORT_DOWN, WIRE_DISABLED},
        {"Port PLL Down", PORT_DOWN, WIRE_DISABLED},
        {"Sleep", PORT_DOWN, WIRE_SLEEP},
        {"Signal detect", PORT_DOWN, WIRE_TRAINING},
        {"Receiver ", PORT_DOWN, WIRE_TRAINING},
        {"Down", PORT_DOWN, WIRE_UNSEEN},
    };
    Reader *reader = data;
    const char *word = cursor->at - strlen("State");

    /* Not "Module State" or "Power State". */
    if ((word - cursor->start >= 2 && word[-1] == ' ' && g_ascii_isalpha(word[-2])) ||
        !read_colon(cursor))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(states); i++) {
        if (!scan(cursor, states[i].name))
            continue;
        IbLink *port =
            reader->current && !reader->current->state ? reader->current : begin_port(reader);
        port->state = states[i].state;
        port->wire = states[i].wire;
        return TRUE;
    }
    return FALSE;
}

static gboolean read_wire(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char name[WORD_SIZE];

    if (!read_colon(cursor) || !scan(cursor, "%w", name))
        return FALSE;
    IbLink *port = port_for_field(data, FALSE);
    port->is_ethernet |= g_str_has_prefix(name, "ETH_");
    if (!port->wire)
        port->wire = ibport_wire_from_name(name);
    return TRUE;
}

static gboolean read_speed(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    IbLink *port = ((Reader *)data)->current;
    char name[WORD_SIZE];
    gdouble gigabits;

    if (!port || port->speed || port->gigabits > 0 || !read_colon(cursor))
        return FALSE;
    if (scan(cursor, "IB-%w", name)) {
        port->speed = ibport_speed_from_name(name);
    } else if (scan(cursor, "%fG", &gigabits) && gigabits < 1e5) {
        port->gigabits = gigabits;
        port->is_ethernet = TRUE;
    } else {
        return FALSE;
    }
    port->is_doubtful &= !port->state;
    return TRUE;
}

static gboolean read_width(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    IbLink *port = ((Reader *)data)->current;
    guint64 width;

    if (!port || port->width || !read_colon(cursor) || !scan(cursor, "~%ux", &width) ||
        !ibport_is_width(width))
        return FALSE;
    port->width = width;
    return TRUE;
}

/* "0x00000075 (HDR,EDR,FDR,QDR,SDR)". Ethernet's speeds are left alone. */
static gboolean read_speeds(gpointer data, Cursor *cursor, int of_cable)
{
    char name[WORD_SIZE];
    guint64 mask;
    guint16 set = 0;

    scan(cursor, " (Ext.)");
    if (!read_colon(cursor) || !scan(cursor, "%x (", &mask))
        return FALSE;
    for (; scan(cursor, " %w", name); scan(cursor, ","))
        set |= 1u << ibport_speed_from_name(name) & ~1u;
    IbLink *port = port_for_field(data, FALSE);
    *(of_cable ? &port->cable_speeds : &port->local.enabled.speeds) = set;
    return TRUE;
}

static gboolean read_opcode(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    return read_colon(cursor) && port_for_field(data, FALSE);
}

static gboolean read_recommendation(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    if (!read_colon(cursor))
        return FALSE;
    g_autofree char *text = peek_line(cursor, 200);
    if (!reader->current && !*reader->device && !strstr(text, "Cable ") &&
        !strstr(text, "signal integrity"))
        return FALSE;
    IbLink *port = PORT_FOR(reader, complaint);
    gboolean is_harmless =
        scan(cursor, "~No issue") || scan(cursor, "N/A") || scan(cursor, "~Information not");

    cursor->at = line_end(cursor);
    if (*text && !is_harmless)
        port->complaint = g_steal_pointer(&text);
    return TRUE;
}

static gboolean read_error_rate(gpointer data, Cursor *cursor, int which)
{
    Reader *reader = data;
    gdouble rate;

    if (!read_colon(cursor) || !scan(cursor, "%e", &rate))
        return FALSE;
    IbLink *port =
        port_for_field(reader, reader->current && reader->current->error_rates[which] > 0);
    port->error_rates[which] = MAX(rate, G_MINDOUBLE);
    return TRUE;
}

static gboolean read_counter(gpointer data, Cursor *cursor, int index)
{
    IbLink *port = ((Reader *)data)->current;

    if (!port || !read_colon(cursor) || !scan(cursor, "%u", &port->counts[index]))
        return FALSE;
    port->counts_seen |= 1u << index;
    return TRUE;
}

/* "8G-Gen 3 (16G-Gen 4)", or "8X (16X)". */
static gboolean read_pcie_rate(gpointer data, Cursor *cursor, int of_width)
{
    Reader *reader = data;
    PciFunction *function = reader->function;
    const char *rest = reader->device;
    guint64 active, enabled;
    PciAddress address;

    if (!scan(cursor, of_width ? " : %uX (%uX)" : " : %#%.%#G-Gen %u (%#%.%#G-Gen %u)", &active,
              &enabled) ||
        MAX(active, enabled) > (of_width ? 32 : PCI_MAX_SPEED))
        return FALSE;
    if (!function || function->status.width || (!of_width && function->status.speed)) {
        function = reader->function = pci_function_new();
        if (pci_address_parse(&rest, &address))
            pci_function_set_address(function, address);
        function->role = PCI_ROLE_ENDPOINT;
        function->partial = function->status.seen = function->capability.seen = TRUE;
        pci_function_set_driver(function, "mlx5_core");
        g_ptr_array_add(reader->paste->functions, function);
    }
    *(of_width ? &function->status.width : &function->status.speed) = active;
    *(of_width ? &function->capability.width : &function->capability.speed) = enabled;
    return TRUE;
}

static const Rule rules[] = {
    {"mlxlink", read_command, 0},
    {"mstlink", read_command, 0},
    {"State", read_state, 0},
    {"Physical state", read_wire, 0},
    {"Speed", read_speed, 0},
    {"Width", read_width, 0},
    {"Enabled Link Speed", read_speeds, FALSE},
    {"Supported Cable Speed", read_speeds, TRUE},
    {"Status Opcode", read_opcode, 0},
    {"Recommendation", read_recommendation, 0},
    {"Raw Physical BER", read_error_rate, ERROR_RATE_RAW},
    {"Effective Physical BER", read_error_rate, ERROR_RATE_EFFECTIVE},
    {"Symbol BER", read_error_rate, ERROR_RATE_SYMBOL},
    {"Symbol Errors", read_counter, IBPORT_SYMBOL_ERRORS},
    {"Link Error Recovery Counter", read_counter, IBPORT_RECOVERIES},
    {"Link Down Counter", read_counter, IBPORT_DOWNS},
    {"Link Speed Active (Enabled)", read_pcie_rate, FALSE},
    {"Link Width Active (Enabled)", read_pcie_rate, TRUE},
    {NULL, NULL, 0},
};

const Format mlxlink_format = {rules, sizeof(Reader), NULL, FALSE};
