/* Parts of a canvas of any shape, as arrays of DelcoreRects that do not overlap. */
#pragma once

#include <delcore/video.h>

/* @rect may be empty. */
GArray *delcore_area_new(DelcoreRect rect);

void delcore_area_add(GArray *area, DelcoreRect rect);
void delcore_area_subtract(GArray *area, DelcoreRect hole);
/* Appends what @area has inside @rect to @target, which has none of it yet. */
void delcore_area_append_within(GArray *target, const GArray *area, DelcoreRect rect);

DelcoreRect delcore_area_get_bounds(const GArray *area);

static inline DelcoreRect delcore_area_get(const GArray *area, guint index)
{
    return g_array_index(area, DelcoreRect, index);
}
