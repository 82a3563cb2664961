/* Walking upstream, from pad to pad. */
#pragma once

#include <gst/gst.h>

/* A walk ends after so many elements, since a pipeline may have a loop. */
#define GST_DELCORE_MAX_HOPS 64

/* A reference to the first pad that leads to @source inside its element or bin, or NULL. */
static inline GstPad *gst_delcore_pad_get_feeder(GstPad *source)
{
    GstIterator *links = gst_pad_iterate_internal_links(source);
    g_auto(GValue) item = G_VALUE_INIT;
    GstPad *sink = links && gst_iterator_next(links, &item) == GST_ITERATOR_OK
                       ? g_value_dup_object(&item)
                       : NULL;

    g_clear_pointer(&links, gst_iterator_free);
    return sink;
}
