#include "libdelcore/device/handles.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/hardware/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* <linux/dma-buf.h> is newer than the board's kernel. */
#define DMA_BUF_SYNC _IOW('b', 0, guint64)
#define DMA_BUF_SYNC_READ_WRITE 3u
#define DMA_BUF_SYNC_END 4u

static DelcoreBuffer *wrap(DelcoreDevice *device, int fd, gsize size)
{
    static _Atomic guint64 next_serial;
    DelcoreBuffer *buffer = g_atomic_rc_box_new0(DelcoreBuffer);

    buffer->device = delcore_device_ref(device);
    buffer->serial = next_serial++;
    buffer->fd = fd;
    buffer->size = size;
    buffer->dmabuf = !device->emulated || delcore_fd_is_dmabuf(fd);
    buffer->writable = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY &&
                       (buffer->dmabuf || !(fcntl(fd, F_GET_SEALS) & F_SEAL_WRITE));
    return buffer;
}

static DelcoreBuffer *allocate(DelcoreDevice *device, DelcoreMemoryType type, guint core,
                               gsize size, GError **error)
{
    gboolean xyram = type == DELCORE_MEMORY_XYRAM;
    struct delcore30m_buffer request = {
        .type = xyram ? DELCORE30M_MEMORY_XYRAM : DELCORE30M_MEMORY_SYSTEM,
        .core_num = xyram ? core : 0,
        .size = size,
    };

    if (xyram && core >= delcore_device_get_n_cores(device)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "there is no core %u", core);
        return NULL;
    }

    int code = delcore_device_call(device, ELCIOC_BUF_ALLOC, &request);

    if (code) {
        delcore_device_set_error(device, error, code,
                                 "cannot allocate %" G_GSIZE_FORMAT " bytes of %s", size,
                                 xyram ? "XYRAM" : "contiguous memory");
        return NULL;
    }
    fcntl(request.fd, F_SETFD, FD_CLOEXEC);

    DelcoreBuffer *buffer = wrap(device, request.fd, request.size);

    /* Whatever mode the driver gave the descriptor. */
    buffer->writable = TRUE;
    return buffer;
}

/* So that no allocation fails for a reserve that is only being tried. */
G_LOCK_DEFINE_STATIC(allocation);

DelcoreBuffer *delcore_buffer_new(DelcoreDevice *device, DelcoreMemoryType type, guint core,
                                  gsize size, GError **error)
{
    G_LOCK(allocation);

    DelcoreBuffer *buffer = allocate(device, type, core, size, error);

    G_UNLOCK(allocation);
    return buffer;
}

DelcoreBuffer *delcore_buffer_new_leaving(DelcoreDevice *device, gsize size, gsize reserve,
                                          GError **error)
{
    G_LOCK(allocation);

    DelcoreBuffer *trial =
        reserve ? allocate(device, DELCORE_MEMORY_SYSTEM, 0, reserve, error) : NULL;
    DelcoreBuffer *buffer =
        trial || !reserve ? allocate(device, DELCORE_MEMORY_SYSTEM, 0, size, error) : NULL;

    if (reserve && !trial)
        g_prefix_error(error,
                       "a buffer of %" G_GSIZE_FORMAT " bytes would leave jobs no room: ", size);
    delcore_buffer_unref(trial);
    G_UNLOCK(allocation);
    return buffer;
}

DelcoreBuffer *delcore_buffer_import(DelcoreDevice *device, int fd, GError **error)
{
    gsize size = 0;
    const char *problem = delcore_foreign_inspect(fd, device->emulated, &size);
    int copy = -1;

    if (!problem && device->backend == DELCORE_BACKEND_EMULATOR && !delcore_driver_admit_import())
        problem = "fault=import was injected";
    if (!problem) {
        copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        problem = copy < 0 ? g_strerror(errno) : NULL;
    }
    if (problem) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_IMPORT, "cannot import descriptor %d: %s",
                    fd, problem);
        return NULL;
    }
    return wrap(device, copy, size);
}

DelcoreBuffer *delcore_buffer_ref(DelcoreBuffer *buffer)
{
    return g_atomic_rc_box_acquire(buffer);
}

static void clear(gpointer data)
{
    DelcoreBuffer *buffer = data;
    void (*notify)(DelcoreBuffer *) = buffer->death_notify;

    if (notify)
        notify(buffer);
    if (buffer->data)
        munmap(buffer->data, buffer->size);
    buffer->device->calls->close(buffer->fd);
    delcore_device_unref(buffer->device);
}

void delcore_buffer_unref(DelcoreBuffer *buffer)
{
    if (buffer)
        g_atomic_rc_box_release_full(buffer, clear);
}

void delcore_buffer_set_death_notify(DelcoreBuffer *buffer, void (*notify)(DelcoreBuffer *buffer))
{
    buffer->death_notify = notify;
}

DelcoreDevice *delcore_buffer_get_device(const DelcoreBuffer *buffer)
{
    return buffer->device;
}

int delcore_buffer_get_fd(const DelcoreBuffer *buffer)
{
    return buffer->fd;
}

gsize delcore_buffer_get_size(const DelcoreBuffer *buffer)
{
    return buffer->size;
}

gboolean delcore_buffer_is_dmabuf(const DelcoreBuffer *buffer)
{
    return buffer->dmabuf;
}

void *delcore_buffer_map(DelcoreBuffer *buffer, GError **error)
{
    void *mapped = buffer->data;

    if (mapped)
        return mapped;

    void *data = buffer->device->calls->mmap(NULL, buffer->size,
                                             PROT_READ | (buffer->writable ? PROT_WRITE : 0),
                                             MAP_SHARED, buffer->fd, 0);

    if (data == MAP_FAILED) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED,
                    "cannot map a buffer of %" G_GSIZE_FORMAT " bytes: %s", buffer->size,
                    g_strerror(errno));
        return NULL;
    }
    if (atomic_compare_exchange_strong(&buffer->data, &mapped, data))
        return data;
    munmap(data, buffer->size);
    return mapped;
}

static void synchronize(const DelcoreBuffer *buffer, guint64 flags)
{
    while (buffer->dmabuf && buffer->device->calls->ioctl(buffer->fd, DMA_BUF_SYNC, &flags) != 0 &&
           (errno == EINTR || errno == EAGAIN))
        continue;
}

void delcore_buffer_begin_access(DelcoreBuffer *buffer)
{
    synchronize(buffer, DMA_BUF_SYNC_READ_WRITE);
}

void delcore_buffer_end_access(DelcoreBuffer *buffer)
{
    synchronize(buffer, DMA_BUF_SYNC_READ_WRITE | DMA_BUF_SYNC_END);
}
