#include "tests/support/scene.h"

#include <math.h>

#define N_DEVIATES 4096

static gint count_bright_components(const TestFrame *frame)
{
    return GST_VIDEO_FORMAT_INFO_IS_RGB(frame->format) ? 3 : 1;
}

void test_frame_expose(TestFrame *frame, gdouble gain, gdouble sigma, GRand *rand)
{
    gdouble deviates[N_DEVIATES];
    guint32 state = g_rand_int(rand);

    /* Box and Muller's, in opposite pairs so that the mean is zero. */
    for (gint i = 0; i < N_DEVIATES; i += 2) {
        const gdouble radius = sigma * sqrt(-2 * log((i + 1.0) / N_DEVIATES));

        deviates[i] = radius * cos(G_PI * g_rand_double(rand));
        deviates[i + 1] = -deviates[i];
    }
    for (gint c = 0; c < MIN(test_frame_count_components(frame), 3); c++) {
        const gdouble factor = c < count_bright_components(frame) ? gain : 1;
        const gint width = test_frame_get_width(frame, c), height = test_frame_get_height(frame, c);

        for (gint y = 0; y < height; y++) {
            for (gint x = 0; x < width; x++) {
                state = state * 1664525 + 1013904223;

                const gdouble value =
                    test_frame_get(frame, c, x, y) * factor + deviates[state >> 20];

                test_frame_set(frame, c, x, y, (gint)(CLAMP(value, 0, 255) + 0.5));
            }
        }
    }
}

void test_frame_add_patch(TestFrame *frame, DelcoreRect rect, gint levels)
{
    for (gint c = 0; c < count_bright_components(frame); c++) {
        for (gint y = MAX(rect.y, 0); y < MIN(rect.y + rect.height, frame->info.height); y++) {
            for (gint x = MAX(rect.x, 0); x < MIN(rect.x + rect.width, frame->info.width); x++) {
                const gint value = test_frame_get(frame, c, x, y) + levels;

                test_frame_set(frame, c, x, y, CLAMP(value, 0, 255));
            }
        }
    }
}
