#include "dsp_kernels/deep/rows.h"
#include "tests/rows/check.h"

#define ROWS ((const DeepRows *)rows)

static const int16_t *wide_input(RowCheck *check, gint32 n)
{
    return row_check_words(check, n, G_MININT16, G_MAXINT16);
}

static int16_t *wide_output(RowCheck *check, gint32 n)
{
    return row_check_output(check, n, sizeof(int16_t));
}

static const Sample *any_sample(RowCheck *check, gboolean may_be_big_endian)
{
    static const Sample samples[] = {{SAMPLE_WORD_LE, 10, 0},
                                     {SAMPLE_WORD_LE, 10, 6},
                                     {SAMPLE_WORD_LE, 12, 0},
                                     {SAMPLE_WORD_LE, 16, 0},
                                     {SAMPLE_WORD_BE, 16, 0}};

    return &samples[row_check_int(check, 0, 3 + may_be_big_endian)];
}

/* The bytes of a group, and its samples of each component. */
typedef struct {
    gint32 size, counts[3];
} Group;

static const Group words = {2, {1}}, pairs = {4, {1, 1}}, y210 = {8, {2, 1, 1}},
                   v210 = {16, {6, 3, 3}};

static void read_groups(RowCheck *check, DeepRead *function, const Group *group, gint32 n)
{
    const uint8_t *in = row_check_bytes(check, (gsize)n * group->size);
    int16_t *outs[3] = {NULL};

    for (gint32 c = 0; c < 3 && group->counts[c]; c++)
        outs[c] = wide_output(check, n * group->counts[c]);
    function(outs, in, any_sample(check, TRUE), n);
}

static void write_groups(RowCheck *check, DeepWrite *function, const Group *group, gint32 n)
{
    uint8_t *out = row_check_output(check, (gsize)n * group->size, 1);
    const int16_t *ins[3] = {NULL};

    for (gint32 c = 0; c < 3 && group->counts[c]; c++)
        ins[c] = wide_input(check, n * group->counts[c]);
    function(out, ins, any_sample(check, TRUE), n, n & 1);
}

#define DEFINE_CALLS(name, group)                                                                  \
    static void call_read_##name(RowCheck *check, const void *rows, gint32 n)                      \
    {                                                                                              \
        read_groups(check, ROWS->read_##name, &(group), n);                                        \
    }                                                                                              \
    static void call_write_##name(RowCheck *check, const void *rows, gint32 n)                     \
    {                                                                                              \
        write_groups(check, ROWS->write_##name, &(group), n);                                      \
    }

DEFINE_CALLS(words, words)
DEFINE_CALLS(pairs, pairs)
DEFINE_CALLS(422, y210)
DEFINE_CALLS(v210, v210)

static void call_widen(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *in = row_check_bytes(check, n);

    ROWS->widen(wide_output(check, n), in, n);
}

static void call_narrow(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, n);

    ROWS->narrow(row_check_output(check, n, 1), &in, n, n & 1);
}

static void call_narrow_pairs(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, 2 * n);

    ROWS->narrow_pairs(row_check_output(check, (gsize)2 * n, 1), (const int16_t *[]){in, in + n}, n,
                       n & 1);
}

static void call_shorten(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *in = row_check_bytes(check, (gsize)2 * n);
    const Sample *sample = any_sample(check, FALSE);

    ROWS->shorten(row_check_output(check, n, 1), in, sample, n, n & 1);
}

static void call_to_rgb(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, 3 * n), *f = row_check_words(check, 6, -8000, 8000);
    const ConvertRgb matrix = {
        f[0], f[1], {f[2], f[3]}, {f[4], f[5]}, row_check_int(check, 0, 2), (uint8_t)n};

    ROWS->to_rgb(row_check_output(check, (gsize)n * convert_rgb_layout_get_size(matrix.layout), 1),
                 (const int16_t *[]){in, in + n, in + 2 * n}, &matrix, n, n & 1);
}

static void call_lerp(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, 2 * n);
    const gint32 fraction = row_check_int(check, 0, G_MAXINT16);

    ROWS->lerp(wide_output(check, n), in, in + n, fraction, n);
}

static void call_weigh(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 count = 2 * row_check_int(check, 1, 4);
    DeepWeights weights = {row_check_words(check, count, -60000 / count, 60000 / count), count, 0,
                           0};
    const int16_t *ins[8];

    weights.offset = row_check_int(check, -100000000, 100000000);
    weights.shift = row_check_int(check, 11, 16);
    for (gint32 k = 0; k < count; k++)
        ins[k] = wide_input(check, n);
    ROWS->weigh(wide_output(check, n), ins, &weights, n);
}

static void call_double_columns(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 skew = row_check_int(check, 0, 1);
    const int16_t *in = wide_input(check, n + 1 + skew);
    DeepPhase phases[2] = {{in, 0}, {in + skew, 0}};

    for (gint32 k = 0; k < 2; k++)
        phases[k].fraction = row_check_int(check, 0, 3) << (DEEP_LERP_BITS - 2);
    ROWS->double_columns(wide_output(check, 2 * n), phases, n);
}

static void call_halve_columns(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, 2 * n + 2);

    ROWS->halve_columns(wide_output(check, n), in, n & 2, n);
}

/* From upscaling to steps that are too long for a shuffle. */
static void call_pick_columns(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 step = row_check_int(check, 20, 300), start = row_check_int(check, 0, 299);
    const gint32 width = (start + (n - 1) * step) / 100 + 1, height = row_check_int(check, 1, 3);
    const WidePlane in = {row_check_words(check, (gsize)width * height, G_MININT16, G_MAXINT16),
                          width};
    int16_t *columns = row_check_words(check, n, 0, 0);

    for (gint32 i = 0; i < n; i++)
        columns[i] = (int16_t)((start + i * step) / 100);
    ROWS->pick_columns((WidePlane){wide_output(check, n * height), n}, in, columns, n, height);
}

static void call_mirror(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, n);

    ROWS->mirror(wide_output(check, n), in, n);
}

static void call_transpose(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 height = row_check_int(check, 1, 40);
    const WidePlane in = {row_check_words(check, (gsize)n * height, G_MININT16, G_MAXINT16), n};

    ROWS->transpose((WidePlane){wide_output(check, n * height), height}, in, n, height);
}

static void call_stretch(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = wide_input(check, n);
    DeepLevels levels = {.new_black = n & 1 ? 4096 : 0, .new_span = n & 1 ? 56064 : 65535};

    levels.black = row_check_int(check, 0, 65534);
    levels.span = row_check_int(check, 1, 65535 - levels.black);
    levels.shift = 16 - g_bit_storage(levels.span);
    levels.gain = ((guint32)levels.new_span << (DEEP_GAIN_BITS - levels.shift)) / levels.span;
    ROWS->stretch(wide_output(check, n), in, &levels, n);
}

const RowCase deep_row_cases[] = {
    ROW_CASE(DeepRows, read_words, call_read_words),
    ROW_CASE(DeepRows, read_pairs, call_read_pairs),
    ROW_CASE(DeepRows, read_422, call_read_422),
    ROW_CASE(DeepRows, read_v210, call_read_v210),
    ROW_CASE(DeepRows, write_words, call_write_words),
    ROW_CASE(DeepRows, write_pairs, call_write_pairs),
    ROW_CASE(DeepRows, write_422, call_write_422),
    ROW_CASE(DeepRows, write_v210, call_write_v210),
    ROW_CASE(DeepRows, widen, call_widen),
    ROW_CASE(DeepRows, narrow, call_narrow),
    ROW_CASE(DeepRows, narrow_pairs, call_narrow_pairs),
    ROW_CASE(DeepRows, shorten, call_shorten),
    ROW_CASE(DeepRows, to_rgb, call_to_rgb),
    ROW_CASE(DeepRows, lerp, call_lerp),
    ROW_CASE(DeepRows, weigh, call_weigh),
    ROW_CASE(DeepRows, double_columns, call_double_columns),
    ROW_CASE(DeepRows, halve_columns, call_halve_columns),
    ROW_CASE(DeepRows, pick_columns, call_pick_columns),
    ROW_CASE(DeepRows, mirror, call_mirror),
    ROW_CASE(DeepRows, transpose, call_transpose),
    ROW_CASE(DeepRows, stretch, call_stretch),
    {NULL, 0, NULL},
};
