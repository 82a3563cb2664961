#include "libdelcore/driver/core.h"

#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/pl330.h"
#include "libdelcore/driver/registers.h"
#include "libdelcore/driver/slow.h"

#include <errno.h>
#include <sched.h>

#define STOP_SIGNAL (SIGRTMIN + 6)
#define LINGER_US 200

static Core cores[MAX_CORES];
static atomic_uint n_running;
static _Thread_local Core *this_core;

static void handle_stop_signal(G_GNUC_UNUSED int number)
{
    Core *core = this_core;

    if (core && core->in_kernel && core->stop)
        siglongjmp(core->exit, CORE_STOPPED);
}

/* fault=wrong, for a job that has not had it through SDMA. */
static void spoil_first_output(const Job *job)
{
    if (job->n_inputs < job->n_arguments)
        *(guint8 *)job->arguments[job->n_inputs] ^= WRONG_BITS;
}

static int call_kernel(Core *core)
{
    if (core->load_failure)
        return delcore_refuse(ENOEXEC, "%s", core->load_failure);
    if (core->options.vpu)
        return delcore_refuse(EBUSY, "the VPU is using XYRAM; it cannot run with the DSP");
    if (core->job->injected_error)
        return delcore_refuse(EIO, "fault=error was injected");
    while (core->job->injected_hang && !core->stop)
        g_usleep(500);
    if (core->stop)
        siglongjmp(core->exit, CORE_STOPPED);

    delcore_slow_begin_run(core);
    core->in_kernel = TRUE;
    gint32 result = core->program.entry(&core->env, core->thread_index, core->job->arguments);
    core->in_kernel = FALSE;
    delcore_slow_catch_up(core);
    if (core->job->injected_wrong && !core->channels && core->thread_index == 0)
        spoil_first_output(core->job);

    return result ? delcore_refuse(EIO, "the kernel returned %d", result)
                  : delcore_registers_check_return(core);
}

/* FALSE, with a message, if the run failed. */
static gboolean run(Core *core)
{
    switch (sigsetjmp(core->exit, 0)) {
    case 0:
        return call_kernel(core) == 0;
    case CORE_STOPPED:
        return TRUE;
    default:
        return FALSE;
    }
}

/* With the lock. Waking a thread takes as long as a small job, so while jobs follow one another at
 * once the thread stays awake between them. Returns whether this one did. */
static gboolean await_job(Core *core, gboolean lingers)
{
    const gint64 end = g_get_monotonic_time() + LINGER_US;

    if (lingers && !core->job) {
        const gint64 last_start = core->started_us;

        delcore_unlock();
        while (core->started_us == last_start && g_get_monotonic_time() < end)
            sched_yield();
        delcore_lock();
    }
    while (!core->job)
        delcore_lock_wait(&core->wake, -1);
    return core->started_us < end;
}

static void *serve(void *data)
{
    Core *core = this_core = data;

    delcore_lock();
    for (gboolean lingers = FALSE;;) {
        lingers = await_job(core, lingers);
        delcore_unlock();

        g_autofree char *failure = run(core) ? NULL : g_strdup(delcore_driver_get_message());

        core->in_kernel = FALSE;
        delcore_registers_end_run(core);
        delcore_lock();
        n_running--;
        delcore_job_notice_stop(g_steal_pointer(&core->job), core->number, failure);
    }
    return NULL;
}

static int start_thread(Core *core)
{
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    sigset_t blocked, previous;

    /* The program's signals are for the program's threads. */
    sigfillset(&blocked);
    sigdelset(&blocked, STOP_SIGNAL);
    for (gsize i = 0; i < G_N_ELEMENTS(own_signals); i++)
        sigdelset(&blocked, own_signals[i]);
    pthread_cond_init(&core->wake, NULL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);

    int code = pthread_create(&core->thread, NULL, serve, core);

    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (code)
        return delcore_refuse(ENOMEM, "cannot start a core's thread: %s", g_strerror(code));
    pthread_setname_np(core->thread, core->number ? "delcore-dsp1" : "delcore-dsp0");
    pthread_detach(core->thread);
    return 0;
}

int delcore_core_power_up(guint32 mask)
{
    for (guint number = 0; number < MAX_CORES; number++) {
        Core *core = &cores[number];

        if (!(mask & 1u << number) || core->powered)
            continue;
        core->number = number;
        core->env = delcore_registers_env;

        int result = start_thread(core);

        if (result < 0)
            return result;
        core->powered = TRUE;
    }
    return 0;
}

void delcore_core_start(guint number, Job *job, guint32 thread_index)
{
    Core *core = &cores[number];
    const guint8 *pram = delcore_resource_get_pram(job->cores, number);

    g_clear_pointer(&core->load_failure, g_free);
    if (delcore_program_load(&core->program, pram, DELCORE_PRAM_SIZE) < 0)
        core->load_failure = g_strdup(delcore_driver_get_message());
    core->env.rows = delcore_program_get_rows(&core->program);
    core->job = job;
    core->thread_index = thread_index;
    core->options = delcore_options;
    core->stop = FALSE;
    core->started_us = g_get_monotonic_time();
    n_running++;
    pthread_cond_signal(&core->wake);
}

void delcore_core_stop(guint number, gboolean insist)
{
    Core *core = &cores[number];

    core->stop = TRUE;
    if (insist && core->program.shared_object) {
        /* The handler leaves by a jump, so the signal must not be blocked while it runs. */
        struct sigaction action = {.sa_handler = handle_stop_signal,
                                   .sa_flags = SA_NODEFER | SA_RESTART};

        sigaction(STOP_SIGNAL, &action, NULL);
        pthread_kill(core->thread, STOP_SIGNAL);
    }
}

void delcore_core_forget_threads(void)
{
    for (guint number = 0; number < MAX_CORES; number++) {
        cores[number].powered = FALSE;
        cores[number].job = NULL;
    }
    n_running = 0;
}

const Core *delcore_core_get_other(const Core *core)
{
    return &cores[!core->number];
}

guint delcore_core_count_running(void)
{
    return n_running;
}
