/* From a sensor's Bayer mosaic to a colour picture, in one pass. */
#ifndef DELCORE_DEBAYER_H
#define DELCORE_DEBAYER_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** The colours of the first 2x2 group, in reading order. */
typedef enum {
    DELCORE_BAYER_BGGR,
    DELCORE_BAYER_GBRG,
    DELCORE_BAYER_GRBG,
    DELCORE_BAYER_RGGB,
} DelcoreBayerOrder;

/** How the two missing colours of a pixel are found. */
typedef enum {
    DELCORE_DEBAYER_BILINEAR,
    DELCORE_DEBAYER_MALVAR, /**< Malvar, He and Cutler's 5x5 filters: sharper, with less fringing */
} DelcoreDebayerMethod;

/** Applied in this order. Start from delcore_debayer_settings_init(). */
typedef struct {
    DelcoreBayerOrder order;
    /** In the sensor's own units, and under half of its range: 0 to 127 for 8 bits. It is taken
     * off, and the rest stretched to white. */
    gint32 black_level;
    gdouble gains[3];            /**< of red, green and blue: 0 to 8 */
    gboolean auto_white_balance; /**< also scales red and blue to the frame's mean green */
    DelcoreDebayerMethod method;
    /** A row for each of R, G and B. Factors lie strictly between -4 and 4, and a row's
     * magnitudes add up to less than 7.99. */
    gdouble matrix[3][3];
    gdouble gamma; /**< 0.01 to 10: R, G and B are raised to the power 1/gamma */
    gpointer reserved[8];
} DelcoreDebayerSettings;

/** Sets BGGR, bilinear interpolation, and nothing else. */
DELCORE_API void delcore_debayer_settings_init(DelcoreDebayerSettings *settings);

/**
 * Makes the operation. Its input is laid out as GRAY8 of @output's size. @output is full-range RGB
 * of 24 or 32 bits, I420, YV12, NV12, NV21 or M420. @settings may be NULL.
 */
DELCORE_API DelcoreOp *delcore_op_new_debayer(const DelcoreVideoInfo *output,
                                              const DelcoreDebayerSettings *settings,
                                              GError **error);

/**
 * The same for a mosaic of @depth bits, from 8 to 16. Above 8, the input is one plane with two
 * bytes for each sample, whose low bits hold it; a larger value counts as white. Such a mosaic is
 * developed in 16 bits, and narrowed after gamma.
 */
DELCORE_API DelcoreOp *delcore_op_new_deep_debayer(const DelcoreVideoInfo *output, guint depth,
                                                   gboolean big_endian,
                                                   const DelcoreDebayerSettings *settings,
                                                   GError **error);

G_END_DECLS

#endif
