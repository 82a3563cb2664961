/* The blend kernel: what is drawn on a canvas, other than an opaque picture.
 *
 * Its ports are a base, a layer, a table of patches and the output; any input may be absent. A
 * tile's base is first copied to the output, and the drawing then changes the output where it
 * lies. */
#pragma once

#include "dsp_kernels/blend/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

typedef enum {
    BLEND_COPY,       /* only the base */
    BLEND_MIX,        /* a layer in the canvas's format, byte by byte at one opacity */
    BLEND_OVER,       /* a layer of four bytes a pixel, by its straight alpha */
    BLEND_PAINT,      /* square cells: the layer's pixels, or without one a checkerboard */
    BLEND_AVERAGE,    /* the layer is the canvas; the output and the tiles have a pixel a cell */
    BLEND_STRAIGHTEN, /* divides a layer's colours by its alpha; it has the canvas's format */
    BLEND_PATCHES,    /* a table's rectangles, in their colours or with a layer in its cells */
} BlendMode;

/* What BLEND_OVER does with the canvas's alpha, as DelcoreOperator. */
typedef enum {
    BLEND_OPERATOR_OVER,
    BLEND_OPERATOR_SOURCE,
    BLEND_OPERATOR_ADD,
} BlendOperator;

/* On the chroma's grid. With a layer, it lies in one row of cells. */
typedef struct {
    int16_t x, y, width, height;
    uint8_t colour[N_COMPONENTS];
} BlendPatch;

static inline DelcoreRect blend_patch_get_place(const BlendPatch *patch)
{
    return (DelcoreRect){patch->x, patch->y, patch->width, patch->height};
}

/* Where a port's first pixel lies on the canvas; on the chroma's grid if it has one. */
typedef struct {
    int32_t x, y;
} BlendOrigin;

typedef struct {
    int32_t mode; /* a BlendMode */
    bool has_base, has_layer;
    BlendOrigin base_origin, layer_origin, output_origin;

    int32_t width, height; /* of the canvas */
    int32_t x_shift, y_shift;
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
    bool is_translucent; /* the canvas has alpha that counts */

    DelcoreRect place; /* what is drawn on; inside the canvas */
    Packing layer_packing;
    uint8_t opacity;
    uint8_t blending;                 /* a BlendOperator */
    int32_t cell_size;                /* even */
    uint8_t colours[2][N_COMPONENTS]; /* of the checkerboard; for straightening, black */
} BlendParams;

static inline int32_t blend_find_output_port(const BlendParams *params)
{
    return params->has_base + params->has_layer + (params->mode == BLEND_PATCHES);
}

/* The rows of scratch that a tile takes, each as long as the tile is wide. */
#define BLEND_SCRATCH_ROWS 19

static inline int32_t blend_scratch_stride(int32_t width)
{
    return round_up(width + 1, 32) | 32;
}

/* The cells that the pixels of @rect touch. */
DelcoreRect blend_find_cells(DelcoreRect rect, int32_t cell_size);

static inline DelcoreRect blend_cells_to_pixels(const BlendParams *params, DelcoreRect cells)
{
    const int32_t size = params->cell_size;

    return rect_from_edges(cells.x * size, cells.y * size,
                           min32((cells.x + cells.width) * size, params->width),
                           min32((cells.y + cells.height) * size, params->height));
}

TILE_KERNEL_DECLARE(blend, BlendRows);
