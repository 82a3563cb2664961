#include "gst/base/pool.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/motion.h>

#define CAPS gst_delcore_describe_video(DELCORE_USE_BYTES, NULL)
#define REGION_TYPE "motion"
#define MESSAGE_NAME "delcore-motion"

typedef GstDelcoreTransformClass GstDelcoreMotionClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreMotionSettings settings;
    guint stop_frames;

    /* The streaming thread's. */
    gboolean is_moving; /* a start has been posted, and no stop since */
    guint still_frames;
    GstClockTime timestamp, stream_time, running_time; /* of the last frame with motion */
} GstDelcoreMotion;

G_DEFINE_TYPE(GstDelcoreMotion, gst_delcore_motion, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_motion_parent_class)

static void set_moving(GstDelcoreMotion *self, gboolean is_moving)
{
    if (is_moving == self->is_moving)
        return;
    self->is_moving = is_moving;

    /* clang-format off */
    GstStructure *structure = gst_structure_new(MESSAGE_NAME,
        "event", G_TYPE_STRING, is_moving ? "start" : "stop",
        "timestamp", G_TYPE_UINT64, self->timestamp,
        "stream-time", G_TYPE_UINT64, self->stream_time,
        "running-time", G_TYPE_UINT64, self->running_time, NULL);
    /* clang-format on */

    gst_element_post_message(GST_ELEMENT(self),
                             gst_message_new_element(GST_OBJECT(self), structure));
}

static void note_time(GstDelcoreMotion *self, GstClockTime timestamp)
{
    const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;

    self->timestamp = timestamp;
    self->stream_time = self->running_time = GST_CLOCK_TIME_NONE;
    if (segment->format == GST_FORMAT_TIME) {
        self->stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp);
        self->running_time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, timestamp);
    }
}

static void report(GstDelcoreMotion *self, GstBuffer *buffer)
{
    guint count, stop_frames;
    const DelcoreRect *regions = delcore_motion_get_regions(self->parent.op, &count);

    for (guint i = 0; i < count; i++)
        gst_buffer_add_video_region_of_interest_meta(
            buffer, REGION_TYPE, regions[i].x, regions[i].y, regions[i].width, regions[i].height)
            ->id = (gint)i;
    GST_OBJECT_LOCK(self);
    stop_frames = self->stop_frames;
    GST_OBJECT_UNLOCK(self);
    if (count > 0) {
        self->still_frames = 0;
        note_time(self, GST_BUFFER_PTS(buffer));
        set_moving(self, TRUE);
    } else if (++self->still_frames >= stop_frames) {
        set_moving(self, FALSE);
    }
}

/* With a NULL @output nothing is drawn, and the regions go on @input. */
static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstDelcoreMotion *self = (GstDelcoreMotion *)base;

    /* The background is about to be learnt anew. */
    if (!self->parent.op || !self->parent.has_past)
        set_moving(self, FALSE);

    const GstFlowReturn flow = gst_delcore_transform_run(&self->parent, input, output);

    if (flow == GST_FLOW_OK)
        report(self, output ? output : input);
    return flow;
}

static GstFlowReturn transform_ip(GstBaseTransform *base, GstBuffer *buffer)
{
    return transform(base, buffer, NULL);
}

/* Not passthrough, which would cost the background. Returns whether it has been switched. */
static gboolean choose_in_place(GstDelcoreTransform *base)
{
    GST_OBJECT_LOCK(base);

    const gboolean only_looks =
        !((GstDelcoreMotion *)base)->settings.draw_boxes && base->input.form == base->output.form;

    GST_OBJECT_UNLOCK(base);
    if (only_looks == gst_base_transform_is_in_place(GST_BASE_TRANSFORM(base)))
        return FALSE;
    gst_base_transform_set_in_place(GST_BASE_TRANSFORM(base), only_looks);
    return TRUE;
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    if (!PARENT_CLASS->set_caps(base, input, output))
        return FALSE;
    choose_in_place(GST_DELCORE_TRANSFORM(base));
    return TRUE;
}

static gboolean update(GstDelcoreTransform *base, G_GNUC_UNUSED GstBuffer *buffer, gboolean changed)
{
    if (changed && base->is_negotiated && choose_in_place(base)) {
        /* Who allocates has changed on both sides. */
        gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(base));
        gst_base_transform_reconfigure_sink(GST_BASE_TRANSFORM(base));
    }
    return changed;
}

static void remove_meta(GstQuery *query, GType api)
{
    for (guint index; gst_query_find_allocation_meta(query, api, &index);)
        gst_query_remove_nth_allocation_meta(query, index);
}

/* Buffers that pass through must suit downstream, and still lie where jobs can read them. */
static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    GstDelcoreEngine *engine = &GST_DELCORE_TRANSFORM(base)->engine;
    g_autoptr(GstAllocator) allocator = gst_delcore_engine_get_allocator(engine, GST_PAD_SINK);
    const gboolean answered = PARENT_CLASS->propose_allocation(base, decide_query, query);
    const gboolean takes_video_meta =
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);

    remove_meta(query, GST_VIDEO_CROP_META_API_TYPE);
    if (decide_query || !allocator)
        return answered;

    const GstAllocationParams params = gst_delcore_pool_gather_params(query);

    while (gst_query_get_n_allocation_pools(query) > 0)
        gst_query_remove_nth_allocation_pool(query, 0);
    while (gst_query_get_n_allocation_params(query) > 0)
        gst_query_remove_nth_allocation_param(query, 0);

    const gboolean proposed = gst_delcore_engine_propose_allocation(engine, &params, query);

    if (!takes_video_meta)
        remove_meta(query, GST_VIDEO_META_API_TYPE);
    return proposed;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS || GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
        set_moving((GstDelcoreMotion *)base, FALSE);
    return PARENT_CLASS->sink_event(base, event);
}

static gboolean stop(GstBaseTransform *base)
{
    set_moving((GstDelcoreMotion *)base, FALSE);
    return PARENT_CLASS->stop(base);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const DelcoreMotionSettings *settings = &((GstDelcoreMotion *)base)->settings;

    if (!base->op)
        return delcore_op_new_motion(&base->input.video, settings, error);
    return delcore_motion_configure(base->op, settings, error) ? base->op : NULL;
}

static void install_properties(GObjectClass *klass)
{
    DelcoreMotionSettings defaults;

    delcore_motion_settings_init(&defaults);
#define INSTALL(member, kind, name, nick, blurb, ...)                                              \
    gst_delcore_setting_install(                                                                   \
        klass, G_STRUCT_OFFSET(GstDelcoreMotion, member),                                          \
        g_param_spec_##kind(name, nick, blurb, __VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(settings.sensitivity, double, "sensitivity", "Sensitivity",
            "A cell of 8x8 pixels moves if its brightness is off by 50 levels at 0, 10 at 0.5 and "
            "2 at 1, and by more than its noise explains",
            0, 1, defaults.sensitivity);
    INSTALL(settings.minimum_area, uint, "minimum-area", "Minimum area",
            "Pixels that must move together to make a region", 0, G_MAXUINT, defaults.minimum_area);
    INSTALL(settings.settle_frames, uint, "settle-frames", "Frames to settle",
            "Frames after which something that has stopped becomes background", 1, G_MAXUINT16,
            defaults.settle_frames);
    INSTALL(stop_frames, uint, "stop-frames", "Frames to stop",
            "Frames without a region after which the stop message is posted", 1, G_MAXUINT, 10);
    INSTALL(settings.draw_boxes, boolean, "draw-boxes", "Draw boxes",
            "Outline the regions; otherwise the picture passes untouched", FALSE);
    INSTALL(settings.box_color, uint, "box-color", "Box colour", "Of the outlines, as 0xAARRGGBB",
            0, G_MAXUINT32, defaults.box_color);
#undef INSTALL
}

static void gst_delcore_motion_class_init(GstDelcoreMotionClass *klass)
{
    gst_delcore_transform_class_describe(
        klass, "DELcore motion detector", "Filter/Analyzer/Video/Hardware",
        "Marks what moves against a learnt background, and tells when motion starts and stops",
        CAPS, CAPS);
    install_properties(G_OBJECT_CLASS(klass));
    klass->parent.set_caps = set_caps;
    klass->parent.transform = transform;
    klass->parent.transform_ip = transform_ip;
    klass->parent.propose_allocation = propose_allocation;
    klass->parent.sink_event = sink_event;
    klass->parent.stop = stop;
    klass->update = update;
    klass->create_op = create_op;
}

static void gst_delcore_motion_init(G_GNUC_UNUSED GstDelcoreMotion *self)
{
}
