/* Lists of formats for caps, from the library's table. */
#pragma once

#include <delcore/video.h>
#include <gst/video/video.h>

/* Caps of plain video, as a string that lives for ever. @features may be NULL.
 *
 * The formats that only a converter takes have a structure of their own, after the others: a source
 * that offers everything picks from the first, whatever order it has itself. */
const char *gst_delcore_describe_video(DelcoreFormatUse use, const char *features);

/* The same, whose frames may also hold two fields. */
const char *gst_delcore_describe_interlaced_video(DelcoreFormatUse use, const char *features);
/* Those of a converter, and then in a last structure the foreign formats: all others that GStreamer
 * can unpack and pack. */
const char *gst_delcore_describe_any_video(void);

/* The format that suits @use and loses least of @foreign. */
DelcoreFormat gst_delcore_format_find_nearest(const GstVideoFormatInfo *foreign,
                                              DelcoreFormatUse use);

/* Whether the format is in the first structure. */
gboolean gst_delcore_format_is_preferred(DelcoreFormat format);

/* Whether any of @caps, which have been through a template, is in such a format. */
gboolean gst_delcore_caps_have_preferred(const GstCaps *caps);

/* Takes such @caps, and moves the structures of the other formats to their end. */
GstCaps *gst_delcore_caps_put_preferred_first(GstCaps *caps);
