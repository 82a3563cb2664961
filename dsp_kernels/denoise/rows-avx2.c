#include "dsp_kernels/denoise/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

ALWAYS_INLINE __m256i distance_of(__m256i a, __m256i b)
{
    return _mm256_or_si256(_mm256_subs_epu8(a, b), _mm256_subs_epu8(b, a));
}

static void distance(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t n)
{
    if (n < 32)
        return denoise_distance_c(out, a, b, n);
    FOR_EACH_BLOCK (i, n, 32)
        store32(out + i, distance_of(load32(a + i), load32(b + i)));
}

static void add_rows(uint8_t *out, const uint8_t *const *rows, int32_t n)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];

    if (n < 32)
        return denoise_add_rows_c(out, rows, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i four = _mm256_adds_epu8(_mm256_adds_epu8(load32(a + i), load32(b + i)),
                                              _mm256_adds_epu8(load32(c + i), load32(d + i)));

        store32(out + i, _mm256_adds_epu8(four, load32(e + i)));
    }
}

ALWAYS_INLINE __m256i unpack(__m256i a, __m256i b, bool high)
{
    return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
}

/* @terms are the five sums and the outlier's excess. */
ALWAYS_INLINE __m256i keep(__m256i change, const __m256i *terms, DenoiseCurve curve, bool high)
{
    const __m256i ones = _mm256_set1_epi8(1);
    const __m256i last_weights = _mm256_set1_epi16(1 | 256 << DENOISE_OUTLIER_SHIFT);
    const __m256i activity = _mm256_add_epi16(
        _mm256_add_epi16(_mm256_maddubs_epi16(unpack(terms[0], terms[1], high), ones),
                         _mm256_maddubs_epi16(unpack(terms[2], terms[3], high), ones)),
        _mm256_maddubs_epi16(unpack(terms[4], terms[5], high), last_weights));
    const __m256i calm =
        _mm256_min_epu16(_mm256_subs_epu16(_mm256_set1_epi16((int16_t)curve.limit), activity),
                         _mm256_set1_epi16((int16_t)curve.span));

    return _mm256_mulhi_epu16(unpack(change, _mm256_setzero_si256(), high),
                              _mm256_mullo_epi16(calm, _mm256_set1_epi16((int16_t)curve.slope)));
}

static void blend(uint8_t *out, const uint8_t *now, const uint8_t *past, const uint8_t *sums,
                  int32_t step, const DenoiseCurve *curve, int32_t n)
{
    const DenoiseCurve local = *curve;

    if (n < 32)
        return denoise_blend_c(out, now, past, sums, step, curve, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const uint8_t *at = sums + i;
        const __m256i present = load32(now + i), old = load32(past + i);
        const __m256i change = distance_of(present, old);
        const __m256i excess = _mm256_subs_epu8(change, _mm256_set1_epi8((char)local.outlier));
        const __m256i terms[] = {load32(at - 2 * step), load32(at - step),     load32(at),
                                 load32(at + step),     load32(at + 2 * step), excess};
        const __m256i kept = _mm256_packus_epi16(keep(change, terms, local, false),
                                                 keep(change, terms, local, true));

        store32(out + i, _mm256_max_epu8(_mm256_min_epu8(old, _mm256_adds_epu8(present, kept)),
                                         _mm256_subs_epu8(present, kept)));
    }
}

void denoise_rows_use_simd(DenoiseRows *rows)
{
    rows->distance = distance;
    rows->add_rows = add_rows;
    rows->blend = blend;
}
