#include "dsp_kernels/host/programs.h"

#include "dsp_kernels/programs/programs.h"

const DelcoreKernel delcore_sum_kernel = {.name = "sum", .entry = delcore_sum_main};

const DelcoreKernel delcore_fibonacci_kernel = {.name = "fibonacci",
                                                .entry = delcore_fibonacci_main};

const DelcoreKernel delcore_inversion_kernel = {.name = "inversiontest",
                                                .entry = delcore_inversion_main};

const DelcoreKernel delcore_inversion_profile_kernel = {.name = "inversiontest-profile",
                                                        .entry = delcore_inversion_profile_main};
