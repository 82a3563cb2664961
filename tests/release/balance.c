/* A gamma curve magnifies any change in the balance before it, so that balance keeps the release's
 * arithmetic. The checksum is of what the release wrote. */
#include <delcore/delcore.h>

#define SIDE 64

static void test_rgb_with_gamma(void)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_RGB, .width = SIDE, .height = SIDE};
    g_autoptr(DelcoreStream) stream =
        delcore_stream_new(&(DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU}, NULL);
    guint8 in[3 * SIDE * SIDE], out[sizeof in];
    DelcoreConvertSettings settings;
    DelcoreFrame input, output;

    for (guint32 i = 0; i < sizeof in; i++)
        in[i] = (guint8)(i * 2654435761u >> 24);
    delcore_convert_settings_init(&settings);
    settings.balance = (DelcoreBalance){1.37, -0.21, 0.13, 1.61, 2.8, FALSE};
    delcore_video_info_lay_out(&info, in, &input);
    delcore_video_info_lay_out(&info, out, &output);

    g_autoptr(DelcoreOp) op = delcore_op_new_convert(&info, &info, &settings, NULL);

    g_assert_true(delcore_stream_run(stream, op, &input, 1, &output, NULL));

    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, out, sizeof out);

    g_assert_cmpstr(checksum, ==, "90f1fce62414bbd68179435b7cd24e44");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/release/balance-with-gamma", test_rgb_with_gamma);
    return g_test_run();
}
