/* One thread of an ARM PL330: its instructions, and a machine that executes them. Needs no lock. */
#pragma once

#include <glib.h>

enum {
    PL330_END = 0x00,
    PL330_KILL = 0x01,
    PL330_LD = 0x04,
    PL330_LDB = 0x07,
    PL330_ST = 0x08,
    PL330_STB = 0x0B,
    PL330_RMB = 0x12,
    PL330_WMB = 0x13,
    PL330_NOP = 0x18,
    PL330_LP0 = 0x20,
    PL330_LP1 = 0x22,
    PL330_SEV = 0x34,
    PL330_WFE = 0x36,
    PL330_LPEND0 = 0x38,
    PL330_LPEND1 = 0x3C,
    PL330_ADDH_SAR = 0x54,
    PL330_ADDH_DAR = 0x56,
    PL330_MOV = 0xBC,
};

typedef enum {
    PL330_SAR,
    PL330_CCR,
    PL330_DAR,
} Pl330Register;

/* CCR has the same fields for the source and, this many bits up, the destination. */
#define CCR_DESTINATION_SHIFT 14
#define CCR_INCREMENTS(side) ((side)&1u)
#define CCR_BEAT(side) (1u << ((side) >> 1 & 7))
#define CCR_BURST(side) (CCR_BEAT(side) * (((side) >> 4 & 15) + 1))
#define CCR_SWAP(ccr) (1u << ((ccr) >> 28 & 7))

/* Channel n waits for event 8 + n and raises interrupt n. */
#define PL330_FIRST_EVENT 8
#define PL330_REGIONS 3
#define POISON_BYTE 0xA5
/* What fault=wrong flips in a byte. */
#define WRONG_BITS 0x40

/* Memory as the bus sees it. */
typedef struct {
    guint32 address, size;
    guint8 *data;
    gboolean writable;
} BusRegion;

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
