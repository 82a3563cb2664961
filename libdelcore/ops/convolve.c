/* From a user's kernel to the terms of a sum. */
#include "libdelcore/ops/filter.h"

#include <delcore/error.h>
#include <math.h>

#define MAX_TAPS (DELCORE_CONVOLVE_MAX_SIDE * DELCORE_CONVOLVE_MAX_SIDE)
/* With more, a bias would not fit 32 bits. */
#define MAX_SHIFT 20

void delcore_convolve_settings_init(DelcoreConvolveSettings *settings)
{
    *settings = (DelcoreConvolveSettings){.width = 1, .height = 1, .kernel = {1}};
}

static gboolean is_side(gint32 side)
{
    return side > 0 && side <= DELCORE_CONVOLVE_MAX_SIDE && side % 2 == 1;
}

static gdouble choose_divisor(const DelcoreConvolveSettings *settings)
{
    gdouble sum = 0, size = 0;

    if (settings->divisor != 0)
        return settings->divisor;
    for (gint32 i = 0; i < settings->width * settings->height; i++) {
        sum += settings->kernel[i];
        size += fabs(settings->kernel[i]);
    }
    /* Decimals that cancel on paper leave a rounding error here. */
    return fabs(sum) > 1e-9 * size ? sum : 1;
}

/* Checks @settings, and divides their kernel. */
static gboolean find_weights(const DelcoreConvolveSettings *settings, gdouble *weights,
                             GError **error)
{
    if (!is_side(settings->width) || !is_side(settings->height)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the kernel is %dx%d; each side must be 1, 3, 5 or 7", settings->width,
                    settings->height);
        return FALSE;
    }
    if (!(fabs(settings->bias) <= 255)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the bias is %g; it must be from -255 to 255", settings->bias);
        return FALSE;
    }

    const gdouble divisor = choose_divisor(settings);

    for (gint32 i = 0; i < settings->width * settings->height; i++) {
        weights[i] = settings->kernel[i] / divisor;
        if (!(fabs(weights[i]) <= DELCORE_CONVOLVE_MAX_WEIGHT)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "number %d of the kernel is %g and the divisor %g; their quotient must be "
                        "from -%d to %d",
                        i + 1, settings->kernel[i], divisor, DELCORE_CONVOLVE_MAX_WEIGHT,
                        DELCORE_CONVOLVE_MAX_WEIGHT);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean delcore_convolve_is_neutral(const DelcoreConvolveSettings *settings)
{
    gdouble weights[MAX_TAPS];

    if (!find_weights(settings, weights, NULL))
        return FALSE;
    for (gint32 i = 0, n = settings->width * settings->height; i < n; i++)
        if (weights[i] != (i == n / 2))
            return FALSE;
    return settings->bias == 0;
}

static gint32 choose_shift(const gdouble *weights, gint32 n)
{
    gint32 shift = MAX_SHIFT;

    for (gint32 i = 0; i < n; i++)
        while (ldexp(fabs(weights[i]), shift) > G_MAXINT16)
            shift--;
    return shift;
}

/* Two samples of the same weight make one term, which halves the work of a symmetric kernel. */
static void collect_terms(FilterSum *sum, FilterTap *taps, const gdouble *weights, gint32 width,
                          gint32 height)
{
    for (gint32 i = 0; i < 2 * FILTER_MAX_TERMS; i++)
        taps[i].row = FILTER_NO_ROW;
    for (gint32 i = 0; i < width * height; i++) {
        const gint16 weight = (gint16)lround(ldexp(weights[i], sum->shift));
        const FilterTap tap = {(gint8)(i % width), (gint8)(i / width)};
        gint32 k = 0;

        if (weight == 0)
            continue;
        while (k < sum->n_terms &&
               (sum->weights[k] != weight || taps[2 * k + 1].row != FILTER_NO_ROW))
            k++;
        taps[2 * k + (k < sum->n_terms)] = tap;
        sum->weights[k] = weight;
        sum->n_terms = MAX(sum->n_terms, k + 1);
    }
    sum->n_terms = MAX(round_up(sum->n_terms, 2), 2);
}

/* Makes the sum exact for mid grey, which halves what the rounding of the weights can cost. */
static gint32 find_offset(const gdouble *weights, gint32 n, gint32 shift, gdouble zero,
                          gdouble bias)
{
    gdouble offset = ldexp(zero + bias + 0.5, shift);

    for (gint32 i = 0; i < n; i++) {
        const gdouble scaled = ldexp(weights[i], shift);

        offset += (128 - zero) * scaled - 128 * round(scaled);
    }
    return (gint32)lround(offset);
}

DelcoreOp *delcore_op_new_convolve(const DelcoreVideoInfo *info,
                                   const DelcoreConvolveSettings *settings, GError **error)
{
    gdouble weights[MAX_TAPS];

    if (!delcore_video_info_check_use(info, DELCORE_USE_FILTER, "picture", error) ||
        !find_weights(settings, weights, error))
        return NULL;

    const gint32 n = settings->width * settings->height;
    const FilterLevels levels = delcore_filter_get_levels(info);
    const gdouble bias = settings->bias * (levels.white - levels.black) / 255;
    FilterParams *params =
        delcore_filter_params_new(info, FILTER_CONVOLVE, settings->width / 2, settings->height / 2);
    FilterSum sum = {.shift = choose_shift(weights, n)};

    collect_terms(&sum, params->taps, weights, settings->width, settings->height);
    for (gint c = 0; c < COMPONENT_ALPHA; c++) {
        sum.offset = delcore_filter_is_chroma(info, c)
                         ? find_offset(weights, n, sum.shift, 128, 0)
                         : find_offset(weights, n, sum.shift, levels.black, bias);
        params->components[c].down = sum;
    }
    return delcore_filter_op_new(info, params);
}
