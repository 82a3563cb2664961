#include "dsp_kernels/debayer/debayer.h"
#include "dsp_kernels/host/family.h"

DEFINE_FAMILY(debayer, DebayerRows, IF_ORC(debayer_rows_use_orc), IF_SIMD(debayer_rows_use_simd))
