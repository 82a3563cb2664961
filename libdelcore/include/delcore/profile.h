/* What a job's profile tags add up to. */
#ifndef DELCORE_PROFILE_H
#define DELCORE_PROFILE_H

#include <glib.h>

G_BEGIN_DECLS

/**
 * The stretches between pairs of one tag on one core. On the emulator a tick is a nanosecond of
 * the host's time, which says nothing about DSP cycles.
 */
typedef struct {
    guint core;
    guint32 tag;
    guint32 calls;
    guint32 min_ticks;
    guint32 max_ticks;
    guint32 mean_ticks;
} DelcoreProfileEntry;

G_END_DECLS

#endif
