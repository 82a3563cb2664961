#include "gst/base/transform.h"

#include "gst/base/negotiate.h"

#define GST_CAT_DEFAULT gst_delcore_debug

G_DEFINE_ABSTRACT_TYPE(GstDelcoreTransform, gst_delcore_transform, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_transform_parent_class)
#define CLASS_OF(self) GST_DELCORE_TRANSFORM_CLASS(G_OBJECT_GET_CLASS(self))

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    if (gst_delcore_setting_set(object, value, pspec))
        g_atomic_int_set(&GST_DELCORE_TRANSFORM(object)->settings_changed, TRUE);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_engine_get_property(&GST_DELCORE_TRANSFORM(object)->engine, value, pspec);
}

static void constructed(GObject *object)
{
    G_OBJECT_CLASS(PARENT_CLASS)->constructed(object);
    gst_delcore_negotiate_all_forms(CLASS_OF(object));
}

static void finalize(GObject *object)
{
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
    self->is_negotiated = FALSE;
    gst_delcore_engine_stop(&self->engine);
    return TRUE;
}

/* Returns whether passthrough has been switched. */
static gboolean choose_passthrough(GstDelcoreTransform *self)
{
    GstBaseTransform *base = GST_BASE_TRANSFORM(self);

    GST_OBJECT_LOCK(self);

    const gboolean is_neutral = self->input.form == self->output.form &&
                                CLASS_OF(self)->is_neutral && CLASS_OF(self)->is_neutral(self);

    GST_OBJECT_UNLOCK(self);
    if (is_neutral == gst_base_transform_is_passthrough(base))
        return FALSE;
    gst_base_transform_set_passthrough(base, is_neutral);
    /* The frames that pass it by would be missing from its state. */
    g_clear_pointer(&self->op, delcore_op_free);
    return TRUE;
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);

    g_clear_pointer(&self->op, delcore_op_free);
    self->is_negotiated = gst_delcore_media_from_caps(&self->input, input) &&
                          gst_delcore_media_from_caps(&self->output, output);
    if (self->is_negotiated)
        choose_passthrough(self);
    return self->is_negotiated;
}

static void take_in_settings(GstDelcoreTransform *self, GstBuffer *buffer)
{
    gboolean changed = g_atomic_int_compare_and_exchange(&self->settings_changed, TRUE, FALSE);

    if (CLASS_OF(self)->update)
        changed = CLASS_OF(self)->update(self, buffer, changed);
    self->op_is_stale |= changed;
    if (changed && self->is_negotiated && choose_passthrough(self)) {
        /* Who allocates has changed on both sides. */
        gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(self));
        gst_base_transform_reconfigure_sink(GST_BASE_TRANSFORM(self));
    }
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *base, gboolean is_discont,
                                         GstBuffer *buffer)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    const GstClockTime time =
        base->segment.format == GST_FORMAT_TIME
            ? gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
            : GST_CLOCK_TIME_NONE;

    /* Here, so that a setting can change the caps of the very buffer that it is timed for. */
    if (GST_CLOCK_TIME_IS_VALID(time))
        gst_object_sync_values(GST_OBJECT(self), time);
    take_in_settings(self, buffer);
    if (self->op && GST_BUFFER_IS_DISCONT(buffer))
        delcore_op_reset(self->op);
    return PARENT_CLASS->submit_input_buffer(base, is_discont, buffer);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);

    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
        take_in_settings(self, NULL);
    else if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP && self->op)
        delcore_op_reset(self->op);
    else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
        g_object_notify(G_OBJECT(self), "stats"); /* which gst-launch-1.0 -v prints */
    return PARENT_CLASS->sink_event(base, event);
}

static gboolean is_flushing(GstPad *pad)
{
    GST_OBJECT_LOCK(pad);

    const gboolean result = GST_PAD_IS_FLUSHING(pad);

    GST_OBJECT_UNLOCK(pad);
    return result;
}

/* The base class warns "not negotiated" when a flush or a stop only cuts its negotiation short. */
static gboolean post_message(GstElement *element, GstMessage *message)
{
    g_autoptr(GError) warning = NULL;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message, &warning, NULL);
    if (g_error_matches(warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) &&
        is_flushing(GST_BASE_TRANSFORM_SRC_PAD(element))) {
        gst_message_unref(message);
        return TRUE;
    }
    return GST_ELEMENT_CLASS(PARENT_CLASS)->post_message(element, message);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!decide_query)
        return PARENT_CLASS->propose_allocation(base, NULL, query);
    return gst_delcore_engine_propose_allocation(&GST_DELCORE_TRANSFORM(base)->engine, query);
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
           meta->info->api != GST_PARENT_BUFFER_META_API_TYPE;
}

static gboolean refresh_op(GstDelcoreTransform *self)
{
    g_autoptr(GError) error = NULL;

    GST_OBJECT_LOCK(self);

    DelcoreOp *op = CLASS_OF(self)->create_op(self, &error);

    GST_OBJECT_UNLOCK(self);
    if (!op) {
        gst_delcore_engine_post_error(&self->engine, error);
        return FALSE;
    }
    if (op != self->op)
        delcore_op_free(self->op);
    self->op = op;
    self->op_is_stale = FALSE;
    return TRUE;
}

GstFlowReturn gst_delcore_transform_run(GstDelcoreTransform *self, GstBuffer *input,
                                        GstBuffer *output)
{
    if (!self->is_negotiated)
        return GST_FLOW_NOT_NEGOTIATED;
    if ((!self->op || self->op_is_stale) && !refresh_op(self))
        return GST_FLOW_ERROR;
    return gst_delcore_engine_run(&self->engine, self->op,
                                  &(GstDelcoreOperand){input, &self->input}, 1,
                                  (GstDelcoreOperand){output, &self->output});
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    return gst_delcore_transform_run(GST_DELCORE_TRANSFORM(base), input, output);
}

static void add_pad(GstElementClass *klass, const char *name, GstPadDirection direction,
                    const char *description)
{
    g_autoptr(GstCaps) plain = gst_caps_from_string(description);
    g_autoptr(GstCaps) caps = gst_delcore_caps_from_plain(plain, GST_DELCORE_FORM_ANY);

    gst_element_class_add_pad_template(klass,
                                       gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
}

void gst_delcore_transform_class_describe(GstDelcoreTransformClass *klass, const char *name,
                                          const char *classification, const char *description,
                                          const char *sink_caps, const char *src_caps)
{
    /* GObject does not let a class inherit these two. */
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), name, classification,
                                          description, "The gst-delcore authors");
    add_pad(GST_ELEMENT_CLASS(klass), "sink", GST_PAD_SINK, sink_caps);
    add_pad(GST_ELEMENT_CLASS(klass), "src", GST_PAD_SRC, src_caps);
}

static void gst_delcore_transform_class_init(GstDelcoreTransformClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->constructed = constructed;
    object_class->finalize = finalize;
    gst_delcore_engine_install_properties(object_class,
                                          G_STRUCT_OFFSET(GstDelcoreTransform, engine));
    GST_ELEMENT_CLASS(klass)->post_message = post_message;
    base_class->start = start;
    base_class->stop = stop;
    base_class->set_caps = set_caps;
    base_class->sink_event = sink_event;
    base_class->submit_input_buffer = submit_input_buffer;
    base_class->propose_allocation = propose_allocation;
    base_class->decide_allocation = decide_allocation;
    base_class->transform_size = transform_size;
    base_class->transform_meta = transform_meta;
    base_class->transform = transform;
}

static void gst_delcore_transform_init(GstDelcoreTransform *self)
{
    self->engine.element = GST_ELEMENT(self);
    self->settings_changed = TRUE;
}
