/* The pass of every neighbourhood filter, and the two that have no weights: median and edge. */
#include "libdelcore/ops/filter.h"

#include <delcore/error.h>

FilterParams *delcore_filter_params_new(const DelcoreVideoInfo *info, FilterKind kind,
                                        gint32 radius_x, gint32 radius_y)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    FilterParams *params = g_new0(FilterParams, 1);

    params->kind = kind;
    params->width = info->width;
    params->height = info->height;
    params->n_packings = format->n_packings;
    for (gint32 i = 0; i < format->n_packings; i++)
        params->packings[i] = format->packings[i];
    for (gint c = 0; c < (format->family == DELCORE_FAMILY_GRAY ? 1 : 3); c++)
        params->components[c] = (FilterComponent){.action = FILTER_ACTION_APPLY,
                                                  .x_shift = c > 0 ? format->x_shift : 0,
                                                  .y_shift = c > 0 ? format->y_shift : 0,
                                                  .radius_x = radius_x,
                                                  .radius_y = radius_y};
    params->components[COMPONENT_ALPHA] = (FilterComponent){
        .action = format->has_alpha ? FILTER_ACTION_KEEP : FILTER_ACTION_FILL, .fill = 255};
    return params;
}

static gboolean is_yuv(const DelcoreVideoInfo *info)
{
    return delcore_format_get_info(info->format)->family == DELCORE_FAMILY_YUV;
}

FilterLevels delcore_filter_get_levels(const DelcoreVideoInfo *info)
{
    const gboolean is_limited = delcore_video_info_is_limited(info);

    return (FilterLevels){.black = is_limited ? 16 : 0, .white = is_limited ? 235 : 255};
}

gboolean delcore_filter_is_chroma(const DelcoreVideoInfo *info, gint component)
{
    return is_yuv(info) && (component == 1 || component == 2);
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    tile->scratch_size =
        filter_measure_tile(pass->params, tile->rect, tile->windows[0], tile->windows[1]);
}

void delcore_filter_fill_in_pass(DelcorePass *pass, const DelcoreVideoInfo *info,
                                 FilterParams *params)
{
    pass->kernel = delcore_kernel_find("filter");
    pass->n_inputs = pass->n_outputs = 1;
    pass->layouts[0] = pass->layouts[1] = delcore_video_info_get_layout(info);
    pass->area = delcore_video_info_get_stored_area(info);
    pass->align_x = 8;
    pass->align_y = 2;
    pass->cpu_tile_width = 2048;
    /* Each tile takes in its halo's rows again. */
    pass->cpu_tile_height = CLAMP(24 * params->components[0].radius_y, 32, 272);
    pass->rereads_input = params->kind < FILTER_CONVOLVE && params->packings[0].step == 1;
    pass->describe_tile = describe_tile;
    pass->params = params;
    pass->params_size = sizeof *params;
}

DelcoreOp *delcore_filter_op_new(const DelcoreVideoInfo *info, FilterParams *params)
{
    DelcoreOp *op = delcore_op_new_single_pass(1);

    delcore_filter_fill_in_pass(&op->pass, info, params);
    return op;
}

static void spare_chroma(FilterParams *params, const DelcoreVideoInfo *info, FilterAction action)
{
    for (gint c = 0; c < N_COMPONENTS; c++) {
        FilterComponent *component = &params->components[c];

        if (delcore_filter_is_chroma(info, c)) {
            component->action = action;
            component->fill = 128;
            component->radius_x = component->radius_y = 0;
        }
    }
}

void delcore_median_settings_init(DelcoreMedianSettings *settings)
{
    *settings = (DelcoreMedianSettings){.size = DELCORE_MEDIAN_5, .luma_only = TRUE};
}

DelcoreOp *delcore_op_new_median(const DelcoreVideoInfo *info,
                                 const DelcoreMedianSettings *settings, GError **error)
{
    FilterParams *params;

    if (!delcore_video_info_check_use(info, DELCORE_USE_FILTER, "picture", error))
        return NULL;
    switch (settings->size) {
    case DELCORE_MEDIAN_5:
        params = delcore_filter_params_new(info, FILTER_MEDIAN5, 1, 1);
        break;
    case DELCORE_MEDIAN_9:
        params = delcore_filter_params_new(info, FILTER_MEDIAN9, 1, 1);
        break;
    case DELCORE_MEDIAN_25:
        params = delcore_filter_params_new(info, FILTER_MEDIAN25, 2, 2);
        break;
    default:
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the median's size is %d; it must be 5, 9 or 25", (gint)settings->size);
        return NULL;
    }
    if (settings->luma_only)
        spare_chroma(params, info, FILTER_ACTION_KEEP);
    return delcore_filter_op_new(info, params);
}

void delcore_edge_settings_init(DelcoreEdgeSettings *settings)
{
    *settings = (DelcoreEdgeSettings){0};
}

DelcoreOp *delcore_op_new_edge(const DelcoreVideoInfo *info, const DelcoreEdgeSettings *settings,
                               GError **error)
{
    if (!delcore_video_info_check_use(info, DELCORE_USE_FILTER, "picture", error))
        return NULL;
    if (settings->threshold > 255) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the threshold is %u; it must be from 0 to 255", settings->threshold);
        return NULL;
    }

    FilterParams *params = delcore_filter_params_new(info, FILTER_SOBEL, 1, 1);
    FilterLevels *levels = &params->levels;

    *levels = delcore_filter_get_levels(info);
    levels->threshold = (settings->threshold * (levels->white - levels->black) + 254) / 255;
    spare_chroma(params, info, FILTER_ACTION_FILL);
    return delcore_filter_op_new(info, params);
}
