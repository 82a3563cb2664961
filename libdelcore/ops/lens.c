#include "libdelcore/ops/lens.h"

#include <delcore/error.h>
#include <math.h>
#include <string.h>

/* A determinant that is this small a part of its terms is what rounding has left of 0. */
#define SINGULAR 1e-12

void delcore_warp_settings_init(DelcoreWarpSettings *settings, const DelcoreVideoInfo *info)
{
    const DelcoreCamera camera = {info->width, info->width, (info->width - 1) / 2.0,
                                  (info->height - 1) / 2.0};

    *settings = (DelcoreWarpSettings){.camera = camera,
                                      .output_camera = camera,
                                      .perspective = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                                      .zoom = 1};
}

gboolean delcore_warp_is_neutral(const DelcoreWarpSettings *settings)
{
    const DelcoreCamera *a = &settings->camera, *b = &settings->output_camera;
    DelcoreLens lens;

    for (gsize i = 0; i < G_N_ELEMENTS(settings->distortion); i++)
        if (settings->distortion[i] != 0)
            return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(settings->perspective); i++)
        if (settings->perspective[i] != (i % 4 == 0 ? settings->perspective[0] : 0))
            return FALSE;
    return settings->model == DELCORE_LENS_PINHOLE && settings->zoom == 1 && a->fx == b->fx &&
           a->fy == b->fy && a->cx == b->cx && a->cy == b->cy &&
           delcore_lens_init(&lens, settings, NULL);
}

static gboolean require(gboolean holds, const char *message, GError **error)
{
    if (!holds)
        g_set_error_literal(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, message);
    return holds;
}

static gboolean are_finite(const gdouble *numbers, gsize n)
{
    for (gsize i = 0; i < n; i++)
        if (!isfinite(numbers[i]))
            return FALSE;
    return TRUE;
}

static gboolean check_camera(const DelcoreCamera *camera, const char *name, GError **error)
{
    if (isnormal(camera->fx) && isnormal(camera->fy) && isfinite(camera->cx) &&
        isfinite(camera->cy))
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "the %s is fx %g, fy %g, cx %g, cy %g; all must be finite, and fx and fy not 0",
                name, camera->fx, camera->fy, camera->cx, camera->cy);
    return FALSE;
}

/* Up to a factor, which does not matter in a projection. */
static gboolean invert(const gdouble *matrix, gdouble inverse[3][3])
{
    gdouble m[3][3], largest = 0, determinant = 0, terms = 0;

    for (gint i = 0; i < 9; i++)
        largest = MAX(largest, fabs(matrix[i]));
    if (largest == 0)
        return FALSE;
    for (gint i = 0; i < 9; i++)
        m[i / 3][i % 3] = matrix[i] / largest;
    for (gint i = 0; i < 9; i++) {
        const gint row = i / 3, column = i % 3;
        const gdouble plus =
            m[(row + 1) % 3][(column + 1) % 3] * m[(row + 2) % 3][(column + 2) % 3];
        const gdouble minus =
            m[(row + 1) % 3][(column + 2) % 3] * m[(row + 2) % 3][(column + 1) % 3];

        inverse[column][row] = plus - minus;
        if (row == 0) {
            determinant += m[0][column] * (plus - minus);
            terms += fabs(m[0][column]) * (fabs(plus) + fabs(minus));
        }
    }
    return fabs(determinant) > SINGULAR * terms;
}

static gboolean set_coefficients(DelcoreLens *lens, const gdouble *distortion, guint count,
                                 GError **error)
{
    if (!require(are_finite(distortion, count), "a distortion coefficient is not finite", error))
        return FALSE;
    for (guint i = 0; i < DELCORE_MAX_DISTORTION; i++)
        lens->k[i] = i < count ? distortion[i] : 0;

    /* The sensor is tilted about x and then y, and the picture is projected along the new axis. */
    const gdouble about_x = lens->k[12], about_y = lens->k[13];
    const gdouble tilt[3][3] = {
        {cos(about_x), 0, 0},
        {-sin(about_x) * sin(about_y), cos(about_y), 0},
        {sin(about_y), -sin(about_x) * cos(about_y), cos(about_x) * cos(about_y)},
    };

    memcpy(lens->tilt, tilt, sizeof tilt);
    lens->is_tilted = about_x != 0 || about_y != 0;
    return require(MAX(fabs(about_x), fabs(about_y)) < G_PI / 2,
                   "the sensor's tilt must be under a right angle, in radians", error);
}

gboolean delcore_lens_init(DelcoreLens *lens, const DelcoreWarpSettings *settings, GError **error)
{
    const DelcoreCamera *view = &settings->output_camera;
    gdouble(*m)[3] = lens->to_ray;

    if (!require((guint)settings->model <= DELCORE_LENS_FISHEYE, "the lens model is unknown",
                 error) ||
        !check_camera(&settings->camera, "camera", error) ||
        !check_camera(view, "output camera", error) ||
        !set_coefficients(lens, settings->distortion, G_N_ELEMENTS(settings->distortion), error) ||
        !require(isnormal(settings->zoom) && settings->zoom > 0,
                 "the zoom must be finite and above 0", error) ||
        !require(are_finite(settings->perspective, G_N_ELEMENTS(settings->perspective)),
                 "the perspective matrix is not finite", error) ||
        !require(invert(settings->perspective, m),
                 "the perspective matrix is singular: it flattens the picture to a line", error))
        return FALSE;

    /* The zoom is undone before the perspective, and the output camera after it. */
    for (gint row = 0; row < 3; row++) {
        m[row][2] += (m[row][0] * view->cx + m[row][1] * view->cy) * (1 - 1 / settings->zoom);
        m[row][0] /= settings->zoom;
        m[row][1] /= settings->zoom;
    }
    for (gint column = 0; column < 3; column++) {
        m[0][column] = (m[0][column] - view->cx * m[2][column]) / view->fx;
        m[1][column] = (m[1][column] - view->cy * m[2][column]) / view->fy;
    }
    lens->model = settings->model;
    lens->camera = settings->camera;
    return TRUE;
}

gboolean delcore_lens_set_distortion(DelcoreLens *lens, const gdouble *distortion, guint count,
                                     GError **error)
{
    return require(count <= (lens->model == DELCORE_LENS_FISHEYE ? 4 : DELCORE_MAX_DISTORTION),
                   "a pinhole has at most 14 distortion coefficients, and a fisheye 4", error) &&
           set_coefficients(lens, distortion, count, error);
}

static DelcorePoint through_pinhole(const gdouble *k, gdouble x, gdouble y)
{
    const gdouble r2 = x * x + y * y, p1 = k[2], p2 = k[3];
    const gdouble radial =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));

    return (DelcorePoint){
        x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (k[8] + r2 * k[9]),
        y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (k[10] + r2 * k[11])};
}

/* Not finite for what passes the tilted sensor by. */
static DelcorePoint onto_sensor(const gdouble tilt[3][3], DelcorePoint point)
{
    const gdouble depth = tilt[2][0] * point.x + tilt[2][1] * point.y + tilt[2][2];

    if (!(depth > 0))
        return (DelcorePoint){NAN, NAN};
    return (DelcorePoint){tilt[0][0] * point.x / depth,
                          (tilt[1][0] * point.x + tilt[1][1] * point.y) / depth};
}

static DelcorePoint through_fisheye(const gdouble *k, gdouble x, gdouble y)
{
    const gdouble r = sqrt(x * x + y * y), angle = atan(r), a2 = angle * angle;
    const gdouble bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    const gdouble scale = r > 0 ? bent / r : 1;

    return (DelcorePoint){x * scale, y * scale};
}

DelcorePoint delcore_lens_find_source(const DelcoreLens *lens, DelcorePoint pixel, gdouble margin)
{
    const gdouble(*m)[3] = lens->to_ray;
    const gdouble depth = m[2][0] * pixel.x + m[2][1] * pixel.y + m[2][2];

    if (fabs(depth) <= margin * (fabs(m[2][0]) + fabs(m[2][1])))
        return (DelcorePoint){NAN, NAN};

    const gdouble x = (m[0][0] * pixel.x + m[0][1] * pixel.y + m[0][2]) / depth;
    const gdouble y = (m[1][0] * pixel.x + m[1][1] * pixel.y + m[1][2]) / depth;
    DelcorePoint bent = lens->model == DELCORE_LENS_FISHEYE ? through_fisheye(lens->k, x, y)
                                                            : through_pinhole(lens->k, x, y);

    if (lens->is_tilted)
        bent = onto_sensor(lens->tilt, bent);
    return (DelcorePoint){lens->camera.fx * bent.x + lens->camera.cx,
                          lens->camera.fy * bent.y + lens->camera.cy};
}
