/* The physical machine. */
#include "link/train/ib/port.h"

#define SETS_TO_RECEIVE 8
#define SETS_TO_SEND 16
/* Long enough for every working lane to lock and receive its sets. */
#define SURVEY_TIME (2 * TRAIN_US)
#define SDR 0

/* The symbols of a training set. All but the lane number are TS3's, in this model's own layout. */
enum {
    TS_LANE = 1,
    TS3_WIDTHS,
    TS3_WORKING_WIDTHS,
    TS3_SPEEDS_LOW,
    TS3_SPEEDS_HIGH,
};

static const struct {
    const char *name, *physical_state;
} states[] = {
    [IB_DISABLED] = {"Disabled", "Disabled"},
    [IB_PHY_TEST] = {"PhyTest", "PhyTest"},
    [IB_SLEEP_DELAY] = {"Sleep.Delay", "Sleep"},
    [IB_SLEEP_QUIET] = {"Sleep.Quiet", "Sleep"},
    [IB_POLLING_ACTIVE] = {"Polling.Active", "Polling"},
    [IB_POLLING_QUIET] = {"Polling.Quiet", "Polling"},
    [IB_CONFIG_DEBOUNCE] = {"Config.Debounce", "PortConfigurationTraining"},
    [IB_CONFIG_RCVR_CFG] = {"Config.RcvrCfg", "PortConfigurationTraining"},
    [IB_CONFIG_TS_BERT] = {"Config.TSBert", "PortConfigurationTraining"},
    [IB_CONFIG_WAIT_RMT] = {"Config.WaitRmt", "PortConfigurationTraining"},
    [IB_CONFIG_IDLE] = {"Config.Idle", "PortConfigurationTraining"},
    [IB_LINK_UP] = {"LinkUp", "LinkUp"},
    [IB_RECOVERY_RETRAIN] = {"Recovery.Retrain", "LinkErrorRecovery"},
    [IB_RECOVERY_WAIT_RMT] = {"Recovery.WaitRmt", "LinkErrorRecovery"},
    [IB_RECOVERY_IDLE] = {"Recovery.Idle", "LinkErrorRecovery"},
};

const char *ib_port_physical_state(const IbPort *port)
{
    return states[port->state].physical_state;
}

static gboolean is_polling(IbState state)
{
    return state == IB_POLLING_ACTIVE || state == IB_POLLING_QUIET;
}

static void enter(IbPort *port, IbState state, const char *reason)
{
    if (!is_polling(port->state))
        port->polling_since = port->run->now;
    port->state = state;
    port->entered = port->run->now;
    port->ready = port->recent_errors = 0;
    port->silent_since = TRAIN_NEVER;
    if (state < IB_CONFIG_DEBOUNCE || state == IB_CONFIG_RCVR_CFG) {
        port->link_lanes = port->offer.working_widths = 0;
        port->has_partner_offer = FALSE;
        port->phy.rate = SDR;
    }
    if (state < IB_CONFIG_DEBOUNCE)
        train_phy_forget_polarity(&port->phy);
    /* With no partner left, the next may have a better cable. */
    if (state == IB_POLLING_QUIET || state == IB_DISABLED) {
        port->offer.speeds |= port->failed_speeds;
        port->failed_speeds = 0;
    }
    train_phy_restart_counts(&port->phy, SETS_TO_SEND);
    train_record_state(port->run, DELCORE_TRAINING_STEP_PHYSICAL, port->side, states[state].name,
                       reason);
    train_record_sample(port->run, port->side, "width", 4, __builtin_popcount(port->link_lanes));
}

static void enter_default_state(IbPort *port, const char *reason)
{
    enter(port, port->sleeps ? IB_SLEEP_DELAY : IB_POLLING_ACTIVE, reason);
}

/* Counters stick at all ones. */
static void count(guint8 *counter)
{
    *counter += *counter < G_MAXUINT8;
}

static void fail(IbPort *port, const char *reason, const char *advice)
{
    if (port->state > IB_LINK_UP)
        count(&port->link_downs);
    enter_default_state(port, train_setback(port->run, port->side, reason, advice));
}

void ib_port_init(IbPort *port, DelcoreTraining *run, DelcoreTrainingPort side,
                  const IbLimits *limits, guint widths, guint speeds)
{
    port->run = run;
    port->side = side;
    port->limits = limits;
    port->offer.widths = widths;
    port->offer.speeds = speeds;
    port->lid = IB_NO_LID;
    train_phy_init(&port->phy, run, side, ib_widest(widths));
    enter(port, IB_DISABLED, NULL);
    ib_logical_enter(port, IB_DOWN, NULL);
}

void ib_port_command(IbPort *port, IbState state)
{
    if (state == IB_DISABLED || state == IB_PHY_TEST) {
        const char *reason = train_setback(
            port->run, port->side, state == IB_DISABLED ? "disabled by command" : "put to test",
            "It stays so until it is enabled, as with ibportstate.");

        port->gave_up = FALSE;
        if (port->state != state)
            enter(port, state, reason);
    } else if ((port->state == IB_DISABLED && !port->gave_up) || port->state == IB_PHY_TEST) {
        port->run->setbacks[port->side] = NULL;
        enter_default_state(port, "the port is enabled");
    }
}

static gboolean after(IbPort *port, gint64 time)
{
    return train_reached(port->run, port->entered + time);
}

static gboolean silence_lasts(IbPort *port, gboolean silent)
{
    port->silent_since = silent ? MIN(port->silent_since, port->run->now) : TRAIN_NEVER;
    return silent && train_reached(port->run, port->silent_since + port->limits->signal_loss_time);
}

/* The lanes on which a set with @identifier has just made a run of @length. */
static TrainLanes received(const IbPort *port, TrainSymbol identifier, guint length)
{
    TrainLanes lanes = 0;

    for (TrainLanes rest = port->phy.got_set; rest;) {
        guint lane = train_take_lane(&rest);
        const TrainReceiver *receiver = &port->phy.receivers[lane];

        /* Once the receiver is configured, a complemented set is a broken one. */
        if (train_set_identifier(&receiver->set) == identifier && receiver->set_run >= length &&
            receiver->set.symbols[TS_LANE] == lane && !(port->link_lanes && receiver->complemented))
            lanes |= train_lane(lane);
    }
    return lanes;
}

/* A failed training says more than the silence that follows it, and so stays in the summary. */
static const char *explain_waiting(IbPort *port, const char *reason, const char *advice)
{
    if (!port->run->setbacks[port->side])
        train_setback(port->run, port->side, reason, advice);
    return reason;
}

static void give_up_polling(IbPort *port)
{
    const char *reason = train_text(port->run, "no partner within %s of polling",
                                    train_time_text(port->run, port->limits->polling_timeout));

    port->gave_up = TRUE;
    enter(port, IB_DISABLED,
          train_setback(port->run, port->side, reason, "It stays so until it is enabled again."));
}

/* A port that hears fewer lanes than its narrowest width keeps polling for the rest. */
static void wait_for_partner(IbPort *port)
{
    DelcoreTraining *run = port->run;
    const IbLimits *limits = port->limits;
    TrainLanes heard = (port->ready | received(port, TRAIN_TS1, 1)) & port->phy.status.signal;

    port->ready = heard;
    if (port->state == IB_SLEEP_DELAY) {
        if (after(port, limits->sleep_delay))
            enter(port, IB_SLEEP_QUIET,
                  explain_waiting(port, "asleep: it listens but does not poll",
                                  "Two sleeping ports never link: set one to Polling."));
    } else if ((guint)__builtin_popcount(heard) >= ib_narrowest(port->offer.widths)) {
        enter(port, IB_CONFIG_DEBOUNCE,
              train_text(run, "a TS1 came on %s", train_lanes_text(run, heard)));
    } else if (is_polling(port->state) && limits->polling_timeout &&
               train_reached(run, port->polling_since + limits->polling_timeout)) {
        give_up_polling(port);
    } else if (port->state == IB_POLLING_QUIET && heard) {
        enter(port, IB_POLLING_ACTIVE,
              train_text(run, "a TS1 came on %s: polling for more", train_lanes_text(run, heard)));
    } else if (port->state == IB_POLLING_ACTIVE && heard) {
        if (!run->setbacks[port->side] && after(port, limits->poll_time))
            train_record_event(
                run, port->side,
                explain_waiting(port,
                                train_text(run, "TS1 come on %s only, too few for %uX",
                                           train_lanes_text(run, heard),
                                           ib_narrowest(port->offer.widths)),
                                "Enable a narrower width, or repair the other lanes."));
    } else if (port->state == IB_POLLING_ACTIVE && after(port, limits->poll_time)) {
        const char *reason =
            train_text(run, "no TS1 within %s: %s", train_time_text(run, limits->poll_time),
                       train_phy_diagnose(&port->phy, train_first_lanes(port->phy.lanes)));

        enter(port, IB_POLLING_QUIET,
              explain_waiting(port, reason,
                              "Check the cable, and that the other end is on and enabled."));
    } else if (port->state == IB_POLLING_QUIET && after(port, limits->quiet_time)) {
        enter(port, IB_POLLING_ACTIVE,
              train_text(run, "quiet for %s: polling again",
                         train_time_text(run, limits->quiet_time)));
    }
}

static void take_partner_offer(IbPort *port, TrainLanes lanes)
{
    const TrainSymbol *symbols = port->phy.receivers[train_take_lane(&lanes)].set.symbols;

    port->partner_offer.widths = symbols[TS3_WIDTHS];
    port->partner_offer.working_widths = symbols[TS3_WORKING_WIDTHS];
    port->partner_offer.speeds = symbols[TS3_SPEEDS_HIGH] << 8 | symbols[TS3_SPEEDS_LOW];
    port->has_partner_offer = TRUE;
}

static const char *timeout_text(const IbPort *port, gint64 limit, const char *detail)
{
    return train_text(port->run, "%s timeout: %s", train_time_text(port->run, limit), detail);
}

static void fail_to_agree(IbPort *port)
{
    DelcoreTraining *run = port->run;
    const IbOffer *ours = &port->offer, *theirs = &port->partner_offer;
    guint widths = ours->widths & theirs->widths;
    const char *reason, *advice = "Reseat or replace the cable, or enable a narrower width.";

    if (!port->has_partner_offer) {
        reason = train_text(run, "no TS3 came; %s",
                            train_phy_diagnose(&port->phy, train_first_lanes(port->phy.lanes)));
        advice = "The other end is still in Polling: it hears too few lanes, or none.";
    } else if (!widths) {
        reason = "no common width";
        advice = "Enable a width that both ends have.";
    } else if (!(ours->speeds & theirs->speeds)) {
        reason = train_text(run, "no common speed: this port enables %s, the other end %s",
                            ib_set_text(run, ib_speed_names, ours->speeds),
                            ib_set_text(run, ib_speed_names, theirs->speeds));
        advice = "Enable a speed that both ends have, or set both to auto.";
    } else {
        TrainLanes lost = train_first_lanes(ib_widest(widths)) & ~port->ready;

        reason = train_text(run, "no common width (%s) has all its lanes: %s",
                            ib_set_text(run, ib_width_names, widths),
                            lost ? train_phy_diagnose(&port->phy, lost)
                                 : "the other end does not receive them");
    }
    fail(port, timeout_text(port, port->limits->config_timeout, reason), advice);
}

static void configure_receiver(IbPort *port)
{
    DelcoreTraining *run = port->run;
    IbOffer *ours = &port->offer, *theirs = &port->partner_offer;
    TrainLanes offers = received(port, TRAIN_TS3, SETS_TO_RECEIVE);

    train_phy_correct_polarity(&port->phy, port->phy.got_set);
    port->ready |= offers | received(port, TRAIN_TS1, SETS_TO_RECEIVE);
    if (port->phy.got_set)
        ours->working_widths = ib_widths_within(ours->widths, port->ready);
    if (offers)
        take_partner_offer(port, offers);

    guint widths = ours->working_widths & theirs->working_widths;
    guint speeds = ours->speeds & theirs->speeds;

    port->phy.heard = port->has_partner_offer && widths && speeds;
    if (port->phy.heard && port->phy.sent_after_hearing == SETS_TO_SEND) {
        port->link_lanes = train_first_lanes(ib_widest(widths));
        port->phy.rate = g_bit_nth_msf(speeds, -1);
        enter(port, port->limits->bert_time ? IB_CONFIG_TS_BERT : IB_CONFIG_WAIT_RMT,
              train_text(run, "agreed on %uX %s, the widest and fastest that both ends can use",
                         ib_widest(widths), ib_speed_names[port->phy.rate]));
    } else if (after(port, port->limits->config_timeout)) {
        fail_to_agree(port);
    }
}

/* Counts errors at the agreed speed, once the receivers have had time to lock on it. */
static void test_bit_errors(IbPort *port)
{
    DelcoreTraining *run = port->run;
    guint threshold = port->limits->bert_threshold, speed = 1u << port->phy.rate;
    guint errors = __builtin_popcount(port->phy.got_error & port->link_lanes);

    if (after(port, SURVEY_TIME))
        port->recent_errors = MIN(port->recent_errors + errors, threshold + 1);
    if (!after(port, SURVEY_TIME + port->limits->bert_time))
        return;
    gboolean passed = port->recent_errors <= threshold;
    const char *reason =
        train_text(run, "symbol errors at %s within %s: %s%u", ib_speed_names[port->phy.rate],
                   train_time_text(run, port->limits->bert_time), passed ? "" : "more than ",
                   MIN(port->recent_errors, threshold));

    if (passed) {
        enter(port, IB_CONFIG_WAIT_RMT, reason);
    } else if (port->offer.speeds & port->partner_offer.speeds & ~speed) {
        port->offer.speeds &= ~speed;
        port->failed_speeds |= speed;
        enter(port, IB_CONFIG_RCVR_CFG, train_text(run, "%s; trying a lower speed", reason));
    } else {
        fail(port, reason, "No lower speed is left: replace the cable, or enable one.");
    }
}

static gboolean sends_idle(IbState state)
{
    return state == IB_CONFIG_IDLE || state == IB_LINK_UP || state == IB_RECOVERY_IDLE ||
           state == IB_PHY_TEST;
}

static gboolean sends_ts2(IbState state)
{
    return state == IB_CONFIG_WAIT_RMT || state == IB_RECOVERY_WAIT_RMT;
}

/* The lanes of the link on which what this state sends has just come @length times in a row. */
static TrainLanes echoes(const IbPort *port, guint length)
{
    TrainLanes lanes = 0;

    if (sends_idle(port->state)) {
        for (TrainLanes rest = port->phy.got_idle; rest;) {
            guint lane = train_take_lane(&rest);

            if (port->phy.receivers[lane].idle_run >= length)
                lanes |= train_lane(lane);
        }
    } else {
        lanes = received(port, TRAIN_TS2, length);
        if (port->state == IB_RECOVERY_RETRAIN)
            lanes |= received(port, TRAIN_TS1, length);
    }
    return lanes & port->link_lanes;
}

/* The last steps of Config and all of Recovery: both ends must hear each other on every lane. */
static void shake_hands(IbPort *port)
{
    DelcoreTraining *run = port->run;
    gboolean recovering = port->state > IB_LINK_UP;
    gint64 limit = recovering ? port->limits->recovery_timeout : port->limits->config_timeout;
    const char *awaited = sends_ts2(port->state) ? "TS2" : "TS1";

    if (sends_idle(port->state))
        awaited = "idle symbols";
    port->ready |= echoes(port, SETS_TO_RECEIVE);
    port->phy.heard = port->ready == port->link_lanes;
    if (port->phy.sent_after_hearing == SETS_TO_SEND) {
        if (port->state == IB_RECOVERY_IDLE)
            count(&port->recoveries);
        run->setbacks[port->side] = NULL;
        enter(port, port->state == IB_RECOVERY_IDLE ? IB_LINK_UP : port->state + 1,
              train_text(run, "received 8 %s on every lane, and answered with 16", awaited));
    } else if (after(port, limit)) {
        TrainLanes missing = port->link_lanes & ~port->ready;
        const char *reason = train_text(
            run, "%s waited for %s; %s", recovering ? "recovery" : "training", awaited,
            missing ? train_phy_diagnose(&port->phy, missing) : "they came, but got no answer");

        fail(port, timeout_text(port, limit, reason), "Check the cable and the other end.");
    }
}

static void configure(IbPort *port)
{
    DelcoreTraining *run = port->run;

    if (silence_lasts(port, !port->phy.status.signal))
        fail(port, "the signal was lost during training",
             "The other end stopped sending: it may not hear this one.");
    else if (port->state == IB_CONFIG_RCVR_CFG)
        configure_receiver(port);
    else if (port->state == IB_CONFIG_TS_BERT)
        test_bit_errors(port);
    else if (port->state != IB_CONFIG_DEBOUNCE)
        shake_hands(port);
    else if (after(port, port->limits->debounce_time))
        enter(port, IB_CONFIG_RCVR_CFG,
              train_text(run, "sent TS1 for %s, to let the contacts settle",
                         train_time_text(run, port->limits->debounce_time)));
}

static gboolean too_many_errors(IbPort *port)
{
    guint errors = __builtin_popcount(port->phy.got_error & port->link_lanes);

    if (!errors)
        return FALSE;
    if (!port->recent_errors || train_reached(port->run, port->error_window_end)) {
        port->recent_errors = 0;
        port->error_window_end = port->run->now + port->limits->error_window;
    }
    port->symbol_errors = MIN(port->symbol_errors + errors, G_MAXUINT16);
    port->recent_errors += errors;
    return port->recent_errors > port->limits->error_threshold;
}

static void watch_link(IbPort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes silent = port->link_lanes & ~port->phy.status.signal;

    if (silence_lasts(port, silent != 0))
        enter(port, IB_RECOVERY_RETRAIN,
              train_text(run, "the signal was lost on %s", train_lanes_text(run, silent)));
    else if (too_many_errors(port))
        enter(port, IB_RECOVERY_RETRAIN,
              train_text(run, "%u symbol errors within %s, over the threshold of %u",
                         port->recent_errors, train_time_text(run, port->limits->error_window),
                         port->limits->error_threshold));
    else if (received(port, TRAIN_TS1, 1) & port->link_lanes)
        enter(port, IB_RECOVERY_RETRAIN, "a TS1 came: the other end is retraining");
}

static void queue_set(IbPort *port, guint lane, TrainSymbol identifier)
{
    TrainSet *set = &port->phy.queue[lane];

    train_set_init(set, identifier);
    set->symbols[TS_LANE] = lane;
    if (identifier != TRAIN_TS3)
        return;
    set->symbols[TS3_WIDTHS] = port->offer.widths;
    set->symbols[TS3_WORKING_WIDTHS] = port->offer.working_widths;
    set->symbols[TS3_SPEEDS_LOW] = port->offer.speeds & 0xff;
    set->symbols[TS3_SPEEDS_HIGH] = port->offer.speeds >> 8;
}

static void send_next(IbPort *port)
{
    IbState state = port->state;
    TrainLanes lanes = port->link_lanes ? port->link_lanes : train_first_lanes(port->phy.lanes);
    TrainSymbol identifier = TRAIN_TS1;

    if (state == IB_DISABLED || state == IB_SLEEP_DELAY || state == IB_SLEEP_QUIET ||
        state == IB_POLLING_QUIET || train_phy_send_skp(&port->phy, lanes))
        return;
    if (sends_idle(state)) {
        train_phy_send_idle(&port->phy, lanes);
        return;
    }
    if (state == IB_CONFIG_RCVR_CFG && after(port, SURVEY_TIME))
        identifier = TRAIN_TS3;
    else if (sends_ts2(state) && !port->withholds_ts2)
        identifier = TRAIN_TS2;
    for (TrainLanes rest = lanes; rest;)
        queue_set(port, train_take_lane(&rest), identifier);
    train_phy_send(&port->phy, lanes, TRAIN_SET_LENGTH,
                   identifier != TRAIN_TS1 || state == IB_RECOVERY_RETRAIN);
}

void ib_port_tick(IbPort *port, const TrainSignal *signal, TrainSignal *sent)
{
    train_phy_receive(&port->phy, signal);
    if (port->state > IB_LINK_UP)
        shake_hands(port);
    else if (port->state == IB_LINK_UP)
        watch_link(port);
    else if (port->state >= IB_CONFIG_DEBOUNCE)
        configure(port);
    else if (port->state >= IB_SLEEP_DELAY)
        wait_for_partner(port);
    ib_logical_step(port);
    if (train_phy_ready(&port->phy))
        send_next(port);
    train_phy_transmit(&port->phy, sent);
}
