#include "dsp_kernels/warp/rows.h"

void warp_rows_use_neon(WarpRows *rows)
{
    plane_rows_use_neon(&rows->planes);
}
