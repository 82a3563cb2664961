/* The output of delcorecompositor that suits its inputs best. */
#pragma once

#include <gst/video/gstvideoaggregator.h>

/* Narrows the plain caps @allowed to a format, colours and interlacing, where they leave a choice.
 */
GstCaps *gst_delcore_compositor_choose_caps(GstVideoAggregator *compositor, GstCaps *allowed);
