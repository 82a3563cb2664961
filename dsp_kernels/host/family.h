/* Makes a DelcoreKernel of a family of tiled operations. */
#pragma once

#include "dsp_kernels/host/kernels.h"

#ifdef HAVE_ORC
#define IF_ORC(function) function
#else
#define IF_ORC(function) NULL
#endif

#ifdef HAVE_AVX2
#define IF_AVX2(function) (__builtin_cpu_supports("avx2") ? (function) : NULL)
#else
#define IF_AVX2(function) NULL
#endif

#ifdef HAVE_NEON
#include <sys/auxv.h>
#define IF_NEON(function) (getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? (function) : NULL)
#else
#define IF_NEON(function) NULL
#endif

/* Defines NAME_get_rows. Each of the last three replaces some rows of a table, or is NULL. */
#define DEFINE_ROWS(name, Rows, use_orc, use_avx2, use_neon)                                       \
    static const void *name##_get_rows(DelcoreSimd level)                                          \
    {                                                                                              \
        static Rows tables[DELCORE_SIMD_LEVELS];                                                   \
        static gsize ready;                                                                        \
                                                                                                   \
        if (g_once_init_enter(&ready)) {                                                           \
            void (*const tuners[])(Rows *) = {use_orc, use_avx2, use_neon};                        \
                                                                                                   \
            for (gint i = 0; i < DELCORE_SIMD_LEVELS; i++) {                                       \
                name##_rows_init(&tables[i]);                                                      \
                for (gint k = 0; k < (i == DELCORE_SIMD_NATIVE ? 3 : i); k++)                      \
                    if (tuners[k])                                                                 \
                        tuners[k](&tables[i]);                                                     \
            }                                                                                      \
            g_once_init_leave(&ready, 1);                                                          \
        }                                                                                          \
        return &tables[level];                                                                     \
    }

/* Defines NAME_kernel, with those rows. */
#define DEFINE_FAMILY(name, Rows, use_orc, use_avx2, use_neon)                                     \
    DEFINE_ROWS(name, Rows, use_orc, use_avx2, use_neon)                                           \
    static const DelcoreKernel name##_kernel = {#name, delcore_##name##_main, name##_process_tile, \
                                                name##_get_rows};
