/* Routines that lay one picture over another. Inputs never overlap what is written. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* Moves @under towards @over by @weights / 255, rounded to the nearest. */
typedef void BlendMix(uint8_t *under, const uint8_t *over, const uint8_t *weights, int32_t n);
/* The means of @n squares of 2 by 2. */
typedef void BlendHalve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t n);
/* Stretches each sample's distance from @zero by 255 / @divisors. A divisor of 0 gives @zero. */
typedef void BlendDivide(uint8_t *out, const uint8_t *in, const uint8_t *divisors, uint8_t zero,
                         int32_t n);
typedef void BlendAddSaturated(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n);
typedef void BlendAccumulate(uint16_t *sums, const uint8_t *in, int32_t n);

typedef struct {
    PlaneRows planes;
    BlendMix *mix;
    BlendHalve *halve;
    BlendDivide *divide;
    BlendAddSaturated *add_saturated;
    BlendAccumulate *accumulate;
} BlendRows;

BlendMix blend_mix_c;
BlendHalve blend_halve_c;
BlendDivide blend_divide_c;
BlendAddSaturated blend_add_saturated_c;
BlendAccumulate blend_accumulate_c;

void blend_rows_use_orc(BlendRows *rows);
void blend_rows_use_simd(BlendRows *rows);

/* Neither the DSP nor the board's CPU can divide. Saturates at @bits bits. */
static inline int32_t blend_quotient(int32_t dividend, int32_t divisor, int32_t bits)
{
    int32_t quotient = 0;

    for (int32_t bit = 1 << (bits - 1); bit > 0; bit >>= 1)
        if ((quotient | bit) * divisor <= dividend)
            quotient |= bit;
    return quotient;
}
