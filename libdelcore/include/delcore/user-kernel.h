/* Running a kernel that `delcore kernel build` has made. */
#ifndef DELCORE_USER_KERNEL_H
#define DELCORE_USER_KERNEL_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** A built kernel. Any thread may use it. */
typedef struct DelcoreUserKernel DelcoreUserKernel;

/** Opens a kernel. It is trusted code, and stays loaded in the process as a plugin does. */
DELCORE_API DelcoreUserKernel *delcore_user_kernel_open(const char *path, GError **error);

/** Frees @kernel, which may be NULL. Its operations go on working. */
DELCORE_API void delcore_user_kernel_free(DelcoreUserKernel *kernel);

/** Returns whether @kernel takes pictures in @format. */
DELCORE_API gboolean delcore_user_kernel_takes_format(const DelcoreUserKernel *kernel,
                                                      DelcoreFormat format);

/** Start from delcore_user_kernel_settings_init(). */
typedef struct {
    const gdouble *params; /**< copied; the kernel's defaults stand for those that are missing */
    guint n_params;
    gdouble amount;
    const guint8 *table; /**< copied; at most 4096 bytes, for the kernel's `tile->table` */
    gsize table_size;
    gpointer reserved[2];
} DelcoreUserKernelSettings;

/** Sets no parameters, no table, and an amount of 1. */
DELCORE_API void delcore_user_kernel_settings_init(DelcoreUserKernelSettings *settings);

/**
 * Makes the operation, which takes one input like its output. @settings may be NULL. A job that
 * times out is an error and is never redone on the CPU, where nothing could stop the kernel.
 */
DELCORE_API DelcoreOp *delcore_op_new_user_kernel(const DelcoreUserKernel *kernel,
                                                  const DelcoreVideoInfo *video,
                                                  const DelcoreUserKernelSettings *settings,
                                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreUserKernel, delcore_user_kernel_free)

G_END_DECLS

#endif
