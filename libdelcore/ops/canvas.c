#include "libdelcore/ops/canvas.h"

#include "libdelcore/ops/area.h"
#include "libdelcore/ops/fields.h"

#include <string.h>

/* Around a layer in a store, where nothing is taken from. */
#define UNSEEN_BORDER 0xFF000000

G_STATIC_ASSERT((int)BLEND_OPERATOR_SOURCE == DELCORE_OPERATOR_SOURCE &&
                (int)BLEND_OPERATOR_ADD == DELCORE_OPERATOR_ADD);

typedef struct {
    DelcorePass pass;
    DelcoreSheet ports[DELCORE_MAX_PORTS];
    DelcoreOp *fields; /* owned; a conversion whose passes stand in for that one */
} Step;

static void step_clear(gpointer step)
{
    delcore_pass_clear(&((Step *)step)->pass);
    delcore_op_free(((Step *)step)->fields);
}

void delcore_canvas_init(DelcoreCanvas *canvas, const DelcoreVideoInfo *info)
{
    *canvas = (DelcoreCanvas){.info = *info, .steps = g_array_new(FALSE, FALSE, sizeof(Step))};
    g_array_set_clear_func(canvas->steps, step_clear);
}

void delcore_canvas_clear(DelcoreCanvas *canvas)
{
    g_array_unref(canvas->steps);
    delcore_store_clear(&canvas->saved);
    delcore_store_clear(&canvas->converted);
    delcore_store_clear(&canvas->premultiplied);
}

void delcore_canvas_begin(DelcoreCanvas *canvas, const DelcoreGraph *graph)
{
    g_array_set_size(canvas->steps, 0);
    canvas->saves = graph->is_for_jobs;
}

static guint count_inputs(const Step *step)
{
    return step->fields ? step->fields->n_inputs : step->pass.n_inputs;
}

void delcore_canvas_declare(DelcoreCanvas *canvas, DelcoreGraph *graph, const DelcoreFrame *inputs,
                            const DelcoreFrame *output)
{
    for (guint i = 0; i < canvas->steps->len; i++) {
        Step *step = &g_array_index(canvas->steps, Step, i);
        const guint n_ports = count_inputs(step) + 1;
        DelcoreSurface surfaces[DELCORE_MAX_PORTS] = {0};

        for (guint k = 0; k < n_ports; k++) {
            const DelcoreSheet *port = &step->ports[k];

            if (port->store)
                surfaces[k].store = port->store;
            else
                surfaces[k].frame =
                    port->input == DELCORE_SHEET_OUTPUT ? output : &inputs[port->input];
        }
        if (step->fields)
            delcore_convert_declare_fields(step->fields, graph, surfaces, &surfaces[n_ports - 1]);
        else
            delcore_graph_add_pass(graph, &step->pass, surfaces, n_ports);
    }
}

static DelcoreRect widen(const DelcoreCanvas *canvas, DelcoreRect rect, gint32 x_unit,
                         gint32 y_unit)
{
    if (rect_is_empty(rect))
        return rect;
    return rect_intersect(rect_from_edges(rect.x & -x_unit, rect.y & -y_unit,
                                          round_up(rect.x + rect.width, x_unit),
                                          round_up(rect.y + rect.height, y_unit)),
                          delcore_video_info_get_stored_area(&canvas->info));
}

DelcoreRect delcore_canvas_round_out(const DelcoreCanvas *canvas, DelcoreRect rect)
{
    return widen(canvas, rect, DELCORE_CELL_WIDTH, DELCORE_CELL_HEIGHT);
}

DelcoreRect delcore_canvas_round_in(const DelcoreCanvas *canvas, DelcoreRect rect)
{
    const DelcoreRect stored = delcore_video_info_get_stored_area(&canvas->info);
    const gint32 right = rect.x + rect.width, bottom = rect.y + rect.height;

    return rect_from_edges(
        round_up(rect.x, DELCORE_CELL_WIDTH), round_up(rect.y, DELCORE_CELL_HEIGHT),
        right == canvas->info.width ? stored.width : right & -DELCORE_CELL_WIDTH,
        bottom == canvas->info.height ? stored.height : bottom & -DELCORE_CELL_HEIGHT);
}

static DelcoreRect shift(DelcoreRect rect, gint32 x, gint32 y)
{
    return (DelcoreRect){rect.x - x, rect.y - y, rect.width, rect.height};
}

static void find_windows(const Packing *packings, gint32 n_packings, DelcoreRect rect,
                         BlendOrigin origin, DelcoreRect *windows)
{
    const DelcoreRect pixels = shift(rect, origin.x, origin.y);

    packings_cover(packings, n_packings, pixels, 0, pixels, windows);
}

void delcore_blend_describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const BlendParams *params = pass->params;
    const DelcoreRect inside = rect_intersect(tile->rect, params->place);
    const Packing *packings = params->packings, *pixel = &params->layer_packing;
    const gint32 n = params->n_packings;
    DelcoreRect *layer = tile->windows[params->has_base], *output = tile->windows[pass->n_inputs];

    if (params->mode == BLEND_AVERAGE) {
        find_windows(packings, n, blend_cells_to_pixels(params, tile->rect), params->layer_origin,
                     layer);
        find_windows(pixel, 1, tile->rect, params->output_origin, output);
        tile->scratch_size =
            BLEND_SCRATCH_ROWS * blend_scratch_stride(tile->rect.width * params->cell_size);
        return;
    }
    tile->scratch_size = BLEND_SCRATCH_ROWS * blend_scratch_stride(tile->rect.width);
    find_windows(packings, n, tile->rect, params->output_origin, output);
    if (params->has_base)
        find_windows(packings, n, tile->rect, params->base_origin, tile->windows[0]);
    if (!params->has_layer || rect_is_empty(inside))
        return;
    if (params->mode == BLEND_PAINT || params->mode == BLEND_PATCHES)
        find_windows(pixel, 1, blend_find_cells(inside, params->cell_size), params->layer_origin,
                     layer);
    else if (params->mode == BLEND_OVER)
        find_windows(pixel, 1, inside, params->layer_origin, layer);
    else
        find_windows(packings, n, inside, params->layer_origin, layer);
}

BlendParams *delcore_blend_params_new(BlendMode mode, const DelcoreVideoInfo *canvas,
                                      DelcoreRect place)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(canvas->format);
    BlendParams *params = g_new0(BlendParams, 1);

    params->mode = mode;
    params->width = canvas->width;
    params->height = canvas->height;
    params->x_shift = format->x_shift;
    params->y_shift = format->y_shift;
    params->n_packings = format->n_packings;
    memcpy(params->packings, format->packings, sizeof params->packings);
    params->place = place;
    return params;
}

static BlendOrigin add_port(Step *step, guint port, const DelcoreSheet *sheet)
{
    step->ports[port] = *sheet;
    step->pass.layouts[port] = delcore_video_info_get_layout(&sheet->info);
    return (BlendOrigin){sheet->x, sheet->y};
}

/* Takes @params. @base and @layer may be NULL. */
static void add_blend(DelcoreCanvas *canvas, BlendParams *params, DelcoreRect area,
                      const DelcoreSheet *base, const DelcoreSheet *layer,
                      const DelcoreSheet *output)
{
    const gboolean averages = params->mode == BLEND_AVERAGE;
    Step step = {.pass = {.kernel = delcore_kernel_find("blend"),
                          .n_outputs = 1,
                          .area = area,
                          .align_x = averages ? 1 : DELCORE_CELL_WIDTH,
                          .align_y = averages ? 1 : DELCORE_CELL_HEIGHT,
                          .cpu_tile_height = averages ? 2 : 0,
                          .describe_tile = delcore_blend_describe_tile,
                          .params = params,
                          .params_size = sizeof *params}};

    params->has_base = base != NULL;
    params->has_layer = layer != NULL;
    if (base)
        params->base_origin = add_port(&step, step.pass.n_inputs++, base);
    if (layer)
        params->layer_origin = add_port(&step, step.pass.n_inputs++, layer);
    params->output_origin = add_port(&step, step.pass.n_inputs, output);
    if (averages || layer)
        params->layer_packing =
            delcore_format_get_info((averages ? output : layer)->info.format)->packings[0];
    g_array_append_val(canvas->steps, step);
}

static DelcoreSheet get_output(const DelcoreCanvas *canvas)
{
    return (DelcoreSheet){.input = DELCORE_SHEET_OUTPUT, .info = canvas->info};
}

static DelcoreSheet get_store(DelcoreStore *store, DelcoreVideoInfo like, DelcoreRect part)
{
    like.width = part.width;
    like.height = part.height;
    return (DelcoreSheet){.store = store, .info = like, .x = part.x, .y = part.y};
}

/* Adds a pass that changes @area of the output, and what it takes to redo it. */
static void add_change(DelcoreCanvas *canvas, BlendParams *params, DelcoreRect area,
                       const DelcoreSheet *layer)
{
    const DelcoreSheet output = get_output(canvas);
    const DelcoreSheet saved = get_store(&canvas->saved, canvas->info, area);
    const gboolean replaces_all = params->mode == BLEND_PAINT && rect_equal(params->place, area);
    const gboolean saves = canvas->saves && !replaces_all;

    if (saves && canvas->is_redrawable) {
        add_blend(canvas, params, area, &output, layer, &output);
        g_array_index(canvas->steps, Step, canvas->steps->len - 1).pass.is_in_place = TRUE;
        return;
    }
    if (saves)
        add_blend(canvas, delcore_blend_params_new(BLEND_COPY, &canvas->info, area), area, &output,
                  NULL, &saved);
    add_blend(canvas, params, area, saves ? &saved : NULL, layer, &output);
}

void delcore_canvas_copy(DelcoreCanvas *canvas, gint input)
{
    const DelcoreRect area = delcore_video_info_get_stored_area(&canvas->info);
    const DelcoreSheet from = {.input = input, .info = canvas->info}, to = get_output(canvas);

    add_blend(canvas, delcore_blend_params_new(BLEND_COPY, &canvas->info, area), area, &from, NULL,
              &to);
}

static BlendParams *new_paint_params(const DelcoreCanvas *canvas, DelcoreRect place,
                                     gint32 cell_size)
{
    BlendParams *params = delcore_blend_params_new(BLEND_PAINT, &canvas->info, place);

    params->place = widen(canvas, place, 1 << params->x_shift, 1 << params->y_shift);
    params->cell_size = cell_size ? cell_size : DELCORE_MAX_SIZE;
    return params;
}

void delcore_canvas_paint(DelcoreCanvas *canvas, DelcoreRect place, gint32 cell_size,
                          const guint8 colours[2][N_COMPONENTS])
{
    BlendParams *params = new_paint_params(canvas, place, cell_size);

    memcpy(params->colours, colours, sizeof params->colours);
    add_change(canvas, params, delcore_canvas_round_out(canvas, place), NULL);
}

void delcore_canvas_pixelate(DelcoreCanvas *canvas, DelcoreRect place, gint32 block_size)
{
    const DelcoreRect cells = blend_find_cells(place, block_size);
    const DelcoreSheet output = get_output(canvas);
    const DelcoreSheet means =
        get_store(&canvas->converted, (DelcoreVideoInfo){.format = DELCORE_FORMAT_RGBA}, cells);
    BlendParams *params = delcore_blend_params_new(BLEND_AVERAGE, &canvas->info, cells);

    params->cell_size = block_size;
    add_blend(canvas, params, cells, NULL, &output, &means);
    add_change(canvas, new_paint_params(canvas, place, block_size),
               delcore_canvas_round_out(canvas, place), &means);
}

/* The part of the canvas that a store for @area of @layer holds. */
static DelcoreRect find_stored_part(const DelcoreLayer *layer, DelcoreRect area)
{
    if (!layer->interlaced)
        return area;
    /* So that its fields, and their chroma, are the canvas's. */
    return rect_from_edges(area.x, area.y & -4, area.x + area.width,
                           round_up(area.y + area.height, 4));
}

/* Makes @area of @target, or all of it if that is NULL. */
static void add_conversion(DelcoreCanvas *canvas, const DelcoreLayer *layer, gint input,
                           const DelcoreSheet *target, const DelcoreRect *area, guint32 border)
{
    DelcoreConvertSettings settings = delcore_layer_get_settings(layer);
    DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;

    extras.interlaced = layer->interlaced;
    settings.border_color = border;
    settings.picture = shift(layer->place, target->x, target->y);

    g_autoptr(DelcoreOp) op =
        delcore_op_new_convert_full(&layer->info, &target->info, &settings, &extras, NULL);
    Step step = {op->pass, {{.input = input}, {.input = input + 1}}, NULL};

    op->pass = (DelcorePass){0};
    if (area)
        step.pass.area = *area;
    if (delcore_layer_needs_fields(layer, &target->info))
        step.fields = g_steal_pointer(&op);
    step.ports[count_inputs(&step)] = *target;
    g_array_append_val(canvas->steps, step);
}

void delcore_canvas_put_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer, gint input,
                              DelcoreRect area, guint32 border)
{
    const DelcoreSheet output = get_output(canvas);

    add_conversion(canvas, layer, input, &output, &area, border);
}

static gint by_size_falling(gconstpointer first, gconstpointer second)
{
    const DelcoreRect *a = first, *b = second;

    return b->width * b->height - a->width * a->height;
}

void delcore_canvas_confine(DelcoreCanvas *canvas, guint first_step, const GArray *area,
                            gboolean is_slight)
{
    const DelcoreRect bounds = delcore_area_get_bounds(area);

    for (guint i = first_step; i < canvas->steps->len; i++) {
        DelcorePass *pass = &g_array_index(canvas->steps, Step, i).pass;

        /* Fields, and a store widened for them, are made whole. */
        if (pass->area.height != bounds.height)
            continue;

        g_autoptr(GArray) parts = delcore_area_new((DelcoreRect){0});

        /* A pass into a store counts from that store's corner. */
        for (guint k = 0; k < area->len; k++) {
            const DelcoreRect part =
                shift(delcore_area_get(area, k), bounds.x - pass->area.x, bounds.y - pass->area.y);

            g_array_append_val(parts, part);
        }
        g_array_sort(parts, by_size_falling);
        pass->area = delcore_area_get(parts, 0);
        pass->is_slight = is_slight;
        pass->has_large_parts = TRUE;
        pass->parts = g_steal_pointer(&parts);
    }
}

/* The canvas's colours at full resolution, with alpha. */
static DelcoreVideoInfo get_layer_colours(const DelcoreCanvas *canvas, const DelcoreLayer *layer)
{
    const DelcoreFamily family = delcore_format_get_info(canvas->info.format)->family;
    DelcoreVideoInfo info = canvas->info;

    info.format = family == DELCORE_FAMILY_RGB ? DELCORE_FORMAT_BGRA : DELCORE_FORMAT_AYUV;
    if (family == DELCORE_FAMILY_GRAY && info.range == DELCORE_RANGE_DEFAULT)
        info.range = DELCORE_RANGE_FULL;
    /* Grey is the luma of whichever YUV it meets. */
    if (family == DELCORE_FAMILY_GRAY &&
        delcore_format_get_info(layer->info.format)->family == DELCORE_FAMILY_YUV)
        info.matrix = layer->info.matrix;
    return info;
}

DelcoreSheet delcore_canvas_prepare_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer,
                                          gint input, DelcoreRect part, DelcoreStore *store)
{
    const DelcoreSheet prepared = get_store(store, get_layer_colours(canvas, layer), part);
    DelcoreSheet from = prepared, to = prepared;

    if (!layer->premultiplied) {
        add_conversion(canvas, layer, input, &prepared, NULL, UNSEEN_BORDER);
        return prepared;
    }
    /* Scaled while it is premultiplied, so that its edges keep their colour. */
    from.store = &canvas->premultiplied;
    add_conversion(canvas, layer, input, &from, NULL, UNSEEN_BORDER);

    const DelcoreRect all = {0, 0, part.width, part.height};
    BlendParams *params = delcore_blend_params_new(BLEND_STRAIGHTEN, &prepared.info, all);

    from.x = from.y = to.x = to.y = 0;
    delcore_colour_from_argb(&prepared.info, 0, params->colours[0]);
    add_blend(canvas, params, all, NULL, &from, &to);
    return prepared;
}

static void add_layer(DelcoreCanvas *canvas, BlendMode mode, const DelcoreLayer *layer,
                      const DelcoreSheet *sheet, DelcoreRect area)
{
    BlendParams *params = delcore_blend_params_new(
        mode, &canvas->info, delcore_video_info_clip(&canvas->info, layer->place));

    params->opacity =
        delcore_layer_replaces(layer, &canvas->info) ? 255 : delcore_layer_get_opacity(layer);
    params->blending = (uint8_t)layer->blending;
    params->is_translucent = canvas->is_translucent;
    add_change(canvas, params, area, sheet);
}

void delcore_canvas_blend_prepared(DelcoreCanvas *canvas, const DelcoreLayer *layer,
                                   const DelcoreSheet *prepared, DelcoreRect area)
{
    add_layer(canvas, BLEND_OVER, layer, prepared, area);
}

/* Whether the layer's samples would come out of a conversion as they are. */
static gboolean has_canvas_colours(const DelcoreCanvas *canvas, const DelcoreLayer *layer)
{
    const DelcoreVideoInfo *from = &layer->info, *to = &canvas->info;
    const DelcoreFamily family = delcore_format_get_info(from->format)->family;

    return delcore_layer_keeps_geometry(layer) &&
           family == delcore_format_get_info(to->format)->family && from->range == to->range &&
           (family != DELCORE_FAMILY_YUV || from->matrix == to->matrix);
}

void delcore_canvas_blend_layer(DelcoreCanvas *canvas, const DelcoreLayer *layer, gint input,
                                DelcoreRect area)
{
    const DelcoreVideoInfo *from = &layer->info, *to = &canvas->info;
    const gboolean has_alpha = delcore_format_get_info(from->format)->has_alpha;
    const gboolean mixes_bytes =
        delcore_layer_replaces(layer, to) ||
        (!has_alpha && !canvas->is_translucent && to->format != DELCORE_FORMAT_RGB16);
    const DelcoreRect part = find_stored_part(layer, area);
    DelcoreSheet sheet = {NULL, input, *from, layer->place.x, layer->place.y};

    if (!mixes_bytes) {
        if (!has_alpha || layer->premultiplied || !has_canvas_colours(canvas, layer) ||
            !delcore_format_suits(from->format, DELCORE_USE_BLEND))
            sheet = delcore_canvas_prepare_layer(canvas, layer, input, part, &canvas->converted);
    } else if (!has_canvas_colours(canvas, layer) || from->format != to->format ||
               from->cosited_x != to->cosited_x || from->cosited_y != to->cosited_y) {
        sheet = get_store(&canvas->converted, *to, part);
        add_conversion(canvas, layer, input, &sheet, NULL, UNSEEN_BORDER);
    }
    add_layer(canvas, mixes_bytes ? BLEND_MIX : BLEND_OVER, layer, &sheet, area);
}
