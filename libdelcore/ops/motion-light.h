/* Telling changes of light, and of the whole scene, from things that move. */
#pragma once

#include "libdelcore/ops/motion-watch.h"

/* One frame's cells, and the models that it is compared with. */
typedef struct {
    const MotionWatch *watch;
    Plane brightness, models;
    gint32 threshold;
    gint32 shift; /* of the light, once that has been judged */
} MotionSight;

typedef struct {
    gint32 shift, gain;    /* as in MotionCompare */
    gboolean has_stepped;  /* most of the picture is at least a little brighter, or darker */
    gboolean is_restless;  /* more has changed than a few walkers would change */
    gboolean is_new_scene; /* most of the picture has changed */
    guint n_live;          /* watched cells that are not under a mask or a letterbox */
} MotionLight;

/* From the watch's samples alone. */
MotionLight delcore_motion_judge_light(const MotionSight *sight);

/* Whether these moving cells, which hang together, have no outline: light fades out, and a thing
 * ends. */
gboolean delcore_motion_is_glow(const MotionSight *sight, const MotionCell *cells, guint count);

/* Whether these moving cells, which are all of them, lie all over the picture's @n_live cells. */
gboolean delcore_motion_is_widespread(const MotionWatch *watch, const MotionCell *cells,
                                      guint count, guint n_live);

/* Whether most of their outline runs where the background has edges: its surfaces have changed, and
 * nothing has come in front of them. */
gboolean delcore_motion_keeps_outlines(const MotionSight *sight, const MotionCell *cells,
                                       guint count);
