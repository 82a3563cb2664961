/* An overlay draws on a frame where it lies, and keeps its layers ready from frame to frame. */
#include "libdelcore/ops/canvas.h"
#include "libdelcore/ops/polygon.h"
#include "libdelcore/ops/shapes.h"

#include <delcore/error.h>

/* The visible part of a layer, ready to blend. */
typedef struct {
    DelcoreLayer layer;
    DelcoreRect part; /* from the layer's corner */
    DelcoreStore store;
    DelcoreSheet sheet;
    gboolean is_valid, is_used;
} Upload;

typedef struct {
    DelcoreOp parent;
    /* In the order in which they draw. */
    DelcoreCanvas uploader; /* makes the uploads that are missing */
    DelcoreCanvas copier;   /* for an output that is not the input */
    DelcoreShapes polygons;
    DelcoreCanvas masking;
    DelcoreShapes outlines;
    DelcoreCanvas canvas; /* for the layers */

    GArray *masks, *layers;
    GArray *given_polygons;
    DelcoreMask polygon_look; /* all but its place */
    GPtrArray *uploads;
    gboolean masks_are_planned, layers_are_planned;
    gboolean is_uploading; /* the uploader has been planned, and has not run to its end */
} Overlay;

static void upload_free(gpointer upload)
{
    delcore_store_clear(&((Upload *)upload)->store);
    g_free(upload);
}

static DelcoreRect find_part(const Overlay *self, const DelcoreLayer *layer)
{
    const DelcoreRect visible = delcore_video_info_clip(&self->canvas.info, layer->place);

    if (rect_is_empty(visible))
        return visible;
    return (DelcoreRect){visible.x - layer->place.x, visible.y - layer->place.y, visible.width,
                         visible.height};
}

static Upload *find_upload(const Overlay *self, const DelcoreLayer *layer)
{
    for (guint i = 0; i < self->uploads->len && layer->id != 0; i++) {
        Upload *upload = self->uploads->pdata[i];

        if (upload->is_valid && delcore_layer_is_made_alike(&upload->layer, layer) &&
            rect_equal(upload->part, find_part(self, layer))) {
            upload->is_used = TRUE;
            return upload;
        }
    }
    return NULL;
}

/* Reuses the memory of a layer that has gone, as a clock's text does each second. */
static Upload *take_spare_upload(Overlay *self)
{
    for (guint i = 0; i < self->uploads->len; i++)
        if (!((Upload *)self->uploads->pdata[i])->is_used)
            return self->uploads->pdata[i];
    g_ptr_array_add(self->uploads, g_new0(Upload, 1));
    return self->uploads->pdata[self->uploads->len - 1];
}

/* Sets @chosen to each visible layer's upload, and plans those that are missing. */
static void plan_uploads(Overlay *self, const DelcoreGraph *graph, Upload **chosen)
{
    for (guint i = 0; i < self->uploads->len; i++) {
        Upload *upload = self->uploads->pdata[i];

        upload->is_used = FALSE;
        upload->is_valid &= !self->is_uploading;
    }
    delcore_canvas_begin(&self->uploader, graph);
    for (guint i = 0; i < self->layers->len; i++)
        chosen[i] = find_upload(self, &g_array_index(self->layers, DelcoreLayer, i));

    for (guint i = 0; i < self->layers->len; i++) {
        const DelcoreLayer *layer = &g_array_index(self->layers, DelcoreLayer, i);
        const DelcoreRect visible = delcore_video_info_clip(&self->canvas.info, layer->place);

        /* An earlier layer may just have uploaded the same picture. */
        if (chosen[i] || rect_is_empty(visible) || (chosen[i] = find_upload(self, layer)))
            continue;

        Upload *upload = chosen[i] = take_spare_upload(self);

        upload->layer = *layer;
        upload->part = find_part(self, layer);
        upload->is_used = TRUE;
        upload->is_valid = TRUE;
        upload->sheet = delcore_canvas_prepare_layer(&self->uploader, layer, (gint)i + 1, visible,
                                                     &upload->store);
    }
    self->is_uploading = self->uploader.steps->len > 0;
    for (guint i = self->uploads->len; i-- > 0;)
        if (!((Upload *)self->uploads->pdata[i])->is_used)
            g_ptr_array_remove_index(self->uploads, i);
}

static void end_uploading(gpointer data, G_GNUC_UNUSED const DelcoreFrame *mapped)
{
    ((Overlay *)data)->is_uploading = FALSE;
}

static void plan_mask(DelcoreCanvas *canvas, const DelcoreMask *mask)
{
    const DelcoreRect place = delcore_video_info_clip(&canvas->info, mask->place);
    guint8 colours[2][N_COMPONENTS] = {0};

    if (rect_is_empty(place))
        return;
    if (mask->block_size > 0) {
        delcore_canvas_pixelate(canvas, place, mask->block_size);
        return;
    }
    delcore_colour_from_argb(&canvas->info, mask->color | 0xFF000000, colours[0]);
    delcore_canvas_paint(canvas, place, 0, colours);
}

static void plan_masks(Overlay *self, const DelcoreGraph *graph)
{
    delcore_canvas_begin(&self->masking, graph);
    for (guint i = 0; i < self->masks->len; i++)
        plan_mask(&self->masking, &g_array_index(self->masks, DelcoreMask, i));
    self->masks_are_planned = TRUE;
}

static void plan_layers(Overlay *self, const DelcoreGraph *graph)
{
    DelcoreCanvas *canvas = &self->canvas;
    g_autofree Upload **uploads = g_new0(Upload *, self->layers->len);
    gboolean all_have_ids = TRUE;

    plan_uploads(self, graph, uploads);
    delcore_canvas_begin(canvas, graph);
    for (guint i = 0; i < self->layers->len; i++) {
        const DelcoreLayer *layer = &g_array_index(self->layers, DelcoreLayer, i);
        const DelcoreRect visible = delcore_video_info_clip(&canvas->info, layer->place);

        if (!uploads[i] || delcore_layer_get_opacity(layer) == 0)
            continue;

        DelcoreSheet sheet = uploads[i]->sheet;

        sheet.x = visible.x;
        sheet.y = visible.y;
        delcore_canvas_blend_prepared(canvas, layer, &sheet,
                                      delcore_canvas_round_out(canvas, visible));
        all_have_ids &= layer->id != 0;
    }
    self->layers_are_planned = all_have_ids;
}

static gboolean is_same_frame(const DelcoreFrame *a, const DelcoreFrame *b)
{
    return a->buffer == b->buffer && (a->buffer ? a->planes[0].offset == b->planes[0].offset
                                                : a->planes[0].data == b->planes[0].data);
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    Overlay *self = (Overlay *)op;
    const DelcoreFrame *output = outputs[0];

    if (!self->masks_are_planned)
        plan_masks(self, graph);
    if (!self->layers_are_planned || self->is_uploading)
        plan_layers(self, graph);
    if (self->is_uploading) {
        delcore_canvas_declare(&self->uploader, graph, inputs, NULL);
        delcore_graph_add_task(graph, end_uploading, self, NULL, 0);
    }
    if (!is_same_frame(inputs, output))
        delcore_canvas_declare(&self->copier, graph, inputs, output);
    delcore_shapes_declare(&self->polygons, graph, output);
    delcore_canvas_declare(&self->masking, graph, inputs, output);
    delcore_shapes_declare(&self->outlines, graph, output);
    delcore_canvas_declare(&self->canvas, graph, inputs, output);
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    Overlay *self = (Overlay *)op;

    delcore_canvas_clear(&self->canvas);
    delcore_canvas_clear(&self->uploader);
    delcore_canvas_clear(&self->copier);
    delcore_canvas_clear(&self->masking);
    delcore_shapes_clear(&self->polygons);
    delcore_shapes_clear(&self->outlines);
    g_array_unref(self->masks);
    g_array_unref(self->layers);
    g_array_unref(self->given_polygons);
    g_ptr_array_unref(self->uploads);
}

static const DelcoreOpClass overlay_class = {.declare = declare, .finalize = finalize};

DelcoreOp *delcore_op_new_overlay(const DelcoreVideoInfo *info, GError **error)
{
    if (!delcore_video_info_check_use(info, DELCORE_USE_BLEND, "frame", error))
        return NULL;

    Overlay *self = g_new0(Overlay, 1);

    self->parent.klass = &overlay_class;
    self->parent.n_inputs = 1;
    self->masks = g_array_new(FALSE, FALSE, sizeof(DelcoreMask));
    self->layers = g_array_new(FALSE, FALSE, sizeof(DelcoreLayer));
    self->given_polygons = delcore_polygons_copy(NULL, 0);
    self->uploads = g_ptr_array_new_with_free_func(upload_free);
    delcore_canvas_init(&self->canvas, info);
    self->canvas.is_translucent = delcore_format_get_info(info->format)->has_alpha;
    delcore_canvas_init(&self->masking, info);
    delcore_shapes_init(&self->polygons, info);
    delcore_shapes_init(&self->outlines, info);
    delcore_canvas_init(&self->uploader, info);
    delcore_canvas_init(&self->copier, info);
    delcore_canvas_copy(&self->copier, 0);
    return &self->parent;
}

static gboolean check_block_size(gint32 size, GError **error)
{
    if (size >= 0 && size <= DELCORE_MAX_BLOCK_SIZE && size % 2 == 0)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "a block size of %d; it must be even, and at most %d", size,
                DELCORE_MAX_BLOCK_SIZE);
    return FALSE;
}

static gboolean check_masks(const DelcoreMask *masks, guint n_masks, GError **error)
{
    for (guint i = 0; i < n_masks; i++) {
        const DelcoreRect place = masks[i].place;

        if (MIN(place.width, place.height) < 0) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "mask %u is %dx%d; its sides must not be negative", i, place.width,
                        place.height);
            return FALSE;
        }
        if (!check_block_size(masks[i].block_size, error)) {
            g_prefix_error(error, "mask %u has ", i);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean masks_equal(const GArray *kept, const DelcoreMask *masks, guint n_masks)
{
    for (guint i = 0; i < n_masks && i < kept->len; i++) {
        const DelcoreMask *old = &g_array_index(kept, DelcoreMask, i);

        if (!rect_equal(old->place, masks[i].place) || old->block_size != masks[i].block_size ||
            old->color != masks[i].color)
            return FALSE;
    }
    return kept->len == n_masks;
}

static gboolean check_layers(const DelcoreLayer *layers, guint n_layers, GError **error)
{
    if (!delcore_layers_check(layers, n_layers, error))
        return FALSE;
    for (guint i = 0; i < n_layers; i++) {
        if (layers[i].interlaced) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "layer %u is interlaced, which takes a composition", i);
            return FALSE;
        }
        if (!delcore_video_info_check_use(&layers[i].info, DELCORE_USE_BLEND, "picture", error)) {
            g_prefix_error(error, "layer %u: ", i);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean delcore_overlay_set(DelcoreOp *op, const DelcoreMask *masks, guint n_masks,
                             const DelcoreLayer *layers, guint n_layers, GError **error)
{
    g_return_val_if_fail(op->klass == &overlay_class, FALSE);

    Overlay *self = (Overlay *)op;

    if (!check_masks(masks, n_masks, error) || !check_layers(layers, n_layers, error))
        return FALSE;
    self->masks_are_planned &= masks_equal(self->masks, masks, n_masks);
    self->layers_are_planned &= delcore_layers_equal(self->layers, layers, n_layers);
    g_array_append_vals(g_array_set_size(self->masks, 0), masks, n_masks);
    g_array_append_vals(g_array_set_size(self->layers, 0), layers, n_layers);
    op->n_inputs = 1 + n_layers;
    return TRUE;
}

static gboolean polygons_equal(const GArray *kept, const DelcorePolygon *polygons, guint n_polygons)
{
    for (guint i = 0; i < n_polygons && i < kept->len; i++)
        if (!delcore_polygon_equal(&g_array_index(kept, DelcorePolygon, i), &polygons[i]))
            return FALSE;
    return kept->len == n_polygons;
}

gboolean delcore_overlay_set_polygons(DelcoreOp *op, const DelcorePolygon *polygons,
                                      guint n_polygons, gint32 block_size, guint32 color,
                                      GError **error)
{
    g_return_val_if_fail(op->klass == &overlay_class, FALSE);

    Overlay *self = (Overlay *)op;

    if (!delcore_polygons_check(polygons, n_polygons, error))
        return FALSE;
    if (!check_block_size(block_size, error)) {
        g_prefix_error(error, "the polygons have ");
        return FALSE;
    }
    if (block_size == self->polygon_look.block_size && color == self->polygon_look.color &&
        polygons_equal(self->given_polygons, polygons, n_polygons))
        return TRUE;
    g_array_unref(self->given_polygons);
    self->given_polygons = delcore_polygons_copy(polygons, n_polygons);
    self->polygon_look = (DelcoreMask){.block_size = block_size, .color = color};
    delcore_shapes_set_polygons(&self->polygons, polygons, n_polygons, block_size, color);
    return TRUE;
}

gboolean delcore_overlay_set_outlines(DelcoreOp *op, const DelcoreOutline *outlines,
                                      guint n_outlines, GError **error)
{
    g_return_val_if_fail(op->klass == &overlay_class, FALSE);

    for (guint i = 0; i < n_outlines; i++) {
        const DelcoreRect place = outlines[i].place;

        if (MIN(place.width, place.height) < 0 || outlines[i].thickness < 1) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "outline %u is %dx%d, and %d thick; its sides must not be negative, and "
                        "it must be at least 1 thick",
                        i, place.width, place.height, outlines[i].thickness);
            return FALSE;
        }
    }
    delcore_shapes_set_outlines(&((Overlay *)op)->outlines, outlines, n_outlines);
    return TRUE;
}
