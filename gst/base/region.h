/* Regions of interest as rectangles. */
#pragma once

#include "gst/base/geometry.h"

#include <gst/video/video.h>

/* A region's numbers are unsigned, but detectors store negative corners in them too. */
static inline DelcoreRect gst_delcore_region_get_place(const GstVideoRegionOfInterestMeta *region)
{
    return (DelcoreRect){(gint32)region->x, (gint32)region->y, (gint32)MIN(region->w, G_MAXINT32),
                         (gint32)MIN(region->h, G_MAXINT32)};
}

/* For gst_buffer_foreach_meta(): an empty @place removes the region. */
static inline void gst_delcore_region_move(GstMeta **meta, DelcoreRect place)
{
    GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)*meta;

    region->x = place.x;
    region->y = place.y;
    region->w = place.width;
    region->h = place.height;
    if (place.width <= 0 || place.height <= 0)
        *meta = NULL;
}

/* Moves the regions on a writable @buffer from @geometry's input to its output. They are rounded
 * outward, and those that are cut off go. */
void gst_delcore_regions_follow(GstBuffer *buffer, const GstDelcoreGeometry *geometry);

/* Adds @input's regions to @output, moved in the same way. */
void gst_delcore_regions_carry(GstBuffer *output, GstBuffer *input,
                               const GstDelcoreGeometry *geometry);
