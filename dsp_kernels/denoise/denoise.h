/* The denoise kernel: blends each sample with the previous output, less so where things move. */
#pragma once

#include "dsp_kernels/denoise/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

typedef enum {
    DENOISE_PORT_INPUT,
    DENOISE_PORT_PAST,
    DENOISE_PORT_OUTPUT,
    DENOISE_PORT_NEXT_PAST,
    DENOISE_PORTS,
} DenoisePort;

typedef struct {
    DelcoreRect picture;
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
    bool has_past;
    DenoiseCurve curve;
} DenoiseParams;

TILE_KERNEL_DECLARE(denoise, DenoiseRows);

int32_t denoise_measure_scratch(const DenoiseParams *params, DelcoreRect rect);
