/* Horizontal filters with any taps. */
#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/simd.h"

#define GROUP 8

/* Eight output columns: where each starts, counted from the first, and its weight at each tap. */
typedef struct {
    int32_t starts[GROUP];
    int32_t n_taps;
    int16_t weights[CONVERT_MAX_TAPS][GROUP];
} ColumnGroup;

/* How far apart a group's columns lie decides how their samples are picked. */
typedef enum {
    WITHIN_16_BYTES,
    WITHIN_32_BYTES,
    FAR_APART,
} Spread;

/* The samples under two neighbouring taps. */
ALWAYS_INLINE uint8x8x2_t gather(const uint8_t *in, const int32_t *starts, uint8x8_t first,
                                 uint8x8_t second, Spread spread)
{
    if (spread == WITHIN_16_BYTES) {
        const uint8x8x2_t window = {{vld1_u8(in), vld1_u8(in + 8)}};

        return (uint8x8x2_t){{vtbl2_u8(window, first), vtbl2_u8(window, second)}};
    }
    if (spread == WITHIN_32_BYTES) {
        const uint8x8x4_t window = {
            {vld1_u8(in), vld1_u8(in + 8), vld1_u8(in + 16), vld1_u8(in + 24)}};

        return (uint8x8x2_t){{vtbl4_u8(window, first), vtbl4_u8(window, second)}};
    }

    uint8x8x2_t samples = vld2_dup_u8(in);

    samples = vld2_lane_u8(in + starts[1], samples, 1);
    samples = vld2_lane_u8(in + starts[2], samples, 2);
    samples = vld2_lane_u8(in + starts[3], samples, 3);
    samples = vld2_lane_u8(in + starts[4], samples, 4);
    samples = vld2_lane_u8(in + starts[5], samples, 5);
    samples = vld2_lane_u8(in + starts[6], samples, 6);
    return vld2_lane_u8(in + starts[7], samples, 7);
}

ALWAYS_INLINE void add_tap(int32x4_t *low, int32x4_t *high, uint8x8_t samples,
                           const int16_t *weights)
{
    const int16x8_t words = vreinterpretq_s16_u16(vmovl_u8(samples));
    const int16x8_t factors = vld1q_s16(weights);

    *low = vmlal_s16(*low, vget_low_s16(words), vget_low_s16(factors));
    *high = vmlal_s16(*high, vget_high_s16(words), vget_high_s16(factors));
}

ALWAYS_INLINE void filter_group(Plane out, Plane in, const ColumnGroup *group, int32_t height,
                                Spread spread)
{
    const uint8x8_t first = vmovn_u16(vreinterpretq_u16_s16(vcombine_s16(
        vmovn_s32(vld1q_s32(group->starts)), vmovn_s32(vld1q_s32(group->starts + 4)))));
    const uint8x8_t second = vadd_u8(first, vdup_n_u8(1));
    const int32_t n_taps = group->n_taps;

    for (int32_t y = 0; y < height; y++) {
        int32x4_t low = vdupq_n_s32(0), high = low;

        for (int32_t k = 0; k < n_taps; k += 2) {
            const uint8x8x2_t samples =
                gather(plane_row(in, y) + k, group->starts, first, second, spread);

            add_tap(&low, &high, samples.val[0], group->weights[k]);
            add_tap(&low, &high, samples.val[1], group->weights[k + 1]);
        }
        vst1_u8(plane_row(out, y),
                vqmovn_u16(vcombine_u16(vqrshrun_n_s32(low, CONVERT_TAP_BITS),
                                        vqrshrun_n_s32(high, CONVERT_TAP_BITS))));
    }
}

void convert_filter_columns_simd(Plane out, Plane in, const ConvertColumnFilter *filter,
                                 int32_t width, int32_t height)
{
    ColumnGroup group;

    if (width < GROUP)
        return convert_filter_columns_c(out, in, filter, width, height);
    group.n_taps = filter->n_taps;
    FOR_EACH_BLOCK (x, width, GROUP) {
        const int32_t *positions = filter->positions + x;
        const Plane to = plane_at(out, x, 0), from = plane_at(in, positions[0] >> 8, 0);

        for (int32_t i = 0; i < GROUP; i++) {
            const int16_t *taps = convert_taps_at(filter, positions[i]);

            group.starts[i] = (positions[i] >> 8) - (positions[0] >> 8);
            for (int32_t k = 0; k < group.n_taps; k++)
                group.weights[k][i] = taps[k];
        }
        /* The smallest window that will do ends within CONVERT_OVERREAD of the last tap. */
        if (group.starts[GROUP - 1] + 2 <= 16)
            filter_group(to, from, &group, height, WITHIN_16_BYTES);
        else if (group.starts[GROUP - 1] + 2 <= 32)
            filter_group(to, from, &group, height, WITHIN_32_BYTES);
        else
            filter_group(to, from, &group, height, FAR_APART);
    }
}
