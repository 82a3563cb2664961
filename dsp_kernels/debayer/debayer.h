/* The debayer kernel: levels, interpolation, colour matrix, gamma and packing, row by row. */
#pragma once

#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

typedef struct {
    bool measures; /* the tile counts zones, and the output is their DebayerSums */
    int32_t width, height;
    int32_t red_x, red_y; /* in each 2x2 group */
    int32_t reach;        /* 1 is bilinear, 2 Malvar-He-Cutler */

    bool has_levels, has_matrix, has_gamma;
    DebayerSensor sensor;
    uint16_t gains[3];
    ConvertMix matrix[3]; /* a deep mosaic uses only the factors */

    bool is_plain_rgb32; /* 8 bits, bilinear, with neither matrix nor gamma */
    bool is_yuv;         /* 4:2:0 */
    bool pads_luma;      /* to even sides, as M420 is stored */
    bool cosited_x, cosited_y;
    ConvertMix to_yuv[3];
    int32_t n_targets;
    Packing targets[DELCORE_MAX_PLANES];

    uint8_t curve[]; /* with gamma: 256 entries, or for a deep mosaic DEBAYER_CURVE_SIZE */
} DebayerParams;

TILE_KERNEL_DECLARE(debayer, DebayerRows);

/* Finds the bytes and rows of the mosaic that the pixels of @rect need, and returns the scratch
 * size. */
int32_t debayer_measure_tile(const DebayerParams *params, DelcoreRect rect, DelcoreRect *input);
