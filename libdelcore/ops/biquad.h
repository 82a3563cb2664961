/* Second-order sections in the form that the kernel runs. */
#pragma once

#include <delcore/audio.h>

/* Fills SECTION_SIZE @coefficients, unless @section is unstable or not finite. */
gboolean delcore_biquad_realise(const DelcoreBiquad *section, float *coefficients, GError **error);
