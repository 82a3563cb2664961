/* The two ways in which a picture is cropped: by a buffer's meta, and by an element's settings. */
#pragma once

#include "gst/base/media.h"

#include <delcore/convert.h>

/* What a crop meta shows of a frame, whose size need not be that of the caps. */
typedef struct {
    DelcoreRect shown;
    gint32 width, height;
} GstDelcoreWindow;

/* Returns whether @buffer shows anything other than a whole frame of @media's size. If not, or if
 * it is NULL, @window is zeroed. */
gboolean gst_delcore_window_read(GstDelcoreWindow *window, GstBuffer *buffer,
                                 const GstDelcoreMedia *media);

/* Turns @input and @settings, which are of the picture shown, into those of the whole frame. */
gboolean gst_delcore_window_widen(const GstDelcoreWindow *window, DelcoreVideoInfo *input,
                                  DelcoreConvertSettings *settings, GError **error);

/* An edge that is cut as far as the output's size needs. */
#define GST_DELCORE_CROP_AUTOMATIC (-1)

typedef struct {
    gint left, right, top, bottom;
    DelcoreRect area; /* unless it is empty, it stands in for the edges */
} GstDelcoreCrop;

/* Reads <x,y,width,height>. An empty @list gives an empty @area. */
gboolean gst_delcore_crop_read_area(const GValue *list, DelcoreRect *area, GError **error);

/* Fails unless @crop leaves some of a picture of that size. */
gboolean gst_delcore_crop_check(const GstDelcoreCrop *crop, gint width, gint height,
                                GError **error);

/* Sets the four edges in @settings for a picture of that size. Automatic ones leave @wanted_width
 * by @wanted_height of it, or as much as there is. */
void gst_delcore_crop_resolve(const GstDelcoreCrop *crop, gint width, gint height,
                              gint wanted_width, gint wanted_height,
                              DelcoreConvertSettings *settings);
