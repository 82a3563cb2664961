/* The multiscale kernel: several conversions of one tile of the source.
 *
 * Tiles are cut in the source's pixels, and reach beyond it where an output has borders. Each cut
 * has a counterpart in every output, so the tiles divide all outputs without a gap or an overlap.
 * The convert kernel makes each part. */
#pragma once

#include "dsp_kernels/convert/convert.h"

#define MULTISCALE_MAX_BRANCHES (DELCORE_MAX_PORTS - 1)
#define MULTISCALE_SCALE_BITS 15

/* One direction of the source, and the direction of an output that it becomes. */
typedef struct {
    int32_t start, end; /* where the output's edges lie in the source */
    int32_t scale;      /* size / (end - start) */
    int32_t size;       /* of the output */
    int32_t unit;       /* of the output's cuts; a power of 2 */
    int32_t is_reversed;
} MultiscaleAxis;

typedef struct {
    MultiscaleAxis x, y;
    int32_t is_transposed;
    int32_t params_offset; /* of its ConvertParams, from the start of the MultiscaleParams */
} MultiscaleBranch;

typedef struct {
    int32_t n_branches;
    MultiscaleBranch branches[MULTISCALE_MAX_BRANCHES];
} MultiscaleParams;

/* The scratch starts with the tile that a branch is given, which would not fit the DSP's stack. */
#define MULTISCALE_OWN_SCRATCH (((int32_t)sizeof(DelcoreTile) + 63) & -64)

static inline const ConvertParams *multiscale_get_params(const MultiscaleParams *params,
                                                         int32_t branch)
{
    return (const void *)((const uint8_t *)params + params->branches[branch].params_offset);
}

/* Sets @part to what the tile @rect makes of @branch's output, which may be empty. */
void multiscale_find_part(const MultiscaleBranch *branch, const DelcoreRect *rect,
                          DelcoreRect *part);

TILE_KERNEL_DECLARE(multiscale, ConvertRows);
