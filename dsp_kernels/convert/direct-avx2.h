/* The commonest conversions, each in one loop. They give the bytes that the stages would, but
 * their arithmetic overlaps the wait for memory, which stages working in the cache cannot do. */
#pragma once

#include "dsp_kernels/convert/avx2.h"
#include "dsp_kernels/convert/convert.h"

typedef struct {
    const ConvertParams *params;
    const DelcoreView *input, *output;
    DelcoreRect rect;
    int32_t source_x, source_y; /* of the rectangle's corner */
    bool bypass_cache;
} Direct;

typedef enum {
    SITING_NEAREST,
    SITING_COSITED,
    SITING_CENTRED,
    SITING_OTHER,
} Siting;

/* One row of subsampled chroma: two planes, or the lower and upper bytes of one. */
typedef struct {
    uint8_t *planes[2];
    bool interleaved;
    bool swapped; /* V comes first */
} ChromaRow;

/* @packings are those after luma's. */
ALWAYS_INLINE ChromaRow find_chroma_row(const Packing *packings, const DelcoreView *views,
                                        int32_t x, int32_t y)
{
    const bool interleaved = packings[0].step == 2;

    return (ChromaRow){{packing_address(packings, views, x, y),
                        packing_address(packings + !interleaved, views, x, y)},
                       interleaved,
                       packings[0].components[0] == 2};
}

/* @pairs has sixteen samples of the first component in its low bytes, and of the second above. */
ALWAYS_INLINE void store_chroma(ChromaRow row, intptr_t i, __m256i pairs, bool streamed)
{
    if (row.interleaved)
        store_output(row.planes[0] + 2 * i, pairs, streamed);
    else
        store_lanes(row.planes[0] + i, row.planes[1] + i,
                    swap_middle_quarters(_mm256_shuffle_epi8(pairs, EVEN_THEN_ODD)));
}

/* Moves 16-bit samples up by one, and puts the last of @before's low lane first. */
ALWAYS_INLINE __m256i shift_in_from_left(__m256i samples, __m256i before)
{
    return _mm256_alignr_epi8(samples, low_lanes(before, samples), 14);
}

ALWAYS_INLINE __m256i shift_in_from_right(__m256i samples, __m256i after)
{
    return _mm256_alignr_epi8(high_lanes(samples, after), samples, 2);
}

/* Brings a lane's luma to its low half, and its pairs of chroma to the high half. The arguments are
 * the bytes of a group that hold the first luma, and the chroma that is to come first. */
ALWAYS_INLINE __m256i sort_422(int32_t luma, int32_t first)
{
    return _mm256_add_epi8(
        BOTH_LANES(0, 2, 4, 6, 8, 10, 12, 14, 0, 0, 4, 4, 8, 8, 12, 12),
        _mm256_unpacklo_epi64(_mm256_set1_epi8((char)luma),
                              _mm256_set1_epi16((int16_t)(first | (first ^ 2) << 8))));
}

/* Returns the luma of 32 pixels. */
ALWAYS_INLINE __m256i load_422(const uint8_t *from, __m256i sort, __m256i *chroma)
{
    const __m256i a = _mm256_shuffle_epi8(load_lanes(from, from + 32), sort);
    const __m256i b = _mm256_shuffle_epi8(load_lanes(from + 16, from + 48), sort);

    *chroma = _mm256_unpackhi_epi64(a, b);
    return _mm256_unpacklo_epi64(a, b);
}

ALWAYS_INLINE __m256i centre(__m256i times_256)
{
    return _mm256_xor_si256(times_256, _mm256_set1_epi16(INT16_MIN));
}

ALWAYS_INLINE __m256i zip(__m256i even, __m256i odd)
{
    return _mm256_shuffle_epi8(_mm256_packus_epi16(even, odd),
                               BOTH_LANES(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
}

ALWAYS_INLINE int32_t source_of(const ConvertAxis *axis, int32_t sample)
{
    return sample + (int32_t)(axis->origin >> 32);
}

/* Each returns false, with nothing written, for a tile that it does not suit. None takes borders.
 */

/* Without balance or transposition. */
bool convert_by_reordering_avx2(const DelcoreTile *tile);
/* These take at least 32 pixels in whole pairs, which are at most cropped. */
bool convert_cropped_to_rgb32_avx2(const DelcoreTile *tile);
bool convert_by_repacking_avx2(const Direct *direct);
/* For any geometry: the stages fetch the planes, and one loop does the rest. */
bool convert_fetched_to_rgb32_avx2(const DelcoreTile *tile);
