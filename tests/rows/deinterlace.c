#include "dsp_kernels/deinterlace/rows.h"
#include "tests/rows/check.h"

#define ROWS ((const DeinterlaceRows *)rows)

static void call_average(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *above = row_check_bytes(check, n), *below = row_check_bytes(check, n);

    ROWS->average(row_check_output(check, n, 1), above, below, n, n % 2);
}

/* In full noise everything moves, and no limit on the estimate would be reached. */
static void take_rows(RowCheck *check, const uint8_t **rows, gint count, gint32 damping, gint32 n)
{
    for (gint k = 0; k < count; k++) {
        uint8_t *row = row_check_bytes(check, n);
        const gint32 level = k % 3 == 1 && n % 2 ? 255 - (255 >> damping) : 0;

        for (gint32 i = 0; i < n; i++)
            row[i] = level + (row[i] >> damping);
        rows[k] = row;
    }
}

static void call_adapt(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 damping = row_check_int(check, 0, 6);
    DeinterlaceWindow window = {.is_outermost = row_check_int(check, 0, 2) == 0};

    take_rows(check, window.earliest, 2, damping, n);
    take_rows(check, window.latest, 2, damping, n);
    take_rows(check, window.before, 3, damping, n);
    take_rows(check, window.after, 3, damping, n);
    take_rows(check, window.own, 4, damping, n);
    ROWS->adapt(row_check_output(check, n, 1), &window, n, n % 3 == 0);
}

const RowCase deinterlace_row_cases[] = {
    ROW_CASE(DeinterlaceRows, average, call_average),
    ROW_CASE(DeinterlaceRows, adapt, call_adapt),
    {NULL, 0, NULL},
};
