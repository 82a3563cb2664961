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

    ROWS->lerp(row_check_output(check, n, 1), a, b, fraction, 0, n);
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

static void filter_columns(RowCheck *check, ConvertFilterColumns *function,
                           ConvertColumnFilter filter, gint32 step, gint32 n)
{
    const gint32 width = n > 2000 ? n : n % 200 + 1, height = row_check_int(check, 1, 9);
    g_autofree int32_t *positions = g_new(int32_t, width);

    for (gint32 x = 0; x < width; x++)
        positions[x] = n + x * step;
    filter.positions = positions;

    const gint32 stride = (positions[width - 1] >> 8) + filter.n_taps + CONVERT_OVERREAD;
    const Plane in = {row_check_bytes(check, (gsize)stride * height), stride};
    const Plane out = {row_check_output(check, (gsize)(width + 5) * height, 1), width + 5};

    function(out, in, &filter, width, height);
}

static void call_filter_columns(RowCheck *check, const void *rows, gint32 n)
{
    const gint32 step = row_check_int(check, 1, 1 << row_check_int(check, 8, 12));
    ConvertColumnFilter filter = {.n_taps = choose_n_taps(check)};

    filter.phase_shift = row_check_int(check, filter.n_taps > 6 ? 5 : 0, 8);
    filter.taps =
        row_check_words(check, (gsize)filter.n_taps * (256 >> filter.phase_shift), -4000, 18000);
    filter_columns(check, ROWS->filter_columns, filter, step, n % 200);
}

static void call_filter_byte_columns(RowCheck *check, const void *rows, gint32 n)
{
    int16_t *taps = row_check_words(check, 512, 0, 0);
    const gboolean is_linear = row_check_int(check, 0, 1);
    const gint32 n_taps = is_linear ? 2 : row_check_int(check, 1, 4);
    const gint32 step = row_check_int(check, 1, 640);

    for (gint32 phase = 0; is_linear && phase < 256; phase++) {
        taps[2 * phase] = (int16_t)(CONVERT_TAP_256TH * (256 - phase));
        taps[2 * phase + 1] = (int16_t)(CONVERT_TAP_256TH * phase);
    }
    for (gint32 k = 0, left = 256; !is_linear && k < n_taps; k++) {
        const gint32 weight =
            k + 1 < n_taps ? row_check_int(check, 1, left - n_taps + k + 1) : left;

        taps[k] = (int16_t)(CONVERT_TAP_256TH * weight);
        left -= weight;
    }
    filter_columns(
        check, ROWS->filter_byte_columns,
        (ConvertColumnFilter){NULL, taps, round_up(n_taps, 2), is_linear ? 0 : 8, is_linear},
        MIN(step, 512), n);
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

static ConvertMix choose_mix(RowCheck *check, bool is_even)
{
    const int16_t *words = row_check_words(check, 4, -20000, 20000);
    ConvertMix mix = {.offset = words[3]};

    for (gint32 k = 0; k < 3; k++)
        mix.factors[k] = (int16_t)(row_check_int(check, 0, 3) ? words[k] & (is_even ? ~1 : ~0) : 0);
    return mix;
}

static void call_mix8(RowCheck *check, const void *rows, gint32 n)
{
    const ConvertMix mix = choose_mix(check, n & 1);
    const uint8_t *ins[3];

    for (gint32 k = 0; k < 3; k++)
        ins[k] = row_check_bytes(check, n);
    ROWS->mix8(row_check_output(check, n, 1), ins, &mix, n);
}

static void call_mix16(RowCheck *check, const void *rows, gint32 n)
{
    const ConvertMix mix = choose_mix(check, true);
    const int16_t *ins[3];

    for (gint32 k = 0; k < 3; k++)
        ins[k] = row_check_words(check, n, -128 * 256, 127 * 256);
    ROWS->mix16(row_check_output(check, n, 1), ins, &mix, n);
}

static void call_to_rgb(RowCheck *check, const void *rows, gint32 n)
{
    const int16_t *halves = row_check_words(check, 4, -9000, 9000);
    ConvertRgb matrix = {9538, 4190, .layout = row_check_int(check, 0, 2), .alpha = (uint8_t)n};
    ConvertYuvRow row = {.luma = row_check_bytes(check, n), .bypass_cache = n & 4};

    row.step = row_check_int(check, 0, 3) ? 2 : 4;
    row.interpolates = row.step == 2 && row_check_int(check, 0, 2);
    row.quarters = row.step == 2 ? row_check_int(check, 0, 3) : 0;
    row.lower_quarters = row_check_int(check, 0, 1) * row_check_int(check, 0, 3);

    const gint32 last = row.quarters + (n - 1) * row.step;
    const gint32 n_samples = ((last + (row.interpolates ? 3 : 0)) >> 2) + 1;

    for (gint32 k = 0; k < 2; k++) {
        matrix.outer[k] = (int16_t)(2 * halves[k]);
        matrix.green[k] = (int16_t)(2 * halves[2 + k]);
        row.upper[k] = row_check_bytes(check, n_samples);
        row.lower[k] = row_check_bytes(check, n_samples);
    }
    ROWS->to_rgb(row_check_output(check, (gsize)n * convert_rgb_layout_get_size(matrix.layout), 1),
                 &row, &matrix, n);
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
    CASE(to_rgb),
    CASE(filter_byte_columns),
    {NULL, 0, NULL},
};
