/* Faults: [partner-]KIND[:NUMBER][@FROM[-UNTIL]]. */
#pragma once

#include "link/train/run.h"

typedef enum {
    TRAIN_FAULT_INVERT,
    TRAIN_FAULT_DEAD,
    TRAIN_FAULT_NOISE,
    TRAIN_FAULT_ERRORS,
    TRAIN_FAULT_UNPLUG,
    TRAIN_FAULT_NO_TS2,
    TRAIN_FAULT_OPEN,
    TRAIN_FAULT_REVERSE,
    TRAIN_FAULT_PULSE,
    TRAIN_FAULT_TEST_LOAD,
    TRAIN_FAULT_ENTER_COMPLIANCE,
    TRAIN_FAULT_MODIFIED_COMPLIANCE,
    TRAIN_FAULT_COMPLIANCE_RECEIVE,
    TRAIN_FAULT_LOOPBACK,
    TRAIN_FAULT_DETECT,
    TRAIN_FAULT_DISABLE,
    TRAIN_FAULT_SLEEP,
    TRAIN_FAULT_PHY_TEST,
    TRAIN_FAULT_NO_SM,
} TrainFaultKind;

typedef struct {
    TrainFaultKind kind;
    DelcoreTrainingPort port; /* the one that suffers it */
    guint number;             /* a lane or a count */
    gint64 from, until;       /* whole ticks */
} TrainFault;

gboolean train_fault_parse(const char *text, DelcoreTrainingModel model, TrainFault *fault,
                           GError **error);

/* Refuses a fault on a lane that its port does not have. */
gboolean train_faults_check_lanes(const GArray *faults, const guint lanes[TRAIN_PORTS],
                                  GError **error);

/* One line for each fault of @model, for --help. */
char *train_faults_describe(DelcoreTrainingModel model);

/* The lanes of @port under a fault of @kind at @time; lane 0 stands for a fault without one. */
TrainLanes train_faults_active(const GArray *faults, TrainFaultKind kind, DelcoreTrainingPort port,
                               gint64 time);

/* Whether a fault of @kind is in force at either port. */
gboolean train_faults_anywhere(const GArray *faults, TrainFaultKind kind, gint64 time);

/* Adds the faults that begin or end now to the timeline. Returns when the next one does. */
gint64 train_faults_announce(const GArray *faults, DelcoreTraining *run);

/* When the last fault begins or ends. */
gint64 train_faults_last_change(const GArray *faults);
