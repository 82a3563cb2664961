#include "dsp_kernels/motion/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

static void add_rows(uint16_t *out, const uint8_t *const *rows, int32_t n)
{
    if (n < 16)
        return motion_add_rows_c(out, rows, n);
    FOR_EACH_BLOCK (i, n, 16) {
        __m256i sum = _mm256_setzero_si256();

#pragma GCC unroll 8
        for (int k = 0; k < MOTION_CELL; k++)
            sum = _mm256_add_epi16(sum, _mm256_cvtepu8_epi16(load16(rows[k] + i)));
        store32(out + i, sum);
    }
}

static void add_columns(uint16_t *out, const uint16_t *in, const uint8_t *weights, int32_t step,
                        int32_t n)
{
    int16_t pattern[MOTION_CELL * 4];

    for (int32_t i = 0; i < MOTION_CELL * step; i++)
        pattern[i] = weights[i % step];
    for (int32_t i = 0; i < n; i++) {
        __m128i sum = _mm_setzero_si128();

        for (int32_t k = 0; k < step; k++, in += MOTION_CELL)
            sum = _mm_add_epi32(sum, _mm_madd_epi16(load16(in), load16(pattern + k * MOTION_CELL)));
        sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 8));
        out[i] = (uint16_t)_mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_si128(sum, 4)));
    }
}

void motion_rows_use_simd(MotionRows *rows)
{
    rows->add_rows = add_rows;
    rows->add_columns = add_columns;
}
