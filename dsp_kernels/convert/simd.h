/* What the convert kernel's SIMD files give to rows-simd.c. */
#pragma once

#include "dsp_kernels/convert/convert.h"

ConvertToRgb convert_to_rgb_simd;
ConvertTileLoop convert_subsample_rgb_simd, convert_subsample_422_simd, convert_repack_simd,
    convert_reorder_simd;

/* These are all shuffles, so each processor has its own. */
ConvertFilterColumns convert_filter_columns_simd, convert_filter_byte_columns_simd;
ConvertTileLoop convert_pick_avx2;
