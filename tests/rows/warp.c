#include "dsp_kernels/warp/rows.h"
#include "tests/rows/check.h"

#define ROWS ((const WarpRows *)rows)

static const WarpNode *take_nodes(RowCheck *check, gint32 n, gint32 reach)
{
    WarpNode *nodes = row_check_output(check, 2 * n, sizeof(gint32));

    for (gint32 i = 0; i < n; i++) {
        nodes[i].x = row_check_int(check, -reach, reach);
        nodes[i].y = row_check_int(check, -reach, reach);
        if (row_check_int(check, 0, 19) == 0)
            nodes[i] = (WarpNode){WARP_NOWHERE, 0};
    }
    return nodes;
}

static void call_trace(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 reach = row_check_int(check, 0, 1) ? WARP_REACH : 100;
    WarpLine line = {.shift = row_check_int(check, WARP_MIN_SHIFT, WARP_MAX_SHIFT)};

    line.x = row_check_int(check, 0, (1 << line.shift) - 1) & -4;
    line.y = row_check_int(check, 0, (1 << line.shift) - 1);

    const gint32 n_nodes = ((line.x + n - 1) >> line.shift) + WARP_BLOCK_NODES;

    line.above = take_nodes(check, n_nodes, reach << WARP_NODE_BITS);
    line.below = take_nodes(check, n_nodes, reach << WARP_NODE_BITS);
    line.patch.x = row_check_int(check, -1, 20);
    line.patch.y = row_check_int(check, -1, 20);
    line.patch.width = row_check_int(check, 2, reach / 2);
    line.patch.height = row_check_int(check, 2, reach / 2);
    n = round_up(n, WARP_BLOCK);

    gint32 *indexes = row_check_output(check, n, sizeof *indexes);

    ROWS->trace(indexes, row_check_output(check, n, sizeof(WarpWeights)), &line, n);
}

static void call_sample(RowCheck *check, WarpSample *sample, gint32 step, gint32 n)
{
    const gint32 width = row_check_int(check, 2, 40), last = row_check_int(check, 0, 300);
    const guint8 *patch = row_check_bytes(check, (last + width + 2) * step + WARP_OVERREAD);
    gint32 *indexes = row_check_output(check, n, sizeof *indexes);
    WarpWeights *weights = row_check_output(check, n, sizeof *weights);

    for (gint32 i = 0; i < n; i++) {
        const gint32 one = 1 << WARP_WEIGHT_BITS;
        const gint32 x = row_check_int(check, 0, one - 1), y = row_check_int(check, 0, one - 1);

        indexes[i] = row_check_int(check, 0, last);
        weights[i] = (WarpWeights){one - x, x, one - y, y};
    }
    sample(row_check_output(check, n * step, 1), patch, width, indexes, weights, n);
}

static void call_sample1(RowCheck *check, const void *rows, gint32 n)
{
    call_sample(check, ROWS->sample1, 1, n);
}

static void call_sample2(RowCheck *check, const void *rows, gint32 n)
{
    call_sample(check, ROWS->sample2, 2, n);
}

static void call_sample4(RowCheck *check, const void *rows, gint32 n)
{
    call_sample(check, ROWS->sample4, 4, n);
}

static void call_splice(RowCheck *check, const void *rows, gint32 n)
{
    const guint8 *in = row_check_bytes(check, 2 * n);
    const gint32 which = row_check_int(check, 0, 1);

    ROWS->splice(row_check_output(check, 2 * n, 1), in, which, n);
}

const RowCase warp_row_cases[] = {
    ROW_CASE(WarpRows, trace, call_trace),     ROW_CASE(WarpRows, sample1, call_sample1),
    ROW_CASE(WarpRows, sample2, call_sample2), ROW_CASE(WarpRows, sample4, call_sample4),
    ROW_CASE(WarpRows, splice, call_splice),   {NULL, 0, NULL},
};
