/* Covers scattered patches with rectangles that hold little else, so that work follows their area.
 */
#pragma once

#include "dsp_kernels/blend/blend.h"

#include <glib.h>

typedef struct {
    DelcoreRect area;        /* holds the patches */
    gint32 align_x, align_y; /* of the pieces; powers of two */
    gint32 slack;            /* the area that costs as much as one more piece */
    gint32 largest;          /* area of a piece */
} DelcoreCutting;

typedef struct {
    GArray *rects;   /* DelcoreRects that do not overlap */
    GArray *patches; /* the BlendPatches of one piece after another, cut to it, in their order */
    GArray *starts;  /* guints: each piece's first patch, and then the end */
    DelcoreRect bounds;
} DelcorePieces;

DelcorePieces delcore_pieces_cut(const GArray *patches, const DelcoreCutting *cutting);
/* Zeroed, they are clear. */
void delcore_pieces_clear(DelcorePieces *pieces);

/* Appends a BlendPatch, unless @place is empty. @colour may be NULL. */
void delcore_patches_add(GArray *patches, DelcoreRect place, const guint8 *colour);
