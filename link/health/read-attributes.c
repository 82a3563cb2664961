/* sysfs attributes as cat, grep, head, tail and udevadm print them. */
#include "link/health/aer.h"
#include "link/health/ibport.h"
#include "link/health/paste.h"

#include <string.h>

#define MAX_PATH 300
/* Of one command, after its braces are expanded. */
#define MAX_FILES 64
#define MAX_AER_LINES 40
#define PATH_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-./"

typedef enum {
    AER_DEV_CORRECTABLE,
    AER_DEV_FATAL,
    AER_DEV_NONFATAL,
    CLASS,
    CURRENT_SPEED,
    CURRENT_WIDTH,
    L0S_ASPM,
    L1_ASPM,
    MAX_SPEED,
    MAX_WIDTH,
    LINK_LAYER,
    PHYS_STATE,
    RATE,
    STATE,
    COUNTER, /* and on, one for each of ibport_counters */
} Attribute;

/* In the order in which a shell expands a wildcard. */
static const char *const names[COUNTER] = {
    "aer_dev_correctable",
    "aer_dev_fatal",
    "aer_dev_nonfatal",
    "class",
    "current_link_speed",
    "current_link_width",
    "l0s_aspm",
    "l1_aspm",
    "max_link_speed",
    "max_link_width",
    "link_layer",
    "phys_state",
    "rate",
    "state",
};

typedef struct {
    Paste *paste;
    GHashTable *functions, *ports; /* the latest of each folder */
    char folder[PCI_NAME_SIZE];    /* the device of the last `cd`, for bare names */
} Reader;

static const char *attribute_name(guint attribute)
{
    return attribute < COUNTER ? names[attribute] : ibport_counters[attribute - COUNTER].type.name;
}

/* PCI functions */

/* Endpoints are device 0 of a bus of their own. */
static PciFunction *begin_function(Reader *reader, const char *key)
{
    PciFunction *function = pci_function_new();
    const char *rest = key;
    PciAddress address;

    if (pci_address_parse(&rest, &address)) {
        pci_function_set_address(function, address);
        function->role = !address.bus || address.device ? PCI_ROLE_PORT : PCI_ROLE_UNSEEN;
    } else if (*key != '#' && g_str_is_ascii(key)) {
        g_strlcpy(function->name, key, sizeof(function->name));
    }
    function->partial = TRUE;
    g_ptr_array_add(reader->paste->functions, function);
    g_hash_table_insert(reader->functions, g_strdup(key), function);
    return function;
}

/* An address, "card0" from /sys/class/drm/card0/device, or for a wildcard the nth of its matches.
 */
static char *function_key(const Reader *reader, const char *folder, guint nth)
{
    g_autofree char *above = g_path_get_dirname(folder);
    PciAddress address;

    if (strchr(folder, '*'))
        return g_strdup_printf("#%u", nth);
    if (pci_address_find_last(folder, &address)) {
        char *name = g_malloc(PCI_NAME_SIZE);

        pci_address_format(address, name);
        return name;
    }
    if (g_str_has_suffix(folder, "/device"))
        return g_path_get_basename(above);
    return strchr(folder, '/') ? g_strconcat("#", folder, NULL) : g_strdup(reader->folder);
}

/* Under /sys/devices, the folder above a function's is its bridge's. */
static void find_bridge(Reader *reader, const char *folder, PciFunction *function)
{
    g_autofree char *above = g_path_get_dirname(folder);
    g_autofree char *name = g_path_get_basename(above);
    PciFunction *bridge = g_hash_table_lookup(reader->functions, name);

    if (bridge && bridge != function && bridge->has_address && function->has_address) {
        bridge->secondary_bus = function->address.bus;
        bridge->device_class = PCI_CLASS_BRIDGE;
    }
}

static PciFunction *function_in(Reader *reader, const char *folder, guint nth)
{
    g_autofree char *key = function_key(reader, folder, nth);
    PciFunction *function = g_hash_table_lookup(reader->functions, key);

    if (!function)
        function = begin_function(reader, key);
    if (strstr(folder, "/drm/"))
        function->device_class = PCI_CLASS_DISPLAY;
    find_bridge(reader, folder, function);
    return function;
}

static gboolean ends_value(const Cursor *cursor)
{
    Cursor unit = *cursor;

    return strchr(" \n\"", *cursor->at) && !scan(&unit, " GT/s");
}

static gboolean scan_rate(Cursor *cursor, gboolean of_speed, guint *value)
{
    gdouble gigatransfers = 0;
    guint64 width;

    if (of_speed) {
        if (!scan(cursor, "%f GT/s", &gigatransfers) && !scan(cursor, "Unknown"))
            return FALSE;
        if (!scan(cursor, " PCIe"))
            scan(cursor, " speed");
        *value = pci_speed_from_rate(gigatransfers);
        return TRUE;
    }
    if (!scan(cursor, "%u", &width) || !ends_value(cursor) || width > G_MAXUINT8)
        return FALSE;
    *value = width <= PCI_WIDTH_ALL_ONES ? width : 0;
    return TRUE;
}

static guint8 *field_of(PciFunction *function, Attribute attribute)
{
    PciRate *rate = attribute < MAX_SPEED ? &function->status : &function->capability;

    rate->seen = TRUE;
    return attribute == CURRENT_SPEED || attribute == MAX_SPEED ? &rate->speed : &rate->width;
}

static gboolean read_rate(Reader *reader, Cursor *cursor, const char *folder, guint nth,
                          Attribute attribute)
{
    guint value;

    if (!scan_rate(cursor, attribute == CURRENT_SPEED || attribute == MAX_SPEED, &value))
        return FALSE;
    PciFunction *function = function_in(reader, folder, nth);

    /* Another value is another reading, as after a resume. Both count. */
    if (*field_of(function, attribute) && *field_of(function, attribute) != value) {
        g_autofree char *key = function_key(reader, folder, nth);
        const PciFunction *earlier = function;

        function = begin_function(reader, key);
        pci_function_learn(function, earlier);
        function->status = earlier->status;
        function->capability = earlier->capability;
    }
    *field_of(function, attribute) = value;
    function->unreachable = function->status.width == PCI_WIDTH_ALL_ONES;
    /* These zeros are no gaps: an empty slot, a virtual function, an on-chip device. */
    if (!value && (attribute == CURRENT_WIDTH || attribute == MAX_WIDTH) && function->status.seen)
        function->partial = FALSE;
    return TRUE;
}

static gboolean read_aer_counts(Reader *reader, Cursor *cursor, const char *folder, guint nth,
                                AerSeverity severity)
{
    guint lines = 0;

    for (gboolean is_total = FALSE; !is_total && lines < MAX_AER_LINES; lines++) {
        Cursor next = {cursor->start, cursor->at + (*cursor->at == '\n')};
        g_autofree char *line = peek_line(&next, WORD_SIZE);
        gsize length = strlen(line);

        /* Behind a long path, the count may have been wrapped. */
        if (length && next.at[length] == '\n' && !g_ascii_isdigit(line[length - 1])) {
            g_free(line);
            line = g_strndup(next.at, length + 1 + strspn(next.at + length + 1, G_CSET_DIGITS));
            line[length] = ' ';
        }
        if (!aer_add_count(NULL, severity, line))
            break;
        aer_add_count(function_in(reader, folder, nth), severity, line);
        is_total = g_str_has_prefix(line, "TOTAL_");
        cursor->at = next.at + strlen(line);
    }
    return lines > 0;
}

static gboolean read_pci_value(Reader *reader, Cursor *cursor, const char *folder, guint nth,
                               Attribute attribute)
{
    static const AerSeverity severities[] = {AER_CORRECTABLE, AER_FATAL, AER_NONFATAL};
    guint64 value;

    if (attribute <= AER_DEV_NONFATAL)
        return read_aer_counts(reader, cursor, folder, nth, severities[attribute]);
    if (attribute != CLASS && attribute != L0S_ASPM && attribute != L1_ASPM)
        return read_rate(reader, cursor, folder, nth, attribute);
    if (!scan(cursor, attribute == CLASS ? "0x%x" : "%u", &value) || !ends_value(cursor))
        return FALSE;

    /* Alone these show no link, so they wait for the function. */
    g_autofree char *key = function_key(reader, folder, nth);
    PciFunction *identity = paste_identity(reader->paste, key);
    if (attribute == CLASS)
        pci_function_set_class(identity, value >> 8 & 0xffff);
    else
        identity->aspm = MAX(identity->aspm, value ? BIT_SET : BIT_CLEAR);
    return TRUE;
}

/* InfiniBand ports */

static IbLink *port_in(Reader *reader, const char *folder, guint nth, gboolean anew)
{
    const char *ports = g_strrstr(folder, "/ports/");
    g_autofree char *above = g_strndup(folder, ports ? ports - folder : 0);
    g_autofree char *adapter = g_path_get_basename(above);
    guint number =
        ports ? g_ascii_strtoull(ports + strlen("/ports/"), NULL, 10) & IBPORT_MAX_NUMBER : 0;
    gboolean is_named = ports && !strchr(folder, '*');
    g_autofree char *key =
        g_strdup_printf("%s/%u", is_named ? adapter : "*", is_named ? number : nth);
    IbLink *port = g_hash_table_lookup(reader->ports, key);
    PciAddress address;

    if (port && !anew)
        return port;
    port = ibport_new(SOURCE_PORT_STATUS);
    if (is_named) {
        port->local.node = g_steal_pointer(&adapter);
        port->local.number = number;
    }
    if (pci_address_find_last(folder, &address))
        pci_address_format(address, port->host = g_malloc(PCI_NAME_SIZE));
    g_ptr_array_add(reader->paste->ports, port);
    g_hash_table_insert(reader->ports, g_steal_pointer(&key), port);
    return port;
}

static gboolean read_port_value(Reader *reader, Cursor *cursor, const char *folder, guint nth,
                                guint attribute)
{
    IbLink shown = {0};
    char name[WORD_SIZE];
    guint64 value = 0;

    if (attribute == STATE && scan(cursor, "%u: %w", &value, name))
        shown.state = ibport_state_from_name(name);
    else if (attribute == PHYS_STATE && scan(cursor, "%u: %w", &value, name))
        shown.wire = ibport_wire_from_name(name);
    else if (attribute == LINK_LAYER)
        shown.is_ethernet = scan(cursor, "Ethernet");
    if (!shown.state && !shown.wire && !shown.is_ethernet &&
        !(attribute == LINK_LAYER && scan(cursor, "InfiniBand")) &&
        !(attribute == RATE && ibport_read_rate(&shown, &cursor->at) && shown.width) &&
        !(attribute >= COUNTER && scan(cursor, "%u", &value) && ends_value(cursor)))
        return FALSE;

    IbLink *port = port_in(reader, folder, nth, FALSE);
    if ((shown.state && port->state) || (shown.wire && port->wire) || (shown.width && port->width))
        port = port_in(reader, folder, nth, TRUE);
    port->state = MAX(port->state, shown.state);
    port->wire = MAX(port->wire, shown.wire);
    port->is_ethernet |= shown.is_ethernet;
    if (shown.width) {
        port->width = shown.width;
        port->speed = shown.speed;
        port->gigabits = shown.gigabits;
    }
    if (attribute >= COUNTER) {
        port->counts[attribute - COUNTER] = MAX(port->counts[attribute - COUNTER], value);
        port->counts_seen |= 1u << (attribute - COUNTER);
    }
    return TRUE;
}

/* Paths */

static void start(Reader *reader)
{
    if (reader->functions)
        return;
    reader->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* A wildcard stands for the attributes here only if it can stand for no others. */
static gboolean file_means(const char *folder, const char *file, guint attribute)
{
    if (attribute >= LINK_LAYER && !strstr(folder, "ports/"))
        return FALSE;
    if (!strchr(file, '*'))
        return g_str_equal(file, attribute_name(attribute));
    return attribute < COUNTER && g_pattern_match_simple(file, names[attribute]) &&
           (strstr(file, "link_") || strstr(file, "_link") || strstr(file, "aer_dev") ||
            strstr(file, "state") || g_str_has_prefix(file, "current_") ||
            g_str_has_suffix(file, "speed") || g_str_has_suffix(file, "width") ||
            g_str_has_prefix(file, "max_l"));
}

/* Reads the values that @path stands for, as far as they are there. */
static gboolean read_values(Reader *reader, Cursor *cursor, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *file = g_path_get_basename(path);
    const char *begin = cursor->at, *round;
    guint nth = 0;

    start(reader);
    do {
        round = cursor->at;
        for (guint attribute = 0; attribute < COUNTER + IBPORT_COUNTERS; attribute++) {
            Cursor value = *cursor;

            if (file_means(folder, file, attribute) && scan(&value, " ") &&
                (attribute < LINK_LAYER ? read_pci_value(reader, &value, folder, nth, attribute)
                                        : read_port_value(reader, &value, folder, nth, attribute)))
                *cursor = value;
        }
    } while (cursor->at != round && strchr(folder, '*') && ++nth < MAX_FILES * MAX_FILES &&
             !paste_is_over_limit(reader->paste));
    return cursor->at != begin;
}

/* A prompt or a `cd` may name the device. */
static void note_folder(Reader *reader, const char *from, const char *to)
{
    g_autofree char *text = g_strndup(from, MAX(to - from, 0));
    PciAddress address;

    if (pci_address_find_last(text, &address))
        pci_address_format(address, reader->folder);
}

static gboolean read_folder(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    note_folder(data, cursor->at, line_end(cursor));
    return FALSE;
}

/* "PATH:VALUE", "==> PATH <==" above the value, or udevadm's ATTR{NAME}=="VALUE". */
static gboolean read_labelled(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const char *begin = cursor->at, *end = cursor->at;

    while (begin > cursor->start && cursor->at - begin < MAX_PATH &&
           strchr(PATH_CHARACTERS ":", begin[-1]))
        begin--;
    while (*end && end - cursor->at < MAX_PATH && strchr(PATH_CHARACTERS, *end))
        end++;
    g_autofree char *path = g_strndup(begin, end - begin);
    note_folder(data, line_begin(cursor), begin);
    cursor->at = end;
    if (!scan(cursor, " <==") && !scan(cursor, "}==\"") && !scan(cursor, " :"))
        scan(cursor, " =");
    return read_values(data, cursor, g_strdelimit(path, "\n", ' '));
}

static void expand_braces(GPtrArray *paths, const char *word)
{
    const char *open = strchr(word, '{'), *close = open ? strchr(open, '}') : NULL;

    if (!close) {
        g_ptr_array_add(paths, g_strdup(word));
        return;
    }
    for (const char *item = open + 1; item <= close && paths->len < MAX_FILES;) {
        int length = (int)strcspn(item, ",}");
        g_autofree char *one =
            g_strdup_printf("%.*s%.*s%s", (int)(open - word), word, length, item, close + 1);

        expand_braces(paths, one);
        item += length + 1;
    }
}

/* cat prints the values of all its files, without their names. */
static gboolean read_cat(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *command = cursor->at;
    gboolean has_values = FALSE;

    for (guint words = 0; words < MAX_FILES && (*cursor->at == ' ' || *cursor->at == '\n');
         words++) {
        const char *word = cursor->at + 1;
        gsize length = 0;

        while (length < MAX_PATH && g_ascii_isgraph(word[length]))
            length++;
        g_autofree char *path = g_strndup(word, length);
        if (*path != '/' && !strstr(path, "link") && !strstr(path, "aer_dev") &&
            !strstr(path, "ports/"))
            break;
        expand_braces(paths, g_strstrip(g_strdelimit(path, "\"'", ' ')));
        cursor->at = word + length;
    }
    if (paths->len)
        note_folder(data, line_begin(&(Cursor){cursor->start, command}), command);
    for (guint i = 0; i < paths->len; i++)
        has_values |= read_values(data, cursor, paths->pdata[i]);
    return has_values;
}

/* AER counts whose file is not named end in a total that tells which it was. */
static gboolean read_bare_total(gpointer data, Cursor *cursor, int severity)
{
    Reader *reader = data;
    Cursor first = {cursor->start, line_begin(cursor)};

    if (!g_str_has_prefix(first.at, "TOTAL_"))
        return FALSE;
    for (guint lines = 1; lines < MAX_AER_LINES && first.at > first.start; lines++) {
        const Cursor above = {first.start, line_begin(&(Cursor){first.start, first.at - 1})};
        g_autofree char *line = peek_line(&above, WORD_SIZE);

        if (!aer_add_count(NULL, severity, line) || g_str_has_prefix(line, "TOTAL_"))
            break;
        first = above;
    }
    start(reader);
    if (!read_aer_counts(reader, &first, ".", 0, severity) || first.at <= cursor->at)
        return FALSE;
    *cursor = first;
    return TRUE;
}

static void finish(gpointer data)
{
    Reader *reader = data;

    g_clear_pointer(&reader->functions, g_hash_table_unref);
    g_clear_pointer(&reader->ports, g_hash_table_unref);
}

static const Rule rules[] = {
    {"cat", read_cat, 0},
    {"cd /", read_folder, 0},
    {"device '/", read_folder, 0},
    {"current_link_", read_labelled, 0},
    {"max_link_", read_labelled, 0},
    {"aer_dev_", read_labelled, 0},
    {"/class", read_labelled, 0},
    {"/link/l", read_labelled, 0},
    {"/ports/", read_labelled, 0},
    {"TOTAL_ERR_COR", read_bare_total, AER_CORRECTABLE},
    {"TOTAL_ERR_NONFATAL", read_bare_total, AER_NONFATAL},
    {"TOTAL_ERR_FATAL", read_bare_total, AER_FATAL},
    {NULL, NULL, 0},
};

const Format attributes_format = {rules, sizeof(Reader), finish, FALSE};
