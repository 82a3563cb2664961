/* What the parts of the blend kernel share while they work on a tile. */
#pragma once

#include "dsp_kernels/blend/blend.h"

typedef struct {
    const BlendParams *params;
    const BlendRows *rows;
    const DelcoreView *layer, *output;
    DelcoreRect rect;
    DelcoreRect inside; /* the part of it that is drawn on */
    Scratch scratch;
    int32_t row_size;
} BlendWork;

/* One row of each component. */
typedef union {
    uint8_t *of[N_COMPONENTS];
    const uint8_t *to_read[N_COMPONENTS];
} BlendComponents;

static inline uint8_t *blend_take_row(BlendWork *work)
{
    return scratch_take(&work->scratch, work->row_size);
}

void blend_take_components(BlendWork *work, BlendComponents *components);

/* A bit for each component that @packing holds. */
uint32_t blend_list_components(const Packing *packing);

/* The pixels of @rect on the grid of @component. */
static inline DelcoreRect blend_samples_of(const BlendParams *params, int32_t component,
                                           DelcoreRect rect)
{
    return component == 1 || component == 2 ? rect_subsample(rect, params->x_shift, params->y_shift)
                                            : rect;
}

void blend_over(BlendWork *work);
void blend_paint(BlendWork *work);
void blend_patches(BlendWork *work, const DelcoreView *table);
void blend_average(BlendWork *work);
