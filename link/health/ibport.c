#include "link/health/ibport.h"

#include "link/health/scan.h"

/* The limits are this project's: high enough that plugging a cable in does not reach them. */
const IbCounter ibport_counters[IBPORT_COUNTERS] = {
    {{"symbol_error", COUNTER_SIGNAL, 100, 10}, "SymbolErrorCounter", "SymbolErrors", 16},
    {{"link_error_recovery", COUNTER_SIGNAL, 10, 1}, "LinkErrorRecoveryCounter", "LinkRecovers", 8},
    {{"link_downed", COUNTER_DOWNED, 100, 0}, "LinkDownedCounter", "LinkDowned", 8},
    {{"port_rcv_errors", COUNTER_SIGNAL, 100, 10}, "PortRcvErrors", "RcvErrors", 16},
    {{"local_link_integrity_errors", COUNTER_SIGNAL, 10, 1},
     "LocalLinkIntegrityErrors",
     "LinkIntegrityErrors",
     4},
    {{"excessive_buffer_overrun_errors", COUNTER_SIGNAL, 10, 1},
     "ExcessiveBufferOverrunErrors",
     "ExcBufOverrunErrors",
     4},
    {{"port_rcv_remote_physical_errors", COUNTER_FABRIC, 0, 0},
     "PortRcvRemotePhysicalErrors",
     "RcvRemotePhysErrors",
     16},
    {{"port_rcv_switch_relay_errors", COUNTER_FABRIC, 0, 0},
     "PortRcvSwitchRelayErrors",
     "RcvSwRelayErrors",
     16},
    {{"port_xmit_discards", COUNTER_FABRIC, 0, 0}, "PortXmitDiscards", "XmtDiscards", 16},
    {{"port_xmit_constraint_errors", COUNTER_FABRIC, 0, 0},
     "PortXmitConstraintErrors",
     "XmtConstraintErrors",
     8},
    {{"port_rcv_constraint_errors", COUNTER_FABRIC, 0, 0},
     "PortRcvConstraintErrors",
     "RcvConstraintErrors",
     8},
    {{"VL15_dropped", COUNTER_FABRIC, 0, 0}, "VL15Dropped", "VL15Dropped", 16},
    {{"port_xmit_wait", COUNTER_TRAFFIC, 0, 0}, "PortXmitWait", "XmtWait", 32},
    {{"port_xmit_data", COUNTER_TRAFFIC, 0, 0}, "PortXmitData", "XmtData", 32},
    {{"port_rcv_data", COUNTER_TRAFFIC, 0, 0}, "PortRcvData", "RcvData", 32},
    {{"port_xmit_packets", COUNTER_TRAFFIC, 0, 0}, "PortXmitPkts", "XmtPkts", 32},
    {{"port_rcv_packets", COUNTER_TRAFFIC, 0, 0}, "PortRcvPkts", "RcvPkts", 32},
};

static const struct {
    const char *name;
    gdouble signalling; /* Gb/s a lane */
    gdouble nominal;
    guint payload; /* Mb/s a lane */
} speeds[LANE_SPEEDS] = {
    {NULL, 0, 0, 0},
    {"SDR", 2.5, 2.5, 2000},
    {"DDR", 5, 5, 4000},
    {"QDR", 10, 10, 8000},
    {"FDR10", 10.3125, 10, 10000},
    {"FDR", 14.0625, 14, 13636},
    {"EDR", 25.78125, 25, 25000},
    {"HDR", 53.125, 50, 50000},
    {"NDR", 106.25, 100, 100000},
    {"XDR", 212.5, 200, 200000},
};

static const char *const state_names[] = {NULL,    "Down",   "Initialize",
                                          "Armed", "Active", "ActiveDefer"};
static const char *const wire_names[] = {NULL,
                                         "Sleep",
                                         "Polling",
                                         "Disabled",
                                         "PortConfigurationTraining",
                                         "LinkUp",
                                         "LinkErrorRecovery",
                                         "PhyTest"};

IbLink *ibport_new(FindingSource source)
{
    IbLink *port = g_new0(IbLink, 1);

    port->source = source;
    return port;
}

void ibport_free(IbLink *port)
{
    if (!port)
        return;
    g_free(port->local.node);
    g_free(port->peer.node);
    g_free(port->host);
    g_free(port->complaint);
    g_free(port->quote);
    g_free(port);
}

static guint find_name(const char *const *names, gsize count, const char *name)
{
    for (guint i = 1; i < count; i++)
        if (!g_ascii_strcasecmp(names[i], name))
            return i;
    return 0;
}

PortState ibport_state_from_name(const char *name)
{
    if (!g_ascii_strcasecmp(name, "Init") || !g_ascii_strcasecmp(name, "Initializing"))
        return PORT_INITIALIZE;
    if (!g_ascii_strcasecmp(name, "ACTIVE_DEFER"))
        return PORT_ACTIVE_DEFER;
    return find_name(state_names, G_N_ELEMENTS(state_names), name);
}

WireState ibport_wire_from_name(const char *name)
{
    /* sysfs has a space in "Phy Test". */
    if (g_str_equal(name, "Phy") || g_str_equal(name, "PHY_TEST"))
        return WIRE_PHY_TEST;
    if (g_str_equal(name, "LINK_UP"))
        return WIRE_LINK_UP;
    if (g_str_has_prefix(name, "LINK_ERROR_RECOVER"))
        return WIRE_RECOVERY;
    return find_name(wire_names, G_N_ELEMENTS(wire_names), name);
}

LaneSpeed ibport_speed_from_name(const char *name)
{
    for (LaneSpeed speed = LANE_SDR; speed < LANE_SPEEDS; speed++)
        if (!g_ascii_strcasecmp(speeds[speed].name, name))
            return speed;
    return LANE_UNSEEN;
}

LaneSpeed ibport_speed_from_signalling(gdouble gigabits_a_lane)
{
    for (LaneSpeed speed = LANE_SDR; speed < LANE_SPEEDS; speed++)
        if (ABS(speeds[speed].signalling - gigabits_a_lane) < 0.1)
            return speed;
    return LANE_UNSEEN;
}

LaneSpeed ibport_speed_from_nominal(gdouble gigabits_a_lane)
{
    for (LaneSpeed speed = LANE_SDR; speed < LANE_SPEEDS; speed++)
        if (ABS(speeds[speed].nominal - gigabits_a_lane) < 0.1)
            return speed;
    return ibport_speed_from_signalling(gigabits_a_lane);
}

gdouble ibport_nominal_rate(LaneSpeed speed)
{
    return speeds[speed].nominal;
}

int ibport_counter_from_name(const char *name)
{
    /* Where ibdiagnet's names are not those of sysfs. */
    static const char *const others[][2] = {
        {"symbol_error_counter", "symbol_error"},
        {"link_error_recovery_counter", "link_error_recovery"},
        {"link_down_counter", "link_downed"},
        {"link_downed_counter", "link_downed"},
        {"port_xmit_discard", "port_xmit_discards"},
        {"excessive_buffer_errors", "excessive_buffer_overrun_errors"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_str_equal(name, others[i][0]))
            name = others[i][1];
    for (int i = 0; i < IBPORT_COUNTERS; i++)
        if (g_str_equal(name, ibport_counters[i].perfquery_name) ||
            g_str_equal(name, ibport_counters[i].old_name) ||
            !g_ascii_strcasecmp(name, ibport_counters[i].type.name))
            return i;
    return -1;
}

const char *ibport_state_name(PortState state)
{
    return state_names[state];
}

const char *ibport_wire_name(WireState wire)
{
    return wire_names[wire];
}

const char *ibport_speed_name(LaneSpeed speed)
{
    return speeds[speed].name;
}

gboolean ibport_is_width(guint64 lanes)
{
    return lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 12;
}

gboolean ibport_read_rate(IbLink *port, const char **text)
{
    Cursor cursor = {*text, *text};
    char name[WORD_SIZE];
    gdouble gigabits;
    guint64 width;

    if (!scan(&cursor, " %f", &gigabits) || gigabits > 1e5)
        return FALSE;
    port->gigabits = gigabits;
    if (scan(&cursor, " Gb/sec (%uX", &width) && ibport_is_width(width)) {
        port->width = width;
        /* Old kernels leave out "SDR". */
        if (scan(&cursor, ")"))
            port->speed = LANE_SDR;
        else if (scan(&cursor, " %w)", name))
            port->speed = ibport_speed_from_name(name);
    }
    *text = cursor.at;
    return TRUE;
}

guint64 ibport_capacity(const IbLink *port)
{
    /* An Ethernet port borrows the names; its figure is the data rate. */
    if (port->is_ethernet)
        return (guint64)(port->gigabits * 1e9 / 8);
    return (guint64)speeds[port->speed].payload * 125000 * port->width;
}

guint64 ibport_least_capacity(const IbLink *port)
{
    const gdouble top_of_8b10b = 40, top_of_fdr = 56;
    gdouble share = port->gigabits <= top_of_8b10b ? 8 / 10.0 : 1;

    if (ibport_capacity(port))
        return ibport_capacity(port);
    if (port->gigabits > top_of_8b10b && port->gigabits <= top_of_fdr)
        share = 64 / 66.0;
    return (guint64)(port->gigabits * share * 1e9 / 8);
}
