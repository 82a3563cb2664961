/* A DELcore-30M, real or emulated. All calls on it and on its objects are thread-safe. */
#ifndef DELCORE_DEVICE_H
#define DELCORE_DEVICE_H

#include <delcore/error.h>

G_BEGIN_DECLS

/** Where work runs. */
typedef enum {
    DELCORE_BACKEND_AUTO,     /**< as DELCORE_BACKEND says, or else as suits the machine */
    DELCORE_BACKEND_DSP,      /**< /dev/elcore0 */
    DELCORE_BACKEND_EMULATOR, /**< the same calls, on the driver in user space */
    DELCORE_BACKEND_CPU,      /**< straight on the frames, with no device */
} DelcoreBackend;

/** Returns "auto", "dsp", "emulator" or "cpu". */
DELCORE_API const char *delcore_backend_get_name(DelcoreBackend backend);

/** Turns AUTO into what DELCORE_BACKEND says, if that is set. Fails on an unknown word. */
DELCORE_API gboolean delcore_backend_resolve(DelcoreBackend *backend, GError **error);

/** Whether the device tree under @root is an MCom-02's. NULL means $DELCORE_ROOT, or else "/". */
DELCORE_API gboolean delcore_board_is_present(const char *root);

/** Returns lines that say what is in the DSP's way and the commands that fix it, or NULL. */
DELCORE_API char *delcore_board_describe_obstacles(const char *root);

/** An open device. Each object made from it holds a reference. */
typedef struct DelcoreDevice DelcoreDevice;

/**
 * Opens DSP or EMULATOR. AUTO is resolved, and then means DSP on a board and EMULATOR elsewhere.
 * A NULL @path is /dev/elcore0. The emulator reads DELCORE_EMULATOR at each open.
 */
DELCORE_API DelcoreDevice *delcore_device_open(DelcoreBackend backend, const char *path,
                                               GError **error);

/** Adds a reference and returns @device. */
DELCORE_API DelcoreDevice *delcore_device_ref(DelcoreDevice *device);

/** Drops a reference. Accepts NULL. */
DELCORE_API void delcore_device_unref(DelcoreDevice *device);

/** Returns DSP or EMULATOR. */
DELCORE_API DelcoreBackend delcore_device_get_backend(const DelcoreDevice *device);

/** Whether its system buffers are true dma-bufs. The emulator's are where the kernel allows. */
DELCORE_API gboolean delcore_device_has_dmabufs(const DelcoreDevice *device);

/** Returns the number of cores, free or not. */
DELCORE_API guint delcore_device_get_n_cores(const DelcoreDevice *device);

/** Returns the bytes of XYRAM that the driver reports, for all cores together. */
DELCORE_API gsize delcore_device_get_xyram_size(const DelcoreDevice *device);

/** Returns the bytes of program memory in each core. */
DELCORE_API gsize delcore_device_get_pram_size(const DelcoreDevice *device);

/** Returns the driver's name, or NULL if it is too old to tell. */
DELCORE_API const char *delcore_device_get_driver_name(const DelcoreDevice *device);

/** Returns the DSP's IDR register: 0 on the emulator, or if the driver is too old to tell. */
DELCORE_API guint32 delcore_device_get_hardware_id(const DelcoreDevice *device);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreDevice, delcore_device_unref)

G_END_DECLS

#endif
