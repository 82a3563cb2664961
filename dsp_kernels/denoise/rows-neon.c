#include "dsp_kernels/denoise/rows.h"

void denoise_rows_use_simd(DenoiseRows *rows)
{
    plane_rows_use_simd(&rows->planes);
}
