#include "libdelcore/device/calls.h"

#include "libdelcore/driver/driver.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static int system_open(const char *path, int flags)
{
    return open(path, flags);
}

static int system_ioctl(int fd, unsigned long request, void *argument)
{
    return ioctl(fd, request, argument);
}

static void *system_mmap(void *address, size_t length, int protection, int flags, int fd,
                         gint64 offset)
{
    return mmap(address, length, protection, flags, fd, offset);
}

const DelcoreCalls delcore_system_calls = {system_open, system_ioctl, system_mmap, poll, close};

const DelcoreCalls delcore_emulator_calls = {delcore_driver_open, delcore_driver_ioctl,
                                             delcore_driver_mmap, delcore_driver_poll,
                                             delcore_driver_close};
