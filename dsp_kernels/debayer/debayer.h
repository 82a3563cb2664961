/* The debayer kernel: levels, interpolation, colour matrix, gamma and packing, row by row. */
#pragma once

#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

/* The pixels behind one DebayerSums. */
#define DEBAYER_ZONE_WIDTH 128
#define DEBAYER_ZONE_HEIGHT 32

/* Over a sample of a zone's 2x2 groups, leaving out those that are clipped. */
typedef struct {
    uint32_t sites[4]; /* in reading order */
    uint32_t count;
} DebayerSums;

typedef struct {
    bool measures; /* the tile counts zones, and the output is their DebayerSums */
    int32_t width, height;
    int32_t red_x, red_y; /* in each 2x2 group */
    int32_t reach;        /* 1 is bilinear, 2 Malvar-He-Cutler */

    bool has_levels, has_matrix, has_gamma;
    uint8_t black;
    uint16_t gains[3];
    ConvertMix matrix[3];
    uint8_t gamma[256];

    bool is_plain_rgb32; /* bilinear, with neither matrix nor gamma */
    bool is_yuv;         /* 4:2:0 */
    bool cosited_x, cosited_y;
    ConvertMix to_yuv[3];
    int32_t n_targets;
    Packing targets[DELCORE_MAX_PLANES];
} DebayerParams;

TILE_KERNEL_DECLARE(debayer, DebayerRows);

/* Finds the part of the mosaic that the pixels of @rect need, and returns the scratch size. */
int32_t debayer_measure_tile(const DebayerParams *params, DelcoreRect rect, DelcoreRect *input);
