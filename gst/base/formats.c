#include "gst/base/formats.h"

#include "gst/base/media.h"

/* These close the first list in this order, which decides between formats that suit equally. */
static const DelcoreFormat last_preferred[] = {
    DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGBX, DELCORE_FORMAT_XRGB,  DELCORE_FORMAT_XBGR,
    DELCORE_FORMAT_BGRA, DELCORE_FORMAT_RGBA, DELCORE_FORMAT_ARGB,  DELCORE_FORMAT_ABGR,
    DELCORE_FORMAT_RGB,  DELCORE_FORMAT_BGR,  DELCORE_FORMAT_RGB16, DELCORE_FORMAT_GRAY8,
    DELCORE_FORMAT_M420};

gboolean gst_delcore_format_is_preferred(DelcoreFormat format)
{
    return format <= DELCORE_FORMAT_M420;
}

static void add_name(GString *names, DelcoreFormat format, DelcoreFormatUse use)
{
    const char *name = delcore_format_get_name(format);

    /* An older GStreamer cannot describe the frames of a newer one's formats. */
    if (delcore_format_suits(format, use) &&
        (format == DELCORE_FORMAT_M420 ||
         gst_video_format_from_string(name) != GST_VIDEO_FORMAT_UNKNOWN))
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", name);
}

static void add_structure(GString *caps, const char *features, const GString *names)
{
    if (names->len == 0)
        return;
    g_string_append(caps, caps->len > 0 ? "; video/x-raw" : "video/x-raw");
    if (features)
        g_string_append_printf(caps, "(%s)", features);
    g_string_append_printf(caps, ", format = (string) { %s }, " GST_DELCORE_VIDEO_FIELDS,
                           names->str);
}

const char *gst_delcore_describe_video(DelcoreFormatUse use, const char *features)
{
    g_autoptr(GString) caps = g_string_new(NULL), preferred = g_string_new(NULL);
    g_autoptr(GString) others = g_string_new(NULL);

    for (DelcoreFormat format = 0; delcore_format_get_name(format); format++) {
        if (format <= DELCORE_FORMAT_AYUV)
            add_name(preferred, format, use);
        else if (!gst_delcore_format_is_preferred(format))
            add_name(others, format, use);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(last_preferred); i++)
        add_name(preferred, last_preferred[i], use);
    add_structure(caps, features, preferred);
    add_structure(caps, features, others);
    return g_intern_string(caps->str);
}

/* A list's first format speaks for all of it. */
static gboolean is_preferred(const GstStructure *structure)
{
    const GValue *value = gst_structure_get_value(structure, "format");
    DelcoreFormat format;

    if (!gst_structure_has_name(structure, "video/x-raw") || !value)
        return TRUE;
    if (GST_VALUE_HOLDS_LIST(value))
        value = gst_value_list_get_value(value, 0);
    return delcore_format_from_name(g_value_get_string(value), &format) &&
           gst_delcore_format_is_preferred(format);
}

gboolean gst_delcore_caps_have_preferred(const GstCaps *caps)
{
    for (guint i = 0; i < gst_caps_get_size(caps); i++)
        if (is_preferred(gst_caps_get_structure(caps, i)))
            return TRUE;
    return FALSE;
}

GstCaps *gst_delcore_caps_put_preferred_first(GstCaps *caps)
{
    GstCaps *others = gst_caps_new_empty();

    caps = gst_caps_make_writable(caps);
    for (guint i = 0; i < gst_caps_get_size(caps);) {
        if (is_preferred(gst_caps_get_structure(caps, i))) {
            i++;
        } else {
            gst_caps_append(others, gst_caps_copy_nth(caps, i));
            gst_caps_remove_structure(caps, i);
        }
    }
    gst_caps_append(caps, others);
    return caps;
}
