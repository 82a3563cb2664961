/* Where `auto` runs one operation on a board. It is told times and reads no clock itself. */
#pragma once

#include <glib.h>

/* For a stream that has not been told its own. */
#define DELCORE_DEFAULT_INTERVAL_NS (1000000000 / 30)

typedef enum {
    DELCORE_CHOICE_DSP,
    DELCORE_CHOICE_TIMING_CPU,
    DELCORE_CHOICE_CPU,
} DelcoreChoiceState;

typedef struct {
    DelcoreChoiceState state;
    /* Of a frame: on the DSP; there, with the thread's other operations; on the CPU, or 0. */
    gint64 dsp_ns, shared_dsp_ns, cpu_ns;
    guint lateness, n_timed;
    guint departures_seen;

    GHashTable *proven; /* fingerprints */
    guint proof_credit; /* in frames */
    gboolean is_proving;
} DelcoreChoice;

DelcoreChoice *delcore_choice_new(void);
void delcore_choice_free(DelcoreChoice *choice);

/* The rule: the DSP if it holds the frame rate, since that frees the CPU, and else the faster. */
gboolean delcore_choice_prefers_dsp(gint64 dsp_ns, gint64 cpu_ns, gint64 interval_ns);

/* Whether a pass must be proven before it runs on the DSP. @code stands for what it does, and
 * @settings for all that it does it with. */
gboolean delcore_choice_wants_proof(DelcoreChoice *choice, guint64 code, guint64 settings);
/* @frame_ns is what the frame's passes so far, this one too, take on the DSP. */
void delcore_choice_add_proof(DelcoreChoice *choice, guint64 code, guint64 settings,
                              gint64 frame_ns, gint64 interval_ns);

typedef struct {
    gint64 own_ns;    /* waiting for cores included, proofs not */
    gint64 others_ns; /* that this thread has spent on other jobs since the last frame */
    gint64 interval_ns;
    gboolean used_dsp;
} DelcoreFrameTimes;

/* Returns whether the DSP has just been weighed against the CPU, since it misses the frame rate. */
gboolean delcore_choice_end_frame(DelcoreChoice *choice, const DelcoreFrameTimes *times);
