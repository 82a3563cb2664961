#include "dsp_kernels/audio/rows.h"
#include "tests/rows/check.h"

#include <string.h>

#define ROWS ((const AudioRows *)rows)

static float *take_floats(RowCheck *check, gint32 n, float largest)
{
    float *values = row_check_output(check, n, sizeof(float));

    for (gint32 i = 0; i < n; i++)
        values[i] = largest * (float)row_check_int(check, -100000, 100000) / 100000;
    return values;
}

/* At times so small that products are denormal, which ARMv7's NEON would flush to zero. */
static float choose_loudness(RowCheck *check)
{
    return row_check_int(check, 0, 3) ? 1 : 0x1p-120f;
}

/* Every bit pattern: infinities, NaNs and denormals too. */
static float *take_any_floats(RowCheck *check, gint32 n)
{
    return memcpy(row_check_output(check, n, sizeof(float)),
                  row_check_bytes(check, n * sizeof(float)), n * sizeof(float));
}

static void call_copy(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 distance = row_check_int(check, 1, 200);
    float *line = take_floats(check, n + distance, 1);

    ROWS->copy(line, line + distance, n);
}

static void call_clean_f32(RowCheck *check, const void *rows, gint32 n)
{
    const float *in = take_any_floats(check, n);

    ROWS->clean_f32(row_check_output(check, n, sizeof(float)), in, n);
}

static void call_from_s16(RowCheck *check, const void *rows, gint32 n)
{
    const gint16 *in = row_check_words(check, n, G_MININT16, G_MAXINT16);

    ROWS->from_s16(row_check_output(check, n, sizeof(float)), in, n);
}

static void call_to_s16(RowCheck *check, const void *rows, gint32 n)
{
    /* Half of these lie midway between two integers. */
    const float *in = n % 2 ? take_floats(check, n, 50000) : take_any_floats(check, n);

    ROWS->to_s16(row_check_output(check, n, sizeof(gint16)), in, n);
}

static void call_fir(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 n_taps = row_check_int(check, 1, 70), channels = row_check_int(check, 1, 8);
    const gint32 history = (n_taps - 1) * channels;
    const float *in = take_floats(check, history + n, choose_loudness(check));
    const float *taps = take_floats(check, n_taps, 1);

    ROWS->fir(row_check_output(check, n, sizeof(float)), in + history, taps, n_taps, channels, n);
}

static void call_cascade(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 n_sections = row_check_int(check, 1, 9), channels = row_check_int(check, 1, 8);
    const float loudness = choose_loudness(check);
    const float *in = take_floats(check, n * channels, loudness);
    /* So small that even an unstable section stays finite. */
    const float *sections = take_floats(check, n_sections * SECTION_SIZE, n % 4 ? 0.01f : 0x1p-50f);
    float *state = take_floats(check, 2 * n_sections * channels, loudness);

    ROWS->cascade(row_check_output(check, n * channels, sizeof(float)), in, sections, n_sections,
                  state, channels, n);
}

const RowCase audio_row_cases[] = {
    ROW_CASE(AudioRows, copy, call_copy),
    ROW_CASE(AudioRows, clean_f32, call_clean_f32),
    ROW_CASE(AudioRows, from_s16, call_from_s16),
    ROW_CASE(AudioRows, to_s16, call_to_s16),
    ROW_CASE(AudioRows, fir, call_fir),
    ROW_CASE(AudioRows, cascade, call_cascade),
    {NULL, 0, NULL},
};
