/* What host controllers, ports and hot-plug slots log about training. */
#include "link/health/designware.h"
#include "link/health/log.h"
#include "link/health/unread.h"

#include <string.h>

typedef struct {
    Paste *paste;
} Reader;

static Log *log_of(gpointer data)
{
    return ((Reader *)data)->paste->log;
}

static gboolean is_deferred(const Cursor *cursor)
{
    return line_has(cursor, "-517") || line_has(cursor, "EPROBE_DEFER");
}

static gboolean read_event(gpointer data, Cursor *cursor, int event)
{
    if (!is_deferred(cursor))
        log_record(log_subject_at(log_of(data), cursor), event, cursor);
    return TRUE;
}

/* One controller may have several ports, and one's success says nothing of another. */
static Subject *port_of(Log *log, const Subject *controller, const char *port)
{
    g_autofree char *name = g_strjoin(" port ", controller->name, port, NULL);

    return log_subject_named(log, name);
}

static gboolean read_common_phrase(gpointer data, Cursor *cursor, int event)
{
    if (g_ascii_isalnum(*cursor->at) || !log_is_about_pcie(cursor) || is_deferred(cursor) ||
        (event == LOGGED_UP && line_tells_of_failure(cursor)))
        return FALSE;
    Subject *subject = log_subject_at(log_of(data), cursor);
    Cursor rest = *cursor;

    if (scan(&rest, " on /")) {
        g_autofree char *node = peek_line(&rest, WORD_SIZE);

        subject =
            port_of(log_of(data), subject, strrchr(node, '/') ? strrchr(node, '/') + 1 : node);
    }
    /* A controller says "link down" once, at boot, when training has failed. */
    if (event == LOGGED_DOWN && subject->last != LOGGED_UP && !log_is_address(subject->name))
        event = LOGGED_NEVER_UP;
    log_record(subject, event, cursor);
    return TRUE;
}

static gboolean read_numbered_port(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char number[WORD_SIZE];

    if (!scan(cursor, " %w", number) || !g_ascii_isdigit(*number) ||
        !(scan(cursor, " link down") || scan(cursor, " down, ignoring") ||
          scan(cursor, " no card")) ||
        !log_is_from_controller(cursor))
        return FALSE;
    log_record(port_of(log_of(data), log_subject_at(log_of(data), cursor), number), LOGGED_NEVER_UP,
               cursor);
    return TRUE;
}

/* Drivers word this in a hundred ways, which all have a PHY or PLL and a failure in them. */
static gboolean read_phy(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    static const char *const not_at_start[] = {"power off", "turn off", "stop",    "teardown",
                                               "deinit",    "exit",     "suspend", "workaround"};

    scan(cursor, "s");
    if (g_ascii_isalpha(*cursor->at) || !log_is_from_controller(cursor) ||
        !line_tells_of_failure(cursor))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(not_at_start); i++)
        if (line_has(cursor, not_at_start[i]))
            return FALSE;
    return read_event(data, cursor, LOGGED_NO_PHY);
}

static gboolean read_refclk_hint(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Subject *subject = log_subject_named(log_of(data), "PCIe PHY");

    log_record(subject, LOGGED_NO_PHY, cursor);
    if (!subject->hint)
        subject->hint = g_strdup("check input refclk and power supply");
    return TRUE;
}

/* "probe of NAME failed with error -N", before Linux 6.8 and with the driver's name in front. */
static gboolean read_failed_probe(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char name[WORD_SIZE];

    if (!scan(cursor, " %w failed with error", name) || !strstr(name, ".pci") ||
        is_deferred(cursor))
        return FALSE;
    log_record(log_subject_named(log_of(data), name), LOGGED_NEVER_UP, cursor);
    return TRUE;
}

static gboolean read_controller_event(gpointer data, Cursor *cursor, int event)
{
    return log_is_from_controller(cursor) && read_event(data, cursor, event);
}

static gboolean record_ltssm(gpointer data, const Cursor *cursor, guint16 code)
{
    /* A complaint is not answered by the good state that it quotes. */
    if (designware_is_up(code) && line_tells_of_failure(cursor))
        return FALSE;
    Subject *subject = log_subject_at(log_of(data), cursor);

    log_record(subject, LOGGED_LTSSM, cursor);
    subject->ltssm = code;
    subject->gave_up =
        !designware_is_up(code) && (subject->gave_up || line_tells_of_failure(cursor));
    return TRUE;
}

static gboolean read_ltssm(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    char name[WORD_SIZE];
    guint64 value;
    guint16 code;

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
    guint16 code;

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
    return log_is_from_controller(cursor) && record_ltssm(data, cursor, code);
}

/* Where one phrase begins another, the longer comes first. */
static const Rule rules[] = {
    {"LTSSM is", read_ltssm, 0},
    {"LTSSM:", read_ltssm, 0},
    {"LTSSM =", read_ltssm, 0},
    {"LTSSM state:", read_ltssm, 0},
    {"DEBUG_R0:", read_ltssm, 0},
    {"(0x", read_ltssm_status, 0},
    {"Device not found", read_implied_ltssm, DESIGNWARE_DETECT_QUIET},
    {"Device found, but not active", read_implied_ltssm, DESIGNWARE_POLLING_COMPLIANCE},

    {"~phy link never came up", read_event, LOGGED_NEVER_UP},
    {"~link never came up", read_event, LOGGED_NEVER_UP},
    {"Link failed to come up", read_event, LOGGED_NEVER_UP},
    {"PCIe Link Fail", read_event, LOGGED_NEVER_UP},
    {"PCIe link training gen1 timeout", read_event, LOGGED_NEVER_UP},
    {"PCIe link training timeout", read_event, LOGGED_NEVER_UP},
    {"PCIe link down", read_event, LOGGED_NEVER_UP},
    {"PHY or data link is INACTIVE", read_event, LOGGED_NEVER_UP},
    {"LTSSM failed to", read_event, LOGGED_NEVER_UP},
    {"Data Link Layer Link Active not set", read_event, LOGGED_NEVER_UP},
    {"retraining failed", read_event, LOGGED_NEVER_UP},
    {"~failed to get link up", read_common_phrase, LOGGED_NEVER_UP},
    {"~failed to bring link up", read_common_phrase, LOGGED_NEVER_UP},
    {"~failed to start link", read_common_phrase, LOGGED_NEVER_UP},
    {"~failed to establish link", read_common_phrase, LOGGED_NEVER_UP},
    {"~link training error", read_common_phrase, LOGGED_NEVER_UP},
    {"~link training failed", read_common_phrase, LOGGED_NEVER_UP},
    {"~link initialization failed", read_common_phrase, LOGGED_NEVER_UP},
    {"~link bring-up failed", read_common_phrase, LOGGED_NEVER_UP},
    {"~link up timeout", read_common_phrase, LOGGED_NEVER_UP},
    {"~link did not start", read_common_phrase, LOGGED_NEVER_UP},
    {"~link didn't come up", read_common_phrase, LOGGED_NEVER_UP},
    {"~link not up", read_common_phrase, LOGGED_NEVER_UP},
    {"~link is not up", read_common_phrase, LOGGED_NEVER_UP},
    {"~cannot train link", read_common_phrase, LOGGED_NEVER_UP},
    {"Link Fail", read_common_phrase, LOGGED_NEVER_UP},
    {"No device found", read_common_phrase, LOGGED_UNREACHABLE},
    {"~no link", read_common_phrase, LOGGED_NEVER_UP},
    {"ready wait timeout", read_controller_event, LOGGED_NEVER_UP},
    {"~failed to initialize host", read_controller_event, LOGGED_NEVER_UP},
    {"probe with driver", read_controller_event, LOGGED_NEVER_UP},
    {"probe of", read_failed_probe, 0},
    {"Port", read_numbered_port, 0},
    {"link", read_numbered_port, 0},
    {"pcie", read_numbered_port, 0},

    {"retraining non-functional downstream link", read_event, LOGGED_FALLBACK},
    {"removing 2.5GT/s downstream link speed restriction", read_event, LOGGED_FULL_SPEED},
    {"~speed change failed", read_common_phrase, LOGGED_FALLBACK},
    {"~speed change timed out", read_common_phrase, LOGGED_FALLBACK},
    {"~speed change timeout", read_common_phrase, LOGGED_FALLBACK},
    {"link retrain timeout", read_common_phrase, LOGGED_FALLBACK},
    {"failed to retrain link", read_common_phrase, LOGGED_FALLBACK},
    {"link is in recovery", read_common_phrase, LOGGED_FALLBACK},
    {"PCIe link is bad, width reduced", read_event, LOGGED_NARROWED},

    {"~link up", read_common_phrase, LOGGED_UP},
    {"~link is up", read_common_phrase, LOGGED_UP},
    {"link: UP", read_common_phrase, LOGGED_UP},
    {"~link down", read_common_phrase, LOGGED_DOWN},
    {"~link is down", read_common_phrase, LOGGED_DOWN},
    {"link: DOWN", read_common_phrase, LOGGED_DOWN},
    {"Power fault", read_common_phrase, LOGGED_POWER_FAULT},

    {"~phy", read_phy, 0},
    {"UPHY", read_phy, 0},
    {"~pll", read_phy, 0},
    {"PLLE", read_phy, 0},
    {"MPLLA", read_phy, 0},
    {"check input refclk and power supply", read_refclk_hint, 0},
    {NULL, NULL, 0},
};

const Format controller_log_format = {rules, sizeof(Reader), NULL, TRUE};
