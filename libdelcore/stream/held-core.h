/* One DSP core, with the channels and memory that tiled jobs need. */
#pragma once

#include "libdelcore/stream/chains.h"

#include <delcore/job.h>

typedef struct {
    DelcoreDevice *device;
    DelcoreResource *resource;
    guint number;
    char *kernel_name; /* of the firmware in PRAM */

    DelcoreResource *channels;
    DelcoreBuffer *arena;
    DelcoreBuffer *peer_arena; /* the other core's, or its own */
    DelcoreBuffer *table;
    DelcoreBuffer *descriptors[DELCORE_MAX_PORTS];
    DelcoreBuffer *code[DELCORE_MAX_PORTS];

    DelcoreJob *job; /* from delcore_held_core_start to delcore_held_core_finish */
} DelcoreHeldCore;

/* Takes the lowest free core. Its memory comes later, so that a failure there is a frame's. */
DelcoreHeldCore *delcore_held_core_new(DelcoreDevice *device, GError **error);
void delcore_held_core_free(DelcoreHeldCore *core);

gboolean delcore_held_core_reserve_arena(DelcoreHeldCore *core, GError **error);

/* Starts a job on as many of @batch's tiles as one can take, and removes them from it. Fills in
 * what @event says of the core and its channels. */
gboolean delcore_held_core_start(DelcoreHeldCore *core, DelcoreBatch *batch, DelcoreEvent *event,
                                 GError **error);

/* Waits for the job. Either call leaves the core ready for another when it fails. */
gboolean delcore_held_core_finish(DelcoreHeldCore *core, guint timeout_ms, GError **error);
