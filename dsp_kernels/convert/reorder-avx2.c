/* Conversions that only move whole pixels or groups of four bytes, and the bytes within them.
 * Splitting these into planes would cost more than the work itself. */
#include "dsp_kernels/convert/direct-avx2.h"

#define CHUNK 2048

typedef struct {
    __m256i shuffle, opaque;
} Reordering;

/* The byte of a source group that holds @component, for byte @k of the output's; or -1. */
static int32_t find_byte(const ConvertParams *params, int32_t component, int32_t k)
{
    const bool is_422 = params->targets[0].kind == PACKING_422;
    const ConvertGrid grid = is_422 && component > 0 ? CONVERT_GRID_CHROMA : CONVERT_GRID_PIXELS;
    const Packing *source = params->fetches[grid].sources;

    for (int32_t i = 0; i < source->step; i++)
        if (source->components[i] == component)
            return is_422 && component == 0 ? i + (k & 2) : i;
    return -1;
}

static Reordering find_reordering(const ConvertParams *params)
{
    int8_t shuffle[16], opaque[16];

    for (int32_t i = 0; i < 16; i++) {
        const int32_t byte = find_byte(params, params->targets[0].components[i % 4], i);

        shuffle[i] = (int8_t)(byte < 0 ? -1 : i / 4 * 4 + byte);
        opaque[i] = (int8_t)(byte < 0 ? -1 : 0);
    }
    return (Reordering){load_lanes(shuffle, shuffle), load_lanes(opaque, opaque)};
}

static int32_t find_source(const ConvertAxis *axis, int32_t sample, bool reversed)
{
    return clamp32((int32_t)((axis->origin + (reversed ? -sample : sample) * axis->step) >> 32),
                   axis->low, axis->high);
}

ALWAYS_INLINE __m256i reorder(__m256i groups, Reordering reordering)
{
    return _mm256_or_si256(_mm256_shuffle_epi8(groups, reordering.shuffle), reordering.opaque);
}

/* Where a row's groups come from, in bytes from the first one's. */
typedef struct {
    int32_t first;
    int32_t offsets[CHUNK];
    bool in_order;
    bool
        is_dense; /* each offset is the one before or the next group's, and eight groups are read */
    int32_t last_load; /* the last of those eights */
} Columns;

static void find_columns(Columns *columns, const ConvertParams *params, const ConvertAxis *axis,
                         DelcoreRect groups, int32_t size)
{
    int32_t *offsets = columns->offsets;

    columns->first = size * find_source(axis, groups.x, params->reverse_columns);
    columns->in_order = columns->is_dense = true;
    for (int32_t i = 0; i < groups.width; i++) {
        offsets[i] =
            size * find_source(axis, groups.x + i, params->reverse_columns) - columns->first;
        columns->in_order &= offsets[i] == size * i;
        columns->is_dense &=
            i == 0 || offsets[i] == offsets[i - 1] || offsets[i] == offsets[i - 1] + size;
    }
    columns->last_load = offsets[groups.width - 1] - 7 * size;
    columns->is_dense &= columns->last_load >= 0;
}

/* The offsets of eight dense groups from @i on, from the *@base of a load that covers them. */
ALWAYS_INLINE __m256i find_in_load(const Columns *columns, intptr_t i, intptr_t *base)
{
    *base = min32(columns->offsets[i], columns->last_load);
    return _mm256_sub_epi32(load32(columns->offsets + i), _mm256_set1_epi32((int32_t)*base));
}

ALWAYS_INLINE __m256i pick_groups(const uint8_t *in, const Columns *columns, intptr_t i)
{
    intptr_t base;
    const __m256i places = _mm256_srli_epi32(find_in_load(columns, i, &base), 2);

    return _mm256_permutevar8x32_epi32(load32(in + base), places);
}

ALWAYS_INLINE __m256i pick_rgb16(const uint8_t *in, const Columns *columns, intptr_t i)
{
    intptr_t low, high;
    const __m256i first = find_in_load(columns, i, &low),
                  second = find_in_load(columns, i + 8, &high);
    const __m256i starts = swap_middle_quarters(_mm256_packus_epi32(first, second));

    return _mm256_shuffle_epi8(
        load_lanes(in + low, in + high),
        _mm256_add_epi16(_mm256_mullo_epi16(starts, _mm256_set1_epi16(0x101)),
                         _mm256_set1_epi16(0x100)));
}

ALWAYS_INLINE void move_rgb16(uint8_t *out, const uint8_t *in, const Columns *restrict columns,
                              int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 2, 16, 1, bypass_cache);

    if (columns->is_dense && n >= 16)
        FOR_EACH_BLOCK_AFTER (i, n, 16, streaming.lead)
            store_output(out + 2 * i, pick_rgb16(in, columns, i), is_streamed(streaming, i));
    else
        for (intptr_t i = 0; i < n; i++)
            memcpy(out + 2 * i, in + columns->offsets[i], 2);
}

ALWAYS_INLINE void move_groups(uint8_t *out, const uint8_t *in, const Columns *restrict columns,
                               Reordering reordering, int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 4, 8, 1, bypass_cache);

    if (columns->in_order)
        FOR_EACH_BLOCK_AFTER (i, n, 8, streaming.lead)
            store_output(out + 4 * i, reorder(load32(in + 4 * i), reordering),
                         is_streamed(streaming, i));
    else if (columns->is_dense)
        FOR_EACH_BLOCK_AFTER (i, n, 8, streaming.lead)
            store_output(out + 4 * i, reorder(pick_groups(in, columns, i), reordering),
                         is_streamed(streaming, i));
    else
        FOR_EACH_BLOCK_AFTER (i, n, 8, streaming.lead)
            store_output(out + 4 * i, reorder(gather(in, columns->offsets + i), reordering),
                         is_streamed(streaming, i));
}

/* @groups is at most CHUNK wide. */
static void reorder_groups(const DelcoreTile *tile, const ConvertFetch *fetch, DelcoreRect groups)
{
    const ConvertParams *params = tile->params;
    const Reordering reordering = find_reordering(params);
    const int32_t size = params->targets[0].step;
    Columns columns;

    find_columns(&columns, params, &fetch->x, groups, size);
    for (int32_t y = groups.y; y < groups.y + groups.height; y++) {
        const uint8_t *in = delcore_view_at(tile->views[0], columns.first,
                                            find_source(&fetch->y, y, params->reverse_rows));
        uint8_t *out = delcore_view_at(tile->views[1], size * groups.x, y);

        if (size == 2)
            move_rgb16(out, in, &columns, groups.width, tile->bypass_cache);
        else
            move_groups(out, in, &columns, reordering, groups.width, tile->bypass_cache);
    }
}

/* A 4:2:2 group holds two pixels, which must stay together and in order. */
static bool keeps_pairs(const ConvertParams *params, DelcoreRect rect)
{
    const ConvertAxis *luma = &params->fetches[CONVERT_GRID_PIXELS].x;
    const ConvertAxis *chroma = &params->fetches[CONVERT_GRID_CHROMA].x;
    const int32_t first = find_source(luma, rect.x, false);

    return !params->is_scaled && !params->reverse_columns && first + rect.width <= luma->high + 1 &&
           first == 2 * find_source(chroma, rect.x / 2, false);
}

bool convert_by_reordering_avx2(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const Packing *target = params->targets;
    const bool is_422 = target->kind == PACKING_422;
    const ConvertFetch *fetch =
        &params->fetches[is_422 ? CONVERT_GRID_CHROMA : CONVERT_GRID_PIXELS];
    const DelcoreRect groups = rect_subsample(tile->rect, target->x_shift, 0);
    const bool is_rgb16 = target->kind == PACKING_RGB16;

    if (params->has_matrix || (target->step != 4 && !is_rgb16) || fetch->n_sources != 1 ||
        fetch->sources[0].step != target->step || fetch->sources[0].kind != target->kind ||
        fetch->x.n_taps != 1 || fetch->y.n_taps != 1 || groups.width < 8 ||
        (is_422 && !keeps_pairs(params, tile->rect)))
        return false;

    const int32_t chunk = min32(groups.width, CHUNK);

    FOR_EACH_BLOCK (x, groups.width, chunk)
        reorder_groups(tile, fetch,
                       (DelcoreRect){groups.x + (int32_t)x, groups.y, chunk, groups.height});
    return true;
}
