#include "dsp_kernels/denoise/denoise.h"

static int32_t distance(int32_t a, int32_t b)
{
    return a > b ? a - b : b - a;
}

void denoise_distance_c(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (uint8_t)distance(a[i], b[i]);
}

void denoise_add_rows_c(uint8_t *out, const uint8_t *const *rows, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = clamp_u8(rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i] + rows[4][i]);
}

/* What is kept of the past is rounded toward the present, so no trace of it stays for ever. */
void denoise_blend_c(uint8_t *out, const uint8_t *now, const uint8_t *past, const uint8_t *sums,
                     int32_t step, const DenoiseCurve *curve, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t change = distance(now[i], past[i]);
        int32_t activity = max32(change - curve->outlier, 0) << DENOISE_OUTLIER_SHIFT;

        for (int32_t k = -DENOISE_REACH; k <= DENOISE_REACH; k++)
            activity += sums[i + k * step];

        const int32_t kept =
            mulhi16(change, clamp32(curve->limit - activity, 0, curve->span) * curve->slope);

        out[i] = (uint8_t)(past[i] > now[i] ? now[i] + kept : now[i] - kept);
    }
}

void denoise_rows_init(DenoiseRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->distance = denoise_distance_c;
    rows->add_rows = denoise_add_rows_c;
    rows->blend = denoise_blend_c;
}
