#include "dsp_kernels/host/blocks.h"
#include "dsp_kernels/planes/rows.h"

#include <arm_neon.h>

static void mirror(uint8_t *out, const uint8_t *in, int32_t n)
{
    if (n < 16)
        return plane_mirror_c(out, in, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const uint8x16_t halves = vrev64q_u8(vld1q_u8(in + n - 16 - i));

        vst1q_u8(out + i, vextq_u8(halves, halves, 8));
    }
}

/* @a and @b hold pairs from rows 0 and 1, and from 2 and 3; @c and @d, from the next four. */
ALWAYS_INLINE void store_alternate_columns(Plane out, uint8x8_t a, uint8x8_t b, uint8x8_t c,
                                           uint8x8_t d)
{
    const uint16x4x2_t upper = vtrn_u16(vreinterpret_u16_u8(a), vreinterpret_u16_u8(b));
    const uint16x4x2_t lower = vtrn_u16(vreinterpret_u16_u8(c), vreinterpret_u16_u8(d));
    const uint32x2x2_t first =
        vtrn_u32(vreinterpret_u32_u16(upper.val[0]), vreinterpret_u32_u16(lower.val[0]));
    const uint32x2x2_t second =
        vtrn_u32(vreinterpret_u32_u16(upper.val[1]), vreinterpret_u32_u16(lower.val[1]));

    vst1_u8(plane_row(out, 0), vreinterpret_u8_u32(first.val[0]));
    vst1_u8(plane_row(out, 2), vreinterpret_u8_u32(second.val[0]));
    vst1_u8(plane_row(out, 4), vreinterpret_u8_u32(first.val[1]));
    vst1_u8(plane_row(out, 6), vreinterpret_u8_u32(second.val[1]));
}

ALWAYS_INLINE uint8x8x2_t pair_rows(Plane in, int32_t y)
{
    return vtrn_u8(vld1_u8(plane_row(in, y)), vld1_u8(plane_row(in, y + 1)));
}

ALWAYS_INLINE void transpose_8x8(Plane out, Plane in)
{
    const uint8x8x2_t a = pair_rows(in, 0), b = pair_rows(in, 2);
    const uint8x8x2_t c = pair_rows(in, 4), d = pair_rows(in, 6);

    store_alternate_columns(out, a.val[0], b.val[0], c.val[0], d.val[0]);
    store_alternate_columns(plane_at(out, 0, 1), a.val[1], b.val[1], c.val[1], d.val[1]);
}

static void transpose(Plane out, Plane in, int32_t width, int32_t height)
{
    if (width < 8 || height < 8)
        return plane_transpose_c(out, in, width, height);
    FOR_EACH_BLOCK (x, width, 8)
        FOR_EACH_BLOCK (y, height, 8)
            transpose_8x8(plane_at(out, y, x), plane_at(in, x, y));
}

static void split3(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    uint8_t *const first = outs[0], *const second = outs[1], *const third = outs[2];

    if (n < 16)
        return plane_split3_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const uint8x16x3_t pixels = vld3q_u8(in + 3 * i);

        vst1q_u8(first + i, pixels.val[0]);
        vst1q_u8(second + i, pixels.val[1]);
        vst1q_u8(third + i, pixels.val[2]);
    }
}

static void merge3(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *const first = ins[0], *const second = ins[1], *const third = ins[2];

    if (n < 16)
        return plane_merge3_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const uint8x16x3_t pixels = {
            {vld1q_u8(first + i), vld1q_u8(second + i), vld1q_u8(third + i)}};

        vst3q_u8(out + 3 * i, pixels);
    }
}

void plane_rows_use_neon(PlaneRows *rows)
{
    rows->mirror = mirror;
    rows->transpose = transpose;
    rows->split3 = split3;
    rows->merge3 = merge3;
}
