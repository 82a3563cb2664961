#include "libdelcore/stream/cluster.h"

struct DelcoreCluster {
    char *name;
    guint n_streams; /* under the lock of the list */

    GMutex lock;
    GCond changed;
    guint next_ticket, now_serving;
    guint n_cores;
    DelcoreHeldCore *cores[MAX_CORES];
    guint32 busy; /* by core number */
};

G_LOCK_DEFINE_STATIC(clusters);
static GSList *clusters;

static guint32 bit_of(const DelcoreHeldCore *core)
{
    return 1u << core->number;
}

static gboolean is_idle(const DelcoreCluster *cluster, const DelcoreHeldCore *core)
{
    return !(cluster->busy & bit_of(core));
}

static guint count_idle(const DelcoreCluster *cluster)
{
    guint count = 0;

    for (guint i = 0; i < cluster->n_cores; i++)
        count += is_idle(cluster, cluster->cores[i]);
    return count;
}

/* Returns with the lock held. */
static void begin_turn(DelcoreCluster *cluster, gboolean needs_all)
{
    g_mutex_lock(&cluster->lock);

    const guint ticket = cluster->next_ticket++;

    while (ticket != cluster->now_serving ||
           count_idle(cluster) < (needs_all ? cluster->n_cores : 1))
        g_cond_wait(&cluster->changed, &cluster->lock);
}

static void end_turn(DelcoreCluster *cluster)
{
    cluster->now_serving++;
    g_cond_broadcast(&cluster->changed);
    g_mutex_unlock(&cluster->lock);
}

/* A job that is running has not been told of a new core's gate, so all must be idle. */
static gboolean grow(DelcoreCluster *cluster, DelcoreDevice *device, guint n_cores, GError **error)
{
    g_mutex_lock(&cluster->lock);

    gboolean has_core = cluster->n_cores >= n_cores;

    g_mutex_unlock(&cluster->lock);
    if (has_core)
        return TRUE;

    begin_turn(cluster, TRUE);
    while (cluster->n_cores < n_cores) {
        DelcoreHeldCore *core = delcore_held_core_new(device, cluster->n_cores == 0 ? error : NULL);

        if (!core)
            break;
        cluster->cores[cluster->n_cores++] = core;
    }
    has_core = cluster->n_cores > 0;
    end_turn(cluster);
    return has_core;
}

static gint compare_name(gconstpointer cluster, gconstpointer name)
{
    return g_strcmp0(((const DelcoreCluster *)cluster)->name, name);
}

DelcoreCluster *delcore_cluster_join(DelcoreDevice *device, const char *path, guint n_cores,
                                     GError **error)
{
    const char *name = delcore_device_get_backend(device) == DELCORE_BACKEND_EMULATOR ? "emulator"
                       : path                                                         ? path
                              : "/dev/elcore0";

    G_LOCK(clusters);

    const GSList *found = g_slist_find_custom(clusters, name, compare_name);
    DelcoreCluster *cluster = found ? found->data : g_new0(DelcoreCluster, 1);

    if (!found) {
        cluster->name = g_strdup(name);
        g_mutex_init(&cluster->lock);
        g_cond_init(&cluster->changed);
        clusters = g_slist_prepend(clusters, cluster);
    }
    cluster->n_streams++;
    G_UNLOCK(clusters);

    if (grow(cluster, device, MIN(n_cores, MAX_CORES), error))
        return cluster;
    delcore_cluster_leave(cluster);
    return NULL;
}

void delcore_cluster_leave(DelcoreCluster *cluster)
{
    G_LOCK(clusters);
    if (--cluster->n_streams == 0) {
        clusters = g_slist_remove(clusters, cluster);
        for (guint i = 0; i < cluster->n_cores; i++)
            delcore_held_core_free(cluster->cores[i]);
        g_cond_clear(&cluster->changed);
        g_mutex_clear(&cluster->lock);
        g_free(cluster->name);
        g_free(cluster);
    }
    G_UNLOCK(clusters);
}

static guint take_idle(DelcoreCluster *cluster, guint wanted, const char *kernel_name,
                       DelcoreHeldCore **cores)
{
    guint count = 0;

    /* First those that hold the firmware already. */
    for (guint round = 0; round < 2; round++) {
        for (guint i = 0; i < cluster->n_cores && count < wanted; i++) {
            DelcoreHeldCore *core = cluster->cores[i];

            if (!is_idle(cluster, core) ||
                (round == 0 && g_strcmp0(core->kernel_name, kernel_name) != 0))
                continue;
            core->peer_arena = cluster->cores[(i + 1) % cluster->n_cores]->arena;
            cluster->busy |= bit_of(core);
            cores[count++] = core;
        }
    }
    return count;
}

guint delcore_cluster_take(DelcoreCluster *cluster, guint wanted, const char *kernel_name,
                           DelcoreHeldCore **cores, GError **error)
{
    gboolean ready = TRUE;

    begin_turn(cluster, FALSE);
    for (guint i = 0; ready && i < cluster->n_cores; i++)
        ready = delcore_held_core_reserve_arena(cluster->cores[i], error);

    const guint count = ready ? take_idle(cluster, wanted, kernel_name, cores) : 0;

    end_turn(cluster);
    return count;
}

void delcore_cluster_give_back(DelcoreCluster *cluster, const DelcoreHeldCore *core)
{
    g_mutex_lock(&cluster->lock);
    cluster->busy &= ~bit_of(core);
    g_cond_broadcast(&cluster->changed);
    g_mutex_unlock(&cluster->lock);
}
