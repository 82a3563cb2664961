/* Converting interlaced frames. A field is a picture of its own, with rows twice as far apart. */
#pragma once

#include "libdelcore/ops/mapping.h"
#include "libdelcore/stream/graph.h"

/* In convert.c: a single pass, from arguments that have been checked. @field may be NULL. */
DelcoreOp *delcore_convert_new_pass(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                    const DelcoreConvertSettings *settings,
                                    const DelcoreConvertExtras *extras, const FieldMapping *field);

/* For interlaced frames. FALSE if converting them whole mixes no fields either, or if the output
 * cannot have fields. */
gboolean delcore_convert_needs_fields(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                      const DelcoreConvertSettings *settings);

/* A pass for each field, where that function says so. */
DelcoreOp *delcore_convert_new_fields(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                      const DelcoreConvertSettings *settings,
                                      const DelcoreConvertExtras *extras);

/* Adds the passes of such an @op to another operation's graph. There is a surface for each frame of
 * either picture. */
void delcore_convert_declare_fields(DelcoreOp *op, DelcoreGraph *graph,
                                    const DelcoreSurface *inputs, const DelcoreSurface *outputs);

/* A single pass that makes a progressive picture of one field of the crop, which must be upright.
 * Its input is the rows that this puts in @rows, which has a member for each frame of the picture.
 * NULL if the crop is too low to have both fields. */
DelcoreOp *delcore_convert_new_from_field(const DelcoreVideoInfo *input,
                                          const DelcoreVideoInfo *output,
                                          const DelcoreConvertSettings *settings,
                                          gboolean is_bottom, DelcoreRowChoice *rows);
