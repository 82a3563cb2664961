#include "link/health/aer.h"

#include <string.h>

#define UNSUPPORTED_REQUEST 20
#define MAX_DETAILS 400
#define ASPM_CAUSE "ASPM: errors on waking from a low-power link state"
#define TURN_ASPM_OFF                                                                              \
    "boot with pcie_aspm=off, or with pcie_aspm.policy=performance if firmware has turned it on"

/* The limit of non-fatal errors is for unsupported requests, which probing and firmware cause on
 * healthy links. Any other has lost a transaction. */
const CounterType aer_counters[AER_SEVERITIES] = {
    {"aer_correctable", COUNTER_SIGNAL, 1000, 10},
    {"aer_nonfatal", COUNTER_SIGNAL, 1000, 1},
    {"aer_fatal", COUNTER_SIGNAL, 1, 1},
};

/* Where errors of several origins come together, the last of these explains the others. */
typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_DEVICE,
    ORIGIN_DRIVER,
    ORIGIN_SILENCE,
    ORIGIN_SIGNAL,
    ORIGIN_POWER,
    ORIGINS,
} Origin;

typedef struct {
    Origin origin;
    const char *short_name, *name;
    const char *other_name; /* in older kernels, or in the documentation of sysfs */
} ErrorType;

static const ErrorType correctable_types[32] = {
    [0] = {ORIGIN_SIGNAL, "RxErr", "Receiver Error", NULL},
    [6] = {ORIGIN_SIGNAL, "BadTLP", "Bad TLP", NULL},
    [7] = {ORIGIN_SIGNAL, "BadDLLP", "Bad DLLP", NULL},
    [8] = {ORIGIN_SIGNAL, "Rollover", "Replay Number Rollover", "RELAY_NUM Rollover"},
    [12] = {ORIGIN_SIGNAL, "Timeout", "Replay Timer Timeout", NULL},
    [13] = {ORIGIN_DRIVER, "AdvNonFatalErr", "Advisory Non-Fatal", "NonFatalErr"},
    [14] = {ORIGIN_DEVICE, "CorrIntErr", "Corrected Internal Error", NULL},
    [15] = {ORIGIN_UNKNOWN, "HeaderOF", "Header Log Overflow", NULL},
};

static const ErrorType uncorrectable_types[32] = {
    [4] = {ORIGIN_SIGNAL, "DLP", "Data Link Protocol", NULL},
    [5] = {ORIGIN_POWER, "SDES", "Surprise Down", "Surprise Down Error"},
    [12] = {ORIGIN_DEVICE, "TLP", "Poisoned TLP", NULL},
    [13] = {ORIGIN_DEVICE, "FCP", "Flow Control Protocol", NULL},
    [14] = {ORIGIN_SILENCE, "CmpltTO", "Completion Timeout", NULL},
    [15] = {ORIGIN_DRIVER, "CmpltAbrt", "Completer Abort", NULL},
    [16] = {ORIGIN_DEVICE, "UnxCmplt", "Unexpected Completion", NULL},
    [17] = {ORIGIN_DEVICE, "RxOF", "Receiver Overflow", NULL},
    [18] = {ORIGIN_DRIVER, "MalfTLP", "Malformed TLP", NULL},
    [19] = {ORIGIN_DEVICE, "ECRC", "End-to-end CRC", NULL},
    [20] = {ORIGIN_DRIVER, "UnsupReq", "Unsupported Request", NULL},
    [21] = {ORIGIN_DRIVER, "ACSViol", "ACS Violation", NULL},
    [22] = {ORIGIN_DEVICE, "UncorrIntErr", "Uncorrectable Internal Error", NULL},
    [23] = {ORIGIN_DRIVER, "BlockedTLP", "MC Blocked TLP", NULL},
    [24] = {ORIGIN_DRIVER, "AtomicOpBlocked", "AtomicOp Egress Blocked", NULL},
    [25] = {ORIGIN_DRIVER, "TLPBlockedErr", "TLP Prefix Blocked", "TLP Prefix Blocked Error"},
    [26] = {ORIGIN_DEVICE, "PoisonTLPBlocked", "Poisoned TLP Egress Blocked", NULL},
    [27] = {ORIGIN_DRIVER, "DMWrReqBlocked", "Deferrable Write Blocked", NULL},
    [28] = {ORIGIN_DEVICE, "IDECheck", "IDE Check Failed", NULL},
    [29] = {ORIGIN_DRIVER, "MisIDETLP", "Misrouted IDE TLP", NULL},
    [30] = {ORIGIN_DEVICE, "PCRC_CHECK", "PCRC Check Failed", NULL},
    [31] = {ORIGIN_DRIVER, "TLPXlatBlocked", "TLP Translation Egress Blocked", NULL},
};

/* The reason and the verdict follow from the severity. */
static const Diagnosis advice[ORIGINS] = {
    [ORIGIN_UNKNOWN] =
        {.next_step = "find the first whole AER report in the kernel log: it names "
                      "the error and the device",
         .causes = {"the device stopped answering or dropped off the link for a moment",
                    "a driver or firmware fault sent a bad request", "a marginal signal"}},
    [ORIGIN_DEVICE] = {.next_step =
                           "update the device's firmware; if the errors follow the card to "
                           "another slot, replace it",
                       .causes = {"a fault inside the device or a switch, or in its firmware; the "
                                  "link's signal is not at fault",
                                  "memory errors or overheating in the device"}},
    [ORIGIN_DRIVER] = {.next_step =
                           "note what the driver was doing at the first report, and update "
                           "it and the device's firmware; reseating will not help",
                       .causes = {"a driver or firmware fault sent a request that is not allowed; "
                                  "the link's signal is not at fault",
                                  "a setting: ACS or the IOMMU blocks the traffic, or the ends "
                                  "disagree on the payload size"}},
    [ORIGIN_SILENCE] =
        {.next_step = "look in the kernel log for a reset or power-state change "
                      "before the first timeout, and try pcie_port_pm=off",
         .causes = {"the device stopped answering: its firmware hung or was resetting",
                    "a driver used it while it was asleep or waking from ASPM",
                    "a weak power supply"}},
    [ORIGIN_SIGNAL] = {.next_step =
                           "if `sudo lspci -vv` shows ASPM enabled, try pcie_aspm=off; "
                           "otherwise reseat the card without any riser, or lower the speed",
                       .causes = {"a marginal signal: contact, riser, cable or reference clock",
                                  ASPM_CAUSE, "a weak power supply"}},
    [ORIGIN_POWER] = {.next_step = "check the card's power cables, the supply's rating and the "
                                   "temperature under load; then reseat it",
                      .causes = {"the card lost power or overheated, as happens under load",
                                 "it was pulled out, or has a loose contact",
                                 "its firmware crashed or reset it"}},
};

static const ErrorType *type_of(AerSeverity severity, guint bit)
{
    return severity == AER_CORRECTABLE ? &correctable_types[bit] : &uncorrectable_types[bit];
}

const char *aer_short_name(AerSeverity severity, guint bit)
{
    return type_of(severity, bit)->short_name;
}

gboolean aer_scan_name(Cursor *cursor, AerSeverity severity, guint bit)
{
    const ErrorType *type = type_of(severity, bit);
    const char *const names[] = {type->other_name, type->name, type->short_name};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        Cursor probe = *cursor;

        if (names[i] && scan(&probe, names[i]) && !g_ascii_isalpha(*probe.at)) {
            *cursor = probe;
            return TRUE;
        }
    }
    return FALSE;
}

static void add_named_count(PciFunction *function, AerSeverity severity, const char *line,
                            const char *name_end, guint64 count)
{
    g_autofree char *before = function->aer_details;

    for (guint bit = 0; bit < 32; bit++) {
        Cursor cursor = {line, line};

        if (!aer_scan_name(&cursor, severity, bit) || cursor.at != name_end)
            continue;
        function->aer_bits[severity] |= 1u << bit;
        if (severity == AER_NONFATAL && bit == UNSUPPORTED_REQUEST)
            function->unsupported_requests = count;
    }
    function->aer_counts[severity] += count;
    if (before && strlen(before) > MAX_DETAILS)
        function->aer_details = g_steal_pointer(&before);
    else
        function->aer_details = g_strconcat(before ? before : "", before ? ", " : "", line, NULL);
}

gboolean aer_add_count(PciFunction *function, AerSeverity severity, const char *line)
{
    const char *space = strrchr(line, ' ');
    guint64 count;

    if (!space || !g_ascii_isupper(*line) ||
        line[strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS " _-")] ||
        !g_ascii_string_to_unsigned(space + 1, 10, 0, G_MAXINT64, &count, NULL))
        return FALSE;
    if (!function)
        return TRUE;
    function->has_aer_counts = TRUE;
    /* The total comes last, and need not be the sum. */
    if (count && g_str_has_prefix(line, "TOTAL_"))
        function->aer_counts[severity] = count;
    else if (count)
        add_named_count(function, severity, line, space, count);
    return TRUE;
}

void aer_conclude(Finding *finding, AerSeverity severity, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Origin origin = ORIGIN_UNKNOWN;
    const char *separator = ": ";
    va_list args;

    va_start(args, format);
    g_string_vprintf(text, format, args);
    va_end(args);
    for (guint bit = 0; bit < 32; bit++) {
        const ErrorType *type = type_of(severity, bit);

        if (!(finding->aer_bits[severity] >> bit & 1) || !type->name)
            continue;
        g_string_append_printf(text, "%s%s (%s)", separator, type->name, type->short_name);
        separator = ", ";
        origin = MAX(origin, type->origin);
    }
    if (severity == AER_CORRECTABLE && origin == ORIGIN_UNKNOWN)
        origin = ORIGIN_SIGNAL;
    finding->has_receiver_errors |= severity == AER_CORRECTABLE && origin == ORIGIN_SIGNAL;

    Diagnosis diagnosis = advice[origin];
    diagnosis.reason = severity == AER_CORRECTABLE ? "errors" : "uncorrectable-errors";
    diagnosis.verdict = DELCORE_LINK_DEGRADED;
    finding_make_way(finding);
    finding_conclude(finding, &diagnosis, "%s", text->str);
    /* It tells why a link is down, too. */
    if (origin == ORIGIN_POWER)
        finding_advise(finding, &diagnosis);
}

void aer_advise(Finding *finding)
{
    if (!finding->has_receiver_errors || !finding->aspm)
        return;
    lines_add(&finding->link.evidence, "ASPM is %s", finding->aspm == BIT_SET ? "on" : "off");
    lines_remove(finding->link.causes, ASPM_CAUSE);
    if (finding->aspm == BIT_SET && finding->link.verdict == DELCORE_LINK_DEGRADED) {
        finding_put_cause_first(finding, ASPM_CAUSE);
        finding->link.next_step = "turn ASPM off: " TURN_ASPM_OFF;
    } else if (finding->link.next_step == advice[ORIGIN_SIGNAL].next_step) {
        finding->link.next_step = "reseat the card without any riser, or lower the speed";
    }
}
