/*
 * Neighbourhood filters. Each takes one input and makes a picture like it, in any format. Every
 * component is filtered on its own grid, with the picture's edges replicated.
 */
#ifndef DELCORE_FILTER_H
#define DELCORE_FILTER_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** The widest Gaussian, in pixels. */
#define DELCORE_BLUR_MAX_SIGMA 20

/** The longest side of a convolution's kernel. */
#define DELCORE_CONVOLVE_MAX_SIDE 7

/** The largest size of a kernel's number once it is divided. */
#define DELCORE_CONVOLVE_MAX_WEIGHT 1024

/** Start from delcore_blur_settings_init(). */
typedef struct {
    gdouble sigma; /**< in pixels; a negative one sharpens, as gaussianblur's does */
    gpointer reserved[4];
} DelcoreBlurSettings;

/** The samples that a median is taken of. */
typedef enum {
    DELCORE_MEDIAN_5 = 5,   /**< a cross */
    DELCORE_MEDIAN_9 = 9,   /**< 3x3 */
    DELCORE_MEDIAN_25 = 25, /**< 5x5 */
} DelcoreMedianSize;

/** Start from delcore_median_settings_init(). */
typedef struct {
    DelcoreMedianSize size;
    gboolean luma_only; /**< keeps the chroma of YUV */
    gpointer reserved[4];
} DelcoreMedianSettings;

/** Start from delcore_edge_settings_init(). */
typedef struct {
    guint threshold; /**< 1 to 255: magnitudes from here on are white, the rest black; 0: none */
    gpointer reserved[4];
} DelcoreEdgeSettings;

/** Start from delcore_convolve_settings_init(). */
typedef struct {
    gint32 width, height; /**< of the kernel; odd */
    /** Row after row, as it lies on the picture: it is not mirrored. */
    gdouble kernel[DELCORE_CONVOLVE_MAX_SIDE * DELCORE_CONVOLVE_MAX_SIDE];
    gdouble divisor; /**< 0: the kernel's sum, or 1 if that is 0 */
    gdouble bias;    /**< -255 to 255, white being 255; added to luma, or to each of R, G and B */
    gpointer reserved[4];
} DelcoreConvolveSettings;

/** Sets a sigma of 1.2. */
DELCORE_API void delcore_blur_settings_init(DelcoreBlurSettings *settings);

/** Sets the cross of five, on luma only. */
DELCORE_API void delcore_median_settings_init(DelcoreMedianSettings *settings);

/** Sets no threshold. */
DELCORE_API void delcore_edge_settings_init(DelcoreEdgeSettings *settings);

/** Sets the 1x1 kernel that changes nothing. */
DELCORE_API void delcore_convolve_settings_init(DelcoreConvolveSettings *settings);

/** Returns whether @settings are valid and leave every picture as it is. */
DELCORE_API gboolean delcore_convolve_is_neutral(const DelcoreConvolveSettings *settings);

/** Makes a Gaussian blur of every component, alpha too. */
DELCORE_API DelcoreOp *delcore_op_new_blur(const DelcoreVideoInfo *info,
                                           const DelcoreBlurSettings *settings, GError **error);

/** Makes a median filter, which keeps alpha. */
DELCORE_API DelcoreOp *delcore_op_new_median(const DelcoreVideoInfo *info,
                                             const DelcoreMedianSettings *settings, GError **error);

/** Makes the Sobel magnitude of luma, in grey, or of each of R, G and B. It keeps alpha. */
DELCORE_API DelcoreOp *delcore_op_new_edge(const DelcoreVideoInfo *info,
                                           const DelcoreEdgeSettings *settings, GError **error);

/** Makes a convolution, of luma above black and of chroma about grey. It keeps alpha. */
DELCORE_API DelcoreOp *delcore_op_new_convolve(const DelcoreVideoInfo *info,
                                               const DelcoreConvolveSettings *settings,
                                               GError **error);

G_END_DECLS

#endif
