#include "dsp_kernels/denoise/denoise.h"

static int32_t distance(int32_t a, int32_t b)
{
    const int32_t difference = a - b;

    return difference < 0 ? -difference : difference;
}

void denoise_distance_c(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (uint8_t)distance(a[i], b[i]);
}

void denoise_add_rows_c(uint8_t *sums, uint8_t *distances, const uint8_t *now, const uint8_t *past,
                        const uint8_t *const *earlier, int32_t n)
{
    const uint8_t *a = earlier[0], *b = earlier[1], *c = earlier[2], *d = earlier[3];

    for (int32_t i = 0; i < n; i++) {
        const int32_t latest = distance(now[i], past[i]);

        sums[i] = clamp_u8(latest + a[i] + b[i] + c[i] + d[i]);
        distances[i] = (uint8_t)latest;
    }
}

/* One component of a row, from its @last byte back, which spares the loop a register. Along it the
 * activity is a running sum. Inlined, the loop would share its registers with the caller. */
static __attribute__((noinline)) void blend_component(uint8_t *out, const uint8_t *now,
                                                      const uint8_t *past, const uint8_t *sums,
                                                      int32_t step, const DenoiseCurve *curve,
                                                      int32_t last)
{
    const int32_t span = curve->span, slope = curve->slope, outlier = curve->outlier;
    int32_t calm = curve->limit;

    for (int32_t k = 1 - DENOISE_REACH; k <= DENOISE_REACH; k++)
        calm -= sums[last + k * step];
    for (int32_t i = last; i >= 0; i -= step) {
        const int32_t present = now[i], change = past[i] - present;
        const int32_t excess = max32(distance(past[i], present) - outlier, 0);
        /* 65535 or 0: what is kept of the past is rounded toward the present, so that no trace of
         * it stays for ever. */
        const int32_t rounding = (int32_t)((uint32_t)change >> 16);

        calm -= sums[i - DENOISE_REACH * step];

        const int32_t share = min32(max32(calm - (excess << DENOISE_OUTLIER_SHIFT), 0), span);

        calm += sums[i + DENOISE_REACH * step];
        out[i] = (uint8_t)(present + ((change * share * slope + rounding) >> 16));
    }
}

void denoise_blend_c(uint8_t *out, uint8_t *copy, const uint8_t *now, const uint8_t *past,
                     const uint8_t *sums, int32_t step, const DenoiseCurve *curve, int32_t n)
{
    for (int32_t last = max32(n - step, 0); last < n; last++)
        blend_component(out, now, past, sums, step, curve, last);
    plane_copy_c(copy, out, n);
}

void denoise_rows_init(DenoiseRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->distance = denoise_distance_c;
    rows->add_rows = denoise_add_rows_c;
    rows->blend = denoise_blend_c;
}
