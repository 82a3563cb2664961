/* poll over any mixture of the driver's descriptors and others. */
#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/job.h"

#define NS_PER_SECOND G_GINT64_CONSTANT(1000000000)

/* Sets what the system is to wait for. Returns whether a job has something to report already. */
static gboolean translate_requests(struct pollfd *fds, struct pollfd *waits, nfds_t count)
{
    gboolean ready = FALSE;

    delcore_lock();
    for (nfds_t i = 0; i < count; i++) {
        const Object *object = delcore_object_find(fds[i].fd, NULL);

        waits[i] = fds[i];
        fds[i].revents = 0;
        if (!object || !object->open)
            continue;
        waits[i].fd = -1;
        if (object->class != &delcore_job_class)
            continue;

        short events = delcore_job_get_events((const Job *)object);

        if (!events)
            waits[i] = (struct pollfd){fds[i].fd, POLLIN, 0};
        fds[i].revents = events & (fds[i].events | POLLERR | POLLHUP);
        ready |= fds[i].revents != 0;
    }
    delcore_unlock();
    return ready;
}

static int merge_results(struct pollfd *fds, const struct pollfd *waits, nfds_t count)
{
    int n_ready = 0;

    delcore_lock();
    for (nfds_t i = 0; i < count; i++) {
        if (waits[i].revents) {
            const Job *job = delcore_object_find(fds[i].fd, &delcore_job_class);

            fds[i].revents = job ? delcore_job_get_events(job) & (fds[i].events | POLLERR | POLLHUP)
                                 : waits[i].revents;
        }
        n_ready += fds[i].revents != 0;
    }
    delcore_unlock();
    return n_ready;
}

int delcore_driver_ppoll(struct pollfd *fds, nfds_t count, gint64 timeout_ns,
                         const sigset_t *signals)
{
    g_autofree struct pollfd *waits = g_new(struct pollfd, count);
    gint64 start = g_get_monotonic_time();

    for (gint64 left = timeout_ns;;) {
        if (translate_requests(fds, waits, count))
            left = 0;

        struct timespec timeout = {left / NS_PER_SECOND, left % NS_PER_SECOND};
        int woken = ppoll(waits, count, left < 0 ? NULL : &timeout, signals);

        if (woken < 0)
            return -1;

        int n_ready = merge_results(fds, waits, count);

        if (n_ready || !woken || !left)
            return n_ready;
        /* A job ended in a way that was not asked about, or was enqueued again. */
        if (timeout_ns >= 0)
            left = MAX(timeout_ns - (g_get_monotonic_time() - start) * 1000, 0);
    }
}

int delcore_driver_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    return delcore_driver_ppoll(fds, count, timeout_ms * G_GINT64_CONSTANT(1000000), NULL);
}
