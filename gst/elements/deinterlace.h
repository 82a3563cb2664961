/* What the parts of delcoredeinterlace share. */
#pragma once

#include "gst/base/transform.h"

#include <delcore/deinterlace.h>

/* The numbers are those of the stock element. */
typedef enum {
    METHOD_GREEDYH = 1,
    METHOD_LINEAR = 4,
    METHOD_YADIF = 10,
    METHOD_ADAPTIVE = 100,
} DeinterlaceMethod;

typedef enum {
    MODE_AUTO,
    MODE_INTERLACED,
    MODE_DISABLED,
    MODE_AUTO_STRICT,
} DeinterlaceMode;

typedef enum {
    FIELDS_ALL,
    FIELDS_TOP,
    FIELDS_BOTTOM,
    FIELDS_AUTO,
} DeinterlaceFields;

typedef enum {
    ORDER_AUTO,
    ORDER_TOP_FIRST,
    ORDER_BOTTOM_FIRST,
} DeinterlaceOrder;

typedef struct {
    DeinterlaceMethod method;
    DeinterlaceMode mode;
    DeinterlaceFields fields;
    DeinterlaceOrder order;
} DeinterlaceSettings;

/* A frame on its way through. Zeroed, it is none. */
typedef struct {
    GstBuffer *pixels;
    /* The times, flags and metas of separate fields, in their order; NULL for an interleaved frame.
     */
    GstBuffer *labels[2];
    guint n_fields; /* 0 if it is progressive */
    DelcoreField first;
    GstClockTime duration;
    gboolean follows_loss; /* a frame before it was dropped as late */
} DeinterlaceFrame;

typedef enum {
    STEP_ADAPT,
    STEP_AVERAGE,
    STEP_WEAVE,
    STEP_COPY,
    N_STEPS,
} DeinterlaceStep;

typedef struct {
    GstDelcoreTransform parent;
    DeinterlaceSettings settings;
    GstClockTime latency; /* under the object lock, like the settings */

    /* The streaming thread's. */
    DeinterlaceSettings active;
    DelcoreOp *ops[N_STEPS];            /* made on first use */
    GstBufferPool *woven;               /* likewise */
    GstBuffer *field;                   /* a separate one that waits for its partner */
    DeinterlaceFrame previous, current; /* the second waits for the frame after it */
    GstClockTime last_time;
    gboolean has_lost_frames;
} GstDelcoreDeinterlace;

/* deinterlace-caps.c */

/* For the pad templates. The string lives for ever. */
const char *deinterlace_describe_caps(void);
GstCaps *deinterlace_transform_caps(const DeinterlaceSettings *settings, GstPadDirection direction,
                                    const GstCaps *caps);
gboolean deinterlace_has_separate_fields(const GstVideoInfo *info);

/* deinterlace-frames.c */

/* Whether the active settings leave all frames of the present caps as they are. */
gboolean deinterlace_is_idle(const GstDelcoreDeinterlace *self);
/* By how many fields' time the output follows the input. */
guint deinterlace_count_delay(const GstDelcoreDeinterlace *self);
/* Takes @buffer, and pushes the frames that it completes. */
GstFlowReturn deinterlace_take(GstDelcoreDeinterlace *self, GstBuffer *buffer);
/* Pushes what is held back, as the end of a stream. */
GstFlowReturn deinterlace_drain(GstDelcoreDeinterlace *self);
void deinterlace_drop_frames(GstDelcoreDeinterlace *self);
/* Frees what was made for the present caps. */
void deinterlace_clear_steps(GstDelcoreDeinterlace *self);
