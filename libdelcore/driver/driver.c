/* The system calls of /dev/elcore0, but for poll. */
#include "libdelcore/driver/driver.h"

#include "libdelcore/driver/core.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/sdma.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_PROCESSES 2

/* Every open is of the same file, as on a board, so that locks on it meet. */
typedef struct {
    Object object;
    /* With share=DIR, this process's place among the two; else -1. */
    int process_lock;
} Node;

static Node *node;
static char *options_text;
static atomic_bool ever_opened;

static void release_node(Object *object)
{
    if (((Node *)object)->process_lock >= 0)
        close(((Node *)object)->process_lock);
    node = NULL;
    delcore_memory_forget_admissions();
}

static const ObjectClass node_class = {.is_held = delcore_memfd_is_held, .release = release_node};

/* Drops the lock, and turns a negative errno into the convention of system calls. */
static int finish_call(int result)
{
    /* Programs answer EBUSY by trying again, which would flood the log. */
    static gboolean busy_was_logged;

    if (result < 0 && !(result == -EBUSY && busy_was_logged))
        delcore_log("%s", delcore_driver_get_message());
    busy_was_logged |= result == -EBUSY;
    delcore_unlock();
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

static void enter_forked_child(void)
{
    delcore_core_forget_threads();
    delcore_job_forget_runs();
    delcore_unlock();
}

static int configure(void)
{
    const char *text = g_getenv("DELCORE_EMULATOR");
    g_autofree char *mistake = delcore_simd_configure();
    Options options;
    int result = delcore_options_parse(&options, text ? text : "");

    if (result < 0)
        return result;
    if (mistake)
        return delcore_refuse(EINVAL, "%s", mistake);
    if (options.pl330)
        return delcore_refuse(ENOENT, "the pl330 driver holds SDMA, so delcore30m did not load");
    if (!node || g_strcmp0(text, options_text) != 0)
        delcore_fault_restart_counts();
    g_free(options_text);
    options_text = g_strdup(text);
    delcore_options = options;
    return 0;
}

static int join_sharers(void)
{
    if (!delcore_options.share || node->process_lock >= 0)
        return 0;
    for (guint place = 0; place < MAX_PROCESSES; place++) {
        node->process_lock = delcore_share_lock("process", place);
        if (node->process_lock != -EBUSY)
            return MIN(node->process_lock, 0);
    }
    return delcore_refuse(EBUSY, "the driver serves at most two processes");
}

static int open_node(int flags)
{
    delcore_object_sweep(TRUE);

    int result = configure();

    if (result < 0)
        return result;
    if (!node) {
        int own = delcore_memfd_new("elcore0", 0);

        if (own < 0)
            return own;
        node = delcore_object_new(&node_class, sizeof *node, own, own);
        node->process_lock = -1;
    }
    result = join_sharers();
    if (result == 0)
        result = delcore_memfd_hand_out(node->object.watch_fd);
    if (result < 0)
        delcore_object_notice_close(&node->object);
    else if (flags & O_CLOEXEC)
        fcntl(result, F_SETFD, FD_CLOEXEC);
    return result;
}

int delcore_driver_open(G_GNUC_UNUSED const char *path, int flags)
{
    if (!atomic_exchange(&ever_opened, TRUE))
        pthread_atfork(delcore_lock, delcore_unlock, enter_forked_child);
    delcore_lock();
    return finish_call(open_node(flags));
}

static int describe_hardware(struct delcore30m_hardware *hardware)
{
    hardware->ncores = MAX_CORES;
    hardware->xyram_size =
        MAX_CORES * (XYRAM_CORE_SIZE - (delcore_options.manual ? STACK_SIZE : 0));
    hardware->core_pram_size = DELCORE_PRAM_SIZE;
    return 0;
}

static int describe_driver(struct elcore_caps *caps)
{
    /* There is no IDR to read. */
    *caps = (struct elcore_caps){.drvname = "delcore30m", .hw_id = 0};
    return 0;
}

static int dispatch(guint32 request, void *argument)
{
#define HANDLE(number, handler)                                                                    \
    case number:                                                                                   \
        return argument ? handler(argument) : delcore_refuse(EFAULT, #number " got NULL")

    switch (request) {
        HANDLE(ELCIOC_JOB_CREATE, delcore_job_handle_create);
        HANDLE(ELCIOC_JOB_ENQUEUE, delcore_job_handle_enqueue);
        HANDLE(ELCIOC_JOB_STATUS, delcore_job_handle_status);
        HANDLE(ELCIOC_JOB_CANCEL, delcore_job_handle_cancel);
        HANDLE(ELCIOC_BUF_ALLOC, delcore_memory_allocate);
        HANDLE(ELCIOC_RESOURCE_REQUEST, delcore_resource_grant);
        HANDLE(ELCIOC_SYS_INFO, describe_hardware);
        HANDLE(ELCIOC_DMACHAIN_SETUP, delcore_sdma_setup);
        HANDLE(ELCIOC_GET_CAPS, describe_driver);
    default:
        return delcore_refuse(ENOTTY, "there is no ioctl 0x%08X", request);
    }
#undef HANDLE
}

/* Imports are the program's own descriptors. */
static Object *find_own(int fd)
{
    Object *object = delcore_object_find(fd, NULL);

    return object && object->open ? object : NULL;
}

int delcore_driver_ioctl(int fd, unsigned long request, void *argument)
{
    delcore_lock();

    const Object *object = find_own(fd);

    if (object && object->class == &node_class)
        return finish_call(dispatch(request, argument));
    if (object && _IOC_TYPE(request) == ELCIOC_MAGIC)
        return finish_call(delcore_refuse(ENOTTY, "the driver's ioctls go to the device"));
    delcore_unlock();
    return ioctl(fd, request, argument);
}

static int check_mapping(Object *object, size_t length, gint64 *offset)
{
    if (!object)
        return 0;
    if (object->class == &delcore_resource_class)
        return delcore_resource_map_pram((Resource *)object, length, offset);
    if (object->class != &delcore_memory_class)
        return delcore_refuse(ENODEV, "only buffers and cores can be mapped");
    if (*offset || length > ((Memory *)object)->size)
        return delcore_refuse(EINVAL,
                              "a buffer is mapped from offset 0, and no further than its end");
    return 0;
}

void *delcore_driver_mmap(void *address, size_t length, int protection, int flags, int fd,
                          gint64 offset)
{
    delcore_lock();
    if (finish_call(check_mapping(find_own(fd), length, &offset)) < 0)
        return MAP_FAILED;
    return mmap(address, length, protection, flags, fd, offset);
}

int delcore_driver_close(int fd)
{
    delcore_lock();

    Object *object = find_own(fd);

    if (!object) {
        delcore_unlock();
        return close(fd);
    }
    close(fd);
    delcore_object_notice_close(object);
    return finish_call(0);
}

gboolean delcore_driver_owns(int fd)
{
    if (!ever_opened || fd < 0 || delcore_lock_is_mine())
        return FALSE;

    int saved_errno = errno;

    delcore_lock();

    gboolean owned = find_own(fd) != NULL;

    delcore_unlock();
    errno = saved_errno;
    return owned;
}

gboolean delcore_driver_is_slow(void)
{
    delcore_lock();
    return finish_call(delcore_options.slow > 1);
}

gboolean delcore_driver_follows_manual(void)
{
    delcore_lock();
    return finish_call(delcore_options.manual);
}

gboolean delcore_driver_is_strict(void)
{
    delcore_lock();
    return finish_call(delcore_options.strict);
}

guint delcore_driver_get_n_objects(void)
{
    delcore_lock();
    delcore_object_sweep(TRUE);
    return finish_call(delcore_object_count());
}
