/* The base of the audio filters. It pools their output, whatever the sizes of the buffers. */
#pragma once

#include "gst/base/transform.h"

#include <delcore/audio.h>
#include <gst/audio/audio.h>

typedef GstDelcoreTransformClass GstDelcoreAudioFilterClass;
typedef struct {
    GstDelcoreTransform parent;

    /* The streaming thread's. */
    GstAudioInfo info;
    DelcoreAudioInfo audio;
    GstAllocationParams params; /* what downstream has asked for */
    GstBufferPool *pool;
    gsize pool_size;
} GstDelcoreAudioFilter;

#define GST_TYPE_DELCORE_AUDIO_FILTER (gst_delcore_audio_filter_get_type())
#define GST_DELCORE_AUDIO_FILTER(object) ((GstDelcoreAudioFilter *)(object))
GType gst_delcore_audio_filter_get_type(void);

/* In place of gst_delcore_transform_class_describe. */
void gst_delcore_audio_filter_class_describe(GstDelcoreAudioFilterClass *klass, const char *name,
                                             const char *description);

/* Makes an output buffer of @size bytes. */
GstFlowReturn gst_delcore_audio_filter_allocate(GstDelcoreAudioFilter *self, gsize size,
                                                GstBuffer **buffer);
