/* Polling.Active and Polling.Configuration: bit lock, symbol lock and polarity. */
#include "link/train/pcie/port.h"

static gboolean is_unnumbered(const TrainSet *set, TrainSymbol identifier)
{
    return train_set_identifier(set) == identifier && set->symbols[PCIE_TS_LINK] == TRAIN_PAD &&
           set->symbols[PCIE_TS_LANE] == TRAIN_PAD;
}

static gboolean asks_for_compliance(const TrainSet *set)
{
    guint bits = PCIE_CONTROL_COMPLIANCE_RECEIVE | PCIE_CONTROL_LOOPBACK;

    return is_unnumbered(set, TRAIN_TS1) &&
           (set->symbols[PCIE_TS_CONTROL] & bits) == PCIE_CONTROL_COMPLIANCE_RECEIVE;
}

static void listen_in_active(PciePort *port)
{
    port->left_idle |= port->phy.status.signal & port->detected;
    for (TrainLanes rest = port->phy.got_set & port->detected; rest;) {
        guint lane = train_take_lane(&rest);
        const TrainReceiver *receiver = &port->phy.receivers[lane];
        const TrainSet *set = &receiver->set;

        port->phy.heard = TRUE;
        if (receiver->set_run < PCIE_SETS_TO_RECEIVE)
            continue;
        if (asks_for_compliance(set)) {
            port->asked_for_compliance |= train_lane(lane);
            port->request = *set;
        } else if (is_unnumbered(set, TRAIN_TS1) || is_unnumbered(set, TRAIN_TS2)) {
            port->ready |= train_lane(lane);
            if (set->symbols[PCIE_TS_CONTROL] & PCIE_CONTROL_LOOPBACK)
                port->asked_for_loopback |= train_lane(lane);
        }
    }
}

/* The lanes whose silence makes the port think that it faces a test load. */
static TrainLanes missing_lanes(const PciePort *port)
{
    TrainLanes required = port->design.required_lanes & port->detected;

    if (!required)
        return port->left_idle ? 0 : port->detected;
    return required & ~port->left_idle;
}

/* A tester follows the port that it has sent to compliance, with what it asked of it. */
static void time_out_as_tester(PciePort *port)
{
    TrainLanes lanes = port->ready ? port->ready : port->detected;
    guint lane = train_take_lane(&lanes);
    guint rates = port->phy.receivers[lane].set.symbols[PCIE_TS_RATES];

    pcie_port_queue_set(port, lane, TRAIN_TS1, TRAIN_PAD, TRAIN_PAD);
    port->request = port->phy.queue[lane];
    port->request.symbols[PCIE_TS_RATES] &= rates | PCIE_RATES_DEEMPHASIS;
    pcie_compliance_enter(port, PCIE_COMPLIANCE_BY_REQUEST,
                          pcie_port_timeout_text(port, "the tester starts its own pattern"));
}

/* Where several exits are open, Configuration comes first, then Compliance, then Detect. */
static void time_out_of_active(PciePort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes missing = missing_lanes(port), failed = port->detected & ~port->ready;
    const char *trouble = train_phy_diagnose(&port->phy, failed), *reason;

    if (port->ready && !missing && port->phy.sent_after_hearing == PCIE_POLLING_SETS) {
        reason = train_text(run, "going on with the training sets of %s; %s",
                            train_lanes_text(run, port->ready), trouble);
        pcie_port_enter(port, PCIE_POLLING_CONFIGURATION, pcie_port_timeout_text(port, reason));
    } else if (port->asked_for_compliance) {
        reason = train_text(run, "8 consecutive TS1 with Compliance Receive set came on %s",
                            train_lanes_text(run, port->asked_for_compliance));
        pcie_compliance_enter(port, PCIE_COMPLIANCE_BY_REQUEST,
                              train_setback(run, port->side, pcie_port_timeout_text(port, reason),
                                            "Only being directed to Detect ends this test mode."));
    } else if (missing) {
        reason = train_text(run, "%s had a receiver but never left electrical idle",
                            train_lanes_text(run, missing));
        pcie_compliance_enter(port, PCIE_COMPLIANCE_BY_LOAD,
                              train_setback(run, port->side, pcie_port_timeout_text(port, reason),
                                            "That looks like a test load: check the other end's "
                                            "reference clock, reset and transmit pairs."));
    } else {
        reason = port->ready
                     ? "training sets came too late to answer with 1024 TS1"
                     : train_text(run, "no lane received 8 consecutive TS1 or TS2; %s", trouble);
        pcie_port_enter(port, PCIE_DETECT_QUIET,
                        train_setback(run, port->side, pcie_port_timeout_text(port, reason),
                                      "Check signal quality, the reference clock, and whether the "
                                      "other end is in compliance."));
    }
}

void pcie_polling_active(PciePort *port)
{
    DelcoreTraining *run = port->run;

    listen_in_active(port);
    if (port->control.enter_compliance) {
        pcie_compliance_enter(port, PCIE_COMPLIANCE_BY_REGISTER,
                              train_setback(run, port->side,
                                            "Enter Compliance is set in Link Control 2",
                                            "Clear that bit to let the link train."));
    } else if (port->is_tester) {
        if (pcie_port_timed_out(port) && train_phy_ready(&port->phy))
            time_out_as_tester(port);
    } else if (port->ready == port->detected && port->phy.sent == PCIE_POLLING_SETS) {
        pcie_port_enter(port, PCIE_POLLING_CONFIGURATION,
                        train_text(run, "sent 1024 TS1, and received 8 consecutive sets on %s%s",
                                   train_lanes_text(run, port->ready),
                                   port->asked_for_loopback
                                       ? "; their Loopback bit outweighs Compliance Receive"
                                       : ""));
    } else if (pcie_port_timed_out(port)) {
        time_out_of_active(port);
    }
}

void pcie_polling_configuration(PciePort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes fresh = port->phy.got_set & port->detected;

    train_phy_correct_polarity(&port->phy, fresh);
    while (fresh) {
        guint lane = train_take_lane(&fresh);
        const TrainReceiver *receiver = &port->phy.receivers[lane];

        port->phy.heard |= train_set_identifier(&receiver->set) == TRAIN_TS2;
        if (receiver->set_run == PCIE_SETS_TO_RECEIVE && is_unnumbered(&receiver->set, TRAIN_TS2))
            port->ready |= train_lane(lane);
    }
    if (port->ready && port->phy.sent_after_hearing == PCIE_SETS_TO_SEND) {
        pcie_port_enter(port, PCIE_LINKWIDTH_START,
                        train_text(run, "received 8 consecutive TS2 on %s, and answered with 16",
                                   train_lanes_text(run, port->ready)));
    } else if (pcie_port_timed_out(port)) {
        const char *reason =
            pcie_port_timeout_text(port, port->ready ? "TS2 came, but 16 were not sent in answer"
                                                     : "no lane received 8 consecutive TS2");

        train_setback(run, port->side, reason,
                      port->ready ? "This port's transmitter is at fault."
                                  : "The other end was heard, but does not finish Polling: it may "
                                    "not hear this one.");
        pcie_port_enter(port, PCIE_DETECT_QUIET, reason);
    }
}

void pcie_polling_send(PciePort *port)
{
    gboolean active = port->state == PCIE_POLLING_ACTIVE;

    if (active && port->control.enter_compliance)
        return;
    if (!train_reached(port->run, port->wait) || train_phy_send_skp(&port->phy, port->detected))
        return;
    for (TrainLanes rest = port->detected; rest;)
        pcie_port_queue_set(port, train_take_lane(&rest), active ? TRAIN_TS1 : TRAIN_TS2, TRAIN_PAD,
                            TRAIN_PAD);
    train_phy_send(&port->phy, port->detected, TRAIN_SET_LENGTH, active || !port->withholds_ts2);
}
