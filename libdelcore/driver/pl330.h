/* A machine that executes one thread of an ARM PL330. Needs no lock. */
#pragma once

#include "libdelcore/hardware/pl330-code.h"

#define PL330_REGIONS 3
#define POISON_BYTE 0xA5
/* What fault=wrong flips in a byte. */
#define WRONG_BITS 0x40

typedef enum {
    PL330_FAST,     /* turns a loop over rows into one copy */
    PL330_STEPWISE, /* one instruction at a time: the definition */
    PL330_POISON,   /* spoils what would be written */
    PL330_DRY,      /* writes nothing */
} Pl330Mode;

typedef enum {
    PL330_WAITING,
    PL330_ENDED,
    PL330_FAULTED, /* with a message (log.h) */
} Pl330Outcome;

typedef struct {
    guint channel;
    BusRegion code;
    BusRegion regions[PL330_REGIONS];
    gboolean bypass_cache;
    gboolean spoils; /* the first byte of each row, or of each burst outside a loop over rows */

    guint32 pc;
    guint32 registers[3];
    guint32 loop_counts[2], loop_starts[2];
    guint fifo_used;
    guint8 fifo[256];

    /* The caller reads and clears these. */
    gboolean interrupted;
    guint64 bytes_moved;
} Pl330;

/* Runs until the program ends or has to wait. It may pass one DMAWFE if @has_event. */
Pl330Outcome delcore_pl330_run(Pl330 *thread, gboolean has_event, Pl330Mode mode);
