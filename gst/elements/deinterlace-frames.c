/* The frames' way through delcoredeinterlace: separate fields are woven in pairs, a frame waits for
 * the one after it, and each of its fields leaves as a frame. */
#include "gst/base/fields.h"
#include "gst/base/pool.h"
#include "gst/elements/deinterlace.h"

#include <delcore/convert.h>
#include <string.h>

gboolean deinterlace_is_idle(const GstDelcoreDeinterlace *self)
{
    return self->active.mode == MODE_DISABLED ||
           (self->active.mode != MODE_INTERLACED &&
            !GST_VIDEO_INFO_IS_INTERLACED(&self->parent.input.info));
}

guint deinterlace_count_delay(const GstDelcoreDeinterlace *self)
{
    if (deinterlace_is_idle(self))
        return 0;
    return (self->active.method == METHOD_LINEAR ? 0 : 2) +
           (deinterlace_has_separate_fields(&self->parent.input.info) ? 1 : 0);
}

static gboolean shows_both_fields(const GstDelcoreDeinterlace *self)
{
    const GstVideoInfo *in = &self->parent.input.info, *out = &self->parent.output.info;

    if (self->active.fields != FIELDS_AUTO)
        return self->active.fields == FIELDS_ALL;
    return in->fps_n == 0 || (gint64)in->fps_n * out->fps_d != (gint64)out->fps_n * in->fps_d;
}

static gboolean runs_backward(const GstDelcoreDeinterlace *self)
{
    return self->parent.parent.segment.rate < 0;
}

/* What one buffer under those caps holds. */
static GstDelcoreMedia describe_buffer(const GstDelcoreMedia *caps)
{
    GstDelcoreMedia media = *caps;
    DelcoreFrame frame;

    if (deinterlace_has_separate_fields(&media.info)) {
        media.video.height = (media.video.height + 1) / 2;
        if (media.video.format == DELCORE_FORMAT_M420)
            media.info.size = delcore_video_info_lay_out(&media.video, NULL, &frame);
    }
    return media;
}

/* What the pixels of a DeinterlaceFrame are. */
static GstDelcoreMedia describe_frame(const GstDelcoreDeinterlace *self)
{
    GstDelcoreMedia woven = self->parent.output;

    woven.form = GST_DELCORE_FORM_PLAIN;
    return deinterlace_has_separate_fields(&self->parent.input.info) ? woven : self->parent.input;
}

/* Posts the error if there is none. */
static DelcoreOp *get_op(GstDelcoreDeinterlace *self, DeinterlaceStep step)
{
    const DelcoreVideoInfo video = describe_buffer(&self->parent.output).video;
    g_autoptr(GError) error = NULL;

    if (self->ops[step])
        return self->ops[step];
    if (step == STEP_COPY)
        self->ops[step] = delcore_op_new_convert(&video, &video, NULL, &error);
    else if (step == STEP_WEAVE)
        self->ops[step] = delcore_op_new_weave(&video, &error);
    else
        self->ops[step] = delcore_op_new_deinterlace(
            &video, step == STEP_ADAPT ? DELCORE_DEINTERLACE_ADAPTIVE : DELCORE_DEINTERLACE_LINEAR,
            &error);
    if (error)
        gst_delcore_engine_post_error(&self->parent.engine, error);
    return self->ops[step];
}

/* Runs @op into a new *@output, which has the times, flags and metas of @label. */
static GstFlowReturn make_output(GstDelcoreDeinterlace *self, DelcoreOp *op,
                                 const GstDelcoreOperand *inputs, guint n_inputs, GstBuffer *label,
                                 GstBuffer **output)
{
    GstBaseTransform *base = GST_BASE_TRANSFORM(self);
    const GstDelcoreMedia media = describe_buffer(&self->parent.output);

    if (!op)
        return GST_FLOW_ERROR;

    const GstFlowReturn flow =
        GST_BASE_TRANSFORM_GET_CLASS(base)->prepare_output_buffer(base, label, output);

    if (flow != GST_FLOW_OK)
        return flow;
    return gst_delcore_engine_run(&self->parent.engine, op, inputs, n_inputs,
                                  (GstDelcoreOperand){*output, &media});
}

/* Upstream has been offered any layout and any memory, which downstream may not take. */
static GstFlowReturn push_as_it_is(GstDelcoreDeinterlace *self, GstBuffer *buffer)
{
    const GstDelcoreMedia media = describe_buffer(&self->parent.input);
    g_autoptr(GstBuffer) output = NULL;
    GstFlowReturn flow = GST_FLOW_OK;

    if (media.form == self->parent.output.form &&
        self->parent.engine.output_memory == GST_DELCORE_OUTPUT_DEVICE &&
        gst_buffer_get_size(buffer) >= self->parent.output.info.size &&
        gst_delcore_buffer_has_default_layout(buffer, &self->parent.output.info) &&
        gst_delcore_buffer_has_default_layout(buffer, &media.info) &&
        memcmp(media.info.offset, self->parent.output.info.offset, sizeof media.info.offset) == 0)
        output = gst_buffer_ref(buffer);
    else
        flow = make_output(self, get_op(self, STEP_COPY), &(GstDelcoreOperand){buffer, &media}, 1,
                           buffer, &output);
    if (flow != GST_FLOW_OK)
        return flow;
    return gst_pad_push(GST_BASE_TRANSFORM_SRC_PAD(self), g_steal_pointer(&output));
}

static void clear_frame(DeinterlaceFrame *frame)
{
    gst_buffer_replace(&frame->pixels, NULL);
    gst_buffer_replace(&frame->labels[0], NULL);
    gst_buffer_replace(&frame->labels[1], NULL);
}

/* For the second frame that is made of one buffer, which must not say the same again. */
static gboolean drop_captions(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta,
                              G_GNUC_UNUSED gpointer data)
{
    if (g_str_equal(g_type_name((*meta)->info->api), "GstVideoCaptionMetaAPI"))
        *meta = NULL;
    return TRUE;
}

/* Gives @output the share of an interleaved frame's time that is field @index's. */
static void halve_time(GstBuffer *output, GstClockTime duration, guint index)
{
    const gboolean is_known = GST_CLOCK_TIME_IS_VALID(duration);

    GST_BUFFER_DTS(output) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION(output) = is_known ? (duration + index) / 2 : GST_CLOCK_TIME_NONE;
    if (index == 1 && GST_BUFFER_PTS_IS_VALID(output))
        GST_BUFFER_PTS(output) =
            is_known ? GST_BUFFER_PTS(output) + duration / 2 : GST_CLOCK_TIME_NONE;
    if (GST_BUFFER_OFFSET_IS_VALID(output))
        GST_BUFFER_OFFSET(output) = 2 * GST_BUFFER_OFFSET(output) + index;
    if (GST_BUFFER_OFFSET_IS_VALID(output) && GST_BUFFER_OFFSET_END_IS_VALID(output))
        GST_BUFFER_OFFSET_END(output) = GST_BUFFER_OFFSET(output) + 1;
}

/* Makes field @index, in the order of time, of the middle one of @frames. */
static GstFlowReturn make_field(GstDelcoreDeinterlace *self, const DeinterlaceFrame *const *frames,
                                guint index, GstBuffer *label, GstBuffer **output)
{
    const GstDelcoreMedia media = describe_frame(self);
    const DeinterlaceFrame *frame = frames[1];
    GstDelcoreOperand inputs[3];

    /* Half of a frame with one field is not picture. */
    for (guint i = 0; i < 3; i++)
        inputs[i] = (GstDelcoreOperand){
            frames[i]->pixels && frames[i]->n_fields != 1 ? frames[i]->pixels : frame->pixels,
            &media};

    /* Without a neighbour, nothing tells what moves. */
    const gboolean adapts =
        self->active.method != METHOD_LINEAR && frame->n_fields == 2 &&
        (inputs[0].buffer != frame->pixels || inputs[2].buffer != frame->pixels);
    DelcoreOp *op = get_op(self, adapts ? STEP_ADAPT : STEP_AVERAGE);

    if (op)
        delcore_deinterlace_set_field(op, (DelcoreField)(frame->first ^ index), frame->first,
                                      inputs[index == 0 ? 0 : 2].buffer == frame->pixels);
    return make_output(self, op, adapts ? inputs : inputs + 1, adapts ? 3 : 1, label, output);
}

/* Pushes the current frame, and makes it the previous one. @next may be none. */
static GstFlowReturn push_current(GstDelcoreDeinterlace *self, const DeinterlaceFrame *next)
{
    const gboolean is_backward = runs_backward(self);
    const DeinterlaceFrame *frame = &self->current;
    const DeinterlaceFrame *const frames[] = {is_backward ? next : &self->previous, frame,
                                              is_backward ? &self->previous : next};
    const guint n_outputs = shows_both_fields(self) ? frame->n_fields : 1;
    const DelcoreField only =
        self->active.fields == FIELDS_BOTTOM ? DELCORE_FIELD_BOTTOM : DELCORE_FIELD_TOP;
    GstFlowReturn flow = GST_FLOW_OK;

    if (!frame->pixels)
        return GST_FLOW_OK;
    if (frame->n_fields == 0)
        flow = push_as_it_is(self, frame->pixels);
    for (guint k = 0; frame->n_fields > 0 && k < n_outputs && flow == GST_FLOW_OK; k++) {
        const guint place = n_outputs == 2 && is_backward ? 1 - k : k;
        const guint index = n_outputs < frame->n_fields ? frame->first != only : place;
        GstBuffer *label = frame->labels[place] ? frame->labels[place] : frame->pixels;
        g_autoptr(GstBuffer) output = NULL;

        flow = make_field(self, frames, index, label, &output);
        if (flow != GST_FLOW_OK)
            break;
        GST_BUFFER_FLAG_UNSET(output, GST_DELCORE_FIELD_FLAGS);
        if (n_outputs == 1)
            GST_BUFFER_DURATION(output) = frame->duration;
        else if (!frame->labels[place])
            halve_time(output, frame->duration, place);
        if (k == 1 && !frame->labels[place]) {
            GST_BUFFER_FLAG_UNSET(output, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
            gst_buffer_foreach_meta(output, drop_captions, NULL);
        }
        if (k == 0 && frame->follows_loss)
            GST_BUFFER_FLAG_SET(output, GST_BUFFER_FLAG_DISCONT);
        flow = gst_pad_push(GST_BASE_TRANSFORM_SRC_PAD(self), g_steal_pointer(&output));
    }
    clear_frame(&self->previous);
    self->previous = self->current;
    self->current = (DeinterlaceFrame){0};
    return flow;
}

/* Takes @frame's references. */
static GstFlowReturn take_frame(GstDelcoreDeinterlace *self, DeinterlaceFrame frame)
{
    GstFlowReturn flow = push_current(self, &frame);

    frame.follows_loss = self->has_lost_frames;
    self->has_lost_frames = FALSE;
    self->current = frame;
    if (flow == GST_FLOW_OK && (self->active.method == METHOD_LINEAR || frame.n_fields < 2))
        flow = push_current(self, &(DeinterlaceFrame){0});
    if (self->active.method == METHOD_LINEAR || deinterlace_is_idle(self))
        clear_frame(&self->previous);
    return flow;
}

/* The buffer's own, or that of its @n_fields at the caps' rate, or the time since the last. */
static GstClockTime find_duration(const GstDelcoreDeinterlace *self, GstBuffer *buffer,
                                  guint n_fields)
{
    const GstVideoInfo *info = &self->parent.input.info;

    if (GST_BUFFER_DURATION_IS_VALID(buffer))
        return GST_BUFFER_DURATION(buffer);
    if (info->fps_n > 0)
        return gst_util_uint64_scale_int(n_fields * GST_SECOND / 2, info->fps_d, info->fps_n);
    if (GST_BUFFER_PTS_IS_VALID(buffer) && self->last_time < GST_BUFFER_PTS(buffer))
        return GST_BUFFER_PTS(buffer) - self->last_time;
    return GST_CLOCK_TIME_NONE;
}

/* Of a separate field, or of the only one in a frame. */
static DelcoreField which_field(GstBuffer *buffer)
{
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF) ? DELCORE_FIELD_TOP
                                                                     : DELCORE_FIELD_BOTTOM;
}

static DelcoreField find_first_field(const GstDelcoreDeinterlace *self, GstBuffer *buffer)
{
    const GstVideoInfo *info = &self->parent.input.info;

    if (GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD))
        return which_field(buffer);
    if (self->active.order != ORDER_AUTO)
        return self->active.order == ORDER_TOP_FIRST ? DELCORE_FIELD_TOP : DELCORE_FIELD_BOTTOM;
    return !GST_VIDEO_INFO_IS_INTERLACED(info) ||
                   gst_delcore_buffer_is_top_first(buffer, &self->parent.input)
               ? DELCORE_FIELD_TOP
               : DELCORE_FIELD_BOTTOM;
}

static guint count_fields(const GstDelcoreDeinterlace *self, GstBuffer *buffer)
{
    if (deinterlace_is_idle(self) ||
        (self->parent.input.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
         self->active.mode != MODE_INTERLACED &&
         !GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)))
        return 0;
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD) ? 1 : 2;
}

static GstFlowReturn acquire_woven(GstDelcoreDeinterlace *self, GstBuffer **buffer)
{
    if (!self->woven) {
        GstDelcoreMedia media = describe_frame(self);
        g_autoptr(GstAllocator) allocator =
            gst_delcore_engine_get_allocator(&self->parent.engine, GST_PAD_SINK);
        g_autoptr(GstCaps) caps =
            media.kind == GST_DELCORE_MEDIA_VIDEO ? gst_video_info_to_caps(&media.info) : NULL;

        self->woven = gst_delcore_pool_new(allocator, NULL, caps, media.info.size, 0);
        gst_buffer_pool_set_active(self->woven, TRUE);
    }
    return gst_buffer_pool_acquire_buffer(self->woven, buffer, NULL);
}

/* Weaves the field that waits with @partner, or without one with itself. A job has too few ports
 * for five separate fields. */
static GstFlowReturn weave(GstDelcoreDeinterlace *self, GstBuffer *partner)
{
    g_autoptr(GstBuffer) waiting = g_steal_pointer(&self->field);
    GstBuffer *const other = partner ? partner : waiting;
    GstBuffer *const fields[] = {runs_backward(self) ? other : waiting,
                                 runs_backward(self) ? waiting : other};
    const GstDelcoreMedia half = describe_buffer(&self->parent.input), whole = describe_frame(self);
    DeinterlaceFrame frame = {.n_fields = partner ? 2 : 1, .first = which_field(fields[0])};
    const GstDelcoreOperand inputs[] = {{fields[frame.first], &half},
                                        {fields[1 - frame.first], &half}};
    DelcoreOp *op = get_op(self, STEP_WEAVE);
    GstFlowReturn flow = op ? acquire_woven(self, &frame.pixels) : GST_FLOW_ERROR;

    if (flow == GST_FLOW_OK)
        flow = gst_delcore_engine_prepare(&self->parent.engine, op, inputs, 2,
                                          (GstDelcoreOperand){frame.pixels, &whole});
    if (flow != GST_FLOW_OK) {
        clear_frame(&frame);
        return flow;
    }
    for (guint i = 0; i < frame.n_fields; i++) {
        const GstClockTime duration = find_duration(self, fields[i], 1);

        frame.labels[i] = gst_buffer_copy_region(fields[i], GST_BUFFER_COPY_METADATA, 0, -1);
        GST_BUFFER_DURATION(frame.labels[i]) = duration;
        frame.duration =
            GST_CLOCK_TIME_IS_VALID(duration) && GST_CLOCK_TIME_IS_VALID(frame.duration)
                ? frame.duration + duration
                : GST_CLOCK_TIME_NONE;
    }
    return take_frame(self, frame);
}

static GstFlowReturn take_field(GstDelcoreDeinterlace *self, GstBuffer *field)
{
    if (self->field && which_field(self->field) != which_field(field))
        return weave(self, field);

    const GstFlowReturn flow = self->field ? weave(self, NULL) : GST_FLOW_OK;

    self->field = gst_buffer_ref(field);
    return flow;
}

GstFlowReturn deinterlace_take(GstDelcoreDeinterlace *self, GstBuffer *buffer)
{
    GstDelcoreTransform *base = &self->parent;
    const guint n_fields = count_fields(self, buffer);
    g_autoptr(GstBuffer) taken = buffer;

    if (n_fields > 0 && deinterlace_has_separate_fields(&base->input.info))
        return take_field(self, taken);
    /* Up to six jobs will read it. */
    if (n_fields == 2)
        gst_delcore_intake_upload(&base->intake, &base->engine, &base->input, &taken);

    const DeinterlaceFrame frame = {.pixels = gst_buffer_ref(taken),
                                    .n_fields = n_fields,
                                    .first = find_first_field(self, taken),
                                    .duration = find_duration(self, taken, n_fields)};

    self->last_time = GST_BUFFER_PTS(taken);
    return take_frame(self, frame);
}

GstFlowReturn deinterlace_drain(GstDelcoreDeinterlace *self)
{
    GstFlowReturn flow = self->field ? weave(self, NULL) : GST_FLOW_OK;

    if (flow == GST_FLOW_OK)
        flow = push_current(self, &(DeinterlaceFrame){0});
    deinterlace_drop_frames(self);
    return flow;
}

void deinterlace_drop_frames(GstDelcoreDeinterlace *self)
{
    gst_buffer_replace(&self->field, NULL);
    clear_frame(&self->previous);
    clear_frame(&self->current);
    self->last_time = GST_CLOCK_TIME_NONE;
}

void deinterlace_clear_steps(GstDelcoreDeinterlace *self)
{
    for (guint i = 0; i < N_STEPS; i++)
        g_clear_pointer(&self->ops[i], delcore_op_free);
    if (self->woven)
        gst_buffer_pool_set_active(self->woven, FALSE);
    g_clear_object(&self->woven);
}
