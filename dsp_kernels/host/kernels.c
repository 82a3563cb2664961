#include "dsp_kernels/host/kernels.h"

#include "dsp_kernels/host/programs.h"

/* The build writes this list from the folders' meson.build. */
#define FAMILY(name) extern const DelcoreKernel delcore_##name##_kernel;
#include "family-list.h"
#undef FAMILY

static const DelcoreKernel *const kernels[] = {
    /* Test programs. */
    &delcore_sum_kernel,
    &delcore_fibonacci_kernel,
    &delcore_inversion_kernel,
    &delcore_inversion_profile_kernel,
#define FAMILY(name) &delcore_##name##_kernel,
#include "family-list.h"
    NULL,
};

static gint simd_level = DELCORE_SIMD_NATIVE;

const DelcoreKernel *const *delcore_kernel_list(void)
{
    return kernels;
}

const DelcoreKernel *delcore_kernel_find(const char *name)
{
    for (const DelcoreKernel *const *kernel = kernels; *kernel; kernel++)
        if (g_str_equal((*kernel)->name, name))
            return *kernel;
    return NULL;
}

const void *delcore_kernel_get_rows(const DelcoreKernel *kernel)
{
    return kernel->get_rows ? kernel->get_rows(g_atomic_int_get(&simd_level)) : NULL;
}

char *delcore_simd_configure(void)
{
    static const char *const names[DELCORE_SIMD_LEVELS] = {"none", "orc", "native"};
    const char *wanted = g_getenv("DELCORE_SIMD");

    if (!wanted || !*wanted)
        wanted = names[DELCORE_SIMD_NATIVE];
    for (gint level = 0; level < DELCORE_SIMD_LEVELS; level++) {
        if (g_str_equal(wanted, names[level])) {
            g_atomic_int_set(&simd_level, level);
            return NULL;
        }
    }
    return g_strdup_printf("DELCORE_SIMD is \"%s\"; it takes none, orc or native", wanted);
}
