/* What the stages of the convert kernel share. */
#pragma once

#include "dsp_kernels/convert/convert.h"

typedef struct {
    const ConvertParams *params;
    /* While a tile is only measured these three are NULL, and the stages just take scratch. */
    const ConvertRows *rows;
    const DelcoreView *input, *output;
    DelcoreRect *measured_input;
    Scratch scratch;
    bool bypass_cache;
} ConvertWork;

/* A plane without data is absent. */
typedef struct {
    Plane planes[N_COMPONENTS];
} Components;

/* @wanted, if it is there; else a new plane in scratch. */
static inline Plane convert_plane_or_new(ConvertWork *work, Plane wanted, int32_t width,
                                         int32_t height)
{
    return wanted.data ? wanted : scratch_take_plane(&work->scratch, width, height);
}

/* Sets in @fetched the components that @grid has, for @region of it. Each lies in the source, in
 * scratch, or in its plane of @targets. */
void convert_fetch(ConvertWork *work, ConvertGrid grid, DelcoreRect region,
                   const Components *targets, Components *fetched);

/* Fetches @region of the output's pixels through the matrix, into @targets or scratch. With
 * has_rgb it writes the output itself. */
void convert_through_matrix(ConvertWork *work, DelcoreRect region, const Components *targets,
                            Components *result);

/* Gives absent components their neutral value, in rows of @width. */
void convert_fill_in_absent(ConvertWork *work, Components *components, int32_t width);

static inline void components_clear(Components *components)
{
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        components->planes[c] = (Plane){NULL, 0};
}
