#include "dsp_kernels/denoise/rows.h"
#include "dsp_kernels/simd/walk.h"

static void distance(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    if (n < BYTE_LANES)
        return denoise_distance_c(out, a, b, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES)
        bytes_store(out + i, bytes_distance(bytes_load(a + i), bytes_load(b + i)));
}

static void add_rows(uint8_t *sums, uint8_t *distances, const uint8_t *now, const uint8_t *past,
                     const uint8_t *const *earlier, int32_t n)
{
    if (n < BYTE_LANES)
        return denoise_add_rows_c(sums, distances, now, past, earlier, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *a = earlier[0] + run.start, *b = earlier[1] + run.start;
        const uint8_t *c = earlier[2] + run.start, *d = earlier[3] + run.start;
        const uint8_t *present = now + run.start, *old = past + run.start;
        uint8_t *to_sums = sums + run.start, *to_distances = distances + run.start;

        while (to_sums != sums + run.end) {
            const Bytes latest = bytes_distance(bytes_take(&present), bytes_take(&old));
            const Bytes four =
                bytes_add_saturated(bytes_add_saturated(bytes_take(&a), bytes_take(&b)),
                                    bytes_add_saturated(bytes_take(&c), bytes_take(&d)));

            read_ahead(present, BYTE_LANES);
            read_ahead(old, BYTE_LANES);
            bytes_put(&to_distances, latest);
            bytes_put(&to_sums, bytes_add_saturated(four, latest));
        }
    }
}

ALWAYS_INLINE Words find_share(Words activity, DenoiseCurve curve)
{
    const UnsignedWords calm =
        unsigned_subtract_saturated(unsigned_splat(curve.limit), (UnsignedWords)activity);

    return (Words)(unsigned_min(calm, unsigned_splat(curve.span)) * curve.slope);
}

/* @columns walk along the sums, one for each column of the square. */
ALWAYS_INLINE Bytes blend_block(Bytes now, Bytes past, const uint8_t **columns, DenoiseCurve curve)
{
    const Bytes change = bytes_distance(now, past);
    const WideBytes left = bytes_add_wide(bytes_take(&columns[0]), bytes_take(&columns[1]));
    const WideBytes right = bytes_add_wide(bytes_take(&columns[3]), bytes_take(&columns[4]));
    const WideBytes own = bytes_add_scaled_wide(
        bytes_take(&columns[2]), bytes_subtract_saturated(change, bytes_splat(curve.outlier)),
        1 << DENOISE_OUTLIER_SHIFT);
    const Bytes kept = bytes_multiply_q16(
        change, (WideBytes){{find_share(left.of[0] + right.of[0] + own.of[0], curve),
                             find_share(left.of[1] + right.of[1] + own.of[1], curve)}});

    /* The past, held to within what is kept of the present. */
    return bytes_max(bytes_min(past, bytes_add_saturated(now, kept)),
                     bytes_subtract_saturated(now, kept));
}

static void blend(uint8_t *out, uint8_t *copy, const uint8_t *now, const uint8_t *past,
                  const uint8_t *sums, int32_t step, const DenoiseCurve *shared, int32_t n)
{
    const DenoiseCurve curve = *shared;

    if (n < BYTE_LANES)
        return denoise_blend_c(out, copy, now, past, sums, step, shared, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *at = sums + run.start, *present = now + run.start, *old = past + run.start;
        const uint8_t *columns[] = {at - 2 * step, at - step, at, at + step, at + 2 * step};
        uint8_t *to = out + run.start, *to_copy = copy + run.start;

        while (to != out + run.end) {
            const Bytes blended =
                blend_block(bytes_take(&present), bytes_take(&old), columns, curve);

            bytes_put(&to, blended);
            bytes_put(&to_copy, blended);
        }
    }
}

void denoise_rows_use_simd(DenoiseRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->distance = distance;
    rows->add_rows = add_rows;
    rows->blend = blend;
}
