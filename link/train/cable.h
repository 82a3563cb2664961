/* The lanes that lead to one port, with their delays and faults. */
#pragma once

#include "link/train/faults.h"

typedef struct {
    DelcoreTrainingPort to;
    guint lanes;                     /* of the receiving port */
    guint8 sources[TRAIN_MAX_LANES]; /* the sender's lane behind each */
    TrainLanes wired;                /* those with a lane at the other end */

    TrainLanes connected; /* those that the port finds terminated: wired, and not cut */
    TrainLanes inverted, dead, noisy;
    gboolean pulse;
    guint failing_rate; /* from this rate up, what is sent arrives as noise; 0 for none */
    guint errors_left, ticks_to_error, noise_phase;

    guint32 bits[TRAIN_MAX_LANES]; /* in flight */
    guint8 driven[TRAIN_MAX_LANES];
} TrainCable;

/* @cable is zeroed memory. */
void train_cable_init(TrainCable *cable, DelcoreTrainingPort to, const guint lanes[TRAIN_PORTS],
                      gboolean reversed);

/* Call at time 0 and whenever a fault begins or ends. */
void train_cable_apply_faults(TrainCable *cable, const GArray *faults, gint64 now);

void train_cable_carry(TrainCable *cable, const TrainSignal *sent, TrainSignal *received);
