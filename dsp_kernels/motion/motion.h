/* The motion kernel. Its three stages are passes of their own. */
#pragma once

#include "dsp_kernels/motion/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

#define MOTION_MAX_BOXES 64

typedef enum {
    MOTION_STAGE_SHRINK,  /* picture -> a uint16_t of brightness for each cell */
    MOTION_STAGE_COMPARE, /* brightness, models -> the next models, a MotionMark each */
    MOTION_STAGE_DRAW,    /* picture -> picture */
} MotionStage;

typedef struct {
    int32_t width, height;
    Packing luma;
    uint8_t weights[4]; /* of its bytes */
} MotionShrink;

typedef struct {
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
    uint8_t colour[N_COMPONENTS];
    int32_t thickness; /* 0 only copies */
    int32_t n_boxes;
    DelcoreRect boxes[MOTION_MAX_BOXES];
} MotionDraw;

typedef struct {
    int32_t stage; /* a MotionStage */
    union {
        MotionShrink shrink;
        MotionCompare compare;
        MotionDraw draw;
    } of;
} MotionParams;

TILE_KERNEL_DECLARE(motion, MotionRows);

static inline DelcoreRect motion_count_cells(int32_t width, int32_t height)
{
    return (DelcoreRect){0, 0, (width - 1) / MOTION_CELL + 1, (height - 1) / MOTION_CELL + 1};
}

/* A cell's first pixel. The last overlaps its neighbour, so that it is no noisier. */
static inline int32_t motion_cell_start(int32_t cell, int32_t size)
{
    return max32(min32(cell * MOTION_CELL, size - MOTION_CELL), 0);
}

static inline DelcoreRect motion_cells_to_pixels(DelcoreRect cells, int32_t width, int32_t height)
{
    return rect_from_edges(motion_cell_start(cells.x, width), motion_cell_start(cells.y, height),
                           min32((cells.x + cells.width) * MOTION_CELL, width),
                           min32((cells.y + cells.height) * MOTION_CELL, height));
}
