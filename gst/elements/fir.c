#include "gst/base/audio-filter.h"
#include "gst/base/numbers.h"
#include "gst/elements/elements.h"

#include <delcore/error.h>

/* A moment in the stream. Either member may be unknown, which is -1 for both. */
typedef struct {
    GstClockTime time;
    guint64 offset;
} Position;

typedef GstDelcoreAudioFilterClass GstDelcoreFirClass;
typedef struct {
    GstDelcoreAudioFilter parent;
    GValue kernel;
    guint64 latency;

    /* The streaming thread's. The settings are read together, once for each change. */
    GArray *taps;
    gsize next_delay;
    gsize delay; /* the latency in force, in frames */
    gsize held;  /* frames that have come in and not left; it rises to the delay */
    gboolean owes_discont;
    Position input_end;
} GstDelcoreFir;

G_DEFINE_TYPE(GstDelcoreFir, gst_delcore_fir, GST_TYPE_DELCORE_AUDIO_FILTER)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_fir_parent_class)

static GstClockTime time_of(const GstDelcoreFir *self, guint64 n_frames)
{
    return gst_util_uint64_scale_int_round(n_frames, GST_SECOND, self->parent.info.rate);
}

static Position step_back(const GstDelcoreFir *self, Position position, gsize n_frames)
{
    if (GST_CLOCK_TIME_IS_VALID(position.time))
        position.time -= MIN(position.time, time_of(self, n_frames));
    if (position.offset != GST_BUFFER_OFFSET_NONE)
        position.offset -= MIN(position.offset, n_frames);
    return position;
}

/* Cuts @buffer down to its last @n_frames, which lie between @start and @end. */
static void place(GstDelcoreFir *self, GstBuffer *buffer, gsize n_frames, Position start,
                  Position end)
{
    const gsize size = n_frames * self->parent.info.bpf;

    gst_buffer_resize(buffer, (gssize)(gst_buffer_get_size(buffer) - size), (gssize)size);
    GST_BUFFER_PTS(buffer) = start.time;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_IS_VALID(start.time)
                                      ? end.time - MIN(start.time, end.time)
                                      : time_of(self, n_frames);
    GST_BUFFER_OFFSET(buffer) = start.offset;
    GST_BUFFER_OFFSET_END(buffer) = end.offset;
    if (self->owes_discont)
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
    self->owes_discont = FALSE;
}

/* Pushes the frames that are held, but for the last @keep, as if silence followed them. */
static void drain(GstDelcoreFir *self, gsize keep)
{
    GstDelcoreTransform *base = GST_DELCORE_TRANSFORM(self);
    const gsize held = self->held;
    g_autoptr(GstBuffer) tail = NULL;

    self->held = MIN(held, keep);
    if (held <= keep || !base->op)
        return;

    g_autoptr(GstBuffer) silence = gst_buffer_new();
    const gsize size = (self->delay - keep) * self->parent.info.bpf;

    if (gst_delcore_audio_filter_allocate(&self->parent, size, &tail) != GST_FLOW_OK ||
        gst_delcore_engine_run(&base->engine, base->op, &(GstDelcoreOperand){silence, &base->input},
                               1, (GstDelcoreOperand){tail, &base->output}) != GST_FLOW_OK)
        return;
    place(self, tail, held - keep, step_back(self, self->input_end, held),
          step_back(self, self->input_end, keep));
    gst_pad_push(GST_BASE_TRANSFORM_SRC_PAD(self), g_steal_pointer(&tail));
}

static gboolean take_settings(GstDelcoreTransform *base, GError **error)
{
    static const DelcoreAudioInfo mono = {DELCORE_SAMPLE_F32, 1};
    static const gdouble unit = 1;
    GstDelcoreFir *self = (GstDelcoreFir *)base;
    g_autoptr(GArray) taps = gst_delcore_numbers_read(&self->kernel, "kernel", error);

    if (!taps)
        return FALSE;
    if (taps->len == 0)
        g_array_append_val(taps, unit);
    if (self->latency > DELCORE_MAX_TAPS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the latency is %" G_GUINT64_FORMAT " samples; the limit is %d", self->latency,
                    DELCORE_MAX_TAPS);
        return FALSE;
    }

    /* The filter in use keeps its taps until it has given the tail that a new latency asks for. */
    g_autoptr(DelcoreOp) trial =
        delcore_op_new_fir(&mono, &g_array_index(taps, gdouble, 0), taps->len, error);

    if (!trial)
        return FALSE;
    g_clear_pointer(&self->taps, g_array_unref);
    self->taps = g_steal_pointer(&taps);
    self->next_delay = self->latency;
    return TRUE;
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreFir *self = (GstDelcoreFir *)base;

    if (buffer && GST_BUFFER_IS_DISCONT(buffer)) {
        drain(self, 0);
        self->owes_discont = TRUE;
    }
    if (!changed)
        return FALSE;

    const gsize delay = self->next_delay;

    if (delay != self->delay && base->is_negotiated)
        gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
    drain(self, delay);
    self->delay = delay;
    return TRUE;
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    const GstDelcoreFir *self = (GstDelcoreFir *)base;

    return self->taps && self->taps->len == 1 && g_array_index(self->taps, gdouble, 0) == 1 &&
           self->delay == 0;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreFir *self = (GstDelcoreFir *)base;
    const gdouble *taps = &g_array_index(self->taps, gdouble, 0);

    if (!base->op)
        return delcore_op_new_fir(&self->parent.audio, taps, self->taps->len, error);
    return delcore_fir_set(base->op, taps, self->taps->len, error) ? base->op : NULL;
}

/* Moves the output back by the delay, dropping what would come before the stream's start. */
static GstFlowReturn generate_output(GstBaseTransform *base, GstBuffer **output)
{
    GstDelcoreFir *self = (GstDelcoreFir *)base;
    const GstFlowReturn flow = PARENT_CLASS->generate_output(base, output);

    if (flow != GST_FLOW_OK || !*output)
        return flow;
    if (self->delay == 0) {
        self->owes_discont = FALSE;
        return flow;
    }

    const gsize n_frames = gst_buffer_get_size(*output) / self->parent.info.bpf;
    const gsize n_dropped = MIN(n_frames, self->delay - self->held);
    Position input = {GST_BUFFER_PTS(*output), GST_BUFFER_OFFSET(*output)};

    if (!GST_CLOCK_TIME_IS_VALID(input.time) && self->held > 0)
        input.time = self->input_end.time;
    self->input_end = input;
    if (GST_CLOCK_TIME_IS_VALID(input.time))
        self->input_end.time += GST_BUFFER_DURATION_IS_VALID(*output) ? GST_BUFFER_DURATION(*output)
                                                                      : time_of(self, n_frames);
    if (input.offset != GST_BUFFER_OFFSET_NONE)
        self->input_end.offset += n_frames;

    /* A drop by the base class would mark the next buffer as a discontinuity. */
    if (n_dropped == n_frames)
        g_clear_pointer(output, gst_buffer_unref);
    else
        place(self, *output, n_frames - n_dropped, step_back(self, input, self->held),
              step_back(self, self->input_end, self->delay));
    self->held += n_dropped;
    return flow;
}

static gboolean changes_caps(GstBaseTransform *base, GstEvent *event)
{
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(base));
    GstCaps *caps;

    gst_event_parse_caps(event, &caps);
    return !current || !gst_caps_is_equal(current, caps);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDelcoreFir *self = (GstDelcoreFir *)base;
    const GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_FLUSH_STOP)
        self->held = 0;
    else if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT || type == GST_EVENT_SEGMENT_DONE ||
             type == GST_EVENT_GAP || (type == GST_EVENT_CAPS && changes_caps(base, event)))
        drain(self, 0);
    return PARENT_CLASS->sink_event(base, event);
}

static gboolean query(GstBaseTransform *base, GstPadDirection direction, GstQuery *question)
{
    GstDelcoreFir *self = (GstDelcoreFir *)base;
    GstClockTime min, max;
    gboolean is_live;

    if (!PARENT_CLASS->query(base, direction, question))
        return FALSE;
    if (direction != GST_PAD_SRC || GST_QUERY_TYPE(question) != GST_QUERY_LATENCY)
        return TRUE;
    GST_OBJECT_LOCK(self);

    const GstClockTime latency =
        self->parent.info.rate ? time_of(self, MIN(self->latency, DELCORE_MAX_TAPS)) : 0;

    GST_OBJECT_UNLOCK(self);
    gst_query_parse_latency(question, &is_live, &min, &max);
    gst_query_set_latency(question, is_live, min + latency,
                          GST_CLOCK_TIME_IS_VALID(max) ? max + latency : max);
    return TRUE;
}

/* The latency as a time follows the rate. */
static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    if (!PARENT_CLASS->set_caps(base, input, output))
        return FALSE;
    if (((GstDelcoreFir *)base)->delay > 0)
        gst_element_post_message(GST_ELEMENT(base), gst_message_new_latency(GST_OBJECT(base)));
    return TRUE;
}

static gboolean stop(GstBaseTransform *base)
{
    ((GstDelcoreFir *)base)->held = 0;
    return PARENT_CLASS->stop(base);
}

static void finalize(GObject *object)
{
    GstDelcoreFir *self = (GstDelcoreFir *)object;

    g_clear_pointer(&self->taps, g_array_unref);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void gst_delcore_fir_class_init(GstDelcoreFirClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    gst_delcore_audio_filter_class_describe(klass, "DELcore FIR filter",
                                            "Convolves audio with a kernel of up to 8192 taps");
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreFir, kernel),
        gst_delcore_param_spec_numbers(
            "kernel", "Kernel",
            "The impulse response, up to 8192 numbers; empty is <1>. From C, pass a GST_TYPE_ARRAY "
            "to g_object_set_property(), or audiofirfilter's GValueArray to "
            "gst_util_set_object_array(), never to g_object_set()"));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreFir, latency),
        g_param_spec_uint64("latency", "Latency",
                            "The kernel's delay in samples, up to 8192, which is taken off the "
                            "start of the output and made up at its end",
                            0, G_MAXUINT64, 0, GST_DELCORE_CONTROLLABLE));
    object_class->finalize = finalize;
    base_class->generate_output = generate_output;
    base_class->sink_event = sink_event;
    base_class->query = query;
    base_class->set_caps = set_caps;
    base_class->stop = stop;
    klass->take_settings = take_settings;
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_fir_init(G_GNUC_UNUSED GstDelcoreFir *self)
{
}
