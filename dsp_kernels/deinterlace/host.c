#include "dsp_kernels/deinterlace/deinterlace.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(deinterlace, DeinterlaceRows, NULL, IF_SIMD(deinterlace_rows_use_simd))
