/* Runs a user's function on a host, inside the library's own tile runtime. */
#pragma once

#include "dsp_kernels/host/kernels.h"
#include "dsp_kernels/user/user.h"

/* The cpu back end has no image to find the function in. */
typedef struct {
    UserParams params;
    UserFunction *cpu_function;
} UserHostParams;

/* Its entry takes UserRows, whose planes are what get_rows gives. Its tiles have UserHostParams. */
extern const DelcoreKernel delcore_user_host_kernel;
