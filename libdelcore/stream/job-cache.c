#include "libdelcore/stream/job-cache.h"

#include "libdelcore/device/private.h"
#include "libdelcore/stream/descriptors.h"

#include <string.h>

#define MAX_JOBS_PER_CORE 48

typedef struct {
    DelcoreJobKey key;
    DelcoreJob *job;
} Entry;

/* One cache for the process, since a dying buffer does not know who has used it. */
G_LOCK_DEFINE_STATIC(entries);
static GQueue entries = G_QUEUE_INIT; /* the most recently used first */

static void drop(GList *link)
{
    Entry *entry = link->data;

    delcore_job_free(entry->job);
    g_free(entry);
    g_queue_delete_link(&entries, link);
}

static gboolean names(const DelcoreJobKey *key, gconstpointer object)
{
    for (guint i = 0; i < DELCORE_JOB_MAX_BUFFERS; i++)
        if (key->inputs[i] == object || key->outputs[i] == object)
            return TRUE;
    return key->core == object;
}

static void drop_all_naming(gconstpointer object)
{
    G_LOCK(entries);
    for (GList *link = entries.head, *next; link; link = next) {
        next = link->next;
        if (names(&((Entry *)link->data)->key, object))
            drop(link);
    }
    G_UNLOCK(entries);
}

/* The driver knows a job's buffers by descriptor number, and numbers are reused. */
static void forget_buffer(DelcoreBuffer *buffer)
{
    drop_all_naming(buffer);
}

static DelcoreJob *find_or_make_room(const DelcoreJobKey *key)
{
    GList *oldest = NULL;
    guint n_on_core = 0;

    for (GList *link = entries.head; link; link = link->next) {
        const Entry *entry = link->data;

        if (entry->key.core != key->core)
            continue;
        if (memcmp(&entry->key, key, sizeof *key) == 0) {
            g_queue_unlink(&entries, link);
            g_queue_push_head_link(&entries, link);
            return entry->job;
        }
        oldest = link;
        n_on_core++;
    }
    if (n_on_core >= MAX_JOBS_PER_CORE || (oldest && delcore_descriptors_are_short()))
        drop(oldest);
    return NULL;
}

static DelcoreJob *add(const DelcoreJobKey *key, GError **error)
{
    DelcoreJob *job = delcore_job_new(key->core, key->channels, key->inputs, key->n_inputs,
                                      key->outputs, key->n_outputs, DELCORE_JOB_NONE, error);

    if (!job)
        return NULL;

    Entry *entry = g_new(Entry, 1);

    *entry = (Entry){*key, job};
    g_queue_push_head(&entries, entry);
    for (guint i = 0; i < key->n_inputs; i++)
        delcore_buffer_set_death_notify(key->inputs[i], forget_buffer);
    for (guint i = 0; i < key->n_outputs; i++)
        delcore_buffer_set_death_notify(key->outputs[i], forget_buffer);
    return job;
}

DelcoreJob *delcore_job_cache_get(const DelcoreJobKey *key, GError **error)
{
    G_LOCK(entries);

    DelcoreJob *job = find_or_make_room(key);

    if (!job)
        job = add(key, error);
    G_UNLOCK(entries);
    return job;
}

void delcore_job_cache_drop_core(const DelcoreResource *core)
{
    drop_all_naming(core);
}
