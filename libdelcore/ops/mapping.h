/* The geometry of a conversion, for the convert kernel and the deep one. */
#pragma once

#include "dsp_kernels/convert/convert.h"

#include <delcore/convert.h>

typedef struct {
    gint32 shift; /* 1 if the grid has a sample for every second pixel */
    gboolean cosited;
    gdouble offset; /* in pixels, of a field's chroma */
} Grid;

/* What a field's conversion needs that whole numbers of its rows cannot say. */
typedef struct {
    /* The frame's crop and picture, whose edges fall inside the field's rows. */
    gdouble crop_start, crop_size, picture_start, picture_size;
    /* How far below the middle of its two rows 4:2:0 chroma lies, unless it is cosited. */
    gdouble source_chroma_offset, output_chroma_offset;
    gint32 last_chroma_row; /* of the source; a bottom field may be one short */
    gboolean is_scaled;     /* its rows are interpolated, and not just moved */
} FieldMapping;

/* One direction of the source, and the direction of the output that it becomes. */
typedef struct {
    gint32 crop_start, crop_size;
    gint32 picture_start, picture_size;
    gboolean reversed;
    Grid source_chroma, output_chroma;
    gboolean same_siting;
    const FieldMapping *field; /* for the rows of one; else NULL */
} Mapping;

/* The arguments of delcore_resampler_design. */
typedef struct {
    DelcoreMethod method;
    gdouble centre, step;
} Sampling;

#define PIXEL_GRID ((Grid){0, TRUE, 0})

static inline gboolean mapping_is_scaled(const Mapping *mapping)
{
    return mapping->field ? mapping->field->is_scaled : mapping->crop_size != mapping->picture_size;
}

void delcore_mappings_find(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                           const DelcoreConvertSettings *settings, Mapping *columns, Mapping *rows);

/* Makes @rows those of @field, unless that is NULL. */
void delcore_mapping_set_field(Mapping *rows, const DelcoreConvertSettings *settings,
                               const FieldMapping *field);

/* Sets the first and last of the source's samples on the grid @from that @axis may read. */
void delcore_mapping_set_edges(const Mapping *mapping, Grid from, ConvertAxis *axis);

/* Where on the grid @from the first sample of the output's grid @to lies. */
gdouble delcore_mapping_find_centre(const Mapping *mapping, Grid from, Grid to);

/* How to get from the one grid to the other. Sets the edges of @axis. */
Sampling delcore_mapping_sample(const Mapping *mapping, const DelcoreConvertSettings *settings,
                                Grid from, Grid to, ConvertAxis *axis);

/* The picture's place in @output. At an edge it takes in the pixels that only pad the planes. */
DelcoreRect delcore_convert_find_picture(const DelcoreConvertSettings *settings,
                                         const DelcoreVideoInfo *output);
