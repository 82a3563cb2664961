/* From a picture to a neural network's input, in one pass. */
#ifndef DELCORE_TENSOR_H
#define DELCORE_TENSOR_H

#include <delcore/convert.h>

G_BEGIN_DECLS

/** The type of a value, in the processor's byte order. */
typedef enum {
    DELCORE_TENSOR_FLOAT32,
    DELCORE_TENSOR_FLOAT16,
    DELCORE_TENSOR_UINT8, /**< rounded to the nearest, with ties to even, and saturated */
    DELCORE_TENSOR_INT8,  /**< likewise */
} DelcoreTensorType;

/** The order of the values, outermost first. */
typedef enum {
    DELCORE_TENSOR_NCHW, /**< a plane for each channel */
    DELCORE_TENSOR_NHWC, /**< a pixel's channels lie together */
} DelcoreTensorLayout;

/** The channels, in their order. Each has pixels from 0 to 255. */
typedef enum {
    DELCORE_TENSOR_RGB,
    DELCORE_TENSOR_BGR,
    DELCORE_TENSOR_GRAY, /**< the input's luma; of RGB, by BT.601 */
} DelcoreTensorChannels;

/** What becomes of a picture whose aspect is not the tensor's. */
typedef enum {
    DELCORE_FIT_LETTERBOX, /**< all of it is centred, and the rest is padding */
    DELCORE_FIT_STRETCH,
    DELCORE_FIT_CROP, /**< its middle fills the tensor */
} DelcoreFit;

/** The rows of the input that are read. A network should see one moment, so take one field of an
 * interlaced frame. It is scaled from its true place, and the placement is the whole frame's. */
typedef enum {
    DELCORE_TENSOR_ALL_ROWS,
    DELCORE_TENSOR_TOP_FIELD,
    DELCORE_TENSOR_BOTTOM_FIELD,
} DelcoreTensorRows;

/** Start from delcore_tensor_settings_init(). */
typedef struct {
    gint32 width, height;
    DelcoreTensorType type;
    DelcoreTensorLayout layout;
    DelcoreTensorChannels channels;
    DelcoreMethod method;
    gdouble mean[3], scale[3]; /**< for each channel, value = (pixel - mean) * scale */
    DelcoreFit fit;
    guint32 pad_color;    /**< as 0xRRGGBB; it goes through mean and scale as pixels do */
    DelcoreRect region;   /**< the part of the input to take; empty for all of it */
    gdouble pixel_aspect; /**< of the input: a pixel's width over its height */
    DelcoreTensorRows rows;
    gpointer reserved[8];
} DelcoreTensorSettings;

/** The pixels in @source of the input are scaled to @picture of the tensor. */
typedef struct {
    DelcoreRect source, picture;
} DelcoreTensorPlacement;

/** Sets that size, float32, NCHW, RGB, mean 0, scale 1, bilinear scaling and a black letterbox. */
DELCORE_API void delcore_tensor_settings_init(DelcoreTensorSettings *settings, gint32 width,
                                              gint32 height);

/** Returns the tensor's size in bytes, or 0 if its shape or type is not valid. */
DELCORE_API gsize delcore_tensor_get_size(const DelcoreTensorSettings *settings);

/** Finds where the picture lies in the tensor, so that a network's boxes can be mapped back. */
DELCORE_API gboolean delcore_tensor_find_placement(const DelcoreVideoInfo *input,
                                                   const DelcoreTensorSettings *settings,
                                                   DelcoreTensorPlacement *placement,
                                                   GError **error);

/**
 * Makes the operation, which takes one picture. The tensor is packed, in the first plane of the
 * output frame: that starts on a multiple of a value's size, and its stride is not used.
 */
DELCORE_API DelcoreOp *delcore_op_new_tensor(const DelcoreVideoInfo *input,
                                             const DelcoreTensorSettings *settings, GError **error);

G_END_DECLS

#endif
