/* delcoreoverlay's text: its fields of time, its place, and the picture that is kept of it. */
#pragma once

#include "gst/elements/overlay-glyphs.h"
#include "gst/elements/overlay-pictures.h"

#include <time.h>

/* In bytes, with the fields filled in. */
#define GST_DELCORE_LONGEST_TEXT 4096

/* These two have textoverlay's numbers. */
typedef enum {
    GST_DELCORE_HALIGN_LEFT,
    GST_DELCORE_HALIGN_CENTER,
    GST_DELCORE_HALIGN_RIGHT,
    GST_DELCORE_HALIGN_POSITION = 4,
    GST_DELCORE_HALIGN_ABSOLUTE,
} GstDelcoreHAlign;

typedef enum {
    GST_DELCORE_VALIGN_BASELINE,
    GST_DELCORE_VALIGN_BOTTOM,
    GST_DELCORE_VALIGN_TOP,
    GST_DELCORE_VALIGN_POSITION,
    GST_DELCORE_VALIGN_CENTER,
    GST_DELCORE_VALIGN_ABSOLUTE,
} GstDelcoreVAlign;

typedef struct {
    char *format, *font;
    GstDelcoreHAlign halignment;
    GstDelcoreVAlign valignment;
    gdouble xpos, ypos;
    gboolean is_shaded;
} GstDelcoreTextSettings;

/* Zeroed, it shows nothing. */
typedef struct {
    GstDelcoreTextSettings settings;
    time_t checked; /* when the fields were last filled in */
    /* The picture, and what it was made from. */
    GstVideoOverlayRectangle *rectangle;
    char *shown;
    GstDelcoreLettering lettering;
} GstDelcoreText;

/* @to must be clear. */
void gst_delcore_text_settings_copy(GstDelcoreTextSettings *to, const GstDelcoreTextSettings *from);
void gst_delcore_text_settings_clear(GstDelcoreTextSettings *settings);

void gst_delcore_text_clear(GstDelcoreText *text);

/* Brings the picture up to date, with @settings from now on unless they are NULL. It is rendered
 * only if it would look different. After a failure the earlier settings and picture remain. */
gboolean gst_delcore_text_update(GstDelcoreText *text, const GstDelcoreTextSettings *settings,
                                 GstDelcoreGlyphs *glyphs, const DelcoreVideoInfo *frame,
                                 GError **error);

/* Appends a GstDelcorePicture, if there is any text. It lasts until the next update. */
void gst_delcore_text_add_picture(const GstDelcoreText *text, const GstDelcoreMedia *frame,
                                  GArray *pictures);
