/* Short horizontal filters whose taps are whole 256ths: bilinear, nearest, and chroma's halving
 * and doubling. They multiply bytes and not words. */
#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/simd.h"

#define GROUP 8
#define GROUPS_PER_CHUNK 128
/* These share the loads of a group. */
#define ROWS_AT_ONCE 4

/* Eight columns, whose samples lie within 16 bytes. Each vector has a half for either tap. */
typedef struct {
    Bytes shuffle, weights;
} Group;

typedef struct {
    Group groups[GROUPS_PER_CHUNK];
    int32_t bases[GROUPS_PER_CHUNK];
    int32_t n_groups;
} Chunk;

ALWAYS_INLINE uint8x8_t splat_tap(const ConvertColumnFilter *filter, int32_t k)
{
    return vdup_n_u8((uint8_t)(k < filter->n_taps ? filter->taps[k] / CONVERT_TAP_256TH : 0));
}

static void prepare_chunk(Chunk *chunk, const ConvertColumnFilter *filter, const int32_t *positions,
                          int32_t n_groups)
{
    const Bytes fixed = vcombine_u8(splat_tap(filter, 0), splat_tap(filter, 1));
    const bool is_linear = filter->is_linear;

    chunk->n_groups = n_groups;
    for (int32_t i = 0; i < n_groups; i++, positions += GROUP) {
        const UnsignedWords relative =
            (UnsignedWords)vcombine_s16(vmovn_s32(ints_load(positions)),
                                        vmovn_s32(ints_load(positions + 4))) -
            (uint16_t)(positions[0] & ~255);
        const uint8x8_t starts = vshrn_n_u16(relative, 8), fractions = vmovn_u16(relative);
        const Bytes weights = is_linear ? vcombine_u8(-fractions, fractions) : fixed;
        /* 256 is no byte, so such a sample is taken twice, by halves. */
        const uint8x8_t is_whole = (uint8x8_t)((vget_low_u8(weights) | vget_high_u8(weights)) == 0);

        chunk->bases[i] = positions[0] >> 8;
        chunk->groups[i].shuffle = vcombine_u8(starts, starts + 1 + is_whole);
        chunk->groups[i].weights = weights | (vcombine_u8(is_whole, is_whole) & 128);
    }
}

ALWAYS_INLINE UnsignedWords add_pair(UnsignedWords sums, Bytes samples, Bytes weights)
{
    return vmlal_u8(vmlal_u8(sums, vget_low_u8(samples), vget_low_u8(weights)),
                    vget_high_u8(samples), vget_high_u8(weights));
}

ALWAYS_INLINE uint8x8_t filter_group(const uint8_t *in, Group group, Bytes second_pair,
                                     bool has_four_taps)
{
    const Bytes samples = bytes_shuffle(bytes_load(in), group.shuffle);
    UnsignedWords sums = vmlal_u8(vmull_u8(vget_low_u8(samples), vget_low_u8(group.weights)),
                                  vget_high_u8(samples), vget_high_u8(group.weights));

    if (has_four_taps)
        sums = add_pair(sums, bytes_shuffle(bytes_load(in + 2), group.shuffle), second_pair);
    return vrshrn_n_u16(sums, 8);
}

ALWAYS_INLINE void filter_chunk(Plane out, Plane in, int32_t height, const Chunk *chunk,
                                Bytes second_pair, bool has_four_taps)
{
    /* With too few rows, each is made several times. */
    const intptr_t next = height >= ROWS_AT_ONCE, n_groups = chunk->n_groups;
    const intptr_t in_stride = next * in.stride, out_stride = next * out.stride;

    FOR_EACH_BLOCK (y, height, next ? ROWS_AT_ONCE : 1) {
        const uint8_t *top = plane_row(in, y);
        uint8_t *out_top = plane_row(out, y);

        for (intptr_t i = 0; i < n_groups; i++) {
            const Group group = chunk->groups[i];
            const uint8_t *from = top + chunk->bases[i];
            uint8_t *to = out_top + GROUP * i;
            uint8x8_t results[ROWS_AT_ONCE];

#pragma GCC unroll 4
            for (int k = 0; k < ROWS_AT_ONCE; k++, from += in_stride)
                results[k] = filter_group(from, group, second_pair, has_four_taps);
#pragma GCC unroll 4
            for (int k = 0; k < ROWS_AT_ONCE; k++, to += out_stride)
                vst1_u8(to, results[k]);
        }
    }
}

void convert_filter_byte_columns_simd(Plane out, Plane in, const ConvertColumnFilter *filter,
                                      int32_t width, int32_t height)
{
    const Bytes second_pair = vcombine_u8(splat_tap(filter, 2), splat_tap(filter, 3));
    Chunk chunk;

    if (width < GROUP)
        return convert_filter_columns_c(out, in, filter, width, height);
    for (int32_t x = 0; x < width; x += GROUP * chunk.n_groups) {
        /* The last group overlaps the one before. */
        x = min32(x, width - GROUP);
        prepare_chunk(&chunk, filter, filter->positions + x,
                      min32((width - x) / GROUP, GROUPS_PER_CHUNK));
        if (filter->n_taps == 4)
            filter_chunk(plane_at(out, x, 0), in, height, &chunk, second_pair, true);
        else
            filter_chunk(plane_at(out, x, 0), in, height, &chunk, second_pair, false);
    }
}
