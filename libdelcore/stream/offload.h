/* The dsp and emulator back ends: runs a pass as jobs, copying what SDMA cannot reach. */
#pragma once

#include "libdelcore/stream/plan.h"

typedef struct DelcoreOffload DelcoreOffload;

/* @observer hears of every job that succeeds, and every copy. */
DelcoreOffload *delcore_offload_new(DelcoreBackend backend, const DelcoreStreamConfig *config,
                                    DelcoreObserver observer, gpointer data, GError **error);
void delcore_offload_free(DelcoreOffload *offload);

DelcoreDevice *delcore_offload_get_device(const DelcoreOffload *offload);

/* The image of a built-in kernel, which @offload keeps. */
const DelcoreFirmware *delcore_offload_get_firmware(DelcoreOffload *offload, const char *name,
                                                    GError **error);

/* No job is running when this returns, whatever the result. */
gboolean delcore_offload_run(DelcoreOffload *offload, const DelcorePass *pass,
                             const DelcorePlan *plan, const DelcoreFrame *const *frames,
                             GError **error);

static inline gint64 delcore_now_ns(void)
{
    return g_get_monotonic_time() * 1000;
}
