#include "gst/base/polygons.h"

#include "gst/base/numbers.h"

#include <delcore/error.h>

GParamSpec *gst_delcore_param_spec_polygons(const char *name, const char *nick, const char *blurb)
{
    return gst_delcore_param_spec_numbers(name, nick, blurb);
}

static void polygon_clear(gpointer polygon)
{
    g_free((gpointer)((DelcorePolygon *)polygon)->corners);
}

static gboolean append_polygon(GArray *polygons, const GValue *value, GError **error)
{
    g_autofree char *name = g_strdup_printf("polygon %u", polygons->len);

    if (!GST_VALUE_HOLDS_ARRAY(value)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%s is not a list of corners; write \"<<x,y, x,y, x,y>,...>\"", name);
        return FALSE;
    }

    g_autoptr(GArray) numbers = gst_delcore_numbers_read(value, name, error);

    if (!numbers)
        return FALSE;
    if (numbers->len % 2 != 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%s has %u numbers; each corner takes two", name, numbers->len);
        return FALSE;
    }

    DelcoreCorner *corners = g_new(DelcoreCorner, numbers->len / 2);
    const DelcorePolygon polygon = {corners, numbers->len / 2};

    for (guint i = 0; i < polygon.n_corners; i++)
        corners[i] = (DelcoreCorner){g_array_index(numbers, gdouble, 2 * i),
                                     g_array_index(numbers, gdouble, 2 * i + 1)};
    g_array_append_val(polygons, polygon);
    return TRUE;
}

GArray *gst_delcore_polygons_read(const GValue *array, const char *name, GError **error)
{
    g_autoptr(GArray) polygons = g_array_new(FALSE, FALSE, sizeof(DelcorePolygon));
    gboolean is_read = TRUE;

    g_array_set_clear_func(polygons, polygon_clear);
    for (guint i = 0; is_read && i < gst_value_array_get_size(array); i++)
        is_read = append_polygon(polygons, gst_value_array_get_value(array, i), error);
    if (is_read && delcore_polygons_check((DelcorePolygon *)polygons->data, polygons->len, error))
        return g_steal_pointer(&polygons);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

gboolean gst_delcore_polygons_match(const GArray *a, const GArray *b, guint index)
{
    if (index >= MIN(a->len, b->len))
        return FALSE;

    const DelcorePolygon *first = &g_array_index(a, DelcorePolygon, index);
    const DelcorePolygon *second = &g_array_index(b, DelcorePolygon, index);

    for (guint i = 0; i < MIN(first->n_corners, second->n_corners); i++)
        if (first->corners[i].x != second->corners[i].x ||
            first->corners[i].y != second->corners[i].y)
            return FALSE;
    return first->n_corners == second->n_corners;
}
