/* From luma and subsampled chroma to packed RGB, in one loop. */
#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"

/* Chroma is centred on 128 whatever form levels have, so that the colours share one offset. */
#define CENTRE ((int16_t)(128 * LEVEL_ONE))
#define QUARTER_CENTRE ((int16_t)(32 * LEVEL_ONE))

/* One component of chroma. */
typedef struct {
    const uint8_t *upper, *lower;
    Words before; /* the latest samples that were loaded, centred */
} Upsampler;

/* A quarter of their levels, so that four add up to a whole. */
ALWAYS_INLINE Words take_quarters(Upsampler *chroma, Weights weights)
{
    const Words quarters = words_load_weighted(chroma->upper, chroma->lower, weights);

    ADVANCE(chroma->upper, WORD_LANES);
    ADVANCE(chroma->lower, WORD_LANES);
    return quarters;
}

/* From the pair of pixels @i on. When interpolating, a block loads the samples that follow its own
 * and has the earlier ones from the block before, so each is loaded once. */
ALWAYS_INLINE Upsampler start_upsampling(const ConvertYuvRow *row, int component, intptr_t i,
                                         Weights weights, ConvertSiting siting)
{
    const intptr_t first = (row->quarters >> 2) + (siting == CONVERT_SITING_FULL ? 2 * i : i);
    const uint8_t *upper = row->upper[component] + first, *lower = row->lower[component] + first;

    if (siting == CONVERT_SITING_NEAREST || siting == CONVERT_SITING_FULL)
        return (Upsampler){upper, lower, words_splat(0)};

    const Words known = words_load_weighted(upper, lower, weights) - QUARTER_CENTRE;

    return siting == CONVERT_SITING_COSITED
               ? (Upsampler){upper + 1, lower + 1, words_slide(known, known, 1)}
               : (Upsampler){upper + 2, lower + 2, words_slide(known, known, 2)};
}

/* For the next block's even pixels, and its odd. */
ALWAYS_INLINE WideBytes upsample(Upsampler *chroma, Weights weights, ConvertSiting siting)
{
    if (siting == CONVERT_SITING_NEAREST) {
        const Words own = levels_load(chroma->upper) - (int16_t)(CENTRE + LEVEL_ZERO);

        ADVANCE(chroma->upper, WORD_LANES);
        return (WideBytes){{own, own}};
    }

    const Words next = take_quarters(chroma, weights), before = chroma->before;

    if (siting == CONVERT_SITING_FULL)
        return words_deinterleave(next * 4 - CENTRE, take_quarters(chroma, weights) * 4 - CENTRE);
    chroma->before = next - QUARTER_CENTRE;

    const Words own = words_slide(before, chroma->before, WORD_LANES - 1);

    if (siting == CONVERT_SITING_COSITED)
        return (WideBytes){{own * 4, (own + chroma->before) * 2}};

    const Words thrice = own * 3;

    return (WideBytes){
        {thrice + words_slide(before, chroma->before, WORD_LANES - 2), thrice + chroma->before}};
}

ALWAYS_INLINE void convert_pairs(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                                 int32_t n, ConvertSiting siting, ConvertRgbLayout layout)
{
    const int size = convert_rgb_layout_get_size(layout);
    const Streaming streaming =
        plan_streaming(out, n, size, BYTE_LANES, 2, row->bypass_cache && size == 4);
    const Weights weights = weights_prepare(LEVEL_ONE / 16 * (4 - row->lower_quarters),
                                            LEVEL_ONE / 16 * row->lower_quarters);
    const Factors tints =
        factors_prepare(matrix->outer[0], matrix->outer[1], matrix->green[0], matrix->green[1]);
    const Factors greys = factors_prepare(matrix->luma, 0, 0, 0);
    const Words offset = words_splat((int16_t)(matrix->offset + correction_for(matrix->luma)));
    const Bytes alpha = bytes_splat(matrix->alpha);

    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        Upsampler a = start_upsampling(row, 0, run.start / 2, weights, siting);
        Upsampler b = start_upsampling(row, 1, run.start / 2, weights, siting);
        const uint8_t *luma = row->luma + run.start;
        uint8_t *to = out + size * run.start;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const WideBytes u = upsample(&a, weights, siting), v = upsample(&b, weights, siting);
            const WideBytes y = levels_load_even_and_odd(luma);

            ADVANCE(luma, BYTE_LANES);
            read_ahead(luma, BYTE_LANES);

            const Words even = levels_scale(y.of[0], greys, 0) + offset;
            const Words odd = levels_scale(y.of[1], greys, 0) + offset;
            const Bytes left = interleave_sums(even + levels_scale(u.of[0], tints, 0),
                                               odd + levels_scale(u.of[1], tints, 0));
            const Bytes green = interleave_sums(
                even + (levels_scale(u.of[0], tints, 2) + levels_scale(v.of[0], tints, 3)),
                odd + (levels_scale(u.of[1], tints, 2) + levels_scale(v.of[1], tints, 3)));
            const Bytes right = interleave_sums(even + levels_scale(v.of[0], tints, 1),
                                                odd + levels_scale(v.of[1], tints, 1));

            if (layout == CONVERT_RGB_THREE_BYTES)
                bytes_store3(to, left, green, right);
            else if (layout == CONVERT_RGB_ALPHA_FIRST)
                bytes_store4(to, alpha, left, green, right, is_streamed(streaming, i));
            else
                bytes_store4(to, left, green, right, alpha, is_streamed(streaming, i));
            ADVANCE(to, size * BYTE_LANES);
        }
    }
}

ALWAYS_INLINE void convert_sited(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                                 int32_t n, ConvertSiting siting)
{
    if (matrix->layout == CONVERT_RGB_ALPHA_LAST)
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_ALPHA_LAST);
    else if (matrix->layout == CONVERT_RGB_ALPHA_FIRST)
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_ALPHA_FIRST);
    else
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_THREE_BYTES);
}

static void convert_part_in_c(uint8_t *out, ConvertYuvRow row, const ConvertRgb *matrix,
                              int32_t start, int32_t n)
{
    convert_yuv_row_skip(&row, start);
    convert_to_rgb_c(out + start * convert_rgb_layout_get_size(matrix->layout), &row, matrix, n);
}

void convert_to_rgb_simd(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                         int32_t n)
{
    const ConvertSiting siting = convert_yuv_row_get_siting(row);
    /* The two pixels of a pair share a sample of chroma, and an odd crop begins with the second. */
    const int32_t lead =
        siting == CONVERT_SITING_CENTRED ? (row->quarters & 3) == 1 : (row->quarters & 3) >= 2;
    const int32_t n_paired = (n - lead) & ~1;
    ConvertYuvRow pairs = *row;

    if (n_paired < BYTE_LANES || (siting == CONVERT_SITING_NEAREST && row->lower_quarters > 0))
        return convert_to_rgb_c(out, row, matrix, n);
    if (lead)
        convert_part_in_c(out, *row, matrix, 0, 1);
    if (lead + n_paired < n)
        convert_part_in_c(out, *row, matrix, n - 1, 1);
    convert_yuv_row_skip(&pairs, lead);
    out += lead * convert_rgb_layout_get_size(matrix->layout);
    if (siting == CONVERT_SITING_NEAREST)
        convert_sited(out, &pairs, matrix, n_paired, CONVERT_SITING_NEAREST);
    else if (siting == CONVERT_SITING_COSITED)
        convert_sited(out, &pairs, matrix, n_paired, CONVERT_SITING_COSITED);
    else if (siting == CONVERT_SITING_CENTRED)
        convert_sited(out, &pairs, matrix, n_paired, CONVERT_SITING_CENTRED);
    else
        convert_sited(out, &pairs, matrix, n_paired, CONVERT_SITING_FULL);
}
