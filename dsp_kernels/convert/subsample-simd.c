/* Loops from packed pixels to luma and subsampled chroma: a camera's frame for an encoder. */
#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"

/* The one or two rows of pixels that share a row of the output's chroma. */
typedef struct {
    const uint8_t *in[2];
    uint8_t *luma[2];
    uint8_t *chroma[2]; /* the first alone if they lie in pairs */
    Streaming streaming;
    intptr_t ahead; /* to the next pair of input rows */
} RowPair;

ALWAYS_INLINE RowPair find_row_pair(const DelcoreTile *tile, int32_t y)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const Packing *source = loop->from.packings, *targets = loop->to.packings;
    const int32_t x = tile->rect.x;
    RowPair pair;

#pragma GCC unroll 2
    for (int32_t k = 0; k < 2; k++) {
        const int32_t row = y + (k & params->chroma_y_shift);

        pair.in[k] = packing_address(source, tile->views[0], (x + loop->dx) >> source->x_shift,
                                     row + loop->dy);
        pair.luma[k] = packing_address(targets, tile->views[1], x, row);
        pair.chroma[k] =
            packing_address(&targets[1 + k], tile->views[1], x / 2, y >> params->chroma_y_shift);
    }

    const bool alike = are_aligned_alike(pair.luma[0], pair.luma[1]) &&
                       (loop->to.layout == CONVERT_LAYOUT_HALF_PLANES ||
                        are_aligned_alike(pair.luma[0], pair.chroma[0]));

    pair.ahead = (intptr_t)tile->views[0][0].stride << params->chroma_y_shift;
    pair.streaming = plan_streaming(pair.luma[0], tile->rect.width, 1, BYTE_LANES, BYTE_LANES,
                                    tile->bypass_cache && alike);
    return pair;
}

ALWAYS_INLINE RowPair skip_pixels(RowPair pair, intptr_t n, int size, bool in_pairs)
{
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        pair.in[k] += size * n;
        pair.luma[k] += n;
        pair.chroma[k] += in_pairs ? n : n / 2;
    }
    return pair;
}

ALWAYS_INLINE void put_luma(RowPair *pair, int row, Bytes luma, bool streamed)
{
    bytes_store_output(pair->luma[row], luma, streamed);
    ADVANCE(pair->luma[row], BYTE_LANES);
}

ALWAYS_INLINE void put_chroma(RowPair *pair, Bytes chroma, bool in_pairs, bool streamed)
{
    if (in_pairs) {
        bytes_store_output(pair->chroma[0], chroma, streamed);
        ADVANCE(pair->chroma[0], BYTE_LANES);
    } else {
        bytes_store_pairs(pair->chroma[0], pair->chroma[1], chroma);
        ADVANCE(pair->chroma[0], WORD_LANES);
        ADVANCE(pair->chroma[1], WORD_LANES);
    }
}

ALWAYS_INLINE BytePlanes take_pixels(RowPair *pair, int row, int size)
{
    const BytePlanes bytes =
        size == 4 ? bytes_take4(&pair->in[row], row) : bytes_load2(pair->in[row]);

    if (size == 2)
        ADVANCE(pair->in[row], size * BYTE_LANES);
    read_ahead(pair->in[row], size * BYTE_LANES);
#pragma GCC unroll 2
    for (int line = 0; line < size * BYTE_LANES; line += CACHE_LINE)
        read_rows_ahead(pair->in[row], pair->ahead + line);
    return bytes;
}

/* The levels of one colour on the chroma's grid. *@odd_before ends with the sum of the column on
 * the left. */
ALWAYS_INLINE Words downsample(Bytes upper, Bytes lower, Words *odd_before, bool cosited)
{
    if (!cosited)
        return words_add_byte_pairs(bytes_add_pairs(upper), lower) * (LEVEL_ONE / 4) + LEVEL_ZERO;

    const WideBytes columns = bytes_add_even_and_odd(upper, lower);
    const Words left = words_slide(*odd_before, columns.of[1], WORD_LANES - 1);

    *odd_before = columns.of[1];
    return words_add_product((left + columns.of[1]) * (LEVEL_ONE / 8) + LEVEL_ZERO, columns.of[0],
                             factors_prepare(LEVEL_ONE / 4, 0, 0, 0), 0);
}

ALWAYS_INLINE BytePlanes make_luma(RowPair *pair, int row, Factors mix, int skip, bool streamed)
{
    const BytePlanes bytes = take_pixels(pair, row, 4);
    const BytePlanes colours = {{bytes.of[skip], bytes.of[skip + 1], bytes.of[skip + 2]}};

    put_luma(pair, row, mix_bytes(colours.of[0], colours.of[1], colours.of[2], mix), streamed);
    return colours;
}

ALWAYS_INLINE void subsample_rgb(const DelcoreTile *tile, int skip, bool cosited, bool in_pairs)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const DelcoreRect rect = tile->rect;
    const bool at_left_edge = rect.x + loop->dx == params->fetches[CONVERT_GRID_PIXELS].x.low;
    const Factors luma = mix_prepare(&loop->matrix[0]);
    const Factors first = mix_prepare(&loop->matrix[1 + loop->to.v_first]);
    const Factors second = mix_prepare(&loop->matrix[2 - loop->to.v_first]);

    for (int32_t y = rect.y; y < rect.y + rect.height; y += 1 << params->chroma_y_shift) {
        const RowPair pair = find_row_pair(tile, y);

        FOR_EACH_RUN (run, rect.width, BYTE_LANES, pair.streaming.lead) {
            const intptr_t left = 4 * (run.start == 0 && at_left_edge ? 0 : run.start - 1) + skip;
            RowPair at = skip_pixels(pair, run.start, 4, in_pairs);
            Words before[3];

#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                before[c] = words_splat(
                    (int16_t)(cosited ? pair.in[0][left + c] + pair.in[1][left + c] : 0));
#ifdef __aarch64__
                /* With registers for two blocks at a time, what they carry on is not copied. */
#pragma GCC unroll 2
#endif
            FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
                const bool streamed = is_streamed(pair.streaming, i);
                const BytePlanes upper = make_luma(&at, 0, luma, skip, streamed);
                const BytePlanes lower = make_luma(&at, 1, luma, skip, streamed);
                const Words a = downsample(upper.of[0], lower.of[0], &before[0], cosited);
                const Words b = downsample(upper.of[1], lower.of[1], &before[1], cosited);
                const Words c = downsample(upper.of[2], lower.of[2], &before[2], cosited);

                put_chroma(&at,
                           interleave_sums(mix_levels(a, b, c, first), mix_levels(a, b, c, second)),
                           in_pairs, streamed);
            }
        }
    }
}

ALWAYS_INLINE void subsample_rgb_from(const DelcoreTile *tile, const ConvertLoop *loop, int skip)
{
    const bool in_pairs = loop->to.layout == CONVERT_LAYOUT_HALF_PAIRS;

    if (loop->siting == CONVERT_SITING_COSITED && in_pairs)
        subsample_rgb(tile, skip, true, true);
    else if (loop->siting == CONVERT_SITING_COSITED)
        subsample_rgb(tile, skip, true, false);
    else if (in_pairs)
        subsample_rgb(tile, skip, false, true);
    else
        subsample_rgb(tile, skip, false, false);
}

void convert_subsample_rgb_simd(const DelcoreTile *tile)
{
    const ConvertLoop *loop = &((const ConvertParams *)tile->params)->loop;

    if (loop->from.first_byte)
        subsample_rgb_from(tile, loop, 1);
    else
        subsample_rgb_from(tile, loop, 0);
}

ALWAYS_INLINE void subsample_422(const DelcoreTile *tile, int luma_byte, bool in_pairs, bool swaps)
{
    const ConvertParams *params = tile->params;
    const DelcoreRect rect = tile->rect;

    for (int32_t y = rect.y; y < rect.y + rect.height; y += 1 << params->chroma_y_shift) {
        const RowPair pair = find_row_pair(tile, y);

        FOR_EACH_RUN (run, rect.width, BYTE_LANES, pair.streaming.lead) {
            RowPair at = skip_pixels(pair, run.start, 2, in_pairs);

            FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
                const bool streamed = is_streamed(pair.streaming, i);
                const BytePlanes upper = take_pixels(&at, 0, 2), lower = take_pixels(&at, 1, 2);
                const Bytes mean = bytes_average(upper.of[1 - luma_byte], lower.of[1 - luma_byte]);

                put_luma(&at, 0, upper.of[luma_byte], streamed);
                put_luma(&at, 1, lower.of[luma_byte], streamed);
                put_chroma(&at, swaps ? bytes_swap_pairs(mean) : mean, in_pairs, streamed);
            }
        }
    }
}

ALWAYS_INLINE void subsample_422_from(const DelcoreTile *tile, const ConvertLoop *loop,
                                      int luma_byte)
{
    const bool swaps = loop->from.v_first != loop->to.v_first;

    if (loop->to.layout == CONVERT_LAYOUT_HALF_PLANES)
        subsample_422(tile, luma_byte, false, swaps);
    else if (swaps)
        subsample_422(tile, luma_byte, true, true);
    else
        subsample_422(tile, luma_byte, true, false);
}

void convert_subsample_422_simd(const DelcoreTile *tile)
{
    const ConvertLoop *loop = &((const ConvertParams *)tile->params)->loop;

    if (loop->from.first_byte)
        subsample_422_from(tile, loop, 1);
    else
        subsample_422_from(tile, loop, 0);
}
