#include "gst/base/refusal.h"

#include "gst/base/forms.h"
#include "gst/base/opaque.h"
#include "gst/base/upstream.h"

/* The caps that @query has asked about in vain, or NULL. */
static const GstCaps *get_refused(GstQuery *query)
{
    GstCaps *asked = NULL, *result = NULL;
    gboolean is_accepted = TRUE;

    if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
        gst_query_parse_accept_caps(query, &asked);
        gst_query_parse_accept_caps_result(query, &is_accepted);
    } else if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
        gst_query_parse_caps(query, &asked);
        gst_query_parse_caps_result(query, &result);
        is_accepted = !result || !gst_caps_is_empty(result);
    }
    return is_accepted ? NULL : asked;
}

/* Whether the field @name of @caps, or with NULL their features, rule out all that @sink reads of
 * raw video. */
static gboolean is_obstacle(GstPad *sink, const GstCaps *caps, const char *name)
{
    g_autoptr(GstCaps) template = gst_delcore_pad_get_readable_caps(sink);
    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);
    g_autoptr(GstCaps) probe = gst_caps_new_empty_simple("video/x-raw");

    if (gst_caps_is_empty(plain) || !gst_caps_can_intersect(probe, template))
        return FALSE;
    if (!name)
        return gst_delcore_pad_finds_opaque(sink, caps);
    for (guint i = 0; i < gst_caps_get_size(plain); i++) {
        const GstStructure *structure = gst_caps_get_structure(plain, i);

        if (!gst_structure_has_name(structure, "video/x-raw") ||
            !gst_structure_has_field(structure, name))
            return FALSE;
        gst_caps_set_value(probe, name, gst_structure_get_value(structure, name));
        if (gst_caps_can_intersect(probe, template))
            return FALSE;
    }
    return TRUE;
}

/* The nearest caps event upstream that has the same obstacle as @refused. A pad holds its event
 * before it asks, so a mere enquiry finds none. The pads between may still hold older caps. */
static GstEvent *find_refused_stream(GstPad *sink, const GstCaps *refused, const char *name)
{
    g_autoptr(GstPad) pad = gst_object_ref(sink);

    if (!is_obstacle(sink, refused, name))
        return NULL;
    for (guint hops = 0; pad && hops < GST_DELCORE_MAX_HOPS; hops++) {
        g_autoptr(GstPad) source = gst_pad_get_peer(pad);
        g_autoptr(GstEvent) event =
            source ? gst_pad_get_sticky_event(source, GST_EVENT_CAPS, 0) : NULL;
        GstCaps *caps;

        if (event) {
            gst_event_parse_caps(event, &caps);
            if (is_obstacle(sink, caps, name))
                return g_steal_pointer(&event);
        }
        gst_object_unref(pad);
        pad = source ? gst_delcore_pad_get_feeder(source) : NULL;
    }
    return NULL;
}

static gboolean is_news(GstPad *sink, GstEvent *event)
{
    const GQuark quark = g_quark_from_static_string("gst-delcore-refused");
    gpointer seqnum = GUINT_TO_POINTER(gst_event_get_seqnum(event));

    if (g_object_get_qdata(G_OBJECT(sink), quark) == seqnum)
        return FALSE;
    g_object_set_qdata(G_OBJECT(sink), quark, seqnum);
    return TRUE;
}

static void explain_features(GstElement *element, const GstCaps *caps)
{
    g_autofree char *features = gst_caps_features_to_string(gst_caps_get_features(caps, 0));

    GST_ELEMENT_WARNING(element, CORE, NEGOTIATION,
                        ("%s cannot read video with the caps features %s; have upstream give plain "
                         "video/x-raw",
                         GST_OBJECT_NAME(element), features),
                        ("upstream gives %" GST_PTR_FORMAT, caps));
}

void gst_delcore_explain_refusal(GstPad *sink, GstQuery *query)
{
    const GstCaps *refused = get_refused(query);
    g_autoptr(GstEvent) format = refused ? find_refused_stream(sink, refused, "format") : NULL;
    g_autoptr(GstEvent) fields =
        refused ? find_refused_stream(sink, refused, "interlace-mode") : NULL;
    g_autoptr(GstEvent) features = refused ? find_refused_stream(sink, refused, NULL) : NULL;
    g_autoptr(GstElement) element = gst_pad_get_parent_element(sink);
    GstEvent *event = format ? format : fields ? fields : features;
    GstCaps *caps;

    if (!element || !event || !is_news(sink, event))
        return;
    gst_event_parse_caps(event, &caps);
    if (!format && !fields)
        return explain_features(element, caps);

    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);
    const GstStructure *video = gst_caps_get_structure(plain, 0);
    const char *name = gst_structure_get_string(video, "format");
    const char *mode = gst_structure_get_string(video, "interlace-mode");
    g_autofree char *what = !fields ? g_strdup_printf("%s video", name)
                                    : g_strdup_printf("interlaced (%s) %s%svideo", mode,
                                                      format ? name : "", format ? " " : "");

    GST_ELEMENT_WARNING(element, CORE, NEGOTIATION,
                        ("%s cannot take %s; put %s before it", GST_OBJECT_NAME(element), what,
                         !fields  ? "delcoreconvert"
                         : format ? "delcoreconvert ! delcoredeinterlace"
                                  : "delcoredeinterlace"),
                        ("upstream gives %" GST_PTR_FORMAT, caps));
}
