/* A warp in plain floating point, one sample at a time. */
#pragma once

#include "tests/support/frame.h"

TestFrame *warp_reference(const TestFrame *input, const DelcoreWarpSettings *settings);
/* With OpenCV's six further coefficients: s1 to s4, and the two tilts. */
TestFrame *warp_reference_with_tilt(const TestFrame *input, const DelcoreWarpSettings *settings,
                                    const gdouble more[6]);

#define WARP_N_EXAMPLES 7
#define WARP_EXAMPLE_FLOOR 5
/* Lenses, turns and tilts, in proportion to the picture. */
DelcoreWarpSettings warp_example(const DelcoreVideoInfo *info, guint index);
