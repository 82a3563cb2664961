/* Planes of 8-bit samples in a tile's scratch memory. */
#pragma once

#include "dsp_kernels/runtime/arithmetic.h"

/* A stride of 0 repeats one row; a negative one walks upward. */
typedef struct {
    uint8_t *data;
    int32_t stride;
} Plane;

static inline uint8_t *plane_row(Plane plane, int32_t y)
{
    return plane.data + (intptr_t)y * plane.stride;
}

static inline Plane plane_at(Plane plane, int32_t x, int32_t y)
{
    return (Plane){plane_row(plane, y) + x, plane.stride};
}

static inline Plane plane_upside_down(Plane plane, int32_t height)
{
    return (Plane){plane_row(plane, height - 1), -plane.stride};
}

typedef struct {
    uint8_t *base;
    int32_t used;
} Scratch;

static inline void *scratch_take(Scratch *scratch, int32_t size)
{
    uint8_t *start = scratch->base + scratch->used;

    scratch->used += round_up(size, 32);
    return start;
}

static inline Plane scratch_take_plane(Scratch *scratch, int32_t width, int32_t height)
{
    /* An odd number of 32-byte steps keeps the rows of a column in different cache sets. */
    const int32_t stride = round_up(width, 32) | 32;

    return (Plane){scratch_take(scratch, stride * height), stride};
}
