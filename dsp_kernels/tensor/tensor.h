/* The tensor kernel: the convert kernel, and then tile.h. */
#pragma once

#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/tensor/tile.h"

typedef struct {
    ConvertRows convert;
    TensorValueRows values;
} TensorRows;

TILE_KERNEL_DECLARE(tensor, TensorRows);

static inline void tensor_rows_use_orc(TensorRows *rows)
{
    convert_rows_use_orc(&rows->convert);
}

static inline void tensor_rows_use_simd(TensorRows *rows)
{
    convert_rows_use_simd(&rows->convert);
    tensor_value_rows_use_simd(&rows->values);
}
