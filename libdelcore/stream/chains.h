/* Turns a plan's tiles into SDMA descriptors, and into the table that tells the kernel of them. */
#pragma once

#include "dsp_kernels/runtime/runtime.h"
#include "libdelcore/stream/plan.h"

#include <linux/delcore30m.h>

/* A frame that needs more than these takes several jobs. */
#define DELCORE_CHAIN_CAPACITY 1024
#define DELCORE_TABLE_SIZE (64 * 1024)

/* One core's share of a pass. */
typedef struct {
    const DelcorePass *pass;
    const DelcorePlan *plan;
    const DelcoreFirmware *firmware;
    const DelcoreFrame *const *frames; /* all in buffers that SDMA can reach */
    guint first_tile, end_tile;
} DelcoreBatch;

typedef struct {
    guint8 *table;
    struct sdma_descriptor *descriptors[DELCORE_MAX_PORTS];
    guint n_descriptors[DELCORE_MAX_PORTS];
    guint64 bytes[DELCORE_MAX_PORTS];
} DelcoreChains;

/* Writes as many of @batch's tiles as there is room for, and returns their number. */
guint delcore_chains_write(DelcoreChains *chains, const DelcoreBatch *batch);
