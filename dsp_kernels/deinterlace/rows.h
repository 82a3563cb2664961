/* Routines that interpolate the rows that a field lacks. A sample comes from its own column, so
 * they take any bytes. The output never overlaps an input. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* The rows around a missing one, from the top down. Five fields take turns in time. */
typedef struct {
    const uint8_t *earliest[2], *latest[2]; /* one above and one below, like the field's own */
    const uint8_t *before[3], *after[3];    /* two above, the row itself, and two below */
    const uint8_t *own[4];                  /* three and one above, one and three below */
    /* The stream has no field before this one, or none after, so the other stands in for it. */
    bool is_outermost;
} DeinterlaceWindow;

/* Detail between the rows is taken for still where it exceeds the change in time by so much. */
#define DEINTERLACE_DETAIL_MARGIN 8

typedef void DeinterlaceAverage(uint8_t *out, const uint8_t *above, const uint8_t *below, int32_t n,
                                bool bypass_cache);
typedef void DeinterlaceAdapt(uint8_t *out, const DeinterlaceWindow *window, int32_t n,
                              bool bypass_cache);

typedef struct {
    PlaneRows planes;
    DeinterlaceAverage *average;
    DeinterlaceAdapt *adapt;
} DeinterlaceRows;

/* The portable routines. SIMD routines call them for rows that are too short. */
DeinterlaceAverage deinterlace_average_c;
DeinterlaceAdapt deinterlace_adapt_c;

void deinterlace_rows_use_simd(DeinterlaceRows *rows);
