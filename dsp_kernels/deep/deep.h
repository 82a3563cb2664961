/* The deep kernel: what the convert kernel does, in 16 bits, for formats of more than 8 and for
 * levels.
 *
 * For each strip of a tile it unpacks what it needs of the source into wide planes (source.c),
 * brings them to the output's grids (resample.c), balances and mixes them (deep.c), and only then
 * rounds to the output's depth (packing.c). */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/deep/rows.h"

/* Of the source and of the output. Chroma has its own only where it is subsampled. */
typedef enum {
    DEEP_GRID_PIXELS,
    DEEP_GRID_CHROMA,
    DEEP_GRIDS,
} DeepGrid;

typedef enum {
    DEEP_COLUMNS_COPIED,
    DEEP_COLUMNS_DOUBLED,
    DEEP_COLUMNS_HALVED,
    DEEP_COLUMNS_PICKED,   /* each is one of the source's */
    DEEP_COLUMNS_FILTERED, /* transposed, and then filtered as rows are */
} DeepColumns;

/* From a grid of the source to one of the output. An axis with several phases has one more at its
 * end, and taps are interpolated between them. */
typedef struct {
    ConvertAxis x, y;
    uint8_t components; /* a bit for each */
    uint8_t columns;    /* a DeepColumns */
} DeepFetch;

/* One component from others on the same grid: see DeepWeights. */
typedef struct {
    int16_t factors[4];
    uint8_t inputs[4];
    int32_t count; /* 0 leaves the component as it is */
    int32_t offset, shift;
} DeepMix;

typedef struct {
    Sample sample;
    uint8_t n_packings;
    uint8_t x_shift, y_shift; /* of chroma */
    Packing packings[MAX_PACKINGS];
} DeepFormat;

typedef struct {
    DeepFormat source, target;
    int32_t output_port;
    DelcoreRect crops[DEEP_GRIDS]; /* on the source's grids */
    /* For each packing of the source: where in taps a bit for each of its rows says whether any tap
     * lies on it, or -1 if that is so for all. */
    int32_t used_rows[MAX_PACKINGS];
    uint8_t stretched; /* a bit for each component */
    DeepLevels levels;

    DeepFetch fetches[DEEP_GRIDS][DEEP_GRIDS];      /* to the first grid, from the second */
    bool transposed, reverse_rows, reverse_columns; /* the last two are the source's */

    /* For each grid of the output, a bit for each component that the source lacks, that goes into
     * the matrix, and that comes out of it. */
    uint8_t constants[DEEP_GRIDS], balanced[DEEP_GRIDS], made[DEEP_GRIDS];

    DeepMix balance[3];
    uint8_t curved; /* a bit for each component */
    int32_t curve;  /* in taps */

    DeepMix matrix[3];
    bool has_rgb; /* rgb stands for the matrix, and packs its results */
    bool v_first; /* its first colour is red */
    ConvertRgb rgb;
    bool only_shortens; /* each byte of the picture is one of the source's words, rounded */
    bool only_picks;    /* each pixel is a word, and one of the source's as it stands */

    DelcoreRect picture; /* the rest of the output is border */
    int16_t border[N_COMPONENTS];
    int16_t alpha; /* of a picture that has none */
    int32_t strip_rows;

    int16_t taps[];
} DeepParams;

static inline DeepGrid deep_get_grid(const DeepFormat *format, int32_t component)
{
    return format->x_shift > 0 && (component == 1 || component == 2) ? DEEP_GRID_CHROMA
                                                                     : DEEP_GRID_PIXELS;
}

/* The samples on @grid of the output that lie under @pixels. */
static inline DelcoreRect deep_get_region(const DeepParams *params, DeepGrid grid,
                                          DelcoreRect pixels)
{
    return grid == DEEP_GRID_PIXELS
               ? pixels
               : rect_subsample(pixels, params->target.x_shift, params->target.y_shift);
}

TILE_KERNEL_DECLARE(deep, DeepRows);

/* As convert_measure_tile. */
int32_t deep_measure_tile(const DeepParams *params, DelcoreRect rect, DelcoreRect *input,
                          DelcoreRect *output);
