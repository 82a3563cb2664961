/* From luma and subsampled chroma to packed RGB, in one loop. */
#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"

/* Chroma is centred on 128 whatever form levels have, so that the colours share one offset. */
#define CENTRE ((int16_t)(128 * LEVEL_ONE))
#define QUARTER_CENTRE ((int16_t)(32 * LEVEL_ONE))

/* Where a row's chroma is read. */
typedef enum {
    FROM_STAGES, /* two planes, which have samples beyond the picture's edges */
    FROM_PLANES, /* the source's */
    FROM_PAIRS,
} Origin;

/* The source's first and last samples of chroma, counted as a row's are. */
typedef struct {
    intptr_t first, last;
    bool swapped; /* the pairs begin with the second component */
} Edges;

/* One component of chroma. */
typedef struct {
    const uint8_t *upper, *lower;
    bool is_odd; /* of pairs */
    Weights weights;
    Words before; /* the latest samples that were loaded, as load_quarters gives them */
} Upsampler;

/* A quarter of their centred levels, so that four add up to a whole. */
ALWAYS_INLINE Words load_quarters(const Upsampler *chroma, intptr_t i, Origin origin)
{
    return (origin == FROM_PAIRS
                ? words_load_weighted_pairs(chroma->upper + 2 * i, chroma->lower + 2 * i,
                                            chroma->weights)
                : words_load_weighted(chroma->upper + i, chroma->lower + i, chroma->weights)) -
           QUARTER_CENTRE;
}

ALWAYS_INLINE Words take_quarters(Upsampler *chroma, Origin origin)
{
    const Words quarters = load_quarters(chroma, 0, origin);

    ADVANCE(chroma->upper, origin == FROM_PAIRS ? BYTE_LANES : WORD_LANES);
    ADVANCE(chroma->lower, origin == FROM_PAIRS ? BYTE_LANES : WORD_LANES);
    return quarters;
}

ALWAYS_INLINE Words load_nearest(const Upsampler *chroma, Origin origin)
{
    if (origin != FROM_PAIRS)
        return levels_load(chroma->upper);

    const WideBytes both = levels_load_even_and_odd(chroma->upper);

    return chroma->is_odd ? both.of[1] : both.of[0];
}

/* From the pair of pixels @i on. When interpolating, a block loads the samples that follow its own
 * and has the earlier ones from the block before, so each is loaded once. */
ALWAYS_INLINE Upsampler start_upsampling(const ConvertYuvRow *row, int component, intptr_t i,
                                         ConvertSiting siting, Origin origin, Edges edges)
{
    const intptr_t first = (row->quarters >> 2) + (siting == CONVERT_SITING_FULL ? 2 * i : i);
    const intptr_t n_known =
        siting == CONVERT_SITING_CENTRED ? 2 : siting == CONVERT_SITING_COSITED;
    const intptr_t start = (first + n_known) * (origin == FROM_PAIRS ? 2 : 1);
    const int32_t lower = LEVEL_ONE / 16 * row->lower_quarters, upper = LEVEL_ONE / 4 - lower;
    Upsampler chroma = {
        row->upper[component] + start, row->lower[component] + start, component != edges.swapped,
        origin == FROM_PAIRS ? weights_prepare_for_pairs(upper, lower, component != edges.swapped)
                             : weights_prepare(upper, lower),
        words_splat(0)};

    if (n_known == 0)
        return chroma;

    const bool is_past_edge = origin != FROM_STAGES && first < edges.first;
    const Words known = load_quarters(&chroma, is_past_edge - n_known, origin);

    if (is_past_edge)
        chroma.before = words_splat(known[0]);
    else
        chroma.before = n_known == 1 ? words_slide(known, known, 1) : words_slide(known, known, 2);
    return chroma;
}

/* For the next block's even pixels, and its odd. */
ALWAYS_INLINE WideBytes upsample(Upsampler *chroma, ConvertSiting siting, Origin origin,
                                 bool is_at_edge)
{
    if (siting == CONVERT_SITING_NEAREST) {
        const Words own = load_nearest(chroma, origin) - (int16_t)(CENTRE + LEVEL_ZERO);

        ADVANCE(chroma->upper, origin == FROM_PAIRS ? BYTE_LANES : WORD_LANES);
        return (WideBytes){{own, own}};
    }
    if (siting == CONVERT_SITING_FULL) {
        const Words first = take_quarters(chroma, origin);

        return words_deinterleave(first * 4, take_quarters(chroma, origin) * 4);
    }

    const Words before = chroma->before;

    if (__builtin_expect(is_at_edge, false)) {
        const Words last = load_quarters(chroma, -1, origin);

        chroma->before = words_slide(last, words_splat(last[WORD_LANES - 1]), 1);
    } else {
        chroma->before = take_quarters(chroma, origin);
    }

    const Words next = chroma->before, own = words_slide(before, next, WORD_LANES - 1);

    if (siting == CONVERT_SITING_COSITED)
        return (WideBytes){{own * 4, (own + next) * 2}};

    const Words thrice = own * 3;

    return (WideBytes){{thrice + words_slide(before, next, WORD_LANES - 2), thrice + next}};
}

/* The ends of a row go through the cache, and the streamed stores behind them would wait while
 * their lines are read. So this asks for those of the row @distance bytes on. */
ALWAYS_INLINE void read_unstreamed_ahead(const uint8_t *out, Streaming streaming, intptr_t n,
                                         intptr_t size, intptr_t distance)
{
    for (intptr_t at = (intptr_t)streaming.start * size; at > 0; at -= CACHE_LINE)
        prefetch(out, distance + at - 1);
    for (intptr_t at = (intptr_t)(streaming.start + streaming.count) * size; at < n * size;
         at += CACHE_LINE)
        prefetch(out, distance + at);
}

ALWAYS_INLINE void convert_pairs(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                                 int32_t n, ConvertSiting siting, ConvertRgbLayout layout,
                                 Origin origin, Edges edges)
{
    const int size = convert_rgb_layout_get_size(layout);
    const Streaming streaming =
        plan_streaming(out, n, size, BYTE_LANES, 2, row->bypass_cache && size == 4);
    const Factors chroma_factors =
        factors_prepare(matrix->outer[0], matrix->outer[1], matrix->green[0], matrix->green[1]);
    const Factors greys = factors_prepare(matrix->luma, 0, 0, 0);
    const Words offset = words_splat((int16_t)(matrix->offset + correction_for(matrix->luma)));
    const Bytes alpha = bytes_splat(matrix->alpha);

    if (streaming.count > 0)
        read_unstreamed_ahead(out, streaming, n, size, 4 * (intptr_t)row->out_stride);
    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        Upsampler a = start_upsampling(row, 0, run.start / 2, siting, origin, edges);
        Upsampler b = start_upsampling(row, 1, run.start / 2, siting, origin, edges);
        const uint8_t *luma = row->luma + run.start;
        uint8_t *to = out + size * run.start;

        if (origin == FROM_PAIRS) {
            b.upper = a.upper;
            b.lower = a.lower;
        }
        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
            const bool is_at_edge = origin != FROM_STAGES && i + BYTE_LANES > 2 * edges.last;
            const WideBytes u = upsample(&a, siting, origin, is_at_edge);
            const WideBytes v = upsample(&b, siting, origin, is_at_edge);
            const WideBytes y = levels_load_even_and_odd(luma);

            ADVANCE(luma, BYTE_LANES);
            read_ahead(luma, BYTE_LANES);

            const Words even = levels_scale(y.of[0], greys, 0) + offset;
            const Words odd = levels_scale(y.of[1], greys, 0) + offset;
            const Bytes left = interleave_sums(even + levels_scale(u.of[0], chroma_factors, 0),
                                               odd + levels_scale(u.of[1], chroma_factors, 0));
            const Bytes green = interleave_sums(even + (levels_scale(u.of[0], chroma_factors, 2) +
                                                        levels_scale(v.of[0], chroma_factors, 3)),
                                                odd + (levels_scale(u.of[1], chroma_factors, 2) +
                                                       levels_scale(v.of[1], chroma_factors, 3)));
            const Bytes right = interleave_sums(even + levels_scale(v.of[0], chroma_factors, 1),
                                                odd + levels_scale(v.of[1], chroma_factors, 1));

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
                                 int32_t n, ConvertSiting siting, Origin origin, Edges edges)
{
    if (matrix->layout == CONVERT_RGB_ALPHA_LAST)
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_ALPHA_LAST, origin, edges);
    else if (matrix->layout == CONVERT_RGB_ALPHA_FIRST)
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_ALPHA_FIRST, origin, edges);
    else
        convert_pairs(out, row, matrix, n, siting, CONVERT_RGB_THREE_BYTES, origin, edges);
}

/* @row begins with the first pixel of a pair, and @n is even. */
ALWAYS_INLINE void convert_row(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix,
                               int32_t n, Origin origin, Edges edges)
{
    const ConvertSiting siting = convert_yuv_row_get_siting(row);

    if (siting == CONVERT_SITING_NEAREST)
        convert_sited(out, row, matrix, n, CONVERT_SITING_NEAREST, origin, edges);
    else if (siting == CONVERT_SITING_COSITED)
        convert_sited(out, row, matrix, n, CONVERT_SITING_COSITED, origin, edges);
    else if (siting == CONVERT_SITING_CENTRED || origin != FROM_STAGES)
        convert_sited(out, row, matrix, n, CONVERT_SITING_CENTRED, origin, edges);
    else
        convert_sited(out, row, matrix, n, CONVERT_SITING_FULL, origin, edges);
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
    ConvertYuvRow after_lead;

    if (n_paired < BYTE_LANES || (siting == CONVERT_SITING_NEAREST && row->lower_quarters > 0))
        return convert_to_rgb_c(out, row, matrix, n);
    if (lead + n_paired < n)
        convert_part_in_c(out, *row, matrix, n - 1, 1);
    if (lead) {
        convert_to_rgb_c(out, row, matrix, 1);
        after_lead = *row;
        convert_yuv_row_skip(&after_lead, 1);
        row = &after_lead;
    }
    convert_row(out + lead * convert_rgb_layout_get_size(matrix->layout), row, matrix, n_paired,
                FROM_STAGES, (Edges){0});
}

void convert_cropped_to_rgb_simd(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const ConvertFetch *chroma = &params->fetches[CONVERT_GRID_UPSAMPLING];
    const DelcoreRect rect = tile->rect;
    const int32_t x = (rect.x + loop->dx) / 2, dy = convert_position_of(&chroma->y, 0) >> 8;
    const Edges edges = {chroma->x.low - x, chroma->x.high - x,
                         loop->from.v_first != params->v_first};
    ConvertYuvRow row = {.quarters = loop->siting == CONVERT_SITING_CENTRED ? -1 : 0,
                         .step = 2,
                         .interpolates = loop->siting != CONVERT_SITING_NEAREST,
                         .bypass_cache = tile->bypass_cache,
                         .out_stride = tile->views[1][0].stride};

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        const int32_t quarters = convert_quarters_at(&params->upsampling_y, y);
        const int32_t upper = clamp32(dy + (quarters >> 2), chroma->y.low, chroma->y.high);
        const int32_t lower = clamp32(dy + ((quarters + 3) >> 2), chroma->y.low, chroma->y.high);
        uint8_t *out = packing_address(params->targets, tile->views[1], rect.x, y);

        row.luma = packing_address(loop->from.packings, tile->views[0], 2 * x, y + loop->dy);
        row.lower_quarters = quarters & 3;
        for (int32_t k = 0; k < 2; k++) {
            const Packing *source = &loop->from.packings[1 + (k ^ params->v_first)];

            row.upper[k] = packing_address(source, tile->views[0], x, upper);
            row.lower[k] = packing_address(source, tile->views[0], x, lower);
        }
        if (loop->from.layout == CONVERT_LAYOUT_HALF_PAIRS)
            convert_row(out, &row, &params->rgb, rect.width, FROM_PAIRS, edges);
        else
            convert_row(out, &row, &params->rgb, rect.width, FROM_PLANES, edges);
    }
}
