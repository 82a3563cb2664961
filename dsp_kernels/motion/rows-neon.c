#include "dsp_kernels/motion/rows.h"

void motion_rows_use_simd(MotionRows *rows)
{
    plane_rows_use_simd(&rows->planes);
}
