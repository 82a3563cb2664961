#include "dsp_kernels/filter/networks.h"
#include "dsp_kernels/filter/rows.h"
#include "dsp_kernels/simd/simd.h"

ALWAYS_INLINE Bytes middle_of(Bytes a, Bytes b, Bytes c)
{
    return bytes_min(bytes_max(bytes_min(a, b), c), bytes_max(a, b));
}

/* The wires become registers, and results that nothing uses are not computed. */
ALWAYS_INLINE void exchange(Bytes *low, Bytes *high)
{
    const Bytes a = *low, b = *high;

    *low = bytes_min(a, b);
    *high = bytes_max(a, b);
}

#define EXCHANGE(low, high) exchange(wires + (low), wires + (high));

static void sort5(uint8_t *const *outs, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *const from[] = {ins[0], ins[1], ins[2], ins[3], ins[4]};
    uint8_t *const to[] = {outs[0], outs[1], outs[2], outs[3], outs[4]};

    if (n < BYTE_LANES)
        return filter_sort5_c(outs, ins, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        Bytes wires[5];

        read_ahead(from[4] + i, BYTE_LANES);
#pragma GCC unroll 5
        for (int k = 0; k < 5; k++)
            wires[k] = bytes_load(from[k] + i);
        SORT5_NETWORK(EXCHANGE)
#pragma GCC unroll 5
        for (int k = 0; k < 5; k++)
            bytes_store(to[k] + i, wires[k]);
    }
}

static void median5(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *above = ins[0], *level = ins[1], *below = ins[2];

    if (n < BYTE_LANES)
        return filter_median5_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const Bytes up = bytes_load(above + i + 1), down = bytes_load(below + i + 1);
        const Bytes left = bytes_load(level + i), right = bytes_load(level + i + 2);

        read_ahead(below + i + 1, BYTE_LANES);
        bytes_store(out + i, middle_of(bytes_max(bytes_min(up, down), bytes_min(left, right)),
                                       bytes_min(bytes_max(up, down), bytes_max(left, right)),
                                       bytes_load(level + i + 1)));
    }
}

typedef struct {
    Bytes low, middle, high;
} Sorted;

/* Moves on to the next block. */
ALWAYS_INLINE Sorted sort_neighbours(const uint8_t **row)
{
    const Bytes a = bytes_load_and_advance(row, 1), b = bytes_load_and_advance(row, 1);
    const Bytes c = bytes_load_and_advance(row, BYTE_LANES - 2);

    return (Sorted){bytes_min(bytes_min(a, b), c), middle_of(a, b, c),
                    bytes_max(bytes_max(a, b), c)};
}

/* Inlined twice with the same @a and @b, what depends on those alone is computed once. */
ALWAYS_INLINE Bytes median_of_rows(Sorted a, Sorted b, Sorted c)
{
    return middle_of(bytes_max(bytes_max(a.low, b.low), c.low),
                     bytes_min(bytes_min(a.high, b.high), c.high),
                     middle_of(a.middle, b.middle, c.middle));
}

static void median9(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (n < BYTE_LANES)
        return filter_median9_c(out, ins, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *above = ins[0] + run.start, *level = ins[1] + run.start;
        const uint8_t *below = ins[2] + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Sorted a = sort_neighbours(&above), b = sort_neighbours(&level);

            bytes_store(out + i, median_of_rows(a, b, sort_neighbours(&below)));
        }
    }
}

/* Memory is the limit here, so it asks for the two new rows as it goes: those of the next call
 * where the cache is large enough. */
static void median9_pair(uint8_t *const *outs, const uint8_t *const *ins, int32_t n,
                         bool bypass_cache)
{
    uint8_t *first = outs[0], *second = outs[1];
    const intptr_t ahead = ins[3] - ins[1], out_ahead = 2 * (second - first);
    const Streaming streaming = plan_streaming(first, n, 1, BYTE_LANES, 1,
                                               bypass_cache && are_aligned_alike(first, second));

    if (n < BYTE_LANES)
        return filter_median9_pair_c(outs, ins, n, false);
    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const uint8_t *above = ins[0] + run.start, *upper = ins[1] + run.start;
        const uint8_t *lower = ins[2] + run.start, *below = ins[3] + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Sorted a = sort_neighbours(&upper), b = sort_neighbours(&lower);

            read_ahead(lower, BYTE_LANES);
            read_ahead(below, BYTE_LANES);
            if (READS_AHEAD_BY_ITSELF) {
                prefetch(lower, ahead);
                prefetch(below, ahead);
            }
            if (CAN_BYPASS_CACHE && !is_streamed(streaming, i)) {
                prefetch(first + i, out_ahead);
                prefetch(second + i, out_ahead);
            }
            bytes_store_output(first + i, median_of_rows(a, b, sort_neighbours(&above)),
                               is_streamed(streaming, i));
            bytes_store_output(second + i, median_of_rows(a, b, sort_neighbours(&below)),
                               is_streamed(streaming, i));
        }
    }
}

/* The wires of a rank are loaded when first needed, since all 25 would not fit the registers. */
ALWAYS_INLINE Bytes *load_wire(Bytes *wires, uint32_t *loaded, const uint8_t **ranks, int wire)
{
    const int rank = wire / 5;

    if (!(*loaded >> rank & 1))
#pragma GCC unroll 5
        for (int column = 0; column < 5; column++)
            wires[5 * rank + column] =
                bytes_load_and_advance(ranks + rank, column < 4 ? 1 : BYTE_LANES - 4);
    *loaded |= 1u << rank;
    return wires + wire;
}

#define LOAD_AND_EXCHANGE(low, high)                                                               \
    exchange(load_wire(wires, &loaded, ranks, low), load_wire(wires, &loaded, ranks, high));

static void median25(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    if (n < BYTE_LANES)
        return filter_median25_c(out, ins, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *ranks[] = {ins[0] + run.start, ins[1] + run.start, ins[2] + run.start,
                                  ins[3] + run.start, ins[4] + run.start};

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            uint32_t loaded = 0;
            Bytes wires[25];

            MEDIAN25_NETWORK(LOAD_AND_EXCHANGE)
            bytes_store(out + i, wires[MEDIAN25_RESULT]);
        }
    }
}

void filter_rows_use_simd_medians(FilterRows *rows)
{
    rows->sort5 = sort5;
    rows->median5 = median5;
    rows->median9 = median9;
    rows->median9_pair = median9_pair;
    rows->median25 = median25;
}
