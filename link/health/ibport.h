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
#define IBPORT_MAX_NUMBER 255

/* The first of ibport_counters. */
enum {
    IBPORT_SYMBOL_ERRORS,
    IBPORT_RECOVERIES,
    IBPORT_DOWNS,
};

typedef enum {
    ERROR_RATE_RAW, /* before error correction */
    ERROR_RATE_EFFECTIVE,
    ERROR_RATE_SYMBOL,
    ERROR_RATES,
} ErrorRate;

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
    guint64 guid;
    IbAbilities supported, enabled;
} IbEnd;

typedef struct {
    FindingSource source;
    IbEnd local, peer;
    gboolean on_switch, is_ethernet, unreadable;
    gboolean is_doubtful; /* not to be judged: it may be no port, or only repeat another */
    gboolean is_summary, has_problems; /* for a whole fabric, of which a tool gives only that */
    char *host;                        /* the PCI address of its adapter, or NULL */
    char *complaint;                   /* what firmware or a tool says is wrong, or NULL */
    char *quote;                       /* the line of a log that gave its state, or NULL */
    guint downs;                       /* in a log */
    PortState state;
    WireState wire;
    guint width;
    LaneSpeed speed;
    gdouble gigabits;   /* of all lanes together, as ibstat prints it */
    guint hinted_width; /* iblinkinfo's "Could be" */
    LaneSpeed hinted_speed;
    gboolean marked_narrow, marked_slow; /* by ibdiagnet */
    guint16 cable_speeds;
    gdouble error_rates[ERROR_RATES]; /* of bits; 0 if not shown */
    guint64 counts[IBPORT_COUNTERS];
    guint32 counts_seen;
    gboolean counts_are_wide;   /* 64 bits each */
    gboolean counts_are_growth; /* during one run of a tool */
} IbLink;

IbLink *ibport_new(FindingSource source);
void ibport_free(IbLink *port);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbLink, ibport_free)

/* These take every tool's spelling, and return the UNSEEN value for anything else. */
PortState ibport_state_from_name(const char *name);
WireState ibport_wire_from_name(const char *name);
LaneSpeed ibport_speed_from_name(const char *name);
LaneSpeed ibport_speed_from_signalling(gdouble gigabits_a_lane);
LaneSpeed ibport_speed_from_nominal(gdouble gigabits_a_lane);

/* An index into ibport_counters, or -1. */
int ibport_counter_from_name(const char *name);

/* Gb/s a lane, as in the figure that ibstat prints. */
gdouble ibport_nominal_rate(LaneSpeed speed);

const char *ibport_state_name(PortState state);
const char *ibport_wire_name(WireState wire);
const char *ibport_speed_name(LaneSpeed speed);
gboolean ibport_is_width(guint64 lanes);

/* Reads "100 Gb/sec (4X EDR)" and its shorter forms, and moves @text past it. */
gboolean ibport_read_rate(IbLink *port, const char **text);

/* Bytes a second; 0 if unknown. */
guint64 ibport_capacity(const IbLink *port);
/* The same, or where only the total rate is shown, the least that it can mean. */
guint64 ibport_least_capacity(const IbLink *port);

Finding *ibport_judge(const IbLink *port);
void ibport_judge_errors(Finding *finding, const IbLink *port);

gboolean ibport_has_lid(const IbEnd *end);

/* These give @finding a next step with the commands for @port. */
void ibport_advise_clearing(Finding *finding, const IbLink *port);
void ibport_advise_enabling(Finding *finding, const IbLink *port);
void ibport_advise_unforcing(Finding *finding, const IbLink *port, gboolean of_speeds);

#define CLEAR_COUNTERS(command)                                                                    \
    "clear the counters (" command ") and watch them; if they grow, reseat or swap the cable"

extern const Diagnosis ibport_signal_errors;
