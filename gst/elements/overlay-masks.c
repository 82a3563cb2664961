#include "gst/elements/overlay-masks.h"

#include "gst/base/engine.h"
#include "gst/base/polygons.h"
#include "gst/base/region.h"

#include <delcore/error.h>

#define GST_CAT_DEFAULT gst_delcore_debug

static void forget_settings(GstDelcoreMasks *masks)
{
    g_clear_pointer(&masks->places, g_array_unref);
    g_clear_pointer(&masks->polygons, g_array_unref);
    g_clear_pointer(&masks->region_type, g_free);
}

void gst_delcore_masks_clear(GstDelcoreMasks *masks)
{
    forget_settings(masks);
    g_clear_pointer(&masks->idle, g_hash_table_unref);
}

static gboolean parse_place(const GValue *value, DelcoreRect *place)
{
    gint32 *const numbers[] = {&place->x, &place->y, &place->width, &place->height};

    if (!GST_VALUE_HOLDS_ARRAY(value) || gst_value_array_get_size(value) != G_N_ELEMENTS(numbers))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const GValue *number = gst_value_array_get_value(value, i);

        if (!G_VALUE_HOLDS_INT(number))
            return FALSE;
        *numbers[i] = g_value_get_int(number);
    }
    return TRUE;
}

gboolean gst_delcore_masks_read(GstDelcoreMasks *masks, const GstDelcoreMaskSettings *settings,
                                GError **error)
{
    const gboolean pixelates = settings->mode == GST_DELCORE_MASK_PIXELATE;

    forget_settings(masks);
    masks->look = (DelcoreMask){.block_size = pixelates ? GST_ROUND_UP_2(settings->block_size) : 0,
                                .color = settings->color};
    masks->region_type = g_strdup(settings->region_type);
    masks->places = g_array_new(FALSE, FALSE, sizeof(DelcoreRect));
    for (guint i = 0; i < gst_value_array_get_size(&settings->rectangles); i++) {
        DelcoreRect place;

        if (!parse_place(gst_value_array_get_value(&settings->rectangles, i), &place)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "mask %u is not four integers; write masks=\"<<x,y,width,height>,...>\"",
                        i);
            return FALSE;
        }
        g_array_append_val(masks->places, place);
    }
    masks->polygons = gst_delcore_polygons_read(&settings->polygons, "polygons", error);
    return masks->polygons != NULL;
}

gboolean gst_delcore_masks_set_polygons(const GstDelcoreMasks *masks, DelcoreOp *op, GError **error)
{
    return delcore_overlay_set_polygons(op, (const DelcorePolygon *)masks->polygons->data,
                                        masks->polygons->len, masks->look.block_size,
                                        masks->look.color, error);
}

GArray *gst_delcore_masks_list(const GstDelcoreMasks *masks, GstBuffer *buffer)
{
    const GQuark type = g_quark_try_string(masks->region_type);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(DelcoreMask));
    DelcoreMask mask = masks->look;
    gpointer state = NULL;

    for (guint i = 0; i < masks->places->len; i++) {
        mask.place = g_array_index(masks->places, DelcoreRect, i);
        g_array_append_val(list, mask);
    }
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;

        mask.place = gst_delcore_region_get_place(region);
        if (type != 0 && region->roi_type == type)
            g_array_append_val(list, mask);
    }
    return list;
}

static gboolean place_hides_nothing(DelcoreRect place, const DelcoreVideoInfo *frame)
{
    return place.width == 0 || place.height == 0 || place.x >= frame->width ||
           place.y >= frame->height || (gint64)place.x + place.width <= 0 ||
           (gint64)place.y + place.height <= 0;
}

static gboolean polygon_lies_outside(const DelcorePolygon *polygon)
{
    DelcoreCorner low = polygon->corners[0], high = low;

    for (const DelcoreCorner *corner = polygon->corners;
         corner < polygon->corners + polygon->n_corners; corner++) {
        low = (DelcoreCorner){MIN(low.x, corner->x), MIN(low.y, corner->y)};
        high = (DelcoreCorner){MAX(high.x, corner->x), MAX(high.y, corner->y)};
    }
    return low.x >= 1 || low.y >= 1 || high.x <= 0 || high.y <= 0;
}

/* Takes @name, which stays the same as long as the mask does. */
static gboolean is_newly_idle(GstDelcoreMasks *masks, GHashTable *earlier, char *name)
{
    const gboolean is_known = earlier && g_hash_table_contains(earlier, name);

    return g_hash_table_add(masks->idle, name) && !is_known;
}

void gst_delcore_masks_warn_of_idle(GstDelcoreMasks *masks, GstElement *element,
                                    const DelcoreVideoInfo *frame)
{
    g_autoptr(GHashTable) earlier = masks->idle;

    masks->idle = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < masks->places->len; i++) {
        const DelcoreRect place = g_array_index(masks->places, DelcoreRect, i);

        if (!place_hides_nothing(place, frame))
            continue;

        g_autofree char *name =
            g_strdup_printf("%dx%d at %d,%d", place.width, place.height, place.x, place.y);

        if (is_newly_idle(masks, earlier, g_strdup(name)))
            GST_ELEMENT_WARNING(element, RESOURCE, SETTINGS,
                                ("mask %u (%s) hides nothing of a %dx%d picture", i, name,
                                 frame->width, frame->height),
                                (NULL));
    }
    for (guint i = 0; i < masks->polygons->len; i++)
        if (polygon_lies_outside(&g_array_index(masks->polygons, DelcorePolygon, i)) &&
            is_newly_idle(masks, earlier, g_strdup_printf("polygon %u", i)))
            GST_ELEMENT_WARNING(element, RESOURCE, SETTINGS,
                                ("polygon %u hides nothing; its corners must be fractions of the "
                                 "picture, not pixels",
                                 i),
                                (NULL));
}
