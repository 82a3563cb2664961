/* Routines for wide samples. Whatever its depth, a value is shifted to the top of 16 bits and
 * centred: 512 of 10 bits and 128 of 8 both become 0. Outputs never overlap inputs, and nothing is
 * read or written beyond @n. */
#pragma once

#include "dsp_kernels/convert/rows.h"
#include "dsp_kernels/planes/packing.h"

#define DEEP_ZERO 32768
#define DEEP_LERP_BITS 15
#define DEEP_GAIN_BITS 15
/* Of the factors in a ConvertRgb. Its offset and sums have CONVERT_SUM_BITS. */
#define DEEP_RGB_BITS 12

/* A curve has an entry for each of the first 256 values, and 128 for each doubling after that.
 * Entries are half a wide sample, so that they need not be clipped before they are interpolated. */
#define DEEP_CURVE_OCTAVE 128
#define DEEP_CURVE_SIZE (10 * DEEP_CURVE_OCTAVE + 1)

/* A stride of 0 repeats one row; a negative one walks upward. */
typedef struct {
    int16_t *data;
    int32_t stride; /* in samples */
} WidePlane;

static inline int16_t *wide_row(WidePlane plane, int32_t y)
{
    return plane.data + (intptr_t)y * plane.stride;
}

/* (offset + the sum of rows times factors) >> shift, saturated. */
typedef struct {
    const int16_t *factors;
    int32_t count; /* even */
    int32_t offset, shift;
} DeepWeights;

/* From the @span values above @black to the @new_span above @new_black, all counted from the lowest
 * wide sample. The gain applies after the shift, which brings @span to 32768 or more. */
typedef struct {
    uint16_t black, span, new_black, new_span;
    uint16_t shift, gain;
} DeepLevels;

/* @fraction of the way from each sample of @first to the next. */
typedef struct {
    const int16_t *first;
    int32_t fraction;
} DeepPhase;

/* These take @n groups of words apart, or put them together. Components are in the order of their
 * words, but in 4:2:2 they are Y, U and V. */
typedef void DeepRead(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n);
typedef void DeepWrite(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                       bool bypass_cache);
typedef void DeepWiden(int16_t *out, const uint8_t *in, int32_t n);
/* To bytes: of one row, or of two in turn. */
typedef void DeepNarrow(uint8_t *out, const int16_t *const *ins, int32_t n, bool bypass_cache);
/* Reads little-endian words and narrows them, in one go. */
typedef void DeepShorten(uint8_t *out, const uint8_t *in, const Sample *sample, int32_t n,
                         bool bypass_cache);
/* @ins are luma, the first colour's chroma and the last one's. */
typedef void DeepToRgb(uint8_t *out, const int16_t *const *ins, const ConvertRgb *matrix, int32_t n,
                       bool bypass_cache);

/* @fraction of @b is under 1 << DEEP_LERP_BITS. */
typedef void DeepLerp(int16_t *out, const int16_t *a, const int16_t *b, int32_t fraction,
                      int32_t n);
typedef void DeepWeigh(int16_t *out, const int16_t *const *ins, const DeepWeights *weights,
                       int32_t n);
/* Makes @n pairs, from an even phase and an odd one. Each reads @n + 1 samples. */
typedef void DeepDouble(int16_t *out, const DeepPhase *phases, int32_t n);
/* Makes @n samples with the weights 1 2 1 if @cosited, else 2 2. Reads 2 * @n + 2. */
typedef void DeepHalve(int16_t *out, const int16_t *in, bool cosited, int32_t n);
/* Column i of @out is column @columns[i] of @in. They ascend. */
typedef void DeepPick(WidePlane out, WidePlane in, const int16_t *columns, int32_t width,
                      int32_t height);
typedef void DeepMirror(int16_t *out, const int16_t *in, int32_t n);
/* @width and @height are the input's. */
typedef void DeepTranspose(WidePlane out, WidePlane in, int32_t width, int32_t height);
typedef void DeepStretch(int16_t *out, const int16_t *in, const DeepLevels *levels, int32_t n);

typedef struct {
    PlaneRows planes;
    DeepRead *read_words, *read_pairs, *read_422, *read_v210;
    DeepWrite *write_words, *write_pairs, *write_422, *write_v210;
    DeepWiden *widen;
    DeepNarrow *narrow, *narrow_pairs;
    DeepShorten *shorten;
    DeepToRgb *to_rgb;
    DeepLerp *lerp;
    DeepWeigh *weigh;
    DeepDouble *double_columns;
    DeepHalve *halve_columns;
    DeepPick *pick_columns;
    DeepMirror *mirror;
    DeepTranspose *transpose;
    DeepStretch *stretch;
    ConvertTileLoop *pick_pixels; /* for DeepParams.only_picks; NULL without SIMD */
} DeepRows;

/* The portable routines. SIMD routines call them for rows that are too short. */
DeepRead deep_read_words_c, deep_read_pairs_c, deep_read_422_c, deep_read_v210_c;
DeepWrite deep_write_words_c, deep_write_pairs_c, deep_write_422_c, deep_write_v210_c;
DeepWiden deep_widen_c;
DeepNarrow deep_narrow_c, deep_narrow_pairs_c;
DeepShorten deep_shorten_c;
DeepToRgb deep_to_rgb_c;
DeepLerp deep_lerp_c;
DeepWeigh deep_weigh_c;
DeepDouble deep_double_columns_c;
DeepHalve deep_halve_columns_c;
DeepPick deep_pick_columns_c;
DeepMirror deep_mirror_c;
DeepTranspose deep_transpose_c;
DeepStretch deep_stretch_c;

/* Interpolates in a table of DEEP_CURVE_SIZE. No processor has a better way. */
void deep_apply_curve(int16_t *out, const int16_t *in, const int16_t *curve, int32_t n);
void deep_fill(int16_t *out, int16_t value, int32_t n);

/* All but the planes' routines, and those that write deep formats. */
void deep_rows_init_for_bytes(DeepRows *rows);
void deep_rows_use_simd(DeepRows *rows);
void deep_packing_use_simd(DeepRows *rows);
DeepPick deep_pick_columns_simd;
ConvertTileLoop deep_pick_pixels_simd;
DeepRead deep_read_v210_simd;
DeepWrite deep_write_v210_simd;

/* Between a sample's place in its word and the top of it. */
static inline int32_t deep_get_headroom(const Sample *sample)
{
    return 16 - sample->depth - sample->shift;
}

/* The bits of a wide sample that this depth has. */
static inline uint16_t deep_get_mask(const Sample *sample)
{
    return (uint16_t)(0xFFFF0000 >> sample->depth);
}

static inline int16_t deep_get_rounding(const Sample *sample)
{
    return (int16_t)(0x8000 >> sample->depth);
}
