#include "tests/ops/compose-reference.h"
#include "tests/support/op.h"

#include <math.h>

#define MAX_MASKS 3

typedef struct {
    gboolean is_overlay;
    DelcoreVideoInfo output;
    DelcoreBackground background;
    guint n_masks, n_layers;
    DelcoreMask masks[MAX_MASKS];
    DelcoreLayer layers[TEST_MAX_INPUTS];
} Scene;

static void set_scene(DelcoreOp *op, const Scene *scene)
{
    g_autoptr(GError) error = NULL;

    if (scene->is_overlay)
        delcore_overlay_set(op, scene->masks, scene->n_masks, scene->layers, scene->n_layers,
                            &error);
    else
        delcore_compose_set(op, scene->background, scene->layers, scene->n_layers, &error);
    g_assert_no_error(error);
}

static DelcoreOp *make_op(gconstpointer data)
{
    const Scene *scene = data;
    DelcoreOp *op = scene->is_overlay ? delcore_op_new_overlay(&scene->output, NULL)
                                      : delcore_op_new_compose(&scene->output, NULL);

    set_scene(op, scene);
    return op;
}

/* An overlay works in place. */
static void run(DelcoreStream *stream, DelcoreOp *op, const Scene *scene, const GPtrArray *pictures,
                TestFrame *canvas)
{
    DelcoreFrame frames[1 + TEST_MAX_INPUTS] = {canvas->frame};
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < scene->n_layers; i++)
        frames[scene->is_overlay + i] = ((TestFrame *)pictures->pdata[i])->frame;
    delcore_stream_run(stream, op, frames, scene->is_overlay + scene->n_layers, &canvas->frame,
                       &error);
    g_assert_no_error(error);
}

static TestFrame *new_noise(const DelcoreVideoInfo *info, DelcoreDevice *device, guint32 seed)
{
    TestFrame *frame = test_frame_new(info, device, NULL);

    test_frame_fill_with_noise(frame, seed);
    return frame;
}

static void premultiply(TestFrame *picture)
{
    const gboolean is_yuv = picture->info.format == DELCORE_FORMAT_AYUV;

    for (gint c = 0; c < 3; c++) {
        const gint black = !is_yuv                                     ? 0
                           : c                                         ? 128
                           : picture->info.range == DELCORE_RANGE_FULL ? 0
                                                                       : 16;

        for (gint y = 0; y < picture->info.height; y++)
            for (gint x = 0; x < picture->info.width; x++)
                test_frame_set(picture, c, x, y,
                               black + (gint)lround((test_frame_get(picture, c, x, y) - black) *
                                                    test_frame_get(picture, 3, x, y) / 255.0));
    }
}

static GPtrArray *new_pictures(const Scene *scene, DelcoreDevice *device)
{
    GPtrArray *pictures = g_ptr_array_new_with_free_func((GDestroyNotify)test_frame_free);

    for (guint i = 0; i < scene->n_layers; i++) {
        g_ptr_array_add(pictures, new_noise(&scene->layers[i].info, device, i + 1));
        if (scene->layers[i].premultiplied)
            premultiply(pictures->pdata[i]);
    }
    return pictures;
}

static DelcoreRect random_place(GRand *rand, const DelcoreVideoInfo *canvas)
{
    DelcoreRect place;

    place.width = g_rand_int_range(rand, 1, canvas->width + 20);
    place.height = g_rand_int_range(rand, 1, canvas->height + 20);
    place.x = g_rand_int_range(rand, -place.width / 2 - 2, canvas->width + 1);
    place.y = g_rand_int_range(rand, -place.height / 2 - 2, canvas->height + 1);
    return place;
}

static Scene random_scene(GRand *rand, guint index, gboolean is_overlay, guint n_layers)
{
    Scene scene = {is_overlay, test_random_video_info(rand, 120), .n_layers = n_layers};

    scene.output.format = index % TEST_N_FORMATS;
    scene.background = g_rand_int_range(rand, 0, 4);
    for (guint i = 0; i < n_layers; i++) {
        const DelcoreVideoInfo info = test_random_video_info(rand, 90);
        DelcoreLayer *layer = &scene.layers[i];

        delcore_layer_init(layer, &info);
        layer->place = random_place(rand, &scene.output);
        if (g_rand_boolean(rand))
            layer->alpha = (g_rand_int_range(rand, 0, 255) + 0.01) / 255;
    }
    return scene;
}

static void add_random_masks(Scene *scene, GRand *rand)
{
    scene->n_masks = g_rand_int_range(rand, 1, MAX_MASKS + 1);
    for (guint i = 0; i < scene->n_masks; i++) {
        scene->masks[i].place = random_place(rand, &scene->output);
        scene->masks[i].block_size =
            g_rand_int_range(rand, 0, 3) ? 2 * g_rand_int_range(rand, 1, 12) : 0;
        scene->masks[i].color = 0xFFFFFF;
    }
}

/* Gives the layers what the reference takes: their own size, and the canvas's colours. */
static void leave_out_conversion(Scene *scene, GRand *rand)
{
    const DelcoreFormat format = scene->output.format;
    const gboolean is_rgb = format >= DELCORE_FORMAT_RGB && format <= DELCORE_FORMAT_RGB16;

    if (is_rgb || format == DELCORE_FORMAT_GRAY8)
        scene->output.range = DELCORE_RANGE_FULL;
    for (guint i = 0; i < scene->n_layers; i++) {
        DelcoreLayer *layer = &scene->layers[i];

        layer->info = scene->output;
        layer->info.width = layer->place.width;
        layer->info.height = layer->place.height;
        if (!scene->is_overlay && g_rand_boolean(rand))
            continue;
        layer->info.format = is_rgb
                                 ? g_rand_int_range(rand, DELCORE_FORMAT_RGBA, DELCORE_FORMAT_RGB16)
                                 : DELCORE_FORMAT_AYUV;
        layer->premultiplied = g_rand_boolean(rand);
    }
}

static void vary_operators(Scene *scene, GRand *rand)
{
    for (guint i = 0; i < scene->n_layers; i++) {
        scene->layers[i].blending = g_rand_int_range(rand, 0, DELCORE_OPERATOR_ADD + 1);
        scene->layers[i].premultiplied &= scene->layers[i].blending == DELCORE_OPERATOR_OVER;
    }
}

static void crop_and_turn(DelcoreLayer *layer, GRand *rand)
{
    layer->left = g_rand_int_range(rand, 0, layer->info.width);
    layer->right = g_rand_int_range(rand, 0, layer->info.width - layer->left) / 2;
    layer->top = g_rand_int_range(rand, 0, layer->info.height);
    layer->bottom = g_rand_int_range(rand, 0, layer->info.height - layer->top) / 2;
    layer->direction = g_rand_int_range(rand, 0, DELCORE_DIRECTION_UR_LL + 1);
}

static void test_invariant(gconstpointer is_overlay)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (guint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        Scene scene = random_scene(rand, i, is_overlay != NULL, i == 2 ? 15 : i % 5);
        g_autofree char *description = g_strdup_printf("scene %u", i);
        TestCase test = {description, .output = scene.output, .n_frames = 2, make_op, &scene};

        if (i >= TEST_N_FORMATS)
            leave_out_conversion(&scene, rand);
        else if (scene.n_layers > 0)
            crop_and_turn(scene.layers, rand);
        if (i % 2)
            vary_operators(&scene, rand);
        if (is_overlay) {
            add_random_masks(&scene, rand);
            test.inputs[test.n_inputs++] = scene.output;
        }
        for (guint k = 0; k < scene.n_layers; k++)
            test.inputs[test.n_inputs++] = scene.layers[k].info;
        test_check_invariant(&test, rand);
    }
}

/* Where the canvas is nearly transparent its colours say little, so they count by its alpha. */
static void assert_close(const TestFrame *expected, const TestFrame *actual, gdouble tolerance,
                         guint index)
{
    const gboolean has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA(expected->format);

    for (gint c = 0; c < test_frame_count_components(expected); c++) {
        for (gint y = 0; y < test_frame_get_height(expected, c); y++) {
            for (gint x = 0; x < test_frame_get_width(expected, c); x++) {
                const gint wanted = test_frame_get(expected, c, x, y);
                const gint got = test_frame_get(actual, c, x, y);
                const gint weight = has_alpha && c < 3 ? test_frame_get(expected, 3, x, y) : 255;

                if (ABS(got - wanted) * weight > tolerance * 255)
                    g_error("scene %u, %s: component %d at %d,%d is %d, not %d", index,
                            expected->format->name, c, x, y, got, wanted);
            }
        }
    }
}

static void test_against_reference(gconstpointer is_overlay)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (guint i = 0; i < 16 * TEST_N_FORMATS; i++) {
        Scene scene = random_scene(rand, i, is_overlay != NULL, i % 7 ? 1 + i % 5 : 0);

        leave_out_conversion(&scene, rand);
        if (i >= 10 * TEST_N_FORMATS)
            vary_operators(&scene, rand);
        /* These would be converted, and the reference does not filter chroma. */
        for (DelcoreLayer *layer = scene.layers; layer < scene.layers + scene.n_layers; layer++)
            if (!is_overlay && layer->blending == DELCORE_OPERATOR_SOURCE &&
                layer->info.format == DELCORE_FORMAT_AYUV)
                layer->info.format = scene.output.format;

        g_autoptr(DelcoreOp) op = make_op(&scene);
        g_autoptr(GPtrArray) pictures = new_pictures(&scene, NULL);
        g_autoptr(TestFrame) actual = new_noise(&scene.output, NULL, 0);
        g_autoptr(TestFrame) expected = new_noise(&scene.output, NULL, 0);

        run(stream, op, &scene, pictures, actual);
        if (!is_overlay)
            reference_paint_background(expected, scene.background);
        for (guint k = 0; k < scene.n_layers; k++) {
            DelcoreLayer layer = scene.layers[k];

            layer.place.x += !is_overlay && expected->format->w_sub[1] && layer.place.x % 2;
            layer.place.y += !is_overlay && expected->format->h_sub[1] && layer.place.y % 2;
            reference_blend(expected, pictures->pdata[k], &layer);
        }
        assert_close(expected, actual, MIN(2 * scene.n_layers, 3), i);
    }
}

static void test_masks(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (guint i = 0; i < 3 * TEST_N_FORMATS; i++) {
        Scene scene = random_scene(rand, i, TRUE, 0);

        scene.output.range = DELCORE_RANGE_DEFAULT;
        add_random_masks(&scene, rand);

        g_autoptr(DelcoreOp) op = make_op(&scene);
        g_autoptr(TestFrame) actual = new_noise(&scene.output, NULL, 0);
        g_autoptr(TestFrame) expected = new_noise(&scene.output, NULL, 0);
        const gint white[][4] = {{255, 255, 255, 255}, {235, 128, 128, 255}};

        run(stream, op, &scene, NULL, actual);
        for (guint k = 0; k < scene.n_masks; k++)
            reference_mask(expected, &scene.masks[k],
                           white[GST_VIDEO_FORMAT_INFO_IS_YUV(expected->format)]);
        /* RGB16 is averaged at 8 bits and then cut down. */
        g_assert_cmpint(test_frame_max_difference(expected, actual), <=,
                        scene.output.format == DELCORE_FORMAT_RGB16);
    }
}

static void paint_black(DelcoreStream *stream, TestFrame *frame)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_compose(&frame->info, NULL);

    delcore_compose_set(op, DELCORE_BACKGROUND_BLACK, NULL, 0, NULL);
    g_assert_true(delcore_stream_run(stream, op, NULL, 0, &frame->frame, NULL));
}

/* A layer's edges and its interior are made by different passes. */
static void test_scaled_layer_has_no_seam(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (guint i = 0; i < 3 * TEST_N_FORMATS; i++) {
        Scene scene = random_scene(rand, i, FALSE, 1);
        DelcoreLayer *layer = scene.layers;
        DelcoreConvertSettings settings;

        scene.background = DELCORE_BACKGROUND_BLACK;
        if (i >= TEST_N_FORMATS)
            crop_and_turn(layer, rand);
        layer->info.format = i % 2 ? DELCORE_FORMAT_NV12 : DELCORE_FORMAT_RGB;
        layer->alpha = 1;
        layer->place.x &= ~1;
        layer->place.y &= ~1;
        delcore_convert_settings_init(&settings);
        settings.picture = layer->place;
        settings.method = layer->method;
        settings.left = layer->left;
        settings.right = layer->right;
        settings.top = layer->top;
        settings.bottom = layer->bottom;
        settings.direction = layer->direction;
        /* Over a lower layer its edges are blended, and not given a border. */
        if (i % 3) {
            scene.layers[1] = *layer;
            delcore_layer_init(layer++, &scene.output);
            scene.n_layers = 2;
        }

        g_autoptr(DelcoreOp) op = make_op(&scene);
        g_autoptr(DelcoreOp) convert =
            delcore_op_new_convert(&layer->info, &scene.output, &settings, NULL);
        g_autoptr(GPtrArray) pictures = new_pictures(&scene, NULL);
        g_autoptr(TestFrame) actual = test_frame_new(&scene.output, NULL, NULL);
        g_autoptr(TestFrame) expected =
            test_run_op(stream, convert, pictures->pdata[scene.n_layers - 1], &scene.output);

        if (scene.n_layers == 2)
            paint_black(stream, pictures->pdata[0]);
        run(stream, op, &scene, pictures, actual);
        assert_close(expected, actual, 1, i);
    }
}

static const DelcoreVideoInfo vga = {.format = DELCORE_FORMAT_NV12, .width = 640, .height = 480};
#define VGA_BYTES (640 * 480 * 3 / 2)

static guint64 count_dma_bytes(DelcoreStream *stream, DelcoreOp *op, const Scene *scene)
{
    g_autoptr(GPtrArray) pictures = new_pictures(scene, delcore_stream_get_device(stream));
    g_autoptr(TestFrame) canvas = new_noise(&scene->output, delcore_stream_get_device(stream), 0);
    DelcoreStats before, after;

    set_scene(op, scene);
    delcore_stream_get_stats(stream, &before);
    run(stream, op, scene, pictures, canvas);
    delcore_stream_get_stats(stream, &after);
    g_assert_cmpuint(after.copies, ==, 0);
    return after.dma_bytes - before.dma_bytes;
}

static void test_hidden_parts_are_not_processed(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    Scene scene = {.output = vga, .n_layers = 5};

    for (guint i = 0; i < scene.n_layers; i++)
        delcore_layer_init(&scene.layers[i], &vga);
    scene.layers[0].alpha = 0.5;
    scene.layers[2].place = (DelcoreRect){320, 120, 640, 480};
    scene.layers[3].place = (DelcoreRect){G_MAXINT32, G_MININT32, 640, 480};
    scene.layers[4].alpha = 0;

    g_autoptr(DelcoreOp) op = make_op(&scene);

    /* Each byte of the output is read once, and written once. */
    g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, 2 * VGA_BYTES);
}

static void test_overlay_costs_its_area_and_uploads_once(void)
{
    static const DelcoreVideoInfo logo = {.format = DELCORE_FORMAT_BGRA, .width = 64, .height = 32};
    /* The covered bytes go to the store and back, each time in and out, and the layer is read. */
    const guint64 blending = 4 * (64 * 32 * 3 / 2) + 64 * 32 * 4, uploading = 2 * 64 * 32 * 4;
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    Scene scene = {TRUE, vga, .n_layers = 1};
    DelcoreLayer *layer = scene.layers;

    delcore_layer_init(layer, &logo);
    layer->id = 7;

    g_autoptr(DelcoreOp) op = make_op(&scene);

    g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, uploading + blending);
    g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, blending);
    layer->place.x = 80;
    layer->alpha = 0.5;
    g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, blending);
    layer->id = 8;
    g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, uploading + blending);
    layer->id = 0;
    for (gint i = 0; i < 2; i++)
        g_assert_cmpuint(count_dma_bytes(stream, op, &scene), ==, uploading + blending);
}

/* Returns the number of jobs. */
static guint64 draw_with(const char *emulator, const Scene *scene, const TestFrame *expected)
{
    const DelcoreStreamConfig config = {
        .backend = DELCORE_BACKEND_EMULATOR, .timeout_ms = TEST_TIMEOUT_MS, .max_tile_height = 8};
    DelcoreStats stats;

    g_setenv("DELCORE_EMULATOR", emulator, TRUE);

    g_autoptr(DelcoreStream) stream = delcore_stream_new(&config, NULL);
    g_autoptr(DelcoreOp) op = make_op(scene);
    g_autoptr(GPtrArray) pictures = new_pictures(scene, NULL);
    g_autoptr(TestFrame) actual = new_noise(&scene->output, delcore_stream_get_device(stream), 0);

    run(stream, op, scene, pictures, actual);
    g_assert_cmpint(test_frame_max_difference(expected, actual), ==, 0);
    delcore_stream_get_stats(stream, &stats);
    g_assert_cmpuint(stats.fallbacks, ==, strstr(emulator, "fault") != NULL);
    return stats.jobs;
}

/* The other core has by then changed its half of the frame. */
static void test_any_job_can_be_redone(gconstpointer is_overlay)
{
    static const DelcoreVideoInfo logo = {.format = DELCORE_FORMAT_BGRA, .width = 50, .height = 40};
    Scene scene = {is_overlay != NULL, vga, .n_masks = 1, .n_layers = 1,
                   .masks = {{{3, 5, 60, 40}, .block_size = 8}}};

    scene.output.width = scene.output.height = 96;
    delcore_layer_init(scene.layers, &logo);
    scene.layers[0].place.x = 21;

    g_autoptr(DelcoreStream) cpu = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = make_op(&scene);
    g_autoptr(GPtrArray) pictures = new_pictures(&scene, NULL);
    g_autoptr(TestFrame) expected = new_noise(&scene.output, NULL, 0);

    run(cpu, op, &scene, pictures, expected);
    for (guint64 job = draw_with("strict", &scene, expected); job > 0; job--) {
        g_autofree char *options = g_strdup_printf("fault=error@%u", (guint)job);

        draw_with(options, &scene, expected);
    }
}

static void assert_refused(const DelcoreMask *mask, const DelcoreLayer *layer, const char *words)
{
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(&vga, NULL);
    g_autoptr(GError) error = NULL;

    g_assert_false(delcore_overlay_set(op, mask, mask != NULL, layer, layer != NULL, &error));
    test_assert_invalid(error, words);
}

static void test_bad_settings(void)
{
    DelcoreLayer layer;

    assert_refused(&(DelcoreMask){.place = {0, 0, -4, 4}}, NULL, "mask 0 is -4x4");
    assert_refused(&(DelcoreMask){.block_size = 7}, NULL, "block size of 7");
    assert_refused(&(DelcoreMask){.block_size = 66}, NULL, "at most 64");
    delcore_layer_init(&layer, &vga);
    layer.blending = DELCORE_OPERATOR_ADD + 1;
    assert_refused(NULL, &layer, "its operator");
    layer.direction = DELCORE_DIRECTION_UR_LL + 1;
    assert_refused(NULL, &layer, "its direction");
    layer.left = layer.right = 320;
    assert_refused(NULL, &layer, "does not fit a 640x480");
    layer.alpha = NAN;
    assert_refused(NULL, &layer, "layer 0: its alpha");
    layer.place.width = 20000;
    assert_refused(NULL, &layer, "scaled to 20000x480");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    gst_init(NULL, NULL);
    g_test_add_data_func("/compose/invariant", NULL, test_invariant);
    g_test_add_data_func("/compose/reference", NULL, test_against_reference);
    g_test_add_data_func("/compose/redo", NULL, test_any_job_can_be_redone);
    g_test_add_func("/compose/no-seam", test_scaled_layer_has_no_seam);
    g_test_add_func("/compose/hidden-parts", test_hidden_parts_are_not_processed);
    g_test_add_data_func("/overlay/invariant", "overlay", test_invariant);
    g_test_add_data_func("/overlay/reference", "overlay", test_against_reference);
    g_test_add_data_func("/overlay/redo", "overlay", test_any_job_can_be_redone);
    g_test_add_func("/overlay/masks", test_masks);
    g_test_add_func("/overlay/cost", test_overlay_costs_its_area_and_uploads_once);
    g_test_add_func("/overlay/bad-settings", test_bad_settings);
    return g_test_run();
}
