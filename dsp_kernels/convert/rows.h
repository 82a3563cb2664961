/* The arithmetic of scaling and of colour. A "wide" sample is (value - 128) * 256 in 16 bits. */
#pragma once

#include "dsp_kernels/planes/rows.h"

#define CONVERT_MAX_TAPS 128
#define CONVERT_TAP_BITS 14
#define CONVERT_TAP_ROUNDING (1 << (CONVERT_TAP_BITS - 1))
#define CONVERT_TAP_256TH (1 << (CONVERT_TAP_BITS - 8))
#define CONVERT_MIX_BITS 13
#define CONVERT_SUM_BITS 5
/* Bytes after its last tap that filter_columns may read, and narrow and expand after their last
 * sample. Their values do not matter. */
#define CONVERT_OVERREAD 16

/* One component from three: the factors are Q13, the offset Q5 with its rounding. Only mix8 takes
 * odd factors. */
typedef struct {
    int16_t factors[3];
    int16_t offset;
} ConvertMix;

typedef enum {
    CONVERT_RGB_ALPHA_LAST,
    CONVERT_RGB_ALPHA_FIRST,
    CONVERT_RGB_THREE_BYTES,
} ConvertRgbLayout;

/* YUV to packed RGB. Green lies between two "outer" colours, each made from one chroma. */
typedef struct {
    int16_t luma, offset;
    int16_t outer[2];
    int16_t green[2];
    uint8_t layout; /* a ConvertRgbLayout */
    uint8_t alpha;
} ConvertRgb;

/* Where the samples of chroma lie across a row of pixels. */
typedef enum {
    CONVERT_SITING_NEAREST, /* each is repeated for two pixels */
    CONVERT_SITING_COSITED, /* on every second pixel */
    CONVERT_SITING_CENTRED, /* between two */
    CONVERT_SITING_FULL,    /* on every pixel */
} ConvertSiting;

/* A row of luma, and for each component of chroma the rows above and below it. */
typedef struct {
    const uint8_t *luma;
    const uint8_t *upper[2], *lower[2];
    int32_t lower_quarters; /* the lower row's weight, from 0 to 3 */
    /* In quarters of a sample of chroma: where the first pixel lies, and the step, 2 or 4. */
    int32_t quarters, step;
    bool interpolates; /* across; else @quarters is rounded down to a whole sample */
    bool bypass_cache;
    int32_t out_stride; /* with bypass_cache: a hint of where the next rows go, or 0 */
} ConvertYuvRow;

/* Up to three rows and their weights. */
typedef struct {
    const uint8_t *rows[3];
    int16_t weights[3];
    int16_t count;
} ConvertBlend;

/* A position has its first tap's column above 8 bits of fraction, whose top bits pick a phase. */
typedef struct {
    const int32_t *positions; /* ascending */
    const int16_t *taps;      /* n_taps for each phase */
    int32_t n_taps;           /* even */
    int32_t phase_shift;
    bool is_linear; /* there are two taps, and the second is the fraction itself */
} ConvertColumnFilter;

/* @fraction of @b, in 256ths, is from 1 to 255. Rows that will soon be read lie @ahead bytes
 * further on, which is only a hint. */
typedef void ConvertLerp(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction,
                         intptr_t ahead, int32_t n);
/* @n_taps is even. */
typedef void ConvertFilterRows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                               int32_t n_taps, int32_t n);
typedef void ConvertFilterColumns(Plane out, Plane in, const ConvertColumnFilter *filter,
                                  int32_t width, int32_t height);
/* Weights that sum to 256 give wide samples; to 64, the input of expand and narrow. */
typedef void ConvertWiden(int16_t *out, const ConvertBlend *blend, int32_t n);
/* Makes @n pairs. Each half lies its number of quarters after the sample that it points at. */
typedef void ConvertExpand(int16_t *out, const int16_t *even, int32_t even_quarters,
                           const int16_t *odd, int32_t odd_quarters, int32_t n);
/* Makes @n samples with the weights 1 2 1 if @cosited, else 2 2. */
typedef void ConvertNarrow(int16_t *out, const int16_t *in, bool cosited, int32_t n);
typedef void ConvertMix8(uint8_t *out, const uint8_t *const *ins, const ConvertMix *mix, int32_t n);
typedef void ConvertMix16(uint8_t *out, const int16_t *const *ins, const ConvertMix *mix,
                          int32_t n);
typedef void ConvertToRgb(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                          int32_t n);

/* See loop.h. */
typedef enum {
    CONVERT_LOOP_STAGES,
    CONVERT_LOOP_COPY,    /* the two formats have the same rows */
    CONVERT_LOOP_REORDER, /* the same groups of four bytes, in another order */
    CONVERT_LOOP_PICK,    /* those, mirrored or scaled by the nearest pixel */
    CONVERT_LOOP_PICK_RGB16,
    CONVERT_LOOP_REPACK,
    CONVERT_LOOP_SUBSAMPLE_RGB,
    CONVERT_LOOP_SUBSAMPLE_422,
    CONVERT_LOOP_TO_RGB,
    CONVERT_LOOP_TO_RGBA, /* the same, with alpha from a fourth plane */
    CONVERT_LOOPS,
} ConvertLoopKind;

typedef void ConvertTileLoop(const DelcoreTile *tile);

typedef struct {
    PlaneRows planes;
    ConvertLerp *lerp;
    ConvertFilterRows *filter_rows;
    ConvertFilterColumns *filter_columns;
    /* For a linear filter, or one phase of at most four taps in whole 256ths, if the first taps of
     * eight columns lie within 15 samples. */
    ConvertFilterColumns *filter_byte_columns;
    ConvertWiden *widen;
    ConvertExpand *expand;
    ConvertNarrow *narrow;
    ConvertMix8 *mix8;
    ConvertMix16 *mix16;
    ConvertToRgb *to_rgb;
    ConvertTileLoop *loops[CONVERT_LOOPS]; /* NULL leaves the tile to the stages */
} ConvertRows;

ConvertLerp convert_lerp_c;
ConvertFilterRows convert_filter_rows_c;
ConvertFilterColumns convert_filter_columns_c;
ConvertWiden convert_widen_c;
ConvertExpand convert_expand_c;
ConvertNarrow convert_narrow_c;
ConvertMix8 convert_mix8_c;
ConvertMix16 convert_mix16_c;
ConvertToRgb convert_to_rgb_c;

void convert_rows_use_orc(ConvertRows *rows);
void convert_rows_use_simd(ConvertRows *rows);

static inline const int16_t *convert_taps_at(const ConvertColumnFilter *filter, int32_t position)
{
    return filter->taps + ((position & 255) >> filter->phase_shift) * filter->n_taps;
}

static inline int32_t convert_rgb_layout_get_size(ConvertRgbLayout layout)
{
    return layout == CONVERT_RGB_THREE_BYTES ? 3 : 4;
}

static inline ConvertSiting convert_yuv_row_get_siting(const ConvertYuvRow *row)
{
    if (row->step == 4)
        return CONVERT_SITING_FULL;
    if (!row->interpolates)
        return CONVERT_SITING_NEAREST;
    return row->quarters & 1 ? CONVERT_SITING_CENTRED : CONVERT_SITING_COSITED;
}

static inline void convert_yuv_row_skip(ConvertYuvRow *row, int32_t n_pixels)
{
    row->luma += n_pixels;
    row->quarters += n_pixels * row->step;
}

/* What widen adds to centre its sums on 128. */
static inline int16_t convert_blend_offset(const ConvertBlend *blend)
{
    int32_t total = 0;

    for (int32_t k = 0; k < blend->count; k++)
        total += blend->weights[k];
    return (int16_t)(-128 * total);
}
