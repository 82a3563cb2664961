/* Filters that make each sample from its neighbours in the same component. */
#pragma once

#include "dsp_kernels/filter/rows.h"
#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/runtime/runtime.h"

/* The furthest that any kind but FILTER_BLUR_DOWN looks up or down. */
#define FILTER_MAX_RADIUS_Y FILTER_MAX_SMOOTH_RADIUS

typedef enum {
    FILTER_MEDIAN5,
    FILTER_MEDIAN9,
    FILTER_MEDIAN25,
    FILTER_SOBEL,
    FILTER_CONVOLVE, /* this and the rest work on words */
    FILTER_SMOOTH,   /* a blur with no negative weight */
    FILTER_BLUR,
    /* A blur whose halo would crowd a tile out of XYRAM is two passes, with words in between. */
    FILTER_BLUR_ACROSS,
    FILTER_BLUR_DOWN,
} FilterKind;

typedef enum {
    FILTER_ACTION_FILL,
    FILTER_ACTION_KEEP,
    FILTER_ACTION_APPLY,
} FilterAction;

typedef struct {
    uint8_t action; /* a FilterAction */
    uint8_t fill;
    uint8_t x_shift, y_shift;
    int32_t radius_x, radius_y;
    /* Term k of a blur is the two samples at distance k. A convolution has only the second sum. */
    FilterSum across, down;
    FilterSmoothing smooth_across, smooth_down;
    /* Between two passes, row y is row y * n_sharing + place of a plane of words. */
    uint8_t word_plane, n_sharing, place;
} FilterComponent;

/* A place in a convolution's kernel. */
typedef struct {
    int8_t column, row; /* row is FILTER_NO_ROW for the other half of a term with one sample */
} FilterTap;

#define FILTER_NO_ROW (-1)

typedef struct {
    int32_t kind; /* a FilterKind */
    int32_t width, height;
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
    FilterComponent components[N_COMPONENTS];
    FilterLevels levels;
    FilterTap taps[2 * FILTER_MAX_TERMS];
} FilterParams;

TILE_KERNEL_DECLARE(filter, FilterRows);

/* Widens the windows of each plane to what @rect needs, and returns its scratch size. */
int32_t filter_measure_tile(const FilterParams *params, DelcoreRect rect, DelcoreRect *input,
                            DelcoreRect *output);
