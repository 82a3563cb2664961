/* The two DSP cores: a thread each. */
#pragma once

#include "libdelcore/driver/image.h"
#include "libdelcore/driver/job.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct {
    /* First, so that a kernel's calls lead back to its core. */
    _Alignas(64) DelcoreKernelEnv env;
    guint number;

    /* Set under the driver's lock before a run, and constant during it. */
    _Atomic gint64 started_us;
    Job *job;
    guint32 thread_index;
    Options options;
    Program program;
    char *load_failure;

    gboolean powered;
    pthread_t thread;
    pthread_cond_t wake;
    atomic_bool stop;

    /* The core's own thread only. */
    sigjmp_buf exit;
    /* Whether a signal may end the run here: not inside the emulator's code. */
    volatile sig_atomic_t in_kernel;
    gboolean holds_spinlock;
    guint32 debug_instruction;
    /* The channels that this run has sent events to. */
    atomic_uint channels;
    /* Register reads since the core last got anywhere, and INTMIS reads since a transfer ended. */
    guint spins, polls;
    gint64 yielding_since;
    /* For slow=N: the thread's time that has been accounted for, and the sleep that is due. */
    gint64 counted_ns, owed_ns;
} Core;

/* Why a run left its kernel by Core.exit. */
enum {
    CORE_STOPPED = 1,
    CORE_FAILED, /* with a message (log.h) */
};

/* Makes sure that the cores in @mask have threads. */
int delcore_core_power_up(guint32 mask);
void delcore_core_start(guint number, Job *job, guint32 thread_index);
/* Asks the core to stop at its next register access; if @insist, a user's kernel gets a signal. */
void delcore_core_stop(guint number, gboolean insist);
/* In the child of a fork. */
void delcore_core_forget_threads(void);

/* Without the driver's lock. */
const Core *delcore_core_get_other(const Core *core);
guint delcore_core_count_running(void);
