#include "libdelcore/driver/resource.h"

#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/sdma.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* A multiple of every host's page size. */
#define PRAM_STRIDE ((gsize)65536)
#define PRAM_FILE_SIZE (MAX_CORES * PRAM_STRIDE)

static const struct {
    const char *name;
    guint count;
} units[] = {
    [DELCORE30M_CORE] = {"core", MAX_CORES},
    [DELCORE30M_SDMA] = {"channel", MAX_SDMA_CHANNELS},
};

static Resource *owners[G_N_ELEMENTS(units)][MAX_SDMA_CHANNELS];

int delcore_share_lock(const char *name, guint number)
{
    g_autofree char *path = g_strdup_printf("%s/%s%u.lock", delcore_options.share, name, number);

    g_mkdir_with_parents(delcore_options.share, 0777);

    int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);

    if (fd < 0)
        return delcore_refuse(EINVAL, "DELCORE_EMULATOR: cannot create %s: %s", path,
                              g_strerror(errno));
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return -EBUSY;
    }
    return fd;
}

static void close_locks(const int *locks)
{
    for (guint i = 0; i < MAX_SDMA_CHANNELS; i++)
        if (locks[i] >= 0)
            close(locks[i]);
}

static void release(Object *object)
{
    Resource *resource = (Resource *)object;

    for (guint i = 0; i < MAX_SDMA_CHANNELS; i++) {
        if (!(resource->mask & 1u << i))
            continue;
        owners[resource->type][i] = NULL;
        if (resource->type == DELCORE30M_SDMA)
            delcore_sdma_kill(i);
    }
    close_locks(resource->locks);
}

static void finalize(Object *object)
{
    munmap(((Resource *)object)->pram, PRAM_FILE_SIZE);
}

const ObjectClass delcore_resource_class = {delcore_memfd_is_held, release, finalize};

/* Returns the mask of the lowest free units. */
static int choose(const struct delcore30m_resource *request, int *locks)
{
    guint found = 0;
    int mask = 0;

    for (guint i = 0; i < units[request->type].count && found < request->num; i++) {
        if (owners[request->type][i])
            continue;
        if (delcore_options.share) {
            locks[i] = delcore_share_lock(units[request->type].name, i);
            if (locks[i] == -EBUSY)
                continue;
            if (locks[i] < 0)
                return locks[i];
        }
        mask |= 1 << i;
        found++;
    }
    if (found == request->num)
        return mask;
    delcore_report_hazard(delcore_options.strict,
                          "a request for busy resources leaves a board with a dangling descriptor");
    return delcore_refuse(EBUSY, "%u %ss are wanted and %u are free", request->num,
                          units[request->type].name, found);
}

/* Returns the program's descriptor. */
static int create(Resource **created)
{
    int own = delcore_memfd_new("delcore-resource", PRAM_FILE_SIZE);

    if (own < 0)
        return own;

    guint8 *pram = mmap(NULL, PRAM_FILE_SIZE, PROT_READ, MAP_SHARED, own, 0);
    int fd = pram == MAP_FAILED ? delcore_refuse_errno("map PRAM") : delcore_memfd_hand_out(own);

    if (fd < 0) {
        if (pram != MAP_FAILED)
            munmap(pram, PRAM_FILE_SIZE);
        close(own);
        return fd;
    }
    *created = delcore_object_new(&delcore_resource_class, sizeof **created, fd, own);
    (*created)->pram = pram;
    return fd;
}

int delcore_resource_grant(struct delcore30m_resource *request)
{
    if ((guint)request->type >= G_N_ELEMENTS(units))
        return delcore_refuse(EINVAL, "there is no resource type %d", request->type);
    if (request->num < 1 || request->num > units[request->type].count)
        return delcore_refuse(EINVAL, "a resource has 1 to %u %ss, not %u",
                              units[request->type].count, units[request->type].name, request->num);
    delcore_object_sweep(TRUE);

    int locks[MAX_SDMA_CHANNELS];
    Resource *resource = NULL;

    memset(locks, -1, sizeof locks);

    int mask = choose(request, locks);
    int fd = mask < 0 ? mask : create(&resource);

    if (!resource) {
        close_locks(locks);
        return fd;
    }
    resource->type = request->type;
    resource->mask = mask;
    memcpy(resource->locks, locks, sizeof locks);
    for (guint i = 0; i < MAX_SDMA_CHANNELS; i++)
        if (mask & 1 << i)
            owners[request->type][i] = resource;
    request->fd = fd;
    request->mask = mask;
    return 0;
}

gboolean delcore_resource_channel_is_granted(guint channel)
{
    return owners[DELCORE30M_SDMA][channel] != NULL;
}

int delcore_resource_map_pram(Resource *resource, gsize length, gint64 *offset)
{
    guint64 core = (guint64)*offset / DELCORE_PAGE_SIZE;

    if (resource->type != DELCORE30M_CORE)
        return delcore_refuse(EINVAL, "SDMA channels cannot be mapped");
    if (*offset % DELCORE_PAGE_SIZE || core >= MAX_CORES || !(resource->mask & 1u << core))
        return delcore_refuse(EINVAL, "the offset is not 4096 times a core of the resource");
    if (!length || length > DELCORE_PRAM_SIZE)
        return delcore_refuse(EINVAL, "PRAM has %u bytes, not %" G_GSIZE_FORMAT, DELCORE_PRAM_SIZE,
                              length);
    resource->loaded |= 1u << core;
    *offset = core * PRAM_STRIDE;
    return 0;
}

const guint8 *delcore_resource_get_pram(const Resource *resource, guint core)
{
    const Resource *owner = owners[DELCORE30M_CORE][core];

    return (owner && owner->loaded & 1u << core ? owner : resource)->pram + core * PRAM_STRIDE;
}
