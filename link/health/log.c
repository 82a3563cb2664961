/* Whom a message is from, and what is kept of it. */
#include "link/health/log.h"

#include "link/health/designware.h"

#include <string.h>

/* How far before a message the name of its device may be. */
#define LOOK_BACK 160

static void subject_free(gpointer data)
{
    Subject *subject = data;

    g_free(subject->name);
    g_free(subject->slot);
    g_free(subject->hint);
    g_free(subject->remark);
    g_free(subject->last_line);
    g_free(subject->side_line);
    g_free(subject);
}

Log *log_new(void)
{
    Log *log = g_new0(Log, 1);

    log->subjects = g_ptr_array_new_with_free_func(subject_free);
    log->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return log;
}

void log_free(Log *log)
{
    g_ptr_array_unref(log->subjects);
    g_hash_table_unref(log->by_name);
    g_free(log);
}

Subject *log_subject_named(Log *log, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    Subject *subject = g_hash_table_lookup(log->by_name, key);

    if (!subject) {
        subject = g_new0(Subject, 1);
        subject->name = g_strdup(name);
        g_ptr_array_add(log->subjects, subject);
        g_hash_table_insert(log->by_name, g_steal_pointer(&key), subject);
    }
    return subject;
}

/* The start of the line that the cursor is in, or of one @more lines up. */
static const char *line_start(const Cursor *cursor, guint more)
{
    const char *at = MAX(cursor->at - 1, cursor->start);

    for (; at > cursor->start && cursor->at - at < LOOK_BACK; at--)
        if (is_timestamp(at) || (at[-1] == '\n' && !more--))
            break;
    while ((*at & 0xc0) == 0x80)
        at++;
    return at;
}

/* Every message has a "NAME:", so a line without one is the rest of a wrapped message. */
static guint lines_up(const Cursor *cursor)
{
    const char *from = line_start(cursor, 0);

    return !memchr(from, ':', MAX(cursor->at - from, 0));
}

static char *text_before(const Cursor *cursor, guint more_lines)
{
    const char *from = line_start(cursor, more_lines);

    return g_strdelimit(g_strndup(from, MAX(cursor->at - from, 0)), "\n", ' ');
}

static gboolean mentions(const char *text, const char *lower_case_word)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);

    return strstr(lower, lower_case_word) != NULL;
}

/* The nearest "NAME:" that is a PCI address, names a controller, or follows a controller's driver.
 */
static char *find_name(const Cursor *cursor, guint more_lines)
{
    g_autofree char *text = text_before(cursor, more_lines);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);

    for (guint i = g_strv_length(words); i--;) {
        char *word = words[i];
        const char *rest = word;
        PciAddress address;

        if (pci_address_parse(&rest, &address) && (!*rest || *rest == ':')) {
            char *name = g_malloc(PCI_NAME_SIZE);

            pci_address_format(address, name);
            return name;
        }
        if (g_str_has_suffix(word, ":") && strpbrk(word, G_CSET_DIGITS) &&
            ((mentions(word, "pci") && !g_str_has_prefix(word, "mlx")) ||
             (i && strstr(words[i - 1], "pcie") && strpbrk(words[i - 1], "-_") &&
              !strchr(words[i - 1], ':'))))
            return g_strndup(word, strlen(word) - 1);
        if (strstr(word, "dwc_pcie_")) {
            word = strstr(word, "dwc_pcie_") + strlen("dwc_pcie_");
            return g_strndup(word, strcspn(word, "/"));
        }
    }
    return NULL;
}

char *log_find_name(const Cursor *cursor)
{
    return find_name(cursor, lines_up(cursor));
}

gboolean log_is_address(const char *name)
{
    PciAddress address;

    return name && pci_address_parse(&name, &address);
}

gboolean log_is_from_controller(const Cursor *cursor)
{
    g_autofree char *line = text_before(cursor, lines_up(cursor));
    g_autofree char *name = log_find_name(cursor);

    if (name)
        return !log_is_address(name);
    return g_str_has_prefix(line, "PCI") || strstr(line, "pcie: ") || strstr(line, "PCIe: ");
}

/* Network and SATA drivers say "link down" too, some of them with "pci" in their names. */
gboolean log_is_about_pcie(const Cursor *cursor)
{
    g_autofree char *line = text_before(cursor, lines_up(cursor));

    return log_is_from_controller(cursor) || strstr(line, "pciehp") || strstr(line, "pcieport") ||
           strstr(line, "Slot(") || g_str_has_prefix(line, "pci 0") || strstr(line, " pci 0");
}

/* A wrapped line leaves the name on the one above, and U-Boot gives it once for several. */
Subject *log_subject_at(Log *log, const Cursor *cursor)
{
    g_autofree char *name = find_name(cursor, 1);

    if (name || !log->latest || cursor->at - log->latest_at > LOOK_BACK)
        log->latest = log_subject_named(log, name ? name : "PCIe controller");
    log->latest_at = cursor->at;
    return log->latest;
}

char *log_quote(const Cursor *cursor)
{
    g_autofree char *start = text_before(cursor, lines_up(cursor));
    g_autofree char *rest = peek_line(cursor, LOOK_BACK);

    return g_strconcat(start, *cursor->at == ' ' ? " " : "", rest, NULL);
}

static void record_side_event(Subject *subject, Logged event, const Cursor *cursor)
{
    if (event == LOGGED_NARROWED)
        subject->narrowed = TRUE;
    else if (event == LOGGED_DROPOUT)
        subject->dropouts++;
    else
        subject->fell_back = event == LOGGED_FALLBACK;
    g_free(subject->side_line);
    subject->side_line = log_quote(cursor);
}

static void find_slot(Subject *subject, const char *line)
{
    Cursor cursor = {line, strstr(line, "Slot(")};
    char name[WORD_SIZE];

    if (!subject->slot && cursor.at && scan(&cursor, "Slot(%w)", name))
        subject->slot = g_strdup(name);
}

void log_record(Subject *subject, Logged event, const Cursor *cursor)
{
    gboolean knows_why = subject->last == LOGGED_NO_PHY || subject->last == LOGGED_POWER_FAULT ||
                         (subject->last == LOGGED_LTSSM && !designware_is_up(subject->ltssm));

    if (event >= LOGGED_FALLBACK) {
        record_side_event(subject, event, cursor);
        return;
    }
    subject->losses += event == LOGGED_DOWN && subject->last != LOGGED_DOWN;
    if (event != LOGGED_LTSSM)
        subject->gave_up = event == LOGGED_NEVER_UP;
    /* "Link failed" adds nothing to the reason that came before it. */
    if ((knows_why && (event == LOGGED_NEVER_UP || event == LOGGED_DOWN)) ||
        (event == LOGGED_UNREACHABLE && subject->last == LOGGED_OFF_THE_BUS))
        return;
    subject->last = event;
    g_free(subject->last_line);
    subject->last_line = log_quote(cursor);
    find_slot(subject, subject->last_line);
}
