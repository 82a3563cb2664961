/* Gives an unmodified program /dev/elcore0, by standing in front of the C library. */

/* Each name is defined as itself here, so the headers must not redirect any. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include "libdelcore/driver/driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* The C library's own function. */
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #name);                                                        \
        (__typeof__(&(name)))next;                                                                 \
    })

/* The driver uses these same functions, and then means the C library's. */
#define IN_DRIVER(call)                                                                            \
    ({                                                                                             \
        in_driver = TRUE;                                                                          \
        __auto_type result = (call);                                                               \
        in_driver = FALSE;                                                                         \
        result;                                                                                    \
    })

#define MODE_ARGUMENT(flags)                                                                       \
    ({                                                                                             \
        mode_t mode = 0;                                                                           \
        if ((flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE) {                                 \
            va_list args;                                                                          \
            va_start(args, flags);                                                                 \
            mode = va_arg(args, mode_t);                                                           \
            va_end(args);                                                                          \
        }                                                                                          \
        mode;                                                                                      \
    })

/* What programs built with _FORTIFY_SOURCE call. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);
int __openat64_2(int folder, const char *path, int flags);
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout, size_t size);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *signals, size_t size);

static _Thread_local gboolean in_driver;

static gboolean is_ours(int fd)
{
    return !in_driver && delcore_driver_owns(fd);
}

static gboolean has_ours(const struct pollfd *fds, nfds_t count)
{
    for (nfds_t i = 0; i < count; i++)
        if (is_ours(fds[i].fd))
            return TRUE;
    return FALSE;
}

static gboolean names_device(int folder, const char *path)
{
    if (in_driver || !path || !g_str_has_suffix(path, "elcore0"))
        return FALSE;

    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat64 given, dev;

    return g_str_equal(name, "elcore0") && fstatat64(folder, parent, &given, 0) == 0 &&
           stat64("/dev", &dev) == 0 && given.st_dev == dev.st_dev && given.st_ino == dev.st_ino;
}

static int open_device(int flags)
{
    delcore_driver_enable_log();
    return IN_DRIVER(delcore_driver_open(DELCORE_DEVICE_PATH, flags));
}

/* A board's programs have the path of its test firmware compiled in. NULL for any other path. */
static char *find_stand_in(const char *path)
{
    if (!path || !g_str_has_prefix(path, DELCORE_BOARD_FIRMWARE_DIR "/"))
        return NULL;

    const char *folder = g_getenv("DELCORE_FIRMWARE_DIR");
    g_autofree char *stand_in =
        folder ? g_strconcat(folder, path + strlen(DELCORE_BOARD_FIRMWARE_DIR), NULL) : NULL;

    return stand_in && g_file_test(stand_in, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&stand_in)
                                                                     : NULL;
}

/* The body of each way to open @path: @call is the C library's. */
#define OPEN(folder, call)                                                                         \
    if (names_device(folder, path))                                                                \
        return open_device(flags);                                                                 \
    g_autofree char *stand_in = find_stand_in(path);                                               \
    path = stand_in ? stand_in : path;                                                             \
    return call

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */

EXPORT int open(const char *path, int flags, ...)
{
    OPEN(AT_FDCWD, NEXT(open)(path, flags, MODE_ARGUMENT(flags)));
}

EXPORT int open64(const char *path, int flags, ...)
{
    OPEN(AT_FDCWD, NEXT(open64)(path, flags, MODE_ARGUMENT(flags)));
}

EXPORT int openat(int folder, const char *path, int flags, ...)
{
    OPEN(folder, NEXT(openat)(folder, path, flags, MODE_ARGUMENT(flags)));
}

EXPORT int openat64(int folder, const char *path, int flags, ...)
{
    OPEN(folder, NEXT(openat64)(folder, path, flags, MODE_ARGUMENT(flags)));
}

EXPORT int __open_2(const char *path, int flags)
{
    OPEN(AT_FDCWD, NEXT(__open_2)(path, flags));
}

EXPORT int __open64_2(const char *path, int flags)
{
    OPEN(AT_FDCWD, NEXT(__open64_2)(path, flags));
}

EXPORT int __openat_2(int folder, const char *path, int flags)
{
    OPEN(folder, NEXT(__openat_2)(folder, path, flags));
}

EXPORT int __openat64_2(int folder, const char *path, int flags)
{
    OPEN(folder, NEXT(__openat64_2)(folder, path, flags));
}

EXPORT FILE *fopen(const char *path, const char *mode)
{
    g_autofree char *stand_in = find_stand_in(path);

    return NEXT(fopen)(stand_in ? stand_in : path, mode);
}

EXPORT FILE *fopen64(const char *path, const char *mode)
{
    g_autofree char *stand_in = find_stand_in(path);

    return NEXT(fopen64)(stand_in ? stand_in : path, mode);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list args;

    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    return is_ours(fd) ? IN_DRIVER(delcore_driver_ioctl(fd, request, argument))
                       : NEXT(ioctl)(fd, request, argument);
}

EXPORT void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    if (!(flags & MAP_ANONYMOUS) && is_ours(fd))
        return IN_DRIVER(delcore_driver_mmap(address, length, protection, flags, fd, offset));
    return NEXT(mmap)(address, length, protection, flags, fd, offset);
}

EXPORT void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset)
{
    if (!(flags & MAP_ANONYMOUS) && is_ours(fd))
        return IN_DRIVER(delcore_driver_mmap(address, length, protection, flags, fd, offset));
    return NEXT(mmap64)(address, length, protection, flags, fd, offset);
}

EXPORT int poll(struct pollfd *fds, nfds_t count, int timeout)
{
    return has_ours(fds, count) ? IN_DRIVER(delcore_driver_poll(fds, count, timeout))
                                : NEXT(poll)(fds, count, timeout);
}

static gint64 to_nanoseconds(gint64 seconds, long nanoseconds)
{
    return MIN(seconds, G_MAXINT32) * 1000000000 + nanoseconds;
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *signals)
{
    /* The system refuses a negative time. */
    if (!has_ours(fds, count) || (timeout && (timeout->tv_sec < 0 || timeout->tv_nsec < 0)))
        return NEXT(ppoll)(fds, count, timeout, signals);
    return IN_DRIVER(delcore_driver_ppoll(
        fds, count, timeout ? to_nanoseconds(timeout->tv_sec, timeout->tv_nsec) : -1, signals));
}

EXPORT int __poll_chk(struct pollfd *fds, nfds_t count, int timeout, size_t size)
{
    return size / sizeof *fds < count ? NEXT(__poll_chk)(fds, count, timeout, size)
                                      : poll(fds, count, timeout);
}

EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *signals, size_t size)
{
    return size / sizeof *fds < count ? NEXT(__ppoll_chk)(fds, count, timeout, signals, size)
                                      : ppoll(fds, count, timeout, signals);
}

EXPORT int close(int fd)
{
    return is_ours(fd) ? IN_DRIVER(delcore_driver_close(fd)) : NEXT(close)(fd);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
