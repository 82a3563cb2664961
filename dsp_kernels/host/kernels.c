#include "dsp_kernels/host/kernels.h"

#include "dsp_kernels/audio/audio.h"
#include "dsp_kernels/blend/blend.h"
#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/debayer/debayer.h"
#include "dsp_kernels/deep/deep.h"
#include "dsp_kernels/deinterlace/deinterlace.h"
#include "dsp_kernels/denoise/denoise.h"
#include "dsp_kernels/filter/filter.h"
#include "dsp_kernels/host/family.h"
#include "dsp_kernels/host/programs.h"
#include "dsp_kernels/motion/motion.h"
#include "dsp_kernels/multiscale/multiscale.h"
#include "dsp_kernels/tensor/deep.h"
#include "dsp_kernels/tensor/tensor.h"
#include "dsp_kernels/warp/warp.h"

DEFINE_FAMILY(audio, AudioRows, NULL, IF_SIMD(audio_rows_use_simd))
DEFINE_FAMILY(blend, BlendRows, IF_ORC(blend_rows_use_orc), IF_SIMD(blend_rows_use_simd))
DEFINE_FAMILY(convert, ConvertRows, IF_ORC(convert_rows_use_orc), IF_SIMD(convert_rows_use_simd))
DEFINE_FAMILY(filter, FilterRows, IF_ORC(filter_rows_use_orc), IF_SIMD(filter_rows_use_simd))
DEFINE_FAMILY(debayer, DebayerRows, IF_ORC(debayer_rows_use_orc), IF_SIMD(debayer_rows_use_simd))
DEFINE_FAMILY(deinterlace, DeinterlaceRows, NULL, IF_SIMD(deinterlace_rows_use_simd))
DEFINE_FAMILY(deep, DeepRows, NULL, IF_SIMD(deep_rows_use_simd))
DEFINE_FAMILY(deep_tensor, DeepTensorRows, NULL, IF_SIMD(deep_tensor_rows_use_simd))
DEFINE_FAMILY(denoise, DenoiseRows, IF_ORC(denoise_rows_use_orc), IF_SIMD(denoise_rows_use_simd))
DEFINE_FAMILY(motion, MotionRows, IF_ORC(motion_rows_use_orc), IF_SIMD(motion_rows_use_simd))
DEFINE_FAMILY(multiscale, ConvertRows, IF_ORC(convert_rows_use_orc), IF_SIMD(convert_rows_use_simd))
DEFINE_FAMILY(tensor, TensorRows, IF_ORC(tensor_rows_use_orc), IF_SIMD(tensor_rows_use_simd))
DEFINE_FAMILY(warp, WarpRows, IF_ORC(warp_rows_use_orc), IF_SIMD(warp_rows_use_simd))

static const DelcoreKernel *const kernels[] = {
    /* Test programs. */
    &delcore_sum_kernel,
    &delcore_fibonacci_kernel,
    &delcore_inversion_kernel,
    &delcore_inversion_profile_kernel,
    /* Families of operations. */
    &audio_kernel,
    &blend_kernel,
    &convert_kernel,
    &debayer_kernel,
    &deep_kernel,
    &deinterlace_kernel,
    &deep_tensor_kernel,
    &denoise_kernel,
    &filter_kernel,
    &motion_kernel,
    &multiscale_kernel,
    &tensor_kernel,
    &warp_kernel,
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
