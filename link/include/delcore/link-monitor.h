/* Follows a machine's PCIe and InfiniBand links over time. It only reads sysfs. */
#ifndef DELCORE_LINK_MONITOR_H
#define DELCORE_LINK_MONITOR_H

#include <delcore/error.h>
#include <delcore/link.h>

G_BEGIN_DECLS

/** Has no thread or timer of its own, and is used by one thread at a time. */
typedef struct DelcoreLinkMonitor DelcoreLinkMonitor;

/** What a sample found to be new. */
typedef enum {
    DELCORE_LINK_EVENT_FOUND,     /**< seen for the first time, or again after it vanished */
    DELCORE_LINK_EVENT_CHANGED,   /**< another verdict, reason, width or speed */
    DELCORE_LINK_EVENT_VANISHED,  /**< the device has left sysfs; it stays listed, as down */
    DELCORE_LINK_EVENT_FLAPPED,   /**< it went down and came back, perhaps between samples */
    DELCORE_LINK_EVENT_STUCK,     /**< it has been training for longer than the polling limit */
    DELCORE_LINK_EVENT_ERRORS,    /**< an error counter grew */
    DELCORE_LINK_EVENT_SATURATED, /**< an error counter is stuck at its largest value */
    DELCORE_LINK_EVENT_RESET,     /**< an error counter fell: someone cleared it */
} DelcoreLinkEventType;

/** One event. Fields may be added at the end. */
typedef struct {
    DelcoreLinkEventType type;
    const DelcoreLink *link;           /**< as this sample found it */
    DelcoreLinkVerdict previous;       /**< its verdict before; unknown for a new link */
    const DelcoreLinkCounter *counter; /**< the counter concerned, or NULL */
    char *message;                     /**< one line, without the link's name */
} DelcoreLinkEvent;

/** The default of delcore_link_monitor_set_polling_limit(), in microseconds. */
#define DELCORE_LINK_POLLING_LIMIT (5 * G_TIME_SPAN_SECOND)

/**
 * Makes a monitor for the sysfs in @root, or at @root; NULL means "/".
 *
 * @links chooses what to follow, NULL or "" meaning everything: a comma-separated list of PCI
 * addresses of either end ("01:00.0", "0000:01:00.0"), adapters ("mlx5_0") and ports ("mlx5_0/1"),
 * in which * and ? are wildcards. The PCIe links above a chosen one are followed too. A name that
 * matches nothing is listed as an unknown link.
 *
 * Returns NULL, with DELCORE_ERROR_INVALID, if there is no sysfs there.
 */
DELCORE_API DelcoreLinkMonitor *delcore_link_monitor_new(const char *root, const char *links,
                                                         GError **error);

/** Frees @monitor, which may be NULL, with its links and events. */
DELCORE_API void delcore_link_monitor_free(DelcoreLinkMonitor *monitor);

/** Sets for how many microseconds a link may train, or wait for a subnet manager, before it counts
 * as down. Until then a link that was up is unknown. */
DELCORE_API void delcore_link_monitor_set_polling_limit(DelcoreLinkMonitor *monitor,
                                                        GTimeSpan limit);

/** Reads the links at @now, in microseconds as from g_get_monotonic_time(). Returns the
 * DelcoreLinkEvent of all that is new. They belong to the monitor, and last until the next sample.
 */
DELCORE_API const GPtrArray *delcore_link_monitor_sample(DelcoreLinkMonitor *monitor, gint64 now);

/** Returns the DelcoreLink of every link followed. They last until the next sample. */
DELCORE_API const GPtrArray *delcore_link_monitor_get_links(const DelcoreLinkMonitor *monitor);

/** Returns the worst link's verdict; unknown if there is no link. */
DELCORE_API DelcoreLinkVerdict delcore_link_monitor_get_verdict(const DelcoreLinkMonitor *monitor);

/** Returns "healthy", "degraded", "down" or "unknown". */
DELCORE_API const char *delcore_link_verdict_name(DelcoreLinkVerdict verdict);

/** Returns "found", "changed" and so on. */
DELCORE_API const char *delcore_link_event_type_name(DelcoreLinkEventType type);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreLinkMonitor, delcore_link_monitor_free)

G_END_DECLS

#endif
