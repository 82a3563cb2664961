/* ibv_devinfo and `rdma link`. */
#include "link/health/ibport.h"
#include "link/health/paste.h"

typedef struct {
    Paste *paste;
    IbLink *current;
    char adapter[WORD_SIZE];
    guint number; /* from the last heading, until a state follows it */
} Reader;

static IbLink *begin_port(Reader *reader, const char *adapter, guint number)
{
    IbLink *port = ibport_new(SOURCE_PORT_STATUS);

    port->local.node = *adapter ? g_strdup(adapter) : NULL;
    port->local.number = number;
    g_ptr_array_add(reader->paste->ports, port);
    return port;
}

static gboolean read_adapter(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char name[WORD_SIZE];

    if (!scan(cursor, " %w", name))
        return FALSE;
    g_strlcpy(reader->adapter, name, sizeof(reader->adapter));
    reader->current = NULL;
    reader->number = 0;
    return TRUE;
}

static gboolean read_port_heading(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Cursor next;
    guint64 number;

    if (!scan(cursor, " %u", &number) || number > IBPORT_MAX_NUMBER)
        return FALSE;
    next = *cursor;
    if (!*reader->adapter && !scan(&next, " state: PORT_"))
        return FALSE;
    reader->number = number;
    reader->current = NULL;
    return TRUE;
}

static gboolean read_state(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char name[WORD_SIZE];

    if (!scan(cursor, "%w", name) || !ibport_state_from_name(name))
        return FALSE;
    /* Where the port's heading was grepped away, its adapter's name would merge two ports. */
    reader->current = begin_port(reader, reader->current ? "" : reader->adapter, reader->number);
    reader->current->state = ibport_state_from_name(name);
    reader->number = 0;
    return TRUE;
}

/* The port that is being read, unless another tool's output has begun since. */
static IbLink *current_port(const Reader *reader)
{
    const GPtrArray *ports = reader->paste->ports;

    return reader->current && ports->pdata[ports->len - 1] == reader->current ? reader->current
                                                                              : NULL;
}

typedef enum {
    FIELD_LID,
    FIELD_ETHERNET,
    FIELD_WIDTH,
    FIELD_SPEED,
    FIELD_WIRE,
} Field;

/* Speeds and physical states go by the codes behind them, which are the same in every version. */
static gboolean read_field(gpointer data, Cursor *cursor, int field)
{
    IbLink *port = current_port(data);
    g_autofree char *name = NULL;
    guint64 value;

    if (!port)
        return FALSE;
    if (field == FIELD_SPEED || field == FIELD_WIRE)
        name = scan_until(cursor, "(", 40);
    if (field == FIELD_ETHERNET)
        port->is_ethernet = TRUE;
    else if (!scan(cursor, " %u", &value) || (field >= FIELD_SPEED && !name))
        return FALSE;
    else if (field == FIELD_LID && value <= G_MAXUINT16)
        port->local.lid = value;
    else if (field == FIELD_WIDTH && ibport_is_width(value))
        port->width = value;
    else if (field == FIELD_SPEED && value && value < 1u << LANE_XDR && !(value & (value - 1)))
        port->speed = LANE_SDR + g_bit_nth_lsf(value, -1);
    else if (field == FIELD_WIRE && value <= WIRE_PHY_TEST)
        port->wire = value;
    return TRUE;
}

/* "mlx5_0/1 [subnet_prefix P lid 4 sm_lid 1 lmc 0] state ACTIVE physical_state LINK_UP". Old
 * versions put a colon after the port. */
static gboolean read_rdma_link(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char adapter[WORD_SIZE], state[WORD_SIZE], wire[WORD_SIZE];
    guint64 number, lid = 0, part;

    if (!scan(cursor, " %w/%u", adapter, &number) || number > IBPORT_MAX_NUMBER)
        return FALSE;
    scan(cursor, ":");
    gboolean has_subnet = scan(cursor, " subnet_prefix %x:%x:%x:%x", &part, &part, &part, &part);
    has_subnet |= scan(cursor, " lid %u", &lid);
    scan(cursor, " sm_lid %#");
    scan(cursor, " lmc %#");
    if (!scan(cursor, " state %w", state) || !ibport_state_from_name(state))
        return FALSE;

    IbLink *port = begin_port(data, adapter, number);
    port->state = ibport_state_from_name(state);
    port->local.lid = lid & G_MAXUINT16;
    port->is_ethernet = !has_subnet;
    /* This tool calls PortConfigurationTraining "ARMED". */
    if (scan(cursor, " physical_state %w", wire))
        port->wire = g_str_equal(wire, "ARMED") ? WIRE_TRAINING : ibport_wire_from_name(wire);
    return TRUE;
}

static gboolean read_numbered_rdma_link(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    return g_ascii_isdigit(*cursor->at) && scan(cursor, "%#/%#:") &&
           read_rdma_link(data, cursor, 0);
}

static const Rule rules[] = {
    {"hca_id:", read_adapter, 0},
    {"port:", read_port_heading, 0},
    {"state: PORT_", read_state, 0},
    {"port_lid:", read_field, FIELD_LID},
    {"link_layer: Ethernet", read_field, FIELD_ETHERNET},
    {"active_width:", read_field, FIELD_WIDTH},
    {"active_speed:", read_field, FIELD_SPEED},
    {"phys_state:", read_field, FIELD_WIRE},
    {"link", read_rdma_link, 0},
    {"", read_numbered_rdma_link, 0},
    {NULL, NULL, 0},
};

const Format verbs_format = {rules, sizeof(Reader), NULL, FALSE};
