/* Lens correction, perspective and zoom. */
#ifndef DELCORE_WARP_H
#define DELCORE_WARP_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** Lens models, as OpenCV's. */
typedef enum {
    DELCORE_LENS_PINHOLE, /**< k1, k2, p1, p2, k3, k4, k5, k6 */
    DELCORE_LENS_FISHEYE, /**< k1, k2, k3, k4 */
} DelcoreLensModel;

/** Focal lengths and principal point, in pixels. The first pixel's centre is at 0, 0. */
typedef struct {
    gdouble fx, fy, cx, cy;
} DelcoreCamera;

/**
 * The lens is undone, the picture is seen through the output camera, and then come the perspective
 * and the zoom. Start from delcore_warp_settings_init().
 */
typedef struct {
    DelcoreCamera camera;
    DelcoreLensModel model;
    gdouble distortion[8];
    DelcoreCamera output_camera;
    gdouble perspective[9]; /**< row by row; takes a pixel to its new place */
    gdouble zoom;           /**< about the output camera's principal point */
    gpointer reserved[8];
} DelcoreWarpSettings;

/** Sets what changes nothing. Both cameras are centred, with the width as focal length. */
DELCORE_API void delcore_warp_settings_init(DelcoreWarpSettings *settings,
                                            const DelcoreVideoInfo *info);

/** Returns whether @settings are valid and leave every pixel where it is. */
DELCORE_API gboolean delcore_warp_is_neutral(const DelcoreWarpSettings *settings);

/** Makes the operation. @info describes its one input and its output; not RGB, BGR or RGB16. */
DELCORE_API DelcoreOp *delcore_op_new_warp(const DelcoreVideoInfo *info,
                                           const DelcoreWarpSettings *settings, GError **error);

/** Gives a warp other settings, and keeps its device memory. A failure changes nothing. */
DELCORE_API gboolean delcore_warp_set(DelcoreOp *op, const DelcoreWarpSettings *settings,
                                      GError **error);

/** The first name of delcore_warp_set(). */
DELCORE_API gboolean delcore_op_set_warp(DelcoreOp *op, const DelcoreWarpSettings *settings,
                                         GError **error);

/** The most distortion coefficients. */
#define DELCORE_MAX_DISTORTION 14

/**
 * The same, with @count coefficients in place of those in @settings. A pinhole takes up to
 * DELCORE_MAX_DISTORTION, as OpenCV orders them: after the eight, s1 to s4 of the thin prism, and
 * the sensor's tilt about x and y in radians. A fisheye takes up to four.
 */
DELCORE_API gboolean delcore_warp_set_with_distortion(DelcoreOp *op,
                                                      const DelcoreWarpSettings *settings,
                                                      const gdouble *distortion, guint count,
                                                      GError **error);

/** Returns a box around all of the output that @region of the input reaches, which may be none. */
DELCORE_API DelcoreRect delcore_warp_map_region(const DelcoreOp *op, DelcoreRect region);

G_END_DECLS

#endif
