#include "dsp_kernels/convert/rows.h"
#include "tests/rows/check.h"

#define ROWS ((const ConvertRows *)rows)
/* The range of the samples that expand and narrow take. */
#define QUARTER_WIDE -128 * 64, 127 * 64

static void call_copy(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);

    ROWS->planes.copy(out, row_check_bytes(check, n), n);
}

static void call_copy_past_cache(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);

    ROWS->planes.copy_past_cache(out, row_check_bytes(check, n), n);
}

static void call_mirror(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);

    ROWS->planes.mirror(out, row_check_bytes(check, n), n);
}

static void call_fill(RowCheck *check, const void *rows, gint32 n)
{
    ROWS->planes.fill(row_check_output(check, n, 1), (uint8_t)n, n);
}

static void call_look_up(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *out = row_check_output(check, n, 1);
    const uint8_t *table = row_check_bytes(check, 256);

    ROWS->planes.look_up(out, row_check_bytes(check, n), table, n);
}

static void call_transpose(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 width = n % 100 + 1, height = row_check_int(check, 1, 80);
    const Plane out = {row_check_output(check, (gsize)width * (height + 3), 1), height + 3};
    const Plane in = {row_check_bytes(check, (gsize)width * height), width};

    ROWS->planes.transpose(n & 1 ? plane_upside_down(out, width) : out,
                           n & 2 ? plane_upside_down(in, height) : in, width, height);
}

static void split(RowCheck *check, PlaneSplit *function, gint32 n, gint32 step, gint32 n_outs)
{
    uint8_t *outs[4];

    for (gint32 k = 0; k < n_outs; k++)
        outs[k] = row_check_output(check, n, 1);
    function(outs, row_check_bytes(check, (gsize)n * step), n);
}

static void merge(RowCheck *check, PlaneMerge *function, gint32 n, gint32 step, gint32 n_ins)
{
    const uint8_t *ins[4];

    for (gint32 k = 0; k < n_ins; k++)
        ins[k] = row_check_bytes(check, n);
    function(row_check_output(check, (gsize)n * step, 1), ins, n);
}

static void call_split_422(RowCheck *check, const void *rows, gint32 n)
{
    uint8_t *outs[3];

    for (gint32 k = 0; k < 3; k++)
        outs[k] = row_check_output(check, k ? n : 2 * n, 1);
    ROWS->planes.split_422(outs, row_check_bytes(check, 4 * (gsize)n), n >> 1 & 1, n);
}

static void call_merge_422(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *ins[3];

    for (gint32 k = 0; k < 3; k++)
        ins[k] = row_check_bytes(check, k ? n : 2 * n);
    ROWS->planes.merge_422(row_check_output(check, 4 * (gsize)n, 1), ins, n >> 1 & 1, n);
}

#define DEFINE_CALL(how, name, step, n_planes)                                                     \
    static void call_##name(RowCheck *check, const void *rows, gint32 n)                           \
    {                                                                                              \
        how(check, ROWS->planes.name, n, step, n_planes);                                          \
    }

/* clang-format off */
DEFINE_CALL(split, split2, 2, 2)
DEFINE_CALL(split, split3, 3, 3)
DEFINE_CALL(split, split4, 4, 4)
DEFINE_CALL(split, split_rgb16, 2, 3)
DEFINE_CALL(merge, merge2, 2, 2)
DEFINE_CALL(merge, merge3, 3, 3)
DEFINE_CALL(merge, merge4, 4, 4)
DEFINE_CALL(merge, merge_rgb16, 2, 3)
/* clang-format on */

static void call_lerp(RowCheck *check, const void *rows, gint32 n)
{
    const uint8_t *a = row_check_bytes(check, n), *b = row_check_bytes(check, n);
    const gint32 fraction = row_check_int(check, 1, 255);

    ROWS->lerp(row_check_output(check, n, 1), a, b, fraction, n);
}

static gint32 choose_n_taps(RowCheck *check)
{
    return 2 * row_check_int(check, 1, row_check_int(check, 0, 9) ? 3 : CONVERT_MAX_TAPS / 2);
}

static void share_out_256ths(RowCheck *check, int16_t *taps, gint32 n_taps)
{
    for (gint32 k = 0, left = 256; k < n_taps; k++) {
        const gint32 drawn = row_check_int(check, -64, left + 64);
        const gint32 weight = k + 1 < n_taps ? CLAMP(drawn, 0, left) : left;

        taps[k] = (int16_t)(64 * weight);
        left -= weight;
    }
}

static void call_filter_rows(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 n_taps = choose_n_taps(check);
    int16_t *taps = row_check_words(check, n_taps, -4000, 18000);
    const uint8_t *ins[CONVERT_MAX_TAPS];

    if (row_check_int(check, 0, 1))
        share_out_256ths(check, taps, n_taps);
    for (gint32 k = 0; k < n_taps; k++)
        ins[k] = row_check_bytes(check, n);
    ROWS->filter_rows(row_check_output(check, n, 1), ins, taps, n_taps, n);
}

/* Taps in whole 256ths, which have a loop of their own: linear, or of one phase. */
static void choose_byte_taps(RowCheck *check, ConvertColumnFilter *filter)
{
    const gboolean is_linear = row_check_int(check, 0, 1);
    int16_t *taps = row_check_words(check, 512, 0, 0);

    filter->taps = taps;
    filter->n_taps = is_linear ? 2 : 2 * row_check_int(check, 1, 2);
    filter->phase_shift = is_linear ? 0 : 8;
    for (gint32 phase = 0; is_linear && phase < 256; phase++) {
        taps[2 * phase] = (int16_t)(64 * (256 - phase));
        taps[2 * phase + 1] = (int16_t)(64 * phase);
    }
    if (!is_linear)
        share_out_256ths(check, taps, filter->n_taps);
}

static void call_filter_columns(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 width = n % 200 + 1, height = row_check_int(check, 1, 5);
    const gint32 step = row_check_int(check, 1, 1 << row_check_int(check, 8, 12));
    g_autofree int32_t *positions = g_new(int32_t, width);
    ConvertColumnFilter filter = {positions, NULL, choose_n_taps(check), 0};

    filter.phase_shift = row_check_int(check, filter.n_taps > 6 ? 5 : 0, 8);
    filter.taps =
        row_check_words(check, (gsize)filter.n_taps * (256 >> filter.phase_shift), -4000, 18000);
    if (row_check_int(check, 0, 1))
        choose_byte_taps(check, &filter);
    for (gint32 x = 0; x < width; x++)
        positions[x] = n + x * step;

    const gint32 stride = (positions[width - 1] >> 8) + filter.n_taps + CONVERT_OVERREAD;
    const Plane in = {row_check_bytes(check, (gsize)stride * height), stride};
    const Plane out = {row_check_output(check, (gsize)(width + 5) * height, 1), width + 5};

    ROWS->filter_columns(out, in, &filter, width, height);
}

static void call_widen(RowCheck *check, const void *rows, gint32 n)
{
    ConvertBlend blend = {.count = (int16_t)row_check_int(check, 1, 3)};
    gint32 left = n & 1 ? 256 : 64;

    for (gint32 k = 0; k < blend.count; k++) {
        blend.rows[k] = row_check_bytes(check, n);
        blend.weights[k] =
            (int16_t)(k + 1 < blend.count ? row_check_int(check, 0, left / 16) * 16 : left);
        left -= blend.weights[k];
    }
    ROWS->widen(row_check_output(check, n, 2), &blend, n);
}

static void call_expand(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = row_check_words(check, n + 2, QUARTER_WIDE);
    const gint32 even = row_check_int(check, 0, 3), odd = row_check_int(check, even, 5);

    ROWS->expand(row_check_output(check, 2 * (gsize)n, 2), in, even, in + odd / 4, odd % 4, n);
}

static void call_narrow(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *in = row_check_words(check, 2 * n + 2, QUARTER_WIDE);
    const bool cosited = row_check_int(check, 0, 1);

    ROWS->narrow(row_check_output(check, n, 2), in, cosited, n);
}

static ConvertMix choose_mix(RowCheck *check)
{
    const int16_t *words = row_check_words(check, 4, -20000, 20000);

    return (ConvertMix){{words[0], words[1], words[2]}, words[3]};
}

static void call_mix8(RowCheck *check, const void *rows, gint32 n)
{
    const ConvertMix mix = choose_mix(check);
    const uint8_t *ins[3];

    for (gint32 k = 0; k < 3; k++)
        ins[k] = row_check_bytes(check, n);
    ROWS->mix8(row_check_output(check, n, 1), ins, &mix, n);
}

static void call_mix16(RowCheck *check, const void *rows, gint32 n)
{
    const ConvertMix mix = choose_mix(check);
    const int16_t *ins[3];

    for (gint32 k = 0; k < 3; k++)
        ins[k] = row_check_words(check, n, -128 * 256, 127 * 256);
    ROWS->mix16(row_check_output(check, n, 1), ins, &mix, n);
}

static void call_to_rgb32(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *words = row_check_words(check, 4, -18000, 18000);
    const ConvertRgb32 matrix = {
        9539, 4190, {words[0], words[1]}, {words[2], words[3]}, n >> 1 & 1};
    const uint8_t *luma = row_check_bytes(check, n), *alpha = row_check_bytes(check, n);
    const int16_t *chroma[2];

    for (gint32 k = 0; k < 2; k++)
        chroma[k] = row_check_words(check, n, -128 * 256, 127 * 256);
    ROWS->to_rgb32(row_check_output(check, 4 * (gsize)n, 1), luma, chroma, alpha, &matrix, n);
}

#define PLANE_CASE(name) ROW_CASE(ConvertRows, planes.name, call_##name)
#define CASE(name) ROW_CASE(ConvertRows, name, call_##name)

const RowCase convert_row_cases[] = {
    PLANE_CASE(copy),
    PLANE_CASE(copy_past_cache),
    PLANE_CASE(mirror),
    PLANE_CASE(fill),
    PLANE_CASE(look_up),
    PLANE_CASE(transpose),
    PLANE_CASE(split2),
    PLANE_CASE(split3),
    PLANE_CASE(split4),
    PLANE_CASE(split_rgb16),
    PLANE_CASE(merge2),
    PLANE_CASE(merge3),
    PLANE_CASE(merge4),
    PLANE_CASE(merge_rgb16),
    PLANE_CASE(split_422),
    PLANE_CASE(merge_422),
    CASE(lerp),
    CASE(filter_rows),
    CASE(filter_columns),
    CASE(widen),
    CASE(expand),
    CASE(narrow),
    CASE(mix8),
    CASE(mix16),
    CASE(to_rgb32),
    {NULL, 0, NULL},
};
