/* The test programs as built-in kernels, under the names of a board's images. */
#pragma once

#include "dsp_kernels/host/kernels.h"

extern const DelcoreKernel delcore_sum_kernel;
extern const DelcoreKernel delcore_fibonacci_kernel;
extern const DelcoreKernel delcore_inversion_kernel;
extern const DelcoreKernel delcore_inversion_profile_kernel;
