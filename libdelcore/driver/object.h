/* What a descriptor of the driver stands for, and how its last close is seen.
 *
 * Programs dup descriptors, so objects are known by inode. One lock guards all of them; functions
 * here and in the other private headers expect it held unless they say otherwise. Those that
 * return int give a negative errno on failure, with a message (log.h). */
#pragma once

#include "libdelcore/driver/options.h"

#include <pthread.h>

typedef struct Object Object;

typedef struct {
    /* Whether a descriptor or a mapping is left. */
    gboolean (*is_held)(const Object *object);
    /* After the last of those went. May drop the lock for a while. Optional. */
    void (*release)(Object *object);
    /* After the last reference went. Optional. */
    void (*finalize)(Object *object);
} ObjectClass;

typedef struct {
    guint64 device, inode;
} Identity;

struct Object {
    Identity identity;
    const ObjectClass *class;
    guint references;
    /* The program's descriptors and mappings count as one reference while this is set. */
    gboolean open;
    /* The driver's own end, by which it watches the program's. */
    int watch_fd;
};

/* The options in force. */
extern Options delcore_options;

void delcore_lock(void);
void delcore_unlock(void);
gboolean delcore_lock_is_mine(void);
/* Waits with the lock dropped: for ever if @timeout_ms is negative. */
void delcore_lock_wait(pthread_cond_t *condition, int timeout_ms);

/* A zeroed object of @size bytes, known by @fd's inode, with one reference. Takes @watch_fd. */
void *delcore_object_new(const ObjectClass *class, gsize size, int fd, int watch_fd);
/* @fd's object if it is of @class, or of any if that is NULL. */
void *delcore_object_find(int fd, const ObjectClass *class);
/* Whether @fd is open, and something else. */
gboolean delcore_object_is_other_than(const Object *object, int fd);
void *delcore_object_ref(Object *object);
void delcore_object_unref(Object *object);

/* To be called when one of @object's descriptors was closed. */
void delcore_object_notice_close(Object *object);
/* Releases what nobody holds. Closes that bypass the driver are found only if @thorough. */
void delcore_object_sweep(gboolean thorough);
guint delcore_object_count(void);

/* A memfd of a fixed size. */
int delcore_memfd_new(const char *name, gsize size);
/* A descriptor for the program, whose lock lasts until its last copy or mapping goes. */
int delcore_memfd_hand_out(int memfd);
gboolean delcore_memfd_is_held(const Object *object);
