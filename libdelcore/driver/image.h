/* Firmware for the emulator: three or four lines of text that name host code. Needs no lock. */
#pragma once

#include "dsp_kernels/host/user.h"

/* An image that names a built-in kernel. */
GBytes *delcore_image_new_for_kernel(const char *name);
/* An image that names a DelcoreKernelEntry in a shared object. */
GBytes *delcore_image_new_for_object(const char *path, const char *symbol);
/* An image that names a user's function there, for the built-in tile runtime to call. */
GBytes *delcore_image_new_for_tile_function(const char *path, const char *symbol);

/* Whether this is an image for the emulator, of any version, rather than DSP machine code. */
gboolean delcore_image_is_for_emulator(const void *data, gsize size);

/* What an image comes to. Starts zeroed. */
typedef struct {
    char *text;
    DelcoreKernelEntry entry;
    /* One of the two. */
    const DelcoreKernel *kernel;
    void *shared_object;
    UserRows user_rows; /* with a function, if that is what the object gives */
} Program;

/* Makes @program that of the image at the start of @data. Returns 0, or -ENOEXEC with a message
 * (log.h). Costs one comparison if it is that already. */
int delcore_program_load(Program *program, const void *data, gsize size);
/* For DelcoreKernelEnv.rows. */
const void *delcore_program_get_rows(Program *program);
void delcore_program_clear(Program *program);
