#include "dsp_kernels/filter/rows.h"

/* Orc expresses all of the family's own rows. */
void filter_rows_use_simd(FilterRows *rows)
{
    plane_rows_use_simd(&rows->planes);
}
