/* L0 and Recovery: the change to a higher speed, and the way back if the link fails there. */
#include "link/train/pcie/port.h"

/* Leaves the data link layer time to come up, as a change of speed waits for it. */
#define STAY_IN_L0 (2 * TRAIN_US)
#define SETS_BEFORE_SPEED_CHANGE 32
#define IDLE_TO_CHANGE 800
#define IDLE_TO_FALL_BACK (6 * TRAIN_US)

/* From 8 GT/s up, each rate is equalised before the next is tried. */
PcieRate pcie_recovery_next_rate(const PciePort *port)
{
    PcieRate best = MIN(MIN(port->design.top_rate, port->control.target_rate),
                        MIN(port->recovery.partner_rate, port->recovery.ceiling));

    if (!port->design.changes_speed || best <= port->phy.rate)
        return port->phy.rate;
    return MIN(best, MAX(port->phy.rate + 1, PCIE_8_GT));
}

static void start_recovery(PciePort *port, const char *reason)
{
    port->recovery.first_rate = port->phy.rate;
    port->recovery.has_changed_rate = FALSE;
    pcie_port_enter(port, PCIE_RECOVERY_LOCK, reason);
}

void pcie_l0(PciePort *port)
{
    PcieRecovery *recovery = &port->recovery;
    PcieRate next = pcie_recovery_next_rate(port);

    if (!port->design.changes_speed)
        return;
    if (port->side == DELCORE_TRAINING_PARTNER) {
        recovery->offered_rate = port->design.top_rate;
        if (port->phy.got_set & port->link_lanes)
            start_recovery(port, "a TS1 came: the other end is retraining");
    } else if (next > port->phy.rate && train_reached(port->run, port->entered + STAY_IN_L0)) {
        recovery->wants_change = TRUE;
        recovery->offered_rate = next;
        start_recovery(port, train_text(port->run, "both ends offer %s: changing speed",
                                        pcie_rate_name(next)));
    }
}

/* Marks the lanes that have 8 consecutive sets which agree with this port about the change. */
static void listen_for_sets(PciePort *port, gboolean only_ts2)
{
    PcieRecovery *recovery = &port->recovery;

    for (TrainLanes rest = port->phy.got_set & port->link_lanes; rest;) {
        guint lane = train_take_lane(&rest);
        const TrainReceiver *receiver = &port->phy.receivers[lane];
        const TrainSet *set = &receiver->set;
        gboolean asks = (set->symbols[PCIE_TS_RATES] & PCIE_RATES_SPEED_CHANGE) != 0;

        if (receiver->complemented || set->symbols[PCIE_TS_LINK] != port->link_number ||
            set->symbols[PCIE_TS_LANE] != pcie_port_lane_number(port, lane, port->reversed) ||
            (only_ts2 && train_set_identifier(set) != TRAIN_TS2))
            continue;
        port->phy.heard = TRUE;
        if (receiver->set_run < PCIE_SETS_TO_RECEIVE)
            continue;
        if (port->state == PCIE_RECOVERY_LOCK)
            recovery->wants_change |= asks;
        if (asks != recovery->wants_change)
            continue;
        port->ready |= train_lane(lane);
        recovery->coming_rate = MIN(recovery->offered_rate, pcie_top_rate_of(set));
    }
}

static void enter_speed(PciePort *port, gint64 idle_time, const char *reason)
{
    port->recovery.idle_time = idle_time;
    port->recovery.owes_eios = TRUE;
    pcie_port_enter(port, PCIE_RECOVERY_SPEED, reason);
}

static void give_up(PciePort *port)
{
    DelcoreTraining *run = port->run;
    PcieRecovery *recovery = &port->recovery;
    TrainLanes awaited = port->link_lanes & ~port->ready;
    gboolean locking =
        port->state == PCIE_RECOVERY_LOCK || port->state == PCIE_RECOVERY_EQUALIZATION;
    const char *reason =
        pcie_port_timeout_text(port, train_text(run, "at %s, %s", pcie_rate_name(port->phy.rate),
                                                awaited ? train_phy_diagnose(&port->phy, awaited)
                                                        : "too few answers were sent"));

    if (!locking || port->phy.rate == PCIE_2_5_GT) {
        pcie_port_enter(port, PCIE_DETECT_QUIET,
                        train_setback(run, port->side, reason, "The link failed in Recovery."));
        return;
    }
    recovery->ceiling = port->phy.rate - 1;
    recovery->coming_rate = recovery->has_changed_rate ? recovery->first_rate : PCIE_2_5_GT;
    enter_speed(port, IDLE_TO_FALL_BACK, reason);
}

/* The rate changes while both directions are in electrical idle. */
static void change_rate(PciePort *port)
{
    PcieRecovery *recovery = &port->recovery;
    gboolean rises = recovery->coming_rate > port->phy.rate;

    if (port->wait == TRAIN_NEVER && !recovery->owes_eios && !port->phy.status.driven &&
        !(port->phy.status.signal & port->link_lanes))
        port->wait = port->run->now + recovery->idle_time;
    if (!train_reached(port->run, port->wait))
        return;
    port->phy.rate = recovery->coming_rate;
    recovery->has_changed_rate = rises;
    recovery->wants_change = FALSE;
    recovery->must_equalize = rises && port->phy.rate >= PCIE_8_GT;
    pcie_port_enter(port, PCIE_RECOVERY_LOCK,
                    train_text(port->run, "both directions were idle: %s %s",
                               rises ? "now at" : "back to", pcie_rate_name(port->phy.rate)));
}

static void advance(PciePort *port)
{
    PcieRecovery *recovery = &port->recovery;
    guint answers = port->phy.sent_after_hearing;

    if (port->state == PCIE_RECOVERY_LOCK)
        pcie_port_enter(port, PCIE_RECOVERY_CONFIG, "received 8 numbered sets on every lane");
    else if (port->state == PCIE_RECOVERY_EQUALIZATION)
        pcie_port_enter(port, PCIE_RECOVERY_LOCK, "every lane receives sets at the new rate");
    else if (recovery->wants_change && answers == SETS_BEFORE_SPEED_CHANGE)
        enter_speed(port, IDLE_TO_CHANGE,
                    "received 8 TS2 that ask for the change, and answered with 32");
    else if (recovery->wants_change || answers < PCIE_SETS_TO_SEND)
        return;
    else if (port->state == PCIE_RECOVERY_CONFIG)
        pcie_port_enter(port, PCIE_RECOVERY_IDLE,
                        "received 8 TS2 on every lane, and answered with 16");
    else
        pcie_port_enter(port, PCIE_L0,
                        "received 8 idle symbols on every lane, and answered with 16");
}

void pcie_recovery_step(PciePort *port)
{
    if (port->recovery.must_equalize) {
        port->recovery.must_equalize = FALSE;
        pcie_port_enter(port, PCIE_RECOVERY_EQUALIZATION,
                        "a rate from 8 GT/s up is equalised first");
        return;
    }
    if (port->state == PCIE_RECOVERY_IDLE)
        pcie_port_listen_for_idle(port);
    else if (port->state != PCIE_RECOVERY_SPEED)
        listen_for_sets(port, port->state == PCIE_RECOVERY_CONFIG);
    port->phy.count_limit = SETS_BEFORE_SPEED_CHANGE;
    if (pcie_port_timed_out(port))
        give_up(port);
    else if (port->state == PCIE_RECOVERY_SPEED)
        change_rate(port);
    else if (port->ready == port->link_lanes)
        advance(port);
}

void pcie_recovery_send(PciePort *port)
{
    PcieRecovery *recovery = &port->recovery;

    if (port->state == PCIE_RECOVERY_SPEED) {
        if (recovery->owes_eios)
            train_phy_send_eios(&port->phy, port->link_lanes);
        recovery->owes_eios = FALSE;
        return;
    }
    if (train_phy_send_skp(&port->phy, port->link_lanes))
        return;
    for (TrainLanes rest = port->link_lanes; rest;) {
        guint lane = train_take_lane(&rest);

        pcie_port_queue_set(port, lane, port->state == PCIE_RECOVERY_CONFIG ? TRAIN_TS2 : TRAIN_TS1,
                            port->link_number, pcie_port_lane_number(port, lane, port->reversed));
        port->phy.queue[lane].symbols[PCIE_TS_RATES] =
            pcie_rates_symbol(recovery->offered_rate) |
            (recovery->wants_change ? PCIE_RATES_SPEED_CHANGE : 0);
    }
    train_phy_send(&port->phy, port->link_lanes, TRAIN_SET_LENGTH, !port->withholds_ts2);
}
