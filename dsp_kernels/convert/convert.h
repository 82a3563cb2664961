/* The convert kernel: crop, scale, rotate, balance and convert in one pass.
 *
 * It works through a tile in strips. For each strip it fetches the source's components into
 * planes that are already scaled and rotated (fetch.c), mixes them through the colour matrix
 * (colour.c), and packs the result (convert.c). */
#pragma once

#include "dsp_kernels/convert/loop.h"
#include "dsp_kernels/runtime/runtime.h"

/* A number of samples: with 8 bits of fraction, and 24 more below those. The DSP's compiler may
 * have no 64-bit arithmetic. */
typedef struct {
    uint32_t coarse, fine;
} ConvertDistance;

/* How one direction of the source is sampled. Sample i is the output's coordinate, or its
 * negative if that direction is mirrored, so that positions always ascend. */
typedef struct {
    ConvertDistance origin, step; /* of sample i's first tap */
    int32_t low, high;            /* the crop; its edges replicate */
    int32_t n_taps;               /* each phase has them padded to an even number */
    int32_t phase_shift;
    int32_t first_tap; /* in ConvertParams.taps */
    bool is_copy;
    bool is_linear, has_byte_taps; /* see ConvertColumnFilter and filter_byte_columns */
} ConvertAxis;

/* Of @sample's first tap. The product is taken in two parts of 12 bits, to fit 32. */
static inline ConvertDistance convert_distance_of(const ConvertAxis *axis, int32_t sample)
{
    const int32_t low =
        (int32_t)(axis->origin.fine & 4095) + sample * (int32_t)(axis->step.fine & 4095);
    const int32_t high = (int32_t)(axis->origin.fine >> 12) +
                         sample * (int32_t)(axis->step.fine >> 12) + (low >> 12);

    return (ConvertDistance){axis->origin.coarse + (uint32_t)sample * axis->step.coarse +
                                 (uint32_t)(high >> 12),
                             (uint32_t)((high & 4095) << 12 | (low & 4095))};
}

/* The same with 8 bits of fraction. */
static inline int32_t convert_position_of(const ConvertAxis *axis, int32_t sample)
{
    return (int32_t)convert_distance_of(axis, sample).coarse;
}

/* For an axis with one tap. */
static inline int32_t convert_find_nearest(const ConvertAxis *axis, int32_t sample, bool reversed)
{
    return clamp32(convert_position_of(axis, reversed ? -sample : sample) >> 8, axis->low,
                   axis->high);
}

/* The sample positions that components are fetched onto. */
typedef enum {
    CONVERT_GRID_PIXELS,     /* one for each pixel of the output */
    CONVERT_GRID_UPSAMPLING, /* chroma that stays subsampled until the matrix upsamples it */
    CONVERT_GRID_CHROMA,     /* those of the output's own chroma */
    CONVERT_GRIDS,
} ConvertGrid;

typedef struct {
    ConvertAxis x, y;
    int32_t n_sources; /* 0 if the grid is not used */
    Packing sources[MAX_PACKINGS];
} ConvertFetch;

/* Where the output's pixels lie among the chroma samples that are upsampled, in quarters of a
 * sample: pixel p is at (p << shift) + offset. For 4:2:0 with centred chroma, shift is 1 and offset
 * is -1, so pixel 1 lies a quarter of the way from sample 0 to sample 1. */
typedef struct {
    int32_t shift, offset;
    int32_t fraction_mask; /* 0 repeats samples, 3 interpolates */
} ConvertUpsampling;

static inline int32_t convert_quarters_at(const ConvertUpsampling *upsampling, int32_t pixel)
{
    return (pixel * (1 << upsampling->shift) + upsampling->offset) &
           (~3 | upsampling->fraction_mask);
}

/* Colour balance, on the source's components as they are fetched. */
typedef struct {
    uint8_t mixed, looked_up; /* a bit for each component */
    ConvertMix mixes[3];
    uint8_t table[256];
} ConvertTone;

typedef struct {
    ConvertFetch fetches[CONVERT_GRIDS];
    bool is_scaled;
    bool transposed, reverse_rows, reverse_columns; /* the last two are the source's */
    ConvertTone tone;

    bool has_matrix;
    bool has_rgb;   /* rgb stands for the matrix, and packs its results */
    bool suits_rgb; /* it gives the same colours, even if alpha keeps it from being used so */
    bool v_first;   /* its first colour is red */
    bool narrows;   /* chroma is averaged from the pixels */
    bool cosited_x, cosited_y;
    int32_t n_full_size; /* colour components of the output that have a sample for each pixel */
    ConvertMix matrix[3];
    ConvertRgb rgb;
    ConvertUpsampling upsampling_x, upsampling_y;

    DelcoreRect picture; /* the rest of the output is border */
    uint8_t border[N_COMPONENTS];
    uint8_t alpha; /* of a picture that has none */
    int32_t chroma_x_shift, chroma_y_shift;
    int32_t strip_rows;
    int32_t output_port; /* 2 after a source whose fourth plane is read */
    int32_t n_targets;
    Packing targets[MAX_PACKINGS];
    ConvertLoop loop;

    int16_t taps[];
} ConvertParams;

/* The grid whose sources hold the chroma, unless the upsampling grid's do. */
static inline const ConvertFetch *convert_get_chroma_fetch(const ConvertParams *params)
{
    return &params->fetches[params->fetches[CONVERT_GRID_CHROMA].n_sources ? CONVERT_GRID_CHROMA
                                                                           : CONVERT_GRID_PIXELS];
}

TILE_KERNEL_DECLARE(convert, ConvertRows);

/* Goes through the motions of @rect without a pixel. Fills in the windows of the input's and the
 * output's planes, and returns the scratch size. */
int32_t convert_measure_tile(const ConvertParams *params, DelcoreRect rect, DelcoreRect *input,
                             DelcoreRect *output);
