#include "libdelcore/ops/motion-light.h"

#define UNITY (1 << MOTION_GAIN_BITS)
/* What counts as a change of the scene at any sensitivity, and is too much for a drift. */
#define CLEAR_CHANGE (10 * MOTION_LEVEL)
/* A step of exposure up to this, which explains the whole picture, is no change of the scene. */
#define MODEST_GAIN (UNITY / 4)
/* Neighbours in a mask or a letterbox differ by no more. */
#define FLATNESS (MOTION_LEVEL / 2)
/* Noise swamps the gain of darker cells. */
#define DARK (32 * MOTION_LEVEL)
/* Brighter cells may be cut off at white. */
#define CLIPPED (224 * MOTION_LEVEL)
/* In cells: an edge may lie halfway through the next one. */
#define REACH 2
/* Blocks each way, in which the spread of a change is counted. */
#define SPREAD_GRID 8

static gint32 seen_at(const MotionSight *sight, MotionCell cell)
{
    return ((const guint16 *)plane_row(sight->brightness, cell.y))[cell.x];
}

static gint32 field_at(const MotionSight *sight, MotionCell cell, MotionField field)
{
    return motion_field(plane_at(sight->models, 0, MOTION_FIELDS * cell.y), field)[cell.x];
}

static gint32 known_at(const MotionSight *sight, MotionCell cell)
{
    return field_at(sight, cell, MOTION_BACKGROUND);
}

static gint32 noise_at(const MotionSight *sight, MotionCell cell)
{
    return MOTION_DEVIATIONS_IN_THRESHOLD * field_at(sight, cell, MOTION_DEVIATION);
}

static gint32 find_gain(gint32 seen, gint32 known)
{
    return min32((((seen + 1) << MOTION_GAIN_BITS) + known / 2) / (known + 1), MOTION_MAX_GAIN);
}

static gint32 distance_outside(gint32 value, gint32 a, gint32 b)
{
    return ABS(value - clamp32(value, min32(a, b), max32(a, b)));
}

/* The value at @rank of the sorted @values. By partitioning, since sorting would cost a fifth of
 * the whole operation. */
static gint32 find_ranked(gint32 *values, gint count, gint rank)
{
    for (gint first = 0, last = count - 1; first < last;) {
        const gint32 pivot = values[rank];
        gint low = first, high = last;

        while (low <= high) {
            while (values[low] < pivot)
                low++;
            while (values[high] > pivot)
                high--;
            if (low <= high) {
                const gint32 displaced = values[low];

                values[low++] = values[high];
                values[high--] = displaced;
            }
        }
        first = high < rank ? low : first;
        last = low > rank ? high : last;
    }
    return values[rank];
}

typedef struct {
    gint32 seen, known;
    gint32 gain; /* less UNITY */
    gint32 tolerance;
    gboolean is_flat, has_changed;
} Reading;

static gboolean is_flat(const MotionSight *sight, MotionCell cell, gint32 known)
{
    const MotionCell beside = motion_watch_step(sight->watch, cell, cell.x > 0 ? -1 : 1, 0);
    const MotionCell above = motion_watch_step(sight->watch, cell, 0, cell.y > 0 ? -1 : 1);

    return (motion_watch_ignores(sight->watch, beside) ||
            ABS(known_at(sight, beside) - known) <= FLATNESS) &&
           (motion_watch_ignores(sight->watch, above) ||
            ABS(known_at(sight, above) - known) <= FLATNESS);
}

static Reading take_sample(const MotionSight *sight, MotionCell cell)
{
    const gint32 seen = seen_at(sight, cell), known = known_at(sight, cell);
    const gint32 tolerance = max32(CLEAR_CHANGE, noise_at(sight, cell));

    return (Reading){.seen = seen,
                     .known = known,
                     .gain = find_gain(seen, known) - UNITY,
                     .tolerance = tolerance,
                     .is_flat = is_flat(sight, cell, known),
                     .has_changed = ABS(seen - known) > tolerance};
}

/* What all or a part of the @changes have in common. Noise stretches both ends of their range
 * alike, and light only one. */
static gint32 find_drift(gint32 *changes, gint count)
{
    const gint middle = count / 2, end = count / 16;

    if (count == 0)
        return 0;

    const gint32 median = find_ranked(changes, count, middle);
    const gint32 low = find_ranked(changes, middle + 1, end);
    const gint32 high = find_ranked(changes + middle, count - middle, count - middle - 1 - end);

    return low + high - median;
}

static gint32 find_larger(gint32 a, gint32 b)
{
    return ABS(a) >= ABS(b) ? a : b;
}

/* What most of the picture does is the light's doing, and so is what a good part does slowly. */
static void estimate_light(MotionLight *light, const Reading *samples, gint count,
                           gboolean only_textured, gint32 fastest_drift)
{
    g_autofree gint32 *values = g_new0(gint32, 4 * count);
    gint32 *shifts = values, *gains = shifts + count;
    gint32 *slow_shifts = gains + count, *slow_gains = slow_shifts + count;
    gint n_voters = 0, n_slow_shifts = 0, n_slow_gains = 0;

    for (const Reading *sample = samples; sample < samples + count; sample++) {
        const gint32 shift = sample->seen - sample->known;

        if (!only_textured || !sample->is_flat) {
            shifts[n_voters] = shift;
            gains[n_voters++] = sample->gain;
        }
        if (ABS(shift) > fastest_drift)
            continue;
        slow_shifts[n_slow_shifts++] = shift;
        if (sample->known >= DARK)
            slow_gains[n_slow_gains++] = sample->gain;
    }

    const gint32 median_shift = find_ranked(shifts, n_voters, n_voters / 2);

    light->has_stepped = ABS(median_shift) > CLEAR_CHANGE / 2;
    light->shift = find_larger(median_shift, find_drift(slow_shifts, n_slow_shifts));
    light->gain = UNITY + find_larger(find_ranked(gains, n_voters, n_voters / 2),
                                      find_drift(slow_gains, n_slow_gains));
    light->gain = clamp32(light->gain, 0, MOTION_MAX_GAIN);
}

static gboolean is_modest_exposure(const MotionLight *light, const Reading *samples, gint count)
{
    gint n_unexplained = 0;

    for (const Reading *sample = samples; sample < samples + count; sample++)
        n_unexplained +=
            sample->has_changed &&
            distance_outside(sample->seen, sample->known + light->shift,
                             sample->known * light->gain >> MOTION_GAIN_BITS) > sample->tolerance;
    return ABS(light->gain - UNITY) <= MODEST_GAIN && n_unexplained <= count / 8;
}

MotionLight delcore_motion_judge_light(const MotionSight *sight)
{
    const MotionWatch *watch = sight->watch;
    const gint count = (gint)watch->samples->len;
    MotionLight light = {.gain = UNITY, .n_live = watch->n_watched};
    gint n_changed = 0, n_blank = 0, n_textured = 0, n_textured_changed = 0;

    if (count == 0)
        return light;

    g_autofree Reading *samples = g_new(Reading, count);

    for (gint i = 0; i < count; i++) {
        const Reading sample = take_sample(sight, g_array_index(watch->samples, MotionCell, i));

        n_changed += sample.has_changed;
        n_blank += sample.is_flat && ABS(sample.seen - sample.known) <= FLATNESS;
        n_textured += !sample.is_flat;
        n_textured_changed += !sample.is_flat && sample.has_changed;
        samples[i] = sample;
    }

    /* What is flat and does not change at all is taken for a mask, if there is a picture beside. */
    const gboolean is_masked = 8 * n_blank > count && 8 * n_textured > count;
    const gint n_live = is_masked ? count - n_blank : count;

    estimate_light(&light, samples, count, is_masked, min32(sight->threshold, CLEAR_CHANGE));
    light.n_live = (guint)((guint64)watch->n_watched * n_live / count);
    light.is_restless = 16 * n_changed > n_live;
    light.is_new_scene = (2 * n_changed > count ||
                          (2 * n_changed > n_live && 2 * n_textured_changed > n_textured)) &&
                         !is_modest_exposure(&light, samples, count);
    return light;
}

/* How the change at a cell goes on around it, in the order of what says most about a thing. */
typedef enum {
    OUTLINE_NONE,
    OUTLINE_UNKNOWN,
    OUTLINE_OLD, /* it ends where the background has an edge */
    OUTLINE_NEW,
} Outline;

/* Whether, on that side of @cell, light would end at the edge of a mask. */
static gboolean borders_mask(const MotionSight *sight, MotionCell cell, gint32 across, gint32 down)
{
    const MotionWatch *watch = sight->watch;
    const MotionCell near =
        motion_watch_step(watch, cell, across * (REACH + 1), down * (REACH + 1));
    const MotionCell far = motion_watch_step(watch, near, across, down);
    const gint32 known = known_at(sight, near), slack = 4 * FLATNESS;
    const gint32 old_edge = known_at(sight, cell) - known, new_edge = seen_at(sight, cell) - known;

    return !motion_watch_ignores(watch, near) && !motion_watch_ignores(watch, far) &&
           ABS(known_at(sight, far) - known) <= slack &&
           ABS(seen_at(sight, near) - known) <= slack && ABS(old_edge) > sight->threshold &&
           (old_edge > 0 ? 2 * new_edge > old_edge : 2 * new_edge < old_edge);
}

/* Compares the change at @cell with the mean of those on two sides. At the edge of a thing they
 * differ by half of it. At an old edge they may differ by @lag more. */
static Outline find_outline_along(const MotionSight *sight, MotionCell cell, gint32 across,
                                  gint32 down, gint32 lag)
{
    const gint32 seen = seen_at(sight, cell), known = known_at(sight, cell);
    gint32 shifts = 0, gains = 0, contrast = 0;
    gboolean hides_light = FALSE, has_untouched_side = FALSE, is_all_brighter = seen > known;

    for (gint32 side = -REACH; side <= REACH; side += 2 * REACH) {
        const MotionCell other = motion_watch_step(sight->watch, cell, side * across, side * down);
        const gint32 other_seen = seen_at(sight, other), other_known = known_at(sight, other);

        if (motion_watch_ignores(sight->watch, other))
            return OUTLINE_UNKNOWN;
        shifts += other_seen - other_known;
        gains += find_gain(other_seen, other_known);
        contrast = max32(contrast, ABS(other_known - known));
        hides_light |= other_seen > CLIPPED && other_known > known + sight->threshold;
        has_untouched_side |=
            other_seen <= CLIPPED && ABS(other_seen - other_known) <= sight->threshold / 2;
        is_all_brighter &=
            other_seen > min32(other_known + sight->threshold / 4, MOTION_WHITE - CLEAR_CHANGE);
    }

    /* What was almost white can only be judged by the direction of its change. */
    const gboolean was_bright = known > CLIPPED - sight->threshold;
    const gint32 top = was_bright ? MOTION_WHITE : CLIPPED;
    const gint32 change = ABS(min32(seen, top) - known);
    const gint32 misfit = distance_outside(min32(seen, top), min32(known + shifts / 2, top),
                                           min32(known * (gains / 2) >> MOTION_GAIN_BITS, top));

    if (was_bright && is_all_brighter)
        return OUTLINE_NONE;
    if (misfit <= max32(max32(change, sight->threshold) / 4, noise_at(sight, cell) / 3) +
                      (contrast >= misfit ? lag : 0))
        return OUTLINE_NONE;
    if ((hides_light && !has_untouched_side) || borders_mask(sight, cell, across, down) ||
        borders_mask(sight, cell, -across, -down))
        return OUTLINE_UNKNOWN;
    return contrast >= misfit ? OUTLINE_OLD : OUTLINE_NEW;
}

static Outline find_outline(const MotionSight *sight, MotionCell cell, gint32 lag)
{
    const Outline across = find_outline_along(sight, cell, 1, 0, lag);
    const Outline down = find_outline_along(sight, cell, 0, 1, lag);

    return MAX(across, down);
}

/* Cells in even steps through so many say as much as all of them, at a cost that has a bound. */
static guint choose_step(guint count)
{
    return (count / 1024) | 1;
}

/* A thing's outline has more cells than the root of its area, even if the picture cuts it off. */
gboolean delcore_motion_is_glow(const MotionSight *sight, const MotionCell *cells, guint count)
{
    const guint step = choose_step(count);
    /* Under a light that keeps changing, bright patches lag behind it and their neighbours do not.
     * A large thing's own faint parts can pass for such a light. */
    const gint32 lag =
        8 * count < sight->watch->n_watched ? min32(2 * ABS(sight->shift), sight->threshold) : 0;
    guint n_smooth = 0, n_sharp = 0;

    for (guint i = 0; i < count; i += step) {
        const Outline outline = find_outline(sight, cells[i], lag);

        n_smooth += outline == OUTLINE_NONE ? step : 0;
        n_sharp += outline >= OUTLINE_OLD ? step : 0;
        if (n_sharp * n_sharp >= count)
            return FALSE;
    }
    return 4 * n_smooth >= count;
}

gboolean delcore_motion_is_widespread(const MotionWatch *watch, const MotionCell *cells,
                                      guint count, guint n_live)
{
    const guint step = choose_step(count), n_cells = watch->cells.width * watch->cells.height;
    gboolean is_reached[SPREAD_GRID][SPREAD_GRID] = {0};
    DelcoreRect bounds = {0};
    guint n_reached = 0;

    for (guint i = 0; i < count; i += step) {
        gboolean *block = &is_reached[cells[i].y * SPREAD_GRID / watch->cells.height]
                                     [cells[i].x * SPREAD_GRID / watch->cells.width];

        n_reached += !*block;
        *block = TRUE;
        bounds = rect_union(bounds, (DelcoreRect){cells[i].x, cells[i].y, 1, 1});
    }
    return 3 * n_reached * n_cells >= SPREAD_GRID * SPREAD_GRID * n_live &&
           2 * (guint)(bounds.width * bounds.height) > n_live;
}

gboolean delcore_motion_keeps_outlines(const MotionSight *sight, const MotionCell *cells,
                                       guint count)
{
    const guint step = choose_step(count);
    guint found[OUTLINE_NEW + 1] = {0};

    for (guint i = 0; i < count; i += step)
        found[find_outline(sight, cells[i], 0)]++;
    return found[OUTLINE_OLD] > found[OUTLINE_NEW];
}
