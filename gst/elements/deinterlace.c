/* delcoredeinterlace's properties, and what it does about events and queries. */
#include "gst/elements/deinterlace.h"

#include "gst/elements/elements.h"

#include <string.h>

/* The frame that waits, and the one before it. */
#define HELD_BUFFERS 2

typedef GstDelcoreTransformClass GstDelcoreDeinterlaceClass;

G_DEFINE_TYPE(GstDelcoreDeinterlace, gst_delcore_deinterlace, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_deinterlace_parent_class)
#define SELF(object) ((GstDelcoreDeinterlace *)(object))

GST_DELCORE_DEFINE_ENUM(GstDelcoreDeinterlaceMethod, method,
                        {METHOD_ADAPTIVE, "Motion adaptive, from five fields", "adaptive"},
                        {METHOD_LINEAR, "The mean of the rows above and below", "linear"},
                        {METHOD_YADIF, "The same as adaptive", "yadif"},
                        {METHOD_GREEDYH, "The same as adaptive", "greedyh"})
GST_DELCORE_DEFINE_ENUM(GstDelcoreDeinterlaceMode, mode,
                        {MODE_AUTO, "Those that caps and flags call interlaced", "auto"},
                        {MODE_INTERLACED, "All", "interlaced"}, {MODE_DISABLED, "None", "disabled"},
                        {MODE_AUTO_STRICT, "The same as auto", "auto-strict"})
GST_DELCORE_DEFINE_ENUM(GstDelcoreDeinterlaceFields, fields,
                        {FIELDS_ALL, "Both, at twice the frame rate", "all"},
                        {FIELDS_TOP, "Top fields only", "top"},
                        {FIELDS_BOTTOM, "Bottom fields only", "bottom"},
                        {FIELDS_AUTO, "Both if downstream takes that rate, else top", "auto"})
GST_DELCORE_DEFINE_ENUM(GstDelcoreDeinterlaceOrder, order,
                        {ORDER_AUTO, "As caps and flags say", "auto"},
                        {ORDER_TOP_FIRST, "Top field first", "tff"},
                        {ORDER_BOTTOM_FIRST, "Bottom field first", "bff"})

static DeinterlaceSettings read_settings(GstDelcoreTransform *base)
{
    GST_OBJECT_LOCK(base);

    const DeinterlaceSettings settings = SELF(base)->settings;

    GST_OBJECT_UNLOCK(base);
    return settings;
}

static GstCaps *transform_plain_caps(GstDelcoreTransform *base, GstPadDirection direction,
                                     const GstCaps *caps)
{
    const DeinterlaceSettings settings = read_settings(base);

    return deinterlace_transform_caps(&settings, direction, caps);
}

/* @frame_time stands in where the caps have no rate. */
static void update_latency(GstDelcoreDeinterlace *self, GstClockTime frame_time)
{
    const GstVideoInfo *info = &self->parent.input.info;

    if (info->fps_n > 0)
        frame_time = gst_util_uint64_scale_int_ceil(GST_SECOND, info->fps_d, info->fps_n);

    const GstClockTime latency = (deinterlace_count_delay(self) * frame_time + 1) / 2;

    GST_OBJECT_LOCK(self);

    /* A rate that varies would else have the pipeline work its latency out on every frame. */
    const gboolean is_news =
        info->fps_n > 0 || latency == 0 ? latency != self->latency : latency > self->latency;

    if (is_news)
        self->latency = latency;
    GST_OBJECT_UNLOCK(self);
    if (is_news)
        gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreDeinterlace *self = SELF(base);
    const DeinterlaceSettings settings = changed ? read_settings(base) : self->active;

    changed = memcmp(&settings, &self->active, sizeof settings) != 0;
    if (changed || base->awaits_caps)
        deinterlace_drain(self);
    if (base->awaits_caps)
        deinterlace_clear_steps(self);
    if (settings.mode != self->active.mode || settings.fields != self->active.fields)
        gst_base_transform_reconfigure_src(&base->parent);
    self->active = settings;
    if (changed && buffer && base->is_negotiated)
        update_latency(self, 0);
    return changed;
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    return deinterlace_is_idle(SELF(base));
}

static GstDelcoreUntouched find_untouched(GstDelcoreTransform *base)
{
    const DeinterlaceMode mode = SELF(base)->settings.mode;

    return mode == MODE_DISABLED     ? GST_DELCORE_UNTOUCHED_ALL
           : mode == MODE_INTERLACED ? GST_DELCORE_UNTOUCHED_NONE
                                     : GST_DELCORE_UNTOUCHED_PROGRESSIVE;
}

static GstFlowReturn take_buffer(GstDelcoreTransform *base, GstBuffer *buffer)
{
    const guint per_frame = deinterlace_has_separate_fields(&base->input.info) ? 2 : 1;

    if (base->input.info.fps_n == 0 && GST_BUFFER_DURATION_IS_VALID(buffer))
        update_latency(SELF(base), per_frame * GST_BUFFER_DURATION(buffer));
    return deinterlace_take(SELF(base), buffer);
}

static void finish_past(GstDelcoreTransform *base)
{
    deinterlace_drain(SELF(base));
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    if (!PARENT_CLASS->set_caps(base, input, output))
        return FALSE;
    /* Another form of caps can end passthrough or begin it. */
    if (gst_base_transform_is_passthrough(base))
        deinterlace_drop_frames(SELF(base));
    update_latency(SELF(base), 0);
    return TRUE;
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *base, gboolean is_discont,
                                         GstBuffer *buffer)
{
    if (gst_delcore_buffer_is_empty_gap(buffer))
        deinterlace_drain(SELF(base));

    const GstFlowReturn flow = PARENT_CLASS->submit_input_buffer(base, is_discont, buffer);

    SELF(base)->has_lost_frames |= flow == GST_BASE_TRANSFORM_FLOW_DROPPED;
    return flow;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    const GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_FLUSH_STOP)
        deinterlace_drop_frames(SELF(base));
    else if (type == GST_EVENT_EOS || type == GST_EVENT_GAP || type == GST_EVENT_SEGMENT_DONE ||
             gst_video_event_parse_still_frame(event, NULL))
        deinterlace_drain(SELF(base));
    return PARENT_CLASS->sink_event(base, event);
}

static void add_latency(GstDelcoreDeinterlace *self, GstQuery *query)
{
    GstClockTime least, most;
    gboolean is_live;

    gst_query_parse_latency(query, &is_live, &least, &most);
    GST_OBJECT_LOCK(self);
    gst_query_set_latency(query, is_live, least + self->latency,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + self->latency : most);
    GST_OBJECT_UNLOCK(self);
}

static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    /* Upstream wants its buffers back. */
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN && direction == GST_PAD_SINK)
        deinterlace_drain(SELF(base));
    if (!PARENT_CLASS->query(base, direction, query))
        return FALSE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
        add_latency(SELF(base), query);
    return TRUE;
}

/* A camera's pool has only as many buffers as are asked for. */
static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    const GstDelcoreTransform *transform = GST_DELCORE_TRANSFORM(base);
    g_autoptr(GstBufferPool) pool = NULL;
    guint size = transform->input.info.size, downstreams = 0;

    if (!PARENT_CLASS->propose_allocation(base, decide_query, query))
        return FALSE;
    if (!decide_query)
        return TRUE;
    /* Progressive frames among the others go on as they are. */
    if (transform->input.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
        gst_query_get_n_allocation_pools(decide_query) > 0)
        gst_query_parse_nth_allocation_pool(decide_query, 0, NULL, NULL, &downstreams, NULL);
    if (gst_query_get_n_allocation_pools(query) == 0)
        gst_query_add_allocation_pool(query, NULL, size, 0, 0);
    gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, NULL, NULL);
    gst_query_set_nth_allocation_pool(query, 0, pool, size, HELD_BUFFERS + downstreams, 0);
    return TRUE;
}

static gboolean stop(GstBaseTransform *base)
{
    deinterlace_drop_frames(SELF(base));
    deinterlace_clear_steps(SELF(base));
    SELF(base)->has_lost_frames = FALSE;
    GST_OBJECT_LOCK(base);
    SELF(base)->latency = 0;
    GST_OBJECT_UNLOCK(base);
    return PARENT_CLASS->stop(base);
}

static void gst_delcore_deinterlace_class_init(GstDelcoreDeinterlaceClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);
    const char *caps = deinterlace_describe_caps();

    klass->find_untouched = find_untouched;
    gst_delcore_transform_class_describe(
        klass, "DELcore deinterlacer", "Filter/Effect/Video/Deinterlace/Hardware",
        "Makes a whole frame of each field of interlaced video", caps, caps);
#define INSTALL(member, name, nick, blurb, default_value)                                          \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass),                                             \
                                G_STRUCT_OFFSET(GstDelcoreDeinterlace, settings.member),           \
                                g_param_spec_enum(name, nick, blurb, member##_get_type(),          \
                                                  default_value, GST_DELCORE_LIVE))
    INSTALL(method, "method", "Method", "How the rows that a field lacks are made",
            METHOD_ADAPTIVE);
    INSTALL(mode, "mode", "Mode", "Which frames are deinterlaced", MODE_AUTO);
    INSTALL(fields, "fields", "Fields", "Which fields become frames", FIELDS_ALL);
    INSTALL(order, "tff", "Field order", "Which field of an interleaved frame is the earlier",
            ORDER_AUTO);
#undef INSTALL
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->take_buffer = take_buffer;
    klass->finish_past = finish_past;
    klass->transform_plain_caps = transform_plain_caps;
    base_class->set_caps = set_caps;
    base_class->submit_input_buffer = submit_input_buffer;
    base_class->sink_event = sink_event;
    base_class->query = answer_query;
    base_class->propose_allocation = propose_allocation;
    base_class->stop = stop;
}

static void gst_delcore_deinterlace_init(GstDelcoreDeinterlace *self)
{
    self->last_time = GST_CLOCK_TIME_NONE;
}
