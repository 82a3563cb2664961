/* Colour matrices in floating point, and their fixed-point form for kernels. */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "libdelcore/ops/format.h"

#include <delcore/convert.h>

/* Maps three 8-bit components to three; the last column is added. */
typedef struct {
    gdouble m[3][4];
} DelcoreAffine;

/* From @from's components to @to's. */
DelcoreAffine delcore_affine_between(const DelcoreVideoInfo *from, const DelcoreVideoInfo *to);

ConvertMix delcore_affine_get_mix(const DelcoreAffine *affine, gint row);

/* The three rows of a @matrix from YUV, for an output of packed RGB. Alpha is left 0. */
ConvertRgb delcore_matrix_get_rgb(const ConvertMix *matrix, const Packing *packing, bool *v_first);

/* 0xAARRGGBB as @info's components. */
void delcore_colour_from_argb(const DelcoreVideoInfo *info, guint32 argb,
                              guint8 components[N_COMPONENTS]);

/* What a balance does to a picture's components: @mix, and then a curve on some. */
typedef struct {
    DelcoreAffine mix;
    guint8 mixed, curved; /* a bit for each component */
} DelcoreAdjustment;

DelcoreAdjustment delcore_balance_get_adjustment(const DelcoreBalance *balance,
                                                 const DelcoreVideoInfo *info);
gdouble delcore_balance_apply_curve(const DelcoreBalance *balance, const DelcoreVideoInfo *info,
                                    gdouble value);

/* The same for the convert kernel. */
void delcore_balance_get_tone(const DelcoreBalance *balance, const DelcoreVideoInfo *info,
                              ConvertTone *tone);
