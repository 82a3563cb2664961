#include "link/train/pcie/port.h"

/* The latest that the rules allow. */
#define MARGIN_DELAY 192
#define N_FTS 255

static const struct {
    const char *name;
    gint64 timeout; /* 0 for none */
    void (*step)(PciePort *port);
    void (*send)(PciePort *port);
} states[] = {
    [PCIE_DETECT_QUIET] = {"Detect.Quiet", 12 * TRAIN_MS, pcie_detect_quiet, NULL},
    [PCIE_DETECT_ACTIVE] = {"Detect.Active", 12 * TRAIN_MS, pcie_detect_active, NULL},
    [PCIE_POLLING_ACTIVE] = {"Polling.Active", 24 * TRAIN_MS, pcie_polling_active,
                             pcie_polling_send},
    [PCIE_POLLING_COMPLIANCE] = {"Polling.Compliance", 0, pcie_compliance_step,
                                 pcie_compliance_send},
    [PCIE_POLLING_CONFIGURATION] = {"Polling.Configuration", 48 * TRAIN_MS,
                                    pcie_polling_configuration, pcie_polling_send},
    [PCIE_LINKWIDTH_START] = {"Configuration.Linkwidth.Start", 24 * TRAIN_MS,
                              pcie_configuration_step, pcie_configuration_send},
    [PCIE_LINKWIDTH_ACCEPT] = {"Configuration.Linkwidth.Accept", 2 * TRAIN_MS,
                               pcie_configuration_step, pcie_configuration_send},
    [PCIE_LANENUM_WAIT] = {"Configuration.Lanenum.Wait", 2 * TRAIN_MS, pcie_configuration_step,
                           pcie_configuration_send},
    [PCIE_LANENUM_ACCEPT] = {"Configuration.Lanenum.Accept", 2 * TRAIN_MS, pcie_configuration_step,
                             pcie_configuration_send},
    [PCIE_CONFIGURATION_COMPLETE] = {"Configuration.Complete", 2 * TRAIN_MS,
                                     pcie_configuration_step, pcie_configuration_send},
    [PCIE_CONFIGURATION_IDLE] = {"Configuration.Idle", 2 * TRAIN_MS, pcie_configuration_step,
                                 pcie_configuration_send},
    [PCIE_L0] = {"L0", 0, pcie_l0, pcie_configuration_send},
    [PCIE_RECOVERY_LOCK] = {"Recovery.RcvrLock", 24 * TRAIN_MS, pcie_recovery_step,
                            pcie_recovery_send},
    [PCIE_RECOVERY_EQUALIZATION] = {"Recovery.Equalization", 24 * TRAIN_MS, pcie_recovery_step,
                                    pcie_recovery_send},
    [PCIE_RECOVERY_CONFIG] = {"Recovery.RcvrCfg", 48 * TRAIN_MS, pcie_recovery_step,
                              pcie_recovery_send},
    [PCIE_RECOVERY_SPEED] = {"Recovery.Speed", 48 * TRAIN_MS, pcie_recovery_step,
                             pcie_recovery_send},
    [PCIE_RECOVERY_IDLE] = {"Recovery.Idle", 2 * TRAIN_MS, pcie_recovery_step,
                            pcie_configuration_send},
};

const char *pcie_rate_name(PcieRate rate)
{
    static const char *const names[] = {"2.5 GT/s", "5 GT/s", "8 GT/s", "16 GT/s", "32 GT/s"};

    return names[rate];
}

TrainSymbol pcie_rates_symbol(PcieRate top)
{
    return (4u << top) - 2;
}

PcieRate pcie_top_rate_of(const TrainSet *set)
{
    PcieRate rate = PCIE_32_GT;

    while (rate > PCIE_2_5_GT && !(set->symbols[PCIE_TS_RATES] & 2u << rate))
        rate--;
    return rate;
}

guint pcie_port_lane_number(const PciePort *port, guint lane, gboolean reversed)
{
    return reversed ? port->design.lanes - 1 - lane : lane;
}

void pcie_port_listen_for_idle(PciePort *port)
{
    for (TrainLanes rest = port->phy.got_idle & port->link_lanes; rest;) {
        guint lane = train_take_lane(&rest);

        port->phy.heard = TRUE;
        if (port->phy.receivers[lane].idle_run == PCIE_SETS_TO_RECEIVE)
            port->ready |= train_lane(lane);
    }
}

PcieStatus pcie_port_status(const PciePort *port)
{
    return (PcieStatus){
        .training = port->state >= PCIE_LINKWIDTH_START && port->state != PCIE_L0,
        .present = port->state >= PCIE_POLLING_ACTIVE,
        .link_up = port->state >= PCIE_CONFIGURATION_IDLE,
        .width = __builtin_popcount(port->link_lanes),
    };
}

static void sample_status(const PciePort *port)
{
    PcieStatus status = pcie_port_status(port);

    train_record_sample(port->run, port->side, "present", 1, status.present);
    train_record_sample(port->run, port->side, "link_training", 1, status.training);
    train_record_sample(port->run, port->side, "link_up", 1, status.link_up);
    train_record_sample(port->run, port->side, "width", 6, status.width);
}

void pcie_port_drive_margin(PciePort *port, guint margin)
{
    port->coming_margin = margin;
    port->margin_due = port->run->now + MARGIN_DELAY;
}

static void prepare_state(PciePort *port)
{
    gint64 now = port->run->now;

    switch (port->state) {
    case PCIE_DETECT_QUIET:
        port->wait = now + (port->phy.rate == PCIE_2_5_GT ? 0 : TRAIN_MS);
        port->phy.rate = PCIE_2_5_GT;
        port->detected = port->answering = port->link_lanes = 0;
        port->recovery.wants_change = port->recovery.must_equalize = FALSE;
        train_phy_forget_polarity(&port->phy);
        break;
    case PCIE_DETECT_ACTIVE:
        port->wait = now + port->design.detect_time;
        break;
    case PCIE_POLLING_ACTIVE:
        port->wait = now + (port->phy.status.driven ? 0 : port->design.common_mode_time);
        port->left_idle = port->asked_for_compliance = port->asked_for_loopback = 0;
        pcie_port_drive_margin(port, 0);
        break;
    case PCIE_POLLING_CONFIGURATION:
        port->wait = now;
        port->control.margin = 0;
        port->next_compliance_setting = 1;
        train_phy_correct_polarity(&port->phy, port->detected);
        break;
    default:
        port->wait = TRAIN_NEVER;
    }
}

void pcie_port_enter(PciePort *port, PcieState state, const char *reason)
{
    port->state = state;
    port->entered = port->run->now;
    port->timeout = states[state].timeout * (100 + port->design.timer_slack) / 100;
    port->ready = 0;
    train_record_state(port->run, DELCORE_TRAINING_STEP_PHYSICAL, port->side, states[state].name,
                       reason);
    train_phy_restart_counts(&port->phy,
                             state == PCIE_POLLING_ACTIVE ? PCIE_POLLING_SETS : PCIE_SETS_TO_SEND);
    prepare_state(port);
    sample_status(port);
}

void pcie_port_init(PciePort *port, DelcoreTraining *run, DelcoreTrainingPort side,
                    const PciePortDesign *design)
{
    port->run = run;
    port->side = side;
    port->design = *design;
    port->control.target_rate = design->top_rate;
    port->recovery.ceiling = design->top_rate;
    port->next_compliance_setting = 1;
    port->margin_due = TRAIN_NEVER;
    train_phy_init(&port->phy, run, side, design->lanes);
    train_record_sample(run, side, "tx_margin", 3, 0);
    pcie_port_enter(port, PCIE_DETECT_QUIET, NULL);
}

gboolean pcie_port_timed_out(PciePort *port)
{
    return train_reached(port->run, port->entered + port->timeout);
}

const char *pcie_port_timeout_text(const PciePort *port, const char *detail)
{
    return train_text(port->run, "%s timeout: %s", train_time_text(port->run, port->timeout),
                      detail);
}

void pcie_port_queue_set(PciePort *port, guint lane, TrainSymbol identifier, TrainSymbol link,
                         TrainSymbol number)
{
    TrainSet *set = &port->phy.queue[lane];

    train_set_init(set, port->withholds_ts2 ? TRAIN_TS1 : identifier);
    set->symbols[PCIE_TS_LINK] = link;
    set->symbols[PCIE_TS_LANE] = number;
    set->symbols[PCIE_TS_N_FTS] = N_FTS;
    /* Every rate that the port has, whatever its target. */
    set->symbols[PCIE_TS_RATES] = pcie_rates_symbol(port->design.top_rate);
    set->symbols[PCIE_TS_CONTROL] = 0;
    if (port->sets_loopback && port->state == PCIE_POLLING_ACTIVE)
        set->symbols[PCIE_TS_CONTROL] = PCIE_CONTROL_COMPLIANCE_RECEIVE | PCIE_CONTROL_LOOPBACK;
    if (!port->is_tester)
        return;
    set->symbols[PCIE_TS_CONTROL] |= PCIE_CONTROL_COMPLIANCE_RECEIVE;
    if (port->control.preset == 1)
        set->symbols[PCIE_TS_RATES] |= PCIE_RATES_DEEMPHASIS;
    if (port->design.top_rate >= PCIE_8_GT)
        set->symbols[PCIE_TS_EQUALIZATION] =
            PCIE_EQUALIZATION_PRESENT | port->control.preset << PCIE_EQUALIZATION_PRESET_SHIFT;
}

void pcie_port_tick(PciePort *port, const TrainSignal *received, TrainSignal *sent)
{
    train_phy_receive(&port->phy, received);
    if (states[port->state].step)
        states[port->state].step(port);
    if (train_reached(port->run, port->margin_due)) {
        port->margin = port->coming_margin;
        port->margin_due = TRAIN_NEVER;
        train_record_sample(port->run, port->side, "tx_margin", 3, port->margin);
    }
    if (states[port->state].send && train_phy_ready(&port->phy))
        states[port->state].send(port);
    train_phy_transmit(&port->phy, sent);
}
