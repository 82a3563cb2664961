#include "gst/base/transform.h"

#include "gst/base/fields.h"
#include "gst/base/flushing.h"
#include "gst/base/negotiate.h"
#include "gst/base/opaque.h"
#include "gst/base/refusal.h"

#include <delcore/error.h>

#define GST_CAT_DEFAULT gst_delcore_debug

/* After so long without a frame, what a filter remembers is of no use. */
#define LONG_GAP (2 * GST_SECOND)

G_DEFINE_ABSTRACT_TYPE(GstDelcoreTransform, gst_delcore_transform, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_transform_parent_class)
#define CLASS_OF(self) GST_DELCORE_TRANSFORM_CLASS(G_OBJECT_GET_CLASS(self))

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    if (gst_delcore_setting_set(object, value, pspec))
        g_atomic_int_set(&GST_DELCORE_TRANSFORM(object)->settings_pending, TRUE);
}

/* So that no frame comes between settings that only make sense together. */
static void dispatch_properties_changed(GObject *object, guint count, GParamSpec **pspecs)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(object);

    if (g_atomic_int_compare_and_exchange(&self->settings_pending, TRUE, FALSE))
        g_atomic_int_set(&self->settings_changed, TRUE);
    G_OBJECT_CLASS(PARENT_CLASS)->dispatch_properties_changed(object, count, pspecs);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_engine_get_property(&GST_DELCORE_TRANSFORM(object)->engine, value, pspec);
}

static void finalize(GObject *object)
{
    g_clear_pointer(&GST_DELCORE_TRANSFORM(object)->good_settings, g_array_unref);
    gst_delcore_settings_clear(object);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static gboolean start(GstBaseTransform *base)
{
    return gst_delcore_engine_start(&GST_DELCORE_TRANSFORM(base)->engine);
}

static gboolean stop(GstBaseTransform *base)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);

    g_clear_pointer(&self->op, delcore_op_free);
    gst_delcore_intake_clear(&self->intake);
    self->is_negotiated = self->has_streamed = FALSE;
    g_atomic_int_set(&self->is_opaque, FALSE);
    g_atomic_int_set(&self->settings_changed, TRUE);
    gst_delcore_engine_stop(&self->engine);
    return TRUE;
}

/* With the object lock. */
static void remember_settings(GstDelcoreTransform *self)
{
    g_clear_pointer(&self->good_settings, g_array_unref);
    self->good_settings = gst_delcore_settings_save(G_OBJECT(self));
}

/* Calls @use with the object lock. A camera must not stop for a slider: if it fails while playing,
 * the last good settings come back, with a warning. */
static gboolean try_settings(GstDelcoreTransform *self,
                             gboolean (*use)(GstDelcoreTransform *self, GError **error),
                             GError **error)
{
    g_autoptr(GArray) refused = NULL;
    g_autoptr(GError) cause = NULL;

    GST_OBJECT_LOCK(self);

    gboolean worked = use(self, &cause);

    if (worked) {
        remember_settings(self);
    } else if (self->has_streamed && self->good_settings) {
        refused = gst_delcore_settings_save(G_OBJECT(self));
        gst_delcore_settings_restore(G_OBJECT(self), self->good_settings);
        worked = use(self, NULL);
        if (!worked)
            gst_delcore_settings_restore(G_OBJECT(self), refused);
    }
    GST_OBJECT_UNLOCK(self);
    if (!worked) {
        g_propagate_error(error, g_steal_pointer(&cause));
    } else if (refused) {
        /* They may be those of passthrough. */
        g_atomic_int_set(&self->settings_changed, TRUE);
        gst_delcore_engine_post_refusal(&self->engine, cause);
        gst_delcore_settings_notify(G_OBJECT(self), refused, self->good_settings);
    }
    return worked;
}

/* Returns whether passthrough has been switched. */
static gboolean choose_passthrough(GstDelcoreTransform *self)
{
    GstBaseTransform *base = GST_BASE_TRANSFORM(self);

    GST_OBJECT_LOCK(self);

    const gboolean is_opaque = g_atomic_int_get(&self->is_opaque);
    const gboolean is_neutral =
        is_opaque || (self->input.form == self->output.form && CLASS_OF(self)->is_neutral &&
                      CLASS_OF(self)->is_neutral(self));

    if (is_neutral && !is_opaque && !CLASS_OF(self)->take_settings)
        remember_settings(self);
    GST_OBJECT_UNLOCK(self);
    if (is_neutral == gst_base_transform_is_passthrough(base))
        return FALSE;
    gst_base_transform_set_passthrough(base, is_neutral);
    /* The frames that pass it by would be missing from its state. */
    g_clear_pointer(&self->op, delcore_op_free);
    return TRUE;
}

static gboolean has_same_fields(GstPad *pad, const GstCaps *caps)
{
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(pad);

    return current && gst_structure_is_equal(gst_caps_get_structure(current, 0),
                                             gst_caps_get_structure(caps, 0));
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    const GstDelcoreMedia old_input = self->input, old_output = self->output;

    self->is_negotiated = gst_delcore_media_from_caps(&self->input, input) &&
                          gst_delcore_media_from_caps(&self->output, output);
    /* A text element tries caps with its feature at each renegotiation, which must not cost a
     * detector its background. */
    if (!self->is_negotiated || self->input.kind != GST_DELCORE_MEDIA_VIDEO ||
        !has_same_fields(base->sinkpad, input) || !has_same_fields(base->srcpad, output) ||
        !gst_delcore_media_is_same_picture(&old_input, &self->input) ||
        !gst_delcore_media_is_same_picture(&old_output, &self->output)) {
        g_clear_pointer(&self->op, delcore_op_free);
        gst_delcore_intake_clear(&self->intake);
    }
    g_atomic_int_set(&self->is_opaque, gst_delcore_pad_finds_opaque(base->sinkpad, input));
    if (g_atomic_int_get(&self->is_opaque))
        g_atomic_int_set(&self->settings_changed, TRUE);
    if (self->is_negotiated)
        choose_passthrough(self);
    return self->is_negotiated;
}

/* With the object lock. */
static gboolean check_opaque(GstDelcoreTransform *self, GError **error)
{
    const GstDelcoreUntouched needed = GST_VIDEO_INFO_IS_INTERLACED(&self->input.info)
                                           ? GST_DELCORE_UNTOUCHED_ALL
                                           : GST_DELCORE_UNTOUCHED_PROGRESSIVE;

    if (CLASS_OF(self)->find_untouched(self) >= needed)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "frames with these caps features can only be passed on, not changed; "
                "have upstream give plain video/x-raw");
    return FALSE;
}

static gboolean take_in_settings(GstDelcoreTransform *self, GstBuffer *buffer, GError **error)
{
    gboolean changed = g_atomic_int_compare_and_exchange(&self->settings_changed, TRUE, FALSE);

    if (changed &&
        ((g_atomic_int_get(&self->is_opaque) && !try_settings(self, check_opaque, error)) ||
         (CLASS_OF(self)->take_settings &&
          !try_settings(self, CLASS_OF(self)->take_settings, error)))) {
        g_atomic_int_set(&self->settings_changed, TRUE);
        return FALSE;
    }
    if (CLASS_OF(self)->update)
        changed = CLASS_OF(self)->update(self, buffer, changed);
    self->op_is_stale |= changed;
    if (changed && self->is_negotiated && choose_passthrough(self)) {
        /* Who allocates has changed on both sides. */
        gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(self));
        gst_base_transform_reconfigure_sink(GST_BASE_TRANSFORM(self));
    }
    return TRUE;
}

static void forget_past(GstDelcoreTransform *self)
{
    if (CLASS_OF(self)->finish_past)
        CLASS_OF(self)->finish_past(self);
    if (self->op)
        delcore_op_reset(self->op);
    self->has_past = FALSE;
    self->last_time = GST_CLOCK_TIME_NONE;
}

/* A dropped buffer of audio can be heard. A picture that follows dropped ones still shows the same
 * scene, unless seconds have passed; and if they pass every time, that is the stream's rate. */
static void follow_time(GstDelcoreTransform *self, GstBuffer *buffer)
{
    const GstClockTime time = GST_BUFFER_PTS(buffer);

    if (self->input.kind == GST_DELCORE_MEDIA_BYTES) {
        if (GST_BUFFER_IS_DISCONT(buffer))
            forget_past(self);
        return;
    }
    if (!GST_CLOCK_TIME_IS_VALID(time))
        return;

    const GstClockTime step = GST_CLOCK_TIME_IS_VALID(self->last_time)
                                  ? MAX(time, self->last_time) - MIN(time, self->last_time)
                                  : 0;
    const gboolean is_late = step >= LONG_GAP && (!GST_BUFFER_DURATION_IS_VALID(buffer) ||
                                                  step / 2 > GST_BUFFER_DURATION(buffer));

    if (is_late && !self->last_came_late)
        forget_past(self);
    self->last_came_late = is_late;
    self->last_time = time;
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *base, gboolean is_discont,
                                         GstBuffer *buffer)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    const GstClockTime time =
        base->segment.format == GST_FORMAT_TIME
            ? gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
            : GST_CLOCK_TIME_NONE;
    g_autoptr(GError) error = NULL;

    /* Here, so that a setting can change the caps of the very buffer that it is timed for. */
    if (GST_CLOCK_TIME_IS_VALID(time))
        gst_object_sync_values(GST_OBJECT(self), time);
    if (!take_in_settings(self, buffer, &error)) {
        gst_delcore_engine_post_error(&self->engine, error);
        gst_buffer_unref(buffer);
        return GST_FLOW_ERROR;
    }
    return PARENT_CLASS->submit_input_buffer(base, is_discont, buffer);
}

/* The buffer that is queued has been negotiated for, and has not been dropped as late. */
static GstFlowReturn generate_output(GstBaseTransform *base, GstBuffer **output)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    GstFlowReturn flow = GST_FLOW_OK;

    if (!base->queued_buf)
        return GST_FLOW_OK;
    if (self->input.kind != GST_DELCORE_MEDIA_BYTES &&
        gst_delcore_buffer_is_empty_gap(base->queued_buf)) {
        *output = g_steal_pointer(&base->queued_buf);
        return GST_FLOW_OK;
    }
    follow_time(self, base->queued_buf);
    if (!gst_base_transform_is_passthrough(base) && !CLASS_OF(self)->reads_crop_meta)
        flow =
            gst_delcore_intake_crop(&self->intake, &self->engine, &self->input, &base->queued_buf);
    if (flow != GST_FLOW_OK) {
        gst_buffer_replace(&base->queued_buf, NULL);
        return flow;
    }
    if (CLASS_OF(self)->take_buffer && !gst_base_transform_is_passthrough(base))
        flow = CLASS_OF(self)->take_buffer(self, g_steal_pointer(&base->queued_buf));
    else
        flow = PARENT_CLASS->generate_output(base, output);
    self->has_streamed |= flow == GST_FLOW_OK;
    return flow;
}

/* A new link sends the sticky events again, and they are no news. */
static gboolean begins_anew(GstDelcoreTransform *self, GstEvent *event)
{
    const gboolean is_segment = GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT;
    guint32 *last = is_segment ? &self->segment_seqnum : &self->stream_seqnum;
    const gboolean is_repeated = *last == gst_event_get_seqnum(event);
    GstSegment segment = self->parent.segment;

    *last = gst_event_get_seqnum(event);
    if (is_segment)
        gst_event_copy_segment(event, &segment);
    segment.position = self->parent.segment.position;
    return !is_repeated || !gst_segment_is_equal(&segment, &self->parent.segment);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    GstCaps *caps;

    switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS:
        gst_event_parse_caps(event, &caps);
        self->awaits_caps = !has_same_fields(base->sinkpad, caps);
        if (!gst_delcore_pad_finds_opaque(base->sinkpad, caps))
            g_atomic_int_set(&self->is_opaque, FALSE);
        /* A failure is told with the first buffer. */
        take_in_settings(self, NULL, NULL);
        self->awaits_caps = FALSE;
        break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
        if (begins_anew(self, event) && self->input.kind != GST_DELCORE_MEDIA_BYTES)
            forget_past(self);
        break;
    case GST_EVENT_FLUSH_STOP:
        forget_past(self);
        break;
    case GST_EVENT_EOS:
        gst_delcore_engine_announce_stats(&self->engine);
        break;
    default:
        break;
    }
    return PARENT_CLASS->sink_event(base, event);
}

/* The base class warns "not negotiated" when a flush or a stop only cuts its negotiation short. */
static gboolean post_message(GstElement *element, GstMessage *message)
{
    g_autoptr(GError) warning = NULL;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message, &warning, NULL);
    if (g_error_matches(warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) &&
        gst_delcore_pad_is_flushing(GST_BASE_TRANSFORM_SRC_PAD(element))) {
        gst_message_unref(message);
        return TRUE;
    }
    return GST_ELEMENT_CLASS(PARENT_CLASS)->post_message(element, message);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!decide_query)
        return PARENT_CLASS->propose_allocation(base, NULL, query);
    return gst_delcore_engine_propose_allocation(&GST_DELCORE_TRANSFORM(base)->engine, NULL, query);
}

/* Here, so that it follows whatever a subclass has proposed. */
static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
        gst_delcore_negotiate_answer_caps(GST_DELCORE_TRANSFORM(base), direction, query);
    else if (!PARENT_CLASS->query(base, direction, query))
        return FALSE;
    if (direction == GST_PAD_SINK) {
        gst_delcore_query_omit_interlacing(query);
        gst_delcore_explain_refusal(base->sinkpad, query);
    }
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && !gst_base_transform_is_passthrough(base))
        gst_delcore_engine_suit_upstream(&GST_DELCORE_TRANSFORM(base)->engine, base->sinkpad,
                                         query);
    return TRUE;
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    return gst_delcore_engine_decide_allocation(&GST_DELCORE_TRANSFORM(base)->engine, query) &&
           PARENT_CLASS->decide_allocation(base, query);
}

static gboolean transform_size(G_GNUC_UNUSED GstBaseTransform *base,
                               G_GNUC_UNUSED GstPadDirection direction, G_GNUC_UNUSED GstCaps *caps,
                               gsize size, GstCaps *other_caps, gsize *other_size)
{
    GstDelcoreMedia media;

    if (!gst_delcore_media_from_caps(&media, other_caps))
        return FALSE;
    *other_size = media.kind == GST_DELCORE_MEDIA_BYTES ? size : media.info.size;
    return TRUE;
}

/* The base class has left out those that describe the input's memory. */
static gboolean transform_meta(G_GNUC_UNUSED GstBaseTransform *base,
                               G_GNUC_UNUSED GstBuffer *output, GstMeta *meta,
                               G_GNUC_UNUSED GstBuffer *input)
{
    return meta->info->api != GST_VIDEO_META_API_TYPE &&
           meta->info->api != GST_VIDEO_CROP_META_API_TYPE &&
           meta->info->api != GST_PARENT_BUFFER_META_API_TYPE;
}

/* With the object lock. */
static gboolean make_op(GstDelcoreTransform *self, GError **error)
{
    DelcoreOp *op = CLASS_OF(self)->create_op(self, error);

    if (!op)
        return FALSE;
    if (op != self->op)
        delcore_op_free(self->op);
    self->op = op;
    self->op_is_stale = FALSE;
    return TRUE;
}

static gboolean refresh_op(GstDelcoreTransform *self)
{
    g_autoptr(GError) error = NULL;

    if (CLASS_OF(self)->take_settings) {
        GST_OBJECT_LOCK(self);
        make_op(self, &error);
        GST_OBJECT_UNLOCK(self);
    } else {
        try_settings(self, make_op, &error);
    }
    if (error)
        gst_delcore_engine_post_error(&self->engine, error);
    return !error;
}

GstFlowReturn gst_delcore_transform_run(GstDelcoreTransform *self, GstBuffer *input,
                                        GstBuffer *output)
{
    if (!self->is_negotiated)
        return GST_FLOW_NOT_NEGOTIATED;
    if ((!self->op || self->op_is_stale) && !refresh_op(self))
        return GST_FLOW_ERROR;
    self->has_past = TRUE;
    return gst_delcore_engine_run(&self->engine, self->op,
                                  &(GstDelcoreOperand){input, &self->input}, 1,
                                  (GstDelcoreOperand){output, &self->output});
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    return gst_delcore_transform_run(GST_DELCORE_TRANSFORM(base), input, output);
}

static void add_pad(GstElementClass *klass, const char *name, GstPadDirection direction,
                    const char *description, gboolean passes_composition)
{
    g_autoptr(GstCaps) plain = gst_caps_from_string(description);
    g_autoptr(GstCaps) readable = gst_caps_copy(plain);

    if (passes_composition)
        readable = gst_caps_merge(readable, gst_delcore_caps_with_composition(plain));

    g_autoptr(GstCaps) caps = gst_delcore_caps_from_plain(readable, GST_DELCORE_FORM_ANY);

    gst_element_class_add_pad_template(
        klass, gst_delcore_template_new(name, direction, caps,
                                        GST_DELCORE_TRANSFORM_CLASS(klass)->find_untouched ? plain
                                                                                           : NULL));
}

void gst_delcore_transform_class_describe(GstDelcoreTransformClass *klass, const char *name,
                                          const char *classification, const char *description,
                                          const char *sink_caps, const char *src_caps)
{
    /* A filter of raw video leaves attached text for a later element to draw. */
    const gboolean passes_composition =
        g_str_has_prefix(sink_caps, "video/x-raw,") && g_str_has_prefix(src_caps, "video/x-raw,");

    /* GObject does not let a class inherit these two. */
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), name, classification,
                                          description, "The gst-delcore authors");
    add_pad(GST_ELEMENT_CLASS(klass), "sink", GST_PAD_SINK, sink_caps, passes_composition);
    add_pad(GST_ELEMENT_CLASS(klass), "src", GST_PAD_SRC, src_caps, passes_composition);
}

static void gst_delcore_transform_class_init(GstDelcoreTransformClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->dispatch_properties_changed = dispatch_properties_changed;
    object_class->finalize = finalize;
    gst_delcore_engine_install_properties(object_class,
                                          G_STRUCT_OFFSET(GstDelcoreTransform, engine));
    GST_ELEMENT_CLASS(klass)->post_message = post_message;
    base_class->start = start;
    base_class->stop = stop;
    base_class->transform_caps = gst_delcore_negotiate_transform_caps;
    base_class->fixate_caps = gst_delcore_negotiate_fixate_caps;
    base_class->set_caps = set_caps;
    base_class->sink_event = sink_event;
    base_class->submit_input_buffer = submit_input_buffer;
    base_class->generate_output = generate_output;
    base_class->propose_allocation = propose_allocation;
    base_class->query = answer_query;
    base_class->decide_allocation = decide_allocation;
    base_class->transform_size = transform_size;
    base_class->transform_meta = transform_meta;
    base_class->transform = transform;
}

static void gst_delcore_transform_init(GstDelcoreTransform *self)
{
    self->engine.element = GST_ELEMENT(self);
    self->settings_changed = TRUE;
    self->last_time = GST_CLOCK_TIME_NONE;
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), TRUE);
    gst_delcore_pad_report_flushing(GST_BASE_TRANSFORM_SINK_PAD(self));
}
