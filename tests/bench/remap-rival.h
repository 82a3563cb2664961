/* OpenCV's way of correcting a lens. Without the library it has no function. */
#pragma once

#include "tests/bench/bench.h"

/* A wide lens at 1080p: fx, fy, cx, cy, and k1, k2, p1, p2, k3. */
#define REMAP_CAMERA 1400, 1400, 955, 545
#define REMAP_DISTORTION -0.3, 0.1, 0.001, -0.001, -0.01

G_BEGIN_DECLS
extern const BenchRival opencv_remap_nv12;
G_END_DECLS
