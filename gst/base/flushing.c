#include "gst/base/flushing.h"

gboolean gst_delcore_pad_is_flushing(GstPad *pad)
{
    GST_OBJECT_LOCK(pad);

    const gboolean result = GST_PAD_IS_FLUSHING(pad);

    GST_OBJECT_UNLOCK(pad);
    return result;
}

static gboolean is_flushing(G_GNUC_UNUSED GstElement *element, GstPad *pad,
                            G_GNUC_UNUSED gpointer data)
{
    return gst_delcore_pad_is_flushing(pad);
}

static GstFlowReturn handle_event(GstPad *sink, GstObject *parent, GstEvent *event)
{
    const GstPadEventFunction handle = (GstPadEventFunction)sink->eventdata;
    const gboolean is_caps = GST_EVENT_TYPE(event) == GST_EVENT_CAPS;

    if (handle(sink, parent, event))
        return GST_FLOW_OK;
    if (gst_element_foreach_src_pad(GST_ELEMENT(parent), is_flushing, NULL))
        return GST_FLOW_FLUSHING;
    return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

void gst_delcore_pad_report_flushing(GstPad *sink)
{
    gst_pad_set_event_full_function_full(sink, handle_event, (gpointer)GST_PAD_EVENTFUNC(sink),
                                         NULL);
}
