#include "gst/base/polygons.h"
#include "gst/base/pool.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"
#include "gst/elements/motion-alarms.h"

#include <delcore/motion.h>

#define CAPS gst_delcore_describe_video(DELCORE_USE_BYTES, NULL)

typedef GstDelcoreTransformClass GstDelcoreMotionClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreMotionSettings settings;
    guint stop_frames;
    GValue zones, ignore;

    /* The streaming thread's. */
    GArray *zone_polygons, *ignored_polygons; /* that the operation has, or NULL */
    GstDelcoreAlarms alarms;
} GstDelcoreMotion;

G_DEFINE_TYPE(GstDelcoreMotion, gst_delcore_motion, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_motion_parent_class)

static void report(GstDelcoreMotion *self, GstBuffer *buffer)
{
    GST_OBJECT_LOCK(self);

    const guint stop_frames = self->stop_frames;

    GST_OBJECT_UNLOCK(self);
    gst_delcore_alarms_watch(&self->alarms, self->zone_polygons);
    gst_delcore_alarms_report(&self->alarms, self->parent.op, buffer, stop_frames);
}

/* With a NULL @output nothing is drawn, and the regions go on @input. */
static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstDelcoreMotion *self = (GstDelcoreMotion *)base;

    /* The background is about to be learnt anew. */
    if (!self->parent.op || !self->parent.has_past)
        gst_delcore_alarms_stop(&self->alarms);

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
        gst_delcore_alarms_stop(&((GstDelcoreMotion *)base)->alarms);
    return PARENT_CLASS->sink_event(base, event);
}

static gboolean stop(GstBaseTransform *base)
{
    gst_delcore_alarms_stop(&((GstDelcoreMotion *)base)->alarms);
    return PARENT_CLASS->stop(base);
}

static gboolean are_same(const GArray *kept, const GArray *polygons)
{
    for (guint i = 0; kept && i < MIN(kept->len, polygons->len); i++)
        if (!gst_delcore_polygons_match(kept, polygons, i))
            return FALSE;
    return kept && kept->len == polygons->len;
}

/* A controller changes some setting on every frame, and zones take long to lay out. */
static gboolean set_zones(GstDelcoreMotion *self, DelcoreOp *op, GError **error)
{
    g_autoptr(GArray) zones = gst_delcore_polygons_read(&self->zones, "zones", error);
    g_autoptr(GArray) ignored =
        zones ? gst_delcore_polygons_read(&self->ignore, "ignore", error) : NULL;

    if (!ignored)
        return FALSE;
    if (op == self->parent.op && are_same(self->zone_polygons, zones) &&
        are_same(self->ignored_polygons, ignored))
        return TRUE;
    if (!delcore_motion_set_zones(op, (const DelcorePolygon *)zones->data, zones->len,
                                  (const DelcorePolygon *)ignored->data, ignored->len, error))
        return FALSE;
    g_clear_pointer(&self->zone_polygons, g_array_unref);
    g_clear_pointer(&self->ignored_polygons, g_array_unref);
    self->zone_polygons = g_steal_pointer(&zones);
    self->ignored_polygons = g_steal_pointer(&ignored);
    return TRUE;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    GstDelcoreMotion *self = (GstDelcoreMotion *)base;

    if (base->op)
        return delcore_motion_set(base->op, &self->settings, error) &&
                       set_zones(self, base->op, error)
                   ? base->op
                   : NULL;

    g_autoptr(DelcoreOp) op = delcore_op_new_motion(&base->input.video, &self->settings, error);

    return op && set_zones(self, op, error) ? g_steal_pointer(&op) : NULL;
}

static void finalize(GObject *object)
{
    GstDelcoreMotion *self = (GstDelcoreMotion *)object;

    g_clear_pointer(&self->zone_polygons, g_array_unref);
    g_clear_pointer(&self->ignored_polygons, g_array_unref);
    gst_delcore_alarms_clear(&self->alarms);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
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
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreMotion, zones),
        gst_delcore_param_spec_polygons("zones", "Zones",
                                        "Where to look, each with its own start and stop (empty = "
                                        "everywhere), " GST_DELCORE_POLYGONS_SYNTAX));
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreMotion, ignore),
        gst_delcore_param_spec_polygons(
            "ignore", "Ignore",
            "What to pay no heed to, in any zone, " GST_DELCORE_POLYGONS_SYNTAX));
}

static void gst_delcore_motion_class_init(GstDelcoreMotionClass *klass)
{
    gst_delcore_transform_class_describe(
        klass, "DELcore motion detector", "Filter/Analyzer/Video/Hardware",
        "Marks what moves against a learnt background, and tells when motion starts and stops",
        CAPS, CAPS);
    install_properties(G_OBJECT_CLASS(klass));
    G_OBJECT_CLASS(klass)->finalize = finalize;
    klass->parent.set_caps = set_caps;
    klass->parent.transform = transform;
    klass->parent.transform_ip = transform_ip;
    klass->parent.propose_allocation = propose_allocation;
    klass->parent.sink_event = sink_event;
    klass->parent.stop = stop;
    klass->update = update;
    klass->create_op = create_op;
}

static void gst_delcore_motion_init(GstDelcoreMotion *self)
{
    gst_delcore_alarms_init(&self->alarms, GST_BASE_TRANSFORM(self));
}
