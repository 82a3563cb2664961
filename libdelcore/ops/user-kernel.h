/* What a user's function is told, for those who call it without a stream. */
#pragma once

#include "libdelcore/ops/kernel-file.h"

DelcoreKernelModel delcore_kernel_model_of(DelcoreFormat format);

/* Sets the values, the amount and the table in @params, which is zeroed. */
void delcore_kernel_fill_params(const KernelCode *code, const DelcoreUserKernelSettings *settings,
                                UserParams *params);
