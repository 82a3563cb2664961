/* delcoremultiscale: a tee whose branches are converters that share their reads. */
#include "gst/base/fields.h"
#include "gst/base/flushing.h"
#include "gst/base/formats.h"
#include "gst/base/intake.h"
#include "gst/base/navigation.h"
#include "gst/base/orientation.h"
#include "gst/base/refusal.h"
#include "gst/base/settings.h"
#include "gst/elements/elements.h"
#include "gst/elements/multiscale-caps.h"

#include <delcore/multiscale.h>
#include <string.h>

#define OUTPUTS_PER_READ (DELCORE_MAX_PORTS - 1)

typedef GstElementClass GstDelcoreMultiscaleClass;
typedef struct {
    GstElement parent;
    GstDelcoreEngine engine;
    /* Under the object lock. */
    gboolean allow_not_linked;
    guint next_number; /* of a pad that is requested without one */
    /* Atomic. Upstream has been told that nothing is linked, and may wait for news of a link. */
    gint is_unlinked;

    /* The streaming thread's. */
    GstDelcoreMultiscaleInput input;
    GstSegment segment;
    GstDelcoreOrientation orientation;
    GstDelcoreIntake intake;
    GPtrArray *pads; /* in the order of the operation's outputs; NULL before the first use */
    guint32 pads_cookie;
    DelcoreOp *op;
    gboolean has_proposed;
    guint n_passing; /* pads, at that proposal */
} GstDelcoreMultiscale;

static void child_proxy_init(GstChildProxyInterface *interface);

G_DEFINE_TYPE_WITH_CODE(GstDelcoreMultiscale, gst_delcore_multiscale, GST_TYPE_ELEMENT,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, child_proxy_init))

#define PARENT_CLASS GST_ELEMENT_CLASS(gst_delcore_multiscale_parent_class)

/* The outputs as they are now. *@cookie, if asked for, tells when they change. */
static GPtrArray *list_pads(GstDelcoreMultiscale *self, guint32 *cookie)
{
    GPtrArray *pads = g_ptr_array_new_with_free_func(gst_object_unref);

    GST_OBJECT_LOCK(self);
    for (const GList *item = self->parent.srcpads; item; item = item->next)
        g_ptr_array_add(pads, gst_object_ref(item->data));
    if (cookie)
        *cookie = self->parent.pads_cookie;
    GST_OBJECT_UNLOCK(self);
    return pads;
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index)
{
    g_autoptr(GPtrArray) pads = list_pads((GstDelcoreMultiscale *)proxy, NULL);

    return index < pads->len ? g_object_ref(pads->pdata[index]) : NULL;
}

static guint get_children_count(GstChildProxy *proxy)
{
    g_autoptr(GPtrArray) pads = list_pads((GstDelcoreMultiscale *)proxy, NULL);

    return pads->len;
}

static void child_proxy_init(GstChildProxyInterface *interface)
{
    interface->get_child_by_index = get_child_by_index;
    interface->get_children_count = get_children_count;
}

static void forget_pads(GstDelcoreMultiscale *self)
{
    g_clear_pointer(&self->pads, g_ptr_array_unref);
    g_clear_pointer(&self->op, delcore_op_free);
}

/* Pads come and go on any thread; the streaming thread learns of it here. */
static void follow_pads(GstDelcoreMultiscale *self)
{
    GST_OBJECT_LOCK(self);

    const gboolean is_current = self->pads && self->pads_cookie == self->parent.pads_cookie;

    GST_OBJECT_UNLOCK(self);
    if (is_current)
        return;
    forget_pads(self);
    self->pads = list_pads(self, &self->pads_cookie);
    self->op = delcore_op_new_multiscale(MAX(self->pads->len, 1));
    for (guint i = 0; i < self->pads->len; i++)
        ((GstDelcoreMultiscalePad *)self->pads->pdata[i])->op_is_stale = TRUE;
}

/* Takes @event. A pad that makes the rotation which a tag asks for does not pass the request on. */
static gboolean push_event(GstDelcoreMultiscalePad *pad, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_TAG &&
        gst_delcore_multiscale_pad_get_scaling(pad).direction == GST_VIDEO_ORIENTATION_AUTO)
        event = gst_delcore_orientation_settle(event);
    /* A pad that has just been released is no reason for the source to stop. */
    return gst_pad_push_event(GST_PAD(pad), event) || g_atomic_int_get(&pad->is_released);
}

static gboolean repeat_early_event(G_GNUC_UNUSED GstPad *sink, GstEvent **event, gpointer pad)
{
    if (GST_EVENT_TYPE(*event) < GST_EVENT_CAPS)
        push_event(pad, gst_event_ref(*event));
    return TRUE;
}

static gboolean repeat_late_event(G_GNUC_UNUSED GstPad *sink, GstEvent **event, gpointer pad)
{
    if (GST_EVENT_TYPE(*event) > GST_EVENT_CAPS)
        push_event(pad, gst_event_ref(*event));
    return TRUE;
}

/* Gives @pad its settings, its caps and the events that it has missed. */
static gboolean catch_up(GstDelcoreMultiscale *self, GstDelcoreMultiscalePad *pad, GError **error)
{
    if (!pad->is_introduced)
        gst_pad_sticky_events_foreach(self->input.pad, repeat_early_event, pad);
    if (self->input.caps && (!gst_delcore_multiscale_pad_update(pad, &self->input, error) ||
                             !gst_delcore_multiscale_pad_negotiate(pad, &self->input)))
        return FALSE;
    if (!pad->is_introduced)
        gst_pad_sticky_events_foreach(self->input.pad, repeat_late_event, pad);
    pad->is_introduced = TRUE;
    return TRUE;
}

/* Sets *@output to the pad's buffer for this frame, unless it skips the frame. */
static GstFlowReturn begin_frame(GstDelcoreMultiscale *self, guint index, GstBuffer *input,
                                 GstBuffer **output)
{
    GstDelcoreMultiscalePad *pad = self->pads->pdata[index];
    const GstClockTime time =
        self->segment.format == GST_FORMAT_TIME ? GST_BUFFER_PTS(input) : GST_CLOCK_TIME_NONE;
    g_autoptr(GError) error = NULL;
    GstClockTime running_time = GST_CLOCK_TIME_NONE;
    GstFlowReturn flow = GST_FLOW_OK;

    if (GST_CLOCK_TIME_IS_VALID(time)) {
        const GstClockTime stream_time =
            gst_segment_to_stream_time(&self->segment, GST_FORMAT_TIME, time);

        if (GST_CLOCK_TIME_IS_VALID(stream_time))
            gst_object_sync_values(GST_OBJECT(pad), stream_time);
        running_time = gst_segment_to_running_time(&self->segment, GST_FORMAT_TIME, time);
    }
    pad->owes_discont |= GST_BUFFER_IS_DISCONT(input);
    if (!catch_up(self, pad, &error))
        flow =
            gst_delcore_pad_is_flushing(GST_PAD(pad)) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    else if (gst_delcore_throttle_keeps(&pad->throttle, running_time))
        flow = gst_delcore_multiscale_pad_get_buffer(pad, &self->engine, input, output);
    else if (!gst_pad_is_linked(GST_PAD(pad)))
        flow = GST_FLOW_NOT_LINKED;
    /* A sink drops a frame outside the segment, so it must not take the turn of one inside. */
    if (GST_CLOCK_TIME_IS_VALID(time) && !GST_CLOCK_TIME_IS_VALID(running_time))
        gst_delcore_throttle_reset(&pad->throttle);

    if (*output && *output != input && pad->op_is_stale) {
        delcore_multiscale_set_output(self->op, index,
                                      gst_delcore_conversion_make_op(&pad->conversion, &error));
        g_prefix_error(&error, "%s: ", GST_OBJECT_NAME(pad));
        pad->op_is_stale = error != NULL;
    }
    if (!error)
        return flow;
    gst_delcore_engine_post_error(&self->engine, error);
    return GST_FLOW_ERROR;
}

/* Fills those of @buffers that are not the input itself. */
static GstFlowReturn make_outputs(GstDelcoreMultiscale *self, GstBuffer *input,
                                  GstBuffer *const *buffers)
{
    g_autofree GstDelcoreOperand *outputs = g_new0(GstDelcoreOperand, self->pads->len);
    g_autoptr(GstBuffer) source = gst_buffer_ref(input);
    guint count = 0;

    for (guint i = 0; i < self->pads->len; i++) {
        const GstDelcoreMultiscalePad *pad = self->pads->pdata[i];

        outputs[i] = (GstDelcoreOperand){buffers[i] == input ? NULL : buffers[i], &pad->media};
        count += outputs[i].buffer != NULL;
        /* Even a skipped output must agree with its conversion on the number of frames. */
        if (!outputs[i].buffer && pad->op_is_stale) {
            delcore_multiscale_set_output(self->op, i, NULL);
            outputs[i].media = NULL;
        }
    }
    if (count == 0)
        return GST_FLOW_OK;
    /* Else each pass would copy a frame that jobs cannot reach. */
    if (count > OUTPUTS_PER_READ && self->input.window.shown.width == 0)
        gst_delcore_intake_upload(&self->intake, &self->engine, &self->input.media, &source);
    return gst_delcore_engine_run_all(&self->engine, self->op,
                                      &(GstDelcoreOperand){source, &self->input.media}, 1, outputs,
                                      self->pads->len);
}

/* As tee does: any failure ends the frame, but for a pad that is unlinked or gone. A branch that is
 * being taken down can answer anything. */
static GstFlowReturn excuse(GstDelcoreMultiscalePad *pad, GstFlowReturn flow)
{
    return g_atomic_int_get(&pad->is_released) ? GST_FLOW_NOT_LINKED : flow;
}

static gboolean is_fatal(GstFlowReturn flow)
{
    return flow != GST_FLOW_OK && flow != GST_FLOW_NOT_LINKED;
}

static GstFlowReturn process(GstDelcoreMultiscale *self, GstBuffer **input, GstBuffer **buffers)
{
    GstDelcoreMultiscalePad **pads = (GstDelcoreMultiscalePad **)self->pads->pdata;
    gboolean is_wanted = FALSE;
    GstFlowReturn flow;

    for (guint i = 0; i < self->pads->len; i++) {
        flow = excuse(pads[i], begin_frame(self, i, *input, &buffers[i]));
        if (is_fatal(flow))
            return flow;
        is_wanted |= flow == GST_FLOW_OK && !buffers[i];
    }
    flow = make_outputs(self, *input, buffers);
    /* So that the last pad to pass it on can hand over a writable buffer. */
    gst_buffer_replace(input, NULL);
    for (guint i = 0; i < self->pads->len && !is_fatal(flow); i++) {
        if (!buffers[i])
            continue;
        flow = excuse(pads[i], gst_delcore_multiscale_pad_push(pads[i], &self->input,
                                                               g_steal_pointer(&buffers[i])));
        is_wanted |= flow == GST_FLOW_OK;
    }
    if (is_fatal(flow))
        return flow;
    return is_wanted ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
}

/* What upstream may send depends on who else gets its buffers. */
static void review_proposal(GstDelcoreMultiscale *self)
{
    guint n_passing = 0;

    for (guint i = 0; i < self->pads->len; i++)
        n_passing += gst_delcore_multiscale_pad_passes_input(self->pads->pdata[i]);
    if (self->has_proposed && n_passing != self->n_passing) {
        self->has_proposed = FALSE;
        gst_pad_push_event(self->input.pad, gst_event_new_reconfigure());
    }
}

static GstFlowReturn chain(G_GNUC_UNUSED GstPad *sink, GstObject *parent, GstBuffer *buffer)
{
    GstDelcoreMultiscale *self = (GstDelcoreMultiscale *)parent;
    g_autoptr(GstBuffer) input = buffer;

    if (!self->input.caps)
        return GST_FLOW_NOT_NEGOTIATED;
    follow_pads(self);
    if (!gst_delcore_buffer_is_empty_gap(input)) {
        gst_delcore_window_read(&self->input.window, input, &self->input.media);
        self->input.has_fields = gst_delcore_buffer_has_fields(input, &self->input.media);
    }

    g_autofree GstBuffer **buffers = g_new0(GstBuffer *, self->pads->len + 1);
    GstFlowReturn flow = process(self, &input, buffers);

    for (guint i = 0; i < self->pads->len; i++)
        gst_buffer_replace(&buffers[i], NULL);
    review_proposal(self);
    GST_OBJECT_LOCK(self);
    if (flow == GST_FLOW_NOT_LINKED && self->allow_not_linked)
        flow = GST_FLOW_OK;
    GST_OBJECT_UNLOCK(self);
    g_atomic_int_set(&self->is_unlinked, flow == GST_FLOW_NOT_LINKED);
    return flow;
}

static void set_flushing(GstDelcoreMultiscale *self, gboolean is_flushing)
{
    g_autoptr(GPtrArray) pads = list_pads(self, NULL);

    for (guint i = 0; i < pads->len; i++)
        gst_delcore_multiscale_pad_set_flushing(pads->pdata[i], is_flushing);
}

/* Takes in a serialized event. FALSE for caps that cannot be read. */
static gboolean follow_event(GstDelcoreMultiscale *self, GstEvent *event)
{
    const GstEventType type = GST_EVENT_TYPE(event);
    const gboolean orients = gst_delcore_orientation_follow(&self->orientation, event);
    GstCaps *caps;

    self->input.tagged = self->orientation.direction;
    if (type == GST_EVENT_CAPS) {
        gst_event_parse_caps(event, &caps);
        gst_caps_replace(&self->input.caps,
                         gst_delcore_media_from_caps(&self->input.media, caps) ? caps : NULL);
        self->input.window = (GstDelcoreWindow){0};
    } else if (type == GST_EVENT_SEGMENT) {
        gst_event_copy_segment(event, &self->segment);
    } else if (type == GST_EVENT_FLUSH_STOP) {
        gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
        set_flushing(self, FALSE);
    } else if (type == GST_EVENT_EOS) {
        gst_delcore_engine_announce_stats(&self->engine);
    }
    for (guint i = 0; i < self->pads->len; i++) {
        GstDelcoreMultiscalePad *pad = self->pads->pdata[i];

        pad->needs_caps |= type == GST_EVENT_CAPS;
        if (orients)
            g_atomic_int_set(&pad->settings_changed, TRUE);
        if (type == GST_EVENT_FLUSH_STOP)
            gst_delcore_throttle_reset(&pad->throttle);
    }
    return type != GST_EVENT_CAPS || self->input.caps;
}

/* A failure to negotiate is told with the next buffer. Until then the pad is spared the events
 * that must follow caps, but for the end. */
static gboolean forward_event(GstDelcoreMultiscale *self, GstDelcoreMultiscalePad *pad,
                              GstEvent *event)
{
    const GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START)
        return push_event(pad, gst_event_ref(event));
    if (type == GST_EVENT_CAPS || !pad->is_introduced || gst_pad_needs_reconfigure(GST_PAD(pad)))
        catch_up(self, pad, NULL);
    if (type == GST_EVENT_CAPS)
        return TRUE;
    if (type != GST_EVENT_EOS && self->input.caps && !gst_pad_has_current_caps(GST_PAD(pad))) {
        pad->is_introduced = FALSE;
        return TRUE;
    }
    return push_event(pad, gst_event_ref(event));
}

static gboolean sink_event(GstPad *sink, GstObject *parent, GstEvent *event)
{
    GstDelcoreMultiscale *self = (GstDelcoreMultiscale *)parent;

    if (!GST_EVENT_IS_SERIALIZED(event)) {
        const gboolean flushes = GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START;
        const gboolean is_taken = gst_pad_event_default(sink, parent, event);

        if (flushes)
            set_flushing(self, TRUE);
        return is_taken;
    }

    g_autoptr(GstEvent) taken = event;

    follow_pads(self);
    if (!follow_event(self, event))
        return FALSE;

    gboolean is_taken = self->pads->len == 0;

    for (guint i = 0; i < self->pads->len; i++)
        is_taken |= forward_event(self, self->pads->pdata[i], event);
    return is_taken;
}

static gboolean propose_allocation(GstDelcoreMultiscale *self, GstQuery *query)
{
    g_autoptr(GPtrArray) passing = g_ptr_array_new();

    follow_pads(self);
    for (guint i = 0; self->input.caps && i < self->pads->len; i++)
        if (catch_up(self, self->pads->pdata[i], NULL) &&
            gst_delcore_multiscale_pad_passes_input(self->pads->pdata[i]))
            g_ptr_array_add(passing, self->pads->pdata[i]);
    self->has_proposed = TRUE;
    self->n_passing = passing->len;
    return gst_delcore_multiscale_propose_allocation(&self->input, passing, query);
}

static gboolean answer_query(GstPad *pad, GstObject *parent, GstQuery *query)
{
    GstDelcoreMultiscale *self = (GstDelcoreMultiscale *)parent;
    GstCaps *filter;

    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && GST_PAD_IS_SINK(pad))
        return propose_allocation(self, query);
    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) {
        const gboolean is_answered = gst_pad_query_default(pad, parent, query);

        if (is_answered && GST_PAD_IS_SINK(pad))
            gst_delcore_explain_refusal(pad, query);
        return is_answered;
    }

    g_autoptr(GPtrArray) pads = list_pads(self, NULL);
    g_autoptr(GstCaps) caps =
        GST_PAD_IS_SINK(pad)
            ? gst_delcore_multiscale_list_input_caps(pad, pads)
            : gst_delcore_multiscale_list_output_caps(self->input.pad, pad, &self->engine);

    gst_query_parse_caps(query, &filter);

    g_autoptr(GstCaps) result =
        filter ? gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST)
               : gst_caps_ref(caps);

    gst_query_set_caps_result(query, result);
    if (GST_PAD_IS_SINK(pad)) {
        gst_delcore_query_omit_interlacing(query);
        gst_delcore_explain_refusal(pad, query);
    }
    return TRUE;
}

static gboolean source_event(GstPad *source, GstObject *parent, GstEvent *event)
{
    GstDelcoreMultiscale *self = (GstDelcoreMultiscale *)parent;

    /* The pad has noted it, and renegotiates by itself. */
    if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE &&
        gst_pad_has_current_caps(self->input.pad) && !g_atomic_int_get(&self->is_unlinked)) {
        gst_event_unref(event);
        return TRUE;
    }
    if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION) {
        GST_OBJECT_LOCK(source);

        const GstDelcoreGeometry geometry = ((GstDelcoreMultiscalePad *)source)->geometry;

        GST_OBJECT_UNLOCK(source);
        if (geometry.output.width > 0)
            event = gst_delcore_navigation_map_back(event, &geometry);
    }
    return gst_pad_event_default(source, parent, event);
}

static char *choose_name(GstDelcoreMultiscale *self, const char *wanted)
{
    guint64 number;

    GST_OBJECT_LOCK(self);
    if (!wanted || !g_str_has_prefix(wanted, "src_") ||
        !g_ascii_string_to_unsigned(wanted + strlen("src_"), 10, 0, G_MAXUINT, &number, NULL))
        number = self->next_number;
    self->next_number = MAX(self->next_number, (guint)number + 1);
    GST_OBJECT_UNLOCK(self);
    return g_strdup_printf("src_%u", (guint)number);
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *wanted,
                               G_GNUC_UNUSED const GstCaps *caps)
{
    g_autofree char *name = choose_name((GstDelcoreMultiscale *)element, wanted);
    g_autoptr(GstPad) namesake = gst_element_get_static_pad(element, name);

    if (namesake)
        return NULL;

    GstPad *pad = g_object_new(GST_TYPE_DELCORE_MULTISCALE_PAD, "name", name, "direction",
                               GST_PAD_SRC, "template", template, NULL);

    gst_pad_set_event_function(pad, source_event);
    gst_pad_set_query_function(pad, answer_query);
    gst_pad_set_active(pad, gst_pad_is_active(((GstDelcoreMultiscale *)element)->input.pad));
    if (!gst_element_add_pad(element, pad))
        return NULL;
    gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), name);
    return pad;
}

static void release_pad(GstElement *element, GstPad *source)
{
    GstDelcoreMultiscalePad *pad = (GstDelcoreMultiscalePad *)source;

    g_atomic_int_set(&pad->is_released, TRUE);
    gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
    gst_pad_set_active(source, FALSE);
    gst_delcore_multiscale_pad_set_flushing(pad, TRUE);
    gst_element_remove_pad(element, source);
}

static void stop(GstDelcoreMultiscale *self)
{
    g_autoptr(GPtrArray) pads = list_pads(self, NULL);

    for (guint i = 0; i < pads->len; i++)
        gst_delcore_multiscale_pad_stop(pads->pdata[i]);
    forget_pads(self);
    gst_caps_replace(&self->input.caps, NULL);
    gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
    self->has_proposed = FALSE;
    gst_delcore_intake_clear(&self->intake);
    gst_delcore_engine_stop(&self->engine);
}

/* The sources are inactive by the time that the sink becomes so. */
static gboolean activate_sink(GstPad *sink, GstObject *parent, GstPadMode mode, gboolean is_active)
{
    GstDelcoreMultiscale *self = (GstDelcoreMultiscale *)parent;

    if (mode != GST_PAD_MODE_PUSH)
        return FALSE;
    if (is_active)
        return gst_delcore_engine_start(&self->engine);
    set_flushing(self, TRUE);
    GST_PAD_STREAM_LOCK(sink);
    stop(self);
    GST_PAD_STREAM_UNLOCK(sink);
    return TRUE;
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    gst_delcore_setting_set(object, value, pspec);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_engine_get_property(&((GstDelcoreMultiscale *)object)->engine, value, pspec);
}

static void finalize(GObject *object)
{
    gst_delcore_settings_clear(object);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void gst_delcore_multiscale_class_init(GstDelcoreMultiscaleClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    g_autoptr(GstCaps) plain = gst_caps_from_string(gst_delcore_describe_any_video());

    plain = gst_caps_merge(plain, gst_delcore_caps_with_composition(plain));

    g_autoptr(GstCaps) caps = gst_delcore_caps_from_plain(plain, GST_DELCORE_FORM_ANY);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_delcore_engine_install_properties(object_class,
                                          G_STRUCT_OFFSET(GstDelcoreMultiscale, engine));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreMultiscale, allow_not_linked),
        g_param_spec_boolean("allow-not-linked", "Allow not linked",
                             "Keep running while there is no source pad, or none is linked", FALSE,
                             GST_DELCORE_LIVE));
    gst_element_class_set_static_metadata(
        klass, "DELcore video multiscaler", "Filter/Converter/Video/Scaler/Colorspace/Hardware",
        "Makes several sizes and formats from one read of each frame", "The gst-delcore authors");
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype("src_%u", GST_PAD_SRC, GST_PAD_REQUEST, caps,
                                               GST_TYPE_DELCORE_MULTISCALE_PAD));
    klass->request_new_pad = request_new_pad;
    klass->release_pad = release_pad;
}

static void gst_delcore_multiscale_init(GstDelcoreMultiscale *self)
{
    GstPad *sink = gst_pad_new_from_template(
        gst_element_class_get_pad_template(GST_ELEMENT_GET_CLASS(self), "sink"), "sink");

    self->engine.element = GST_ELEMENT(self);
    self->input.engine = &self->engine;
    self->input.pad = sink;
    gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
    gst_pad_set_activatemode_function(sink, activate_sink);
    gst_pad_set_chain_function(sink, chain);
    gst_pad_set_event_function(sink, sink_event);
    gst_delcore_pad_report_flushing(sink);
    gst_pad_set_query_function(sink, answer_query);
    GST_PAD_SET_ACCEPT_TEMPLATE(sink);
    GST_PAD_SET_ACCEPT_INTERSECT(sink);
    gst_element_add_pad(GST_ELEMENT(self), sink);
}
