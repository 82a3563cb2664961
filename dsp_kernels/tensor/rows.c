#include "dsp_kernels/tensor/rows.h"

#define DEFINE_LOOK_UP(name, Value)                                                                \
    void name(uint8_t *out, const uint8_t *in, const TensorChannel *channels, int32_t n_channels,  \
              int32_t n, bool bypass_cache)                                                        \
    {                                                                                              \
        (void)bypass_cache;                                                                        \
        for (int32_t c = 0; c < n_channels; c++)                                                   \
            for (int32_t i = c; i < n * n_channels; i += n_channels)                               \
                ((Value *)out)[i] = (Value)channels[c].table[in[i]];                               \
    }

DEFINE_LOOK_UP(tensor_to_bytes_c, uint8_t)
DEFINE_LOOK_UP(tensor_to_halves_c, uint16_t)
DEFINE_LOOK_UP(tensor_to_floats_c, uint32_t)

void tensor_value_rows_init(TensorValueRows *rows)
{
    rows->to_bytes = tensor_to_bytes_c;
    rows->to_halves = tensor_to_halves_c;
    rows->to_floats = tensor_to_floats_c;
}
