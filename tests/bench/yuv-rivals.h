/* libyuv's way of doing each conversion. Without the library they have no function. */
#pragma once

#include "tests/bench/bench.h"

extern const BenchRival libyuv_nv12_to_bgrx, libyuv_i420_to_bgrx, libyuv_bgrx_to_nv12,
    libyuv_yuy2_to_nv12, libyuv_scale_nv12, libyuv_turn_i420, libyuv_preview;
