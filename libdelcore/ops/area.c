#include "libdelcore/ops/area.h"

#include "dsp_kernels/runtime/arithmetic.h"

static void append(GArray *area, DelcoreRect rect)
{
    if (!rect_is_empty(rect))
        g_array_append_val(area, rect);
}

GArray *delcore_area_new(DelcoreRect rect)
{
    GArray *area = g_array_new(FALSE, FALSE, sizeof(DelcoreRect));

    append(area, rect);
    return area;
}

void delcore_area_add(GArray *area, DelcoreRect rect)
{
    delcore_area_subtract(area, rect);
    append(area, rect);
}

void delcore_area_subtract(GArray *area, DelcoreRect hole)
{
    for (guint i = area->len; i-- > 0;) {
        const DelcoreRect rect = delcore_area_get(area, i), cut = rect_intersect(rect, hole);
        const gint32 right = rect.x + rect.width, cut_bottom = cut.y + cut.height;

        if (rect_is_empty(cut))
            continue;
        g_array_remove_index(area, i);
        append(area, rect_from_edges(rect.x, rect.y, right, cut.y));
        append(area, rect_from_edges(rect.x, cut.y, cut.x, cut_bottom));
        append(area, rect_from_edges(cut.x + cut.width, cut.y, right, cut_bottom));
        append(area, rect_from_edges(rect.x, cut_bottom, right, rect.y + rect.height));
    }
}

void delcore_area_append_within(GArray *target, const GArray *area, DelcoreRect rect)
{
    for (guint i = 0; i < area->len; i++)
        append(target, rect_intersect(delcore_area_get(area, i), rect));
}

DelcoreRect delcore_area_get_bounds(const GArray *area)
{
    DelcoreRect bounds = {0};

    for (guint i = 0; i < area->len; i++)
        bounds = rect_union(bounds, delcore_area_get(area, i));
    return bounds;
}
