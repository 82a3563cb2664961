/* A request that the driver refuses as busy damages a board's kernel, and no call tells what is
 * free. So users of this library first lock a byte of the device file for each core or channel. */
#include "libdelcore/device/handles.h"

#include <errno.h>
#include <fcntl.h>

static gboolean lock_byte(const DelcoreDevice *device, guint byte, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};

    return fcntl(device->fd, F_OFD_SETLK, &range) == 0;
}

static void unclaim(DelcoreDevice *device, guint32 claims)
{
    pthread_mutex_lock(&device->lock);
    for (guint byte = 0; claims >> byte; byte++)
        if (claims & 1u << byte)
            lock_byte(device, byte, F_UNLCK);
    device->claims &= ~claims;
    pthread_mutex_unlock(&device->lock);
}

/* Locks up to @count of the @total bytes from @first. Only their number matters. */
static guint32 claim(DelcoreDevice *device, guint first, guint total, guint count)
{
    guint32 claims = 0;

    pthread_mutex_lock(&device->lock);
    for (guint byte = first; byte < first + total && count; byte++) {
        if (!(device->claims & 1u << byte) && lock_byte(device, byte, F_WRLCK)) {
            claims |= 1u << byte;
            count--;
        }
    }
    device->claims |= claims;
    pthread_mutex_unlock(&device->lock);
    return claims;
}

static DelcoreResource *request(DelcoreDevice *device, enum delcore30m_resource_type type,
                                guint count, GError **error)
{
    gboolean cores = type == DELCORE30M_CORE;
    const char *noun = cores ? "DSP cores" : "SDMA channels";
    guint total = cores ? MAX_CORES : MAX_SDMA_CHANNELS;

    if (count < 1 || count > total) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "a resource has 1 to %u %s, not %u", total, noun, count);
        return NULL;
    }

    guint32 claims = claim(device, cores ? 0 : MAX_CORES, total, count);
    guint n_free = __builtin_popcount(claims);

    if (n_free < count) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_BUSY, "the %s are busy: %u wanted, %u free",
                    noun, count, n_free);
        unclaim(device, claims);
        return NULL;
    }

    struct delcore30m_resource grant = {.type = type, .num = count};
    int code = delcore_device_call(device, ELCIOC_RESOURCE_REQUEST, &grant);

    if (code) {
        delcore_device_set_error(device, error, code, "cannot have %u of the %s", count, noun);
        unclaim(device, claims);
        return NULL;
    }
    fcntl(grant.fd, F_SETFD, FD_CLOEXEC);

    DelcoreResource *resource = g_atomic_rc_box_new0(DelcoreResource);

    resource->device = delcore_device_ref(device);
    resource->type = type;
    resource->mask = grant.mask;
    resource->claims = claims;
    resource->fd = grant.fd;
    resource->last_job_fd = -1;
    pthread_mutex_init(&resource->lock, NULL);
    return resource;
}

DelcoreResource *delcore_resource_request_cores(DelcoreDevice *device, guint count, GError **error)
{
    return request(device, DELCORE30M_CORE, count, error);
}

DelcoreResource *delcore_resource_request_channels(DelcoreDevice *device, guint count,
                                                   GError **error)
{
    return request(device, DELCORE30M_SDMA, count, error);
}

guint32 delcore_resource_get_mask(const DelcoreResource *resource)
{
    return resource->mask;
}

gboolean delcore_resource_lock_idle(DelcoreResource *cores, GError **error)
{
    pthread_mutex_lock(&cores->lock);

    struct delcore30m_job last = {.fd = cores->last_job_fd};

    if (cores->type != DELCORE30M_CORE || cores->fd < 0)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    cores->fd < 0 ? "the cores have been given back"
                                  : "the resource has channels, not cores");
    else if (last.fd >= 0 && delcore_device_call(cores->device, ELCIOC_JOB_STATUS, &last) == 0 &&
             last.status != DELCORE30M_JOB_IDLE)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_BUSY, "a job is running on the cores");
    else
        return TRUE;
    pthread_mutex_unlock(&cores->lock);
    return FALSE;
}

DelcoreResource *delcore_resource_hold(DelcoreResource *resource)
{
    return g_atomic_rc_box_acquire(resource);
}

static void clear(gpointer data)
{
    DelcoreResource *resource = data;

    pthread_mutex_destroy(&resource->lock);
    delcore_device_unref(resource->device);
}

void delcore_resource_drop(DelcoreResource *resource)
{
    g_atomic_rc_box_release_full(resource, clear);
}

void delcore_resource_free(DelcoreResource *resource)
{
    if (!resource)
        return;
    pthread_mutex_lock(&resource->lock);
    /* The driver would let it run on under the cores' next owner. */
    if (resource->last_job_fd >= 0)
        delcore_device_call(resource->device, ELCIOC_JOB_CANCEL,
                            &(struct delcore30m_job){.fd = resource->last_job_fd});
    resource->device->calls->close(resource->fd);
    resource->fd = -1;
    pthread_mutex_unlock(&resource->lock);
    unclaim(resource->device, resource->claims);
    delcore_resource_drop(resource);
}
