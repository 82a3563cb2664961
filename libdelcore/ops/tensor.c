/* A conversion's pass, wrapped in the tensor kernel's. */
#include "dsp_kernels/tensor/tile.h"
#include "libdelcore/ops/fields.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/ops/tensor-values.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <math.h>
#include <string.h>

typedef struct {
    DelcoreOp parent;
    DelcoreOp *conversion;                              /* never run: it describes the tiles */
    DelcoreFrame output;                                /* the caller's, cut into planes */
    DelcoreLayout input;                                /* of the whole frame */
    DelcoreRowChoice field[DELCORE_MAX_PICTURE_FRAMES]; /* zeroed if all rows are read */
} Tensor;

void delcore_tensor_settings_init(DelcoreTensorSettings *settings, gint32 width, gint32 height)
{
    *settings = (DelcoreTensorSettings){width, height, .method = DELCORE_METHOD_BILINEAR,
                                        .scale = {1, 1, 1}, .pixel_aspect = 1};
}

static gint32 count_channels(const DelcoreTensorSettings *settings)
{
    return settings->channels == DELCORE_TENSOR_GRAY ? 1 : 3;
}

static gint32 get_value_size(DelcoreTensorType type)
{
    return type == DELCORE_TENSOR_FLOAT32 ? 4 : type == DELCORE_TENSOR_FLOAT16 ? 2 : 1;
}

static gboolean check_side(const char *name, gint32 side, GError **error)
{
    if (side >= 1 && side <= DELCORE_MAX_SIZE)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "the tensor's %s is %d; it must be from 1 to %d", name, side, DELCORE_MAX_SIZE);
    return FALSE;
}

static gboolean check_settings(const DelcoreTensorSettings *settings, GError **error)
{
    const char *wrong = NULL;

    if (!check_side("width", settings->width, error) ||
        !check_side("height", settings->height, error))
        return FALSE;
    if (settings->type > DELCORE_TENSOR_INT8)
        wrong = "type";
    else if (settings->layout > DELCORE_TENSOR_NHWC)
        wrong = "layout";
    else if (settings->channels > DELCORE_TENSOR_GRAY)
        wrong = "choice of channels";
    else if (settings->fit > DELCORE_FIT_CROP)
        wrong = "fit";
    else if (settings->rows > DELCORE_TENSOR_BOTTOM_FIELD)
        wrong = "choice of rows";
    else if (!isfinite(settings->pixel_aspect) || settings->pixel_aspect <= 0)
        wrong = "pixel aspect";
    if (wrong)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "the %s is out of range", wrong);
    return !wrong;
}

gsize delcore_tensor_get_size(const DelcoreTensorSettings *settings)
{
    if (!check_settings(settings, NULL))
        return 0;
    return (gsize)settings->width * settings->height * count_channels(settings) *
           get_value_size(settings->type);
}

/* The largest rectangle in the middle of @outer whose sides are as @across to @down. */
static DelcoreRect inscribe(DelcoreRect outer, gdouble across, gdouble down)
{
    const gint32 width = (gint32)lround(fmin(fmax(outer.height * across / down, 1), outer.width));
    const gint32 height = (gint32)lround(fmin(fmax(outer.width * down / across, 1), outer.height));

    return (DelcoreRect){outer.x + (outer.width - width) / 2, outer.y + (outer.height - height) / 2,
                         width, height};
}

gboolean delcore_tensor_find_placement(const DelcoreVideoInfo *input,
                                       const DelcoreTensorSettings *settings,
                                       DelcoreTensorPlacement *placement, GError **error)
{
    if (!delcore_video_info_check(input, "input", error) || !check_settings(settings, error))
        return FALSE;

    const DelcoreRect region = settings->region, all = {0, 0, settings->width, settings->height};
    const DelcoreRect source =
        rect_is_empty(region) ? (DelcoreRect){0, 0, input->width, input->height} : region;

    if (!rect_equal(delcore_video_info_clip(input, source), source)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the region (%dx%d at %d,%d) does not fit a %dx%d picture", region.width,
                    region.height, region.x, region.y, input->width, input->height);
        return FALSE;
    }
    *placement = (DelcoreTensorPlacement){source, all};
    if (settings->fit == DELCORE_FIT_LETTERBOX)
        placement->picture = inscribe(all, source.width * settings->pixel_aspect, source.height);
    else if (settings->fit == DELCORE_FIT_CROP)
        placement->source = inscribe(source, all.width, all.height * settings->pixel_aspect);
    return TRUE;
}

static DelcoreOp *new_conversion(const DelcoreVideoInfo *input,
                                 const DelcoreTensorSettings *settings,
                                 const DelcoreTensorPlacement *placement, DelcoreRowChoice *field,
                                 GError **error)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_RGB, DELCORE_FORMAT_BGR,
                                            DELCORE_FORMAT_GRAY8};
    const gboolean is_yuv = delcore_format_get_info(input->format)->family == DELCORE_FAMILY_YUV;
    const DelcoreVideoInfo pixels = {formats[settings->channels], placement->picture.width,
                                     placement->picture.height,
                                     .matrix = is_yuv ? input->matrix : DELCORE_MATRIX_BT601};
    const DelcoreRect source = placement->source;
    DelcoreConvertSettings convert;

    delcore_convert_settings_init(&convert);
    convert.method = settings->method;
    convert.left = source.x;
    convert.top = source.y;
    convert.right = input->width - source.x - source.width;
    convert.bottom = input->height - source.y - source.height;

    /* This also checks the settings for the field's conversion. */
    g_autoptr(DelcoreOp) whole = delcore_op_new_convert(input, &pixels, &convert, error);
    DelcoreOp *of_field =
        whole && settings->rows != DELCORE_TENSOR_ALL_ROWS
            ? delcore_convert_new_from_field(input, &pixels, &convert,
                                             settings->rows == DELCORE_TENSOR_BOTTOM_FIELD, field)
            : NULL;

    return of_field ? of_field : g_steal_pointer(&whole);
}

static void choose_pad(TensorParams *params, const DelcoreTensorSettings *settings)
{
    const guint8 red = settings->pad_color >> 16, green = settings->pad_color >> 8;
    const guint8 blue = settings->pad_color;

    params->pad[0] = settings->channels == DELCORE_TENSOR_BGR ? blue : red;
    params->pad[1] = green;
    params->pad[2] = settings->channels == DELCORE_TENSOR_BGR ? red : blue;
    if (settings->channels == DELCORE_TENSOR_GRAY)
        params->pad[0] = (guint8)lround(0.299 * red + 0.587 * green + 0.114 * blue);
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const Tensor *tensor = G_STRUCT_MEMBER_P(pass, -G_STRUCT_OFFSET(Tensor, parent.pass));
    const DelcorePass *conversion = &tensor->conversion->pass;
    const gint32 step = ((const TensorParams *)pass->params)->step;
    const DelcoreRect rect = tile->rect;
    DelcoreTileNeeds part = {0};

    tile->scratch_size = tensor_measure_tile(pass->params, &rect, &part.rect);
    if (!rect_is_empty(part.rect))
        conversion->describe_tile(conversion, &part);
    tile->scratch_size += part.scratch_size;
    memcpy(tile->windows[0], part.windows[0], sizeof part.windows[0]);
    for (guint plane = 0; plane < pass->layouts[1].n_planes; plane++)
        tile->windows[1][plane] =
            (DelcoreRect){rect.x * step, rect.y, rect.width * step, rect.height};
}

static gboolean cut_into_planes(Tensor *tensor, const DelcoreFrame *frame, GError **error)
{
    const DelcoreLayout *layout = &tensor->parent.pass.layouts[1];
    const gint32 value_size = ((const TensorParams *)tensor->parent.pass.params)->value_size;
    const DelcorePlane *given = &frame->planes[0];
    const gsize size = delcore_layout_place(layout, 1, NULL, &tensor->output);
    const DelcoreFrame as_row = {frame->buffer,
                                 {{given->data, given->size, given->offset, (gint32)size}}};

    /* A graph that is only looked at has no memory, and one that is run checks for that. */
    if (!frame->buffer && !given->data) {
        tensor->output.buffer = NULL;
        return TRUE;
    }
    if (!delcore_frame_check(&as_row, &(DelcoreLayout){1, {{(gint32)size, 1}}}, "tensor", error))
        return FALSE;
    if ((frame->buffer ? given->offset : (guintptr)given->data) % value_size != 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the tensor must start on a multiple of %d bytes", value_size);
        return FALSE;
    }
    tensor->output.buffer = frame->buffer;
    for (guint i = 0; i < layout->n_planes; i++) {
        DelcorePlane *plane = &tensor->output.planes[i];

        plane->data = given->data ? given->data + plane->offset : NULL;
        plane->offset += given->offset;
    }
    return TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, GError **error)
{
    Tensor *tensor = (Tensor *)op;
    const DelcoreSurface input = {.frame = inputs,
                                  .layout = &tensor->input,
                                  .rows = tensor->field->n_planes > 0 ? tensor->field : NULL};

    if (!cut_into_planes(tensor, outputs[0], error))
        return FALSE;
    delcore_graph_add_pass(graph, &op->pass, DELCORE_SURFACES(input, {.frame = &tensor->output}));
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    delcore_op_free(((Tensor *)op)->conversion);
}

static void design_pass(DelcorePass *pass, const DelcorePass *conversion,
                        const DelcoreTensorSettings *settings, DelcoreRect picture)
{
    const gboolean is_deep = conversion->kernel == delcore_kernel_find("deep");
    const gsize params_size = sizeof(TensorParams) + conversion->params_size;
    TensorParams *params = g_malloc0(params_size);

    params->n_channels = count_channels(settings);
    params->n_planes = settings->layout == DELCORE_TENSOR_NCHW ? params->n_channels : 1;
    params->value_size = get_value_size(settings->type);
    params->picture = picture;
    params->step = params->value_size * params->n_channels / params->n_planes;
    choose_pad(params, settings);
    memcpy(params->conversion, conversion->params, conversion->params_size);

    *pass = (DelcorePass){
        .kernel = delcore_kernel_find(is_deep ? "deep_tensor" : "tensor"),
        .n_inputs = 1,
        .n_outputs = 1,
        .layouts = {conversion->layouts[0], {.n_planes = params->n_planes}},
        .area = {0, 0, settings->width, settings->height},
        .align_x = TENSOR_ALIGN_X,
        .align_y = TENSOR_ALIGN_Y,
        .cpu_tile_width = conversion->cpu_tile_width,
        .cpu_tile_height = conversion->cpu_tile_height,
        .describe_tile = describe_tile,
        .params = params,
        .params_size = params_size,
    };
    for (gint32 plane = 0; plane < params->n_planes; plane++) {
        pass->layouts[1].planes[plane].row_bytes = settings->width * params->step;
        pass->layouts[1].planes[plane].rows = settings->height;
    }
}

DelcoreOp *delcore_op_new_tensor(const DelcoreVideoInfo *input,
                                 const DelcoreTensorSettings *settings, GError **error)
{
    static const DelcoreOpClass klass = {.declare = declare, .finalize = finalize};
    DelcoreTensorPlacement placement;

    if (!delcore_tensor_find_placement(input, settings, &placement, error))
        return NULL;

    Tensor *tensor = g_new0(Tensor, 1);
    g_autoptr(DelcoreOp) op = &tensor->parent;

    op->klass = &klass;
    tensor->conversion = new_conversion(input, settings, &placement, tensor->field, error);
    if (!tensor->conversion)
        return NULL;
    op->n_inputs = tensor->conversion->n_inputs;
    tensor->input = delcore_video_info_get_frame_layout(input, 0);
    design_pass(&op->pass, &tensor->conversion->pass, settings, placement.picture);

    TensorParams *params = op->pass.params;

    for (gint c = 0; c < params->n_channels; c++)
        if (!delcore_tensor_design_channel(&params->channels[c], settings, c, error))
            return NULL;
    return g_steal_pointer(&op);
}
