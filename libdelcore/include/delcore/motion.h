/* Finding what moves in front of a fixed camera. */
#ifndef DELCORE_MOTION_H
#define DELCORE_MOTION_H

#include <delcore/polygon.h>
#include <delcore/video.h>

G_BEGIN_DECLS

/** Start from delcore_motion_settings_init(). */
typedef struct {
    /** 0 to 1. A cell of 8x8 pixels moves if its brightness is off by 50 levels at 0, 10 at 0.5
     * and 2 at 1, and by more than its noise explains. */
    gdouble sensitivity;
    guint minimum_area;  /**< of a region's moving cells, in pixels */
    guint settle_frames; /**< after which what has stopped is background: 1 to 65535 */
    gboolean draw_boxes; /**< on the output, if there is one */
    guint32 box_color;   /**< 0xAARRGGBB; it replaces the picture's, alpha included */
    gpointer reserved[8];
} DelcoreMotionSettings;

/** Sets a sensitivity of 0.5, 256 pixels, 20 frames, and no boxes, which would be green. */
DELCORE_API void delcore_motion_settings_init(DelcoreMotionSettings *settings);

/**
 * Makes the operation, whose input is @info: any format but RGB16. Run it with a NULL output, or
 * with another frame to get a copy of the input, with boxes if they are asked for. @settings may be
 * NULL.
 */
DELCORE_API DelcoreOp *delcore_op_new_motion(const DelcoreVideoInfo *info,
                                             const DelcoreMotionSettings *settings, GError **error);

/** Changes the settings of @op, from delcore_op_new_motion(). It keeps its background. */
DELCORE_API gboolean delcore_motion_set(DelcoreOp *op, const DelcoreMotionSettings *settings,
                                        GError **error);

/** The first name of delcore_motion_set(). */
DELCORE_API gboolean delcore_motion_configure(DelcoreOp *op, const DelcoreMotionSettings *settings,
                                              GError **error);

/**
 * Has @op find motion only in @zones, or with none of them everywhere. It pays no heed to any cell
 * that one of the @ignored polygons touches. It keeps its background.
 */
DELCORE_API gboolean delcore_motion_set_zones(DelcoreOp *op, const DelcorePolygon *zones,
                                              guint n_zones, const DelcorePolygon *ignored,
                                              guint n_ignored, GError **error);

/** Returns the boxes around what moved in the last frame, in any zone, valid until @op is next
 * used. They do not overlap, and are merged until there are at most 64. */
DELCORE_API const DelcoreRect *delcore_motion_get_regions(const DelcoreOp *op, guint *n_regions);

/** The same for the zone of that index. Without zones, the whole picture is zone 0. */
DELCORE_API const DelcoreRect *delcore_motion_get_zone_regions(const DelcoreOp *op, guint zone,
                                                               guint *n_regions);

/** Returns whether the last frame was so unlike the background that it has taken its place: the
 * light has been switched, or the camera covered or turned. Such a frame has no regions. */
DELCORE_API gboolean delcore_motion_is_new_scene(const DelcoreOp *op);

G_END_DECLS

#endif
