#include "dsp_kernels/planes/rows.h"
#include "dsp_kernels/simd/simd.h"

/* Exchanges the odd @bits-bit lanes of @a with the even ones of @b. */
#ifdef __aarch64__
#define EXCHANGE(bits, Lanes, a, b)                                                                \
    do {                                                                                           \
        const Bytes even = (Bytes)vtrn1q_u##bits((Lanes)(a), (Lanes)(b));                          \
                                                                                                   \
        (b) = (Bytes)vtrn2q_u##bits((Lanes)(a), (Lanes)(b));                                       \
        (a) = even;                                                                                \
    } while (0)
#else
/* The instruction works in place, but GCC copies the intrinsic's operands. */
#define EXCHANGE(bits, Lanes, a, b) __asm__("vtrn." #bits " %q0, %q1" : "+w"(a), "+w"(b))
#endif

/* Eight rows of sixteen. */
ALWAYS_INLINE void transpose_block(uint8_t *to, intptr_t out_stride, const uint8_t *from,
                                   intptr_t in_stride)
{
    Bytes rows[8];

#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, from += in_stride) {
        rows[i] = bytes_load(from);
        prefetch(from, 32);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        EXCHANGE(8, uint8x16_t, rows[2 * i], rows[2 * i + 1]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        EXCHANGE(16, uint16x8_t, rows[i + (i & 2)], rows[i + (i & 2) + 2]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        EXCHANGE(32, uint32x4_t, rows[i], rows[i + 4]);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++, to += out_stride)
        vst1_u8(to, i < 8 ? vget_low_u8(rows[i % 8]) : vget_high_u8(rows[i % 8]));
}

void plane_transpose_simd(Plane out, Plane in, int32_t width, int32_t height)
{
    if (width < 16 || height < 8)
        return plane_transpose_c(out, in, width, height);
    FOR_EACH_BLOCK (x, width, 16)
        FOR_EACH_BLOCK (y, height, 8)
            transpose_block(plane_row(out, x) + y, out.stride, plane_row(in, y) + x, in.stride);
}
