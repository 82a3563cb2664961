/* Converts a white picture twice with the default settings, and prints how that went. */
#include <delcore/delcore.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    const DelcoreVideoInfo from = {.format = DELCORE_FORMAT_GRAY8, .width = 8, .height = 8};
    const DelcoreVideoInfo to = {.format = DELCORE_FORMAT_RGB, .width = 8, .height = 8};
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreStream) stream = delcore_stream_new(NULL, &error);
    g_autoptr(DelcoreOp) op = stream ? delcore_op_new_convert(&from, &to, NULL, &error) : NULL;
    guint8 white[8 * 8 * 3], result[sizeof white] = {0};
    DelcoreFrame input = {0}, output = {0};
    DelcoreStats stats;

    g_assert_no_error(error);
    memset(white, 255, sizeof white);
    delcore_video_info_lay_out(&from, white, &input);
    delcore_video_info_lay_out(&to, result, &output);
    for (guint frame = 0; frame < 2; frame++) {
        delcore_stream_run(stream, op, &input, 1, &output, &error);
        g_assert_no_error(error);
        g_assert_cmpmem(result, sizeof result, white, sizeof white);

        g_autoptr(GError) warning = delcore_stream_take_warning(stream);

        if (warning)
            printf("warning: %s\n", warning->message);
    }
    delcore_stream_get_stats(stream, &stats);
    printf("backend: %s\n", delcore_backend_get_name(stats.backend));
    return 0;
}
