/* Conversion between formats and colours of the same size, in floating point. */
#pragma once

#include "tests/support/frame.h"

#define REFERENCE_N_MATRICES (DELCORE_MATRIX_SMPTE240M + 1)

/* Sample (@x, @y) of @output's component, from 0 to 255 and not rounded. */
gdouble reference_convert(const TestFrame *input, const TestFrame *output,
                          DelcoreChromaResampler resampler, gint component, gint x, gint y);
