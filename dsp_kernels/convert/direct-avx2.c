/* The commonest conversions, each in one loop. They give the bytes that the stages would, but
 * their arithmetic overlaps the wait for memory, which stages working in the cache cannot do. */
#include "dsp_kernels/convert/avx2.h"
#include "dsp_kernels/convert/convert.h"

typedef struct {
    const ConvertParams *params;
    const DelcoreView *input, *output;
    DelcoreRect rect;
    int32_t source_x, source_y; /* of the rectangle's corner */
    bool bypass_cache;
} Direct;

/* One row of subsampled chroma: two planes, or the lower and upper bytes of one. */
typedef struct {
    uint8_t *planes[2];
    bool interleaved;
    bool swapped; /* V comes first */
} ChromaRow;

/* @packings are those after luma's. */
static ChromaRow find_chroma_row(const Packing *packings, const DelcoreView *views, int32_t x,
                                 int32_t y)
{
    const bool interleaved = packings[0].step == 2;

    return (ChromaRow){{packing_address(packings, views, x, y),
                        packing_address(packings + !interleaved, views, x, y)},
                       interleaved,
                       packings[0].components[0] == 2};
}

/* @pairs has sixteen samples of the first component in its low bytes, and of the second above. */
ALWAYS_INLINE void store_chroma(ChromaRow row, intptr_t i, __m256i pairs, bool bypass_cache)
{
    if (row.interleaved)
        store_output(row.planes[0] + 2 * i, pairs, bypass_cache);
    else
        store_lanes(row.planes[0] + i, row.planes[1] + i,
                    swap_middle_quarters(_mm256_shuffle_epi8(pairs, EVEN_THEN_ODD)));
}

/* Moves 16-bit samples up by one, and puts the last of @before's low lane first. */
ALWAYS_INLINE __m256i shift_in_from_left(__m256i samples, __m256i before)
{
    return _mm256_alignr_epi8(samples, low_lanes(before, samples), 14);
}

ALWAYS_INLINE __m256i repeat_first(__m256i samples)
{
    return shift_in_from_left(samples, _mm256_slli_si256(samples, 14));
}

ALWAYS_INLINE __m256i repeat_last(__m256i samples)
{
    return _mm256_alignr_epi8(high_lanes(samples, _mm256_srli_si256(samples, 14)), samples, 2);
}

typedef enum {
    SITING_NEAREST,
    SITING_COSITED,
    SITING_CENTRED,
} Siting;

typedef struct {
    ChromaRow upper, lower;
    __m256i upper_weights[2], lower_weights[2]; /* which also pick a component's byte */
    intptr_t first, last;                       /* the crop's edges */
} Upsampler;

ALWAYS_INLINE __m256i load_chroma(ChromaRow row, int component, intptr_t i, bool interleaved)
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

ALWAYS_INLINE __m256i centre(__m256i times_256)
{
    return _mm256_xor_si256(times_256, _mm256_set1_epi16(INT16_MIN));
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

ALWAYS_INLINE __m256i zip(__m256i even, __m256i odd)
{
    return _mm256_shuffle_epi8(_mm256_packus_epi16(even, odd),
                               BOTH_LANES(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
}

ALWAYS_INLINE void yuv_row_to_rgb32(uint8_t *out, const uint8_t *luma, const Upsampler *restrict up,
                                    ConvertRgb32 matrix, int32_t n, bool interleaved, Siting siting,
                                    bool bypass_cache)
{
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i centred = load_centred(luma + i);
        const Halves a = upsample(up, 0, i / 2, interleaved, siting);
        const Halves b = upsample(up, 1, i / 2, interleaved, siting);
        const Colours even = make_colours(_mm256_slli_epi16(centred, 8), a.even, b.even, matrix);
        const Colours odd =
            make_colours(_mm256_and_si256(centred, _mm256_set1_epi16(-256)), a.odd, b.odd, matrix);

        store_rgb32(out + 4 * i,
                    (Colours){zip(even.first, odd.first), zip(even.green, odd.green),
                              zip(even.third, odd.third)},
                    _mm256_set1_epi8(-1), matrix.alpha_first, bypass_cache);
    }
}

static int32_t source_of(const ConvertAxis *axis, int32_t sample)
{
    return sample + (int32_t)(axis->origin >> 32);
}

static Upsampler prepare_upsampler(const Direct *direct, int32_t x, int32_t y)
{
    const ConvertFetch *tint = &direct->params->fetches[CONVERT_GRID_TINT];
    const int32_t quarters = convert_quarters_at(&direct->params->upsampling_y, y);
    const int32_t row = source_of(&tint->y, quarters >> 2), fraction = quarters & 3;
    Upsampler up = {
        find_chroma_row(tint->sources, direct->input, x, clamp32(row, tint->y.low, tint->y.high)),
        find_chroma_row(tint->sources, direct->input, x,
                        clamp32(row + (fraction > 0), tint->y.low, tint->y.high)),
        .first = tint->x.low - x,
        .last = tint->x.high - x,
    };
    /* Component 0 here is the one that makes the pixel's first colour. */
    const int first = up.upper.swapped != direct->params->v_first;
    const ChromaRow upper = up.upper, lower = up.lower;

    for (int c = 0; c < 2; c++) {
        const int shift = upper.interleaved ? 8 * (c ^ first) : 0;

        up.upper.planes[c] = upper.planes[c ^ first];
        up.lower.planes[c] = lower.planes[c ^ first];
        up.upper_weights[c] = _mm256_set1_epi16((int16_t)(16 * (4 - fraction) << shift));
        up.lower_weights[c] = _mm256_set1_epi16((int16_t)(16 * fraction << shift));
    }
    return up;
}

ALWAYS_INLINE void yuv_rows_to_rgb32(const Direct *direct, int32_t chroma_x, Siting siting)
{
    const ConvertParams *params = direct->params;
    const DelcoreRect rect = direct->rect;

    for (int32_t y = 0; y < rect.height; y++) {
        uint8_t *out = packing_address(params->targets, direct->output, rect.x, rect.y + y);
        const uint8_t *luma =
            packing_address(params->fetches[CONVERT_GRID_PIXELS].sources, direct->input,
                            direct->source_x, direct->source_y + y);
        const Upsampler up = prepare_upsampler(direct, chroma_x, rect.y + y);

        if (up.upper.interleaved)
            yuv_row_to_rgb32(out, luma, &up, params->rgb32, rect.width, true, siting,
                             direct->bypass_cache);
        else
            yuv_row_to_rgb32(out, luma, &up, params->rgb32, rect.width, false, siting,
                             direct->bypass_cache);
    }
}

static bool yuv_to_rgb32(const Direct *direct)
{
    const ConvertUpsampling *across = &direct->params->upsampling_x;
    const int32_t quarters = convert_quarters_at(across, direct->rect.x);

    if (direct->source_x % 2 != 0 ||
        direct->params->fetches[CONVERT_GRID_PIXELS].sources[0].kind != PACKING_BYTES)
        return false;
    if (across->fraction_mask == 0)
        yuv_rows_to_rgb32(direct, direct->source_x / 2, SITING_NEAREST);
    else if (quarters % 4 == 0)
        yuv_rows_to_rgb32(direct, direct->source_x / 2, SITING_COSITED);
    else
        yuv_rows_to_rgb32(direct, direct->source_x / 2, SITING_CENTRED);
    return true;
}

/* The one or two rows of pixels that share a row of the output's chroma. The first one's luma has
 * a loop of its own, since a processor reads ahead far better in one row than in two. */
typedef struct {
    const uint8_t *in[2];
    uint8_t *luma[2];
    ChromaRow chroma;
    bool bypass_cache;
} RowPair;

static RowPair find_row_pair(const Direct *direct, int32_t y)
{
    const ConvertParams *params = direct->params;
    const DelcoreRect rect = direct->rect;
    RowPair pair = {.chroma = find_chroma_row(params->targets + 1, direct->output, rect.x / 2,
                                              (rect.y + y) >> params->chroma_y_shift),
                    .bypass_cache = direct->bypass_cache};

    for (int32_t k = 0; k < 2; k++) {
        const int32_t row = y + (k & params->chroma_y_shift);

        pair.in[k] = packing_address(params->fetches[CONVERT_GRID_PIXELS].sources, direct->input,
                                     direct->source_x, direct->source_y + row);
        pair.luma[k] = packing_address(params->targets, direct->output, rect.x, rect.y + row);
    }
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
                         pair.bypass_cache);
        }
    }
    FOR_EACH_BLOCK (i, n, 32) {
        const intptr_t left = 4 * (i == 0 && at_left_edge ? 0 : i - 1) + skip;
        __m256i planes[2][4], wide[3];

        load_planes4(planes[0], pair.in[0] + 4 * i, sort);
        load_planes4(planes[1], pair.in[1] + 4 * i, sort);
        store_output(pair.luma[1] + i,
                     mix_bytes(planes[1][0], planes[1][1], planes[1][2], mixes[0]),
                     pair.bypass_cache);
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            wide[c] =
                downsample(planes[0][c], planes[1][c],
                           cosited ? pair.in[0][left + c] + pair.in[1][left + c] : 0, cosited);
        store_chroma(pair.chroma, i / 2,
                     zip(mix_wide(wide[0], wide[1], wide[2], mixes[1]),
                         mix_wide(wide[0], wide[1], wide[2], mixes[2])),
                     pair.bypass_cache);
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

/* Brings a lane's luma to its low half, and its chroma in the output's order to the high half. */
static __m256i sort_422(const Packing *chroma, int32_t first_component)
{
    const int32_t luma = chroma->components[0] != COMPONENT_NONE;
    const int32_t first = chroma->components[1 - luma] == first_component ? 1 - luma : 3 - luma;
    uint8_t order[16];

    for (int32_t i = 0; i < 8; i++) {
        order[i] = (uint8_t)(2 * i + luma);
        order[8 + i] = (uint8_t)(4 * (i / 2) + (i % 2 ? first ^ 2 : first));
    }
    return load_lanes(order, order);
}

/* Returns the luma of 32 pixels. */
ALWAYS_INLINE __m256i load_422(const uint8_t *from, __m256i sort, __m256i *chroma)
{
    const __m256i a = _mm256_shuffle_epi8(load_lanes(from, from + 32), sort);
    const __m256i b = _mm256_shuffle_epi8(load_lanes(from + 16, from + 48), sort);

    *chroma = _mm256_unpackhi_epi64(a, b);
    return _mm256_unpacklo_epi64(a, b);
}

static void unpack_422_pair(RowPair pair, __m256i sort, int32_t n)
{
    __m256i upper, lower;

    if (pair.in[0] != pair.in[1])
        FOR_EACH_BLOCK (i, n, 32)
            store_output(pair.luma[0] + i, load_422(pair.in[0] + 2 * i, sort, &upper),
                         pair.bypass_cache);
    FOR_EACH_BLOCK (i, n, 32) {
        load_422(pair.in[0] + 2 * i, sort, &upper);
        store_output(pair.luma[1] + i, load_422(pair.in[1] + 2 * i, sort, &lower),
                     pair.bypass_cache);
        store_chroma(pair.chroma, i / 2, _mm256_avg_epu8(upper, lower), pair.bypass_cache);
    }
}

static bool unpack_422(const Direct *direct)
{
    const ConvertParams *params = direct->params;
    const ConvertFetch *chroma = &params->fetches[CONVERT_GRID_CHROMA];

    if (chroma->sources[0].kind != PACKING_422 || !chroma->x.is_copy || params->cosited_y ||
        direct->source_x != 2 * source_of(&chroma->x, direct->rect.x / 2))
        return false;

    const __m256i sort = sort_422(chroma->sources, params->targets[1].components[0]);

    for (int32_t y = 0; y < direct->rect.height; y += 1 << params->chroma_y_shift)
        unpack_422_pair(find_row_pair(direct, y), sort, direct->rect.width);
    return true;
}

bool convert_directly_avx2(const DelcoreTile *tile)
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

    if (params->transposed || params->tone.mixed || params->tone.looked_up ||
        !rect_equal(rect_intersect(rect, params->picture), rect))
        return false;
    if (convert_by_reordering_avx2(tile))
        return true;
    /* The rest take only whole pairs of pixels, which are at most cropped. */
    if (params->reverse_rows || params->reverse_columns || params->is_scaled || rect.width < 32 ||
        rect.width % 2 != 0 || direct.source_x + rect.width > pixels->x.high + 1 ||
        direct.source_y + rect.height > pixels->y.high + 1)
        return false;
    if (params->has_rgb32)
        return yuv_to_rgb32(&direct);
    if (params->n_targets == 1 || params->chroma_x_shift == 0 ||
        (rect.height & params->chroma_y_shift) != 0)
        return false;
    if (params->has_matrix)
        return params->narrows && rgb32_to_yuv(&direct);
    return unpack_422(&direct);
}
