/* What compositions and overlays ask of their layers. */
#pragma once

#include <delcore/compose.h>

gboolean delcore_layers_check(const DelcoreLayer *layers, guint n_layers, GError **error);
gboolean delcore_layers_equal(const GArray *kept, const DelcoreLayer *layers, guint n_layers);

/* Whether both become the same pixels, if they are given the same. Their alpha is left out. */
gboolean delcore_layer_is_made_alike(const DelcoreLayer *a, const DelcoreLayer *b);

guint8 delcore_layer_get_opacity(const DelcoreLayer *layer);

/* Whether its samples, once converted, take the place of those of @canvas. */
gboolean delcore_layer_replaces(const DelcoreLayer *layer, const DelcoreVideoInfo *canvas);

/* Those that convert it onto the canvas. */
DelcoreConvertSettings delcore_layer_get_settings(const DelcoreLayer *layer);

/* Whether converting it to @target takes a pass for each field. Those write only whole stores. */
gboolean delcore_layer_needs_fields(const DelcoreLayer *layer, const DelcoreVideoInfo *target);

/* Whether it is shown whole, at its own size and the way round that it comes. */
gboolean delcore_layer_keeps_geometry(const DelcoreLayer *layer);
