#include "gst/base/intake.h"

#include "gst/base/allocator.h"
#include "gst/base/fields.h"
#include "gst/base/pool.h"
#include "gst/base/region.h"

#include <delcore/error.h>
#include <string.h>

void gst_delcore_intake_clear(GstDelcoreIntake *intake)
{
    if (intake->pool)
        gst_buffer_pool_set_active(intake->pool, FALSE);
    g_clear_object(&intake->pool);
    g_clear_pointer(&intake->op, delcore_op_free);
}

static GstFlowReturn acquire(GstDelcoreIntake *intake, GstDelcoreEngine *engine,
                             const GstDelcoreMedia *media, GstBuffer **buffer)
{
    if (!intake->pool || media->info.interlace_mode != intake->media.info.interlace_mode ||
        !gst_delcore_media_is_same_picture(media, &intake->media)) {
        gst_delcore_intake_clear(intake);
        intake->media = *media;
        /* The memory is ours, whatever the input's was. */
        intake->media.form = GST_DELCORE_FORM_PLAIN;

        g_autoptr(GstAllocator) allocator = gst_delcore_engine_get_allocator(engine, GST_PAD_SINK);
        g_autoptr(GstCaps) caps = media->kind == GST_DELCORE_MEDIA_VIDEO
                                      ? gst_video_info_to_caps(&intake->media.info)
                                      : NULL;

        intake->pool = gst_delcore_pool_new(allocator, NULL, caps, media->info.size, 0);
        gst_buffer_pool_set_active(intake->pool, TRUE);
    }
    return gst_buffer_pool_acquire_buffer(intake->pool, buffer, NULL);
}

/* Takes @target, and leaves out the metas that describe the old memory. */
static void replace(GstBuffer **buffer, GstBuffer *target)
{
    const GQuark memory_tag = g_quark_from_static_string(GST_META_TAG_MEMORY_STR);
    GstMetaTransformCopy whole = {FALSE, 0, (gsize)-1};
    gpointer state = NULL;

    gst_buffer_copy_into(target, *buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                         -1);
    for (GstMeta *meta; (meta = gst_buffer_iterate_meta(*buffer, &state));) {
        const GType api = meta->info->api;

        if (meta->info->transform_func && !gst_meta_api_type_has_tag(api, memory_tag) &&
            api != GST_VIDEO_META_API_TYPE && api != GST_VIDEO_CROP_META_API_TYPE &&
            api != GST_PARENT_BUFFER_META_API_TYPE)
            meta->info->transform_func(target, meta, *buffer,
                                       g_quark_from_static_string("gst-copy"), &whole);
    }
    gst_buffer_unref(*buffer);
    *buffer = target;
}

static gboolean plan_crop(const GstDelcoreWindow *window, const GstDelcoreMedia *media,
                          GstDelcoreGeometry *geometry, GError **error)
{
    const gboolean is_bayer =
        media->kind == GST_DELCORE_MEDIA_OTHER_VIDEO && media->video.format == DELCORE_FORMAT_GRAY8;

    if (is_bayer && (window->shown.width != media->video.width ||
                     window->shown.height != media->video.height)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the buffer's crop meta shows %dx%d, and a mosaic cannot be scaled to the "
                    "%dx%d of its caps",
                    window->shown.width, window->shown.height, media->video.width,
                    media->video.height);
        return FALSE;
    }
    geometry->input = geometry->output = media->video;
    delcore_convert_settings_init(&geometry->settings);
    return gst_delcore_window_widen(window, &geometry->input, &geometry->settings, error);
}

GstFlowReturn gst_delcore_intake_crop(GstDelcoreIntake *intake, GstDelcoreEngine *engine,
                                      const GstDelcoreMedia *media, GstBuffer **buffer)
{
    g_autoptr(GstBuffer) cropped = NULL;
    g_autoptr(GError) error = NULL;
    GstDelcoreGeometry geometry;
    GstDelcoreWindow window;
    DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;

    if (!gst_delcore_window_read(&window, *buffer, media))
        return GST_FLOW_OK;

    GstFlowReturn flow = acquire(intake, engine, media, &cropped);

    if (flow != GST_FLOW_OK)
        return flow;
    extras.interlaced = gst_delcore_buffer_has_fields(*buffer, media);
    if (memcmp(&window, &intake->window, sizeof window) != 0 ||
        extras.interlaced != intake->has_fields)
        g_clear_pointer(&intake->op, delcore_op_free);
    intake->window = window;
    intake->has_fields = extras.interlaced;
    if (plan_crop(&window, media, &geometry, &error) && !intake->op)
        intake->op = delcore_op_new_convert_full(&geometry.input, &geometry.output,
                                                 &geometry.settings, &extras, &error);
    if (error) {
        gst_delcore_engine_post_error(engine, error);
        return GST_FLOW_ERROR;
    }
    /* A foreign format is packed by its fields, if the buffer says that it has them. */
    gst_buffer_copy_into(cropped, *buffer, GST_BUFFER_COPY_FLAGS, 0, 0);
    flow = gst_delcore_engine_prepare(engine, intake->op, &(GstDelcoreOperand){*buffer, media}, 1,
                                      (GstDelcoreOperand){cropped, &intake->media});
    if (flow != GST_FLOW_OK)
        return flow;
    replace(buffer, g_steal_pointer(&cropped));
    gst_delcore_regions_follow(*buffer, &geometry);
    return GST_FLOW_OK;
}

void gst_delcore_intake_upload(GstDelcoreIntake *intake, GstDelcoreEngine *engine,
                               const GstDelcoreMedia *media, GstBuffer **buffer)
{
    const GstDelcoreOperand input = {*buffer, media};
    g_autoptr(GstBuffer) copy = NULL;

    if (!gst_delcore_engine_would_copy(engine, input) ||
        acquire(intake, engine, media, &copy) != GST_FLOW_OK)
        return;
    if (gst_delcore_memory_is_substitute(gst_buffer_peek_memory(copy, 0)))
        GST_BUFFER_FLAG_SET(copy, GST_BUFFER_FLAG_TAG_MEMORY); /* so that the pool asks again */
    else if (gst_delcore_engine_copy(engine, input, copy))
        replace(buffer, g_steal_pointer(&copy));
}
