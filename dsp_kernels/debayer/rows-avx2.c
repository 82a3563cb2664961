#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/simd/avx2-lanes.h"

/* Eight bits of fraction come from the sample's place in its word, and four remain. */
ALWAYS_INLINE __m256i amplify(__m256i high_bytes, uint16_t gain)
{
    const __m256i product = _mm256_mulhi_epu16(high_bytes, _mm256_set1_epi16((int16_t)gain));

    return _mm256_srli_epi16(_mm256_add_epi16(product, _mm256_set1_epi16(8)), 4);
}

/* Clamps the words of the even and the odd samples, and puts them in order. */
ALWAYS_INLINE __m256i weave(__m256i even, __m256i odd)
{
    const __m256i order = _mm256_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15, 0,
                                           8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);

    return _mm256_shuffle_epi8(_mm256_packus_epi16(even, odd), order);
}

static void level(uint8_t *out, const uint8_t *in, uint8_t black, const uint16_t *gains, int32_t n)
{
    if (n < 32)
        return debayer_level_c(out, in, black, gains, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i lit = _mm256_subs_epu8(load32(in + i), _mm256_set1_epi8((char)black));

        store32(out + i,
                weave(amplify(_mm256_slli_epi16(lit, 8), gains[i & 1]),
                      amplify(_mm256_and_si256(lit, _mm256_set1_epi16(-256)), gains[~i & 1])));
    }
}

ALWAYS_INLINE __m256i mean_down(__m256i a, __m256i b)
{
    return _mm256_sub_epi8(_mm256_avg_epu8(a, b),
                           _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_set1_epi8(1)));
}

ALWAYS_INLINE __m256i mean_at(const uint8_t *a, const uint8_t *b)
{
    return _mm256_avg_epu8(load32(a), load32(b));
}

typedef struct {
    __m256i own, green, other;
} Colours;

ALWAYS_INLINE Colours bilinear_block(const uint8_t *up, const uint8_t *here, const uint8_t *down,
                                     bool green_first)
{
    static const int16_t masks[2] = {-256, 255};
    const __m256i greens = _mm256_set1_epi16(masks[green_first]), centre = load32(here);
    const __m256i across = mean_at(here - 1, here + 1), along = mean_at(up, down);
    const __m256i corners = mean_down(mean_at(up - 1, down - 1), mean_at(up + 1, down + 1));

    return (Colours){_mm256_blendv_epi8(centre, across, greens),
                     _mm256_blendv_epi8(mean_down(across, along), centre, greens),
                     _mm256_blendv_epi8(corners, along, greens)};
}

static void bilinear(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    const uint8_t *up = lines[-1], *here = lines[0], *down = lines[1];
    uint8_t *own = outs[0], *green = outs[1], *other = outs[2];

    if (n < 32)
        return debayer_bilinear_c(outs, lines, green_first, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const Colours colours = bilinear_block(up + i, here + i, down + i, (i & 1) != green_first);

        store32(own + i, colours.own);
        store32(green + i, colours.green);
        store32(other + i, colours.other);
    }
}

static void to_rgb32(uint8_t *out, const uint8_t *const *lines, bool green_first,
                     DebayerPixels pixels, int32_t n)
{
    const uint8_t *up = lines[-1], *here = lines[0], *down = lines[1];
    const __m256i opaque = _mm256_set1_epi8(-1);

    if (n < 32)
        return debayer_to_rgb32_c(out, lines, green_first, pixels, n);

    const Streaming streaming = plan_streaming(out, n, 4, 32, 2, pixels.bypass_cache);

    FOR_EACH_BLOCK_AFTER (i, n, 32, streaming.lead) {
        const Colours colours = bilinear_block(up + i, here + i, down + i, (i & 1) != green_first);
        const __m256i first = pixels.own_last ? colours.other : colours.own;
        const __m256i third = pixels.own_last ? colours.own : colours.other;

        if (pixels.alpha_first)
            store_interleaved4(out + 4 * i, opaque, first, colours.green, third,
                               is_streamed(streaming, i));
        else
            store_interleaved4(out + 4 * i, first, colours.green, third, opaque,
                               is_streamed(streaming, i));
    }
}

/* Every second sample from @from on, as words. */
ALWAYS_INLINE __m256i evens_of(const uint8_t *from)
{
    return _mm256_and_si256(load32(from), _mm256_set1_epi16(255));
}

/* The samples @offset after the even, or the odd, of the 32 at @from. Reads no further. */
ALWAYS_INLINE __m256i sites_of(const uint8_t *from, int offset, int odd)
{
    return odd ? _mm256_srli_epi16(load32(from + offset), 8) : evens_of(from + offset);
}

ALWAYS_INLINE __m256i times(__m256i value, int16_t factor)
{
    return _mm256_mullo_epi16(value, _mm256_set1_epi16(factor));
}

ALWAYS_INLINE __m256i from_sixteenths(__m256i a, __m256i b, __m256i c)
{
    return _mm256_mulhrs_epi16(_mm256_add_epi16(_mm256_add_epi16(a, b), c),
                               _mm256_set1_epi16(1 << 11));
}

ALWAYS_INLINE void malvar_sites(__m256i *colours, const uint8_t *const *lines, intptr_t i, int odd,
                                bool is_green)
{
#define PAIR(row_a, column_a, row_b, column_b)                                                     \
    _mm256_add_epi16(sites_of(lines[row_a] + i, column_a, odd),                                    \
                     sites_of(lines[row_b] + i, column_b, odd))
    const __m256i centre = sites_of(lines[0] + i, 0, odd);
    const __m256i across = PAIR(0, -1, 0, 1), along = PAIR(-1, 0, 1, 0);
    const __m256i far_across = PAIR(0, -2, 0, 2), far_along = PAIR(-2, 0, 2, 0);
    const __m256i corners = _mm256_add_epi16(PAIR(-1, -1, -1, 1), PAIR(1, -1, 1, 1));
#undef PAIR
    const __m256i far = _mm256_add_epi16(far_across, far_along);

    if (is_green) {
        const __m256i shared =
            _mm256_add_epi16(_mm256_add_epi16(times(centre, 10), times(corners, -2)), far);

        colours[0] = from_sixteenths(shared, times(across, 8), times(far_across, -3));
        colours[1] = centre;
        colours[2] = from_sixteenths(shared, times(along, 8), times(far_along, -3));
    } else {
        colours[0] = centre;
        colours[1] = from_sixteenths(times(centre, 8), times(_mm256_add_epi16(across, along), 4),
                                     times(far, -2));
        colours[2] = from_sixteenths(times(centre, 12), times(corners, 4), times(far, -3));
    }
}

ALWAYS_INLINE void malvar_block(uint8_t *const *outs, const uint8_t *const *lines, intptr_t i,
                                bool green_first)
{
    __m256i even[3], odd[3];

    malvar_sites(even, lines, i, 0, green_first);
    malvar_sites(odd, lines, i, 1, !green_first);
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        store32(outs[c] + i, weave(even[c], odd[c]));
}

static void malvar(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    if (n < 32)
        return debayer_malvar_c(outs, lines, green_first, n);
    FOR_EACH_BLOCK (i, n, 32) {
        if ((i & 1) != green_first)
            malvar_block(outs, lines, i, true);
        else
            malvar_block(outs, lines, i, false);
    }
}

void debayer_rows_use_simd(DebayerRows *rows)
{
    convert_rows_use_simd(&rows->convert);
    rows->level = level;
    rows->bilinear = bilinear;
    rows->malvar = malvar;
    rows->to_rgb32 = to_rgb32;
}
