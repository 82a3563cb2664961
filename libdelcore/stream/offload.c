#include "libdelcore/stream/offload.h"

#include "libdelcore/device/private.h"
#include "libdelcore/stream/cluster.h"

#include <string.h>

#define DEFAULT_TIMEOUT_MS 2000
/* A timeout is waited out in so many parts, of which a stop of the process costs one. */
#define TIMEOUT_SLICES 8
/* Cancelling a job can wedge a board's driver, so jobs are cut to end long before the timeout. */
#define LONGEST_JOB_NS 100000000
#define JOBS_PER_TIMEOUT 8
/* Until a plan has run once, the tiles so far may have been its cheap ones. */
#define MOST_UNTIMED_TILES 8

static _Thread_local gint64 thread_time_ns;

struct DelcoreOffload {
    DelcoreDevice *device;
    DelcoreCluster *cluster;
    guint n_cores;
    guint timeout_ms;
    gboolean may_be_slow;
    GHashTable *firmware; /* by name */
    DelcoreStore staging[DELCORE_MAX_PORTS];
    DelcoreObserver observer;
    gpointer observer_data;
};

DelcoreOffload *delcore_offload_new(DelcoreBackend backend, const DelcoreStreamConfig *config,
                                    DelcoreObserver observer, gpointer data, GError **error)
{
    g_autoptr(DelcoreDevice) device = delcore_device_open(backend, config->device, error);
    const guint n_cores = config->cores ? MIN(config->cores, MAX_CORES) : MAX_CORES;
    DelcoreCluster *cluster =
        device ? delcore_cluster_join(device, config->device, n_cores, error) : NULL;

    if (!cluster)
        return NULL;

    DelcoreOffload *offload = g_new(DelcoreOffload, 1);
    const gboolean may_be_slow = delcore_device_may_be_slow(device);

    *offload = (DelcoreOffload){
        .device = g_steal_pointer(&device),
        .cluster = cluster,
        .n_cores = n_cores,
        .timeout_ms = config->timeout_ms ? config->timeout_ms : DEFAULT_TIMEOUT_MS,
        .may_be_slow = may_be_slow,
        .firmware = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)delcore_firmware_free),
        .observer = observer,
        .observer_data = data,
    };
    return offload;
}

void delcore_offload_free(DelcoreOffload *offload)
{
    for (guint port = 0; port < DELCORE_MAX_PORTS; port++)
        delcore_store_clear(&offload->staging[port]);
    g_hash_table_unref(offload->firmware);
    delcore_cluster_leave(offload->cluster);
    delcore_device_unref(offload->device);
    g_free(offload);
}

DelcoreDevice *delcore_offload_get_device(const DelcoreOffload *offload)
{
    return offload->device;
}

static const DelcoreFirmware *get_firmware(DelcoreOffload *offload, const char *name,
                                           GError **error)
{
    DelcoreFirmware *firmware = g_hash_table_lookup(offload->firmware, name);

    if (!firmware && (firmware = delcore_firmware_find(offload->device, name, error)))
        g_hash_table_insert(offload->firmware, g_strdup(name), firmware);
    return firmware;
}

gboolean delcore_offload_check_firmware(DelcoreOffload *offload, GError **error)
{
    for (const DelcoreKernel *const *kernel = delcore_kernel_list(); *kernel; kernel++)
        if ((*kernel)->process_tile && get_firmware(offload, (*kernel)->name, NULL))
            return TRUE;
    return get_firmware(offload, "convert", error) != NULL;
}

static guint64 copy_window(const DelcorePlane *to, const DelcorePlane *from, DelcoreRect window)
{
    const DelcoreView target = delcore_plane_view(to, window);
    const DelcoreView source = delcore_plane_view(from, window);

    for (gint32 y = 0; y < source.window.height; y++)
        memcpy(target.data + (gsize)y * target.stride, source.data + (gsize)y * source.stride,
               window.width);
    return (guint64)source.window.width * source.window.height;
}

/* Of an output, only what the tiles have written is copied: the rest is not the pass's. Nor are
 * the gaps between a pass's parts. */
static guint64 copy_plane(const DelcoreBatch *batch, guint port, guint plane,
                          const DelcorePlane *to, const DelcorePlane *from)
{
    const GArray *tiles = batch->plan->tiles;
    const gboolean is_input = port < batch->pass->n_inputs;
    guint64 bytes = 0;

    if (is_input && !batch->pass->parts)
        return copy_window(to, from, batch->plan->bounds[port][plane]);
    for (guint i = 0; i < tiles->len; i++) {
        const DelcoreRect window = g_array_index(tiles, DelcoreTileNeeds, i).windows[port][plane];

        bytes += copy_window(to, from, window);
        if (!is_input)
            delcore_plane_zero_tails(to, window);
    }
    return bytes;
}

static gboolean copy_port(const DelcoreOffload *offload, const DelcoreBatch *batch, guint port,
                          const DelcoreFrame *to, const DelcoreFrame *from, const char *reason,
                          GError **error)
{
    DelcoreEvent event = {.kind = DELCORE_EVENT_COPY, .what = reason};
    DelcoreFrame target, source;

    event.frame = port < batch->pass->n_inputs ? from : to;
    event.asked_ns = event.start_ns = delcore_now_ns();
    if (!delcore_frame_map(to, &target, error))
        return FALSE;

    const gboolean mapped = delcore_frame_map(from, &source, error);

    if (mapped) {
        for (guint plane = 0; plane < batch->pass->layouts[port].n_planes; plane++)
            event.bytes +=
                copy_plane(batch, port, plane, &target.planes[plane], &source.planes[plane]);
        delcore_frame_unmap(&source);
        event.end_ns = delcore_now_ns();
        offload->observer(&event, offload->observer_data);
    }
    delcore_frame_unmap(&target);
    return mapped;
}

typedef struct {
    DelcoreHeldCore *core;
    DelcoreBatch batch;
    DelcoreEvent event;
    guint n_running;  /* tiles */
    gint64 tile_ns;   /* in its slowest job so far */
    gint64 waited_ns; /* for its job, without the time that the process was stopped */
} Share;

static guint count_next_tiles(const DelcoreOffload *offload, const Share *share)
{
    const guint left = share->batch.end_tile - share->batch.first_tile;
    const gint64 job_ns =
        MIN(offload->timeout_ms * (gint64)1000000 / JOBS_PER_TIMEOUT, LONGEST_JOB_NS);
    const gint64 tile_ns = MAX(share->tile_ns, share->batch.plan->tile_ns);
    const guint most = share->batch.plan->tile_ns ? left : MIN(left, MOST_UNTIMED_TILES);

    if (!offload->may_be_slow)
        return left;
    return tile_ns ? (guint)CLAMP(job_ns / tile_ns, 1, most) : 1;
}

static gboolean start_job(const DelcoreOffload *offload, Share *share, GError **error)
{
    DelcoreBatch part = share->batch;

    part.end_tile = part.first_tile + count_next_tiles(offload, share);
    if (!delcore_held_core_start(share->core, &part, &share->event, error))
        return FALSE;
    share->n_running = part.first_tile - share->batch.first_tile;
    share->batch.first_tile = part.first_tile;
    return TRUE;
}

/* Starts the share's next job, or gives its core back. *@failure keeps the first error. */
static void advance(const DelcoreOffload *offload, Share *share, GError **failure)
{
    share->event.start_ns = delcore_now_ns();
    share->waited_ns = 0;
    if (*failure || share->batch.first_tile == share->batch.end_tile ||
        !start_job(offload, share, failure))
        delcore_cluster_give_back(offload->cluster, g_steal_pointer(&share->core));
}

static gint get_ms_left(const DelcoreOffload *offload, const Share *share)
{
    return (gint)CLAMP(offload->timeout_ms - share->waited_ns / 1000000, 0, G_MAXINT);
}

/* The share to finish next, or NULL. A job that has failed holds the gate shut against the other
 * core until it is finished, so it must not queue behind that core's job. */
static Share *await_next(const DelcoreOffload *offload, Share *shares, guint n_shares)
{
    Share *running[MAX_CORES], *oldest = NULL;
    DelcoreJob *jobs[MAX_CORES];
    guint count = 0;

    for (Share *share = shares; share < shares + n_shares; share++) {
        if (!share->core)
            continue;
        if (!oldest || share->waited_ns > oldest->waited_ns)
            oldest = share;
        jobs[count] = share->core->job;
        running[count++] = share;
    }
    /* The clock runs on under Ctrl-Z or a debugger, and the emulator's cores do not. So a wait
     * counts for no longer than was asked for. */
    while (oldest) {
        const gint slice_ms =
            MIN(get_ms_left(offload, oldest), (gint)(offload->timeout_ms / TIMEOUT_SLICES + 1));
        const gint64 start_ns = delcore_now_ns();
        const gint ended = delcore_job_wait_for_any(jobs, count, slice_ms);
        const gint64 waited_ns = MIN(delcore_now_ns() - start_ns, (gint64)slice_ms * 1000000);

        for (guint i = 0; i < count; i++)
            running[i]->waited_ns += waited_ns;
        if (ended >= 0)
            return running[ended];
        if (slice_ms == 0)
            break;
    }
    return oldest;
}

static void finish(const DelcoreOffload *offload, Share *share, GError **failure)
{
    g_autoptr(GError) error = NULL;

    if (!delcore_held_core_finish(share->core, 0, &error)) {
        if (!*failure && error->code == DELCORE_ERROR_TIMEOUT)
            g_set_error(failure, error->domain, error->code, "the job did not end within %u ms",
                        offload->timeout_ms);
        else if (!*failure)
            *failure = g_steal_pointer(&error);
        return;
    }
    share->event.end_ns = delcore_now_ns();
    share->tile_ns =
        MAX(share->tile_ns, (share->event.end_ns - share->event.start_ns) / share->n_running + 1);
    offload->observer(&share->event, offload->observer_data);
    share->event.asked_ns = share->event.end_ns;
}

static gboolean run_jobs(const DelcoreOffload *offload, const DelcoreBatch *whole, gint64 *tile_ns,
                         gint64 *busy_ns, GError **error)
{
    const char *name = whole->pass->kernel->name;
    const guint wanted = whole->pass->sequential || whole->pass->is_slight
                             ? 1
                             : MIN(offload->n_cores, whole->end_tile);
    const DelcoreEvent event = {DELCORE_EVENT_JOB, name, .asked_ns = delcore_now_ns()};
    DelcoreHeldCore *cores[MAX_CORES];
    Share shares[MAX_CORES];
    GError *failure = NULL;
    const guint n_cores = delcore_cluster_take(offload->cluster, wanted, name, cores, &failure);
    const gint64 start_ns = delcore_now_ns();

    for (guint i = 0; i < n_cores; i++) {
        shares[i] = (Share){.core = cores[i], .batch = *whole, .event = event};
        shares[i].batch.first_tile = (whole->end_tile * i + n_cores - 1) / n_cores;
        shares[i].batch.end_tile = (whole->end_tile * (i + 1) + n_cores - 1) / n_cores;
        advance(offload, &shares[i], &failure);
    }
    for (Share *share; (share = await_next(offload, shares, n_cores));) {
        finish(offload, share, &failure);
        advance(offload, share, &failure);
    }
    thread_time_ns += delcore_now_ns() - event.asked_ns;
    if (busy_ns)
        *busy_ns = delcore_now_ns() - start_ns;
    *tile_ns = 0;
    for (guint i = 0; !failure && i < n_cores; i++)
        *tile_ns = MAX(*tile_ns, shares[i].tile_ns);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

gint64 delcore_offload_get_thread_time(void)
{
    return thread_time_ns;
}

gboolean delcore_offload_run(DelcoreOffload *offload, const DelcorePass *pass, DelcorePlan *plan,
                             const DelcoreFrame *const *frames, gint64 *busy_ns, GError **error)
{
    const guint n_ports = pass->n_inputs + pass->n_outputs;
    const DelcoreFrame *reachable[DELCORE_MAX_PORTS] = {0};
    const char *obstacles[DELCORE_MAX_PORTS] = {0};
    DelcoreBatch batch = {pass, plan, pass->firmware, reachable, 0, plan->tiles->len};

    if (plan->tiles->len == 0)
        return TRUE;
    if (!batch.firmware && !(batch.firmware = get_firmware(offload, pass->kernel->name, error)))
        return FALSE;
    for (guint port = 0; port < n_ports; port++) {
        DelcoreStore *staging = &offload->staging[port];

        obstacles[port] =
            delcore_frame_find_obstacle(frames[port], &pass->layouts[port], offload->device);
        reachable[port] = obstacles[port] ? &staging->frame : frames[port];
        if (obstacles[port] &&
            !delcore_store_reserve(staging, offload->device, &pass->layouts[port], error))
            return FALSE;
    }
    for (guint port = 0; port < pass->n_inputs; port++)
        if (obstacles[port] && !copy_port(offload, &batch, port, reachable[port], frames[port],
                                          obstacles[port], error))
            return FALSE;
    if (!run_jobs(offload, &batch, &plan->tile_ns, busy_ns, error))
        return FALSE;
    for (guint port = pass->n_inputs; port < n_ports; port++)
        if (obstacles[port] && !copy_port(offload, &batch, port, frames[port], reachable[port],
                                          obstacles[port], error))
            return FALSE;
    return TRUE;
}
