/* What caps say about the frames in a buffer. */
#pragma once

#include "gst/base/forms.h"

#include <delcore/debayer.h>
#include <delcore/video.h>
#include <gst/video/video.h>

#define GST_DELCORE_RGB32_FORMATS "BGRx, RGBx, xRGB, xBGR, BGRA, RGBA, ARGB, ABGR"

#define GST_DELCORE_VIDEO_LIMITS                                                                   \
    "width = (int) [ 1, 8192 ], height = (int) [ 1, 8192 ], framerate = (fraction) [ 0/1, max ]"
/* Fields would blend in a filter that looks up or down, so those take only progressive video. */
#define GST_DELCORE_VIDEO_FIELDS GST_DELCORE_VIDEO_LIMITS ", interlace-mode = (string) progressive"
#define GST_DELCORE_VIDEO_CAPS(formats)                                                            \
    "video/x-raw, format = (string) " formats ", " GST_DELCORE_VIDEO_FIELDS

typedef enum {
    GST_DELCORE_MEDIA_VIDEO,       /* in a format that GStreamer knows */
    GST_DELCORE_MEDIA_OTHER_VIDEO, /* M420, or Bayer described as GRAY8 or, above 8 bits, as RGB16
                                    */
    GST_DELCORE_MEDIA_BYTES,       /* audio: a buffer of any size is one row */
} GstDelcoreMediaKind;

typedef struct {
    DelcoreBayerOrder order;
    guint depth; /* 0 for what is not Bayer */
    gboolean big_endian;
} GstDelcoreMosaic;

typedef struct {
    GstDelcoreMediaKind kind;
    GstDelcoreForm form;
    gboolean is_drawing; /* text or a logo that is attached to a frame */
    guint sample_size;   /* of audio, in bytes */
    gboolean
        is_foreign; /* operations work on a stand-in (stand-in.h), which is what video describes */
    DelcoreVideoInfo video;
    GstDelcoreMosaic mosaic;
    GstVideoInfo info; /* for other video, its planes and size are right but its format is not */
} GstDelcoreMedia;

gboolean gst_delcore_media_from_caps(GstDelcoreMedia *media, const GstCaps *caps);

/* Makes video foreign if its format does not suit @use. */
void gst_delcore_media_suit(GstDelcoreMedia *media, DelcoreFormatUse use);

/* Whether the same bytes show the same picture in both. */
gboolean gst_delcore_media_is_same_picture(const GstDelcoreMedia *a, const GstDelcoreMedia *b);

/* Whether @buffer only stands for a time without a picture. */
gboolean gst_delcore_buffer_is_empty_gap(GstBuffer *buffer);

/* Whether downstream of @pad asks for M420 by name. Elements whose caps leave the format open
 * cannot parse it. */
gboolean gst_delcore_peer_names_m420(GstPad *pad);

static inline gboolean gst_delcore_meta_has_tag(const GstMeta *meta, const char *tag)
{
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}
