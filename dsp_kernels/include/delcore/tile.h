/* One tile of work, as a kernel sees it on every back end. */
#ifndef DELCORE_TILE_H
#define DELCORE_TILE_H

#include <stdint.h>

/** Frames that one job reads and writes: each has an SDMA channel of its own. */
#define DELCORE_MAX_PORTS 4
/** Planes of one frame. */
#define DELCORE_MAX_PLANES 3

/** A rectangle; empty if either side is not positive. */
typedef struct {
    int32_t x, y, width, height;
} DelcoreRect;

/** The part of a plane that a tile may touch. */
typedef struct {
    uint8_t *data;      /**< the window's first byte */
    int32_t stride;     /**< bytes from one row to the next */
    DelcoreRect window; /**< in bytes and rows of the plane */
} DelcoreView;

/** What a kernel is called with. */
typedef struct DelcoreTile {
    DelcoreRect rect;                                         /**< the part of the output to make */
    DelcoreView views[DELCORE_MAX_PORTS][DELCORE_MAX_PLANES]; /**< inputs, then outputs */
    const void *params;
    uint8_t *scratch;      /**< aligned to 64 bytes */
    const void *rows;      /**< the row functions of the kernel's family */
    uint32_t bypass_cache; /**< the output is too large to be worth keeping in a CPU's cache */
} DelcoreTile;

/** Returns the address of byte @x in row @y of the plane, which must lie in the window. */
static inline uint8_t *delcore_view_at(const DelcoreView *view, int32_t x, int32_t y)
{
    return view->data + (intptr_t)(y - view->window.y) * view->stride + (x - view->window.x);
}

#endif
