#include "tests/bench/arm/cases.h"

#define NEAREST .ours = "delcoreconvert chroma-resampler=nearest"
#define LINEAR .ours = "delcoreconvert chroma-resampler=linear"

/* clang-format off */
const CountedCase counted_cases[] = {
    {"nv12-bgrx-nearest", .target = 3.4, .base = "nv12-bgrx", NEAREST},
    {"i420-bgrx-nearest", .target = 3.4, .base = "i420-bgrx", NEAREST},
    {"m420-bgrx-nearest", .target = 3.4, .base = "nv12-bgrx", .from = "M420", NEAREST},
    {"nv12-bgrx", .target = 5.5, .portable_target = 45},
    {"i420-bgrx", .target = 5.5, LINEAR},
    {"m420-bgrx", .target = 5.5, .base = "nv12-bgrx", .from = "M420"},
    {"bgrx-nv12", .target = 3},
    {"bgrx-m420", .target = 3, .base = "bgrx-nv12", .to = "M420"},
    {"yuy2-nv12", .target = 0.5},
    {"m420-nv12", .target = 0.3, .base = "yuy2-nv12", .from = "M420"},
    {"nv12-720p", .target = 3.5, .portable_target = 22},
    {"i420-turn", .target = 0.9},
    {"preview", .target = 6.5},
    {"p010-nv12", .target = 0},
    {"p010-bgrx", .target = 0},
    {"v210-nv12", .target = 0},
    {"p010-720p", .target = 0},
    {"a420-bgra", .target = 0},
    {"levels", .target = 0},
    {"balance", .target = 2},
    {"median", .target = 2.8, .has_slow_stock = TRUE},
    {"blur", .target = 25, .has_slow_stock = TRUE},
    {"debayer", .target = 3.5},
    {"debayer-full", .target = 0},
    {"debayer-12", .target = 0},
    {"debayer-12-full", .target = 0},
    {"mosaic", .target = 16},
    {"denoise", .target = 7, .portable_target = 70},
    {"motion", .target = 1.5},
    {"motion-m420", .target = 1.5, .base = "motion", .from = "M420"},
    {"warp", .target = 30},
    {"polygon", .from = "M420"},
    {"polygon-pixelate", .from = "M420"},
    {"detections", .from = "M420"},
    {"recorder", .target = 3, .from = "M420"},
    {.name = NULL},
};
