/* Makes a whole frame of one field, or an interleaved frame of two separate fields. In every
 * component, the top field has the even rows. */
#pragma once

#include "dsp_kernels/deinterlace/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

/* Each is also its number of inputs, after which comes the output. */
typedef enum {
    DEINTERLACE_LINEAR = 1,   /* the frame */
    DEINTERLACE_WEAVE = 2,    /* the top field and the bottom one, each a picture of its own */
    DEINTERLACE_ADAPTIVE = 3, /* the frame before, the frame, and the frame after */
} DeinterlaceKind;

/* The furthest that the adaptive kind looks up or down. */
#define DEINTERLACE_REACH 3

typedef struct {
    int32_t kind;         /* a DeinterlaceKind */
    int32_t parity;       /* of the rows that are kept */
    int32_t is_second;    /* they were taken after the frame's other rows */
    int32_t is_outermost; /* as in a DeinterlaceWindow */
    DelcoreRect picture;
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
} DeinterlaceParams;

TILE_KERNEL_DECLARE(deinterlace, DeinterlaceRows);
