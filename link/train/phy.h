/* The lanes of one port: what both models need below their state machines. */
#pragma once

#include "link/train/receiver.h"
#include "link/train/run.h"

/*
 * Symbols from one SKP ordered set being due to the next. Waiting for a set to end keeps the gap
 * within 1180 to 1538, and as a multiple of 64 it keeps the period of the whole link short.
 */
#define TRAIN_SKP_INTERVAL 1216

typedef struct {
    TrainLanes signal, bit_lock, symbol_lock, inverted, driven;
} TrainLaneStatus;

typedef struct {
    DelcoreTraining *run;
    DelcoreTrainingPort side;
    guint lanes, rate;
    TrainLaneStatus status, sampled;
    TrainLanes reported_bit_lock, reported_symbol_lock;
    guint ticks_to_report;

    /* The lanes on which the latest tick completed each thing. */
    TrainLanes got_set, got_eios, got_idle, got_error;

    /* Whole sets or idle symbols sent in this state, and those begun once the port set @heard. */
    guint sent, sent_after_hearing, count_limit;
    gboolean heard, counting, counting_after_hearing;

    guint position, length, skp_timer;
    gboolean skp_due;
    guint16 scrambler;
    TrainSet queue[TRAIN_MAX_LANES];
    TrainDisparity disparities[TRAIN_MAX_LANES];
    TrainReceiver receivers[TRAIN_MAX_LANES];
} TrainPhy;

/* @phy is zeroed memory. */
void train_phy_init(TrainPhy *phy, DelcoreTraining *run, DelcoreTrainingPort side, guint lanes);

/* A tick is: receive, let the machine decide, queue something if ready, transmit. */
void train_phy_receive(TrainPhy *phy, const TrainSignal *signal);
void train_phy_transmit(TrainPhy *phy, TrainSignal *signal);

/* Whether the last thing queued has gone. If nothing follows, the lanes go to electrical idle. */
static inline gboolean train_phy_ready(const TrainPhy *phy)
{
    return phy->position == phy->length;
}

/* Queues a SKP ordered set if one is due, and says so. */
gboolean train_phy_send_skp(TrainPhy *phy, TrainLanes lanes);
/* Sends the first @length symbols that the caller has put in each lane's queue. */
void train_phy_send(TrainPhy *phy, TrainLanes lanes, guint length, gboolean counted);
void train_phy_send_idle(TrainPhy *phy, TrainLanes lanes);
void train_phy_send_eios(TrainPhy *phy, TrainLanes lanes);

/* For a new state: forgets runs and counts. Sending is counted up to @count_limit. */
void train_phy_restart_counts(TrainPhy *phy, guint count_limit);

/* Inverts those of @lanes whose latest training set came complemented. */
void train_phy_correct_polarity(TrainPhy *phy, TrainLanes lanes);
void train_phy_forget_polarity(TrainPhy *phy);
void train_phy_invert(TrainPhy *phy, guint lane);

/* How far each of @lanes got towards a training set: "no signal on lane 1; ...". */
const char *train_phy_diagnose(const TrainPhy *phy, TrainLanes lanes);
