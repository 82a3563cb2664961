#include "gst/base/crop.h"

#include "gst/base/numbers.h"

#include <delcore/error.h>
#include <math.h>

gboolean gst_delcore_window_read(GstDelcoreWindow *window, GstBuffer *buffer,
                                 const GstDelcoreMedia *media)
{
    const GstVideoCropMeta *crop = buffer ? gst_buffer_get_video_crop_meta(buffer) : NULL;

    *window = (GstDelcoreWindow){0};
    if (!crop || crop->width == 0 || crop->height == 0 || media->kind == GST_DELCORE_MEDIA_BYTES)
        return FALSE;

    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const GstDelcoreWindow found = {
        {(gint32)crop->x, (gint32)crop->y, (gint32)crop->width, (gint32)crop->height},
        meta ? (gint32)meta->width : media->video.width,
        meta ? (gint32)meta->height : media->video.height};

    if (crop->x == 0 && crop->y == 0 && found.shown.width == found.width &&
        found.shown.height == found.height && found.width == media->video.width &&
        found.height == media->video.height)
        return FALSE;
    *window = found;
    return TRUE;
}

static gint32 add_crops(gint32 a, gint32 b)
{
    return (gint32)MIN((gint64)a + b, G_MAXINT32);
}

gboolean gst_delcore_window_widen(const GstDelcoreWindow *window, DelcoreVideoInfo *input,
                                  DelcoreConvertSettings *settings, GError **error)
{
    const DelcoreRect shown = window->shown;

    if ((shown.x | shown.y | shown.width | shown.height) < 0 ||
        (gint64)shown.x + shown.width > window->width ||
        (gint64)shown.y + shown.height > window->height) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's crop meta (%dx%d at %d,%d) does not fit a %dx%d picture",
                    shown.width, shown.height, shown.x, shown.y, window->width, window->height);
        return FALSE;
    }
    input->width = window->width;
    input->height = window->height;
    settings->left = add_crops(settings->left, shown.x);
    settings->top = add_crops(settings->top, shown.y);
    settings->right = add_crops(settings->right, window->width - shown.x - shown.width);
    settings->bottom = add_crops(settings->bottom, window->height - shown.y - shown.height);
    return TRUE;
}

gboolean gst_delcore_crop_read_area(const GValue *list, DelcoreRect *area, GError **error)
{
    g_autoptr(GArray) numbers = gst_delcore_numbers_read(list, "crop", error);
    gint32 values[4] = {0};

    if (!numbers)
        return FALSE;
    for (guint i = 0; i < numbers->len; i++) {
        const gdouble number = g_array_index(numbers, gdouble, i);

        if (numbers->len != G_N_ELEMENTS(values) || number != floor(number) ||
            number < (i < 2 ? 0 : 1) || number > DELCORE_MAX_SIZE) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "crop takes <x,y,width,height>: four whole numbers up to %d, with sides "
                        "of at least 1",
                        DELCORE_MAX_SIZE);
            return FALSE;
        }
        values[i] = (gint32)number;
    }
    *area = (DelcoreRect){values[0], values[1], values[2], values[3]};
    return TRUE;
}

gboolean gst_delcore_crop_check(const GstDelcoreCrop *crop, gint width, gint height, GError **error)
{
    const DelcoreRect area = crop->area;

    if (area.width > 0 && (area.x + area.width > width || area.y + area.height > height))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the crop (%dx%d at %d,%d) does not fit a %dx%d picture", area.width,
                    area.height, area.x, area.y, width, height);
    else if (area.width == 0 && ((gint64)MAX(crop->left, 0) + MAX(crop->right, 0) >= width ||
                                 (gint64)MAX(crop->top, 0) + MAX(crop->bottom, 0) >= height))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the crop (left %d, right %d, top %d, bottom %d) does not fit a %dx%d picture",
                    crop->left, crop->right, crop->top, crop->bottom, width, height);
    else
        return TRUE;
    return FALSE;
}

/* As in videocrop, two automatic edges share the cut, and the odd pixel goes at the end. */
static void resolve_edges(gint first, gint last, gint excess, gint32 *start, gint32 *end)
{
    excess = MAX(excess, 0);
    *start = first;
    if (first == GST_DELCORE_CROP_AUTOMATIC)
        *start = last == GST_DELCORE_CROP_AUTOMATIC ? excess / 2 : MAX(excess - last, 0);
    *end = last == GST_DELCORE_CROP_AUTOMATIC ? MAX(excess - *start, 0) : last;
}

void gst_delcore_crop_resolve(const GstDelcoreCrop *crop, gint width, gint height,
                              gint wanted_width, gint wanted_height,
                              DelcoreConvertSettings *settings)
{
    const DelcoreRect area = crop->area;

    if (area.width == 0) {
        resolve_edges(crop->left, crop->right, width - wanted_width, &settings->left,
                      &settings->right);
        resolve_edges(crop->top, crop->bottom, height - wanted_height, &settings->top,
                      &settings->bottom);
        return;
    }
    settings->left = area.x;
    settings->top = area.y;
    settings->right = MAX(width - area.x - area.width, 0);
    settings->bottom = MAX(height - area.y - area.height, 0);
}
