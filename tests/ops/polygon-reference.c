#include "tests/ops/polygon-reference.h"

#include <math.h>

typedef struct {
    gint64 x, y;
} Point;

static gint64 find_side(Point a, Point b, Point point)
{
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

/* By separating axes: those of the open box, and the edge's normal. */
static gboolean edge_enters(Point a, Point b, Point low, Point high)
{
    const gint64 sides[] = {find_side(a, b, low), find_side(a, b, high),
                            find_side(a, b, (Point){low.x, high.y}),
                            find_side(a, b, (Point){high.x, low.y})};
    gboolean has_left = FALSE, has_right = FALSE;

    if (MAX(a.x, b.x) <= low.x || MIN(a.x, b.x) >= high.x || MAX(a.y, b.y) <= low.y ||
        MIN(a.y, b.y) >= high.y)
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(sides); i++) {
        has_left |= sides[i] < 0;
        has_right |= sides[i] > 0;
    }
    return has_left == has_right;
}

static Point to_steps(DelcoreCorner corner, gint32 width, gint32 height)
{
    return (Point){llround(corner.x * width * REFERENCE_STEPS),
                   llround(corner.y * height * REFERENCE_STEPS)};
}

gboolean reference_polygon_touches(const DelcorePolygon *polygon, gint32 width, gint32 height,
                                   DelcoreRect pixels)
{
    const gint64 steps = REFERENCE_STEPS;
    const Point low = {pixels.x * steps, pixels.y * steps};
    const Point high = {MIN(pixels.x + pixels.width, width) * steps,
                        MIN(pixels.y + pixels.height, height) * steps};
    const Point within = {low.x + 1, low.y + 1};
    gint winding = 0;

    for (guint i = 0; i < polygon->n_corners; i++) {
        const Point a = to_steps(polygon->corners[i], width, height);
        const Point b = to_steps(polygon->corners[(i + 1) % polygon->n_corners], width, height);

        if (edge_enters(a, b, low, high))
            return TRUE;
        winding += a.y <= within.y && b.y > within.y && find_side(a, b, within) > 0;
        winding -= a.y > within.y && b.y <= within.y && find_side(a, b, within) < 0;
    }
    return winding != 0;
}

static gdouble random_fraction(GRand *rand, gint32 size)
{
    const gint32 steps = g_rand_boolean(rand) ? 1 : REFERENCE_STEPS, all = size * steps;

    return (gdouble)g_rand_int_range(rand, -all / 4, all + all / 4 + 1) / all;
}

void reference_random_corners(GRand *rand, gint32 width, gint32 height, DelcoreCorner *corners,
                              guint n)
{
    for (guint i = 0; i < n; i++) {
        const gint32 shape = i > 0 ? g_rand_int_range(rand, 0, 6) : -1;

        corners[i].x = shape == 0 ? corners[i - 1].x : random_fraction(rand, width);
        corners[i].y = shape == 1 ? corners[i - 1].y : random_fraction(rand, height);
    }
}
