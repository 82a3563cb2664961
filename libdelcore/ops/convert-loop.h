/* Which loop makes a conversion's tiles. */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "libdelcore/ops/format.h"

/* Sets @params->loop from the rest of @params. */
void delcore_convert_choose_loop(ConvertParams *params, const DelcoreFormatInfo *source);
