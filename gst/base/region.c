#include "gst/base/region.h"

static DelcoreRect find_new_place(const GstMeta *region, const GstDelcoreGeometry *geometry)
{
    return delcore_convert_map_region(
        &geometry->input, &geometry->output, &geometry->settings,
        gst_delcore_region_get_place((const GstVideoRegionOfInterestMeta *)region));
}

static gboolean follow(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta, gpointer geometry)
{
    if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        gst_delcore_region_move(meta, find_new_place(*meta, geometry));
    return TRUE;
}

void gst_delcore_regions_follow(GstBuffer *buffer, const GstDelcoreGeometry *geometry)
{
    gst_buffer_foreach_meta(buffer, follow, (gpointer)geometry);
}

void gst_delcore_regions_carry(GstBuffer *output, GstBuffer *input,
                               const GstDelcoreGeometry *geometry)
{
    gpointer state = NULL;

    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             input, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
        const DelcoreRect place = find_new_place(meta, geometry);

        if (place.width <= 0 || place.height <= 0)
            continue;

        GstVideoRegionOfInterestMeta *copy = gst_buffer_add_video_region_of_interest_meta_id(
            output, region->roi_type, place.x, place.y, place.width, place.height);

        copy->id = region->id;
        copy->parent_id = region->parent_id;
        for (const GList *item = region->params; item; item = item->next)
            gst_video_region_of_interest_meta_add_param(copy, gst_structure_copy(item->data));
    }
}
