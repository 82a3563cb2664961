/* What Linux and U-Boot log about PCIe links. A log is a history: a link's last state stands. */
#include "link/health/designware.h"
#include "link/health/paste.h"

#include <string.h>

/* How far before a message the name of its device may be. */
#define LOOK_BACK 160
/* One loss is a card being changed or a machine resuming. */
#define FLAPS_OF_A_FAULT 3

static const Diagnosis never_up = {
    "no-link",
    DELCORE_LINK_DOWN,
    "if a card is fitted, read the controller's LTSSM state: it tells where training stops",
    {"the slot is empty", "the card has no power or reference clock, or is held in reset",
     "the link fails at a higher speed (try max-link-speed = <1> in the device tree)"},
};
static const Diagnosis went_down = {
    "lost",
    DELCORE_LINK_DOWN,
    "unless the card was unplugged, look for AER reports just before this line",
    {"the card was removed or lost power", "the link failed from a marginal signal",
     "the device's firmware crashed or reset it"},
};
static const Diagnosis flapping = {
    "flapping",
    DELCORE_LINK_DEGRADED,
    "reseat the card, and try pcie_aspm=off",
    {"a loose contact or weak supply", "the device resets itself"},
};
static const Diagnosis fell_back = {
    "slow",
    DELCORE_LINK_DEGRADED,
    "see with `delcore link status` what speed the link reached",
    {"the two ends fail at the change to a higher speed"},
};

typedef enum {
    LOGGED_NOTHING,
    LOGGED_UP,
    LOGGED_NEVER_UP,
    LOGGED_DOWN,
    LOGGED_UNREACHABLE,
    LOGGED_FALLBACK,
    LOGGED_LTSSM,
} Logged;

/* A controller, port or device that the log speaks of. */
typedef struct {
    char *name;
    Logged last;
    char *last_line;
    guint8 ltssm;
    guint losses, errors[AER_SEVERITIES], announced_errors[AER_SEVERITIES];
    PciRate rate, capability;
    char limiting_port[PCI_NAME_SIZE];
} Subject;

typedef struct {
    GPtrArray *subjects;
    GHashTable *by_name;
    Subject *latest;
    const char *latest_at;
} Reader;

static void subject_free(gpointer data)
{
    Subject *subject = data;

    g_free(subject->name);
    g_free(subject->last_line);
    g_free(subject);
}

static Subject *subject_named(Reader *reader, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    Subject *subject = g_hash_table_lookup(reader->by_name, key);

    if (!subject) {
        subject = g_new0(Subject, 1);
        subject->name = g_strdup(name);
        g_ptr_array_add(reader->subjects, subject);
        g_hash_table_insert(reader->by_name, g_steal_pointer(&key), subject);
    }
    return subject;
}

/* The start of the line that the cursor is in, or of one @more lines up. */
static const char *line_start(const Cursor *cursor, guint more)
{
    const char *at = cursor->at - 1;

    while (at > cursor->start && cursor->at - at < LOOK_BACK && (at[-1] != '\n' || more--))
        at--;
    while ((*at & 0xc0) == 0x80)
        at++;
    return at;
}

/* The message up to the cursor, on one line. Every message has a "NAME:", so a line without one is
 * the rest of a wrapped message. */
static char *message_before(const Cursor *cursor, guint *lines_up)
{
    const char *from = line_start(cursor, 0);

    *lines_up = !memchr(from, ':', MAX(cursor->at - from, 0));
    from = line_start(cursor, *lines_up);
    return g_strdelimit(g_strndup(from, MAX(cursor->at - from, 0)), "\n", ' ');
}

static gboolean mentions(const char *text, const char *lower_case_word)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);

    return strstr(lower, lower_case_word) != NULL;
}

/* The nearest "NAME:" before the cursor that is a PCI address or names a controller. */
static char *find_name(const Cursor *cursor, guint more_lines)
{
    const char *from = line_start(cursor, more_lines);
    g_autofree char *text = g_strndup(from, MAX(cursor->at - from, 0));
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);

    for (guint i = g_strv_length(words); i--;) {
        char *word = words[i];
        const char *rest = word;
        gboolean is_label = g_str_has_suffix(word, ":");
        PciAddress address;

        if (pci_address_parse(&rest, &address) && (!*rest || *rest == ':')) {
            char *name = g_malloc(PCI_NAME_SIZE);

            pci_address_format(address, name);
            return name;
        }
        if (is_label && mentions(word, "pci") && strpbrk(word, "0123456789"))
            return g_strndup(word, strlen(word) - 1);
        if (strstr(word, "dwc_pcie_")) {
            word = strstr(word, "dwc_pcie_") + strlen("dwc_pcie_");
            return g_strndup(word, strcspn(word, "/"));
        }
    }
    return NULL;
}

/* A wrapped line leaves the name on the one above, and U-Boot gives it once for several. */
static Subject *subject_at(Reader *reader, const Cursor *cursor)
{
    g_autofree char *name = find_name(cursor, 1);

    if (name || !reader->latest || cursor->at - reader->latest_at > LOOK_BACK)
        reader->latest = subject_named(reader, name ? name : "PCIe controller");
    reader->latest_at = cursor->at;
    return reader->latest;
}

static void record(Subject *subject, Logged event, const Cursor *cursor)
{
    guint lines_up;
    g_autofree char *start = message_before(cursor, &lines_up);
    g_autofree char *rest = peek_line(cursor, LOOK_BACK);

    subject->losses += event == LOGGED_DOWN && subject->last != LOGGED_DOWN;
    /* "Link failed" after a state adds nothing to the state. */
    if (event == LOGGED_NEVER_UP && subject->last == LOGGED_LTSSM &&
        !designware_is_up(subject->ltssm))
        return;
    subject->last = event;
    g_free(subject->last_line);
    subject->last_line = g_strconcat(start, *cursor->at == ' ' ? " " : "", rest, NULL);
}

static gboolean read_event(gpointer data, Cursor *cursor, int event)
{
    record(subject_at(data, cursor), event, cursor);
    return TRUE;
}

/* Network and SATA drivers say "link down" too, some of them with "pci" in their names. */
static gboolean is_about_pcie(const Cursor *cursor)
{
    guint lines_up;
    g_autofree char *line = message_before(cursor, &lines_up);
    g_autofree char *name = find_name(cursor, lines_up);
    const char *rest = name;
    PciAddress address;

    if (g_ascii_isalnum(*cursor->at))
        return FALSE;
    if (name && !pci_address_parse(&rest, &address))
        return TRUE;
    return strstr(line, "pciehp") || strstr(line, "pcieport") || strstr(line, "Slot(") ||
           g_str_has_prefix(line, "PCI") || strstr(line, "pcie: ") || strstr(line, "PCIe: ");
}

static gboolean read_common_phrase(gpointer data, Cursor *cursor, int event)
{
    if (!is_about_pcie(cursor))
        return FALSE;
    Subject *subject = subject_at(data, cursor);
    const char *rest = subject->name;
    PciAddress address;

    /* A controller says "link down" once, at boot, when training has failed. */
    if (event == LOGGED_DOWN && subject->last != LOGGED_UP && !pci_address_parse(&rest, &address))
        event = LOGGED_NEVER_UP;
    record(subject, event, cursor);
    return TRUE;
}

static gboolean record_ltssm(Reader *reader, const Cursor *cursor, guint8 code)
{
    Subject *subject = subject_at(reader, cursor);

    record(subject, LOGGED_LTSSM, cursor);
    subject->ltssm = code;
    return TRUE;
}

static gboolean read_ltssm(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char name[WORD_SIZE];
    guint64 value;
    guint8 code;

    if (scan(cursor, " 0x%x", &value))
        return record_ltssm(data, cursor, value & DESIGNWARE_CODE_MASK);
    return scan(cursor, " %w", name) && designware_code_from_name(name, &code) &&
           record_ltssm(data, cursor, code);
}

/* "POLL_ACTIVE (0x02)", from debugfs: the name must agree with the code. */
static gboolean read_ltssm_status(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Cursor word = {cursor->start, cursor->at};
    char name[WORD_SIZE];
    guint64 value;
    guint8 code;

    if (!scan(cursor, "%x)", &value))
        return FALSE;
    word.at -= MIN(word.at - word.start, (gssize)strlen(" (0x"));
    for (guint left = WORD_SIZE; left && word.at > word.start; left--, word.at--)
        if (!g_ascii_isalnum(word.at[-1]) && word.at[-1] != '_')
            break;
    return scan(&word, "%w", name) && designware_code_from_name(name, &code) && code == value &&
           record_ltssm(data, cursor, code);
}

static gboolean read_implied_ltssm(gpointer data, Cursor *cursor, int code)
{
    return is_about_pcie(cursor) && record_ltssm(data, cursor, code);
}

static gboolean read_rate(Cursor *cursor, PciRate *rate)
{
    gdouble gigatransfers = 0;
    guint64 width;

    if (!scan(cursor, " %f GT/s", &gigatransfers) && !scan(cursor, " Unknown speed") &&
        !scan(cursor, " Unknown"))
        return FALSE;
    scan(cursor, " PCIe");
    if (!scan(cursor, " x%u link", &width) || width > G_MAXUINT8)
        return FALSE;
    *rate = (PciRate){TRUE, pci_speed_from_rate(gigatransfers), width};
    return TRUE;
}

static gboolean read_bandwidth(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Cursor message = *cursor;
    gboolean limited = scan(cursor, ", limited by");
    PciRate rate, capability = {0};
    PciAddress port;
    gdouble gigabits;

    if ((!limited && !scan(cursor, " (")) || !read_rate(cursor, &rate))
        return FALSE;
    Subject *subject = subject_at(data, &message);
    if (scan(cursor, " at %a", &port))
        pci_address_format(port, subject->limiting_port);
    if (scan(cursor, " (capable of %f Gb/s with", &gigabits))
        read_rate(cursor, &capability);
    subject->rate = rate;
    subject->capability = limited ? capability : rate;
    record(subject, LOGGED_UP, &message);
    return TRUE;
}

static gboolean read_severity(Cursor *cursor, AerSeverity *severity)
{
    if (scan(cursor, "Corrected") || scan(cursor, "Correctable")) {
        *severity = AER_CORRECTABLE;
        return TRUE;
    }
    if (!scan(cursor, "Uncorrected") && !scan(cursor, "Uncorrectable"))
        return FALSE;
    *severity = scan(cursor, " (Fatal)") ? AER_FATAL : AER_NONFATAL;
    scan(cursor, " (Non-Fatal)");
    return TRUE;
}

static gboolean read_bus_error(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    AerSeverity severity;

    if (!read_severity(cursor, &severity))
        return FALSE;
    subject_at(data, cursor)->errors[severity]++;
    return TRUE;
}

/* The root port announces each error, with its source, before the source's own report. */
static gboolean read_error_announcement(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    AerSeverity severity;
    PciAddress source;
    char name[PCI_NAME_SIZE];

    scan(cursor, "Multiple ");
    if (!read_severity(cursor, &severity) || !scan(cursor, " error"))
        return FALSE;
    if (scan(cursor, " received: %a", &source) ||
        scan(cursor, " message received from %a", &source)) {
        pci_address_format(source, name);
        subject_named(data, name)->announced_errors[severity]++;
        return TRUE;
    }
    subject_at(data, cursor)->announced_errors[severity]++;
    return TRUE;
}

static gboolean read_giving_up(gpointer data, Cursor *cursor, int event)
{
    guint64 milliseconds;

    if (!scan(cursor, " %ums after", &milliseconds))
        return FALSE;
    g_autofree char *cause = scan_until(cursor, ";", 20);
    return cause && scan(cursor, " giving up") && read_event(data, cursor, event);
}

static gboolean read_fallen_gpu(gpointer data, Cursor *cursor, int event)
{
    g_autofree char *name = find_name(cursor, 1);

    record(subject_named(data, name ? name : "GPU"), event, cursor);
    return TRUE;
}

static const Rule rules[] = {
    {"LTSSM is", read_ltssm, 0},
    {"LTSSM:", read_ltssm, 0},
    {"LTSSM =", read_ltssm, 0},
    {"LTSSM state:", read_ltssm, 0},
    {"DEBUG_R0:", read_ltssm, 0},
    {"(0x", read_ltssm_status, 0},
    {"Device not found", read_implied_ltssm, DESIGNWARE_DETECT_QUIET},
    {"Device found, but not active", read_implied_ltssm, DESIGNWARE_POLLING_COMPLIANCE},

    {"link never came up", read_event, LOGGED_NEVER_UP},
    {"Link never came up", read_event, LOGGED_NEVER_UP},
    {"Link failed to come up", read_event, LOGGED_NEVER_UP},
    {"PCIe Link Fail", read_event, LOGGED_NEVER_UP},
    {"PCIe link training gen1 timeout", read_event, LOGGED_NEVER_UP},
    {"Data Link Layer Link Active not set", read_event, LOGGED_NEVER_UP},
    {"Failed to get link up", read_common_phrase, LOGGED_NEVER_UP},
    {"retraining failed", read_common_phrase, LOGGED_NEVER_UP},
    {"link training error", read_common_phrase, LOGGED_NEVER_UP},
    {"Cannot train link", read_common_phrase, LOGGED_NEVER_UP},
    {"No link", read_common_phrase, LOGGED_NEVER_UP},
    {"no link", read_common_phrase, LOGGED_NEVER_UP},
    {"retraining non-functional downstream link", read_event, LOGGED_FALLBACK},

    {"Link Up", read_common_phrase, LOGGED_UP},
    {"Link up", read_common_phrase, LOGGED_UP},
    {"link up", read_common_phrase, LOGGED_UP},
    {"Link is UP", read_common_phrase, LOGGED_UP},
    {"Link is DOWN", read_common_phrase, LOGGED_DOWN},
    {"Link Down", read_common_phrase, LOGGED_DOWN},
    {"Link down", read_common_phrase, LOGGED_DOWN},
    {"link down", read_common_phrase, LOGGED_DOWN},
    {"PCIe link down", read_event, LOGGED_NEVER_UP},
    {"PCIe link lost", read_event, LOGGED_UNREACHABLE},
    {"DPC: containment event", read_event, LOGGED_DOWN},
    {"AER: device recovery successful", read_event, LOGGED_UP},
    {"AER: device recovery failed", read_event, LOGGED_UNREACHABLE},

    {"to D0, device inaccessible", read_event, LOGGED_UNREACHABLE},
    {"(config space inaccessible)", read_event, LOGGED_UNREACHABLE},
    {"CSTS=0xffffffff, PCI_STATUS=0xffff", read_event, LOGGED_UNREACHABLE},
    {"fallen off the bus", read_fallen_gpu, LOGGED_UNREACHABLE},
    {"not ready", read_giving_up, LOGGED_UNREACHABLE},

    {"available PCIe bandwidth", read_bandwidth, 0},
    {"PCIe Bus Error: severity=", read_bus_error, 0},
    {"AER: ", read_error_announcement, 0},
    {NULL, NULL, 0},
};

static void judge_bandwidth(Finding *finding, const Subject *subject)
{
    const PciRate *rate = &subject->rate, *can = &subject->capability;

    finding->one_sided = TRUE;
    /* Virtual functions and virtual machines get this line with make-believe figures. */
    if (!rate->speed || !rate->width || rate->width > 32) {
        finding_conclude(finding, &pci_working, "the kernel found the device, but no link rate");
        return;
    }
    finding->link.speed = pci_speed_name(rate->speed);
    finding->link.width = rate->width;
    finding->link.capacity = pci_capacity(rate->speed, rate->width);
    finding->link.expected_speed = pci_speed_name(can->speed);
    finding->link.expected_width = can->width;
    if (rate->speed == can->speed && rate->width == can->width)
        finding_conclude(finding, &pci_working, "%s x%u, all that it can do", finding->link.speed,
                         rate->width);
    else
        finding_conclude(finding, &pci_below_own_capability,
                         "%s x%u%s%s, less than the device can do; the slot may be the limit",
                         finding->link.speed, rate->width, *subject->limiting_port ? " at " : "",
                         subject->limiting_port);
}

static void judge_last_state(Finding *finding, const Subject *subject)
{
    if (subject->last == LOGGED_NOTHING ||
        (subject->last == LOGGED_LTSSM && designware_judge(finding, subject->ltssm, 0)))
        return;
    if (subject->last == LOGGED_NEVER_UP)
        finding_conclude(finding, &never_up, "the link did not come up");
    else if (subject->last == LOGGED_DOWN)
        finding_conclude(finding, &went_down, "the link went down");
    else if (subject->last == LOGGED_UNREACHABLE)
        finding_conclude(finding, &pci_unreachable, "the device does not answer");
    else if (subject->last == LOGGED_FALLBACK)
        finding_conclude(finding, &fell_back, "training failed, so the kernel tried 2.5 GT/s");
    else if (subject->rate.seen)
        judge_bandwidth(finding, subject);
    else
        finding_conclude(finding, &pci_working, "the link came up");
}

static Finding *judge_subject(const Subject *subject)
{
    static const char *const severities[] = {"corrected", "non-fatal", "fatal"};
    Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_LOG, subject->name);

    finding_add_alias(finding, "%s", subject->name);
    if (subject->last_line)
        lines_add(&finding->link.evidence, "logged: %s", subject->last_line);
    judge_last_state(finding, subject);
    if (subject->losses >= FLAPS_OF_A_FAULT) {
        finding->one_sided = FALSE;
        finding_conclude(finding, &flapping, "the link went down %u times", subject->losses);
    }
    for (guint severity = AER_SEVERITIES; severity--;) {
        guint count = MAX(subject->errors[severity], subject->announced_errors[severity]);

        if (!count)
            continue;
        finding->one_sided = FALSE;
        lines_add(&finding->link.evidence, "AER reports of %s errors: %u", severities[severity],
                  count);
        finding_conclude(finding,
                         severity == AER_CORRECTABLE ? &pci_link_errors : &pci_uncorrectable_errors,
                         "the kernel logged %s errors", severities[severity]);
    }
    return finding;
}

static gpointer start(void)
{
    Reader *reader = g_new0(Reader, 1);

    reader->subjects = g_ptr_array_new_with_free_func(subject_free);
    reader->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return reader;
}

static gboolean finish(gpointer data, Report *report)
{
    g_autofree Reader *reader = data;
    g_autoptr(GPtrArray) subjects = reader->subjects;

    for (guint i = 0; i < subjects->len; i++)
        report_add(report, judge_subject(subjects->pdata[i]));
    g_hash_table_unref(reader->by_name);
    return subjects->len > 0;
}

const Format log_format = {rules, start, finish};
