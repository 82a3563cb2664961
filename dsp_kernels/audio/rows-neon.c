#include "dsp_kernels/audio/rows.h"

void audio_rows_use_simd(AudioRows *rows)
{
    (void)rows;
}
