/* From one layout to another in one loop, for outputs with chroma in every row. On the way chroma
 * may be halved or doubled, or whole pixels go through the matrix. */
#include "dsp_kernels/convert/colour-simd.h"
#include "dsp_kernels/convert/simd.h"

/* The tile's left edge in one plane. */
typedef struct {
    uint8_t *top;
    intptr_t stride;
    int32_t first_row;
} Column;

/* A copy of what the loop asks on every block, which no store can change. */
typedef struct {
    ConvertSiting siting;
    bool mixes, needs_chroma, keeps_alpha;
    bool source_skips, target_skips; /* their first_byte is 1 */
    bool source_v_first, target_v_first;
    uint8_t alpha;
    intptr_t first, last; /* the crop's edges, in source chroma from the row's start */
    Column ins[3], outs[3];
} Repacking;

typedef struct {
    const uint8_t *in[3];
    const uint8_t *far[2]; /* the chroma row that has a quarter's weight, or a half's */
    bool is_between, is_halfway;
    uint8_t *out[3];
} Row;

/* Subsampled chroma is in @pairs, with U first. */
typedef struct {
    Bytes planes[N_COMPONENTS];
    Bytes pairs;
} Pixels;

/* (2 * middle + a + b + 2) / 4 */
ALWAYS_INLINE Bytes weigh_121(Bytes middle, Bytes a, Bytes b)
{
    return bytes_average(middle, bytes_average_down(a, b));
}

ALWAYS_INLINE Bytes blend_rows(const Row *row, Bytes near, Bytes far)
{
    return row->is_halfway ? bytes_average(near, far) : weigh_121(near, near, far);
}

/* The even bytes of the two, in turn. */
ALWAYS_INLINE Bytes pair_even(Bytes a, Bytes b)
{
    return (Bytes)(bytes_even(a) | (Words)b << 8);
}

ALWAYS_INLINE Bytes pair_odd(Bytes a, Bytes b)
{
    return (Bytes)(bytes_odd(a) | ((Words)b & -256));
}

ALWAYS_INLINE Bytes repeat_pair(uint8_t u, uint8_t v)
{
    return (Bytes)words_splat((int16_t)(u | v << 8));
}

ALWAYS_INLINE Bytes shift_in_from_left(Bytes pairs, Bytes before)
{
    return (Bytes)words_slide((Words)before, (Words)pairs, WORD_LANES - 1);
}

/* The source's chroma sample @i, in every pair. */
ALWAYS_INLINE Bytes load_neighbour(const Repacking *how, const Row *row, intptr_t i,
                                   ConvertLayout from)
{
    i = i < how->first ? how->first : i > how->last ? how->last : i;
    if (from == CONVERT_LAYOUT_FOUR_BYTES) {
        const uint8_t *colours = row->in[0] + 4 * i + how->source_skips;

        return repeat_pair(colours[1], colours[2]);
    }
    if (from == CONVERT_LAYOUT_422) {
        const uint8_t *chroma = row->in[0] + 4 * i + !how->source_skips;

        return repeat_pair(chroma[2 * how->source_v_first], chroma[2 * !how->source_v_first]);
    }
    if (from == CONVERT_LAYOUT_FULL_PAIRS)
        return repeat_pair(row->in[1][2 * i], row->in[1][2 * i + 1]);

    const Bytes near = repeat_pair(row->in[1][i], row->in[2][i]);

    return from == CONVERT_LAYOUT_THREE_PLANES
               ? near
               : blend_rows(row, near, repeat_pair(row->far[0][i], row->far[1][i]));
}

ALWAYS_INLINE Pixels load_pixels(const Repacking *how, const Row *row, intptr_t i,
                                 ConvertLayout from, bool needs_chroma)
{
    const Bytes alpha = bytes_splat(how->alpha), grey = bytes_splat(128);
    Pixels pixels = {{grey, grey, grey, alpha}, grey};

    if (from == CONVERT_LAYOUT_FOUR_BYTES) {
        const BytePlanes bytes = bytes_load4(row->in[0] + 4 * i);

        read_ahead(row->in[0] + 4 * i, 4 * BYTE_LANES);
        pixels = how->source_skips
                     ? (Pixels){{bytes.of[1], bytes.of[2], bytes.of[3], bytes.of[0]}, grey}
                     : (Pixels){{bytes.of[0], bytes.of[1], bytes.of[2], bytes.of[3]}, grey};
        if (!how->keeps_alpha)
            pixels.planes[COMPONENT_ALPHA] = alpha;
        return pixels;
    }
    if (from == CONVERT_LAYOUT_422) {
        const BytePlanes bytes = bytes_load2(row->in[0] + 2 * i);
        const Bytes pairs = how->source_skips ? bytes.of[0] : bytes.of[1];

        read_ahead(row->in[0] + 2 * i, 2 * BYTE_LANES);
        pixels.planes[0] = how->source_skips ? bytes.of[1] : bytes.of[0];
        pixels.pairs = how->source_v_first ? bytes_swap_pairs(pairs) : pairs;
        return pixels;
    }
    pixels.planes[0] = bytes_load(row->in[0] + i);
    read_ahead(row->in[0] + i, BYTE_LANES);
    if (needs_chroma && from == CONVERT_LAYOUT_THREE_PLANES) {
        pixels.planes[1] = bytes_load(row->in[1] + i);
        pixels.planes[2] = bytes_load(row->in[2] + i);
    } else if (needs_chroma && from == CONVERT_LAYOUT_FULL_PAIRS) {
        const BytePlanes chroma = bytes_load2(row->in[1] + 2 * i);

        read_ahead(row->in[1] + 2 * i, 2 * BYTE_LANES);
        pixels.planes[1] = chroma.of[0];
        pixels.planes[2] = chroma.of[1];
    } else if (needs_chroma) {
        const intptr_t half = i >> 1;

        pixels.pairs = bytes_load_pairs(row->in[1] + half, row->in[2] + half);
        if (row->is_between)
            pixels.pairs = blend_rows(row, pixels.pairs,
                                      bytes_load_pairs(row->far[0] + half, row->far[1] + half));
    }
    return pixels;
}

ALWAYS_INLINE void double_chroma(Pixels *pixels, const Repacking *how, const Row *row, intptr_t i,
                                 ConvertLayout from)
{
    const Bytes own = pixels->pairs;
    Bytes even = own, odd = own;

    if (how->siting != CONVERT_SITING_NEAREST) {
        const Words after = (Words)load_neighbour(how, row, (i >> 1) + WORD_LANES, from);
        const Bytes next = (Bytes)words_slide((Words)own, after, 1);

        odd = how->siting == CONVERT_SITING_COSITED ? bytes_average(own, next)
                                                    : weigh_121(own, own, next);
    }
    if (how->siting == CONVERT_SITING_CENTRED)
        even = weigh_121(own, own,
                         shift_in_from_left(own, load_neighbour(how, row, (i >> 1) - 1, from)));
    pixels->planes[1] = pair_even(even, odd);
    pixels->planes[2] = pair_odd(even, odd);
}

ALWAYS_INLINE void halve_chroma(Pixels *pixels, const Repacking *how, const Row *row, intptr_t i,
                                ConvertLayout from)
{
    const Bytes even = pair_even(pixels->planes[1], pixels->planes[2]);
    const Bytes odd = pair_odd(pixels->planes[1], pixels->planes[2]);

    pixels->pairs =
        how->siting == CONVERT_SITING_CENTRED
            ? bytes_average(even, odd)
            : weigh_121(even, odd, shift_in_from_left(odd, load_neighbour(how, row, i - 1, from)));
}

ALWAYS_INLINE void mix(Pixels *pixels, const Factors *matrix, int n_components)
{
    const Bytes a = pixels->planes[0], b = pixels->planes[1], c = pixels->planes[2];

#pragma GCC unroll 3
    for (int k = 0; k < n_components; k++)
        pixels->planes[k] = mix_bytes(a, b, c, matrix[k]);
}

ALWAYS_INLINE void store_pixels(const Pixels *pixels, const Repacking *how, const Row *row,
                                intptr_t i, ConvertLayout to, bool streamed)
{
    const Bytes *planes = pixels->planes;

    if (to == CONVERT_LAYOUT_422) {
        const Bytes pairs = how->target_v_first ? bytes_swap_pairs(pixels->pairs) : pixels->pairs;

        if (how->target_skips)
            bytes_store2(row->out[0] + 2 * i, pairs, planes[0], streamed);
        else
            bytes_store2(row->out[0] + 2 * i, planes[0], pairs, streamed);
    } else if (to == CONVERT_LAYOUT_FOUR_BYTES) {
        if (how->target_skips)
            bytes_store4(row->out[0] + 4 * i, planes[3], planes[0], planes[1], planes[2], streamed);
        else
            bytes_store4(row->out[0] + 4 * i, planes[0], planes[1], planes[2], planes[3], streamed);
    } else {
        bytes_store_output(row->out[0] + i, planes[0], streamed);
        if (to == CONVERT_LAYOUT_THREE_PLANES) {
            bytes_store_output(row->out[1] + i, planes[1], streamed);
            bytes_store_output(row->out[2] + i, planes[2], streamed);
        }
        if (to == CONVERT_LAYOUT_FULL_PAIRS)
            bytes_store2(row->out[1] + 2 * i, planes[1], planes[2], false);
        if (to == CONVERT_LAYOUT_HALF_PLANES)
            bytes_store_pairs(row->out[1] + (i >> 1), row->out[2] + (i >> 1), pixels->pairs);
    }
}

static Column find_column(const Packing *packing, const DelcoreView *views, int32_t pixel)
{
    const DelcoreView *view = &views[packing->plane];

    return (Column){
        delcore_view_at(view, (pixel >> packing->x_shift) * packing->step, view->window.y),
        view->stride, view->window.y};
}

ALWAYS_INLINE uint8_t *column_at(Column column, int32_t row)
{
    return column.top + (row - column.first_row) * column.stride;
}

/* Of M420, which has no plain rows, only the luma is ever read. */
ALWAYS_INLINE Row find_row(const ConvertParams *params, const Column *ins, const Column *outs,
                           int32_t y, ConvertLayout from)
{
    const int32_t source_y = y + params->loop.dy;
    const uint8_t *luma = column_at(ins[0], packing_row(params->loop.from.packings, source_y));
    Row row = {.in = {luma},
               .out = {column_at(outs[0], y), column_at(outs[1], y), column_at(outs[2], y)}};

    if (from == CONVERT_LAYOUT_FOUR_BYTES || from == CONVERT_LAYOUT_422)
        return row;

    const ConvertAxis *down = &convert_get_chroma_fetch(params)->y;
    const int32_t position = convert_position_of(down, y);
    const int32_t quarters = down->n_taps > 1 ? (position >> 6) & 3 : 0;
    const int32_t near = clamp32((position >> 8) + (quarters == 3), down->low, down->high);
    const int32_t far =
        clamp32((position >> 8) + (quarters == 1 || quarters == 2), down->low, down->high);

    row.is_between = near != far;
    row.is_halfway = quarters == 2;
    for (int32_t c = 1; c < 3; c++) {
        row.in[c] = column_at(ins[c], near);
        row.far[c - 1] = column_at(ins[c], far);
    }
    return row;
}

ALWAYS_INLINE void repack(const DelcoreTile *tile, const Repacking *shared, ConvertLayout from,
                          ConvertLayout to)
{
    const Repacking how = *shared;
    const DelcoreRect rect = tile->rect;
    const ConvertParams *params = tile->params;
    const ConvertMix *mixes = params->loop.matrix;
    const Factors matrix[] = {mix_prepare(&mixes[0]), mix_prepare(&mixes[1]),
                              mix_prepare(&mixes[2])};
    const bool is_from_subsampled = convert_layout_is_subsampled(from);
    const bool is_to_subsampled = convert_layout_is_subsampled(to);
    const intptr_t pixel_size = to == CONVERT_LAYOUT_FOUR_BYTES ? 4
                                : to == CONVERT_LAYOUT_422      ? 2
                                                                : 1;

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        const Row row = find_row(params, shared->ins, shared->outs, y, from);
        const bool alike =
            to != CONVERT_LAYOUT_THREE_PLANES || (are_aligned_alike(row.out[0], row.out[1]) &&
                                                  are_aligned_alike(row.out[0], row.out[2]));
        const Streaming streaming = plan_streaming(row.out[0], rect.width, pixel_size, BYTE_LANES,
                                                   2, tile->bypass_cache && alike);

        FOR_EACH_BLOCK_AFTER (i, rect.width, BYTE_LANES, streaming.lead) {
            Pixels pixels =
                load_pixels(&how, &row, i, from, to != CONVERT_LAYOUT_LUMA || how.needs_chroma);

            if (to == CONVERT_LAYOUT_LUMA && how.mixes)
                mix(&pixels, matrix, 1);
            else if (!is_from_subsampled && !is_to_subsampled && how.mixes)
                mix(&pixels, matrix, 3);
            if (is_from_subsampled && !is_to_subsampled && to != CONVERT_LAYOUT_LUMA)
                double_chroma(&pixels, &how, &row, i, from);
            else if (!is_from_subsampled && is_to_subsampled)
                halve_chroma(&pixels, &how, &row, i, from);
            store_pixels(&pixels, &how, &row, i, to, is_streamed(streaming, i));
        }
    }
}

ALWAYS_INLINE void repack_from(const DelcoreTile *tile, const Repacking *how, ConvertLayout from,
                               ConvertLayout to)
{
    if (to == CONVERT_LAYOUT_FOUR_BYTES)
        repack(tile, how, from, CONVERT_LAYOUT_FOUR_BYTES);
    else if (to == CONVERT_LAYOUT_THREE_PLANES)
        repack(tile, how, from, CONVERT_LAYOUT_THREE_PLANES);
    else if (to == CONVERT_LAYOUT_422)
        repack(tile, how, from, CONVERT_LAYOUT_422);
    else if (to == CONVERT_LAYOUT_HALF_PLANES)
        repack(tile, how, from, CONVERT_LAYOUT_HALF_PLANES);
    else if (to == CONVERT_LAYOUT_FULL_PAIRS)
        repack(tile, how, from, CONVERT_LAYOUT_FULL_PAIRS);
    else
        repack(tile, how, from, CONVERT_LAYOUT_LUMA);
}

void convert_repack_simd(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const ConvertAxis *across = &convert_get_chroma_fetch(params)->x;
    const ConvertLayout from = loop->from.layout, to = loop->to.layout;
    const int32_t x = (tile->rect.x + loop->dx) >> convert_layout_is_subsampled(from);
    Repacking how = {
        .siting = loop->siting,
        .mixes = params->has_matrix,
        .needs_chroma = from != CONVERT_LAYOUT_LUMA,
        .keeps_alpha = loop->keeps_alpha,
        .source_skips = loop->from.first_byte,
        .target_skips = loop->to.first_byte,
        .source_v_first = loop->from.v_first,
        .target_v_first = loop->to.v_first,
        .alpha = params->alpha,
        .first = across->low - x,
        .last = across->high - x,
    };

    for (int32_t c = 0; c < 3; c++) {
        how.ins[c] = find_column(&loop->from.packings[c], tile->views[0], tile->rect.x + loop->dx);
        how.outs[c] = find_column(&loop->to.packings[c], tile->views[1], tile->rect.x);
    }
    if (from == CONVERT_LAYOUT_FOUR_BYTES)
        repack_from(tile, &how, CONVERT_LAYOUT_FOUR_BYTES, to);
    else if (from == CONVERT_LAYOUT_422)
        repack_from(tile, &how, CONVERT_LAYOUT_422, to);
    else if (from == CONVERT_LAYOUT_HALF_PLANES)
        repack_from(tile, &how, CONVERT_LAYOUT_HALF_PLANES, to);
    else if (from == CONVERT_LAYOUT_FULL_PAIRS)
        repack_from(tile, &how, CONVERT_LAYOUT_FULL_PAIRS, to);
    else
        repack_from(tile, &how, CONVERT_LAYOUT_THREE_PLANES, to);
}
