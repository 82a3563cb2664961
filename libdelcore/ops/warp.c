#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/mesh.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <string.h>

#define OPAQUE_BLACK 0xFF000000

typedef struct {
    DelcoreOp op;
    DelcoreVideoInfo info;
    DelcoreView meshes[WARP_MAX_GRIDS];
    DelcoreStore store; /* their copy for jobs */
    gboolean is_stored;
} WarpOp;

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const WarpOp *self = (gconstpointer)((const char *)pass - G_STRUCT_OFFSET(WarpOp, op.pass));
    const WarpParams *params = pass->params;

    for (gint32 i = 0; i < params->n_grids; i++) {
        const WarpGrid *grid = &params->grids[i];
        const DelcoreRect samples = rect_subsample(tile->rect, grid->x_shift, grid->y_shift);
        const DelcoreRect source = warp_find_source(grid, &self->meshes[i], samples);

        tile->windows[WARP_PORT_MESH][i] = warp_mesh_window(grid, samples);
        tile->scratch_size = max32(tile->scratch_size, warp_scratch_size(grid, samples, source));
        for (gint32 k = 0; k < grid->n_layers; k++) {
            const Packing *packing = &grid->layers[k].packing;
            DelcoreRect *input = &tile->windows[WARP_PORT_INPUT][packing->plane];
            DelcoreRect *output = &tile->windows[WARP_PORT_OUTPUT][packing->plane];

            if (!rect_is_empty(source))
                *input = rect_union(*input, packing_window(packing, source));
            *output = rect_union(*output, packing_window(packing, samples));
        }
    }
}

static void store_meshes(gpointer data, const DelcoreFrame *mapped)
{
    WarpOp *self = data;
    const DelcoreLayout *layout = &self->op.pass.layouts[WARP_PORT_MESH];

    for (guint i = 0; i < layout->n_planes; i++)
        for (gint32 row = 0; row < layout->planes[i].rows; row++)
            memcpy(mapped->planes[i].data + row * mapped->planes[i].stride,
                   delcore_view_at(&self->meshes[i], 0, row), layout->planes[i].row_bytes);
    self->is_stored = TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    WarpOp *self = (WarpOp *)op;
    const DelcoreSurface mesh = {.store = &self->store,
                                 .layout = &op->pass.layouts[WARP_PORT_MESH]};

    if (!self->is_stored)
        delcore_graph_add_task(graph, store_meshes, self, &mesh, 1);
    delcore_graph_add_pass(graph, &op->pass,
                           DELCORE_SURFACES({.frame = inputs}, mesh, {.frame = outputs[0]}));
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    WarpOp *self = (WarpOp *)op;

    for (gsize i = 0; i < G_N_ELEMENTS(self->meshes); i++)
        g_free(self->meshes[i].data);
    delcore_store_clear(&self->store);
}

static const DelcoreOpClass warp_class = {.declare = declare, .finalize = finalize};

/* Layers come in the order of their grids. */
static void add_layer(WarpParams *params, const DelcoreVideoInfo *info, const Packing *packing,
                      gint32 kept_byte)
{
    const DelcoreRect picture = rect_subsample((DelcoreRect){0, 0, info->width, info->height},
                                               packing->x_shift, packing->y_shift);
    guint8 black[N_COMPONENTS];

    if (params->n_grids == 0 || params->grids[params->n_grids - 1].x_shift != packing->x_shift)
        params->grids[params->n_grids++] = (WarpGrid){
            packing->x_shift, packing->y_shift, .width = picture.width, .height = picture.height};

    WarpGrid *grid = &params->grids[params->n_grids - 1];
    WarpLayer *layer = &grid->layers[grid->n_layers++];

    delcore_colour_from_argb(info, OPAQUE_BLACK, black);
    *layer = (WarpLayer){*packing, .kept_byte = kept_byte};
    for (gint32 i = 0; i < packing->step; i++)
        layer->black[i] = black[packing->components[i]];
}

/* The luma's grid comes last. */
static WarpParams *design_params(const DelcoreVideoInfo *info)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    WarpParams *params = g_new0(WarpParams, 1);
    Packing pairs = format->packings[0];

    for (gint32 i = format->n_packings - 1; i >= 0; i--)
        add_layer(params, info, &format->packings[i], WARP_WHOLE);
    if (pairs.kind == PACKING_422) {
        pairs.step = 2;
        pairs.x_shift = 0;
        add_layer(params, info, &pairs, pairs.components[0] == 0 ? 0 : 1);
    }
    return params;
}

static void set_lens(DelcoreOp *op, const DelcoreLens *lens)
{
    WarpOp *self = (WarpOp *)op;
    WarpParams *params = op->pass.params;
    DelcoreLayout *layout = &op->pass.layouts[WARP_PORT_MESH];

    layout->n_planes = params->n_grids;
    for (gint32 i = 0; i < params->n_grids; i++) {
        g_free(self->meshes[i].data);
        self->meshes[i] = delcore_mesh_make(&params->grids[i], &self->info, lens);
        layout->planes[i].row_bytes = self->meshes[i].window.width;
        layout->planes[i].rows = self->meshes[i].window.height;
    }
    self->is_stored = FALSE;
    delcore_pass_forget_plans(&op->pass);
}

gboolean delcore_warp_set(DelcoreOp *op, const DelcoreWarpSettings *settings, GError **error)
{
    DelcoreLens lens;

    g_return_val_if_fail(op->klass == &warp_class, FALSE);
    if (!delcore_lens_init(&lens, settings, error))
        return FALSE;
    set_lens(op, &lens);
    return TRUE;
}

gboolean delcore_warp_set_with_distortion(DelcoreOp *op, const DelcoreWarpSettings *settings,
                                          const gdouble *distortion, guint count, GError **error)
{
    DelcoreLens lens;

    g_return_val_if_fail(op->klass == &warp_class, FALSE);
    if (!delcore_lens_init(&lens, settings, error) ||
        !delcore_lens_set_distortion(&lens, distortion, count, error))
        return FALSE;
    set_lens(op, &lens);
    return TRUE;
}

DelcoreOp *delcore_op_new_warp(const DelcoreVideoInfo *info, const DelcoreWarpSettings *settings,
                               GError **error)
{
    if (!delcore_video_info_check_use(info, DELCORE_USE_WARP, "picture", error))
        return NULL;

    const DelcoreLayout layout = delcore_video_info_get_layout(info);
    g_autoptr(DelcoreOp) op = g_malloc0(sizeof(WarpOp));

    ((WarpOp *)op)->info = *info;
    op->klass = &warp_class;
    op->n_inputs = 1;
    op->pass = (DelcorePass){
        .kernel = delcore_kernel_find("warp"),
        .n_inputs = 2,
        .n_outputs = 1,
        .layouts = {[WARP_PORT_INPUT] = layout, [WARP_PORT_OUTPUT] = layout},
        .area = delcore_video_info_get_stored_area(info),
        .align_x = 8,
        .align_y = 2,
        .cpu_tile_width = 512,
        .cpu_tile_height = 64,
        .rereads_input = TRUE,
        .uneven = TRUE,
        .describe_tile = describe_tile,
        .params = design_params(info),
        .params_size = sizeof(WarpParams),
    };
    return delcore_warp_set(op, settings, error) ? g_steal_pointer(&op) : NULL;
}

/* Widens @box by the pixels of @part that draw on @region, halving it as far as is needed. */
static DelcoreRect cover(const WarpOp *self, DelcoreRect region, DelcoreRect part, DelcoreRect box)
{
    const WarpParams *params = self->op.pass.params;
    const gint32 luma = params->n_grids - 1;
    DelcoreRect first = part, second = part;

    if (rect_equal(rect_union(box, part), box))
        return box;

    const DelcoreRect source = warp_find_source(&params->grids[luma], &self->meshes[luma], part);

    if (rect_is_empty(rect_intersect(source, region)))
        return box;
    if (part.width == 1 && part.height == 1)
        return rect_union(box, part);
    if (part.width > part.height) {
        first.width /= 2;
        second.x += first.width;
        second.width -= first.width;
    } else {
        first.height /= 2;
        second.y += first.height;
        second.height -= first.height;
    }
    return cover(self, region, second, cover(self, region, first, box));
}

DelcoreRect delcore_warp_map_region(const DelcoreOp *op, DelcoreRect region)
{
    const WarpOp *self = (const WarpOp *)op;

    g_return_val_if_fail(op->klass == &warp_class, region);

    const DelcoreRect picture = {0, 0, self->info.width, self->info.height};

    return cover(self, delcore_video_info_clip(&self->info, region), picture, (DelcoreRect){0});
}
