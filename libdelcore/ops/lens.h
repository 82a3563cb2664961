/* The geometry of a warp, in floating point: from a pixel of the output to its source. */
#pragma once

#include <delcore/warp.h>

typedef struct {
    gdouble x, y;
} DelcorePoint;

typedef struct {
    gdouble to_ray[3][3]; /* from a pixel of the output to a direction in front of the lens */
    DelcoreLensModel model;
    gdouble k[DELCORE_MAX_DISTORTION];
    gboolean is_tilted;
    gdouble tilt[3][3]; /* projects onto the sensor */
    DelcoreCamera camera;
} DelcoreLens;

/* Fails for settings that are singular or not finite. */
gboolean delcore_lens_init(DelcoreLens *lens, const DelcoreWarpSettings *settings, GError **error);

/* Replaces the coefficients that the settings gave. */
gboolean delcore_lens_set_distortion(DelcoreLens *lens, const gdouble *distortion, guint count,
                                     GError **error);

/* Not finite if @pixel is within @margin pixels of the horizon, across which the source leaps
 * from one infinity to the other. */
DelcorePoint delcore_lens_find_source(const DelcoreLens *lens, DelcorePoint pixel, gdouble margin);
