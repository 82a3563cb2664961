/* delcoredenoise and delcoremotion on a surveillance camera's clip of people walking. */
#include "tests/support/element.h"
#include "tests/support/scene.h"

#define WIDTH 768
#define HEIGHT 576
#define N_FRAMES 60

static const DelcoreVideoInfo i420 = {
    .format = DELCORE_FORMAT_I420, .width = WIDTH, .height = HEIGHT};
static char *clip;

static GPtrArray *decode(gint count)
{
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)test_frame_free);
    g_autofree char *description =
        g_strdup_printf("filesrc location=\"%s\" ! decodebin ! video/x-raw,format=I420 ! appsink "
                        "name=sink sync=false max-buffers=2",
                        clip);
    GstElement *pipeline = gst_parse_launch(description, NULL);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (gint n = 0; n < count; n++) {
        g_autoptr(GstSample) sample = NULL;

        g_signal_emit_by_name(sink, "pull-sample", &sample);
        g_ptr_array_add(frames, test_frame_from_buffer(&i420, gst_sample_get_buffer(sample)));
    }
    test_stop(pipeline);
    return frames;
}

static const guint8 *luma_of(const GPtrArray *frames, gint n)
{
    return ((const TestFrame *)frames->pdata[n])->bytes;
}

GST_START_TEST(denoise_gains_4_db_and_leaves_no_trails)
{
    g_autoptr(GPtrArray) frames = decode(N_FRAMES / 2);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree char *caps = test_caps_for(&i420);
    g_autoptr(GstHarness) harness = test_harness_new("delcoredenoise", caps, caps);
    gdouble gain = 0, change = 0, lag = 0;

    for (gint n = 0; n < (gint)frames->len; n++) {
        const TestFrame *clean = frames->pdata[n];
        g_autoptr(TestFrame) noisy = test_frame_copy(clean);

        test_frame_expose(noisy, 1, 8, rand);

        g_autoptr(TestFrame) output = test_harness_process(harness, noisy, &i420);

        gain += (test_frame_psnr(clean, output) - test_frame_psnr(clean, noisy)) / frames->len;
        /* Where a walker has just come or gone, a trail is an error toward the frame before. */
        for (gint i = 0; n > 0 && i < WIDTH * HEIGHT; i++) {
            const gint step = luma_of(frames, n - 1)[i] - clean->bytes[i];

            if (ABS(step) > 20) {
                change += ABS(step);
                lag += (output->bytes[i] - clean->bytes[i]) * (step > 0 ? 1 : -1);
            }
        }
    }
    g_print("# denoise: %.1f dB better; %.1f%% of a walker stays for a frame\n", gain,
            100 * lag / change);
    g_assert_cmpfloat(gain, >=, 4);
    g_assert_cmpfloat(lag / change, <, 0.02);
}
GST_END_TEST

/* The empty street: each pixel's median over the clip. */
static guint8 *find_background(const GPtrArray *frames)
{
    guint8 *background = g_malloc0(WIDTH * HEIGHT);

    for (gint bit = 128; bit > 0; bit >>= 1) {
        for (gint i = 0; i < WIDTH * HEIGHT; i++) {
            gint above = 0;

            for (gint n = 0; n < N_FRAMES; n += 4)
                above += luma_of(frames, n)[i] >= (background[i] | bit);
            background[i] |= above > N_FRAMES / 8 ? bit : 0;
        }
    }
    return background;
}

typedef struct {
    gdouble walking, boxed_walking, boxed; /* pixels */
    gdouble regions, empty_regions;
} Score;

static void score_frame(Score *score, GstBuffer *output, const guint8 *now, const guint8 *before,
                        const guint8 *background)
{
    gpointer state = NULL;

#define IS_WALKER(i) (ABS(now[i] - background[i]) > 40)
#define IS_WALKING(i) (IS_WALKER(i) && ABS(now[i] - before[i]) > 40)
    for (gint i = 0; i < WIDTH * HEIGHT; i++)
        score->walking += IS_WALKING(i);
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             output, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
        gint walker = 0;

        for (guint y = region->y; y < region->y + region->h; y++) {
            for (guint x = region->x; x < region->x + region->w; x++) {
                walker += IS_WALKER(y * WIDTH + x);
                score->boxed_walking += IS_WALKING(y * WIDTH + x);
            }
        }
        score->boxed += region->w * region->h;
        score->regions++;
        score->empty_regions += walker < 30;
    }
}

GST_START_TEST(motion_finds_the_walkers)
{
    /* Those in the first frame have been taken for background, and must settle. */
    const gint first = 15;
    g_autoptr(GPtrArray) frames = decode(N_FRAMES);
    g_autofree guint8 *background = find_background(frames);
    g_autofree char *caps = test_caps_for(&i420);
    g_autoptr(GstHarness) harness = test_harness_new("delcoremotion", caps, caps);
    Score score = {0};

    for (gint n = 0; n < N_FRAMES; n++) {
        g_autoptr(GstBuffer) output =
            gst_harness_push_and_pull(harness, test_frame_to_buffer(frames->pdata[n]));

        if (n >= first)
            score_frame(&score, output, luma_of(frames, n), luma_of(frames, n - 5), background);
    }

    const gdouble boxed_share = score.boxed / (N_FRAMES - first) / (WIDTH * HEIGHT);

    g_print(
        "# motion: %.1f%% of walking pixels in boxes that cover %.1f%%; %.0f of %.0f are empty\n",
        100 * score.boxed_walking / score.walking, 100 * boxed_share, score.empty_regions,
        score.regions);
    g_assert_cmpfloat(score.boxed_walking / score.walking, >, 0.97);
    g_assert_cmpfloat(boxed_share, <, 0.1);
    g_assert_cmpfloat(score.empty_regions / score.regions, <, 0.05);
}
GST_END_TEST

GST_START_TEST(motion_ignores_a_noisy_street_at_dusk)
{
    g_autoptr(GPtrArray) frames = decode(1);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autofree char *caps = test_caps_for(&i420);
    g_autoptr(GstHarness) harness = test_harness_new("delcoremotion minimum-area=0", caps, caps);

    for (gint n = 0; n < N_FRAMES; n++) {
        g_autoptr(TestFrame) frame = test_frame_copy(frames->pdata[0]);

        test_frame_expose(frame, 1 - 0.015 * MAX(n - 20, 0), 8, rand);

        g_autoptr(GstBuffer) output =
            gst_harness_push_and_pull(harness, test_frame_to_buffer(frame));

        fail_if(gst_buffer_get_meta(output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), "frame %d",
                n);
    }
}
GST_END_TEST

static Suite *clip_suite(void)
{
    Suite *suite = suite_create("camera-clip");
    TCase *tests = test_suite_add_case(suite, "walkers");

    tcase_add_test(tests, denoise_gains_4_db_and_leaves_no_trails);
    tcase_add_test(tests, motion_finds_the_walkers);
    tcase_add_test(tests, motion_ignores_a_noisy_street_at_dusk);
    return suite;
}

int main(int argc, char **argv)
{
    gst_check_init(&argc, &argv);
    clip = test_find_data("media/pedestrians.avi");
    return clip ? gst_check_run_suite(clip_suite(), "camera-clip", __FILE__) : 0;
}
