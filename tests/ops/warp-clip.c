/* Warps of real video against the floating-point reference. */
#include "tests/support/element.h"
#include "tests/support/op.h"
#include "tests/support/warp.h"

static void test_within_42_db(gconstpointer clip)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_I420, .width = 768, .height = 576};
    GstElement *pipeline = test_play("filesrc location=\"%s\" ! decodebin ! video/x-raw,format=I420"
                                     " ! identity eos-after=3 ! fakesink name=sink",
                                     (const char *)clip);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(TestFrame) input = test_get_last_frame(pipeline, &info);

    test_stop(pipeline);
    for (guint i = 0; i < WARP_N_EXAMPLES; i++) {
        const DelcoreWarpSettings settings = warp_example(&info, i);
        g_autoptr(DelcoreOp) op = delcore_op_new_warp(&info, &settings, NULL);
        g_autoptr(TestFrame) actual = test_run_op(stream, op, input, &info);
        g_autoptr(TestFrame) expected = warp_reference(input, &settings);

        g_test_message("example %u: %.1f dB", i, test_frame_psnr(expected, actual));
        g_assert_cmpfloat(test_frame_psnr(expected, actual), >=, 42);
    }
}

int main(int argc, char **argv)
{
    g_autofree char *clip = test_find_data("media/pedestrians.avi");

    if (!clip)
        return 0;
    g_test_init(&argc, &argv, NULL);
    gst_init(NULL, NULL);
    g_test_add_data_func("/warp/real-video-is-within-42-db", clip, test_within_42_db);
    return g_test_run();
}
