/* delcorelinkmon: passes a stream through, and reports the health of links on the bus. */
#include "gst/base/flushing.h"
#include "gst/elements/elements.h"

#include <delcore/link-monitor.h>

#define MESSAGE_NAME "delcore-link"
#define DAY_MS (24 * 3600 * 1000)
/* Over less, single frames would look like bursts. */
#define RATE_PERIOD (500 * G_TIME_SPAN_MILLISECOND)
/* The share of the threshold that the rate must fall below before it can warn again. */
#define REARM_SHARE 0.9

G_DECLARE_FINAL_TYPE(GstDelcoreLinkMon, gst_delcore_linkmon, GST, DELCORE_LINK_MON, GstElement)

/* Each level takes in those before it. */
typedef enum {
    LEVEL_NEVER,
    LEVEL_DOWN,
    LEVEL_DEGRADED,
    LEVEL_UNKNOWN,
    LEVEL_HEALTHY, /* only verdicts have it */
} Level;

typedef struct {
    guint interval_ms, polling_limit_ms;
    Level warn_on, fail_on;
    gdouble capacity_threshold;
} Settings;

static const Settings default_settings = {
    .interval_ms = 1000,
    .polling_limit_ms = DELCORE_LINK_POLLING_LIMIT / G_TIME_SPAN_MILLISECOND,
    .warn_on = LEVEL_DEGRADED,
    .fail_on = LEVEL_NEVER,
    .capacity_threshold = 0.8,
};

struct _GstDelcoreLinkMon {
    GstElement parent;
    GstPad *sink, *source;

    /* Under the object lock, which is never held while sysfs is read. */
    Settings settings;
    char *root, *links;
    guint64 bytes, byte_rate;
    DelcoreLinkVerdict verdict;
    gboolean stopping;
    GCond wake;

    /* The sampler's own. */
    GThread *sampler;
    DelcoreLinkMonitor *monitor;
    gboolean has_chosen_links, near_capacity, has_failed;
    Settings applied;
    gint64 rate_since;
};

enum {
    PROP_INTERVAL = 1,
    PROP_ROOT,
    PROP_LINKS,
    PROP_POLLING_LIMIT,
    PROP_WARN_ON,
    PROP_FAIL_ON,
    PROP_CAPACITY_THRESHOLD,
    PROP_VERDICT,
    PROP_BYTE_RATE,
};

G_DEFINE_TYPE(GstDelcoreLinkMon, gst_delcore_linkmon, GST_TYPE_ELEMENT)

static Level level_of(DelcoreLinkVerdict verdict)
{
    static const Level levels[] = {[DELCORE_LINK_HEALTHY] = LEVEL_HEALTHY,
                                   [DELCORE_LINK_DEGRADED] = LEVEL_DEGRADED,
                                   [DELCORE_LINK_DOWN] = LEVEL_DOWN,
                                   [DELCORE_LINK_UNKNOWN] = LEVEL_UNKNOWN};

    return levels[verdict];
}

static GstStructure *describe(const char *event, const DelcoreLink *link, const char *message)
{
    return gst_structure_new(MESSAGE_NAME, "event", G_TYPE_STRING, event, "link", G_TYPE_STRING,
                             link->name, "verdict", G_TYPE_STRING,
                             delcore_link_verdict_name(link->verdict), "reason", G_TYPE_STRING,
                             link->reason, "message", G_TYPE_STRING, message, "width", G_TYPE_UINT,
                             link->width, "speed", G_TYPE_STRING, link->speed ? link->speed : "",
                             "capacity", G_TYPE_UINT64, link->capacity, NULL);
}

static void post(GstDelcoreLinkMon *self, GstStructure *structure)
{
    gst_element_post_message(GST_ELEMENT(self),
                             gst_message_new_element(GST_OBJECT(self), structure));
}

static void post_event(GstDelcoreLinkMon *self, const DelcoreLinkEvent *event)
{
    GstStructure *structure =
        describe(delcore_link_event_type_name(event->type), event->link, event->message);

    gst_structure_set(structure, "previous", G_TYPE_STRING,
                      delcore_link_verdict_name(event->previous), NULL);
    if (event->counter)
        gst_structure_set(structure, "counter", G_TYPE_STRING, event->counter->name, "value",
                          G_TYPE_UINT64, event->counter->value, "rate", G_TYPE_DOUBLE,
                          event->counter->rate, NULL);
    post(self, structure);
}

static void raise_alarm(GstDelcoreLinkMon *self, const DelcoreLink *link, const Settings *settings)
{
    Level level = level_of(link->verdict);
    g_autofree char *causes = g_strjoinv("; ", link->causes);
    g_autofree char *text = g_strdup_printf(
        "Link %s is %s: %s", link->name, delcore_link_verdict_name(link->verdict), link->summary);
    g_autofree char *advice = g_strdup_printf(
        "%s%sLikely causes: %s. Next: %s.", link->description ? link->description : "",
        link->description ? ". " : "", *causes ? causes : "none known",
        link->next_step ? link->next_step : "wait");

    if (level <= settings->fail_on && !self->has_failed) {
        self->has_failed = TRUE;
        GST_ELEMENT_ERROR(self, RESOURCE, FAILED, ("%s", text), ("%s", advice));
    } else if (level <= settings->warn_on) {
        GST_ELEMENT_WARNING(self, RESOURCE, FAILED, ("%s", text), ("%s", advice));
    }
}

static void report_links(GstDelcoreLinkMon *self, const GPtrArray *events, const Settings *settings)
{
    const GPtrArray *links = delcore_link_monitor_get_links(self->monitor);
    gboolean new_levels =
        settings->warn_on != self->applied.warn_on || settings->fail_on != self->applied.fail_on;

    for (guint i = 0; i < events->len; i++) {
        const DelcoreLinkEvent *event = events->pdata[i];

        post_event(self, event);
        if (!new_levels && event->type <= DELCORE_LINK_EVENT_VANISHED)
            raise_alarm(self, event->link, settings);
    }
    /* A link that was bad already counts under a level that is set while playing. */
    for (guint i = 0; new_levels && i < links->len; i++)
        raise_alarm(self, links->pdata[i], settings);
    self->applied = *settings;
}

/* Of all a machine's links, nothing says which the stream crosses. */
static const DelcoreLink *narrowest_chosen_link(const GstDelcoreLinkMon *self)
{
    const GPtrArray *links = delcore_link_monitor_get_links(self->monitor);
    const DelcoreLink *narrowest = NULL;

    for (guint i = 0; (self->has_chosen_links || links->len == 1) && i < links->len; i++) {
        const DelcoreLink *link = links->pdata[i];

        if (link->capacity && (!narrowest || link->capacity < narrowest->capacity))
            narrowest = link;
    }
    return narrowest;
}

static void check_capacity(GstDelcoreLinkMon *self, gint64 now, gdouble threshold)
{
    if (now - self->rate_since < RATE_PERIOD)
        return;
    GST_OBJECT_LOCK(self);
    guint64 rate = gst_util_uint64_scale(self->bytes, G_TIME_SPAN_SECOND, now - self->rate_since);
    self->byte_rate = rate;
    self->bytes = 0;
    GST_OBJECT_UNLOCK(self);
    self->rate_since = now;

    const DelcoreLink *link = narrowest_chosen_link(self);
    gdouble share = link ? (gdouble)rate / (gdouble)link->capacity : 0;
    if (!link || threshold == 0 || share < threshold * REARM_SHARE) {
        self->near_capacity = FALSE;
    } else if (share >= threshold && !self->near_capacity) {
        g_autofree char *text =
            g_strdup_printf("%.1f MB/s is %.0f %% of the link's capacity of %.1f MB/s",
                            (gdouble)rate / 1e6, share * 100, (gdouble)link->capacity / 1e6);
        GstStructure *structure = describe("near-capacity", link, text);

        self->near_capacity = TRUE;
        gst_structure_set(structure, "byte-rate", G_TYPE_UINT64, rate, NULL);
        post(self, structure);
        GST_ELEMENT_WARNING(self, RESOURCE, BUSY,
                            ("The stream nears what link %s can carry: %s", link->name, text),
                            ("Packet headers take a share of the capacity too."));
    }
}

static void sample(GstDelcoreLinkMon *self, gint64 now, const Settings *settings)
{
    delcore_link_monitor_set_polling_limit(self->monitor,
                                           settings->polling_limit_ms * G_TIME_SPAN_MILLISECOND);
    const GPtrArray *events = delcore_link_monitor_sample(self->monitor, now);

    GST_OBJECT_LOCK(self);
    self->verdict = delcore_link_monitor_get_verdict(self->monitor);
    GST_OBJECT_UNLOCK(self);
    report_links(self, events, settings);
    check_capacity(self, g_get_monotonic_time(), settings->capacity_threshold);
}

static gpointer run_sampler(gpointer data)
{
    GstDelcoreLinkMon *self = data;
    gint64 last = 0;

    GST_OBJECT_LOCK(self);
    /* However short the stream, its links are reported. */
    while (!last || !self->stopping) {
        const Settings settings = self->settings;
        gint64 due = last + settings.interval_ms * G_TIME_SPAN_MILLISECOND;
        gint64 now = g_get_monotonic_time();

        if (last && now < due) {
            g_cond_wait_until(&self->wake, GST_OBJECT_GET_LOCK(self), due);
            continue;
        }
        GST_OBJECT_UNLOCK(self);
        sample(self, last = now, &settings);
        GST_OBJECT_LOCK(self);
    }
    GST_OBJECT_UNLOCK(self);
    return NULL;
}

static gboolean start_sampler(GstDelcoreLinkMon *self)
{
    g_autoptr(GError) error = NULL;

    GST_OBJECT_LOCK(self);
    g_autofree char *root = g_strdup(self->root);
    g_autofree char *links = g_strdup(self->links);
    self->applied = self->settings;
    self->bytes = self->byte_rate = 0;
    self->stopping = FALSE;
    GST_OBJECT_UNLOCK(self);

    self->has_chosen_links = links && *links;
    self->near_capacity = self->has_failed = FALSE;
    self->rate_since = g_get_monotonic_time();
    self->monitor = delcore_link_monitor_new(root, links, &error);
    if (self->monitor)
        self->sampler = g_thread_try_new("delcorelinkmon", run_sampler, self, &error);
    if (!self->sampler) {
        g_clear_pointer(&self->monitor, delcore_link_monitor_free);
        GST_ELEMENT_ERROR(self, RESOURCE, OPEN_READ, ("Cannot watch links: %s", error->message),
                          (NULL));
    }
    return self->sampler != NULL;
}

static void stop_sampler(GstDelcoreLinkMon *self)
{
    GST_OBJECT_LOCK(self);
    self->stopping = TRUE;
    g_cond_signal(&self->wake);
    GST_OBJECT_UNLOCK(self);
    if (self->sampler)
        g_thread_join(g_steal_pointer(&self->sampler));
    g_clear_pointer(&self->monitor, delcore_link_monitor_free);
    GST_OBJECT_LOCK(self);
    self->verdict = DELCORE_LINK_UNKNOWN;
    GST_OBJECT_UNLOCK(self);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(element);
    gboolean starting = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

    if (starting && !start_sampler(self))
        return GST_STATE_CHANGE_FAILURE;
    GstStateChangeReturn result =
        GST_ELEMENT_CLASS(gst_delcore_linkmon_parent_class)->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
        (starting && result == GST_STATE_CHANGE_FAILURE))
        stop_sampler(self);
    return result;
}

static void count_bytes(GstDelcoreLinkMon *self, gsize bytes)
{
    GST_OBJECT_LOCK(self);
    self->bytes += bytes;
    GST_OBJECT_UNLOCK(self);
}

static GstFlowReturn chain(GstPad *pad G_GNUC_UNUSED, GstObject *parent, GstBuffer *buffer)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(parent);

    count_bytes(self, gst_buffer_get_size(buffer));
    return gst_pad_push(self->source, buffer);
}

static GstFlowReturn chain_list(GstPad *pad G_GNUC_UNUSED, GstObject *parent, GstBufferList *list)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(parent);

    count_bytes(self, gst_buffer_list_calculate_size(list));
    return gst_pad_push_list(self->source, list);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(object);

    GST_OBJECT_LOCK(self);
    switch (id) {
    case PROP_INTERVAL:
        self->settings.interval_ms = g_value_get_uint(value);
        g_cond_signal(&self->wake);
        break;
    case PROP_ROOT:
        g_free(self->root);
        self->root = g_value_dup_string(value);
        break;
    case PROP_LINKS:
        g_free(self->links);
        self->links = g_value_dup_string(value);
        break;
    case PROP_POLLING_LIMIT:
        self->settings.polling_limit_ms = g_value_get_uint(value);
        break;
    case PROP_WARN_ON:
        self->settings.warn_on = g_value_get_enum(value);
        break;
    case PROP_FAIL_ON:
        self->settings.fail_on = g_value_get_enum(value);
        break;
    case PROP_CAPACITY_THRESHOLD:
        self->settings.capacity_threshold = g_value_get_double(value);
        break;
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(object);

    GST_OBJECT_LOCK(self);
    switch (id) {
    case PROP_INTERVAL:
        g_value_set_uint(value, self->settings.interval_ms);
        break;
    case PROP_ROOT:
        g_value_set_string(value, self->root);
        break;
    case PROP_LINKS:
        g_value_set_string(value, self->links);
        break;
    case PROP_POLLING_LIMIT:
        g_value_set_uint(value, self->settings.polling_limit_ms);
        break;
    case PROP_WARN_ON:
        g_value_set_enum(value, self->settings.warn_on);
        break;
    case PROP_FAIL_ON:
        g_value_set_enum(value, self->settings.fail_on);
        break;
    case PROP_CAPACITY_THRESHOLD:
        g_value_set_double(value, self->settings.capacity_threshold);
        break;
    case PROP_VERDICT:
        g_value_set_string(value, delcore_link_verdict_name(self->verdict));
        break;
    case PROP_BYTE_RATE:
        g_value_set_uint64(value, self->byte_rate);
        break;
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
    GST_OBJECT_UNLOCK(self);
}

static void finalize(GObject *object)
{
    GstDelcoreLinkMon *self = GST_DELCORE_LINK_MON(object);

    g_free(self->root);
    g_free(self->links);
    g_cond_clear(&self->wake);
    G_OBJECT_CLASS(gst_delcore_linkmon_parent_class)->finalize(object);
}

static void install_properties(GObjectClass *class)
{
    static const GEnumValue levels[] = {
        {LEVEL_NEVER, "Never", "never"},
        {LEVEL_DOWN, "When a link is down", "down"},
        {LEVEL_DEGRADED, "When a link is degraded or down", "degraded"},
        {LEVEL_UNKNOWN, "When a link is not known to be healthy", "unknown"},
        {0, NULL, NULL},
    };
    const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
    const GParamFlags writable = readable | G_PARAM_WRITABLE;
    const GParamFlags live = writable | GST_PARAM_MUTABLE_PLAYING;
    const GParamFlags at_start = writable | GST_PARAM_MUTABLE_READY;
    GType level_type = g_enum_register_static("GstDelcoreLinkLevel", levels);
    GParamSpec *specs[] = {
        [PROP_INTERVAL] =
            g_param_spec_uint("interval", "Interval", "Time between samples, in milliseconds", 1,
                              DAY_MS, default_settings.interval_ms, live),
        [PROP_ROOT] =
            g_param_spec_string("root", "Root", "The folder that holds sys", "/", at_start),
        [PROP_LINKS] = g_param_spec_string(
            "links", "Links",
            "Comma-separated links to follow, such as 01:00.0 or mlx5_0/1, with * as a wildcard "
            "(unset: all)",
            NULL, at_start),
        [PROP_POLLING_LIMIT] =
            g_param_spec_uint("polling-limit", "Polling limit",
                              "How long a link may train before it counts as down, in milliseconds",
                              0, DAY_MS, default_settings.polling_limit_ms, live),
        [PROP_WARN_ON] = g_param_spec_enum("warn-on", "Warn on", "When to post a warning",
                                           level_type, default_settings.warn_on, live),
        [PROP_FAIL_ON] = g_param_spec_enum("fail-on", "Fail on", "When to post an error",
                                           level_type, default_settings.fail_on, live),
        [PROP_CAPACITY_THRESHOLD] = g_param_spec_double(
            "capacity-threshold", "Capacity threshold",
            "Warn when the stream takes this fraction of the narrowest chosen link (0: never)", 0,
            1, default_settings.capacity_threshold, live),
        [PROP_VERDICT] = g_param_spec_string("verdict", "Verdict",
                                             "The worst link's: healthy, degraded, down or unknown",
                                             "unknown", readable),
        [PROP_BYTE_RATE] =
            g_param_spec_uint64("byte-rate", "Byte rate", "The stream's rate, in bytes a second", 0,
                                G_MAXUINT64, 0, readable),
    };

    for (guint id = PROP_INTERVAL; id < G_N_ELEMENTS(specs); id++)
        g_object_class_install_property(class, id, specs[id]);
}

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate source_template =
    GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

static void gst_delcore_linkmon_class_init(GstDelcoreLinkMonClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GstElementClass *element_class = GST_ELEMENT_CLASS(class);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    install_properties(object_class);
    element_class->change_state = change_state;
    gst_element_class_add_static_pad_template(element_class, &sink_template);
    gst_element_class_add_static_pad_template(element_class, &source_template);
    gst_element_class_set_static_metadata(
        element_class, "Link monitor", "Generic/Analyzer",
        "Passes a stream through and reports the health of PCIe and InfiniBand links",
        "The gst-delcore authors");
}

static GstPad *add_proxy_pad(GstDelcoreLinkMon *self, GstStaticPadTemplate *template)
{
    GstPad *pad = gst_pad_new_from_static_template(template, template->name_template);

    GST_PAD_SET_PROXY_CAPS(pad);
    GST_PAD_SET_PROXY_ALLOCATION(pad);
    gst_element_add_pad(GST_ELEMENT(self), pad);
    return pad;
}

static void gst_delcore_linkmon_init(GstDelcoreLinkMon *self)
{
    g_cond_init(&self->wake);
    self->settings = default_settings;
    self->root = g_strdup("/");
    self->verdict = DELCORE_LINK_UNKNOWN;
    self->sink = add_proxy_pad(self, &sink_template);
    self->source = add_proxy_pad(self, &source_template);
    gst_pad_set_chain_function(self->sink, chain);
    gst_pad_set_chain_list_function(self->sink, chain_list);
    gst_delcore_pad_report_flushing(self->sink);
}
