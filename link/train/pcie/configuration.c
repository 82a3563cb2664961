/* Configuration: the ports agree on a link number, a width and an order of lanes. */
#include "link/train/pcie/port.h"

#define OFFERED_LINK_NUMBER 0
#define NUMBERED_SETS_TO_RECEIVE 2
/* After the first lane has answered, the others get this long: a few sets. */
#define GATHER_TIME 256

static gboolean is_downstream(const PciePort *port)
{
    return port->side == DELCORE_TRAINING_LOCAL;
}

static gboolean supports_width(const PciePort *port, guint width)
{
    return width == 1 || width == port->design.lanes ||
           (!port->design.few_widths && (width & (width - 1)) == 0);
}

/* The widest link that the port can make of @usable, counting from one of its ends. */
static TrainLanes widest_link(const PciePort *port, TrainLanes usable, gboolean reversed)
{
    for (guint width = port->design.lanes; width > 0; width--) {
        TrainLanes link = train_first_lanes(width) << (reversed ? port->design.lanes - width : 0);

        if (supports_width(port, width) && train_lanes_contain(usable, link))
            return link;
    }
    return 0;
}

/* The ready lanes on which the other end uses the number that this order gives them. */
static TrainLanes lanes_in_order(const PciePort *port, gboolean reversed)
{
    TrainLanes lanes = 0;

    for (TrainLanes rest = port->ready; rest;) {
        guint lane = train_take_lane(&rest);
        TrainSymbol number = port->phy.receivers[lane].set.symbols[PCIE_TS_LANE];

        if (is_downstream(port) || number == pcie_port_lane_number(port, lane, reversed))
            lanes |= train_lane(lane);
    }
    return lanes;
}

/* Whether @set, on @lane, is what the present substate waits for. */
static gboolean is_awaited(const PciePort *port, guint lane, const TrainSet *set)
{
    gboolean ts1 = train_set_identifier(set) == TRAIN_TS1;
    TrainSymbol link = set->symbols[PCIE_TS_LINK], number = set->symbols[PCIE_TS_LANE];

    if (port->state == PCIE_LINKWIDTH_START && !is_downstream(port))
        return ts1 && link != TRAIN_PAD && number == TRAIN_PAD;
    if (link != port->link_number)
        return FALSE;
    if (port->state <= PCIE_LINKWIDTH_ACCEPT)
        return ts1 && (number == TRAIN_PAD) == is_downstream(port);
    /* The downstream port is first to turn to TS2. */
    return port->link_lanes & train_lane(lane) &&
           number == pcie_port_lane_number(port, lane, port->reversed) &&
           ts1 == (is_downstream(port) && port->state != PCIE_CONFIGURATION_COMPLETE);
}

static void listen_for_sets(PciePort *port)
{
    guint needed = port->state == PCIE_CONFIGURATION_COMPLETE ? PCIE_SETS_TO_RECEIVE
                                                              : NUMBERED_SETS_TO_RECEIVE;

    for (TrainLanes rest = port->phy.got_set & port->detected; rest;) {
        guint lane = train_take_lane(&rest);
        const TrainReceiver *receiver = &port->phy.receivers[lane];
        TrainSymbol link = receiver->set.symbols[PCIE_TS_LINK];

        /* Polarity was settled in Polling: a lane that is inverted now is of no use. */
        if (receiver->complemented)
            continue;
        if (is_awaited(port, lane, &receiver->set)) {
            port->phy.heard = TRUE;
            if (receiver->set_run >= needed) {
                port->ready |= train_lane(lane);
                port->link_number = link;
                port->recovery.partner_rate = pcie_top_rate_of(&receiver->set);
            }
        }
        if (receiver->set_run >= needed && link == port->link_number)
            port->answering |= train_lane(lane);
    }
}

static gboolean gathered(PciePort *port)
{
    if (port->ready && port->wait == TRAIN_NEVER)
        port->wait = port->run->now + GATHER_TIME;
    return train_reached(port->run, port->wait);
}

static void propose_link(PciePort *port, TrainLanes link, const char *why)
{
    DelcoreTraining *run = port->run;

    port->link_lanes = link;
    pcie_port_enter(port, PCIE_LANENUM_WAIT,
                    train_text(run, "%s %s: x%d on %s%s", why, train_lanes_text(run, port->ready),
                               __builtin_popcount(link), train_lanes_text(run, link),
                               port->reversed ? ", reversed" : ""));
}

static void accept_width(PciePort *port)
{
    TrainLanes straight = widest_link(port, lanes_in_order(port, FALSE), FALSE);
    TrainLanes reversed =
        port->design.lane_reversal ? widest_link(port, lanes_in_order(port, TRUE), TRUE) : 0;

    port->reversed = __builtin_popcount(reversed) > __builtin_popcount(straight);
    if (straight || reversed)
        propose_link(port, port->reversed ? reversed : straight,
                     is_downstream(port) ? "the link number came back on" : "lane numbers came on");
}

static void accept_numbers(PciePort *port)
{
    TrainLanes link = widest_link(port, port->ready, port->reversed);

    if (link == port->link_lanes)
        pcie_port_enter(port, PCIE_CONFIGURATION_COMPLETE, "both ends number every lane alike");
    else if (link)
        propose_link(port, link, "the numbers match only on");
}

static void advance(PciePort *port)
{
    DelcoreTraining *run = port->run;
    gboolean finished =
        port->ready == port->link_lanes && port->phy.sent_after_hearing == PCIE_SETS_TO_SEND;

    if (port->state == PCIE_LINKWIDTH_START)
        pcie_port_enter(port, PCIE_LINKWIDTH_ACCEPT,
                        train_text(run, "2 consecutive TS1 %s link number %u",
                                   is_downstream(port) ? "echoed" : "offered", port->link_number));
    else if (port->state == PCIE_LINKWIDTH_ACCEPT && gathered(port))
        accept_width(port);
    else if (port->state == PCIE_LANENUM_WAIT)
        pcie_port_enter(port, PCIE_LANENUM_ACCEPT, "2 consecutive sets with matching numbers");
    else if (port->state == PCIE_LANENUM_ACCEPT && gathered(port))
        accept_numbers(port);
    else if (port->state == PCIE_CONFIGURATION_COMPLETE && finished)
        pcie_port_enter(port, PCIE_CONFIGURATION_IDLE,
                        "received 8 numbered TS2 on every lane, and answered with 16");
    else if (port->state == PCIE_CONFIGURATION_IDLE && finished)
        pcie_port_enter(port, PCIE_L0,
                        "received 8 idle symbols on every lane, and answered with 16");
}

static void give_up(PciePort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes awaited = (port->link_lanes ? port->link_lanes : port->detected) & ~port->ready;
    const char *advice = "The other end gave up, or a lane failed after Polling.", *reason;

    if (port->state == PCIE_LINKWIDTH_ACCEPT && port->ready) {
        reason = train_text(run, "no link that starts at lane 0 can be made of %s",
                            train_lanes_text(run, port->ready));
        advice = "Lane 0 must work and meet the other end's lane 0, unless lanes can be reversed.";
    } else {
        reason = awaited ? train_phy_diagnose(&port->phy, awaited) : "too few answers were sent";
    }
    pcie_port_enter(port, PCIE_DETECT_QUIET,
                    train_setback(run, port->side, pcie_port_timeout_text(port, reason), advice));
}

void pcie_configuration_step(PciePort *port)
{
    if (port->state == PCIE_LINKWIDTH_START)
        port->link_number = is_downstream(port) ? OFFERED_LINK_NUMBER : TRAIN_INVALID;
    if (port->state == PCIE_CONFIGURATION_IDLE)
        pcie_port_listen_for_idle(port);
    else
        listen_for_sets(port);
    if (pcie_port_timed_out(port))
        give_up(port);
    else if (port->ready)
        advance(port);
}

static void queue_numbers(PciePort *port, guint lane)
{
    TrainSymbol identifier = port->state == PCIE_CONFIGURATION_COMPLETE ? TRAIN_TS2 : TRAIN_TS1;
    TrainSymbol link = TRAIN_PAD, number = TRAIN_PAD;

    if (port->link_lanes & train_lane(lane)) {
        link = port->link_number;
        number = pcie_port_lane_number(port, lane, port->reversed);
    } else if (!port->link_lanes && is_downstream(port)) {
        link = OFFERED_LINK_NUMBER;
    } else if (!port->link_lanes && port->answering & train_lane(lane)) {
        link = port->link_number;
    }
    pcie_port_queue_set(port, lane, identifier, link, number);
}

void pcie_configuration_send(PciePort *port)
{
    TrainLanes lanes =
        port->state >= PCIE_CONFIGURATION_COMPLETE ? port->link_lanes : port->detected;

    if (train_phy_send_skp(&port->phy, lanes))
        return;
    if (port->state >= PCIE_CONFIGURATION_IDLE) {
        train_phy_send_idle(&port->phy, lanes);
        return;
    }
    for (TrainLanes rest = lanes; rest;)
        queue_numbers(port, train_take_lane(&rest));
    train_phy_send(&port->phy, lanes, TRAIN_SET_LENGTH, !port->withholds_ts2);
}
