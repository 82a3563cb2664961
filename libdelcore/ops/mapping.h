/* The geometry of a conversion, for the convert kernel and the deep one. */
#pragma once

#include "dsp_kernels/convert/convert.h"

#include <delcore/convert.h>

typedef struct {
    gint32 shift; /* 1 if the grid has a sample for every second pixel */
    gboolean cosited;
} Grid;

/* One direction of the source, and the direction of the output that it becomes. */
typedef struct {
    gint32 crop_start, crop_size;
    gint32 picture_start, picture_size;
    gboolean reversed;
    Grid source_chroma, output_chroma;
    gboolean same_siting;
} Mapping;

/* The arguments of delcore_resampler_design. */
typedef struct {
    DelcoreMethod method;
    gdouble centre, step;
} Sampling;

#define PIXEL_GRID ((Grid){0, TRUE})

static inline gboolean mapping_is_scaled(const Mapping *mapping)
{
    return mapping->crop_size != mapping->picture_size;
}

void delcore_mappings_find(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                           const DelcoreConvertSettings *settings, Mapping *columns, Mapping *rows);

/* Where on the grid @from the first sample of the output's grid @to lies. */
gdouble delcore_mapping_find_centre(const Mapping *mapping, Grid from, Grid to);

/* How to get from the one grid to the other. Sets the edges of @axis. */
Sampling delcore_mapping_sample(const Mapping *mapping, const DelcoreConvertSettings *settings,
                                Grid from, Grid to, ConvertAxis *axis);

/* The picture's place in @output. At an edge it takes in the pixels that only pad the planes. */
DelcoreRect delcore_convert_find_picture(const DelcoreConvertSettings *settings,
                                         const DelcoreVideoInfo *output);
