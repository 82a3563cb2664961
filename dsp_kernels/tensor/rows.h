/* From 8-bit pixels to a tensor's values. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* The table is the definition, so the DSP needs no floats. A table costs a processor three
 * instructions a value, and arithmetic half that or less, so the host also says when arithmetic
 * gives the very same bits. */
typedef struct {
    uint32_t table[256];
    /* Floats are (pixel + offset) * scale, with no denormal. Bytes are pixel + table[0], and wrap.
     */
    int32_t is_linear;
    float offset, scale;
} TensorChannel;

/* @n pixels, each of @n_channels bytes, which is 1 or 3. @out is aligned for its values. */
typedef void TensorRow(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                       int32_t n_channels, int32_t n, bool bypass_cache);

typedef struct {
    TensorRow *to_bytes, *to_halves, *to_floats;
} TensorValueRows;

TensorRow tensor_to_bytes_c, tensor_to_halves_c, tensor_to_floats_c;

void tensor_value_rows_init(TensorValueRows *rows);
void tensor_value_rows_use_simd(TensorValueRows *rows);
