/* Each operation on the device against the cpu back end, which must give the same bytes. */
#include "libdelcore/tools/selftest.h"

#include "libdelcore/stream/pass.h"

#include <string.h>

#define N_FRAMES 3
#define MOST_OUTPUTS 3

typedef DelcoreOp *(*NewOp)(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                            GError **error);

static DelcoreOp *new_convert(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                              GError **error)
{
    return delcore_op_new_convert(input, output, NULL, error);
}

static DelcoreOp *new_turn(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                           GError **error)
{
    DelcoreConvertSettings settings;

    delcore_convert_settings_init(&settings);
    settings.direction = DELCORE_DIRECTION_90R;
    return delcore_op_new_convert(input, output, &settings, error);
}

static DelcoreOp *new_fields(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                             GError **error)
{
    DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;

    extras.interlaced = TRUE;
    return delcore_op_new_convert_full(input, output, NULL, &extras, error);
}

/* The picture as it is, mirrored, and from a crop. */
static DelcoreOp *new_multiscale(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                 GError **error)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_multiscale(MOST_OUTPUTS);

    for (guint i = 0; i < MOST_OUTPUTS; i++) {
        DelcoreConvertSettings settings;

        delcore_convert_settings_init(&settings);
        settings.direction = i == 1 ? DELCORE_DIRECTION_HORIZONTAL : DELCORE_DIRECTION_IDENTITY;
        settings.left = settings.top = i == 2 ? 50 : 0;

        DelcoreOp *conversion = delcore_op_new_convert(input, output, &settings, error);

        if (!conversion)
            return NULL;
        delcore_multiscale_set_output(op, i, conversion);
    }
    return g_steal_pointer(&op);
}

static DelcoreOp *new_fir(G_GNUC_UNUSED const DelcoreVideoInfo *input,
                          G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    static const gdouble taps[] = {0.1, -0.2, 0.7, 0.3, -0.15, 0.05, 0.01};

    return delcore_op_new_fir(&(DelcoreAudioInfo){DELCORE_SAMPLE_F32, 2}, taps, G_N_ELEMENTS(taps),
                              error);
}

static DelcoreOp *new_biquad(G_GNUC_UNUSED const DelcoreVideoInfo *input,
                             G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    static const DelcoreBiquad sections[] = {{1, 2, 1, 4, -2, 1}, {1, -1, 0, 1, -0.99, 0}};

    return delcore_op_new_biquad(&(DelcoreAudioInfo){DELCORE_SAMPLE_S16, 2}, sections,
                                 G_N_ELEMENTS(sections), error);
}

static DelcoreOp *new_blur(const DelcoreVideoInfo *input,
                           G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    return delcore_op_new_blur(input, &(DelcoreBlurSettings){.sigma = 1.2}, error);
}

static DelcoreOp *new_median(const DelcoreVideoInfo *input,
                             G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    return delcore_op_new_median(input, &(DelcoreMedianSettings){.size = DELCORE_MEDIAN_25}, error);
}

static DelcoreOp *new_edge(const DelcoreVideoInfo *input,
                           G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    return delcore_op_new_edge(input, &(DelcoreEdgeSettings){.threshold = 0}, error);
}

static DelcoreOp *new_convolve(const DelcoreVideoInfo *input,
                               G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    static const DelcoreConvolveSettings emboss = {
        .width = 3, .height = 3, .kernel = {-2, -1, 0, -1, 1, 1, 0, 1, 2}};

    return delcore_op_new_convolve(input, &emboss, error);
}

static DelcoreOp *new_debayer(G_GNUC_UNUSED const DelcoreVideoInfo *input,
                              const DelcoreVideoInfo *output, GError **error)
{
    DelcoreDebayerSettings settings;

    delcore_debayer_settings_init(&settings);
    settings.method = DELCORE_DEBAYER_MALVAR;
    settings.auto_white_balance = TRUE;
    return delcore_op_new_debayer(output, &settings, error);
}

static DelcoreOp *new_deep_debayer(G_GNUC_UNUSED const DelcoreVideoInfo *input,
                                   const DelcoreVideoInfo *output, GError **error)
{
    DelcoreDebayerSettings settings;

    delcore_debayer_settings_init(&settings);
    settings.black_level = 4096;
    settings.matrix[0][1] = -0.25;
    settings.gamma = 2.2;
    return delcore_op_new_deep_debayer(output, 16, FALSE, &settings, error);
}

static DelcoreOp *new_deinterlace(const DelcoreVideoInfo *input,
                                  G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    DelcoreOp *op = delcore_op_new_deinterlace(input, DELCORE_DEINTERLACE_ADAPTIVE, error);

    /* Its three inputs are alike, so any other field would only be copied. */
    if (op)
        delcore_deinterlace_set_field(op, DELCORE_FIELD_TOP, DELCORE_FIELD_TOP, TRUE);
    return op;
}

static DelcoreOp *new_denoise(const DelcoreVideoInfo *input,
                              G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    return delcore_op_new_denoise(input, &(DelcoreDenoiseSettings){.noise = 25, .strength = 0.8},
                                  error);
}

static DelcoreOp *new_motion(const DelcoreVideoInfo *input,
                             G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    DelcoreMotionSettings settings;

    delcore_motion_settings_init(&settings);
    /* So that noise makes many boxes. */
    settings.sensitivity = 0.15;
    settings.minimum_area = 0;
    settings.draw_boxes = TRUE;
    return delcore_op_new_motion(input, &settings, error);
}

static DelcoreOp *new_compose(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                              GError **error)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_compose(output, error);
    DelcoreLayer layers[2];

    delcore_layer_init(&layers[0], input);
    layers[1] = layers[0];
    layers[0].place = (DelcoreRect){10, 10, 420, 236};
    layers[1].place.x = 300;
    layers[1].alpha = 0.5;
    return op && delcore_compose_set(op, DELCORE_BACKGROUND_CHECKER, layers, 2, error)
               ? g_steal_pointer(&op)
               : NULL;
}

static DelcoreOp *new_overlay(const DelcoreVideoInfo *input,
                              G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    static const DelcoreMask mask = {.place = {21, 33, 200, 100}, .block_size = 12};
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(input, error);
    DelcoreLayer layer;

    delcore_layer_init(&layer, input);
    layer.place = (DelcoreRect){151, 75, 320, 180};
    layer.premultiplied = TRUE;
    return op && delcore_overlay_set(op, &mask, 1, &layer, 1, error) ? g_steal_pointer(&op) : NULL;
}

static DelcoreOp *new_shapes(const DelcoreVideoInfo *input,
                             G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    static const DelcoreCorner arrow[] = {{0.1, 0.1}, {1.2, 0.5}, {0.2, 0.9}, {0.4, 0.5}};
    static const DelcorePolygon polygon = {arrow, G_N_ELEMENTS(arrow)};
    static const DelcoreOutline outlines[] = {{{21, 33, 200, 100}, 2, .color = 0x00E000},
                                              {{151, 75, 320, 180}, 5, .color = 0xFF5050}};
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(input, error);

    return op && delcore_overlay_set_polygons(op, &polygon, 1, 12, 0, error) &&
                   delcore_overlay_set_outlines(op, outlines, G_N_ELEMENTS(outlines), error)
               ? g_steal_pointer(&op)
               : NULL;
}

static DelcoreOp *new_warp(const DelcoreVideoInfo *input,
                           G_GNUC_UNUSED const DelcoreVideoInfo *output, GError **error)
{
    DelcoreWarpSettings settings;

    delcore_warp_settings_init(&settings, input);
    settings.distortion[0] = -0.3;
    settings.zoom = 0.8;
    return delcore_op_new_warp(input, &settings, error);
}

/* Its three planes of floats have the size of an RGBx picture three times as high. */
static DelcoreOp *new_tensor(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                             GError **error)
{
    DelcoreTensorSettings settings;

    delcore_tensor_settings_init(&settings, output->width, output->height / 3);
    settings.mean[0] = 123.675;
    settings.scale[1] = 1 / 255.0;
    settings.pad_color = 0x727272;
    return delcore_op_new_tensor(input, &settings, error);
}

#define PICTURE(name, columns, rows)                                                               \
    {                                                                                              \
        .format = DELCORE_FORMAT_##name, .width = (columns), .height = (rows)                      \
    }

typedef struct {
    const char *name;
    NewOp new_op;
    /* All alike. */
    guint n_inputs;
    DelcoreVideoInfo input, output;
} Operation;

static const Operation operations[] = {
    {"convert", new_convert, 1, PICTURE(NV12, 640, 360), PICTURE(BGRX, 640, 360)},
    {"scale", new_convert, 1, PICTURE(BGRX, 640, 360), PICTURE(I420, 416, 234)},
    {"turn", new_turn, 1, PICTURE(I420, 640, 360), PICTURE(I420, 360, 640)},
    {"fields", new_fields, 1, PICTURE(UYVY, 640, 360), PICTURE(NV12, 416, 234)},
    {"deep", new_convert, 1, PICTURE(P010_10LE, 640, 360), PICTURE(BGRX, 640, 360)},
    {"deep-scale", new_convert, 1, PICTURE(V210, 672, 360), PICTURE(I420_10LE, 416, 234)},
    /* Each sample of the output is one of the input's, and two rows of three are not read. */
    {"deep-pick", new_convert, 1, PICTURE(GRAY16_LE, 636, 360), PICTURE(GRAY16_LE, 212, 120)},
    {"tensor", new_tensor, 1, PICTURE(NV12, 640, 360), PICTURE(RGBX, 224, 3 * 224)},
    {"deep-tensor", new_tensor, 1, PICTURE(P010_10LE, 640, 360), PICTURE(RGBX, 224, 3 * 224)},
    {"multiscale", new_multiscale, 1, PICTURE(NV12, 640, 360), PICTURE(I420, 416, 234)},
    {"blur", new_blur, 1, PICTURE(AYUV, 640, 360), PICTURE(AYUV, 640, 360)},
    {"median", new_median, 1, PICTURE(I420, 640, 360), PICTURE(I420, 640, 360)},
    {"edge", new_edge, 1, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    {"convolve", new_convolve, 1, PICTURE(YUY2, 640, 360), PICTURE(YUY2, 640, 360)},
    {"warp", new_warp, 1, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    /* A row of bytes serves as audio. */
    {"fir", new_fir, 1, PICTURE(GRAY8, 7680, 1), PICTURE(GRAY8, 7680, 1)},
    {"biquad", new_biquad, 1, PICTURE(GRAY8, 7680, 1), PICTURE(GRAY8, 7680, 1)},
    {"debayer", new_debayer, 1, PICTURE(GRAY8, 640, 360), PICTURE(NV12, 640, 360)},
    /* RGB16 has the layout of a deep mosaic. */
    {"deep-debayer", new_deep_debayer, 1, PICTURE(RGB16, 640, 360), PICTURE(M420, 640, 360)},
    {"deinterlace", new_deinterlace, 3, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    {"denoise", new_denoise, 1, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    {"motion", new_motion, 1, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    {"compose", new_compose, 2, PICTURE(NV12, 640, 360), PICTURE(NV12, 640, 360)},
    {"overlay", new_overlay, 2, PICTURE(BGRA, 640, 360), PICTURE(BGRA, 640, 360)},
    {"shapes", new_shapes, 1, PICTURE(M420, 640, 360), PICTURE(M420, 640, 360)},
};

typedef struct {
    DelcoreFrame frame;
    guint8 *bytes;
    gsize size;
} Picture;

static void picture_clear(Picture *picture)
{
    if (picture->frame.buffer)
        delcore_buffer_unref(picture->frame.buffer);
    else
        g_free(picture->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)

/* In plain memory if @device is NULL. */
static gboolean picture_init(Picture *picture, const DelcoreVideoInfo *info, DelcoreDevice *device,
                             GError **error)
{
    picture->size = delcore_video_info_lay_out(info, NULL, &picture->frame);
    if (!device) {
        picture->bytes = g_malloc(picture->size);
        delcore_video_info_lay_out(info, picture->bytes, &picture->frame);
        return TRUE;
    }
    picture->frame.buffer =
        delcore_buffer_new(device, DELCORE_MEMORY_SYSTEM, 0, picture->size, error);
    picture->bytes =
        picture->frame.buffer ? delcore_buffer_map(picture->frame.buffer, error) : NULL;
    return picture->bytes != NULL;
}

static void draw_noise(const Picture *picture, guint32 seed)
{
    for (gsize i = 0; i < picture->size; i++) {
        seed = seed * 1664525u + 1013904223u;
        picture->bytes[i] = seed >> 24;
    }
}

typedef struct {
    guint count;
    Picture pictures[MOST_OUTPUTS];
} Outputs;

static void outputs_clear(Outputs *outputs)
{
    for (guint i = 0; i < outputs->count; i++)
        picture_clear(&outputs->pictures[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)

/* Appends the output frames to @results. */
static gboolean run(const Operation *operation, const DelcoreStreamConfig *config,
                    GByteArray *results, double *frames_per_second, GError **error)
{
    g_autoptr(DelcoreStream) stream = delcore_stream_new(config, error);
    g_autoptr(DelcoreOp) op =
        stream ? operation->new_op(&operation->input, &operation->output, error) : NULL;
    g_auto(Picture) input = {0};
    g_auto(Outputs) outputs = {0};
    g_autoptr(DelcoreRequest) request = delcore_request_new();
    DelcoreStats stats;
    gint64 best = G_MAXINT64;

    if (!op || !picture_init(&input, &operation->input, delcore_stream_get_device(stream), error))
        return FALSE;
    for (guint i = 0; i < operation->n_inputs; i++)
        delcore_request_add_input(request, &input.frame);
    while (outputs.count < CLAMP(op->n_outputs, 1, MOST_OUTPUTS)) {
        Picture *output = &outputs.pictures[outputs.count++];

        if (!picture_init(output, &operation->output, delcore_stream_get_device(stream), error))
            return FALSE;
        delcore_request_add_output(request, &output->frame);
    }
    for (guint frame = 0; frame < N_FRAMES; frame++) {
        draw_noise(&input, frame);
        for (guint i = 0; i < outputs.count; i++)
            memset(outputs.pictures[i].bytes, 0, outputs.pictures[i].size);

        gint64 start = g_get_monotonic_time();

        if (!delcore_stream_run_request(stream, op, request, error))
            return FALSE;

        gint64 elapsed = g_get_monotonic_time() - start;

        best = CLAMP(elapsed, 1, best);
        for (guint i = 0; i < outputs.count; i++)
            g_byte_array_append(results, outputs.pictures[i].bytes, outputs.pictures[i].size);
    }
    delcore_stream_get_stats(stream, &stats);
    if (config->backend != DELCORE_BACKEND_CPU && (stats.fallbacks || !stats.jobs)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "the frames were made by the CPU");
        return FALSE;
    }
    *frames_per_second = (double)G_USEC_PER_SEC / best;
    return TRUE;
}

const char *selftest_get_operation_name(guint index)
{
    return index < G_N_ELEMENTS(operations) ? operations[index].name : NULL;
}

gboolean selftest_operation(const Selftest *test, guint index, Throughput *throughput,
                            GError **error)
{
    const DelcoreStreamConfig on_cpu = {.backend = DELCORE_BACKEND_CPU};
    const DelcoreStreamConfig on_device = {.backend = delcore_device_get_backend(test->device),
                                           .device = test->device_path,
                                           .timeout_ms = test->timeout_ms,
                                           .no_fallback = TRUE};
    g_autoptr(GByteArray) got = g_byte_array_new();
    g_autoptr(GByteArray) wanted = g_byte_array_new();
    Throughput measured = {0};

    if (!run(&operations[index], &on_device, got, &measured.frames_per_second, error) ||
        !run(&operations[index], &on_cpu, wanted, &measured.cpu_frames_per_second, error))
        return FALSE;
    *throughput = measured;
    for (guint i = 0, size = got->len / N_FRAMES; i < got->len; i++) {
        if (got->data[i] != wanted->data[i]) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED,
                        "byte %u of frame %u is %u, and %u on cpu", i % size, i / size,
                        got->data[i], wanted->data[i]);
            return FALSE;
        }
    }
    throughput->bytes_agree = TRUE;
    return TRUE;
}
