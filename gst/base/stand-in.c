#include "gst/base/stand-in.h"

#include "gst/base/allocator.h"
#include "gst/base/frame.h"

#include <delcore/error.h>

/* More than a frame takes, even in a composition whose inputs are all cropped first. */
#define MAX_IDLE_RUNS 256
#define PALETTE_SIZE (256 * 4)

static void empty(GstDelcoreStandIn *stand_in)
{
    gst_buffer_replace(&stand_in->buffer, NULL);
    g_clear_pointer(&stand_in->converter, gst_video_converter_free);
}

static void stand_in_free(gpointer stand_in)
{
    empty(stand_in);
    g_free(stand_in);
}

GPtrArray *gst_delcore_stand_ins_new(void)
{
    return g_ptr_array_new_with_free_func(stand_in_free);
}

void gst_delcore_stand_ins_age(GPtrArray *stand_ins)
{
    for (guint i = stand_ins->len; i-- > 0;)
        if (++((GstDelcoreStandIn *)stand_ins->pdata[i])->n_idle_runs > MAX_IDLE_RUNS)
            g_ptr_array_remove_index_fast(stand_ins, i);
}

/* Through caps, since the layout depends on the interlacing too. */
static gboolean reshape(GstVideoInfo *info, const char *format, guint width, guint height)
{
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);

    if (MIN(width, height) < 1 || MAX(width, height) > DELCORE_MAX_SIZE)
        return FALSE;
    gst_caps_set_simple(caps, "format", G_TYPE_STRING, format, "width", G_TYPE_INT, width, "height",
                        G_TYPE_INT, height, NULL);
    return gst_video_info_from_caps(info, caps);
}

/* Whether @meta's planes lie within @size bytes. GStreamer's converter takes that on trust. */
static gboolean holds_planes(const GstVideoMeta *meta, const GstVideoInfo *info, gsize size)
{
    const GstVideoFormatInfo *format = info->finfo;

    if (GST_VIDEO_FORMAT_INFO_IS_TILED(format))
        return size >= info->size;
    if (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format) && (guint64)meta->offset[1] + PALETTE_SIZE > size)
        return FALSE;
    for (guint c = 0; c < (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format) ? 1 : format->n_components);
         c++) {
        const guint plane = format->plane[c];
        const gint64 span = (gint64)meta->stride[plane] * (GST_VIDEO_INFO_COMP_HEIGHT(info, c) - 1);
        const gint64 row = format->pixel_stride[c] > 0 ? (gint64)format->pixel_stride[c] *
                                                             GST_VIDEO_INFO_COMP_WIDTH(info, c)
                                                       : info->stride[plane];

        if (meta->offset[plane] > size || (gint64)meta->offset[plane] + span < 0 ||
            MAX(span, 0) + row > (gint64)(size - meta->offset[plane]))
            return FALSE;
    }
    return TRUE;
}

static gboolean describe_frame(GstVideoInfo *info, GstBuffer *buffer, GError **error)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const gsize size = gst_buffer_get_size(buffer);
    const char *name = GST_VIDEO_INFO_NAME(info);

    if (meta && (meta->format != GST_VIDEO_INFO_FORMAT(info) ||
                 meta->n_planes < GST_VIDEO_INFO_N_PLANES(info) ||
                 (gst_buffer_get_video_crop_meta(buffer)
                      ? !reshape(info, name, meta->width, meta->height)
                      : meta->width < (guint)info->width || meta->height < (guint)info->height))) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's video meta does not describe the %s at %dx%d of its caps", name,
                    info->width, info->height);
        return FALSE;
    }
    if (meta ? gst_delcore_buffer_has_own_map(buffer) || holds_planes(meta, info, size)
             : size >= info->size)
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "a buffer of %" G_GSIZE_FORMAT " bytes is too small for its caps: "
                "%s at %dx%d takes %" G_GSIZE_FORMAT,
                size, name, info->width, info->height, info->size);
    return FALSE;
}

static gboolean serves(const GstDelcoreStandIn *stand_in, const GstVideoInfo *frame,
                       DelcoreFormat format)
{
    return stand_in->converter && gst_video_info_is_equal(&stand_in->foreign, frame) &&
           g_str_equal(GST_VIDEO_INFO_NAME(&stand_in->own), delcore_format_get_name(format));
}

static void make_converter(GstDelcoreStandIn *stand_in, const GstVideoInfo *frame,
                           DelcoreFormat format, guint n_threads)
{
    GstVideoInfo *foreign = &stand_in->foreign, *own = &stand_in->own;
    /* Our own conversions do not dither either. */
    GstStructure *options = gst_structure_new(
        "options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD, GST_TYPE_VIDEO_DITHER_METHOD,
        GST_VIDEO_DITHER_NONE, GST_VIDEO_CONVERTER_OPT_THREADS, G_TYPE_UINT, n_threads, NULL);

    empty(stand_in);
    *foreign = *own = *frame;
    reshape(own, delcore_format_get_name(format), frame->width, frame->height);
    own->colorimetry = frame->colorimetry;
    own->chroma_site = frame->chroma_site;
    stand_in->converter = stand_in->direction == GST_PAD_SINK
                              ? gst_video_converter_new(foreign, own, options)
                              : gst_video_converter_new(own, foreign, options);
}

GstBuffer *gst_delcore_stand_in_get_buffer(GstDelcoreStandIn *stand_in, GstAllocator *allocator)
{
    GstVideoInfo *own = &stand_in->own;

    /* In place of a substitute, the device may have room again. */
    if (stand_in->buffer &&
        !gst_delcore_memory_is_substitute(gst_buffer_peek_memory(stand_in->buffer, 0)))
        return stand_in->buffer;
    gst_buffer_replace(&stand_in->buffer, NULL);
    stand_in->buffer = gst_buffer_new_allocate(allocator, own->size, NULL);
    gst_buffer_add_video_meta_full(stand_in->buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                   GST_VIDEO_INFO_FORMAT(own), own->width, own->height,
                                   GST_VIDEO_INFO_N_PLANES(own), own->offset, own->stride);
    return stand_in->buffer;
}

static GstDelcoreStandIn *find_by_owner(GPtrArray *stand_ins, const GstDelcoreMedia *owner,
                                        GstPadDirection direction)
{
    GstDelcoreStandIn *stand_in;

    for (guint i = 0; i < stand_ins->len; i++) {
        stand_in = stand_ins->pdata[i];
        if (stand_in->owner == owner && stand_in->direction == direction)
            return stand_in;
    }
    stand_in = g_new0(GstDelcoreStandIn, 1);
    stand_in->owner = owner;
    stand_in->direction = direction;
    g_ptr_array_add(stand_ins, stand_in);
    return stand_in;
}

GstDelcoreStandIn *gst_delcore_stand_ins_find(GPtrArray *stand_ins, GstBuffer *buffer,
                                              const GstDelcoreMedia *media, DelcoreFormat format,
                                              GstPadDirection direction, guint n_threads,
                                              GError **error)
{
    GstVideoInfo frame = media->info;

    if (!describe_frame(&frame, buffer, error))
        return NULL;

    GstDelcoreStandIn *stand_in = find_by_owner(stand_ins, media, direction);

    if (!serves(stand_in, &frame, format))
        make_converter(stand_in, &frame, format, n_threads);
    if (!stand_in->converter) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "GStreamer cannot convert %s",
                    GST_VIDEO_INFO_NAME(&frame));
        return NULL;
    }
    stand_in->media = *media;
    stand_in->media.info = stand_in->own;
    stand_in->media.video.format = format;
    stand_in->media.form = GST_DELCORE_FORM_PLAIN;
    stand_in->media.is_foreign = FALSE;
    stand_in->n_idle_runs = 0;
    return stand_in;
}

gboolean gst_delcore_stand_in_convert(GstDelcoreStandIn *stand_in, GstBuffer *buffer,
                                      GstBuffer *own_buffer, GError **error)
{
    const GstMapFlags read = GST_MAP_READ | GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
    const GstMapFlags write = GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
    const gboolean is_input = stand_in->direction == GST_PAD_SINK;
    GstVideoFrame foreign, own;
    GstVideoInfo own_info = stand_in->own;

    if (!describe_frame(&own_info, own_buffer, error))
        return FALSE;

    gboolean is_mapped =
        gst_video_frame_map(&foreign, &stand_in->foreign, buffer, is_input ? read : write);

    if (is_mapped) {
        is_mapped = gst_video_frame_map(&own, &own_info, own_buffer, is_input ? write : read);
        if (is_mapped) {
            own.flags = foreign.flags;
            gst_video_converter_frame(stand_in->converter, is_input ? &foreign : &own,
                                      is_input ? &own : &foreign);
            gst_video_frame_unmap(&own);
        }
        gst_video_frame_unmap(&foreign);
    }
    if (!is_mapped)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "a frame of %s cannot be mapped",
                    GST_VIDEO_INFO_NAME(&stand_in->foreign));
    return is_mapped;
}

static gboolean has_same_samples(const GstVideoFormatInfo *a, const GstVideoFormatInfo *b)
{
    const GstVideoFormatFlags families =
        GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;

    return (a->flags & families) == (b->flags & families) && a->w_sub[1] == b->w_sub[1] &&
           a->h_sub[1] == b->h_sub[1];
}

gboolean gst_delcore_can_stand_in(const GstDelcoreMedia *input, const GstDelcoreMedia *output)
{
    const GstDelcoreMedia *foreign = input->is_foreign ? input : output;
    const GstDelcoreMedia *other = input->is_foreign ? output : input;

    /* Unlike a job, the converter does not fill a row's last beat with zeroes. */
    if (input->is_foreign == output->is_foreign || other->form != GST_DELCORE_FORM_PLAIN ||
        (other == output && output->video.width % 8 != 0))
        return FALSE;

    const GstVideoFormatInfo *nearest = gst_video_format_get_info(
        gst_video_format_from_string(delcore_format_get_name(foreign->video.format)));
    const GstVideoFormatInfo *own = other->info.finfo;
    GstDelcoreMedia repacked = *foreign;

    /* It would take alpha from a padding byte, and not from the settings. */
    if (GST_VIDEO_FORMAT_INFO_HAS_ALPHA(other == output ? own : nearest) &&
        !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(other == output ? nearest : own))
        return FALSE;
    repacked.info.finfo = own;
    repacked.video.format = other->video.format;
    return gst_delcore_media_is_same_picture(&repacked, other) &&
           (own == nearest ||
            (own->depth[0] == 8 && nearest->depth[0] == 8 && has_same_samples(own, nearest) &&
             has_same_samples(own, foreign->info.finfo)));
}

const char *gst_delcore_stand_in_explain(const GstDelcoreStandIn *stand_in)
{
    const gboolean is_input = stand_in->direction == GST_PAD_SINK;
    const char *own = GST_VIDEO_INFO_NAME(&stand_in->own);
    g_autofree char *reason = g_strdup_printf(
        "jobs cannot %s %s, so GStreamer's converter %s %s on the CPU; have %s %s instead",
        is_input ? "read" : "write", GST_VIDEO_INFO_NAME(&stand_in->foreign),
        is_input ? "turns it into" : "makes it from", own,
        is_input ? "upstream give" : "downstream take", own);

    return g_intern_string(reason);
}
