/* Makes a DelcoreKernel of a family of tiled operations. */
#pragma once

#include "dsp_kernels/host/kernels.h"

#ifdef HAVE_ORC
#define IF_ORC(function) function
#else
#define IF_ORC(function) NULL
#endif

#if !defined(HAVE_SIMD)
#define IF_SIMD(function) NULL
#elif defined(__x86_64__)
#define IF_SIMD(function) (__builtin_cpu_supports("avx2") ? (function) : NULL)
#elif defined(__arm__)
#include <sys/auxv.h>
#define IF_SIMD(function) (getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? (function) : NULL)
#else
#define IF_SIMD(function) function
#endif

/* Defines NAME_get_rows. Each of the last two replaces some routines of a table, or is NULL. */
#define DEFINE_ROWS(name, Rows, use_orc, use_simd)                                                 \
    static const void *name##_get_rows(DelcoreSimd level)                                          \
    {                                                                                              \
        static Rows tables[DELCORE_SIMD_LEVELS];                                                   \
        static gsize ready;                                                                        \
                                                                                                   \
        if (g_once_init_enter(&ready)) {                                                           \
            void (*const tuners[])(Rows *) = {use_orc, use_simd};                                  \
                                                                                                   \
            for (gint i = 0; i < DELCORE_SIMD_LEVELS; i++) {                                       \
                name##_rows_init(&tables[i]);                                                      \
                for (gint k = 0; k < i; k++)                                                       \
                    if (tuners[k])                                                                 \
                        tuners[k](&tables[i]);                                                     \
            }                                                                                      \
            g_once_init_leave(&ready, 1);                                                          \
        }                                                                                          \
        return &tables[level];                                                                     \
    }

/* Defines delcore_NAME_kernel, with those routines. */
#define DEFINE_FAMILY(name, Rows, use_orc, use_simd)                                               \
    DEFINE_ROWS(name, Rows, use_orc, use_simd)                                                     \
    const DelcoreKernel delcore_##name##_kernel = {#name, delcore_##name##_main,                   \
                                                   name##_process_tile, name##_get_rows};
