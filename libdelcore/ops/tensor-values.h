/* What each pixel becomes in a tensor. */
#pragma once

#include "dsp_kernels/tensor/rows.h"

#include <delcore/tensor.h>

/* Fails if the mean, the scale or a value is not finite. */
gboolean delcore_tensor_design_channel(TensorChannel *channel,
                                       const DelcoreTensorSettings *settings, gint index,
                                       GError **error);
