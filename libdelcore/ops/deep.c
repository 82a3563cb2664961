/* From two pictures' descriptions to the deep kernel's parameters. */
#include "libdelcore/ops/deep.h"

#include "dsp_kernels/deep/deep.h"
#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/mapping.h"
#include "libdelcore/ops/resampler.h"

#include <math.h>
#include <string.h>

#define COLOURS 7
#define CHROMA 6
#define ALPHA (1 << COMPONENT_ALPHA)
/* Less than this changes no wide sample. */
#define NEGLIGIBLE 1e-6

typedef struct {
    const DelcoreVideoInfo *input, *output;
    const DelcoreFormatInfo *source, *target;
    const DelcoreConvertSettings *settings;
    Mapping columns, rows; /* of the source */
    DeepParams *params;
    GArray *taps;
} Design;

/* A wide sample is gain * value + offset, where the value is on the scale of 8 bits. */
typedef struct {
    gdouble gain, offset;
} Scale;

/* RGB16 is unpacked to bytes. */
static gint get_bits(const DelcoreFormatInfo *format)
{
    return MAX(format->sample.depth, 8);
}

/* A limited range only gains low bits. A full one ends at the largest value of each depth. */
static Scale scale_of(const DelcoreVideoInfo *info, gint component)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    const gdouble gain =
        delcore_video_info_is_limited(info) ? 256 : (65536 - (65536 >> get_bits(format))) / 255.0;

    return (Scale){gain, component > 0 && format->family != DELCORE_FAMILY_RGB ? -128 * gain
                                                                               : -DEEP_ZERO};
}

static gint16 to_wide(Scale scale, gdouble value)
{
    return (gint16)CLAMP(lround(scale.gain * value + scale.offset), G_MININT16, G_MAXINT16);
}

/* @affine, between wide samples. */
static DelcoreAffine widen_affine(DelcoreAffine affine, const DelcoreVideoInfo *from,
                                  const DelcoreVideoInfo *to)
{
    for (gint c = 0; c < 3; c++) {
        const Scale out = scale_of(to, c);
        gdouble *row = affine.m[c];

        row[3] = out.gain * row[3] + out.offset;
        for (gint k = 0; k < 3; k++) {
            const Scale in = scale_of(from, k);

            row[k] *= out.gain / in.gain;
            row[3] -= row[k] * in.offset;
        }
    }
    return affine;
}

/* With as many bits as the factors and a sum of 32 have room for. */
static DeepMix make_mix(const gdouble *row, gint component)
{
    DeepMix mix = {.shift = 16};
    gdouble largest = 0, reach = fabs(row[3]) + 4;
    gboolean changes = fabs(row[3]) > DEEP_ZERO * NEGLIGIBLE;

    for (gint k = 0; k < 3; k++) {
        changes |= fabs(row[k] - (k == component)) > NEGLIGIBLE;
        largest = fmax(largest, fabs(row[k]));
        reach += fabs(row[k]) * DEEP_ZERO;
    }
    if (!changes)
        return (DeepMix){0};
    while (ldexp(largest, mix.shift) > G_MAXINT16 ||
           ldexp(reach, mix.shift) > G_MAXINT32 - 2 * DEEP_ZERO)
        mix.shift--;
    mix.offset = (gint32)lround(ldexp(row[3] + 0.5, mix.shift));
    mix.inputs[0] = component;
    for (gint k = 0; k < 3; k++) {
        mix.factors[mix.count] = (gint16)lround(ldexp(row[k], mix.shift));
        if (mix.factors[mix.count] != 0)
            mix.inputs[mix.count++] = k;
    }
    while (mix.count == 0 || mix.count % 2 != 0)
        mix.inputs[mix.count++] = mix.inputs[0];
    return mix;
}

/* The components that go into those of @outputs, as bit masks. */
static guint find_inputs(const DeepMix *mixes, guint outputs)
{
    guint inputs = outputs & ALPHA;

    for (gint c = 0; c < 3; c++) {
        if (!(outputs >> c & 1))
            continue;
        inputs |= (mixes[c].count == 0) << c;
        for (gint k = 0; k < mixes[c].count; k++)
            inputs |= 1 << mixes[c].inputs[k];
    }
    return inputs;
}

static void describe_format(DeepFormat *deep, const DelcoreFormatInfo *format)
{
    *deep =
        (DeepFormat){format->sample, format->n_packings, format->x_shift, format->y_shift, {{0}}};
    memcpy(deep->packings, format->packings, sizeof deep->packings);
}

static void design_levels(Design *design, const DelcoreConvertExtras *extras)
{
    const gint low_bits = 16 - get_bits(design->source);
    const gboolean is_limited = delcore_video_info_is_limited(design->input);
    DeepLevels *levels = &design->params->levels;

    design->params->stretched = design->source->family == DELCORE_FAMILY_RGB ? COLOURS : 1;
    levels->black = extras->black << low_bits;
    levels->span = (extras->white - extras->black) << low_bits;
    levels->new_black = is_limited ? 16 * 256 : 0;
    levels->new_span = is_limited ? 219 * 256 : 65536 - (1 << low_bits);
    levels->shift = 16 - g_bit_storage(levels->span);
    /* Rounded up, so that white is reached. */
    levels->gain =
        (guint16)ceil(ldexp(levels->new_span, DEEP_GAIN_BITS - levels->shift) / levels->span);
}

static void design_balance(Design *design)
{
    const DelcoreBalance *balance = &design->settings->balance;
    const DelcoreAdjustment adjustment = delcore_balance_get_adjustment(balance, design->input);
    const DelcoreAffine affine = widen_affine(adjustment.mix, design->input, design->input);
    const Scale scale = scale_of(design->input, 0);
    DeepParams *params = design->params;

    for (gint c = 0; c < 3; c++)
        if (adjustment.mixed >> c & 1)
            params->balance[c] = make_mix(affine.m[c], c);
    params->curved = adjustment.curved;
    params->curve = (gint32)design->taps->len;
    for (gint i = 0; params->curved && i < DEEP_CURVE_SIZE; i++) {
        const gint octave = MAX(i / DEEP_CURVE_OCTAVE - 1, 0);
        const gdouble value = ((i - octave * DEEP_CURVE_OCTAVE) << octave) / scale.gain;
        const gint16 entry = to_wide((Scale){scale.gain / 2, scale.offset / 2},
                                     delcore_balance_apply_curve(balance, design->input, value));

        g_array_append_val(design->taps, entry);
    }
}

/* 16-bit products are enough for an output of 8 bits. */
static void design_rgb(Design *design, const DelcoreAffine *affine, guint8 alpha)
{
    DeepParams *params = design->params;
    ConvertMix matrix[3];

    for (gint c = 0; c < 3; c++) {
        for (gint k = 0; k < 3; k++)
            matrix[c].factors[k] = (gint16)lround(ldexp(affine->m[c][k], DEEP_RGB_BITS));
        matrix[c].offset =
            (gint16)lround(ldexp(affine->m[c][3] + DEEP_ZERO + 128, CONVERT_SUM_BITS - 8) - 0.5);
    }
    params->has_rgb = TRUE;
    params->rgb = delcore_matrix_get_rgb(matrix, design->target->packings, &params->v_first);
    params->rgb.alpha = alpha;
}

static void design_matrix(Design *design, guint8 alpha)
{
    const DelcoreFormatInfo *source = design->source, *target = design->target;
    DelcoreAffine affine = widen_affine(delcore_affine_between(design->input, design->output),
                                        design->input, design->output);

    /* Grey has no chroma to mix. */
    for (gint c = 0; source->family == DELCORE_FAMILY_GRAY && c < 3; c++)
        for (gint k = 1; k < 3; k++)
            affine.m[c][k] = c == k && target->family != DELCORE_FAMILY_RGB;
    for (gint c = 0; c < 3; c++)
        design->params->matrix[c] = make_mix(affine.m[c], c);
    if (source->family != DELCORE_FAMILY_RGB && target->family == DELCORE_FAMILY_RGB &&
        target->packings[0].step >= 3 && !(source->has_alpha && target->has_alpha))
        design_rgb(design, &affine, alpha);
}

static Sampling design_axis(Design *design, ConvertAxis *axis, const Mapping *mapping, DeepGrid to,
                            DeepGrid from)
{
    const Sampling sampling = delcore_mapping_sample(
        mapping, design->settings, from == DEEP_GRID_CHROMA ? mapping->source_chroma : PIXEL_GRID,
        to == DEEP_GRID_CHROMA ? mapping->output_chroma : PIXEL_GRID, axis);

    delcore_resampler_design_smooth(axis, design->taps, sampling.method, sampling.centre,
                                    sampling.step);
    return sampling;
}

static DeepColumns choose_columns(const Design *design, const ConvertAxis *axis, gdouble step)
{
    const gint16 *taps = &g_array_index(design->taps, gint16, axis->first_tap);
    const gint half = 1 << (CONVERT_TAP_BITS - 1);

    if (axis->is_copy)
        return DEEP_COLUMNS_COPIED;
    if (step == 0.5 && axis->n_taps <= 2)
        return DEEP_COLUMNS_DOUBLED;
    if (step == 2 && (axis->n_taps == 2 || axis->n_taps == 3) && taps[1] == half &&
        taps[0] == half / (axis->n_taps - 1))
        return DEEP_COLUMNS_HALVED;
    return axis->n_taps == 1 ? DEEP_COLUMNS_PICKED : DEEP_COLUMNS_FILTERED;
}

/* Works back from the components that the output has on @grid. */
static void design_grid(Design *design, DeepGrid grid)
{
    DeepParams *params = design->params;
    const guint present = (design->source->family == DELCORE_FAMILY_GRAY ? 1 : COLOURS) |
                          (design->source->has_alpha && design->target->has_alpha ? ALPHA : 0);
    const guint subsampled = design->source->x_shift > 0 ? CHROMA : 0;

    for (gint i = 0; i < design->target->n_packings; i++)
        for (gint c = 0; c < N_COMPONENTS; c++)
            if (packing_holds(&design->target->packings[i], c) &&
                deep_get_grid(&params->target, c) == grid)
                params->made[grid] |= 1 << c;
    params->balanced[grid] =
        params->has_rgb ? COLOURS : find_inputs(params->matrix, params->made[grid]);

    const guint needed = find_inputs(params->balance, params->balanced[grid]);

    params->constants[grid] = needed & ~present;
    for (DeepGrid from = 0; from < DEEP_GRIDS; from++) {
        DeepFetch *fetch = &params->fetches[grid][from];

        fetch->components =
            needed & present & (from == DEEP_GRID_CHROMA ? subsampled : ~subsampled);
        if (!fetch->components)
            continue;

        const gdouble step = design_axis(design, &fetch->x, &design->columns, grid, from).step;

        design_axis(design, &fetch->y, &design->rows, grid, from);
        fetch->columns = choose_columns(design, &fetch->x, step);
        params->crops[from] =
            rect_from_edges(fetch->x.low, fetch->y.low, fetch->x.high + 1, fetch->y.high + 1);
    }
}

/* Sets in @bits the rows of the source that the taps of @axis lie on. */
static void mark_used_rows(guint16 *bits, const DeepParams *params, const ConvertAxis *axis,
                           DelcoreRect region)
{
    const gint32 start = params->transposed ? region.x : region.y;
    const gint32 end = start + (params->transposed ? region.width : region.height);

    for (gint32 i = start; i < end; i++) {
        const gint32 first = convert_position_of(axis, params->reverse_rows ? -i : i) >> 8;

        for (gint32 k = 0; k < axis->n_taps; k++) {
            const gint32 row = CLAMP(first + k, axis->low, axis->high);

            bits[row >> 4] |= 1 << (row & 15);
        }
    }
}

/* Downscaling with few taps passes over rows, which then need no unpacking. */
static gint32 design_used_rows(Design *design, const Packing *packing)
{
    const DeepParams *params = design->params;
    const DelcoreRect inside =
        rect_intersect(params->picture, delcore_video_info_get_stored_area(design->output));
    guint16 bits[DELCORE_MAX_SIZE / 16] = {0};
    guint components = 0;

    for (gint c = 0; c < N_COMPONENTS; c++)
        components |= packing_holds(packing, c) << c;
    for (gint i = 0; i < DEEP_GRIDS * DEEP_GRIDS; i++) {
        const DeepFetch *fetch = &params->fetches[i / DEEP_GRIDS][i % DEEP_GRIDS];

        if (!(fetch->components & components))
            continue;
        if (fetch->y.step.coarse <= (guint32)fetch->y.n_taps << 8)
            return -1;
        mark_used_rows(bits, params, &fetch->y, deep_get_region(params, i / DEEP_GRIDS, inside));
    }

    const gint32 place = (gint32)design->taps->len;

    g_array_append_vals(design->taps, bits, (design->input->height + 15) / 16);
    return place;
}

static void design_border(Design *design)
{
    static const DelcoreVideoInfo rgb = {.format = DELCORE_FORMAT_RGB};
    const DelcoreAffine affine = delcore_affine_between(&rgb, design->output);
    const guint32 argb = design->settings->border_color;

    for (gint c = 0; c < 3; c++)
        design->params->border[c] =
            to_wide(scale_of(design->output, c),
                    affine.m[c][0] * (argb >> 16 & 255) + affine.m[c][1] * (argb >> 8 & 255) +
                        affine.m[c][2] * (argb & 255) + affine.m[c][3]);
    design->params->border[COMPONENT_ALPHA] =
        to_wide(scale_of(&rgb, 0), design->target->has_alpha ? argb >> 24 : 255);
}

static gboolean keeps_values(const DeepParams *params)
{
    for (gint c = 0; c < 3; c++)
        if (params->balance[c].count > 0 || params->matrix[c].count > 0)
            return FALSE;
    return !params->stretched && !params->curved;
}

static gboolean only_picks(const Design *design)
{
    const DeepParams *params = design->params;
    const DeepFetch *fetch = &params->fetches[DEEP_GRID_PIXELS][DEEP_GRID_PIXELS];

    return design->source == design->target && design->source->family == DELCORE_FAMILY_GRAY &&
           design->source->sample.depth == 16 && keeps_values(params) && !params->transposed &&
           fetch->x.n_taps == 1 && fetch->y.n_taps == 1 && !fetch->x.is_copy;
}

static gboolean only_shortens(const DeepParams *params)
{
    if (params->source.sample.type != SAMPLE_WORD_LE || !keeps_values(params) ||
        params->transposed || params->reverse_rows || params->reverse_columns ||
        params->source.n_packings != params->target.n_packings)
        return FALSE;
    for (gint i = 0; i < params->target.n_packings; i++) {
        const Packing *from = &params->source.packings[i], *to = &params->target.packings[i];
        const DeepGrid grid = deep_get_grid(&params->target, to->components[0]);
        const DeepFetch *fetch = &params->fetches[grid][grid];

        if (from->kind != PACKING_WORDS || to->kind != PACKING_BYTES ||
            from->step != 2 * to->step || from->x_shift != to->x_shift || !fetch->x.is_copy ||
            !fetch->y.is_copy ||
            memcmp(from->components, to->components, sizeof to->components) != 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean has_columns(const DeepParams *params, DeepColumns kind)
{
    for (gint i = 0; i < DEEP_GRIDS * DEEP_GRIDS; i++)
        if (params->fetches[i / DEEP_GRIDS][i % DEEP_GRIDS].columns == kind)
            return TRUE;
    return FALSE;
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    DelcoreRect *windows = (DelcoreRect *)&tile->windows;

    tile->scratch_size = deep_measure_tile(pass->params, tile->rect, windows,
                                           windows + pass->n_inputs * DELCORE_MAX_PLANES);
}

void delcore_deep_design_pass(DelcorePass *pass, const DelcoreVideoInfo *input,
                              const DelcoreVideoInfo *output,
                              const DelcoreConvertSettings *settings,
                              const DelcoreConvertExtras *extras, const FieldMapping *field)
{
    g_autoptr(GArray) taps = g_array_new(FALSE, FALSE, sizeof(gint16));
    DeepParams *params = g_new0(DeepParams, 1);
    Design design = {input,
                     output,
                     delcore_format_get_info(input->format),
                     delcore_format_get_info(output->format),
                     settings,
                     .params = params,
                     .taps = taps};
    const guint8 alpha = design.target->has_alpha ? extras->alpha : 255;

    delcore_mappings_find(input, output, settings, &design.columns, &design.rows);
    delcore_mapping_set_field(&design.rows, settings, field);
    describe_format(&params->source, design.source);
    describe_format(&params->target, design.target);
    params->output_port = (gint32)pass->n_inputs;
    params->transposed = delcore_direction_is_transposed(settings->direction);
    params->reverse_columns = design.columns.reversed;
    params->reverse_rows = design.rows.reversed;
    params->picture = delcore_convert_find_picture(settings, output);
    params->alpha = (gint16)(alpha * 256 - DEEP_ZERO);
    if (extras->white > 0)
        design_levels(&design, extras);
    design_balance(&design);
    design_matrix(&design, alpha);
    design_grid(&design, DEEP_GRID_PIXELS);
    design_grid(&design, DEEP_GRID_CHROMA);
    for (gint i = 0; i < design.source->n_packings; i++)
        params->used_rows[i] = design_used_rows(&design, &design.source->packings[i]);
    design_border(&design);
    params->only_shortens = only_shortens(params);
    pass->rereads_input = params->only_picks = only_picks(&design);
    /* Short strips stay in the first cache, but rows share the work of listing picked columns, and
     * a column that is transposed should fill several vectors. */
    params->strip_rows = has_columns(params, DEEP_COLUMNS_PICKED) ? 32 : 8;
    if (params->transposed || has_columns(params, DEEP_COLUMNS_FILTERED)) {
        params->strip_rows = 2 * DELCORE_MAX_SIZE;
        pass->cpu_tile_width = 256;
        /* Bands of equal height, since a thin last one could not be transposed in vectors. */
        pass->cpu_tile_height = round_up(output->height / ((output->height + 127) / 128) + 1, 8);
    }

    pass->kernel = delcore_kernel_find("deep");
    pass->describe_tile = describe_tile;
    pass->params_size = sizeof *params + taps->len * sizeof params->taps[0];
    pass->params = params = g_realloc(params, pass->params_size);
    memcpy(params->taps, taps->data, taps->len * sizeof params->taps[0]);
}
