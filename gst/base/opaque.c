#include "gst/base/opaque.h"

GstCaps *gst_delcore_template_add_opaque(GstCaps *template, const GstCaps *plain)
{
    template = gst_caps_make_writable(template);
    for (guint i = 0; i < gst_caps_get_size(plain); i++)
        gst_caps_append_structure_full(template,
                                       gst_structure_copy(gst_caps_get_structure(plain, i)),
                                       gst_caps_features_new_any());
    return template;
}

static GstCaps *pick_from_template(GstPad *pad, gboolean has_any_features)
{
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);
    GstCaps *picked = gst_caps_new_empty();

    for (guint i = 0; i < gst_caps_get_size(template); i++)
        if (gst_caps_features_is_any(gst_caps_get_features(template, i)) == has_any_features)
            gst_caps_append(picked, gst_caps_copy_nth(template, i));
    return picked;
}

GstCaps *gst_delcore_pad_get_readable_caps(GstPad *pad)
{
    return pick_from_template(pad, FALSE);
}

static gboolean is_readable(GstPad *pad, const GstCapsFeatures *features)
{
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);

    for (guint i = 0; !gst_caps_features_is_any(features) && i < gst_caps_get_size(template); i++) {
        const GstCapsFeatures *known = gst_caps_get_features(template, i);

        if (!gst_caps_features_is_any(known) && gst_caps_features_is_equal(known, features))
            return TRUE;
    }
    return FALSE;
}

GstCaps *gst_delcore_pad_pick_opaque(GstPad *pad, const GstCaps *caps)
{
    g_autoptr(GstCaps) allowed = pick_from_template(pad, TRUE);
    g_autoptr(GstCaps) unknown = gst_caps_new_empty();

    if (gst_caps_is_any(caps))
        return g_steal_pointer(&allowed);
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
