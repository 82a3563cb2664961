#include "gst/elements/overlay-glyphs.h"

#include <delcore/error.h>
#include <math.h>
#include <pango/pangocairo.h>

#define DEFAULT_FONT "Sans 12"
/* As in textoverlay, a font has its stated size in a frame of this width. */
#define PLAIN_WIDTH 640.0
#define PIXELS_PER_POINT (96.0 / 72)
#define SHADE_OPACITY 0.5
/* The black edge, and the shade around it, as parts of the font's size. */
#define EDGES_IN_SIZE 16
#define SHADES_IN_SIZE 5
#define LABELS_IN_HEIGHT 40
#define SMALLEST_LABEL 10

static gdouble get_pixel_size(const PangoFontDescription *font)
{
    return pango_units_to_double(pango_font_description_get_size(font)) *
           (pango_font_description_get_size_is_absolute(font) ? 1 : PIXELS_PER_POINT);
}

static PangoFontDescription *describe_font(const GstDelcoreLettering *lettering)
{
    g_autofree char *name = g_utf8_make_valid(lettering->font ? lettering->font : "", -1);
    PangoFontDescription *font = pango_font_description_from_string(name);
    PangoFontDescription *defaults = pango_font_description_from_string(DEFAULT_FONT);

    pango_font_description_merge(font, defaults, FALSE);
    pango_font_description_free(defaults);
    return font;
}

/* Frees @font. */
static PangoLayout *lay_out(GstDelcoreGlyphs *glyphs, const char *text, PangoFontDescription *font,
                            gdouble size, GError **error)
{
    if (!glyphs->context) {
        /* The default map belongs to one thread, and streaming threads come and go. */
        PangoFontMap *map = pango_cairo_font_map_new();

        glyphs->context = G_OBJECT(pango_font_map_create_context(map));
        g_object_unref(map);
    }
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);

    g_autoptr(GObject) loaded =
        (GObject *)pango_context_load_font(PANGO_CONTEXT(glyphs->context), font);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    PangoLayout *layout = loaded ? pango_layout_new(PANGO_CONTEXT(glyphs->context)) : NULL;

    if (layout) {
        pango_layout_set_font_description(layout, font);
        pango_layout_set_text(layout, valid, -1);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    } else {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "text needs a font, and fontconfig finds none; install one, such as DejaVu");
    }
    pango_font_description_free(font);
    return layout;
}

/* Returns a context on a clear picture that holds @layout and @border around it, with the layout's
 * corner as its origin. */
static cairo_t *begin_picture(PangoLayout *layout, gint border,
                              const GstDelcoreLettering *lettering)
{
    PangoRectangle ink, logical;

    pango_layout_get_pixel_extents(layout, &ink, &logical);
    if (ink.width == 0)
        ink = logical;

    const gint left = MIN(ink.x, logical.x) - border, top = MIN(ink.y, logical.y) - border;
    const gint right = MAX(ink.x + ink.width, logical.x + logical.width) + border;
    const gint bottom = MAX(ink.y + ink.height, logical.y + logical.height) + border;
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, CLAMP(right - left, 1, lettering->width),
                                   CLAMP(bottom - top, 1, lettering->height));
    cairo_t *cairo = cairo_create(surface);

    cairo_surface_destroy(surface);
    cairo_translate(cairo, -left, -top);
    return cairo;
}

static void show(cairo_t *cairo, PangoLayout *layout, gdouble x, gdouble y)
{
    cairo_move_to(cairo, x, y);
    pango_cairo_show_layout(cairo, layout);
}

/* Frees @cairo. */
static GstVideoOverlayRectangle *end_picture(cairo_t *cairo, GstVideoOverlayFormatFlags flags,
                                             GError **error)
{
    if (cairo_status(cairo) != CAIRO_STATUS_SUCCESS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "text cannot be rendered: %s",
                    cairo_status_to_string(cairo_status(cairo)));
        cairo_destroy(cairo);
        return NULL;
    }

    cairo_surface_t *surface = cairo_surface_reference(cairo_get_target(cairo));
    const gint width = cairo_image_surface_get_width(surface);
    const gint height = cairo_image_surface_get_height(surface);
    const gsize size = (gsize)cairo_image_surface_get_stride(surface) * height;

    cairo_destroy(cairo);
    cairo_surface_flush(surface);

    g_autoptr(GstBuffer) pixels =
        gst_buffer_new_wrapped_full(0, cairo_image_surface_get_data(surface), size, 0, size,
                                    surface, (GDestroyNotify)cairo_surface_destroy);

    gst_buffer_add_video_meta(pixels, GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
    return gst_video_overlay_rectangle_new_raw(pixels, 0, 0, width, height, flags);
}

GstVideoOverlayRectangle *gst_delcore_glyphs_render_text(GstDelcoreGlyphs *glyphs, const char *text,
                                                         const GstDelcoreLettering *lettering,
                                                         GError **error)
{
    static const PangoAlignment alignments[] = {[GST_DELCORE_LINES_LEFT] = PANGO_ALIGN_LEFT,
                                                [GST_DELCORE_LINES_CENTER] = PANGO_ALIGN_CENTER,
                                                [GST_DELCORE_LINES_RIGHT] = PANGO_ALIGN_RIGHT};
    PangoFontDescription *font = describe_font(lettering);
    const gdouble scaled = get_pixel_size(font) * lettering->width / PLAIN_WIDTH;
    const gdouble size = CLAMP(scaled, 1, lettering->height);
    const gint edge = MAX((gint)lround(size / EDGES_IN_SIZE), 1);
    const gint border = edge + (lettering->is_shaded ? (gint)(size / SHADES_IN_SIZE) : 0);
    g_autoptr(GObject) owner = (GObject *)lay_out(glyphs, text, font, size, error);
    PangoLayout *layout = (PangoLayout *)owner;

    if (!layout)
        return NULL;
    pango_layout_set_alignment(layout, alignments[lettering->alignment]);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(layout, MAX(lettering->width - 2 * (lettering->margin + border), 1) *
                                       PANGO_SCALE);
    pango_layout_set_height(layout, MAX(lettering->height - 2 * border, 1) * PANGO_SCALE);

    cairo_t *cairo = begin_picture(layout, border, lettering);

    cairo_set_source_rgba(cairo, 0, 0, 0, SHADE_OPACITY);
    if (lettering->is_shaded)
        cairo_paint(cairo);
    /* Eight copies from the cache of glyphs cost far less than stroking their paths. */
    cairo_set_source_rgb(cairo, 0, 0, 0);
    for (gint i = 0; i < 8; i++)
        show(cairo, layout, round(edge * cos(i * G_PI_4)), round(edge * sin(i * G_PI_4)));
    cairo_set_source_rgb(cairo, 1, 1, 1);
    show(cairo, layout, 0, 0);
    return end_picture(cairo, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA, error);
}

GstVideoOverlayRectangle *gst_delcore_glyphs_render_label(GstDelcoreGlyphs *glyphs,
                                                          const char *text,
                                                          const GstDelcoreLettering *lettering,
                                                          guint32 rgb, GError **error)
{
    const gint size = MAX(lettering->height / LABELS_IN_HEIGHT, SMALLEST_LABEL);
    const gint border = size / SHADES_IN_SIZE;
    g_autoptr(GObject) owner =
        (GObject *)lay_out(glyphs, text, describe_font(lettering), size, error);
    PangoLayout *layout = (PangoLayout *)owner;

    if (!layout)
        return NULL;
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_width(layout, MAX(lettering->width - 2 * border, 1) * PANGO_SCALE);

    cairo_t *cairo = begin_picture(layout, border, lettering);

    cairo_set_source_rgb(cairo, (rgb >> 16 & 255) / 255.0, (rgb >> 8 & 255) / 255.0,
                         (rgb & 255) / 255.0);
    cairo_paint(cairo);
    cairo_set_source_rgb(cairo, 0, 0, 0);
    show(cairo, layout, 0, 0);
    return end_picture(cairo, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE, error);
}
