/* An Orc function has few arrays, so most routines call several of them, over chunks that stay
 * cached.
 */
#include "dsp_kernels/filter/networks.h"
#include "dsp_kernels/filter/rows.h"
#include "filter.orc.h"

#include <string.h>

#define CHUNK 1024
#define NETWORK_CHUNK 512

static void widen(int16_t *out, const uint8_t *in, int32_t shift, int32_t n)
{
    filter_orc_widen(out, in, shift, n);
}

/* Orc has no rounding product. It halves that of a doubled sample and a doubled weight. */
static void smooth_chunk(int16_t *totals, const int16_t *const *centre,
                         const FilterSmoothing *smoothing, int32_t i, int32_t n)
{
    const int16_t *weights = smoothing->weights;
    int32_t k = 1;

    filter_orc_start_smoothing(totals, centre[0] + i, 2 * weights[0], n);
    for (; k < smoothing->radius; k += 2)
        filter_orc_smooth_two_pairs(totals, centre[-k] + i, centre[k] + i, centre[-k - 1] + i,
                                    centre[k + 1] + i, 2 * weights[k], 2 * weights[k + 1], n);
    if (k == smoothing->radius)
        filter_orc_smooth_pair(totals, centre[-k] + i, centre[k] + i, 2 * weights[k], n);
}

static void smooth_across(int16_t *out, const int16_t *in, int32_t step,
                          const FilterSmoothing *smoothing, const uint8_t *upcoming, int32_t n)
{
    const int16_t *shifted[2 * FILTER_MAX_SMOOTH_RADIUS + 1];
    const int16_t **centre = shifted + FILTER_MAX_SMOOTH_RADIUS;

    (void)upcoming;
    *centre = in;
    for (int32_t k = 1; k <= smoothing->radius; k++) {
        centre[-k] = in - k * step;
        centre[k] = in + k * step;
    }
    for (int32_t i = 0; i < n; i += CHUNK)
        smooth_chunk(out + i, centre, smoothing, i, min32(n - i, CHUNK));
}

static void smooth_down(uint8_t *out, const int16_t *const *centre,
                        const FilterSmoothing *smoothing, int32_t n)
{
    _Static_assert(FILTER_SMOOTH_BITS == 7, "the Orc code doubles, and takes the high byte");
    _Alignas(32) int16_t totals[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        smooth_chunk(totals, centre, smoothing, i, count);
        filter_orc_smoothed_to_bytes(out + i, totals, count);
    }
}

static void sum_chunk(int32_t *totals, const int16_t *const *ins, const FilterSum *sum, int32_t i,
                      int32_t n)
{
    filter_orc_start_sum(totals, ins[0] + i, ins[1] + i, ins[2] + i, ins[3] + i, sum->weights[0],
                         sum->weights[1], sum->offset, n);
    for (int32_t k = 2; k < sum->n_terms; k += 2)
        filter_orc_add_to_sum(totals, ins[2 * k] + i, ins[2 * k + 1] + i, ins[2 * k + 2] + i,
                              ins[2 * k + 3] + i, sum->weights[k], sum->weights[k + 1], n);
}

static void sum_to_words(int16_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    _Alignas(32) int32_t totals[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        sum_chunk(totals, ins, sum, i, count);
        filter_orc_sum_to_words(out + i, totals, sum->shift, count);
    }
}

static void sum_to_bytes(uint8_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    _Alignas(32) int32_t totals[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        sum_chunk(totals, ins, sum, i, count);
        filter_orc_sum_to_bytes(out + i, totals, sum->shift, count);
    }
}

/* An exchange may not write what it reads, so a wire goes to and fro between two buffers. */
typedef struct {
    _Alignas(32) uint8_t buffers[2][NETWORK_CHUNK];
    const uint8_t *values;
} Wire;

static void exchange(Wire *a, Wire *b, int32_t n)
{
    uint8_t *low = a->buffers[a->values == a->buffers[0]];
    uint8_t *high = b->buffers[b->values == b->buffers[0]];

    filter_orc_exchange(low, high, a->values, b->values, n);
    a->values = low;
    b->values = high;
}

#define EXCHANGE(low, high) exchange(wires + (low), wires + (high), count);

static void sort5(uint8_t *const *outs, const uint8_t *const *ins, int32_t n)
{
    Wire wires[5];

    for (int32_t i = 0; i < n; i += NETWORK_CHUNK) {
        const int32_t count = min32(n - i, NETWORK_CHUNK);

        for (int32_t k = 0; k < 5; k++)
            wires[k].values = ins[k] + i;
        SORT5_NETWORK(EXCHANGE)
        for (int32_t k = 0; k < 5; k++)
            memcpy(outs[k] + i, wires[k].values, count);
    }
}

static void median5(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    filter_orc_median5(out, ins[0] + 1, ins[2] + 1, ins[1], ins[1] + 2, ins[1] + 1, n);
}

static void median9(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    _Alignas(32) uint8_t highest_low[CHUNK], lowest_high[CHUNK];
    _Alignas(32) uint8_t low[CHUNK + 32], middle[CHUNK + 32], high[CHUNK + 32];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        filter_orc_sort3(low, middle, high, ins[0] + i, ins[1] + i, ins[2] + i, count + 2);
        filter_orc_highest_of_3(highest_low, low, low + 1, low + 2, count);
        filter_orc_lowest_of_3(lowest_high, high, high + 1, high + 2, count);
        filter_orc_median9(out + i, highest_low, lowest_high, middle, middle + 1, middle + 2,
                           count);
    }
}

static void median9_pair(uint8_t *const *outs, const uint8_t *const *ins, int32_t n,
                         bool bypass_cache)
{
    (void)bypass_cache;
    median9(outs[0], ins, n);
    median9(outs[1], ins + 1, n);
}

static void median25(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    Wire wires[25];

    for (int32_t i = 0; i < n; i += NETWORK_CHUNK) {
        const int32_t count = min32(n - i, NETWORK_CHUNK);

        for (int32_t k = 0; k < 25; k++)
            wires[k].values = ins[k / 5] + i + k % 5;
        MEDIAN25_NETWORK(EXCHANGE)
        memcpy(out + i, wires[MEDIAN25_RESULT].values, count);
    }
}

/* NEON has no exact square root, so the magnitude is found bit by bit. */
static void sobel(uint8_t *out, const uint8_t *const *ins, const FilterLevels *levels, int32_t n)
{
    _Alignas(32) uint16_t across[CHUNK], down[CHUNK], roots[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);
        const uint8_t *above = ins[0] + i, *level = ins[1] + i, *below = ins[2] + i;

        filter_orc_square_gradient(across, above, level, below, above + 2, level + 2, below + 2,
                                   count);
        filter_orc_square_gradient(down, above, above + 1, above + 2, below, below + 1, below + 2,
                                   count);
        memset(roots, 0, count * sizeof *roots);
        for (int32_t bit = 128; bit > 0; bit >>= 2)
            filter_orc_refine_root(roots, across, down, bit, bit >> 1, count);
        if (levels->threshold)
            filter_orc_show_threshold(out + i, roots, levels->black, levels->white,
                                      levels->threshold, count);
        else
            filter_orc_show_magnitude(out + i, roots, levels->black, levels->white, count);
    }
}

void filter_rows_use_orc(FilterRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->widen = widen;
    rows->smooth_across = smooth_across;
    rows->smooth_down = smooth_down;
    rows->sum_to_words = sum_to_words;
    rows->sum_to_bytes = sum_to_bytes;
    rows->sort5 = sort5;
    rows->median5 = median5;
    rows->median9 = median9;
    rows->median9_pair = median9_pair;
    rows->median25 = median25;
    rows->sobel = sobel;
}
