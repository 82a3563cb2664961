/* From two pictures' descriptions to the convert kernel's parameters. */
#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/convert-loop.h"
#include "libdelcore/ops/deep.h"
#include "libdelcore/ops/fields.h"
#include "libdelcore/ops/resampler.h"
#include "libdelcore/stream/pass.h"

#include <delcore/error.h>
#include <math.h>
#include <string.h>

/* Keeps every sample position within 32 bits. */
#define MAX_PICTURE_REACH (4 * DELCORE_MAX_SIZE)

typedef struct {
    const DelcoreConvertSettings *settings;
    const DelcoreFormatInfo *source, *target;
    Mapping columns, rows; /* of the source */
    gboolean keeps_alpha;
    ConvertParams *params;
    GArray *taps;
} Design;

void delcore_convert_settings_init(DelcoreConvertSettings *settings)
{
    *settings = (DelcoreConvertSettings){
        .method = DELCORE_METHOD_BILINEAR,
        .chroma_resampler = DELCORE_CHROMA_LINEAR,
        .border_color = 0xFF000000,
        .balance = {.contrast = 1, .saturation = 1, .gamma = 1},
    };
}

gboolean delcore_direction_is_transposed(DelcoreDirection direction)
{
    return direction == DELCORE_DIRECTION_90R || direction == DELCORE_DIRECTION_90L ||
           direction == DELCORE_DIRECTION_UL_LR || direction == DELCORE_DIRECTION_UR_LL;
}

static void design_axis(Design *design, ConvertAxis *axis, const Mapping *mapping, Grid from,
                        Grid to)
{
    const Sampling sampling = delcore_mapping_sample(mapping, design->settings, from, to, axis);

    delcore_resampler_design(axis, design->taps, sampling.method, sampling.centre, sampling.step);
}

/* Chroma stays subsampled for the matrix to interpolate in 16 bits, unless the source has a sample
 * for every pixel of the output, or is a field, whose phases are eighths. */
static ConvertUpsampling design_upsampling_axis(Design *design, ConvertAxis *axis,
                                                const Mapping *mapping)
{
    const gboolean linear = design->settings->chroma_resampler == DELCORE_CHROMA_LINEAR;
    gint32 quarters = -1;

    if (mapping->source_chroma.shift == 0 || mapping->crop_size >= 2 * mapping->picture_size ||
        (mapping->source_chroma.offset != 0 && !mapping_is_scaled(mapping))) {
        design_axis(design, axis, mapping, mapping->source_chroma, PIXEL_GRID);
        return (ConvertUpsampling){2, 0, 0};
    }
    if (mapping_is_scaled(mapping)) {
        design_axis(design, axis, mapping, mapping->source_chroma, (Grid){1, FALSE, 0});
    } else {
        delcore_mapping_set_edges(mapping, mapping->source_chroma, axis);
        delcore_resampler_design(axis, design->taps, DELCORE_METHOD_NEAREST, 0, 1);
        quarters = (gint32)lround(
            delcore_mapping_find_centre(mapping, mapping->source_chroma, PIXEL_GRID) *
            (mapping->reversed ? -4 : 4));
    }
    return linear ? (ConvertUpsampling){1, quarters, 3} : (ConvertUpsampling){1, quarters + 2, 0};
}

/* Lists the source's packings that hold the components in the bit mask @wanted. */
static void choose_sources(const Design *design, ConvertFetch *fetch, guint wanted)
{
    for (gint32 i = 0; i < design->source->n_packings; i++) {
        Packing packing = design->source->packings[i];
        gboolean is_wanted = FALSE;

        /* Its luma alone is every second byte, and its chroma two of every four. */
        if (packing.kind == PACKING_422) {
            packing.kind = PACKING_BYTES;
            packing.step = wanted & 1 ? 2 : 4;
        }
        for (gint32 k = 0; k < packing.step; k++) {
            if (wanted >> packing.components[k] & 1)
                is_wanted = TRUE;
            else
                packing.components[k] = COMPONENT_NONE;
        }
        if (is_wanted)
            fetch->sources[fetch->n_sources++] = packing;
    }
}

static void design_fetches(Design *design, gboolean luma_needs_chroma)
{
    const guint chroma = 1 << 1 | 1 << 2;
    ConvertParams *params = design->params;
    ConvertFetch *fetches = params->fetches;
    const gboolean source_subsampled = design->source->x_shift > 0;
    const gboolean target_subsampled = design->target->x_shift > 0;
    const gboolean needs_full_chroma = params->n_full_size == 3 || luma_needs_chroma;
    const gboolean chroma_with_pixels =
        !source_subsampled && (needs_full_chroma || (params->has_matrix && target_subsampled));
    ConvertFetch *fetch = &fetches[CONVERT_GRID_PIXELS];

    choose_sources(design, fetch,
                   1 | (chroma_with_pixels ? chroma : 0) | design->keeps_alpha << COMPONENT_ALPHA);
    design_axis(design, &fetch->x, &design->columns, PIXEL_GRID, PIXEL_GRID);
    design_axis(design, &fetch->y, &design->rows, PIXEL_GRID, PIXEL_GRID);
    params->narrows = chroma_with_pixels && target_subsampled;

    if (params->has_matrix && source_subsampled && needs_full_chroma) {
        fetch = &fetches[CONVERT_GRID_UPSAMPLING];
        choose_sources(design, fetch, chroma);
        *(params->transposed ? &params->upsampling_y : &params->upsampling_x) =
            design_upsampling_axis(design, &fetch->x, &design->columns);
        *(params->transposed ? &params->upsampling_x : &params->upsampling_y) =
            design_upsampling_axis(design, &fetch->y, &design->rows);
    }
    if (!chroma_with_pixels && (target_subsampled || (!params->has_matrix && needs_full_chroma))) {
        fetch = &fetches[CONVERT_GRID_CHROMA];
        choose_sources(design, fetch, chroma);
        design_axis(design, &fetch->x, &design->columns, design->columns.source_chroma,
                    design->columns.output_chroma);
        design_axis(design, &fetch->y, &design->rows, design->rows.source_chroma,
                    design->rows.output_chroma);
    }
}

static void design_matrix(Design *design, const DelcoreAffine *affine)
{
    static const DelcoreAffine identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const gboolean only_luma = design->target->family == DELCORE_FAMILY_GRAY;
    ConvertParams *params = design->params;

    params->n_full_size = only_luma || design->target->x_shift > 0 ? 1 : 3;
    for (gint c = 0; c < 3; c++) {
        params->matrix[c] = delcore_affine_get_mix(affine, c);
        for (gint k = 0; k < 4 && (c == 0 || !only_luma); k++)
            params->has_matrix |= fabs(affine->m[c][k] - identity.m[c][k]) > 1e-6;
    }
}

static void design_rgb(Design *design)
{
    ConvertParams *params = design->params;

    params->suits_rgb = TRUE;
    params->has_rgb = !design->keeps_alpha;
    /* So that the stages, which keep alpha, round as rgb does. */
    params->matrix[1].offset = params->matrix[2].offset = params->matrix[0].offset;
    params->rgb =
        delcore_matrix_get_rgb(params->matrix, design->target->packings, &params->v_first);
    params->rgb.alpha = params->alpha;
}

static void design_output(Design *design, const DelcoreVideoInfo *output)
{
    ConvertParams *params = design->params;
    const Mapping *across = params->transposed ? &design->rows : &design->columns;
    const Mapping *down = params->transposed ? &design->columns : &design->rows;

    params->picture = delcore_convert_find_picture(design->settings, output);
    delcore_colour_from_argb(output, design->settings->border_color, params->border);
    params->chroma_x_shift = design->target->x_shift;
    params->chroma_y_shift = design->target->y_shift;
    params->cosited_x = across->output_chroma.shift && across->output_chroma.cosited;
    params->cosited_y = down->output_chroma.shift && down->output_chroma.cosited;
    params->n_targets = design->target->n_packings;
    memcpy(params->targets, design->target->packings, sizeof params->targets);
}

/* Short strips stay in the first cache, but transposing and column filters work down columns. */
static gint32 choose_strip_rows(const ConvertParams *params)
{
    if (params->transposed)
        return 2 * DELCORE_MAX_SIZE;
    for (gint grid = 0; grid < CONVERT_GRIDS; grid++)
        if (params->fetches[grid].n_sources > 0 && !params->fetches[grid].x.is_copy)
            return 32;
    return params->has_rgb ? 16 : 8;
}

static gboolean rereads_source(const ConvertParams *params)
{
    if (params->loop.kind == CONVERT_LOOP_PICK_RGB16)
        return TRUE;
    /* Unless they are scaled, planes of chroma are upsampled where they lie. */
    if (!params->is_scaled)
        return params->fetches[CONVERT_GRID_UPSAMPLING].n_sources > 1;
    for (gint grid = 0; grid < CONVERT_GRIDS; grid++) {
        const ConvertFetch *fetch = &params->fetches[grid];

        if (fetch->n_sources > 0 && (guint32)fetch->y.n_taps * 256 > fetch->y.step.coarse)
            return TRUE;
    }
    return FALSE;
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    DelcoreRect *windows = (DelcoreRect *)&tile->windows;

    tile->scratch_size = convert_measure_tile(pass->params, tile->rect, windows,
                                              windows + pass->n_inputs * DELCORE_MAX_PLANES);
}

static gboolean is_within(gdouble value, gdouble low, gdouble high)
{
    return value >= low && value <= high;
}

static gboolean check_settings(const DelcoreVideoInfo *input,
                               const DelcoreConvertSettings *settings, GError **error)
{
    const DelcoreBalance *balance = &settings->balance;
    const DelcoreRect *picture = &settings->picture;
    const char *wrong = NULL;

    if (MIN(MIN(settings->left, settings->right), MIN(settings->top, settings->bottom)) < 0 ||
        (gint64)settings->left + settings->right >= input->width ||
        (gint64)settings->top + settings->bottom >= input->height) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the crop (left %d, right %d, top %d, bottom %d) does not fit a %dx%d picture",
                    settings->left, settings->right, settings->top, settings->bottom, input->width,
                    input->height);
        return FALSE;
    }
    if (settings->direction > DELCORE_DIRECTION_UR_LL)
        wrong = "direction";
    else if (!delcore_method_is_known(settings->method))
        wrong = "method";
    else if (settings->chroma_resampler > DELCORE_CHROMA_LINEAR)
        wrong = "chroma resampler";
    else if (!is_within(picture->x, -MAX_PICTURE_REACH, MAX_PICTURE_REACH) ||
             !is_within(picture->y, -MAX_PICTURE_REACH, MAX_PICTURE_REACH) ||
             MAX(picture->width, picture->height) > MAX_PICTURE_REACH)
        wrong = "picture's place";
    else if (!is_within(balance->contrast, 0, 2) || !is_within(balance->brightness, -1, 1) ||
             !is_within(balance->hue, -1, 1) || !is_within(balance->saturation, 0, 2) ||
             !is_within(balance->gamma, 0.01, 10))
        wrong = "balance";
    if (wrong)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "the %s is out of range", wrong);
    return !wrong;
}

static gboolean check_levels(const DelcoreVideoInfo *input, const DelcoreConvertExtras *extras,
                             GError **error)
{
    const guint largest = (1 << MAX(delcore_format_get_depth(input->format), 8)) - 1;

    if ((extras->black | extras->white) == 0 ||
        (extras->black < extras->white && extras->white <= largest))
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "the levels are %u and %u; black must be below white, and white at most %u in %s",
                extras->black, extras->white, largest, delcore_format_get_name(input->format));
    return FALSE;
}

static void design_pass(DelcorePass *pass, const DelcoreVideoInfo *input,
                        const DelcoreVideoInfo *output, const DelcoreConvertSettings *settings,
                        guint8 alpha, const FieldMapping *field)
{
    g_autoptr(GArray) taps = g_array_new(FALSE, FALSE, sizeof(gint16));
    ConvertParams *params = g_new0(ConvertParams, 1);
    DelcoreFormatInfo source = *delcore_format_get_info(input->format);
    Design design = {settings, &source, delcore_format_get_info(output->format), .params = params,
                     .taps = taps};
    const DelcoreAffine affine = delcore_affine_between(input, output);

    delcore_mappings_find(input, output, settings, &design.columns, &design.rows);
    delcore_mapping_set_field(&design.rows, settings, field);
    params->is_scaled = mapping_is_scaled(&design.columns) || mapping_is_scaled(&design.rows);
    /* A pure crop or rotation moves whole pixels, padding included. */
    design.keeps_alpha = (source.has_alpha && design.target->has_alpha) ||
                         (input->format == output->format && !params->is_scaled);
    if (!design.keeps_alpha)
        source.n_packings = MIN(source.n_packings, DELCORE_MAX_PLANES);
    params->output_port = (gint32)pass->n_inputs;
    params->alpha = design.target->has_alpha ? alpha : 255;
    params->transposed = delcore_direction_is_transposed(settings->direction);
    params->reverse_columns = design.columns.reversed;
    params->reverse_rows = design.rows.reversed;
    design_output(&design, output);
    design_matrix(&design, &affine);
    delcore_balance_get_tone(&settings->balance, input, &params->tone);
    design_fetches(&design, params->matrix[0].factors[1] || params->matrix[0].factors[2]);
    if (params->fetches[CONVERT_GRID_UPSAMPLING].n_sources > 0 &&
        design.target->family == DELCORE_FAMILY_RGB && design.target->packings[0].step >= 3)
        design_rgb(&design);
    delcore_convert_choose_loop(params, &source);
    params->strip_rows = choose_strip_rows(params);

    pass->kernel = delcore_kernel_find("convert");
    pass->cpu_tile_width = params->transposed ? 384 : 0;
    pass->cpu_tile_height = params->transposed ? 1024 : 0;
    /* Whole blocks, where transposing is all the work. */
    if (params->transposed && !params->is_scaled)
        pass->align_y = 16;
    pass->rereads_input = rereads_source(params);
    pass->describe_tile = describe_tile;
    pass->params_size = sizeof *params + taps->len * sizeof params->taps[0];
    pass->params = params = g_realloc(params, pass->params_size);
    memcpy(params->taps, taps->data, taps->len * sizeof params->taps[0]);
}

/* With all of its pass but the kernel's own part. */
static DelcoreOp *new_op(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output)
{
    DelcoreOp *op = delcore_op_new_single_pass(delcore_format_count_frames(input->format));
    DelcorePass *pass = &op->pass;

    /* A fourth plane is alpha, and is not read for an output that has none. */
    if (!delcore_format_get_info(output->format)->has_alpha)
        pass->n_inputs = 1;
    op->n_outputs = pass->n_outputs = delcore_format_count_frames(output->format);
    for (guint i = 0; i < pass->n_inputs; i++)
        pass->layouts[i] = delcore_video_info_get_frame_layout(input, i);
    for (guint i = 0; i < pass->n_outputs; i++)
        pass->layouts[pass->n_inputs + i] = delcore_video_info_get_frame_layout(output, i);
    pass->area = delcore_video_info_get_stored_area(output);
    pass->align_x = output->format == DELCORE_FORMAT_V210 ? 24 : 8;
    pass->align_y = 2;
    return op;
}

DelcoreOp *delcore_op_new_convert(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                  const DelcoreConvertSettings *settings, GError **error)
{
    return delcore_op_new_convert_full(input, output, settings, NULL, error);
}

DelcoreOp *delcore_op_new_convert_full(const DelcoreVideoInfo *input,
                                       const DelcoreVideoInfo *output,
                                       const DelcoreConvertSettings *settings,
                                       const DelcoreConvertExtras *extras, GError **error)
{
    DelcoreConvertExtras known = DELCORE_CONVERT_EXTRAS_INIT;
    DelcoreConvertSettings defaults;

    delcore_convert_settings_init(&defaults);
    if (!settings)
        settings = &defaults;
    if (extras)
        memcpy(&known, extras, MIN(extras->size, sizeof known));
    if (!delcore_video_info_check(input, "input", error) ||
        !delcore_video_info_check(output, "output", error) ||
        !check_settings(input, settings, error) || !check_levels(input, &known, error))
        return NULL;
    if (known.interlaced && delcore_convert_needs_fields(input, output, settings))
        return delcore_convert_new_fields(input, output, settings, &known);
    return delcore_convert_new_pass(input, output, settings, &known, NULL);
}

DelcoreOp *delcore_convert_new_pass(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                    const DelcoreConvertSettings *settings,
                                    const DelcoreConvertExtras *extras, const FieldMapping *field)
{
    DelcoreOp *op = new_op(input, output);

    if (extras->white > 0 ||
        MAX(delcore_format_get_depth(input->format), delcore_format_get_depth(output->format)) > 8)
        delcore_deep_design_pass(&op->pass, input, output, settings, extras, field);
    else
        design_pass(&op->pass, input, output, settings, extras->alpha, field);
    return op;
}

/* Returns the first pixel and the number of pixels that a run of the source becomes. */
static void map_run(const Mapping *mapping, gint32 start, gint32 size, gint32 *first, gint32 *count)
{
    const gint64 from = CLAMP((gint64)start - mapping->crop_start, 0, mapping->crop_size);
    const gint64 to = CLAMP((gint64)start + size - mapping->crop_start, from, mapping->crop_size);
    const gint64 low = mapping->reversed ? mapping->crop_size - to : from, high = low + to - from;
    /* Outward, so that a mask still covers what it did. */
    const gint64 begin = low * mapping->picture_size / mapping->crop_size;
    const gint64 end = (high * mapping->picture_size + mapping->crop_size - 1) / mapping->crop_size;

    *first = (gint32)(mapping->picture_start + begin);
    *count = to > from ? (gint32)(end - begin) : 0;
}

DelcoreRect delcore_convert_map_region(const DelcoreVideoInfo *input,
                                       const DelcoreVideoInfo *output,
                                       const DelcoreConvertSettings *settings, DelcoreRect region)
{
    Mapping columns, rows;
    DelcoreRect mapped = {0};

    if (!delcore_video_info_check(input, "input", NULL) ||
        !delcore_video_info_check(output, "output", NULL) || !check_settings(input, settings, NULL))
        return mapped;
    delcore_mappings_find(input, output, settings, &columns, &rows);
    map_run(&columns, region.x, region.width, &mapped.x, &mapped.width);
    map_run(&rows, region.y, region.height, &mapped.y, &mapped.height);
    if (delcore_direction_is_transposed(settings->direction))
        mapped = (DelcoreRect){mapped.y, mapped.x, mapped.height, mapped.width};
    return rect_intersect(mapped, (DelcoreRect){0, 0, output->width, output->height});
}
