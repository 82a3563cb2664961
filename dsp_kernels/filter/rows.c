#include "dsp_kernels/filter/filter.h"
#include "dsp_kernels/filter/networks.h"

void filter_widen_c(int16_t *out, const uint8_t *in, int32_t shift, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (int16_t)(in[i] << shift);
}

static int32_t weigh_pair(int32_t a, int32_t b, int32_t weight)
{
    return (((a + b + 1) >> 1) * weight + 16384) >> 15;
}

void filter_smooth_across_c(int16_t *out, const int16_t *in, int32_t step,
                            const FilterSmoothing *smoothing, const uint8_t *upcoming, int32_t n)
{
    (void)upcoming;
    for (int32_t i = 0; i < n; i++) {
        int32_t total = 0;

        for (int32_t k = 0; k <= smoothing->radius; k++)
            total += weigh_pair(in[i - k * step], in[i + k * step], smoothing->weights[k]);
        out[i] = (int16_t)total;
    }
}

void filter_smooth_down_c(uint8_t *out, const int16_t *const *centre,
                          const FilterSmoothing *smoothing, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t total = 1 << (FILTER_SMOOTH_BITS - 1);

        for (int32_t k = 0; k <= smoothing->radius; k++)
            total += weigh_pair(centre[-k][i], centre[k][i], smoothing->weights[k]);
        out[i] = (uint8_t)(total >> FILTER_SMOOTH_BITS);
    }
}

static int32_t sum_at(const int16_t *const *ins, const FilterSum *sum, int32_t i)
{
    int32_t total = sum->offset;

    for (int32_t k = 0; k < sum->n_terms; k++)
        total += sum->weights[k] * (ins[2 * k][i] + ins[2 * k + 1][i]);
    return total >> sum->shift;
}

void filter_sum_to_words_c(int16_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (int16_t)clamp32(sum_at(ins, sum, i), INT16_MIN, INT16_MAX);
}

void filter_sum_to_bytes_c(uint8_t *out, const int16_t *const *ins, const FilterSum *sum, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (uint8_t)clamp32(sum_at(ins, sum, i), 0, 255);
}

static void exchange(int32_t *low, int32_t *high)
{
    const int32_t a = *low, b = *high;

    *low = min32(a, b);
    *high = max32(a, b);
}

#define EXCHANGE(low, high) exchange(wires + (low), wires + (high));

static int32_t middle_of(int32_t a, int32_t b, int32_t c)
{
    return min32(max32(min32(a, b), c), max32(a, b));
}

void filter_sort5_c(uint8_t *const *outs, const uint8_t *const *ins, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t wires[5];

        for (int32_t k = 0; k < 5; k++)
            wires[k] = ins[k][i];
        SORT5_NETWORK(EXCHANGE)
        for (int32_t k = 0; k < 5; k++)
            outs[k][i] = (uint8_t)wires[k];
    }
}

/* The lowest and the highest of the four arms cannot be the median. */
void filter_median5_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t up = ins[0][i + 1], down = ins[2][i + 1];
        const int32_t left = ins[1][i], right = ins[1][i + 2];

        out[i] = (uint8_t)middle_of(max32(min32(up, down), min32(left, right)),
                                    min32(max32(up, down), max32(left, right)), ins[1][i + 1]);
    }
}

/* With each row sorted, three candidates are left. */
void filter_median9_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t highest_low = 0, lowest_high = 255, middles[3];

        for (int32_t y = 0; y < 3; y++) {
            const int32_t a = ins[y][i], b = ins[y][i + 1], c = ins[y][i + 2];

            highest_low = max32(highest_low, min32(min32(a, b), c));
            lowest_high = min32(lowest_high, max32(max32(a, b), c));
            middles[y] = middle_of(a, b, c);
        }
        out[i] = (uint8_t)middle_of(highest_low, lowest_high,
                                    middle_of(middles[0], middles[1], middles[2]));
    }
}

void filter_median9_pair_c(uint8_t *const *outs, const uint8_t *const *ins, int32_t n,
                           bool bypass_cache)
{
    (void)bypass_cache;
    filter_median9_c(outs[0], ins, n);
    filter_median9_c(outs[1], ins + 1, n);
}

void filter_median25_c(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t wires[25];

        for (int32_t rank = 0; rank < 5; rank++)
            for (int32_t column = 0; column < 5; column++)
                wires[5 * rank + column] = ins[rank][i + column];
        MEDIAN25_NETWORK(EXCHANGE)
        out[i] = (uint8_t)wires[MEDIAN25_RESULT];
    }
}

/* Rounded to nearest, and at most 255. */
static int32_t square_root(int32_t square)
{
    int32_t root = 0;

    for (int32_t bit = 128; bit > 0; bit >>= 1)
        if ((root + bit) * (root + bit - 1) < square)
            root += bit;
    return root;
}

void filter_sobel_c(uint8_t *out, const uint8_t *const *ins, const FilterLevels *levels, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const uint8_t *above = ins[0] + i, *level = ins[1] + i, *below = ins[2] + i;
        const int32_t falling = below[2] - above[0], rising = above[2] - below[0];
        const int32_t across = falling + rising + 2 * (level[2] - level[0]);
        const int32_t down = falling - rising + 2 * (below[1] - above[1]);
        const int32_t magnitude = square_root(across * across + down * down);

        if (levels->threshold)
            out[i] = magnitude >= levels->threshold ? levels->white : levels->black;
        else
            out[i] = (uint8_t)min32(levels->black + magnitude, levels->white);
    }
}

void filter_rows_init(FilterRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->widen = filter_widen_c;
    rows->smooth_across = filter_smooth_across_c;
    rows->smooth_down = filter_smooth_down_c;
    rows->sum_to_words = filter_sum_to_words_c;
    rows->sum_to_bytes = filter_sum_to_bytes_c;
    rows->sort5 = filter_sort5_c;
    rows->median5 = filter_median5_c;
    rows->median9 = filter_median9_c;
    rows->median9_pair = filter_median9_pair_c;
    rows->median25 = filter_median25_c;
    rows->sobel = filter_sobel_c;
}
