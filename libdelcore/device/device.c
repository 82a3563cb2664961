#include "libdelcore/debug.h"
#include "libdelcore/device/handles.h"
#include "libdelcore/driver/dmabuf.h"
#include "libdelcore/driver/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static const char *explain(const DelcoreDevice *device, int code)
{
    return device->backend == DELCORE_BACKEND_EMULATOR ? delcore_driver_get_message()
                                                       : g_strerror(code);
}

int delcore_device_call(const DelcoreDevice *device, unsigned long request, void *argument)
{
    int result = device->calls->ioctl(device->fd, request, argument);

    /* The driver answers +1 when it cannot map a buffer. */
    return result == 0 ? 0 : result > 0 ? ENOMEM : errno;
}

void delcore_device_set_error(const DelcoreDevice *device, GError **error, int code,
                              const char *format, ...)
{
    DelcoreError kind = DELCORE_ERROR_FAILED;
    va_list args;

    if (code == ENOMEM)
        kind = DELCORE_ERROR_NO_MEMORY;
    else if (code == EBUSY)
        kind = DELCORE_ERROR_BUSY;
    else if (code == EPERM)
        kind = DELCORE_ERROR_FIRMWARE;
    else if (code == EINVAL || code == EFAULT || code == EBADF || code == EBADFD)
        kind = DELCORE_ERROR_INVALID;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    delcore_debug("device", "%s: %s", what, explain(device, code));
    g_set_error(error, DELCORE_ERROR, kind, "%s: %s", what, explain(device, code));
}

static void set_open_error(const DelcoreDevice *device, const char *path, int code, GError **error)
{
    if (device->backend == DELCORE_BACKEND_EMULATOR) {
        g_set_error(error, DELCORE_ERROR,
                    code == EINVAL ? DELCORE_ERROR_INVALID : DELCORE_ERROR_NO_DEVICE,
                    "cannot open the emulator: %s", explain(device, code));
        return;
    }

    g_autofree char *advice =
        delcore_board_is_present(NULL)
            ? delcore_board_describe_obstacles(NULL)
            : g_strdup("This is not an MCom-02 board; the emulator and cpu back ends need none.");

    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_NO_DEVICE, "cannot open %s: %s%s%s", path,
                explain(device, code), advice ? ". " : "", advice ? advice : "");
}

DelcoreDevice *delcore_device_open(DelcoreBackend backend, const char *path, GError **error)
{
    if (!delcore_backend_resolve(&backend, error))
        return NULL;
    if (backend == DELCORE_BACKEND_AUTO)
        backend = delcore_backend_for_this_machine();
    if (backend != DELCORE_BACKEND_DSP && backend != DELCORE_BACKEND_EMULATOR) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "only the dsp and emulator back ends have a device");
        return NULL;
    }
    if (!path)
        path = DELCORE_DEVICE_PATH;

    g_autoptr(DelcoreDevice) device = g_atomic_rc_box_new0(DelcoreDevice);
    struct stat status;

    delcore_debug("device", "opening %s on %s", path, delcore_backend_get_name(backend));
    pthread_mutex_init(&device->lock, NULL);
    device->backend = backend;
    device->calls =
        backend == DELCORE_BACKEND_DSP ? &delcore_system_calls : &delcore_emulator_calls;
    device->fd = device->calls->open(path, O_RDWR | O_CLOEXEC);
    if (device->fd < 0) {
        set_open_error(device, path, errno, error);
        return NULL;
    }
    if (delcore_device_call(device, ELCIOC_SYS_INFO, &device->hardware) != 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_NO_DEVICE, "%s is not a DELcore-30M", path);
        return NULL;
    }
    /* Older drivers lack this call. */
    delcore_device_call(device, ELCIOC_GET_CAPS, &device->caps);
    device->caps.drvname[sizeof device->caps.drvname - 1] = '\0';
    device->emulated = fstat(device->fd, &status) == 0 && !S_ISCHR(status.st_mode);
    return g_steal_pointer(&device);
}

DelcoreDevice *delcore_device_ref(DelcoreDevice *device)
{
    return g_atomic_rc_box_acquire(device);
}

static void clear(gpointer data)
{
    DelcoreDevice *device = data;

    if (device->fd >= 0)
        device->calls->close(device->fd);
    pthread_mutex_destroy(&device->lock);
}

void delcore_device_unref(DelcoreDevice *device)
{
    if (device)
        g_atomic_rc_box_release_full(device, clear);
}

DelcoreBackend delcore_device_get_backend(const DelcoreDevice *device)
{
    return device->backend;
}

gboolean delcore_device_has_dmabufs(const DelcoreDevice *device)
{
    return !device->emulated || delcore_dmabuf_is_available();
}

guint delcore_device_get_n_cores(const DelcoreDevice *device)
{
    return device->hardware.ncores;
}

gsize delcore_device_get_xyram_size(const DelcoreDevice *device)
{
    return device->hardware.xyram_size;
}

gsize delcore_device_get_pram_size(const DelcoreDevice *device)
{
    return device->hardware.core_pram_size;
}

const char *delcore_device_get_driver_name(const DelcoreDevice *device)
{
    return device->caps.drvname[0] ? device->caps.drvname : NULL;
}

guint32 delcore_device_get_hardware_id(const DelcoreDevice *device)
{
    return device->caps.hw_id;
}

gboolean delcore_device_may_be_slow(const DelcoreDevice *device)
{
    return device->backend == DELCORE_BACKEND_DSP || delcore_driver_is_slow();
}

gboolean delcore_device_is_emulated(const DelcoreDevice *device)
{
    return device->emulated;
}
