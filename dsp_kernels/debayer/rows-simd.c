/* What has a @size serves samples of one byte and of two, and holds either in Bytes. */
#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/simd/simd.h"

/* The eight bits of fraction come from the sample's place in its word. */
ALWAYS_INLINE Words amplify(Words high_bytes, uint16_t gain)
{
    const UnsignedWords product =
        unsigned_multiply_high((UnsignedWords)high_bytes, unsigned_splat(gain));

    return (Words)((product + 8) >> (DEBAYER_GAIN_BITS - 8));
}

static void level(uint8_t *out, const uint8_t *in, DebayerSensor sensor, const uint16_t *gains,
                  int32_t n)
{
    if (n < BYTE_LANES)
        return debayer_level_c(out, in, sensor, gains, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint16_t even = gains[run.start & 1], odd = gains[~run.start & 1];

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Words lit = (Words)bytes_subtract_saturated(bytes_load(in + i),
                                                              bytes_splat((uint8_t)sensor.black));

            read_ahead(in + i, BYTE_LANES);
            bytes_store(out + i, bytes_interleave(bytes_narrow(amplify(lit << 8, even),
                                                               amplify(lit & -256, odd))));
        }
    }
}

ALWAYS_INLINE UnsignedWords load_deep(const uint8_t *from, bool big_endian)
{
    return (UnsignedWords)(big_endian ? bytes_swap_pairs(bytes_load(from)) : bytes_load(from));
}

/* Twice the result and a half more, of a product that may fill all 32 bits. */
ALWAYS_INLINE Ints drop_gain_bits(Ints product)
{
    return ((product >> (DEBAYER_GAIN_BITS - 1)) &
            (int32_t)(UINT32_MAX >> (DEBAYER_GAIN_BITS - 1))) +
           1;
}

static void deep_level(uint8_t *out, const uint8_t *in, DebayerSensor sensor, const uint16_t *gains,
                       int32_t n)
{
    const UnsignedWords white = unsigned_splat((uint16_t)((1 << sensor.depth) - 1));
    const UnsignedWords stretch = unsigned_splat((uint16_t)(1 << (16 - sensor.depth)));

    if (n < WORD_LANES)
        return debayer_deep_level_c(out, in, sensor, gains, n);
    FOR_EACH_RUN (run, n, WORD_LANES, 0) {
        const UnsignedWords gain = (UnsignedWords)ints_splat(
            (int32_t)(gains[run.start & 1] | (uint32_t)gains[~run.start & 1] << 16));

        FOR_EACH_BLOCK_OF (i, run, WORD_LANES) {
            const UnsignedWords raw = unsigned_min(load_deep(in + 2 * i, sensor.big_endian), white);
            const WideWords products = unsigned_multiply_wide(
                unsigned_subtract_saturated(raw, unsigned_splat(sensor.black)) * stretch, gain);
            const WideWords halves = {
                {drop_gain_bits(products.of[0]), drop_gain_bits(products.of[1])}};

            read_ahead(in + 2 * i, BYTE_LANES);
            bytes_store(out + 2 * i, (Bytes)unsigned_narrow(halves, 1));
        }
    }
}

ALWAYS_INLINE Bytes mean_up(const uint8_t *a, const uint8_t *b, int size)
{
    return size == 1 ? bytes_average(bytes_load(a), bytes_load(b))
                     : (Bytes)unsigned_average((UnsignedWords)bytes_load(a),
                                               (UnsignedWords)bytes_load(b));
}

ALWAYS_INLINE Bytes mean_down(Bytes a, Bytes b, int size)
{
    return size == 1 ? bytes_average_down(a, b)
                     : (Bytes)unsigned_average_down((UnsignedWords)a, (UnsignedWords)b);
}

/* The lanes of the green sites, in blocks from sample @start on. */
ALWAYS_INLINE Bytes mask_greens(intptr_t start, bool green_first, int size)
{
    const Bytes evens = size == 1 ? (Bytes)words_splat(UINT8_MAX) : (Bytes)ints_splat(UINT16_MAX);

    return (start & 1) != green_first ? evens : ~evens;
}

typedef struct {
    Bytes own, green, other;
} Colours;

ALWAYS_INLINE Colours bilinear_block(const uint8_t *up, const uint8_t *here, const uint8_t *down,
                                     Bytes greens, int size)
{
    const Bytes centre = bytes_load(here);
    const Bytes across = mean_up(here - size, here + size, size), along = mean_up(up, down, size);
    const Bytes corners = mean_down(mean_up(up - size, down - size, size),
                                    mean_up(up + size, down + size, size), size);

    read_ahead(down, BYTE_LANES);
    return (Colours){bytes_select(greens, across, centre),
                     bytes_select(greens, centre, mean_down(across, along, size)),
                     bytes_select(greens, along, corners)};
}

ALWAYS_INLINE void bilinear_row(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                                int32_t n, int size)
{
    const uint8_t *up = lines[-1], *here = lines[0], *down = lines[1];
    uint8_t *own = outs[0], *green = outs[1], *other = outs[2];

    FOR_EACH_RUN (run, n * size, BYTE_LANES, 0) {
        const Bytes greens = mask_greens(run.start / size, green_first, size);

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Colours colours = bilinear_block(up + i, here + i, down + i, greens, size);

            bytes_store(own + i, colours.own);
            bytes_store(green + i, colours.green);
            bytes_store(other + i, colours.other);
        }
    }
}

static void bilinear(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    if (n < BYTE_LANES)
        return debayer_bilinear_c(outs, lines, green_first, n);
    bilinear_row(outs, lines, green_first, n, 1);
}

static void deep_bilinear(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                          int32_t n)
{
    if (n < WORD_LANES)
        return debayer_deep_bilinear_c(outs, lines, green_first, n);
    bilinear_row(outs, lines, green_first, n, 2);
}

ALWAYS_INLINE void rgb32_row(uint8_t *out, const uint8_t *const *lines, bool green_first,
                             Streaming streaming, int32_t n, bool own_last, bool alpha_first)
{
    const uint8_t *up = lines[-1], *here = lines[0], *down = lines[1];
    const Bytes opaque = bytes_splat(255);

    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const Bytes greens = mask_greens(run.start, green_first, 1);

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const Colours colours = bilinear_block(up + i, here + i, down + i, greens, 1);
            const Bytes first = own_last ? colours.other : colours.own;
            const Bytes third = own_last ? colours.own : colours.other;

            if (alpha_first)
                bytes_store4(out + 4 * i, opaque, first, colours.green, third,
                             is_streamed(streaming, i));
            else
                bytes_store4(out + 4 * i, first, colours.green, third, opaque,
                             is_streamed(streaming, i));
        }
    }
}

static void to_rgb32(uint8_t *out, const uint8_t *const *lines, bool green_first,
                     DebayerPixels pixels, int32_t n)
{
    if (n < BYTE_LANES)
        return debayer_to_rgb32_c(out, lines, green_first, pixels, n);

    const Streaming streaming = plan_streaming(out, n, 4, BYTE_LANES, 2, pixels.bypass_cache);

    if (pixels.own_last && pixels.alpha_first)
        rgb32_row(out, lines, green_first, streaming, n, true, true);
    else if (pixels.own_last)
        rgb32_row(out, lines, green_first, streaming, n, true, false);
    else if (pixels.alpha_first)
        rgb32_row(out, lines, green_first, streaming, n, false, true);
    else
        rgb32_row(out, lines, green_first, streaming, n, false, false);
}

/* The even or the odd samples of a vector, each in twice its size. Sums of bytes never carry from
 * one word to the next, so Ints serve to add both sizes. */
ALWAYS_INLINE Ints take_sites(Bytes samples, bool odd, int size)
{
    if (size == 1)
        return (Ints)(odd ? bytes_odd(samples) : bytes_even(samples));
    return (odd ? (Ints)samples >> 16 : (Ints)samples) & UINT16_MAX;
}

/* The two colours that every second site lacks, in sixteenths. */
typedef struct {
    Ints first, second;
} Estimates;

/* Applies a MALVAR_ formula to lanes of the right width. */
#define AS_WORDS3(formula, a, b, c) (Ints) formula((Words)(a), (Words)(b), (Words)(c))
#define AS_WORDS5(formula, a, b, c, d, e)                                                          \
    (Ints) formula((Words)(a), (Words)(b), (Words)(c), (Words)(d), (Words)(e))
#define WEIGH(count, formula, ...)                                                                 \
    (size == 1 ? AS_WORDS##count(formula, __VA_ARGS__) : formula(__VA_ARGS__))

/* The sites that lie @column samples after the even ones. The even and the odd share their loads,
 * none of which goes further than the filter. */
ALWAYS_INLINE Ints load_sites(const uint8_t *from, int column, bool is_centre_line, int size)
{
    const bool is_second = is_centre_line ? column & 1 : !(column & 1);

    return take_sites(bytes_load(from + (column - is_second) * size), is_second, size);
}

ALWAYS_INLINE Estimates estimate(const uint8_t *const *lines, intptr_t i, bool odd, bool is_green,
                                 int size)
{
#define AT(row, column) load_sites(lines[2 + (row)] + i, odd + (column), (row) % 2 == 0, size)
    const Ints centre = AT(0, 0), across = AT(0, -1) + AT(0, 1), along = AT(-1, 0) + AT(1, 0);
    const Ints far_across = AT(0, -2) + AT(0, 2), far_along = AT(-2, 0) + AT(2, 0);
    const Ints corners = (AT(-1, -1) + AT(1, -1)) + (AT(-1, 1) + AT(1, 1));
#undef AT

    if (is_green)
        return (Estimates){WEIGH(5, MALVAR_BESIDE, centre, corners, across, far_across, far_along),
                           WEIGH(5, MALVAR_BESIDE, centre, corners, along, far_along, far_across)};
    return (Estimates){WEIGH(3, MALVAR_GREEN, centre, across + along, far_across + far_along),
                       WEIGH(3, MALVAR_OPPOSITE, centre, corners, far_across + far_along)};
}

/* Rounds and clamps the sixteenths of the even and the odd sites, and puts them in order. */
ALWAYS_INLINE Bytes weave(Ints even, Ints odd, int size)
{
    if (size == 1)
        return bytes_interleave(bytes_narrow_rounded((Words)even, (Words)odd, 4));
    even = ints_min(ints_max((even + 8) >> 4, ints_splat(0)), ints_splat(UINT16_MAX));
    odd = ints_min(ints_max((odd + 8) >> 4, ints_splat(0)), ints_splat(UINT16_MAX));
    return (Bytes)(even | odd << 16);
}

ALWAYS_INLINE void malvar_run(uint8_t *const *outs, const uint8_t *const *given, Run run,
                              bool green_first, int size)
{
    const uint8_t *const lines[] = {given[-2], given[-1], given[0], given[1], given[2]};
    uint8_t *own = outs[0], *green = outs[1], *other = outs[2];
    const Bytes greens = mask_greens(0, green_first, size);

    FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
        const Bytes centre = bytes_load(lines[2] + i);
        const Estimates even = estimate(lines, i, false, green_first, size);
        const Estimates odd = estimate(lines, i, true, !green_first, size);
        const Bytes own_or_green = weave(even.first, odd.first, size);

        read_ahead(lines[4] + i, BYTE_LANES);
        bytes_store(own + i, bytes_select(greens, own_or_green, centre));
        bytes_store(green + i, bytes_select(greens, centre, own_or_green));
        bytes_store(other + i, weave(even.second, odd.second, size));
    }
}

ALWAYS_INLINE void malvar_row(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                              int32_t n, int size)
{
    FOR_EACH_RUN (run, n * size, BYTE_LANES, 0) {
        if ((run.start / size & 1) != green_first)
            malvar_run(outs, lines, run, true, size);
        else
            malvar_run(outs, lines, run, false, size);
    }
}

static void malvar(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    if (n < BYTE_LANES)
        return debayer_malvar_c(outs, lines, green_first, n);
    malvar_row(outs, lines, green_first, n, 1);
}

static void deep_malvar(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                        int32_t n)
{
    if (n < WORD_LANES)
        return debayer_deep_malvar_c(outs, lines, green_first, n);
    malvar_row(outs, lines, green_first, n, 2);
}

ALWAYS_INLINE Words mix_centred(Words red, Words green, Words blue, Factors factors)
{
    const int16_t middle = 128 * LEVEL_ONE + LEVEL_ZERO;

    return words_add_saturated(levels_scale(red - middle, factors, 0) +
                                   levels_scale(green - middle, factors, 1) +
                                   levels_scale(blue - middle, factors, 2),
                               factors_splat(factors, 3));
}

static void mix(uint8_t *out, const uint8_t *const *ins, const ConvertMix *row, int32_t n)
{
    const uint8_t *red = ins[0], *green = ins[1], *blue = ins[2];
    const Factors factors =
        factors_prepare(row->factors[0], row->factors[1], row->factors[2], row->offset);

    if (n < BYTE_LANES)
        return convert_mix8_c(out, ins, row, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const WideBytes r = levels_from_bytes(bytes_load(red + i));
        const WideBytes g = levels_from_bytes(bytes_load(green + i));
        const WideBytes b = levels_from_bytes(bytes_load(blue + i));

        bytes_store(out + i,
                    levels_restore_order(bytes_narrow_shifted(
                        mix_centred(r.of[0], g.of[0], b.of[0], factors),
                        mix_centred(r.of[1], g.of[1], b.of[1], factors), CONVERT_SUM_BITS)));
    }
}

static void deep_mix(uint16_t *out, const uint16_t *const *ins, const int16_t *factors, int32_t n)
{
    const uint16_t *red = ins[0], *green = ins[1], *blue = ins[2];
    const int16_t last[] = {factors[2], 0};
    const TapPair first_taps = taps_load_pair(factors), last_taps = taps_load_pair(last);
    /* Doubled, since the last bit is dropped in narrowing, and with a half for rounding. */
    const int32_t middle = (factors[0] + factors[1] + factors[2]) * (65536 >> CONVERT_MIX_BITS) + 1;

    if (n < WORD_LANES)
        return debayer_deep_mix_c(out, ins, factors, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
#define CENTRED(row) ((Words)unsigned_load((row) + i) ^ INT16_MIN)
        const WideWords sums = sums_add_products(
            sums_add_products(sums_splat(0), CENTRED(red), CENTRED(green), first_taps),
            CENTRED(blue), words_splat(0), last_taps);
#undef CENTRED
        const WideWords halves = {{(sums.of[0] >> (CONVERT_MIX_BITS - 1)) + middle,
                                   (sums.of[1] >> (CONVERT_MIX_BITS - 1)) + middle}};

        unsigned_store(out + i, unsigned_narrow(halves, 1));
    }
}

ALWAYS_INLINE Words divide_by_257(const uint16_t *from)
{
    const UnsignedWords raised = unsigned_add_saturated(unsigned_load(from), unsigned_splat(128));

    return (Words)((raised - (raised >> 8)) >> 8);
}

/* Indexes are made a chunk ahead of their use: a Cortex-A9 is slow to read what NEON just wrote. */
#define CURVE_CHUNK 256

static void follow_curve(uint8_t *out, const uint16_t *in, const uint8_t *curve, int32_t n)
{
    uint16_t indexes[CURVE_CHUNK];

    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const UnsignedWords values = unsigned_load(in + i);

        unsigned_store(indexes + i, unsigned_min(values, (values >> DEBAYER_CURVE_SHIFT) +
                                                             DEBAYER_CURVE_OFFSET));
    }
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const uint16_t *from = indexes + i;
        uint8_t *to = out + i;

#pragma GCC unroll 16
        for (int k = 0; k < WORD_LANES; k++)
            to[k] = curve[from[k]];
    }
}

static void deep_narrow(uint8_t *out, const uint16_t *in, const uint8_t *curve, int32_t n)
{
    if (n < BYTE_LANES)
        return debayer_deep_narrow_c(out, in, curve, n);
    if (curve) {
        for (int32_t i = 0; i < n; i += CURVE_CHUNK) {
            const int32_t start = min32(i, n - WORD_LANES);

            follow_curve(out + start, in + start, curve, min32(n - start, CURVE_CHUNK));
        }
        return;
    }
    FOR_EACH_BLOCK (i, n, BYTE_LANES)
        bytes_store(out + i, bytes_put_in_order(bytes_narrow(divide_by_257(in + i),
                                                             divide_by_257(in + i + WORD_LANES))));
}

/* Of a zone, whose sums of bytes fit their words. */
ALWAYS_INLINE uint32_t add_lanes(Ints lanes, int size)
{
    uint32_t total = 0;

    if (size == 1)
        lanes = take_sites((Bytes)lanes, false, 2) + take_sites((Bytes)lanes, true, 2);
#pragma GCC unroll 8
    for (int k = 0; k < INT_LANES; k++)
        total += (uint32_t)lanes[k];
    return total;
}

/* A mask of the 2x2 groups in which every sample is below @clipped. */
ALWAYS_INLINE Ints find_unclipped(Bytes top, Bytes bottom, int32_t clipped, int size)
{
    if (size == 1)
        return (Ints)((Words)(bytes_max(top, bottom) >= (uint8_t)clipped) == 0);
    return (Ints)(unsigned_max((UnsignedWords)top, (UnsignedWords)bottom) >= (uint16_t)clipped) ==
           0;
}

ALWAYS_INLINE void measure_blocks(DebayerSums *sums, Plane zone, DebayerSensor sensor,
                                  int32_t n_bytes, int32_t height, int size)
{
    const int32_t clipped = DEBAYER_CLIPPED << (sensor.depth - 8);
    const Ints ones = size == 1 ? (Ints)words_splat(1) : ints_splat(1), zero = ints_splat(0);
    Ints sites[4] = {zero, zero, zero, zero}, count = zero;

    for (int32_t y = 0; y + 1 < height; y += DEBAYER_MEASURED_ROW_STEP) {
        for (int32_t i = 0; i < n_bytes; i += BYTE_LANES) {
            const bool swaps = size == 2 && sensor.big_endian;
            const Bytes top = (Bytes)load_deep(plane_row(zone, y) + i, swaps);
            const Bytes bottom = (Bytes)load_deep(plane_row(zone, y + 1) + i, swaps);
            const Ints is_kept = find_unclipped(top, bottom, clipped, size);

#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                sites[k] += take_sites((k < 2 ? top : bottom) & (Bytes)is_kept, k & 1, size);
            count += ones & is_kept;
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        sums->sites[k] += add_lanes(sites[k], size);
    sums->count += add_lanes(count, size);
}

static void measure(DebayerSums *sums, Plane zone, DebayerSensor sensor, int32_t width,
                    int32_t height)
{
    const int32_t whole = width & -BYTE_LANES, size = debayer_sample_size(sensor);

    if (size == 1)
        measure_blocks(sums, zone, sensor, whole, height, 1);
    else
        measure_blocks(sums, zone, sensor, 2 * whole, height, 2);
    if (whole < width)
        debayer_measure_c(sums, plane_at(zone, whole * size, 0), sensor, width - whole, height);
}

void debayer_rows_use_simd(DebayerRows *rows)
{
    convert_rows_use_simd(&rows->convert);
    rows->bytes = (DebayerMosaicRows){level, bilinear, malvar};
    rows->deep = (DebayerMosaicRows){deep_level, deep_bilinear, deep_malvar};
    rows->to_rgb32 = to_rgb32;
    rows->mix = mix;
    rows->deep_mix = deep_mix;
    rows->deep_narrow = deep_narrow;
    rows->measure = measure;
}
