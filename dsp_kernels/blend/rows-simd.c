#include "dsp_kernels/blend/rows.h"
#include "dsp_kernels/simd/floats.h"

ALWAYS_INLINE Bytes mix_block(const uint8_t *under, const uint8_t *over, const uint8_t *weights)
{
    return bytes_mix(bytes_load(under), bytes_load(over), bytes_load(weights));
}

static void mix(uint8_t *under, const uint8_t *over, const uint8_t *weights, int32_t n)
{
    if (n < BYTE_LANES)
        return blend_mix_c(under, over, weights, n);

    /* The last block overlaps the one before, so it is read before that one is written. */
    uint8_t *last = under + n - BYTE_LANES;
    const Bytes tail = mix_block(last, over + n - BYTE_LANES, weights + n - BYTE_LANES);

    for (; under < last; under += BYTE_LANES, over += BYTE_LANES, weights += BYTE_LANES) {
        read_ahead(under, BYTE_LANES);
        read_ahead(over, BYTE_LANES);
        bytes_store(under, mix_block(under, over, weights));
    }
    bytes_store(last, tail);
}

ALWAYS_INLINE Words sum_squares(const uint8_t *upper, const uint8_t *lower)
{
    return words_add_byte_pairs(bytes_add_pairs(bytes_load(upper)), bytes_load(lower));
}

static void halve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t n)
{
    if (n < BYTE_LANES)
        return blend_halve_c(out, upper, lower, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const Words first = sum_squares(upper + 2 * i, lower + 2 * i);
        const Words second = sum_squares(upper + 2 * i + BYTE_LANES, lower + 2 * i + BYTE_LANES);

        bytes_store(out + i, bytes_put_in_order(bytes_narrow_rounded(first, second, 2)));
    }
}

/* With the half, no quotient is within 1/510 of a whole number, so a rough one truncates alike. */
ALWAYS_INLINE Ints divide_ints(Ints dividends, Ints divisors)
{
    return floats_truncate(floats_divide(
        floats_add(floats_from_ints(dividends), floats_splat(0.5F)), floats_from_ints(divisors)));
}

/* 255 * @distances / @divisors, rounded. No distance exceeds its divisor, and no divisor is 0. */
ALWAYS_INLINE Words stretch(Words distances, Words divisors)
{
    const Ints pairs = (Ints)(distances * 255 + (divisors >> 1)), by = (Ints)divisors;

    return (Words)(divide_ints(pairs & 0xFFFF, by & 0xFFFF) |
                   divide_ints(pairs >> 16 & 0xFFFF, by >> 16) << 16);
}

static void divide(uint8_t *out, const uint8_t *in, const uint8_t *divisors, uint8_t zero,
                   int32_t n)
{
    const Bytes origin = bytes_splat(zero);

    if (n < BYTE_LANES)
        return blend_divide_c(out, in, divisors, zero, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const Bytes samples = bytes_load(in + i), given = bytes_load(divisors + i);
        const Bytes distance = bytes_min(bytes_distance(samples, origin), given);
        const Bytes divisor = bytes_max(given, bytes_splat(1));
        const Bytes stretched = (Bytes)(stretch(bytes_even(distance), bytes_even(divisor)) |
                                        stretch(bytes_odd(distance), bytes_odd(divisor)) << 8);

        bytes_store(out + i,
                    bytes_select((Bytes)(samples >= origin), bytes_add_saturated(origin, stretched),
                                 bytes_subtract_saturated(origin, stretched)));
    }
}

static void add_saturated(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    if (n < BYTE_LANES)
        return blend_add_saturated_c(out, a, b, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES)
        bytes_store(out + i, bytes_add_saturated(bytes_load(a + i), bytes_load(b + i)));
}

static void accumulate(uint16_t *sums, const uint8_t *in, int32_t n)
{
    for (; n >= WORD_LANES; n -= WORD_LANES, sums += WORD_LANES, in += WORD_LANES)
        unsigned_store(sums, unsigned_load(sums) + (UnsignedWords)words_load_bytes(in));
    blend_accumulate_c(sums, in, n);
}

void blend_rows_use_simd(BlendRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->mix = mix;
    rows->halve = halve;
    rows->divide = divide;
    rows->add_saturated = add_saturated;
    rows->accumulate = accumulate;
}
