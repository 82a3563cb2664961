#include "dsp_kernels/deep/deep.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(deep, DeepRows, NULL, IF_SIMD(deep_rows_use_simd))
