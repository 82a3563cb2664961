#include "gst/base/decoder.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

/* A pipeline may have a loop. */
#define MAX_STEPS 64

/* The first pad that leads to @source inside its element or bin, or NULL. */
static GstPad *look_through(GstPad *source)
{
    GstIterator *links = gst_pad_iterate_internal_links(source);
    g_auto(GValue) item = G_VALUE_INIT;
    GstPad *sink = links && gst_iterator_next(links, &item) == GST_ITERATOR_OK
                       ? g_value_dup_object(&item)
                       : NULL;

    g_clear_pointer(&links, gst_iterator_free);
    return sink;
}

static gboolean is_fed_by_decoder(GstPad *sink, guint steps_left)
{
    g_autoptr(GstPad) source = gst_pad_get_peer(sink);
    g_autoptr(GstElement) element = source ? gst_pad_get_parent_element(source) : NULL;

    if (!source || steps_left == 0)
        return FALSE;
    if (GST_IS_VIDEO_DECODER(element))
        return g_object_class_find_property(G_OBJECT_GET_CLASS(element), "direct-rendering") !=
               NULL;
    if (GST_IS_BASE_TRANSFORM(element) &&
        !gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(element)) &&
        !gst_base_transform_is_in_place(GST_BASE_TRANSFORM(element)))
        return FALSE;

    g_autoptr(GstPad) earlier = look_through(source);

    return earlier && is_fed_by_decoder(earlier, steps_left - 1);
}

void gst_delcore_suit_decoder(GstPad *sink, GstQuery *query)
{
    guint index;

    if (!is_fed_by_decoder(sink, MAX_STEPS))
        return;
    while (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, &index))
        gst_query_remove_nth_allocation_meta(query, index);
}
