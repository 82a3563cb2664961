#include "dsp_kernels/tensor/tensor.h"
#include "tests/rows/check.h"

#include <string.h>

#define ROWS (&((const TensorRows *)rows)->values)

static void make_channel(RowCheck *check, TensorChannel *channel, gsize size)
{
    const guint8 *noise = row_check_bytes(check, sizeof channel->table);

    memcpy(channel->table, noise, sizeof channel->table);
    channel->is_linear = size != 2 && row_check_int(check, 0, 4) > 0;
    channel->offset = (gfloat)row_check_int(check, -30000, 1000) / 100;
    channel->scale = (gfloat)row_check_int(check, -1000, 1000) / 777;
    for (gint pixel = 1; channel->is_linear && size == 1 && pixel < 256; pixel++)
        channel->table[pixel] = channel->table[0] + pixel;
    for (gint pixel = 0; channel->is_linear && size == 4 && pixel < 256; pixel++) {
        const gfloat value = ((gfloat)pixel + channel->offset) * channel->scale;

        memcpy(&channel->table[pixel], &value, sizeof value);
    }
}

static void call(RowCheck *check, TensorRow *row, gsize size, gint32 n)
{
    const gint32 n_channels = row_check_int(check, 0, 1) ? 3 : 1;
    const gboolean bypass_cache = row_check_int(check, 0, 1);
    const guint8 *in = row_check_bytes(check, (gsize)n * n_channels);
    TensorChannel channels[3];

    for (gint32 c = 0; c < n_channels; c++)
        make_channel(check, &channels[c], size);
    row(row_check_output(check, (gsize)n * n_channels, size), in, channels, n_channels, n,
        bypass_cache);
}

static void call_to_bytes(RowCheck *check, const void *rows, gint32 n)
{
    call(check, ROWS->to_bytes, 1, n);
}

static void call_to_halves(RowCheck *check, const void *rows, gint32 n)
{
    call(check, ROWS->to_halves, 2, n);
}

static void call_to_floats(RowCheck *check, const void *rows, gint32 n)
{
    call(check, ROWS->to_floats, 4, n);
}

const RowCase tensor_row_cases[] = {
    ROW_CASE(TensorRows, values.to_bytes, call_to_bytes),
    ROW_CASE(TensorRows, values.to_halves, call_to_halves),
    ROW_CASE(TensorRows, values.to_floats, call_to_floats),
    {0},
};
