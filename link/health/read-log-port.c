/* What the kernel logs about RDMA ports. A port's last report stands. */
#include "link/health/ibport.h"
#include "link/health/log.h"

#include <string.h>

typedef struct {
    Paste *paste;
    GHashTable *ports;    /* by name */
    GHashTable *loaded;   /* the adapters whose driver the log shows starting */
    GHashTable *eventful; /* those that report their ports' states */
} Reader;

static void start(Reader *reader)
{
    if (reader->ports)
        return;
    reader->ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->eventful = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static IbLink *port_named(Reader *reader, const char *node, guint number, const char *host)
{
    g_autofree char *key = g_strdup_printf("%s/%u", node, number);

    start(reader);
    IbLink *port = g_hash_table_lookup(reader->ports, key);
    if (!port) {
        port = ibport_new(SOURCE_LOG);
        port->local.node = g_strdup(node);
        port->local.number = number;
        port->host = g_strdup(host);
        g_ptr_array_add(reader->paste->ports, port);
        g_hash_table_insert(reader->ports, g_steal_pointer(&key), port);
    }
    return port;
}

static void set_state(IbLink *port, PortState state, const Cursor *cursor)
{
    port->downs += state == PORT_DOWN && port->state > PORT_DOWN;
    port->state = state;
    g_free(port->quote);
    port->quote = log_quote(cursor);
}

static char *host_at(const Cursor *cursor)
{
    g_autofree char *name = log_find_name(cursor);

    return log_is_address(name) ? g_steal_pointer(&name) : NULL;
}

/* The "NAME:" just before a keyword of @length bytes. */
static gboolean read_label(const Cursor *cursor, gsize length, char name[WORD_SIZE])
{
    Cursor word = {cursor->start, cursor->at - length};

    if (word.at - word.start < 2 || word.at[-2] != ':')
        return FALSE;
    for (word.at -= 2;
         word.at > word.start && cursor->at - word.at < WORD_SIZE && !g_ascii_isspace(word.at[-1]);)
        word.at--;
    return scan(&word, "%w:", name) && g_ascii_isalpha(*name);
}

/* "[DRIVER ADDRESS | infiniband] mlx5_0: Port: 1 Link DOWN" */
static gboolean read_port_event(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char name[WORD_SIZE], state[WORD_SIZE];
    guint64 number;

    if (!read_label(cursor, strlen("Port:"), name) ||
        !scan(cursor, " %u Link %w", &number, state) || number > IBPORT_MAX_NUMBER ||
        !ibport_state_from_name(state))
        return FALSE;
    g_autofree char *host = host_at(cursor);
    set_state(port_named(reader, name, number, host), ibport_state_from_name(state), cursor);
    if (host)
        g_hash_table_add(reader->eventful, g_steal_pointer(&host));
    return TRUE;
}

static char *mlx5_host_at(const Cursor *cursor)
{
    g_autofree char *line = log_quote(cursor);

    return strstr(line, "mlx5_core ") ? host_at(cursor) : NULL;
}

static gboolean read_driver_start(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    char *host = mlx5_host_at(cursor);

    start(reader);
    if (host)
        g_hash_table_add(reader->loaded, host);
    return host != NULL;
}

/* The driver reports every unused port as it starts: only a change after that is a loss. */
static void set_carrier(Reader *reader, IbLink *port, gboolean is_up, const Cursor *cursor)
{
    gboolean is_at_start = port->state != PORT_ACTIVE && !port->downs &&
                           g_hash_table_contains(reader->loaded, port->host);

    set_state(port, is_up ? PORT_ACTIVE : PORT_DOWN, cursor);
    port->is_doubtful = is_up ? port->downs < FLAPS_OF_A_FAULT : is_at_start;
}

/* "mlx5_core ADDRESS eth0: Link down" */
static gboolean read_carrier(gpointer data, Cursor *cursor, int is_up)
{
    char name[WORD_SIZE];

    if (!read_label(cursor, strlen(is_up ? "Link up" : "Link down"), name))
        return FALSE;
    g_autofree char *host = mlx5_host_at(cursor);
    if (!host)
        return FALSE;
    IbLink *port = port_named(data, name, 0, host);
    port->is_ethernet = !g_str_has_prefix(name, "ib");
    set_carrier(data, port, is_up, cursor);
    return TRUE;
}

/* "Port module event[error]: module 0, Cable error, High Temperature" */
static gboolean read_module_event(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    gboolean is_error = scan(cursor, "[error]");
    g_autofree char *host = host_at(cursor);
    guint64 module;

    if (!host || !scan(cursor, ": module %u, Cable ", &module))
        return FALSE;
    gboolean is_plugged = scan(cursor, "plugged");
    if (!is_plugged && !is_error && !scan(cursor, "unplugged"))
        return FALSE;
    g_autofree char *name = g_strdup_printf("%s module %" G_GUINT64_FORMAT, host, module);
    IbLink *port = port_named(data, name, 0, host);

    set_carrier(data, port, is_plugged, cursor);
    port->is_doubtful &= !is_error;
    g_clear_pointer(&port->complaint, g_free);
    scan(cursor, "error, ");
    if (!is_plugged)
        port->complaint = is_error ? peek_line(cursor, 160) : g_strdup("Cable unplugged");
    return TRUE;
}

/* An interface's carrier adds nothing to the state of its RDMA port. */
static void finish(gpointer data)
{
    Reader *reader = data;

    if (!reader->ports)
        return;
    for (guint i = 0; i < reader->paste->ports->len; i++) {
        IbLink *port = reader->paste->ports->pdata[i];

        if (port->source == SOURCE_LOG && !port->local.number && !port->complaint && port->host &&
            g_hash_table_contains(reader->eventful, port->host))
            port->is_doubtful = TRUE;
    }
    g_hash_table_unref(reader->ports);
    g_hash_table_unref(reader->loaded);
    g_hash_table_unref(reader->eventful);
}

static const Rule rules[] = {
    {"Port:", read_port_event, 0},
    {"Port module event", read_module_event, 0},
    {"Link up", read_carrier, TRUE},
    {"Link down", read_carrier, FALSE},
    {"firmware version:", read_driver_start, 0},
    {NULL, NULL, 0},
};

const Format port_log_format = {rules, sizeof(Reader), finish, TRUE};
