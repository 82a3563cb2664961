/* delcoreconvert against videoscale, on real video. */
#include "tests/support/element.h"

static char *clip;

static TestFrame *decode_frame(const DelcoreVideoInfo *info)
{
    GstElement *pipeline =
        test_play("filesrc location=\"%s\" ! decodebin ! videoconvert ! video/x-raw,format=%s ! "
                  "identity eos-after=3 ! fakesink name=sink",
                  clip, delcore_format_get_name(info->format));
    TestFrame *frame = test_get_last_frame(pipeline, info);

    test_stop(pipeline);
    return frame;
}

static const DelcoreFormat formats[] = {DELCORE_FORMAT_I420, DELCORE_FORMAT_NV12,
                                        DELCORE_FORMAT_BGRX, DELCORE_FORMAT_GRAY8,
                                        DELCORE_FORMAT_RGB};

GST_START_TEST(scaling_is_within_36_db_of_videoscale)
{
    static const char *const methods[] = {
        "nearest-neighbour", "bilinear", "4-tap",   "lanczos", "bilinear2", "catrom", "sinc",
        "hermite",           "spline",   "mitchell"};
    static const gint32 sizes[][2] = {{384, 288}, {640, 480}, {320, 240}, {1000, 720}, {160, 120}};
    const DelcoreVideoInfo info = {.format = formats[__i__], .width = 768, .height = 576};
    g_autoptr(TestFrame) input = decode_frame(&info);

    for (gsize m = 0; m < G_N_ELEMENTS(methods); m++) {
        g_autofree char *stock = g_strconcat("videoscale method=", methods[m], NULL);
        g_autofree char *ours = g_strconcat("delcoreconvert method=", methods[m], NULL);

        for (gsize s = 0; s < G_N_ELEMENTS(sizes); s++) {
            const DelcoreVideoInfo scaled = {info.format, sizes[s][0], .height = sizes[s][1]};
            g_autoptr(TestFrame) expected = test_process_with(stock, input, &scaled);
            g_autoptr(TestFrame) actual = test_process_with(ours, input, &scaled);
            const gdouble psnr = test_frame_psnr(expected, actual);

            /* Stock's two-tap rows for 1 and 4 bytes line up the corners instead of the centres,
             * which shows once they downscale by more than half. Its routines for RGB do not. */
            if (m == 1 && 2 * scaled.width < info.width && info.format != DELCORE_FORMAT_RGB)
                continue;
            fail_unless(psnr >= 36, "%s to %d: %.1f dB", methods[m], scaled.width, psnr);
        }
    }
}
GST_END_TEST

static Suite *clip_suite(void)
{
    Suite *suite = suite_create("clip");
    TCase *tests = test_suite_add_case(suite, "stock");

    tcase_add_loop_test(tests, scaling_is_within_36_db_of_videoscale, 0, G_N_ELEMENTS(formats));
    return suite;
}

int main(int argc, char **argv)
{
    gst_check_init(&argc, &argv);
    clip = test_find_data("media/pedestrians.avi");
    return clip ? gst_check_run_suite(clip_suite(), "clip", __FILE__) : 0;
}
