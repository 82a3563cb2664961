/* Jobs, kept for each set of buffers. Creating one maps its buffers, which pools make needless. */
#pragma once

#include <delcore/job.h>

#define DELCORE_JOB_MAX_BUFFERS 15

/* Zero it before filling it in: keys are compared as bytes. */
typedef struct {
    DelcoreResource *core;
    DelcoreResource *channels;
    guint n_inputs, n_outputs;
    DelcoreBuffer *inputs[DELCORE_JOB_MAX_BUFFERS];
    DelcoreBuffer *outputs[DELCORE_JOB_MAX_BUFFERS];
} DelcoreJobKey;

/* The job lives until one of its buffers dies, or the holder of its core asks for another. */
DelcoreJob *delcore_job_cache_get(const DelcoreJobKey *key, GError **error);

void delcore_job_cache_drop_core(const DelcoreResource *core);
