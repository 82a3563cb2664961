/* One component of a tile on its way through a filter: rows enter a ring, and results leave it. */
#pragma once

#include "dsp_kernels/filter/filter.h"

typedef struct {
    const FilterParams *params;
    const FilterComponent *component;
    const FilterRows *rows;
    int32_t x, width; /* of the result, in samples */
    int32_t margin;   /* samples on each side of that in a row that enters */
    int32_t depth;    /* rows in the ring */
    int32_t next;     /* the oldest of them, which the next row replaces */
    Plane ring;
    uint8_t *line;   /* the row that enters, where the ring holds something made of it */
    Plane workspace; /* sorted columns, or one row of words */
    uint8_t *result;
} FilterLane;

/* Takes the buffers of a lane whose other members are set. Touches no memory if rows is NULL. */
void filter_lane_start(FilterLane *lane, Scratch *scratch);

/* Where the next row is to be put, from its left margin on. */
uint8_t *filter_lane_get_entrance(const FilterLane *lane);

/* Takes in that row. FILTER_BLUR_ACROSS writes its result to @words. */
void filter_lane_enter(FilterLane *lane, int16_t *words);

/* Makes the row at the middle of a full ring, in @out unless it lies ready elsewhere. */
const uint8_t *filter_lane_produce(const FilterLane *lane, uint8_t *out);

/* A blur's second direction. @centre is the middle one of 2 * radius_y + 1 rows. */
void filter_lane_blur_down(const FilterLane *lane, uint8_t *out, const int16_t *const *centre);
