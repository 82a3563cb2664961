/* The arithmetic of the temporal filter. Rows are bytes, whatever components they hold. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* A sample's activity is the change summed over a square of its own component around it. */
#define DENOISE_REACH 2
#define DENOISE_SIDE (2 * DENOISE_REACH + 1)
#define DENOISE_OUTLIER_SHIFT 3

/* The share of the past that is kept is min(limit - activity, span) * slope, in Q16. */
typedef struct {
    uint16_t limit, span, slope;
    uint8_t outlier; /* a sample's own change beyond this adds to its activity, shifted left */
} DenoiseCurve;

typedef void DenoiseDistance(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n);
/* Finds the @distances of a row, and their saturated @sums with those of the DENOISE_SIDE - 1
 * @earlier rows. */
typedef void DenoiseAddRows(uint8_t *sums, uint8_t *distances, const uint8_t *now,
                            const uint8_t *past, const uint8_t *const *earlier, int32_t n);
/* Writes the same to @out and @copy. @sums reaches DENOISE_REACH times @step bytes beyond both
 * ends. */
typedef void DenoiseBlend(uint8_t *out, uint8_t *copy, const uint8_t *now, const uint8_t *past,
                          const uint8_t *sums, int32_t step, const DenoiseCurve *curve, int32_t n);

typedef struct {
    PlaneRows planes;
    DenoiseDistance *distance;
    DenoiseAddRows *add_rows;
    DenoiseBlend *blend;
} DenoiseRows;

DenoiseDistance denoise_distance_c;
DenoiseAddRows denoise_add_rows_c;
DenoiseBlend denoise_blend_c;

void denoise_rows_use_orc(DenoiseRows *rows);
void denoise_rows_use_simd(DenoiseRows *rows);
