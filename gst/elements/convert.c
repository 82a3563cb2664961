#include "gst/base/fields.h"
#include "gst/base/navigation.h"
#include "gst/base/orientation.h"
#include "gst/base/scaling.h"
#include "gst/base/transform.h"
#include "gst/elements/balance.h"
#include "gst/elements/elements.h"

#include <string.h>

typedef GstDelcoreTransformClass GstDelcoreConvertClass;
typedef struct {
    GstDelcoreTransform parent;
    GstDelcoreScalingProperties properties;
    GstDelcoreOrientation orientation;
    GstDelcoreGeometry geometry; /* between the caps, for navigation; zeroed until they are known */

    /* The streaming thread's copy, so that caps and pixels follow from the same values. */
    GstDelcoreScaling active;
    GstDelcoreShape natural_shape; /* what it gave when it was last looked at */
    GstDelcoreConversion conversion;
    gboolean only_repacks;
} GstDelcoreConvert;

static void video_direction_init(G_GNUC_UNUSED GstVideoDirectionInterface *interface)
{
}

G_DEFINE_TYPE_WITH_CODE(GstDelcoreConvert, gst_delcore_convert, GST_TYPE_DELCORE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, video_direction_init)
                            G_IMPLEMENT_INTERFACE(GST_TYPE_COLOR_BALANCE,
                                                  gst_delcore_balance_init_interface))

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_convert_parent_class)

/* Until there is a frame to judge the crop by, that is left to the operation. */
static gboolean take_settings(GstDelcoreTransform *base, GError **error)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    GstDelcoreConversion trial = self->conversion;
    GstDelcoreScaling scaling;

    trial.scaling = &scaling;
    if (!gst_delcore_scaling_resolve(&scaling, &self->properties, self->orientation.direction,
                                     error) ||
        (base->has_streamed && !base->awaits_caps && !gst_delcore_conversion_check(&trial, error)))
        return FALSE;
    self->active = scaling;
    return TRUE;
}

static void undo_geometry(GstDelcoreConvert *self, GstStructure *structure)
{
    GstDelcoreScaling scaling;

    GST_OBJECT_LOCK(self);
    gst_delcore_scaling_resolve(&scaling, &self->properties, self->orientation.direction, NULL);
    GST_OBJECT_UNLOCK(self);
    gst_delcore_scaling_undo(&scaling, structure);
}

static GstCaps *transform_caps(GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    GstCaps *others = gst_caps_new_empty();

    /* Upstream is offered first what would need the least work. */
    for (guint round = direction == GST_PAD_SRC ? 0 : 1; round < 2; round++) {
        for (guint i = 0; i < gst_caps_get_size(caps); i++) {
            GstStructure *structure = gst_structure_copy(gst_caps_get_structure(caps, i));

            if (round == 0)
                undo_geometry((GstDelcoreConvert *)base, structure);
            else
                gst_delcore_scaling_free_fields(structure);
            others = gst_caps_merge_structure_full(
                others, structure, gst_caps_features_copy(gst_caps_get_features(caps, i)));
        }
    }
    return others;
}

static GstCaps *fixate_caps(GstDelcoreTransform *base, const GstCaps *input, const GstCaps *allowed)
{
    return gst_delcore_scaling_fixate(&((GstDelcoreConvert *)base)->active, base->parent.srcpad,
                                      input, allowed);
}

/* A zoom into a fixed size changes the crop on every frame, and must not cost a new pool. */
static gboolean would_change_caps(GstBaseTransform *base)
{
    g_autoptr(GstCaps) input = gst_pad_get_current_caps(base->sinkpad);
    g_autoptr(GstCaps) output = gst_pad_get_current_caps(base->srcpad);

    if (!input || !output)
        return FALSE;

    const GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS(base);
    g_autoptr(GstCaps) possible = klass->transform_caps(base, GST_PAD_SINK, input, NULL);
    g_autoptr(GstCaps) chosen = klass->fixate_caps(base, GST_PAD_SINK, input,
                                                   gst_pad_peer_query_caps(base->srcpad, possible));

    return !gst_caps_is_equal(chosen, output);
}

static void publish_geometry(GstDelcoreConvert *self)
{
    const GstDelcoreGeometry geometry = gst_delcore_conversion_get_geometry(&self->conversion);

    GST_OBJECT_LOCK(self);
    self->geometry = geometry;
    GST_OBJECT_UNLOCK(self);
    self->natural_shape =
        gst_delcore_scaling_get_natural_shape(&self->active, &self->parent.input.info);
}

static void choose_route(GstDelcoreConvert *self)
{
    self->only_repacks =
        self->parent.is_negotiated && gst_delcore_conversion_only_repacks(&self->conversion);
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    const gboolean is_negotiated = PARENT_CLASS->set_caps(base, input, output);

    if (is_negotiated)
        publish_geometry((GstDelcoreConvert *)base);
    choose_route((GstDelcoreConvert *)base);
    return is_negotiated;
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    const GstDelcoreWindow old_window = self->conversion.window;
    const gboolean had_fields = self->conversion.has_fields;
    const GstDelcoreShape old_shape = self->natural_shape;

    if (changed && base->is_negotiated) {
        publish_geometry(self);
        if ((memcmp(&old_shape, &self->natural_shape, sizeof old_shape) != 0 ||
             gst_delcore_scaling_crops_automatically(&self->active)) &&
            would_change_caps(GST_BASE_TRANSFORM(base)))
            gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(base));
    }
    if (!buffer || !gst_delcore_buffer_is_empty_gap(buffer)) {
        gst_delcore_window_read(&self->conversion.window, buffer, &base->input);
        self->conversion.has_fields = gst_delcore_buffer_has_fields(buffer, &base->input);
    }
    changed = changed || had_fields != self->conversion.has_fields ||
              memcmp(&old_window, &self->conversion.window, sizeof old_window) != 0;
    if (changed)
        choose_route(self);
    return changed;
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    return gst_delcore_conversion_is_neutral(&((GstDelcoreConvert *)base)->conversion);
}

static GstDelcoreUntouched find_untouched(GstDelcoreTransform *base)
{
    const GstDelcoreConvert *self = (GstDelcoreConvert *)base;
    GstDelcoreScaling scaling;

    return gst_delcore_scaling_resolve(&scaling, &self->properties, self->orientation.direction,
                                       NULL) &&
                   gst_delcore_scaling_is_neutral(&scaling)
               ? GST_DELCORE_UNTOUCHED_ALL
               : GST_DELCORE_UNTOUCHED_NONE;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    return gst_delcore_conversion_make_op(&((GstDelcoreConvert *)base)->conversion, error);
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;

    if (!self->only_repacks)
        return PARENT_CLASS->transform(base, input, output);
    return gst_delcore_engine_repack(&self->parent.engine,
                                     (GstDelcoreOperand){input, &self->parent.input},
                                     (GstDelcoreOperand){output, &self->parent.output});
}

static gboolean transform_meta(GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
                               GstBuffer *input)
{
    return gst_delcore_conversion_keeps_meta(&((GstDelcoreConvert *)base)->conversion, output, meta,
                                             input);
}

static gboolean copy_metadata(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    if (!PARENT_CLASS->copy_metadata(base, input, output))
        return FALSE;
    gst_delcore_conversion_move_regions(&((GstDelcoreConvert *)base)->conversion, output);
    return TRUE;
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!PARENT_CLASS->propose_allocation(base, decide_query, query))
        return FALSE;
    if (decide_query)
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return TRUE;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDelcoreConvert *self = (GstDelcoreConvert *)base;

    GST_OBJECT_LOCK(self);

    const gboolean orients = gst_delcore_orientation_follow(&self->orientation, event);
    const gboolean obeys = self->properties.scaling.direction == GST_VIDEO_ORIENTATION_AUTO;

    GST_OBJECT_UNLOCK(self);
    if (orients)
        g_atomic_int_set(&self->parent.settings_changed, TRUE);
    return PARENT_CLASS->sink_event(base, obeys ? gst_delcore_orientation_settle(event) : event);
}

static gboolean src_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION) {
        GST_OBJECT_LOCK(base);

        const GstDelcoreGeometry geometry = ((GstDelcoreConvert *)base)->geometry;

        GST_OBJECT_UNLOCK(base);
        if (geometry.output.width > 0)
            event = gst_delcore_navigation_map_back(event, &geometry);
    }
    return PARENT_CLASS->src_event(base, event);
}

static void gst_delcore_convert_class_init(GstDelcoreConvertClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    klass->find_untouched = find_untouched;
    gst_delcore_transform_class_describe(
        klass, "DELcore video converter", "Filter/Converter/Video/Scaler/Colorspace/Hardware",
        "Crops, scales, rotates, balances and converts video in one pass",
        gst_delcore_describe_any_video(), gst_delcore_describe_any_video());
    gst_delcore_scaling_install_properties(G_OBJECT_CLASS(klass),
                                           G_STRUCT_OFFSET(GstDelcoreConvert, properties));
    gst_delcore_balance_install_properties(
        G_OBJECT_CLASS(klass),
        G_STRUCT_OFFSET(GstDelcoreConvert, properties.scaling.convert.balance));
    base_class->set_caps = set_caps;
    base_class->transform = transform;
    base_class->transform_meta = transform_meta;
    base_class->copy_metadata = copy_metadata;
    base_class->propose_allocation = propose_allocation;
    base_class->sink_event = sink_event;
    base_class->src_event = src_event;
    klass->reads_crop_meta = TRUE;
    klass->transform_plain_caps = transform_caps;
    klass->fixate_plain_caps = fixate_caps;
    klass->take_settings = take_settings;
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_convert_init(GstDelcoreConvert *self)
{
    self->conversion = (GstDelcoreConversion){
        .scaling = &self->active, .input = &self->parent.input, .output = &self->parent.output};
}
