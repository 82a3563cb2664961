#include "gst/base/allocator.h"

#include <delcore/error.h>
#include <gst/allocators/allocators.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

GST_DEBUG_CATEGORY(gst_delcore_memory_debug);
#define GST_CAT_DEFAULT gst_delcore_memory_debug

/* Jobs need SDMA chains, and a few frames' worth for copies and for what lies between passes. */
#define CHAIN_RESERVE ((gsize)1 << 20)
#define RESERVED_FRAMES 3
#define MAX_RESERVE ((gsize)16 << 20)
#define SHORTAGE_PERIOD_US (G_USEC_PER_SEC / 2)
/* Stock elements' NEON code reads a little past a frame, and one of whole pages ends its mapping.
 */
#define MIN_PADDING ((gsize)64)

/* All allocators draw on the same memory. */
G_LOCK_DEFINE_STATIC(budget);
static guint n_allocators;
static gsize largest_size; /* asked of those that exist */
static gint is_short;      /* atomic */
static gint64 last_shortage_us;

struct _GstDelcoreAllocator {
    GstAllocator parent;
    DelcoreDevice *device;
    GstAllocator *dmabuf_allocator, *fd_allocator;
    gboolean has_failed;
    GError *failure;
};

G_DEFINE_TYPE(GstDelcoreAllocator, gst_delcore_allocator, GST_TYPE_ALLOCATOR)

/* What is known of a memory lives and dies with it, so a reused descriptor number is harmless. */
static GQuark buffer_quark(void)
{
    return g_quark_from_static_string("gst-delcore-buffer");
}

static GQuark refused_quark(void)
{
    return g_quark_from_static_string("gst-delcore-refused");
}

static GQuark substitute_quark(void)
{
    return g_quark_from_static_string("gst-delcore-substitute");
}

static void attach(GstMemory *memory, DelcoreBuffer *buffer)
{
    gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), buffer_quark(), buffer,
                              (GDestroyNotify)delcore_buffer_unref);
}

static GstMemory *fall_back(GstDelcoreAllocator *self, GError *cause, gsize size,
                            GstAllocationParams *params)
{
    GST_WARNING("giving system memory: %s", cause->message);
    g_atomic_int_set(&is_short, TRUE);
    GST_OBJECT_LOCK(self);
    if (!self->has_failed)
        self->failure = g_error_copy(cause);
    self->has_failed = TRUE;
    GST_OBJECT_UNLOCK(self);

    GstMemory *memory = gst_allocator_alloc(NULL, size, params);

    if (memory)
        gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), substitute_quark(), memory, NULL);
    return memory;
}

gboolean gst_delcore_memory_is_substitute(GstMemory *memory)
{
    return gst_mini_object_get_qdata(GST_MINI_OBJECT(memory->parent ? memory->parent : memory),
                                     substitute_quark()) != NULL;
}

gboolean gst_delcore_allocators_take_shortage(void)
{
    if (!g_atomic_int_get(&is_short))
        return FALSE;
    G_LOCK(budget);

    const gint64 now = g_get_monotonic_time();
    const gboolean is_due = now - last_shortage_us >= SHORTAGE_PERIOD_US;

    if (is_due) {
        last_shortage_us = now;
        g_atomic_int_set(&is_short, FALSE);
    }
    G_UNLOCK(budget);
    return is_due;
}

/* Jobs, state and copies may take another quarter. A new descriptor has the lowest free number. */
static gboolean check_descriptors(GError **error)
{
    const int next = eventfd(0, EFD_CLOEXEC);
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    if (next >= 0)
        close(next);
    getrlimit(RLIMIT_NOFILE, &limit);
    if (next >= 0 && (rlim_t)next < limit.rlim_cur / 2)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_NO_MEMORY,
                "half of the process's %" G_GUINT64_FORMAT " descriptors are in use; shorten the "
                "queues, or raise ulimit -n",
                (guint64)limit.rlim_cur);
    return FALSE;
}

static DelcoreBuffer *allocate_within_budget(DelcoreDevice *device, gsize size, GError **error)
{
    G_LOCK(budget);
    largest_size = MAX(largest_size, MIN(size, MAX_RESERVE));

    const gsize reserve = MIN(CHAIN_RESERVE + RESERVED_FRAMES * largest_size, MAX_RESERVE);

    G_UNLOCK(budget);
    return check_descriptors(error) ? delcore_buffer_new_leaving(device, size, reserve, error)
                                    : NULL;
}

static GstMemory *allocate(GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
    GstDelcoreAllocator *self = GST_DELCORE_ALLOCATOR(allocator);
    /* A mapping starts on a page, which may not be enough. */
    const gsize slack = params->align & ~((gsize)sysconf(_SC_PAGESIZE) - 1);
    gsize prefix = (params->prefix + params->align) & ~params->align;
    const gsize total = slack + prefix + size + MAX(params->padding, MIN_PADDING);
    g_autoptr(GError) error = NULL;
    DelcoreBuffer *buffer = allocate_within_budget(self->device, total, &error);
    GstMapInfo map;

    if (!buffer)
        return fall_back(self, error, size, params);

    GstMemory *memory = gst_fd_allocator_alloc(
        delcore_buffer_is_dmabuf(buffer) ? self->dmabuf_allocator : self->fd_allocator,
        delcore_buffer_get_fd(buffer), total,
        GST_FD_MEMORY_FLAG_KEEP_MAPPED | GST_FD_MEMORY_FLAG_DONT_CLOSE);

    GST_LOG("allocated %" G_GSIZE_FORMAT " bytes as descriptor %d", total,
            delcore_buffer_get_fd(buffer));
    attach(memory, buffer);
    /* The mapping that is kept is the first one, and must allow both reading and writing. */
    if (gst_memory_map(memory, &map, GST_MAP_READWRITE)) {
        prefix += -(guintptr)map.data & slack;
        if (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
            memset(map.data, 0, prefix);
        if (params->flags & GST_MEMORY_FLAG_ZERO_PADDED)
            memset(map.data + prefix + size, 0, total - prefix - size);
        gst_memory_unmap(memory, &map);
    }
    gst_memory_resize(memory, (gssize)prefix, size);
    return memory;
}

static void finalize(GObject *object)
{
    GstDelcoreAllocator *self = GST_DELCORE_ALLOCATOR(object);

    gst_object_unref(self->dmabuf_allocator);
    gst_object_unref(self->fd_allocator);
    delcore_device_unref(self->device);
    g_clear_error(&self->failure);
    G_LOCK(budget);
    if (--n_allocators == 0)
        largest_size = 0;
    G_UNLOCK(budget);
    G_OBJECT_CLASS(gst_delcore_allocator_parent_class)->finalize(object);
}

static void gst_delcore_allocator_class_init(GstDelcoreAllocatorClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
}

static void gst_delcore_allocator_init(GstDelcoreAllocator *self)
{
    self->dmabuf_allocator = gst_dmabuf_allocator_new();
    self->fd_allocator = gst_fd_allocator_new();
    G_LOCK(budget);
    n_allocators++;
    G_UNLOCK(budget);
}

GstAllocator *gst_delcore_allocator_new(DelcoreDevice *device)
{
    GstDelcoreAllocator *self = g_object_new(GST_TYPE_DELCORE_ALLOCATOR, NULL);

    self->device = delcore_device_ref(device);
    return gst_object_ref_sink(self);
}

gboolean gst_delcore_allocator_gives_dmabufs(GstAllocator *allocator)
{
    return delcore_device_has_dmabufs(GST_DELCORE_ALLOCATOR(allocator)->device);
}

GError *gst_delcore_allocator_take_failure(GstAllocator *allocator)
{
    GST_OBJECT_LOCK(allocator);

    GError *failure = g_steal_pointer(&GST_DELCORE_ALLOCATOR(allocator)->failure);

    GST_OBJECT_UNLOCK(allocator);
    return failure;
}

DelcoreBuffer *gst_delcore_memory_get_buffer(GstMemory *memory, DelcoreDevice *device,
                                             GError **error)
{
    /* After a tee, two elements may meet the same memory at once. */
    G_LOCK_DEFINE_STATIC(import);

    if (!gst_is_fd_memory(memory))
        return NULL;
    if (memory->parent)
        memory = memory->parent;
    G_LOCK(import);

    DelcoreBuffer *buffer = gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), buffer_quark());

    if (!buffer && !gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), refused_quark())) {
        buffer = delcore_buffer_import(device, gst_fd_memory_get_fd(memory), error);
        GST_DEBUG("%s descriptor %d", buffer ? "imported" : "could not import",
                  gst_fd_memory_get_fd(memory));
        if (buffer)
            attach(memory, buffer);
        else
            gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), refused_quark(), memory, NULL);
    }
    G_UNLOCK(import);
    return buffer;
}
