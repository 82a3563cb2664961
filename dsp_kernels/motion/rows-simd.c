#include "dsp_kernels/motion/rows.h"
#include "dsp_kernels/simd/simd.h"

/* Of pixels that are one byte: the sums of WORD_LANES cells, from four vectors of each line. */
ALWAYS_INLINE Words sum_planar_cells(const uint8_t *const *lines, intptr_t offset)
{
    Words pairs[4];

#pragma GCC unroll 8
    for (int y = 0; y < MOTION_CELL; y++) {
        const uint8_t *from = lines[y] + offset;

        read_ahead(from, 4 * BYTE_LANES);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            const Bytes pixels = bytes_load(from + k * BYTE_LANES);

            pairs[k] = y == 0 ? bytes_add_pairs(pixels) : words_add_byte_pairs(pairs[k], pixels);
        }
    }
    return words_add_pairs(words_add_pairs(pairs[0], pairs[1]),
                           words_add_pairs(pairs[2], pairs[3]));
}

/* The brightness of each pair of columns in BYTE_LANES pixels of several bytes. */
ALWAYS_INLINE Words weigh_column_pairs(const uint8_t *const *lines, intptr_t offset,
                                       const uint8_t *weights, int step)
{
    Words pairs[4], brightness = words_splat(0);

#pragma GCC unroll 8
    for (int y = 0; y < MOTION_CELL; y++) {
        const uint8_t *from = lines[y] + offset;
        const BytePlanes pixels = step == 2   ? bytes_load2(from)
                                  : step == 3 ? bytes_load3(from)
                                              : bytes_load4(from);

        read_ahead(from, step * BYTE_LANES);
#pragma GCC unroll 4
        for (int k = 0; k < step; k++)
            pairs[k] = y == 0 ? bytes_add_pairs(pixels.of[k])
                              : words_add_byte_pairs(pairs[k], pixels.of[k]);
    }
#pragma GCC unroll 4
    for (int k = 0; k < step; k++)
        brightness += pairs[k] * words_splat(weights[k]);
    return brightness;
}

ALWAYS_INLINE void shrink_packed(uint16_t *out, const uint8_t *const *lines, const uint8_t *weights,
                                 int step, int32_t n)
{
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        Words pairs[4];

#pragma GCC unroll 1
        for (int k = 0; k < 4; k++)
            pairs[k] =
                weigh_column_pairs(lines, (i * MOTION_CELL + k * BYTE_LANES) * step, weights, step);
        unsigned_store(out + i,
                       (UnsignedWords)words_add_pairs(words_add_pairs(pairs[0], pairs[1]),
                                                      words_add_pairs(pairs[2], pairs[3])));
    }
}

static void shrink(uint16_t *out, const uint8_t *const *lines, const uint8_t *weights, int32_t step,
                   int32_t n)
{
    if (n < WORD_LANES)
        return motion_shrink_c(out, lines, weights, step, n);
    if (step == 2)
        return shrink_packed(out, lines, weights, 2, n);
    if (step == 3)
        return shrink_packed(out, lines, weights, 3, n);
    if (step == 4)
        return shrink_packed(out, lines, weights, 4, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES)
        unsigned_store(out + i, (UnsignedWords)sum_planar_cells(lines, i * MOTION_CELL) << 2);
}

ALWAYS_INLINE UnsignedWords choose(Words mask, UnsignedWords if_set, UnsignedWords if_clear)
{
    return (UnsignedWords)bytes_select((Bytes)mask, (Bytes)if_set, (Bytes)if_clear);
}

/* The bit that halving the difference drops cannot change how the step is rounded. */
ALWAYS_INLINE UnsignedWords approach(UnsignedWords from, UnsignedWords to, int shift)
{
    return from + (UnsignedWords)words_multiply_q15(unsigned_half_difference(to, from),
                                                    words_splat((int16_t)(65536 >> shift)));
}

/* What the change of light makes of a background. */
typedef struct {
    UnsignedWords darkest, brightest, likeliest;
} Relit;

ALWAYS_INLINE Relit relight(UnsignedWords known, const MotionCompare *params)
{
    const WideWords products =
        unsigned_multiply_wide(known, unsigned_splat((uint16_t)params->gain));
    const WideWords wide = unsigned_widen(known);
    const UnsignedWords scaled = unsigned_narrow(products, MOTION_GAIN_BITS);
    const UnsignedWords lowered =
        unsigned_subtract_saturated(known, unsigned_splat((uint16_t)max32(-params->shift, 0)));
    const UnsignedWords raised =
        unsigned_add_saturated(known, unsigned_splat((uint16_t)max32(params->shift, 0)));
    const WideWords both = {{wide.of[0] + params->shift + (products.of[0] >> MOTION_GAIN_BITS),
                             wide.of[1] + params->shift + (products.of[1] >> MOTION_GAIN_BITS)}};

    return (Relit){unsigned_min(lowered, scaled), unsigned_max(raised, scaled),
                   unsigned_min(unsigned_narrow(both, 1), unsigned_splat(MOTION_WHITE))};
}

/* Takes every branch of the definition, and chooses between them by masks. */
static void compare(Plane next, uint8_t *marks, Plane past, const uint16_t *brightness,
                    const MotionCompare *shared, int32_t n)
{
    const MotionCompare params = *shared;
    const UnsignedWords least_threshold = unsigned_splat((uint16_t)params.threshold);
    const UnsignedWords settle_frames = unsigned_splat((uint16_t)params.settle_frames);

    if (n < WORD_LANES)
        return motion_compare_c(next, marks, past, brightness, shared, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
#define PAST(field) unsigned_load(motion_field(past, field) + i)
#define SET(field, value) unsigned_store(motion_field(next, field) + i, value)
        const UnsignedWords seen = unsigned_load(brightness + i);
        const Relit relit = relight(PAST(MOTION_BACKGROUND), &params);
        const UnsignedWords expected =
            unsigned_min(unsigned_max(seen, relit.darkest), relit.brightest);
        const UnsignedWords surprise = unsigned_distance(seen, expected);
        const UnsignedWords deviation = PAST(MOTION_DEVIATION), candidate = PAST(MOTION_CANDIDATE);
        const UnsignedWords noise =
            unsigned_min(deviation, unsigned_splat(UINT16_MAX / MOTION_DEVIATIONS_IN_THRESHOLD)) *
            MOTION_DEVIATIONS_IN_THRESHOLD;
        const UnsignedWords threshold = unsigned_max(least_threshold, noise);
        const Words differs = surprise > threshold;
        const Words is_noticed = surprise > unsigned_max(least_threshold >> 1, noise);
        const UnsignedWords old_age = PAST(MOTION_AGE);
        const Words is_new =
            differs & ((old_age == 0) | (unsigned_distance(seen, candidate) > threshold));
        const UnsignedWords age = old_age & ~(UnsignedWords)is_new;

        SET(MOTION_CANDIDATE, choose(is_new, seen, candidate));
        SET(MOTION_DEVIATION,
            choose(differs,
                   choose(is_new, approach(deviation, threshold, MOTION_RESTLESS_SHIFT), deviation),
                   approach(deviation, surprise, MOTION_LEARNING_SHIFT)));

        const UnsignedWords support = PAST(MOTION_SUPPORT);
        const UnsignedWords patience = unsigned_min(
            settle_frames, unsigned_add_saturated(support, unsigned_splat(MOTION_LEAD_FRAMES)));
        const Words moves = differs & (age < patience);

        SET(MOTION_BACKGROUND, choose(differs, choose(moves, relit.likeliest, seen),
                                      approach(expected, seen, MOTION_LEARNING_SHIFT)));
        SET(MOTION_AGE, (age + 1) & (UnsignedWords)moves);
        SET(MOTION_SUPPORT, choose(differs, support & (UnsignedWords)moves,
                                   unsigned_min(unsigned_add_saturated(support, unsigned_splat(1)),
                                                settle_frames)));
        words_store_bytes(marks + i, (moves & MOTION_MARK_MOVING) |
                                         (is_noticed & ~differs & MOTION_MARK_FAINT));
#undef SET
#undef PAST
    }
}

void motion_rows_use_simd(MotionRows *rows)
{
    plane_rows_use_simd(&rows->planes);
    rows->shrink = shrink;
    rows->compare = compare;
}
