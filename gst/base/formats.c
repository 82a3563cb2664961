#include "gst/base/formats.h"

#include "gst/base/media.h"

#define INTERLACED_FIELDS                                                                          \
    GST_DELCORE_VIDEO_LIMITS ", interlace-mode = (string) { progressive, interleaved, mixed }"

/* Of going through one of our formats. */
typedef enum {
    COST_THREE_BYTES = 1, /* for a pixel, which is slow to move */
    COST_OTHER_PLANES = 1,
    COST_EXTRA_BIT = 2,
    COST_EXTRA_ALPHA = 4,
    COST_EXTRA_CHROMA = 20, /* for each doubling */
    COST_LOST_ALPHA_BIT = 40,
    COST_LOST_BIT = 50,     /* for up to four, then 1, so that 8 bits of alpha outweigh any depth */
    COST_LOST_CHROMA = 400, /* for each halving */
    COST_FAMILY = 2000,
} Cost;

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

static void add_structure(GString *caps, const char *features, const GString *names,
                          const char *fields)
{
    if (names->len == 0)
        return;
    g_string_append(caps, caps->len > 0 ? "; video/x-raw" : "video/x-raw");
    if (features)
        g_string_append_printf(caps, "(%s)", features);
    g_string_append_printf(caps, ", format = (string) { %s }, %s", names->str, fields);
}

static const char *describe(DelcoreFormatUse use, const char *features, const char *fields)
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
    add_structure(caps, features, preferred, fields);
    add_structure(caps, features, others, fields);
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

const char *gst_delcore_describe_video(DelcoreFormatUse use, const char *features)
{
    return describe(use, features, GST_DELCORE_VIDEO_FIELDS);
}

const char *gst_delcore_describe_interlaced_video(DelcoreFormatUse use, const char *features)
{
    return describe(use, features, INTERLACED_FIELDS);
}

const char *gst_delcore_describe_any_video(void)
{
    g_autoptr(GString) caps = g_string_new(describe(DELCORE_USE_CONVERT, NULL, INTERLACED_FIELDS));
    g_autoptr(GString) names = g_string_new(NULL);
    /* The installed GStreamer may have more than the one that this was built with. */
    GEnumClass *all = g_type_class_ref(GST_TYPE_VIDEO_FORMAT);
    DelcoreFormat own;

    for (guint i = 0; i < all->n_values; i++) {
        const GstVideoFormatInfo *format = gst_video_format_get_info(all->values[i].value);

        if (format->unpack_func && format->pack_func &&
            !delcore_format_from_name(format->name, &own))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", format->name);
    }
    g_type_class_unref(all);
    add_structure(caps, NULL, names, INTERLACED_FIELDS);
    return g_intern_string(caps->str);
}

static gint cost_of_chroma(gint doublings)
{
    return doublings < 0 ? -doublings * COST_LOST_CHROMA : doublings * COST_EXTRA_CHROMA;
}

/* Up to 8. GStreamer gives no depth for a palette's alpha, and leaves AV12's unflagged. The
 * unflagged fourth component of deeper formats, such as Y410, is only padding. */
static gint count_alpha_bits(const GstVideoFormatInfo *format)
{
    if (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format) || format->depth[3] == 8)
        return 8;
    return GST_VIDEO_FORMAT_INFO_HAS_ALPHA(format) ? (gint)MIN(format->depth[3], 8) : 0;
}

static gint cost_of_detour(const GstVideoFormatInfo *foreign, const GstVideoFormatInfo *own)
{
    const GstVideoFormatFlags families =
        GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
    const gint bits = (gint)own->depth[0] - (gint)MAX(foreign->depth[0], 8);
    const gboolean has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA(own);
    const gint alpha_bits = count_alpha_bits(foreign);

    return ((foreign->flags & families) != (own->flags & families)) * COST_FAMILY +
           cost_of_chroma((gint)foreign->w_sub[1] - (gint)own->w_sub[1]) +
           cost_of_chroma((gint)foreign->h_sub[1] - (gint)own->h_sub[1]) +
           (bits < 0 ? MIN(-bits, 4) * COST_LOST_BIT - bits : bits * COST_EXTRA_BIT) +
           (alpha_bits > 0 ? !has_alpha * alpha_bits * COST_LOST_ALPHA_BIT
                           : has_alpha * COST_EXTRA_ALPHA) +
           (own->n_planes != foreign->n_planes) * COST_OTHER_PLANES +
           (own->pixel_stride[0] == 3) * COST_THREE_BYTES;
}

DelcoreFormat gst_delcore_format_find_nearest(const GstVideoFormatInfo *foreign,
                                              DelcoreFormatUse use)
{
    DelcoreFormat nearest = DELCORE_FORMAT_AYUV;
    gint lowest = G_MAXINT;

    for (DelcoreFormat format = 0; delcore_format_get_name(format); format++) {
        const GstVideoFormat known = gst_video_format_from_string(delcore_format_get_name(format));

        if (known == GST_VIDEO_FORMAT_UNKNOWN || !delcore_format_suits(format, use))
            continue;

        const gint cost = known == foreign->format
                              ? -1
                              : cost_of_detour(foreign, gst_video_format_get_info(known));

        if (cost < lowest) {
            lowest = cost;
            nearest = format;
        }
    }
    return nearest;
}
