/* From A420 to packed RGBA: the loop for I420 makes a piece of a row in the first cache, and alpha
 * joins it on the way out. */
#include "dsp_kernels/convert/simd.h"
#include "dsp_kernels/simd/simd.h"

#define PIECE 2048

ALWAYS_INLINE void add_alpha(uint8_t *out, const uint8_t *colours, const uint8_t *alpha, intptr_t n,
                             bool alpha_first, bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 4, WORD_LANES, 1, bypass_cache);
    const Words none = words_splat(0);
    const Bytes kept = (Bytes)ints_splat(alpha_first ? ~255 : 0xFFFFFF);

    FOR_EACH_BLOCK_AFTER (i, n, WORD_LANES, streaming.lead) {
        const Words own = words_load_bytes(alpha + i);
        const WideBytes placed =
            alpha_first ? words_interleave(own, none) : words_interleave(none, own << 8);

#pragma GCC unroll 2
        for (intptr_t k = 0; k < 2; k++)
            bytes_store_output(out + 4 * i + k * BYTE_LANES,
                               (bytes_load(colours + 4 * i + k * BYTE_LANES) & kept) |
                                   (Bytes)placed.of[k],
                               is_streamed(streaming, i));
    }
}

void convert_to_rgba_simd(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const DelcoreRect rect = tile->rect;
    const int32_t width = min32(rect.width, PIECE);
    uint8_t colours[4 * PIECE] __attribute__((aligned(CACHE_LINE)));
    DelcoreTile piece = *tile;

    piece.bypass_cache = false;
    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (int32_t done = 0; done < rect.width; done += width) {
            const int32_t x = rect.x + min32(done, rect.width - width);
            const uint8_t *alpha =
                delcore_view_at(tile->views[1], x + params->loop.dx, y + params->loop.dy);
            uint8_t *out = delcore_view_at(tile->views[params->output_port], 4 * x, y);

            piece.rect = (DelcoreRect){x, y, width, 1};
            piece.views[1][0] = (DelcoreView){colours, 0, {4 * x, y, 4 * width, 1}};
            convert_cropped_to_rgb_simd(&piece);
            if (params->rgb.layout == CONVERT_RGB_ALPHA_FIRST)
                add_alpha(out, colours, alpha, width, true, tile->bypass_cache);
            else
                add_alpha(out, colours, alpha, width, false, tile->bypass_cache);
        }
    }
}
