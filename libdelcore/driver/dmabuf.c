#include "libdelcore/driver/dmabuf.h"

#include "libdelcore/driver/object.h"
#include "libdelcore/hardware/foreign.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Spelt out, since the headers of these calls are newer than the board's kernel. */
typedef struct {
    guint64 size;
    guint32 fd, fd_flags;
    guint64 heap_flags;
} HeapRequest;

typedef struct {
    guint32 memfd, flags;
    guint64 offset, size;
} UdmabufRequest;

#define HEAP_ALLOCATE _IOWR('H', 0, HeapRequest)
#define UDMABUF_CREATE _IOW('u', 0x42, UdmabufRequest)
#define UDMABUF_CLOEXEC 1
#define DMA_BUF_NAME _IOW('b', 1, const char *)

static int allocate_from_heap(gsize size)
{
    HeapRequest request = {.size = size, .fd_flags = O_RDWR | O_CLOEXEC};
    int heap = open("/dev/dma_heap/system", O_RDONLY | O_CLOEXEC);

    if (heap < 0)
        return -1;

    int fd = ioctl(heap, HEAP_ALLOCATE, &request) == 0 ? (int)request.fd : -1;

    close(heap);
    return fd;
}

static int wrap_memfd(gsize size)
{
    int device = open("/dev/udmabuf", O_RDWR | O_CLOEXEC), fd = -1;

    if (device < 0)
        return -1;

    int memfd = delcore_memfd_new(EMULATED_MEMORY_NAME, size);

    if (memfd >= 0) {
        fd = ioctl(device, UDMABUF_CREATE, &(UdmabufRequest){memfd, UDMABUF_CLOEXEC, 0, size});
        close(memfd);
    }
    close(device);
    return fd;
}

int delcore_dmabuf_new(gsize size)
{
    int fd = allocate_from_heap(size);

    if (fd < 0)
        fd = wrap_memfd(size);
    if (fd < 0)
        return -1;
    if (ioctl(fd, DMA_BUF_NAME, EMULATED_MEMORY_NAME) == 0 &&
        delcore_dmabuf_count_references(fd) > 0)
        return fd;
    close(fd);
    return -1;
}

static gpointer try_allocation(G_GNUC_UNUSED gpointer data)
{
    const int fd = delcore_dmabuf_new(sysconf(_SC_PAGESIZE));

    if (fd >= 0)
        close(fd);
    return GINT_TO_POINTER(fd >= 0);
}

gboolean delcore_dmabuf_is_available(void)
{
    static GOnce once = G_ONCE_INIT;

    return GPOINTER_TO_INT(g_once(&once, try_allocation, NULL));
}
