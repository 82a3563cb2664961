/* One InfiniBand port: the physical machine that trains the link, and the logical one above it. */
#pragma once

#include "link/train/phy.h"

typedef enum {
    IB_DISABLED,
    IB_PHY_TEST,
    IB_SLEEP_DELAY,
    IB_SLEEP_QUIET,
    IB_POLLING_ACTIVE,
    IB_POLLING_QUIET,
    IB_CONFIG_DEBOUNCE,
    IB_CONFIG_RCVR_CFG,
    IB_CONFIG_TS_BERT,
    IB_CONFIG_WAIT_RMT,
    IB_CONFIG_IDLE,
    IB_LINK_UP,
    IB_RECOVERY_RETRAIN,
    IB_RECOVERY_WAIT_RMT,
    IB_RECOVERY_IDLE,
} IbState;

typedef enum {
    IB_DOWN,
    IB_INITIALIZE,
    IB_ARMED,
    IB_ACTIVE,
    IB_ACTIVE_DEFER,
} IbLogicalState;

/* Sets have a bit for each of these, narrowest or slowest first. Both lists end with NULL. */
extern const char *const ib_width_names[];
extern const char *const ib_speed_names[];
#define IB_SPEED_NAMES "SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"

#define IB_NO_LID 0xffff

/* No value here was checked against the specification, so all are settings. */
typedef struct {
    gint64 poll_time, quiet_time, sleep_delay, debounce_time, config_timeout, recovery_timeout;
    gint64 defer_timeout, signal_loss_time, error_window;
    gint64 polling_timeout, bert_time; /* 0 for none */
    guint error_threshold, bert_threshold;
} IbLimits;

/* What a port says of itself in TS3. */
typedef struct {
    guint widths, speeds;
    guint working_widths; /* those of @widths whose lanes it receives */
} IbOffer;

typedef struct {
    DelcoreTraining *run;
    DelcoreTrainingPort side;
    const IbLimits *limits;
    gboolean sleeps, withholds_ts2;

    IbState state;
    gint64 entered, silent_since, polling_since;
    gboolean gave_up; /* Disabled by the timeout of Polling */
    TrainLanes ready; /* have received what this state waits for */
    IbOffer offer, partner_offer;
    gboolean has_partner_offer;
    guint failed_speeds; /* taken out of the offer by the bit error test */
    TrainLanes link_lanes;

    guint recent_errors;
    gint64 error_window_end;
    guint16 symbol_errors;
    guint8 recoveries, link_downs;

    IbLogicalState logical_state;
    gint64 logical_entered;
    guint16 lid;

    TrainPhy phy;
} IbPort;

/* @port is zeroed memory. It starts Disabled and Down. */
void ib_port_init(IbPort *port, DelcoreTraining *run, DelcoreTrainingPort side,
                  const IbLimits *limits, guint widths, guint speeds);
void ib_port_tick(IbPort *port, const TrainSignal *signal, TrainSignal *sent);

/* Commands: IB_DISABLED, IB_PHY_TEST, or any other state to let the port run. */
void ib_port_command(IbPort *port, IbState state);

/* The state as ibstat names it. */
const char *ib_port_physical_state(const IbPort *port);

void ib_logical_enter(IbPort *port, IbLogicalState state, const char *reason);
/* Follows the physical state. */
void ib_logical_step(IbPort *port);

/* The lanes of the widest of @widths, and of the narrowest. */
guint ib_widest(guint widths);
guint ib_narrowest(guint widths);
/* Those of @widths that need no lane outside @lanes. */
guint ib_widths_within(guint widths, TrainLanes lanes);
/* "1X, 4X" or "SDR, DDR". */
const char *ib_set_text(DelcoreTraining *run, const char *const *names, guint set);

/* The subnet manager, which runs on the partner's side. */
typedef struct {
    gboolean running;
    gint64 delay, due;
} IbManager;

void ib_manager_step(IbManager *manager, IbPort ports[TRAIN_PORTS]);
