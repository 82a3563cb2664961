/* ibqueryerrors and ibdiagnet, which check a whole fabric and list only what is wrong. */
#include "link/health/ibport.h"
#include "link/health/paste.h"

#include <string.h>

#define MAX_NAME 100

typedef struct {
    Paste *paste;
    char *node;      /* from ibqueryerrors' last heading */
    IbLink *current; /* whose counters are being read */
    IbLink *sum;     /* "port ALL", which counts only if no port follows */
    IbLink *fabric;  /* what the tool's summary says */
    gboolean has_details;
} Reader;

static IbLink *begin_port(Reader *reader, FindingSource source)
{
    reader->current = ibport_new(source);
    reader->has_details = TRUE;
    g_ptr_array_add(reader->paste->ports, reader->current);
    return reader->current;
}

static void set_count(IbLink *port, const char *name, guint64 value)
{
    int index = ibport_counter_from_name(name);

    if (index < 0)
        return;
    port->counts[index] = value;
    port->counts_seen |= 1u << index;
}

static void add_to_summary(Reader *reader, guint64 problems, gboolean of_rates)
{
    if (!reader->fabric) {
        reader->fabric = ibport_new(SOURCE_COUNTERS);
        reader->fabric->local.node = g_strdup("fabric");
        reader->fabric->is_summary = TRUE;
        g_ptr_array_add(reader->paste->ports, reader->fabric);
    }
    reader->fabric->has_problems |= problems > 0;
    reader->fabric->marked_slow |= problems && of_rates;
}

/* ibqueryerrors */

static gboolean read_node(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    guint64 guid;

    scan(cursor, " 0x%x", &guid);
    if (!scan(cursor, " \""))
        return FALSE;
    g_free(reader->node);
    reader->node = scan_until(cursor, "\"", MAX_NAME);
    return TRUE;
}

static gboolean read_port_counts(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    guint64 guid, number = 0, value;
    char name[WORD_SIZE];

    if (!scan(cursor, "%x port", &guid))
        return FALSE;
    gboolean is_sum = scan(cursor, " ALL:");
    if (!is_sum && (!scan(cursor, " %u:", &number) || number > IBPORT_MAX_NUMBER))
        return FALSE;
    IbLink *port = begin_port(reader, SOURCE_COUNTERS);
    port->local.node =
        reader->node ? g_strdup(reader->node) : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", guid);
    port->local.number = number;
    port->local.guid = guid;
    if (is_sum)
        reader->sum = port;
    else if (reader->sum && reader->sum->local.guid == guid && number)
        reader->sum->is_doubtful = TRUE;
    while (scan(cursor, " [%w == %u", name, &value)) {
        g_autofree char *unit = scan_until(cursor, "]", 20);

        set_count(port, name, value);
    }
    return TRUE;
}

static gboolean read_node_summary(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    guint64 bad;

    if (!scan(cursor, " %u bad nodes found", &bad))
        return FALSE;
    add_to_summary(data, bad, FALSE);
    return TRUE;
}

/* ibdiagnet */

/* "NODE/P1" */
static void set_end(IbEnd *end, const char *text)
{
    const char *suffix = g_strrstr(text, "/P");
    guint64 number;

    if (suffix && g_ascii_string_to_unsigned(suffix + 2, 10, 0, IBPORT_MAX_NUMBER, &number, NULL)) {
        end->node = g_strndup(text, suffix - text);
        end->number = number;
    } else {
        end->node = g_strdup(text);
    }
}

/* "4x", or a lane's rate as "2.5", "14" or "FDR10". */
static guint read_rate(Cursor *cursor, gboolean of_width)
{
    guint64 lanes;
    gdouble gigabits;

    if (of_width)
        return scan(cursor, "~ %ux", &lanes) && ibport_is_width(lanes) ? lanes : 0;
    if (scan(cursor, " FDR10"))
        return LANE_FDR10;
    return scan(cursor, " %f", &gigabits) ? ibport_speed_from_nominal(gigabits) : LANE_UNSEEN;
}

/* "A/P1<-->B/P2 - Unexpected actual link speed 2.5 (... therefore final speed should be 10)" */
static gboolean read_link(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    g_autofree char *local = scan_until(cursor, "<-->", MAX_NAME);
    g_autofree char *peer = local ? scan_until(cursor, "- Unexpected actual link", MAX_NAME) : NULL;

    if (!peer || strstr(peer, "<-->") || strstr(local, "Link:"))
        return FALSE;
    gboolean of_width = scan(cursor, " width");
    if (!of_width && !scan(cursor, " speed"))
        return FALSE;
    IbLink *port = begin_port(data, SOURCE_FABRIC);
    guint rate = read_rate(cursor, of_width), expected = 0;
    g_autofree char *enabled = scan(cursor, " (") ? scan_until(cursor, "should be", 250) : NULL;

    if (enabled)
        expected = read_rate(cursor, of_width);
    set_end(&port->local, local);
    set_end(&port->peer, peer);
    port->state = PORT_ACTIVE;
    port->marked_narrow = of_width;
    port->marked_slow = !of_width;
    *(of_width ? &port->width : &port->speed) = rate;
    *(of_width ? &port->hinted_width : &port->hinted_speed) = expected;
    return TRUE;
}

/* "lid=0x0003 [guid=G] dev=51000 NODE/P17", over a table of counters. */
static gboolean read_counter_table(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    guint64 lid, guid = 0, value;
    char name[WORD_SIZE];

    if (!scan(cursor, "%x", &lid) || lid > G_MAXUINT16)
        return FALSE;
    scan(cursor, " guid=%x", &guid);
    g_autofree char *label =
        scan(cursor, " dev=%#")
            ? scan_until(cursor, "Performance Monitor counter : Value", MAX_NAME)
            : NULL;
    if (!label)
        return FALSE;

    IbLink *port = begin_port(data, SOURCE_COUNTERS);
    Cursor bare = {label, label};
    port->local.lid = lid;
    if (scan(&bare, "Port=%u", &value))
        port->local.number = value & IBPORT_MAX_NUMBER;
    else
        set_end(&port->local, label);
    while (scan(cursor, " %w : 0x%x", name, &value) || scan(cursor, " %w : %u", name, &value)) {
        g_autofree char *remark = scan(cursor, " (") ? scan_until(cursor, ")", 80) : NULL;

        set_count(port, name, value);
    }
    return TRUE;
}

/* "NODE/P1 - " and what is wrong there. */
static gboolean read_port_error(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const char *start = cursor->at;
    char name[WORD_SIZE];
    guint64 growth;

    if (!scan(cursor, "%#"))
        return FALSE;
    const char *end = cursor->at;
    gboolean grew =
        scan(cursor, " - \"%w\" increased during the run (difference value=%u", name, &growth);
    if (!grew && !scan(cursor, " - BER exceeds") && !scan(cursor, " - Symbol BER exceeds") &&
        !scan(cursor, " - Effective BER exceeds"))
        return FALSE;
    while (start > cursor->start && end - start < MAX_NAME && g_ascii_isgraph(start[-1]))
        start--;

    g_autofree char *label = g_strndup(start, end - start);
    IbLink *port = begin_port(data, SOURCE_COUNTERS);
    set_end(&port->local, g_strdelimit(label, "\n", ' '));
    port->counts_are_growth = grew;
    if (grew)
        set_count(port, name, growth);
    else
        port->complaint = g_strdup("the bit error rate is over ibdiagnet's threshold");
    return TRUE;
}

/* A stage's verdict needs no quoting if its details follow, which are read or quoted. */
static gboolean read_stage_verdict(gpointer data G_GNUC_UNUSED, Cursor *cursor,
                                   int unused G_GNUC_UNUSED)
{
    Cursor next = *cursor;

    return scan(&next, " -E- ") || scan(&next, " -W- ");
}

/* A row of the summary: its warnings and errors. */
static gboolean read_stage_counts(gpointer data, Cursor *cursor, int of_rates)
{
    guint64 warnings, errors;

    if (!scan(cursor, " %u %u", &warnings, &errors))
        return FALSE;
    add_to_summary(data, errors, of_rates);
    return TRUE;
}

static gboolean read_all_clear(gpointer data, Cursor *cursor G_GNUC_UNUSED,
                               int unused G_GNUC_UNUSED)
{
    add_to_summary(data, 0, FALSE);
    return TRUE;
}

/* The details say more than their sum. */
static void finish(gpointer data)
{
    Reader *reader = data;

    if (reader->fabric)
        reader->fabric->is_doubtful = reader->has_details && !reader->fabric->marked_slow;
    g_free(reader->node);
}

static const Rule rules[] = {
    {"Errors for", read_node, 0},
    {"GUID 0x", read_port_counts, 0},
    {"nodes checked,", read_node_summary, 0},

    {"Link:", read_link, 0},
    {"lid=", read_counter_table, 0},
    {"/P", read_port_error, 0},
    {"finished with errors", read_stage_verdict, 0},
    {"-I- Discovery", read_stage_counts, FALSE},
    {"-I- Links Check", read_stage_counts, FALSE},
    {"-I- Port Counters", read_stage_counts, FALSE},
    {"-I- Speed / Width checks", read_stage_counts, TRUE},
    {"-I- No bad link were found", read_all_clear, 0},
    {"-I- No illegal PM counters values were found", read_all_clear, 0},
    {NULL, NULL, 0},
};

const Format audit_format = {rules, sizeof(Reader), finish, TRUE};
