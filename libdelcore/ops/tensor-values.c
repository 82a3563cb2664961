#include "libdelcore/ops/tensor-values.h"

#include <delcore/error.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define HALF_FRACTION_BITS 10
#define HALF_LEAST_EXPONENT (-14)
#define HALF_MAX 65504

/* To the nearest, with ties to even. A fraction that rounds up carries into the exponent. */
static guint16 to_half(gdouble value)
{
    const gint exponent = ilogb(fmax(fabs(value), ldexp(1, HALF_LEAST_EXPONENT)));
    const glong steps = lrint(ldexp(fabs(value), HALF_FRACTION_BITS - exponent));

    return (guint16)((signbit(value) ? 0x8000 : 0) +
                     (exponent - HALF_LEAST_EXPONENT) * (1 << HALF_FRACTION_BITS) + steps);
}

static gboolean is_denormal(gfloat value)
{
    return fpclassify(value) == FP_SUBNORMAL;
}

/* In the steps that the SIMD routine takes, unless ARMv7's NEON would flush one of them to zero. */
static void list_floats(TensorChannel *channel, gdouble mean, gdouble scale)
{
    channel->offset = (gfloat)-mean;
    channel->scale = (gfloat)scale;
    channel->is_linear = !is_denormal(channel->offset) && !is_denormal(channel->scale);
    for (gint pixel = 0; pixel < 256; pixel++) {
        const gfloat centred = (gfloat)pixel + channel->offset, value = centred * channel->scale;

        channel->is_linear &= centred == 0 || scale == 0 || fabsf(value) > FLT_MIN;
        memcpy(&channel->table[pixel], &value, sizeof value);
    }
}

static void list_bytes(TensorChannel *channel, gdouble mean, gdouble scale, gint lowest)
{
    channel->is_linear = TRUE;
    for (gint pixel = 0; pixel < 256; pixel++) {
        channel->table[pixel] = (guint8)lrint(CLAMP((pixel - mean) * scale, lowest, lowest + 255));
        channel->is_linear &= channel->table[pixel] == (guint8)(channel->table[0] + pixel);
    }
}

static gboolean check_finite(const char *name, gdouble value, gint index, GError **error)
{
    if (fabs(value) <= FLT_MAX)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "member %d of %s is %g, which is not a finite float32", index + 1, name, value);
    return FALSE;
}

gboolean delcore_tensor_design_channel(TensorChannel *channel,
                                       const DelcoreTensorSettings *settings, gint index,
                                       GError **error)
{
    const gdouble mean = settings->mean[index], scale = settings->scale[index];
    const gdouble largest = fmax(fabs(mean), fabs(255 - mean)) * fabs(scale);
    const gboolean is_half = settings->type == DELCORE_TENSOR_FLOAT16;

    if (!check_finite("mean", mean, index, error) || !check_finite("scale", scale, index, error))
        return FALSE;
    if (settings->type == DELCORE_TENSOR_UINT8 || settings->type == DELCORE_TENSOR_INT8) {
        list_bytes(channel, mean, scale, settings->type == DELCORE_TENSOR_INT8 ? G_MININT8 : 0);
        return TRUE;
    }
    /* With room for the roundings of a float. */
    if (largest > (is_half ? HALF_MAX : FLT_MAX * (1 - 4 * FLT_EPSILON))) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "mean %g and scale %g give values up to %g, which is not a finite %s", mean,
                    scale, largest, is_half ? "float16" : "float32");
        return FALSE;
    }
    if (!is_half)
        list_floats(channel, mean, scale);
    for (gint pixel = 0; is_half && pixel < 256; pixel++)
        channel->table[pixel] = to_half((pixel - mean) * scale);
    return TRUE;
}
