/* A composition paints from the bottom up, and leaves out the cells that opaque layers fill. */
#include "libdelcore/ops/canvas.h"

#include <delcore/error.h>

#define CHECKER_SIZE 8

typedef struct {
    DelcoreOp parent;
    DelcoreCanvas canvas;
    DelcoreBackground background;
    GArray *layers;
    gboolean is_planned;
} Composition;

/* A region is an array of rectangles that do not overlap. */
static void add_to_region(GArray *region, DelcoreRect rect)
{
    if (!rect_is_empty(rect))
        g_array_append_val(region, rect);
}

static void subtract_from_region(GArray *region, DelcoreRect hole)
{
    for (guint i = region->len; i-- > 0;) {
        const DelcoreRect rect = g_array_index(region, DelcoreRect, i);
        const DelcoreRect cut = rect_intersect(rect, hole);
        const gint32 right = rect.x + rect.width, cut_bottom = cut.y + cut.height;

        if (rect_is_empty(cut))
            continue;
        g_array_remove_index(region, i);
        add_to_region(region, rect_from_edges(rect.x, rect.y, right, cut.y));
        add_to_region(region, rect_from_edges(rect.x, cut.y, cut.x, cut_bottom));
        add_to_region(region, rect_from_edges(cut.x + cut.width, cut.y, right, cut_bottom));
        add_to_region(region, rect_from_edges(rect.x, cut_bottom, right, rect.y + rect.height));
    }
}

static DelcoreLayer get_layer_on_grid(const Composition *self, guint index)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(self->canvas.info.format);
    DelcoreLayer layer = g_array_index(self->layers, DelcoreLayer, index);

    layer.place.x = round_up(MIN(layer.place.x, DELCORE_MAX_SIZE), 1 << format->x_shift);
    layer.place.y = round_up(MIN(layer.place.y, DELCORE_MAX_SIZE), 1 << format->y_shift);
    return layer;
}

/* The cells in which nothing under the layer shows. */
static DelcoreRect find_filled(const Composition *self, guint index)
{
    const DelcoreLayer layer = get_layer_on_grid(self, index);

    if (delcore_layer_get_opacity(&layer) < 255 ||
        delcore_format_get_info(layer.info.format)->has_alpha)
        return (DelcoreRect){0};
    return delcore_canvas_round_in(&self->canvas,
                                   delcore_video_info_clip(&self->canvas.info, layer.place));
}

/* What the layers from @first on leave of @area. */
static GArray *find_visible(const Composition *self, DelcoreRect area, guint first)
{
    GArray *region = g_array_new(FALSE, FALSE, sizeof(DelcoreRect));

    add_to_region(region, area);
    for (guint i = first; i < self->layers->len; i++)
        subtract_from_region(region, find_filled(self, i));
    return region;
}

static void plan_background(Composition *self)
{
    static const guint8 checker_levels[] = {80, 160};
    const DelcoreVideoInfo *info = &self->canvas.info;
    const gboolean is_rgb = delcore_format_get_info(info->format)->family == DELCORE_FAMILY_RGB;
    const gboolean is_checker = self->background == DELCORE_BACKGROUND_CHECKER;
    g_autoptr(GArray) region = find_visible(self, delcore_video_info_get_stored_area(info), 0);
    guint8 colours[2][N_COMPONENTS] = {0};

    if (self->background != DELCORE_BACKGROUND_TRANSPARENT) {
        for (guint i = 0; i < 2; i++) {
            delcore_colour_from_argb(
                info, self->background == DELCORE_BACKGROUND_WHITE ? 0xFFFFFFFF : 0xFF000000,
                colours[i]);
            for (guint c = 0; is_checker && c < (is_rgb ? 3 : 1); c++)
                colours[i][c] = checker_levels[i];
        }
    }
    for (guint i = 0; i < region->len; i++)
        delcore_canvas_paint(&self->canvas, g_array_index(region, DelcoreRect, i),
                             is_checker ? CHECKER_SIZE : 0, colours);
}

static void plan_layer(Composition *self, guint index)
{
    DelcoreCanvas *canvas = &self->canvas;
    const DelcoreLayer layer = get_layer_on_grid(self, index);
    const DelcoreRect touched =
        delcore_canvas_round_out(canvas, delcore_video_info_clip(&canvas->info, layer.place));
    g_autoptr(GArray) replaced = find_visible(self, find_filled(self, index), index + 1);
    g_autoptr(GArray) blended = find_visible(self, touched, index);

    for (guint i = 0; i < replaced->len; i++)
        delcore_canvas_put_layer(canvas, &layer, (gint)index,
                                 g_array_index(replaced, DelcoreRect, i));
    for (guint i = 0; i < blended->len && delcore_layer_get_opacity(&layer) > 0; i++)
        delcore_canvas_blend_layer(canvas, &layer, (gint)index,
                                   g_array_index(blended, DelcoreRect, i));
}

static gboolean run(DelcoreOp *op, DelcoreStream *stream, const DelcoreFrame *inputs,
                    const DelcoreFrame *output, GError **error)
{
    Composition *self = (Composition *)op;

    if (!self->is_planned) {
        self->canvas.is_translucent = self->background == DELCORE_BACKGROUND_TRANSPARENT &&
                                      delcore_format_get_info(self->canvas.info.format)->has_alpha;
        delcore_canvas_begin(&self->canvas, stream);
        plan_background(self);
        for (guint i = 0; i < self->layers->len; i++)
            plan_layer(self, i);
        self->is_planned = TRUE;
    }
    return delcore_canvas_run(&self->canvas, stream, inputs, output, error);
}

static void finalize(DelcoreOp *op)
{
    delcore_canvas_clear(&((Composition *)op)->canvas);
    g_array_unref(((Composition *)op)->layers);
}

static const DelcoreOpClass composition_class = {.run = run, .finalize = finalize};

DelcoreOp *delcore_op_new_compose(const DelcoreVideoInfo *output, GError **error)
{
    if (!delcore_video_info_check(output, "output", error))
        return NULL;

    Composition *self = g_new0(Composition, 1);

    self->parent.klass = &composition_class;
    self->layers = g_array_new(FALSE, FALSE, sizeof(DelcoreLayer));
    delcore_canvas_init(&self->canvas, output);
    return &self->parent;
}

gboolean delcore_compose_set(DelcoreOp *op, DelcoreBackground background,
                             const DelcoreLayer *layers, guint n_layers, GError **error)
{
    g_return_val_if_fail(op->klass == &composition_class, FALSE);

    Composition *self = (Composition *)op;

    if (background > DELCORE_BACKGROUND_TRANSPARENT) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "the background is unknown");
        return FALSE;
    }
    if (!delcore_layers_check(layers, n_layers, error))
        return FALSE;
    self->is_planned &=
        background == self->background && delcore_layers_equal(self->layers, layers, n_layers);
    self->background = background;
    g_array_append_vals(g_array_set_size(self->layers, 0), layers, n_layers);
    op->n_inputs = n_layers;
    return TRUE;
}
