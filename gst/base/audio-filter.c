#include "gst/base/audio-filter.h"

#include "gst/base/pool.h"

#define MIN_POOL_SIZE 16384

#define CAPS                                                                                       \
    "audio/x-raw, format = (string) { " GST_AUDIO_NE(F32) ", " GST_AUDIO_NE(                       \
        S16) " }, "                                                                                \
             "rate = (int) [ 1, max ], channels = (int) [ 1, 8 ], layout = (string) interleaved"

G_DEFINE_ABSTRACT_TYPE(GstDelcoreAudioFilter, gst_delcore_audio_filter, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_audio_filter_parent_class)

static void drop_pool(GstDelcoreAudioFilter *self)
{
    if (self->pool)
        gst_buffer_pool_set_active(self->pool, FALSE);
    g_clear_object(&self->pool);
    self->pool_size = 0;
}

GstFlowReturn gst_delcore_audio_filter_allocate(GstDelcoreAudioFilter *self, gsize size,
                                                GstBuffer **buffer)
{
    g_autoptr(GstAllocator) allocator =
        gst_delcore_engine_get_allocator(&self->parent.engine, GST_PAD_SRC);

    /* For so little plain memory, malloc is quicker than a pool. */
    if (!allocator || size == 0) {
        *buffer = gst_buffer_new_allocate(NULL, size, &self->params);
        return *buffer ? GST_FLOW_OK : GST_FLOW_ERROR;
    }
    /* Powers of two, so that growing buffers need few new pools. */
    if (size > self->pool_size) {
        drop_pool(self);
        self->pool_size = MAX((gsize)1 << g_bit_storage(size - 1), MIN_POOL_SIZE);
        self->pool = gst_delcore_pool_new(allocator, &self->params, NULL, self->pool_size, 0);
        gst_buffer_pool_set_active(self->pool, TRUE);
    }

    const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(self->pool, buffer, NULL);

    if (flow != GST_FLOW_OK)
        return flow;
    /* What follows the audio is what a longer buffer has left there. */
    if (self->params.flags & GST_MEMORY_FLAG_ZERO_PADDED)
        gst_buffer_memset(*buffer, size, 0, self->params.padding);
    gst_buffer_set_size(*buffer, (gssize)size);
    return flow;
}

static GstFlowReturn prepare_output_buffer(GstBaseTransform *base, GstBuffer *input,
                                           GstBuffer **output)
{
    if (gst_base_transform_is_passthrough(base))
        return PARENT_CLASS->prepare_output_buffer(base, input, output);

    /* The operation refuses an input beyond the limit, and says why. */
    const gsize size = gst_buffer_get_size(input);
    const GstFlowReturn flow = gst_delcore_audio_filter_allocate(
        GST_DELCORE_AUDIO_FILTER(base), size > DELCORE_MAX_AUDIO_SIZE ? 0 : size, output);

    if (flow == GST_FLOW_OK)
        PARENT_CLASS->copy_metadata(base, input, *output);
    return flow;
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    GstDelcoreAudioFilter *self = GST_DELCORE_AUDIO_FILTER(base);
    GstAudioInfo info;

    if (!gst_audio_info_from_caps(&info, input))
        return FALSE;
    GST_OBJECT_LOCK(self);
    self->info = info;
    GST_OBJECT_UNLOCK(self);
    self->audio = (DelcoreAudioInfo){
        GST_AUDIO_INFO_IS_FLOAT(&info) ? DELCORE_SAMPLE_F32 : DELCORE_SAMPLE_S16, info.channels};
    return PARENT_CLASS->set_caps(base, input, output);
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    GstDelcoreAudioFilter *self = GST_DELCORE_AUDIO_FILTER(base);
    const GstAllocationParams params = gst_delcore_pool_gather_params(query);

    if (params.flags != self->params.flags || params.align != self->params.align ||
        params.prefix != self->params.prefix || params.padding != self->params.padding)
        drop_pool(self);
    self->params = params;
    return PARENT_CLASS->decide_allocation(base, query);
}

static gboolean stop(GstBaseTransform *base)
{
    drop_pool(GST_DELCORE_AUDIO_FILTER(base));
    return PARENT_CLASS->stop(base);
}

void gst_delcore_audio_filter_class_describe(GstDelcoreAudioFilterClass *klass, const char *name,
                                             const char *description)
{
    gst_delcore_transform_class_describe(klass, name, "Filter/Effect/Audio/Hardware", description,
                                         CAPS, CAPS);
}

static void gst_delcore_audio_filter_class_init(GstDelcoreAudioFilterClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    base_class->set_caps = set_caps;
    base_class->prepare_output_buffer = prepare_output_buffer;
    base_class->decide_allocation = decide_allocation;
    base_class->stop = stop;
}

static void gst_delcore_audio_filter_init(GstDelcoreAudioFilter *self)
{
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), FALSE);
}
