/* The cpu back end: threads that run a plan's tiles straight on the frames. */
#pragma once

#include "libdelcore/stream/plan.h"

typedef struct DelcoreWorkers DelcoreWorkers;

/* @n_threads counts the caller's own. The others start when a frame is large enough for them. */
DelcoreWorkers *delcore_workers_new(guint n_threads);
void delcore_workers_free(DelcoreWorkers *workers);

/* @frames has a mapped frame for each port. */
void delcore_workers_run(DelcoreWorkers *workers, const DelcorePass *pass, const DelcorePlan *plan,
                         const DelcoreFrame *frames);
