#include "dsp_kernels/blend/rows.h"
#include "tests/rows/check.h"

#include <string.h>

#define ROWS ((const BlendRows *)rows)

static void call_mix(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *under = row_check_output(check, n, 1);
    const uint8_t *over = row_check_bytes(check, n), *weights = row_check_bytes(check, n);

    memcpy(under, row_check_bytes(check, n), n);
    ROWS->mix(under, over, weights, n);
}

static void call_halve(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);
    const uint8_t *upper = row_check_bytes(check, 2 * n), *lower = row_check_bytes(check, 2 * n);

    ROWS->halve(out, upper, lower, n);
}

/* NEON only estimates a quotient. */
static void divide_every_pair(RowCheck *check, const void *rows)
{
    uint8_t *in = row_check_bytes(check, 65536), *divisors = row_check_bytes(check, 65536);

    for (gint32 i = 0; i < 65536; i++) {
        in[i] = i & 255;
        divisors[i] = i >> 8;
    }
    ROWS->divide(row_check_output(check, 65536, 1), in, divisors, 0, 65536);
}

static void call_divide(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);
    const uint8_t *in = row_check_bytes(check, n), *divisors = row_check_bytes(check, n);

    ROWS->divide(out, in, divisors, (uint8_t)row_check_int(check, 0, 128), n);
    if (n % 32 == 0)
        divide_every_pair(check, rows);
}

static void call_add_saturated(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);
    const uint8_t *a = row_check_bytes(check, n), *b = row_check_bytes(check, n);

    ROWS->add_saturated(out, a, b, n);
}

static void call_accumulate(RowCheck *check, const void *rows, gint32 n)
{
    uint16_t *sums = row_check_output(check, n, sizeof *sums);

    memcpy(sums, row_check_words(check, n, 0, 63 * 255), n * sizeof *sums);
    ROWS->accumulate(sums, row_check_bytes(check, n), n);
}

const RowCase blend_row_cases[] = {
    ROW_CASE(BlendRows, mix, call_mix),
    ROW_CASE(BlendRows, halve, call_halve),
    ROW_CASE(BlendRows, divide, call_divide),
    ROW_CASE(BlendRows, add_saturated, call_add_saturated),
    ROW_CASE(BlendRows, accumulate, call_accumulate),
    {NULL, 0, NULL},
};
