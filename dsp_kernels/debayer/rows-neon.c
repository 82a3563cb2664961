#include "dsp_kernels/debayer/rows.h"

/* Orc expresses all of the family's own rows. */
void debayer_rows_use_simd(DebayerRows *rows)
{
    convert_rows_use_simd(&rows->convert);
}
