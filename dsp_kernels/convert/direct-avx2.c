/* Chooses among the direct loops, and holds those that make subsampled planes. */
#include "dsp_kernels/convert/direct-avx2.h"

/* The one or two rows of pixels that share a row of the output's chroma. The first one's luma has
 * a loop of its own, since a processor reads ahead far better in one row than in two. */
typedef struct {
    const uint8_t *in[2];
    uint8_t *luma[2];
    ChromaRow chroma;
    Streaming streaming;
} RowPair;

static RowPair find_row_pair(const Direct *direct, int32_t y)
{
    const ConvertParams *params = direct->params;
    const DelcoreRect rect = direct->rect;
    RowPair pair = {.chroma = find_chroma_row(params->targets + 1, direct->output, rect.x / 2,
                                              (rect.y + y) >> params->chroma_y_shift)};

    for (int32_t k = 0; k < 2; k++) {
        const int32_t row = y + (k & params->chroma_y_shift);

        pair.in[k] = packing_address(params->fetches[CONVERT_GRID_PIXELS].sources, direct->input,
                                     direct->source_x, direct->source_y + row);
        pair.luma[k] = packing_address(params->targets, direct->output, rect.x, rect.y + row);
    }

    const bool alike =
        are_aligned_alike(pair.luma[0], pair.luma[1]) &&
        (!pair.chroma.interleaved || are_aligned_alike(pair.luma[0], pair.chroma.planes[0]));

    pair.streaming =
        plan_streaming(pair.luma[0], rect.width, 1, 32, 32, direct->bypass_cache && alike);
    return pair;
}

/* Sixteen wide samples from two rows of 32, whose left neighbours add up to @before. */
ALWAYS_INLINE __m256i downsample(__m256i upper, __m256i lower, int32_t before, bool cosited)
{
    const __m256i weights = _mm256_set1_epi16(cosited ? 0x2040 : 0x4040);
    const __m256i sum = _mm256_add_epi16(_mm256_maddubs_epi16(upper, weights),
                                         _mm256_maddubs_epi16(lower, weights));
    const __m256i odd = _mm256_add_epi16(_mm256_srli_epi16(upper, 8), _mm256_srli_epi16(lower, 8));

    if (!cosited)
        return centre(sum);
    return centre(_mm256_add_epi16(
        sum, _mm256_slli_epi16(shift_in_from_left(odd, _mm256_set1_epi16((int16_t)before)), 5)));
}

/* @mixes take their inputs in the order of the bytes, from @skip on. */
ALWAYS_INLINE void rgb32_pair_to_yuv(RowPair pair, const ConvertMix *restrict mixes, int32_t skip,
                                     bool at_left_edge, int32_t n, bool cosited)
{
    const __m256i sort = _mm256_add_epi8(FOUR_PLANES, _mm256_set1_epi8((char)skip));

    if (pair.in[0] != pair.in[1]) {
        FOR_EACH_BLOCK (i, n, 32) {
            __m256i planes[4];

            load_planes4(planes, pair.in[0] + 4 * i, sort);
            store_output(pair.luma[0] + i, mix_bytes(planes[0], planes[1], planes[2], mixes[0]),
                         is_streamed(pair.streaming, i));
        }
    }
    FOR_EACH_BLOCK (i, n, 32) {
        const intptr_t left = 4 * (i == 0 && at_left_edge ? 0 : i - 1) + skip;
        __m256i planes[2][4], wide[3];

        load_planes4(planes[0], pair.in[0] + 4 * i, sort);
        load_planes4(planes[1], pair.in[1] + 4 * i, sort);
        store_output(pair.luma[1] + i,
                     mix_bytes(planes[1][0], planes[1][1], planes[1][2], mixes[0]),
                     is_streamed(pair.streaming, i));
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            wide[c] =
                downsample(planes[0][c], planes[1][c],
                           cosited ? pair.in[0][left + c] + pair.in[1][left + c] : 0, cosited);
        store_chroma(pair.chroma, i / 2,
                     zip(mix_wide(wide[0], wide[1], wide[2], mixes[1]),
                         mix_wide(wide[0], wide[1], wide[2], mixes[2])),
                     is_streamed(pair.streaming, i));
    }
}

static bool rgb32_to_yuv(const Direct *direct)
{
    const ConvertParams *params = direct->params;
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const int8_t *components = pixels->sources[0].components;
    const int32_t skip = components[0] == COMPONENT_NONE;
    const bool swapped = params->targets[1].components[0] == 2;
    const bool at_left_edge = direct->source_x == pixels->x.low;
    ConvertMix mixes[3];

    if (pixels->sources[0].step != 4 || params->cosited_y)
        return false;
    for (int32_t c = 0; c < 3; c++) {
        const ConvertMix *mix = &params->matrix[swapped && c > 0 ? 3 - c : c];

        mixes[c].offset = mix->offset;
        for (int32_t k = 0; k < 3; k++)
            mixes[c].factors[k] = mix->factors[components[skip + k]];
    }
    for (int32_t y = 0; y < direct->rect.height; y += 1 << params->chroma_y_shift) {
        const RowPair pair = find_row_pair(direct, y);

        if (params->cosited_x)
            rgb32_pair_to_yuv(pair, mixes, skip, at_left_edge, direct->rect.width, true);
        else
            rgb32_pair_to_yuv(pair, mixes, skip, at_left_edge, direct->rect.width, false);
    }
    return true;
}

static void unpack_422_pair(RowPair pair, __m256i sort, int32_t n)
{
    __m256i upper, lower;

    if (pair.in[0] != pair.in[1])
        FOR_EACH_BLOCK (i, n, 32)
            store_output(pair.luma[0] + i, load_422(pair.in[0] + 2 * i, sort, &upper),
                         is_streamed(pair.streaming, i));
    FOR_EACH_BLOCK (i, n, 32) {
        load_422(pair.in[0] + 2 * i, sort, &upper);
        store_output(pair.luma[1] + i, load_422(pair.in[1] + 2 * i, sort, &lower),
                     is_streamed(pair.streaming, i));
        store_chroma(pair.chroma, i / 2, _mm256_avg_epu8(upper, lower),
                     is_streamed(pair.streaming, i));
    }
}

static bool unpack_422(const Direct *direct)
{
    const ConvertParams *params = direct->params;
    const ConvertFetch *chroma = &params->fetches[CONVERT_GRID_CHROMA];

    if (chroma->sources[0].kind != PACKING_422 || !chroma->x.is_copy || params->cosited_y ||
        direct->source_x != 2 * source_of(&chroma->x, direct->rect.x / 2))
        return false;

    const int8_t *bytes = chroma->sources[0].components;
    const int32_t luma = bytes[0] != COMPONENT_NONE;
    const __m256i sort =
        sort_422(luma, bytes[1 - luma] == params->targets[1].components[0] ? 1 - luma : 3 - luma);

    for (int32_t y = 0; y < direct->rect.height; y += 1 << params->chroma_y_shift)
        unpack_422_pair(find_row_pair(direct, y), sort, direct->rect.width);
    return true;
}

static bool convert_unfiltered(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const DelcoreRect rect = tile->rect;
    const Direct direct = {params,
                           tile->views[0],
                           tile->views[1],
                           rect,
                           source_of(&pixels->x, rect.x),
                           source_of(&pixels->y, rect.y),
                           tile->bypass_cache};

    if (params->transposed || params->tone.mixed || params->tone.looked_up)
        return false;
    if (convert_by_reordering_avx2(tile))
        return true;
    if (params->reverse_rows || params->reverse_columns || params->is_scaled || rect.width < 32 ||
        rect.width % 2 != 0 || direct.source_x + rect.width > pixels->x.high + 1 ||
        direct.source_y + rect.height > pixels->y.high + 1)
        return false;
    if (params->has_rgb32)
        return convert_cropped_to_rgb32_avx2(tile);
    if (params->n_targets > 1 && params->chroma_x_shift > 0 &&
        (rect.height & params->chroma_y_shift) == 0 &&
        (params->has_matrix ? params->narrows && rgb32_to_yuv(&direct) : unpack_422(&direct)))
        return true;
    return convert_by_repacking_avx2(&direct);
}

bool convert_directly_avx2(const DelcoreTile *tile)
{
    const ConvertParams *params = tile->params;

    return rect_equal(rect_intersect(tile->rect, params->picture), tile->rect) &&
           (convert_unfiltered(tile) || (params->has_rgb32 && convert_fetched_to_rgb32_avx2(tile)));
}
