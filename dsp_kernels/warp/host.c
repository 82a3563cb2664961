#include "dsp_kernels/host/family.h"
#include "dsp_kernels/warp/warp.h"

DEFINE_FAMILY(warp, WarpRows, IF_ORC(warp_rows_use_orc), IF_SIMD(warp_rows_use_simd))
