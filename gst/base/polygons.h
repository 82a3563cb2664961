/* Settings that are lists of polygons: "<<x,y, x,y, x,y>,<...>>", in fractions of the picture. */
#pragma once

#include <delcore/polygon.h>
#include <gst/gst.h>

/* Ends the blurb of such a setting. */
#define GST_DELCORE_POLYGONS_SYNTAX "as corners in fractions of the picture: <<x,y, x,y, x,y>,...>"

/* A live array, whose member is a GValue. It takes anything, so that GObject never drops a
 * malformed list and carries on with the old one. */
GParamSpec *gst_delcore_param_spec_polygons(const char *name, const char *nick, const char *blurb);

/* Returns checked DelcorePolygons that own their corners, or fails with a message that names the
 * setting @name and the polygon. */
GArray *gst_delcore_polygons_read(const GValue *array, const char *name, GError **error);

/* Whether both lists of DelcorePolygons have one at @index, and the same. */
gboolean gst_delcore_polygons_match(const GArray *a, const GArray *b, guint index);
