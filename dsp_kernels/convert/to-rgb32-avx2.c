/* From subsampled YUV to four bytes of RGB, in one loop. */
#include "dsp_kernels/convert/direct-avx2.h"
#include "dsp_kernels/convert/strip.h"

ALWAYS_INLINE __m256i repeat_first(__m256i samples)
{
    return shift_in_from_left(samples, _mm256_slli_si256(samples, 14));
}

ALWAYS_INLINE __m256i repeat_last(__m256i samples)
{
    return shift_in_from_right(samples, _mm256_srli_si256(samples, 14));
}

typedef struct {
    const uint8_t *planes[2];
} Samples;

typedef struct {
    Samples upper, lower;
    __m256i upper_weights[2], lower_weights[2]; /* which also pick a component's byte */
    intptr_t first, last;                       /* the crop's edges */
} Upsampler;

ALWAYS_INLINE __m256i load_chroma(Samples row, int component, intptr_t i, bool interleaved)
{
    return interleaved ? load32(row.planes[0] + 2 * i)
                       : _mm256_cvtepu8_epi16(load16(row.planes[component] + i));
}

/* Sixteen samples, times 64. */
ALWAYS_INLINE __m256i blend_chroma(const Upsampler *up, int component, intptr_t i, bool interleaved)
{
    return _mm256_add_epi16(_mm256_maddubs_epi16(load_chroma(up->upper, component, i, interleaved),
                                                 up->upper_weights[component]),
                            _mm256_maddubs_epi16(load_chroma(up->lower, component, i, interleaved),
                                                 up->lower_weights[component]));
}

typedef struct {
    __m256i even, odd;
} Halves;

ALWAYS_INLINE Halves upsample(const Upsampler *up, int component, intptr_t i, bool interleaved,
                              Siting siting)
{
    if (siting == SITING_NEAREST) {
        const __m256i nearest = centre(_mm256_slli_epi16(
            _mm256_maddubs_epi16(load_chroma(up->upper, component, i, interleaved),
                                 up->upper_weights[component]),
            2));

        return (Halves){nearest, nearest};
    }

    const __m256i own = blend_chroma(up, component, i, interleaved);
    const __m256i twice = _mm256_add_epi16(own, own);
    const __m256i alone = centre(_mm256_add_epi16(twice, twice));
    const __m256i next =
        i + 15 < up->last ? blend_chroma(up, component, i + 1, interleaved) : repeat_last(own);

    if (siting == SITING_COSITED)
        return (Halves){alone, centre(_mm256_slli_epi16(_mm256_add_epi16(own, next), 1))};

    const __m256i previous =
        i > up->first ? blend_chroma(up, component, i - 1, interleaved) : repeat_first(own);
    const __m256i thrice = centre(_mm256_add_epi16(twice, own));

    return (Halves){_mm256_add_epi16(thrice, previous), _mm256_add_epi16(thrice, next)};
}

ALWAYS_INLINE void yuv_row_to_rgb32(uint8_t *out, const uint8_t *luma, const Upsampler *restrict up,
                                    ConvertRgb32 matrix, int32_t n, bool interleaved, Siting siting,
                                    bool bypass_cache)
{
    const Streaming streaming = plan_streaming(out, n, 4, 32, 2, bypass_cache);

    FOR_EACH_BLOCK_AFTER (i, n, 32, streaming.lead) {
        const __m256i centred = load_centred(luma + i);
        const Halves a = upsample(up, 0, i / 2, interleaved, siting);
        const Halves b = upsample(up, 1, i / 2, interleaved, siting);
        const Colours even = make_colours(_mm256_slli_epi16(centred, 8), a.even, b.even, matrix);
        const Colours odd =
            make_colours(_mm256_and_si256(centred, _mm256_set1_epi16(-256)), a.odd, b.odd, matrix);

        store_rgb32(out + 4 * i,
                    (Colours){zip(even.first, odd.first), zip(even.green, odd.green),
                              zip(even.third, odd.third)},
                    _mm256_set1_epi8(-1), matrix.alpha_first, is_streamed(streaming, i));
    }
}

/* Subsampled YUV, whose views begin at the column of a rectangle's first pixel. */
typedef struct {
    DelcoreView luma, chroma[2]; /* the first chroma makes the pixel's first colour */
    Packing luma_rows, chroma_rows;
    int32_t luma_row, chroma_row; /* of the output's row 0, and of the tint grid's */
    DelcoreRect edges;            /* of the chroma; from the first pixel's sample across */
    bool interleaved;
    bool first_is_odd; /* of interleaved bytes */
} Yuv;

ALWAYS_INLINE uint8_t *row_of(const DelcoreView *view, const Packing *packing, int32_t row)
{
    return delcore_view_at(view, view->window.x, packing_row(packing, row));
}

ALWAYS_INLINE Samples chroma_at(const Yuv *yuv, int32_t row)
{
    row = clamp32(yuv->chroma_row + row, yuv->edges.y, yuv->edges.y + yuv->edges.height - 1);
    return (Samples){{row_of(&yuv->chroma[0], &yuv->chroma_rows, row),
                      row_of(&yuv->chroma[1], &yuv->chroma_rows, row)}};
}

ALWAYS_INLINE void rows_to_rgb32(const DelcoreTile *tile, DelcoreRect rect, const Yuv *restrict yuv,
                                 bool interleaved, Siting siting)
{
    const ConvertParams *params = tile->params;
    const ConvertRgb32 matrix = params->rgb32;

    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        const int32_t quarters = convert_quarters_at(&params->upsampling_y, y);
        const int32_t fraction = quarters & 3;
        Upsampler up;

        up.upper = chroma_at(yuv, quarters >> 2);
        up.lower = chroma_at(yuv, (quarters + 3) >> 2);
        up.first = yuv->edges.x;
        up.last = yuv->edges.x + yuv->edges.width - 1;
#pragma GCC unroll 2
        for (int c = 0; c < 2; c++) {
            const int shift = interleaved ? 8 * (c ^ yuv->first_is_odd) : 0;

            up.upper_weights[c] = _mm256_set1_epi16((int16_t)(16 * (4 - fraction) << shift));
            up.lower_weights[c] = _mm256_set1_epi16((int16_t)(16 * fraction << shift));
        }
        yuv_row_to_rgb32(packing_address(params->targets, tile->views[1], rect.x, y),
                         row_of(&yuv->luma, &yuv->luma_rows, yuv->luma_row + y), &up, matrix,
                         rect.width, interleaved, siting, tile->bypass_cache);
    }
}

ALWAYS_INLINE void sited_to_rgb32(const DelcoreTile *tile, DelcoreRect rect, const Yuv *yuv,
                                  Siting siting)
{
    if (yuv->interleaved)
        rows_to_rgb32(tile, rect, yuv, true, siting);
    else
        rows_to_rgb32(tile, rect, yuv, false, siting);
}

static void yuv_to_rgb32(const DelcoreTile *tile, DelcoreRect rect, const Yuv *yuv, Siting siting)
{
    if (siting == SITING_NEAREST)
        sited_to_rgb32(tile, rect, yuv, SITING_NEAREST);
    else if (siting == SITING_COSITED)
        sited_to_rgb32(tile, rect, yuv, SITING_COSITED);
    else
        sited_to_rgb32(tile, rect, yuv, SITING_CENTRED);
}

/* Of the pair of pixels that begins at @x, which must share a sample. */
static Siting find_siting(const ConvertUpsampling *across, int32_t x)
{
    const int32_t quarters = convert_quarters_at(across, x);

    if (across->shift != 1)
        return SITING_OTHER;
    if (across->fraction_mask == 0)
        return quarters == convert_quarters_at(across, x + 1) ? SITING_NEAREST : SITING_OTHER;
    return (quarters & 3) == 0   ? SITING_COSITED
           : (quarters & 3) == 3 ? SITING_CENTRED
                                 : SITING_OTHER;
}

static DelcoreView view_from(const DelcoreView *views, const Packing *packing, int32_t x)
{
    DelcoreView view = views[packing->plane];

    view.data += x * packing->step - view.window.x;
    return view;
}

bool convert_cropped_to_rgb32_avx2(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const ConvertFetch *tint = &params->fetches[CONVERT_GRID_TINT];
    const Siting siting = find_siting(&params->upsampling_x, tile->rect.x);
    const int32_t x = source_of(&pixels->x, tile->rect.x);
    const bool interleaved = tint->sources[0].step == 2;
    const bool swapped = (tint->sources[0].components[0] == 2) != params->v_first;

    if (x % 2 != 0 || siting == SITING_OTHER || pixels->sources[0].kind != PACKING_BYTES)
        return false;

    const Yuv yuv = {
        view_from(tile->views[0], pixels->sources, x),
        {view_from(tile->views[0], &tint->sources[!interleaved && swapped], x / 2),
         view_from(tile->views[0], &tint->sources[!interleaved && !swapped], x / 2)},
        pixels->sources[0],
        tint->sources[0],
        source_of(&pixels->y, 0),
        source_of(&tint->y, 0),
        rect_from_edges(tint->x.low - x / 2, tint->y.low, tint->x.high + 1 - x / 2,
                        tint->y.high + 1),
        interleaved,
        swapped,
    };

    yuv_to_rgb32(tile, tile->rect, &yuv, siting);
    return true;
}

static DelcoreView view_of(Plane plane, int32_t skip, int32_t first_row)
{
    return (DelcoreView){plane.data + skip, plane.stride, {.y = first_row}};
}

/* The same strips as the stages', so that it takes no more scratch. */
bool convert_fetched_to_rgb32_avx2(const DelcoreTile *tile)
{
    static const Packing planar = {.step = 1, .row_halves = 2};
    const ConvertParams *params = tile->params;
    const Siting siting = find_siting(&params->upsampling_x, tile->rect.x);
    const int32_t skip = siting == SITING_CENTRED;

    if (siting == SITING_OTHER || tile->rect.width < 32 || tile->rect.width % 2 != 0)
        return false;
    for (int32_t y = 0; y < tile->rect.height; y += params->strip_rows) {
        const DelcoreRect strip = {tile->rect.x, tile->rect.y + y, tile->rect.width,
                                   min32(params->strip_rows, tile->rect.height - y)};
        const DelcoreRect tint = convert_find_tint_region(params, strip);
        ConvertWork work = {params, tile->rows,         tile->views[0], NULL,
                            NULL,   {tile->scratch, 0}, false};
        Components none, fetched;

        components_clear(&none);
        convert_fetch(&work, CONVERT_GRID_PIXELS, strip, &none, &fetched);
        convert_fetch(&work, CONVERT_GRID_TINT, tint, &none, &fetched);

        const Yuv yuv = {view_of(fetched.planes[0], 0, strip.y),
                         {view_of(fetched.planes[1 + params->v_first], skip, tint.y),
                          view_of(fetched.planes[2 - params->v_first], skip, tint.y)},
                         planar,
                         planar,
                         .edges = {-skip, tint.y, tint.width, tint.height}};

        yuv_to_rgb32(tile, strip, &yuv, siting);
    }
    return true;
}
