/* An InfiniBand link's counters and error rates, and what its firmware says of it. */
#include "link/health/ibport.h"

#include <string.h>

#define MEND_THE_CABLE "clean and reseat the connectors, then swap the cable or transceiver"

const Diagnosis ibport_signal_errors = {
    "errors",
    DELCORE_LINK_DEGRADED,
    CLEAR_COUNTERS("`perfquery -R LID PORT`"),
    {"a damaged, dirty or badly seated cable or transceiver", "a failing port at either end",
     "old history: counters keep their values until someone clears them"},
};
static const Diagnosis bad_signal = {
    "bad-signal",
    DELCORE_LINK_DEGRADED,
    MEND_THE_CABLE,
    {"a damaged, dirty or badly seated cable or transceiver",
     "a cable that is too long for the speed", "a failing port at either end"},
};
static const Diagnosis reported = {
    "reported", DELCORE_LINK_DEGRADED, "see what `mlxlink -m -c` shows at both ends", {NULL}};
static const Diagnosis no_cable = {
    "no-cable",
    DELCORE_LINK_DOWN,
    "plug the cable in at both ends; if it is in, reseat or swap it",
    {"no cable is in the port, or it is not seated", "the port is simply not used"},
};

/* Raw errors are normal at the speeds that have error correction, which copes up to about 2e-4. */
static const struct {
    const char *name;
    gdouble limit;
} error_rates[ERROR_RATES] = {{"raw", 1e-5}, {"effective", 1e-12}, {"symbol", 1e-12}};

/* Counters alone are healthy until one is over its limit. */
static void withdraw_all_clear(Finding *finding)
{
    if (finding->one_sided)
        finding_retract(finding);
    finding->one_sided = FALSE;
}

static void judge_counters(Finding *finding, const IbLink *port)
{
    for (guint i = 0; i < IBPORT_COUNTERS; i++) {
        const CounterType *type = &ibport_counters[i].type;
        guint64 value = port->counts[i];
        guint64 full = G_MAXUINT64 >> (port->counts_are_wide ? 0 : 64 - ibport_counters[i].bits);
        gboolean saturated = value == full;

        if (!(port->counts_seen >> i & 1))
            continue;
        if (!port->counts_are_growth)
            finding_add_counter(finding, type, value, saturated);
        if (!saturated && (!value || type->role == COUNTER_TRAFFIC))
            continue;
        g_autofree char *text = g_strdup_printf("%s %s %" G_GUINT64_FORMAT "%s", type->name,
                                                port->counts_are_growth ? "grew by" : "is", value,
                                                saturated ? " (saturated)" : "");
        if (!type->total_limit ||
            value < (port->counts_are_growth ? MAX(type->growth_limit, 1) : type->total_limit)) {
            lines_add(&finding->link.notes, "%s%s", text,
                      type->role == COUNTER_FABRIC ? ": not a fault of this link's signal" : "");
            continue;
        }
        withdraw_all_clear(finding);
        lines_add(&finding->link.evidence, "%s", text);
        /* Not a moment's retraining, then, which a monitor would forgive. */
        if (finding->phase == PHASE_RECOVERING)
            finding->phase = PHASE_UP;
        if (finding_conclude(finding, &ibport_signal_errors, "%s", text))
            ibport_advise_clearing(finding, port);
    }
}

static void judge_error_rates(Finding *finding, const IbLink *port)
{
    /* mlxlink prints 15E-255 for no errors. */
    const gdouble none = 1e-200;

    for (guint i = ERROR_RATES; i--;) {
        if (port->error_rates[i] < none)
            continue;
        g_autofree char *text = g_strdup_printf("the %s bit error rate is %.0e",
                                                error_rates[i].name, port->error_rates[i]);
        if (port->error_rates[i] <= error_rates[i].limit ||
            finding->link.verdict == DELCORE_LINK_DOWN) {
            lines_add(&finding->link.evidence, "%s", text);
            continue;
        }
        withdraw_all_clear(finding);
        finding_conclude(finding, &bad_signal, "%s, over the limit of %.0e", text,
                         error_rates[i].limit);
    }
}

static void judge_complaint(Finding *finding, const char *complaint)
{
    g_autofree char *lower = g_ascii_strdown(complaint, -1);
    gboolean is_of_signal = strstr(lower, "signal integrity") || strstr(lower, "bit error");

    withdraw_all_clear(finding);
    if (strstr(lower, "unplugged") && finding->phase != PHASE_UP) {
        finding_retract(finding);
        finding_conclude(finding, &no_cable, "no cable is plugged in");
    } else {
        finding_conclude(finding, is_of_signal ? &bad_signal : &reported, "%s", complaint);
        /* It explains a low rate or a dark port too. */
        if (is_of_signal)
            finding_advise(finding, &bad_signal);
        else if (strstr(lower, "temperature"))
            finding->link.next_step = "improve the airflow over the adapter and its transceiver";
        else if (strstr(lower, "power"))
            finding->link.next_step =
                "use a slot that supplies more power, or a module that draws less";
        else if (strstr(lower, "cable") || strstr(lower, "eeprom"))
            finding->link.next_step =
                "swap the cable or transceiver for one that the adapter supports";
        finding_put_cause_first(finding, "as reported: %s", complaint);
    }
}

void ibport_judge_errors(Finding *finding, const IbLink *port)
{
    judge_counters(finding, port);
    judge_error_rates(finding, port);
    if (port->complaint)
        judge_complaint(finding, port->complaint);
}
