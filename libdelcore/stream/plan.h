/* The planner: cuts a pass into tiles that fit a core's arena, or a CPU's cache. */
#pragma once

#include "libdelcore/stream/pass.h"

#define DELCORE_ARENA_SIZE (31 * 4096)
#define DELCORE_ARENA_ALIGNMENT 64
/* SDMA counts rows, and a row's bursts of 64 bytes, in 8 bits. */
#define DELCORE_DESCRIPTOR_MAX_ROWS 256
#define DELCORE_DESCRIPTOR_MAX_BYTES (256 * 64)

typedef enum {
    DELCORE_PLAN_DSP,
    DELCORE_PLAN_CPU,
} DelcorePlanTarget;

struct DelcorePlan {
    GArray *tiles; /* of DelcoreTileNeeds */
    gboolean fits; /* FALSE if even the smallest tile is too much for the arena */
    gint32 max_tile_width, max_tile_height; /* as asked for */
    gint32 tile_width, tile_height;         /* as chosen; some tiles are smaller */

    /* Offsets into the arena. Each direction has two slots, one after the other. */
    gint32 params_offset, scratch_offset, input_offset, output_offset;
    gint32 scratch_size, input_slot_size, output_slot_size, arena_used;

    DelcoreRect bounds[DELCORE_MAX_PORTS][DELCORE_MAX_PLANES]; /* of all windows */
    guint64 bytes;                                             /* that SDMA moves */
    guint n_descriptors;

    gint64 tile_ns; /* in the slowest job of the last run on a DSP; 0 before the first */
};

/* The pass keeps the plan. A limit of 0 leaves that side of a tile to the planner. */
DelcorePlan *delcore_pass_get_plan(DelcorePass *pass, DelcorePlanTarget target,
                                   gint32 max_tile_width, gint32 max_tile_height);
void delcore_plan_free(DelcorePlan *plan);

/* @window widened to whole beats: what SDMA moves, and packs into the arena row after row. */
DelcoreRect delcore_window_get_transfer(DelcoreRect window);
gint32 delcore_transfer_get_footprint(DelcoreRect transfer);
guint delcore_transfer_count_descriptors(DelcoreRect transfer);
