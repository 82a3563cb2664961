/* What the convert kernel's SIMD files give to rows-simd.c. */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/simd/blocks.h"

/* A desk's processor reads ahead along one row by itself, but not along several. */
ALWAYS_INLINE void read_rows_ahead(const uint8_t *from, intptr_t distance)
{
    if (READS_AHEAD_BY_ITSELF)
        prefetch(from, distance);
}

ConvertToRgb convert_to_rgb_simd;
ConvertTileLoop convert_subsample_rgb_simd, convert_subsample_422_simd, convert_repack_simd,
    convert_reorder_simd, convert_pick_rgb16_simd, convert_cropped_to_rgb_simd,
    convert_to_rgba_simd;

/* These are all shuffles, so each processor has its own. */
ConvertFilterColumns convert_filter_columns_simd, convert_filter_byte_columns_simd;
ConvertTileLoop convert_pick_avx2;
