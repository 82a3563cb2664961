#include "tests/support/warp.h"

#include <math.h>
#include <string.h>

/* Turns @point about x and then about y. */
static void turn(gdouble point[3], gdouble about_x, gdouble about_y)
{
    const gdouble x = point[0], y = point[1], z = cos(about_x) * point[2] - sin(about_x) * y;

    point[1] = cos(about_x) * y + sin(about_x) * point[2];
    point[0] = cos(about_y) * x - sin(about_y) * z;
    point[2] = sin(about_y) * x + cos(about_y) * z;
}

/* As OpenCV's manual has it: the rotation, and then a projection made of its last column. */
static void tilt(gdouble about_x, gdouble about_y, gdouble *u, gdouble *v)
{
    gdouble point[3] = {*u, *v, 1}, axis[3] = {0, 0, 1};

    turn(point, about_x, about_y);
    turn(axis, about_x, about_y);
    *u = (axis[2] * point[0] - axis[0] * point[2]) / point[2];
    *v = (axis[2] * point[1] - axis[1] * point[2]) / point[2];
}

static void find_source(const DelcoreWarpSettings *settings, const gdouble *more, gdouble *u,
                        gdouble *v)
{
    const DelcoreCamera *view = &settings->output_camera;
    const gdouble *h = settings->perspective, *k = settings->distortion;
    const gdouble px = view->cx + (*u - view->cx) / settings->zoom;
    const gdouble py = view->cy + (*v - view->cy) / settings->zoom;
    /* The point that the perspective takes there solves a x + b y = e and c x + d y = f. */
    const gdouble a = h[0] - px * h[6], b = h[1] - px * h[7], e = px * h[8] - h[2];
    const gdouble c = h[3] - py * h[6], d = h[4] - py * h[7], f = py * h[8] - h[5];
    const gdouble x = ((e * d - b * f) / (a * d - b * c) - view->cx) / view->fx;
    const gdouble y = ((a * f - e * c) / (a * d - b * c) - view->cy) / view->fy;
    const gdouble r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;

    if (settings->model == DELCORE_LENS_FISHEYE) {
        const gdouble t = atan(sqrt(r2)), bearing = atan2(y, x);
        const gdouble radius =
            t + k[0] * pow(t, 3) + k[1] * pow(t, 5) + k[2] * pow(t, 7) + k[3] * pow(t, 9);

        *u = radius * cos(bearing);
        *v = radius * sin(bearing);
    } else {
        const gdouble gain =
            (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);

        *u = x * gain + 2 * k[2] * x * y + k[3] * (3 * x * x + y * y);
        *v = y * gain + 2 * k[3] * x * y + k[2] * (x * x + 3 * y * y);
        *u += more[0] * r2 + more[1] * r4;
        *v += more[2] * r2 + more[3] * r4;
        tilt(more[4], more[5], u, v);
    }
    *u = settings->camera.fx * *u + settings->camera.cx;
    *v = settings->camera.fy * *v + settings->camera.cy;
}

static gint black_of(const TestFrame *frame, gint component)
{
    if (component == 3)
        return 255;
    if (!GST_VIDEO_FORMAT_INFO_IS_YUV(frame->format))
        return 0;
    return component > 0 ? 128 : frame->info.range == DELCORE_RANGE_FULL ? 0 : 16;
}

static gdouble sample(const TestFrame *frame, gint component, gdouble x, gdouble y)
{
    const gint width = test_frame_get_width(frame, component);
    const gint height = test_frame_get_height(frame, component);
    gdouble sum = 0;

    if (!(x > -1 && x < width && y > -1 && y < height))
        return black_of(frame, component);
    for (gint i = 0; i < 4; i++) {
        const gint column = (gint)floor(x) + i % 2, row = (gint)floor(y) + i / 2;
        const gboolean is_inside = column >= 0 && column < width && row >= 0 && row < height;

        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
               (is_inside ? test_frame_get(frame, component, column, row)
                          : black_of(frame, component));
    }
    return sum;
}

TestFrame *warp_reference(const TestFrame *input, const DelcoreWarpSettings *settings)
{
    return warp_reference_with_tilt(input, settings, (const gdouble[6]){0});
}

TestFrame *warp_reference_with_tilt(const TestFrame *input, const DelcoreWarpSettings *settings,
                                    const gdouble more[6])
{
    TestFrame *output = test_frame_new(&input->info, NULL, NULL);

    for (gint c = 0; c < test_frame_count_components(input); c++) {
        const gint pitch_x = 1 << input->format->w_sub[c], pitch_y = 1 << input->format->h_sub[c];
        const gdouble left = input->info.cosited_x ? 0 : (pitch_x - 1) / 2.0;
        const gdouble top = input->info.cosited_y ? 0 : (pitch_y - 1) / 2.0;

        for (gint y = 0; y < test_frame_get_height(input, c); y++) {
            for (gint x = 0; x < test_frame_get_width(input, c); x++) {
                gdouble u = x * pitch_x + left, v = y * pitch_y + top;

                find_source(settings, more, &u, &v);
                test_frame_set(
                    output, c, x, y,
                    (gint)lround(sample(input, c, (u - left) / pitch_x, (v - top) / pitch_y)));
            }
        }
    }
    return output;
}

DelcoreWarpSettings warp_example(const DelcoreVideoInfo *info, guint index)
{
    const gdouble w = info->width, h = info->height;
    const struct {
        gdouble focal_length, zoom, distortion[8], perspective[9];
    } examples[WARP_N_EXAMPLES] = {
        {0.7, 1, {-0.3, 0.1, 0.01, -0.02, -0.01}, {1, 0, 0, 0, 1, 0, 0, 0, 1}},
        {0.6, 0.7, {0.4, 0.1, 0, 0, 0.02, 0.7, 0.2, 0.05}, {1, 0, 0, 0, 1, 0, 0, 0, 1}},
        {0.35, 0.5, {-0.04, 0.02, -0.01, 0.002}, {1, 0, 0, 0, 1, 0, 0, 0, 1}},
        {1, 3.3, {0}, {1, 0, 0, 0, 1, 0, 0, 0, 1}},
        {1, 1, {0}, {0.8, -0.6, 0.4 * w, 0.6, 0.8, -0.2 * h, 0, 0, 1}},
        /* A floor, with its horizon in view. */
        {1, 1, {0}, {1, 1.5 * w / h, 0, 0, 0.6, h, 0, 3 / h, 1}},
        {0.8, 1.1, {0.2, 0, 0.01, 0}, {-2, 0.2, 2 * w, 0.1, 2, 0, 0.3 / w, -0.2 / h, 2}},
    };
    const gdouble f = examples[index].focal_length * w;
    DelcoreWarpSettings settings = {
        .camera = {f, 1.02 * f, 0.51 * w, 0.48 * h},
        .model = index == 2 ? DELCORE_LENS_FISHEYE : DELCORE_LENS_PINHOLE,
        .zoom = examples[index].zoom,
    };

    settings.output_camera =
        index == 6 ? (DelcoreCamera){w, 0.9 * w, w / 2, h / 3} : settings.camera;
    memcpy(settings.distortion, examples[index].distortion, sizeof settings.distortion);
    memcpy(settings.perspective, examples[index].perspective, sizeof settings.perspective);
    return settings;
}
