#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/denoise/rows.h"
#include "dsp_kernels/motion/rows.h"
#include "tests/rows/check.h"

#include <string.h>

#define DEBAYER ((const DebayerRows *)rows)

static DebayerSensor take_sensor(RowCheck *check, gint32 size)
{
    DebayerSensor sensor = {.depth = size == 1 ? 8 : row_check_int(check, 9, 16)};

    sensor.big_endian = row_check_int(check, 0, 1);
    sensor.black = row_check_int(check, 0, (1 << (sensor.depth - 1)) - 1);
    return sensor;
}

static uint8_t *take_samples(RowCheck *check, gint32 n, gint32 size)
{
    return size == 1 ? row_check_bytes(check, n) : (uint8_t *)row_check_words(check, n, 0, 65535);
}

/* At any address, and mostly within the sensor's depth. */
static uint8_t *take_raw(RowCheck *check, gint32 n, DebayerSensor sensor)
{
    uint8_t *bytes = row_check_bytes(check, (gsize)n * debayer_sample_size(sensor));

    for (gint32 i = 0; sensor.depth > 8 && i < n; i++)
        if (i % 19 != 0)
            bytes[2 * i + !sensor.big_endian] >>= 16 - sensor.depth;
    return bytes;
}

static void level(RowCheck *check, DebayerLevel *function, gint32 size, gint32 n)
{
    const DebayerSensor sensor = take_sensor(check, size);
    const uint8_t *in = take_raw(check, n, sensor);
    const uint16_t *gains = (const uint16_t *)row_check_words(check, 2, 0, n & 2 ? 65535 : 9000);

    function(row_check_output(check, n, size), in, sensor, gains, n);
}

static void call_level(RowCheck *check, const void *rows, gint32 n)
{
    level(check, DEBAYER->bytes.level, 1, n);
}

static void call_deep_level(RowCheck *check, const void *rows, gint32 n)
{
    level(check, DEBAYER->deep.level, 2, n);
}

static void interpolate(RowCheck *check, DebayerInterpolate *function, gint32 reach, gint32 size,
                        gint32 n)
{
    const uint8_t *lines[5] = {NULL};
    uint8_t *outs[3];

    for (gint32 k = -reach; k <= reach; k++)
        lines[2 + k] = take_samples(check, n + 2 * reach, size) + reach * size;
    for (gint32 c = 0; c < 3; c++)
        outs[c] = row_check_output(check, n, size);
    function(outs, lines + 2, row_check_int(check, 0, 1), n);
}

static void call_bilinear(RowCheck *check, const void *rows, gint32 n)
{
    interpolate(check, DEBAYER->bytes.bilinear, 1, 1, n);
}

static void call_malvar(RowCheck *check, const void *rows, gint32 n)
{
    interpolate(check, DEBAYER->bytes.malvar, 2, 1, n);
}

static void call_deep_bilinear(RowCheck *check, const void *rows, gint32 n)
{
    interpolate(check, DEBAYER->deep.bilinear, 1, 2, n);
}

static void call_deep_malvar(RowCheck *check, const void *rows, gint32 n)
{
    interpolate(check, DEBAYER->deep.malvar, 2, 2, n);
}

/* Whose magnitudes add up to less than 7.99. */
static void take_factors(RowCheck *check, int16_t *factors)
{
    const gint32 small = row_check_int(check, 0, 2);
    const gint32 most = row_check_int(check, 0, 1) ? 32000 : 5000;

    for (gint32 c = 0; c < 3; c++)
        factors[c] =
            *row_check_words(check, 1, c == small ? -1400 : -most, c == small ? 1400 : most);
}

static void call_mix(RowCheck *check, const void *rows, gint32 n)
{
    ConvertMix mix = {.offset = (int16_t)row_check_int(check, -32768, 32767)};
    const uint8_t *ins[3];

    take_factors(check, mix.factors);
    for (gint32 c = 0; c < 3; c++)
        ins[c] = row_check_bytes(check, n);
    DEBAYER->mix(row_check_output(check, n, 1), ins, &mix, n);
}

static void call_deep_mix(RowCheck *check, const void *rows, gint32 n)
{
    const uint16_t *ins[3];
    int16_t factors[3];

    take_factors(check, factors);
    for (gint32 c = 0; c < 3; c++)
        ins[c] = (const uint16_t *)take_samples(check, n, 2);
    DEBAYER->deep_mix(row_check_output(check, n, 2), ins, factors, n);
}

static void call_deep_narrow(RowCheck *check, const void *rows, gint32 n)
{
    const uint16_t *in = (const uint16_t *)row_check_words(check, n, 0, n & 2 ? 65535 : 2000);
    const uint8_t *curve =
        row_check_int(check, 0, 1) ? row_check_bytes(check, DEBAYER_CURVE_SIZE) : NULL;

    DEBAYER->deep_narrow(row_check_output(check, n, 1), in, curve, n);
}

static void call_measure(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 size = row_check_int(check, 1, 2), width = min32(n, DEBAYER_ZONE_WIDTH);
    const gint32 height = row_check_int(check, 1, DEBAYER_ZONE_HEIGHT);
    const DebayerSensor sensor = take_sensor(check, size);
    const Plane zone = {take_raw(check, width * height, sensor), width * size};

    DEBAYER->measure(row_check_output(check, sizeof(DebayerSums) / 4, 4), zone, sensor, width,
                     height);
}

static void call_to_rgb32(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 choices = row_check_int(check, 0, 15);
    const uint8_t *lines[3];

    for (gint32 k = 0; k < 3; k++)
        lines[k] = row_check_bytes(check, n + 2) + 1;
    ((const DebayerRows *)rows)
        ->to_rgb32(row_check_output(check, (gsize)4 * n, 1), lines + 1, choices & 1,
                   (DebayerPixels){choices & 2, choices & 4, choices & 8}, n);
}

const RowCase debayer_row_cases[] = {
    ROW_CASE(DebayerRows, bytes.level, call_level),
    ROW_CASE(DebayerRows, bytes.bilinear, call_bilinear),
    ROW_CASE(DebayerRows, bytes.malvar, call_malvar),
    ROW_CASE(DebayerRows, deep.level, call_deep_level),
    ROW_CASE(DebayerRows, deep.bilinear, call_deep_bilinear),
    ROW_CASE(DebayerRows, deep.malvar, call_deep_malvar),
    ROW_CASE(DebayerRows, mix, call_mix),
    ROW_CASE(DebayerRows, deep_mix, call_deep_mix),
    ROW_CASE(DebayerRows, deep_narrow, call_deep_narrow),
    ROW_CASE(DebayerRows, measure, call_measure),
    ROW_CASE(DebayerRows, to_rgb32, call_to_rgb32),
    {NULL, 0, NULL},
};

/* As often as not too small to saturate what is made of them. */
static const uint8_t *small_bytes(RowCheck *check, gint32 n)
{
    const gint32 shift = row_check_int(check, 0, 4);
    uint8_t *bytes = row_check_bytes(check, n);

    for (gint32 i = 0; i < n; i++)
        bytes[i] >>= shift;
    return bytes;
}

static void call_distance(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *a = row_check_bytes(check, n), *b = row_check_bytes(check, n);

    ((const DenoiseRows *)rows)->distance(row_check_output(check, n, 1), a, b, n);
}

static void call_add_distances(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *now = small_bytes(check, n), *past = small_bytes(check, n);
    const uint8_t *earlier[DENOISE_SIDE - 1];
    uint8_t *sums = row_check_output(check, n, 1), *distances = row_check_output(check, n, 1);

    for (gint32 k = 0; k < DENOISE_SIDE - 1; k++)
        earlier[k] = small_bytes(check, n);
    ((const DenoiseRows *)rows)->add_rows(sums, distances, now, past, earlier, n);
}

static void call_blend(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 step = row_check_int(check, 1, 4), halo = DENOISE_REACH * step;
    const uint8_t *now = small_bytes(check, n), *past = small_bytes(check, n);
    const uint8_t *sums = small_bytes(check, n + 2 * halo) + halo;
    uint8_t *out = row_check_output(check, n, 1), *copy = row_check_output(check, n, 1);
    DenoiseCurve curve;

    curve.limit = row_check_int(check, 0, 1200);
    curve.span = row_check_int(check, 1, 500);
    curve.slope = row_check_int(check, 0, 65535 / curve.span);
    curve.outlier = row_check_int(check, 0, 255);
    ((const DenoiseRows *)rows)->blend(out, copy, now, past, sums, step, &curve, n);
}

const RowCase denoise_row_cases[] = {
    ROW_CASE(DenoiseRows, distance, call_distance),
    ROW_CASE(DenoiseRows, add_rows, call_add_distances),
    ROW_CASE(DenoiseRows, blend, call_blend),
    {NULL, 0, NULL},
};

static void call_shrink(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 step = row_check_int(check, 1, 4), cells = 1 + n % 90;
    const uint8_t *lines[MOTION_CELL];
    uint8_t weights[4] = {0};

    for (gint32 k = 0; k < MOTION_CELL; k++)
        lines[k] = row_check_bytes(check, cells * step * MOTION_CELL);
    for (gint32 i = 0; i < 4; i++)
        weights[row_check_int(check, 0, step - 1)]++;
    ((const MotionRows *)rows)
        ->shrink(row_check_output(check, cells, 2), lines, weights, step, cells);
}

/* The spread varies from the whole range to a few units, where comparisons come out equal. */
static void call_compare(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 spread = MOTION_WHITE >> row_check_int(check, 0, 13);
    const gint32 darkest = row_check_int(check, 0, MOTION_WHITE - spread);
    const gint32 frames = row_check_int(check, 0, 3) ? 9 : G_MAXUINT16;
    const gint32 gain_spread = spread / 16, unity = 1 << MOTION_GAIN_BITS;
    const gint32 lows[MOTION_FIELDS] = {darkest, 0, darkest, 0, 0};
    const gint32 spreads[MOTION_FIELDS] = {spread, spread >> row_check_int(check, 0, 5), spread,
                                           frames, frames};
    const Plane past = {(uint8_t *)row_check_words(check, MOTION_FIELDS * n, 0, 0), 2 * n};
    const Plane next = {row_check_output(check, MOTION_FIELDS * n, 2), 2 * n};
    const uint16_t *seen = (const uint16_t *)row_check_words(check, n, darkest, darkest + spread);
    MotionCompare params = {.has_past = true};

    for (MotionField field = 0; field < MOTION_FIELDS; field++)
        memcpy(motion_field(past, field),
               row_check_words(check, n, lows[field], lows[field] + spreads[field]), 2 * n);
    params.threshold = row_check_int(check, 0, spread / 4);
    params.settle_frames = row_check_int(check, 0, 1) ? frames : row_check_int(check, 1, frames);
    params.shift = row_check_int(check, -spread, spread) >> row_check_int(check, 0, 3);
    params.gain = row_check_int(check, unity - gain_spread, unity + 3 * gain_spread);
    ((const MotionRows *)rows)
        ->compare(next, row_check_output(check, n, 1), past, seen, &params, n);
}

const RowCase motion_row_cases[] = {
    ROW_CASE(MotionRows, shrink, call_shrink),
    ROW_CASE(MotionRows, compare, call_compare),
    {NULL, 0, NULL},
};
