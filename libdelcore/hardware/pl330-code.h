/* The instructions of the ARM PL330, which is the board's SDMA engine. */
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

/* Memory as the bus sees it. */
typedef struct {
    guint32 address, size;
    guint8 *data;
    gboolean writable;
} BusRegion;
