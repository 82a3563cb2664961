#include "dsp_kernels/tensor/deep.h"

void deep_tensor_process_tile(const DelcoreTile *tile)
{
    const DeepTensorRows *rows = tile->rows;
    const DelcoreTile *part = tensor_begin_tile(tile, &rows->deep);

    if (part)
        deep_process_tile(part);
    tensor_finish_tile(tile, &rows->deep.planes, &rows->values);
}

/* PRAM has no room for planes/rows-packing.c, of which these three are all that is needed. */
static void copy(uint8_t *out, const uint8_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = in[i];
}

static void split3(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    for (int32_t k = 0; k < 3; k++)
        for (int32_t i = 0; i < n; i++)
            outs[k][i] = in[3 * i + k];
}

static void merge3(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    for (int32_t k = 0; k < 3; k++)
        for (int32_t i = 0; i < n; i++)
            out[3 * i + k] = ins[k][i];
}

void deep_tensor_rows_init(DeepTensorRows *rows)
{
    DeepRows *deep = &rows->deep;

    deep->planes.copy = deep->planes.copy_past_cache = copy;
    deep->planes.split3 = split3;
    deep->planes.merge3 = merge3;
    deep_rows_init_for_bytes(deep);
    tensor_value_rows_init(&rows->values);
}

TILE_KERNEL_DEFINE(deep_tensor, DeepTensorRows)
