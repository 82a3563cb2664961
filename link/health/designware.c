#include "link/health/designware.h"
#include "link/health/pci.h"

#include <string.h>

static const Diagnosis no_receiver = {
    "no-receiver",
    DELCORE_LINK_DOWN,
    "if a card is fitted, measure its supply and PERST#, and check lane 0's coupling capacitors",
    {"the slot is empty", "the card has no power or is held in reset",
     "the transmit pair of lane 0 is open", "the PHY is not configured or has no clock"},
};
static const Diagnosis silent_partner = {
    "polling",
    DELCORE_LINK_DOWN,
    "check the card's reference clock and PERST# timing, then its transmit pairs",
    {"the card is terminated but does not transmit: no clock, in reset, or no firmware yet",
     "a receive pair is open or too noisy to lock on",
     "a test load is fitted, or Enter Compliance is set"},
};
static const Diagnosis one_way = {
    "polling-configuration",
    DELCORE_LINK_DOWN,
    "check this port's transmit pairs, and that both ends share one reference clock",
    {"the partner cannot decode what this port sends, so it never answers with TS2",
     "the partner does not correct an inverted pair"},
};
static const Diagnosis no_width = {
    "configuration",
    DELCORE_LINK_DOWN,
    "limit the port to one lane (num-lanes in the device tree) and try again",
    {"lanes are swapped or reversed in a way that the ends cannot undo", "lane 0 is faulty",
     "both ends are set up as root ports, or both as endpoints"},
};
static const Diagnosis recovering = {
    "recovery",
    DELCORE_LINK_DEGRADED,
    "if it lasts, limit the speed (max-link-speed in the device tree)",
    {"the signal is too poor for the speed that the link is changing to",
     "it was caught in a normal speed change or waking from L1"},
};
static const Diagnosis commanded = {
    "disabled",
    DELCORE_LINK_DOWN,
    "look at what the driver or a test tool last did to the port",
    {"software put the link into this state", "the partner asked for it"},
};
static const Diagnosis unlisted = {
    "unknown-state",
    DELCORE_LINK_UNKNOWN,
    "look the code up in the controller's manual",
    {"the controller is no DesignWare, and numbers its states differently"},
};

static const struct {
    const char *linux_name, *name;
    const Diagnosis *diagnosis; /* NULL where the link is up */
    const char *options;        /* what takes the training model there */
} states[] = {
    {"DETECT_QUIET", "Detect.Quiet", &no_receiver, "--partner-lanes=0"},
    {"DETECT_ACT", "Detect.Active", &no_receiver, "--partner-lanes=0"},
    {"POLL_ACTIVE", "Polling.Active", &silent_partner, "--fault=test-load"},
    {"POLL_COMPLIANCE", "Polling.Compliance", &silent_partner, "--fault=test-load"},
    {"POLL_CONFIG", "Polling.Configuration", &one_way, "--fault=no-ts2"},
    {"PRE_DETECT_QUIET", "Detect.Quiet", &no_receiver, "--partner-lanes=0"},
    {"DETECT_WAIT", "Detect.Active", &no_receiver, "--partner-lanes=0"},
    {"CFG_LINKWD_START", "Configuration.Linkwidth.Start", &no_width, NULL},
    {"CFG_LINKWD_ACEPT", "Configuration.Linkwidth.Accept", &no_width, NULL},
    {"CFG_LANENUM_WAI", "Configuration.Lanenum.Wait", &no_width, NULL},
    {"CFG_LANENUM_ACEPT", "Configuration.Lanenum.Accept", &no_width, NULL},
    {"CFG_COMPLETE", "Configuration.Complete", &no_width, NULL},
    {"CFG_IDLE", "Configuration.Idle", &no_width, NULL},
    {"RCVRY_LOCK", "Recovery.RcvrLock", &recovering, NULL},
    {"RCVRY_SPEED", "Recovery.Speed", &recovering, NULL},
    {"RCVRY_RCVRCFG", "Recovery.RcvrCfg", &recovering, NULL},
    {"RCVRY_IDLE", "Recovery.Idle", &recovering, NULL},
    {"L0", "L0", NULL, NULL},
    {"L0S", "L0s", NULL, NULL},
    {"L123_SEND_EIDLE", "L1.Entry", NULL, NULL},
    {"L1_IDLE", "L1.Idle", NULL, NULL},
    {"L2_IDLE", "L2.Idle", NULL, NULL},
    {"L2_WAKE", "L2.TransmitWake", NULL, NULL},
    {"DISABLED_ENTRY", "Disabled", &commanded, NULL},
    {"DISABLED_IDLE", "Disabled", &commanded, NULL},
    {"DISABLED", "Disabled", &commanded, NULL},
    {"LPBK_ENTRY", "Loopback.Entry", &commanded, NULL},
    {"LPBK_ACTIVE", "Loopback.Active", &commanded, NULL},
    {"LPBK_EXIT", "Loopback.Exit", &commanded, NULL},
    {"LPBK_EXIT_TIMEOUT", "Loopback.Exit", &commanded, NULL},
    {"HOT_RESET_ENTRY", "HotReset", &commanded, NULL},
    {"HOT_RESET", "HotReset", &commanded, NULL},
    {"RCVRY_EQ0", "Recovery.Equalization", &recovering, NULL},
    {"RCVRY_EQ1", "Recovery.Equalization", &recovering, NULL},
    {"RCVRY_EQ2", "Recovery.Equalization", &recovering, NULL},
    {"RCVRY_EQ3", "Recovery.Equalization", &recovering, NULL},
};

gboolean designware_code_from_name(const char *name, guint8 *code)
{
    static const char prefix[] = "DW_PCIE_LTSSM_";

    if (g_str_has_prefix(name, prefix))
        name += strlen(prefix);
    for (gsize i = 0; i < G_N_ELEMENTS(states); i++) {
        if (g_str_equal(name, states[i].linux_name) || !g_ascii_strcasecmp(name, states[i].name)) {
            *code = i;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean designware_is_up(guint8 code)
{
    return code < G_N_ELEMENTS(states) && !states[code].diagnosis;
}

gboolean designware_judge(Finding *finding, guint8 code, guint lanes)
{
    if (code >= G_N_ELEMENTS(states)) {
        finding_conclude(finding, &unlisted, "LTSSM state 0x%02x is not one of DesignWare's", code);
        return TRUE;
    }
    const Diagnosis *diagnosis = states[code].diagnosis;
    const char *name = states[code].name;

    g_free(finding->link.state);
    finding->link.state = g_strdup(name);
    lines_add(&finding->link.evidence, "the LTSSM is in %s", name);
    if (!diagnosis)
        return FALSE;
    if (diagnosis == &recovering) {
        finding->phase = PHASE_RECOVERING;
        finding_conclude(finding, diagnosis, "caught retraining, in %s", name);
    } else if (diagnosis == &commanded) {
        finding_conclude(finding, diagnosis, "no link: the port is in %s", name);
    } else {
        finding->phase = diagnosis == &no_receiver ? PHASE_DOWN : PHASE_TRAINING;
        finding_conclude(finding, diagnosis, "training stops in %s%s", name,
                         diagnosis == &no_receiver ? ": no receiver is found" : "");
    }
    if (states[code].options)
        finding_set_reproduce(finding, "pcie --lanes=%u %s", pci_model_lanes(lanes),
                              states[code].options);
    return TRUE;
}
