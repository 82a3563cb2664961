/* Crop, balance, scale, rotate and convert, in one pass. */
#ifndef DELCORE_CONVERT_H
#define DELCORE_CONVERT_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** Scaling filters, as videoscale's. */
typedef enum {
    DELCORE_METHOD_NEAREST,
    DELCORE_METHOD_BILINEAR, /**< two taps at any ratio */
    DELCORE_METHOD_4_TAP,
    DELCORE_METHOD_LANCZOS,
    DELCORE_METHOD_BILINEAR2, /**< takes more taps when it downscales */
    DELCORE_METHOD_SINC,      /**< as 4_TAP, and widens too, as all that follow do */
    DELCORE_METHOD_HERMITE,
    DELCORE_METHOD_SPLINE, /**< the cubic B-spline, which softens */
    DELCORE_METHOD_CATROM,
    DELCORE_METHOD_MITCHELL,
} DelcoreMethod;

/** How chroma gets from one grid to another when the picture is not scaled. */
typedef enum {
    DELCORE_CHROMA_NEAREST, /**< repeats samples, or averages pairs */
    DELCORE_CHROMA_LINEAR,  /**< honours their siting */
} DelcoreChromaResampler;

/** Rotations and flips, as GstVideoOrientationMethod. */
typedef enum {
    DELCORE_DIRECTION_IDENTITY,
    DELCORE_DIRECTION_90R,
    DELCORE_DIRECTION_180,
    DELCORE_DIRECTION_90L,
    DELCORE_DIRECTION_HORIZONTAL,
    DELCORE_DIRECTION_VERTICAL,
    DELCORE_DIRECTION_UL_LR,
    DELCORE_DIRECTION_UR_LL,
} DelcoreDirection;

/** Colour adjustments, applied in this order. The first four are videobalance's. */
typedef struct {
    gdouble contrast;   /**< 0 to 2; 1 is neutral */
    gdouble brightness; /**< -1 to 1 */
    gdouble hue;        /**< -1 to 1, in half turns */
    gdouble saturation; /**< 0 to 2; 1 is neutral */
    gdouble gamma;      /**< 0.01 to 10; 1 is neutral. On luma, or on each of R, G and B */
    gboolean invert;
} DelcoreBalance;

/** Start from delcore_convert_settings_init(). */
typedef struct {
    gint32 left, right, top, bottom; /**< cut off the input first */
    DelcoreDirection direction;
    DelcoreMethod method;
    DelcoreChromaResampler chroma_resampler;
    DelcoreRect picture;  /**< where in the output the picture goes; empty for all of it */
    guint32 border_color; /**< of the rest, as 0xAARRGGBB */
    DelcoreBalance balance;
    gpointer reserved[8];
} DelcoreConvertSettings;

/** Further settings, which may grow at their end. Start from DELCORE_CONVERT_EXTRAS_INIT. */
typedef struct {
    gsize size;   /**< of this structure */
    guint8 alpha; /**< what a picture without alpha gets in a format that has it */
    /** Levels: the input's values, at its own depth, that are stretched to black and white before
     * all else. They apply to luma, or to each of R, G and B. Both are 0 for none. */
    guint32 black, white;
    /** Each frame's rows belong to two fields in turn, as do those of 4:2:0 chroma. The fields are
     * scaled, and their chroma resampled, apart; the output's strides must hold its rows rounded up
     * to 4 bytes. A direction that exchanges rows and columns ignores this. */
    gboolean interlaced;
} DelcoreConvertExtras;

/** Opaque, and without levels. */
#define DELCORE_CONVERT_EXTRAS_INIT                                                                \
    {                                                                                              \
        .size = sizeof(DelcoreConvertExtras), .alpha = 255                                         \
    }

/** Sets bilinear scaling, linear chroma, black borders, and nothing else. */
DELCORE_API void delcore_convert_settings_init(DelcoreConvertSettings *settings);

/** Returns whether @direction exchanges width and height. */
DELCORE_API gboolean delcore_direction_is_transposed(DelcoreDirection direction);

/** Returns whether @balance leaves every colour as it is. */
DELCORE_API gboolean delcore_balance_is_neutral(const DelcoreBalance *balance);

/** Returns where @region of the input ends up in the output; empty if it is cut off. */
DELCORE_API DelcoreRect delcore_convert_map_region(const DelcoreVideoInfo *input,
                                                   const DelcoreVideoInfo *output,
                                                   const DelcoreConvertSettings *settings,
                                                   DelcoreRect region);

/** Makes the operation, which takes one picture. @settings may be NULL. */
DELCORE_API DelcoreOp *delcore_op_new_convert(const DelcoreVideoInfo *input,
                                              const DelcoreVideoInfo *output,
                                              const DelcoreConvertSettings *settings,
                                              GError **error);

/** The same with @extras, which may be NULL. */
DELCORE_API DelcoreOp *delcore_op_new_convert_full(const DelcoreVideoInfo *input,
                                                   const DelcoreVideoInfo *output,
                                                   const DelcoreConvertSettings *settings,
                                                   const DelcoreConvertExtras *extras,
                                                   GError **error);

G_END_DECLS

#endif
