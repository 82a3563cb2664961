#include "libdelcore/ops/biquad.h"

#include "dsp_kernels/audio/rows.h"

#include <delcore/error.h>
#include <math.h>

G_STATIC_ASSERT(DELCORE_MAX_CHANNELS <= AUDIO_MAX_CHANNELS);
G_STATIC_ASSERT(DELCORE_MAX_SECTIONS <= AUDIO_MAX_SECTIONS);

#define MAX_GAIN 1e9

/* The factors of s^2, s and 1. */
typedef struct {
    gdouble high, band, low;
} Quadratic;

/* Substitutes s = (z - 1) / (z + 1) / @warp. */
static Quadratic to_digital(Quadratic analogue, gdouble warp)
{
    const gdouble band = analogue.band * warp, low = analogue.low * warp * warp;

    return (Quadratic){analogue.high + band + low, 2 * (low - analogue.high),
                       analogue.high - band + low};
}

gboolean delcore_biquad_design(DelcoreBiquad *section, DelcoreBiquadType type, gdouble frequency,
                               gdouble q, gdouble gain, gdouble rate, GError **error)
{
    const gdouble root = pow(10, gain / 40), slope = sqrt(root) / q;
    const Quadratic resonator = {1, 1 / q, 1};
    const Quadratic responses[][2] = {
        [DELCORE_BIQUAD_LOW_PASS] = {{0, 0, 1}, resonator},
        [DELCORE_BIQUAD_HIGH_PASS] = {{1, 0, 0}, resonator},
        [DELCORE_BIQUAD_BAND_PASS] = {{0, 1 / q, 0}, resonator},
        [DELCORE_BIQUAD_NOTCH] = {{1, 0, 1}, resonator},
        [DELCORE_BIQUAD_PEAK] = {{1, root / q, 1}, {1, 1 / (root * q), 1}},
        [DELCORE_BIQUAD_LOW_SHELF] = {{root, root * slope, root * root}, {root, slope, 1}},
        [DELCORE_BIQUAD_HIGH_SHELF] = {{root * root, root * slope, root}, {1, slope, root}},
    };

    if (!(frequency > 0 && frequency < rate / 2)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the frequency is %g Hz; it must lie between 0 and half the rate, %g Hz",
                    frequency, rate / 2);
        return FALSE;
    }
    if ((guint)type >= G_N_ELEMENTS(responses) || !(q > 0) || !isnormal(slope)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "there is no filter of type %d with a Q of %g and a gain of %g dB", type, q,
                    gain);
        return FALSE;
    }

    const gdouble warp = tan(G_PI * frequency / rate);
    const Quadratic b = to_digital(responses[type][0], warp);
    const Quadratic a = to_digital(responses[type][1], warp);

    *section = (DelcoreBiquad){b.high, b.band, b.low, a.high, a.band, a.low};
    return TRUE;
}

/* Jury's test of the rounded state matrix, arranged so that nothing cancels. NaN fails it. */
static gboolean is_stable(const float *c)
{
    const gdouble damping = c[SECTION_DAMPING], coupling = c[SECTION_COUPLING];
    const gdouble trace = damping - c[SECTION_LEAK];
    const gdouble determinant = coupling * coupling - damping * c[SECTION_LEAK];

    return determinant > 0 && trace + determinant < 0 && 4 + 2 * trace + determinant > 0;
}

gboolean delcore_biquad_realise(const DelcoreBiquad *section, float *coefficients, GError **error)
{
    const gdouble b0 = section->b0 / section->a0, b1 = section->b1 / section->a0;
    const gdouble b2 = section->b2 / section->a0;
    const gdouble a1 = section->a1 / section->a0, a2 = section->a2 / section->a0;
    /* The denominator at 0 Hz and at half the rate. */
    const gdouble bottom = 1 + a1 + a2, top = 1 - a1 + a2;

    if (!isfinite(section->a0 + b0 + b1 + b2 + a1 + a2)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "its coefficients must be finite, and a0 must not be 0");
        return FALSE;
    }
    if (bottom > 0 && top > 0 && a2 < 1) {
        const gdouble coupling = sqrt(bottom * top) / 2, low_gain = (b0 + b1 + b2) / bottom;
        /* Matching the second sample of the impulse response gives the last unknown. */
        const gdouble band_gain = (b1 - a1 * b0 - (low_gain - b0) * bottom / 2) / coupling;

        if (fabs(b0) + fabs(band_gain) + fabs(low_gain) > MAX_GAIN) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "its gain is over %g",
                        MAX_GAIN);
            return FALSE;
        }
        coefficients[SECTION_DAMPING] = (float)(top / 2 - 2);
        coefficients[SECTION_COUPLING] = (float)coupling;
        coefficients[SECTION_LEAK] = (float)(bottom / 2);
        coefficients[SECTION_REST_GAIN] = (float)b0;
        coefficients[SECTION_BAND_GAIN] = (float)band_gain;
        coefficients[SECTION_LOW_GAIN] = (float)low_gain;
        if (is_stable(coefficients))
            return TRUE;
    }
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "it is unstable: with a1/a0 = %.10g and a2/a0 = %.10g, a pole is not inside the "
                "unit circle",
                a1, a2);
    return FALSE;
}
