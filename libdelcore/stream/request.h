/* The frames of one run. */
#pragma once

#include <delcore/stream.h>

struct DelcoreRequest {
    GArray *inputs;        /* of DelcoreFrame */
    GArray *outputs;       /* of pointers into output_frames; NULL for one that is left out */
    GArray *output_frames; /* of DelcoreFrame */
};
