/* InfiniBand ports as any source describes them, and their diagnosis. */
#pragma once

#include "link/health/finding.h"

/* Both kinds of state have the numbers that they have in PortInfo. */
typedef enum {
    PORT_UNSEEN,
    PORT_DOWN,
    PORT_INITIALIZE,
    PORT_ARMED,
    PORT_ACTIVE,
    PORT_ACTIVE_DEFER,
} PortState;

typedef enum {
    WIRE_UNSEEN,
    WIRE_SLEEP,
    WIRE_POLLING,
    WIRE_DISABLED,
    WIRE_TRAINING,
    WIRE_LINK_UP,
    WIRE_RECOVERY,
    WIRE_PHY_TEST,
} WireState;

/* From slowest to fastest. */
typedef enum {
    LANE_UNSEEN,
    LANE_SDR,
    LANE_DDR,
    LANE_QDR,
    LANE_FDR10,
    LANE_FDR,
    LANE_EDR,
    LANE_HDR,
    LANE_NDR,
    LANE_XDR,
    LANE_SPEEDS,
} LaneSpeed;

#define IBPORT_COUNTERS 17
#define IBPORT_MAX_WIDTH 12

typedef struct {
    CounterType type;
    const char *perfquery_name, *old_name;
    guint8 bits;
} IbCounter;

extern const IbCounter ibport_counters[IBPORT_COUNTERS];

/* Bit n stands for n lanes, or for LaneSpeed n. */
typedef struct {
    guint16 widths, speeds;
} IbAbilities;

typedef struct {
    char *node;   /* the adapter or switch, or NULL */
    guint number; /* 0 if unknown */
    guint lid;
    IbAbilities supported, enabled;
} IbEnd;

typedef struct {
    FindingSource source;
    IbEnd local, peer;
    gboolean on_switch, is_ethernet, unreadable;
    PortState state;
    WireState wire;
    guint width;
    LaneSpeed speed;
    gdouble gigabits;   /* of all lanes together, as ibstat prints it */
    guint hinted_width; /* iblinkinfo's "Could be" */
    LaneSpeed hinted_speed;
    guint64 counts[IBPORT_COUNTERS];
    guint32 counts_seen;
    gboolean counts_are_wide; /* 64 bits each */
} IbLink;

IbLink *ibport_new(FindingSource source);
void ibport_free(IbLink *port);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbLink, ibport_free)

/* These take every tool's spelling, and return the UNSEEN value for anything else. */
PortState ibport_state_from_name(const char *name);
WireState ibport_wire_from_name(const char *name);
LaneSpeed ibport_speed_from_signalling(gdouble gigabits_a_lane);

const char *ibport_state_name(PortState state);
const char *ibport_wire_name(WireState wire);
const char *ibport_speed_name(LaneSpeed speed);
gboolean ibport_is_width(guint64 lanes);

/* Reads "100 Gb/sec (4X EDR)" and its shorter forms, and moves @text past it. */
gboolean ibport_read_rate(IbLink *port, const char **text);

/* Bytes a second; 0 if unknown. */
guint64 ibport_capacity(const IbLink *port);

Finding *ibport_judge(const IbLink *port);

extern const Diagnosis ibport_signal_errors;
