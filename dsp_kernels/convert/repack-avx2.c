/* From one layout to another in one loop, for outputs with chroma in every row. On the way chroma
 * may be halved or doubled, or whole pixels go through the matrix. */
#include "dsp_kernels/convert/direct-avx2.h"

typedef enum {
    LAYOUT_FOUR_BYTES,
    LAYOUT_THREE_PLANES,
    LAYOUT_422,
    LAYOUT_HALF_PLANES, /* luma, and chroma of half its width */
    LAYOUT_LUMA,
    LAYOUT_OTHER,
} Layout;

typedef struct {
    Siting siting;
    bool has_alpha;
    /* Where the components lie in a group of four bytes, as shuffles and as U's and V's offsets. */
    __m256i gather, scatter;
    int32_t u_byte, v_byte;
    intptr_t first, last; /* the crop's edges, in source chroma from the row's start */
} Repacking;

typedef struct {
    const uint8_t *in[3];
    const uint8_t *far[2]; /* the chroma row that has a quarter's weight, or a half's */
    bool is_halfway;
    uint8_t *out[3];
} Row;

/* 32 pixels. Subsampled chroma is in @pairs, with U in the low bytes. */
typedef struct {
    __m256i planes[N_COMPONENTS];
    __m256i pairs;
} Pixels;

ALWAYS_INLINE bool is_subsampled(Layout layout)
{
    return layout == LAYOUT_422 || layout == LAYOUT_HALF_PLANES;
}

/* (2 * middle + a + b + 2) / 4 */
ALWAYS_INLINE __m256i weigh_121(__m256i middle, __m256i a, __m256i b)
{
    return _mm256_avg_epu8(middle, ~_mm256_avg_epu8(~a, ~b));
}

ALWAYS_INLINE __m256i blend_rows(const Row *row, __m256i near, __m256i far)
{
    return row->is_halfway ? _mm256_avg_epu8(near, far) : weigh_121(near, near, far);
}

ALWAYS_INLINE __m256i low_bytes(__m256i a, __m256i b)
{
    return _mm256_or_si256(_mm256_and_si256(a, _mm256_set1_epi16(0xFF)), _mm256_slli_epi16(b, 8));
}

ALWAYS_INLINE __m256i high_bytes(__m256i a, __m256i b)
{
    return _mm256_or_si256(_mm256_srli_epi16(a, 8), _mm256_and_si256(b, _mm256_set1_epi16(-256)));
}

ALWAYS_INLINE __m256i load_pairs(const uint8_t *u, const uint8_t *v)
{
    return _mm256_or_si256(_mm256_cvtepu8_epi16(load16(u)),
                           _mm256_slli_epi16(_mm256_cvtepu8_epi16(load16(v)), 8));
}

ALWAYS_INLINE __m256i repeat_pair(const uint8_t *u, const uint8_t *v)
{
    return _mm256_unpacklo_epi8(_mm256_set1_epi8((char)*u), _mm256_set1_epi8((char)*v));
}

/* The source's chroma sample @i, in every pair. */
ALWAYS_INLINE __m256i load_neighbour(const Repacking *how, const Row *row, intptr_t i, Layout from)
{
    i = i < how->first ? how->first : i > how->last ? how->last : i;
    if (from == LAYOUT_FOUR_BYTES || from == LAYOUT_422)
        return repeat_pair(row->in[0] + 4 * i + how->u_byte, row->in[0] + 4 * i + how->v_byte);

    const __m256i near = repeat_pair(row->in[1] + i, row->in[2] + i);

    return from == LAYOUT_THREE_PLANES
               ? near
               : blend_rows(row, near, repeat_pair(row->far[0] + i, row->far[1] + i));
}

ALWAYS_INLINE Pixels load_pixels(const Repacking *how, const Row *row, intptr_t i, Layout from,
                                 bool needs_chroma)
{
    const __m256i opaque = _mm256_set1_epi8(-1), grey = _mm256_set1_epi8(-128);
    Pixels pixels = {{grey, grey, grey, opaque}, grey};

    if (from == LAYOUT_FOUR_BYTES) {
        load_planes4(pixels.planes, row->in[0] + 4 * i, how->gather);
        if (!how->has_alpha)
            pixels.planes[COMPONENT_ALPHA] = opaque;
        return pixels;
    }
    pixels.planes[0] = from == LAYOUT_422 ? load_422(row->in[0] + 2 * i, how->gather, &pixels.pairs)
                                          : load32(row->in[0] + i);
    if (needs_chroma && from == LAYOUT_THREE_PLANES) {
        pixels.planes[1] = load32(row->in[1] + i);
        pixels.planes[2] = load32(row->in[2] + i);
    } else if (needs_chroma && from == LAYOUT_HALF_PLANES) {
        pixels.pairs = blend_rows(row, load_pairs(row->in[1] + i / 2, row->in[2] + i / 2),
                                  load_pairs(row->far[0] + i / 2, row->far[1] + i / 2));
    }
    return pixels;
}

ALWAYS_INLINE void double_chroma(Pixels *pixels, const Repacking *how, const Row *row, intptr_t i,
                                 Layout from)
{
    const __m256i own = pixels->pairs;
    __m256i even = own, odd = own;

    if (how->siting != SITING_NEAREST) {
        const __m256i next = shift_in_from_right(own, load_neighbour(how, row, i / 2 + 16, from));

        odd =
            how->siting == SITING_COSITED ? _mm256_avg_epu8(own, next) : weigh_121(own, own, next);
    }
    if (how->siting == SITING_CENTRED)
        even =
            weigh_121(own, own, shift_in_from_left(own, load_neighbour(how, row, i / 2 - 1, from)));
    pixels->planes[1] = low_bytes(even, odd);
    pixels->planes[2] = high_bytes(even, odd);
}

ALWAYS_INLINE void halve_chroma(Pixels *pixels, const Repacking *how, const Row *row, intptr_t i,
                                Layout from)
{
    const __m256i even = low_bytes(pixels->planes[1], pixels->planes[2]);
    const __m256i odd = high_bytes(pixels->planes[1], pixels->planes[2]);

    pixels->pairs =
        how->siting == SITING_CENTRED
            ? _mm256_avg_epu8(even, odd)
            : weigh_121(even, odd, shift_in_from_left(odd, load_neighbour(how, row, i - 1, from)));
}

ALWAYS_INLINE void mix(Pixels *pixels, const ConvertMix *matrix, int n_components)
{
    const __m256i a = pixels->planes[0], b = pixels->planes[1], c = pixels->planes[2];

#pragma GCC unroll 3
    for (int k = 0; k < n_components; k++)
        pixels->planes[k] = mix_bytes(a, b, c, matrix[k]);
}

ALWAYS_INLINE void store_pixels(const Pixels *pixels, const Repacking *how, const Row *row,
                                intptr_t i, Layout to, bool streamed)
{
    const __m256i *planes = pixels->planes;

    if (to == LAYOUT_422) {
        const __m256i low =
            _mm256_shuffle_epi8(_mm256_unpacklo_epi8(planes[0], pixels->pairs), how->scatter);
        const __m256i high =
            _mm256_shuffle_epi8(_mm256_unpackhi_epi8(planes[0], pixels->pairs), how->scatter);

        store_output(row->out[0] + 2 * i, low_lanes(low, high), streamed);
        store_output(row->out[0] + 2 * i + 32, high_lanes(low, high), streamed);
    } else if (to == LAYOUT_FOUR_BYTES) {
        __m256i groups[4];

        interleave4(groups, planes[0], planes[1], planes[2], planes[3]);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            store_output(row->out[0] + 4 * i + 32 * k, _mm256_shuffle_epi8(groups[k], how->scatter),
                         streamed);
    } else {
        store_output(row->out[0] + i, planes[0], streamed);
        if (to == LAYOUT_THREE_PLANES) {
            store_output(row->out[1] + i, planes[1], streamed);
            store_output(row->out[2] + i, planes[2], streamed);
        }
        if (to == LAYOUT_HALF_PLANES)
            store_chroma((ChromaRow){.planes = {row->out[1], row->out[2]}}, i / 2, pixels->pairs,
                         false);
    }
}

static const Packing *find_packing(const Packing *packings, int32_t count, int32_t component)
{
    for (int32_t i = 0; i < count; i++)
        for (int32_t k = 0; k < packings[i].step; k++)
            if (packings[i].components[k] == component)
                return &packings[i];
    return NULL;
}

/* The grid whose sources hold the chroma. */
static const ConvertFetch *get_chroma_fetch(const ConvertParams *params)
{
    return &params->fetches[params->fetches[CONVERT_GRID_CHROMA].n_sources ? CONVERT_GRID_CHROMA
                                                                           : CONVERT_GRID_PIXELS];
}

static Row find_row(const Direct *direct, const Packing *const *sources,
                    const Packing *const *targets, int32_t y)
{
    const ConvertAxis *down = &get_chroma_fetch(direct->params)->y;
    const int32_t position = convert_position_of(down, direct->rect.y + y);
    const int32_t quarters = down->n_taps > 1 ? (position >> 6) & 3 : 0;
    const int32_t near = clamp32((position >> 8) + (quarters == 3), down->low, down->high);
    const int32_t far =
        clamp32((position >> 8) + (quarters == 1 || quarters == 2), down->low, down->high);
    const uint8_t *in =
        packing_address(sources[0], direct->input, direct->source_x, direct->source_y + y);
    uint8_t *out = packing_address(targets[0], direct->output,
                                   direct->rect.x >> targets[0]->x_shift, direct->rect.y + y);
    Row row = {{in, in, in}, {in, in}, quarters == 2, {out, out, out}};

    for (int32_t c = 1; c < 3 && sources[c] && sources[c]->step == 1; c++) {
        const int32_t x = direct->source_x >> sources[c]->x_shift;

        row.in[c] = packing_address(sources[c], direct->input, x, near);
        row.far[c - 1] = packing_address(sources[c], direct->input, x, far);
    }
    for (int32_t c = 1; c < 3 && targets[c]; c++)
        row.out[c] = packing_address(targets[c], direct->output,
                                     direct->rect.x >> targets[c]->x_shift, direct->rect.y + y);
    return row;
}

ALWAYS_INLINE void repack(const Direct *direct, const Repacking *shared,
                          const Packing *const *sources, const Packing *const *targets, Layout from,
                          Layout to)
{
    const Repacking how = *shared;
    const bool mixes = direct->params->has_matrix, needs_chroma = sources[1] != NULL;
    const intptr_t pixel_size = to == LAYOUT_FOUR_BYTES ? 4 : to == LAYOUT_422 ? 2 : 1;
    ConvertMix matrix[3];

    memcpy(matrix, direct->params->matrix, sizeof matrix);
    for (int32_t y = 0; y < direct->rect.height; y++) {
        const Row row = find_row(direct, sources, targets, y);
        const bool alike =
            to != LAYOUT_THREE_PLANES || (are_aligned_alike(row.out[0], row.out[1]) &&
                                          are_aligned_alike(row.out[0], row.out[2]));
        const Streaming streaming = plan_streaming(row.out[0], direct->rect.width, pixel_size, 32,
                                                   2, direct->bypass_cache && alike);

        FOR_EACH_BLOCK_AFTER (i, direct->rect.width, 32, streaming.lead) {
            Pixels pixels = load_pixels(&how, &row, i, from, to != LAYOUT_LUMA || needs_chroma);

            if (to == LAYOUT_LUMA && mixes)
                mix(&pixels, matrix, 1);
            else if (!is_subsampled(from) && !is_subsampled(to) && mixes)
                mix(&pixels, matrix, 3);
            if (is_subsampled(from) && !is_subsampled(to) && to != LAYOUT_LUMA)
                double_chroma(&pixels, &how, &row, i, from);
            else if (!is_subsampled(from) && is_subsampled(to))
                halve_chroma(&pixels, &how, &row, i, from);
            store_pixels(&pixels, &how, &row, i, to, is_streamed(streaming, i));
        }
    }
}

ALWAYS_INLINE void repack_from(const Direct *direct, const Repacking *how,
                               const Packing *const *sources, const Packing *const *targets,
                               Layout from, Layout to)
{
    if (to == LAYOUT_FOUR_BYTES)
        repack(direct, how, sources, targets, from, LAYOUT_FOUR_BYTES);
    else if (to == LAYOUT_THREE_PLANES)
        repack(direct, how, sources, targets, from, LAYOUT_THREE_PLANES);
    else if (to == LAYOUT_422)
        repack(direct, how, sources, targets, from, LAYOUT_422);
    else if (to == LAYOUT_HALF_PLANES)
        repack(direct, how, sources, targets, from, LAYOUT_HALF_PLANES);
    else
        repack(direct, how, sources, targets, from, LAYOUT_LUMA);
}

/* From the packings of the first three components, the later ones NULL if they are not used. */
static Layout find_layout(const Packing *const *packings)
{
    if (packings[0]->kind == PACKING_422)
        return LAYOUT_422;
    if (packings[0]->step != 1)
        return packings[0]->step == 4 ? LAYOUT_FOUR_BYTES : LAYOUT_OTHER;
    if (!packings[1])
        return LAYOUT_LUMA;
    if (packings[1]->step != 1)
        return LAYOUT_OTHER;
    return packings[1]->x_shift ? LAYOUT_HALF_PLANES : LAYOUT_THREE_PLANES;
}

/* How the stages would filter chroma across, from where their first tap lies. */
static Siting find_siting(const Direct *direct, Layout from, Layout to)
{
    const ConvertAxis *axis = &get_chroma_fetch(direct->params)->x;
    const int32_t x = direct->rect.x >> is_subsampled(to);
    const int32_t offset =
        convert_position_of(axis, x) - (direct->source_x << (8 - is_subsampled(from)));

    if (to == LAYOUT_LUMA || is_subsampled(from) == is_subsampled(to))
        return axis->is_copy && offset >> 8 == 0 ? SITING_NEAREST : SITING_OTHER;
    if (is_subsampled(to))
        return axis->n_taps == 2 && offset >> 8 == 0    ? SITING_CENTRED
               : axis->n_taps == 3 && offset >> 8 == -1 ? SITING_COSITED
                                                        : SITING_OTHER;
    if (axis->n_taps == 1)
        return offset >= 0 && offset < 128 ? SITING_NEAREST : SITING_OTHER;
    return offset == 0 ? SITING_COSITED : offset == -64 ? SITING_CENTRED : SITING_OTHER;
}

static int32_t find_byte(const Packing *packing, int32_t component)
{
    for (int32_t k = 0; packing && k < packing->step; k++)
        if (packing->components[k] == component)
            return k;
    return 0;
}

static __m256i gather_four_bytes(const Packing *const *sources)
{
    uint8_t order[16];

    for (int32_t i = 0; i < 16; i++)
        order[i] = (uint8_t)(4 * (i % 4) + find_byte(sources[i / 4], i / 4));
    return load_lanes(order, order);
}

/* From groups in the order of the components, which for 4:2:2 is Y U Y V. */
static __m256i scatter_four_bytes(const Packing *target)
{
    uint8_t order[16];

    for (int32_t i = 0; i < 16; i++) {
        const int32_t component = (uint8_t)target->components[i % 4];
        const int32_t byte = target->kind != PACKING_422 ? component
                             : component == 0            ? i & 2
                                                         : 2 * component - 1;

        order[i] = (uint8_t)(i / 4 * 4 + byte);
    }
    return load_lanes(order, order);
}

bool convert_by_repacking_avx2(const Direct *direct)
{
    const ConvertParams *params = direct->params;
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const ConvertFetch *chroma = get_chroma_fetch(params);
    const Packing *sources[N_COMPONENTS], *targets[3];

    for (int32_t c = 0; c < N_COMPONENTS; c++) {
        const ConvertFetch *fetch = c == 1 || c == 2 ? chroma : pixels;

        sources[c] = find_packing(fetch->sources, fetch->n_sources, c);
        if (c < 3)
            targets[c] = find_packing(params->targets, params->n_targets, c);
    }

    const Layout from = find_layout(sources), to = find_layout(targets);

    if (from == LAYOUT_OTHER || to == LAYOUT_OTHER || params->chroma_y_shift > 0 ||
        params->fetches[CONVERT_GRID_TINT].n_sources > 0 || direct->source_x % 2 != 0 ||
        (!sources[1] && to != LAYOUT_LUMA) ||
        (params->has_matrix && (is_subsampled(to) || (is_subsampled(from) && sources[1]))))
        return false;

    const int32_t x = direct->source_x >> is_subsampled(from);
    const Repacking how = {
        sources[1] ? find_siting(direct, from, to) : SITING_NEAREST,
        sources[COMPONENT_ALPHA] != NULL,
        from == LAYOUT_422 ? sort_422(find_byte(sources[0], 0), find_byte(sources[1], 1))
                           : gather_four_bytes(sources),
        scatter_four_bytes(targets[0]),
        find_byte(sources[1], 1),
        find_byte(sources[2], 2),
        chroma->x.low - x,
        chroma->x.high - x,
    };

    if (how.siting == SITING_OTHER)
        return false;
    if (from == LAYOUT_FOUR_BYTES)
        repack_from(direct, &how, sources, targets, LAYOUT_FOUR_BYTES, to);
    else if (from == LAYOUT_422)
        repack_from(direct, &how, sources, targets, LAYOUT_422, to);
    else if (from == LAYOUT_HALF_PLANES)
        repack_from(direct, &how, sources, targets, LAYOUT_HALF_PLANES, to);
    else
        repack_from(direct, &how, sources, targets, LAYOUT_THREE_PLANES, to);
    return true;
}
