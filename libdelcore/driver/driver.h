/* The delcore30m driver in user space, on emulated hardware. One instance serves the process. */
#pragma once

#include "libdelcore/hardware/board.h"

#include <delcore/profile.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/types.h>
#include <time.h>

/* The system calls, with their results and errno. Other descriptors go to the system. */
int delcore_driver_open(const char *path, int flags);
int delcore_driver_ioctl(int fd, unsigned long request, void *argument);
void *delcore_driver_mmap(void *address, size_t length, int protection, int flags, int fd,
                          gint64 offset);
int delcore_driver_poll(struct pollfd *fds, nfds_t count, int timeout_ms);
int delcore_driver_ppoll(struct pollfd *fds, nfds_t count, gint64 timeout_ns,
                         const sigset_t *signals);
int delcore_driver_close(int fd);

/* Whether the driver handed out @fd. Always FALSE when asked from inside the driver. */
gboolean delcore_driver_owns(int fd);

/* What a board can only put in the kernel's log, if anywhere. */

/* Why this thread's last call failed. */
const char *delcore_driver_get_message(void);
/* Why the job's last run failed, or NULL. */
char *delcore_driver_get_job_message(int job_fd);
/* The DelcoreProfileEntry array of the job's last run. */
GArray *delcore_driver_get_job_profile(int job_fd);
/* Also prints all of those on standard error, for programs that know only the system calls. */
void delcore_driver_enable_log(void);

gboolean delcore_driver_is_slow(void);
gboolean delcore_driver_follows_manual(void);
/* Counts an import towards fault=import, in place of the job that would first name it. */
gboolean delcore_driver_admit_import(void);

/* For tests. */

gboolean delcore_driver_is_strict(void);
/* All that the emulated engine has moved in this process. */
guint64 delcore_driver_get_dma_bytes(void);
/* How often the process did something that succeeds here but harms a board. */
guint delcore_driver_get_n_hazards(void);
/* The devices, buffers, resources and jobs that are alive. */
guint delcore_driver_get_n_objects(void);
