/* Bilinear sampling in NEON, which gathers with a load for each lane. */
#include "dsp_kernels/simd/simd.h"
#include "dsp_kernels/warp/rows.h"

/* Eight bytes of each of two neighbouring columns. */
typedef uint8x8x2_t Columns;

/* @weights are in the order of a WarpWeights. */
ALWAYS_INLINE uint8x8_t blend(Columns upper, Columns lower, uint8x8x4_t weights)
{
    const uint16x8_t top =
        vmlal_u8(vmull_u8(upper.val[0], weights.val[0]), upper.val[1], weights.val[1]);
    const uint16x8_t bottom =
        vmlal_u8(vmull_u8(lower.val[0], weights.val[0]), lower.val[1], weights.val[1]);
    /* What the lower row adds is rounded down to a whole 64th, which the last rounding hides. */
    const Words down =
        vqdmulhq_s16((Words)(bottom - top), (Words)vshll_n_u8(weights.val[3], 8) << 1);

    return vrshrn_n_u16(top + (uint16x8_t)down, WARP_WEIGHT_BITS);
}

/* Lane loads need no alignment. */
#define FETCH(bits, lane, index, step)                                                             \
    do {                                                                                           \
        const uint8_t *from = patch + (intptr_t)(index) * (step);                                  \
                                                                                                   \
        upper = vld1q_lane_u##bits((const void *)from, upper, lane);                               \
        lower = vld1q_lane_u##bits((const void *)(from + stride), lower, lane);                    \
    } while (0)

void warp_sample1_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    const intptr_t stride = width;

    if (n < 8)
        return warp_sample1_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 8) {
        const int32_t *at = indexes + i;
        uint16x8_t upper = vdupq_n_u16(0), lower = upper;

        FETCH(16, 0, at[0], 1);
        FETCH(16, 1, at[1], 1);
        FETCH(16, 2, at[2], 1);
        FETCH(16, 3, at[3], 1);
        FETCH(16, 4, at[4], 1);
        FETCH(16, 5, at[5], 1);
        FETCH(16, 6, at[6], 1);
        FETCH(16, 7, at[7], 1);
        vst1_u8(out + i, blend((Columns){{vmovn_u16(upper), vshrn_n_u16(upper, 8)}},
                               (Columns){{vmovn_u16(lower), vshrn_n_u16(lower, 8)}},
                               vld4_u8(&weights[i].left)));
    }
}

ALWAYS_INLINE Columns split_pairs(uint32x4_t samples)
{
    return (Columns){{(uint8x8_t)vmovn_u32(samples), (uint8x8_t)vshrn_n_u32(samples, 16)}};
}

void warp_sample2_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    const intptr_t stride = 2 * (intptr_t)width;
    const uint8x8_t twice = {0, 0, 4, 4, 8, 8, 12, 12};

    if (n < 4)
        return warp_sample2_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 4) {
        const int32_t *at = indexes + i;
        const Bytes all = bytes_load(&weights[i].left);
        const Bytes across = bytes_shuffle(all, vcombine_u8(twice, twice + 1));
        const Bytes down = bytes_shuffle(all, vcombine_u8(twice + 2, twice + 3));
        uint32x4_t upper = vdupq_n_u32(0), lower = upper;

        FETCH(32, 0, at[0], 2);
        FETCH(32, 1, at[1], 2);
        FETCH(32, 2, at[2], 2);
        FETCH(32, 3, at[3], 2);
        vst1_u8(out + 2 * i, blend(split_pairs(upper), split_pairs(lower),
                                   (uint8x8x4_t){{vget_low_u8(across), vget_high_u8(across),
                                                  vget_low_u8(down), vget_high_u8(down)}}));
    }
}

/* The pixels at @first and @second, and their neighbours to the right. */
ALWAYS_INLINE Columns fetch_pixels(const uint8_t *first, const uint8_t *second)
{
    const uint32x2x2_t sorted = vtrn_u32((uint32x2_t)vld1_u8(first), (uint32x2_t)vld1_u8(second));

    return (Columns){{(uint8x8_t)sorted.val[0], (uint8x8_t)sorted.val[1]}};
}

void warp_sample4_simd(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                       const WarpWeights *weights, int32_t n)
{
    const intptr_t stride = 4 * (intptr_t)width;
    const uint8x8_t spread = {0, 0, 0, 0, 4, 4, 4, 4};

    if (n < 2)
        return warp_sample4_c(out, patch, width, indexes, weights, n);
    FOR_EACH_BLOCK (i, n, 2) {
        const uint8_t *first = patch + 4 * (intptr_t)indexes[i];
        const uint8_t *second = patch + 4 * (intptr_t)indexes[i + 1];
        const uint8x8_t both = vld1_u8(&weights[i].left);

        vst1_u8(out + 4 * i,
                blend(fetch_pixels(first, second), fetch_pixels(first + stride, second + stride),
                      (uint8x8x4_t){{vtbl1_u8(both, spread), vtbl1_u8(both, spread + 1),
                                     vtbl1_u8(both, spread + 2), vtbl1_u8(both, spread + 3)}}));
    }
}
