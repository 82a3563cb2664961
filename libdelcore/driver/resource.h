/* Grants of cores and of SDMA channels. A grant of cores is also the way to their PRAM. */
#pragma once

#include "libdelcore/driver/object.h"

#include <linux/delcore30m.h>

typedef struct {
    Object object;
    enum delcore30m_resource_type type;
    guint32 mask;
    /* The cores whose PRAM has been mapped. */
    guint32 loaded;
    guint8 *pram;
    /* With share=DIR, the lock file of each unit in @mask; else -1. */
    int locks[MAX_SDMA_CHANNELS];
} Resource;

extern const ObjectClass delcore_resource_class;

int delcore_resource_grant(struct delcore30m_resource *request);
gboolean delcore_resource_channel_is_granted(guint channel);

/* Turns the driver's mmap @offset into one in the resource's file, and marks the core loaded. */
int delcore_resource_map_pram(Resource *resource, gsize length, gint64 *offset);
/* What @core runs for a job of @resource, which may since have lost the core to another. */
const guint8 *delcore_resource_get_pram(const Resource *resource, guint core);

/* Locks the file NAME NUMBER.lock in share=DIR. Returns its descriptor; -EBUSY if it is taken. */
int delcore_share_lock(const char *name, guint number);
