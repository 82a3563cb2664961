/* What the multiscaler negotiates: caps on both sides, and upstream's buffers. */
#pragma once

#include "gst/elements/multiscale-pad.h"

/* The answers to caps queries, before their filter. @pads are all of the outputs. */
GstCaps *gst_delcore_multiscale_list_input_caps(GstPad *sink, const GPtrArray *pads);
GstCaps *gst_delcore_multiscale_list_output_caps(GstPad *sink, GstPad *source,
                                                 GstDelcoreEngine *engine);

/* Fixed caps for @pad's active settings, or empty ones. */
GstCaps *gst_delcore_multiscale_choose_caps(GstDelcoreMultiscalePad *pad,
                                            const GstDelcoreMultiscaleInput *input);

/* As with tee, buffers must suit those downstream of the pads that they are @passing. */
gboolean gst_delcore_multiscale_propose_allocation(const GstDelcoreMultiscaleInput *input,
                                                   const GPtrArray *passing, GstQuery *query);
