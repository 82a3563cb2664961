/* The kernels compiled into the library, for the emulator and the cpu back end. */
#pragma once

#include <delcore/kernel-env.h>
#include <glib.h>

typedef enum {
    DELCORE_SIMD_NONE,
    DELCORE_SIMD_ORC,
    DELCORE_SIMD_NATIVE,
} DelcoreSimd;

#define DELCORE_SIMD_LEVELS 3

struct DelcoreTile;

/* A family of operations: one firmware image. */
typedef struct {
    const char *name;
    DelcoreKernelEntry entry;
    /* What @entry runs on each tile; NULL for a program that is not tiled. */
    void (*process_tile)(const struct DelcoreTile *tile);
    /* The table for DelcoreKernelEnv.rows; NULL for a family without one. */
    const void *(*get_rows)(DelcoreSimd level);
} DelcoreKernel;

/* Every built-in kernel, then NULL. */
const DelcoreKernel *const *delcore_kernel_list(void);
const DelcoreKernel *delcore_kernel_find(const char *name);

/* @kernel's routines at the level in force. */
const void *delcore_kernel_get_rows(const DelcoreKernel *kernel);

/* Puts DELCORE_SIMD in force; called whenever a stream or the emulator is opened. Returns NULL, or
 * what is wrong with its value. Free that. */
char *delcore_simd_configure(void);
