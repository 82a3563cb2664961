#include "gst/elements/overlay-regions.h"

#include "gst/base/region.h"

#include <math.h>

/* Each label takes jobs of its own, and a picture with more is all labels. */
#define MOST_LABELS 64
#define MOST_KEPT_LABELS 512
#define LONGEST_NAME 64
/* An outline is 2 pixels thick for each of this many rows of the frame. */
#define ROWS_PER_THICKNESS 540

/* Light enough for black text. */
static const guint32 colors[GST_DELCORE_N_REGION_COLORS] = {0x00E000, 0xFF5050, 0x00E0FF, 0xFFE000,
                                                            0xFF60FF, 0x6090FF, 0xFF9820, 0xA0FFC8,
                                                            0xB080FF, 0xFFC0D0, 0x20B090, 0xB0B040};

void gst_delcore_outliner_configure(GstDelcoreOutliner *outliner, const char *type,
                                    const char *font)
{
    if (g_strcmp0(font, outliner->font) != 0)
        g_clear_pointer(&outliner->labels, g_hash_table_unref);
    g_free(outliner->type);
    g_free(outliner->font);
    outliner->type = g_strdup(type);
    outliner->font = g_strdup(font);
}

void gst_delcore_outliner_clear(GstDelcoreOutliner *outliner)
{
    gst_delcore_outliner_configure(outliner, NULL, NULL);
    g_clear_pointer(&outliner->labels, g_hash_table_unref);
    *outliner = (GstDelcoreOutliner){0};
}

static const char *get_type_name(const GstVideoRegionOfInterestMeta *region)
{
    return region->roi_type ? g_quark_to_string(region->roi_type) : "";
}

/* A type's name chooses its colour, so that cameras agree, unless another type has taken that. */
static guint32 choose_color(GstDelcoreOutliner *outliner,
                            const GstVideoRegionOfInterestMeta *region)
{
    const guint first = g_str_hash(get_type_name(region)) % G_N_ELEMENTS(colors);

    for (guint i = 0; i < G_N_ELEMENTS(colors); i++) {
        const guint index = (first + i) % G_N_ELEMENTS(colors);
        GQuark *owner = &outliner->color_owners[index];

        if (*owner == 0 || *owner == region->roi_type) {
            *owner = region->roi_type;
            return colors[index];
        }
    }
    return colors[first];
}

/* NAN if there is none. */
static gdouble get_confidence(const GstStructure *detection)
{
    const GValue *given = detection ? gst_structure_get_value(detection, "confidence") : NULL;
    g_auto(GValue) number = G_VALUE_INIT;

    g_value_init(&number, G_TYPE_DOUBLE);
    return given && g_value_transform(given, &number) ? g_value_get_double(&number) : NAN;
}

static char *write_label(GstVideoRegionOfInterestMeta *region)
{
    const GstStructure *detection =
        gst_video_region_of_interest_meta_get_param(region, "detection");
    const char *label = detection ? gst_structure_get_string(detection, "label") : NULL;
    g_autofree char *name = g_utf8_make_valid(label && *label ? label : get_type_name(region), -1);
    const gdouble confidence = get_confidence(detection);
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (g_utf8_strlen(name, -1) > LONGEST_NAME)
        *g_utf8_offset_to_pointer(name, LONGEST_NAME) = '\0';
    if (!isfinite(confidence))
        return g_steal_pointer(&name);
    return g_strjoin(" ", name, g_ascii_formatd(number, sizeof number, "%.2f", confidence), NULL);
}

static void label_free(gpointer rectangle)
{
    if (rectangle)
        gst_video_overlay_rectangle_unref(rectangle);
}

static void prepare_labels(GstDelcoreOutliner *outliner, const DelcoreVideoInfo *frame)
{
    if (!outliner->labels)
        outliner->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, label_free);
    if (g_hash_table_size(outliner->labels) > MOST_KEPT_LABELS || outliner->width != frame->width ||
        outliner->height != frame->height)
        g_hash_table_remove_all(outliner->labels);
    outliner->width = frame->width;
    outliner->height = frame->height;
}

static GstVideoOverlayRectangle *find_label(GstDelcoreOutliner *outliner, GstDelcoreGlyphs *glyphs,
                                            GstVideoRegionOfInterestMeta *region, guint32 color)
{
    const GstDelcoreLettering lettering = {outliner->font, outliner->width,
                                           .height = outliner->height};
    g_autofree char *text = write_label(region);
    g_autofree char *key = g_strdup_printf("%06x%s", color, text);
    gpointer label = NULL;

    if (*text && !g_hash_table_lookup_extended(outliner->labels, key, NULL, &label)) {
        label = gst_delcore_glyphs_render_label(glyphs, text, &lettering, color, NULL);
        g_hash_table_insert(outliner->labels, g_steal_pointer(&key), label);
    }
    return label;
}

static gboolean is_visible(DelcoreRect place, const DelcoreVideoInfo *frame)
{
    return MAX(place.x, 0) < MIN((gint64)place.x + place.width, frame->width) &&
           MAX(place.y, 0) < MIN((gint64)place.y + place.height, frame->height);
}

/* On top of its outline, or inside if there is no room; on the chroma's grid, as the outline is. */
static void add_label(GArray *pictures, GstVideoOverlayRectangle *label, DelcoreRect region,
                      const GstDelcoreMedia *frame)
{
    GstDelcorePicture picture = gst_delcore_picture_from_rectangle(label, frame);
    DelcoreRect *place = &picture.layer.place;
    const gint32 top = MAX(region.y, 0);

    place->x = MAX(MIN(region.x, frame->video.width - place->width), 0) & ~1;
    place->y = top >= place->height ? top - place->height : top;
    g_array_append_val(pictures, picture);
}

void gst_delcore_outliner_draw(GstDelcoreOutliner *outliner, GstDelcoreGlyphs *glyphs,
                               GstBuffer *buffer, const GstDelcoreMedia *frame, GArray *outlines,
                               GArray *pictures)
{
    const gint32 thickness = 2 * MAX(frame->video.height / ROWS_PER_THICKNESS, 1);
    const guint most_pictures = pictures->len + MOST_LABELS;
    gpointer state = NULL;

    if (!outliner->type || !*outliner->type)
        return;
    prepare_labels(outliner, &frame->video);
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
        const DelcoreRect place = gst_delcore_region_get_place(region);

        if (!is_visible(place, &frame->video) ||
            !(g_str_equal(outliner->type, "*") ||
              g_str_equal(outliner->type, get_type_name(region))))
            continue;

        const DelcoreOutline outline = {place, thickness, .color = choose_color(outliner, region)};
        GstVideoOverlayRectangle *label = pictures->len < most_pictures
                                              ? find_label(outliner, glyphs, region, outline.color)
                                              : NULL;

        g_array_append_val(outlines, outline);
        if (label)
            add_label(pictures, label, place, frame);
    }
}
