#include "libdelcore/ops/colour.h"

#include <math.h>

static const DelcoreVideoInfo full_rgb = {.format = DELCORE_FORMAT_RGB};

static DelcoreFamily family_of(const DelcoreVideoInfo *info)
{
    return delcore_format_get_info(info->format)->family;
}

/* @second after @first. */
static DelcoreAffine compose(DelcoreAffine second, DelcoreAffine first)
{
    DelcoreAffine result = {0};

    for (gint row = 0; row < 3; row++) {
        result.m[row][3] = second.m[row][3];
        for (gint column = 0; column < 4; column++)
            for (gint k = 0; k < 3; k++)
                result.m[row][column] += second.m[row][k] * first.m[k][column];
    }
    return result;
}

static DelcoreAffine invert(DelcoreAffine a)
{
    DelcoreAffine result = {0};
    gdouble determinant = 0;

    for (gint i = 0; i < 3; i++)
        for (gint j = 0; j < 3; j++)
            result.m[j][i] = a.m[(i + 1) % 3][(j + 1) % 3] * a.m[(i + 2) % 3][(j + 2) % 3] -
                             a.m[(i + 1) % 3][(j + 2) % 3] * a.m[(i + 2) % 3][(j + 1) % 3];
    for (gint j = 0; j < 3; j++)
        determinant += a.m[0][j] * result.m[j][0];
    for (gint i = 0; i < 3; i++) {
        for (gint j = 0; j < 3; j++) {
            result.m[i][j] /= determinant;
            result.m[i][3] -= result.m[i][j] * a.m[j][3];
        }
    }
    return result;
}

static DelcoreAffine from_full_rgb(const DelcoreVideoInfo *info, DelcoreMatrix matrix)
{
    static const struct {
        gdouble red, blue;
    } weights[] = {
        [DELCORE_MATRIX_BT601] = {0.299, 0.114},     [DELCORE_MATRIX_BT709] = {0.2126, 0.0722},
        [DELCORE_MATRIX_BT2020] = {0.2627, 0.0593},  [DELCORE_MATRIX_FCC] = {0.30, 0.11},
        [DELCORE_MATRIX_SMPTE240M] = {0.212, 0.087},
    };
    const gdouble red = weights[matrix].red, blue = weights[matrix].blue, green = 1 - red - blue;
    const gdouble black = delcore_video_info_is_limited(info) ? 16 : 0,
                  y = delcore_video_info_is_limited(info) ? 219.0 / 255 : 1;
    const gdouble chroma = delcore_video_info_is_limited(info) ? 224.0 / 255 : 1;
    const gdouble u = chroma / 2 / (1 - blue), v = chroma / 2 / (1 - red);

    if (family_of(info) == DELCORE_FAMILY_RGB)
        return (DelcoreAffine){{{y, 0, 0, black}, {0, y, 0, black}, {0, 0, y, black}}};
    return (DelcoreAffine){{{y * red, y * green, y * blue, black},
                            {-u * red, -u * green, chroma / 2, 128},
                            {chroma / 2, -v * green, -v * blue, 128}}};
}

DelcoreAffine delcore_affine_between(const DelcoreVideoInfo *from, const DelcoreVideoInfo *to)
{
    /* Grey is the luma of whichever YUV it meets. */
    const gboolean keeps_luma =
        (family_of(from) == DELCORE_FAMILY_YUV && family_of(to) == DELCORE_FAMILY_GRAY) ||
        family_of(from) == DELCORE_FAMILY_GRAY;

    return compose(from_full_rgb(to, keeps_luma ? from->matrix : to->matrix),
                   invert(from_full_rgb(from, from->matrix)));
}

static gint16 to_int16(gdouble value)
{
    return (gint16)CLAMP(lround(value), G_MININT16, G_MAXINT16);
}

/* The factors are multiples of @unit, 1 or 2. */
static ConvertMix get_mix(const DelcoreAffine *affine, gint row, gint unit)
{
    /* Kernels centre their samples on 128. */
    gdouble offset = (affine->m[row][3] + 0.5) * (1 << CONVERT_SUM_BITS) - 0.5;
    ConvertMix mix;

    for (gint k = 0; k < 3; k++) {
        mix.factors[k] =
            (gint16)(to_int16(unit * round(affine->m[row][k] * (1 << CONVERT_MIX_BITS) / unit)) &
                     -unit);
        offset += affine->m[row][k] * (128 << CONVERT_SUM_BITS);
        /* Each product is rounded down, by half a unit on average. */
        offset += mix.factors[k] != 0 ? 0.5 : 0;
    }
    mix.offset = to_int16(offset);
    return mix;
}

ConvertMix delcore_affine_get_mix(const DelcoreAffine *affine, gint row)
{
    return get_mix(affine, row, 2);
}

ConvertRgb delcore_matrix_get_rgb(const ConvertMix *matrix, const Packing *packing, bool *v_first)
{
    const gboolean alpha_first = packing->components[0] == COMPONENT_ALPHA;
    const gint first = packing->components[alpha_first ? 1 : 0] == 0 ? 0 : 2;
    /* Red is made from V, blue from U. */
    const gint a = first == 0 ? 2 : 1, b = 3 - a;

    *v_first = a == 2;
    return (ConvertRgb){
        .luma = matrix[0].factors[0],
        .offset = matrix[0].offset,
        .outer = {matrix[first].factors[a], matrix[2 - first].factors[b]},
        .green = {matrix[1].factors[a], matrix[1].factors[b]},
        .layout = packing->step == 3 ? CONVERT_RGB_THREE_BYTES
                  : alpha_first      ? CONVERT_RGB_ALPHA_FIRST
                                     : CONVERT_RGB_ALPHA_LAST,
    };
}

void delcore_colour_from_argb(const DelcoreVideoInfo *info, guint32 argb,
                              guint8 components[N_COMPONENTS])
{
    const DelcoreAffine affine = delcore_affine_between(&full_rgb, info);

    for (gint c = 0; c < 3; c++)
        components[c] = clamp_u8((gint32)lround(affine.m[c][0] * (argb >> 16 & 255) +
                                                affine.m[c][1] * (argb >> 8 & 255) +
                                                affine.m[c][2] * (argb & 255) + affine.m[c][3]));
    components[COMPONENT_ALPHA] =
        delcore_format_get_info(info->format)->has_alpha ? argb >> 24 : 255;
}

static gboolean changes_luma(const DelcoreBalance *balance)
{
    return balance->contrast != 1 || balance->brightness != 0;
}

static gboolean changes_chroma(const DelcoreBalance *balance)
{
    return balance->hue != 0 || balance->saturation != 1;
}

gboolean delcore_balance_is_neutral(const DelcoreBalance *balance)
{
    return !changes_luma(balance) && !changes_chroma(balance) && balance->gamma == 1 &&
           !balance->invert;
}

/* videobalance's formulas, which it applies to RGB by way of BT.601. */
static DelcoreAffine get_adjustment(const DelcoreBalance *balance, const DelcoreVideoInfo *info)
{
    static const DelcoreVideoInfo yuv = {.format = DELCORE_FORMAT_Y444};
    const gdouble cosine = cos(G_PI * balance->hue) * balance->saturation;
    const gdouble sine = sin(G_PI * balance->hue) * balance->saturation;
    const DelcoreAffine in_yuv = {{
        {balance->contrast, 0, 0, 16 * (1 - balance->contrast) + 255 * balance->brightness},
        {0, cosine, sine, 128 * (1 - cosine - sine)},
        {0, -sine, cosine, 128 * (1 - cosine + sine)},
    }};

    if (family_of(info) != DELCORE_FAMILY_RGB)
        return in_yuv;
    return compose(delcore_affine_between(&yuv, info),
                   compose(in_yuv, delcore_affine_between(info, &yuv)));
}

static gdouble get_black_plus_white(const DelcoreVideoInfo *info)
{
    return delcore_video_info_is_limited(info) ? 16 + 235 : 255;
}

DelcoreAdjustment delcore_balance_get_adjustment(const DelcoreBalance *balance,
                                                 const DelcoreVideoInfo *info)
{
    const gboolean is_rgb = family_of(info) == DELCORE_FAMILY_RGB;
    const gboolean adjusts = changes_luma(balance) || (is_rgb && changes_chroma(balance));
    const gboolean needs_curve = balance->gamma != 1 || (balance->invert && adjusts);
    DelcoreAdjustment result = {get_adjustment(balance, info), 0, 0};

    for (gint c = 0; c < 3; c++) {
        const gboolean is_chroma = !is_rgb && c > 0, curved = needs_curve && !is_chroma;
        const gboolean inverts_by_mix = balance->invert && !curved;
        const gdouble sum = is_chroma ? 256 : get_black_plus_white(info);

        for (gint k = 0; inverts_by_mix && k < 4; k++)
            result.mix.m[c][k] = (k < 3 ? 0 : sum) - result.mix.m[c][k];
        result.curved |= curved << c;
        result.mixed |= (inverts_by_mix || (is_chroma ? changes_chroma(balance) : adjusts)) << c;
    }
    return result;
}

gdouble delcore_balance_apply_curve(const DelcoreBalance *balance, const DelcoreVideoInfo *info,
                                    gdouble value)
{
    const gdouble curved = 255 * pow(fmax(value, 0) / 255, 1 / balance->gamma);

    return balance->invert ? get_black_plus_white(info) - curved : curved;
}

void delcore_balance_get_tone(const DelcoreBalance *balance, const DelcoreVideoInfo *info,
                              ConvertTone *tone)
{
    const DelcoreAdjustment adjustment = delcore_balance_get_adjustment(balance, info);
    const gdouble *luma = adjustment.mix.m[0];
    /* Luma's table does its contrast too, and so rounds once. */
    const gboolean table_mixes = adjustment.curved && family_of(info) != DELCORE_FAMILY_RGB;

    *tone = (ConvertTone){.mixed = adjustment.mixed & ~table_mixes, .looked_up = adjustment.curved};
    /* A table or a matrix may follow, which would magnify what even factors lose. */
    for (gint c = 0; c < 3; c++)
        tone->mixes[c] = get_mix(&adjustment.mix, c, 1);
    for (gint i = 0; adjustment.curved && i < 256; i++)
        tone->table[i] = clamp_u8((gint32)lround(delcore_balance_apply_curve(
            balance, info, table_mixes ? fmin(luma[0] * i + luma[3], 255) : i)));
}
