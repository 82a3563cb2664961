#include "gst/base/engine-reports.h"

#include "gst/tracer/tracer.h"

#include <delcore/error.h>

#define GST_CAT_DEFAULT gst_delcore_debug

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

void gst_delcore_engine_post_warning(const GstDelcoreEngine *engine, GError *warning,
                                     const char *consequence)
{
    if (!warning)
        return;
    g_prefix_error(&warning, "%s", consequence);
    post(engine, GST_MESSAGE_WARNING, warning);
    g_error_free(warning);
}

void gst_delcore_engine_post_refusal(const GstDelcoreEngine *engine, const GError *cause)
{
    gst_delcore_engine_post_warning(
        engine, g_error_new_literal(DELCORE_ERROR, DELCORE_ERROR_INVALID, cause->message),
        "keeping the last good settings: ");
}

/* One at a time: while a bin emits deep-notify for one child, GLib takes the same signal from
 * another thread for a recursion, drops it, and repeats the first. */
void gst_delcore_engine_announce_stats(const GstDelcoreEngine *engine)
{
    static GRecMutex lock;

    g_rec_mutex_lock(&lock);
    g_object_notify(G_OBJECT(engine->element), "stats");
    g_rec_mutex_unlock(&lock);
}

const char *gst_delcore_engine_explain_obstacle(const GstDelcoreEngine *engine,
                                                const GstDelcoreFrame *frame, gboolean is_input)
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
                return gst_delcore_engine_explain_obstacle(engine, &engine->frames[i],
                                                           i < engine->n_inputs);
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

void gst_delcore_engine_observe(const DelcoreEvent *event, gpointer engine)
{
    DelcoreEvent explained = *event;

    if (event->kind == DELCORE_EVENT_COPY)
        explained.what = explain_copy(engine, event);
    report(engine, &explained);
}

void gst_delcore_engine_count_copy(GstDelcoreEngine *engine, const char *reason, gsize size,
                                   gint64 start_ns)
{
    GST_OBJECT_LOCK(engine->element);
    engine->own_copies++;
    GST_OBJECT_UNLOCK(engine->element);
    report(engine, &(DelcoreEvent){DELCORE_EVENT_COPY, reason, start_ns, start_ns,
                                   gst_delcore_now_ns(), .bytes = size});
}
