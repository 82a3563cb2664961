/* Routines that move samples about. @n counts the samples of one plane. Outputs never overlap
 * inputs, and nothing is read or written beyond @n. */
#pragma once

#include "dsp_kernels/planes/plane.h"

typedef void PlaneCopy(uint8_t *out, const uint8_t *in, int32_t n);
typedef void PlaneFill(uint8_t *out, uint8_t value, int32_t n);
typedef void PlaneLookUp(uint8_t *out, const uint8_t *in, const uint8_t *table, int32_t n);
/* @width and @height are the input's. */
typedef void PlaneTranspose(Plane out, Plane in, int32_t width, int32_t height);
typedef void PlaneSplit(uint8_t *const *outs, const uint8_t *in, int32_t n);
typedef void PlaneMerge(uint8_t *out, const uint8_t *const *ins, int32_t n);
/* Luma and then the two chroma, for @n groups of four bytes whose first luma is at @luma_byte. */
typedef void PlaneSplit422(uint8_t *const *outs, const uint8_t *in, int32_t luma_byte, int32_t n);
typedef void PlaneMerge422(uint8_t *out, const uint8_t *const *ins, int32_t luma_byte, int32_t n);

typedef struct {
    PlaneCopy *copy;
    PlaneCopy *copy_past_cache; /* to an output whose tile says bypass_cache */
    PlaneCopy *mirror;
    PlaneFill *fill;
    PlaneLookUp *look_up;
    PlaneTranspose *transpose;
    PlaneSplit *split2, *split3, *split4;
    PlaneMerge *merge2, *merge3, *merge4;
    PlaneSplit422 *split_422;
    PlaneMerge422 *merge_422;
    PlaneSplit *split_rgb16; /* into red, green and blue */
    PlaneMerge *merge_rgb16;
} PlaneRows;

/* The portable routines. SIMD routines call them for rows that are too short or misaligned. */
PlaneCopy plane_copy_c, plane_mirror_c;
PlaneTranspose plane_transpose_c;
PlaneSplit plane_split2_c, plane_split3_c, plane_split4_c, plane_split_rgb16_c;
PlaneMerge plane_merge2_c, plane_merge3_c, plane_merge4_c, plane_merge_rgb16_c;
PlaneSplit422 plane_split_422_c;
PlaneMerge422 plane_merge_422_c;

/* All shuffles, so each processor has its own. */
PlaneTranspose plane_transpose_simd;

void plane_rows_init(PlaneRows *rows);
/* Only copying, splitting and merging. */
void plane_rows_init_for_packing(PlaneRows *rows);
void plane_rows_use_orc(PlaneRows *rows);
void plane_rows_use_simd(PlaneRows *rows);

/* For pixels of @step bytes, from 2 to 4. */
static inline PlaneSplit *plane_rows_get_split(const PlaneRows *rows, int32_t step)
{
    return step == 2 ? rows->split2 : step == 3 ? rows->split3 : rows->split4;
}

static inline PlaneMerge *plane_rows_get_merge(const PlaneRows *rows, int32_t step)
{
    return step == 2 ? rows->merge2 : step == 3 ? rows->merge3 : rows->merge4;
}
