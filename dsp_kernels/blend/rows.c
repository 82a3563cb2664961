#include "dsp_kernels/blend/blend.h"

void blend_mix_c(uint8_t *under, const uint8_t *over, const uint8_t *weights, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t sum = under[i] * (255 - weights[i]) + over[i] * weights[i] + 128;

        under[i] = (uint8_t)((sum + (sum >> 8)) >> 8);
    }
}

void blend_halve_c(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] =
            (uint8_t)((upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1] + 2) >> 2);
}

void blend_divide_c(uint8_t *out, const uint8_t *in, const uint8_t *divisors, uint8_t zero,
                    int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t divisor = divisors[i], sign = in[i] < zero ? -1 : 1;
        int32_t distance = divisor ? sign * (in[i] - zero) : 0;

        if (distance > 0 && divisor < 255)
            distance = blend_quotient(255 * distance + (divisor >> 1), divisor, 8);
        out[i] = clamp_u8(zero + sign * distance);
    }
}

void blend_add_saturated_c(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = clamp_u8(a[i] + b[i]);
}

void blend_accumulate_c(uint16_t *sums, const uint8_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        sums[i] = (uint16_t)(sums[i] + in[i]);
}

void blend_rows_init(BlendRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->mix = blend_mix_c;
    rows->halve = blend_halve_c;
    rows->divide = blend_divide_c;
    rows->add_saturated = blend_add_saturated_c;
    rows->accumulate = blend_accumulate_c;
}
