/* The routines of the neighbourhood filters. Each makes @n samples, and no output overlaps an
 * input. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* Enough for the widest Gaussian, and for a 7x7 kernel. */
#define FILTER_MAX_TERMS 78

/* (offset + the sum of weights[k] * (ins[2 * k] + ins[2 * k + 1])) >> shift, exactly. A pair must
 * fit 16 bits and the whole 32. */
typedef struct {
    int32_t n_terms; /* even, and not 0 */
    int32_t offset;
    int32_t shift;
    int16_t weights[FILTER_MAX_TERMS];
} FilterSum;

#define FILTER_MAX_SMOOTH_RADIUS 20
#define FILTER_SMOOTH_BITS 7

/* A symmetric blur in 16 bits, which takes half the work: the centre times weights[0], plus the
 * mean of each pair at distance k times weights[k]. Each mean and product is rounded. Its words
 * have FILTER_SMOOTH_BITS below the point and its weights 15, which add up to one at most. */
typedef struct {
    int32_t radius;
    int16_t weights[FILTER_MAX_SMOOTH_RADIUS + 1];
} FilterSmoothing;

/* How a gradient's magnitude is shown: added to black, or from a threshold that is not 0 on as
 * white. */
typedef struct {
    uint8_t black, white, threshold;
} FilterLevels;

typedef void FilterWiden(int16_t *out, const uint8_t *in, int32_t shift, int32_t n);
/* A sample's neighbours lie multiples of @step from it. @upcoming is a hint, and is never read: the
 * caller needs @n bytes from there next. */
typedef void FilterSmoothAcross(int16_t *out, const int16_t *in, int32_t step,
                                const FilterSmoothing *smoothing, const uint8_t *upcoming,
                                int32_t n);
/* @centre points into an array of rows. */
typedef void FilterSmoothDown(uint8_t *out, const int16_t *const *centre,
                              const FilterSmoothing *smoothing, int32_t n);
/* Both saturate. */
typedef void FilterSumToWords(int16_t *out, const int16_t *const *ins, const FilterSum *sum,
                              int32_t n);
typedef void FilterSumToBytes(uint8_t *out, const int16_t *const *ins, const FilterSum *sum,
                              int32_t n);
/* Sorts each column of the rows @ins, lowest first. */
typedef void FilterSort(uint8_t *const *outs, const uint8_t *const *ins, int32_t n);
/* Sample i comes from the square of @ins whose left column is i. */
typedef void FilterMedian(uint8_t *out, const uint8_t *const *ins, int32_t n);
/* Two rows from four, which share the work on the middle ones. */
typedef void FilterMedianPair(uint8_t *const *outs, const uint8_t *const *ins, int32_t n,
                              bool bypass_cache);
typedef void FilterSobel(uint8_t *out, const uint8_t *const *ins, const FilterLevels *levels,
                         int32_t n);

typedef struct {
    PlaneRows planes;
    FilterWiden *widen;
    FilterSmoothAcross *smooth_across;
    FilterSmoothDown *smooth_down;
    FilterSumToWords *sum_to_words;
    FilterSumToBytes *sum_to_bytes;
    FilterSort *sort5;
    FilterMedian *median5; /* of a cross */
    FilterMedian *median9;
    FilterMedianPair *median9_pair;
    FilterMedian *median25; /* of sorted columns */
    FilterSobel *sobel;
} FilterRows;

/* The portable routines. SIMD routines call them for rows that are too short. */
FilterWiden filter_widen_c;
FilterSmoothAcross filter_smooth_across_c;
FilterSmoothDown filter_smooth_down_c;
FilterSumToWords filter_sum_to_words_c;
FilterSumToBytes filter_sum_to_bytes_c;
FilterSort filter_sort5_c;
FilterMedian filter_median5_c, filter_median9_c, filter_median25_c;
FilterMedianPair filter_median9_pair_c;
FilterSobel filter_sobel_c;

void filter_rows_use_orc(FilterRows *rows);
void filter_rows_use_simd(FilterRows *rows);
void filter_rows_use_simd_medians(FilterRows *rows);
