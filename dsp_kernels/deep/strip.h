/* What the stages of the deep kernel share. */
#pragma once

#include "dsp_kernels/deep/deep.h"

/* Samples after the end of a row that doubling and halving may touch. */
#define DEEP_SLACK 4

typedef struct {
    const DeepParams *params;
    /* While a tile is only measured these three are NULL, and the stages just take scratch. */
    const DeepRows *rows;
    const DelcoreView *input, *output;
    DelcoreRect *measured_input;
    Scratch scratch;
    bool bypass_cache;
} DeepWork;

/* A component of the source. Its rows stop at the crop; its columns go on, and repeat the edge. */
typedef struct {
    DelcoreRect needed; /* on its own grid; empty if none of it is */
    WidePlane plane;
    int32_t x, y; /* of the plane's first sample */
} DeepSource;

static inline WidePlane deep_take_plane(DeepWork *work, int32_t width, int32_t height)
{
    const Plane plane = scratch_take_plane(&work->scratch, 2 * (width + DEEP_SLACK), height);

    return (WidePlane){(int16_t *)plane.data, plane.stride >> 1};
}

/* The source's samples that @region of a grid of the output needs, past the crop's edges too. */
DelcoreRect deep_find_needed(const DeepParams *params, const DeepFetch *fetch, DelcoreRect region);

/* Unpacks what is needed of each of the N_COMPONENTS @sources, and applies the levels. */
void deep_read_sources(DeepWork *work, DeepSource *sources);

/* Returns @source scaled and rotated, for @region of a grid of the output. */
WidePlane deep_resample(DeepWork *work, const DeepFetch *fetch, const DeepSource *source,
                        DelcoreRect region);

/* One row of a packing. Formats of 8 bits go by way of bytes, a row of them for each component. */
typedef struct {
    const Packing *packing;
    const Sample *sample;
    int32_t n_groups;
    Plane bytes;
} DeepPacker;

void deep_packer_init(DeepPacker *packer, DeepWork *work, const DeepFormat *format, int32_t index,
                      int32_t n_groups);
/* @components is indexed as for packing_unpack. Of a format of bytes, any may be NULL. */
void deep_unpack(const DeepWork *work, const DeepPacker *packer, int16_t *const *components,
                 const uint8_t *in);
void deep_pack(const DeepWork *work, const DeepPacker *packer, uint8_t *out,
               const int16_t *const *components);
