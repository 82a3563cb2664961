/* The caps that the multiscaler's pads can have, and those that its outputs choose. */
#pragma once

#include "gst/elements/multiscale-pad.h"

/* The answers to caps queries, before their filter. @pads are all of the outputs. */
GstCaps *gst_delcore_multiscale_list_input_caps(GstPad *sink, const GPtrArray *pads);
GstCaps *gst_delcore_multiscale_list_output_caps(GstPad *sink, GstPad *source,
                                                 GstDelcoreEngine *engine);

/* Fixed caps for @pad's active settings, or empty ones. */
GstCaps *gst_delcore_multiscale_choose_caps(GstDelcoreMultiscalePad *pad,
                                            const GstDelcoreMultiscaleInput *input);
