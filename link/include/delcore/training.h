/* Models of PCIe and InfiniBand link training: two ports, a cable and its faults. */
#ifndef DELCORE_TRAINING_H
#define DELCORE_TRAINING_H

#include <delcore/error.h>

G_BEGIN_DECLS

/** The kind of link to train. */
typedef enum {
    DELCORE_TRAINING_PCIE,
    DELCORE_TRAINING_INFINIBAND,
} DelcoreTrainingModel;

/** An end of the link. On PCIe the local port is the downstream one, such as a root port. */
typedef enum {
    DELCORE_TRAINING_LOCAL,
    DELCORE_TRAINING_PARTNER,
} DelcoreTrainingPort;

/** What a step of the timeline records. */
typedef enum {
    DELCORE_TRAINING_STEP_PHYSICAL, /**< a transition of the training machine */
    DELCORE_TRAINING_STEP_LOGICAL,  /**< a transition of InfiniBand's link state */
    DELCORE_TRAINING_STEP_EVENT,    /**< anything else: a lock, a fault, a pattern */
} DelcoreTrainingStepKind;

/** A step of the timeline. It belongs to its training, and may gain fields at the end. */
typedef struct {
    DelcoreTrainingStepKind kind;
    DelcoreTrainingPort port;
    gint64 time_ns;     /**< simulated time since power-on */
    const char *from;   /**< a state, such as "Polling.Active"; NULL for an event */
    const char *to;     /**< likewise */
    const char *reason; /**< why, in words for people */
} DelcoreTrainingStep;

/** The timeline and outcome of one run. It never changes, so threads may share it. */
typedef struct DelcoreTraining DelcoreTraining;

/**
 * Simulates a link from power-on. @settings is NULL, or a NULL-terminated list of the options of
 * `delcore link train` without their dashes: "lanes=8", "fault=invert:2", "no-sm".
 * A link that does not train is a result; only a bad setting gives NULL and DELCORE_ERROR_INVALID.
 */
DELCORE_API DelcoreTraining *delcore_training_run(DelcoreTrainingModel model,
                                                  const char *const *settings, GError **error);

/** Frees @training, which may be NULL, with its steps and strings. */
DELCORE_API void delcore_training_free(DelcoreTraining *training);

/** Returns the state in which @port ended, such as "L0", or NULL if no port is at that end. */
DELCORE_API const char *delcore_training_get_state(const DelcoreTraining *training,
                                                   DelcoreTrainingPort port);

/** Returns the InfiniBand link state in which @port ended, such as "Active"; NULL for PCIe. */
DELCORE_API const char *delcore_training_get_logical_state(const DelcoreTraining *training,
                                                           DelcoreTrainingPort port);

/** Returns the number of lanes in the link, or 0 if it is not up. */
DELCORE_API guint delcore_training_get_width(const DelcoreTraining *training);

/** Returns the speed of the link or compliance pattern, such as "2.5 GT/s" or "EDR", or NULL. */
DELCORE_API const char *delcore_training_get_speed(const DelcoreTraining *training);

/** Returns a few sentences on the outcome, its cause and what to try. */
DELCORE_API const char *delcore_training_get_summary(const DelcoreTraining *training);

/** Returns step @index of the timeline, which is in order of time, or NULL past its end. */
DELCORE_API const DelcoreTrainingStep *delcore_training_get_step(const DelcoreTraining *training,
                                                                 guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreTraining, delcore_training_free)

G_END_DECLS

#endif
