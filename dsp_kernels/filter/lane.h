/* One component of a tile on its way through a filter: rows enter a ring, and results leave it. */
#pragma once

#include "dsp_kernels/filter/filter.h"

typedef struct {
    const FilterParams *params;
    const FilterComponent *component;
    const FilterRows *rows;
    int32_t step;         /* more than 1 for components that are filtered alike without unpacking */
    int32_t x, width;     /* of the result, in bytes */
    int32_t margin;       /* bytes on each side of that in a row that enters */
    int32_t first, count; /* the part of such a row that the picture fills */
    int32_t depth;        /* rows in the ring */
    int32_t next;         /* the oldest of them, which the next row replaces */
    Plane ring;
    uint8_t *line;   /* for unpacking, where the ring holds something made of the row */
    Plane workspace; /* sorted columns, or one row of words */
    uint8_t *result;
    const int16_t **terms;   /* the rows of a FilterSum, which are too many for the stack */
    bool bypass_cache;       /* the tile's */
    const uint8_t *upcoming; /* what a CPU may prefetch while it works on the row that enters */
} FilterLane;

/* Takes the buffers of a lane whose other members are set. Touches no memory if rows is NULL. */
void filter_lane_start(FilterLane *lane, Scratch *scratch);

/* Where the picture's part of the next row is unpacked to. */
uint8_t *filter_lane_get_entrance(const FilterLane *lane);

/* Takes in that part, which a lane of words may find elsewhere, and replicates its ends.
 * FILTER_BLUR_ACROSS writes its result to @words. */
void filter_lane_enter(FilterLane *lane, const uint8_t *in, int16_t *words);

/* Makes the row at the middle of a full ring, in @out unless it lies ready elsewhere. */
const uint8_t *filter_lane_produce(const FilterLane *lane, uint8_t *out);

/* A median or Sobel of @ins. Only the largest median needs a @workspace, of five rows. */
void filter_lane_apply_to_bytes(const FilterLane *lane, uint8_t *out, const uint8_t *const *ins,
                                Plane workspace, int32_t n);

/* Makes @samples of a packing with one component by a median or Sobel, with no ring, and returns
 * the scratch that it takes. Touches no memory if the lane's rows is NULL. */
int32_t filter_lane_run_direct(const FilterLane *lane, const Packing *packing, DelcoreRect samples,
                               DelcoreRect source, const DelcoreView *input,
                               const DelcoreView *output, Scratch scratch);
