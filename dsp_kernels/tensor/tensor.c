#include "dsp_kernels/tensor/tensor.h"

void tensor_process_tile(const DelcoreTile *tile)
{
    const TensorRows *rows = tile->rows;
    const DelcoreTile *part = tensor_begin_tile(tile, &rows->convert);

    if (part)
        convert_process_tile(part);
    tensor_finish_tile(tile, &rows->convert.planes, &rows->values);
}

void tensor_rows_init(TensorRows *rows)
{
    convert_rows_init(&rows->convert);
    tensor_value_rows_init(&rows->values);
}

TILE_KERNEL_DEFINE(tensor, TensorRows)
