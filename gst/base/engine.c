#include "gst/base/engine.h"

#include "gst/base/allocator.h"
#include "gst/base/decoder.h"
#include "gst/base/fields.h"
#include "gst/base/pool.h"
#include "gst/base/settings.h"
#include "gst/base/stand-in.h"
#include "gst/tracer/tracer.h"

#include <delcore/error.h>
#include <gst/allocators/allocators.h>

GST_DEBUG_CATEGORY(gst_delcore_debug);
#define GST_CAT_DEFAULT gst_delcore_debug

GST_DELCORE_DEFINE_ENUM(GstDelcoreBackend, backend,
                        {DELCORE_BACKEND_AUTO,
                         "DELCORE_BACKEND, else the DSP on a board and the emulator elsewhere",
                         "auto"},
                        {DELCORE_BACKEND_DSP, "Jobs on the DSP", "dsp"},
                        {DELCORE_BACKEND_EMULATOR, "The same jobs on the emulated driver",
                         "emulator"},
                        {DELCORE_BACKEND_CPU, "The same kernels on the CPU", "cpu"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreOutputMemory, output_memory,
                        {GST_DELCORE_OUTPUT_DEVICE, "Where jobs write, with no copy", "device"},
                        {GST_DELCORE_OUTPUT_SYSTEM, "Cached memory, for one copy", "system"})

void gst_delcore_engine_install_properties(GObjectClass *klass, gsize offset)
{
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(klass, offset + G_STRUCT_OFFSET(GstDelcoreEngine, member), pspec)
    INSTALL(backend,
            g_param_spec_enum("backend", "Back end", "Where the work runs", backend_get_type(),
                              DELCORE_BACKEND_AUTO, GST_DELCORE_STATIC));
    INSTALL(device, g_param_spec_string("device", "Device", "The device node of the dsp back end",
                                        "/dev/elcore0", GST_DELCORE_STATIC));
    INSTALL(cores, g_param_spec_uint("cores", "Cores", "DSP cores to use (0 = all that are free)",
                                     0, 2, 0, GST_DELCORE_STATIC));
    INSTALL(n_threads, g_param_spec_uint("n-threads", "Threads",
                                         "Threads of the cpu back end (0 = one for each processor)",
                                         0, G_MAXUINT, 0, GST_DELCORE_STATIC));
    INSTALL(timeout, g_param_spec_uint64(
                         "timeout", "Timeout", "Nanoseconds after which a job counts as failed", 1,
                         G_MAXINT * (guint64)GST_MSECOND, 2 * GST_SECOND, GST_DELCORE_STATIC));
    INSTALL(fallback, g_param_spec_boolean("fallback", "Fallback",
                                           "Redo a failed job on the CPU; if false, it is an error",
                                           TRUE, GST_DELCORE_STATIC));
    INSTALL(output_memory,
            g_param_spec_enum("output-memory", "Output memory", "The memory of output buffers",
                              output_memory_get_type(), GST_DELCORE_OUTPUT_DEVICE,
                              GST_DELCORE_STATIC));
#undef INSTALL
    g_object_class_install_property(
        klass, offset + G_STRUCT_OFFSET(GstDelcoreEngine, last_stats),
        g_param_spec_boxed("stats", "Statistics",
                           "The backend in use, and the frames, jobs, dma-bytes, copies, fallbacks "
                           "and job-time-ns since the element started",
                           GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

/* With the object lock. */
static void read_stats(const GstDelcoreEngine *engine, DelcoreStream *stream, DelcoreStats *stats)
{
    delcore_stream_get_stats(stream, stats);
    stats->copies += engine->own_copies;
    stats->frames -= engine->preparations;
}

static GstStructure *describe_stats(GstDelcoreEngine *engine)
{
    GST_OBJECT_LOCK(engine->element);

    DelcoreStats stats = engine->last_stats;

    if (engine->stream)
        read_stats(engine, engine->stream, &stats);
    else if (stats.backend == DELCORE_BACKEND_AUTO)
        stats.backend = engine->backend;
    GST_OBJECT_UNLOCK(engine->element);

    /* clang-format off */
    return gst_structure_new("delcore-stats",
                             "backend", G_TYPE_STRING, delcore_backend_get_name(stats.backend),
                             "frames", G_TYPE_UINT64, stats.frames,
                             "jobs", G_TYPE_UINT64, stats.jobs,
                             "dma-bytes", G_TYPE_UINT64, stats.dma_bytes,
                             "copies", G_TYPE_UINT64, stats.copies,
                             "fallbacks", G_TYPE_UINT64, stats.fallbacks,
                             "job-time-ns", G_TYPE_UINT64, stats.job_time_ns, NULL);
    /* clang-format on */
}

void gst_delcore_engine_get_property(GstDelcoreEngine *engine, GValue *value, GParamSpec *pspec)
{
    if (g_str_equal(pspec->name, "stats"))
        g_value_take_boxed(value, describe_stats(engine));
    else
        gst_delcore_setting_get(G_OBJECT(engine->element), value, pspec);
}

static GstResourceError resource_code_of(const GError *error)
{
    switch (error->domain == DELCORE_ERROR ? error->code : DELCORE_ERROR_FAILED) {
    case DELCORE_ERROR_INVALID:
        return GST_RESOURCE_ERROR_SETTINGS;
    case DELCORE_ERROR_NO_DEVICE:
    case DELCORE_ERROR_FIRMWARE:
        return GST_RESOURCE_ERROR_NOT_FOUND;
    case DELCORE_ERROR_NO_MEMORY:
        return GST_RESOURCE_ERROR_NO_SPACE_LEFT;
    case DELCORE_ERROR_BUSY:
        return GST_RESOURCE_ERROR_BUSY;
    default:
        return GST_RESOURCE_ERROR_FAILED;
    }
}

/* For causes that the library's message, which knows no properties, leaves without a remedy. */
static const char *advise(const GError *error)
{
    switch (error->domain == DELCORE_ERROR ? error->code : DELCORE_ERROR_FAILED) {
    case DELCORE_ERROR_NO_DEVICE:
        return "Run `delcore info` to see what is in the way, or set backend=cpu.";
    case DELCORE_ERROR_NO_MEMORY:
        return "Shorten the queues, or raise cma= on the kernel's command line or in "
               "DELCORE_EMULATOR.";
    case DELCORE_ERROR_BUSY:
        return "Stop the other program that holds the DSP, give each cores=1, or set backend=cpu.";
    case DELCORE_ERROR_TIMEOUT:
        return "If the work is only slow, raise timeout. Else run `delcore selftest`, or "
               "`delcore kernel check` for a kernel of your own.";
    case DELCORE_ERROR_JOB:
        return "Run `delcore selftest`; with fallback=true the CPU redoes such frames.";
    default:
        return NULL;
    }
}

static void post(const GstDelcoreEngine *engine, GstMessageType type, const GError *error)
{
    const char *advice = type == GST_MESSAGE_ERROR ? advise(error) : NULL;

    gst_element_message_full(engine->element, type, GST_RESOURCE_ERROR, resource_code_of(error),
                             g_strjoin("\n", error->message, advice, NULL), NULL, __FILE__,
                             GST_FUNCTION, __LINE__);
}

void gst_delcore_engine_post_error(const GstDelcoreEngine *engine, const GError *error)
{
    post(engine, GST_MESSAGE_ERROR, error);
}

/* Takes @warning, which may be NULL. */
static void post_warning(const GstDelcoreEngine *engine, GError *warning, const char *consequence)
{
    if (!warning)
        return;
    g_prefix_error(&warning, "%s", consequence);
    post(engine, GST_MESSAGE_WARNING, warning);
    g_error_free(warning);
}

void gst_delcore_engine_post_refusal(const GstDelcoreEngine *engine, const GError *cause)
{
    post_warning(engine, g_error_new_literal(DELCORE_ERROR, DELCORE_ERROR_INVALID, cause->message),
                 "keeping the last good settings: ");
}

static const char *explain_obstacle(const GstDelcoreEngine *engine, const GstDelcoreFrame *frame,
                                    gboolean is_input)
{
    if (frame->obstacle == GST_DELCORE_OBSTACLE_SEVERAL_MEMORIES)
        return "a frame lies in several memories; have its producer put all planes in one";
    if (frame->obstacle == GST_DELCORE_OBSTACLE_IMPORT_REFUSED)
        return "the device refused to import a descriptor; have its producer use the pool on "
               "offer (v4l2src io-mode=dmabuf-import)";
    if (frame->obstacle == GST_DELCORE_OBSTACLE_NO_CONTIGUOUS_MEMORY)
        return "a pool ran out of contiguous memory or of descriptors; shorten the queues, or "
               "raise cma= or ulimit -n";
    if (frame->obstacle == GST_DELCORE_OBSTACLE_OWN_MAP)
        return "a frame's video meta maps it in a way of its own; have its producer use the pool "
               "on offer";
    if (frame->obstacle == GST_DELCORE_OBSTACLE_NEGATIVE_STRIDE)
        return "a frame is stored bottom-up; have its producer give a positive stride, and set "
               "video-direction=vert";
    if (frame->obstacle == GST_DELCORE_OBSTACLE_SPLIT_SAMPLES)
        return "audio does not start on a multiple of its sample size; that copy costs little";
    if (frame->media->is_drawing)
        return "a new text or logo is copied once, and then kept; there is nothing to fix";
    if (frame->media->sample_size > 0)
        return "audio is in system memory; that is the cheapest way, so there is nothing to fix";
    if (is_input)
        return "the input is in system memory, as upstream or a tee did not take the pool on "
               "offer; use a source of dma-bufs, set direct-rendering=false on avdec_h264 and its "
               "kin, or branch after the first delcore element";
    if (engine->output_memory == GST_DELCORE_OUTPUT_SYSTEM)
        return "output-memory=system asks for it; leave that out unless the CPU reads the frames";
    return "the output is in system memory; let this element allocate it";
}

/* The library sees only that a frame is in plain memory, not how it came to be there. */
static const char *explain_copy(const GstDelcoreEngine *engine, const DelcoreEvent *event)
{
    const guintptr address = (guintptr)event->frame->planes[0].data;

    for (guint i = 0; engine->frames && !event->frame->buffer && i < engine->n_frames; i++) {
        const DelcorePlane *planes = engine->frames[i].frame.planes;

        for (guint k = 0; k < GST_VIDEO_MAX_PLANES; k++)
            if (planes[k].data && address - (guintptr)planes[k].data < planes[k].size)
                return explain_obstacle(engine, &engine->frames[i], i < engine->n_inputs);
    }
    return event->frame->buffer ? event->what
                                : "the element's own state did not fit in contiguous memory; "
                                  "shorten the queues, or raise cma=";
}

static void report(GstDelcoreEngine *engine, const DelcoreEvent *event)
{
    if (event->kind == DELCORE_EVENT_COPY) {
        if (!engine->copy_reason)
            GST_INFO_OBJECT(engine->element, "copying frames: %s", event->what);
        engine->copy_reason = event->what;
    }
    GST_LOG_OBJECT(engine->element, "%" G_GUINT64_FORMAT " bytes in %" G_GINT64_FORMAT " ns: %s",
                   event->bytes, event->end_ns - event->start_ns, event->what);
    gst_delcore_tracer_record(engine->element, event);
}

static void observe(const DelcoreEvent *event, gpointer engine)
{
    DelcoreEvent explained = *event;

    if (event->kind == DELCORE_EVENT_COPY)
        explained.what = explain_copy(engine, event);
    report(engine, &explained);
}

static gint64 now_ns(void)
{
    return g_get_monotonic_time() * (gint64)GST_USECOND;
}

static void count_own_copy(GstDelcoreEngine *engine, const char *reason, gsize size,
                           gint64 start_ns)
{
    GST_OBJECT_LOCK(engine->element);
    engine->own_copies++;
    GST_OBJECT_UNLOCK(engine->element);
    report(engine, &(DelcoreEvent){DELCORE_EVENT_COPY, reason, start_ns, start_ns, now_ns(),
                                   .bytes = size});
}

gboolean gst_delcore_engine_start(GstDelcoreEngine *engine)
{
    g_autoptr(GError) error = NULL;

    GST_OBJECT_LOCK(engine->element);

    g_autofree char *path = g_strdup(engine->device);
    const DelcoreStreamConfig config = {
        .backend = engine->backend,
        .device = path,
        .cores = engine->cores,
        .threads = engine->n_threads,
        .timeout_ms = (engine->timeout + GST_MSECOND - 1) / GST_MSECOND,
        .no_fallback = !engine->fallback,
    };

    GST_OBJECT_UNLOCK(engine->element);

    DelcoreStream *stream = delcore_stream_new(&config, &error);

    if (!stream) {
        gst_delcore_engine_post_error(engine, error);
        return FALSE;
    }

    DelcoreDevice *device = delcore_stream_get_device(stream);

    delcore_stream_set_observer(stream, observe, engine);
    post_warning(engine, delcore_stream_take_warning(stream), "");
    GST_OBJECT_LOCK(engine->element);
    engine->stream = stream;
    engine->request = delcore_request_new();
    engine->stand_ins = gst_delcore_stand_ins_new();
    engine->allocator = device ? gst_delcore_allocator_new(device) : NULL;
    engine->has_reported_import = engine->has_reported_forms = FALSE;
    engine->copy_reason = NULL;
    engine->own_copies = engine->preparations = 0;
    GST_OBJECT_UNLOCK(engine->element);
    return TRUE;
}

void gst_delcore_engine_stop(GstDelcoreEngine *engine)
{
    GST_OBJECT_LOCK(engine->element);

    g_autoptr(DelcoreStream) stream = g_steal_pointer(&engine->stream);

    if (stream)
        read_stats(engine, stream, &engine->last_stats);
    g_clear_pointer(&engine->stand_ins, g_ptr_array_unref);
    g_clear_object(&engine->allocator);
    g_clear_pointer(&engine->request, delcore_request_free);
    GST_OBJECT_UNLOCK(engine->element);
}

GstAllocator *gst_delcore_engine_get_allocator(GstDelcoreEngine *engine, GstPadDirection direction)
{
    GST_OBJECT_LOCK(engine->element);

    const gboolean on_device =
        engine->allocator &&
        (direction == GST_PAD_SINK || engine->output_memory == GST_DELCORE_OUTPUT_DEVICE);
    GstAllocator *allocator = on_device ? gst_object_ref(engine->allocator) : NULL;

    GST_OBJECT_UNLOCK(engine->element);
    return allocator;
}

/* With the object lock. NULL if the output is in dma-bufs, or may yet be. */
static const char *explain_lack_of_dmabufs(const GstDelcoreEngine *engine)
{
    if (!engine->stream)
        return NULL;
    if (!engine->allocator)
        return "the cpu back end has no device to allocate them";
    if (engine->output_memory != GST_DELCORE_OUTPUT_DEVICE)
        return "output-memory is system";
    if (!gst_delcore_allocator_gives_dmabufs(engine->allocator))
        return "the emulator can open neither /dev/dma_heap/system nor /dev/udmabuf";
    return NULL;
}

GstDelcoreForm gst_delcore_engine_get_output_forms(GstDelcoreEngine *engine, const GstCaps *wanted)
{
    g_autoptr(GstCaps) plain =
        wanted ? gst_delcore_caps_to_plain(wanted, GST_DELCORE_FORM_PLAIN) : NULL;

    GST_OBJECT_LOCK(engine->element);

    const char *lack = explain_lack_of_dmabufs(engine);
    const gboolean warns = lack && !engine->has_reported_forms && wanted &&
                           !gst_caps_is_empty(wanted) && gst_caps_is_empty(plain);

    engine->has_reported_forms |= warns;
    GST_OBJECT_UNLOCK(engine->element);
    if (warns)
        post_warning(engine, g_error_new_literal(DELCORE_ERROR, DELCORE_ERROR_INVALID, lack),
                     "downstream takes only memory:DMABuf, and there are no dma-bufs: ");
    return lack ? GST_DELCORE_FORM_PLAIN : GST_DELCORE_FORM_ANY;
}

gboolean gst_delcore_engine_propose_allocation(GstDelcoreEngine *engine,
                                               const GstAllocationParams *params, GstQuery *query)
{
    g_autoptr(GstAllocator) allocator = gst_delcore_engine_get_allocator(engine, GST_PAD_SINK);

    return gst_delcore_pool_propose(allocator, params, query);
}

void gst_delcore_engine_suit_upstream(GstDelcoreEngine *engine, GstPad *sink, GstQuery *query)
{
    g_autoptr(GstAllocator) allocator = gst_delcore_engine_get_allocator(engine, GST_PAD_SINK);

    if (allocator)
        gst_delcore_suit_decoder(sink, query);
}

gboolean gst_delcore_engine_decide_allocation(GstDelcoreEngine *engine, GstQuery *query)
{
    g_autoptr(GstAllocator) allocator = gst_delcore_engine_get_allocator(engine, GST_PAD_SRC);

    /* The CPU can write anywhere, so it writes where downstream would like it to. */
    return gst_delcore_pool_decide(
        allocator, !allocator && engine->output_memory == GST_DELCORE_OUTPUT_DEVICE, query);
}

static gboolean open_frame(GstDelcoreEngine *engine, GstDelcoreFrame *frame,
                           const GstDelcoreOperand *operand, GstMapFlags access, GError **error)
{
    const gint64 start_ns = now_ns();
    GError *refusal = NULL;
    const gboolean opened =
        gst_delcore_frame_open(frame, operand->buffer, operand->media, access,
                               delcore_stream_get_device(engine->stream), &refusal, error);

    if (refusal && engine->has_reported_import)
        g_clear_error(&refusal);
    engine->has_reported_import |= refusal != NULL;
    post_warning(engine, refusal, "copying a buffer that the device cannot import: ");
    if (frame->copy)
        count_own_copy(engine, explain_obstacle(engine, frame, TRUE), frame->copy_size, start_ns);
    return opened;
}

/* Under memory:DMABuf, a pool's fallback to system memory would break a promise. */
static gboolean check_output_memory(const GstDelcoreOperand *output, GError **error)
{
    if (output->media->form == GST_DELCORE_FORM_PLAIN ||
        gst_is_dmabuf_memory(gst_buffer_peek_memory(output->buffer, 0)))
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_NO_MEMORY,
                "the caps say memory:DMABuf, but no dma-buf of %" G_GSIZE_FORMAT " bytes is left",
                gst_buffer_get_size(output->buffer));
    return FALSE;
}

static void post_warnings(GstDelcoreEngine *engine)
{
    post_warning(engine, delcore_stream_take_warning(engine->stream), "");
    if (engine->allocator)
        post_warning(engine, gst_delcore_allocator_take_failure(engine->allocator),
                     "a pool is using system memory, which costs copies: ");
}

/* 0 if neither the caps nor the buffer tell. */
static GstClockTime find_frame_interval(const GstDelcoreOperand *operand)
{
    const GstVideoInfo *info = &operand->media->info;

    if (info->fps_n > 0)
        return gst_util_uint64_scale_int(GST_SECOND, info->fps_d, info->fps_n);
    return GST_BUFFER_DURATION_IS_VALID(operand->buffer) ? GST_BUFFER_DURATION(operand->buffer) : 0;
}

/* Opens the operands as @opened, inputs first, and lists them in the engine's request. */
static gboolean open_all(GstDelcoreEngine *engine, GstDelcoreFrame *opened,
                         const GstDelcoreOperand *inputs, guint n_inputs,
                         const GstDelcoreOperand *outputs, guint n_outputs, GError **error)
{
    GstDelcoreFrame *targets = &opened[n_inputs];

    delcore_request_clear(engine->request);
    for (guint i = 0; i < n_outputs; i++) {
        if (outputs[i].buffer &&
            !open_frame(engine, &targets[i], &outputs[i], GST_MAP_READWRITE, error))
            return FALSE;
        gst_delcore_frame_add_to(outputs[i].buffer ? &targets[i] : NULL, outputs[i].media,
                                 engine->request, delcore_request_add_output);
    }
    for (guint i = 0; i < n_inputs; i++) {
        const gboolean in_place = inputs[i].buffer == outputs[0].buffer;

        if (!in_place && !open_frame(engine, &opened[i], &inputs[i], GST_MAP_READ, error))
            return FALSE;
        gst_delcore_frame_add_to(in_place ? &targets[0] : &opened[i], inputs[i].media,
                                 engine->request, delcore_request_add_input);
    }
    return TRUE;
}

GstFlowReturn gst_delcore_engine_run(GstDelcoreEngine *engine, DelcoreOp *op,
                                     const GstDelcoreOperand *inputs, guint n_inputs,
                                     GstDelcoreOperand output)
{
    return gst_delcore_engine_run_all(engine, op, inputs, n_inputs, &output, 1);
}

static gboolean run_on_own_formats(GstDelcoreEngine *engine, DelcoreOp *op,
                                   const GstDelcoreOperand *inputs, guint n_inputs,
                                   const GstDelcoreOperand *outputs, guint n_outputs,
                                   GError **error)
{
    const guint n_frames = n_inputs + n_outputs;
    g_autofree GstDelcoreFrame *opened = g_new0(GstDelcoreFrame, n_frames);
    gboolean ok = open_all(engine, opened, inputs, n_inputs, outputs, n_outputs, error);

    /* Several outputs may each have a rate of their own, but must keep up with the input. */
    delcore_stream_set_frame_interval(
        engine->stream, find_frame_interval(n_outputs == 1 && outputs->buffer ? outputs : inputs));
    engine->frames = opened;
    engine->n_inputs = n_inputs;
    engine->n_frames = n_frames;
    ok = ok && delcore_stream_run_request(engine->stream, op, engine->request, error);
    engine->frames = NULL;
    for (guint i = 0; i < n_frames; i++)
        gst_delcore_frame_close(&opened[i]);
    for (guint i = 0; ok && i < n_outputs; i++)
        if (outputs[i].buffer)
            gst_delcore_buffer_complete_fields(outputs[i].buffer, outputs[i].media);
    return ok;
}

static gboolean convert_foreign(GstDelcoreEngine *engine, GstDelcoreStandIn *stand_in,
                                GstBuffer *buffer, GError **error)
{
    const gint64 start_ns = now_ns();

    if (!gst_delcore_stand_in_convert(stand_in, buffer, error))
        return FALSE;
    count_own_copy(engine, gst_delcore_stand_in_explain(stand_in), stand_in->foreign.size,
                   start_ns);
    return TRUE;
}

/* Puts its *@stand_in in place of a foreign @operand; an input's has been filled. */
static gboolean substitute(GstDelcoreEngine *engine, GstDelcoreOperand *operand,
                           GstPadDirection direction, GstDelcoreStandIn **stand_in, GError **error)
{
    if (!operand->buffer || !operand->media->is_foreign)
        return TRUE;
    *stand_in = gst_delcore_stand_ins_find(engine->stand_ins, operand->buffer, operand->media,
                                           direction, engine->allocator, error);
    if (!*stand_in ||
        (direction == GST_PAD_SINK && !convert_foreign(engine, *stand_in, operand->buffer, error)))
        return FALSE;
    *operand = (GstDelcoreOperand){(*stand_in)->buffer, &(*stand_in)->media};
    return TRUE;
}

GstFlowReturn gst_delcore_engine_run_all(GstDelcoreEngine *engine, DelcoreOp *op,
                                         const GstDelcoreOperand *inputs, guint n_inputs,
                                         const GstDelcoreOperand *outputs, guint n_outputs)
{
    const guint count = n_inputs + n_outputs;
    g_autofree GstDelcoreOperand *own = g_new(GstDelcoreOperand, count);
    g_autofree GstDelcoreStandIn **stand_ins = g_new0(GstDelcoreStandIn *, count);
    g_autoptr(GError) error = NULL;
    gboolean ok = TRUE;

    for (guint i = 0; ok && i < count; i++) {
        own[i] = i < n_inputs ? inputs[i] : outputs[i - n_inputs];
        ok = (i < n_inputs || !own[i].buffer || check_output_memory(&own[i], &error)) &&
             substitute(engine, &own[i], i < n_inputs ? GST_PAD_SINK : GST_PAD_SRC, &stand_ins[i],
                        &error);
    }
    ok = ok && run_on_own_formats(engine, op, own, n_inputs, own + n_inputs, n_outputs, &error);
    for (guint i = 0; ok && i < n_outputs; i++)
        ok = !stand_ins[n_inputs + i] ||
             convert_foreign(engine, stand_ins[n_inputs + i], outputs[i].buffer, &error);
    gst_delcore_stand_ins_age(engine->stand_ins);

    post_warnings(engine);
    gst_delcore_pools_give_back();
    if (ok)
        return GST_FLOW_OK;
    if (g_error_matches(error, DELCORE_ERROR, DELCORE_ERROR_INVALID))
        GST_ELEMENT_ERROR(engine->element, STREAM, FORMAT, ("%s", error->message), (NULL));
    else
        gst_delcore_engine_post_error(engine, error);
    return GST_FLOW_ERROR;
}

GstFlowReturn gst_delcore_engine_prepare(GstDelcoreEngine *engine, DelcoreOp *op,
                                         const GstDelcoreOperand *inputs, guint n_inputs,
                                         GstDelcoreOperand output)
{
    const GstFlowReturn flow = gst_delcore_engine_run(engine, op, inputs, n_inputs, output);

    GST_OBJECT_LOCK(engine->element);
    engine->preparations += flow == GST_FLOW_OK;
    GST_OBJECT_UNLOCK(engine->element);
    return flow;
}

gboolean gst_delcore_engine_would_copy(GstDelcoreEngine *engine, GstDelcoreOperand input)
{
    /* A pool that has had to use system memory shows that there is no room for a copy either. */
    return delcore_stream_get_device(engine->stream) && !input.media->is_foreign &&
           (gst_delcore_buffer_has_own_map(input.buffer) ||
            (gst_buffer_n_memory(input.buffer) > 0 &&
             !gst_is_fd_memory(gst_buffer_peek_memory(input.buffer, 0)) &&
             !gst_delcore_memory_is_substitute(gst_buffer_peek_memory(input.buffer, 0))));
}

gboolean gst_delcore_engine_copy(GstDelcoreEngine *engine, GstDelcoreOperand input,
                                 GstBuffer *target)
{
    const gint64 start_ns = now_ns();
    GstDelcoreFrame from = {0}, to = {0};
    const gboolean copied =
        gst_delcore_frame_open(&from, input.buffer, input.media, GST_MAP_READ, NULL, NULL, NULL) &&
        gst_delcore_frame_open(&to, target, input.media, GST_MAP_WRITE, NULL, NULL, NULL) &&
        gst_delcore_frame_copy(&to, &from);

    if (copied)
        count_own_copy(engine, explain_obstacle(engine, &from, TRUE), input.media->info.size,
                       start_ns);
    gst_delcore_frame_close(&to);
    gst_delcore_frame_close(&from);
    return copied;
}
