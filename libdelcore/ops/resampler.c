#include "libdelcore/ops/resampler.h"

#include <math.h>
#include <string.h>

#define ONE (1 << CONVERT_TAP_BITS)
#define Q32 4294967296.0
/* Above the error that a rounded step gathers over a row, so that exact ties all go one way. */
#define TIE_BREAK (1.0 / 65536)
/* Long filters are smooth, so they get fewer phases and every table has about this many taps. */
#define TAPS_PER_TABLE 512

typedef struct {
    DelcoreMethod method;
    gint n_taps;
    gdouble width; /* of the box, for DELCORE_METHOD_AREA */
} Filter;

static gdouble sinc(gdouble x)
{
    return x == 0 ? 1 : sin(G_PI * x) / (G_PI * x);
}

/* Mitchell and Netravali's family of cubics. */
static gdouble cubic(gdouble x, gdouble b, gdouble c)
{
    if (x < 1)
        return ((2 - 1.5 * b - c) * x - (3 - 2 * b - c)) * x * x + (1 - b / 3);
    return x < 2
               ? ((-(b / 6 + c) * x + (b + 5 * c)) * x - (2 * b + 8 * c)) * x + (4 * b / 3 + 4 * c)
               : 0;
}

static gdouble weigh(const Filter *filter, gdouble distance)
{
    /* A filter is stretched over all of its taps: this is 1 at either end. */
    const gdouble x = fabs(distance) * 2 / filter->n_taps;

    if (filter->method == DELCORE_METHOD_AREA)
        return fmax(0, fmin(distance + 0.5, filter->width / 2) -
                           fmax(distance - 0.5, -filter->width / 2));
    switch (filter->method) {
    case DELCORE_METHOD_NEAREST:
        return 1;
    case DELCORE_METHOD_4_TAP:
    case DELCORE_METHOD_SINC:
        return sinc(2 * x);
    case DELCORE_METHOD_LANCZOS:
        return sinc(2 * x) * sinc(x);
    case DELCORE_METHOD_HERMITE:
        return cubic(2 * x, 0, 0);
    case DELCORE_METHOD_SPLINE:
        return cubic(2 * x, 1, 0);
    case DELCORE_METHOD_CATROM:
        return cubic(2 * x, 0, 0.5);
    case DELCORE_METHOD_MITCHELL:
        return cubic(2 * x, 1.0 / 3, 1.0 / 3);
    default:
        return fmax(0, 1 - x);
    }
}

static gint count_taps(DelcoreMethod method, gdouble width)
{
    if (method == DELCORE_METHOD_AREA)
        return (gint)ceil(width) + 1;
    switch (method) {
    case DELCORE_METHOD_NEAREST:
        return 1;
    case DELCORE_METHOD_BILINEAR:
        return 2;
    case DELCORE_METHOD_4_TAP:
        return 4;
    default:
        return (gint)fmin(ceil((method == DELCORE_METHOD_BILINEAR2 ? 2 : 4) * width - 1e-9),
                          CONVERT_MAX_TAPS);
    }
}

/* Rounds running sums, so that the taps add up to exactly one and flat areas stay flat. */
static void make_phase(const Filter *filter, gdouble fraction, gint16 *taps)
{
    gdouble sums[CONVERT_MAX_TAPS] = {0}, total = 0;
    glong given = 0;

    for (gint k = 0; k < filter->n_taps; k++)
        sums[k] = total += weigh(filter, k + 1 - fraction - filter->n_taps / 2.0);
    for (gint k = 0; k < filter->n_taps; k++) {
        taps[k] = (gint16)(lround(sums[k] / total * ONE) - given);
        given += taps[k];
    }
}

static void append_phase(GArray *table, const gint16 *taps, gint n_taps)
{
    static const gint16 padding = 0;

    g_array_append_vals(table, taps, n_taps);
    g_array_append_vals(table, &padding, n_taps % 2);
}

static ConvertDistance to_distance(gdouble samples)
{
    const gint64 q32 = llround(samples * Q32);

    return (ConvertDistance){(guint32)(q32 >> 24), (guint32)q32 & 0xFFFFFF};
}

static gboolean is_linear(const ConvertAxis *axis, const gint16 *taps)
{
    if (axis->n_taps != 2 || axis->phase_shift != 0)
        return FALSE;
    for (gint phase = 0; phase < 256; phase++)
        if (taps[2 * phase + 1] != phase * CONVERT_TAP_256TH)
            return FALSE;
    return TRUE;
}

static gboolean is_one_phase_of_256ths(const ConvertAxis *axis, const gint16 *taps)
{
    if (axis->n_taps > 4 || axis->phase_shift != 8)
        return FALSE;
    for (gint k = 0; k < axis->n_taps; k++)
        if (taps[k] <= 0 || taps[k] % CONVERT_TAP_256TH != 0)
            return FALSE;
    return TRUE;
}

static void design(ConvertAxis *axis, GArray *taps, DelcoreMethod method, gdouble centre,
                   gdouble step, gboolean is_smooth)
{
    const Filter filter = {method, count_taps(method, fmax(step, 1)), fmax(step, 1)};
    const gdouble first_tap = centre + 1 - filter.n_taps / 2.0 + TIE_BREAK;
    gint16 phase[CONVERT_MAX_TAPS] = {0};

    axis->first_tap = (gint32)taps->len;
    axis->step = to_distance(step);
    axis->n_taps = filter.n_taps;
    axis->phase_shift = 8;
    if (step == floor(step) || filter.n_taps == 1) {
        /* One phase serves every sample, and needs none of its outer zeroes. */
        gint skipped = 0;

        make_phase(&filter, first_tap - floor(first_tap) - TIE_BREAK, phase);
        while (phase[axis->n_taps - 1] == 0)
            axis->n_taps--;
        for (; phase[skipped] == 0; skipped++)
            axis->n_taps--;
        append_phase(taps, phase + skipped, axis->n_taps);
        axis->origin = to_distance(first_tap + skipped);
    } else {
        const gint n_phases = MAX(1 << (g_bit_storage(TAPS_PER_TABLE / filter.n_taps) - 1), 8);

        for (gint i = 0; i < n_phases + is_smooth; i++) {
            make_phase(&filter, (gdouble)i / n_phases, phase);
            append_phase(taps, phase, filter.n_taps);
        }
        axis->phase_shift = 8 - g_bit_nth_lsf(n_phases, -1);
        axis->origin = to_distance(first_tap + (is_smooth ? 0 : 0.5 / n_phases));
    }
    axis->is_copy = step == 1 && axis->n_taps == 1;

    const gint16 *own = &g_array_index(taps, gint16, axis->first_tap);

    axis->is_linear = is_linear(axis, own);
    axis->has_byte_taps = step <= 2 && (axis->is_linear || is_one_phase_of_256ths(axis, own));
}

void delcore_resampler_design(ConvertAxis *axis, GArray *taps, DelcoreMethod method, gdouble centre,
                              gdouble step)
{
    design(axis, taps, method, centre, step, FALSE);
}

void delcore_resampler_design_smooth(ConvertAxis *axis, GArray *taps, DelcoreMethod method,
                                     gdouble centre, gdouble step)
{
    design(axis, taps, method, centre, step, TRUE);
}
