#include "denoise.orc.h"
#include "dsp_kernels/denoise/rows.h"

#include <string.h>

/* Terms go through the stack, this many samples at once. */
#define CHUNK 1024

static void distance(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    denoise_orc_distance(out, a, b, n);
}

static void add_rows(uint8_t *sums, uint8_t *distances, const uint8_t *now, const uint8_t *past,
                     const uint8_t *const *earlier, int32_t n)
{
    denoise_orc_distance(distances, now, past, n);
    denoise_orc_add_rows(sums, earlier[0], earlier[1], earlier[2], earlier[3], distances, n);
}

static void blend(uint8_t *out, uint8_t *copy, const uint8_t *now, const uint8_t *past,
                  const uint8_t *sums, int32_t step, const DenoiseCurve *curve, int32_t n)
{
    uint16_t activity[CHUNK];
    uint8_t change[CHUNK], kept[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);
        const uint8_t *at = sums + i;

        denoise_orc_add_columns(activity, at - 2 * step, at - step, at, at + step, at + 2 * step,
                                count);
        denoise_orc_distance(change, now + i, past + i, count);
        denoise_orc_keep(kept, change, activity, curve->outlier, curve->limit, curve->span,
                         curve->slope, count);
        denoise_orc_approach(out + i, now + i, past + i, kept, count);
    }
    memcpy(copy, out, n);
}

void denoise_rows_use_orc(DenoiseRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->distance = distance;
    rows->add_rows = add_rows;
    rows->blend = blend;
}
