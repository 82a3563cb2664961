#include "dsp_kernels/warp/rows.h"

void warp_rows_use_simd(WarpRows *rows)
{
    plane_rows_use_simd(&rows->planes);
}
