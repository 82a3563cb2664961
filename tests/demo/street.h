/* The demo's scene, as a perfect camera would see it. */
#pragma once

#include <cairo.h>

/* The corrected picture. The scene goes on for the margin around it, which only a wide lens sees.
 */
enum {
    STREET_WIDTH = 768,
    STREET_HEIGHT = 432,
    STREET_MARGIN = 128
};

/* @seconds is 0 at the last frame and negative before it, so a clip of any length ends on the same
 * picture. */
void street_draw(cairo_t *cr, double seconds);
