/* Runs of firmware on buffers, and the SDMA chains that feed them. */
#ifndef DELCORE_JOB_H
#define DELCORE_JOB_H

#include <delcore/buffer.h>
#include <delcore/profile.h>
#include <delcore/resource.h>

G_BEGIN_DECLS

/** Options of a job. */
typedef enum {
    DELCORE_JOB_NONE = 0,
    DELCORE_JOB_PROFILE = 1, /**< collect the kernel's profile tags */
} DelcoreJobFlags;

/** Cores and a list of buffers, to be run any number of times with the cores' firmware. */
typedef struct DelcoreJob DelcoreJob;

/**
 * Makes a job for all of @cores, which need firmware, with up to 15 inputs and 15 outputs.
 * @channels may be NULL. The job keeps the buffers' memory alive, but not their handles.
 */
DELCORE_API DelcoreJob *delcore_job_new(DelcoreResource *cores, DelcoreResource *channels,
                                        DelcoreBuffer *const *inputs, guint n_inputs,
                                        DelcoreBuffer *const *outputs, guint n_outputs,
                                        DelcoreJobFlags flags, GError **error);

/** Starts the job. DELCORE_ERROR_BUSY while a job runs on its cores: a board cannot queue. */
DELCORE_API gboolean delcore_job_enqueue(DelcoreJob *job, GError **error);

/**
 * Waits for the job's end, for ever if @timeout_ms is -1; 0 just asks. Fails with
 * DELCORE_ERROR_JOB, DELCORE_ERROR_CANCELLED, or DELCORE_ERROR_TIMEOUT if it is still running.
 */
DELCORE_API gboolean delcore_job_wait(DelcoreJob *job, gint timeout_ms, GError **error);

/** Stops the job's cores. Its channels stay busy until their resource is freed. */
DELCORE_API gboolean delcore_job_cancel(DelcoreJob *job, GError **error);

/**
 * Returns the DelcoreProfileEntry array of the last run of a DELCORE_JOB_PROFILE job. Fails on
 * DSP, whose driver writes the figures only to the kernel's log.
 */
DELCORE_API GArray *delcore_job_get_profile(DelcoreJob *job, GError **error);

/** Frees @job, cancelling it if it runs. Accepts NULL. */
DELCORE_API void delcore_job_free(DelcoreJob *job);

/** Which way a chain moves data. */
typedef enum {
    DELCORE_CHAIN_INPUT,  /**< from system memory to XYRAM */
    DELCORE_CHAIN_OUTPUT, /**< from XYRAM to system memory */
} DelcoreChainDirection;

/** An SDMA channel's work for one run. All five buffers must be inputs or outputs of the job. */
typedef struct {
    guint core;
    guint channel;
    DelcoreChainDirection direction;
    DelcoreBuffer *external;
    DelcoreBuffer *internal[2]; /**< used in turn; they may be one buffer */
    DelcoreBuffer *descriptors; /**< holds struct sdma_descriptor, of <linux/delcore30m.h> */
    DelcoreBuffer *code;        /**< receives the channel's program: 60 bytes a descriptor */
} DelcoreChain;

/** Checks the chain and starts its channel. It runs once, so set it up before each enqueue. */
DELCORE_API gboolean delcore_job_setup_chain(DelcoreJob *job, const DelcoreChain *chain,
                                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreJob, delcore_job_free)

G_END_DECLS

#endif
