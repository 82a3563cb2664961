/* A frame in a foreign format has a stand-in in the nearest of ours, and GStreamer's converter goes
 * between the two. */
#pragma once

#include "gst/base/media.h"

typedef struct {
    GstDelcoreMedia media;
    GstBuffer *buffer; /* NULL until it is asked for */

    const GstDelcoreMedia *owner;
    GstPadDirection direction;
    GstVideoInfo foreign, own; /* at the size of the frame, which a crop meta may show part of */
    GstVideoConverter *converter;
    guint n_idle_runs;
} GstDelcoreStandIn;

/* An array of them, which is kept from run to run. */
GPtrArray *gst_delcore_stand_ins_new(void);
/* Call after each run, to let go of those that are no longer used. */
void gst_delcore_stand_ins_age(GPtrArray *stand_ins);

/* The one in @format for @buffer, which is an input or an output by @direction. @media's address
 * tells whose it is. @n_threads is as the property, and counts when a converter is made. */
GstDelcoreStandIn *gst_delcore_stand_ins_find(GPtrArray *stand_ins, GstBuffer *buffer,
                                              const GstDelcoreMedia *media, DelcoreFormat format,
                                              GstPadDirection direction, guint n_threads,
                                              GError **error);

/* @allocator may be NULL. */
GstBuffer *gst_delcore_stand_in_get_buffer(GstDelcoreStandIn *stand_in, GstAllocator *allocator);

/* Fills @own_buffer from an input's @buffer, or an output's @buffer from @own_buffer. */
gboolean gst_delcore_stand_in_convert(GstDelcoreStandIn *stand_in, GstBuffer *buffer,
                                      GstBuffer *own_buffer, GError **error);

/* Whether one of the two is foreign, and a frame of the other can itself be its stand-in: a job
 * between them would move the samples and change none. */
gboolean gst_delcore_can_stand_in(const GstDelcoreMedia *input, const GstDelcoreMedia *output);

/* The reason for that copy, as a string that lives for ever. */
const char *gst_delcore_stand_in_explain(const GstDelcoreStandIn *stand_in);
