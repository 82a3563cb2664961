/* Chooses the back end, falls back to the CPU when the DSP fails, and keeps the counts. */
#include "libdelcore/debug.h"
#include "libdelcore/device/private.h"
#include "libdelcore/stream/graph.h"
#include "libdelcore/stream/referee.h"

#define MAX_FAILURES_IN_A_ROW 3
#define MAX_THREADS 64
#define LONGEST_INTERVAL_NS (3600 * (guint64)1000000000)

struct DelcoreStream {
    gboolean automatic; /* the back end was not asked for by name */
    gboolean no_fallback;
    gint32 max_tile_width, max_tile_height;
    DelcoreOffload *offload; /* NULL on the cpu back end */
    DelcoreWorkers *workers;
    DelcoreReferee *referee; /* NULL but for auto on a board */
    gint64 interval_ns;
    GSList *unusable_kernels; /* whose firmware is missing, stale or wrong */

    DelcoreGraph graph; /* of the frame under way */
    gboolean frame_fell_back, frame_failed, frame_lacks_room;
    gboolean frame_used_dsp, frame_avoided_dsp;
    gboolean frame_is_spoilt, frame_is_redrawn; /* because a pass has failed in place */
    guint failures_in_a_row;
    gboolean short_of_memory; /* and has said so */
    GError *warning;

    DelcoreObserver observer;
    gpointer observer_data;
    GMutex stats_lock;
    DelcoreStats stats;
};

static void record(const DelcoreEvent *event, gpointer data)
{
    DelcoreStream *stream = data;

    g_mutex_lock(&stream->stats_lock);
    if (event->kind == DELCORE_EVENT_JOB) {
        stream->stats.jobs++;
        stream->stats.dma_bytes += event->bytes;
        stream->stats.job_time_ns += event->end_ns - event->start_ns;
    }
    stream->stats.copies += event->kind == DELCORE_EVENT_COPY;
    g_mutex_unlock(&stream->stats_lock);
    if (stream->observer)
        stream->observer(event, stream->observer_data);
}

static void warn(DelcoreStream *stream, const GError *cause, const char *consequence)
{
    delcore_debug("stream", "%s: %s", consequence, cause->message);
    g_clear_error(&stream->warning);
    g_set_error(&stream->warning, cause->domain, cause->code, "%s: %s", consequence,
                cause->message);
}

static void stay_on_cpu(DelcoreStream *stream)
{
    g_clear_pointer(&stream->offload, delcore_offload_free);
    g_mutex_lock(&stream->stats_lock);
    stream->stats.backend = DELCORE_BACKEND_CPU;
    g_mutex_unlock(&stream->stats_lock);
}

static gboolean open_offload(DelcoreStream *stream, const DelcoreStreamConfig *config,
                             GError **error)
{
    const gboolean on_board = stream->stats.backend == DELCORE_BACKEND_DSP;
    g_autoptr(GError) cause = NULL;

    stream->offload = delcore_offload_new(stream->stats.backend, config, record, stream, &cause);
    if (stream->offload && (!on_board || delcore_offload_check_firmware(stream->offload, &cause))) {
        stream->referee = stream->automatic && on_board ? delcore_referee_new() : NULL;
        return TRUE;
    }

    stay_on_cpu(stream);
    if (!(stream->automatic && on_board) &&
        (cause->code != DELCORE_ERROR_BUSY || stream->no_fallback)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    warn(stream, cause, "running on the CPU");
    return TRUE;
}

DelcoreStream *delcore_stream_new(const DelcoreStreamConfig *config, GError **error)
{
    static const DelcoreStreamConfig defaults;

    if (!config)
        config = &defaults;

    DelcoreBackend backend = config->backend;

    if (!delcore_backend_resolve(&backend, error))
        return NULL;

    g_autofree char *mistake = delcore_simd_configure();

    if (mistake) {
        g_set_error_literal(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, mistake);
        return NULL;
    }

    g_autoptr(DelcoreStream) stream = g_new0(DelcoreStream, 1);
    const guint n_threads = config->threads ? config->threads : g_get_num_processors();

    g_mutex_init(&stream->stats_lock);
    delcore_graph_init(&stream->graph);
    stream->automatic = backend == DELCORE_BACKEND_AUTO;
    stream->no_fallback = config->no_fallback;
    stream->max_tile_width = config->max_tile_width;
    stream->max_tile_height = config->max_tile_height;
    stream->workers = delcore_workers_new(MIN(n_threads, MAX_THREADS));
    if (stream->automatic)
        backend = delcore_backend_for_this_machine();
    stream->stats.backend = backend;
    if (backend != DELCORE_BACKEND_CPU && !open_offload(stream, config, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void delcore_stream_free(DelcoreStream *stream)
{
    if (!stream)
        return;
    g_clear_pointer(&stream->offload, delcore_offload_free);
    delcore_workers_free(stream->workers);
    g_clear_pointer(&stream->referee, delcore_referee_free);
    delcore_graph_clear(&stream->graph);
    g_slist_free(stream->unusable_kernels);
    g_clear_error(&stream->warning);
    g_mutex_clear(&stream->stats_lock);
    g_free(stream);
}

DelcoreDevice *delcore_stream_get_device(const DelcoreStream *stream)
{
    return stream->offload ? delcore_offload_get_device(stream->offload) : NULL;
}

void delcore_stream_set_frame_interval(DelcoreStream *stream, guint64 nanoseconds)
{
    stream->interval_ns = (gint64)MIN(nanoseconds, LONGEST_INTERVAL_NS);
}

static DelcorePlan *get_plan(const DelcoreStream *stream, DelcorePass *pass,
                             DelcorePlanTarget target)
{
    return delcore_pass_get_plan(pass, target, stream->max_tile_width, stream->max_tile_height);
}

static gboolean run_on_cpu(DelcoreStream *stream, DelcorePass *pass,
                           const DelcoreFrame *const *frames, GError **error)
{
    const DelcorePlan *plan = get_plan(stream, pass, DELCORE_PLAN_CPU);
    const guint n_ports = pass->n_inputs + pass->n_outputs;
    DelcoreEvent event = {DELCORE_EVENT_CPU, pass->kernel->name, .bytes = plan->bytes};
    DelcoreFrame mapped[DELCORE_MAX_PORTS];

    event.asked_ns = event.start_ns = delcore_now_ns();
    if (!delcore_frames_map(frames, n_ports, mapped, error))
        return FALSE;
    delcore_workers_run(stream->workers, pass, plan, mapped);
    event.end_ns = delcore_now_ns();
    record(&event, stream);
    delcore_frames_unmap(mapped, n_ports);
    return TRUE;
}

static gboolean should_avoid_dsp(const DelcoreStream *stream, const DelcorePass *pass)
{
    return (stream->referee && delcore_referee_rules_out_dsp(stream->referee, pass)) ||
           g_slist_find(stream->unusable_kernels, pass->kernel);
}

/* FALSE with no error leaves the pass to the CPU. */
static gboolean try_dsp(DelcoreStream *stream, DelcorePass *pass, const DelcoreFrame *const *frames,
                        GError **error)
{
    gboolean on_dsp = !should_avoid_dsp(stream, pass);
    DelcorePlan *plan = on_dsp ? get_plan(stream, pass, DELCORE_PLAN_DSP) : NULL;
    const DelcoreProof proof = {stream->offload, stream->workers, pass, plan, frames, 0};

    if (plan &&
        (!plan->fits ||
         (stream->referee && !delcore_referee_admit(stream->referee, proof, &on_dsp, error)) ||
         (on_dsp && !delcore_offload_run(stream->offload, pass, plan, frames, NULL, error)))) {
        stream->frame_fell_back = TRUE;
        return FALSE;
    }
    stream->frame_used_dsp |= on_dsp;
    stream->frame_avoided_dsp |= !on_dsp;
    return on_dsp;
}

/* Decides what follows from @cause. FALSE if the CPU may not step in. */
static gboolean absorb_failure(DelcoreStream *stream, const DelcorePass *pass, const GError *cause)
{
    if (cause->code == DELCORE_ERROR_FIRMWARE) {
        if (!stream->automatic)
            return FALSE;
        warn(stream, cause, "running on the CPU");
        stream->unusable_kernels = g_slist_prepend(stream->unusable_kernels, (void *)pass->kernel);
        stream->frame_avoided_dsp = TRUE;
        return TRUE;
    }
    if (stream->no_fallback)
        return FALSE;
    if (cause->code == DELCORE_ERROR_NO_MEMORY) {
        /* Memory may come back at any time, and asking costs little. */
        if (!stream->short_of_memory)
            warn(stream, cause, "running on the CPU until there is memory");
        stream->short_of_memory = TRUE;
        return TRUE;
    }
    stream->frame_failed = TRUE;
    if (++stream->failures_in_a_row < MAX_FAILURES_IN_A_ROW) {
        warn(stream, cause, "a frame was redone on the CPU");
    } else {
        warn(stream, cause, "staying on the CPU after three failed frames in a row");
        stay_on_cpu(stream);
    }
    return TRUE;
}

static gboolean run_pass(DelcoreStream *stream, DelcorePass *pass,
                         const DelcoreFrame *const *frames, GError **error)
{
    /* After a failure the rest of the frame stays off the DSP, so that it costs one timeout. */
    if (stream->offload && !stream->frame_failed && !stream->frame_is_redrawn) {
        g_autoptr(GError) cause = NULL;

        if (try_dsp(stream, pass, frames, &cause))
            return TRUE;
        pass->has_hung |= pass->may_hang && cause && cause->code == DELCORE_ERROR_TIMEOUT;
        if (cause && (pass->has_hung || !absorb_failure(stream, pass, cause))) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        stream->frame_is_spoilt = cause && pass->is_in_place;
        if (stream->frame_is_spoilt)
            return TRUE;
    }
    if (pass->has_hung) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_TIMEOUT,
                    "it has timed out in a job, so it may not run on the CPU");
        return FALSE;
    }
    return run_on_cpu(stream, pass, frames, error);
}

/* Where jobs reach it, or in plain memory until a later frame finds room. */
static void reserve_store(DelcoreStream *stream, DelcoreStore *store, const DelcoreLayout *layout)
{
    DelcoreDevice *device = delcore_stream_get_device(stream);
    g_autoptr(GError) cause = NULL;

    if (device && store->memory && !stream->frame_lacks_room)
        delcore_store_try_moving(store, device);
    if (delcore_store_reserve(store, device, layout, &cause))
        return;
    stream->frame_lacks_room = TRUE;
    warn(stream, cause, "keeping a frame in plain memory, which costs copies");
    delcore_store_reserve(store, NULL, layout, NULL);
}

static void hear_referee(DelcoreStream *stream)
{
    g_autoptr(GError) news = delcore_referee_end_frame(stream->referee, stream->frame_used_dsp);

    if (news)
        warn(stream, news, "the DSP misses the frame rate");
}

static gboolean run_task(const DelcoreStep *step, const DelcoreFrame *const *frames, GError **error)
{
    DelcoreFrame mapped[DELCORE_MAX_PORTS];

    if (!delcore_frames_map(frames, step->n_surfaces, mapped, error))
        return FALSE;
    step->task(step->data, mapped);
    delcore_frames_unmap(mapped, step->n_surfaces);
    return TRUE;
}

static gboolean run_step(DelcoreStream *stream, const DelcoreStep *step, GError **error)
{
    const DelcoreFrame *frames[DELCORE_MAX_PORTS] = {0};
    DelcoreFrame chosen[DELCORE_MAX_PORTS];

    for (guint i = 0; i < step->n_surfaces; i++) {
        const DelcoreSurface *surface = &step->surfaces[i];
        const DelcoreLayout *layout = delcore_step_get_layout(step, i);

        if (surface->store && layout)
            reserve_store(stream, surface->store, layout);
        frames[i] = surface->store ? &surface->store->frame : surface->frame;
        if (surface->rows) {
            chosen[i] = delcore_frame_choose_rows(frames[i], surface->rows);
            frames[i] = &chosen[i];
        }
    }
    if (!step->pass)
        return run_task(step, frames, error);
    if (run_pass(stream, step->pass, frames, error))
        return TRUE;
    if (step->pass->has_hung)
        g_prefix_error(error,
                       "the kernel %s hangs, or needs a longer timeout: ", step->pass->title);
    return FALSE;
}

static gboolean run_steps(DelcoreStream *stream, GError **error)
{
    for (guint i = 0; i < stream->graph.steps->len && !stream->frame_is_spoilt; i++)
        if (!run_step(stream, delcore_graph_get_step(&stream->graph, i), error))
            return FALSE;
    return TRUE;
}

static gboolean run_op(DelcoreStream *stream, DelcoreOp *op, const DelcoreRequest *request,
                       GError **error)
{
    const DelcoreDevice *device = delcore_stream_get_device(stream);

    stream->graph.is_for_jobs = device != NULL;
    stream->graph.is_for_board = device && !delcore_device_is_emulated(device);
    stream->frame_is_spoilt = stream->frame_is_redrawn = FALSE;
    if (!delcore_graph_declare(&stream->graph, op, request, error) ||
        !delcore_graph_check_frames(&stream->graph, error) || !run_steps(stream, error))
        return FALSE;
    stream->frame_is_redrawn = stream->frame_is_spoilt;
    stream->frame_is_spoilt = FALSE;
    return !stream->frame_is_redrawn || run_steps(stream, error);
}

gboolean delcore_stream_run_request(DelcoreStream *stream, DelcoreOp *op,
                                    const DelcoreRequest *request, GError **error)
{
    stream->frame_fell_back = stream->frame_failed = stream->frame_lacks_room = FALSE;
    stream->frame_used_dsp = stream->frame_avoided_dsp = FALSE;
    if (stream->referee)
        delcore_referee_begin_frame(stream->referee, stream->interval_ns);
    if (!run_op(stream, op, request, error))
        return FALSE;

    if (stream->referee && !stream->frame_failed)
        hear_referee(stream);
    if (!stream->frame_failed)
        stream->failures_in_a_row = 0;
    if (!stream->frame_fell_back)
        stream->short_of_memory = FALSE;
    g_mutex_lock(&stream->stats_lock);
    if (stream->frame_avoided_dsp && !stream->frame_used_dsp)
        stream->stats.backend = DELCORE_BACKEND_CPU;
    else if (stream->frame_used_dsp && stream->offload)
        stream->stats.backend = delcore_device_get_backend(delcore_stream_get_device(stream));
    stream->stats.frames++;
    stream->stats.fallbacks += stream->frame_fell_back;
    g_mutex_unlock(&stream->stats_lock);
    return TRUE;
}

GError *delcore_stream_take_warning(DelcoreStream *stream)
{
    return g_steal_pointer(&stream->warning);
}

void delcore_stream_get_stats(DelcoreStream *stream, DelcoreStats *stats)
{
    g_mutex_lock(&stream->stats_lock);
    *stats = stream->stats;
    g_mutex_unlock(&stream->stats_lock);
}

void delcore_stream_set_observer(DelcoreStream *stream, DelcoreObserver observer, gpointer data)
{
    stream->observer = observer;
    stream->observer_data = data;
}
