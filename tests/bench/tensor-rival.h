/* OpenCV's way from NV12 to a detector's input. Without its DNN module it has no function. */
#pragma once

#include "tests/bench/bench.h"

#define TENSOR_SIDE 640

G_BEGIN_DECLS
extern const BenchRival opencv_letterbox_blob;
G_END_DECLS
