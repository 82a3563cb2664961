/* delcoreoverlay's outlines and labels for regions of interest. */
#pragma once

#include "gst/elements/overlay-glyphs.h"
#include "gst/elements/overlay-pictures.h"

#define GST_DELCORE_N_REGION_COLORS 12

/* Zeroed, it draws none. */
typedef struct {
    char *type, *font;
    GQuark color_owners[GST_DELCORE_N_REGION_COLORS];
    GHashTable *labels;   /* GstVideoOverlayRectangles by colour and text; NULL if one failed */
    gint32 width, height; /* of the frame that they were made for */
} GstDelcoreOutliner;

/* @type is a type of region, "*" for all, or NULL. */
void gst_delcore_outliner_configure(GstDelcoreOutliner *outliner, const char *type,
                                    const char *font);
void gst_delcore_outliner_clear(GstDelcoreOutliner *outliner);

/* Appends the DelcoreOutlines of @buffer's regions, and the GstDelcorePictures of their labels,
 * which last until the next call. Where text cannot be rendered there are only outlines. */
void gst_delcore_outliner_draw(GstDelcoreOutliner *outliner, GstDelcoreGlyphs *glyphs,
                               GstBuffer *buffer, const GstDelcoreMedia *frame, GArray *outlines,
                               GArray *pictures);
