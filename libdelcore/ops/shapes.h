/* Opaque shapes on a frame. However many there are, they take at most three passes: one finds the
 * means of pixelated blocks, one saves what the DSP will change, and one paints. */
#pragma once

#include "libdelcore/ops/format.h"
#include "libdelcore/ops/pieces.h"
#include "libdelcore/stream/graph.h"

#include <delcore/compose.h>

typedef struct {
    DelcorePass paint; /* first, so that describing its tiles finds the rest */
    DelcorePass average, save;
    DelcoreVideoInfo info;
    GArray *patches; /* BlendPatches on the chroma's grid */
    gint32 block_size;

    gboolean is_planned, saves, has_table;
    DelcorePieces pieces;
    DelcoreStore table, means, saved;
} DelcoreShapes;

void delcore_shapes_init(DelcoreShapes *shapes, const DelcoreVideoInfo *info);
void delcore_shapes_clear(DelcoreShapes *shapes);

/* These replace the shapes by ones that have been checked. */
void delcore_shapes_set_polygons(DelcoreShapes *shapes, const DelcorePolygon *polygons,
                                 guint n_polygons, gint32 block_size, guint32 rgb);
void delcore_shapes_set_outlines(DelcoreShapes *shapes, const DelcoreOutline *outlines,
                                 guint n_outlines);

/* Adds the steps that draw them on @frame. */
void delcore_shapes_declare(DelcoreShapes *shapes, DelcoreGraph *graph, const DelcoreFrame *frame);
