/* Between formats that differ only in the order of four bytes. Splitting those into planes would
 * cost more than the work itself. */
#include "dsp_kernels/convert/reorder-simd.h"

void convert_reorder_simd(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertLoop *loop = &params->loop;
    const Reordering reordering = reordering_prepare(params);
    const int32_t x_shift = params->chroma_x_shift;
    const DelcoreRect groups = rect_subsample(tile->rect, x_shift, 0);

    for (int32_t y = groups.y; y < groups.y + groups.height; y++) {
        const uint8_t *in = delcore_view_at(
            tile->views[0], 4 * (groups.x + (loop->dx >> x_shift)),
            convert_find_nearest(&params->fetches[CONVERT_GRID_PIXELS].y, y, params->reverse_rows));
        uint8_t *out = delcore_view_at(tile->views[1], 4 * groups.x, y);
        const Streaming streaming =
            plan_streaming(out, groups.width, 4, INT_LANES, 1, tile->bypass_cache);

        FOR_EACH_BLOCK_AFTER (i, groups.width, INT_LANES, streaming.lead) {
            read_ahead(in + 4 * i, BYTE_LANES);
            bytes_store_output(out + 4 * i, reorder(bytes_load(in + 4 * i), reordering),
                               is_streamed(streaming, i));
        }
    }
}
