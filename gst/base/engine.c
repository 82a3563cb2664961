/* The engine's properties, its start and stop, and the memory that it offers. */
#include "gst/base/allocator.h"
#include "gst/base/decoder.h"
#include "gst/base/engine-reports.h"
#include "gst/base/pool.h"
#include "gst/base/settings.h"
#include "gst/base/stand-in.h"

#include <delcore/error.h>

GST_DEBUG_CATEGORY(gst_delcore_debug);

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
    stats->frames += engine->own_frames - engine->preparations;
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

    delcore_stream_set_observer(stream, gst_delcore_engine_observe, engine);
    gst_delcore_engine_post_warning(engine, delcore_stream_take_warning(stream), "");
    GST_OBJECT_LOCK(engine->element);
    engine->stream = stream;
    engine->request = delcore_request_new();
    engine->stand_ins = gst_delcore_stand_ins_new();
    engine->allocator = device ? gst_delcore_allocator_new(device) : NULL;
    engine->has_reported_import = engine->has_reported_forms = FALSE;
    engine->copy_reason = NULL;
    engine->own_copies = engine->own_frames = engine->preparations = 0;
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
        gst_delcore_engine_post_warning(
            engine, g_error_new_literal(DELCORE_ERROR, DELCORE_ERROR_INVALID, lack),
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
