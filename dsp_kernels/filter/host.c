#include "dsp_kernels/filter/filter.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(filter, FilterRows, IF_ORC(filter_rows_use_orc), IF_SIMD(filter_rows_use_simd))
