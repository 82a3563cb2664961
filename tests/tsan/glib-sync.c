/* Preloaded under ThreadSanitizer, which cannot see the futexes and atomics inside GLib and
 * GStreamer: tells it of the order that each of their calls promises. In a program without the
 * sanitizer it only passes the calls on. */
#include <dlfcn.h>
#include <gst/gst.h>

void __tsan_acquire(void *address) __attribute__((weak));
void __tsan_release(void *address) __attribute__((weak));

static void acquire(const volatile void *address)
{
    if (__tsan_acquire)
        __tsan_acquire((void *)address);
}

static void release(const volatile void *address)
{
    if (__tsan_release)
        __tsan_release((void *)address);
}

/* By library, since a program may have loaded it privately, where RTLD_NEXT does not look. */
static void *find(void **cache, const char *name)
{
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);

    if (!function) {
        const char *library = name[1] == 's' ? "libgstreamer-1.0.so.0" : "libgobject-2.0.so.0";

        function = dlsym(RTLD_NEXT, name);
        if (!function)
            function = dlsym(dlopen(library, RTLD_LAZY), name);
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    }
    return function;
}

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *cache;                                                                        \
        (__typeof__(&(name)))find(&cache, #name);                                                  \
    })

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex)
{
    const gboolean is_locked = REAL(g_mutex_trylock)(mutex);

    if (is_locked)
        acquire(mutex);
    return is_locked;
}

void g_mutex_unlock(GMutex *mutex)
{
    release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_rec_mutex_lock(GRecMutex *rec_mutex)
{
    REAL(g_rec_mutex_lock)(rec_mutex);
    acquire(rec_mutex);
}

gboolean g_rec_mutex_trylock(GRecMutex *rec_mutex)
{
    const gboolean is_locked = REAL(g_rec_mutex_trylock)(rec_mutex);

    if (is_locked)
        acquire(rec_mutex);
    return is_locked;
}

void g_rec_mutex_unlock(GRecMutex *rec_mutex)
{
    release(rec_mutex);
    REAL(g_rec_mutex_unlock)(rec_mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    release(mutex);

    const gboolean was_signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);

    acquire(mutex);
    return was_signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    const gboolean is_first = REAL(g_once_init_enter)(location);

    acquire(location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    release(location);
    REAL(g_once_init_leave)(location, result);
}

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
    acquire(box);
    if (clear_box)
        clear_box(box);
}

/* Whoever drops the last reference comes after all who have dropped one. */
void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* Whether it has dropped a reference that was not the last. */
static gboolean drop_shared_reference(gint *count)
{
    release(count);
    for (gint seen = __atomic_load_n(count, __ATOMIC_SEQ_CST); seen > 1;)
        if (__atomic_compare_exchange_n(count, &seen, seen - 1, FALSE, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return TRUE;
    acquire(count);
    return FALSE;
}

void gst_mini_object_unref(GstMiniObject *mini_object)
{
    if (!drop_shared_reference(&mini_object->refcount))
        REAL(gst_mini_object_unref)(mini_object);
}

void gst_object_unref(gpointer object)
{
    if (!drop_shared_reference((gint *)&((GObject *)object)->ref_count))
        REAL(gst_object_unref)(object);
}

/* A memory that another thread has mapped cannot be mapped for writing. */
void gst_buffer_unmap(GstBuffer *buffer, GstMapInfo *info)
{
    if (info->memory)
        release(&info->memory->mini_object.lockstate);
    REAL(gst_buffer_unmap)(buffer, info);
}

gboolean gst_buffer_map_range(GstBuffer *buffer, guint idx, gint length, GstMapInfo *info,
                              GstMapFlags flags)
{
    const gboolean is_mapped = REAL(gst_buffer_map_range)(buffer, idx, length, info, flags);

    if (is_mapped && info->memory && flags & GST_MAP_WRITE)
        acquire(&info->memory->mini_object.lockstate);
    return is_mapped;
}
