#include "gst/base/opaque.h"

#define READABLE "gst-delcore-readable"
#define PASSABLE "gst-delcore-passable"

GstPadTemplate *gst_delcore_template_new(const char *name, GstPadDirection direction,
                                         GstCaps *readable, const GstCaps *passable)
{
    g_autoptr(GstCaps) all = gst_caps_copy(readable);
    GstCaps *opaque = gst_caps_new_empty();

    for (guint i = 0; passable && i < gst_caps_get_size(passable); i++)
        gst_caps_append_structure_full(opaque,
                                       gst_structure_copy(gst_caps_get_structure(passable, i)),
                                       gst_caps_features_new_any());
    gst_caps_append(all, gst_caps_copy(opaque));

    GstPadTemplate *template = gst_pad_template_new(name, direction, GST_PAD_ALWAYS, all);

    /* Like their class, they live for ever. */
    GST_MINI_OBJECT_FLAG_SET(readable, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    GST_MINI_OBJECT_FLAG_SET(opaque, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    g_object_set_data(G_OBJECT(template), READABLE, gst_caps_ref(readable));
    g_object_set_data(G_OBJECT(template), PASSABLE, opaque);
    return template;
}

GstCaps *gst_delcore_pad_get_readable_caps(GstPad *pad)
{
    GstCaps *readable = g_object_get_data(G_OBJECT(GST_PAD_PAD_TEMPLATE(pad)), READABLE);

    return readable ? gst_caps_ref(readable) : gst_pad_get_pad_template_caps(pad);
}

static gboolean is_readable(GstPad *pad, const GstCapsFeatures *features)
{
    g_autoptr(GstCaps) readable = gst_delcore_pad_get_readable_caps(pad);

    for (guint i = 0; !gst_caps_features_is_any(features) && i < gst_caps_get_size(readable); i++)
        if (gst_caps_features_is_equal(gst_caps_get_features(readable, i), features))
            return TRUE;
    return FALSE;
}

GstCaps *gst_delcore_pad_pick_opaque(GstPad *pad, const GstCaps *caps)
{
    GstCaps *allowed = g_object_get_data(G_OBJECT(GST_PAD_PAD_TEMPLATE(pad)), PASSABLE);
    g_autoptr(GstCaps) unknown = gst_caps_new_empty();

    if (gst_caps_is_any(caps))
        return gst_caps_ref(allowed);
    for (guint i = 0; i < gst_caps_get_size(caps); i++)
        if (!is_readable(pad, gst_caps_get_features(caps, i)))
            gst_caps_append(unknown, gst_caps_copy_nth(caps, i));
    return gst_caps_intersect_full(unknown, allowed, GST_CAPS_INTERSECT_FIRST);
}

gboolean gst_delcore_pad_finds_opaque(GstPad *pad, const GstCaps *caps)
{
    for (guint i = 0; i < gst_caps_get_size(caps); i++)
        if (!gst_structure_has_name(gst_caps_get_structure(caps, i), "video/x-raw") ||
            gst_caps_features_is_any(gst_caps_get_features(caps, i)) ||
            is_readable(pad, gst_caps_get_features(caps, i)))
            return FALSE;
    return gst_caps_get_size(caps) > 0;
}
