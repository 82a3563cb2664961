#include "link/train/cable.h"

#include "link/train/phy.h"

#define ERROR_SPACING 64
/* No code has eight ones, so this is exactly one error whatever it replaces. */
#define DAMAGED_WORD 0x3de

void train_cable_init(TrainCable *cable, DelcoreTrainingPort to, const guint lanes[TRAIN_PORTS],
                      gboolean reversed)
{
    guint connector = MAX(lanes[0], lanes[1]);

    cable->to = to;
    cable->lanes = lanes[to];
    for (guint lane = 0; lane < cable->lanes; lane++) {
        cable->sources[lane] = reversed ? connector - 1 - lane : lane;
        if (cable->sources[lane] < lanes[!to])
            cable->wired |= train_lane(lane);
    }
}

void train_cable_apply_faults(TrainCable *cable, const GArray *faults, gint64 now)
{
    TrainLanes cut = train_faults_active(faults, TRAIN_FAULT_OPEN, cable->to, now);
    TrainLanes cut_there = train_faults_active(faults, TRAIN_FAULT_OPEN, !cable->to, now);

    for (guint lane = 0; lane < cable->lanes; lane++) {
        if (cut_there & train_lane(cable->sources[lane]))
            cut |= train_lane(lane);
    }
    cable->connected =
        train_faults_anywhere(faults, TRAIN_FAULT_UNPLUG, now) ? 0 : cable->wired & ~cut;
    cable->inverted = train_faults_active(faults, TRAIN_FAULT_INVERT, cable->to, now);
    cable->dead = train_faults_active(faults, TRAIN_FAULT_DEAD, cable->to, now);
    cable->noisy = train_faults_active(faults, TRAIN_FAULT_NOISE, cable->to, now);
    cable->pulse = train_faults_active(faults, TRAIN_FAULT_PULSE, cable->to, now) != 0;
    for (guint i = 0; i < faults->len; i++) {
        const TrainFault *fault = &g_array_index(faults, TrainFault, i);

        if (fault->kind == TRAIN_FAULT_ERRORS && fault->port == cable->to && fault->from == now)
            cable->errors_left += fault->number;
    }
}

/* From 1 to 19 bits: neighbouring lanes differ, and every boundary within a word occurs. */
static guint delay_in_bits(guint lane)
{
    return 1 + (2 + 7 * lane) % 19;
}

/* Noise repeats with the rest of the link, so that a noisy stretch can be skipped too. */
static TrainWord noise(guint phase, guint lane)
{
    guint32 hash = (phase * TRAIN_MAX_LANES + lane + 1) * 0x9e3779b1u;

    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return (hash ^ hash >> 13) >> 11 & TRAIN_WORD_MASK;
}

static gboolean error_is_due(TrainCable *cable)
{
    if (cable->ticks_to_error)
        cable->ticks_to_error--;
    if (cable->ticks_to_error || !cable->errors_left)
        return FALSE;
    cable->errors_left--;
    cable->ticks_to_error = ERROR_SPACING;
    return TRUE;
}

void train_cable_carry(TrainCable *cable, const TrainSignal *sent, TrainSignal *received)
{
    TrainLanes damaged = error_is_due(cable) ? train_lane(0) : 0, arriving = 0;

    for (TrainLanes rest = cable->wired; rest;) {
        guint lane = train_take_lane(&rest), source = cable->sources[lane];
        guint delay = delay_in_bits(lane), driven = sent->driven >> source & 1;
        guint32 word = driven ? sent->words[source] : 0;

        if (damaged & train_lane(lane))
            word = DAMAGED_WORD;
        if (cable->inverted & train_lane(lane))
            word ^= TRAIN_WORD_MASK;
        cable->bits[lane] = cable->bits[lane] << TRAIN_WORD_BITS | word;
        received->words[lane] = cable->bits[lane] >> delay & TRAIN_WORD_MASK;
        /* The lane stays active until its last bit has arrived. */
        cable->driven[lane] = (cable->driven[lane] << 1 | driven) & (delay > 10 ? 7 : 3);
        if (cable->driven[lane])
            arriving |= train_lane(lane);
    }

    TrainLanes noisy = cable->noisy | (cable->pulse ? train_lane(0) : 0);

    if (cable->failing_rate && sent->rate >= cable->failing_rate)
        noisy |= arriving & cable->connected & ~cable->dead;
    for (TrainLanes rest = noisy; rest;) {
        guint lane = train_take_lane(&rest);

        received->words[lane] = noise(cable->noise_phase, lane);
    }
    if (noisy)
        cable->noise_phase = (cable->noise_phase + 1) % TRAIN_SKP_INTERVAL;
    cable->pulse = FALSE;
    received->driven = (arriving & cable->connected & ~cable->dead) | noisy;
    received->rate = sent->rate;
}
