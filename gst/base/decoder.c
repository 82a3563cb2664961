#include "gst/base/decoder.h"

#include "gst/base/upstream.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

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

    g_autoptr(GstPad) earlier = gst_delcore_pad_get_feeder(source);

    return earlier && is_fed_by_decoder(earlier, steps_left - 1);
}

void gst_delcore_suit_decoder(GstPad *sink, GstQuery *query)
{
    guint index;

    if (!is_fed_by_decoder(sink, GST_DELCORE_MAX_HOPS))
        return;
    while (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, &index))
        gst_query_remove_nth_allocation_meta(query, index);
}
