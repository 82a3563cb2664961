#include "dsp_kernels/planes/rows.h"

void plane_mirror_c(uint8_t *out, const uint8_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = in[n - 1 - i];
}

static void fill(uint8_t *out, uint8_t value, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = value;
}

static void look_up(uint8_t *out, const uint8_t *in, const uint8_t *table, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = table[in[i]];
}

void plane_transpose_c(Plane out, Plane in, int32_t width, int32_t height)
{
    for (int32_t x = 0; x < width; x++)
        for (int32_t y = 0; y < height; y++)
            plane_row(out, x)[y] = plane_row(in, y)[x];
}

void plane_rows_init(PlaneRows *rows)
{
    plane_rows_init_for_packing(rows);
    rows->mirror = plane_mirror_c;
    rows->fill = fill;
    rows->look_up = look_up;
    rows->transpose = plane_transpose_c;
}
