#include "dsp_kernels/host/orc-rows.h"
#include "dsp_kernels/planes/rows.h"
#include "planes.orc.h"

#include <string.h>

/* The C library has its own SIMD for these two. */
static void copy(uint8_t *out, const uint8_t *in, int32_t n)
{
    memcpy(out, in, n);
}

static void fill(uint8_t *out, uint8_t value, int32_t n)
{
    memset(out, value, n);
}

static void split2(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    if (orc_can_address(in, 2))
        plane_orc_split2(outs[0], outs[1], in, n);
    else
        plane_split2_c(outs, in, n);
}

static void split4(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    if (orc_can_address(in, 4))
        plane_orc_split4(outs[0], outs[1], outs[2], outs[3], in, n);
    else
        plane_split4_c(outs, in, n);
}

static void split_rgb16(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    if (orc_can_address(in, 2))
        plane_orc_split_rgb16(outs[0], outs[1], outs[2], in, n);
    else
        plane_split_rgb16_c(outs, in, n);
}

static void merge2(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (orc_can_address(out, 2))
        plane_orc_merge2(out, ins[0], ins[1], n);
    else
        plane_merge2_c(out, ins, n);
}

static void merge4(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (orc_can_address(out, 4))
        plane_orc_merge4(out, ins[0], ins[1], ins[2], ins[3], n);
    else
        plane_merge4_c(out, ins, n);
}

static void split_422(uint8_t *const *outs, const uint8_t *in, int32_t luma_byte, int32_t n)
{
    if (orc_can_address(in, 4) && orc_can_address(outs[0], 2))
        (luma_byte ? plane_orc_split_uyvy : plane_orc_split_yuyv)(outs[0], outs[1], outs[2], in, n);
    else
        plane_split_422_c(outs, in, luma_byte, n);
}

static void merge_422(uint8_t *out, const uint8_t *const *ins, int32_t luma_byte, int32_t n)
{
    if (orc_can_address(out, 4) && orc_can_address(ins[0], 2))
        (luma_byte ? plane_orc_merge_uyvy : plane_orc_merge_yuyv)(out, ins[0], ins[1], ins[2], n);
    else
        plane_merge_422_c(out, ins, luma_byte, n);
}

static void merge_rgb16(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (orc_can_address(out, 2))
        plane_orc_merge_rgb16(out, ins[0], ins[1], ins[2], n);
    else
        plane_merge_rgb16_c(out, ins, n);
}

void plane_rows_use_orc(PlaneRows *rows)
{
    rows->copy = rows->copy_past_cache = copy;
    rows->fill = fill;
    rows->split2 = split2;
    rows->split4 = split4;
    rows->split_422 = split_422;
    rows->merge_422 = merge_422;
    rows->split_rgb16 = split_rgb16;
    rows->merge2 = merge2;
    rows->merge4 = merge4;
    rows->merge_rgb16 = merge_rgb16;
}
