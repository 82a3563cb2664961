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

/* 0xAARRGGBB as @info's components. */
void delcore_colour_from_argb(const DelcoreVideoInfo *info, guint32 argb,
                              guint8 components[N_COMPONENTS]);

/* What @balance does to @info's components. */
void delcore_balance_get_tone(const DelcoreBalance *balance, const DelcoreVideoInfo *info,
                              ConvertTone *tone);
