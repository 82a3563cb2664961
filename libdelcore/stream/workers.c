#include "libdelcore/stream/workers.h"

#include "dsp_kernels/host/user.h"

/* Waking a thread takes about as long as working through this many bytes. */
#define BYTES_PER_THREAD (256 * 1024)
/* So a thread that expects news within this time stays awake for it. */
#define LINGER_US 50
#define MOST_CACHED_BYTES (5 << 20)
/* Rows that end within a cache line gain less from passing the cache. */
#define MOST_CACHED_RAGGED_BYTES (8 << 20)

#ifdef __arm__
#define INPUT_MAY_BE_UNCACHED TRUE
#else
#define INPUT_MAY_BE_UNCACHED FALSE
#endif
/* A larger copy would not stay in the board's second cache. */
#define MOST_COPIED_BYTES (512 * 1024)

typedef struct {
    guint8 *memory;
    gint32 size;
} Space;

typedef struct {
    DelcoreWorkers *workers;
    GThread *thread; /* NULL for the caller's own */
    Space scratch, input_copy;
    gint next_tile; /* atomic; in the part of the frame that has this worker's index */
} Worker;

struct DelcoreWorkers {
    GMutex lock;
    GCond work_offered, work_done;
    guint vacancies; /* threads that may still join the present run */
    guint n_busy;
    gboolean quitting;
    gint n_offers, n_endings; /* atomic; counts of the two conditions' signals */
    gint64 offered_us;

    const DelcorePass *pass;
    const DelcorePlan *plan;
    const DelcoreFrame *frames;
    guint n_parts;

    guint n_threads;
    Worker workers[];
};

static guint8 *reserve(Space *space, gint32 size)
{
    if (!space->memory || size > space->size) {
        g_free(space->memory);
        *space = (Space){g_malloc0((gsize)size + DELCORE_ARENA_ALIGNMENT), size};
    }
    return space->memory + (-(guintptr)space->memory & (DELCORE_ARENA_ALIGNMENT - 1));
}

/* Points @views at a copy of their windows, made with one wide read of each byte. */
static void copy_to_cache(Worker *worker, DelcoreView *views, guint n_planes)
{
    const PlaneRows *rows = delcore_kernel_get_rows(&delcore_user_host_kernel);
    gint64 size = 0;

    for (const DelcoreView *view = views; view < views + n_planes; view++)
        if (!rect_is_empty(view->window))
            size += (gint64)round_up(view->window.width, 32) * view->window.height;
    if (size > MOST_COPIED_BYTES)
        return;

    guint8 *next = reserve(&worker->input_copy, (gint32)size);

    for (DelcoreView *view = views; view < views + n_planes; view++) {
        const DelcoreView original = *view;

        if (rect_is_empty(view->window))
            continue;
        view->data = next;
        view->stride = round_up(view->window.width, 32);
        for (gintptr y = 0; y < view->window.height; y++, next += view->stride)
            rows->copy(next, original.data + y * original.stride, view->window.width);
    }
}

static gboolean should_bypass_cache(const DelcoreWorkers *workers)
{
    const DelcorePass *pass = workers->pass;
    const gboolean is_ragged = workers->frames[pass->n_inputs].planes[0].stride % 64 != 0;

    return workers->plan->bytes > (is_ragged ? MOST_CACHED_RAGGED_BYTES : MOST_CACHED_BYTES);
}

/* A thread keeps to the same part of every frame, which may still be in its cache, and only then
 * helps with the others. *@n_done counts the parts that it has found finished. */
static const DelcoreTileNeeds *take_tile(DelcoreWorkers *workers, guint own_part, guint *n_done)
{
    const GArray *tiles = workers->plan->tiles;
    const guint n_parts = workers->n_parts;

    for (; *n_done < n_parts; ++*n_done) {
        const guint part = (own_part + *n_done) % n_parts;
        const guint i =
            part * tiles->len / n_parts + g_atomic_int_add(&workers->workers[part].next_tile, 1);

        if (i < (part + 1) * tiles->len / n_parts)
            return &g_array_index(tiles, DelcoreTileNeeds, i);
    }
    return NULL;
}

static void run_tiles(Worker *worker, guint own_part)
{
    DelcoreWorkers *workers = worker->workers;
    const DelcorePass *pass = workers->pass;
    const guint n_ports = pass->n_inputs + pass->n_outputs;
    DelcoreTile tile = {.params = pass->params,
                        .scratch = reserve(&worker->scratch, workers->plan->scratch_size),
                        .rows = delcore_kernel_get_rows(pass->kernel),
                        .bypass_cache = should_bypass_cache(workers)};
    guint n_done = 0;

    for (const DelcoreTileNeeds *needs; (needs = take_tile(workers, own_part, &n_done));) {
        tile.rect = needs->rect;
        for (guint port = 0; port < n_ports; port++)
            for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++)
                tile.views[port][plane] = delcore_plane_view(&workers->frames[port].planes[plane],
                                                             needs->windows[port][plane]);
        if (INPUT_MAY_BE_UNCACHED && pass->rereads_input)
            copy_to_cache(worker, tile.views[0], pass->layouts[0].n_planes);
        pass->kernel->process_tile(&tile);
        for (guint port = pass->n_inputs; port < n_ports; port++)
            for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++)
                delcore_plane_zero_tails(&workers->frames[port].planes[plane],
                                         tile.views[port][plane].window);
    }
#ifndef __SANITIZE_THREAD__
    /* Stores that bypass the cache are not otherwise ordered. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* With the lock, which it lets go until *@count changes, but at most for a moment. */
static void linger(DelcoreWorkers *workers, const gint *count)
{
    const gint64 end = g_get_monotonic_time() + LINGER_US;
    const gint before = g_atomic_int_get(count);

    g_mutex_unlock(&workers->lock);
    while (g_atomic_int_get(count) == before && g_get_monotonic_time() < end)
        g_thread_yield();
    g_mutex_lock(&workers->lock);
}

static gpointer serve(gpointer data)
{
    Worker *worker = data;
    DelcoreWorkers *workers = worker->workers;
    gint64 idle_since = 0;

    g_mutex_lock(&workers->lock);
    while (!workers->quitting) {
        if (workers->vacancies == 0) {
            g_cond_wait(&workers->work_offered, &workers->lock);
            continue;
        }

        const gboolean runs_follow_at_once = workers->offered_us < idle_since + LINGER_US;
        const guint part = workers->vacancies--;

        workers->n_busy++;
        g_mutex_unlock(&workers->lock);
        run_tiles(worker, part);
        g_mutex_lock(&workers->lock);
        workers->vacancies = 0;
        if (--workers->n_busy == 0) {
            g_atomic_int_inc(&workers->n_endings);
            g_cond_signal(&workers->work_done);
        }
        idle_since = g_get_monotonic_time();
        if (runs_follow_at_once)
            linger(workers, &workers->n_offers);
    }
    g_mutex_unlock(&workers->lock);
    return NULL;
}

DelcoreWorkers *delcore_workers_new(guint n_threads)
{
    DelcoreWorkers *workers = g_malloc0(sizeof *workers + n_threads * sizeof(Worker));

    g_mutex_init(&workers->lock);
    g_cond_init(&workers->work_offered);
    g_cond_init(&workers->work_done);
    workers->n_threads = n_threads;
    for (guint i = 0; i < n_threads; i++)
        workers->workers[i].workers = workers;
    return workers;
}

void delcore_workers_free(DelcoreWorkers *workers)
{
    g_mutex_lock(&workers->lock);
    workers->quitting = TRUE;
    g_cond_broadcast(&workers->work_offered);
    g_mutex_unlock(&workers->lock);
    for (guint i = 0; i < workers->n_threads; i++) {
        g_clear_pointer(&workers->workers[i].thread, g_thread_join);
        g_free(workers->workers[i].scratch.memory);
        g_free(workers->workers[i].input_copy.memory);
    }
    g_cond_clear(&workers->work_done);
    g_cond_clear(&workers->work_offered);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

void delcore_workers_run(DelcoreWorkers *workers, const DelcorePass *pass, const DelcorePlan *plan,
                         const DelcoreFrame *frames)
{
    const guint64 worthwhile = MIN(plan->bytes / BYTES_PER_THREAD, plan->tiles->len);
    const guint n_threads = pass->sequential ? 1 : CLAMP(worthwhile, 1, workers->n_threads);

    /* If a thread cannot be had, the others take its share. */
    for (guint i = 1; i < n_threads; i++)
        if (!workers->workers[i].thread)
            workers->workers[i].thread =
                g_thread_try_new("delcore-cpu", serve, &workers->workers[i], NULL);

    g_mutex_lock(&workers->lock);
    workers->pass = pass;
    workers->plan = plan;
    workers->frames = frames;
    workers->n_parts = n_threads;
    for (guint i = 0; i < n_threads; i++)
        workers->workers[i].next_tile = 0;
    workers->vacancies = n_threads - 1;
    workers->offered_us = n_threads > 1 ? g_get_monotonic_time() : 0;
    g_mutex_unlock(&workers->lock);
    if (n_threads > 1) {
        g_atomic_int_inc(&workers->n_offers);
        g_cond_broadcast(&workers->work_offered);
    }

    run_tiles(&workers->workers[0], 0);

    /* A thread that has not woken by now is not waited for. */
    g_mutex_lock(&workers->lock);
    workers->vacancies = 0;
    if (workers->n_busy > 0)
        linger(workers, &workers->n_endings);
    while (workers->n_busy > 0)
        g_cond_wait(&workers->work_done, &workers->lock);
    g_mutex_unlock(&workers->lock);
}
