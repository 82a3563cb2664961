/* lspci's listings (-v to -vvv, with or without -n and -D) and its dumps (-x to -xxxx). */
#include "link/health/aer.h"
#include "link/health/paste.h"

#include <stddef.h>
#include <string.h>

#define ROW_SIZE 16
#define ROWS 256
#define MAX_HEADING 300

typedef struct {
    Paste *paste;
    PciFunction *current;
    char suggested_name[PCI_NAME_SIZE]; /* from a command line, for a fragment without a heading */
    gboolean revision_ff, in_slot_status, has_dump;
    guint8 dump[ROWS * ROW_SIZE];
    guint8 row_lengths[ROWS];
} Reader;

static gboolean read_dump(gconstpointer source, guint offset, guint32 *value)
{
    const Reader *reader = source;

    if (offset % ROW_SIZE + 4 > reader->row_lengths[offset / ROW_SIZE])
        return FALSE;
    memcpy(value, reader->dump + offset, 4);
    *value = GUINT32_FROM_LE(*value);
    return TRUE;
}

static void end_function(Reader *reader)
{
    PciFunction *function = g_steal_pointer(&reader->current);

    if (!function)
        return;
    if (reader->has_dump) {
        pci_config_decode(function, read_dump, reader);
        memset(reader->row_lengths, 0, sizeof(reader->row_lengths));
    }
    /* A few devices really are revision ff, but those show more than a heading. */
    if ((reader->revision_ff && !reader->has_dump && !function->role && !function->hidden &&
         !function->status.seen) ||
        function->status.width == PCI_WIDTH_ALL_ONES)
        function->unreachable = TRUE;
    reader->revision_ff = reader->in_slot_status = reader->has_dump = FALSE;
    g_ptr_array_add(reader->paste->functions, function);
}

static PciFunction *current_function(Reader *reader)
{
    if (!reader->current) {
        reader->current = pci_function_new();
        g_strlcpy(reader->current->name, reader->suggested_name, sizeof(reader->current->name));
        *reader->suggested_name = '\0';
    }
    return reader->current;
}

static gboolean is_class_number(const char *text, char after)
{
    return strspn(text, "0123456789abcdef") == 4 && text[4] == after;
}

/* @line is "CLASS: VENDOR DEVICE", in words, numbers or both. */
static void describe_function(PciFunction *function, const char *line, const char *colon)
{
    static const char *const display[] = {"VGA compatible", "3D controller", "Display controller"};
    static const char *const emulators[] = {"QEMU", "VMware", "Virtio"};
    const char *number = colon - line >= 5 && colon[-1] == ']' ? colon - 5 : MAX(colon - 4, line);

    function->device_class = PCI_CLASS_OTHER;
    if (is_class_number(number, ']') || is_class_number(number, ':'))
        pci_function_set_class(function, g_ascii_strtoull(number, NULL, 16));
    else if (g_str_has_prefix(line, "PCI bridge") || g_str_has_prefix(line, "Semi-transparent"))
        function->device_class = PCI_CLASS_BRIDGE;
    for (gsize i = 0; i < G_N_ELEMENTS(display); i++)
        if (g_str_has_prefix(line, display[i]))
            function->device_class = PCI_CLASS_DISPLAY;
    for (gsize i = 0; i < G_N_ELEMENTS(emulators); i++)
        function->is_emulated |= strstr(colon, emulators[i]) != NULL;
    function->is_tunnel = strstr(colon, "Thunderbolt") || strstr(colon, "USB4");
    for (Cursor ids = {line, colon}; *ids.at; ids.at++) {
        guint64 vendor, device;

        if ((*ids.at == '[' || ids.at == colon + 1) && is_class_number(ids.at + 1, ':') &&
            scan(&(Cursor){line, ids.at + 1}, "%x:%x", &vendor, &device))
            pci_function_set_ids(function, vendor, device & 0xffff);
    }

    const char *programming = strstr(line, " (prog-if");
    function->description = programming ? g_strndup(line, programming - line) : g_strdup(line);
}

/* Tells "Ethernet controller: " from prose or a register that follows an address. */
static gboolean looks_like_class(const char *line, const char *colon)
{
    guint words = 1;

    if (!colon || colon == line || colon - line > 60 || !g_ascii_isalnum(*line) ||
        (g_ascii_islower(*line) && !is_class_number(line, ':')) || g_str_has_prefix(line, "Lnk") ||
        (colon[1] && colon[1] != ' '))
        return FALSE;
    for (const char *c = line; c < colon; c++)
        words += *c == ' ';
    return words <= 6;
}

/* After `grep -n`, "1234:" before an address is no domain. The next line tells. */
static gboolean lines_are_numbered(Cursor cursor)
{
    const char *end = memchr(cursor.at, '\n', strnlen(cursor.at, MAX_HEADING));
    PciAddress next;
    guint64 number;

    if (!end)
        return FALSE;
    cursor.at = end + 1;
    return !pci_address_parse(&cursor.at, &next) && scan(&cursor, "%u", &number) && number > 1000 &&
           (*cursor.at == ':' || *cursor.at == '-');
}

static gboolean read_heading(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Cursor word = *cursor;
    PciAddress address;

    if (!pci_address_parse(&cursor->at, &address) || (*cursor->at != ' ' && *cursor->at != '\n'))
        return FALSE;
    gboolean starts_line = word.at == word.start || word.at[-1] == '\n';
    gboolean ends_line = *cursor->at++ == '\n';
    g_autofree char *line = peek_line(cursor, MAX_HEADING);
    const char *colon = strchr(line, ':');

    if (starts_line && lines_are_numbered(*cursor))
        address.domain = 0;
    if (!ends_line && looks_like_class(line, colon)) {
        end_function(reader);
        pci_function_set_address(current_function(reader), address);
        describe_function(reader->current, line, colon);
    } else if (starts_line && (ends_line || g_ascii_isupper(*line))) {
        /* A heading that a script printed, or one that was cut or wrapped before its colon. */
        end_function(reader);
        pci_function_set_address(current_function(reader), address);
    } else if (ends_line && !reader->current) {
        pci_address_format(address, reader->suggested_name);
    } else {
        return FALSE;
    }
    return TRUE;
}

static gboolean read_dump_row(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    const char *word = cursor->at;
    guint8 bytes[ROW_SIZE];
    guint64 offset;
    guint count = 0;

    if (!scan(cursor, "%x:", &offset) || cursor->at - word < 3 || cursor->at - word > 4 ||
        offset % ROW_SIZE)
        return FALSE;
    for (const char *at = cursor->at; count < ROW_SIZE; cursor->at = at += 3) {
        if ((*at != ' ' && *at != '\n') || !g_ascii_isxdigit(at[1]) || !g_ascii_isxdigit(at[2]) ||
            g_ascii_isalnum(at[3]) || at[3] == ':')
            break;
        bytes[count++] = g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]);
    }
    if (count < 4 || (!reader->has_dump && (offset || count < ROW_SIZE)))
        return FALSE;
    if (!offset && reader->has_dump)
        end_function(reader);
    current_function(reader);
    reader->has_dump = TRUE;
    memcpy(reader->dump + offset, bytes, count);
    reader->row_lengths[offset / ROW_SIZE] = count;
    return TRUE;
}

/* A new command, or a new hunk of a diff: what follows is about some other function. */
static gboolean read_break(gpointer data, Cursor *cursor G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    end_function(data);
    return TRUE;
}

static gboolean read_command(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    g_autofree char *line = peek_line(cursor, 120);
    PciAddress address;

    end_function(reader);
    *reader->suggested_name = '\0';
    for (const char *at = line; *at; at++) {
        if (pci_address_parse(&at, &address)) {
            pci_address_format(address, reader->suggested_name);
            break;
        }
    }
    return TRUE;
}

typedef enum {
    MARK_NONE,
    MARK_OK,
    MARK_DOWNGRADED,
} Mark;

static Mark read_mark(Cursor *cursor)
{
    if (scan(cursor, " (downgraded)") || scan(cursor, " (downgr"))
        return MARK_DOWNGRADED;
    if (scan(cursor, " (ok)") || scan(cursor, " (overdriven)") || scan(cursor, " (strange)"))
        return MARK_OK;
    return MARK_NONE;
}

static gboolean read_rate(Cursor *cursor, PciRate *rate, Mark *speed_mark, Mark *width_mark)
{
    gdouble gigatransfers = 0;
    guint64 width;

    if (!scan(cursor, " Speed unknown") && !scan(cursor, " Speed %f GT/s", &gigatransfers) &&
        !scan(cursor, " Speed %f Gb/s", &gigatransfers))
        return FALSE;
    *speed_mark = read_mark(cursor);
    if (!scan(cursor, " , Width x%u", &width) || width > PCI_WIDTH_ALL_ONES)
        return FALSE;
    *width_mark = read_mark(cursor);
    *rate = (PciRate){TRUE, pci_speed_from_rate(gigatransfers), width};
    return TRUE;
}

/* Where headings were grepped away, a register that comes again starts the next function. */
static gboolean read_link_capability(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    guint64 port;
    PciRate rate;
    Mark mark;

    scan(cursor, " Port #%u ,", &port);
    if (!read_rate(cursor, &rate, &mark, &mark))
        return FALSE;
    if (reader->current && reader->current->capability.seen)
        end_function(reader);
    current_function(reader)->capability = rate;
    return TRUE;
}

static gboolean read_link_status(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Mark speed, width;
    PciRate rate;

    if (!read_rate(cursor, &rate, &speed, &width))
        return FALSE;
    if (reader->current && reader->current->status.seen)
        end_function(reader);
    PciFunction *function = current_function(reader);
    function->status = rate;
    function->marked_slow = speed == MARK_DOWNGRADED;
    function->marked_narrow = width == MARK_DOWNGRADED;
    function->marked_ok = speed == MARK_OK && width == MARK_OK;
    return TRUE;
}

static gboolean read_express(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    static const struct {
        const char *name;
        PciRole role;
    } types[] = {
        {" Endpoint", PCI_ROLE_ENDPOINT},
        {" Legacy Endpoint", PCI_ROLE_ENDPOINT},
        {" Root Port", PCI_ROLE_PORT},
        {" Downstream Port", PCI_ROLE_PORT},
        {" PCI/PCI-X to", PCI_ROLE_PORT},
        {" Upstream Port", PCI_ROLE_UPSTREAM},
        {" PCI-Express to PCI", PCI_ROLE_UPSTREAM},
        {" Root Complex", PCI_ROLE_INTEGRATED},
    };
    Reader *reader = data;
    guint64 version;

    scan(cursor, " (v%u)", &version);
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (!scan(cursor, types[i].name))
            continue;
        if (reader->current && (reader->current->role || reader->current->status.seen))
            end_function(reader);
        current_function(reader)->role = types[i].role;
        scan(cursor, " (Slot%b", &reader->current->has_slot);
        return TRUE;
    }
    return FALSE;
}

/* The first mention counts: a second belongs to a function whose start is missing. */
static gboolean read_flag(gpointer data, Cursor *cursor, int offset)
{
    const Reader *reader = data;
    Bit value;

    if (!reader->current || !scan(cursor, "%b", &value))
        return FALSE;
    if (!G_STRUCT_MEMBER(Bit, reader->current, offset))
        G_STRUCT_MEMBER(Bit, reader->current, offset) = value;
    return TRUE;
}

typedef enum {
    PORT_ROOT,
    PORT_SLOT,
    PORT_SLOT_STATUS,
} PortRegister;

static gboolean read_port_register(gpointer data, Cursor *cursor G_GNUC_UNUSED, int which)
{
    Reader *reader = data;

    if (!reader->current)
        return FALSE;
    if (!reader->current->role)
        reader->current->role = PCI_ROLE_PORT;
    if (which != PORT_ROOT)
        reader->current->has_slot = BIT_SET;
    reader->in_slot_status = which == PORT_SLOT_STATUS;
    return TRUE;
}

/* PresDet is also an interrupt enable, and a mark of change. */
static gboolean read_presence(gpointer data, Cursor *cursor, int offset)
{
    Reader *reader = data;
    gboolean is_status = reader->in_slot_status;

    reader->in_slot_status = FALSE;
    return is_status && read_flag(reader, cursor, offset);
}

static gboolean read_target_speed(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Reader *reader = data;
    gdouble gigatransfers;

    if (!reader->current || !scan(cursor, " %f GT/s", &gigatransfers))
        return FALSE;
    reader->current->target_speed = pci_speed_from_rate(gigatransfers);
    return TRUE;
}

static gboolean read_aspm(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    PciFunction *function = ((Reader *)data)->current;

    if (function)
        function->aspm = scan(cursor, " Disabled") ? BIT_CLEAR : BIT_SET;
    return function != NULL;
}

static gboolean read_slot(gpointer data, Cursor *cursor, int is_number)
{
    PciFunction *function = ((Reader *)data)->current;
    char name[WORD_SIZE];
    guint64 number;

    if (function && is_number && scan(cursor, " %u, PowerLimit", &number))
        function->slot_number = number & G_MAXUINT16;
    else if (function && !is_number && !function->slot && scan(cursor, " %w", name))
        function->slot = g_strdup(name);
    else
        return FALSE;
    return TRUE;
}

static gboolean read_buses(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Reader *reader = data;
    guint64 primary, secondary;

    if (!reader->current || !scan(cursor, "%x, secondary=%x", &primary, &secondary) ||
        secondary > 0xff)
        return FALSE;
    if (!reader->current->secondary_bus)
        reader->current->secondary_bus = secondary;
    return TRUE;
}

static gboolean read_error_status(gpointer data, Cursor *cursor, int correctable)
{
    AerSeverity severity = correctable ? AER_CORRECTABLE : AER_FATAL;
    const Reader *reader = data;
    char word[WORD_SIZE];
    guint32 bits = 0;

    /* A word takes its "-" with it, and leaves its "+". */
    for (Cursor next = *cursor; scan(&next, " %w", word); *cursor = next) {
        if (g_str_has_suffix(word, "-"))
            continue;
        if (!scan(&next, "+"))
            break;
        const char *name = g_str_equal(word, "NonFatalErr") ? "AdvNonFatalErr" : word;
        for (guint bit = 0; bit < 32; bit++)
            if (!g_strcmp0(aer_short_name(severity, bit), name))
                bits |= 1u << bit;
    }
    if (reader->current && correctable)
        reader->current->correctable_status = bits;
    else if (reader->current)
        reader->current->uncorrectable_status = bits;
    return TRUE;
}

static gboolean read_lane_errors(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Reader *reader = data;
    guint64 lane;

    for (Cursor next = *cursor; reader->current && scan(&next, " %u", &lane); *cursor = next) {
        if (lane > 31 || (*next.at != ' ' && *next.at != '\n'))
            break;
        reader->current->lane_errors |= 1u << lane;
    }
    return TRUE;
}

static gboolean read_condition(gpointer data, Cursor *cursor G_GNUC_UNUSED, int offset)
{
    G_STRUCT_MEMBER(gboolean, current_function(data), offset) = TRUE;
    return TRUE;
}

/* These two are part of a heading, wherever that was wrapped. */
static gboolean read_virtual_function(gpointer data, Cursor *cursor G_GNUC_UNUSED,
                                      int unused G_GNUC_UNUSED)
{
    PciFunction *function = ((Reader *)data)->current;

    if (function && !function->role && !function->capability.seen && !function->status.seen)
        function->is_virtual_function = TRUE;
    return TRUE;
}

static gboolean read_revision_ff(gpointer data, Cursor *cursor G_GNUC_UNUSED,
                                 int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    reader->revision_ff = reader->current != NULL;
    return TRUE;
}

#define FIELD(name) offsetof(PciFunction, name)

static const Rule rules[] = {
    {"", read_heading, 0},
    {"", read_dump_row, 0},
    {"lspci -", read_command, 0},
    {"@@ -", read_break, 0},
    {"(rev ff)", read_revision_ff, 0},
    {"Virtual Function", read_virtual_function, 0},
    {"Unknown header type 7f", read_condition, FIELD(unreachable)},
    {"Capabilities: <access denied>", read_condition, FIELD(hidden)},
    {"Bus: primary=", read_buses, 0},
    {"] Express", read_express, 0},
    {"LnkCap :", read_link_capability, 0},
    {"LnkSta :", read_link_status, 0},
    {"Link: Supported", read_link_capability, 0}, /* pciutils 2 */
    {"Link:", read_link_status, 0},
    {"Target Link Speed:", read_target_speed, 0},
    {"LLActRep", read_flag, FIELD(reports_link_active)},
    {"Disabled", read_flag, FIELD(disabled)},
    {"LnkDisable", read_flag, FIELD(disabled)},
    {"Train", read_flag, FIELD(training)},
    {"DLActive", read_flag, FIELD(link_active)},
    {"BWMgmt", read_flag, FIELD(bandwidth_changed)},
    {"EnterCompliance", read_flag, FIELD(enter_compliance)},
    {"EqualizationComplete", read_flag, FIELD(equalized)},
    {"EqualizationPhase1", read_flag, FIELD(equalization_phases[0])},
    {"EqualizationPhase2", read_flag, FIELD(equalization_phases[1])},
    {"EqualizationPhase3", read_flag, FIELD(equalization_phases[2])},
    {"LnkCtl : ASPM", read_aspm, 0},
    {"Slot #", read_slot, TRUE},
    {"Physical Slot:", read_slot, FALSE},
    {"HotPlug", read_flag, FIELD(hot_plug)},
    {"PresDet", read_presence, FIELD(card_present)},
    {"RootCap:", read_port_register, PORT_ROOT},
    {"RootCtl:", read_port_register, PORT_ROOT},
    {"SltCap:", read_port_register, PORT_SLOT},
    {"SltCtl:", read_port_register, PORT_SLOT},
    {"SltSta:", read_port_register, PORT_SLOT_STATUS},
    {"CESta:", read_error_status, TRUE},
    {"UESta:", read_error_status, FALSE},
    {"LaneErr at lane:", read_lane_errors, 0},
    {NULL, NULL, 0},
};

static void finish(gpointer data)
{
    end_function(data);
}

const Format lspci_format = {rules, sizeof(Reader), finish, FALSE};
