/* The share of a process's descriptors that streams may use. */
#pragma once

#include <glib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* Whether more of ours would cut into the quarter that is the application's. There is a margin for
 * what each core needs to run at all. A new descriptor has the lowest free number. */
static inline gboolean delcore_descriptors_are_short(void)
{
    const int next = eventfd(0, EFD_CLOEXEC);
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    if (next < 0)
        return TRUE;
    close(next);
    getrlimit(RLIMIT_NOFILE, &limit);
    return (rlim_t)next >= limit.rlim_cur / 16 * 11;
}
