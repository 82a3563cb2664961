/* Several pictures on one canvas, and masks and pictures over a frame. */
#ifndef DELCORE_COMPOSE_H
#define DELCORE_COMPOSE_H

#include <delcore/convert.h>
#include <delcore/polygon.h>

G_BEGIN_DECLS

/** The longest side that a layer may be scaled to. */
#define DELCORE_MAX_LAYER_SIZE (2 * DELCORE_MAX_SIZE)
/** The longest side of the blocks of a pixelated mask. */
#define DELCORE_MAX_BLOCK_SIZE 64

/** How a layer meets what lies under it. */
typedef enum {
    DELCORE_OPERATOR_OVER,
    /** Replaces it, alpha included. On a canvas without alpha the layer is opaque. */
    DELCORE_OPERATOR_SOURCE,
    /** The colours are those of DELCORE_OPERATOR_OVER, but the two alphas add up. */
    DELCORE_OPERATOR_ADD,
} DelcoreOperator;

/** One picture and its place. Start from delcore_layer_init(). */
typedef struct {
    DelcoreVideoInfo info;
    DelcoreRect place; /**< the picture is scaled to it; it may reach beyond the canvas */
    DelcoreMethod method;
    gdouble alpha;          /**< 0 to 1; multiplies the picture's own */
    gboolean premultiplied; /**< its colours have been multiplied by its own alpha */
    guint64 id; /**< unless 0, an overlay takes layers with the same id to have the same pixels */
    G_GNUC_EXTENSION union {
        G_GNUC_EXTENSION struct {
            guint16 left, right, top, bottom; /**< cut off the picture first */
            DelcoreDirection direction : 16;  /**< it is then rotated, and then scaled */
            DelcoreOperator blending : 16;
            gboolean interlaced; /**< as in DelcoreConvertExtras; only in a composition */
        };
        gpointer reserved[4];
    };
} DelcoreLayer;

/** Sets an opaque layer of @info's size in the corner, scaled by DELCORE_METHOD_BILINEAR2. */
DELCORE_API void delcore_layer_init(DelcoreLayer *layer, const DelcoreVideoInfo *info);

/** What lies under a composition's layers, as compositor's. */
typedef enum {
    DELCORE_BACKGROUND_CHECKER,
    DELCORE_BACKGROUND_BLACK,
    DELCORE_BACKGROUND_WHITE,
    DELCORE_BACKGROUND_TRANSPARENT, /**< every byte is 0 */
} DelcoreBackground;

/** Makes a composition, at first of no layers on a checkerboard. It takes each one's picture, which
 * may have any format; @output's must suit DELCORE_USE_BLEND. */
DELCORE_API DelcoreOp *delcore_op_new_compose(const DelcoreVideoInfo *output, GError **error);

/**
 * Sets what a composition shows, the lowest layer first. Where the output's chroma is subsampled,
 * a layer moves right and down onto its grid. An interlaced one moves down to an even row, or on
 * 4:2:0 to a multiple of 4, so that its fields are the output's. Setting the same again costs
 * nothing.
 */
DELCORE_API gboolean delcore_compose_set(DelcoreOp *op, DelcoreBackground background,
                                         const DelcoreLayer *layers, guint n_layers,
                                         GError **error);

/** Puts @argb, as 0xAARRGGBB, in place of a composition's background; 0 brings that back. */
DELCORE_API void delcore_compose_set_background_color(DelcoreOp *op, guint32 argb);

/** A part of a frame to hide. Members that are not needed may be left zero. */
typedef struct {
    DelcoreRect place; /**< widened to whole chroma samples; it may reach beyond the frame */
    gint32 block_size; /**< of pixelation: even, up to DELCORE_MAX_BLOCK_SIZE. 0 fills instead */
    guint32 color;     /**< of a fill, as 0xRRGGBB */
    gpointer reserved[2];
} DelcoreMask;

/**
 * Makes an overlay, at first of nothing. Its inputs are the frame and then each layer's picture.
 * If the output is that frame, only what is covered is touched. Frames may be interlaced: both
 * fields get the same drawing.
 */
DELCORE_API DelcoreOp *delcore_op_new_overlay(const DelcoreVideoInfo *info, GError **error);

/**
 * Sets an overlay's rectangular masks and its layers. It draws its polygons, then the masks in
 * order, then its outlines, and then the layers in order.
 */
DELCORE_API gboolean delcore_overlay_set(DelcoreOp *op, const DelcoreMask *masks, guint n_masks,
                                         const DelcoreLayer *layers, guint n_layers,
                                         GError **error);

/**
 * Sets the polygons that an overlay hides: every pixel that they reach into, widened to whole
 * chroma samples. @block_size and @color are as in a DelcoreMask. Call it only when they change.
 */
DELCORE_API gboolean delcore_overlay_set_polygons(DelcoreOp *op, const DelcorePolygon *polygons,
                                                  guint n_polygons, gint32 block_size,
                                                  guint32 color, GError **error);

/** A line along the inside of a rectangle's edge. */
typedef struct {
    DelcoreRect place; /**< cut to the frame, and widened to whole chroma samples */
    gint32 thickness;  /**< in pixels, from 1; also widened */
    guint32 color;     /**< as 0xRRGGBB */
    gpointer reserved[2];
} DelcoreOutline;

/** Sets the outlines that an overlay draws, the lowest first. All of them share their jobs. */
DELCORE_API gboolean delcore_overlay_set_outlines(DelcoreOp *op, const DelcoreOutline *outlines,
                                                  guint n_outlines, GError **error);

G_END_DECLS

#endif
