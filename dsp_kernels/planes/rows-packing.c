/* The portable routines that packing.c calls. An image that is short of room can take these alone.
 */
#include "dsp_kernels/planes/rows.h"

typedef uint32_t __attribute__((may_alias)) FourBytes;

void plane_copy_c(uint8_t *out, const uint8_t *in, int32_t n)
{
    if (((uintptr_t)out | (uintptr_t)in) % 4 == 0) {
        for (; n >= 16; n -= 16, in += 16, out += 16) {
            ((FourBytes *)out)[0] = ((const FourBytes *)in)[0];
            ((FourBytes *)out)[1] = ((const FourBytes *)in)[1];
            ((FourBytes *)out)[2] = ((const FourBytes *)in)[2];
            ((FourBytes *)out)[3] = ((const FourBytes *)in)[3];
        }
    }
    for (int32_t i = 0; i < n; i++)
        out[i] = in[i];
}

FLATTENED static void copy_spaced(uint8_t *out, intptr_t out_step, const uint8_t *in,
                                  intptr_t in_step, int32_t n)
{
    for (intptr_t i = 0; i < n; i++)
        out[i * out_step] = in[i * in_step];
}

static void split(uint8_t *const *outs, const uint8_t *in, int32_t n, int32_t step)
{
    for (int32_t k = 0; k < step; k++)
        copy_spaced(outs[k], 1, in + k, step, n);
}

static void merge(uint8_t *out, const uint8_t *const *ins, int32_t n, int32_t step)
{
    for (int32_t k = 0; k < step; k++)
        copy_spaced(out + k, step, ins[k], 1, n);
}

void plane_split2_c(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    uint8_t *first = outs[0], *second = outs[1];

    for (int32_t i = 0; i < n; i++) {
        first[i] = in[2 * i];
        second[i] = in[2 * i + 1];
    }
}

void plane_split3_c(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    split(outs, in, n, 3);
}

void plane_split4_c(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    split(outs, in, n, 4);
}

void plane_merge2_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 2);
}

void plane_merge3_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 3);
}

void plane_merge4_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 4);
}

void plane_split_422_c(uint8_t *const *outs, const uint8_t *in, int32_t luma_byte, int32_t n)
{
    copy_spaced(outs[0], 1, in + luma_byte, 2, 2 * n);
    copy_spaced(outs[1], 1, in + 1 - luma_byte, 4, n);
    copy_spaced(outs[2], 1, in + 3 - luma_byte, 4, n);
}

void plane_merge_422_c(uint8_t *out, const uint8_t *const *ins, int32_t luma_byte, int32_t n)
{
    copy_spaced(out + luma_byte, 2, ins[0], 1, 2 * n);
    copy_spaced(out + 1 - luma_byte, 4, ins[1], 1, n);
    copy_spaced(out + 3 - luma_byte, 4, ins[2], 1, n);
}

/* The high bits fill the low ones, so that full scale stays full scale. */
void plane_split_rgb16_c(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const uint32_t pixel = in[2 * i] | (uint32_t)in[2 * i + 1] << 8;

        outs[0][i] = (uint8_t)((pixel >> 11) * 33 >> 2);
        outs[1][i] = (uint8_t)((pixel >> 5 & 63) * 65 >> 4);
        outs[2][i] = (uint8_t)((pixel & 31) * 33 >> 2);
    }
}

void plane_merge_rgb16_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t pixel = (ins[0][i] >> 3) << 11 | (ins[1][i] >> 2) << 5 | ins[2][i] >> 3;

        out[2 * i] = (uint8_t)pixel;
        out[2 * i + 1] = (uint8_t)(pixel >> 8);
    }
}

void plane_rows_init_for_packing(PlaneRows *rows)
{
    rows->copy = rows->copy_past_cache = plane_copy_c;
    rows->split2 = plane_split2_c;
    rows->split3 = plane_split3_c;
    rows->split4 = plane_split4_c;
    rows->merge2 = plane_merge2_c;
    rows->merge3 = plane_merge3_c;
    rows->merge4 = plane_merge4_c;
    rows->split_422 = plane_split_422_c;
    rows->merge_422 = plane_merge_422_c;
    rows->split_rgb16 = plane_split_rgb16_c;
    rows->merge_rgb16 = plane_merge_rgb16_c;
}
