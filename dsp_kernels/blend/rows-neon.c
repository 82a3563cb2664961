#include "dsp_kernels/blend/rows.h"

void blend_rows_use_simd(BlendRows *rows)
{
    plane_rows_use_simd(&rows->planes);
}
