/* What a user's function is told, for those who call it without a stream. */
#pragma once

#include "libdelcore/ops/kernel-file.h"

DelcoreKernelModel delcore_kernel_model_of(DelcoreFormat format);

/* Fills all DELCORE_KERNEL_MAX_PARAMS of @values. */
void delcore_kernel_fill_params(const KernelCode *code, const DelcoreUserKernelSettings *settings,
                                float *values);
