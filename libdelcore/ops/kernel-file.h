/* The file of a built kernel, and its code once loaded.
 *
 * Version 1 is the line "delcore-kernel 1", a line with the SHA-256 of the rest, and a GVariant of
 * named parts. Readers pass over parts that they do not know. */
#pragma once

#include "dsp_kernels/host/user.h"

#include <delcore/user-kernel.h>

#define KERNEL_PARTS_TYPE G_VARIANT_TYPE("a{say}")
/* Then the compiler's name for a machine: a shared object that knows only <delcore/kernel.h>. */
#define KERNEL_PART_HOST "host "
/* An image has the tile runtime in it, so only a library with the same job layout may use it. */
#define KERNEL_PART_DSP_FORMAT "dsp %08x"
/* Text: why the DSP could not run it, where others can. */
#define KERNEL_PART_NO_DSP "no-dsp"

#define KERNEL_INFO_SYMBOL "delcore_kernel_info"
#define KERNEL_FUNCTION_SYMBOL "delcore_kernel_process"

/* Lasts as long as the process: a core may hold it at any time, and knows it only by name. */
typedef struct {
    DelcoreKernel kernel; /* named after the file's contents */
    const DelcoreKernelInfo *info;
    UserFunction *function;
    GBytes *emulator_image;
    GBytes *dsp_image;  /* or NULL */
    char *dsp_obstacle; /* or NULL */
} KernelCode;

struct DelcoreUserKernel {
    char *name; /* for messages */
    const KernelCode *code;
};

GBytes *delcore_kernel_file_pack(GVariant *parts);

/* An error's message is a clause about "it". */
const KernelCode *delcore_kernel_file_load(GBytes *file, GError **error);
