#include "libdelcore/ops/convert-loop.h"

#include <string.h>

/* Where the stages would take the source's sample for the output's first. */
static gint32 find_offset(const ConvertAxis *axis)
{
    return convert_position_of(axis, 0) >> 8;
}

/* -1 if @packing does not hold it. */
static gint find_byte(const Packing *packing, gint component)
{
    for (gint k = 0; k < packing->step; k++)
        if (packing->components[k] == component)
            return k;
    return -1;
}

static const Packing *find_packing(const Packing *packings, gint count, gint component)
{
    for (gint i = 0; i < count; i++)
        if (find_byte(&packings[i], component) >= 0)
            return &packings[i];
    return NULL;
}

static gboolean is_fetched(const ConvertParams *params, gint component)
{
    const ConvertFetch *fetch = component == 1 || component == 2
                                    ? convert_get_chroma_fetch(params)
                                    : &params->fetches[CONVERT_GRID_PIXELS];

    return find_packing(fetch->sources, fetch->n_sources, component) != NULL;
}

static ConvertLayout find_layout(const Packing *luma, const Packing *chroma)
{
    if (luma->kind == PACKING_422)
        return CONVERT_LAYOUT_422;
    if (luma->kind != PACKING_BYTES || (luma->step != 1 && luma->step != 4))
        return CONVERT_LAYOUT_OTHER;
    if (luma->step == 4)
        return CONVERT_LAYOUT_FOUR_BYTES;
    if (!chroma)
        return CONVERT_LAYOUT_LUMA;
    if (chroma->step != 1)
        return chroma->x_shift ? CONVERT_LAYOUT_HALF_PAIRS : CONVERT_LAYOUT_FULL_PAIRS;
    return chroma->x_shift ? CONVERT_LAYOUT_HALF_PLANES : CONVERT_LAYOUT_THREE_PLANES;
}

static ConvertSide describe_side(const Packing *packings, gint count, gboolean with_chroma)
{
    const Packing *luma = find_packing(packings, count, 0);
    const Packing *u = with_chroma ? find_packing(packings, count, 1) : NULL;
    const Packing *v = with_chroma ? find_packing(packings, count, 2) : NULL;
    const ConvertLayout layout = find_layout(luma, u);

    return (ConvertSide){
        .layout = layout,
        .first_byte = layout == CONVERT_LAYOUT_422 ? packing_find_luma_byte(luma)
                                                   : luma->components[0] == COMPONENT_ALPHA,
        .v_first = u && u == v && find_byte(u, 2) < find_byte(u, 1),
        .packings = {*luma, u ? *u : *luma, v ? *v : *luma},
    };
}

/* The component that a loop takes as its colour @k. */
static gint get_colour(const ConvertSide *side, gint k)
{
    return side->layout == CONVERT_LAYOUT_FOUR_BYTES
               ? side->packings[0].components[side->first_byte + k]
               : k;
}

static void arrange_matrix(ConvertLoop *loop, const ConvertMix *matrix)
{
    for (gint c = 0; c < 3; c++) {
        const ConvertMix *mix = &matrix[get_colour(&loop->to, c)];

        loop->matrix[c].offset = mix->offset;
        for (gint k = 0; k < 3; k++)
            loop->matrix[c].factors[k] = mix->factors[get_colour(&loop->from, k)];
    }
}

/* For two formats of four bytes, or two of packed 4:2:2. */
static void arrange_bytes(ConvertLoop *loop)
{
    const Packing *source = loop->from.packings, *target = loop->to.packings;

    for (gint k = 0; k < 4; k++) {
        const gint component = (guint8)target->components[k];
        const gboolean is_second_luma = target->kind == PACKING_422 && component == 0 && k >= 2;

        loop->order[k] = component == COMPONENT_ALPHA && !loop->keeps_alpha
                             ? CONVERT_FILL
                             : find_byte(source, component) + (is_second_luma ? 2 : 0);
    }
}

/* Whether each sample of chroma is the source's as it stands, from under the same pixels. */
static gboolean keeps_chroma_columns(const ConvertParams *params)
{
    const ConvertAxis *across = &convert_get_chroma_fetch(params)->x;

    return across->is_copy &&
           find_offset(across) * (1 << params->chroma_x_shift) == params->loop.dx;
}

static gboolean keeps_chroma_rows(const ConvertParams *params)
{
    const ConvertAxis *down = &convert_get_chroma_fetch(params)->y;

    return down->is_copy && find_offset(down) * (1 << params->chroma_y_shift) == params->loop.dy;
}

/* The planes need not be in the same order. */
static const Packing *find_match(const DelcoreFormatInfo *source, const Packing *target)
{
    return find_packing(source->packings, source->n_packings, target->components[0]);
}

static gboolean can_copy(const ConvertParams *params, const DelcoreFormatInfo *source)
{
    if (params->has_matrix || source->n_packings != params->n_targets ||
        !keeps_chroma_columns(params) || !keeps_chroma_rows(params))
        return FALSE;
    for (gint i = 0; i < params->n_targets; i++) {
        const Packing *to = &params->targets[i], *from = find_match(source, to);

        if (!from || from->kind != to->kind || from->step != to->step ||
            from->x_shift != to->x_shift || from->y_shift != to->y_shift ||
            memcmp(from->components, to->components, sizeof to->components) != 0 ||
            (find_byte(to, COMPONENT_ALPHA) >= 0 && !params->loop.keeps_alpha))
            return FALSE;
    }
    return TRUE;
}

/* How the stages would filter chroma across, from where their first tap lies. */
static gboolean find_siting(const ConvertParams *params, ConvertSiting *siting)
{
    const ConvertLoop *loop = &params->loop;
    const ConvertAxis *axis = &convert_get_chroma_fetch(params)->x;
    const gboolean from_half = convert_layout_is_subsampled(loop->from.layout);
    const gboolean to_half = convert_layout_is_subsampled(loop->to.layout);
    const gint32 offset = convert_position_of(axis, 0) - loop->dx * (from_half ? 128 : 256);

    *siting = CONVERT_SITING_NEAREST;
    if (loop->to.layout == CONVERT_LAYOUT_LUMA)
        return TRUE;
    if (from_half == to_half)
        return keeps_chroma_columns(params);
    if (to_half) {
        *siting = axis->n_taps == 3 ? CONVERT_SITING_COSITED : CONVERT_SITING_CENTRED;
        return (axis->n_taps == 2 && offset >> 8 == 0) || (axis->n_taps == 3 && offset >> 8 == -1);
    }
    if (axis->n_taps == 1)
        return offset >= 0 && offset < 128;
    *siting = offset == 0 ? CONVERT_SITING_COSITED : CONVERT_SITING_CENTRED;
    return offset == 0 || offset == -64;
}

/* Loops weigh two rows of chroma in quarters, as a frame needs. A field's chroma lies at eighths.
 */
static gboolean has_rows_at_quarters(const ConvertAxis *down)
{
    return down->n_taps == 1 || convert_position_of(down, 0) % 64 == 0;
}

static gboolean can_repack(const ConvertParams *params, ConvertSiting *siting)
{
    const ConvertLayout from = params->loop.from.layout, to = params->loop.to.layout;
    const gboolean is_subsampled = convert_layout_is_subsampled(to) ||
                                   (convert_layout_is_subsampled(from) && is_fetched(params, 1));

    if (from >= CONVERT_LAYOUT_OTHER || from == CONVERT_LAYOUT_HALF_PAIRS ||
        to >= CONVERT_LAYOUT_OTHER || to == CONVERT_LAYOUT_HALF_PAIRS ||
        (from == CONVERT_LAYOUT_LUMA && to != CONVERT_LAYOUT_LUMA) || params->chroma_y_shift > 0 ||
        params->fetches[CONVERT_GRID_UPSAMPLING].n_sources > 0 ||
        (params->has_matrix && is_subsampled) ||
        !has_rows_at_quarters(&convert_get_chroma_fetch(params)->y))
        return FALSE;
    for (gint k = 0; k < 3 && !params->has_matrix; k++)
        if (get_colour(&params->loop.from, k) != get_colour(&params->loop.to, k))
            return FALSE;
    return find_siting(params, siting);
}

/* Whether each two pixels of the output, from the first on, share a sample of the source's chroma.
 */
static gboolean find_rgb_siting(const ConvertParams *params, ConvertSiting *siting)
{
    const ConvertUpsampling *across = &params->upsampling_x;
    const gint32 quarters = across->offset - 2 * params->loop.dx;

    *siting = !across->fraction_mask ? CONVERT_SITING_NEAREST
              : quarters == 0        ? CONVERT_SITING_COSITED
                                     : CONVERT_SITING_CENTRED;
    return params->loop.dx % 2 == 0 && across->shift == 1 &&
           (quarters == 0 || quarters == (across->fraction_mask ? -1 : 1));
}

/* For a picture that is at most cropped. */
static ConvertLoopKind choose_upright_loop(ConvertParams *params, const DelcoreFormatInfo *source)
{
    ConvertLoop *loop = &params->loop;
    const ConvertLayout from = loop->from.layout, to = loop->to.layout;
    const gboolean can_subsample =
        !params->cosited_y && (to == CONVERT_LAYOUT_HALF_PLANES || to == CONVERT_LAYOUT_HALF_PAIRS);
    ConvertSiting siting;

    if (can_copy(params, source)) {
        for (gint i = 0; i < params->n_targets; i++)
            loop->from.packings[i] = *find_match(source, &params->targets[i]);
        return CONVERT_LOOP_COPY;
    }
    loop->width_mask = 1;
    if (params->suits_rgb) {
        loop->from = describe_side(source->packings, source->n_packings, TRUE);
        if ((loop->from.layout != CONVERT_LAYOUT_HALF_PLANES &&
             loop->from.layout != CONVERT_LAYOUT_HALF_PAIRS) ||
            !params->fetches[CONVERT_GRID_UPSAMPLING].y.is_copy ||
            !find_rgb_siting(params, &siting))
            return CONVERT_LOOP_STAGES;
        loop->siting = siting;
        return params->has_rgb ? CONVERT_LOOP_TO_RGB : CONVERT_LOOP_TO_RGBA;
    }
    if (can_subsample && params->has_matrix && params->narrows &&
        from == CONVERT_LAYOUT_FOUR_BYTES) {
        loop->siting = params->cosited_x ? CONVERT_SITING_COSITED : CONVERT_SITING_CENTRED;
        return CONVERT_LOOP_SUBSAMPLE_RGB;
    }
    if (can_subsample && !params->has_matrix && from == CONVERT_LAYOUT_422 &&
        keeps_chroma_columns(params))
        return CONVERT_LOOP_SUBSAMPLE_422;
    if (loop->dx % 2 != 0 || !can_repack(params, &siting))
        return CONVERT_LOOP_STAGES;
    loop->siting = siting;
    return CONVERT_LOOP_REPACK;
}

/* Whether every group of bytes in the output is one of the source's. */
static gboolean moves_whole_groups(const ConvertParams *params)
{
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const Packing *from = params->loop.from.packings, *to = params->targets;

    return !params->has_matrix && from->kind == to->kind && from->step == to->step &&
           (to->step == 4 || to->kind == PACKING_RGB16) && pixels->x.n_taps == 1 &&
           pixels->y.n_taps == 1 &&
           (to->kind != PACKING_422 ||
            (!params->is_scaled && !params->reverse_columns && keeps_chroma_columns(params)));
}

void delcore_convert_choose_loop(ConvertParams *params, const DelcoreFormatInfo *source)
{
    const ConvertFetch *pixels = &params->fetches[CONVERT_GRID_PIXELS];
    const gboolean keeps_columns = pixels->x.is_copy && !params->reverse_columns;
    const gboolean is_upright = keeps_columns && !params->is_scaled && !params->reverse_rows;
    ConvertLoop *loop = &params->loop;

    if (params->transposed || params->tone.mixed || params->tone.looked_up)
        return;
    loop->keeps_alpha = is_fetched(params, COMPONENT_ALPHA);
    loop->width_mask = params->chroma_x_shift;
    loop->height_mask = params->chroma_y_shift;
    loop->dx = find_offset(&pixels->x);
    loop->dy = find_offset(&pixels->y);
    loop->from = describe_side(source->packings, source->n_packings, is_fetched(params, 1));
    loop->to = describe_side(params->targets, params->n_targets, TRUE);
    arrange_matrix(loop, params->matrix);
    /* Padding after an odd side repeats the source's edge, which is left to the stages. */
    loop->area = params->picture;
    if (keeps_columns)
        loop->area.width = MIN(loop->area.width, pixels->x.high + 1 - loop->dx - loop->area.x);
    if (is_upright) {
        loop->area.height = MIN(loop->area.height, pixels->y.high + 1 - loop->dy - loop->area.y);
        loop->kind = choose_upright_loop(params, source);
    }
    /* No other loop knows a fourth plane. */
    if (loop->kind != CONVERT_LOOP_COPY && loop->kind != CONVERT_LOOP_TO_RGBA &&
        MAX(source->n_packings, params->n_targets) > DELCORE_MAX_PLANES)
        loop->kind = CONVERT_LOOP_STAGES;
    if (loop->kind != CONVERT_LOOP_COPY && moves_whole_groups(params)) {
        arrange_bytes(loop);
        loop->width_mask = params->chroma_x_shift;
        loop->kind = params->targets[0].kind == PACKING_RGB16 ? CONVERT_LOOP_PICK_RGB16
                     : keeps_columns                          ? CONVERT_LOOP_REORDER
                                                              : CONVERT_LOOP_PICK;
    }
}
