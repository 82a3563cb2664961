/* The motion operation on made-up scenes, where what moves is known. */
#include "dsp_kernels/runtime/arithmetic.h"
#include "tests/support/op.h"
#include "tests/support/scene.h"

#include <math.h>

/* A cell that the thing only touches, and the margin. */
#define SLACK 12

typedef struct {
    DelcoreStream *stream;
    DelcoreOp *op;
    TestFrame *background;
    GRand *rand;
    gdouble light, sigma;
    gint offset;
    const DelcoreRect *regions;
} Camera;

static DelcoreMotionSettings defaults(void)
{
    DelcoreMotionSettings settings;

    delcore_motion_settings_init(&settings);
    return settings;
}

static Camera new_camera(DelcoreFormat format, gint32 width, gint32 height)
{
    const DelcoreVideoInfo info = {.format = format, .width = width, .height = height};
    const Camera camera = {test_stream_new(DELCORE_BACKEND_CPU),
                           delcore_op_new_motion(&info, NULL, NULL),
                           test_frame_new(&info, NULL, NULL), g_rand_new_with_seed(1), .light = 1};

    test_frame_fill_with_scene(camera.background, 1);
    return camera;
}

static void camera_clear(Camera *camera)
{
    delcore_op_free(camera->op);
    delcore_stream_free(camera->stream);
    test_frame_free(camera->background);
    g_rand_free(camera->rand);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Camera, camera_clear)

static guint show(Camera *camera, const TestFrame *frame)
{
    guint count;

    g_assert_true(delcore_stream_run(camera->stream, camera->op, &frame->frame, 1, NULL, NULL));
    camera->regions = delcore_motion_get_regions(camera->op, &count);
    return count;
}

/* Returns the number of regions in a frame with @thing, which may be empty. */
static guint watch(Camera *camera, DelcoreRect thing, gint contrast)
{
    g_autoptr(TestFrame) frame = test_frame_copy(camera->background);

    test_frame_add_patch(frame, thing, contrast);
    if (camera->offset)
        test_frame_add_patch(frame, (DelcoreRect){0, 0, 8192, 8192}, camera->offset);
    test_frame_expose(frame, camera->light, camera->sigma, camera->rand);
    return show(camera, frame);
}

static void watch_nothing(Camera *camera, gint frames)
{
    for (gint n = 0; n < frames; n++)
        g_assert_cmpuint(watch(camera, (DelcoreRect){0}, 0), ==, 0);
}

static void assert_found(Camera *camera, DelcoreRect thing, gint contrast)
{
    g_assert_cmpuint(watch(camera, thing, contrast), ==, 1);

    const DelcoreRect region = camera->regions[0];
    const DelcoreRect most = {thing.x - SLACK, thing.y - SLACK, thing.width + 2 * SLACK,
                              thing.height + 2 * SLACK};

    g_assert_true(rect_equal(rect_union(region, thing), region));
    g_assert_true(rect_equal(rect_union(region, most), most));
}

static void test_a_thing_is_boxed_in_every_format(void)
{
    for (DelcoreFormat format = 0; format < TEST_N_FORMATS; format++) {
        g_auto(Camera) camera = new_camera(format == DELCORE_FORMAT_RGB16 ? 0 : format, 101, 77);

        camera.sigma = 4;
        watch_nothing(&camera, 2);
        for (gint n = 0; n < 4; n++)
            assert_found(&camera, (DelcoreRect){27 * n, 15 * n, 20, 32}, n % 2 ? 45 : -45);
        watch_nothing(&camera, 1);
    }
}

static void test_noise_is_not_motion(void)
{
    for (gint sigma = 8; sigma <= 24; sigma += 16) {
        g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 161, 121);
        DelcoreMotionSettings settings = defaults();

        settings.sensitivity = sigma == 8 ? 1 : 0.5;
        delcore_motion_configure(camera.op, &settings, NULL);
        camera.sigma = sigma;
        watch_nothing(&camera, 100);
        assert_found(&camera, (DelcoreRect){40, 40, 24, 40}, 40);
    }
}

static void test_light_is_not_motion(void)
{
    g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 160, 120);

    camera.sigma = 3;
    for (gint n = 0; n < 120; n++) {
        camera.light = 1 - 0.6 * sin(G_PI * MIN(n, 80) / 80);
        camera.offset = -MAX(n - 80, 0);
        if (n % 10 == 9)
            assert_found(&camera, (DelcoreRect){n, 40, 24, 40}, 60);
        else
            watch_nothing(&camera, 1);
    }
    /* Nor is a sudden change of exposure. */
    camera.light = 1.4;
    watch_nothing(&camera, 30);
}

static void test_light_may_creep_over_a_part(void)
{
    g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 160, 120);

    for (gint n = 0; n < 100; n++)
        g_assert_cmpuint(watch(&camera, (DelcoreRect){0, 0, 50, 120}, n / 2), ==, 0);
}

static void test_what_stops_settles(void)
{
    g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 160, 120);

    watch_nothing(&camera, 25);
    for (gint n = 0; n < 30; n++)
        g_assert_cmpuint(watch(&camera, (DelcoreRect){40, 40, 32, 32}, 50), ==, n < 20);
}

static void test_a_ghost_of_the_first_frame_goes_soon(void)
{
    g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 160, 120);

    g_assert_cmpuint(watch(&camera, (DelcoreRect){40, 40, 32, 32}, 50), ==, 0);
    for (gint n = 0; n < 6; n++)
        g_assert_cmpuint(watch(&camera, (DelcoreRect){0}, 0), ==, n < 3);
}

static void test_sensitivity_and_area(void)
{
    static const struct {
        gdouble sensitivity;
        guint minimum_area;
        gint contrast;
        guint found;
    } cases[] = {{0, 0, 48, 0}, {0, 0, 52, 1}, {0.5, 0, 9, 0},    {0.5, 0, 11, 1},
                 {1, 0, 1, 0},  {1, 0, 3, 1},  {0.5, 384, 50, 1}, {0.5, 385, 50, 0}};

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 64, 64);
        DelcoreMotionSettings settings = defaults();

        watch_nothing(&camera, 50);
        settings.sensitivity = cases[i].sensitivity;
        settings.minimum_area = cases[i].minimum_area;
        g_assert_true(delcore_motion_configure(camera.op, &settings, NULL));
        g_assert_cmpuint(watch(&camera, (DelcoreRect){8, 8, 16, 24}, cases[i].contrast), ==,
                         cases[i].found);
    }
}

static void test_a_crowd_is_merged_and_none_is_lost(void)
{
    g_auto(Camera) camera = new_camera(DELCORE_FORMAT_GRAY8, 480, 400);
    g_autoptr(TestFrame) frame = test_frame_copy(camera.background);

    watch_nothing(&camera, 1);
    for (gint i = 0; i < 120; i++)
        test_frame_add_patch(frame, (DelcoreRect){i % 12 * 40, i / 12 * 40, 16, 16}, 40);

    const guint count = show(&camera, frame);

    g_assert_cmpuint(count, <=, 64);
    for (gint i = 0; i < 120; i++) {
        const DelcoreRect thing = {i % 12 * 40, i / 12 * 40, 16, 16};
        guint holders = 0;

        for (guint k = 0; k < count; k++)
            holders += rect_equal(rect_intersect(thing, camera.regions[k]), thing);
        g_assert_cmpuint(holders, ==, 1);
    }
}

static DelcoreOp *make_op(gconstpointer info)
{
    DelcoreMotionSettings settings = defaults();

    /* So that noise makes several regions. */
    settings.sensitivity = 0.17;
    settings.minimum_area = 0;
    settings.settle_frames = 1;
    settings.draw_boxes = TRUE;
    settings.box_color = 0xFFFF0000;
    return delcore_op_new_motion(info, &settings, NULL);
}

static void test_boxes_are_drawn(void)
{
    static const gint rgb_red[] = {255, 0, 0, 255}, yuv_red[] = {81, 90, 240, 255};

    for (DelcoreFormat format = 0; format < TEST_N_FORMATS; format++) {
        if (format == DELCORE_FORMAT_RGB16 || format == DELCORE_FORMAT_GRAY8)
            continue;

        g_auto(Camera) camera = new_camera(format, 64, 64);
        g_autoptr(TestFrame) input = test_frame_copy(camera.background);
        const gint *red = GST_VIDEO_FORMAT_INFO_IS_RGB(input->format) ? rgb_red : yuv_red;

        delcore_op_free(camera.op);
        camera.op = make_op(&input->info);
        watch_nothing(&camera, 1);
        test_frame_add_patch(input, (DelcoreRect){16, 24, 16, 16}, -60);

        g_autoptr(TestFrame) output = test_run_op(camera.stream, camera.op, input, &input->info);

        for (gint c = 0; c < test_frame_count_components(input); c++) {
            for (gint i = 0; i < 64 * 64; i++) {
                const gint x = i % 64, y = i / 64;
                const gint column = x >> input->format->w_sub[c],
                           row = y >> input->format->h_sub[c];
                /* The box is from 12,20 to 36,44. */
                const gint doubled = MAX(ABS(2 * x - 47), ABS(2 * y - 63));

                g_assert_cmpint(
                    test_frame_get(output, c, column, row), ==,
                    doubled > 20 && doubled < 24 ? red[c] : test_frame_get(input, c, column, row));
            }
        }
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);

    for (DelcoreFormat format = 0; format < TEST_N_FORMATS; format++) {
        DelcoreVideoInfo info = test_random_video_info(rand, format < 2 ? 600 : 150);

        info.format = format == DELCORE_FORMAT_RGB16 ? DELCORE_FORMAT_M420 : format;
        test_check_invariant(
            &(TestCase){
                delcore_format_get_name(info.format), 1, {info}, info, 4, make_op, .data = &info},
            rand);
    }
}

static void test_bad_settings(void)
{
    static const DelcoreMotionSettings bad[] = {
        {.sensitivity = NAN, .settle_frames = 1}, {.settle_frames = 0}, {.settle_frames = 65536}};

    for (gsize i = 0; i <= G_N_ELEMENTS(bad); i++) {
        const gboolean by_format = i == G_N_ELEMENTS(bad);
        const DelcoreVideoInfo info = {.format =
                                           by_format ? DELCORE_FORMAT_RGB16 : DELCORE_FORMAT_I420,
                                       .width = 8,
                                       .height = 8};
        g_autoptr(GError) error = NULL;

        g_assert_null(delcore_op_new_motion(&info, by_format ? NULL : &bad[i], &error));
        g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/motion/a-thing-is-boxed-in-every-format",
                    test_a_thing_is_boxed_in_every_format);
    g_test_add_func("/motion/noise-is-not-motion", test_noise_is_not_motion);
    g_test_add_func("/motion/light-is-not-motion", test_light_is_not_motion);
    g_test_add_func("/motion/light-may-creep-over-a-part", test_light_may_creep_over_a_part);
    g_test_add_func("/motion/what-stops-settles", test_what_stops_settles);
    g_test_add_func("/motion/a-ghost-of-the-first-frame-goes-soon",
                    test_a_ghost_of_the_first_frame_goes_soon);
    g_test_add_func("/motion/sensitivity-and-area", test_sensitivity_and_area);
    g_test_add_func("/motion/a-crowd-is-merged-and-none-is-lost",
                    test_a_crowd_is_merged_and_none_is_lost);
    g_test_add_func("/motion/boxes-are-drawn", test_boxes_are_drawn);
    g_test_add_func("/motion/invariant", test_invariant);
    g_test_add_func("/motion/bad-settings", test_bad_settings);
    return g_test_run();
}
