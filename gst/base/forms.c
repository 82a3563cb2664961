#include "gst/base/forms.h"

#include <gst/allocators/allocators.h>
#include <gst/video/video.h>

/* Returns a new string, or NULL for a format that has no such name. */
typedef char *Rename(const char *name);

#if GST_CHECK_VERSION(1, 24, 0)
#define LINEAR_MODIFIER 0

static char *to_drm_name(const char *name)
{
    const GstVideoFormat format = gst_video_format_from_string(name);
    const guint32 fourcc =
        format == GST_VIDEO_FORMAT_UNKNOWN ? 0 : gst_video_dma_drm_fourcc_from_format(format);

    return fourcc ? gst_video_dma_drm_fourcc_to_string(fourcc, LINEAR_MODIFIER) : NULL;
}

static char *from_drm_name(const char *name)
{
    guint64 modifier;
    const guint32 fourcc = gst_video_dma_drm_fourcc_from_string(name, &modifier);
    const GstVideoFormat format = fourcc && modifier == LINEAR_MODIFIER
                                      ? gst_video_dma_drm_fourcc_to_format(fourcc)
                                      : GST_VIDEO_FORMAT_UNKNOWN;

    return format == GST_VIDEO_FORMAT_UNKNOWN ? NULL : g_strdup(gst_video_format_to_string(format));
}
#else
static char *to_drm_name(G_GNUC_UNUSED const char *name)
{
    return NULL;
}

#define from_drm_name to_drm_name
#endif

/* Replaces the name or names in field @from by theirs in @to. Returns whether any is left. */
static gboolean rename_formats(GstStructure *structure, const char *from, const char *to,
                               Rename *translate)
{
    const GValue *names = gst_structure_get_value(structure, from);
    const gboolean is_list = names && GST_VALUE_HOLDS_LIST(names);
    g_auto(GValue) renamed = G_VALUE_INIT;

    g_value_init(&renamed, GST_TYPE_LIST);
    for (guint i = 0; names && i < (is_list ? gst_value_list_get_size(names) : 1); i++) {
        const GValue *name = is_list ? gst_value_list_get_value(names, i) : names;
        char *translated = G_VALUE_HOLDS_STRING(name) ? translate(g_value_get_string(name)) : NULL;
        GValue entry = G_VALUE_INIT;

        if (translated) {
            g_value_take_string(g_value_init(&entry, G_TYPE_STRING), translated);
            gst_value_list_append_and_take_value(&renamed, &entry);
        }
    }

    const guint count = gst_value_list_get_size(&renamed);

    gst_structure_remove_field(structure, from);
    gst_structure_set_value(structure, to,
                            count == 1 ? gst_value_list_get_value(&renamed, 0) : &renamed);
    return count > 0;
}

static GstDelcoreForm form_at(const GstCaps *caps, guint index)
{
    const GstCapsFeatures *features = gst_caps_get_features(caps, index);

    if (gst_caps_features_is_any(features) ||
        !gst_caps_features_contains(features, GST_CAPS_FEATURE_MEMORY_DMABUF))
        return GST_DELCORE_FORM_PLAIN;
    return gst_structure_has_field(gst_caps_get_structure(caps, index), "drm-format")
               ? GST_DELCORE_FORM_DMA_DRM
               : GST_DELCORE_FORM_DMABUF;
}

GstDelcoreForm gst_delcore_caps_get_form(const GstCaps *caps)
{
    return gst_caps_get_size(caps) > 0 ? form_at(caps, 0) : GST_DELCORE_FORM_PLAIN;
}

/* Features that name a meta are kept. */
static GstCapsFeatures *in_system_memory(const GstCapsFeatures *dmabuf)
{
    GstCapsFeatures *features = gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, NULL);

    for (guint i = 0; i < gst_caps_features_get_size(dmabuf); i++)
        if (g_str_has_prefix(gst_caps_features_get_nth(dmabuf, i), "meta:"))
            gst_caps_features_add(features, gst_caps_features_get_nth(dmabuf, i));
    return features;
}

GstCaps *gst_delcore_caps_to_plain(const GstCaps *caps, GstDelcoreForm forms)
{
    GstCaps *plain = gst_caps_new_empty();

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        const GstDelcoreForm form = form_at(caps, i);

        if (!(form & forms))
            continue;

        g_autoptr(GstStructure) structure = gst_structure_copy(gst_caps_get_structure(caps, i));

        if (form == GST_DELCORE_FORM_PLAIN)
            plain = gst_caps_merge(plain, gst_caps_copy_nth(caps, i));
        else if (form == GST_DELCORE_FORM_DMABUF ||
                 rename_formats(structure, "drm-format", "format", from_drm_name))
            plain = gst_caps_merge_structure_full(plain, g_steal_pointer(&structure),
                                                  in_system_memory(gst_caps_get_features(caps, i)));
    }
    return plain;
}

static gboolean names_special_memory(const GstCapsFeatures *features)
{
    for (guint i = 0; i < gst_caps_features_get_size(features); i++) {
        const char *name = gst_caps_features_get_nth(features, i);

        if (g_str_has_prefix(name, "memory:") &&
            !g_str_equal(name, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
            return TRUE;
    }
    return gst_caps_features_is_any(features);
}

/* Features that name a meta are kept. */
static GstCaps *merge_as_dmabuf(GstCaps *caps, const GstCaps *plain, GstDelcoreForm form)
{
    for (guint i = 0; i < gst_caps_get_size(plain); i++) {
        g_autoptr(GstStructure) structure = gst_structure_copy(gst_caps_get_structure(plain, i));

        if (!g_str_has_prefix(gst_structure_get_name(structure), "video/") ||
            names_special_memory(gst_caps_get_features(plain, i)))
            continue;
        if (form == GST_DELCORE_FORM_DMA_DRM) {
            if (!rename_formats(structure, "format", "drm-format", to_drm_name))
                continue;
            gst_structure_set(structure, "format", G_TYPE_STRING, "DMA_DRM", NULL);
        }

        GstCapsFeatures *features = gst_caps_features_copy(gst_caps_get_features(plain, i));

        gst_caps_features_remove(features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
        gst_caps_features_add(features, GST_CAPS_FEATURE_MEMORY_DMABUF);
        caps = gst_caps_merge_structure_full(caps, g_steal_pointer(&structure), features);
    }
    return caps;
}

GstCaps *gst_delcore_caps_from_plain(const GstCaps *plain, GstDelcoreForm forms)
{
    GstCaps *caps = forms & GST_DELCORE_FORM_PLAIN ? gst_caps_copy(plain) : gst_caps_new_empty();

    if (forms & GST_DELCORE_FORM_DMABUF)
        caps = merge_as_dmabuf(caps, plain, GST_DELCORE_FORM_DMABUF);
    if (forms & GST_DELCORE_FORM_DMA_DRM)
        caps = merge_as_dmabuf(caps, plain, GST_DELCORE_FORM_DMA_DRM);
    return caps;
}

GstCaps *gst_delcore_caps_with_features(const GstCaps *caps, const char *features)
{
    GstCaps *result = gst_caps_copy(caps);

    for (guint i = 0; i < gst_caps_get_size(result); i++)
        gst_caps_set_features(result, i, gst_caps_features_from_string(features));
    return result;
}

/* Text elements add the feature to that of system memory; written by hand, it stands alone. */
GstCaps *gst_delcore_caps_with_composition(const GstCaps *plain)
{
#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
    return gst_caps_merge(
        gst_delcore_caps_with_features(plain, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY ", " FEATURE),
        gst_delcore_caps_with_features(plain, FEATURE));
#undef FEATURE
}
