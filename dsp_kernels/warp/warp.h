/* Resamples a picture along a mesh. */
#pragma once

#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"
#include "dsp_kernels/warp/rows.h"

typedef enum {
    WARP_PORT_INPUT,
    WARP_PORT_MESH, /* a plane of WarpNodes for each grid */
    WARP_PORT_OUTPUT,
} WarpPort;

#define WARP_MAX_GRIDS 2
#define WARP_WHOLE (-1)

/* Samples that are resampled together. Packed 4:2:2 is two layers: groups of four bytes on the
 * chroma's grid, and then pairs on the luma's, of which only the luma is kept. */
typedef struct {
    Packing packing;
    uint8_t black[4];
    int32_t kept_byte; /* or WARP_WHOLE */
} WarpLayer;

/* The layers of one resolution, which share a mesh. */
typedef struct {
    int32_t x_shift, y_shift;
    int32_t width, height; /* of the picture, in samples */
    int32_t cell_shift;
    int32_t n_layers;
    WarpLayer layers[DELCORE_MAX_PLANES];
} WarpGrid;

typedef struct {
    int32_t n_grids;
    WarpGrid grids[WARP_MAX_GRIDS]; /* in the order of their making */
} WarpParams;

/* The bytes and rows of a grid's mesh that @samples of the output need. */
DelcoreRect warp_mesh_window(const WarpGrid *grid, DelcoreRect samples);

/* The samples of the input that they need; all zeroes if they are black. */
DelcoreRect warp_find_source(const WarpGrid *grid, const DelcoreView *mesh, DelcoreRect samples);

int32_t warp_scratch_size(const WarpGrid *grid, DelcoreRect samples, DelcoreRect source);

TILE_KERNEL_DECLARE(warp, WarpRows);
