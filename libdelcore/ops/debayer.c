/* The debayer kernel's parameters, and grey-world white balance. */
#include "dsp_kernels/debayer/debayer.h"
#include "libdelcore/ops/colour.h"
#include "libdelcore/stream/graph.h"

#include <delcore/debayer.h>
#include <delcore/error.h>
#include <math.h>
#include <string.h>

#define MAX_GAIN 8
/* A scene of one colour is not a cast, and is not forced all the way to grey. */
#define MAX_AUTOMATIC_GAIN 4.0

typedef struct {
    DelcoreOp op;
    DelcoreDebayerSettings settings;
    DelcorePass measure;
    DelcoreStore sums;
} Debayer;

void delcore_debayer_settings_init(DelcoreDebayerSettings *settings)
{
    *settings = (DelcoreDebayerSettings){
        .gains = {1, 1, 1}, .matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .gamma = 1};
}

static void set_gains(Debayer *debayer, const gdouble automatic[3])
{
    DebayerParams *params = debayer->op.pass.params;
    const DebayerSensor sensor = params->sensor;
    const gint bits = 8 * debayer_sample_size(sensor);
    /* The kernel moves a sample to the top of its bits before it applies the gain. */
    const gdouble unit = (1 << DEBAYER_GAIN_BITS) * ((1 << bits) - 1.0) /
                         (((1 << sensor.depth) - 1 - sensor.black) << (bits - sensor.depth));

    params->has_levels = sensor.black > 0 || sensor.depth > 8;
    for (gint c = 0; c < 3; c++) {
        params->gains[c] =
            (guint16)lround(MIN(debayer->settings.gains[c] * automatic[c], MAX_GAIN) * unit);
        params->has_levels |= params->gains[c] != 1 << DEBAYER_GAIN_BITS;
    }
}

/* Adds up each colour's light above black. */
static void add_zones(const Debayer *debayer, const DelcorePlane *plane, gdouble light[3])
{
    const DebayerParams *params = debayer->measure.params;
    const gint red_site = 2 * params->red_y + params->red_x;

    for (gint32 y = 0; y < debayer->measure.area.height; y++) {
        const DebayerSums *zones = (const DebayerSums *)(plane->data + (gsize)y * plane->stride);

        for (gint32 x = 0; x < debayer->measure.area.width; x++) {
            for (gint site = 0; site < 4; site++) {
                const gint colour = site == red_site ? 0 : site == 3 - red_site ? 2 : 1;

                light[colour] +=
                    (zones[x].sites[site] - (gdouble)params->sensor.black * zones[x].count) /
                    (colour == 1 ? 2 : 1);
            }
        }
    }
}

static void balance_white(gpointer data, const DelcoreFrame *sums)
{
    Debayer *debayer = data;
    gdouble light[3] = {0}, gains[3];

    add_zones(debayer, sums->planes, light);
    for (gint c = 0; c < 3; c++)
        gains[c] = light[1] > 0 && light[c] > 0
                       ? CLAMP(light[1] / light[c], 1 / MAX_AUTOMATIC_GAIN, MAX_AUTOMATIC_GAIN)
                       : 1;
    set_gains(debayer, gains);
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    Debayer *debayer = (Debayer *)op;
    const DelcoreSurface input = {.frame = inputs}, sums = {.store = &debayer->sums};

    if (debayer->settings.auto_white_balance) {
        delcore_graph_add_pass(graph, &debayer->measure, DELCORE_SURFACES(input, sums));
        delcore_graph_add_task(graph, balance_white, debayer, &sums, 1);
    }
    delcore_graph_add_pass(graph, &op->pass, DELCORE_SURFACES(input, {.frame = outputs[0]}));
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    delcore_pass_clear(&((Debayer *)op)->measure);
    delcore_store_clear(&((Debayer *)op)->sums);
}

static void describe_pixels(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DebayerParams *params = pass->params;

    tile->scratch_size = debayer_measure_tile(params, tile->rect, tile->windows[0]);
    packings_cover(params->targets, params->n_targets, tile->rect, 0, pass->area, tile->windows[1]);
}

static void describe_zones(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DebayerParams *params = pass->params;
    const DelcoreRect zones = tile->rect;
    const gint32 size = sizeof(DebayerSums);

    tile->windows[0][0] = rect_intersect(
        (DelcoreRect){zones.x * DEBAYER_ZONE_WIDTH, zones.y * DEBAYER_ZONE_HEIGHT,
                      zones.width * DEBAYER_ZONE_WIDTH, zones.height * DEBAYER_ZONE_HEIGHT},
        (DelcoreRect){0, 0, params->width, params->height});
    tile->windows[0][0].x *= debayer_sample_size(params->sensor);
    tile->windows[0][0].width *= debayer_sample_size(params->sensor);
    tile->windows[1][0] = (DelcoreRect){zones.x * size, zones.y, zones.width * size, zones.height};
}

static gboolean is_usable_matrix(const gdouble matrix[3][3])
{
    for (gint row = 0; row < 3; row++) {
        const gdouble a = fabs(matrix[row][0]), b = fabs(matrix[row][1]), c = fabs(matrix[row][2]);

        /* The kernel's sums have 16 bits. The margin is for their rounding. */
        if (!(a < 4 && b < 4 && c < 4 && a + b + c < 7.99))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_usable_output(const DelcoreVideoInfo *output)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(output->format);

    if (format->family == DELCORE_FAMILY_RGB)
        return output->format != DELCORE_FORMAT_RGB16 && output->range != DELCORE_RANGE_LIMITED;
    return output->format == DELCORE_FORMAT_I420 || output->format == DELCORE_FORMAT_YV12 ||
           output->format == DELCORE_FORMAT_NV12 || output->format == DELCORE_FORMAT_NV21 ||
           output->format == DELCORE_FORMAT_M420;
}

static const char *find_fault(const DelcoreVideoInfo *output,
                              const DelcoreDebayerSettings *settings)
{
    if (!is_usable_output(output))
        return "the output must be full-range RGB of 24 or 32 bits, I420, YV12, NV12, NV21 or M420";
    if (settings->order > DELCORE_BAYER_RGGB || settings->method > DELCORE_DEBAYER_MALVAR)
        return "the Bayer order or the method is unknown";
    for (gint c = 0; c < 3; c++)
        if (!(settings->gains[c] >= 0 && settings->gains[c] <= MAX_GAIN))
            return "a gain must be from 0 to 8";
    if (!is_usable_matrix(settings->matrix))
        return "the colour matrix must have factors between -4 and 4, and the magnitudes in each "
               "row must add up to less than 7.99";
    if (!(settings->gamma >= 0.01 && settings->gamma <= 10))
        return "gamma must be from 0.01 to 10";
    return NULL;
}

static gboolean check_sensor(guint depth, gint32 black_level, GError **error)
{
    if (depth < 8 || depth > 16) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "a mosaic has 8 to 16 bits, and not %u", depth);
        return FALSE;
    }

    /* So that stretching the rest at most doubles a gain. */
    const gint32 most = (1 << (depth - 1)) - 1;

    if (black_level < 0 || black_level > most) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the black level must be from 0 to %d for a mosaic of %u bits", most, depth);
        return FALSE;
    }
    return TRUE;
}

static gsize count_curve_entries(DebayerSensor sensor, gdouble gamma)
{
    return gamma == 1 ? 0 : sensor.depth == 8 ? 256 : DEBAYER_CURVE_SIZE;
}

/* The light, from 0 to 1, in the middle of what an entry of the curve stands for. */
static gdouble light_of_entry(DebayerSensor sensor, gint index)
{
    const gint step = 1 << DEBAYER_CURVE_SHIFT;

    if (sensor.depth == 8)
        return index / 255.0;
    if (index < DEBAYER_CURVE_SHADOWS)
        return index / 65535.0;
    /* White stays white, however steep the curve. */
    if (index == DEBAYER_CURVE_SIZE - 1)
        return 1;
    return ((index - DEBAYER_CURVE_OFFSET) * step + (step - 1) / 2.0) / 65535;
}

/* Finer than the converter's, whose factors are even: gamma magnifies any error near black. */
static ConvertMix design_mix(const gdouble factors[3])
{
    gdouble offset = 0.5 * (1 << CONVERT_SUM_BITS) - 0.5;
    ConvertMix mix;

    for (gint k = 0; k < 3; k++) {
        mix.factors[k] = (gint16)MIN(lround(factors[k] * (1 << CONVERT_MIX_BITS)), G_MAXINT16);
        /* Samples are centred on 128, and each product is rounded down by half a unit. */
        offset += factors[k] * (128 << CONVERT_SUM_BITS);
        offset += mix.factors[k] != 0 ? 0.5 : 0;
    }
    mix.offset = (gint16)lround(offset);
    return mix;
}

static void design_colours(DebayerParams *params, const DelcoreVideoInfo *output,
                           const DelcoreDebayerSettings *settings)
{
    const DelcoreAffine to_yuv =
        delcore_affine_between(&(DelcoreVideoInfo){.format = DELCORE_FORMAT_RGB}, output);

    for (gint row = 0; row < 3; row++) {
        for (gint column = 0; column < 3; column++)
            params->has_matrix |= settings->matrix[row][column] != (row == column);
        params->matrix[row] = design_mix(settings->matrix[row]);
        params->to_yuv[row] = delcore_affine_get_mix(&to_yuv, row);
    }
    params->has_gamma = settings->gamma != 1;
    for (gsize i = 0; i < count_curve_entries(params->sensor, settings->gamma); i++)
        params->curve[i] =
            (guint8)lround(255 * pow(light_of_entry(params->sensor, (gint)i), 1 / settings->gamma));
}

static gsize size_of_params(DebayerSensor sensor, gdouble gamma)
{
    return sizeof(DebayerParams) + count_curve_entries(sensor, gamma);
}

static DebayerParams *design_params(const DelcoreVideoInfo *output, DebayerSensor sensor,
                                    const DelcoreDebayerSettings *settings)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(output->format);
    const DelcoreBayerOrder order = settings->order;
    DebayerParams *params = g_malloc0(size_of_params(sensor, settings->gamma));

    params->width = output->width;
    params->height = output->height;
    params->red_x = order == DELCORE_BAYER_BGGR || order == DELCORE_BAYER_GRBG;
    params->red_y = order == DELCORE_BAYER_BGGR || order == DELCORE_BAYER_GBRG;
    params->reach = settings->method == DELCORE_DEBAYER_MALVAR ? 2 : 1;
    params->sensor = sensor;
    params->is_yuv = format->family == DELCORE_FAMILY_YUV;
    params->pads_luma = output->format == DELCORE_FORMAT_M420;
    params->cosited_x = params->is_yuv && output->cosited_x;
    params->cosited_y = params->is_yuv && output->cosited_y;
    params->n_targets = format->n_packings;
    memcpy(params->targets, format->packings, sizeof params->targets);
    design_colours(params, output, settings);
    params->is_plain_rgb32 = sensor.depth == 8 && format->packings[0].step == 4 &&
                             params->reach == 1 && !params->has_matrix && !params->has_gamma;
    return params;
}

static void design_measure(DelcorePass *pass, const DelcorePass *main_pass)
{
    DebayerParams *params = g_new(DebayerParams, 1);

    *params = *(const DebayerParams *)main_pass->params;
    params->measures = TRUE;
    *pass = *main_pass;
    pass->params = params;
    pass->params_size = sizeof *params;
    pass->area = (DelcoreRect){0, 0, (params->width - 1) / DEBAYER_ZONE_WIDTH + 1,
                               (params->height - 1) / DEBAYER_ZONE_HEIGHT + 1};
    pass->layouts[1] =
        (DelcoreLayout){1, {{pass->area.width * (gint32)sizeof(DebayerSums), pass->area.height}}};
    pass->align_x = pass->align_y = 1;
    pass->cpu_tile_height = 2;
    pass->describe_tile = describe_zones;
}

DelcoreOp *delcore_op_new_deep_debayer(const DelcoreVideoInfo *output, guint depth,
                                       gboolean big_endian, const DelcoreDebayerSettings *settings,
                                       GError **error)
{
    static const DelcoreOpClass klass = {.declare = declare, .finalize = finalize};
    DelcoreDebayerSettings defaults;

    delcore_debayer_settings_init(&defaults);
    if (!settings)
        settings = &defaults;
    if (!delcore_video_info_check(output, "output", error) ||
        !check_sensor(depth, settings->black_level, error))
        return NULL;

    const char *fault = find_fault(output, settings);

    if (fault) {
        g_set_error_literal(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, fault);
        return NULL;
    }

    const DebayerSensor sensor = {(guint8)depth, big_endian != FALSE,
                                  (guint16)settings->black_level};
    Debayer *debayer = g_new0(Debayer, 1);

    debayer->settings = *settings;
    debayer->op = (DelcoreOp){
        &klass,
        .n_inputs = 1,
        .pass = {.kernel = delcore_kernel_find("debayer"),
                 .n_inputs = 1,
                 .n_outputs = 1,
                 .layouts = {{1, {{output->width * debayer_sample_size(sensor), output->height}}},
                             delcore_video_info_get_layout(output)},
                 .area = {0, 0, output->width, output->height},
                 .align_x = 8,
                 .align_y = 2,
                 .describe_tile = describe_pixels,
                 .params = design_params(output, sensor, settings),
                 .params_size = size_of_params(sensor, settings->gamma)},
    };
    set_gains(debayer, (const gdouble[]){1, 1, 1});
    design_measure(&debayer->measure, &debayer->op.pass);
    return &debayer->op;
}

DelcoreOp *delcore_op_new_debayer(const DelcoreVideoInfo *output,
                                  const DelcoreDebayerSettings *settings, GError **error)
{
    return delcore_op_new_deep_debayer(output, 8, FALSE, settings, error);
}
