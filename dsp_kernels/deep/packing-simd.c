/* The rows that read and write frames. */
#include "dsp_kernels/deep/rows.h"
#include "dsp_kernels/simd/simd.h"

typedef struct {
    int32_t headroom;
    Words mask, rounding;
} Coding;

ALWAYS_INLINE Coding coding_of(const Sample *sample)
{
    return (Coding){deep_get_headroom(sample), words_splat((int16_t)deep_get_mask(sample)),
                    words_splat(deep_get_rounding(sample))};
}

ALWAYS_INLINE Words decode(Bytes words, Coding coding)
{
    return ((Words)((UnsignedWords)words << coding.headroom) & coding.mask) ^ INT16_MIN;
}

ALWAYS_INLINE Bytes encode(Words wide, Coding coding)
{
    const Words rounded = words_add_saturated(wide, coding.rounding) & coding.mask;

    return (Bytes)((UnsignedWords)(rounded ^ INT16_MIN) >> coding.headroom);
}

ALWAYS_INLINE WideBytes load_pairs(const uint8_t *from, Coding coding)
{
    read_ahead(from, 2 * BYTE_LANES);
    return words_deinterleave(decode(bytes_load(from), coding),
                              decode(bytes_load(from + BYTE_LANES), coding));
}

ALWAYS_INLINE void store_pairs(uint8_t *to, Words even, Words odd, Coding coding, bool streamed)
{
    const WideBytes pairs = words_interleave(even, odd);

    bytes_store_output(to, encode(pairs.of[0], coding), streamed);
    bytes_store_output(to + BYTE_LANES, encode(pairs.of[1], coding), streamed);
}

ALWAYS_INLINE Bytes load_in_order(const uint8_t *from, bool swapped)
{
    return swapped ? bytes_swap_pairs(bytes_load(from)) : bytes_load(from);
}

ALWAYS_INLINE void read_in_order(int16_t *out, const uint8_t *in, Coding coding, intptr_t n,
                                 bool swapped)
{
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        int16_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const uint8_t *from = in + 2 * i;

            read_ahead(from, 2 * BYTE_LANES);
            words_store_next(
                &to, (WideBytes){{decode(load_in_order(from, swapped), coding),
                                  decode(load_in_order(from + BYTE_LANES, swapped), coding)}});
        }
    }
}

static void read_words(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    if (n < BYTE_LANES)
        deep_read_words_c(outs, in, sample, n);
    else if (sample->type == SAMPLE_WORD_BE)
        read_in_order(outs[0], in, coding_of(sample), n, true);
    else
        read_in_order(outs[0], in, coding_of(sample), n, false);
}

static void read_pairs(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    const Coding coding = coding_of(sample);
    int16_t *even = outs[0], *odd = outs[1];

    if (n < WORD_LANES || sample->type != SAMPLE_WORD_LE)
        return deep_read_pairs_c(outs, in, sample, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const WideBytes pairs = load_pairs(in + 4 * i, coding);

        words_store(even + i, pairs.of[0]);
        words_store(odd + i, pairs.of[1]);
    }
}

static void read_422(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    const Coding coding = coding_of(sample);
    int16_t *y = outs[0], *u = outs[1], *v = outs[2];

    if (n < WORD_LANES || sample->type != SAMPLE_WORD_LE)
        return deep_read_422_c(outs, in, sample, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const WideBytes first = load_pairs(in + 8 * i, coding);
        const WideBytes second = load_pairs(in + 8 * i + 2 * BYTE_LANES, coding);
        const WideBytes chroma = words_deinterleave(first.of[1], second.of[1]);

        words_store(y + 2 * i, first.of[0]);
        words_store(y + 2 * i + WORD_LANES, second.of[0]);
        words_store(u + i, chroma.of[0]);
        words_store(v + i, chroma.of[1]);
    }
}

ALWAYS_INLINE void write_in_order(uint8_t *out, const int16_t *in, Coding coding, intptr_t n,
                                  bool bypass_cache, bool swapped)
{
    const Streaming streaming = plan_streaming(out, n, 2, BYTE_LANES, 1, bypass_cache);

    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const int16_t *from = in + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes wide = words_load_next(&from);
            const Bytes first = encode(wide.of[0], coding), second = encode(wide.of[1], coding);
            const bool streamed = is_streamed(streaming, i);

            bytes_store_output(out + 2 * i, swapped ? bytes_swap_pairs(first) : first, streamed);
            bytes_store_output(out + 2 * i + BYTE_LANES,
                               swapped ? bytes_swap_pairs(second) : second, streamed);
        }
    }
}

static void write_words(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                        bool bypass_cache)
{
    if (n < BYTE_LANES)
        deep_write_words_c(out, ins, sample, n, bypass_cache);
    else if (sample->type == SAMPLE_WORD_BE)
        write_in_order(out, ins[0], coding_of(sample), n, bypass_cache, true);
    else
        write_in_order(out, ins[0], coding_of(sample), n, bypass_cache, false);
}

static void write_pairs(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                        bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 4, WORD_LANES, 1, bypass_cache);
    const Coding coding = coding_of(sample);
    const int16_t *even = ins[0], *odd = ins[1];

    if (n < WORD_LANES || sample->type != SAMPLE_WORD_LE)
        return deep_write_pairs_c(out, ins, sample, n, bypass_cache);
    FOR_EACH_BLOCK_AFTER (i, n, WORD_LANES, streaming.lead)
        store_pairs(out + 4 * i, words_load(even + i), words_load(odd + i), coding,
                    is_streamed(streaming, i));
}

static void write_422(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                      bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 8, WORD_LANES, 1, bypass_cache);
    const Coding coding = coding_of(sample);
    const int16_t *y = ins[0], *u = ins[1], *v = ins[2];

    if (n < WORD_LANES || sample->type != SAMPLE_WORD_LE)
        return deep_write_422_c(out, ins, sample, n, bypass_cache);
    FOR_EACH_BLOCK_AFTER (i, n, WORD_LANES, streaming.lead) {
        const WideBytes chroma = words_interleave(words_load(u + i), words_load(v + i));
        const bool streamed = is_streamed(streaming, i);

        store_pairs(out + 8 * i, words_load(y + 2 * i), chroma.of[0], coding, streamed);
        store_pairs(out + 8 * i + 2 * BYTE_LANES, words_load(y + 2 * i + WORD_LANES), chroma.of[1],
                    coding, streamed);
    }
}

static void widen(int16_t *out, const uint8_t *in, int32_t n)
{
    if (n < BYTE_LANES)
        return deep_widen_c(out, in, n);
    FOR_EACH_RUN (run, n, BYTE_LANES, 0) {
        const uint8_t *from = in + run.start;
        int16_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes halves = words_load_next_scaled(&from, 128);

            read_ahead(from, BYTE_LANES);
            words_store_next(&to, (WideBytes){{(halves.of[0] << 1) ^ INT16_MIN,
                                               (halves.of[1] << 1) ^ INT16_MIN}});
        }
    }
}

/* From the top 15 bits of two vectors of consecutive samples. */
ALWAYS_INLINE Bytes round_to_bytes(Words first, Words second)
{
    return bytes_put_in_order(bytes_narrow_rounded(first, second, 7));
}

static void narrow(uint8_t *out, const int16_t *const *ins, int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 1, BYTE_LANES, 1, bypass_cache);

    if (n < BYTE_LANES)
        return deep_narrow_c(out, ins, n, bypass_cache);
    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const int16_t *from = ins[0] + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes wide = words_load_next(&from);

            bytes_store_output(out + i,
                               round_to_bytes((wide.of[0] >> 1) + DEEP_ZERO / 2,
                                              (wide.of[1] >> 1) + DEEP_ZERO / 2),
                               is_streamed(streaming, i));
        }
    }
}

static void narrow_pairs(uint8_t *out, const int16_t *const *ins, int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 2, WORD_LANES, 1, bypass_cache);
    const Words rounding = words_splat(128);
    const int16_t *even = ins[0], *odd = ins[1];

    if (n < WORD_LANES)
        return deep_narrow_pairs_c(out, ins, n, bypass_cache);
    FOR_EACH_BLOCK_AFTER (i, n, WORD_LANES, streaming.lead) {
        const Words low = bytes_odd((Bytes)words_add_saturated(words_load(even + i), rounding));
        const Words high = words_add_saturated(words_load(odd + i), rounding) & -256;

        bytes_store_output(out + 2 * i, (Bytes)(low | high) ^ 128, is_streamed(streaming, i));
    }
}

ALWAYS_INLINE Words load_top_bits(const uint8_t *from, int32_t headroom)
{
    return (Words)((UnsignedWords)bytes_load(from) << headroom >> 1);
}

static void shorten(uint8_t *out, const uint8_t *in, const Sample *sample, int32_t n,
                    bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 1, BYTE_LANES, 1, bypass_cache);
    const int32_t headroom = deep_get_headroom(sample);

    if (n < BYTE_LANES)
        return deep_shorten_c(out, in, sample, n, bypass_cache);
    FOR_EACH_BLOCK_AFTER (i, n, BYTE_LANES, streaming.lead) {
        read_ahead(in + 2 * i, 2 * BYTE_LANES);
        bytes_store_output(out + i,
                           round_to_bytes(load_top_bits(in + 2 * i, headroom),
                                          load_top_bits(in + 2 * i + BYTE_LANES, headroom)),
                           is_streamed(streaming, i));
    }
}

typedef struct {
    Words luma, offset, outer[2], green[2];
} RgbFactors;

typedef struct {
    Words of[3];
} Colours;

ALWAYS_INLINE Colours mix_colours(const RgbFactors *factors, Words luma, Words a, Words b)
{
    const Words grey = factors->offset + words_multiply_q15(luma, factors->luma);

    return (Colours){
        {grey + words_multiply_q15(a, factors->outer[0]),
         grey + words_multiply_q15(a, factors->green[0]) + words_multiply_q15(b, factors->green[1]),
         grey + words_multiply_q15(b, factors->outer[1])}};
}

ALWAYS_INLINE void to_rgb_in(uint8_t *out, const int16_t *const *ins, const ConvertRgb *matrix,
                             intptr_t n, bool bypass_cache, ConvertRgbLayout layout)
{
    const intptr_t size = convert_rgb_layout_get_size(layout);
    const Streaming streaming = plan_streaming(out, n, 4, BYTE_LANES, 1, bypass_cache && size == 4);
    const RgbFactors factors = {words_splat(matrix->luma),
                                words_splat(matrix->offset),
                                {words_splat(matrix->outer[0]), words_splat(matrix->outer[1])},
                                {words_splat(matrix->green[0]), words_splat(matrix->green[1])}};
    const Bytes alpha = bytes_splat(matrix->alpha);

    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const int16_t *lumas = ins[0] + run.start, *as = ins[1] + run.start,
                      *bs = ins[2] + run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes luma = words_load_next(&lumas);
            const WideBytes a = words_load_next(&as), b = words_load_next(&bs);
            const Colours first = mix_colours(&factors, luma.of[0], a.of[0], b.of[0]);
            const Colours second = mix_colours(&factors, luma.of[1], a.of[1], b.of[1]);
            const bool streamed = is_streamed(streaming, i);
            Bytes bytes[3];

#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                bytes[c] = bytes_put_in_order(
                    bytes_narrow_shifted(first.of[c], second.of[c], CONVERT_SUM_BITS));
            if (layout == CONVERT_RGB_THREE_BYTES)
                bytes_store3(out + 3 * i, bytes[0], bytes[1], bytes[2]);
            else if (layout == CONVERT_RGB_ALPHA_FIRST)
                bytes_store4(out + 4 * i, alpha, bytes[0], bytes[1], bytes[2], streamed);
            else
                bytes_store4(out + 4 * i, bytes[0], bytes[1], bytes[2], alpha, streamed);
        }
    }
}

static void to_rgb(uint8_t *out, const int16_t *const *ins, const ConvertRgb *matrix, int32_t n,
                   bool bypass_cache)
{
    if (n < BYTE_LANES)
        deep_to_rgb_c(out, ins, matrix, n, bypass_cache);
    else if (matrix->layout == CONVERT_RGB_THREE_BYTES)
        to_rgb_in(out, ins, matrix, n, bypass_cache, CONVERT_RGB_THREE_BYTES);
    else if (matrix->layout == CONVERT_RGB_ALPHA_FIRST)
        to_rgb_in(out, ins, matrix, n, bypass_cache, CONVERT_RGB_ALPHA_FIRST);
    else
        to_rgb_in(out, ins, matrix, n, bypass_cache, CONVERT_RGB_ALPHA_LAST);
}

void deep_packing_use_simd(DeepRows *rows)
{
    rows->read_words = read_words;
    rows->read_pairs = read_pairs;
    rows->read_422 = read_422;
    rows->read_v210 = deep_read_v210_simd;
    rows->write_words = write_words;
    rows->write_pairs = write_pairs;
    rows->write_422 = write_422;
    rows->write_v210 = deep_write_v210_simd;
    rows->widen = widen;
    rows->narrow = narrow;
    rows->narrow_pairs = narrow_pairs;
    rows->shorten = shorten;
    rows->to_rgb = to_rgb;
}
