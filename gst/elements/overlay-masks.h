/* delcoreoverlay's privacy masks: from its settings and a frame's regions to the operation. */
#pragma once

#include <delcore/compose.h>
#include <gst/gst.h>

typedef enum {
    GST_DELCORE_MASK_FILL,
    GST_DELCORE_MASK_PIXELATE,
} GstDelcoreMaskMode;

typedef struct {
    GValue rectangles, polygons;
    char *region_type;
    GstDelcoreMaskMode mode;
    guint color;
    gint block_size;
} GstDelcoreMaskSettings;

/* The settings as they were last read. Zeroed, it is clear. */
typedef struct {
    DelcoreMask look; /* all but its place */
    GArray *places;   /* DelcoreRects */
    GArray *polygons;
    char *region_type;
    GHashTable *idle; /* the names of those that hide nothing, which have been warned of */
} GstDelcoreMasks;

void gst_delcore_masks_clear(GstDelcoreMasks *masks);

/* The functions below need this to have succeeded. */
gboolean gst_delcore_masks_read(GstDelcoreMasks *masks, const GstDelcoreMaskSettings *settings,
                                GError **error);

gboolean gst_delcore_masks_set_polygons(const GstDelcoreMasks *masks, DelcoreOp *op,
                                        GError **error);

/* Returns the DelcoreMasks for @buffer. The fixed ones come first. */
GArray *gst_delcore_masks_list(const GstDelcoreMasks *masks, GstBuffer *buffer);

/* Warns once of each fixed mask that lies outside the picture. It was meant for another size or in
 * other units, so what it should hide is showing. */
void gst_delcore_masks_warn_of_idle(GstDelcoreMasks *masks, GstElement *element,
                                    const DelcoreVideoInfo *frame);
