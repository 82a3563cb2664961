#include "libdelcore/driver/job.h"

#include "libdelcore/driver/core.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/sdma.h"
#include "libdelcore/driver/slow.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* How long a core may take to stop before it is told again, by signal. */
#define STOP_PATIENCE_MS 10

static GQueue queue = G_QUEUE_INIT;
static Job *running[MAX_CORES];
static pthread_cond_t job_ended = PTHREAD_COND_INITIALIZER;

static GArray *summarize_profiles(const Job *job)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(DelcoreProfileEntry));

    for (guint core = 0; core < MAX_CORES; core++)
        if (job->profiles[core] && job->status == DELCORE30M_JOB_IDLE)
            delcore_profile_summarize(job->profiles[core], core, entries);
    return entries;
}

static void log_profiles(const Job *job)
{
    g_autoptr(GArray) entries = summarize_profiles(job);

    for (guint i = 0; i < entries->len; i++) {
        const DelcoreProfileEntry *entry = &g_array_index(entries, DelcoreProfileEntry, i);

        delcore_log("core %u: Tag %x: calls = %u, min/max/avg = %u/%u/%u (ns of host time)",
                    entry->core, entry->tag, entry->calls, entry->min_ticks, entry->max_ticks,
                    entry->mean_ticks);
    }
}

static void signal_idle(const Job *job)
{
    send(job->object.watch_fd, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void end(Job *job)
{
    job->status = DELCORE30M_JOB_IDLE;
    job->rc = job->failure     ? DELCORE30M_JOB_ERROR
              : job->cancelled ? DELCORE30M_JOB_CANCELLED
                               : DELCORE30M_JOB_SUCCESS;
    if (job->failure)
        delcore_log("a job failed on %s", job->failure);
    if (job->profiles[0] || job->profiles[1])
        log_profiles(job);
    signal_idle(job);
    pthread_cond_broadcast(&job_ended);
}

/* Starts each job whose cores are idle and not wanted by an earlier one. */
static void schedule(void)
{
    guint32 taken = 0;

    for (guint core = 0; core < MAX_CORES; core++)
        taken |= (running[core] != NULL) << core;
    for (GList *link = queue.head, *next; link; link = next) {
        Job *job = link->data;
        guint32 mask = job->cores->mask, thread = 0;
        gboolean blocked = (mask & taken) != 0;

        next = link->next;
        taken |= mask;
        if (blocked)
            continue;
        g_queue_delete_link(&queue, link);
        job->status = DELCORE30M_JOB_RUNNING;
        job->running_cores = mask;
        for (guint core = 0; core < MAX_CORES; core++) {
            if (mask & 1u << core) {
                running[core] = job;
                delcore_core_start(core, job, thread++);
            }
        }
    }
}

static void stop_cores(const Job *job, gboolean insist)
{
    for (guint core = 0; core < MAX_CORES; core++)
        if (job->running_cores & 1u << core)
            delcore_core_stop(core, insist);
}

void delcore_job_notice_stop(Job *job, guint core, const char *failure)
{
    running[core] = NULL;
    job->running_cores &= ~(1u << core);
    if (failure && !job->failure) {
        job->failure = g_strdup_printf("core %u: %s", core, failure);
        /* The other core may be waiting for this one. */
        stop_cores(job, FALSE);
    }
    if (!job->running_cores)
        end(job);
    schedule();
}

static void cancel(Job *job)
{
    guint serial = job->serial;

    if (job->status == DELCORE30M_JOB_IDLE)
        return;
    job->cancelled = TRUE;
    if (job->status == DELCORE30M_JOB_ENQUEUED) {
        g_queue_remove(&queue, job);
        end(job);
        schedule();
    }
    for (guint round = 0; job->status == DELCORE30M_JOB_RUNNING && job->serial == serial; round++) {
        stop_cores(job, round > 0);
        delcore_lock_wait(&job_ended, STOP_PATIENCE_MS);
    }
}

void delcore_job_forget_runs(void)
{
    for (guint core = 0; core < MAX_CORES; core++)
        if (running[core])
            g_queue_push_tail(&queue, g_steal_pointer(&running[core]));
    for (Job *job; (job = g_queue_pop_head(&queue));) {
        job->status = DELCORE30M_JOB_IDLE;
        job->rc = DELCORE30M_JOB_CANCELLED;
        job->running_cores = 0;
    }
    pthread_cond_init(&job_ended, NULL);
}

static gboolean is_held(const Object *object)
{
    struct pollfd own_end = {.fd = object->watch_fd};

    return poll(&own_end, 1, 0) <= 0;
}

static void release(Object *object)
{
    cancel((Job *)object);
}

static void finalize(Object *object)
{
    Job *job = (Job *)object;

    delcore_sdma_forget_job(job);
    for (guint i = 0; i < job->n_arguments; i++)
        delcore_object_unref(&job->memories[i]->object);
    for (guint core = 0; core < MAX_CORES; core++)
        g_free(job->profiles[core]);
    delcore_object_unref(&job->cores->object);
    g_free(job->failure);
}

const ObjectClass delcore_job_class = {is_held, release, finalize};

static int add_arguments(Job *job, const int *fds, guint count, gboolean outputs)
{
    for (guint i = 0; i < count; i++) {
        Memory *memory = NULL;
        int result = delcore_memory_acquire(fds[i], &memory);

        if (!memory)
            return result;
        job->fds[job->n_arguments] = fds[i];
        job->memories[job->n_arguments] = memory;
        job->arguments[job->n_arguments++] = memory->data;
        if (outputs && !memory->writable)
            return delcore_refuse(EINVAL, "output %u, descriptor %d, is read-only", i, fds[i]);
    }
    return 0;
}

static int create(struct delcore30m_job *request, Resource *cores)
{
    int ends[2];

    if (request->inum > MAX_INPUTS || request->onum > MAX_OUTPUTS)
        return delcore_refuse(EINVAL, "a job has at most 15 inputs and 15 outputs, not %u and %u",
                              request->inum, request->onum);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return delcore_refuse_errno("create a job's descriptor");

    Job *job = delcore_object_new(&delcore_job_class, sizeof *job, ends[0], ends[1]);
    int result = add_arguments(job, request->input, request->inum, FALSE);

    job->n_inputs = request->inum;
    job->cores = delcore_object_ref(&cores->object);
    if (!result)
        result = add_arguments(job, request->output, request->onum, TRUE);
    if (result < 0) {
        close(ends[0]);
        delcore_object_unref(&job->object);
        return result;
    }
    for (guint core = 0; core < MAX_CORES; core++)
        if (request->flags & DELCORE30M_PROFILE && cores->mask & 1u << core)
            job->profiles[core] = g_new0(Profile, 1);
    delcore_slow_prepare(job);
    job->rc = request->rc;
    signal_idle(job);
    fcntl(ends[0], F_SETFD, 0);
    request->fd = ends[0];
    request->status = DELCORE30M_JOB_IDLE;
    return 0;
}

int delcore_job_handle_create(struct delcore30m_job *request)
{
    Resource *cores = delcore_object_find(request->cores_fd, &delcore_resource_class);

    if (!cores || cores->type != DELCORE30M_CORE)
        return delcore_refuse(EBADFD, "cores_fd, %d, is not a resource of cores",
                              request->cores_fd);
    if (cores->loaded != cores->mask)
        return delcore_refuse(EPERM, "core %d has no firmware",
                              g_bit_nth_lsf(cores->mask & ~cores->loaded, -1));

    int result = create(request, cores);

    if (result < 0)
        delcore_report_hazard(delcore_options.strict,
                              "this failed JOB_CREATE leaves a board with a dangling descriptor");
    return result;
}

static int refuse_descriptor(int fd)
{
    return delcore_refuse(EBADFD, "descriptor %d is not a job", fd);
}

int delcore_job_handle_enqueue(const struct delcore30m_job *request)
{
    Job *job = delcore_object_find(request->fd, &delcore_job_class);
    char byte;

    if (!job)
        return refuse_descriptor(request->fd);
    if (job->status != DELCORE30M_JOB_IDLE)
        return delcore_refuse(EBUSY, "the job is already queued or running");

    int result = delcore_core_power_up(job->cores->mask);

    if (result < 0)
        return result;
    recv(request->fd, &byte, 1, MSG_DONTWAIT);
    job->status = DELCORE30M_JOB_ENQUEUED;
    job->serial++;
    job->cancelled = FALSE;
    job->injected_error = delcore_fault_is_due(&delcore_options, FAULT_ERROR);
    job->injected_hang = delcore_fault_is_due(&delcore_options, FAULT_HANG);
    job->injected_wrong = delcore_fault_is_due(&delcore_options, FAULT_WRONG);
    g_clear_pointer(&job->failure, g_free);
    for (guint core = 0; core < MAX_CORES; core++)
        if (job->profiles[core])
            job->profiles[core]->count = job->profiles[core]->overflowed = 0;
    g_queue_push_tail(&queue, job);
    schedule();
    if (job->status == DELCORE30M_JOB_ENQUEUED)
        delcore_report_hazard(delcore_options.strict,
                              "a job was enqueued on a busy core; a board's queue is broken");
    return 0;
}

int delcore_job_handle_status(struct delcore30m_job *request)
{
    const Job *job = delcore_object_find(request->fd, &delcore_job_class);

    if (!job)
        return refuse_descriptor(request->fd);
    request->status = job->status;
    request->rc = job->rc;
    return 0;
}

int delcore_job_handle_cancel(const struct delcore30m_job *request)
{
    Job *job = delcore_object_find(request->fd, &delcore_job_class);

    if (!job)
        return refuse_descriptor(request->fd);
    delcore_object_ref(&job->object);
    cancel(job);
    delcore_object_unref(&job->object);
    return 0;
}

short delcore_job_get_events(const Job *job)
{
    if (job->status != DELCORE30M_JOB_IDLE)
        return 0;
    return job->rc == DELCORE30M_JOB_SUCCESS     ? POLLIN
           : job->rc == DELCORE30M_JOB_CANCELLED ? POLLHUP
                                                 : POLLERR;
}

char *delcore_driver_get_job_message(int job_fd)
{
    delcore_lock();

    const Job *job = delcore_object_find(job_fd, &delcore_job_class);
    char *message = job ? g_strdup(job->failure) : NULL;

    delcore_unlock();
    return message;
}

GArray *delcore_driver_get_job_profile(int job_fd)
{
    delcore_lock();

    const Job *job = delcore_object_find(job_fd, &delcore_job_class);
    GArray *entries = job ? summarize_profiles(job) : NULL;

    delcore_unlock();
    return entries;
}
