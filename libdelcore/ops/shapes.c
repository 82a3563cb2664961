#include "libdelcore/ops/shapes.h"

#include "libdelcore/ops/canvas.h"
#include "libdelcore/ops/polygon.h"

#include <string.h>

/* In pixels. The DSP moves all of a piece; a CPU touches only its patches. */
#define DSP_SLACK 1024
#define DSP_LARGEST_PIECE (12 * 1024)
#define CPU_SLACK (16 * 1024)
#define CPU_LARGEST_PIECE (256 * 1024)

static void forget_plan(DelcoreShapes *shapes)
{
    delcore_pass_clear(&shapes->paint);
    delcore_pass_clear(&shapes->average);
    delcore_pass_clear(&shapes->save);
    delcore_pieces_clear(&shapes->pieces);
    shapes->is_planned = shapes->has_table = FALSE;
}

static GArray *new_patches(void)
{
    return g_array_new(FALSE, FALSE, sizeof(BlendPatch));
}

void delcore_shapes_init(DelcoreShapes *shapes, const DelcoreVideoInfo *info)
{
    *shapes = (DelcoreShapes){.info = *info, .patches = new_patches()};
}

void delcore_shapes_clear(DelcoreShapes *shapes)
{
    forget_plan(shapes);
    g_array_unref(shapes->patches);
    delcore_store_clear(&shapes->table);
    delcore_store_clear(&shapes->means);
    delcore_store_clear(&shapes->saved);
}

static void set_patches(DelcoreShapes *shapes, GArray *patches, gint32 block_size)
{
    const GArray *old = shapes->patches;

    if (block_size != shapes->block_size || patches->len != old->len ||
        (old->len > 0 && memcmp(patches->data, old->data, old->len * sizeof(BlendPatch)) != 0))
        forget_plan(shapes);
    g_array_unref(shapes->patches);
    shapes->patches = g_array_ref(patches);
    shapes->block_size = block_size;
}

/* @samples are chroma's. */
static void add_samples(const DelcoreShapes *shapes, GArray *patches, DelcoreRect samples,
                        const guint8 *colour)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(shapes->info.format);
    const gint32 across = 1 << format->x_shift, down = 1 << format->y_shift;
    const DelcoreRect pixels = {samples.x * across, samples.y * down, samples.width * across,
                                samples.height * down};

    delcore_patches_add(
        patches, rect_intersect(pixels, delcore_video_info_get_stored_area(&shapes->info)), colour);
}

static DelcoreRect get_span_place(const GArray *spans, guint index)
{
    const DelcoreSpan span = g_array_index(spans, DelcoreSpan, index);

    return rect_from_edges(span.left, span.y, span.right, span.y + 1);
}

void delcore_shapes_set_polygons(DelcoreShapes *shapes, const DelcorePolygon *polygons,
                                 guint n_polygons, gint32 block_size, guint32 rgb)
{
    const DelcoreVideoInfo *info = &shapes->info;
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(DelcoreSpan));
    g_autoptr(GArray) patches = new_patches();
    guint8 colour[N_COMPONENTS];
    guint n_merged = 0;

    for (guint i = 0; i < n_polygons; i++) {
        g_autoptr(GArray) own = delcore_polygon_scan(&polygons[i], info->width, info->height,
                                                     1 << format->x_shift, 1 << format->y_shift);

        g_array_append_vals(spans, own->data, own->len);
        /* Merging on the way bounds the memory that many overlapping polygons take. */
        if (spans->len > 2 * n_merged || i + 1 == n_polygons) {
            delcore_spans_merge(spans);
            n_merged = spans->len;
        }
    }
    delcore_colour_from_argb(info, rgb | 0xFF000000, colour);
    for (guint i = 0; i < spans->len; i++)
        add_samples(shapes, patches, get_span_place(spans, i), colour);
    set_patches(shapes, patches, block_size);
}

static void add_outline(const DelcoreShapes *shapes, GArray *patches, const DelcoreOutline *outline)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(shapes->info.format);
    const DelcoreRect visible = delcore_video_info_clip(&shapes->info, outline->place);

    if (rect_is_empty(visible))
        return;

    const DelcoreRect box = rect_subsample(visible, format->x_shift, format->y_shift);
    const gint32 across = MIN(((outline->thickness - 1) >> format->x_shift) + 1, box.width);
    const gint32 down = MIN(((outline->thickness - 1) >> format->y_shift) + 1, box.height);
    const DelcoreRect sides[] = {
        {box.x, box.y, box.width, down},
        {box.x, box.y + down, across, box.height - 2 * down},
        {box.x + box.width - across, box.y + down, across, box.height - 2 * down},
        {box.x, box.y + box.height - down, box.width, down}};
    guint8 colour[N_COMPONENTS];

    delcore_colour_from_argb(&shapes->info, outline->color | 0xFF000000, colour);
    for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
        add_samples(shapes, patches, sides[i], colour);
}

void delcore_shapes_set_outlines(DelcoreShapes *shapes, const DelcoreOutline *outlines,
                                 guint n_outlines)
{
    g_autoptr(GArray) patches = new_patches();

    for (guint i = 0; i < n_outlines; i++)
        add_outline(shapes, patches, &outlines[i]);
    set_patches(shapes, patches, 0);
}

static void describe_painting(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DelcoreShapes *shapes = (const DelcoreShapes *)pass;
    const guint *start = &g_array_index(shapes->pieces.starts, guint, tile->part);
    const gint32 size = sizeof(BlendPatch);

    delcore_blend_describe_tile(pass, tile);
    tile->windows[pass->n_inputs - 1][0] =
        rect_from_edges((gint32)start[0] * size, 0, (gint32)start[1] * size, 1);
}

static void init_pass(DelcorePass *pass, BlendParams *params, const DelcorePieces *pieces,
                      const DelcoreCutting *cutting)
{
    *pass = (DelcorePass){.kernel = delcore_kernel_find("blend"),
                          .n_inputs = 1,
                          .n_outputs = 1,
                          .area = pieces->bounds,
                          .parts = g_array_ref(pieces->rects),
                          .align_x = cutting->align_x,
                          .align_y = cutting->align_y,
                          .describe_tile = delcore_blend_describe_tile,
                          .params = params,
                          .params_size = sizeof *params};
}

static DelcoreLayout get_layout(DelcoreFormat format, DelcoreRect part)
{
    return delcore_video_info_get_layout(
        &(DelcoreVideoInfo){.format = format, .width = part.width, .height = part.height});
}

/* The blocks that the patches touch, as patches with a pixel for each. */
static GArray *list_blocks(const DelcoreShapes *shapes)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(DelcoreSpan));
    const gint32 size = shapes->block_size;
    GArray *blocks = new_patches();

    for (guint i = 0; i < shapes->patches->len; i++) {
        const BlendPatch *patch = &g_array_index(shapes->patches, BlendPatch, i);
        const DelcoreSpan span = {patch->y / size, patch->x / size,
                                  (patch->x + patch->width - 1) / size + 1};

        g_array_append_val(spans, span);
    }
    delcore_spans_merge(spans);
    for (guint i = 0; i < spans->len; i++)
        delcore_patches_add(blocks, get_span_place(spans, i), NULL);
    return blocks;
}

static void plan_average(DelcoreShapes *shapes, gint32 largest_piece)
{
    const gint32 size = shapes->block_size;
    const DelcoreCutting cutting = {blend_find_cells(shapes->pieces.bounds, size), 1, 1,
                                    DSP_SLACK / (size * size), largest_piece / (size * size)};
    g_autoptr(GArray) blocks = list_blocks(shapes);
    DelcorePieces pieces = delcore_pieces_cut(blocks, &cutting);
    BlendParams *params = delcore_blend_params_new(BLEND_AVERAGE, &shapes->info, cutting.area);

    params->has_layer = TRUE;
    params->cell_size = size;
    params->layer_packing = delcore_format_get_info(DELCORE_FORMAT_RGBA)->packings[0];
    params->output_origin = (BlendOrigin){cutting.area.x, cutting.area.y};
    init_pass(&shapes->average, params, &pieces, &cutting);
    shapes->average.layouts[0] = delcore_video_info_get_layout(&shapes->info);
    shapes->average.layouts[1] = get_layout(DELCORE_FORMAT_RGBA, cutting.area);
    delcore_pieces_clear(&pieces);
}

static void plan_save(DelcoreShapes *shapes, const DelcoreCutting *cutting)
{
    const DelcoreRect bounds = shapes->pieces.bounds;
    BlendParams *params = delcore_blend_params_new(BLEND_COPY, &shapes->info, bounds);

    params->has_base = TRUE;
    params->output_origin = (BlendOrigin){bounds.x, bounds.y};
    init_pass(&shapes->save, params, &shapes->pieces, cutting);
    shapes->save.layouts[0] = delcore_video_info_get_layout(&shapes->info);
    shapes->save.layouts[1] = get_layout(shapes->info.format, bounds);
}

static void plan_paint(DelcoreShapes *shapes, const DelcoreCutting *cutting)
{
    BlendParams *params =
        delcore_blend_params_new(BLEND_PATCHES, &shapes->info, shapes->pieces.bounds);
    DelcorePass *pass = &shapes->paint;
    /* With room to spare, since the table of moving outlines changes its size with every frame. */
    const gint32 table_size = (gint32)sizeof(BlendPatch)
                              << g_bit_storage(MAX(shapes->pieces.patches->len, 255));
    guint port = 0;

    init_pass(pass, params, &shapes->pieces, cutting);
    pass->describe_tile = describe_painting;
    if (shapes->saves) {
        params->has_base = TRUE;
        params->base_origin = ((const BlendParams *)shapes->save.params)->output_origin;
        pass->layouts[port++] = shapes->save.layouts[1];
    }
    if (shapes->block_size > 0) {
        const BlendParams *average = shapes->average.params;

        params->has_layer = TRUE;
        params->cell_size = average->cell_size;
        params->layer_packing = average->layer_packing;
        params->layer_origin = average->output_origin;
        pass->layouts[port++] = shapes->average.layouts[1];
    }
    pass->layouts[port++] = (DelcoreLayout){1, {{table_size, 1}}};
    pass->layouts[port] = delcore_video_info_get_layout(&shapes->info);
    pass->n_inputs = port;
}

static void plan(DelcoreShapes *shapes, gboolean has_device)
{
    const DelcoreCutting cutting = {
        delcore_video_info_get_stored_area(&shapes->info), DELCORE_CELL_WIDTH, DELCORE_CELL_HEIGHT,
        has_device ? DSP_SLACK : CPU_SLACK, has_device ? DSP_LARGEST_PIECE : CPU_LARGEST_PIECE};

    forget_plan(shapes);
    shapes->saves = has_device;
    shapes->pieces = delcore_pieces_cut(shapes->patches, &cutting);
    if (shapes->block_size > 0)
        plan_average(shapes, cutting.largest);
    if (shapes->saves)
        plan_save(shapes, &cutting);
    plan_paint(shapes, &cutting);
    shapes->is_planned = TRUE;
}

static void write_table(gpointer data, const DelcoreFrame *table)
{
    DelcoreShapes *shapes = data;
    const GArray *patches = shapes->pieces.patches;

    memcpy(table->planes[0].data, patches->data, patches->len * sizeof(BlendPatch));
    shapes->has_table = TRUE;
}

void delcore_shapes_declare(DelcoreShapes *shapes, DelcoreGraph *graph, const DelcoreFrame *frame)
{
    const DelcoreSurface picture = {.frame = frame};
    const DelcoreSurface saved = {.store = &shapes->saved}, means = {.store = &shapes->means};
    DelcoreSurface ports[DELCORE_MAX_PORTS];
    guint port = 0;

    if (shapes->patches->len == 0)
        return;
    if (!shapes->is_planned || shapes->saves != graph->is_for_jobs)
        plan(shapes, graph->is_for_jobs);

    const DelcoreSurface table = {.store = &shapes->table,
                                  .layout = &shapes->paint.layouts[shapes->paint.n_inputs - 1]};

    if (!shapes->has_table)
        delcore_graph_add_task(graph, write_table, shapes, &table, 1);
    if (shapes->saves) {
        delcore_graph_add_pass(graph, &shapes->save, DELCORE_SURFACES(picture, saved));
        ports[port++] = saved;
    }
    if (shapes->block_size > 0) {
        delcore_graph_add_pass(graph, &shapes->average, DELCORE_SURFACES(picture, means));
        ports[port++] = means;
    }
    ports[port++] = table;
    ports[port++] = picture;
    delcore_graph_add_pass(graph, &shapes->paint, ports, port);
}
