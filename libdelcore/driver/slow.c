#include "libdelcore/driver/slow.h"

#include <sys/mman.h>
#include <time.h>

#define SHORTEST_SLEEP_US 100
#define LONGEST_SLEEP_US 2000
/* A core that has polled this often is waiting, which takes no longer on a slow one. */
#define SPINS_OF_A_WAIT 2

/* Not the wall's time, which would multiply the delays of a busy host. */
static gint64 read_thread_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * (gint64)1000000000 + now.tv_nsec;
}

/* A board has no page faults, so the host's should not be multiplied. */
void delcore_slow_prepare(G_GNUC_UNUSED const Job *job)
{
#ifdef MADV_POPULATE_READ
    for (guint i = 0; delcore_options.slow > 1 && i < job->n_arguments; i++)
        madvise(job->memories[i]->data, job->memories[i]->size, MADV_POPULATE_READ);
#endif
}

void delcore_slow_begin_run(Core *core)
{
    core->owed_ns = 0;
    if (core->options.slow > 1)
        core->counted_ns = read_thread_time_ns();
}

void delcore_slow_catch_up(Core *core)
{
    if (core->options.slow <= 1 || core->holds_spinlock)
        return;
    if (core->spins <= SPINS_OF_A_WAIT)
        core->owed_ns += (read_thread_time_ns() - core->counted_ns) * (core->options.slow - 1);
    while (core->owed_ns / 1000 >= SHORTEST_SLEEP_US && !core->stop) {
        const gint64 start = g_get_monotonic_time();

        g_usleep(MIN(core->owed_ns / 1000, LONGEST_SLEEP_US));
        core->owed_ns -= (g_get_monotonic_time() - start) * 1000;
    }
    core->counted_ns = read_thread_time_ns();
}
