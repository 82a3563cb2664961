#include "libdelcore/device/handles.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/hardware/chain.h"

#include <errno.h>
#include <fcntl.h>

/* A channel may still be ending its last program when the job that used it is over. */
#define BUSY_RETRIES 100
#define BUSY_PAUSE_US 100

struct DelcoreJob {
    DelcoreDevice *device;
    DelcoreResource *cores;
    int fd;
    DelcoreJobFlags flags;
    guint n_buffers;
    guint64 buffer_serials[MAX_INPUTS + MAX_OUTPUTS];
};

static gboolean refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, reason);
    return FALSE;
}

static gboolean add_buffers(DelcoreJob *job, DelcoreBuffer *const *buffers, guint count,
                            gboolean outputs, int *fds, GError **error)
{
    G_STATIC_ASSERT(MAX_INPUTS == MAX_OUTPUTS);
    if (count > MAX_INPUTS)
        return refuse(error, "a job has at most 15 inputs and 15 outputs");
    for (guint i = 0; i < count; i++) {
        if (!buffers[i] || buffers[i]->device->backend != job->device->backend)
            return refuse(error, "a buffer of the job is missing, or from another back end");
        if (outputs && !buffers[i]->writable)
            return refuse(error, "an output of the job is read-only");
        fds[i] = buffers[i]->fd;
        job->buffer_serials[job->n_buffers++] = buffers[i]->serial;
    }
    return TRUE;
}

DelcoreJob *delcore_job_new(DelcoreResource *cores, DelcoreResource *channels,
                            DelcoreBuffer *const *inputs, guint n_inputs,
                            DelcoreBuffer *const *outputs, guint n_outputs, DelcoreJobFlags flags,
                            GError **error)
{
    g_autofree DelcoreJob *job = g_new0(DelcoreJob, 1);
    struct delcore30m_job request = {
        .inum = n_inputs,
        .onum = n_outputs,
        .cores_fd = cores->fd,
        .sdmas_fd = channels ? channels->fd : 0,
        .flags = flags & DELCORE_JOB_PROFILE ? DELCORE30M_PROFILE : 0,
    };

    job->device = cores->device;
    if (!add_buffers(job, inputs, n_inputs, FALSE, request.input, error) ||
        !add_buffers(job, outputs, n_outputs, TRUE, request.output, error))
        return NULL;

    int code = delcore_device_call(job->device, ELCIOC_JOB_CREATE, &request);

    if (code) {
        delcore_device_set_error(job->device, error, code, "cannot create a job%s",
                                 code == EPERM ? " before firmware is loaded" : "");
        return NULL;
    }
    fcntl(request.fd, F_SETFD, FD_CLOEXEC);
    job->cores = delcore_resource_hold(cores);
    job->fd = request.fd;
    job->flags = flags;
    return g_steal_pointer(&job);
}

static gboolean call(DelcoreJob *job, unsigned long request, const char *verb, GError **error)
{
    int code = delcore_device_call(job->device, request, &(struct delcore30m_job){.fd = job->fd});

    if (code)
        delcore_device_set_error(job->device, error, code, "cannot %s the job", verb);
    return !code;
}

gboolean delcore_job_enqueue(DelcoreJob *job, GError **error)
{
    if (!delcore_resource_lock_idle(job->cores, error))
        return FALSE;

    gboolean enqueued = call(job, ELCIOC_JOB_ENQUEUE, "enqueue", error);

    if (enqueued)
        job->cores->last_job_fd = job->fd;
    pthread_mutex_unlock(&job->cores->lock);
    return enqueued;
}

gboolean delcore_job_cancel(DelcoreJob *job, GError **error)
{
    return call(job, ELCIOC_JOB_CANCEL, "cancel", error);
}

static int poll_through_signals(const DelcoreDevice *device, struct pollfd *ends, guint count,
                                gint timeout_ms)
{
    gint64 start = g_get_monotonic_time();
    int left = timeout_ms, n_ready;

    while ((n_ready = device->calls->poll(ends, count, left)) < 0 && errno == EINTR)
        if (timeout_ms >= 0)
            left = MAX(timeout_ms - (g_get_monotonic_time() - start) / 1000, 0);
    return n_ready;
}

gint delcore_job_wait_for_any(DelcoreJob *const *jobs, guint count, gint timeout_ms)
{
    struct pollfd ends[MAX_CORES];

    for (guint i = 0; i < count; i++)
        ends[i] = (struct pollfd){.fd = jobs[i]->fd, .events = POLLIN};
    if (poll_through_signals(jobs[0]->device, ends, count, timeout_ms) > 0)
        for (guint i = 0; i < count; i++)
            if (ends[i].revents)
                return (gint)i;
    return -1;
}

gboolean delcore_job_wait(DelcoreJob *job, gint timeout_ms, GError **error)
{
    struct pollfd end = {.fd = job->fd, .events = POLLIN};
    const int n_ready = poll_through_signals(job->device, &end, 1, timeout_ms);

    if (n_ready < 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "cannot wait for the job: %s",
                    g_strerror(errno));
    } else if (n_ready == 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_TIMEOUT, "the job did not end within %d ms",
                    timeout_ms);
    } else if (end.revents & POLLHUP) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_CANCELLED, "the job was cancelled");
    } else if (end.revents != POLLIN) {
        g_autofree char *cause = delcore_driver_get_job_message(job->fd);

        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_JOB, "the job failed on %s",
                    cause ? cause : "the DSP");
    } else {
        return TRUE;
    }
    return FALSE;
}

GArray *delcore_job_get_profile(DelcoreJob *job, GError **error)
{
    if (!(job->flags & DELCORE_JOB_PROFILE)) {
        refuse(error, "the job was made without DELCORE_JOB_PROFILE");
        return NULL;
    }
    if (job->device->backend == DELCORE_BACKEND_DSP) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED,
                    "the driver writes profiles only to the kernel's log: dmesg | grep Tag");
        return NULL;
    }
    return delcore_driver_get_job_profile(job->fd);
}

void delcore_job_free(DelcoreJob *job)
{
    if (!job)
        return;
    pthread_mutex_lock(&job->cores->lock);
    if (job->cores->last_job_fd == job->fd) {
        /* Closing would cancel it too, unless a forked child has a copy of the descriptor. */
        if (!delcore_job_wait(job, 0, NULL))
            delcore_job_cancel(job, NULL);
        job->cores->last_job_fd = -1;
    }
    pthread_mutex_unlock(&job->cores->lock);
    job->device->calls->close(job->fd);
    delcore_resource_drop(job->cores);
    g_free(job);
}

static gboolean has_buffer(const DelcoreJob *job, const DelcoreBuffer *buffer)
{
    for (guint i = 0; buffer && i < job->n_buffers; i++)
        if (job->buffer_serials[i] == buffer->serial)
            return TRUE;
    return FALSE;
}

/* A board's driver checks almost nothing, and a bad chain corrupts memory or hangs it. */
static gboolean check_descriptors(const DelcoreChain *chain, struct sdma_channel channel,
                                  GError **error)
{
    const ChainSource source = {
        .descriptors = delcore_buffer_map(chain->descriptors, error),
        .descriptors_size = chain->descriptors->size,
        .channel = channel,
        .external.size = chain->external->size,
        .internal = {{.size = chain->internal[0]->size}, {.size = chain->internal[1]->size}},
        .code.size = chain->code->size,
        .relative_links = chain->code->device->backend == DELCORE_BACKEND_EMULATOR &&
                          delcore_driver_follows_manual(),
    };

    if (!source.descriptors)
        return FALSE;

    g_autofree char *mistake = delcore_chain_compile(&source);

    if (!mistake)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "cannot set up SDMA channel %u: %s",
                channel.num, mistake);
    return FALSE;
}

gboolean delcore_job_setup_chain(DelcoreJob *job, const DelcoreChain *chain, GError **error)
{
    if (!has_buffer(job, chain->external) || !has_buffer(job, chain->internal[0]) ||
        !has_buffer(job, chain->internal[1]) || !has_buffer(job, chain->descriptors) ||
        !has_buffer(job, chain->code))
        return refuse(error, "a buffer of the chain is not among the job's inputs and outputs");
    if (chain->core >= MAX_CORES || !(job->cores->mask & 1u << chain->core))
        return refuse(error, "the chain's core is not one of the job's");

    struct delcore30m_dmachain request = {
        .codebuf = chain->code->fd,
        .core = chain->core,
        .external = chain->external->fd,
        .internal = {chain->internal[0]->fd, chain->internal[1]->fd},
        .chain = chain->descriptors->fd,
        .job = job->fd,
        .channel = {chain->direction == DELCORE_CHAIN_INPUT ? SDMA_CHANNEL_INPUT
                                                            : SDMA_CHANNEL_OUTPUT,
                    chain->channel},
    };

    if (!check_descriptors(chain, request.channel, error))
        return FALSE;

    int code = delcore_device_call(job->device, ELCIOC_DMACHAIN_SETUP, &request);

    for (guint retry = 0; code == EBUSY && retry < BUSY_RETRIES; retry++) {
        if (retry)
            g_usleep(BUSY_PAUSE_US);
        code = delcore_device_call(job->device, ELCIOC_DMACHAIN_SETUP, &request);
    }
    if (code)
        delcore_device_set_error(job->device, error, code, "cannot set up SDMA channel %u",
                                 chain->channel);
    return !code;
}
