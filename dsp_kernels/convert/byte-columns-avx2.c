/* Short horizontal filters whose taps are whole 256ths: bilinear, nearest, and chroma's halving
 * and doubling. One multiplication of bytes then serves two taps. */
#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/simd.h"

#define BLOCK 32
#define BLOCKS_PER_CHUNK 64

/* Two vectors, of columns 0-7 and 16-23, then 8-15 and 24-31, which pack into order. */
typedef struct {
    __m256i shuffles[2], weights[2];
    int32_t bases[4];
    int32_t x;
} Block;

typedef struct {
    bool is_linear; /* the fraction is the second weight; else all columns have the same */
    bool has_four_taps;
    int16_t first_pair, second_pair;
} ByteTaps;

static ByteTaps find_byte_taps(const ConvertColumnFilter *filter)
{
    int32_t weights[4] = {0};

    for (int32_t k = 0; k < filter->n_taps; k++)
        weights[k] = filter->taps[k] / CONVERT_TAP_256TH;
    /* A first pair of 0 is taken for a whole sample. */
    return (ByteTaps){filter->is_linear, filter->n_taps == 4,
                      (int16_t)(weights[0] == 256 ? 0 : weights[0] | weights[1] << 8),
                      (int16_t)(weights[2] | weights[3] << 8)};
}

ALWAYS_INLINE __m256i load_relative(const int32_t *positions, int32_t base)
{
    return _mm256_sub_epi32(load32(positions), _mm256_set1_epi32(base << 8));
}

static void prepare_block(Block *block, const int32_t *positions, ByteTaps taps)
{
    for (int i = 0; i < 4; i++)
        block->bases[i] = positions[8 * i] >> 8;
    for (int half = 0; half < 2; half++) {
        const __m256i relative = swap_middle_quarters(
            _mm256_packus_epi32(load_relative(positions + 8 * half, block->bases[half]),
                                load_relative(positions + 8 * half + 16, block->bases[half + 2])));
        const __m256i second = _mm256_slli_epi16(relative, 8);
        const __m256i first = _mm256_sub_epi8(_mm256_setzero_si256(), _mm256_srli_epi16(second, 8));
        const __m256i weights =
            taps.is_linear ? _mm256_or_si256(first, second) : _mm256_set1_epi16(taps.first_pair);
        /* 256 is no byte, so such a sample is taken twice, by halves. */
        const __m256i is_whole = _mm256_cmpeq_epi16(weights, _mm256_setzero_si256());
        const __m256i starts = _mm256_srli_epi16(relative, 8);

        block->weights[half] = weights | (is_whole & _mm256_set1_epi8(-128));
        block->shuffles[half] =
            _mm256_add_epi16(starts | _mm256_slli_epi16(starts, 8),
                             _mm256_andnot_si256(is_whole, _mm256_set1_epi16(0x100)));
    }
}

ALWAYS_INLINE __m256i weigh_pair(const Block *block, int half, const uint8_t *row, __m256i weights)
{
    const __m256i samples = load_lanes(row + block->bases[half], row + block->bases[half + 2]);

    return _mm256_maddubs_epi16(
        weights, _mm256_shuffle_epi8(centre_bytes((Bytes)samples), block->shuffles[half]));
}

ALWAYS_INLINE __m256i filter_block(const Block *block, const uint8_t *row, int16_t second_pair,
                                   bool has_four_taps)
{
    __m256i sums[2];

#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        sums[half] = weigh_pair(block, half, row, block->weights[half]);
        if (has_four_taps)
            sums[half] = _mm256_add_epi16(
                sums[half], weigh_pair(block, half, row + 2, _mm256_set1_epi16(second_pair)));
    }
    return RAW(pack_256ths(sums[0], sums[1]));
}

ALWAYS_INLINE void filter_chunk(Plane out, Plane in, int32_t height, const Block *restrict blocks,
                                int32_t n_blocks, int16_t second_pair, bool has_four_taps)
{
    /* Two rows share the loads of a block; a single one is made twice. */
    const int32_t next = height > 1;

    FOR_EACH_BLOCK (y, height, 1 + next) {
        const uint8_t *upper = plane_row(in, y), *lower = plane_row(in, y + next);

        for (const Block *block = blocks; block < blocks + n_blocks; block++) {
            const __m256i first = filter_block(block, upper, second_pair, has_four_taps);
            const __m256i second = filter_block(block, lower, second_pair, has_four_taps);
            const intptr_t x = block->x;

            store32(plane_row(out, y) + x, first);
            store32(plane_row(out, y + next) + x, second);
        }
    }
}

void convert_filter_byte_columns_simd(Plane out, Plane in, const ConvertColumnFilter *filter,
                                      int32_t width, int32_t height)
{
    const ByteTaps taps = find_byte_taps(filter);
    Block blocks[BLOCKS_PER_CHUNK];

    if (width < BLOCK)
        return convert_filter_columns_simd(out, in, filter, width, height);
    for (int32_t x = 0; x < width;) {
        int32_t n_blocks = 0;

        for (; x < width && n_blocks < BLOCKS_PER_CHUNK; x += BLOCK, n_blocks++) {
            blocks[n_blocks].x = min32(x, width - BLOCK);
            prepare_block(&blocks[n_blocks], filter->positions + blocks[n_blocks].x, taps);
        }
        if (taps.has_four_taps)
            filter_chunk(out, in, height, blocks, n_blocks, taps.second_pair, true);
        else
            filter_chunk(out, in, height, blocks, n_blocks, 0, false);
    }
}
