#include "libdelcore/driver/object.h"

#include "libdelcore/driver/log.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

Options delcore_options;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local gboolean lock_is_mine;
static GHashTable *objects;
/* Closed at least once, but held by a copy or a mapping that may go unseen. */
static GSList *lingering;

void delcore_lock(void)
{
    lock_is_mine = TRUE;
    pthread_mutex_lock(&lock);
}

void delcore_unlock(void)
{
    pthread_mutex_unlock(&lock);
    lock_is_mine = FALSE;
}

gboolean delcore_lock_is_mine(void)
{
    return lock_is_mine;
}

void delcore_lock_wait(pthread_cond_t *condition, int timeout_ms)
{
    if (timeout_ms < 0) {
        pthread_cond_wait(condition, &lock);
        return;
    }

    gint64 end = g_get_real_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    struct timespec deadline = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};

    pthread_cond_timedwait(condition, &lock, &deadline);
}

static guint hash_identity(gconstpointer key)
{
    return ((const Identity *)key)->inode;
}

static gboolean equal_identities(gconstpointer a, gconstpointer b)
{
    const Identity *first = a, *second = b;

    return first->inode == second->inode && first->device == second->device;
}

static gboolean identify(int fd, Identity *identity)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return FALSE;
    *identity = (Identity){status.st_dev, status.st_ino};
    return TRUE;
}

void *delcore_object_new(const ObjectClass *class, gsize size, int fd, int watch_fd)
{
    Object *object = g_malloc0(size);

    *object = (Object){.class = class, .references = 1, .open = TRUE, .watch_fd = watch_fd};
    identify(fd, &object->identity);
    if (!objects)
        objects = g_hash_table_new(hash_identity, equal_identities);
    g_hash_table_add(objects, object);
    return object;
}

void *delcore_object_find(int fd, const ObjectClass *class)
{
    Identity identity;
    Object *object =
        objects && identify(fd, &identity) ? g_hash_table_lookup(objects, &identity) : NULL;

    return object && (!class || object->class == class) ? object : NULL;
}

gboolean delcore_object_is_other_than(const Object *object, int fd)
{
    Identity identity;

    return identify(fd, &identity) && !equal_identities(&identity, &object->identity);
}

void *delcore_object_ref(Object *object)
{
    object->references++;
    return object;
}

void delcore_object_unref(Object *object)
{
    if (--object->references)
        return;
    /* An import that has changed size is known by a newer object. */
    if (g_hash_table_lookup(objects, object) == object)
        g_hash_table_remove(objects, object);
    if (object->class->finalize)
        object->class->finalize(object);
    if (object->watch_fd >= 0)
        close(object->watch_fd);
    g_free(object);
}

static void release_if_unheld(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    Object *object = data;

    if (!object->open || object->class->is_held(object))
        return;
    object->open = FALSE;
    lingering = g_slist_remove(lingering, object);
    if (object->class->release)
        object->class->release(object);
    delcore_object_unref(object);
}

void delcore_object_notice_close(Object *object)
{
    if (object->open && !g_slist_find(lingering, object))
        lingering = g_slist_prepend(lingering, object);
    delcore_object_sweep(FALSE);
}

void delcore_object_sweep(gboolean thorough)
{
    /* Releasing a job drops the lock, so work on a list of our own. */
    g_autoptr(GPtrArray) suspects =
        g_ptr_array_new_with_free_func((GDestroyNotify)delcore_object_unref);

    if (thorough && objects) {
        GHashTableIter iterator;
        gpointer object;

        g_hash_table_iter_init(&iterator, objects);
        while (g_hash_table_iter_next(&iterator, &object, NULL))
            g_ptr_array_add(suspects, delcore_object_ref(object));
    } else {
        for (GSList *link = lingering; link; link = link->next)
            g_ptr_array_add(suspects, delcore_object_ref(link->data));
    }
    g_ptr_array_foreach(suspects, release_if_unheld, NULL);
}

guint delcore_object_count(void)
{
    return objects ? g_hash_table_size(objects) : 0;
}

int delcore_memfd_new(const char *name, gsize size)
{
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0)
        return delcore_refuse_errno("create a memfd");
    if (ftruncate(fd, size) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
        int result = delcore_refuse_errno("size a memfd");

        close(fd);
        return result;
    }
    return fd;
}

int delcore_memfd_hand_out(int memfd)
{
    char path[32];

    g_snprintf(path, sizeof path, "/proc/self/fd/%d", memfd);

    int fd = open(path, O_RDWR);

    if (fd < 0)
        return delcore_refuse_errno("reopen a memfd through /proc");
    flock(fd, LOCK_SH);
    return fd;
}

gboolean delcore_memfd_is_held(const Object *object)
{
    return flock(object->watch_fd, LOCK_EX | LOCK_NB) != 0;
}
