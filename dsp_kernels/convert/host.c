#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(convert, ConvertRows, IF_ORC(convert_rows_use_orc), IF_SIMD(convert_rows_use_simd))
