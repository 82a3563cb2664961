#include "libdelcore/ops/motion-watch.h"

#include <math.h>
#include <string.h>

/* Samples each way, if nothing is ignored. */
#define SAMPLE_GRID 20

static GArray *scan(const MotionWatch *watch, const DelcorePolygon *polygon)
{
    return delcore_polygon_scan(polygon, watch->picture.width, watch->picture.height, MOTION_CELL,
                                MOTION_CELL);
}

static void ignore_span(MotionWatch *watch, DelcoreSpan span)
{
    const DelcoreRect cells = watch->cells;

    /* A last cell that overlaps its neighbour shares what is ignored there. */
    if (span.right == cells.width - 1 && watch->picture.width % MOTION_CELL != 0)
        span.right++;
    g_array_append_val(watch->ignored, span);
    if (span.y == cells.height - 2 && watch->picture.height % MOTION_CELL != 0) {
        span.y++;
        g_array_append_val(watch->ignored, span);
    }
}

static void find_ignored(MotionWatch *watch, const DelcorePolygon *polygons, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autoptr(GArray) spans = scan(watch, &polygons[i]);

        for (guint k = 0; k < spans->len; k++)
            ignore_span(watch, g_array_index(spans, DelcoreSpan, k));
    }
    delcore_spans_merge(watch->ignored);
    for (guint i = 0; i < watch->ignored->len; i++) {
        const DelcoreSpan span = g_array_index(watch->ignored, DelcoreSpan, i);

        memset(watch->is_ignored + span.y * watch->cells.width + span.left, TRUE,
               span.right - span.left);
        watch->n_watched -= span.right - span.left;
    }
}

/* The more is ignored, the finer the grid. */
static void choose_samples(MotionWatch *watch)
{
    const DelcoreRect cells = watch->cells;
    const gint32 side = (gint32)(SAMPLE_GRID * sqrt((gdouble)(cells.width * cells.height) /
                                                    MAX(watch->n_watched, 1)));
    const gint32 columns = MIN(cells.width, side), rows = MIN(cells.height, side);

    for (gint32 row = 0; row < rows; row++) {
        for (gint32 column = 0; column < columns; column++) {
            const MotionCell cell = {(gint16)((2 * column + 1) * cells.width / (2 * columns)),
                                     (gint16)((2 * row + 1) * cells.height / (2 * rows))};

            if (!motion_watch_ignores(watch, cell))
                g_array_append_val(watch->samples, cell);
        }
    }
}

static void add_zone(MotionWatch *watch, const DelcorePolygon *polygon)
{
    MotionZone zone = {.spans = scan(watch, polygon)};

    for (guint i = 0; i < zone.spans->len; i++) {
        const DelcoreSpan span = g_array_index(zone.spans, DelcoreSpan, i);

        zone.bounds =
            rect_union(zone.bounds, rect_from_edges(span.left, span.y, span.right, span.y + 1));
    }
    g_array_append_val(watch->zones, zone);
}

static void zone_clear(gpointer zone)
{
    g_array_unref(((MotionZone *)zone)->spans);
}

MotionWatch *delcore_motion_watch_new(DelcoreRect picture, const DelcorePolygon *zones,
                                      guint n_zones, const DelcorePolygon *ignored, guint n_ignored)
{
    const DelcoreRect cells = motion_count_cells(picture.width, picture.height);
    MotionWatch *watch = g_new(MotionWatch, 1);

    *watch = (MotionWatch){.picture = picture,
                           .cells = cells,
                           .is_ignored = g_malloc0_n(cells.height, cells.width),
                           .ignored = g_array_new(FALSE, FALSE, sizeof(DelcoreSpan)),
                           .n_watched = cells.width * cells.height,
                           .samples = g_array_new(FALSE, FALSE, sizeof(MotionCell)),
                           .zones = g_array_new(FALSE, FALSE, sizeof(MotionZone))};
    g_array_set_clear_func(watch->zones, zone_clear);
    find_ignored(watch, ignored, n_ignored);
    choose_samples(watch);
    for (guint i = 0; i < n_zones; i++)
        add_zone(watch, &zones[i]);
    return watch;
}

void delcore_motion_watch_free(MotionWatch *watch)
{
    g_free(watch->is_ignored);
    g_array_unref(watch->ignored);
    g_array_unref(watch->samples);
    g_array_unref(watch->zones);
    g_free(watch);
}
