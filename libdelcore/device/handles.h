/* The insides of the device layer's handles. */
#pragma once

#include "libdelcore/device/calls.h"
#include "libdelcore/device/private.h"

#include <linux/delcore30m.h>
#include <pthread.h>

struct DelcoreDevice {
    DelcoreBackend backend;
    const DelcoreCalls *calls;
    int fd;
    gboolean emulated;
    struct delcore30m_hardware hardware;
    struct elcore_caps caps;

    pthread_mutex_t lock;
    /* The bytes of the device file that this open has locked, one bit each. */
    guint32 claims;
};

struct DelcoreBuffer {
    DelcoreDevice *device;
    /* Never reused, unlike addresses and descriptors. */
    guint64 serial;
    int fd;
    gsize size;
    gboolean dmabuf, writable;
    void *_Atomic data;
    void (*_Atomic death_notify)(DelcoreBuffer *buffer);
};

/* Counted: jobs keep the structure, though not the grant. */
struct DelcoreResource {
    DelcoreDevice *device;
    enum delcore30m_resource_type type;
    guint32 mask, claims;

    pthread_mutex_t lock;
    /* -1 once freed. */
    int fd;
    /* The descriptor of the job that was enqueued last, or -1. */
    int last_job_fd;
};

/* An ioctl on the device. Returns 0 or an errno. */
int delcore_device_call(const DelcoreDevice *device, unsigned long request, void *argument);
/* Sets @error to "WHAT: why" for the errno @code of a call that has just failed. */
void delcore_device_set_error(const DelcoreDevice *device, GError **error, int code,
                              const char *format, ...) G_GNUC_PRINTF(4, 5);

DelcoreResource *delcore_resource_hold(DelcoreResource *resource);
void delcore_resource_drop(DelcoreResource *resource);
/* Takes the lock of @cores if they are still granted and run no job. */
gboolean delcore_resource_lock_idle(DelcoreResource *cores, GError **error);
