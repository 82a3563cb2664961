/* Each sample is a fresh diagnosis, which the link's history then amends. */
#include <delcore/link-monitor.h>

#include "link/health/aer.h"
#include "link/health/choice.h"
#include "link/health/diagnose.h"
#include "link/health/ibport.h"

/* How long errors and flaps count against a link. */
#define WINDOW_SECONDS 60

static const Diagnosis vanished = {
    "vanished",
    DELCORE_LINK_DOWN,
    "look in the kernel log for why it was removed",
    {"it was unplugged, or its link failed and the slot let it go",
     "its driver was unloaded, or is resetting it"},
};
static const Diagnosis settling = {"settling", DELCORE_LINK_UNKNOWN, NULL, {NULL}};
static const Diagnosis flapping = {
    "flapping",
    DELCORE_LINK_DEGRADED,
    "reseat or swap the cable or card",
    {"a loose contact or failing cable", "the other end keeps restarting"},
};
static const Diagnosis fallen_rate = {
    "slower-than-before",
    DELCORE_LINK_DEGRADED,
    "reseat or swap the cable, and compare both ends with `iblinkinfo`",
    {"a faulty lane or marginal cable made it retrain lower", "an end was reconfigured"},
};

typedef struct {
    gint64 time;
    guint64 amount;
} Increment;

typedef struct {
    Finding *finding; /* the latest */
    char *place;
    guint sample;            /* the last that saw it */
    gboolean is_placeholder; /* for a chosen name that matches nothing */
    gboolean is_gone, was_up, is_interrupted, is_stuck;
    gint64 training_since;
    guint64 best_capacity;
    guint flaps, pending_downs;
    GArray *recent_flaps;
    GHashTable *recent_errors; /* by CounterType */
} Track;

struct DelcoreLinkMonitor {
    char *sysfs;
    char **patterns;
    GTimeSpan polling_limit;
    guint sample;
    gint64 now, before;
    GPtrArray *tracks;
    GHashTable *by_place;
    GPtrArray *links, *events;
};

static GArray *window_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Increment));
}

/* Returns the sum of the increments that are still recent. */
static guint64 window_add(GArray *window, gint64 now, guint64 amount)
{
    const Increment increment = {now, MIN(amount, G_MAXUINT32)};
    guint64 sum = 0;

    if (amount)
        g_array_append_val(window, increment);
    while (window->len &&
           now - g_array_index(window, Increment, 0).time >= WINDOW_SECONDS * G_TIME_SPAN_SECOND)
        g_array_remove_index(window, 0);
    for (guint i = 0; i < window->len; i++)
        sum += g_array_index(window, Increment, i).amount;
    return sum;
}

static Track *track_new(DelcoreLinkMonitor *monitor, const char *place)
{
    Track *track = g_new0(Track, 1);

    track->place = g_strdup(place);
    track->recent_flaps = window_new();
    track->recent_errors = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_ptr_array_add(monitor->tracks, track);
    g_hash_table_insert(monitor->by_place, track->place, track);
    return track;
}

static void track_free(gpointer data)
{
    Track *track = data;

    finding_free(track->finding);
    g_free(track->place);
    g_array_unref(track->recent_flaps);
    g_hash_table_unref(track->recent_errors);
    g_free(track);
}

static void event_free(gpointer data)
{
    DelcoreLinkEvent *event = data;

    g_free(event->message);
    g_free(event);
}

/* One link's passage from the last sample to this one. */
typedef struct {
    DelcoreLinkMonitor *monitor;
    Track *track;
    const Finding *before; /* NULL for a new link */
    Finding *finding;
} Step;

G_GNUC_PRINTF(4, 5)
static void add_event(const Step *step, DelcoreLinkEventType type, const Counter *counter,
                      const char *format, ...)
{
    DelcoreLinkEvent *event = g_new0(DelcoreLinkEvent, 1);
    va_list args;

    event->type = type;
    event->link = &step->finding->link;
    event->previous = step->before ? step->before->link.verdict : DELCORE_LINK_UNKNOWN;
    event->counter = counter ? &counter->reading : NULL;
    va_start(args, format);
    event->message = g_strdup_vprintf(format, args);
    va_end(args);
    g_log("delcore-link", G_LOG_LEVEL_DEBUG, "%s: %s", event->link->name, event->message);
    g_ptr_array_add(step->monitor->events, event);
}

static const Counter *earlier_reading(const Step *step, const CounterType *type)
{
    for (guint i = 0; step->before && i < step->before->link.counters->len; i++) {
        const Counter *counter = step->before->link.counters->pdata[i];

        if (counter->type == type)
            return counter;
    }
    return NULL;
}

/* Returns by how much it grew. */
static guint64 follow_counter(const Step *step, Counter *counter)
{
    const Counter *earlier = earlier_reading(step, counter->type);
    DelcoreLinkCounter *reading = &counter->reading;
    GTimeSpan elapsed = MAX(step->monitor->now - step->monitor->before, 1);
    gboolean was_reset = earlier && reading->value < earlier->reading.value;
    /* Two ends' sum also falls when one end leaves or stops answering. */
    gboolean is_comparable = earlier && step->before->aliases->len == step->finding->aliases->len;
    guint64 growth = is_comparable && !was_reset ? reading->value - earlier->reading.value : 0;

    reading->rate = (gdouble)growth * G_TIME_SPAN_SECOND / (gdouble)elapsed;
    if (counter->type->role == COUNTER_TRAFFIC)
        return growth;
    if (was_reset && is_comparable)
        add_event(step, DELCORE_LINK_EVENT_RESET, counter,
                  "%s was reset, from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, reading->name,
                  earlier->reading.value, reading->value);
    if (growth && counter->type->role != COUNTER_DOWNED)
        add_event(step, DELCORE_LINK_EVENT_ERRORS, counter,
                  "%s grew by %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " (%.1f a second)",
                  reading->name, growth, reading->value, reading->rate);
    if (reading->saturated && !(earlier && earlier->reading.saturated))
        add_event(step, DELCORE_LINK_EVENT_SATURATED, counter,
                  "%s is stuck at %" G_GUINT64_FORMAT " and shows no more until it is cleared",
                  reading->name, reading->value);
    return growth;
}

static void conclude_growth(Finding *finding, const CounterType *type, guint64 growth)
{
    g_autofree char *text = g_strdup_printf("%s grew by %" G_GUINT64_FORMAT " within %d s",
                                            type->name, growth, WINDOW_SECONDS);

    if (finding->link.kind == DELCORE_LINK_INFINIBAND) {
        finding_conclude(finding, &ibport_signal_errors, "%s", text);
        return;
    }
    aer_conclude(finding, type - aer_counters, "%s", text);
    aer_advise(finding);
}

/* Returns how often the hardware says that the link went down. */
static guint follow_counters(const Step *step)
{
    Finding *finding = step->finding;
    guint downs = 0;

    for (guint i = 0; i < finding->link.counters->len; i++) {
        Counter *counter = finding->link.counters->pdata[i];
        const CounterType *type = counter->type;
        guint64 growth = follow_counter(step, counter);

        if (type->role == COUNTER_DOWNED)
            downs = MIN(growth, G_MAXUINT16);
        if (!type->growth_limit)
            continue;
        GArray *window = g_hash_table_lookup(step->track->recent_errors, type);
        if (!window)
            g_hash_table_insert(step->track->recent_errors, (gpointer)type, window = window_new());
        guint64 recent = window_add(window, step->monitor->now, growth);
        if (recent >= type->growth_limit)
            conclude_growth(finding, type, recent);
    }
    return downs;
}

static gboolean is_up(const Finding *finding)
{
    return finding->phase == PHASE_UP || finding->phase == PHASE_RECOVERING;
}

static gboolean is_training(const Finding *finding)
{
    return finding && (finding->phase == PHASE_TRAINING || finding->phase == PHASE_RECOVERING);
}

/* Training is how every link comes up and recovers: only a long stay is a fault. */
static void follow_training(const Step *step)
{
    Track *track = step->track;
    Finding *finding = step->finding;

    if (!is_training(step->before) || !is_training(finding)) {
        track->training_since = step->monitor->now;
        track->is_stuck = FALSE;
    }
    if (!is_training(finding))
        return;
    GTimeSpan duration = step->monitor->now - track->training_since;
    if (duration >= step->monitor->polling_limit) {
        if (!track->is_stuck)
            add_event(step, DELCORE_LINK_EVENT_STUCK, NULL, "still training after %.1f s: %s",
                      (gdouble)duration / G_TIME_SPAN_SECOND, finding->link.summary);
        track->is_stuck = TRUE;
    } else if (!step->before || step->before->link.verdict == DELCORE_LINK_DOWN ||
               (finding->phase == PHASE_RECOVERING &&
                step->before->link.verdict != DELCORE_LINK_HEALTHY)) {
        /* Only a link that was seen to be better gets the benefit of the doubt. */
        return;
    } else if (finding->phase == PHASE_RECOVERING) {
        finding_retract(finding);
        finding_conclude(finding, &pci_working, "up, and retraining for the moment");
        finding->link.width = step->before->link.width;
        finding->link.speed = step->before->link.speed;
        finding->link.capacity = step->before->link.capacity;
    } else {
        finding_retract(finding);
        finding_conclude(finding, &settling, "%s: training, which is normal for a moment",
                         finding->link.state ? finding->link.state : "no link");
    }
}

static void follow_flaps(const Step *step, guint counted_downs)
{
    Track *track = step->track;
    guint flaps = 0;

    track->pending_downs += counted_downs;
    if (is_up(step->finding)) {
        /* The counter and the samples see the same outage. */
        flaps = track->was_up ? MAX(track->pending_downs, (guint)track->is_interrupted) : 0;
        track->pending_downs = 0;
        track->is_interrupted = FALSE;
        track->was_up = TRUE;
    } else if (step->finding->phase != PHASE_UNKNOWN) {
        track->is_interrupted = TRUE;
    }
    step->finding->link.flaps = track->flaps += flaps;

    guint64 recent = window_add(track->recent_flaps, step->monitor->now, flaps);
    if (flaps)
        add_event(step, DELCORE_LINK_EVENT_FLAPPED, NULL,
                  "went down and came back (times within %d s: %" G_GUINT64_FORMAT ")",
                  WINDOW_SECONDS, recent);
    if (recent >= FLAPS_OF_A_FAULT)
        finding_conclude(step->finding, &flapping,
                         "went down %" G_GUINT64_FORMAT " times within %d s", recent,
                         WINDOW_SECONDS);
}

/* sysfs does not say what an InfiniBand port could do, but its past does. */
static void follow_rate(const Step *step)
{
    guint64 capacity = step->finding->own_capacity;
    Track *track = step->track;

    if (step->finding->link.kind != DELCORE_LINK_INFINIBAND || !capacity)
        return;
    track->best_capacity = MAX(track->best_capacity, capacity);
    if (capacity < track->best_capacity)
        finding_conclude(step->finding, &fallen_rate, "carries %.0f Gb/s where it carried %.0f",
                         (gdouble)capacity * 8e-9, (gdouble)track->best_capacity * 8e-9);
}

static gboolean differs(const DelcoreLink *a, const DelcoreLink *b)
{
    return a->verdict != b->verdict || a->width != b->width || a->capacity != b->capacity ||
           (a->verdict != DELCORE_LINK_HEALTHY && !g_str_equal(a->reason, b->reason));
}

/* Takes @finding. Its change of state comes before the events that explain it. */
static void advance(DelcoreLinkMonitor *monitor, Track *track, Finding *finding, gboolean is_gone)
{
    const Step step = {monitor, track, track->finding, finding};
    guint first_event = monitor->events->len;

    follow_training(&step);
    follow_flaps(&step, follow_counters(&step));
    follow_rate(&step);

    guint explaining = monitor->events->len - first_event;
    if (is_gone && !track->is_gone)
        add_event(&step, DELCORE_LINK_EVENT_VANISHED, NULL, "%s", finding->link.summary);
    else if (!step.before || is_gone != track->is_gone || finding->vacant != step.before->vacant)
        add_event(&step, DELCORE_LINK_EVENT_FOUND, NULL, "%s", finding->link.summary);
    else if (differs(&finding->link, &step.before->link))
        add_event(&step, DELCORE_LINK_EVENT_CHANGED, NULL, "%s", finding->link.summary);
    if (monitor->events->len > first_event + explaining)
        g_ptr_array_insert(monitor->events, (gint)first_event,
                           g_ptr_array_steal_index(monitor->events, monitor->events->len - 1));

    finding_free(track->finding);
    track->finding = finding;
    track->is_gone = is_gone;
    track->sample = monitor->sample;
    g_ptr_array_add(monitor->links, &finding->link);
}

static Finding *vanished_finding(const Finding *last)
{
    Finding *finding = finding_new(last->link.kind, last->sources, last->link.name);

    finding->link.partner = g_strdup(last->link.partner);
    finding->link.description = g_strdup(last->link.description);
    finding->slot = g_strdup(last->slot);
    finding->phase = PHASE_DOWN;
    for (guint i = 0; i < last->aliases->len; i++)
        finding_add_alias(finding, "%s", (const char *)last->aliases->pdata[i]);
    for (char **name = last->names; *name; name++)
        lines_add(&finding->names, "%s", *name);
    lines_add(&finding->link.evidence, "it was in sysfs, and is no longer");
    finding_conclude(finding, &vanished, "the device has vanished");
    return finding;
}

/* A device's place changes when its port becomes readable, or stops being so. */
static Track *find_track(DelcoreLinkMonitor *monitor, const char *place, const char *name)
{
    Track *track = g_hash_table_lookup(monitor->by_place, place);

    for (guint i = 0; !track && i < monitor->tracks->len; i++) {
        Track *moved = monitor->tracks->pdata[i];

        if (moved->is_placeholder || moved->sample == monitor->sample ||
            !g_str_equal(moved->finding->link.name, name))
            continue;
        g_hash_table_remove(monitor->by_place, moved->place);
        g_free(moved->place);
        moved->place = g_strdup(place);
        g_hash_table_insert(monitor->by_place, moved->place, moved);
        return moved;
    }
    return track;
}

static void follow_finding(DelcoreLinkMonitor *monitor, Finding *finding)
{
    const char *place = finding->place ? finding->place : finding->link.name;
    Track *track = find_track(monitor, place, finding->link.name);

    /* A port whose card has gone is left to be missed with the others. */
    if (track ? track->sample == monitor->sample || (finding->vacant && !track->finding->vacant)
              : !finding->is_chosen)
        finding_free(finding);
    else
        advance(monitor, track ? track : track_new(monitor, place), finding, FALSE);
}

static void forget(DelcoreLinkMonitor *monitor, Track *track)
{
    g_hash_table_remove(monitor->by_place, track->place);
    g_ptr_array_remove(monitor->tracks, track);
}

static void follow_absent_links(DelcoreLinkMonitor *monitor)
{
    for (guint i = 0; i < monitor->tracks->len; i++) {
        Track *track = monitor->tracks->pdata[i];

        if (track->sample == monitor->sample || track->is_placeholder)
            continue;
        if (track->finding->vacant) {
            forget(monitor, track);
            i--;
        } else {
            advance(monitor, track, vanished_finding(track->finding), TRUE);
        }
    }
}

static void follow_unmatched_pattern(DelcoreLinkMonitor *monitor, const char *pattern,
                                     guint real_links)
{
    g_autofree char *place = g_strconcat("missing ", pattern, NULL);
    Track *track = g_hash_table_lookup(monitor->by_place, place);

    for (guint i = 0; i < real_links; i++) {
        if (choice_matches(pattern, monitor->links->pdata[i])) {
            if (track)
                forget(monitor, track);
            return;
        }
    }
    if (track && track->sample == monitor->sample)
        return;
    if (!track)
        track = track_new(monitor, place);
    track->is_placeholder = TRUE;
    advance(monitor, track, choice_missing(pattern), FALSE);
}

const GPtrArray *delcore_link_monitor_sample(DelcoreLinkMonitor *monitor, gint64 now)
{
    g_return_val_if_fail(monitor, NULL);
    g_autoptr(Report) report = diagnose_sysfs(monitor->sysfs);

    choice_mark(report, monitor->patterns);
    monitor->sample++;
    monitor->before = monitor->now;
    monitor->now = now;
    g_ptr_array_set_size(monitor->events, 0);
    g_ptr_array_set_size(monitor->links, 0);
    for (guint i = 0; i < report->findings->len; i++)
        follow_finding(monitor, g_steal_pointer(&report->findings->pdata[i]));
    follow_absent_links(monitor);

    guint real_links = monitor->links->len;
    for (char **pattern = monitor->patterns; *pattern; pattern++)
        follow_unmatched_pattern(monitor, *pattern, real_links);
    return monitor->events;
}

DelcoreLinkMonitor *delcore_link_monitor_new(const char *root, const char *links, GError **error)
{
    char *sysfs = diagnose_find_sysfs(root ? root : "/");

    if (!sysfs) {
        g_autofree char *name = g_filename_display_name(root ? root : "/");

        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%s has no sys folder, and is no sysfs itself", name);
        return NULL;
    }
    DelcoreLinkMonitor *monitor = g_new0(DelcoreLinkMonitor, 1);
    monitor->sysfs = sysfs;
    monitor->patterns = choice_split(links);
    monitor->polling_limit = DELCORE_LINK_POLLING_LIMIT;
    monitor->tracks = g_ptr_array_new_with_free_func(track_free);
    monitor->by_place = g_hash_table_new(g_str_hash, g_str_equal);
    monitor->links = g_ptr_array_new();
    monitor->events = g_ptr_array_new_with_free_func(event_free);
    return monitor;
}

void delcore_link_monitor_free(DelcoreLinkMonitor *monitor)
{
    if (!monitor)
        return;
    g_ptr_array_unref(monitor->events);
    g_ptr_array_unref(monitor->links);
    g_hash_table_unref(monitor->by_place);
    g_ptr_array_unref(monitor->tracks);
    g_strfreev(monitor->patterns);
    g_free(monitor->sysfs);
    g_free(monitor);
}

void delcore_link_monitor_set_polling_limit(DelcoreLinkMonitor *monitor, GTimeSpan limit)
{
    g_return_if_fail(monitor && limit >= 0);
    monitor->polling_limit = limit;
}

const GPtrArray *delcore_link_monitor_get_links(const DelcoreLinkMonitor *monitor)
{
    g_return_val_if_fail(monitor, NULL);
    return monitor->links;
}

DelcoreLinkVerdict delcore_link_monitor_get_verdict(const DelcoreLinkMonitor *monitor)
{
    g_return_val_if_fail(monitor, DELCORE_LINK_UNKNOWN);
    return verdict_of_links(monitor->links);
}

const char *delcore_link_verdict_name(DelcoreLinkVerdict verdict)
{
    g_return_val_if_fail(verdict <= DELCORE_LINK_UNKNOWN, NULL);
    return verdict_name(verdict);
}

const char *delcore_link_event_type_name(DelcoreLinkEventType type)
{
    static const char *const names[] = {"found", "changed", "vanished",  "flapped",
                                        "stuck", "errors",  "saturated", "reset"};

    g_return_val_if_fail(type < G_N_ELEMENTS(names), NULL);
    return names[type];
}
