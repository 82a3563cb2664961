#include "dsp_kernels/audio/audio.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(audio, AudioRows, NULL, IF_SIMD(audio_rows_use_simd))
