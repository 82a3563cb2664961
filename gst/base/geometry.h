/* How the pixels of one picture are cropped, rotated and scaled into another. */
#pragma once

#include <delcore/convert.h>

typedef struct {
    DelcoreVideoInfo input, output;
    DelcoreConvertSettings settings;
} GstDelcoreGeometry;
