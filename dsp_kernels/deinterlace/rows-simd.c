#include "dsp_kernels/deinterlace/rows.h"
#include "dsp_kernels/simd/simd.h"

static void average(uint8_t *out, const uint8_t *above, const uint8_t *below, int32_t n,
                    bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 1, BYTE_LANES, 1, bypass_cache);

    if (n < BYTE_LANES)
        return deinterlace_average_c(out, above, below, n, false);
    FOR_EACH_BLOCK_AFTER (i, n, BYTE_LANES, streaming.lead) {
        read_ahead(below + i, BYTE_LANES);
        bytes_store_output(out + i, bytes_average(bytes_load(above + i), bytes_load(below + i)),
                           is_streamed(streaming, i));
    }
}

ALWAYS_INLINE Bytes mean_at(const uint8_t *a, const uint8_t *b, intptr_t i)
{
    return bytes_average(bytes_load(a + i), bytes_load(b + i));
}

ALWAYS_INLINE Bytes mean_distance(const uint8_t *const *rows, Bytes above, Bytes below, intptr_t i)
{
    return bytes_average(bytes_distance(bytes_load(rows[0] + i), above),
                         bytes_distance(bytes_load(rows[1] + i), below));
}

ALWAYS_INLINE Bytes measure_comb(Bytes upper, Bytes above, Bytes still, Bytes below, Bytes lower)
{
    const Bytes brighter = bytes_min(
        bytes_subtract_saturated(still, bytes_max(above, below)),
        bytes_max(bytes_subtract_saturated(upper, above), bytes_subtract_saturated(lower, below)));
    const Bytes darker = bytes_min(
        bytes_subtract_saturated(bytes_min(above, below), still),
        bytes_max(bytes_subtract_saturated(above, upper), bytes_subtract_saturated(below, lower)));

    return bytes_max(brighter, darker);
}

ALWAYS_INLINE Bytes quadruple(Bytes bytes)
{
    const Bytes twice = bytes_add_saturated(bytes, bytes);

    return bytes_add_saturated(twice, twice);
}

ALWAYS_INLINE Bytes adapt_block(const DeinterlaceWindow *window, bool is_outermost, intptr_t i)
{
    const Bytes above = bytes_load(window->own[1] + i), below = bytes_load(window->own[2] + i);
    const Bytes drift = bytes_max(mean_distance(window->earliest, above, below, i),
                                  mean_distance(window->latest, above, below, i));
    const Bytes before = bytes_load(window->before[1] + i);
    const Bytes after = bytes_load(window->after[1] + i), still = bytes_average(before, after);
    const Bytes change = is_outermost ? quadruple(drift) : bytes_distance(before, after);
    const Bytes motion = bytes_max(change, drift) >> 1;
    const Bytes lacks_detail =
        (Bytes)(bytes_subtract_saturated(bytes_distance(above, below), change) <
                DEINTERLACE_DETAIL_MARGIN);
    const Bytes upper = mean_at(window->before[0], window->after[0], i);
    const Bytes lower = mean_at(window->before[2], window->after[2], i);
    const Bytes comb = measure_comb(upper, above, still, below, lower);
    const Bytes leeway =
        bytes_add_saturated(motion, is_outermost ? comb : bytes_min(comb, quadruple(motion)));
    const WideBytes near = bytes_add_wide(above, below);
    const WideBytes far =
        bytes_add_wide(bytes_load(window->own[0] + i), bytes_load(window->own[3] + i));
    const WideBytes middle = bytes_add_wide(still, still), sides = bytes_add_wide(upper, lower);
    Words plain[2], detailed[2];

#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        const Words own_curve = near.of[k] - far.of[k], other_curve = middle.of[k] - sides.of[k];
        const Words shared = 16 * near.of[k] + own_curve + other_curve;

        plain[k] = shared + own_curve;
        detailed[k] = shared + 4 * other_curve;
    }

    const Bytes estimate = bytes_select(lacks_detail, bytes_narrow_rounded(plain[0], plain[1], 5),
                                        bytes_narrow_rounded(detailed[0], detailed[1], 5));

    return bytes_min(bytes_max(estimate, bytes_subtract_saturated(still, leeway)),
                     bytes_add_saturated(still, leeway));
}

/* For the lower of two @rows of a field. A processor that reads ahead by itself does not foresee
 * the jump to the field's next row, so there it asks for that. */
ALWAYS_INLINE void fetch_field(const uint8_t *const *rows, intptr_t i)
{
    read_ahead(rows[1] + i, BYTE_LANES);
    if (READS_AHEAD_BY_ITSELF)
        prefetch(rows[1] + i, rows[1] - rows[0]);
}

ALWAYS_INLINE void adapt_row(uint8_t *out, const DeinterlaceWindow *window, bool is_outermost,
                             int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 1, BYTE_LANES, 1, bypass_cache);
    /* A copy, which no store can change. */
    const DeinterlaceWindow rows = *window;

    FOR_EACH_BLOCK_AFTER (i, n, BYTE_LANES, streaming.lead) {
        /* The other rows were read for the missing row above. */
        fetch_field(rows.earliest, i);
        fetch_field(rows.before + 1, i);
        fetch_field(rows.own + 2, i);
        fetch_field(rows.after + 1, i);
        fetch_field(rows.latest, i);
        bytes_store_output(out + i, adapt_block(&rows, is_outermost, i), is_streamed(streaming, i));
    }
}

static void adapt(uint8_t *out, const DeinterlaceWindow *window, int32_t n, bool bypass_cache)
{
    if (n < BYTE_LANES)
        deinterlace_adapt_c(out, window, n, false);
    else if (window->is_outermost)
        adapt_row(out, window, true, n, bypass_cache);
    else
        adapt_row(out, window, false, n, bypass_cache);
}

void deinterlace_rows_use_simd(DeinterlaceRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->average = average;
    rows->adapt = adapt;
}
