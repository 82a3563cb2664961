/* The source samples that a run of a grid's samples needs. */
#pragma once

#include "dsp_kernels/convert/convert.h"

typedef struct {
    int32_t first_sample, n_samples;
    int32_t first, count; /* of the source, past the crop's edges too */
    int32_t first_read, n_read;
} ConvertSpan;

static inline ConvertSpan convert_find_span(const ConvertAxis *axis, int32_t start, int32_t length,
                                            bool reversed)
{
    const int32_t first_sample = reversed ? 1 - start - length : start;
    /* Even a run that lies wholly past an edge reads the sample at that edge. */
    const int32_t first = min32(convert_position_of(axis, first_sample) >> 8, axis->high);
    const int32_t last = max32(
        (convert_position_of(axis, first_sample + length - 1) >> 8) + axis->n_taps - 1, axis->low);
    const int32_t first_read = max32(first, axis->low);

    return (ConvertSpan){first_sample,     length,     first,
                         last - first + 1, first_read, min32(last, axis->high) - first_read + 1};
}
