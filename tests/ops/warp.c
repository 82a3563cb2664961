#include "tests/support/warp.h"
#include "libdelcore/stream/plan.h"
#include "tests/support/op.h"

#include <math.h>
#include <string.h>

typedef struct {
    DelcoreVideoInfo info;
    DelcoreWarpSettings settings;
} Warp;

static DelcoreOp *make_op(gconstpointer data)
{
    const Warp *warp = data;
    g_autoptr(GError) error = NULL;
    DelcoreOp *op = delcore_op_new_warp(&warp->info, &warp->settings, &error);

    g_assert_no_error(error);
    return op;
}

static Warp neutral(DelcoreFormat format, gint32 width, gint32 height)
{
    Warp warp = {.info = {.format = format, .width = width, .height = height}};

    delcore_warp_settings_init(&warp.settings, &warp.info);
    return warp;
}

static gboolean is_taken(DelcoreFormat format)
{
    return format != DELCORE_FORMAT_RGB && format != DELCORE_FORMAT_BGR &&
           format != DELCORE_FORMAT_RGB16;
}

static void assert_like_reference(DelcoreBackend backend, const Warp *warp, gboolean noise,
                                  gint tolerance)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(backend);
    g_autoptr(DelcoreOp) op = make_op(warp);
    g_autoptr(TestFrame) input = test_frame_new(&warp->info, NULL, NULL);

    (noise ? test_frame_fill_with_noise : test_frame_fill_with_scene)(input, 1);

    g_autoptr(TestFrame) actual = test_run_op(stream, op, input, &warp->info);
    g_autoptr(TestFrame) expected = warp_reference(input, &warp->settings);
    DelcoreStats stats;

    g_assert_cmpint(test_frame_max_difference(expected, actual), <=, tolerance);
    g_assert_cmpfloat(test_frame_psnr(expected, actual), >=, 48);
    delcore_stream_get_stats(stream, &stats);
    g_assert_cmpuint(stats.fallbacks, ==, 0);
}

/* At an edge from black to white, a twentieth of a pixel each way is 26 levels. In so small a
 * picture the floor bends too fast for the finest mesh, and only its mean error is bounded. */
static void test_every_format_follows_the_reference(void)
{
    for (guint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        Warp warp = neutral(i / 2, 200 + i % 2, 150 + i % 2);

        warp.info.cosited_x = i % 3 == 0;
        warp.info.cosited_y = i % 5 == 0;
        warp.info.range = i % 4 == 1 ? DELCORE_RANGE_FULL : DELCORE_RANGE_DEFAULT;
        warp.settings = warp_example(&warp.info, i % WARP_N_EXAMPLES);
        if (is_taken(warp.info.format))
            assert_like_reference(DELCORE_BACKEND_CPU, &warp, FALSE,
                                  i % WARP_N_EXAMPLES == WARP_EXAMPLE_FLOOR ? 255 : 26);
    }
}

static void test_whole_moves_are_exact(void)
{
    static const gdouble matrices[][9] = {{1, 0, 0, 0, 1, 0, 0, 0, 1},
                                          {1, 0, -6, 0, 1, 10, 0, 0, 1},
                                          {-1, 0, 69, 0, -1, 39, 0, 0, 1},
                                          {1, 0, 1e9, 0, 1, 0, 0, 0, 1}};

    for (guint i = 0; i < G_N_ELEMENTS(matrices) * TEST_N_FORMATS; i++) {
        Warp warp = neutral(i % TEST_N_FORMATS, 70, 40);

        memcpy(warp.settings.perspective, matrices[i / TEST_N_FORMATS], sizeof matrices[0]);
        g_assert_cmpint(delcore_warp_is_neutral(&warp.settings), ==, i < TEST_N_FORMATS);
        if (is_taken(warp.info.format))
            assert_like_reference(DELCORE_BACKEND_CPU, &warp, TRUE, 0);
    }
}

static void test_the_longest_sides(void)
{
    for (gint i = 0; i < 2; i++) {
        Warp warp =
            neutral(DELCORE_FORMAT_BGRA, i ? DELCORE_MAX_SIZE : 3, i ? 3 : DELCORE_MAX_SIZE);

        warp.settings.zoom = 1.01;
        assert_like_reference(DELCORE_BACKEND_EMULATOR, &warp, TRUE, 5);
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (guint i = 0; i < 70; i++) {
        Warp warp = {.info = test_random_video_info(rand, 150)};
        const gboolean is_wild = i >= 45;

        if (!is_taken(warp.info.format))
            continue;
        warp.settings = warp_example(&warp.info, i % WARP_N_EXAMPLES);
        for (gint k = 0; is_wild && k < 8; k++) {
            warp.settings.distortion[k] += g_rand_double_range(rand, -1, 1) * (i % 3);
            warp.settings.perspective[k] += g_rand_double_range(rand, -0.05, 0.05);
        }

        g_autofree char *description =
            g_strdup_printf("warp %u of %s %dx%d", i, delcore_format_get_name(warp.info.format),
                            warp.info.width, warp.info.height);

        test_check_invariant(
            &(TestCase){
                description, 1, {warp.info}, warp.info, 1, make_op, &warp, .may_not_fit = is_wild},
            rand);
    }
}

static void test_tiles_fetch_only_what_they_need(void)
{
    /* The most that SDMA may move, in frames, of which the output is one. A zoom reads little. */
    static const gdouble limits[WARP_N_EXAMPLES] = {2.1, 3, 3, 1.25, 3, 3, 2.1};
    Warp warp = neutral(DELCORE_FORMAT_NV12, 1920, 1080);

    for (guint i = 0; i < WARP_N_EXAMPLES; i++) {
        warp.settings = warp_example(&warp.info, i);

        g_autoptr(DelcoreOp) op = make_op(&warp);
        const DelcorePlan *plan = delcore_pass_get_plan(&op->pass, DELCORE_PLAN_DSP, 0, 0);
        const gdouble frames = (gdouble)plan->bytes / (1920 * 1080 * 1.5);

        g_test_message("example %u: %u tiles of %dx%d, %.2f frames moved", i, plan->tiles->len,
                       plan->tile_width, plan->tile_height, frames);
        g_assert_true(plan->fits);
        g_assert_cmpfloat(frames, <=, limits[i]);
    }
}

static void test_a_region_covers_what_it_becomes(void)
{
    const DelcoreRect region = {90, 40, 50, 30};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    Warp warp = neutral(DELCORE_FORMAT_GRAY8, 200, 150);
    g_autoptr(TestFrame) input = test_frame_new(&warp.info, NULL, NULL);
    g_autoptr(DelcoreOp) op = make_op(&warp);

    for (gint y = 0; y < 150; y++)
        for (gint x = 0; x < 200; x++)
            test_frame_set(input, 0, x, y, x >= 90 && x < 140 && y >= 40 && y < 70 ? 255 : 0);
    for (guint i = 0; i < WARP_N_EXAMPLES; i++) {
        warp.settings = warp_example(&warp.info, i);
        g_assert_true(delcore_op_set_warp(op, &warp.settings, NULL));

        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &warp.info);
        const DelcoreRect box = delcore_warp_map_region(op, region);
        gint left = 200, top = 150, right = 0, bottom = 0;

        for (gint k = 0; k < 200 * 150; k++) {
            if (test_frame_get(output, 0, k % 200, k / 200) > 0) {
                left = MIN(left, k % 200), right = MAX(right, k % 200 + 1);
                top = MIN(top, k / 200), bottom = MAX(bottom, k / 200 + 1);
            }
        }

        const gint margins[] = {left - box.x, top - box.y, box.x + box.width - right,
                                box.y + box.height - bottom};

        for (gsize k = 0; k < G_N_ELEMENTS(margins); k++)
            g_assert_true(margins[k] >= 0 && margins[k] <= 2);
    }
}

static void assert_refused(Warp warp, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_op_new_warp(&warp.info, &warp.settings, &error));
    test_assert_invalid(error, words);
}

static void test_bad_settings_are_named(void)
{
    Warp warp = neutral(DELCORE_FORMAT_I420, 64, 48);

    /* Rounding leaves this one's determinant a little off 0. */
    memcpy(warp.settings.perspective, (gdouble[]){.1, .2, .3, .4, .5, .6, .7, .8, .9},
           sizeof warp.settings.perspective);
    assert_refused(warp, "singular");
    memset(warp.settings.perspective, 0, sizeof warp.settings.perspective);
    assert_refused(warp, "singular");
    g_assert_false(delcore_warp_is_neutral(&warp.settings));
    warp.settings.perspective[4] = INFINITY;
    assert_refused(warp, "matrix is not finite");
    warp.settings.zoom = 0;
    assert_refused(warp, "zoom");
    warp.settings.distortion[7] = NAN;
    assert_refused(warp, "distortion");
    warp.settings.output_camera.cy = NAN;
    assert_refused(warp, "the output camera");
    warp.settings.camera.fy = 0;
    assert_refused(warp, "the camera is fx 64, fy 0");
    warp.info.format = DELCORE_FORMAT_RGB16;
    assert_refused(warp, "RGB16");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/warp/every-format-follows-the-reference",
                    test_every_format_follows_the_reference);
    g_test_add_func("/warp/whole-moves-are-exact", test_whole_moves_are_exact);
    g_test_add_func("/warp/the-longest-sides", test_the_longest_sides);
    g_test_add_func("/warp/invariant", test_invariant);
    g_test_add_func("/warp/tiles-fetch-only-what-they-need", test_tiles_fetch_only_what_they_need);
    g_test_add_func("/warp/a-region-covers-what-it-becomes", test_a_region_covers_what_it_becomes);
    g_test_add_func("/warp/bad-settings-are-named", test_bad_settings_are_named);
    return g_test_run();
}
