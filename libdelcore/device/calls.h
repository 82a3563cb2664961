/* The seam: where the emulator stands in for a board's driver. */
#pragma once

#include <glib.h>
#include <poll.h>

typedef struct {
    int (*open)(const char *path, int flags);
    int (*ioctl)(int fd, unsigned long request, void *argument);
    void *(*mmap)(void *address, size_t length, int protection, int flags, int fd, gint64 offset);
    int (*poll)(struct pollfd *fds, nfds_t count, int timeout_ms);
    int (*close)(int fd);
} DelcoreCalls;

extern const DelcoreCalls delcore_system_calls;
extern const DelcoreCalls delcore_emulator_calls;
