/* The tensor operation. Its pixels must be the converter's, which has references of its own. */
#include "tests/support/op.h"

#include <math.h>
#include <string.h>

#define GUARD 64

static gint count_channels(const DelcoreTensorSettings *settings)
{
    return settings->channels == DELCORE_TENSOR_GRAY ? 1 : 3;
}

/* At @offset in poisoned memory, which must stay so around it. */
static GBytes *run(DelcoreStreamConfig config, const char *simd, const DelcoreVideoInfo *info,
                   const DelcoreTensorSettings *settings, GRand *rand, DelcoreStats *stats)
{
    g_autoptr(DelcoreStream) stream = test_stream_open(config, simd);
    DelcoreDevice *device = delcore_stream_get_device(stream);
    g_autoptr(TestFrame) input = test_frame_new(info, device, rand);
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreOp) op = delcore_op_new_tensor(info, settings, &error);
    const gsize size = delcore_tensor_get_size(settings), total = size + 2 * GUARD;
    g_autoptr(DelcoreBuffer) buffer =
        device ? delcore_buffer_new(device, DELCORE_MEMORY_SYSTEM, 0, total, NULL) : NULL;
    g_autofree guint8 *plain = g_malloc(total);
    guint8 *memory = memset(buffer ? delcore_buffer_map(buffer, NULL) : plain, TEST_POISON, total);
    const DelcoreFrame output = {buffer, {{buffer ? NULL : plain + GUARD, size, GUARD, 0}}};
    /* SDMA finishes the beat of a single row. */
    const gsize end = GUARD + (device && settings->height == 1 ? (size + 3) / 4 * 4 : size);

    g_assert_no_error(error);
    test_frame_fill_with_noise(input, 1);
    delcore_stream_run(stream, op, (DelcoreFrame[]){input->frame, input->second_frame},
                       delcore_format_count_frames(info->format), &output, &error);
    g_assert_no_error(error);
    for (gsize i = 0; i < total; i = i + 1 == GUARD ? end : i + 1)
        g_assert_cmpuint(memory[i], ==, TEST_POISON);
    delcore_stream_get_stats(stream, stats);
    return g_bytes_new(memory + GUARD, size);
}

static GBytes *run_plainly(const DelcoreVideoInfo *info, const DelcoreTensorSettings *settings)
{
    return run((DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU, .threads = 1}, "none", info,
               settings, NULL, &(DelcoreStats){0});
}

static gdouble read_value(GBytes *tensor, const DelcoreTensorSettings *settings, gint c, gint x,
                          gint y)
{
    const void *data = g_bytes_get_data(tensor, NULL);
    const gint i = settings->layout == DELCORE_TENSOR_NCHW
                       ? (c * settings->height + y) * settings->width + x
                       : (y * settings->width + x) * count_channels(settings) + c;

    if (settings->type == DELCORE_TENSOR_FLOAT32)
        return ((const gfloat *)data)[i];
    if (settings->type != DELCORE_TENSOR_FLOAT16)
        return settings->type == DELCORE_TENSOR_UINT8 ? ((const guint8 *)data)[i]
                                                      : ((const gint8 *)data)[i];

    const guint16 half = ((const guint16 *)data)[i];
    const gint exponent = half >> 10 & 31;

    return (half >> 15 ? -1 : 1) *
           ldexp((half & 1023) + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
}

static void assert_value(const DelcoreTensorSettings *settings, gint c, gint pixel, gdouble actual)
{
    const gdouble exact = (pixel - settings->mean[c]) * settings->scale[c];

    if (settings->type == DELCORE_TENSOR_UINT8)
        g_assert_cmpfloat(actual, ==, CLAMP(nearbyint(exact), 0, 255));
    else if (settings->type == DELCORE_TENSOR_INT8)
        g_assert_cmpfloat(actual, ==, CLAMP(nearbyint(exact), -128, 127));
    else if (settings->type == DELCORE_TENSOR_FLOAT16) /* half a unit in the last place */
        g_assert_cmpfloat(fabs(actual - exact), <=, ldexp(1, MAX(ilogb(exact), -14) - 11));
    else
        g_assert_cmpfloat(fabs(actual - exact), <=, 1e-4 * fabs(settings->scale[c]) + 3e-43);
}

static void assert_is_converted(GBytes *tensor, const DelcoreVideoInfo *info,
                                const DelcoreTensorSettings *settings)
{
    const gboolean is_gray = settings->channels == DELCORE_TENSOR_GRAY;
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(TestFrame) input = test_frame_new_noise(*info);
    const gint pad[] = {settings->pad_color >> 16, settings->pad_color >> 8 & 255,
                        settings->pad_color & 255};
    const gint gray_pad = (gint)lround(0.299 * pad[0] + 0.587 * pad[1] + 0.114 * pad[2]);
    DelcoreTensorPlacement at;
    DelcoreConvertSettings convert;

    g_assert_true(delcore_tensor_find_placement(info, settings, &at, NULL));
    delcore_convert_settings_init(&convert);
    convert.method = settings->method;
    convert.left = at.source.x;
    convert.top = at.source.y;
    convert.right = info->width - at.source.x - at.source.width;
    convert.bottom = info->height - at.source.y - at.source.height;

    const DelcoreVideoInfo output = {
        is_gray ? DELCORE_FORMAT_GRAY8 : DELCORE_FORMAT_RGB, at.picture.width, at.picture.height,
        .matrix =
            GST_VIDEO_FORMAT_INFO_IS_YUV(input->format) ? info->matrix : DELCORE_MATRIX_BT601};
    g_autoptr(DelcoreOp) op = delcore_op_new_convert(info, &output, &convert, NULL);
    g_autoptr(TestFrame) pixels = test_run_op(stream, op, input, &output);

    for (gint i = 0; i < count_channels(settings) * settings->width * settings->height; i++) {
        const gint x = i % settings->width, y = i / settings->width % settings->height;
        const gint c = i / settings->width / settings->height;
        const gint component = settings->channels == DELCORE_TENSOR_BGR ? 2 - c : c;
        const gint u = x - at.picture.x, v = y - at.picture.y;
        const gboolean shows = u >= 0 && v >= 0 && u < output.width && v < output.height;
        const gint padding = is_gray ? gray_pad : pad[component];

        assert_value(settings, c, shows ? test_frame_get(pixels, component, u, v) : padding,
                     read_value(tensor, settings, c, x, y));
    }
}

static DelcoreTensorSettings random_settings(GRand *rand, const DelcoreVideoInfo *input)
{
    /* Among them ties, saturation, and the denormals of both sizes of float. */
    static const gdouble means[] = {0, 128, 127.5, 103.53, -7};
    static const gdouble scales[] = {1, 1, 1 / 255.0, 0.5, 1 / 57.375, -2.3, 3e-7, 1e-39, 0};
    const gboolean is_plain = g_rand_int_range(rand, 0, 4) == 0;
    DelcoreTensorSettings settings;

    delcore_tensor_settings_init(&settings, g_rand_int_range(rand, 1, 150), 0);
    settings.height = g_rand_int_range(rand, 1, 60);
    if (g_rand_int_range(rand, 0, 5) == 0)
        delcore_tensor_settings_init(&settings, input->width, input->height);
    settings.type = g_rand_int_range(rand, 0, 4);
    settings.layout = g_rand_int_range(rand, 0, 2);
    settings.channels = g_rand_int_range(rand, 0, 3);
    settings.fit = g_rand_int_range(rand, 0, 3);
    settings.method = g_rand_int_range(rand, 0, 5);
    settings.pad_color = g_rand_int(rand) >> 8;
    for (gint c = 0; c < 3; c++) {
        settings.mean[c] = is_plain ? 128 * (settings.type == DELCORE_TENSOR_INT8)
                                    : means[g_rand_int_range(rand, 0, G_N_ELEMENTS(means))];
        settings.scale[c] = is_plain ? 1 : scales[g_rand_int_range(rand, 0, G_N_ELEMENTS(scales))];
    }
    if (g_rand_int_range(rand, 0, 3) == 0) {
        settings.region.x = g_rand_int_range(rand, 0, input->width);
        settings.region.y = g_rand_int_range(rand, 0, input->height);
        settings.region.width = g_rand_int_range(rand, 0, input->width - settings.region.x) + 1;
        settings.region.height = g_rand_int_range(rand, 0, input->height - settings.region.y) + 1;
    }
    return settings;
}

static void check_every_path(const DelcoreVideoInfo *info, const DelcoreTensorSettings *settings,
                             GRand *rand)
{
    static const char *const levels[] = {"native", "native", "orc"};
    g_autoptr(GBytes) expected = run_plainly(info, settings);

    if (settings->rows == DELCORE_TENSOR_ALL_ROWS)
        assert_is_converted(expected, info, settings);
    for (guint i = 0; i < G_N_ELEMENTS(levels); i++) {
        DelcoreStreamConfig config = {i == 1 ? DELCORE_BACKEND_CPU : DELCORE_BACKEND_EMULATOR,
                                      .cores = 1 + i / 2, .threads = 3};
        DelcoreStats stats;

        if (g_rand_boolean(rand)) {
            config.max_tile_width = g_rand_int_range(rand, 1, 100);
            config.max_tile_height = g_rand_int_range(rand, 1, 40);
        }

        g_autoptr(GBytes) actual = run(config, levels[i], info, settings, rand, &stats);

        g_assert_true(g_bytes_equal(expected, actual));
        g_assert_true(i == 1 || (stats.jobs > 0 && stats.fallbacks == 0));
    }
}

static void test_every_format(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(17);

    for (gint round = 0; round < 6 * TEST_N_ALL_FORMATS; round++) {
        DelcoreVideoInfo info = test_random_video_info(rand, 120);

        info.format = round % TEST_N_ALL_FORMATS;
        if (!test_format_is_known(info.format))
            continue;

        const DelcoreTensorSettings settings = random_settings(rand, &info);

        g_test_message("round %d", round);
        check_every_path(&info, &settings, rand);
    }
}

static void test_a_field_of_every_format(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(15);

    for (gint round = 0; round < 4 * TEST_N_ALL_FORMATS; round++) {
        DelcoreVideoInfo info = test_random_video_info(rand, round % 3 ? 120 : 6);

        info.format = round % TEST_N_ALL_FORMATS;
        if (!test_format_is_known(info.format))
            continue;

        DelcoreTensorSettings settings = random_settings(rand, &info);

        settings.rows =
            g_rand_boolean(rand) ? DELCORE_TENSOR_TOP_FIELD : DELCORE_TENSOR_BOTTOM_FIELD;
        /* A row for each of the field's, which fused loops must not take for a copy. */
        if (round % 5 == 0 && info.height > 1) {
            settings.width = info.width;
            settings.height = info.height / 2;
            settings.fit = DELCORE_FIT_STRETCH;
        }
        g_test_message("round %d", round);
        check_every_path(&info, &settings, rand);
    }
}

/* The field's rows are a ramp of 4 levels to a row of the frame, and the other's are white. */
static void test_a_field_keeps_its_place(void)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, 40, 60);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (gint i = 0; i < 2 * 2 * 3; i++) {
        const gint field = i % 2, top = 7 + i / 2 % 2, height = (const gint[]){16, 24, 48}[i / 4];
        g_autoptr(TestFrame) input = test_frame_new(&info, NULL, NULL);
        guint8 values[48][40];
        DelcoreTensorSettings settings;

        for (gint k = 0; k < 40 * 60; k++)
            test_frame_set(input, 0, k % 40, k / 40, k / 40 % 2 == field ? 4 * (k / 40) : 255);
        delcore_tensor_settings_init(&settings, 40, height);
        settings.type = DELCORE_TENSOR_UINT8;
        settings.channels = DELCORE_TENSOR_GRAY;
        settings.fit = DELCORE_FIT_STRETCH;
        settings.region = (DelcoreRect){0, top, 40, 48};
        settings.rows = field ? DELCORE_TENSOR_BOTTOM_FIELD : DELCORE_TENSOR_TOP_FIELD;

        g_autoptr(DelcoreOp) op = delcore_op_new_tensor(&info, &settings, NULL);

        g_assert_true(delcore_stream_run(
            stream, op, &input->frame, 1,
            &(DelcoreFrame){.planes = {{values[0], .size = sizeof values}}}, NULL));
        /* The outer rows repeat the field's edges. */
        for (gint y = 1; y < height - 1; y++)
            g_assert_cmpfloat_with_epsilon(values[y][20], 4 * (top + (y + 0.5) * 48 / height - 0.5),
                                           0.6);
    }
}

/* Large enough to be written past the cache. */
static void test_a_detectors_input(void)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_NV12, 1920, 1080);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    DelcoreTensorSettings settings;
    DelcoreStats stats;

    delcore_tensor_settings_init(&settings, 640, 640);
    settings.scale[0] = settings.scale[1] = settings.scale[2] = 1 / 255.0;
    settings.pad_color = 0x727272;
    for (; settings.layout <= DELCORE_TENSOR_NHWC; settings.layout++) {
        g_autoptr(GBytes) jobs = run((DelcoreStreamConfig){.backend = DELCORE_BACKEND_EMULATOR},
                                     NULL, &info, &settings, NULL, &stats);

        g_assert_cmpuint(stats.copies + stats.fallbacks, ==, 0);
        g_assert_cmpuint(stats.dma_bytes, <, 1.1 * (1920 * 1080 * 1.5 + 640 * 640 * 12));

        g_autoptr(GBytes) cpu = run((DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU}, NULL,
                                    &info, &settings, NULL, &stats);

        g_assert_true(g_bytes_equal(jobs, cpu));
        assert_is_converted(cpu, &info, &settings);
    }
}

static void test_placement(void)
{
    static const struct {
        gint32 width, height;
        gdouble pixel_aspect;
        DelcoreFit fit;
        DelcoreRect region;
        DelcoreTensorPlacement expected;
    } cases[] = {
        {1920, 1080, 1, DELCORE_FIT_LETTERBOX, {0}, {{0, 0, 1920, 1080}, {0, 140, 640, 360}}},
        /* 426.67 rounds up, and the odd column of padding is on the right. */
        {200, 300, 1, DELCORE_FIT_LETTERBOX, {0}, {{0, 0, 200, 300}, {106, 0, 427, 640}}},
        {8192, 1, 1, DELCORE_FIT_LETTERBOX, {0}, {{0, 0, 8192, 1}, {0, 319, 640, 1}}},
        {720, 576, 64 / 45.0, DELCORE_FIT_LETTERBOX, {0}, {{0, 0, 720, 576}, {0, 140, 640, 360}}},
        {1920, 1080, 1, DELCORE_FIT_STRETCH, {0}, {{0, 0, 1920, 1080}, {0, 0, 640, 640}}},
        {1920, 1080, 1, DELCORE_FIT_CROP, {0}, {{420, 0, 1080, 1080}, {0, 0, 640, 640}}},
        {720, 576, 64 / 45.0, DELCORE_FIT_CROP, {0}, {{157, 0, 405, 576}, {0, 0, 640, 640}}},
        {99, 99, 1, DELCORE_FIT_LETTERBOX, {5, 7, 20, 40}, {{5, 7, 20, 40}, {160, 0, 320, 640}}},
        {99, 99, 1, DELCORE_FIT_CROP, {5, 7, 20, 40}, {{5, 17, 20, 20}, {0, 0, 640, 640}}},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DelcoreVideoInfo info =
            test_video(DELCORE_FORMAT_NV12, cases[i].width, cases[i].height);
        DelcoreTensorSettings settings;
        DelcoreTensorPlacement found;

        delcore_tensor_settings_init(&settings, 640, 640);
        settings.fit = cases[i].fit;
        settings.region = cases[i].region;
        settings.pixel_aspect = cases[i].pixel_aspect;
        g_assert_true(delcore_tensor_find_placement(&info, &settings, &found, NULL));
        g_assert_cmpmem(&found, sizeof found, &cases[i].expected, sizeof found);
    }
}

static void assert_refused(const DelcoreTensorSettings *settings, const char *words)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_RGB, 8, 8);
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_op_new_tensor(&info, settings, &error));
    test_assert_invalid(error, words);
}

static void test_bad_settings(void)
{
    DelcoreTensorSettings settings;

#define CHECK(change, words)                                                                       \
    (delcore_tensor_settings_init(&settings, 4, 4), (change), assert_refused(&settings, words))
    CHECK(settings.width = 8193, "width is 8193");
    CHECK(settings.height = 0, "height is 0");
    g_assert_cmpuint(delcore_tensor_get_size(&settings), ==, 0);
    CHECK(settings.type = 4, "type");
    CHECK(settings.layout = 2, "layout");
    CHECK(settings.channels = 3, "channels");
    CHECK(settings.fit = 3, "fit");
    CHECK(settings.method = 99, "method");
    CHECK(settings.pixel_aspect = 0, "pixel aspect");
    CHECK(settings.mean[1] = NAN, "member 2 of mean");
    CHECK(settings.scale[2] = 1e39, "member 3 of scale");
    CHECK(settings.scale[0] = 1e37, "finite float32");
    CHECK((settings.type = DELCORE_TENSOR_FLOAT16, settings.scale[0] = 257), "finite float16");
    CHECK(settings.region = ((DelcoreRect){4, 4, 5, 1}), "5x1 at 4,4");
    CHECK(settings.region = ((DelcoreRect){G_MAXINT32, 0, G_MAXINT32, 1}), "region");
#undef CHECK
}

static void test_bad_frames(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(TestFrame) input = test_frame_new_noise(test_video(DELCORE_FORMAT_RGB, 8, 8));
    gfloat values[4 * 4 * 3 + 1];
    const struct {
        DelcorePlane plane;
        const char *words;
    } cases[] = {{{(guint8 *)values, .size = 191}, "too small"},
                 {{NULL, .size = 192}, "too small"},
                 {{(guint8 *)values + 1, .size = 192}, "multiple of 4"}};
    DelcoreTensorSettings settings;

    delcore_tensor_settings_init(&settings, 4, 4);

    g_autoptr(DelcoreOp) op = delcore_op_new_tensor(&input->info, &settings, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_false(delcore_stream_run(stream, op, &input->frame, 1,
                                          &(DelcoreFrame){.planes = {cases[i].plane}}, &error));
        test_assert_invalid(error, cases[i].words);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tensor/every-format", test_every_format);
    g_test_add_func("/tensor/a-field-of-every-format", test_a_field_of_every_format);
    g_test_add_func("/tensor/a-field-keeps-its-place", test_a_field_keeps_its_place);
    g_test_add_func("/tensor/a-detectors-input", test_a_detectors_input);
    g_test_add_func("/tensor/placement", test_placement);
    g_test_add_func("/tensor/bad-settings", test_bad_settings);
    g_test_add_func("/tensor/bad-frames", test_bad_frames);
    return g_test_run();
}
