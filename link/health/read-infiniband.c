/* The output of ibstat, ibstatus, iblinkinfo, ibportstate and perfquery. */
#include "link/health/ibport.h"
#include "link/health/paste.h"

#include <string.h>

#define MAX_NODE_NAME 100
#define MAX_LID 0xffff

typedef enum {
    NODE_UNSEEN,
    NODE_ADAPTER,
    NODE_SWITCH,
} NodeKind;

typedef struct {
    Paste *paste;
    IbLink *current;
    char *adapter;     /* from ibstat's last heading */
    char *fabric_node; /* from iblinkinfo's */
    NodeKind fabric_kind, port_info_kind;
    gboolean peer_is_next, in_peer, in_vendor_info;
} Reader;

static IbLink *begin_port(Reader *reader, FindingSource source)
{
    reader->current = ibport_new(source);
    reader->in_peer = reader->in_vendor_info = FALSE;
    g_ptr_array_add(reader->paste->ports, reader->current);
    return reader->current;
}

/* Where headings were grepped away, a field that comes again starts the next port. */
static IbLink *port_for_field(Reader *reader, FindingSource source, gboolean repeated)
{
    if (reader->current && reader->current->source == source && !repeated)
        return reader->current;
    return begin_port(reader, source);
}

#define PORT_FOR(reader, source, field)                                                            \
    port_for_field(reader, source, (reader)->current && (reader)->current->field)

static void set_name(char **name, char *value)
{
    g_free(*name);
    *name = value;
}

/* ibstat and ibstatus */

static gboolean read_adapter(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char *name = scan_until(cursor, "'", MAX_NODE_NAME);
    guint64 number;

    if (!name)
        return FALSE;
    set_name(&reader->adapter, name);
    IbLink *port = begin_port(reader, SOURCE_PORT_STATUS);
    port->local.node = g_strdup(name);
    if (scan(cursor, " port %u status", &number) && number <= IBPORT_MAX_NUMBER)
        port->local.number = number;
    return TRUE;
}

static gboolean read_port_heading(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    const IbLink *last = reader->current;
    guint64 number;

    if (!scan(cursor, "%u:", &number) || number > IBPORT_MAX_NUMBER)
        return FALSE;
    if (!last || last->source != SOURCE_PORT_STATUS || number <= last->local.number)
        set_name(&reader->adapter, NULL);
    IbLink *port = port_for_field(reader, SOURCE_PORT_STATUS,
                                  last && (last->local.number || last->state || last->wire));
    port->local.number = number;
    set_name(&port->local.node, g_strdup(reader->adapter));
    return TRUE;
}

/* ibstatus and sysfs put the state's number before its name. */
static gboolean read_state_name(Cursor *cursor, char name[WORD_SIZE])
{
    guint64 number;

    scan(cursor, " %.");
    scan(cursor, " %u:", &number);
    return scan(cursor, " %w", name);
}

static gboolean read_state(gpointer data, Cursor *cursor, int source)
{
    Reader *reader = data;
    char name[WORD_SIZE];

    if (!read_state_name(cursor, name) || !ibport_state_from_name(name))
        return FALSE;
    if (!reader->in_peer || source != SOURCE_PORT_INFO)
        PORT_FOR(reader, source, state)->state = ibport_state_from_name(name);
    return TRUE;
}

/* In lower case the word is too common to go by without its number. */
static gboolean read_numbered_state(gpointer data, Cursor *cursor, int source)
{
    Cursor probe = *cursor;
    guint64 number;

    return scan(&probe, " %u:", &number) && read_state(data, cursor, source);
}

static gboolean read_wire(gpointer data, Cursor *cursor, int source)
{
    Reader *reader = data;
    char name[WORD_SIZE];

    if (read_state_name(cursor, name) && ibport_wire_from_name(name) &&
        (!reader->in_peer || source != SOURCE_PORT_INFO))
        PORT_FOR(reader, source, wire)->wire = ibport_wire_from_name(name);
    return TRUE;
}

static IbLink *status_port(const Reader *reader)
{
    return reader->current && reader->current->source == SOURCE_PORT_STATUS ? reader->current
                                                                            : NULL;
}

static gboolean read_rate(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    IbLink *port = status_port(data);

    return port && !port->gigabits && ibport_read_rate(port, &cursor->at);
}

static gboolean read_lid(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    IbLink *port = status_port(data);
    guint64 lid;

    if (!port || (!scan(cursor, " 0x%x", &lid) && !scan(cursor, " %u", &lid)) || lid > MAX_LID)
        return FALSE;
    port->local.lid = lid;
    return TRUE;
}

static gboolean read_ethernet(gpointer data, Cursor *cursor G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    IbLink *port = status_port(data);

    if (port)
        port->is_ethernet = TRUE;
    return TRUE;
}

static gboolean read_panic(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    g_autofree char *name = scan_until(cursor, "' failed", MAX_NODE_NAME);

    if (!name)
        return FALSE;
    IbLink *port = begin_port(reader, SOURCE_PORT_STATUS);
    port->local.node = g_steal_pointer(&name);
    port->unreadable = TRUE;
    cursor->at = line_end(cursor);
    reader->current = NULL;
    return TRUE;
}

/* Widths and speeds, as iblinkinfo and ibportstate print them */

static guint read_width(Cursor *cursor)
{
    guint64 lanes;

    return scan(cursor, " %uX", &lanes) && ibport_is_width(lanes) ? lanes : 0;
}

static LaneSpeed read_speed(Cursor *cursor)
{
    gdouble gigabits;

    if (scan(cursor, " FDR10"))
        return LANE_FDR10;
    if (!scan(cursor, " %f Gbps", &gigabits))
        return LANE_UNSEEN;
    return scan(cursor, " (FDR10)") ? LANE_FDR10 : ibport_speed_from_signalling(gigabits);
}

/* iblinkinfo */

static gboolean read_fabric_node(gpointer data, Cursor *cursor, int kind)
{
    Reader *reader = data;
    guint64 guid;

    if (kind == NODE_SWITCH && !scan(cursor, "0x%x ", &guid))
        return FALSE;
    g_autofree char *line = peek_line(cursor, MAX_NODE_NAME);
    /* Where the line breaks are gone, the first port follows the colon. */
    char *end = g_str_has_suffix(line, ":") ? strrchr(line, ':') : strstr(line, ": ");
    set_name(&reader->fabric_node, end && end > line ? g_strndup(line, end - line) : NULL);
    reader->fabric_kind = kind;
    return TRUE;
}

static gboolean read_fabric_end(Cursor *cursor, IbEnd *end)
{
    guint64 lid, number, label;
    Cursor probe = *cursor;

    if (!scan(&probe, " %u %u [", &lid, &number) || lid > MAX_LID || number > IBPORT_MAX_NUMBER)
        return FALSE;
    scan(&probe, " %u", &label);
    if (!scan(&probe, " ]"))
        return FALSE;
    end->lid = lid;
    end->number = number;
    *cursor = probe;
    return TRUE;
}

static void read_fabric_peer(Cursor *cursor, IbLink *port)
{
    guint64 guid;

    scan(cursor, " 0x%x", &guid);
    if (!read_fabric_end(cursor, &port->peer) && !scan(cursor, " [ ]"))
        return;
    if (!scan(cursor, " \""))
        return;
    g_autofree char *name = scan_until(cursor, "\"", MAX_NODE_NAME);
    if (name && *name)
        port->peer.node = g_steal_pointer(&name);
}

/* A rule of its own, so that damage to the line before it cannot hide it. */
static gboolean read_hint(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    IbLink *port = ((Reader *)data)->current;

    if (!port || port->source != SOURCE_FABRIC)
        return FALSE;
    guint width = read_width(cursor);
    LaneSpeed speed = read_speed(cursor);
    port->hinted_width = MAX(port->hinted_width, width);
    port->hinted_speed = MAX(port->hinted_speed, speed);
    return TRUE;
}

/* [GUID ["name"]] LID port[label] ==( width speed state/ wire)==> [GUID] LID port[label] "name" */
static gboolean read_fabric_line(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char state[WORD_SIZE], wire[WORD_SIZE];
    g_autofree char *name = NULL;
    IbEnd local = {0};
    guint64 guid;
    gboolean has_guid = scan(cursor, "0x%x", &guid);

    if (has_guid && scan(cursor, " \""))
        name = scan_until(cursor, "\"", MAX_NODE_NAME);
    if (!read_fabric_end(cursor, &local) || !scan(cursor, " ==("))
        return FALSE;
    guint width = read_width(cursor);
    LaneSpeed speed = read_speed(cursor);
    g_autofree char *states = scan_until(cursor, "/", 60);
    if (!states || !scan(cursor, " %w", wire))
        return FALSE;
    /* A speed that the tool cannot name may stand before the state. */
    g_strlcpy(state, strrchr(states, ' ') ? strrchr(states, ' ') + 1 : states, sizeof(state));

    IbLink *port = begin_port(reader, SOURCE_FABRIC);
    NodeKind kind = has_guid && !name ? NODE_ADAPTER : NODE_SWITCH;
    port->local = local;
    port->on_switch = kind == NODE_SWITCH;
    if (name)
        port->local.node = g_steal_pointer(&name);
    else if (kind == reader->fabric_kind)
        port->local.node = g_strdup(reader->fabric_node);
    port->width = width;
    port->speed = speed;
    port->state = ibport_state_from_name(state);
    port->wire = ibport_wire_from_name(wire);
    g_autofree char *options = scan_until(cursor, "==>", 40);
    if (options)
        read_fabric_peer(cursor, port);
    return TRUE;
}

/* ibportstate and perfquery */

static void read_address(Cursor *cursor, IbEnd *end)
{
    guint64 lid = 0, number;

    if (!scan(cursor, " Lid %u", &lid) && !scan(cursor, " DR path"))
        return;
    g_autofree char *path = scan_until(cursor, "port", 100);
    if (path && scan(cursor, " %u", &number) && lid <= MAX_LID && number <= IBPORT_MAX_NUMBER) {
        end->lid = lid;
        end->number = number;
    }
}

static gboolean read_port_info_kind(gpointer data, Cursor *cursor G_GNUC_UNUSED, int kind)
{
    ((Reader *)data)->port_info_kind = kind;
    return TRUE;
}

static gboolean read_peer_heading(gpointer data, Cursor *cursor G_GNUC_UNUSED,
                                  int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    reader->peer_is_next = reader->in_peer =
        reader->current && reader->current->source == SOURCE_PORT_INFO;
    reader->in_vendor_info = FALSE;
    return TRUE;
}

static gboolean read_port_info(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    if (reader->peer_is_next && reader->in_peer) {
        read_address(cursor, &reader->current->peer);
    } else {
        read_address(cursor, &begin_port(reader, SOURCE_PORT_INFO)->local);
        reader->current->on_switch = reader->port_info_kind == NODE_SWITCH;
    }
    reader->peer_is_next = FALSE;
    return TRUE;
}

/* The vendor's block repeats the names of the speed fields, with other values. */
static gboolean read_vendor_info(gpointer data, Cursor *cursor G_GNUC_UNUSED,
                                 int unused G_GNUC_UNUSED)
{
    ((Reader *)data)->in_vendor_info = TRUE;
    return TRUE;
}

static guint16 read_set(Cursor *cursor, gboolean of_speeds)
{
    guint16 set = 0;

    scan(cursor, " %.");
    do
        set |= 1u << (of_speeds ? (guint)read_speed(cursor) : read_width(cursor));
    while (scan(cursor, " or"));
    return set & ~1u;
}

static gboolean read_ability(gpointer data, Cursor *cursor, int of_speeds)
{
    Reader *reader = data;
    char field[WORD_SIZE];

    if (!scan(cursor, "%w:", field))
        return FALSE;
    guint16 set = read_set(cursor, of_speeds);
    /* FDR10 runs as QDR with a bit set in the vendor's block; QDR stands for both here. */
    if (!set || reader->in_vendor_info)
        return TRUE;

    IbLink *port = port_for_field(reader, SOURCE_PORT_INFO, FALSE);
    IbEnd *end = reader->in_peer ? &port->peer : &port->local;
    /* XDR has fields of its own, whose names end in 2. */
    if (strstr(field, "Supported"))
        *(of_speeds ? &end->supported.speeds : &end->supported.widths) |= set;
    else if (strstr(field, "Enabled"))
        *(of_speeds ? &end->enabled.speeds : &end->enabled.widths) |= set;
    else if (!reader->in_peer && of_speeds)
        port->speed = MAX(port->speed, (LaneSpeed)g_bit_nth_msf(set, -1));
    else if (!reader->in_peer)
        port->width = g_bit_nth_msf(set, -1);
    return TRUE;
}

static gboolean read_counters_heading(gpointer data, Cursor *cursor, int wide)
{
    IbLink *port = begin_port(data, SOURCE_COUNTERS);

    port->counts_are_wide = wide;
    read_address(cursor, &port->local);
    return TRUE;
}

/* Its rules match the first letter of a name, which it steps back over. */
static gboolean read_counter(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char name[WORD_SIZE];
    guint64 value;

    cursor->at--;
    if (!scan(cursor, "%w: %. %u", name, &value))
        return FALSE;
    int index = g_ascii_isupper(*name) && !strchr(name, '_') ? ibport_counter_from_name(name) : -1;
    if (index < 0)
        return FALSE;
    IbLink *port = PORT_FOR(reader, SOURCE_COUNTERS, counts_seen >> index & 1);
    port->counts[index] = value;
    port->counts_seen |= 1u << index;
    return TRUE;
}

static const Rule rules[] = {
    {"CA '", read_adapter, 0},
    {"CA: '", read_adapter, 0},
    {"Infiniband device '", read_adapter, 0},
    {"Port ", read_port_heading, 0},
    {"State:", read_state, SOURCE_PORT_STATUS},
    {"state:", read_numbered_state, SOURCE_PORT_STATUS},
    {"Physical state:", read_wire, SOURCE_PORT_STATUS},
    {"phys state:", read_wire, SOURCE_PORT_STATUS},
    {"phys_state:", read_wire, SOURCE_PORT_STATUS},
    {"Rate:", read_rate, 0},
    {"rate:", read_rate, 0},
    {"Base lid:", read_lid, 0},
    {"base lid:", read_lid, 0},
    {"Link layer: Ethernet", read_ethernet, 0},
    {"link_layer: Ethernet", read_ethernet, 0},
    {"stat of IB device '", read_panic, 0},

    {"CA: ", read_fabric_node, NODE_ADAPTER},
    {"Switch: ", read_fabric_node, NODE_SWITCH},
    {"Switch ", read_fabric_node, NODE_SWITCH},
    {"", read_fabric_line, 0},
    {"Could be", read_hint, 0},

    {"Switch PortInfo:", read_port_info_kind, NODE_SWITCH},
    {"CA PortInfo:", read_port_info_kind, NODE_ADAPTER},
    {"CA/RT PortInfo:", read_port_info_kind, NODE_ADAPTER},
    {"Peer PortInfo:", read_peer_heading, 0},
    {"Port info:", read_port_info, 0},
    {"ext Port info:", read_vendor_info, 0},
    {"Extended Port info:", read_vendor_info, 0},
    {"LinkState:", read_state, SOURCE_PORT_INFO},
    {"PhysLinkState:", read_wire, SOURCE_PORT_INFO},
    {"LinkWidth", read_ability, FALSE},
    {"LinkSpeed", read_ability, TRUE},

    {"Port counters:", read_counters_heading, FALSE},
    {"Port extended counters:", read_counters_heading, TRUE},
    {"E", read_counter, 0},
    {"L", read_counter, 0},
    {"P", read_counter, 0},
    {"R", read_counter, 0},
    {"S", read_counter, 0},
    {"V", read_counter, 0},
    {"X", read_counter, 0},
    {NULL, NULL, 0},
};

static void finish(gpointer data)
{
    Reader *reader = data;

    g_free(reader->adapter);
    g_free(reader->fabric_node);
}

const Format infiniband_format = {rules, sizeof(Reader), finish, FALSE};
