#include "gst/base/pool.h"

#include "gst/base/allocator.h"

#include <sys/mman.h>

#define GST_CAT_DEFAULT gst_delcore_memory_debug

#define HUGE_PAGE_SIZE (2u << 20)

/* Frames start on a cache line. */
#define CACHE_LINE_MASK 63

static const GstAllocationParams no_params;

typedef GstVideoBufferPoolClass GstDelcorePoolClass;
typedef struct {
    GstVideoBufferPool parent;
    GstAllocator *allocator;
    gboolean has_spare_row;
    GWeakRef listing; /* in device_pools */
} GstDelcorePool;

GType gst_delcore_pool_get_type(void);
G_DEFINE_TYPE(GstDelcorePool, gst_delcore_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* Asks for a buffer only if one is idle. */
#define ACQUIRE_FLAG_IDLE GST_BUFFER_POOL_ACQUIRE_FLAG_LAST

G_LOCK_DEFINE_STATIC(device_pools);
static GSList *device_pools; /* of GWeakRef */

/* A CPU that walks down a frame's columns, or writes past its cache, waits for page tables.
 * Aligning costs address space, which only 64 bits have to spare. */
static gboolean wants_huge_pages(GstBufferPool *pool, gsize size)
{
    return !((GstDelcorePool *)pool)->allocator && size >= HUGE_PAGE_SIZE && sizeof(void *) == 8;
}

/* Whoever configures the pool may name another allocator, which would defeat its purpose. */
static gboolean set_config(GstBufferPool *pool, GstStructure *config)
{
    GstAllocationParams params = {0};
    guint size = 0, min, max;
    GstCaps *caps;

    /* The parent cannot lay out DMA_DRM, whose buffers must have a video meta. */
    if (gst_buffer_pool_config_get_params(config, &caps, &size, &min, &max) && caps &&
        gst_delcore_caps_get_form(caps) == GST_DELCORE_FORM_DMA_DRM) {
        g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);

        if (gst_caps_is_empty(plain))
            return FALSE;
        gst_buffer_pool_config_set_params(config, plain, size, min, max);
        gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    }
    gst_buffer_pool_config_get_allocator(config, NULL, &params);
    /* With this option the parent aligns strides like the memory. A decoder takes our buffers only
     * if their strides are those that it has begun with. */
    if (!gst_buffer_pool_config_has_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT))
        params.align |= wants_huge_pages(pool, size) ? HUGE_PAGE_SIZE - 1 : CACHE_LINE_MASK;
    gst_buffer_pool_config_set_allocator(config, ((GstDelcorePool *)pool)->allocator, &params);
    return GST_BUFFER_POOL_CLASS(gst_delcore_pool_parent_class)->set_config(pool, config);
}

static GstFlowReturn alloc_buffer(GstBufferPool *pool, GstBuffer **buffer,
                                  GstBufferPoolAcquireParams *params)
{
    if (params && params->flags & ACQUIRE_FLAG_IDLE)
        return GST_FLOW_CUSTOM_ERROR;

    const GstFlowReturn result =
        GST_BUFFER_POOL_CLASS(gst_delcore_pool_parent_class)->alloc_buffer(pool, buffer, params);
    GstMapInfo map;

    if (result != GST_FLOW_OK)
        return result;
    if (wants_huge_pages(pool, gst_buffer_get_size(*buffer)) &&
        gst_buffer_map(*buffer, &map, GST_MAP_READ)) {
        if ((guintptr)map.data % HUGE_PAGE_SIZE == 0)
            madvise(map.data, GST_ROUND_DOWN_N(map.size, HUGE_PAGE_SIZE), MADV_HUGEPAGE);
        gst_buffer_unmap(*buffer, &map);
    }
    /* GStreamer pads 4:2:0 to an even height. No job writes that row, but a filesink does. */
    if (((GstDelcorePool *)pool)->has_spare_row)
        gst_buffer_memset(*buffer, 0, 0, gst_buffer_get_size(*buffer));
    return result;
}

static void free_idle_buffers(gpointer pool)
{
    GstBufferPoolAcquireParams params = {.flags = ACQUIRE_FLAG_IDLE};
    g_autoptr(GstBuffer) kept = NULL;
    GstBuffer *buffer;

    if (!GST_BUFFER_POOL_IS_FLUSHING(GST_BUFFER_POOL(pool)) &&
        gst_buffer_pool_acquire_buffer(pool, &kept, &params) == GST_FLOW_OK) {
        while (gst_buffer_pool_acquire_buffer(pool, &buffer, &params) == GST_FLOW_OK) {
            GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY);
            gst_buffer_unref(buffer);
        }
    }
    gst_object_unref(pool);
}

void gst_delcore_pools_give_back(void)
{
    GSList *pools = NULL;

    if (!gst_delcore_allocators_take_shortage())
        return;
    G_LOCK(device_pools);
    for (const GSList *item = device_pools; item; item = item->next) {
        GstBufferPool *pool = g_weak_ref_get(item->data);

        if (pool)
            pools = g_slist_prepend(pools, pool);
    }
    G_UNLOCK(device_pools);
    g_slist_free_full(pools, free_idle_buffers);
}

static void list_device_pool(GstDelcorePool *pool)
{
    g_weak_ref_set(&pool->listing, pool);
    G_LOCK(device_pools);
    device_pools = g_slist_prepend(device_pools, &pool->listing);
    G_UNLOCK(device_pools);
}

static void finalize(GObject *object)
{
    G_LOCK(device_pools);
    device_pools = g_slist_remove(device_pools, &((GstDelcorePool *)object)->listing);
    G_UNLOCK(device_pools);
    g_weak_ref_clear(&((GstDelcorePool *)object)->listing);
    g_clear_object(&((GstDelcorePool *)object)->allocator);
    G_OBJECT_CLASS(gst_delcore_pool_parent_class)->finalize(object);
}

static void gst_delcore_pool_class_init(GstDelcorePoolClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    GST_BUFFER_POOL_CLASS(klass)->set_config = set_config;
    GST_BUFFER_POOL_CLASS(klass)->alloc_buffer = alloc_buffer;
}

static void gst_delcore_pool_init(G_GNUC_UNUSED GstDelcorePool *self)
{
}

/* For audio, whose buffers are cut to size. In 1.14, a plain pool throws those away. */
typedef GstBufferPoolClass GstDelcoreBytePoolClass;
typedef GstBufferPool GstDelcoreBytePool;

GType gst_delcore_byte_pool_get_type(void);
G_DEFINE_TYPE(GstDelcoreBytePool, gst_delcore_byte_pool, GST_TYPE_BUFFER_POOL)

static void reset_buffer(GstBufferPool *pool, GstBuffer *buffer)
{
    if (!GST_CHECK_VERSION(1, 18, 0) &&
        !GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY)) {
        g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
        gsize offset;
        guint size;

        gst_buffer_pool_config_get_params(config, NULL, &size, NULL, NULL);
        gst_buffer_get_sizes(buffer, &offset, NULL);
        gst_buffer_resize(buffer, -(gssize)offset, size);
    }
    GST_BUFFER_POOL_CLASS(gst_delcore_byte_pool_parent_class)->reset_buffer(pool, buffer);
}

static void gst_delcore_byte_pool_class_init(GstDelcoreBytePoolClass *klass)
{
    klass->reset_buffer = reset_buffer;
}

static void gst_delcore_byte_pool_init(G_GNUC_UNUSED GstDelcoreBytePool *self)
{
}

GstAllocationParams gst_delcore_pool_gather_params(GstQuery *answer)
{
    GstAllocationParams all = {0};

    for (guint i = 0; answer && i < gst_query_get_n_allocation_params(answer); i++) {
        GstAllocationParams one;

        gst_query_parse_nth_allocation_param(answer, i, NULL, &one);
        all.flags |= one.flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED);
        all.align |= one.align;
        all.prefix = MAX(all.prefix, one.prefix);
        all.padding = MAX(all.padding, one.padding);
    }
    /* GStreamer aligns the start of the prefix, and it is the data that is meant. */
    all.prefix = (all.prefix + all.align) & ~all.align;
    return all;
}

GstBufferPool *gst_delcore_pool_new(GstAllocator *allocator, const GstAllocationParams *params,
                                    GstCaps *caps, gsize size, guint min_buffers)
{
    GstDelcoreMedia media;
    GstBufferPool *pool;

    if (!gst_delcore_media_from_caps(&media, caps) || media.kind != GST_DELCORE_MEDIA_VIDEO) {
        pool = gst_object_ref_sink(g_object_new(gst_delcore_byte_pool_get_type(), NULL));
    } else {
        pool = gst_object_ref_sink(g_object_new(gst_delcore_pool_get_type(), NULL));
        ((GstDelcorePool *)pool)->allocator = allocator ? gst_object_ref(allocator) : NULL;
        ((GstDelcorePool *)pool)->has_spare_row = media.video.height % 2 != 0;
        if (allocator)
            list_device_pool((GstDelcorePool *)pool);
    }

    GstStructure *config = gst_buffer_pool_get_config(pool);

    GST_DEBUG_OBJECT(pool, "in %s memory, for %" GST_PTR_FORMAT, allocator ? "device" : "system",
                     caps);
    gst_buffer_pool_config_set_params(config, caps, size, min_buffers, 0);
    gst_buffer_pool_config_set_allocator(config, allocator, params ? params : &no_params);
    gst_buffer_pool_set_config(pool, config);
    return pool;
}

/* Only the CPU touches a foreign format, and it is slow in a board's contiguous memory. */
static GstAllocator *choose_allocator(GstAllocator *allocator, const GstDelcoreMedia *media)
{
    return media->is_foreign && media->form == GST_DELCORE_FORM_PLAIN ? NULL : allocator;
}

gboolean gst_delcore_pool_propose(GstAllocator *allocator, const GstAllocationParams *params,
                                  GstQuery *query)
{
    GstDelcoreMedia media;
    GstCaps *caps;
    gboolean needs_pool;

    gst_query_parse_allocation(query, &caps, &needs_pool);
    if (!gst_delcore_media_from_caps(&media, caps))
        return FALSE;
    /* Audio sources allocate each buffer anew, which costs the device more than a copy. */
    if (media.kind == GST_DELCORE_MEDIA_BYTES)
        return TRUE;
    allocator = choose_allocator(allocator, &media);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    if (media.form != GST_DELCORE_FORM_PLAIN &&
        !(allocator && gst_delcore_allocator_gives_dmabufs(allocator)))
        return TRUE;

    GstBufferPool *pool =
        needs_pool ? gst_delcore_pool_new(allocator, params, caps, media.info.size, 0) : NULL;

    gst_query_add_allocation_pool(query, pool, media.info.size, 0, 0);
    g_clear_object(&pool);
    gst_query_add_allocation_param(query, allocator, params ? params : &no_params);
    return TRUE;
}

static gboolean configure(GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max,
                          gboolean allows_meta, const GstAllocationParams *params)
{
    GstStructure *config = gst_buffer_pool_get_config(pool);
    GstAllocator *allocator = NULL;

    if (params->align || params->prefix || params->padding) {
        gst_buffer_pool_config_get_allocator(config, &allocator, NULL);
        gst_buffer_pool_config_set_allocator(config, allocator, params);
    }
    gst_buffer_pool_config_set_params(config, caps, size, min, max);
    if (allows_meta)
        gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    if (gst_buffer_pool_set_config(pool, config))
        return TRUE;

    /* A pool may answer with changes of its own. */
    config = gst_buffer_pool_get_config(pool);
    if (gst_buffer_pool_config_validate_params(config, caps, size, min, max))
        return gst_buffer_pool_set_config(pool, config);
    gst_structure_free(config);
    return FALSE;
}

gboolean gst_delcore_pool_decide(GstAllocator *allocator, gboolean may_borrow, GstQuery *query)
{
    const gboolean has_entry = gst_query_get_n_allocation_pools(query) > 0;
    const GstAllocationParams params = gst_delcore_pool_gather_params(query);
    GstBufferPool *pool = NULL;
    guint size = 0, min = 0, max = 0;
    GstDelcoreMedia media;
    GstCaps *caps;

    gst_query_parse_allocation(query, &caps, NULL);
    if (!gst_delcore_media_from_caps(&media, caps))
        return FALSE;
    if (media.kind == GST_DELCORE_MEDIA_BYTES)
        return TRUE;
    allocator = choose_allocator(allocator, &media);
    if (has_entry)
        gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, &min, &max);
    size = MAX(size, media.info.size);

    const gboolean allows_meta =
        media.kind == GST_DELCORE_MEDIA_VIDEO &&
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);

    if (!pool || !may_borrow || !configure(pool, caps, size, min, max, allows_meta, &params)) {
        g_clear_object(&pool);
        size = media.info.size;
        max = 0;
        pool = gst_delcore_pool_new(allocator, &params, caps, size, min);
        if (allows_meta)
            configure(pool, caps, size, min, max, allows_meta, &params);
        if (gst_query_get_n_allocation_params(query) == 0)
            gst_query_add_allocation_param(query, allocator, &params);
        else
            gst_query_set_nth_allocation_param(query, 0, allocator, &params);
    }
    if (has_entry)
        gst_query_set_nth_allocation_pool(query, 0, pool, size, min, max);
    else
        gst_query_add_allocation_pool(query, pool, size, min, max);
    gst_object_unref(pool);
    return TRUE;
}
