/* The arithmetic of demosaicing. A row of the mosaic has green and one more colour, its "own". */
#pragma once

#include "dsp_kernels/convert/rows.h"

#define DEBAYER_GAIN_BITS 12

typedef struct {
    bool own_last; /* the own colour comes after green */
    bool alpha_first;
    /* A hint. An atomic operation must then come before another thread reads the pixels. */
    bool bypass_cache;
} __attribute__((aligned(4))) DebayerPixels;

/* @gains are those of the even and the odd samples. */
typedef void DebayerLevel(uint8_t *out, const uint8_t *in, uint8_t black, const uint16_t *gains,
                          int32_t n);
/* Makes the row's own colour, green and the other colour. @lines points at the row among its
 * neighbours, all of which reach as far beyond both ends as the method looks. */
typedef void DebayerInterpolate(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                                int32_t n);
/* Bilinear, straight to opaque pixels of four bytes. */
typedef void DebayerToRgb32(uint8_t *out, const uint8_t *const *lines, bool green_first,
                            DebayerPixels pixels, int32_t n);

typedef struct {
    ConvertRows convert;
    DebayerLevel *level;
    DebayerInterpolate *bilinear; /* looks 1 sample away */
    DebayerInterpolate *malvar;   /* looks 2 */
    DebayerToRgb32 *to_rgb32;
} DebayerRows;

DebayerLevel debayer_level_c;
DebayerInterpolate debayer_bilinear_c, debayer_malvar_c;
DebayerToRgb32 debayer_to_rgb32_c;

void debayer_rows_use_orc(DebayerRows *rows);
void debayer_rows_use_simd(DebayerRows *rows);
