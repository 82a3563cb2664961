/* From luma and subsampled chroma to packed RGB, in one loop. */
#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"

/* Chroma is centred on 128 whatever form levels have, so that the colours share one offset. */
#define CENTRE ((int16_t)(128 * LEVEL_ONE))

/* One component of chroma. */
typedef struct {
    const uint8_t *upper, *lower;
    Words before; /* the latest samples that were loaded */
} Upsampler;

/* A quarter of their levels, so that four add up to a whole. */
ALWAYS_INLINE Words load_quarters(const Upsampler *chroma, intptr_t i, Weights weights)
{
    return words_load_weighted(chroma->upper + i, chroma->lower + i, weights);
}

/* A block loads the samples that follow its own, and takes the earlier ones from the block before.
 * So each byte is loaded once. */
ALWAYS_INLINE void start_run(Upsampler *chroma, intptr_t i, Weights weights, ConvertSiting siting)
{
    if (siting == CONVERT_SITING_COSITED) {
        const Words first = load_quarters(chroma, i, weights);

        chroma->before = words_slide(first, first, 1);
    } else if (siting == CONVERT_SITING_CENTRED) {
        const Words first = load_quarters(chroma, i - 1, weights);

        chroma->before = words_slide(first, first, 2);
    }
}

/* For the even pixels and the odd, from the pair @i on. */
ALWAYS_INLINE WideBytes upsample(Upsampler *chroma, intptr_t i, Weights weights,
                                 ConvertSiting siting)
{
    if (siting == CONVERT_SITING_NEAREST) {
        const Words own = words_load_bytes(chroma->upper + i) * (int16_t)LEVEL_ONE - CENTRE;

        return (WideBytes){{own, own}};
    }
    if (siting == CONVERT_SITING_FULL)
        return words_deinterleave(load_quarters(chroma, 2 * i, weights) * 4 - CENTRE,
                                  load_quarters(chroma, 2 * i + WORD_LANES, weights) * 4 - CENTRE);

    const Words next = load_quarters(chroma, i + 1, weights), before = chroma->before;
    const Words own = words_slide(before, next, WORD_LANES - 1);

    chroma->before = next;
    if (siting == CONVERT_SITING_COSITED) {
        const Words twice = own + own - CENTRE;

        return (WideBytes){{twice + own + own, twice + next + next}};
    }

    const Words thrice = own * 3 - CENTRE;

    return (WideBytes){{thrice + words_slide(before, next, WORD_LANES - 2), thrice + next}};
}

ALWAYS_INLINE void convert_pairs(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                                 int32_t n, ConvertSiting siting, ConvertRgbLayout layout)
{
    const int size = convert_rgb_layout_get_size(layout);
    const intptr_t first = (row->quarters + (siting == CONVERT_SITING_CENTRED)) >> 2;
    const Streaming streaming =
        plan_streaming(out, n, size, BYTE_LANES, 2, row->bypass_cache && size == 4);
    const Weights weights = weights_prepare(LEVEL_ONE / 16 * (4 - row->lower_quarters),
                                            LEVEL_ONE / 16 * row->lower_quarters);
    const Factors tints =
        factors_prepare(matrix->outer[0], matrix->outer[1], matrix->green[0], matrix->green[1]);
    const Factors greys = factors_prepare(matrix->luma, 0, 0, 0);
    const Words offset = words_splat((int16_t)(matrix->offset + correction_for(matrix->luma)));
    const Bytes alpha = bytes_splat(matrix->alpha);
    const uint8_t *luma = row->luma;
    Upsampler a = {row->upper[0] + first, row->lower[0] + first, offset};
    Upsampler b = {row->upper[1] + first, row->lower[1] + first, offset};

    FOR_EACH_RUN (run, n / 2, WORD_LANES, streaming.lead / 2) {
        start_run(&a, run.start, weights, siting);
        start_run(&b, run.start, weights, siting);
        FOR_EACH_BLOCK_OF (i, run, WORD_LANES) {
            const WideBytes y = levels_load_even_and_odd(luma + 2 * i);
            const WideBytes u = upsample(&a, i, weights, siting);
            const WideBytes v = upsample(&b, i, weights, siting);
            const Words even = levels_scale(y.of[0], greys, 0) + offset;
            const Words odd = levels_scale(y.of[1], greys, 0) + offset;
            const Bytes left = interleave_sums(even + levels_scale(u.of[0], tints, 0),
                                               odd + levels_scale(u.of[1], tints, 0));
            const Bytes green = interleave_sums(
                even + (levels_scale(u.of[0], tints, 2) + levels_scale(v.of[0], tints, 3)),
                odd + (levels_scale(u.of[1], tints, 2) + levels_scale(v.of[1], tints, 3)));
            const Bytes right = interleave_sums(even + levels_scale(v.of[0], tints, 1),
                                                odd + levels_scale(v.of[1], tints, 1));
            uint8_t *to = out + 2 * size * i;

            read_ahead(luma + 2 * i, BYTE_LANES);
            if (layout == CONVERT_RGB_THREE_BYTES)
                bytes_store3(to, left, green, right);
            else if (layout == CONVERT_RGB_ALPHA_FIRST)
                bytes_store4(to, alpha, left, green, right, is_streamed(streaming, 2 * i));
            else
                bytes_store4(to, left, green, right, alpha, is_streamed(streaming, 2 * i));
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
