#include "link/train/phy.h"

#include <string.h>

/* Lanes lock a few symbols apart; one line of the timeline tells of them all. */
#define REPORT_DELAY_TICKS 96
#define SHORT_SET_LENGTH 4

static void sample_status(TrainPhy *phy, gboolean all)
{
    const TrainLaneStatus *now = &phy->status, *before = &phy->sampled;
    const struct {
        const char *name;
        TrainLanes now, before;
    } values[] = {
        {"tx_driven", now->driven, before->driven},
        {"rx_signal", now->signal, before->signal},
        {"bit_lock", now->bit_lock, before->bit_lock},
        {"symbol_lock", now->symbol_lock, before->symbol_lock},
        {"rx_inverted", now->inverted, before->inverted},
    };

    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        if (all || values[i].now != values[i].before)
            train_record_sample(phy->run, phy->side, values[i].name, phy->lanes, values[i].now);
    }
    if (now->bit_lock != before->bit_lock || now->symbol_lock != before->symbol_lock)
        phy->ticks_to_report = REPORT_DELAY_TICKS;
    phy->sampled = phy->status;
}

static void report_lock(TrainPhy *phy)
{
    DelcoreTraining *run = phy->run;
    TrainLanes bits = phy->status.bit_lock, symbols = phy->status.symbol_lock;
    const char *text;

    if (bits == phy->reported_bit_lock && symbols == phy->reported_symbol_lock)
        return;
    if (!bits)
        text = "lock lost on every lane";
    else if (bits == symbols)
        text = train_text(run, "bit lock and symbol lock on %s", train_lanes_text(run, bits));
    else
        text = train_text(run, "bit lock on %s, symbol lock on %s", train_lanes_text(run, bits),
                          train_lanes_text(run, symbols));
    train_record_event(run, phy->side, text);
    phy->reported_bit_lock = bits;
    phy->reported_symbol_lock = symbols;
}

void train_phy_init(TrainPhy *phy, DelcoreTraining *run, DelcoreTrainingPort side, guint lanes)
{
    train_code_init();
    phy->run = run;
    phy->side = side;
    phy->lanes = lanes;
    sample_status(phy, TRUE);
}

/* A receiver that is too fast sees bits twice, and one that is too slow misses every other. */
static TrainWord sample_at_wrong_rate(TrainWord word, gboolean too_fast)
{
    TrainWord seen = 0;

    for (guint bit = 0; bit < TRAIN_WORD_BITS; bit++)
        seen |= (word >> (too_fast ? bit / 2 : bit * 2 % TRAIN_WORD_BITS) & 1) << bit;
    return seen;
}

void train_phy_receive(TrainPhy *phy, const TrainSignal *signal)
{
    TrainLanes driven = signal->driven & train_first_lanes(phy->lanes);
    TrainLanes got[TRAIN_RECEIVED_IDLE + 1] = {0}, bit_lock = 0, symbol_lock = 0;

    for (TrainLanes silenced = phy->status.signal & ~driven; silenced;)
        train_receiver_silence(&phy->receivers[train_take_lane(&silenced)]);
    for (TrainLanes rest = driven; rest;) {
        guint lane = train_take_lane(&rest);
        TrainReceiver *receiver = &phy->receivers[lane];
        TrainWord word = signal->words[lane];

        if (signal->rate != phy->rate)
            word = sample_at_wrong_rate(word, phy->rate > signal->rate);
        got[train_receiver_push(receiver, word)] |= train_lane(lane);
        bit_lock |= (TrainLanes)train_receiver_has_bit_lock(receiver) << lane;
        symbol_lock |= (TrainLanes)train_receiver_has_symbol_lock(receiver) << lane;
    }
    phy->status.signal = driven;
    phy->status.bit_lock = bit_lock;
    phy->status.symbol_lock = symbol_lock;
    phy->got_set = got[TRAIN_RECEIVED_SET];
    phy->got_eios = got[TRAIN_RECEIVED_EIOS];
    phy->got_idle = got[TRAIN_RECEIVED_IDLE];
    phy->got_error = got[TRAIN_RECEIVED_ERROR];
}

static void count_sent(TrainPhy *phy)
{
    phy->sent = MIN(phy->sent + phy->counting, phy->count_limit);
    phy->sent_after_hearing =
        MIN(phy->sent_after_hearing + phy->counting_after_hearing, phy->count_limit);
}

void train_phy_transmit(TrainPhy *phy, TrainSignal *signal)
{
    if (train_phy_ready(phy)) {
        phy->status.driven = 0;
        phy->skp_timer = phy->skp_due = 0;
    } else {
        TrainSymbol symbol = TRAIN_INVALID;

        for (TrainLanes rest = phy->status.driven; rest;) {
            guint lane = train_take_lane(&rest);

            symbol = phy->queue[lane].symbols[phy->position];
            signal->words[lane] = train_encode(symbol, &phy->disparities[lane]);
        }
        train_scrambler_advance(&phy->scrambler, symbol);
        phy->skp_timer = (phy->skp_timer + 1) % TRAIN_SKP_INTERVAL;
        phy->skp_due |= phy->skp_timer == 0;
        if (++phy->position == phy->length)
            count_sent(phy);
    }
    signal->driven = phy->status.driven;
    signal->rate = phy->rate;

    if (memcmp(&phy->status, &phy->sampled, sizeof phy->status) != 0)
        sample_status(phy, FALSE);
    if (phy->ticks_to_report && --phy->ticks_to_report == 0)
        report_lock(phy);
}

void train_phy_send(TrainPhy *phy, TrainLanes lanes, guint length, gboolean counted)
{
    phy->status.driven = lanes;
    phy->position = 0;
    phy->length = length;
    phy->counting = counted;
    phy->counting_after_hearing = counted && phy->heard;
}

static void send_short_set(TrainPhy *phy, TrainLanes lanes, TrainSymbol symbol)
{
    for (TrainLanes rest = lanes; rest;)
        train_set_init(&phy->queue[train_take_lane(&rest)], symbol);
    train_phy_send(phy, lanes, SHORT_SET_LENGTH, FALSE);
}

gboolean train_phy_send_skp(TrainPhy *phy, TrainLanes lanes)
{
    if (!phy->skp_due)
        return FALSE;
    phy->skp_due = FALSE;
    send_short_set(phy, lanes, TRAIN_SKP);
    return TRUE;
}

void train_phy_send_eios(TrainPhy *phy, TrainLanes lanes)
{
    send_short_set(phy, lanes, TRAIN_IDL);
}

void train_phy_send_idle(TrainPhy *phy, TrainLanes lanes)
{
    for (TrainLanes rest = lanes; rest;)
        phy->queue[train_take_lane(&rest)].symbols[0] = train_idle_symbol(phy->scrambler);
    train_phy_send(phy, lanes, 1, TRUE);
}

void train_phy_restart_counts(TrainPhy *phy, guint count_limit)
{
    phy->count_limit = count_limit;
    phy->sent = phy->sent_after_hearing = 0;
    phy->heard = phy->counting = phy->counting_after_hearing = FALSE;
    for (guint lane = 0; lane < phy->lanes; lane++)
        phy->receivers[lane].set_run = phy->receivers[lane].idle_run = 0;
}

void train_phy_invert(TrainPhy *phy, guint lane)
{
    train_receiver_invert(&phy->receivers[lane]);
    phy->status.inverted ^= train_lane(lane);
}

void train_phy_correct_polarity(TrainPhy *phy, TrainLanes lanes)
{
    while (lanes) {
        guint lane = train_take_lane(&lanes);

        if (!phy->receivers[lane].complemented)
            continue;
        train_phy_invert(phy, lane);
        train_record_event(
            phy->run, phy->side,
            train_text(phy->run,
                       "polarity of lane %u inverted: its training sets came complemented", lane));
    }
}

void train_phy_forget_polarity(TrainPhy *phy)
{
    for (TrainLanes rest = phy->status.inverted; rest;)
        train_phy_invert(phy, train_take_lane(&rest));
}

const char *train_phy_diagnose(const TrainPhy *phy, TrainLanes lanes)
{
    const TrainLaneStatus *status = &phy->status;
    const struct {
        TrainLanes lanes;
        const char *text;
    } stages[] = {
        {~status->signal, "no signal"},
        {status->signal & ~status->bit_lock, "a signal but no bit lock"},
        {status->bit_lock & ~status->symbol_lock, "bit lock but no symbol lock"},
        {status->symbol_lock, "valid symbols but not the ones expected"},
    };
    const char *text = "";

    for (guint i = 0; i < G_N_ELEMENTS(stages); i++) {
        if (stages[i].lanes & lanes)
            text = train_text(phy->run, "%s%s%s on %s", text, *text ? "; " : "", stages[i].text,
                              train_lanes_text(phy->run, stages[i].lanes & lanes));
    }
    return text;
}
