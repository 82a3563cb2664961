/* Takes the place of overlay-glyphs.c in a build without PangoCairo. */
#include "gst/elements/overlay-glyphs.h"

#include <delcore/error.h>

GstVideoOverlayRectangle *
gst_delcore_glyphs_render_text(G_GNUC_UNUSED GstDelcoreGlyphs *glyphs,
                               G_GNUC_UNUSED const char *text,
                               G_GNUC_UNUSED const GstDelcoreLettering *lettering, GError **error)
{
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "text needs PangoCairo, and this plugin was built without it; install Pango's "
                "development files and build with -Dpango=enabled");
    return NULL;
}

GstVideoOverlayRectangle *gst_delcore_glyphs_render_label(GstDelcoreGlyphs *glyphs,
                                                          const char *text,
                                                          const GstDelcoreLettering *lettering,
                                                          G_GNUC_UNUSED guint32 rgb, GError **error)
{
    return gst_delcore_glyphs_render_text(glyphs, text, lettering, error);
}
