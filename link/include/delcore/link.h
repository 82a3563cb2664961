/* What is known about one PCIe or InfiniBand link. The library allocates these structures and
 * may add fields at their ends: read them through the pointers that it hands out. */
#ifndef DELCORE_LINK_H
#define DELCORE_LINK_H

#include <glib.h>

G_BEGIN_DECLS

/** The values are the exit codes of a monitoring check. From best to worst they run healthy,
 * unknown, degraded, down. */
typedef enum {
    DELCORE_LINK_HEALTHY,  /**< as good as both ends allow, or unused */
    DELCORE_LINK_DEGRADED, /**< works, but narrow, slow or with errors */
    DELCORE_LINK_DOWN,     /**< carries no data */
    DELCORE_LINK_UNKNOWN,  /**< the evidence does not decide */
} DelcoreLinkVerdict;

/** The technology of a link. */
typedef enum {
    DELCORE_LINK_PCIE,       /**< PCI Express */
    DELCORE_LINK_INFINIBAND, /**< an RDMA port, those on Ethernet included */
} DelcoreLinkKind;

/** One hardware counter. */
typedef struct {
    const char *name;   /**< as in sysfs; "aer_correctable" and its kin add up both ends */
    guint64 value;      /**< the latest reading */
    gboolean saturated; /**< stuck at its largest value, so it counts no more */
    gdouble rate;       /**< growth per second between a monitor's last two samples */
} DelcoreLinkCounter;

/** A link and the finding about it. Text is UTF-8; lists end with NULL and may be empty. */
typedef struct {
    DelcoreLinkKind kind;
    DelcoreLinkVerdict verdict;
    char *name;                 /**< "0000:01:00.0" (the device, else the port), or "mlx5_0/1" */
    char *partner;              /**< the other end, or NULL */
    char *description;          /**< what the device is, or NULL */
    const char *reason;         /**< a fixed word for programs, such as "narrow" */
    char *summary;              /**< the finding in one line */
    char *state;                /**< the training or port state, or NULL */
    guint width;                /**< lanes in use; 0 if unknown or down */
    guint expected_width;       /**< lanes that the known ends allow; 0 if unknown */
    const char *speed;          /**< "8 GT/s", "EDR"; NULL if unknown or down */
    const char *expected_speed; /**< what the known ends allow, or NULL */
    guint64 capacity;           /**< bytes a second each way at the narrowest hop; 0 if unknown */
    char **evidence;            /**< what was seen */
    char **causes;              /**< the likely causes, likeliest first */
    char **notes;               /**< what is worth knowing and no fault */
    const char *next_step;      /**< the next thing to try, or NULL */
    char *reproduce;            /**< a `delcore link train` command that shows it, or NULL */
    GPtrArray *counters;        /**< of DelcoreLinkCounter */
    guint flaps;                /**< how often a monitor has seen it go down and come back */
} DelcoreLink;

G_END_DECLS

#endif
