/* Drawing on an operation's output, as a list of passes that is kept from frame to frame.
 *
 * Passes write whole cells of 8 by 2 pixels. One that changes only part of a cell, or blends,
 * needs what was there: on the DSP an earlier pass saves that, so that either can be redone, unless
 * the whole canvas can be drawn again. */
#pragma once

#include "dsp_kernels/blend/blend.h"
#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/layer.h"
#include "libdelcore/stream/graph.h"

#define DELCORE_CELL_WIDTH 8
#define DELCORE_CELL_HEIGHT 2

/* A picture that passes read or write: a store, or else an input or the output. */
typedef struct {
    DelcoreStore *store;
    gint input; /* or DELCORE_SHEET_OUTPUT */
    DelcoreVideoInfo info;
    gint32 x, y; /* of its first pixel, on the canvas */
} DelcoreSheet;

#define DELCORE_SHEET_OUTPUT (-1)

typedef struct {
    DelcoreVideoInfo info;
    gboolean is_translucent; /* the output's alpha counts */
    gboolean saves;          /* FALSE on the CPU, which never redoes a pass and so works in place */
    gboolean is_redrawable;  /* its passes make all of the output, so they too work in place */
    GArray *steps;
    DelcoreStore saved, converted, premultiplied;
} DelcoreCanvas;

void delcore_canvas_init(DelcoreCanvas *canvas, const DelcoreVideoInfo *info);
void delcore_canvas_clear(DelcoreCanvas *canvas);

/* Forgets the passes, to take new ones that suit @graph. */
void delcore_canvas_begin(DelcoreCanvas *canvas, const DelcoreGraph *graph);
/* Adds them to @graph. */
void delcore_canvas_declare(DelcoreCanvas *canvas, DelcoreGraph *graph, const DelcoreFrame *inputs,
                            const DelcoreFrame *output);

/* The cells that a clipped rectangle touches, and those that it fills. */
DelcoreRect delcore_canvas_round_out(const DelcoreCanvas *canvas, DelcoreRect rect);
DelcoreRect delcore_canvas_round_in(const DelcoreCanvas *canvas, DelcoreRect rect);

/* These add passes. @area is made of whole cells, and layers have been checked. */

/* Copies all of @input, which is like the output. */
void delcore_canvas_copy(DelcoreCanvas *canvas, gint input);
/* A checkerboard of two colours, given as components; or with @cell_size 0 only the first. */
void delcore_canvas_paint(DelcoreCanvas *canvas, DelcoreRect place, gint32 cell_size,
                          const guint8 colours[2][N_COMPONENTS]);
void delcore_canvas_pixelate(DelcoreCanvas *canvas, DelcoreRect place, gint32 block_size);
/* Replaces @area; with @border, as 0xAARRGGBB, where the layer does not reach. */
void delcore_canvas_put_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer, gint input,
                              DelcoreRect area, guint32 border);
/* The layer's corner is on the chroma's grid. */
void delcore_canvas_blend_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer, gint input,
                                DelcoreRect area);

/* Narrows the passes from @first_step on, which were added for the bounds of @area, to its
 * rectangles. If it @is_slight, each is one job. */
void delcore_canvas_confine(DelcoreCanvas *canvas, guint first_step, const GArray *area,
                            gboolean is_slight);

/* The two halves of blending, for a layer that is kept. The first makes @part of it, scaled and in
 * the canvas's colours with straight alpha, in @store. */
DelcoreSheet delcore_canvas_prepare_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer,
                                          gint input, DelcoreRect part, DelcoreStore *store);
void delcore_canvas_blend_prepared(DelcoreCanvas *canvas, const DelcoreLayer *layer,
                                   const DelcoreSheet *prepared, DelcoreRect area);

/* For passes of the blend kernel that are kept elsewhere. A table of patches is left to them. */
BlendParams *delcore_blend_params_new(BlendMode mode, const DelcoreVideoInfo *canvas,
                                      DelcoreRect place);
void delcore_blend_describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile);
