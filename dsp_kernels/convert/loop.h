/* The commonest conversions each have a loop that makes a tile in one go. It gives the bytes that
 * the stages would, without their trips through scratch. The operation chooses it when it is made,
 * and works out here what the loop needs. */
#pragma once

#include "dsp_kernels/convert/rows.h"
#include "dsp_kernels/planes/packing.h"

/* The widest vector, in bytes. */
#define CONVERT_LOOP_MIN_WIDTH 32

typedef enum {
    CONVERT_LAYOUT_FOUR_BYTES,
    CONVERT_LAYOUT_THREE_PLANES,
    CONVERT_LAYOUT_422,
    CONVERT_LAYOUT_HALF_PLANES, /* luma, and two planes of half its width */
    CONVERT_LAYOUT_HALF_PAIRS,  /* luma, and one plane with both */
    CONVERT_LAYOUT_LUMA,
    CONVERT_LAYOUT_FULL_PAIRS, /* luma, and one plane with U and V for each pixel */
    CONVERT_LAYOUT_OTHER,
} ConvertLayout;

/* The source or the output. A loop handles three colours in the order of their bytes if the layout
 * has four, and otherwise in that of the components. */
typedef struct {
    uint8_t layout;     /* a ConvertLayout */
    uint8_t first_byte; /* of the first colour in four bytes, or of the luma in 4:2:2 */
    bool v_first;       /* of chroma that lies in pairs */
    Packing packings[MAX_PACKINGS];
} ConvertSide;

/* In ConvertLoop.order: the output's byte is ConvertParams.alpha. */
#define CONVERT_FILL 0x80

typedef struct {
    uint8_t kind;                    /* a ConvertLoopKind */
    uint8_t width_mask, height_mask; /* 1 if that side of a tile must be even */
    uint8_t siting;                  /* a ConvertSiting, for chroma that is halved or doubled */
    bool keeps_alpha;
    uint8_t order[4]; /* for reordering: where each of the output's four bytes comes from */
    DelcoreRect area; /* tiles that reach beyond it go through the stages */
    int32_t dx, dy;   /* from the output's pixels to the source's */
    ConvertSide from, to;
    ConvertMix matrix[3];
} ConvertLoop;

static inline bool convert_layout_is_subsampled(ConvertLayout layout)
{
    return layout >= CONVERT_LAYOUT_422 && layout <= CONVERT_LAYOUT_HALF_PAIRS;
}
