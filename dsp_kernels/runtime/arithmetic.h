/* Small integer helpers for code that has no libc. */
#pragma once

#include <delcore/tile.h>
#include <stdbool.h>
#include <stddef.h>

/* For a function that must not deepen the DSP's calls, even in unoptimised firmware. */
#if __STDC_HOSTED__ || defined(__OPTIMIZE__)
#define FLATTENED
#else
#define FLATTENED __attribute__((always_inline))
#endif

FLATTENED static inline int32_t min32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

FLATTENED static inline int32_t max32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

FLATTENED static inline int32_t clamp32(int32_t value, int32_t low, int32_t high)
{
    return min32(max32(value, low), high);
}

static inline uint8_t clamp_u8(int32_t value)
{
    return (uint8_t)clamp32(value, 0, 255);
}

/* @unit is a power of two. */
FLATTENED static inline int32_t round_up(int32_t value, int32_t unit)
{
    return (value + unit - 1) & -unit;
}

static inline int32_t mulhi16(int32_t a, int32_t b)
{
    return (a * b) >> 16;
}

static inline bool rect_is_empty(DelcoreRect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

static inline bool rect_equal(DelcoreRect a, DelcoreRect b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

static inline DelcoreRect rect_from_edges(int32_t left, int32_t top, int32_t right, int32_t bottom)
{
    return (DelcoreRect){left, top, right - left, bottom - top};
}

static inline DelcoreRect rect_intersect(DelcoreRect a, DelcoreRect b)
{
    return rect_from_edges(max32(a.x, b.x), max32(a.y, b.y), min32(a.x + a.width, b.x + b.width),
                           min32(a.y + a.height, b.y + b.height));
}

static inline DelcoreRect rect_union(DelcoreRect a, DelcoreRect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return rect_from_edges(min32(a.x, b.x), min32(a.y, b.y), max32(a.x + a.width, b.x + b.width),
                           max32(a.y + a.height, b.y + b.height));
}

/* The samples of a subsampled plane that the pixels of @rect touch. */
static inline DelcoreRect rect_subsample(DelcoreRect rect, int32_t x_shift, int32_t y_shift)
{
    return rect_from_edges(rect.x >> x_shift, rect.y >> y_shift,
                           (rect.x + rect.width + (1 << x_shift) - 1) >> x_shift,
                           (rect.y + rect.height + (1 << y_shift) - 1) >> y_shift);
}
