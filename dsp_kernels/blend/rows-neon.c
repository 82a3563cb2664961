#include "dsp_kernels/blend/rows.h"

void blend_rows_use_neon(BlendRows *rows)
{
    plane_rows_use_neon(&rows->planes);
}
