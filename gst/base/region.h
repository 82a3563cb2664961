/* Regions of interest as rectangles. */
#pragma once

#include <delcore/video.h>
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
