/* camera FRAMES: writes the street as raw BGRx, through a wide lens and a noisy sensor. */
#include "tests/demo/street.h"

#include <glib.h>
#include <stdio.h>

enum {
    N_PIXELS = STREET_WIDTH * STREET_HEIGHT,
    FRAMES_A_SECOND = 15,
    NOISE_SPAN = 24
};

/* OpenCV's k1 and k2, with the picture's width as focal length. demo.sh corrects these. */
static const double k1 = -0.5, k2 = 0.25;

typedef struct {
    float x, y;
} Point;

/* Where on the canvas a pixel of the sensor looks. */
static Point look_through_lens(int x, int y)
{
    const double centre_x = (STREET_WIDTH - 1) / 2.0, centre_y = (STREET_HEIGHT - 1) / 2.0;
    const double dx = x - centre_x, dy = y - centre_y;
    const double bent_r2 = (dx * dx + dy * dy) / (STREET_WIDTH * STREET_WIDTH);
    double scale = 1;

    for (int i = 0; i < 12; i++) {
        const double r2 = bent_r2 * scale * scale;

        scale = 1 / (1 + k1 * r2 + k2 * r2 * r2);
    }
    return (Point){(float)(STREET_MARGIN + centre_x + dx * scale),
                   (float)(STREET_MARGIN + centre_y + dy * scale)};
}

static void expose(cairo_surface_t *canvas, const Point *map, GRand *rand, guint8 *frame)
{
    const guint8 *pixels = cairo_image_surface_get_data(canvas);
    const gsize stride = cairo_image_surface_get_stride(canvas);

    for (gsize i = 0; i < N_PIXELS; i++) {
        const gsize x = (gsize)map[i].x, y = (gsize)map[i].y;
        const float across = map[i].x - (float)x, down = map[i].y - (float)y;
        const guint8 *above = pixels + y * stride + x * 4, *below = above + stride;
        const guint32 dice = g_rand_int(rand);
        const int noise = ((int)(dice & 0xffff) - (int)(dice >> 16)) * NOISE_SPAN / 0x10000;

        for (gsize c = 0; c < 3; c++) {
            const float upper = (float)above[c] + across * (float)(above[c + 4] - above[c]);
            const float lower = (float)below[c] + across * (float)(below[c + 4] - below[c]);
            const int value = (int)(upper + down * (lower - upper)) + noise;

            frame[i * 4 + c] = (guint8)CLAMP(value, 0, 255);
        }
    }
}

int main(int argc, char **argv)
{
    static Point map[N_PIXELS];
    static guint8 frame[N_PIXELS * 4];
    gint64 n_frames;

    if (argc != 2 || !g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT, &n_frames, NULL)) {
        g_printerr("Usage: camera FRAMES\n");
        return 2;
    }
    for (int i = 0; i < N_PIXELS; i++)
        map[i] = look_through_lens(i % STREET_WIDTH, i / STREET_WIDTH);

    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    cairo_surface_t *canvas = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, STREET_WIDTH + 2 * STREET_MARGIN, STREET_HEIGHT + 2 * STREET_MARGIN);
    cairo_t *cr = cairo_create(canvas);
    gboolean is_written = TRUE;

    cairo_translate(cr, STREET_MARGIN, STREET_MARGIN);
    for (gint64 i = 1 - n_frames; i <= 0 && is_written; i++) {
        street_draw(cr, (double)i / FRAMES_A_SECOND);
        cairo_surface_flush(canvas);
        expose(canvas, map, rand, frame);
        is_written = fwrite(frame, sizeof frame, 1, stdout) == 1;
    }
    cairo_destroy(cr);
    cairo_surface_destroy(canvas);
    return !is_written;
}
