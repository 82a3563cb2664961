#include "libdelcore/ops/polygon.h"
#include "tests/ops/polygon-reference.h"

#include <delcore/error.h>
#include <math.h>

static void check_scan(const DelcorePolygon *polygon, gint32 width, gint32 height,
                       gint32 cell_width, gint32 cell_height)
{
    g_autoptr(GArray) spans = delcore_polygon_scan(polygon, width, height, cell_width, cell_height);
    guint next = 0;

    for (gint32 y = 0; y * cell_height < height; y++) {
        gint32 left = -1;

        for (gint32 x = 0; (x - 1) * cell_width < width; x++) {
            const DelcoreRect cell = {x * cell_width, y * cell_height, cell_width, cell_height};
            const gboolean is_touched =
                cell.x < width && reference_polygon_touches(polygon, width, height, cell);

            if (is_touched && left < 0)
                left = x;
            if (is_touched || left < 0)
                continue;

            const DelcoreSpan expected = {y, left, x};

            g_assert_cmpuint(next, <, spans->len);
            g_assert_cmpmem(&g_array_index(spans, DelcoreSpan, next), sizeof expected, &expected,
                            sizeof expected);
            next++;
            left = -1;
        }
    }
    g_assert_cmpuint(next, ==, spans->len);
}

static void test_random(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(16);

    for (guint i = 0; i < 3000; i++) {
        const gint32 width = g_rand_int_range(rand, 1, 50), height = g_rand_int_range(rand, 1, 40);
        const gint32 cell_width = i % 2 ? 1 : g_rand_int_range(rand, 1, 9);
        const gint32 cell_height = i % 2 ? 1 : g_rand_int_range(rand, 1, 9);
        DelcoreCorner corners[DELCORE_MAX_CORNERS];
        const DelcorePolygon polygon = {corners, i % 500 ? 3 + i % 7 : DELCORE_MAX_CORNERS};

        reference_random_corners(rand, width, height, corners, polygon.n_corners);
        check_scan(&polygon, width, height, cell_width, cell_height);
    }
}

static void test_far_corners(void)
{
    const gdouble far = DELCORE_MAX_CORNER_DISTANCE;
    const DelcoreCorner diagonal[] = {{-far, -far}, {far, far}, {-far, far}};
    const DelcoreCorner below[] = {{0, far}, {1, far}, {0, 2}};

    check_scan(&(DelcorePolygon){diagonal, 3}, 32, 24, 1, 1);
    check_scan(&(DelcorePolygon){below, 3}, 32, 24, 1, 1);
}

static void check_refused(const DelcorePolygon *polygons, guint n, const char *message)
{
    g_autoptr(GError) error = NULL;

    g_assert_false(delcore_polygons_check(polygons, n, &error));
    g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    g_assert_true(g_str_has_prefix(error->message, message));
}

static void test_malformed(void)
{
    const DelcoreCorner corners[DELCORE_MAX_CORNERS + 1] = {0};
    const DelcoreCorner not_a_number[3] = {{0, NAN}}, too_far[3] = {{-2e6, 0}};
    DelcorePolygon polygons[DELCORE_MAX_POLYGONS + 1];

    for (guint i = 0; i < G_N_ELEMENTS(polygons); i++)
        polygons[i] = (DelcorePolygon){corners, DELCORE_MAX_CORNERS};
    g_assert_true(delcore_polygons_check(polygons, DELCORE_MAX_POLYGONS, NULL));
    check_refused(polygons, G_N_ELEMENTS(polygons), "there are 257 polygons");
    polygons[1].n_corners++;
    check_refused(polygons, 2, "polygon 1 has 257 corners");
    polygons[1].n_corners = 2;
    check_refused(polygons, 2, "polygon 1 has 2 corners");
    polygons[1] = (DelcorePolygon){not_a_number, 3};
    check_refused(polygons, 2, "polygon 1 has a corner at 0,nan");
    polygons[0] = (DelcorePolygon){too_far, 3};
    check_refused(polygons, 2, "polygon 0 has a corner at -2e+06,0");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/polygon/random", test_random);
    g_test_add_func("/polygon/far-corners", test_far_corners);
    g_test_add_func("/polygon/malformed", test_malformed);
    return g_test_run();
}
