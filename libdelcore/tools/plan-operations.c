#include "libdelcore/tools/plan-operations.h"

#include "libdelcore/stream/pass.h"

#include <math.h>
#include <string.h>

#define SETTING(name, kind, member, ...)                                                           \
    {                                                                                              \
        name, PLAN_##kind, G_STRUCT_OFFSET(PlanValues, member), .choices = { __VA_ARGS__ }         \
    }
#define BALANCE_SETTINGS                                                                           \
    SETTING("contrast", NUMBER, convert.balance.contrast, NULL),                                   \
        SETTING("brightness", NUMBER, convert.balance.brightness, NULL),                           \
        SETTING("hue", NUMBER, convert.balance.hue, NULL),                                         \
        SETTING("saturation", NUMBER, convert.balance.saturation, NULL),                           \
        SETTING("gamma", NUMBER, convert.balance.gamma, NULL)
#define GEOMETRY_SETTINGS                                                                          \
    SETTING("left", PIXELS, convert.left, NULL), SETTING("right", PIXELS, convert.right, NULL),    \
        SETTING("top", PIXELS, convert.top, NULL),                                                 \
        SETTING("bottom", PIXELS, convert.bottom, NULL),                                           \
        SETTING("video-direction", CHOICE, convert.direction, "identity", "90r", "180", "90l",     \
                "horiz", "vert", "ul-lr", "ur-ll")
#define METHODS                                                                                    \
    "nearest-neighbour", "bilinear", "4-tap", "lanczos", "bilinear2", "sinc", "hermite", "spline", \
        "catrom", "mitchell"
#define TENSOR_TYPES "float32", "float16", "uint8", "int8"
#define SCALING_SETTINGS                                                                           \
    GEOMETRY_SETTINGS, SETTING("method", CHOICE, convert.method, METHODS),                         \
        SETTING("chroma-resampler", CHOICE, convert.chroma_resampler, "nearest", "linear")
#define PLACE_SETTINGS                                                                             \
    SETTING("xpos", POSITION, place.x, NULL), SETTING("ypos", POSITION, place.y, NULL),            \
        SETTING("width", PIXELS, place.width, NULL),                                               \
        SETTING("height", PIXELS, place.height, NULL), SETTING("alpha", NUMBER, alpha, NULL)

static const PlanSetting no_settings[] = {{0}};
static const PlanSetting convert_settings[] = {SCALING_SETTINGS, BALANCE_SETTINGS, {0}};
static const PlanSetting scaling_settings[] = {SCALING_SETTINGS, {0}};
static const PlanSetting balance_settings[] = {BALANCE_SETTINGS, {0}};
static const PlanSetting blur_settings[] = {SETTING("sigma", NUMBER, blur.sigma, NULL), {0}};
static const PlanSetting median_settings[] = {
    SETTING("filtersize", CHOICE, median.size, [5] = "5", [9] = "9", [25] = "25"),
    SETTING("lum-only", CHOICE, median.luma_only, "false", "true"),
    {0},
};
static const PlanSetting edge_settings[] = {SETTING("threshold", COUNT, edge.threshold, NULL), {0}};
static const PlanSetting convolve_settings[] = {
    SETTING("kernel", LIST, kernel, NULL),
    SETTING("kernel-width", COUNT, kernel_width, NULL),
    {0},
};
static const PlanSetting tensor_settings[] = {
    SETTING("width", PIXELS, tensor.width, NULL),
    SETTING("height", PIXELS, tensor.height, NULL),
    SETTING("type", CHOICE, tensor.type, TENSOR_TYPES),
    SETTING("layout", CHOICE, tensor.layout, "nchw", "nhwc"),
    SETTING("channels", CHOICE, tensor.channels, "rgb", "bgr", "gray"),
    SETTING("method", CHOICE, tensor.method, METHODS),
    SETTING("fit", CHOICE, tensor.fit, "letterbox", "stretch", "crop"),
    {0},
};
static const PlanSetting debayer_settings[] = {
    SETTING("method", CHOICE, debayer.method, "bilinear", "malvar"),
    SETTING("auto-white-balance", CHOICE, debayer.auto_white_balance, "false", "true"),
    {0},
};
static const PlanSetting denoise_settings[] = {
    SETTING("noise", NUMBER, denoise.noise, NULL),
    SETTING("strength", NUMBER, denoise.strength, NULL),
    {0},
};
static const PlanSetting motion_settings[] = {
    SETTING("draw-boxes", CHOICE, motion.draw_boxes, "false", "true"),
    {0},
};
static const PlanSetting deinterlace_settings[] = {
    SETTING("method", CHOICE, deinterlacing, "adaptive", "linear"),
    {0},
};
static const PlanSetting warp_settings[] = {
    SETTING("camera", LIST, camera, NULL),
    SETTING("model", CHOICE, model, "pinhole", "fisheye"),
    SETTING("distortion", LIST, distortion, NULL),
    SETTING("output-camera", LIST, output_camera, NULL),
    SETTING("perspective", LIST, perspective, NULL),
    SETTING("zoom", NUMBER, zoom, NULL),
    {0},
};
static const PlanSetting compositor_settings[] = {
    SETTING("background", CHOICE, background, "checker", "black", "white", "transparent"),
    {0},
};
static const PlanSetting layer_settings[] = {
    PLACE_SETTINGS,
    GEOMETRY_SETTINGS,
    SETTING("operator", CHOICE, blending, "over", "source", "add"),
    {0},
};
static const PlanSetting overlay_settings[] = {
    SETTING("masks", LISTS, masks, NULL),
    SETTING("polygons", LISTS, polygons, NULL),
    SETTING("mask-mode", CHOICE, pixelates, "fill", "pixelate"),
    SETTING("mask-block-size", PIXELS, block_size, NULL),
    {0},
};
static const PlanSetting drawing_settings[] = {PLACE_SETTINGS, {0}};
static const PlanSetting kernel_settings[] = {SETTING("location", FILE, location, NULL), {0}};
static const PlanSetting fir_settings[] = {SETTING("kernel", LIST, kernel, NULL), {0}};
static const PlanSetting biquad_settings[] = {
    SETTING("type", CHOICE, biquad_type, "low-pass", "high-pass", "band-pass", "notch", "peak",
            "low-shelf", "high-shelf"),
    SETTING("sections", COUNT, n_sections, NULL),
    {0},
};

void plan_values_init(PlanValues *values)
{
    *values = (PlanValues){.alpha = 1, .zoom = 1, .block_size = 16, .n_sections = 1};
    delcore_convert_settings_init(&values->convert);
    delcore_tensor_settings_init(&values->tensor, 0, 0);
    delcore_blur_settings_init(&values->blur);
    delcore_median_settings_init(&values->median);
    delcore_edge_settings_init(&values->edge);
    delcore_debayer_settings_init(&values->debayer);
    delcore_denoise_settings_init(&values->denoise);
    delcore_motion_settings_init(&values->motion);
}

static const DelcoreVideoInfo *input_of(const PlanOrder *order, guint index)
{
    return &g_array_index(order->inputs, PlanMedium, index).video;
}

static const DelcoreVideoInfo *output_of(const PlanOrder *order, guint index)
{
    return &g_array_index(order->outputs, PlanMedium, index).video;
}

static const gdouble *numbers_of(const GArray *list)
{
    return list ? (const gdouble *)list->data : NULL;
}

static DelcoreOp *refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, reason);
    return NULL;
}

static DelcoreOp *new_convert(PlanOrder *order, GError **error)
{
    return delcore_op_new_convert(input_of(order, 0), output_of(order, 0), &order->values.convert,
                                  error);
}

static DelcoreOp *new_multiscale(PlanOrder *order, GError **error)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_multiscale(order->outputs->len);

    for (guint i = 0; i < order->outputs->len; i++) {
        DelcoreOp *conversion =
            delcore_op_new_convert(input_of(order, 0), output_of(order, i),
                                   &g_array_index(order->pads, PlanValues, i).convert, error);

        if (!conversion) {
            g_prefix_error(error, "src_%u: ", i);
            return NULL;
        }
        delcore_multiscale_set_output(op, i, conversion);
    }
    return g_steal_pointer(&op);
}

static DelcoreOp *new_blur(PlanOrder *order, GError **error)
{
    return delcore_op_new_blur(input_of(order, 0), &order->values.blur, error);
}

static DelcoreOp *new_median(PlanOrder *order, GError **error)
{
    return delcore_op_new_median(input_of(order, 0), &order->values.median, error);
}

static DelcoreOp *new_edge(PlanOrder *order, GError **error)
{
    return delcore_op_new_edge(input_of(order, 0), &order->values.edge, error);
}

static DelcoreOp *new_convolve(PlanOrder *order, GError **error)
{
    const GArray *kernel = order->values.kernel;
    DelcoreConvolveSettings settings;

    delcore_convolve_settings_init(&settings);
    if (kernel && kernel->len > 0) {
        const gint32 count = (gint32)kernel->len, given = order->values.kernel_width;

        settings.width = given ? given : (gint32)sqrt(count);
        settings.height = given ? count / given : settings.width;
        if (settings.width * settings.height != count ||
            kernel->len > G_N_ELEMENTS(settings.kernel))
            return refuse(
                error,
                "the kernel must be a square, or whole rows of kernel-width, of at most 7x7");
        memcpy(settings.kernel, kernel->data, kernel->len * sizeof(gdouble));
    }
    return delcore_op_new_convolve(input_of(order, 0), &settings, error);
}

static DelcoreOp *new_debayer(PlanOrder *order, GError **error)
{
    if (input_of(order, 0)->format != DELCORE_FORMAT_GRAY8)
        return refuse(error, "give the Bayer mosaic's format as GRAY8");
    return delcore_op_new_debayer(output_of(order, 0), &order->values.debayer, error);
}

static DelcoreOp *new_denoise(PlanOrder *order, GError **error)
{
    return delcore_op_new_denoise(input_of(order, 0), &order->values.denoise, error);
}

static DelcoreOp *new_motion(PlanOrder *order, GError **error)
{
    if (!order->values.motion.draw_boxes)
        g_array_set_size(order->outputs, 0);
    return delcore_op_new_motion(input_of(order, 0), &order->values.motion, error);
}

/* For one field. It reads the frames before and after too, if its method needs them. */
static DelcoreOp *new_deinterlace(PlanOrder *order, GError **error)
{
    const PlanMedium frame = g_array_index(order->inputs, PlanMedium, 0);
    DelcoreOp *op = delcore_op_new_deinterlace(&frame.video, order->values.deinterlacing, error);

    while (op && order->inputs->len < op->n_inputs)
        g_array_append_val(order->inputs, frame);
    return op;
}

/* FALSE if @list has numbers, and they do not fill @size bytes. */
static gboolean copy_numbers(gpointer to, gsize size, const GArray *list)
{
    if (list && list->len * sizeof(gdouble) == size)
        memcpy(to, list->data, size);
    return !list || list->len == 0 || list->len * sizeof(gdouble) == size;
}

static DelcoreOp *new_warp(PlanOrder *order, GError **error)
{
    const PlanValues *values = &order->values;
    DelcoreWarpSettings settings;

    delcore_warp_settings_init(&settings, input_of(order, 0));
    settings.model = values->model;
    settings.zoom = values->zoom;
    if (!copy_numbers(&settings.camera, sizeof settings.camera, values->camera))
        return refuse(error, "camera takes <fx,fy,cx,cy>");
    settings.output_camera = settings.camera;
    if (!copy_numbers(&settings.output_camera, sizeof settings.camera, values->output_camera))
        return refuse(error, "output-camera takes <fx,fy,cx,cy>");
    if (!copy_numbers(settings.perspective, sizeof settings.perspective, values->perspective))
        return refuse(error, "perspective takes nine numbers");

    g_autoptr(DelcoreOp) op = delcore_op_new_warp(input_of(order, 0), &settings, error);

    if (op && values->distortion &&
        !delcore_warp_set_with_distortion(op, &settings, numbers_of(values->distortion),
                                          values->distortion->len, error))
        return NULL;
    return g_steal_pointer(&op);
}

/* The inputs from @first on. */
static DelcoreLayer *list_layers(const PlanOrder *order, guint first)
{
    DelcoreLayer *layers = g_new(DelcoreLayer, order->inputs->len);

    for (guint i = first; i < order->inputs->len; i++) {
        const PlanValues *pad = &g_array_index(order->pads, PlanValues, i);
        const DelcoreConvertSettings *cut = &pad->convert;
        const gint32 width = MAX(input_of(order, i)->width - cut->left - cut->right, 1);
        const gint32 height = MAX(input_of(order, i)->height - cut->top - cut->bottom, 1);
        const gboolean swaps_axes = delcore_direction_is_transposed(cut->direction);
        DelcoreLayer *layer = &layers[i - first];

        delcore_layer_init(layer, input_of(order, i));
        layer->place = pad->place;
        if (layer->place.width == 0)
            layer->place.width = swaps_axes ? height : width;
        if (layer->place.height == 0)
            layer->place.height = swaps_axes ? width : height;
        layer->alpha = pad->alpha;
        layer->left = (guint16)cut->left;
        layer->right = (guint16)cut->right;
        layer->top = (guint16)cut->top;
        layer->bottom = (guint16)cut->bottom;
        layer->direction = cut->direction;
        layer->blending = pad->blending;
    }
    return layers;
}

static DelcoreOp *new_compositor(PlanOrder *order, GError **error)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_compose(output_of(order, 0), error);
    g_autofree DelcoreLayer *layers = list_layers(order, 0);

    if (!op ||
        !delcore_compose_set(op, order->values.background, layers, order->inputs->len, error))
        return NULL;
    return g_steal_pointer(&op);
}

static gint32 to_pixels(gdouble number)
{
    return (gint32)CLAMP(number, -4 * DELCORE_MAX_SIZE, 4 * DELCORE_MAX_SIZE);
}

static DelcoreOp *new_overlay(PlanOrder *order, GError **error)
{
    const PlanValues *values = &order->values;
    const guint n_masks = values->masks ? values->masks->len : 0;
    const guint n_polygons = values->polygons ? values->polygons->len : 0;
    const gint32 block_size = values->pixelates ? (values->block_size + 1) & ~1 : 0;
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(input_of(order, 0), error);
    g_autofree DelcoreLayer *layers = list_layers(order, 1);
    g_autofree DelcoreMask *masks = g_new0(DelcoreMask, n_masks);
    g_autofree DelcorePolygon *polygons = g_new0(DelcorePolygon, n_polygons);

    if (!op)
        return NULL;
    for (guint i = 0; i < n_masks; i++) {
        const GArray *list = values->masks->pdata[i];
        const gdouble *box = numbers_of(list);

        if (list->len != 4)
            return refuse(error, "each mask is <x,y,width,height>");
        masks[i].place = (DelcoreRect){to_pixels(box[0]), to_pixels(box[1]), to_pixels(box[2]),
                                       to_pixels(box[3])};
        masks[i].block_size = block_size;
    }
    for (guint i = 0; i < n_polygons; i++) {
        const GArray *list = values->polygons->pdata[i];

        if (list->len % 2 != 0)
            return refuse(error, "each corner of a polygon is x,y");
        polygons[i] = (DelcorePolygon){(const DelcoreCorner *)list->data, list->len / 2};
    }
    if (!delcore_overlay_set(op, masks, n_masks, layers, order->inputs->len - 1, error) ||
        !delcore_overlay_set_polygons(op, polygons, n_polygons, block_size, 0, error))
        return NULL;
    return g_steal_pointer(&op);
}

static DelcoreOp *new_tensor(PlanOrder *order, GError **error)
{
    static const char *const types[] = {TENSOR_TYPES};
    PlanMedium *output = &g_array_index(order->outputs, PlanMedium, 0);
    DelcoreTensorSettings *settings = &order->values.tensor;

    output->video.width = settings->width = settings->width ? settings->width : output->video.width;
    output->video.height = settings->height =
        settings->height ? settings->height : output->video.height;
    output->tensor_type = types[settings->type];
    output->tensor_bytes = delcore_tensor_get_size(settings);
    return delcore_op_new_tensor(input_of(order, 0), settings, error);
}

static DelcoreOp *new_kernel(PlanOrder *order, GError **error)
{
    if (!order->values.location)
        return refuse(error, "give location=FILE, from `delcore kernel build`");

    g_autoptr(DelcoreUserKernel) kernel = delcore_user_kernel_open(order->values.location, error);

    return kernel ? delcore_op_new_user_kernel(kernel, input_of(order, 0), NULL, error) : NULL;
}

static DelcoreOp *new_fir(PlanOrder *order, GError **error)
{
    static const gdouble unit = 1;
    const DelcoreAudioInfo *info = &g_array_index(order->inputs, PlanMedium, 0).audio;
    const GArray *taps = order->values.kernel;

    if (!taps || taps->len == 0)
        return delcore_op_new_fir(info, &unit, 1, error);
    return delcore_op_new_fir(info, numbers_of(taps), taps->len, error);
}

/* The passes do not depend on the response. */
static DelcoreOp *new_biquad(PlanOrder *order, GError **error)
{
    g_autofree DelcoreBiquad *sections = g_new(DelcoreBiquad, order->values.n_sections);

    for (gint32 i = 0; i < order->values.n_sections; i++)
        sections[i] = (DelcoreBiquad){.b0 = 1, .a0 = 1, .a1 = -0.5};
    return delcore_op_new_biquad(&g_array_index(order->inputs, PlanMedium, 0).audio, sections,
                                 order->values.n_sections, error);
}

const PlanOperation plan_operations[] = {
    {"convert", new_convert, PLAN_CONVERSION, .settings = convert_settings},
    {"multiscale", new_multiscale, PLAN_FAN_OUT, no_settings, "src_", scaling_settings},
    {"tensor", new_tensor, PLAN_FILTER, .settings = tensor_settings},
    {"balance", new_convert, PLAN_FILTER, .settings = balance_settings},
    {"blur", new_blur, PLAN_FILTER, .settings = blur_settings},
    {"median", new_median, PLAN_FILTER, .settings = median_settings},
    {"edge", new_edge, PLAN_FILTER, .settings = edge_settings},
    {"convolve", new_convolve, PLAN_FILTER, .settings = convolve_settings},
    {"debayer", new_debayer, PLAN_REFORMAT, .settings = debayer_settings},
    {"denoise", new_denoise, PLAN_FILTER, .settings = denoise_settings},
    {"motion", new_motion, PLAN_FILTER, .settings = motion_settings},
    {"deinterlace", new_deinterlace, PLAN_FILTER, .settings = deinterlace_settings},
    {"warp", new_warp, PLAN_FILTER, .settings = warp_settings},
    {"compositor", new_compositor, PLAN_FAN_IN, compositor_settings, "sink_", layer_settings},
    {"overlay", new_overlay, PLAN_IN_PLACE, overlay_settings, "input_", drawing_settings},
    {"kernel", new_kernel, PLAN_FILTER, .settings = kernel_settings},
    {"fir", new_fir, PLAN_AUDIO, .settings = fir_settings},
    {"biquad", new_biquad, PLAN_AUDIO, .settings = biquad_settings},
    {0},
};
