/* The caps on the two sides of delcoredeinterlace. */
#include "gst/elements/deinterlace.h"

/* Caps of separate fields have this feature. */
#define FIELD_FEATURE "format:Interlaced"
#define HAS_SEPARATE_FIELDS GST_CHECK_VERSION(1, 16, 0)

static const char *const modes[] = {
    "progressive",
    "interleaved",
    "mixed",
#if HAS_SEPARATE_FIELDS
    "alternate",
#endif
};

gboolean deinterlace_has_separate_fields(const GstVideoInfo *info)
{
    return g_str_equal(gst_video_interlace_mode_to_string(info->interlace_mode), "alternate");
}

/* Appends a copy of @structure in that mode and, if @rate is not NULL, at that rate. */
static void add(GstCaps **caps, const GstStructure *structure, const GstCapsFeatures *features,
                const char *mode, const GValue *rate)
{
    GstStructure *copy = gst_structure_copy(structure);
    GstCapsFeatures *plain = gst_caps_features_copy(features);

    gst_structure_set(copy, "interlace-mode", G_TYPE_STRING, mode, NULL);
    if (rate) {
        gst_structure_set_value(copy, "framerate", rate);
        gst_structure_remove_field(copy, "field-order");
    }
    gst_caps_features_remove(plain, FIELD_FEATURE);
    if (gst_caps_features_get_size(plain) == 0)
        gst_caps_features_add(plain, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
    /* The form without the feature is what the base class makes of caps that name dma-bufs. */
    if (g_str_equal(mode, "alternate"))
        *caps = gst_caps_merge_structure_full(*caps, gst_structure_copy(copy),
                                              gst_caps_features_new(FIELD_FEATURE, NULL));
    *caps = gst_caps_merge_structure_full(*caps, copy, plain);
}

const char *deinterlace_describe_caps(void)
{
    g_autoptr(GstCaps) formats =
        gst_caps_from_string(gst_delcore_describe_video(DELCORE_USE_BYTES, NULL));
    g_autoptr(GstCaps) caps = gst_caps_new_empty();

    for (gsize m = 0; m < G_N_ELEMENTS(modes); m++)
        for (guint i = 0; i < gst_caps_get_size(formats); i++)
            add(&caps, gst_caps_get_structure(formats, i), gst_caps_get_features(formats, i),
                modes[m], NULL);
    caps = gst_caps_simplify(caps);

    g_autofree char *text = gst_caps_to_string(caps);

    return g_intern_string(text);
}

/* "As fast as can be" stays so. */
static void scale_fraction(GValue *scaled, const GValue *rate, gint times, gint over)
{
    gint n = gst_value_get_fraction_numerator(rate), d = gst_value_get_fraction_denominator(rate);

    if (n != G_MAXINT)
        gst_util_fraction_multiply(n, d, times, over, &n, &d);
    gst_value_set_fraction(g_value_init(scaled, GST_TYPE_FRACTION), n, d);
}

static void scale_rate(GValue *scaled, const GValue *rate, gint times, gint over)
{
    g_auto(GValue) low = G_VALUE_INIT;
    g_auto(GValue) high = G_VALUE_INIT;

    if (GST_VALUE_HOLDS_FRACTION(rate))
        return scale_fraction(scaled, rate, times, over);
    scale_fraction(&low, gst_value_get_fraction_range_min(rate), times, over);
    scale_fraction(&high, gst_value_get_fraction_range_max(rate), times, over);
    if (gst_value_compare(&low, &high) == GST_VALUE_LESS_THAN)
        gst_value_set_fraction_range(g_value_init(scaled, GST_TYPE_FRACTION_RANGE), &low, &high);
    else
        g_value_copy(&high, g_value_init(scaled, GST_TYPE_FRACTION));
}

/* Adds @structure as the other side of a deinterlacing has it, in @mode. */
static void add_deinterlaced(GstCaps **caps, const GstStructure *structure,
                             const GstCapsFeatures *features, const char *mode,
                             DeinterlaceFields fields, GstPadDirection direction)
{
    const GValue *rates = gst_structure_get_value(structure, "framerate");
    const gboolean is_list = GST_VALUE_HOLDS_LIST(rates);
    const gint times = direction == GST_PAD_SINK ? 2 : 1;

    for (guint i = 0; i < (is_list ? gst_value_list_get_size(rates) : 1); i++) {
        g_auto(GValue) scaled = G_VALUE_INIT;

        scale_rate(&scaled, is_list ? gst_value_list_get_value(rates, i) : rates, times, 3 - times);
        if (fields == FIELDS_ALL || fields == FIELDS_AUTO)
            add(caps, structure, features, mode, &scaled);
    }
    if (fields != FIELDS_ALL)
        add(caps, structure, features, mode, rates);
}

static gboolean allows_mode(const GstStructure *structure, const char *mode)
{
    g_auto(GValue) wanted = G_VALUE_INIT;

    g_value_set_static_string(g_value_init(&wanted, G_TYPE_STRING), mode);
    return gst_value_intersect(NULL, gst_structure_get_value(structure, "interlace-mode"), &wanted);
}

/* @caps lie within the template, so they have a rate and a mode. */
GstCaps *deinterlace_transform_caps(const DeinterlaceSettings *settings, GstPadDirection direction,
                                    const GstCaps *caps)
{
    GstCaps *others = gst_caps_new_empty();

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        const GstStructure *structure = gst_caps_get_structure(caps, i);
        const GstCapsFeatures *features = gst_caps_get_features(caps, i);

        for (gsize m = 0; m < G_N_ELEMENTS(modes); m++) {
            const gboolean is_kept =
                settings->mode == MODE_DISABLED || (m == 0 && settings->mode != MODE_INTERLACED);
            const char *input = modes[m], *output = is_kept ? input : modes[0];

            if (!allows_mode(structure, direction == GST_PAD_SINK ? input : output))
                continue;
            if (is_kept)
                add(&others, structure, features, input, NULL);
            else
                add_deinterlaced(&others, structure, features,
                                 direction == GST_PAD_SINK ? output : input, settings->fields,
                                 direction);
        }
    }
    return others;
}
