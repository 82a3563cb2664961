#include "libdelcore/stream/choice.h"

/* Late frames, less those on time, that show the DSP to miss the rate. */
#define MOST_LATENESS 6
/* The first frame on the CPU also starts threads and fills caches. */
#define FRAMES_TO_TIME 2
/* Settings that keep changing are proven on a few frames, and then on one in so many. */
#define PROOFS_IN_A_BURST 4
#define FRAMES_PER_PROOF 64
#define MOST_REMEMBERED 1024

/* Operations that have left the DSP. One that leaves may make room for the rest. */
static guint departures;

DelcoreChoice *delcore_choice_new(void)
{
    DelcoreChoice *choice = g_new0(DelcoreChoice, 1);

    choice->proven = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    choice->proof_credit = PROOFS_IN_A_BURST * FRAMES_PER_PROOF;
    choice->departures_seen = g_atomic_int_get(&departures);
    return choice;
}

void delcore_choice_free(DelcoreChoice *choice)
{
    g_hash_table_unref(choice->proven);
    g_free(choice);
}

gboolean delcore_choice_prefers_dsp(gint64 dsp_ns, gint64 cpu_ns, gint64 interval_ns)
{
    return dsp_ns <= interval_ns || dsp_ns <= cpu_ns;
}

gboolean delcore_choice_wants_proof(DelcoreChoice *choice, guint64 code, guint64 settings)
{
    if (choice->state != DELCORE_CHOICE_DSP && !choice->is_proving)
        return FALSE;
    if (g_hash_table_contains(choice->proven, &settings))
        return FALSE;
    if (choice->proof_credit < FRAMES_PER_PROOF && g_hash_table_contains(choice->proven, &code))
        return FALSE;
    choice->is_proving = TRUE;
    return TRUE;
}

static void remember(DelcoreChoice *choice, guint64 fingerprint)
{
    guint64 *copy = g_new(guint64, 1);

    *copy = fingerprint;
    g_hash_table_add(choice->proven, copy);
}

static void start_timing_cpu(DelcoreChoice *choice)
{
    choice->state = DELCORE_CHOICE_TIMING_CPU;
    choice->lateness = choice->n_timed = 0;
}

void delcore_choice_add_proof(DelcoreChoice *choice, guint64 code, guint64 settings,
                              gint64 frame_ns, gint64 interval_ns)
{
    if (g_hash_table_size(choice->proven) >= MOST_REMEMBERED)
        g_hash_table_remove_all(choice->proven);
    remember(choice, code);
    remember(choice, settings);
    /* An estimate that is near the limit is left for whole frames to settle. */
    if (!delcore_choice_prefers_dsp(frame_ns, choice->cpu_ns, interval_ns + interval_ns / 2)) {
        choice->dsp_ns = choice->shared_dsp_ns = frame_ns;
        start_timing_cpu(choice);
    }
}

/* The figures are the best of the late frames, so that one pause of the host decides nothing. */
static void watch_dsp(DelcoreChoice *choice, const DelcoreFrameTimes *times)
{
    const gint64 shared_ns = times->own_ns + times->others_ns;
    const guint seen = g_atomic_int_get(&departures);

    if (seen != choice->departures_seen)
        choice->lateness = 0;
    choice->departures_seen = seen;
    if (shared_ns <= times->interval_ns || times->own_ns <= choice->cpu_ns) {
        choice->lateness -= choice->lateness > 0;
        return;
    }
    if (choice->lateness++ == 0 || shared_ns < choice->shared_dsp_ns) {
        choice->dsp_ns = times->own_ns;
        choice->shared_dsp_ns = shared_ns;
    }
    if (choice->lateness == MOST_LATENESS) {
        start_timing_cpu(choice);
        g_atomic_int_inc(&departures);
    }
}

static gboolean time_cpu(DelcoreChoice *choice, const DelcoreFrameTimes *times)
{
    choice->cpu_ns = choice->n_timed++ ? MIN(choice->cpu_ns, times->own_ns) : times->own_ns;
    if (choice->cpu_ns < choice->dsp_ns)
        choice->state = DELCORE_CHOICE_CPU;
    else if (choice->n_timed == FRAMES_TO_TIME)
        choice->state = DELCORE_CHOICE_DSP;
    return choice->state != DELCORE_CHOICE_TIMING_CPU;
}

gboolean delcore_choice_end_frame(DelcoreChoice *choice, const DelcoreFrameTimes *times)
{
    if (choice->is_proving)
        choice->proof_credit -= MIN(choice->proof_credit, FRAMES_PER_PROOF);
    else
        choice->proof_credit += choice->proof_credit < PROOFS_IN_A_BURST * FRAMES_PER_PROOF;
    choice->is_proving = FALSE;

    if (choice->state == DELCORE_CHOICE_TIMING_CPU)
        return !times->used_dsp && time_cpu(choice, times);
    if (choice->state == DELCORE_CHOICE_DSP && times->used_dsp)
        watch_dsp(choice, times);
    /* The frame rate has fallen to where the DSP holds it with ease. */
    if (choice->state == DELCORE_CHOICE_CPU && 4 * choice->shared_dsp_ns < times->interval_ns)
        choice->state = DELCORE_CHOICE_DSP;
    return FALSE;
}
