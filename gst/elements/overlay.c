#include "gst/base/polygons.h"
#include "gst/base/pool.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"
#include "gst/elements/overlay-masks.h"
#include "gst/elements/overlay-regions.h"
#include "gst/elements/overlay-text.h"

#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define BOTH_FEATURES GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY ", " FEATURE
#define PLAIN_CAPS gst_delcore_describe_interlaced_video(DELCORE_USE_BLEND, NULL)
#define CAPS_WITH(features) gst_delcore_describe_interlaced_video(DELCORE_USE_BLEND, features)

typedef GstDelcoreTransformClass GstDelcoreOverlayClass;
typedef struct {
    GstDelcoreTransform parent;
    GstDelcoreMaskSettings mask_settings;
    GstDelcoreTextSettings text_settings;
    char *draw_roi;

    /* The streaming thread's. */
    gboolean downstream_takes_video_meta;
    GstDelcoreMasks masks;
    GstDelcoreGlyphs glyphs;
    GstDelcoreText text;
    GstDelcoreOutliner outliner;
} GstDelcoreOverlay;

G_DEFINE_TYPE(GstDelcoreOverlay, gst_delcore_overlay, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_overlay_parent_class)

GST_DELCORE_DEFINE_ENUM(GstDelcoreMaskMode, mask_mode,
                        {GST_DELCORE_MASK_FILL, "Fill with mask-color", "fill"},
                        {GST_DELCORE_MASK_PIXELATE, "Replace each block by its mean", "pixelate"})
GST_DELCORE_DEFINE_ENUM(GstDelcoreHAlign, halign,
                        {GST_DELCORE_HALIGN_LEFT, "At the left margin", "left"},
                        {GST_DELCORE_HALIGN_CENTER, "In the middle", "center"},
                        {GST_DELCORE_HALIGN_RIGHT, "At the right margin", "right"},
                        {GST_DELCORE_HALIGN_POSITION, "With its middle at xpos", "position"},
                        {GST_DELCORE_HALIGN_ABSOLUTE, "At xpos of the way from left to right",
                         "absolute"})
GST_DELCORE_DEFINE_ENUM(GstDelcoreVAlign, valign,
                        {GST_DELCORE_VALIGN_BASELINE, "As bottom", "baseline"},
                        {GST_DELCORE_VALIGN_BOTTOM, "At the bottom margin", "bottom"},
                        {GST_DELCORE_VALIGN_TOP, "At the top margin", "top"},
                        {GST_DELCORE_VALIGN_POSITION, "With its middle at ypos", "position"},
                        {GST_DELCORE_VALIGN_CENTER, "In the middle", "center"},
                        {GST_DELCORE_VALIGN_ABSOLUTE, "At ypos of the way from top to bottom",
                         "absolute"})

static void restore_text(GstDelcoreOverlay *self, const char *refused)
{
    const char *shown = self->text.settings.format;

    GST_OBJECT_LOCK(self);
    if (g_strcmp0(self->text_settings.format, refused) == 0) {
        g_free(self->text_settings.format);
        self->text_settings.format = g_strdup(shown);
    }
    GST_OBJECT_UNLOCK(self);
    g_object_notify(G_OBJECT(self), "text");
}

/* The base's way back to the last good settings would take back masks too, so text has its own. */
static gboolean update_text(GstDelcoreOverlay *self, const GstDelcoreTextSettings *settings,
                            GError **error)
{
    GstDelcoreTransform *base = &self->parent;
    g_autoptr(GError) cause = NULL;

    if (gst_delcore_text_update(&self->text, settings, &self->glyphs, &base->input.video, &cause))
        return TRUE;
    if (!base->has_streamed) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    gst_delcore_engine_post_refusal(&base->engine, cause);
    if (settings)
        restore_text(self, settings->format);
    return TRUE;
}

/* All at once, so that no frame has some of the old settings and some of the new. */
static gboolean take_up_settings(GstDelcoreOverlay *self, GError **error)
{
    GstDelcoreTransform *base = &self->parent;
    GstDelcoreTextSettings text;

    base->op_is_stale = TRUE;
    if (!base->op && !(base->op = delcore_op_new_overlay(&base->input.video, error)))
        return FALSE;
    GST_OBJECT_LOCK(self);

    const gboolean has_masks = gst_delcore_masks_read(&self->masks, &self->mask_settings, error);

    gst_delcore_text_settings_copy(&text, &self->text_settings);
    gst_delcore_outliner_configure(&self->outliner, self->draw_roi, text.font);
    GST_OBJECT_UNLOCK(self);
    if (has_masks && gst_delcore_masks_set_polygons(&self->masks, base->op, error) &&
        update_text(self, &text, error)) {
        gst_delcore_masks_warn_of_idle(&self->masks, GST_ELEMENT(self), &base->input.video);
        base->op_is_stale = FALSE;
    }
    gst_delcore_text_settings_clear(&text);
    return !base->op_is_stale;
}

static gboolean has_readable_layout(const GstDelcoreOverlay *self, GstBuffer *buffer)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    const GstVideoInfo *info = &self->parent.output.info;

    for (guint i = 0; meta && !self->downstream_takes_video_meta && i < meta->n_planes; i++)
        if (meta->offset[i] != info->offset[i] || meta->stride[i] != info->stride[i])
            return FALSE;
    return TRUE;
}

/* Jobs write without mapping, so nothing else would notice that the memory is shared. And a
 * meta's own map may hand out a copy, from which no mask would reach the frame. */
static gboolean may_be_written(GstBuffer *buffer)
{
    if (gst_delcore_buffer_has_own_map(buffer) || !gst_buffer_is_writable(buffer) ||
        !gst_buffer_is_all_memory_writable(buffer))
        return FALSE;
    for (guint i = 0; i < gst_buffer_n_memory(buffer); i++)
        if (GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer, i)))
            return FALSE;
    return TRUE;
}

/* Tells the operation what to draw on @buffer, and adds to @pictures. */
static gboolean set_drawing(GstDelcoreOverlay *self, GstBuffer *buffer, GArray *pictures,
                            gboolean *draws, GError **error)
{
    GstDelcoreTransform *base = &self->parent;

    if (!base->op || base->op_is_stale ? !take_up_settings(self, error)
                                       : !update_text(self, NULL, error))
        return FALSE;

    g_autoptr(GArray) masks = gst_delcore_masks_list(&self->masks, buffer);
    g_autoptr(GArray) outlines = g_array_new(FALSE, FALSE, sizeof(DelcoreOutline));

    gst_delcore_outliner_draw(&self->outliner, &self->glyphs, buffer, &base->input, outlines,
                              pictures);
    gst_delcore_text_add_picture(&self->text, &base->input, pictures);

    g_autofree DelcoreLayer *layers = g_new(DelcoreLayer, pictures->len);

    for (guint i = 0; i < pictures->len; i++)
        layers[i] = g_array_index(pictures, GstDelcorePicture, i).layer;
    *draws = self->masks.polygons->len + masks->len + outlines->len + pictures->len > 0;
    return delcore_overlay_set(base->op, (const DelcoreMask *)masks->data, masks->len, layers,
                               pictures->len, error) &&
           delcore_overlay_set_outlines(base->op, (const DelcoreOutline *)outlines->data,
                                        outlines->len, error);
}

static GstFlowReturn draw(GstDelcoreTransform *base, const GArray *pictures, GstBuffer *input,
                          GstBuffer *output)
{
    g_autofree GstDelcoreOperand *inputs = g_new(GstDelcoreOperand, 1 + pictures->len);

    inputs[0] = (GstDelcoreOperand){input, &base->input};
    for (guint i = 0; i < pictures->len; i++) {
        const GstDelcorePicture *picture = &g_array_index(pictures, GstDelcorePicture, i);

        inputs[1 + i] = (GstDelcoreOperand){picture->pixels, &picture->media};
    }
    return gst_delcore_engine_run(&base->engine, base->op, inputs, 1 + pictures->len,
                                  (GstDelcoreOperand){output, &base->output});
}

static gboolean drop_composition(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta,
                                 G_GNUC_UNUSED gpointer data)
{
    if ((*meta)->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
        *meta = NULL;
    return TRUE;
}

/* All the work is done here, so that the masks that decide on the buffer are the ones drawn. */
static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *input,
                                           GstBuffer **output)
{
    GstDelcoreOverlay *self = (GstDelcoreOverlay *)transform;
    GstDelcoreTransform *base = &self->parent;
    g_autoptr(GArray) pictures = gst_delcore_pictures_from_metas(input, &base->input);
    g_autoptr(GError) error = NULL;
    GstFlowReturn flow = GST_FLOW_OK;
    gboolean draws = FALSE;

    GST_OBJECT_LOCK(self);

    const gboolean must_move =
        base->input.form != base->output.form ||
        (base->engine.allocator && base->engine.output_memory == GST_DELCORE_OUTPUT_SYSTEM);

    GST_OBJECT_UNLOCK(self);
    if (!set_drawing(self, input, pictures, &draws, &error)) {
        gst_delcore_engine_post_error(&base->engine, error);
        return GST_FLOW_ERROR;
    }
    *output = input;
    if (must_move || !has_readable_layout(self, input) || (draws && !may_be_written(input)))
        flow = PARENT_CLASS->prepare_output_buffer(transform, input, output);
    if (flow != GST_FLOW_OK || (!draws && *output == input))
        return flow;
    flow = draw(base, pictures, input, *output);
    if (flow == GST_FLOW_OK)
        gst_buffer_foreach_meta(*output, drop_composition, NULL);
    else if (*output != input)
        gst_buffer_unref(*output);
    if (flow != GST_FLOW_OK)
        *output = NULL;
    return flow;
}

static GstFlowReturn transform(G_GNUC_UNUSED GstBaseTransform *base, G_GNUC_UNUSED GstBuffer *input,
                               G_GNUC_UNUSED GstBuffer *output)
{
    return GST_FLOW_OK;
}

static GstCaps *transform_caps(G_GNUC_UNUSED GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    GstCaps *plain = gst_delcore_caps_with_features(caps, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);

    return direction == GST_PAD_SINK
               ? plain
               : gst_caps_merge(gst_delcore_caps_with_composition(caps), plain);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    const GstAllocationParams params = gst_delcore_pool_gather_params(decide_query);

    gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
    return gst_delcore_engine_propose_allocation(&GST_DELCORE_TRANSFORM(base)->engine, &params,
                                                 query);
}

static gboolean stop(GstBaseTransform *base)
{
    GstDelcoreOverlay *self = (GstDelcoreOverlay *)base;

    gst_delcore_masks_clear(&self->masks);
    gst_delcore_text_clear(&self->text);
    gst_delcore_outliner_clear(&self->outliner);
    gst_delcore_glyphs_clear(&self->glyphs);
    return PARENT_CLASS->stop(base);
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    ((GstDelcoreOverlay *)base)->downstream_takes_video_meta =
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return PARENT_CLASS->decide_allocation(base, query);
}

static void gst_delcore_overlay_class_init(GstDelcoreOverlayClass *klass)
{
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);
    g_autofree char *sink_caps =
        g_strjoin("; ", CAPS_WITH(BOTH_FEATURES), CAPS_WITH(FEATURE), PLAIN_CAPS, NULL);

    gst_delcore_transform_class_describe(
        klass, "DELcore overlay", "Filter/Effect/Video/Hardware",
        "Draws text, a clock, logos and detections on video, and hides parts of it", sink_caps,
        PLAIN_CAPS);
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreOverlay, member), \
                                pspec)
    /* GObject would drop a value that fails an element's specification, and the mask with it. */
    INSTALL(mask_settings.rectangles,
            gst_param_spec_array("masks", "Masks",
                                 "Rectangles to hide, in pixels: <<x,y,width,height>,...>", NULL,
                                 GST_DELCORE_LIVE));
    INSTALL(mask_settings.polygons,
            gst_delcore_param_spec_polygons("polygons", "Polygons",
                                            "Shapes to hide, " GST_DELCORE_POLYGONS_SYNTAX));
    INSTALL(mask_settings.region_type,
            g_param_spec_string("mask-roi", "Masked regions",
                                "Also hide the regions of interest of this type", NULL,
                                GST_DELCORE_LIVE));
    INSTALL(mask_settings.mode,
            g_param_spec_enum("mask-mode", "Mask mode", "How masks hide the picture",
                              mask_mode_get_type(), GST_DELCORE_MASK_FILL, GST_DELCORE_LIVE));
    INSTALL(mask_settings.color,
            g_param_spec_uint("mask-color", "Mask colour",
                              "Of filled masks, as 0xRRGGBB; they are always opaque", 0,
                              G_MAXUINT32, 0, GST_DELCORE_CONTROLLABLE));
    INSTALL(mask_settings.block_size,
            g_param_spec_int("mask-block-size", "Mask block size",
                             "Side of a pixelated block in pixels, rounded up to an even number", 2,
                             DELCORE_MAX_BLOCK_SIZE, 16, GST_DELCORE_CONTROLLABLE));
    INSTALL(draw_roi,
            g_param_spec_string(
                "draw-roi", "Drawn regions",
                "Outline and label the regions of interest of this type, or with * of all", NULL,
                GST_DELCORE_LIVE));
    INSTALL(text_settings.format,
            g_param_spec_string(
                "text", "Text",
                "Plain text to draw, with strftime's fields for the local time, such as %F %T", "",
                GST_DELCORE_LIVE));
    INSTALL(
        text_settings.font,
        g_param_spec_string(
            "font-desc", "Font",
            "Pango's description of the font, by default Sans 12; sizes are for a frame 640 wide",
            "", GST_DELCORE_LIVE));
    INSTALL(text_settings.halignment,
            g_param_spec_enum("halignment", "Horizontal alignment",
                              "Where the text lies across the frame", halign_get_type(),
                              GST_DELCORE_HALIGN_CENTER, GST_DELCORE_LIVE));
    INSTALL(text_settings.valignment,
            g_param_spec_enum("valignment", "Vertical alignment",
                              "Where the text lies down the frame", valign_get_type(),
                              GST_DELCORE_VALIGN_BASELINE, GST_DELCORE_LIVE));
    INSTALL(text_settings.xpos,
            g_param_spec_double("xpos", "Horizontal position",
                                "A fraction of the width, for halignment position and absolute", 0,
                                1, 0.5, GST_DELCORE_CONTROLLABLE));
    INSTALL(text_settings.ypos,
            g_param_spec_double("ypos", "Vertical position",
                                "A fraction of the height, for valignment position and absolute", 0,
                                1, 0.5, GST_DELCORE_CONTROLLABLE));
    INSTALL(text_settings.is_shaded,
            g_param_spec_boolean("shaded-background", "Shaded background",
                                 "Darken the picture behind the text", FALSE, GST_DELCORE_LIVE));
#undef INSTALL
    klass->transform_plain_caps = transform_caps;
    base_class->stop = stop;
    base_class->propose_allocation = propose_allocation;
    base_class->decide_allocation = decide_allocation;
    base_class->prepare_output_buffer = prepare_output_buffer;
    base_class->transform = transform;
}

static void gst_delcore_overlay_init(GstDelcoreOverlay *self)
{
    /* As in the text elements, which drop no frames. */
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), FALSE);
}
