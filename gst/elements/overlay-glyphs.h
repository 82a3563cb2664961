/* Text as pictures, through PangoCairo if the build has it. */
#pragma once

#include <gst/video/video.h>

/* Zeroed, it is ready. One thread at a time may use it. */
typedef struct {
    GObject *context; /* a PangoContext */
} GstDelcoreGlyphs;

typedef enum {
    GST_DELCORE_LINES_LEFT,
    GST_DELCORE_LINES_CENTER,
    GST_DELCORE_LINES_RIGHT,
} GstDelcoreLineAlignment;

typedef struct {
    const char *font;     /* a Pango font description; may be NULL */
    gint32 width, height; /* of the frame, which sets the scale and which the picture fits */
    gint32 margin;        /* lines wrap this far from the frame's sides */
    GstDelcoreLineAlignment alignment;
    gboolean is_shaded;
} GstDelcoreLettering;

/* These take any bytes as plain text, and return a rectangle in the frame's corner. */

/* White with a black edge. */
GstVideoOverlayRectangle *gst_delcore_glyphs_render_text(GstDelcoreGlyphs *glyphs, const char *text,
                                                         const GstDelcoreLettering *lettering,
                                                         GError **error);
/* One small line, black on @rgb. The font's own size is not used. */
GstVideoOverlayRectangle *gst_delcore_glyphs_render_label(GstDelcoreGlyphs *glyphs,
                                                          const char *text,
                                                          const GstDelcoreLettering *lettering,
                                                          guint32 rgb, GError **error);

static inline void gst_delcore_glyphs_clear(GstDelcoreGlyphs *glyphs)
{
    g_clear_object(&glyphs->context);
}
