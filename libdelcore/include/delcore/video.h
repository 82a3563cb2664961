/* Descriptions of pictures. */
#ifndef DELCORE_VIDEO_H
#define DELCORE_VIDEO_H

#include <delcore/stream.h>

G_BEGIN_DECLS

/** The longest side of a picture. */
#define DELCORE_MAX_SIZE 8192
/** The most DelcoreFrames that one picture takes. */
#define DELCORE_MAX_PICTURE_FRAMES 2

/** Pixel formats, with GStreamer's names and order of planes. */
typedef enum {
    DELCORE_FORMAT_I420,
    DELCORE_FORMAT_YV12,
    DELCORE_FORMAT_NV12,
    DELCORE_FORMAT_NV21,
    DELCORE_FORMAT_NV16,
    DELCORE_FORMAT_Y42B,
    DELCORE_FORMAT_Y444,
    DELCORE_FORMAT_YUY2,
    DELCORE_FORMAT_UYVY,
    DELCORE_FORMAT_YVYU,
    DELCORE_FORMAT_AYUV,
    DELCORE_FORMAT_GRAY8,
    DELCORE_FORMAT_RGB,
    DELCORE_FORMAT_BGR,
    DELCORE_FORMAT_RGBX,
    DELCORE_FORMAT_BGRX,
    DELCORE_FORMAT_XRGB,
    DELCORE_FORMAT_XBGR,
    DELCORE_FORMAT_RGBA,
    DELCORE_FORMAT_BGRA,
    DELCORE_FORMAT_ARGB,
    DELCORE_FORMAT_ABGR,
    DELCORE_FORMAT_RGB16,
    /** One plane: two rows of Y, then one of Cb and Cr in turn. Odd sides are rounded up. */
    DELCORE_FORMAT_M420,
    /* Only conversions take the rest. */
    DELCORE_FORMAT_GBR,
    DELCORE_FORMAT_RGBP,
    DELCORE_FORMAT_BGRP,
    DELCORE_FORMAT_NV24,
    DELCORE_FORMAT_NV61,
    DELCORE_FORMAT_VYUY,
    DELCORE_FORMAT_VUYA,
    DELCORE_FORMAT_A420, /**< four planes: see delcore_format_count_frames() */
    DELCORE_FORMAT_GBRA, /**< likewise */
    DELCORE_FORMAT_P010_10LE,
    DELCORE_FORMAT_P016_LE,
    DELCORE_FORMAT_I420_10LE,
    DELCORE_FORMAT_I422_10LE,
    DELCORE_FORMAT_Y444_10LE,
    DELCORE_FORMAT_I420_12LE,
    DELCORE_FORMAT_I422_12LE,
    DELCORE_FORMAT_Y444_12LE,
    DELCORE_FORMAT_Y210,
    DELCORE_FORMAT_V210,
    DELCORE_FORMAT_GRAY16_LE,
    DELCORE_FORMAT_GRAY16_BE,
} DelcoreFormat;

/** Groups of operations that take the same formats. */
typedef enum {
    DELCORE_USE_CONVERT, /**< in and out: every format */
    DELCORE_USE_FILTER,  /**< blur, median, edge and convolve */
    DELCORE_USE_BLEND,   /**< compose and overlay */
    DELCORE_USE_BYTES,   /**< denoise, motion and users' kernels: each sample is a byte */
    DELCORE_USE_WARP,
} DelcoreFormatUse;

/** How YUV derives from RGB. */
typedef enum {
    DELCORE_MATRIX_BT601,
    DELCORE_MATRIX_BT709,
    DELCORE_MATRIX_BT2020,
    DELCORE_MATRIX_FCC,
    DELCORE_MATRIX_SMPTE240M,
} DelcoreMatrix;

/** The values of black and white. */
typedef enum {
    DELCORE_RANGE_DEFAULT, /**< limited for YUV, full for RGB and grey */
    DELCORE_RANGE_LIMITED, /**< 16 and 235, times 4 at 10 bits and so on */
    DELCORE_RANGE_FULL,    /**< 0 and the largest value */
} DelcoreRange;

/** A picture's format, size and colour. The members after the size may be left zero. */
typedef struct {
    DelcoreFormat format;
    gint32 width, height;
    DelcoreMatrix matrix;
    DelcoreRange range;
    gboolean cosited_x; /**< chroma lies on the first of its two columns, not between them */
    gboolean cosited_y;
} DelcoreVideoInfo;

/** Returns GStreamer's name for @format, or NULL if there is no such format. */
DELCORE_API const char *delcore_format_get_name(DelcoreFormat format);

/** Looks a format up by its name. */
DELCORE_API gboolean delcore_format_from_name(const char *name, DelcoreFormat *format);

/** Returns the bits of @format's deepest component, or 0 if there is no such format. */
DELCORE_API guint delcore_format_get_depth(DelcoreFormat format);

/**
 * Returns how many DelcoreFrames a picture takes. That is 1, but a fourth plane is the first of a
 * second frame, which follows the first among an operation's inputs or outputs.
 */
DELCORE_API guint delcore_format_count_frames(DelcoreFormat format);

/** Returns whether the operations of @use take @format. */
DELCORE_API gboolean delcore_format_suits(DelcoreFormat format, DelcoreFormatUse use);

/**
 * Lays @frame's planes out one after another, with strides rounded up to 4 bytes, and returns the
 * bytes that they take, or 0 if @info is not valid. Then set the frame's buffer, or pass the plain
 * @memory that holds it.
 */
DELCORE_API gsize delcore_video_info_lay_out(const DelcoreVideoInfo *info, guint8 *memory,
                                             DelcoreFrame *frame);

/**
 * The same for any format, with @n_frames frames that share the memory. It returns 0 if they are
 * too few, as the function above does for a format with four planes. v210's rows are rounded up to
 * 128 bytes.
 */
DELCORE_API gsize delcore_video_info_lay_out_frames(const DelcoreVideoInfo *info, guint8 *memory,
                                                    DelcoreFrame *frames, guint n_frames);

G_END_DECLS

#endif
