#include "libdelcore/driver/memory.h"

#include "libdelcore/driver/dmabuf.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/pl330.h"
#include "libdelcore/hardware/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XYRAM_PAGES ((XYRAM_CORE_SIZE - STACK_SIZE) / DELCORE_PAGE_SIZE)
/* Inaccessible on both sides of a buffer, so that a kernel's overrun cannot reach another. */
#define GUARD_SIZE ((gsize)65536)

static guint32 xyram_pages_used[MAX_CORES];
static guint64 system_bytes_used;
/* The library counts its imports as it makes them, so its jobs must not count them again. */
static gboolean imports_are_admitted;

static guint32 page_mask(guint first, gsize size)
{
    return ((1u << size / DELCORE_PAGE_SIZE) - 1) << first;
}

static gboolean is_held(const Object *object)
{
    const Memory *memory = (const Memory *)object;

    if (memory->own_references)
        return delcore_dmabuf_count_references(object->watch_fd) != memory->own_references;
    return delcore_memfd_is_held(object);
}

static void finalize(Object *object)
{
    Memory *memory = (Memory *)object;

    munmap(memory->data - GUARD_SIZE, memory->size + 2 * GUARD_SIZE);
    if (memory->kind == MEMORY_SYSTEM) {
        system_bytes_used -= memory->size;
    } else if (memory->kind == MEMORY_XYRAM) {
        guint32 offset = memory->bus_address - XYRAM_BASE;

        xyram_pages_used[offset / XYRAM_CORE_SIZE] &=
            ~page_mask(offset % XYRAM_CORE_SIZE / DELCORE_PAGE_SIZE, memory->size);
    }
}

const ObjectClass delcore_memory_class = {.is_held = is_held, .finalize = finalize};

static guint8 *map_guarded(int fd, gsize size, int protection)
{
    guint8 *area = mmap(NULL, size + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (area == MAP_FAILED)
        return NULL;
    if (mmap(area + GUARD_SIZE, size, protection, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED) {
        munmap(area, size + 2 * GUARD_SIZE);
        return NULL;
    }
    return area + GUARD_SIZE;
}

/* The first XYRAM page of the place, 0 for system memory, or -1 if there is no room. */
static int find_room(const struct delcore30m_buffer *request, gsize size)
{
    if (request->type == DELCORE30M_MEMORY_SYSTEM)
        return system_bytes_used + size <= delcore_options.cma ? 0 : -1;
    for (guint first = 0; first + size / DELCORE_PAGE_SIZE <= XYRAM_PAGES; first++)
        if (!(xyram_pages_used[request->core_num] & page_mask(first, size)))
            return first;
    return -1;
}

static int hand_out(int own, gboolean dmabuf)
{
    if (!dmabuf)
        return delcore_memfd_hand_out(own);

    int fd = fcntl(own, F_DUPFD, 0);

    return fd < 0 ? delcore_refuse_errno("duplicate a dma-buf") : fd;
}

/* Returns the program's descriptor. */
static int create(MemoryKind kind, gsize size, Memory **created)
{
    int own = kind == MEMORY_SYSTEM ? delcore_dmabuf_new(size) : -1;
    gboolean dmabuf = own >= 0;

    if (!dmabuf)
        own =
            delcore_memfd_new(kind == MEMORY_XYRAM ? "delcore-xyram" : EMULATED_MEMORY_NAME, size);
    if (own < 0)
        return own;

    guint8 *data = map_guarded(own, size, PROT_READ | PROT_WRITE);
    gint64 own_references = dmabuf ? delcore_dmabuf_count_references(own) : 0;
    int fd = data ? hand_out(own, dmabuf)
                  : delcore_refuse(ENOMEM, "cannot map %" G_GSIZE_FORMAT " bytes", size);

    if (fd < 0) {
        if (data)
            munmap(data - GUARD_SIZE, size + 2 * GUARD_SIZE);
        close(own);
        return fd;
    }

    Memory *memory = *created = delcore_object_new(&delcore_memory_class, sizeof *memory, fd, own);

    memory->kind = kind;
    memory->data = data;
    memory->size = size;
    memory->writable = TRUE;
    memory->own_references = own_references;
    return fd;
}

int delcore_memory_allocate(struct delcore30m_buffer *request)
{
    gboolean xyram = request->type == DELCORE30M_MEMORY_XYRAM;

    if (!xyram && request->type != DELCORE30M_MEMORY_SYSTEM)
        return delcore_refuse(EINVAL, "there is no memory type %d", request->type);
    if (xyram && (guint)request->core_num >= MAX_CORES)
        return delcore_refuse(EINVAL, "there is no core %d", request->core_num);
    if (!request->size)
        return delcore_refuse(EINVAL, "a buffer cannot be empty");
    if (request->size > G_MAXINT32 - DELCORE_PAGE_SIZE)
        return delcore_refuse(ENOMEM, "a buffer must be under 2 GiB");
    if (delcore_fault_is_due(&delcore_options, FAULT_ALLOC))
        return delcore_refuse(ENOMEM, "fault=alloc was injected");

    gsize size = (request->size + DELCORE_PAGE_SIZE - 1) / DELCORE_PAGE_SIZE * DELCORE_PAGE_SIZE;

    delcore_object_sweep(xyram || find_room(request, size) < 0);

    int first_page = find_room(request, size);

    if (first_page < 0)
        return delcore_refuse(ENOMEM, "%s has no room for %" G_GSIZE_FORMAT " bytes",
                              xyram ? "XYRAM" : "contiguous memory (cma=)", size);

    Memory *memory = NULL;
    int fd = create(xyram ? MEMORY_XYRAM : MEMORY_SYSTEM, size, &memory);

    if (!memory)
        return fd;
    if (xyram) {
        xyram_pages_used[request->core_num] |= page_mask(first_page, size);
        memory->bus_address =
            XYRAM_BASE + request->core_num * XYRAM_CORE_SIZE + first_page * DELCORE_PAGE_SIZE;
    } else {
        system_bytes_used += size;
    }
    if (delcore_options.strict)
        memset(memory->data, POISON_BYTE, size);
    request->fd = fd;
    request->size = size;
    return 0;
}

int delcore_memory_acquire(int fd, Memory **memory)
{
    Object *object = delcore_object_find(fd, NULL);
    Memory *known = (Memory *)object;
    gsize size = 0;

    if (object && object->class != &delcore_memory_class)
        return delcore_refuse(EINVAL, "descriptor %d is not a buffer", fd);
    if (!known || known->kind == MEMORY_IMPORTED) {
        const char *problem = delcore_foreign_inspect(fd, TRUE, &size);

        if (problem)
            return delcore_refuse(EINVAL, "cannot import descriptor %d: %s", fd, problem);
    }
    if (known && (known->kind != MEMORY_IMPORTED || (known->size == size && known->writable))) {
        *memory = delcore_object_ref(object);
        return 0;
    }
    if (!imports_are_admitted && delcore_fault_is_due(&delcore_options, FAULT_IMPORT))
        return delcore_refuse(ENOMEM, "fault=import was injected");

    guint8 *writable = map_guarded(fd, size, PROT_READ | PROT_WRITE);
    guint8 *data = writable ? writable : map_guarded(fd, size, PROT_READ);

    if (!data)
        return delcore_refuse(ENOMEM, "cannot map descriptor %d", fd);
    *memory = delcore_object_new(&delcore_memory_class, sizeof **memory, fd, -1);
    (*memory)->object.open = FALSE;
    (*memory)->kind = MEMORY_IMPORTED;
    (*memory)->data = data;
    (*memory)->size = size;
    (*memory)->writable = writable != NULL;
    return 0;
}

void delcore_memory_forget_admissions(void)
{
    imports_are_admitted = FALSE;
}

gboolean delcore_driver_admit_import(void)
{
    delcore_lock();
    imports_are_admitted = TRUE;

    gboolean admitted = !delcore_fault_is_due(&delcore_options, FAULT_IMPORT);

    delcore_unlock();
    return admitted;
}
