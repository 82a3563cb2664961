#include "dsp_kernels/denoise/denoise.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(denoise, DenoiseRows, IF_ORC(denoise_rows_use_orc), IF_SIMD(denoise_rows_use_simd))
