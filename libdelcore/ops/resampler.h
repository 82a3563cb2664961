/* Polyphase filters for one direction of a picture. */
#pragma once

#include "dsp_kernels/convert/convert.h"

#include <delcore/convert.h>

/* Averages what a sample covers: linear interpolation when upscaling, a box when downscaling. */
#define DELCORE_METHOD_AREA ((DelcoreMethod)-1)

static inline gboolean delcore_method_is_known(DelcoreMethod method)
{
    return (guint)method <= DELCORE_METHOD_MITCHELL;
}

/* Sets all of @axis but its edges, so that sample i is centred on source sample
 * @centre + i * @step, and appends its taps to @taps, an array of gint16. */
void delcore_resampler_design(ConvertAxis *axis, GArray *taps, DelcoreMethod method, gdouble centre,
                              gdouble step);

/* The same for a kernel that interpolates between phases: positions are not rounded to the nearest,
 * and a last phase lies a whole sample after the first. */
void delcore_resampler_design_smooth(ConvertAxis *axis, GArray *taps, DelcoreMethod method,
                                     gdouble centre, gdouble step);
