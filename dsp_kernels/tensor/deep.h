/* The tensor kernel for formats of more than 8 bits: the deep kernel, and then tile.h. */
#pragma once

#include "dsp_kernels/deep/deep.h"
#include "dsp_kernels/tensor/tile.h"

typedef struct {
    DeepRows deep;
    TensorValueRows values;
} DeepTensorRows;

TILE_KERNEL_DECLARE(deep_tensor, DeepTensorRows);

static inline void deep_tensor_rows_use_simd(DeepTensorRows *rows)
{
    deep_rows_use_simd(&rows->deep);
    tensor_value_rows_use_simd(&rows->values);
}
