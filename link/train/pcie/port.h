/* One PCIe port and its LTSSM, from Detect to L0 and through Recovery. */
#pragma once

#include "link/train/phy.h"

typedef enum {
    PCIE_DETECT_QUIET,
    PCIE_DETECT_ACTIVE,
    PCIE_POLLING_ACTIVE,
    PCIE_POLLING_COMPLIANCE,
    PCIE_POLLING_CONFIGURATION,
    PCIE_LINKWIDTH_START,
    PCIE_LINKWIDTH_ACCEPT,
    PCIE_LANENUM_WAIT,
    PCIE_LANENUM_ACCEPT,
    PCIE_CONFIGURATION_COMPLETE,
    PCIE_CONFIGURATION_IDLE,
    PCIE_L0,
    PCIE_RECOVERY_LOCK,
    PCIE_RECOVERY_EQUALIZATION,
    PCIE_RECOVERY_CONFIG,
    PCIE_RECOVERY_SPEED,
    PCIE_RECOVERY_IDLE,
} PcieState;

typedef enum {
    PCIE_2_5_GT,
    PCIE_5_GT,
    PCIE_8_GT,
    PCIE_16_GT,
    PCIE_32_GT,
} PcieRate;

/* The symbols of a TS1 or TS2, and their bits. */
enum {
    PCIE_TS_LINK = 1,
    PCIE_TS_LANE,
    PCIE_TS_N_FTS,
    PCIE_TS_RATES,
    PCIE_TS_CONTROL,
    PCIE_TS_EQUALIZATION,
};
#define PCIE_RATES_DEEMPHASIS 0x40
#define PCIE_RATES_SPEED_CHANGE 0x80
#define PCIE_CONTROL_LOOPBACK 0x04
#define PCIE_CONTROL_COMPLIANCE_RECEIVE 0x10
#define PCIE_EQUALIZATION_PRESENT 0x80
#define PCIE_EQUALIZATION_PRESET_SHIFT 3

#define PCIE_SETS_TO_RECEIVE 8
#define PCIE_SETS_TO_SEND 16
#define PCIE_POLLING_SETS 1024
#define PCIE_LAST_PRESET 10

/* What the maker of a port chooses. */
typedef struct {
    guint lanes;
    PcieRate top_rate;
    TrainLanes required_lanes; /* must leave electrical idle in Polling; none means any one */
    gboolean lane_reversal, changes_speed;
    gboolean few_widths; /* only the mandatory ones: x1 and @lanes */
    guint timer_slack;   /* percent by which timeouts run long */
    gint64 detect_time, common_mode_time;
} PciePortDesign;

/* Link Control 2. */
typedef struct {
    gboolean enter_compliance, enter_modified_compliance;
    PcieRate target_rate;
    guint margin, preset;
} PcieControl;

/* What configuration space shows of the LTSSM. */
typedef struct {
    gboolean training, present, link_up;
    guint width; /* 0 where it is undefined */
} PcieStatus;

typedef enum {
    PCIE_COMPLIANCE_BY_LOAD,
    PCIE_COMPLIANCE_BY_REGISTER,
    PCIE_COMPLIANCE_BY_REQUEST,
} PcieComplianceCause;

typedef enum {
    PCIE_COMPLIANCE_ENTERING,
    PCIE_COMPLIANCE_SENDING,
    PCIE_COMPLIANCE_LEAVING,
} PcieCompliancePhase;

#define PCIE_PATTERN_LENGTH 8

typedef struct {
    PcieComplianceCause cause;
    PcieCompliancePhase phase;
    PcieRate rate;
    gboolean low_deemphasis; /* -3.5 dB, not -6 dB */
    gboolean modified;
    guint preset, setting;
    TrainLanes jitter_lanes;
    guint eios_left, delayed_lane;
    const char *exit_reason;
    guint8 statuses[TRAIN_MAX_LANES]; /* pattern lock and errors */
    TrainSymbol recent[TRAIN_MAX_LANES][PCIE_PATTERN_LENGTH];
} PcieCompliance;

typedef struct {
    PcieRate partner_rate; /* the highest that it offered in Configuration */
    PcieRate ceiling;      /* below any rate that has failed */
    PcieRate first_rate, offered_rate, coming_rate;
    gboolean wants_change, has_changed_rate, must_equalize, owes_eios;
    gint64 idle_time;
} PcieRecovery;

typedef struct {
    DelcoreTraining *run;
    DelcoreTrainingPort side; /* the local port is the downstream one */
    PciePortDesign design;

    /* Set from outside. */
    PcieControl control;
    TrainLanes terminated;
    gboolean withholds_ts2, sets_loopback;
    gboolean is_tester; /* asks for compliance, and never trains */

    PcieState state;
    gint64 entered, timeout;
    gint64 wait; /* the end of a pause within the state */
    TrainLanes detected;
    TrainLanes ready; /* have received what this state waits for */

    TrainLanes left_idle, asked_for_compliance, asked_for_loopback;
    TrainSet request; /* the TS1 that asked */
    guint next_compliance_setting;
    PcieCompliance compliance;
    guint margin, coming_margin; /* at the pins */
    gint64 margin_due;

    TrainSymbol link_number;
    TrainLanes answering, link_lanes;
    gboolean reversed;
    PcieRecovery recovery;

    TrainPhy phy;
} PciePort;

/* @port is zeroed memory. It starts in Detect.Quiet. */
void pcie_port_init(PciePort *port, DelcoreTraining *run, DelcoreTrainingPort side,
                    const PciePortDesign *design);
void pcie_port_tick(PciePort *port, const TrainSignal *received, TrainSignal *sent);
PcieStatus pcie_port_status(const PciePort *port);
void pcie_port_enter(PciePort *port, PcieState state, const char *reason);

const char *pcie_rate_name(PcieRate rate);

/* The rate to which the port would change from L0, or its present one. */
PcieRate pcie_recovery_next_rate(const PciePort *port);

/* Between the files of the LTSSM. */

/* Symbol 4 of a training set, offering every rate up to @top. */
TrainSymbol pcie_rates_symbol(PcieRate top);
/* The highest rate that @set offers. */
PcieRate pcie_top_rate_of(const TrainSet *set);
guint pcie_port_lane_number(const PciePort *port, guint lane, gboolean reversed);
void pcie_port_listen_for_idle(PciePort *port);
gboolean pcie_port_timed_out(PciePort *port);
/* "24 ms timeout: @detail". */
const char *pcie_port_timeout_text(const PciePort *port, const char *detail);
void pcie_port_drive_margin(PciePort *port, guint margin);
/* Fills @lane's queue with a training set. */
void pcie_port_queue_set(PciePort *port, guint lane, TrainSymbol identifier, TrainSymbol link,
                         TrainSymbol number);

void pcie_detect_quiet(PciePort *port);
void pcie_detect_active(PciePort *port);

void pcie_polling_active(PciePort *port);
void pcie_polling_configuration(PciePort *port);
void pcie_polling_send(PciePort *port);

void pcie_compliance_enter(PciePort *port, PcieComplianceCause cause, const char *reason);
void pcie_compliance_step(PciePort *port);
void pcie_compliance_send(PciePort *port);

void pcie_configuration_step(PciePort *port);
void pcie_configuration_send(PciePort *port);

void pcie_l0(PciePort *port);
void pcie_recovery_step(PciePort *port);
void pcie_recovery_send(PciePort *port);
