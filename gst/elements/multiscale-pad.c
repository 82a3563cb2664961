#include "gst/elements/multiscale-pad.h"

#include "gst/base/flushing.h"
#include "gst/base/pool.h"
#include "gst/base/settings.h"
#include "gst/elements/multiscale-caps.h"

#include <string.h>

typedef GstPadClass GstDelcoreMultiscalePadClass;

G_DEFINE_TYPE(GstDelcoreMultiscalePad, gst_delcore_multiscale_pad, GST_TYPE_PAD)

#define PARENT_CLASS G_OBJECT_CLASS(gst_delcore_multiscale_pad_parent_class)

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *pspec)
{
    if (gst_delcore_setting_set(object, value, pspec))
        g_atomic_int_set(&((GstDelcoreMultiscalePad *)object)->settings_pending, TRUE);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *pspec)
{
    gst_delcore_setting_get(object, value, pspec);
}

/* So that no frame comes between settings that only make sense together. */
static void dispatch_properties_changed(GObject *object, guint count, GParamSpec **pspecs)
{
    GstDelcoreMultiscalePad *pad = (GstDelcoreMultiscalePad *)object;

    if (g_atomic_int_compare_and_exchange(&pad->settings_pending, TRUE, FALSE))
        g_atomic_int_set(&pad->settings_changed, TRUE);
    PARENT_CLASS->dispatch_properties_changed(object, count, pspecs);
}

GstDelcoreScaling gst_delcore_multiscale_pad_get_scaling(GstDelcoreMultiscalePad *pad)
{
    GstDelcoreScaling scaling;

    GST_OBJECT_LOCK(pad);
    gst_delcore_scaling_resolve(&scaling, &pad->properties, DELCORE_DIRECTION_IDENTITY, NULL);
    GST_OBJECT_UNLOCK(pad);
    return scaling;
}

void gst_delcore_multiscale_pad_set_flushing(GstDelcoreMultiscalePad *pad, gboolean is_flushing)
{
    GST_OBJECT_LOCK(pad);
    if (pad->pool)
        gst_buffer_pool_set_flushing(pad->pool, is_flushing);
    GST_OBJECT_UNLOCK(pad);
}

/* Takes @pool, which may be NULL. */
static void set_pool(GstDelcoreMultiscalePad *pad, GstBufferPool *pool)
{
    GST_OBJECT_LOCK(pad);

    GstBufferPool *old = pad->pool;

    pad->pool = pool;
    GST_OBJECT_UNLOCK(pad);
    if (old) {
        gst_buffer_pool_set_active(old, FALSE);
        gst_object_unref(old);
    }
}

void gst_delcore_multiscale_pad_stop(GstDelcoreMultiscalePad *pad)
{
    set_pool(pad, NULL);
    pad->is_negotiated = pad->is_introduced = pad->has_streamed = pad->has_asked = FALSE;
    pad->owes_discont = FALSE;
    pad->needs_caps = TRUE;
    gst_delcore_throttle_reset(&pad->throttle);
    g_atomic_int_set(&pad->settings_changed, TRUE);
}

/* With the object lock. Until there is a frame to judge the crop by, that is left to the
 * operation. */
static gboolean take_settings(GstDelcoreMultiscalePad *pad, const GstDelcoreMultiscaleInput *input,
                              GError **error)
{
    GstDelcoreScaling scaling;
    const GstDelcoreConversion trial = {&scaling, &input->media, &pad->media, input->window,
                                        input->has_fields};

    if (!gst_delcore_scaling_resolve(&scaling, &pad->properties, input->tagged, error) ||
        (pad->has_streamed && !pad->needs_caps && !gst_delcore_conversion_check(&trial, error)))
        return FALSE;
    pad->active = scaling;
    pad->active_max_rate = pad->max_rate;
    return TRUE;
}

static gboolean try_settings(GstDelcoreMultiscalePad *pad, const GstDelcoreMultiscaleInput *input,
                             GError **error)
{
    g_autoptr(GArray) refused = NULL;
    g_autoptr(GError) cause = NULL;

    GST_OBJECT_LOCK(pad);
    if (take_settings(pad, input, &cause)) {
        g_clear_pointer(&pad->good_settings, g_array_unref);
        pad->good_settings = gst_delcore_settings_save(G_OBJECT(pad));
    } else if (pad->has_streamed) {
        refused = gst_delcore_settings_save(G_OBJECT(pad));
        gst_delcore_settings_restore(G_OBJECT(pad), pad->good_settings);
    }
    GST_OBJECT_UNLOCK(pad);
    if (!cause)
        return TRUE;
    g_prefix_error(&cause, "%s: ", GST_OBJECT_NAME(pad));
    if (!refused) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    gst_delcore_engine_post_refusal(input->engine, cause);
    gst_delcore_settings_notify(G_OBJECT(pad), refused, pad->good_settings);
    return TRUE;
}

static void publish_geometry(GstDelcoreMultiscalePad *pad)
{
    const GstDelcoreGeometry geometry = gst_delcore_conversion_get_geometry(&pad->conversion);

    GST_OBJECT_LOCK(pad);
    pad->geometry = geometry;
    GST_OBJECT_UNLOCK(pad);
    pad->op_is_stale = TRUE;
}

gboolean gst_delcore_multiscale_pad_update(GstDelcoreMultiscalePad *pad,
                                           const GstDelcoreMultiscaleInput *input, GError **error)
{
    pad->op_is_stale |=
        memcmp(&pad->conversion.window, &input->window, sizeof input->window) != 0 ||
        pad->conversion.has_fields != input->has_fields;
    pad->conversion = (GstDelcoreConversion){&pad->active, &input->media, &pad->media,
                                             input->window, input->has_fields};
    if (!g_atomic_int_compare_and_exchange(&pad->settings_changed, TRUE, FALSE))
        return TRUE;

    const GstVideoInfo *info = &input->media.info;
    const GstDelcoreShape old_shape = gst_delcore_scaling_get_natural_shape(&pad->active, info);
    const gint old_rate = pad->active_max_rate;

    if (!try_settings(pad, input, error)) {
        g_atomic_int_set(&pad->settings_changed, TRUE);
        return FALSE;
    }

    const GstDelcoreShape shape = gst_delcore_scaling_get_natural_shape(&pad->active, info);

    if (pad->is_negotiated)
        publish_geometry(pad);
    pad->needs_caps |= memcmp(&old_shape, &shape, sizeof shape) != 0 ||
                       old_rate != pad->active_max_rate ||
                       gst_delcore_scaling_crops_automatically(&pad->active);
    return TRUE;
}

static GstClockTime get_interval(const GstVideoInfo *info)
{
    return info->fps_n > 0 ? gst_util_uint64_scale_int(GST_SECOND, info->fps_d, info->fps_n) : 0;
}

static void set_throttle(GstDelcoreMultiscalePad *pad, const GstVideoInfo *input)
{
    const GstClockTime shortest =
        pad->active_max_rate < G_MAXINT ? GST_SECOND / pad->active_max_rate : 0;
    const GstClockTime interval = MAX(get_interval(&pad->media.info), shortest);

    gst_delcore_throttle_set(&pad->throttle, interval > get_interval(input) ? interval : 0,
                             get_interval(input));
}

gboolean gst_delcore_multiscale_pad_negotiate(GstDelcoreMultiscalePad *pad,
                                              const GstDelcoreMultiscaleInput *input)
{
    GstPad *source = GST_PAD(pad);
    const gboolean is_asked_to = gst_pad_check_reconfigure(source);

    if (pad->is_negotiated && !is_asked_to && !pad->needs_caps)
        return TRUE;

    g_autoptr(GstCaps) current = gst_pad_get_current_caps(source);
    g_autoptr(GstCaps) chosen = gst_delcore_multiscale_choose_caps(pad, input);
    const gboolean is_same = pad->is_negotiated && current && gst_caps_is_equal(chosen, current);

    /* A zoom into a fixed size changes the crop on every frame, and must not cost a new pool. */
    if (is_asked_to || !is_same) {
        set_pool(pad, NULL);
        pad->has_asked = FALSE;
    }
    pad->needs_caps = FALSE;
    pad->is_negotiated = !gst_caps_is_empty(chosen) &&
                         gst_delcore_media_from_caps(&pad->media, chosen) &&
                         (is_same || gst_pad_set_caps(source, chosen));
    if (pad->is_negotiated) {
        publish_geometry(pad);
        set_throttle(pad, &input->media.info);
    }
    return pad->is_negotiated;
}

static gboolean is_neutral(const GstDelcoreMultiscalePad *pad)
{
    return pad->conversion.input->form == pad->media.form &&
           gst_delcore_conversion_is_neutral(&pad->conversion);
}

gboolean gst_delcore_multiscale_pad_passes_input(const GstDelcoreMultiscalePad *pad)
{
    GstDelcoreConversion whole = pad->conversion;

    whole.window = (GstDelcoreWindow){0};
    return pad->is_negotiated && gst_pad_is_linked(GST_PAD(pad)) &&
           whole.input->form == whole.output->form && gst_delcore_conversion_is_neutral(&whole);
}

static void ask_downstream(GstDelcoreMultiscalePad *pad, GstDelcoreEngine *engine,
                           gboolean needs_pool)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(GST_PAD(pad));
    GstBufferPool *pool = NULL;

    if (!caps)
        return; /* it has been released */

    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, needs_pool);

    /* An answer that a flush has cut short is asked for again. */
    if (!gst_pad_peer_query(GST_PAD(pad), query) && gst_delcore_pad_is_flushing(GST_PAD(pad)))
        return;
    pad->has_asked = TRUE;
    pad->takes_video_meta = gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    pad->params = gst_delcore_pool_gather_params(query);
    pad->min_buffers = 0;
    if (gst_query_get_n_allocation_pools(query) > 0)
        gst_query_parse_nth_allocation_pool(query, 0, NULL, NULL, &pad->min_buffers, NULL);
    if (!needs_pool || !gst_delcore_engine_decide_allocation(engine, query))
        return;
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    if (gst_buffer_pool_set_active(pool, TRUE))
        set_pool(pad, pool);
    else
        gst_object_unref(pool);
}

void gst_delcore_multiscale_pad_ask_downstream(GstDelcoreMultiscalePad *pad,
                                               GstDelcoreEngine *engine)
{
    if (!pad->has_asked)
        ask_downstream(pad, engine, !is_neutral(pad));
}

static void copy_metadata(const GstDelcoreMultiscalePad *pad, GstBuffer *output, GstBuffer *input)
{
    GstMetaTransformCopy whole = {FALSE, 0, (gsize)-1};
    gpointer state = NULL;

    gst_buffer_copy_into(output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    GST_BUFFER_FLAG_UNSET(output, GST_BUFFER_FLAG_GAP);
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta(input, &state));)
        if (meta->info->transform_func &&
            gst_delcore_conversion_keeps_meta(&pad->conversion, output, meta, input))
            meta->info->transform_func(output, meta, input, g_quark_from_static_string("gst-copy"),
                                       &whole);
    gst_delcore_conversion_move_regions(&pad->conversion, output);
}

GstFlowReturn gst_delcore_multiscale_pad_get_buffer(GstDelcoreMultiscalePad *pad,
                                                    GstDelcoreEngine *engine, GstBuffer *input,
                                                    GstBuffer **output)
{
    gst_delcore_multiscale_pad_ask_downstream(pad, engine);
    if (gst_delcore_buffer_is_empty_gap(input) ||
        (is_neutral(pad) && (pad->takes_video_meta ||
                             gst_delcore_buffer_has_default_layout(input, &pad->media.info)))) {
        *output = gst_buffer_ref(input);
        return GST_FLOW_OK;
    }
    if (!gst_pad_is_linked(GST_PAD(pad)))
        return GST_FLOW_NOT_LINKED;
    if (!pad->pool)
        ask_downstream(pad, engine, TRUE);
    if (gst_delcore_pad_is_flushing(GST_PAD(pad)))
        return GST_FLOW_FLUSHING;
    if (!pad->pool) {
        GST_ELEMENT_ERROR(engine->element, RESOURCE, SETTINGS,
                          ("the buffer pool of %s does not start", GST_OBJECT_NAME(pad)), (NULL));
        return GST_FLOW_ERROR;
    }

    const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pad->pool, output, NULL);

    if (flow == GST_FLOW_OK)
        copy_metadata(pad, *output, input);
    return flow;
}

/* A new peer is in place a moment before GStreamer flags the pad, so the flag alone cannot tell. */
static gboolean has_downstream_changed(GstDelcoreMultiscalePad *pad,
                                       const GstDelcoreMultiscaleInput *input)
{
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(GST_PAD(pad));
    g_autoptr(GstCaps) chosen = gst_delcore_multiscale_choose_caps(pad, input);

    if (!current || !gst_caps_is_equal(chosen, current))
        gst_pad_mark_reconfigure(GST_PAD(pad));
    return gst_pad_needs_reconfigure(GST_PAD(pad));
}

GstFlowReturn gst_delcore_multiscale_pad_push(GstDelcoreMultiscalePad *pad,
                                              const GstDelcoreMultiscaleInput *input,
                                              GstBuffer *buffer)
{
    /* For a buffer that passes, this copies none of its memory. */
    if (pad->throttle.interval || (pad->owes_discont && !GST_BUFFER_IS_DISCONT(buffer)))
        buffer = gst_buffer_make_writable(buffer);
    if (pad->throttle.interval && GST_BUFFER_DURATION_IS_VALID(buffer))
        GST_BUFFER_DURATION(buffer) = MAX(GST_BUFFER_DURATION(buffer), pad->throttle.interval);
    if (pad->owes_discont && !GST_BUFFER_IS_DISCONT(buffer))
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
    pad->owes_discont = FALSE;
    pad->has_streamed = TRUE;

    const GstFlowReturn flow = gst_pad_push(GST_PAD(pad), buffer);

    /* This pad misses a frame, and the next one will suit it. */
    if (flow == GST_FLOW_NOT_NEGOTIATED && has_downstream_changed(pad, input))
        return GST_FLOW_OK;
    return flow;
}

static void finalize(GObject *object)
{
    GstDelcoreMultiscalePad *pad = (GstDelcoreMultiscalePad *)object;

    set_pool(pad, NULL);
    g_clear_pointer(&pad->good_settings, g_array_unref);
    gst_delcore_settings_clear(object);
    PARENT_CLASS->finalize(object);
}

static void gst_delcore_multiscale_pad_class_init(GstDelcoreMultiscalePadClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->dispatch_properties_changed = dispatch_properties_changed;
    object_class->finalize = finalize;
    gst_delcore_scaling_install_properties(object_class,
                                           G_STRUCT_OFFSET(GstDelcoreMultiscalePad, properties));
    gst_delcore_setting_install(
        object_class, G_STRUCT_OFFSET(GstDelcoreMultiscalePad, max_rate),
        g_param_spec_int("max-rate", "Maximum rate",
                         "The most frames a second; the others are not made", 1, G_MAXINT, G_MAXINT,
                         GST_DELCORE_LIVE));
}

static void gst_delcore_multiscale_pad_init(GstDelcoreMultiscalePad *pad)
{
    delcore_convert_settings_init(&pad->properties.scaling.convert);
    pad->settings_changed = pad->needs_caps = TRUE;
}
