/* Sets of lanes, and what crosses them in one symbol time. */
#pragma once

#include "link/train/code.h"

#define TRAIN_MAX_LANES 32

typedef guint32 TrainLanes;

typedef struct {
    TrainLanes driven; /* the rest are in electrical idle */
    guint rate;        /* a model's own index; a higher one is faster */
    TrainWord words[TRAIN_MAX_LANES];
} TrainSignal;

static inline TrainLanes train_lane(guint lane)
{
    return (TrainLanes)1 << lane;
}

static inline TrainLanes train_first_lanes(guint count)
{
    return (TrainLanes)(((guint64)1 << count) - 1);
}

static inline gboolean train_lanes_contain(TrainLanes lanes, TrainLanes part)
{
    return (lanes & part) == part;
}

/* Removes the lowest lane from *@lanes, which has one, and returns its number. */
static inline guint train_take_lane(TrainLanes *lanes)
{
    guint lane = __builtin_ctz(*lanes);

    *lanes &= *lanes - 1;
    return lane;
}
