#include "dsp_kernels/blend/blend.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(blend, BlendRows, IF_ORC(blend_rows_use_orc), IF_SIMD(blend_rows_use_simd))
