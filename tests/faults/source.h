/* A seekable source of video, Bayer or audio, whose every frame follows from its number. */
#pragma once

#include "tests/faults/subjects.h"

#define FRAME_DURATION (GST_SECOND / 25)

/* Bayer and audio make what they can of this: another shape always gives other caps. */
typedef struct {
    const char *format;
    gint width, height;
    const char *fields; /* more of the caps, or NULL */
} Shape;

/* What to send. All zeroes give endless small NV12 frames in the buffers that downstream offers. */
typedef struct {
    guint n_frames;
    guint skip; /* it starts with the content of this frame */

    /* The shapes take turns. Where there are several, the content repeats with them. */
    const Shape *shapes;
    guint n_shapes, frames_per_shape;
    const char *features; /* of the caps */

    /* Turns a buffer in the default layout into the one to send. Audio is one row of GRAY8. */
    GstBuffer *(*dress)(GstBuffer *buffer, const GstVideoInfo *layout);
    guint n_kept; /* it takes so many buffers out of the pool, and keeps them until it stops */
} Script;

#define SHAPES(array) .shapes = (array), .n_shapes = G_N_ELEMENTS(array)

#define SOURCE_FACTORY "scriptedsrc"
void source_register(void);
gboolean source_is_one(GstElement *element);
void source_set_script(GstElement *source, Trait medium, const Script *script);

void source_paint(GstBuffer *buffer, const GstVideoInfo *layout, guint number);
/* Where the picture of frame @number has its bright block, in bytes and rows of the first plane. */
DelcoreRect source_locate_block(const GstVideoInfo *layout, guint number);

/* Any caps of the source as planes. FALSE for audio. */
gboolean layout_from_caps(GstVideoInfo *layout, const GstCaps *caps);
void layout_measure_plane(const GstVideoInfo *layout, guint plane, gint *row_bytes, gint *rows);
