/* The forms in which caps can name the same linear frames. dma-bufs travel under all of them. */
#pragma once

#include <gst/gst.h>

typedef enum {
    GST_DELCORE_FORM_PLAIN = 1 << 0,
    GST_DELCORE_FORM_DMABUF = 1 << 1,  /* memory:DMABuf, with the format's own name */
    GST_DELCORE_FORM_DMA_DRM = 1 << 2, /* memory:DMABuf, with a drm-format; from GStreamer 1.24 */
    GST_DELCORE_FORM_ANY = (1 << 3) - 1,
} GstDelcoreForm;

/* That of the first structure. */
GstDelcoreForm gst_delcore_caps_get_form(const GstCaps *caps);

/* The plain form of those structures that are in one of @forms. Tiled frames have none. */
GstCaps *gst_delcore_caps_to_plain(const GstCaps *caps, GstDelcoreForm forms);

/* @plain in each of @forms, in the order above. Only video has more than one. */
GstCaps *gst_delcore_caps_from_plain(const GstCaps *plain, GstDelcoreForm forms);

/* A copy of @caps with @features in place of its own. */
GstCaps *gst_delcore_caps_with_features(const GstCaps *caps, const char *features);

/* @plain as it is written when text and logos come attached to the frames. */
GstCaps *gst_delcore_caps_with_composition(const GstCaps *plain);
