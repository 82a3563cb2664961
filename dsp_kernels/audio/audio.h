/* FIR filters and cascades of second-order sections, on interleaved audio. They are one family, so
 * that a core which serves both keeps its firmware. */
#pragma once

#include "dsp_kernels/audio/rows.h"
#include "dsp_kernels/runtime/arithmetic.h"
#include "dsp_kernels/runtime/runtime.h"

/* Frames that are filtered at a time. */
#define AUDIO_BLOCK 512

typedef enum {
    AUDIO_PORT_INPUT,
    AUDIO_PORT_OLD_STATE,
    AUDIO_PORT_OUTPUT,
    AUDIO_PORT_NEW_STATE,
} AudioPort;

/* Tiles run in order along a line of frames: the old state comes into scratch memory, the audio is
 * filtered, and the new state leaves. A state frame is a float for each channel. An FIR filter's
 * state is its latest input; a cascade's is two frames for each section. */
typedef struct {
    int32_t channels;
    int32_t sample_size; /* 2 for S16, 4 for F32 */
    int32_t state_frames;
    int32_t n_frames;
    int32_t is_fresh;  /* the old state counts as zeroes */
    int32_t is_silent; /* and so does the input, which has no window */
    int32_t n_taps;    /* 0 for a cascade */
    int32_t n_sections;
    float coefficients[]; /* taps, or SECTION_SIZE for each section */
} AudioParams;

/* The state, and two blocks. */
static inline int32_t audio_scratch_size(const AudioParams *params)
{
    return (params->state_frames + 2 * AUDIO_BLOCK) * params->channels * (int32_t)sizeof(float);
}

TILE_KERNEL_DECLARE(audio, AudioRows);
