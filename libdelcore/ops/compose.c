/* A composition paints from the bottom up, and leaves out what opaque layers hide. The background
 * is one pass, and a layer at most four jobs: a conversion and a blend, or if it is opaque a
 * conversion straight into the output, and for the cells that it shares, one job of each. Fields
 * that must be kept apart are converted one by one, and then go through the blend. */
#include "libdelcore/ops/area.h"
#include "libdelcore/ops/canvas.h"

#include <delcore/error.h>

#define CHECKER_SIZE 8

typedef struct {
    DelcoreOp parent;
    DelcoreCanvas canvas;
    DelcoreBackground background;
    guint32 color; /* in its place, unless 0 */
    GArray *layers;
    gboolean is_planned;
} Composition;

/* What is done with a layer. */
typedef struct {
    DelcoreLayer layer;
    DelcoreRect shown;          /* its pixels on the canvas; none if it is transparent */
    DelcoreRect hiding;         /* those under which nothing shows, in any component */
    GArray *replaced, *blended; /* cells */
} Placing;

static DelcoreLayer get_layer_on_grid(const Composition *self, guint index)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(self->canvas.info.format);
    DelcoreLayer layer = g_array_index(self->layers, DelcoreLayer, index);

    layer.place.x = round_up(MIN(layer.place.x, DELCORE_MAX_SIZE), 1 << format->x_shift);
    layer.place.y = round_up(MIN(layer.place.y, DELCORE_MAX_SIZE), (layer.interlaced ? 2 : 1)
                                                                       << format->y_shift);
    return layer;
}

/* The background as 0xAARRGGBB, or 0 if it is not one colour that a conversion's border can have.
 */
static guint32 get_plain_color(const Composition *self)
{
    if (self->color)
        return self->color;
    if (self->background == DELCORE_BACKGROUND_BLACK)
        return 0xFF000000;
    return self->background == DELCORE_BACKGROUND_WHITE ? 0xFFFFFFFF : 0;
}

static Placing place_layer(const Composition *self, guint index)
{
    const DelcoreVideoInfo *info = &self->canvas.info;
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    Placing placing = {.layer = get_layer_on_grid(self, index)};

    if (delcore_layer_get_opacity(&placing.layer) > 0)
        placing.shown = delcore_video_info_clip(info, placing.layer.place);
    if (!delcore_layer_replaces(&placing.layer, info))
        return placing;
    placing.hiding = placing.shown;
    if (placing.shown.x + placing.shown.width < info->width)
        placing.hiding.width &= -(1 << format->x_shift);
    if (placing.shown.y + placing.shown.height < info->height)
        placing.hiding.height &= -(1 << format->y_shift);
    return placing;
}

/* The pixels of @rect that the @count layers at @above leave in sight. */
static GArray *find_visible(DelcoreRect rect, const Placing *above, guint count)
{
    GArray *pixels = delcore_area_new(rect);

    for (guint i = 0; i < count; i++)
        delcore_area_subtract(pixels, above[i].hiding);
    return pixels;
}

/* Adds the cells that @pixels touch inside @rect. */
static void add_cells(const DelcoreCanvas *canvas, GArray *cells, const GArray *pixels,
                      DelcoreRect rect)
{
    for (guint i = 0; i < pixels->len; i++) {
        const DelcoreRect inside = rect_intersect(delcore_area_get(pixels, i), rect);

        delcore_area_add(cells, delcore_canvas_round_out(canvas, inside));
    }
}

static void subtract_all(GArray *area, const GArray *holes)
{
    for (guint i = 0; i < holes->len; i++)
        delcore_area_subtract(area, delcore_area_get(holes, i));
}

/* An opaque layer may write all of a cell in which nothing lower stays in sight, or only a
 * background that its border repeats. Later layers blend into that. */
static void sort_cells(const Composition *self, Placing *placings, guint index)
{
    const DelcoreCanvas *canvas = &self->canvas;
    Placing *own = &placings[index];
    const guint n_above = self->layers->len - index - 1;
    const DelcoreRect touched = delcore_canvas_round_out(canvas, own->shown);
    g_autoptr(GArray) visible = find_visible(own->shown, own + 1, n_above);

    own->replaced = delcore_area_new((DelcoreRect){0});
    own->blended = delcore_area_new((DelcoreRect){0});
    add_cells(canvas, own->blended, visible, touched);
    if (!delcore_layer_replaces(&own->layer, &canvas->info) ||
        delcore_layer_needs_fields(&own->layer, &canvas->info))
        return;

    const DelcoreRect filled = delcore_canvas_round_in(canvas, own->shown);
    g_autoptr(GArray) lower =
        find_visible(delcore_video_info_clip(&canvas->info, touched), own, n_above + 1);
    g_autoptr(GArray) shared = delcore_area_new((DelcoreRect){0});
    g_autoptr(GArray) rim = delcore_area_new((DelcoreRect){0});

    if (!get_plain_color(self))
        add_cells(canvas, shared, lower, touched);
    for (guint i = 0; get_plain_color(self) && i < index; i++)
        add_cells(canvas, shared, lower, placings[i].shown);
    /* The rim gets tiles of its own, since a border slows a conversion down. */
    delcore_area_append_within(own->replaced, own->blended, filled);
    delcore_area_subtract(own->blended, filled);
    delcore_area_append_within(rim, own->blended, touched);
    subtract_all(rim, shared);
    subtract_all(own->blended, rim);
    delcore_area_append_within(own->replaced, rim, touched);
}

static void choose_background_colours(const Composition *self, guint8 colours[2][N_COMPONENTS])
{
    static const guint8 checker_levels[] = {80, 160};
    const DelcoreVideoInfo *info = &self->canvas.info;
    const gboolean is_rgb = delcore_format_get_info(info->format)->family == DELCORE_FAMILY_RGB;
    const guint32 plain = get_plain_color(self);

    for (guint i = 0; i < 2 && (plain || self->background == DELCORE_BACKGROUND_CHECKER); i++) {
        delcore_colour_from_argb(info, plain ? plain : 0xFF000000, colours[i]);
        for (guint c = 0; !plain && c < (is_rgb ? 3 : 1); c++)
            colours[i][c] = checker_levels[i];
    }
}

static void plan_background(Composition *self, const Placing *placings, guint count)
{
    DelcoreCanvas *canvas = &self->canvas;
    const gboolean is_checker = !self->color && self->background == DELCORE_BACKGROUND_CHECKER;
    const DelcoreRect all = {0, 0, canvas->info.width, canvas->info.height};
    g_autoptr(GArray) pixels = find_visible(all, placings, count);
    g_autoptr(GArray) cells = delcore_area_new((DelcoreRect){0});
    guint8 colours[2][N_COMPONENTS] = {0};

    add_cells(canvas, cells, pixels, all);
    for (guint i = 0; i < count; i++)
        subtract_all(cells, placings[i].replaced);
    if (cells->len == 0)
        return;
    choose_background_colours(self, colours);
    delcore_canvas_paint(canvas, delcore_area_get_bounds(cells), is_checker ? CHECKER_SIZE : 0,
                         colours);
    delcore_canvas_confine(canvas, 0, cells, FALSE);
}

static void plan_layer(Composition *self, const Placing *placing, gint input)
{
    DelcoreCanvas *canvas = &self->canvas;
    const DelcoreLayer *layer = &placing->layer;

    if (placing->replaced->len > 0) {
        delcore_canvas_put_layer(canvas, layer, input, delcore_area_get_bounds(placing->replaced),
                                 get_plain_color(self));
        delcore_canvas_confine(canvas, canvas->steps->len - 1, placing->replaced, FALSE);
    }
    if (placing->blended->len > 0) {
        const guint first_step = canvas->steps->len;

        delcore_canvas_blend_layer(canvas, layer, input, delcore_area_get_bounds(placing->blended));
        delcore_canvas_confine(canvas, first_step, placing->blended,
                               delcore_layer_replaces(layer, &canvas->info));
    }
}

/* Whether any pixel of the output may end up less than opaque. */
static gboolean may_be_translucent(const Composition *self)
{
    gboolean may =
        self->color ? self->color >> 24 < 255 : self->background == DELCORE_BACKGROUND_TRANSPARENT;

    for (guint i = 0; i < self->layers->len; i++)
        may |= g_array_index(self->layers, DelcoreLayer, i).blending == DELCORE_OPERATOR_SOURCE;
    return may && delcore_format_get_info(self->canvas.info.format)->has_alpha;
}

static void plan(Composition *self, const DelcoreGraph *graph)
{
    const guint count = self->layers->len;
    g_autofree Placing *placings = g_new0(Placing, count + 1);

    self->canvas.is_translucent = may_be_translucent(self);
    delcore_canvas_begin(&self->canvas, graph);
    for (guint i = 0; i < count; i++)
        placings[i] = place_layer(self, i);
    for (guint i = 0; i < count; i++)
        sort_cells(self, placings, i);
    plan_background(self, placings, count);
    for (guint i = 0, input = 0; i < count; i++) {
        plan_layer(self, &placings[i], (gint)input);
        input += delcore_format_count_frames(placings[i].layer.info.format);
        g_array_unref(placings[i].replaced);
        g_array_unref(placings[i].blended);
    }
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    Composition *self = (Composition *)op;

    if (!self->is_planned)
        plan(self, graph);
    self->is_planned = TRUE;
    delcore_canvas_declare(&self->canvas, graph, inputs, outputs[0]);
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    delcore_canvas_clear(&((Composition *)op)->canvas);
    g_array_unref(((Composition *)op)->layers);
}

static const DelcoreOpClass composition_class = {.declare = declare, .finalize = finalize};

DelcoreOp *delcore_op_new_compose(const DelcoreVideoInfo *output, GError **error)
{
    if (!delcore_video_info_check_use(output, DELCORE_USE_BLEND, "output", error))
        return NULL;

    Composition *self = g_new0(Composition, 1);

    self->parent.klass = &composition_class;
    self->layers = g_array_new(FALSE, FALSE, sizeof(DelcoreLayer));
    delcore_canvas_init(&self->canvas, output);
    self->canvas.is_redrawable = TRUE;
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
    op->n_inputs = 0;
    for (guint i = 0; i < n_layers; i++)
        op->n_inputs += delcore_format_count_frames(layers[i].info.format);
    return TRUE;
}

void delcore_compose_set_background_color(DelcoreOp *op, guint32 argb)
{
    g_return_if_fail(op->klass == &composition_class);

    Composition *self = (Composition *)op;

    self->is_planned &= argb == self->color;
    self->color = argb;
}
