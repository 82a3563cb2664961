/* Mirrors pixels of four bytes, or scales them by the nearest, without taking them apart. The order
 * of the bytes may change. */
#include "dsp_kernels/convert/gather-avx2.h"
#include "dsp_kernels/convert/reorder-simd.h"

#define CHUNK 2048

/* Where a row's groups come from, in bytes from the first one's. */
typedef struct {
    int32_t first;
    int32_t offsets[CHUNK];
    bool
        is_dense; /* each offset is the one before or the next group's, and eight groups are read */
    int32_t last_load; /* the last of those eights */
} Columns;

static void find_columns(Columns *columns, const ConvertParams *params, const ConvertAxis *axis,
                         DelcoreRect groups)
{
    const int32_t size = 4;
    int32_t *offsets = columns->offsets;

    columns->first = size * convert_find_nearest(axis, groups.x, params->reverse_columns);
    columns->is_dense = true;
    for (int32_t i = 0; i < groups.width; i++) {
        offsets[i] = size * convert_find_nearest(axis, groups.x + i, params->reverse_columns) -
                     columns->first;
        columns->is_dense &=
            i == 0 || offsets[i] == offsets[i - 1] || offsets[i] == offsets[i - 1] + size;
    }
    columns->last_load = offsets[groups.width - 1] - 7 * size;
    columns->is_dense &= columns->last_load >= 0;
}

/* Eight dense groups from @i on, out of one load that covers them. */
ALWAYS_INLINE __m256i pick_groups(const uint8_t *in, const Columns *columns, intptr_t i)
{
    const int32_t base = min32(columns->offsets[i], columns->last_load);
    const __m256i places = _mm256_srli_epi32(
        _mm256_sub_epi32(load32(columns->offsets + i), _mm256_set1_epi32(base)), 2);

    return _mm256_permutevar8x32_epi32(load32(in + base), places);
}

ALWAYS_INLINE void move_groups(uint8_t *out, const uint8_t *in, const Columns *restrict columns,
                               Reordering reordering, int32_t n, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 4, 8, 1, bypass_cache);
    const bool is_dense = columns->is_dense;

    FOR_EACH_BLOCK_AFTER (i, n, 8, streaming.lead) {
        const __m256i groups =
            is_dense ? pick_groups(in, columns, i) : gather(in, columns->offsets + i);

        bytes_store_output(out + 4 * i, reorder((Bytes)groups, reordering),
                           is_streamed(streaming, i));
    }
}

/* @groups is at most CHUNK wide. */
static void reorder_groups(const DelcoreTile *tile, const ConvertFetch *fetch, DelcoreRect groups)
{
    const ConvertParams *params = tile->params;
    const Reordering reordering = reordering_prepare(params);
    Columns columns;

    find_columns(&columns, params, &fetch->x, groups);
    for (int32_t y = groups.y; y < groups.y + groups.height; y++) {
        const uint8_t *in =
            delcore_view_at(tile->views[0], columns.first,
                            convert_find_nearest(&fetch->y, y, params->reverse_rows));
        uint8_t *out = delcore_view_at(tile->views[1], 4 * groups.x, y);

        move_groups(out, in, &columns, reordering, groups.width, tile->bypass_cache);
    }
}

void convert_pick_avx2(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const DelcoreRect rect = tile->rect;
    const int32_t chunk = min32(rect.width, CHUNK);

    for (int32_t x = 0; x < rect.width; x += chunk)
        reorder_groups(
            tile, &params->fetches[CONVERT_GRID_PIXELS],
            (DelcoreRect){rect.x + min32(x, rect.width - chunk), rect.y, chunk, rect.height});
}
