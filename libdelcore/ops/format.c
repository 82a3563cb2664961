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
#define PLANE(plane, component) BYTES(plane, 1, 0, 0, component)
#define PLANAR_RGB(name, first, second, third) \
    {name, DELCORE_FAMILY_RGB, FALSE, 0, 0, BYTE, 3, \
     {PLANE(0, first), PLANE(1, second), PLANE(2, third)}}

#define WORDS(plane, step, x_shift, y_shift, ...) \
    {PACKING_WORDS, plane, step, x_shift, y_shift, 2, 0, {__VA_ARGS__}}
#define DEEP_LUMA WORDS(0, 2, 0, 0, Y)
#define DEEP_PLANAR(name, depth, x_shift, y_shift) \
    {name, DELCORE_FAMILY_YUV, FALSE, x_shift, y_shift, {SAMPLE_WORD_LE, depth, 0}, 3, \
     {DEEP_LUMA, WORDS(1, 2, x_shift, y_shift, U), WORDS(2, 2, x_shift, y_shift, V)}}
#define DEEP_SEMI_PLANAR(name, depth) \
    {name, DELCORE_FAMILY_YUV, FALSE, 1, 1, {SAMPLE_WORD_LE, depth, 16 - (depth)}, 2, \
     {DEEP_LUMA, WORDS(1, 4, 1, 1, U, V)}}
#define DEEP_GRAY(name, type) \
    {name, DELCORE_FAMILY_GRAY, FALSE, 0, 0, {type, 16, 0}, 1, {DEEP_LUMA}}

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
    [DELCORE_FORMAT_GBR] = PLANAR_RGB("GBR", G, B, R),
    [DELCORE_FORMAT_RGBP] = PLANAR_RGB("RGBP", R, G, B),
    [DELCORE_FORMAT_BGRP] = PLANAR_RGB("BGRP", B, G, R),
    [DELCORE_FORMAT_NV24] = {"NV24", DELCORE_FAMILY_YUV, FALSE, 0, 0, BYTE, 2,
                             {LUMA, BYTES(1, 2, 0, 0, U, V)}},
    [DELCORE_FORMAT_NV61] = SEMI_PLANAR("NV61", 0, V, U),
    [DELCORE_FORMAT_VYUY] = PACKED_422("VYUY", V, Y, U, Y),
    [DELCORE_FORMAT_VUYA] = PACKED("VUYA", YUV, TRUE, 4, V, U, Y, A),
    [DELCORE_FORMAT_A420] = {"A420", DELCORE_FAMILY_YUV, TRUE, 1, 1, BYTE, 4,
                             {LUMA, BYTES(1, 1, 1, 1, U), BYTES(2, 1, 1, 1, V), PLANE(3, A)}},
    [DELCORE_FORMAT_GBRA] = {"GBRA", DELCORE_FAMILY_RGB, TRUE, 0, 0, BYTE, 4,
                             {PLANE(0, G), PLANE(1, B), PLANE(2, R), PLANE(3, A)}},
    [DELCORE_FORMAT_P010_10LE] = DEEP_SEMI_PLANAR("P010_10LE", 10),
    [DELCORE_FORMAT_P016_LE] = DEEP_SEMI_PLANAR("P016_LE", 16),
    [DELCORE_FORMAT_I420_10LE] = DEEP_PLANAR("I420_10LE", 10, 1, 1),
    [DELCORE_FORMAT_I422_10LE] = DEEP_PLANAR("I422_10LE", 10, 1, 0),
    [DELCORE_FORMAT_Y444_10LE] = DEEP_PLANAR("Y444_10LE", 10, 0, 0),
    [DELCORE_FORMAT_I420_12LE] = DEEP_PLANAR("I420_12LE", 12, 1, 1),
    [DELCORE_FORMAT_I422_12LE] = DEEP_PLANAR("I422_12LE", 12, 1, 0),
    [DELCORE_FORMAT_Y444_12LE] = DEEP_PLANAR("Y444_12LE", 12, 0, 0),
    [DELCORE_FORMAT_Y210] = {"Y210", DELCORE_FAMILY_YUV, FALSE, 1, 0, {SAMPLE_WORD_LE, 10, 6}, 1,
                             {{PACKING_WORDS_422, 0, 8, 1, 0, 2, 0, {Y, U, Y, V}}}},
    [DELCORE_FORMAT_V210] = {"v210", DELCORE_FAMILY_YUV, FALSE, 1, 0, {SAMPLE_FIELD, 10, 0}, 1,
                             {{PACKING_V210, 0, 16, 1, 0, 2, 0, {U, Y, V, Y}}}},
    [DELCORE_FORMAT_GRAY16_LE] = DEEP_GRAY("GRAY16_LE", SAMPLE_WORD_LE),
    [DELCORE_FORMAT_GRAY16_BE] = DEEP_GRAY("GRAY16_BE", SAMPLE_WORD_BE),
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

guint delcore_format_count_frames(DelcoreFormat format)
{
    const DelcoreFormatInfo *info = delcore_format_get_info(format);

    return info && info->n_packings > DELCORE_MAX_PLANES ? 2 : 1;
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
    const gint32 group = is_m420 ? 2 : packing_count_samples(formats[info->format].packings, Y);

    return (DelcoreRect){0, 0, (info->width + group - 1) / group * group,
                         round_up(info->height, is_m420 ? 2 : 1)};
}

DelcoreLayout delcore_video_info_get_frame_layout(const DelcoreVideoInfo *info, guint frame)
{
    const DelcoreFormatInfo *format = &formats[info->format];
    const DelcoreRect area = delcore_video_info_get_stored_area(info);
    DelcoreLayout layout = {0};

    /* Where two packings share a plane, the later one reaches furthest. */
    for (gint32 i = 0; i < format->n_packings; i++) {
        const Packing *packing = &format->packings[i];
        const DelcoreRect samples = rect_subsample(area, packing->x_shift, packing->y_shift);
        const DelcoreRect window = packing_window(packing, packing_groups(packing, samples));
        const guint plane = packing->plane % DELCORE_MAX_PLANES;

        if (packing->plane / DELCORE_MAX_PLANES != frame)
            continue;
        layout.n_planes = plane + 1;
        layout.planes[plane].row_bytes = window.width;
        layout.planes[plane].rows = window.y + window.height;
    }
    return layout;
}

DelcoreLayout delcore_video_info_get_layout(const DelcoreVideoInfo *info)
{
    return delcore_video_info_get_frame_layout(info, 0);
}

gsize delcore_video_info_lay_out_frames(const DelcoreVideoInfo *info, guint8 *memory,
                                        DelcoreFrame *frames, guint n_frames)
{
    const guint count = delcore_format_count_frames(info->format);
    const gint32 stride_unit = info->format == DELCORE_FORMAT_V210 ? 128 : 4;
    gsize size = 0;

    for (guint i = 0; i < n_frames; i++)
        frames[i] = (DelcoreFrame){0};
    if (n_frames < count || !delcore_video_info_check(info, "picture", NULL))
        return 0;
    for (guint i = 0; i < count; i++) {
        const DelcoreLayout layout = delcore_video_info_get_frame_layout(info, i);
        const gsize start = size;

        size +=
            delcore_layout_place(&layout, stride_unit, memory ? memory + start : NULL, &frames[i]);
        for (guint plane = 0; plane < layout.n_planes; plane++)
            frames[i].planes[plane].offset += start;
    }
    return size;
}

gsize delcore_video_info_lay_out(const DelcoreVideoInfo *info, guint8 *memory, DelcoreFrame *frame)
{
    return delcore_video_info_lay_out_frames(info, memory, frame, 1);
}
