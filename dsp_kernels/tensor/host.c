#include "dsp_kernels/host/family.h"
#include "dsp_kernels/tensor/deep.h"
#include "dsp_kernels/tensor/tensor.h"

DEFINE_FAMILY(deep_tensor, DeepTensorRows, NULL, IF_SIMD(deep_tensor_rows_use_simd))
DEFINE_FAMILY(tensor, TensorRows, IF_ORC(tensor_rows_use_orc), IF_SIMD(tensor_rows_use_simd))
