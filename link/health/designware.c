#include "link/health/designware.h"
#include "link/health/pci.h"

#include <string.h>

/* No register has these: Linux makes them up. */
#define FIRST_L1_SUBSTATE 0x141
#define FAIL_AT_8_GT "--max-speed=8 --partner-max-speed=8 --channel-speed=5 --duration=20ms"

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
static const Diagnosis failed_in_recovery = {
    "training",
    DELCORE_LINK_DOWN,
    "limit the speed (max-link-speed = <1> in the device tree); if the link holds, raise it by "
    "steps",
    {"the link trains at 2.5 GT/s, and fails at the change to a higher speed",
     "the signal is too poor to hold", "the reference clock is unstable"},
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

typedef struct {
    const char *linux_name, *name;
    const Diagnosis *diagnosis; /* NULL where the link is up */
    const char *options;        /* what takes the training model there */
} State;

/* By code. */
static const State states[] = {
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
    {"RCVRY_LOCK", "Recovery.RcvrLock", &recovering, "--channel-speed=2.5 --duration=20ms"},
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
    {"RCVRY_EQ0", "Recovery.Equalization", &recovering, FAIL_AT_8_GT},
    {"RCVRY_EQ1", "Recovery.Equalization", &recovering, FAIL_AT_8_GT},
    {"RCVRY_EQ2", "Recovery.Equalization", &recovering, FAIL_AT_8_GT},
    {"RCVRY_EQ3", "Recovery.Equalization", &recovering, FAIL_AT_8_GT},
};

static const State l1_substates[] = {{"L1_1", "L1.1", NULL, NULL}, {"L1_2", "L1.2", NULL, NULL}};

static const char *const other_names[][2] = {
    {"config.linkwidthstart", "CFG_LINKWD_START"},
    {"config.linkwidthaccept", "CFG_LINKWD_ACEPT"},
    {"config.lanenumwait", "CFG_LANENUM_WAI"},
    {"config.lanenumaccept", "CFG_LANENUM_ACEPT"},
    {"config.complete", "CFG_COMPLETE"},
    {"config.idle", "CFG_IDLE"},
    {"recovery.receiverlock", "RCVRY_LOCK"},
    {"recovery.receiverconfig", "RCVRY_RCVRCFG"},
    {"disable", "DISABLED"},
    {"L1", "L1_IDLE"},
    {"L1.0", "L1_IDLE"},
};

static const State *state_of(guint code)
{
    if (code >= FIRST_L1_SUBSTATE && code - FIRST_L1_SUBSTATE < G_N_ELEMENTS(l1_substates))
        return &l1_substates[code - FIRST_L1_SUBSTATE];
    return code < G_N_ELEMENTS(states) ? &states[code] : NULL;
}

gboolean designware_code_from_name(const char *name, guint16 *code)
{
    static const char prefix[] = "DW_PCIE_LTSSM_";

    if (g_str_has_prefix(name, prefix))
        name += strlen(prefix);
    for (gsize i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (g_str_equal(name, other_names[i][0]))
            name = other_names[i][1];
    for (guint i = 0; state_of(i); i = i + 1 == G_N_ELEMENTS(states) ? FIRST_L1_SUBSTATE : i + 1) {
        if (g_str_equal(name, state_of(i)->linux_name) ||
            !g_ascii_strcasecmp(name, state_of(i)->name)) {
            *code = i;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean designware_is_up(guint16 code)
{
    return state_of(code) && !state_of(code)->diagnosis;
}

gboolean designware_judge(Finding *finding, guint16 code, guint lanes, gboolean driver_gave_up)
{
    const State *state = state_of(code);

    if (!state) {
        finding_conclude(finding, &unlisted, "LTSSM state 0x%02x is not one of DesignWare's", code);
        return TRUE;
    }
    const Diagnosis *diagnosis = state->diagnosis;
    const char *name = state->name;

    if (diagnosis == &recovering && driver_gave_up)
        diagnosis = &failed_in_recovery;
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
    if (state->options)
        finding_set_reproduce(finding, "pcie --lanes=%u %s", pci_model_lanes(lanes),
                              state->options);
    return TRUE;
}
