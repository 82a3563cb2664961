#include "gst/base/engine.h"
#include "gst/base/fields.h"
#include "gst/base/formats.h"
#include "gst/base/navigation.h"
#include "gst/base/refusal.h"
#include "gst/base/region.h"
#include "gst/base/settings.h"
#include "gst/elements/compositor-caps.h"
#include "gst/elements/compositor-pad.h"
#include "gst/elements/elements.h"

#define DEFAULT_FRAME_RATE 25

typedef GstVideoAggregatorClass GstDelcoreCompositorClass;
typedef struct {
    GstVideoAggregator parent;
    GstDelcoreEngine engine;
    DelcoreBackground background;
    guint background_color;
    gboolean zero_size_is_unscaled, ignores_inactive_pads;

    /* The aggregating thread's. */
    GstDelcoreMedia output;
    DelcoreOp *op;
} GstDelcoreCompositor;

static void child_proxy_init(GstChildProxyInterface *interface);

G_DEFINE_TYPE_WITH_CODE(GstDelcoreCompositor, gst_delcore_compositor, GST_TYPE_VIDEO_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, child_proxy_init))

#define PARENT_CLASS GST_AGGREGATOR_CLASS(gst_delcore_compositor_parent_class)
#define SELF(object) ((GstDelcoreCompositor *)(object))

GST_DELCORE_DEFINE_ENUM(
    GstDelcoreBackground, background, {DELCORE_BACKGROUND_CHECKER, "Checker pattern", "checker"},
    {DELCORE_BACKGROUND_BLACK, "Black", "black"}, {DELCORE_BACKGROUND_WHITE, "White", "white"},
    {DELCORE_BACKGROUND_TRANSPARENT, "Transparent, for further compositing", "transparent"})

static GObject *get_child_by_index(GstChildProxy *proxy, guint index)
{
    GST_OBJECT_LOCK(proxy);

    GObject *pad = g_list_nth_data(GST_ELEMENT(proxy)->sinkpads, index);

    if (pad)
        gst_object_ref(pad);
    GST_OBJECT_UNLOCK(proxy);
    return pad;
}

static guint get_children_count(GstChildProxy *proxy)
{
    GST_OBJECT_LOCK(proxy);

    const guint count = GST_ELEMENT(proxy)->numsinkpads;

    GST_OBJECT_UNLOCK(proxy);
    return count;
}

static void child_proxy_init(GstChildProxyInterface *interface)
{
    interface->get_child_by_index = get_child_by_index;
    interface->get_children_count = get_children_count;
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *name,
                               const GstCaps *caps)
{
    GstPad *pad = GST_ELEMENT_CLASS(PARENT_CLASS)->request_new_pad(element, template, name, caps);

    if (pad)
        gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
    return pad;
}

static void release_pad(GstElement *element, GstPad *pad)
{
    gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
    GST_ELEMENT_CLASS(PARENT_CLASS)->release_pad(element, pad);
}

static gboolean start(GstAggregator *base)
{
    return PARENT_CLASS->start(base) && gst_delcore_engine_start(&SELF(base)->engine);
}

static gboolean stop_pad(G_GNUC_UNUSED GstElement *element, GstPad *sink,
                         G_GNUC_UNUSED gpointer data)
{
    GstDelcoreCompositorPad *pad = (GstDelcoreCompositorPad *)sink;

    gst_delcore_compositor_pad_forget_frame(pad, NULL);
    gst_delcore_intake_clear(&pad->intake);
    GST_OBJECT_LOCK(pad);
    pad->has_good_framing = FALSE;
    pad->orientation = (GstDelcoreOrientation){0};
    GST_OBJECT_UNLOCK(pad);
    return TRUE;
}

static gboolean stop(GstAggregator *base)
{
    gst_element_foreach_sink_pad(GST_ELEMENT(base), stop_pad, NULL);
    g_clear_pointer(&SELF(base)->op, delcore_op_free);
    gst_delcore_engine_stop(&SELF(base)->engine);
    return PARENT_CLASS->stop(base);
}

static gboolean are_new_caps(GstAggregatorPad *pad, GstEvent *event)
{
    const GstCaps *last = g_object_get_data(G_OBJECT(pad), "last-caps");
    GstCaps *caps;

    gst_event_parse_caps(event, &caps);
    return last && !gst_caps_is_equal(last, caps);
}

static gboolean take_caps(GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
    /* The base class holds later caps back until their first buffer, and keeps them over a stop,
     * to replace the next run's. Only more caps displace them. */
    const gboolean may_hold_old_caps =
        are_new_caps(pad, event) &&
        !gst_delcore_compositor_pad_get_media((GstDelcoreCompositorPad *)pad);
    GstCaps *caps;

    gst_event_parse_caps(event, &caps);
    g_object_set_data_full(G_OBJECT(pad), "last-caps", gst_caps_ref(caps),
                           (GDestroyNotify)gst_caps_unref);
    event = gst_delcore_compositor_pad_disguise_caps(event);
    if (may_hold_old_caps)
        PARENT_CLASS->sink_event(base, pad, gst_event_ref(event));
    return PARENT_CLASS->sink_event(base, pad, event);
}

static gboolean sink_event(GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
        return take_caps(base, pad, event);
    GST_OBJECT_LOCK(pad);
    gst_delcore_orientation_follow(&((GstDelcoreCompositorPad *)pad)->orientation, event);
    GST_OBJECT_UNLOCK(pad);
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
        gst_delcore_compositor_pad_forget_frame((GstDelcoreCompositorPad *)pad, NULL);

    /* When a push fails as a flush begins, the base class drops the caps that it has queued, and
     * upstream does not send them again. */
    g_autoptr(GstEvent) caps = GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP
                                   ? gst_pad_get_sticky_event(GST_PAD(pad), GST_EVENT_CAPS, 0)
                                   : NULL;

    if (caps && are_new_caps(pad, caps))
        take_caps(base, pad, g_steal_pointer(&caps));
    return PARENT_CLASS->sink_event(base, pad, event);
}

static gboolean navigate(G_GNUC_UNUSED GstElement *element, GstPad *pad, gpointer event)
{
    gst_delcore_compositor_pad_navigate((GstDelcoreCompositorPad *)pad, event);
    return TRUE;
}

static gboolean src_event(GstAggregator *base, GstEvent *event)
{
    gdouble x, y;

    if (!gst_delcore_navigation_get_position(event, &x, &y))
        return PARENT_CLASS->src_event(base, event);
    gst_element_foreach_sink_pad(GST_ELEMENT(base), navigate, event);
    gst_event_unref(event);
    return TRUE;
}

/* Jobs convert anything, so an input owes nothing to the output or to the other inputs. */
static gboolean sink_query(GstAggregator *base, GstAggregatorPad *pad, GstQuery *query)
{
    g_autoptr(GstCaps) all = gst_pad_get_pad_template_caps(GST_PAD(pad));
    GstCaps *asked;

    if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
        gst_query_parse_accept_caps(query, &asked);
        gst_query_set_accept_caps_result(query, gst_caps_can_intersect(asked, all));
        gst_delcore_explain_refusal(GST_PAD(pad), query);
        return TRUE;
    }
    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS)
        return PARENT_CLASS->sink_query(base, pad, query);
    gst_query_parse_caps(query, &asked);

    g_autoptr(GstCaps) result =
        asked ? gst_caps_intersect_full(asked, all, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref(all);

    gst_query_set_caps_result(query, result);
    gst_delcore_query_omit_interlacing(query);
    return TRUE;
}

static GstCaps *update_caps(GstVideoAggregator *base, GstCaps *allowed)
{
    const GstDelcoreForm forms = gst_delcore_engine_get_output_forms(&SELF(base)->engine, allowed);

    for (guint form = GST_DELCORE_FORM_PLAIN; form & forms; form <<= 1) {
        g_autoptr(GstCaps) choices = gst_delcore_caps_to_plain(allowed, form);

        if (gst_caps_is_empty(choices))
            continue;

        g_autoptr(GstCaps) chosen = gst_delcore_compositor_choose_caps(base, choices);

        return gst_delcore_caps_from_plain(chosen, form);
    }
    return gst_caps_new_empty();
}

/* The canvas holds every input, at the rate of the fastest. */
static GstCaps *fixate_src_caps(GstAggregator *base, GstCaps *caps)
{
    gint par_n = 1, par_d = 1, fps_n = 0, fps_d = 1;
    gint64 right = 1, bottom = 1;

    caps = gst_caps_make_writable(gst_caps_truncate(caps));

    GstStructure *structure = gst_caps_get_structure(caps, 0);

    if (gst_structure_has_field(structure, "pixel-aspect-ratio")) {
        gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", 1, 1);
        gst_structure_get_fraction(structure, "pixel-aspect-ratio", &par_n, &par_d);
    }
    GST_OBJECT_LOCK(base);
    for (const GList *item = GST_ELEMENT(base)->sinkpads; item; item = item->next) {
        const GstDelcoreMedia *media = gst_delcore_compositor_pad_get_media(item->data);

        if (!media)
            continue;

        const GstDelcoreCanvasRules rules = {par_n, par_d, SELF(base)->zero_size_is_unscaled};
        gint64 own_right, own_bottom;

        gst_delcore_compositor_pad_get_reach(item->data, &rules, &own_right, &own_bottom);
        right = MAX(right, own_right);
        bottom = MAX(bottom, own_bottom);
        if (gst_util_fraction_compare(media->info.fps_n, media->info.fps_d, fps_n, fps_d) > 0) {
            fps_n = media->info.fps_n;
            fps_d = media->info.fps_d;
        }
    }
    GST_OBJECT_UNLOCK(base);
    gst_structure_fixate_field_nearest_int(structure, "width", (gint)MIN(right, G_MAXINT));
    gst_structure_fixate_field_nearest_int(structure, "height", (gint)MIN(bottom, G_MAXINT));
    gst_structure_fixate_field_nearest_fraction(structure, "framerate",
                                                fps_n ? fps_n : DEFAULT_FRAME_RATE, fps_d);
    return gst_caps_fixate(caps);
}

/* What the base class does for new caps, for a format that it cannot parse. */
static void take_unknown_format(GstAggregator *base, const GstVideoInfo *info)
{
    GstVideoInfo *current = &GST_VIDEO_AGGREGATOR(base)->info;
    GstSegment *segment = &GST_AGGREGATOR_PAD(base->srcpad)->segment;
    const GstClockTime latency =
        info->fps_n ? gst_util_uint64_scale_int(GST_SECOND, info->fps_d, info->fps_n) : 0;

    /* Its timestamps come from a count of frames, which only a flush restarts. */
    if (current->fps_n != info->fps_n || current->fps_d != info->fps_d) {
        const guint64 position = segment->position;

        PARENT_CLASS->flush(base);
        segment->position = position;
    }
    GST_OBJECT_LOCK(base);
    *current = *info;
    current->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    GST_OBJECT_UNLOCK(base);
    gst_aggregator_set_latency(base, latency, latency);
}

static gboolean negotiated_src_caps(GstAggregator *base, GstCaps *caps)
{
    GstDelcoreCompositor *self = SELF(base);
    GstDelcoreMedia output;

    if (!gst_delcore_media_from_caps(&output, caps))
        return FALSE;
    gst_delcore_media_suit(&output, DELCORE_USE_BLEND);
    if (self->op && !gst_delcore_media_is_same_picture(&output, &self->output))
        g_clear_pointer(&self->op, delcore_op_free);
    self->output = output;
    if (output.kind != GST_DELCORE_MEDIA_VIDEO || output.form == GST_DELCORE_FORM_DMA_DRM) {
        take_unknown_format(base, &output.info);
        return TRUE;
    }
    if (!PARENT_CLASS->negotiated_src_caps(base, caps))
        return FALSE;
    /* As the inputs are shown to the base class, which wants one interlacing for all. */
    GST_OBJECT_LOCK(base);
    GST_VIDEO_AGGREGATOR(base)->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    GST_OBJECT_UNLOCK(base);
    return TRUE;
}

static gboolean propose_allocation(GstAggregator *base, GstAggregatorPad *pad,
                                   G_GNUC_UNUSED GstQuery *decide_query, GstQuery *query)
{
    if (!gst_delcore_engine_propose_allocation(&SELF(base)->engine, NULL, query))
        return FALSE;
    gst_delcore_engine_suit_upstream(&SELF(base)->engine, GST_PAD(pad), query);
    return TRUE;
}

/* Not the parent's too: it leaks the allocator, which would keep the device open for good. */
static gboolean decide_allocation(GstAggregator *base, GstQuery *query)
{
    return gst_delcore_engine_decide_allocation(&SELF(base)->engine, query);
}

/* What one pad gives to an output frame. */
typedef struct {
    GstDelcoreCompositorPad *pad;
    GstBuffer *buffer;
} Input;

static void input_clear(gpointer data)
{
    Input *input = data;

    gst_object_unref(input->pad);
    gst_buffer_unref(input->buffer);
}

/* The base class keeps the pads in the order of their zorder. */
static GArray *list_inputs(GstDelcoreCompositor *self)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));

    g_array_set_clear_func(inputs, input_clear);
    GST_OBJECT_LOCK(self);
    for (const GList *item = GST_ELEMENT(self)->sinkpads; item; item = item->next) {
        GstBuffer *buffer = gst_video_aggregator_pad_get_current_buffer(item->data);

        if (!buffer || !gst_delcore_compositor_pad_get_media(item->data) ||
            gst_delcore_buffer_is_empty_gap(buffer))
            continue;

        const Input input = {gst_object_ref(item->data), gst_buffer_ref(buffer)};

        g_array_append_val(inputs, input);
    }
    GST_OBJECT_UNLOCK(self);
    return inputs;
}

static gboolean place_inputs(GstDelcoreCompositor *self, const GArray *inputs, DelcoreLayer *layers)
{
    GST_OBJECT_LOCK(self);

    const GstDelcoreCanvasRules rules = {self->output.info.par_n, self->output.info.par_d,
                                         self->zero_size_is_unscaled};

    GST_OBJECT_UNLOCK(self);
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = &g_array_index(inputs, Input, i);

        if (!gst_delcore_compositor_pad_get_layer(input->pad, &self->engine, &rules, &layers[i]))
            return FALSE;
        gst_delcore_compositor_pad_place_fields(input->pad, input->buffer, &self->output,
                                                &layers[i]);
    }
    return TRUE;
}

/* The lowest picture with fields gives their order. */
static void flag_fields(GstBuffer *output, const Input *input)
{
    if (GST_BUFFER_FLAG_IS_SET(output, GST_VIDEO_BUFFER_FLAG_INTERLACED))
        return;
    GST_BUFFER_FLAG_SET(output, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    if (gst_delcore_buffer_is_top_first(input->buffer, &input->pad->media))
        GST_BUFFER_FLAG_SET(output, GST_VIDEO_BUFFER_FLAG_TFF);
}

static gboolean can_show(const DelcoreLayer *layer, const DelcoreVideoInfo *canvas)
{
    const DelcoreRect place = layer->place;

    return layer->alpha > 0 && place.width > 0 && place.height > 0 && place.x < canvas->width &&
           place.y < canvas->height && (gint64)place.x + place.width >= 0 &&
           (gint64)place.y + place.height >= 0;
}

static gboolean set_layers(GstDelcoreCompositor *self, const DelcoreLayer *layers, guint count)
{
    g_autoptr(GError) error = NULL;

    GST_OBJECT_LOCK(self);

    const DelcoreBackground background = self->background;
    const guint32 color = self->background_color;

    GST_OBJECT_UNLOCK(self);
    if (!self->op)
        self->op = delcore_op_new_compose(&self->output.video, &error);
    if (self->op)
        delcore_compose_set_background_color(self->op, color);
    if (self->op && delcore_compose_set(self->op, background, layers, count, &error))
        return TRUE;
    gst_delcore_engine_post_error(&self->engine, error);
    return FALSE;
}

static GstFlowReturn aggregate_frames(GstVideoAggregator *base, GstBuffer *output)
{
    GstDelcoreCompositor *self = SELF(base);
    g_autoptr(GArray) inputs = list_inputs(self);
    g_autofree DelcoreLayer *layers = g_new(DelcoreLayer, inputs->len);
    g_autofree GstDelcoreOperand *operands = g_new(GstDelcoreOperand, inputs->len);

    if (!place_inputs(self, inputs, layers) || !set_layers(self, layers, inputs->len))
        return GST_FLOW_ERROR;
    for (guint i = 0; i < inputs->len; i++) {
        Input *input = &g_array_index(inputs, Input, i);
        const gboolean shows = can_show(&layers[i], &self->output.video);
        const GstDelcoreGeometry geometry =
            gst_delcore_compositor_pad_note_place(input->pad, &layers[i], &self->output);
        const GstFlowReturn flow =
            gst_delcore_compositor_pad_prepare(input->pad, &self->engine, shows, &input->buffer);

        if (flow != GST_FLOW_OK)
            return flow;
        operands[i] = (GstDelcoreOperand){input->buffer, &input->pad->media};
        if (shows && layers[i].interlaced && GST_VIDEO_INFO_IS_INTERLACED(&self->output.info))
            flag_fields(output, input);
        /* Also where a later input covers them: a mask too many is the smaller harm. */
        if (shows)
            gst_delcore_regions_carry(output, input->buffer, &geometry);
    }
    return gst_delcore_engine_run(&self->engine, self->op, operands, inputs->len,
                                  (GstDelcoreOperand){output, &self->output});
}

static GstFlowReturn aggregate(GstAggregator *base, gboolean timeout)
{
    const GstFlowReturn flow = PARENT_CLASS->aggregate(base, timeout);

    /* Upstream may need an old frame back before it can make the one that is waited for. */
    GST_OBJECT_LOCK(base);
    for (const GList *item = GST_ELEMENT(base)->sinkpads; item; item = item->next)
        gst_delcore_compositor_pad_forget_frame(
            item->data, gst_video_aggregator_pad_get_current_buffer(item->data));
    GST_OBJECT_UNLOCK(base);
    if (flow == GST_FLOW_EOS)
        gst_delcore_engine_announce_stats(&SELF(base)->engine);
    return flow;
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    gst_delcore_setting_set(object, value, pspec);
#if GST_CHECK_VERSION(1, 20, 0)
    if (g_str_equal(pspec->name, "ignore-inactive-pads"))
        gst_aggregator_set_ignore_inactive_pads(GST_AGGREGATOR(object), g_value_get_boolean(value));
#endif
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_engine_get_property(&SELF(object)->engine, value, pspec);
}

static void finalize(GObject *object)
{
    gst_delcore_settings_clear(object);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void describe(GstElementClass *klass)
{
    g_autoptr(GstCaps) plain = gst_caps_from_string(gst_delcore_describe_any_video());
    g_autoptr(GstCaps) caps = gst_delcore_caps_from_plain(plain, GST_DELCORE_FORM_ANY);

    gst_element_class_set_static_metadata(
        klass, "DELcore compositor", "Filter/Editor/Video/Compositor/Hardware",
        "Scales, converts and blends several streams into one", "The gst-delcore authors");
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, caps,
                                               gst_delcore_compositor_pad_get_type()));
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps,
                                               GST_TYPE_AGGREGATOR_PAD));
}

static void install_properties(GObjectClass *klass)
{
    gst_delcore_engine_install_properties(klass, G_STRUCT_OFFSET(GstDelcoreCompositor, engine));
#define INSTALL(member, kind, ...)                                                                 \
    gst_delcore_setting_install(klass, G_STRUCT_OFFSET(GstDelcoreCompositor, member),              \
                                g_param_spec_##kind(__VA_ARGS__))
    INSTALL(background, enum, "background", "Background", "What shows where no input does",
            background_get_type(), DELCORE_BACKGROUND_CHECKER, GST_DELCORE_LIVE);
    INSTALL(background_color, uint, "background-color", "Background colour",
            "As 0xAARRGGBB; unless it is 0, it stands in for background", 0, G_MAXUINT32, 0,
            GST_DELCORE_CONTROLLABLE);
    INSTALL(zero_size_is_unscaled, boolean, "zero-size-is-unscaled", "Zero size is unscaled",
            "A pad's width or height of 0 means its own; otherwise it hides the picture", TRUE,
            GST_DELCORE_LIVE);
    INSTALL(ignores_inactive_pads, boolean, "ignore-inactive-pads", "Ignore inactive pads",
            "Do not wait for a live input that has never sent a frame (from GStreamer 1.20)", FALSE,
            GST_DELCORE_LIVE);
    INSTALL(engine.n_threads, uint, "max-threads", "Most threads",
            "compositor's name for n-threads", 0, G_MAXINT, 0, GST_DELCORE_STATIC);
#undef INSTALL
}

static void gst_delcore_compositor_class_init(GstDelcoreCompositorClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstAggregatorClass *base_class = GST_AGGREGATOR_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    install_properties(object_class);
    describe(GST_ELEMENT_CLASS(klass));
    GST_ELEMENT_CLASS(klass)->request_new_pad = request_new_pad;
    GST_ELEMENT_CLASS(klass)->release_pad = release_pad;
    base_class->start = start;
    base_class->stop = stop;
    base_class->sink_event = sink_event;
    base_class->src_event = src_event;
    base_class->sink_query = sink_query;
    base_class->fixate_src_caps = fixate_src_caps;
    base_class->negotiated_src_caps = negotiated_src_caps;
    base_class->propose_allocation = propose_allocation;
    base_class->decide_allocation = decide_allocation;
    base_class->aggregate = aggregate;
    klass->update_caps = update_caps;
    klass->aggregate_frames = aggregate_frames;
}

static void gst_delcore_compositor_init(GstDelcoreCompositor *self)
{
    self->engine.element = GST_ELEMENT(self);
}
