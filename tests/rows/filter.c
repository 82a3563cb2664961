#include "dsp_kernels/filter/rows.h"
#include "tests/rows/check.h"

#define ROWS ((const FilterRows *)rows)

static void call_widen(RowCheck *check, const void *rows, gint32 n)
{
    int16_t *out = row_check_output(check, n, sizeof *out);

    ROWS->widen(out, row_check_bytes(check, n), n % 8, n);
}

#define SMOOTH_WORDS 0, (255 << FILTER_SMOOTH_BITS) + 21

/* Its weights add up to one, as nearly as they can. */
static FilterSmoothing make_smoothing(RowCheck *check)
{
    const gint32 largest = row_check_int(check, 0, 1) ? 5 : FILTER_MAX_SMOOTH_RADIUS;
    FilterSmoothing smoothing = {.radius = row_check_int(check, 0, largest),
                                 .weights = {G_MAXINT16}};

    for (gint32 k = 1; k <= smoothing.radius; k++) {
        smoothing.weights[k] = row_check_int(check, 0, 32767 / smoothing.radius);
        smoothing.weights[0] -= smoothing.weights[k];
    }
    return smoothing;
}

static void call_smooth_across(RowCheck *check, const void *rows, gint32 n)
{
    const FilterSmoothing smoothing = make_smoothing(check);
    const gint32 step = row_check_int(check, 1, 4), margin = step * smoothing.radius;
    const int16_t *in = row_check_words(check, n + 2 * margin, SMOOTH_WORDS);

    ROWS->smooth_across(row_check_output(check, n, sizeof *in), in + margin, step, &smoothing, NULL,
                        n);
}

static void call_smooth_down(RowCheck *check, const void *rows, gint32 n)
{
    const FilterSmoothing smoothing = make_smoothing(check);
    const int16_t *ins[2 * FILTER_MAX_SMOOTH_RADIUS + 1];

    for (gint32 k = 0; k <= 2 * smoothing.radius; k++)
        ins[k] = row_check_words(check, n, SMOOTH_WORDS);
    ROWS->smooth_down(row_check_output(check, n, 1), ins + smoothing.radius, &smoothing, n);
}

/* The weights are as large as 32 bits allow, and the shift lets some results saturate. */
static void make_sum(RowCheck *check, FilterSum *sum, const int16_t **ins, gint32 n)
{
    sum->n_terms = 2 * row_check_int(check, 1, n % 16 ? 4 : FILTER_MAX_TERMS / 2);
    sum->offset = row_check_int(check, -(1 << 24), 1 << 24);
    sum->shift = row_check_int(check, 10, 22);
    for (gint32 k = 0; k < sum->n_terms; k++)
        sum->weights[k] = row_check_int(check, -64000, 64000) / sum->n_terms;
    for (gint32 k = 0; k < 2 * sum->n_terms; k++)
        ins[k] = row_check_words(check, n, -16384, 16383);
}

static void call_sum_to_words(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *ins[2 * FILTER_MAX_TERMS];
    FilterSum sum;

    make_sum(check, &sum, ins, n);
    ROWS->sum_to_words(row_check_output(check, n, sizeof(int16_t)), ins, &sum, n);
}

static void call_sum_to_bytes(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *ins[2 * FILTER_MAX_TERMS];
    FilterSum sum;

    make_sum(check, &sum, ins, n);
    ROWS->sum_to_bytes(row_check_output(check, n, 1), ins, &sum, n);
}

static void sort(RowCheck *check, FilterSort *function, gint32 n, gint32 side)
{
    const uint8_t *ins[5];
    uint8_t *outs[5];

    for (gint32 k = 0; k < side; k++) {
        ins[k] = row_check_bytes(check, n);
        outs[k] = row_check_output(check, n, 1);
    }
    function(outs, ins, n);
}

static void median(RowCheck *check, FilterMedian *function, gint32 n, gint32 side)
{
    const uint8_t *ins[5];

    for (gint32 k = 0; k < side; k++)
        ins[k] = row_check_bytes(check, n + side - 1);
    function(row_check_output(check, n, 1), ins, n);
}

#define DEFINE_CALL(how, name, side)                                                               \
    static void call_##name(RowCheck *check, const void *rows, gint32 n)                           \
    {                                                                                              \
        how(check, ROWS->name, n, side);                                                           \
    }

/* clang-format off */
DEFINE_CALL(sort, sort5, 5)
DEFINE_CALL(median, median5, 3)
DEFINE_CALL(median, median9, 3)
DEFINE_CALL(median, median25, 5)
/* clang-format on */

static void call_median9_pair(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *ins[4];
    /* Only rows that are alike in their alignment are written past the cache. */
    const gint32 stride = n % 3 ? (n | 63) + 1 : n + 5;
    uint8_t *first = row_check_output(check, stride + n, 1);

    for (gint32 k = 0; k < 4; k++)
        ins[k] = row_check_bytes(check, n + 2);
    ROWS->median9_pair((uint8_t *const[]){first, first + stride}, ins, n, n % 2);
}

/* NEON only estimates a root. These are all the gradients whose sides are from 0 to 257: the two
 * are both even or both odd. */
static void find_every_magnitude(RowCheck *check, const void *rows)
{
    const gint32 n = 3 * 2 * 129 * 129;
    g_autofree uint8_t *above = g_malloc0(n + 2), *level = g_malloc0(n + 2);
    g_autofree uint8_t *below = g_malloc0(n + 2);

    for (gint32 i = 0; i < n / 3; i++) {
        below[3 * i + 2] = i & 1;
        level[3 * i + 2] = i / 2 % 129;
        below[3 * i + 1] = i / 2 / 129;
    }
    ROWS->sobel(row_check_output(check, n, 1), (const uint8_t *const[]){above, level, below},
                &(FilterLevels){0, 255, 0}, n);
}

static void call_sobel(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 damping = row_check_int(check, 0, 3); /* or most magnitudes would saturate */
    FilterLevels levels = {n & 1 ? 16 : 0, n & 1 ? 235 : 255, 0};
    const uint8_t *ins[3];

    if (n & 2)
        levels.threshold = row_check_int(check, 1, 255);
    for (gint32 k = 0; k < 3; k++) {
        uint8_t *row = row_check_bytes(check, n + 2);

        for (gint32 i = 0; i < n + 2; i++)
            row[i] >>= damping;
        ins[k] = row;
    }
    ROWS->sobel(row_check_output(check, n, 1), ins, &levels, n);
    if (n % 32 == 0)
        find_every_magnitude(check, rows);
}

#define CASE(name) ROW_CASE(FilterRows, name, call_##name)

const RowCase filter_row_cases[] = {
    CASE(widen),        CASE(sum_to_words), CASE(sum_to_bytes), CASE(smooth_across),
    CASE(smooth_down),  CASE(sort5),        CASE(median5),      CASE(median9),
    CASE(median9_pair), CASE(median25),     CASE(sobel),        {NULL, 0, NULL},
};
