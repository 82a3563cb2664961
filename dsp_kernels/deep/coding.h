/* How the portable routines read and write a sample. */
#pragma once

#include "dsp_kernels/deep/rows.h"

/* A copy of what a loop asks of a Sample, which no store can change. */
typedef struct {
    int32_t headroom, mask, rounding;
    int32_t high_byte;
} Coding;

static inline void describe_coding(Coding *coding, const Sample *sample)
{
    coding->headroom = deep_get_headroom(sample);
    coding->mask = deep_get_mask(sample);
    coding->rounding = DEEP_ZERO + deep_get_rounding(sample);
    coding->high_byte = sample->type == SAMPLE_WORD_LE;
}
