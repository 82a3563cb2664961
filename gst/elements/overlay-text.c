#include "gst/elements/overlay-text.h"

#include <delcore/error.h>

/* In pixels, as textoverlay's padding, but a small frame keeps most of its room. */
#define MARGIN 25
#define MARGINS_IN_SIDE 8

void gst_delcore_text_settings_copy(GstDelcoreTextSettings *to, const GstDelcoreTextSettings *from)
{
    *to = *from;
    to->format = g_strdup(from->format);
    to->font = g_strdup(from->font);
}

void gst_delcore_text_settings_clear(GstDelcoreTextSettings *settings)
{
    g_clear_pointer(&settings->format, g_free);
    g_clear_pointer(&settings->font, g_free);
}

void gst_delcore_text_clear(GstDelcoreText *text)
{
    gst_delcore_text_settings_clear(&text->settings);
    g_clear_pointer(&text->rectangle, gst_video_overlay_rectangle_unref);
    g_free(text->shown);
    *text = (GstDelcoreText){0};
}

static gint32 get_margin(gint32 side)
{
    return MIN(MARGIN, side / MARGINS_IN_SIDE);
}

static char *fill_in_fields(const char *format, time_t now, GError **error)
{
    /* With the space before it, only a result that is too long has the length 0. */
    g_autofree char *padded = g_strconcat(" ", format, NULL);
    char filled[1 + GST_DELCORE_LONGEST_TEXT + 1];
    struct tm local;

    tzset();
    localtime_r(&now, &local);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (strftime(filled, sizeof filled, padded, &local) > 0)
        return g_strdup(filled + 1);
#pragma GCC diagnostic pop
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "text is longer than %d bytes, with its fields filled in",
                GST_DELCORE_LONGEST_TEXT);
    return NULL;
}

static GstDelcoreLettering get_lettering(const GstDelcoreTextSettings *settings,
                                         const DelcoreVideoInfo *frame)
{
    GstDelcoreLettering lettering = {
        settings->font,           frame->width,       frame->height, get_margin(frame->width),
        GST_DELCORE_LINES_CENTER, settings->is_shaded};

    if (settings->halignment == GST_DELCORE_HALIGN_LEFT)
        lettering.alignment = GST_DELCORE_LINES_LEFT;
    else if (settings->halignment == GST_DELCORE_HALIGN_RIGHT)
        lettering.alignment = GST_DELCORE_LINES_RIGHT;
    return lettering;
}

static gboolean look_alike(const GstDelcoreLettering *a, const GstDelcoreLettering *b)
{
    return g_strcmp0(a->font, b->font) == 0 && a->width == b->width && a->height == b->height &&
           a->alignment == b->alignment && a->is_shaded == b->is_shaded;
}

static gboolean refresh_picture(GstDelcoreText *text, const char *format,
                                const GstDelcoreLettering *lettering, GstDelcoreGlyphs *glyphs,
                                GError **error)
{
    g_autofree char *shown = fill_in_fields(format, text->checked, error);
    GstVideoOverlayRectangle *rectangle = NULL;

    if (!shown)
        return FALSE;
    if (g_strcmp0(shown, text->shown) == 0 && look_alike(lettering, &text->lettering))
        return TRUE;
    if (*shown && !(rectangle = gst_delcore_glyphs_render_text(glyphs, shown, lettering, error)))
        return FALSE;
    g_clear_pointer(&text->rectangle, gst_video_overlay_rectangle_unref);
    g_free(text->shown);
    text->rectangle = rectangle;
    text->shown = g_steal_pointer(&shown);
    return TRUE;
}

gboolean gst_delcore_text_update(GstDelcoreText *text, const GstDelcoreTextSettings *settings,
                                 GstDelcoreGlyphs *glyphs, const DelcoreVideoInfo *frame,
                                 GError **error)
{
    const GstDelcoreTextSettings *wanted = settings ? settings : &text->settings;
    GstDelcoreLettering lettering = get_lettering(wanted, frame);
    const time_t now = (time_t)(g_get_real_time() / G_USEC_PER_SEC);

    if (!settings && now == text->checked && look_alike(&lettering, &text->lettering))
        return TRUE;
    text->checked = now;
    if (!refresh_picture(text, wanted->format, &lettering, glyphs, error)) {
        /* The earlier settings have not been checked. */
        text->checked -= settings != NULL;
        return FALSE;
    }
    if (settings) {
        gst_delcore_text_settings_clear(&text->settings);
        gst_delcore_text_settings_copy(&text->settings, settings);
    }
    text->lettering = get_lettering(&text->settings, frame);
    return TRUE;
}

static gdouble find_left(const GstDelcoreTextSettings *settings, gint32 width, gint32 frame_width)
{
    switch (settings->halignment) {
    case GST_DELCORE_HALIGN_LEFT:
        return get_margin(frame_width);
    case GST_DELCORE_HALIGN_RIGHT:
        return frame_width - width - get_margin(frame_width);
    case GST_DELCORE_HALIGN_POSITION:
        return frame_width * settings->xpos - width / 2.0;
    case GST_DELCORE_HALIGN_ABSOLUTE:
        return (frame_width - width) * settings->xpos;
    default:
        return (frame_width - width) / 2.0;
    }
}

static gdouble find_top(const GstDelcoreTextSettings *settings, gint32 height, gint32 frame_height)
{
    switch (settings->valignment) {
    case GST_DELCORE_VALIGN_TOP:
        return get_margin(frame_height);
    case GST_DELCORE_VALIGN_CENTER:
        return (frame_height - height) / 2.0;
    case GST_DELCORE_VALIGN_POSITION:
        return frame_height * settings->ypos - height / 2.0;
    case GST_DELCORE_VALIGN_ABSOLUTE:
        return (frame_height - height) * settings->ypos;
    default:
        return frame_height - height - get_margin(frame_height);
    }
}

void gst_delcore_text_add_picture(const GstDelcoreText *text, const GstDelcoreMedia *frame,
                                  GArray *pictures)
{
    if (!text->rectangle)
        return;

    GstDelcorePicture picture = gst_delcore_picture_from_rectangle(text->rectangle, frame);
    DelcoreRect *place = &picture.layer.place;
    const gint32 width = frame->video.width, height = frame->video.height;
    const gint32 left = (gint32)find_left(&text->settings, place->width, width);
    const gint32 top = (gint32)find_top(&text->settings, place->height, height);

    place->x = MAX(MIN(left, width - place->width), 0);
    place->y = MAX(MIN(top, height - place->height), 0);
    g_array_append_val(pictures, picture);
}
