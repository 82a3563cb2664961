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

/* For eight ascending offsets that one load covers. */
ALWAYS_INLINE __m256i pick(const uint8_t *in, const int32_t *offsets, int32_t last_load)
{
    const int32_t base = min32(offsets[0], last_load);

    return _mm256_permutevar8x32_epi32(
        load32(in + base),
        _mm256_srli_epi32(_mm256_sub_epi32(load32(offsets), _mm256_set1_epi32(base)), 2));
}

/* @groups is at most CHUNK wide. */
static void reorder_groups(const DelcoreTile *tile, const ConvertFetch *fetch, DelcoreRect groups)
{
    const ConvertParams *params = tile->params;
    const Reordering reordering = find_reordering(params);
    const int32_t first = find_source(&fetch->x, groups.x, params->reverse_columns);
    int32_t offsets[CHUNK];
    bool in_order = true, is_dense = true;

    for (int32_t i = 0; i < groups.width; i++) {
        offsets[i] = 4 * (find_source(&fetch->x, groups.x + i, params->reverse_columns) - first);
        in_order &= offsets[i] == 4 * i;
        is_dense &= i == 0 || offsets[i] == offsets[i - 1] || offsets[i] == offsets[i - 1] + 4;
    }

    const int32_t last_load = offsets[groups.width - 1] - 28;
    const bool bypass_cache = tile->bypass_cache;

    is_dense &= last_load >= 0;
    for (int32_t y = groups.y; y < groups.y + groups.height; y++) {
        const uint8_t *in = delcore_view_at(tile->views[0], 4 * first,
                                            find_source(&fetch->y, y, params->reverse_rows));
        uint8_t *out = delcore_view_at(tile->views[1], 4 * groups.x, y);
        const intptr_t lead = bypass_cache ? count_to_alignment(out, 4, 1) : 0;

        if (in_order)
            FOR_EACH_BLOCK_AFTER (i, groups.width, 8, lead)
                store_output(out + 4 * i, reorder(load32(in + 4 * i), reordering), bypass_cache);
        else if (is_dense)
            FOR_EACH_BLOCK_AFTER (i, groups.width, 8, lead)
                store_output(out + 4 * i, reorder(pick(in, offsets + i, last_load), reordering),
                             bypass_cache);
        else
            FOR_EACH_BLOCK_AFTER (i, groups.width, 8, lead)
                store_output(out + 4 * i, reorder(gather(in, offsets + i), reordering),
                             bypass_cache);
    }
}

static void move_rgb16(const DelcoreTile *tile, const ConvertFetch *fetch, DelcoreRect pixels)
{
    const ConvertParams *params = tile->params;
    const uint8_t *previous = NULL;
    int32_t offsets[CHUNK];

    for (int32_t i = 0; i < pixels.width; i++)
        offsets[i] = 2 * find_source(&fetch->x, pixels.x + i, params->reverse_columns) -
                     tile->views[0]->window.x;
    for (int32_t y = pixels.y; y < pixels.y + pixels.height; y++) {
        const uint8_t *in = delcore_view_at(tile->views[0], tile->views[0]->window.x,
                                            find_source(&fetch->y, y, params->reverse_rows));
        uint8_t *out = delcore_view_at(tile->views[1], 2 * pixels.x, y);

        if (in == previous)
            memcpy(out, out - tile->views[1]->stride, 2 * (size_t)pixels.width);
        else
#pragma GCC unroll 8
            for (intptr_t i = 0; i < pixels.width; i++)
                memcpy(out + 2 * i, in + offsets[i], 2);
        previous = in;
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
        (is_rgb16 ? move_rgb16 : reorder_groups)(
            tile, fetch, (DelcoreRect){groups.x + (int32_t)x, groups.y, chunk, groups.height});
    return true;
}
