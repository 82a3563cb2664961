#include "dsp_kernels/planes/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

#define FIRST_CACHE_SIZE 32768

/* Four perfect shuffles of sixteen rows transpose them, in each lane. */
ALWAYS_INLINE void transpose_lanes(__m256i rows[16])
{
#pragma GCC unroll 4
    for (int round = 0; round < 4; round++) {
        __m256i shuffled[16];

#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            shuffled[2 * i] = _mm256_unpacklo_epi8(rows[i], rows[i + 8]);
            shuffled[2 * i + 1] = _mm256_unpackhi_epi8(rows[i], rows[i + 8]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            rows[i] = shuffled[i];
    }
}

/* A processor reads ahead along a few rows, but not along so many. Four blocks share the lines of
 * the next 32 input rows, and two those that follow in their output rows. */
ALWAYS_INLINE void prefetch_for_transposing(Plane out, Plane in, intptr_t x, intptr_t y)
{
#pragma GCC unroll 8
    for (intptr_t i = 0; i < 8; i++) {
        prefetch(in.data, (y + 32 + (x & 48) / 2 + i) * in.stride + (x | 63));
        prefetch(out.data, (x + (y & 32) / 4 + i) * out.stride + y + 96);
    }
}

/* The upper lanes take the rows from @upper on. */
ALWAYS_INLINE void transpose_blocks(Plane out, Plane in, int32_t width, int32_t height,
                                    int32_t upper, bool prefetches)
{
    FOR_EACH_BLOCK (y, height, 16 + upper) {
        FOR_EACH_BLOCK (x, width, 16) {
            const uint8_t *from = plane_row(in, y) + x;
            uint8_t *to = plane_row(out, x) + y;
            __m256i rows[16];

            if (prefetches)
                prefetch_for_transposing(out, in, x, y);
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++, from += in.stride)
                rows[i] = load_lanes(from, from + (intptr_t)upper * in.stride);
            transpose_lanes(rows);
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++, to += out.stride) {
                if (upper == 16)
                    store32(to, rows[i]);
                else
                    store_lanes(to, to + upper, rows[i]);
            }
        }
    }
}

void plane_transpose_simd(Plane out, Plane in, int32_t width, int32_t height)
{
    if (width < 16 || height < 16)
        plane_transpose_c(out, in, width, height);
    else if (height < 32)
        transpose_blocks(out, in, width, height, height - 16, false);
    else
        transpose_blocks(out, in, width, height, 16, width * height > FIRST_CACHE_SIZE);
}
