/* Horizontal filters with any taps. */
#include "dsp_kernels/convert/gather-avx2.h"
#include "dsp_kernels/convert/simd.h"

/* How far apart the first taps of sixteen columns lie decides how their samples are loaded. */
typedef enum {
    REACH_EIGHT, /* one load serves eight columns */
    REACH_FOUR,
    REACH_ONE,
} Reach;

/* Sixteen columns as two vectors: 0-3 and 8-11, then 4-7 and 12-15, which pack into order. */
typedef struct {
    intptr_t bases[4];
    int32_t starts[2][8];
    __m256i shuffles[2];
    __m256i taps[CONVERT_MAX_TAPS / 2][2];
} Columns;

static Reach prepare_columns(Columns *columns, const ConvertColumnFilter *filter,
                             const int32_t *positions)
{
    Reach reach = REACH_EIGHT;

    for (int i = 0; i < 16; i += 4) {
        if ((positions[i + 3] >> 8) - (positions[i] >> 8) > 14)
            reach = REACH_ONE;
        else if (reach == REACH_EIGHT && (positions[i + 3] >> 8) - (positions[i & 8] >> 8) > 14)
            reach = REACH_FOUR;
    }
    for (int i = 0; i < 4; i++)
        columns->bases[i] = positions[4 * (reach == REACH_EIGHT ? i & 2 : i)] >> 8;
    for (int half = 0; half < 2; half++) {
        const __m256i position = load_lanes(positions + 4 * half, positions + 4 * half + 8);
        const __m256i bases = _mm256_setr_m128i(_mm_set1_epi32(columns->bases[half]),
                                                _mm_set1_epi32(columns->bases[half + 2]));
        const __m256i phases = _mm256_srli_epi32(_mm256_and_si256(position, _mm256_set1_epi32(255)),
                                                 filter->phase_shift);
        const __m256i starts = _mm256_srli_epi32(position, 8);
        const __m256i offsets = reach == REACH_ONE ? _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12)
                                                   : _mm256_sub_epi32(starts, bases);
        int32_t phase_offsets[8];

        store32(columns->starts[half], starts);
        store32(phase_offsets, _mm256_mullo_epi16(phases, _mm256_set1_epi32(2 * filter->n_taps)));
        /* Picks a sample and the next one, as 16 bits each. */
        columns->shuffles[half] =
            _mm256_add_epi32(_mm256_or_si256(offsets, _mm256_slli_epi32(offsets, 16)),
                             _mm256_set1_epi32((int32_t)0x80018000));
        for (int32_t k = 0; k < filter->n_taps; k += 2)
            columns->taps[k / 2][half] = gather(filter->taps + k, phase_offsets);
    }
    return reach;
}

ALWAYS_INLINE __m256i load_samples(const Columns *columns, const uint8_t *row, int half,
                                   Reach reach)
{
    if (reach == REACH_ONE)
        return gather(row, columns->starts[half]);
    if (reach == REACH_EIGHT)
        half = 0;
    return load_lanes(row + columns->bases[half], row + columns->bases[half + 2]);
}

ALWAYS_INLINE __m256i filter_sixteen(const Columns *columns, const uint8_t *row, int32_t n_taps,
                                     Reach reach)
{
    WideWords sums = sums_splat(CONVERT_TAP_ROUNDING);

    for (int32_t k = 0; k < n_taps; k += 2) {
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            const __m256i samples = load_samples(columns, row + k, half, reach);

            sums.of[half] += (Ints)_mm256_madd_epi16(
                _mm256_shuffle_epi8(samples, columns->shuffles[half]), columns->taps[k / 2][half]);
        }
    }
    return RAW(sums_narrow(sums, CONVERT_TAP_BITS));
}

ALWAYS_INLINE void filter_downward(Plane out, Plane in, const Columns *restrict columns,
                                   int32_t n_taps, Reach reach, int32_t height)
{
    /* Two rows fill a vector; a single one is made twice. */
    const int32_t next = height > 1;

    FOR_EACH_BLOCK (y, height, 1 + next) {
        const __m256i upper = filter_sixteen(columns, plane_row(in, y), n_taps, reach);
        const __m256i lower = filter_sixteen(columns, plane_row(in, y + next), n_taps, reach);

        store_lanes(plane_row(out, y), plane_row(out, y + next),
                    swap_middle_quarters(_mm256_packus_epi16(upper, lower)));
    }
}

void convert_filter_columns_simd(Plane out, Plane in, const ConvertColumnFilter *filter,
                                 int32_t width, int32_t height)
{
    const int32_t n_taps = filter->n_taps;
    Columns columns;

    if (width < 16)
        return convert_filter_columns_c(out, in, filter, width, height);
    FOR_EACH_BLOCK (x, width, 16) {
        const Reach reach = prepare_columns(&columns, filter, filter->positions + x);
        const Plane to = plane_at(out, x, 0);

        if (reach == REACH_EIGHT && n_taps == 2)
            filter_downward(to, in, &columns, 2, REACH_EIGHT, height);
        else if (reach == REACH_EIGHT)
            filter_downward(to, in, &columns, n_taps, REACH_EIGHT, height);
        else if (reach == REACH_FOUR)
            filter_downward(to, in, &columns, n_taps, REACH_FOUR, height);
        else
            filter_downward(to, in, &columns, n_taps, REACH_ONE, height);
    }
}
