#include "dsp_kernels/warp/warp.h"

#define ONE (1 << WARP_WEIGHT_BITS)

/* From a node's units to a weight's, within the @size samples from @first on. */
static inline int32_t confine(int32_t position, int32_t first, int32_t size)
{
    return clamp32((position >> (WARP_NODE_BITS - WARP_WEIGHT_BITS)) - first * ONE, 0,
                   (size - 1) * ONE);
}

static void trace(int32_t *indexes, WarpWeights *weights, const WarpLine *line, int32_t n)
{
    const int32_t shift = line->shift, side = 1 << shift;
    const DelcoreRect patch = line->patch;
    WarpNode right = warp_node_between(line->above[0], line->below[0], line->y, shift);

    for (int32_t i = 0, cell = 0, across = line->x; i < n; cell++, across = 0) {
        const WarpNode left = right;

        right = warp_node_between(line->above[cell + 1], line->below[cell + 1], line->y, shift);
        for (; across < side && i < n; across++, i++) {
            const WarpNode position = warp_node_between(left, right, across, shift);
            const int32_t x = confine(position.x, patch.x, patch.width);
            const int32_t y = confine(position.y, patch.y, patch.height);

            indexes[i] = (y >> WARP_WEIGHT_BITS) * patch.width + (x >> WARP_WEIGHT_BITS);
            weights[i].right = (uint8_t)(x & (ONE - 1));
            weights[i].left = (uint8_t)(ONE - (x & (ONE - 1)));
            weights[i].lower = (uint8_t)(y & (ONE - 1));
            weights[i].upper = (uint8_t)(ONE - (y & (ONE - 1)));
        }
    }
}

static inline void sample(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                          const WarpWeights *weights, int32_t n, int32_t step)
{
    for (int32_t i = 0; i < n; i++) {
        const uint8_t *upper = patch + indexes[i] * step, *lower = upper + width * step;
        const WarpWeights w = weights[i];

        for (int32_t k = 0; k < step; k++) {
            const int32_t sum = (upper[k] * w.left + upper[k + step] * w.right) * w.upper +
                                (lower[k] * w.left + lower[k + step] * w.right) * w.lower;

            *out++ = (uint8_t)((sum + ONE * ONE / 2) >> 2 * WARP_WEIGHT_BITS);
        }
    }
}

void warp_sample1_c(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                    const WarpWeights *weights, int32_t n)
{
    sample(out, patch, width, indexes, weights, n, 1);
}

void warp_sample2_c(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                    const WarpWeights *weights, int32_t n)
{
    sample(out, patch, width, indexes, weights, n, 2);
}

void warp_sample4_c(uint8_t *out, const uint8_t *patch, int32_t width, const int32_t *indexes,
                    const WarpWeights *weights, int32_t n)
{
    sample(out, patch, width, indexes, weights, n, 4);
}

void warp_splice_c(uint8_t *out, const uint8_t *in, int32_t which, int32_t n)
{
    for (int32_t i = which; i < 2 * n; i += 2)
        out[i] = in[i];
}

void warp_rows_init(WarpRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->trace = trace;
    rows->sample1 = warp_sample1_c;
    rows->sample2 = warp_sample2_c;
    rows->sample4 = warp_sample4_c;
    rows->splice = warp_splice_c;
}
