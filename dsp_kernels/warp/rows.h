/* Routines that follow a mesh into a picture, and sample it there. */
#pragma once

#include "dsp_kernels/planes/rows.h"

#define WARP_NODE_BITS 10
#define WARP_WEIGHT_BITS 6
/* Nodes lie within this many samples of the origin, so that interpolation fits 32 bits. */
#define WARP_REACH 16384
/* The x of a node that has no source. The cells around it are black. */
#define WARP_NOWHERE INT32_MIN
/* Cells are squares with sides of 1 << shift samples. */
#define WARP_MIN_SHIFT 2
#define WARP_MAX_SHIFT 5
/* A trace makes this many samples at a time, and reads this many nodes from each one's first. */
#define WARP_BLOCK 8
#define WARP_BLOCK_NODES 4

/* Where in the source a corner of a cell comes from. */
typedef struct {
    int32_t x, y;
} WarpNode;

/* One row of samples through a row of cells. */
typedef struct {
    const WarpNode *above, *below;
    int32_t shift;
    int32_t x, y; /* of the first sample, from above[0]; x is a multiple of 4 */
    /* The source samples that are at hand. Positions beyond them move to the nearest edge. */
    DelcoreRect patch;
} WarpLine;

/* Of the left and right columns, and of the upper and lower rows. */
typedef struct {
    uint8_t left, right, upper, lower;
} WarpWeights;

/* @indexes count samples of the patch, row after row. @n is a multiple of WARP_BLOCK. */
typedef void WarpTrace(int32_t *indexes, WarpWeights *weights, const WarpLine *line, int32_t n);
/* @width is the patch's. It may read WARP_OVERREAD bytes beyond the four samples that it blends. */
typedef void WarpSample(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                        const WarpWeights *weights, int32_t n);
#define WARP_OVERREAD 2
/* Copies byte @which of each of @n pairs. */
typedef void WarpSplice(uint8_t *out, const uint8_t *in, int32_t which, int32_t n);

typedef struct {
    PlaneRows planes;
    WarpTrace *trace;
    WarpSample *sample1, *sample2, *sample4; /* by the bytes in a sample */
    WarpSplice *splice;
} WarpRows;

WarpSample warp_sample1_c, warp_sample2_c, warp_sample4_c;
WarpSplice warp_splice_c;

/* Mostly gathers and shuffles, so each processor has its own. */
WarpSample warp_sample1_simd, warp_sample2_simd, warp_sample4_simd;

void warp_rows_use_orc(WarpRows *rows);
void warp_rows_use_simd(WarpRows *rows);

static inline WarpNode warp_node_between(WarpNode a, WarpNode b, int32_t distance, int32_t shift)
{
    if (a.x == WARP_NOWHERE || b.x == WARP_NOWHERE)
        return (WarpNode){WARP_NOWHERE, 0};
    return (WarpNode){a.x + ((b.x - a.x) * distance >> shift),
                      a.y + ((b.y - a.y) * distance >> shift)};
}
