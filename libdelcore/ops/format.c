#include "libdelcore/ops/format.h"

#include <delcore/error.h>

enum {
    Y,
    U,
    V,
    A,
    R = Y,
    G = U,
    B = V
};

/* clang-format off */
#define BYTE {SAMPLE_BYTE, 8, 0}
#define BYTES(plane, step, x_shift, y_shift, ...) \
    {PACKING_BYTES, plane, step, x_shift, y_shift, 2, 0, {__VA_ARGS__}}
#define LUMA BYTES(0, 1, 0, 0, Y)
#define PLANAR(name, x_shift, y_shift, second, third) \
    {name, DELCORE_FAMILY_YUV, FALSE, x_shift, y_shift, BYTE, 3, \
     {LUMA, BYTES(1, 1, x_shift, y_shift, second), BYTES(2, 1, x_shift, y_shift, third)}}
#define SEMI_PLANAR(name, y_shift, ...) \
    {name, DELCORE_FAMILY_YUV, FALSE, 1, y_shift, BYTE, 2, \
     {LUMA, BYTES(1, 2, 1, y_shift, __VA_ARGS__)}}
#define PACKED_422(name, ...) \
    {name, DELCORE_FAMILY_YUV, FALSE, 1, 0, BYTE, 1, \
     {{PACKING_422, 0, 4, 1, 0, 2, 0, {__VA_ARGS__}}}}
#define PACKED(name, family, has_alpha, step, ...) \
    {name, DELCORE_FAMILY_##family, has_alpha, 0, 0, BYTE, 1, \
     {BYTES(0, step, 0, 0, __VA_ARGS__)}}

static const DelcoreFormatInfo formats[] = {
    [DELCORE_FORMAT_I420] = PLANAR("I420", 1, 1, U, V),
    [DELCORE_FORMAT_YV12] = PLANAR("YV12", 1, 1, V, U),
    [DELCORE_FORMAT_NV12] = SEMI_PLANAR("NV12", 1, U, V),
    [DELCORE_FORMAT_NV21] = SEMI_PLANAR("NV21", 1, V, U),
    [DELCORE_FORMAT_NV16] = SEMI_PLANAR("NV16", 0, U, V),
    [DELCORE_FORMAT_Y42B] = PLANAR("Y42B", 1, 0, U, V),
    [DELCORE_FORMAT_Y444] = PLANAR("Y444", 0, 0, U, V),
    [DELCORE_FORMAT_YUY2] = PACKED_422("YUY2", Y, U, Y, V),
    [DELCORE_FORMAT_UYVY] = PACKED_422("UYVY", U, Y, V, Y),
    [DELCORE_FORMAT_YVYU] = PACKED_422("YVYU", Y, V, Y, U),
    [DELCORE_FORMAT_AYUV] = PACKED("AYUV", YUV, TRUE, 4, A, Y, U, V),
    [DELCORE_FORMAT_GRAY8] = PACKED("GRAY8", GRAY, FALSE, 1, Y),
    [DELCORE_FORMAT_RGB] = PACKED("RGB", RGB, FALSE, 3, R, G, B),
    [DELCORE_FORMAT_BGR] = PACKED("BGR", RGB, FALSE, 3, B, G, R),
    [DELCORE_FORMAT_RGBX] = PACKED("RGBx", RGB, FALSE, 4, R, G, B, A),
    [DELCORE_FORMAT_BGRX] = PACKED("BGRx", RGB, FALSE, 4, B, G, R, A),
    [DELCORE_FORMAT_XRGB] = PACKED("xRGB", RGB, FALSE, 4, A, R, G, B),
    [DELCORE_FORMAT_XBGR] = PACKED("xBGR", RGB, FALSE, 4, A, B, G, R),
    [DELCORE_FORMAT_RGBA] = PACKED("RGBA", RGB, TRUE, 4, R, G, B, A),
    [DELCORE_FORMAT_BGRA] = PACKED("BGRA", RGB, TRUE, 4, B, G, R, A),
    [DELCORE_FORMAT_ARGB] = PACKED("ARGB", RGB, TRUE, 4, A, R, G, B),
    [DELCORE_FORMAT_ABGR] = PACKED("ABGR", RGB, TRUE, 4, A, B, G, R),
    [DELCORE_FORMAT_RGB16] = {"RGB16", DELCORE_FAMILY_RGB, FALSE, 0, 0, {SAMPLE_FIELD, 6, 0}, 1,
                              {{PACKING_RGB16, 0, 2, 0, 0, 2, 0, {R, G, B, COMPONENT_NONE}}}},
    [DELCORE_FORMAT_M420] = {"M420", DELCORE_FAMILY_YUV, FALSE, 1, 1, BYTE, 2,
                             {{PACKING_BYTES, 0, 1, 0, 0, 3, 0, {Y}},
                              {PACKING_BYTES, 0, 2, 1, 1, 6, 2, {U, V}}}},
};
/* clang-format on */

const DelcoreFormatInfo *delcore_format_get_info(DelcoreFormat format)
{
    return (gsize)format < G_N_ELEMENTS(formats) ? &formats[format] : NULL;
}

const char *delcore_format_get_name(DelcoreFormat format)
{
    const DelcoreFormatInfo *info = delcore_format_get_info(format);

    return info ? info->name : NULL;
}

gboolean delcore_format_from_name(const char *name, DelcoreFormat *format)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strcmp0(name, formats[i].name) == 0) {
            *format = (DelcoreFormat)i;
            return TRUE;
        }
    }
    return FALSE;
}

guint delcore_format_get_depth(DelcoreFormat format)
{
    const DelcoreFormatInfo *info = delcore_format_get_info(format);

    return info ? info->sample.depth : 0;
}

gboolean delcore_format_suits(DelcoreFormat format, DelcoreFormatUse use)
{
    const DelcoreFormatInfo *info = delcore_format_get_info(format);

    /* The formats after M420 are only converted. */
    if (!info || (format > DELCORE_FORMAT_M420 && use != DELCORE_USE_CONVERT))
        return FALSE;
    switch (use) {
    case DELCORE_USE_CONVERT:
    case DELCORE_USE_FILTER:
    case DELCORE_USE_BLEND:
        return TRUE;
    case DELCORE_USE_BYTES:
        return info->sample.type == SAMPLE_BYTE;
    case DELCORE_USE_WARP:
        return info->family != DELCORE_FAMILY_RGB || info->packings[0].step == 4;
    }
    return FALSE;
}

gboolean delcore_video_info_check(const DelcoreVideoInfo *info, const char *role, GError **error)
{
    if (!delcore_format_get_info(info->format) || info->matrix > DELCORE_MATRIX_SMPTE240M ||
        info->range > DELCORE_RANGE_FULL) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the %s has an unknown format, matrix or range", role);
        return FALSE;
    }
    if (MIN(info->width, info->height) < 1 || MAX(info->width, info->height) > DELCORE_MAX_SIZE) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the %s is %dx%d; each side must be from 1 to %d", role, info->width,
                    info->height, DELCORE_MAX_SIZE);
        return FALSE;
    }
    return TRUE;
}

gboolean delcore_video_info_check_use(const DelcoreVideoInfo *info, DelcoreFormatUse use,
                                      const char *role, GError **error)
{
    if (!delcore_video_info_check(info, role, error))
        return FALSE;
    if (delcore_format_suits(info->format, use))
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "the %s is %s, which this operation does not take; convert it first", role,
                formats[info->format].name);
    return FALSE;
}

gboolean delcore_video_info_is_limited(const DelcoreVideoInfo *info)
{
    if (info->range == DELCORE_RANGE_DEFAULT)
        return formats[info->format].family == DELCORE_FAMILY_YUV;
    return info->range == DELCORE_RANGE_LIMITED;
}

DelcoreRect delcore_video_info_clip(const DelcoreVideoInfo *info, DelcoreRect place)
{
    const DelcoreRect clipped =
        rect_from_edges(CLAMP(place.x, 0, info->width), CLAMP(place.y, 0, info->height),
                        (gint32)CLAMP((gint64)place.x + place.width, 0, info->width),
                        (gint32)CLAMP((gint64)place.y + place.height, 0, info->height));

    return rect_is_empty(clipped) ? (DelcoreRect){0} : clipped;
}

DelcoreRect delcore_video_info_get_stored_area(const DelcoreVideoInfo *info)
{
    const gboolean is_m420 = info->format == DELCORE_FORMAT_M420;
    const gboolean is_422 = formats[info->format].packings[0].kind == PACKING_422;

    return (DelcoreRect){0, 0, round_up(info->width, is_m420 || is_422 ? 2 : 1),
                         round_up(info->height, is_m420 ? 2 : 1)};
}

DelcoreLayout delcore_video_info_get_layout(const DelcoreVideoInfo *info)
{
    const DelcoreFormatInfo *format = &formats[info->format];
    const DelcoreRect area = delcore_video_info_get_stored_area(info);
    DelcoreLayout layout = {0};

    /* Where two packings share a plane, the later one reaches furthest. */
    for (gint32 i = 0; i < format->n_packings; i++) {
        const Packing *packing = &format->packings[i];
        const DelcoreRect window =
            packing_window(packing, rect_subsample(area, packing->x_shift, packing->y_shift));

        layout.n_planes = packing->plane + 1;
        layout.planes[packing->plane].row_bytes = window.width;
        layout.planes[packing->plane].rows = window.y + window.height;
    }
    return layout;
}

gsize delcore_video_info_lay_out(const DelcoreVideoInfo *info, guint8 *memory, DelcoreFrame *frame)
{
    *frame = (DelcoreFrame){0};
    if (!delcore_video_info_check(info, "picture", NULL))
        return 0;

    const DelcoreLayout layout = delcore_video_info_get_layout(info);

    return delcore_layout_place(&layout, 4, memory, frame);
}
