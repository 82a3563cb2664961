/* One run of a model: simulated time, and the record of what happened. */
#pragma once

#include "link/train/lanes.h"

#include <delcore/training.h>

#define TRAIN_US G_GINT64_CONSTANT(1000)
#define TRAIN_MS (1000 * TRAIN_US)
#define TRAIN_SECOND (1000 * TRAIN_MS)
#define TRAIN_NEVER G_MAXINT64
/* A symbol at 2.5 GT/s. */
#define TRAIN_TICK 4
#define TRAIN_PORTS 2
#define TRAIN_MAX_STEPS 10000

/* A value that a waveform viewer shows, from @time_ns on. */
typedef struct {
    gint64 time_ns;
    DelcoreTrainingPort port;
    const char *name;
    guint bits;
    guint32 value;
} TrainSample;

/* A further result: @text, or @number if that is NULL. */
typedef struct {
    const char *name;
    const char *text;
    gint64 number;
} TrainDetail;

struct DelcoreTraining {
    gint64 now;
    gint64 next_deadline; /* the earliest still ahead that anyone has asked about */
    guint64 ticks;        /* simulated, not skipped */

    GArray *steps, *samples, *details;
    GStringChunk *strings;
    const char *states[TRAIN_PORTS], *logical_states[TRAIN_PORTS];
    const char *setbacks[TRAIN_PORTS]; /* what last kept each port from a link */
    guint failures;                    /* the local port's setbacks since a fault changed */
    gboolean settled;                  /* the run ended because nothing more could happen */
    guint width;
    const char *speed;
    GString *summary;
};

DelcoreTraining *train_run_new(void);

/* The only way in which a model may look at the time: it tells the run how far it can skip. */
static inline gboolean train_reached(DelcoreTraining *run, gint64 deadline)
{
    if (run->now >= deadline)
        return TRUE;
    run->next_deadline = MIN(run->next_deadline, deadline);
    return FALSE;
}

/*
 * Calls @tick for each symbol time until it returns FALSE, @end comes, or nothing can change any
 * more. The @size bytes at @state must hold all that @tick changes: with @skip, once they repeat,
 * whole periods are left out up to the next deadline, which changes no result.
 */
void train_run_loop(DelcoreTraining *run, gint64 end, gboolean skip, gboolean (*tick)(void *state),
                    void *state, gsize size);

/* Text for reasons. It lives as long as @run. */
const char *train_text(DelcoreTraining *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *train_lanes_text(DelcoreTraining *run, TrainLanes lanes); /* "lanes 0-1, 3" */
const char *train_time_text(DelcoreTraining *run, gint64 time_ns);    /* "24 ms" */

/* These keep the strings that they are given, which are constants or come from the above. */
void train_record_state(DelcoreTraining *run, DelcoreTrainingStepKind kind,
                        DelcoreTrainingPort port, const char *to, const char *reason);
void train_record_event(DelcoreTraining *run, DelcoreTrainingPort port, const char *reason);
void train_record_sample(DelcoreTraining *run, DelcoreTrainingPort port, const char *name,
                         guint bits, guint32 value);
void train_record_detail(DelcoreTraining *run, const char *name, const char *text, gint64 number);

/* Keeps @reason and @advice for the summary of a failure, and returns @reason. */
const char *train_setback(DelcoreTraining *run, DelcoreTrainingPort port, const char *reason,
                          const char *advice);

/* Adds to the summary where both ports are, and their last setbacks. */
void train_summarize_failure(DelcoreTraining *run);
