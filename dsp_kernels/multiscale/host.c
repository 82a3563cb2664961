#include "dsp_kernels/host/family.h"
#include "dsp_kernels/multiscale/multiscale.h"

DEFINE_FAMILY(multiscale, ConvertRows, IF_ORC(convert_rows_use_orc), IF_SIMD(convert_rows_use_simd))
