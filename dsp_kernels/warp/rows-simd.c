#include "dsp_kernels/simd/simd.h"
#include "dsp_kernels/warp/rows.h"

#define ONE (1 << WARP_WEIGHT_BITS)
#define TO_WEIGHT_SHIFT (WARP_NODE_BITS - WARP_WEIGHT_BITS)

static const int32_t lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};

/* @x and @y are from the patch's corner, in the units of a weight. */
ALWAYS_INLINE void store_positions(int32_t *indexes, WarpWeights *weights, Ints x, Ints y,
                                   DelcoreRect patch)
{
    x = ints_min(ints_max(x, ints_splat(0)), ints_splat((patch.width - 1) * ONE));
    y = ints_min(ints_max(y, ints_splat(0)), ints_splat((patch.height - 1) * ONE));

    const Words fractions = (Words)((x & (ONE - 1)) | (y & (ONE - 1)) << 16);

    ints_store(indexes, (y >> WARP_WEIGHT_BITS) * patch.width + (x >> WARP_WEIGHT_BITS));
    /* 255 f + ONE has f in its high byte, and ONE - f in its low one. */
    bytes_store((uint8_t *)weights, (Bytes)(fractions * 255 + ONE));
}

#ifdef __AVX2__
ALWAYS_INLINE Ints pick(Ints values, Ints lanes)
{
    return (Ints)_mm256_permutevar8x32_epi32(RAW(values), RAW(lanes));
}

ALWAYS_INLINE Ints between(Ints a, Ints b, Ints distance, int32_t shift)
{
    return a + ((b - a) * distance >> shift);
}

/* Eight lanes can lie across two cells, which four never do. */
static void trace_across_cells(int32_t *indexes, WarpWeights *weights, const WarpLine *line,
                               int32_t first)
{
    const int32_t shift = line->shift, cell = first >> shift, mask = (1 << shift) - 1;
    const Ints above = ints_load(&line->above[cell].x), below = ints_load(&line->below[cell].x);
    const Ints nodes = between(above, below, ints_splat(line->y), shift);
    const Ints is_nowhere = ints_min(above, below) == WARP_NOWHERE;
    const Ints columns = ints_load(lane_numbers) + (first & mask), across = columns & mask;
    const Ints left = (columns >> shift) * 2, right = left + 2;
    const Ints is_black = pick(is_nowhere, left) | pick(is_nowhere, right);
    const Ints x = between(pick(nodes, left), pick(nodes, right), across, shift);
    const Ints y = between(pick(nodes, left + 1), pick(nodes, right + 1), across, shift);

    store_positions(indexes, weights, ((x >> TO_WEIGHT_SHIFT) - line->patch.x * ONE) & ~is_black,
                    ((y & ~is_black) >> TO_WEIGHT_SHIFT) - line->patch.y * ONE, line->patch);
}
#endif

static void trace(int32_t *indexes, WarpWeights *weights, const WarpLine *given, int32_t n)
{
    const WarpLine line = *given;
    const int32_t side = 1 << line.shift;
    const Ints shift = ints_splat(line.shift + TO_WEIGHT_SHIFT);
    const WarpNode corner = {line.patch.x * (1 << WARP_NODE_BITS),
                             line.patch.y * (1 << WARP_NODE_BITS)};

#ifdef __AVX2__
    if ((line.x | side) % INT_LANES != 0) {
        for (int32_t i = 0; i < n; i += INT_LANES)
            trace_across_cells(indexes + i, weights + i, given, line.x + i);
        return;
    }
#endif

    WarpNode right = warp_node_between(line.above[0], line.below[0], line.y, line.shift);

    for (int32_t cell = 0, x = line.x; n > 0; cell++, x = 0) {
        const WarpNode left = right;

        right = warp_node_between(line.above[cell + 1], line.below[cell + 1], line.y, line.shift);

        const bool is_black = left.x == WARP_NOWHERE || right.x == WARP_NOWHERE;
        const WarpNode from = is_black ? (WarpNode){corner.x, 0} : left;
        const Ints x_span = ints_splat(is_black ? 0 : right.x - left.x);
        const Ints y_span = ints_splat(is_black ? 0 : right.y - left.y);
        const Ints across = ints_load(lane_numbers) + x;
        const int32_t count = min32(side - x, n);
        const int32_t *end = indexes + count;
        /* Positions times the cell's side, which fit as the nodes are within WARP_REACH. */
        Ints xs = x_span * across + (from.x - corner.x) * side;
        Ints ys = y_span * across + (from.y - corner.y) * side;

        do {
            store_positions(indexes, weights, xs >> shift, ys >> shift, line.patch);
            xs += x_span * INT_LANES;
            ys += y_span * INT_LANES;
            indexes += INT_LANES;
            weights += INT_LANES;
        } while (indexes != end);
        n -= count;
    }
}

static void splice(uint8_t *out, const uint8_t *in, int32_t which, int32_t n)
{
    const Bytes mask = (Bytes)words_splat(which ? -256 : 255);

    if (n < WORD_LANES)
        return warp_splice_c(out, in, which, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES)
        bytes_store(out + 2 * i,
                    bytes_select(mask, bytes_load(in + 2 * i), bytes_load(out + 2 * i)));
}

void warp_rows_use_simd(WarpRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->trace = trace;
    rows->sample1 = warp_sample1_simd;
    rows->sample2 = warp_sample2_simd;
    rows->sample4 = warp_sample4_simd;
    rows->splice = splice;
}
