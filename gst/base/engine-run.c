/* Runs an operation on GstBuffers. */
#include "gst/base/allocator.h"
#include "gst/base/engine-reports.h"
#include "gst/base/fields.h"
#include "gst/base/pool.h"
#include "gst/base/stand-in.h"

#include <delcore/error.h>
#include <gst/allocators/allocators.h>

#define GST_CAT_DEFAULT gst_delcore_debug

static gboolean open_frame(GstDelcoreEngine *engine, GstDelcoreFrame *frame,
                           const GstDelcoreOperand *operand, GstMapFlags access, GError **error)
{
    const gint64 start_ns = gst_delcore_now_ns();
    GError *refusal = NULL;
    const gboolean opened =
        gst_delcore_frame_open(frame, operand->buffer, operand->media, access,
                               delcore_stream_get_device(engine->stream), &refusal, error);

    if (refusal && engine->has_reported_import)
        g_clear_error(&refusal);
    engine->has_reported_import |= refusal != NULL;
    gst_delcore_engine_post_warning(engine, refusal,
                                    "copying a buffer that the device cannot import: ");
    if (frame->copy)
        gst_delcore_engine_count_copy(engine,
                                      gst_delcore_engine_explain_obstacle(engine, frame, TRUE),
                                      frame->copy_size, start_ns);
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
    gst_delcore_engine_post_warning(engine, delcore_stream_take_warning(engine->stream), "");
    if (engine->allocator)
        gst_delcore_engine_post_warning(engine,
                                        gst_delcore_allocator_take_failure(engine->allocator),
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
                                GstBuffer *buffer, GstBuffer *own_buffer, GError **error)
{
    const gint64 start_ns = gst_delcore_now_ns();

    if (!gst_delcore_stand_in_convert(stand_in, buffer, own_buffer, error))
        return FALSE;
    gst_delcore_engine_count_copy(engine, gst_delcore_stand_in_explain(stand_in),
                                  stand_in->foreign.size, start_ns);
    return TRUE;
}

/* Puts its *@stand_in in place of a foreign @operand; an input's has been filled. */
static gboolean substitute(GstDelcoreEngine *engine, GstDelcoreOperand *operand,
                           GstPadDirection direction, GstDelcoreStandIn **stand_in, GError **error)
{
    if (!operand->buffer || !operand->media->is_foreign)
        return TRUE;
    *stand_in = gst_delcore_stand_ins_find(engine->stand_ins, operand->buffer, operand->media,
                                           operand->media->video.format, direction,
                                           engine->n_threads, error);
    if (!*stand_in)
        return FALSE;

    GstBuffer *own_buffer = gst_delcore_stand_in_get_buffer(*stand_in, engine->allocator);

    if (direction == GST_PAD_SINK &&
        !convert_foreign(engine, *stand_in, operand->buffer, own_buffer, error))
        return FALSE;
    *operand = (GstDelcoreOperand){own_buffer, &(*stand_in)->media};
    return TRUE;
}

/* @error is NULL after a good run. */
static GstFlowReturn finish_run(GstDelcoreEngine *engine, const GError *error)
{
    gst_delcore_stand_ins_age(engine->stand_ins);
    post_warnings(engine);
    gst_delcore_pools_give_back();
    if (!error)
        return GST_FLOW_OK;
    if (g_error_matches(error, DELCORE_ERROR, DELCORE_ERROR_INVALID))
        GST_ELEMENT_ERROR(engine->element, STREAM, FORMAT, ("%s", error->message), (NULL));
    else
        gst_delcore_engine_post_error(engine, error);
    return GST_FLOW_ERROR;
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
             convert_foreign(engine, stand_ins[n_inputs + i], outputs[i].buffer,
                             own[n_inputs + i].buffer, &error);
    return finish_run(engine, error);
}

GstFlowReturn gst_delcore_engine_repack(GstDelcoreEngine *engine, GstDelcoreOperand input,
                                        GstDelcoreOperand output)
{
    const gboolean reads = input.media->is_foreign;
    const GstDelcoreOperand foreign = reads ? input : output, own = reads ? output : input;
    g_autoptr(GError) error = NULL;
    GstDelcoreStandIn *stand_in = gst_delcore_stand_ins_find(
        engine->stand_ins, foreign.buffer, foreign.media, own.media->video.format,
        reads ? GST_PAD_SINK : GST_PAD_SRC, engine->n_threads, &error);

    if (stand_in && check_output_memory(&output, &error) &&
        convert_foreign(engine, stand_in, foreign.buffer, own.buffer, &error)) {
        if (reads)
            gst_delcore_buffer_complete_fields(output.buffer, output.media);
        GST_OBJECT_LOCK(engine->element);
        engine->own_frames++;
        GST_OBJECT_UNLOCK(engine->element);
    }
    return finish_run(engine, error);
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
    const gint64 start_ns = gst_delcore_now_ns();
    GstDelcoreFrame from = {0}, to = {0};
    const gboolean copied =
        gst_delcore_frame_open(&from, input.buffer, input.media, GST_MAP_READ, NULL, NULL, NULL) &&
        gst_delcore_frame_open(&to, target, input.media, GST_MAP_WRITE, NULL, NULL, NULL) &&
        gst_delcore_frame_copy(&to, &from);

    if (copied)
        gst_delcore_engine_count_copy(engine,
                                      gst_delcore_engine_explain_obstacle(engine, &from, TRUE),
                                      input.media->info.size, start_ns);
    gst_delcore_frame_close(&to);
    gst_delcore_frame_close(&from);
    return copied;
}
