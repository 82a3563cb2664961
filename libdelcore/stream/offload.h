/* The dsp and emulator back ends: runs a pass as jobs, copying what SDMA cannot reach. */
#pragma once

#include "libdelcore/stream/plan.h"

typedef struct DelcoreOffload DelcoreOffload;

/* @observer hears of every job that succeeds, and every copy. */
DelcoreOffload *delcore_offload_new(DelcoreBackend backend, const DelcoreStreamConfig *config,
                                    DelcoreObserver observer, gpointer data, GError **error);
void delcore_offload_free(DelcoreOffload *offload);

DelcoreDevice *delcore_offload_get_device(const DelcoreOffload *offload);

/* Fails unless some built-in kernel has an image. */
gboolean delcore_offload_check_firmware(DelcoreOffload *offload, GError **error);

/* No job is running when this returns, whatever the result. *@busy_ns, if asked for, is the time
 * from getting the cores to giving the last back. */
gboolean delcore_offload_run(DelcoreOffload *offload, const DelcorePass *pass, DelcorePlan *plan,
                             const DelcoreFrame *const *frames, gint64 *busy_ns, GError **error);

/* How long this thread has waited for cores and jobs, in all its streams. */
gint64 delcore_offload_get_thread_time(void);

static inline gint64 delcore_now_ns(void)
{
    return g_get_monotonic_time() * 1000;
}
