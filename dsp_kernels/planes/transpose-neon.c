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

/* These two step down a row. For 64 bits, GCC would not do that in the same instruction. */
ALWAYS_INLINE Bytes take_row(const uint8_t **from, intptr_t stride)
{
    Bytes row;

#ifdef __aarch64__
    __asm__ volatile("ld1 {%0.16b}, [%1], %2" : "=w"(row), "+r"(*from) : "r"(stride) : "memory");
#else
    row = bytes_load(*from);
    ADVANCE(*from, stride);
#endif
    return row;
}

ALWAYS_INLINE void put_half(uint8_t **to, intptr_t stride, Bytes bytes, bool is_high)
{
#ifdef __aarch64__
    if (is_high)
        __asm__ volatile("st1 {%1.d}[1], [%0], %2"
                         : "+r"(*to)
                         : "w"(bytes), "r"(stride)
                         : "memory");
    else
        __asm__ volatile("st1 {%1.d}[0], [%0], %2"
                         : "+r"(*to)
                         : "w"(bytes), "r"(stride)
                         : "memory");
#else
    vst1_u8(*to, is_high ? vget_high_u8(bytes) : vget_low_u8(bytes));
    ADVANCE(*to, stride);
#endif
}

/* Eight rows of sixteen, and *@from moves on to the next eight. */
ALWAYS_INLINE void transpose_block(uint8_t *to, intptr_t out_stride, const uint8_t **from,
                                   intptr_t in_stride, intptr_t ahead)
{
    Bytes rows[8];

#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        rows[i] = take_row(from, in_stride);
        if (i % 2 == 0)
            prefetch(*from, ahead);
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
    for (int i = 0; i < 16; i++)
        put_half(&to, out_stride, rows[i % 8], i >= 8);
}

void plane_transpose_simd(Plane out, Plane in, int32_t width, int32_t height)
{
    if (width < 16 || height < 8)
        return plane_transpose_c(out, in, width, height);
    FOR_EACH_BLOCK (x, width, 16) {
        /* Two columns of blocks share a line, and each asks for the next in every second row. */
        const intptr_t ahead = 32 - (x & 16 ? in.stride : 0);

        FOR_EACH_RUN (run, height, 8, 0) {
            const uint8_t *from = plane_row(in, run.start) + x;

            FOR_EACH_BLOCK_OF (y, run, 8)
                transpose_block(plane_row(out, x) + y, out.stride, &from, in.stride, ahead);
        }
    }
}
