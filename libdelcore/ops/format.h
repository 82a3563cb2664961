/* Where each pixel format keeps its components. */
#pragma once

#include "dsp_kernels/planes/packing.h"
#include "libdelcore/stream/frame.h"

#include <delcore/video.h>

typedef enum {
    DELCORE_FAMILY_YUV,
    DELCORE_FAMILY_RGB,
    DELCORE_FAMILY_GRAY,
} DelcoreFamily;

typedef struct {
    const char *name;
    DelcoreFamily family;
    gboolean has_alpha; /* without it, a fourth component is padding */
    gint32 x_shift, y_shift;
    Sample sample;
    gint32 n_packings;
    Packing packings[MAX_PACKINGS];
} DelcoreFormatInfo;

const DelcoreFormatInfo *delcore_format_get_info(DelcoreFormat format);

/* @role names the picture in the message, as "input" does. */
gboolean delcore_video_info_check(const DelcoreVideoInfo *info, const char *role, GError **error);

/* The same, and that the format suits @use. */
gboolean delcore_video_info_check_use(const DelcoreVideoInfo *info, DelcoreFormatUse use,
                                      const char *role, GError **error);

gboolean delcore_video_info_is_limited(const DelcoreVideoInfo *info);

/* The part of @place that is in the picture, whatever its numbers. */
DelcoreRect delcore_video_info_clip(const DelcoreVideoInfo *info, DelcoreRect place);

/* The pixels that the planes hold: packed 4:2:2 and M420 round odd sides up, and v210 its width
 * to a multiple of 6. */
DelcoreRect delcore_video_info_get_stored_area(const DelcoreVideoInfo *info);

/* Of one of the picture's frames, and of the first. */
DelcoreLayout delcore_video_info_get_frame_layout(const DelcoreVideoInfo *info, guint frame);
DelcoreLayout delcore_video_info_get_layout(const DelcoreVideoInfo *info);
