#include "gst/base/fields.h"
#include "gst/base/numbers.h"
#include "gst/base/pool.h"
#include "gst/base/region.h"
#include "gst/base/scaling.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"
#include "gst/elements/tensor-caps.h"

#include <delcore/error.h>
#include <string.h>

#define CACHE_LINE_MASK 63

/* A frame's regions of the type that is set. */
typedef struct {
    GPtrArray *metas; /* those of the buffer that is queued, which stays there until the last */
    guint next;       /* 0 for a new frame */
} Regions;

typedef GstDelcoreTransformClass GstDelcoreTensorClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreTensorSettings settings; /* but for the lists, and what the stream tells */
    GValue mean, scale;
    char *roi_type;
    GstDelcoreTensorDemands demands;

    /* The streaming thread's. */
    DelcoreTensorSettings shape; /* as negotiated */
    GstDelcoreWindow window;     /* zeroed without a crop meta */
    DelcoreTensorRows rows;      /* of the latest buffer */
    DelcoreRect region;          /* that the operation is for; empty for all that is shown */
    DelcoreTensorPlacement placement;
    Regions regions;
} GstDelcoreTensor;

G_DEFINE_TYPE(GstDelcoreTensor, gst_delcore_tensor, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_tensor_parent_class)
#define SETTING(member) G_STRUCT_OFFSET(GstDelcoreTensor, settings.member)

GST_DELCORE_DEFINE_ENUM(GstDelcoreTensorType, type,
                        {DELCORE_TENSOR_FLOAT32, "Floats of 32 bits", "float32"},
                        {DELCORE_TENSOR_FLOAT16, "Floats of 16 bits", "float16"},
                        {DELCORE_TENSOR_UINT8, "From 0 to 255", "uint8"},
                        {DELCORE_TENSOR_INT8, "From -128 to 127", "int8"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreTensorLayout, layout,
                        {DELCORE_TENSOR_NCHW, "A plane for each channel", "nchw"},
                        {DELCORE_TENSOR_NHWC, "A pixel's channels lie together", "nhwc"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreTensorChannels, channels,
                        {DELCORE_TENSOR_RGB, "Red, green and blue", "rgb"},
                        {DELCORE_TENSOR_BGR, "Blue, green and red", "bgr"},
                        {DELCORE_TENSOR_GRAY, "Luma alone", "gray"})

GST_DELCORE_DEFINE_ENUM(GstDelcoreFit, fit,
                        {DELCORE_FIT_LETTERBOX, "Centre all of it, and pad the rest", "letterbox"},
                        {DELCORE_FIT_STRETCH, "Change its aspect", "stretch"},
                        {DELCORE_FIT_CROP, "Fill the tensor with its middle", "crop"})

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
    GstDelcoreTensorDemands *demands = &((GstDelcoreTensor *)object)->demands;

    G_OBJECT_CLASS(PARENT_CLASS)->set_property(object, id, value, pspec);
    GST_OBJECT_LOCK(object);
    demands->type |= id == SETTING(type);
    demands->layout |= id == SETTING(layout);
    demands->channels |= id == SETTING(channels);
    GST_OBJECT_UNLOCK(object);
}

/* Only the frame rate crosses. */
static GstCaps *transform_caps(GstDelcoreTransform *base, GstPadDirection direction,
                               const GstCaps *caps)
{
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(
        direction == GST_PAD_SINK ? base->parent.srcpad : base->parent.sinkpad);
    GstCaps *others = gst_caps_new_empty();

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        const GValue *rate = gst_structure_get_value(gst_caps_get_structure(caps, i), "framerate");
        GstCaps *plain = gst_delcore_caps_to_plain(template, GST_DELCORE_FORM_PLAIN);

        if (rate)
            gst_caps_set_value(plain, "framerate", rate);
        others = gst_caps_merge(others, plain);
    }
    return others;
}

/* Posts an error if there is none. */
static GstCaps *choose_caps(GstDelcoreTensor *self, const DelcoreVideoInfo *input,
                            const GstCaps *allowed, DelcoreTensorSettings *shape)
{
    g_autoptr(GError) error = NULL;

    GST_OBJECT_LOCK(self);
    *shape = self->settings;

    GstCaps *caps = gst_delcore_tensor_caps_choose(allowed, input, self->demands, shape, &error);

    GST_OBJECT_UNLOCK(self);
    if (error)
        gst_delcore_engine_post_error(&self->parent.engine, error);
    return caps;
}

static GstCaps *fixate_caps(GstDelcoreTransform *base, const GstCaps *input, const GstCaps *allowed)
{
    DelcoreTensorSettings shape;
    GstDelcoreMedia media;
    GstCaps *caps = gst_delcore_media_from_caps(&media, input)
                        ? choose_caps((GstDelcoreTensor *)base, &media.video, allowed, &shape)
                        : NULL;

    return caps ? caps : gst_caps_new_empty();
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
    GstDelcoreTensor *self = (GstDelcoreTensor *)base;

    if (!PARENT_CLASS->set_caps(base, input, output))
        return FALSE;

    g_autoptr(GstCaps) chosen = choose_caps(self, &self->parent.input.video, output, &self->shape);

    self->parent.output.info.fps_n = self->parent.input.info.fps_n;
    self->parent.output.info.fps_d = self->parent.input.info.fps_d;
    return chosen != NULL;
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
    if (!PARENT_CLASS->propose_allocation(base, decide_query, query))
        return FALSE;
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    return TRUE;
}

/* Always a pool of its own, with no limit: a frame may have any number of regions. */
static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    GstDelcoreTensor *self = (GstDelcoreTensor *)base;
    g_autoptr(GstAllocator) allocator =
        gst_delcore_engine_get_allocator(&self->parent.engine, GST_PAD_SRC);
    const guint size = delcore_tensor_get_size(&self->shape);
    GstCaps *caps;
    guint min = 0;

    gst_query_parse_allocation(query, &caps, NULL);
    gst_query_add_allocation_param(query, NULL, &(GstAllocationParams){.align = CACHE_LINE_MASK});

    const GstAllocationParams params = gst_delcore_pool_gather_params(query);

    if (gst_query_get_n_allocation_pools(query) > 0)
        gst_query_parse_nth_allocation_pool(query, 0, NULL, NULL, &min, NULL);
    else
        gst_query_add_allocation_pool(query, NULL, size, 0, 0);

    g_autoptr(GstBufferPool) pool = gst_delcore_pool_new(allocator, &params, caps, size, min);

    gst_query_set_nth_allocation_pool(query, 0, pool, size, min, 0);
    gst_query_set_nth_allocation_param(query, 0, allocator, &params);
    return PARENT_CLASS->decide_allocation(base, query);
}

/* The earlier field is the one whose time the buffer has. */
static DelcoreTensorRows choose_rows(GstBuffer *buffer, const GstDelcoreMedia *media)
{
    if (!gst_delcore_buffer_has_fields(buffer, media))
        return DELCORE_TENSOR_ALL_ROWS;
    return gst_delcore_buffer_is_top_first(buffer, media) ? DELCORE_TENSOR_TOP_FIELD
                                                          : DELCORE_TENSOR_BOTTOM_FIELD;
}

static gboolean update(GstDelcoreTransform *base, GstBuffer *buffer, gboolean changed)
{
    GstDelcoreTensor *self = (GstDelcoreTensor *)base;
    const GstDelcoreWindow old_window = self->window;
    const DelcoreTensorRows old_rows = self->rows;

    self->regions.next = 0;
    if (!buffer || !gst_delcore_buffer_is_empty_gap(buffer)) {
        gst_delcore_window_read(&self->window, buffer, &base->input);
        self->rows = choose_rows(buffer, &base->input);
    }
    return changed || old_rows != self->rows ||
           memcmp(&old_window, &self->window, sizeof old_window) != 0;
}

/* In the whole frame, from whose corner regions count as crop metas do. */
static DelcoreRect get_shown(const GstDelcoreTensor *self)
{
    const DelcoreVideoInfo *input = &self->parent.input.video;

    return self->window.shown.width ? self->window.shown
                                    : (DelcoreRect){0, 0, input->width, input->height};
}

static gboolean read_list(const GValue *list, const char *name, guint n_channels, gdouble *numbers,
                          GError **error)
{
    g_autoptr(GArray) given = gst_delcore_numbers_read(list, name, error);

    if (!given)
        return FALSE;
    if (given->len > 1 && given->len != n_channels) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%s has %u numbers; the tensor has %u %s", name, given->len, n_channels,
                    n_channels == 1 ? "channel" : "channels: give one for each, or one for all");
        return FALSE;
    }
    for (guint c = 0; given->len > 0 && c < n_channels; c++)
        numbers[c] = g_array_index(given, gdouble, c % given->len);
    return TRUE;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    GstDelcoreTensor *self = (GstDelcoreTensor *)base;
    const guint n_channels = self->shape.channels == DELCORE_TENSOR_GRAY ? 1 : 3;
    DelcoreTensorSettings settings = self->shape;
    DelcoreVideoInfo input = base->input.video;

    settings.method = self->settings.method;
    settings.rows = self->rows;
    settings.fit = self->settings.fit;
    settings.pad_color = self->settings.pad_color;
    settings.region = self->region.width > 0 ? self->region : get_shown(self);
    settings.pixel_aspect =
        (gdouble)MAX(base->input.info.par_n, 1) / MAX(base->input.info.par_d, 1);
    if ((self->window.shown.width &&
         !gst_delcore_window_widen(&self->window, &input, &(DelcoreConvertSettings){0}, error)) ||
        !read_list(&self->mean, "mean", n_channels, settings.mean, error) ||
        !read_list(&self->scale, "scale", n_channels, settings.scale, error) ||
        !delcore_tensor_find_placement(&input, &settings, &self->placement, error))
        return NULL;
    return delcore_op_new_tensor(&input, &settings, error);
}

/* What speaks of a picture, regions included, would mislead on a tensor. */
static gboolean transform_meta(GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
                               GstBuffer *input)
{
    return PARENT_CLASS->transform_meta(base, output, meta, input) &&
           !gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) &&
           !gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR) &&
           !gst_delcore_meta_has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR);
}

/* A stock meta, so that C and Python read it with no header or binding of ours. */
static void attach_placement(const GstDelcoreTensor *self, GstBuffer *output)
{
    const Regions *regions = &self->regions;
    const GstVideoRegionOfInterestMeta *origin =
        regions->next > 0 ? regions->metas->pdata[regions->next - 1] : NULL;
    const DelcoreRect picture = self->placement.picture, source = self->placement.source;
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta_id(
        output, origin ? origin->roi_type : g_quark_from_static_string("picture"), picture.x,
        picture.y, picture.width, picture.height);

    meta->id = 0;
    meta->parent_id = origin ? origin->id : -1;
    /* clang-format off */
    gst_video_region_of_interest_meta_add_param(meta, gst_structure_new("delcore-source",
        "x", G_TYPE_INT, source.x,
        "y", G_TYPE_INT, source.y,
        "width", G_TYPE_INT, source.width,
        "height", G_TYPE_INT, source.height,
        "index", G_TYPE_INT, origin ? (gint)regions->next - 1 : 0,
        "count", G_TYPE_INT, origin ? (gint)regions->metas->len : 1, NULL));
    /* clang-format on */
    for (const GList *item = origin ? origin->params : NULL; item; item = item->next)
        gst_video_region_of_interest_meta_add_param(meta, gst_structure_copy(item->data));
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    const GstDelcoreTensor *self = (GstDelcoreTensor *)base;
    const GstFlowReturn flow = PARENT_CLASS->transform(base, input, output);

    if (flow == GST_FLOW_OK)
        attach_placement(self, output);
    GST_BUFFER_FLAG_UNSET(output, GST_DELCORE_FIELD_FLAGS);
    if (self->regions.next > 1)
        GST_BUFFER_FLAG_UNSET(output, GST_BUFFER_FLAG_DISCONT);
    return flow;
}

static DelcoreRect clip_region(const GstDelcoreTensor *self,
                               const GstVideoRegionOfInterestMeta *region)
{
    const DelcoreRect place = gst_delcore_region_get_place(region), shown = get_shown(self);
    const gint32 left = MAX(place.x, shown.x), top = MAX(place.y, shown.y);
    const gint64 right = MIN((gint64)place.x + place.width, (gint64)shown.x + shown.width);
    const gint64 bottom = MIN((gint64)place.y + place.height, (gint64)shown.y + shown.height);

    if (right <= left || bottom <= top)
        return (DelcoreRect){0};
    return (DelcoreRect){left, top, (gint32)(right - left), (gint32)(bottom - top)};
}

/* Returns FALSE if whole frames are wanted. */
static gboolean list_regions(GstDelcoreTensor *self, GstBuffer *buffer)
{
    GST_OBJECT_LOCK(self);

    g_autofree char *type = g_strdup(self->roi_type);
    gpointer state = NULL;

    GST_OBJECT_UNLOCK(self);
    g_ptr_array_set_size(self->regions.metas, 0);
    if (!type || !*type)
        return FALSE;
    for (GstVideoRegionOfInterestMeta *region;
         (region = (gpointer)gst_buffer_iterate_meta_filtered(
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
        if ((g_str_equal(type, "*") || !g_strcmp0(type, g_quark_to_string(region->roi_type))) &&
            clip_region(self, region).width > 0)
            /* Before 1.16, the newest meta comes first. */
            g_ptr_array_insert(self->regions.metas, GST_CHECK_VERSION(1, 16, 0) ? -1 : 0, region);
    return TRUE;
}

static void choose_region(GstDelcoreTensor *self, DelcoreRect region)
{
    self->parent.op_is_stale |= memcmp(&region, &self->region, sizeof region) != 0;
    self->region = region;
}

static GstFlowReturn send_gap(GstBaseTransform *base)
{
    g_autoptr(GstBuffer) buffer = g_steal_pointer(&base->queued_buf);

    if (GST_BUFFER_PTS_IS_VALID(buffer))
        gst_pad_push_event(base->srcpad,
                           gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer)));
    return GST_FLOW_OK;
}

/* The base class calls this until it gives no buffer. */
static GstFlowReturn generate_output(GstBaseTransform *base, GstBuffer **output)
{
    GstDelcoreTensor *self = (GstDelcoreTensor *)base;
    Regions *regions = &self->regions;

    if (!base->queued_buf)
        return GST_FLOW_OK;
    if (regions->next == 0 && !list_regions(self, base->queued_buf)) {
        choose_region(self, (DelcoreRect){0});
        return PARENT_CLASS->generate_output(base, output);
    }
    if (regions->metas->len == 0)
        return send_gap(base);

    g_autoptr(GstBuffer) frame = gst_buffer_ref(base->queued_buf);

    choose_region(self, clip_region(self, regions->metas->pdata[regions->next++]));

    const GstFlowReturn flow = PARENT_CLASS->generate_output(base, output);

    if (flow == GST_FLOW_OK && regions->next < regions->metas->len)
        base->queued_buf = g_steal_pointer(&frame);
    return flow;
}

/* Downstream may have refused a frame's first regions. */
static gboolean stop(GstBaseTransform *base)
{
    gst_buffer_replace(&base->queued_buf, NULL);
    return PARENT_CLASS->stop(base);
}

static void finalize(GObject *object)
{
    g_ptr_array_unref(((GstDelcoreTensor *)object)->regions.metas);
    G_OBJECT_CLASS(PARENT_CLASS)->finalize(object);
}

static void install_properties(GObjectClass *klass)
{
#define INSTALL_SIDE(side, nick)                                                                   \
    gst_delcore_setting_install(klass, SETTING(side),                                              \
                                g_param_spec_int(#side, nick,                                      \
                                                 "The tensor's " #side ", up to 8192 (0 = what "   \
                                                 "downstream asks for, else the input's)",         \
                                                 0, G_MAXINT, 0, GST_DELCORE_STATIC))
#define INSTALL_WISH(name, nick, blurb)                                                            \
    gst_delcore_setting_install_unset(                                                             \
        klass, SETTING(name),                                                                      \
        g_param_spec_enum(#name, nick, blurb "; until it is set, downstream may choose",           \
                          name##_get_type(), 0, GST_DELCORE_STATIC))
    INSTALL_SIDE(width, "Width");
    INSTALL_SIDE(height, "Height");
    INSTALL_WISH(type, "Type", "The type of the values");
    INSTALL_WISH(layout, "Layout", "The order of the values");
    INSTALL_WISH(channels, "Channels", "The channels, in their order");
#undef INSTALL_SIDE
#undef INSTALL_WISH
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreTensor, mean),
        gst_delcore_param_spec_numbers("mean", "Mean",
                                       "Subtracted from pixels of 0 to 255: a number for each "
                                       "channel, or one for all. Empty means <0>"));
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreTensor, scale),
        gst_delcore_param_spec_numbers("scale", "Scale",
                                       "Multiplies what the mean leaves: a number for each "
                                       "channel, or one for all. Empty means <1>"));
    gst_delcore_setting_install(klass, SETTING(method),
                                g_param_spec_enum("method", "Method", "The scaling filter",
                                                  gst_delcore_method_get_type(),
                                                  DELCORE_METHOD_BILINEAR, GST_DELCORE_LIVE));
    gst_delcore_setting_install(
        klass, SETTING(fit),
        g_param_spec_enum("fit", "Fit", "What becomes of a picture of another aspect",
                          fit_get_type(), DELCORE_FIT_LETTERBOX, GST_DELCORE_LIVE));
    gst_delcore_setting_install(
        klass, SETTING(pad_color),
        g_param_spec_uint("pad-color", "Pad colour",
                          "The letterbox's colour before mean and scale, as 0xRRGGBB", 0,
                          G_MAXUINT32, 0, GST_DELCORE_LIVE));
    gst_delcore_setting_install(
        klass, G_STRUCT_OFFSET(GstDelcoreTensor, roi_type),
        g_param_spec_string("roi-type", "Region type",
                            "Make a tensor of each region of this type (* = any), and not of the "
                            "whole picture",
                            NULL, GST_DELCORE_LIVE));
}

static void gst_delcore_tensor_class_init(GstDelcoreTensorClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS(klass);

    gst_delcore_transform_class_describe(
        klass, "DELcore tensor converter", "Filter/Converter/Tensor/Hardware",
        "Scales, converts and normalises video or its regions for a neural network, in one pass",
        gst_delcore_describe_any_video(), GST_DELCORE_TENSOR_CAPS);
    object_class->set_property = set_property;
    object_class->finalize = finalize;
    install_properties(object_class);
    base_class->stop = stop;
    base_class->set_caps = set_caps;
    base_class->propose_allocation = propose_allocation;
    base_class->decide_allocation = decide_allocation;
    base_class->generate_output = generate_output;
    base_class->transform_meta = transform_meta;
    base_class->transform = transform;
    klass->reads_crop_meta = TRUE;
    klass->transform_plain_caps = transform_caps;
    klass->fixate_plain_caps = fixate_caps;
    klass->update = update;
    klass->create_op = create_op;
}

static void gst_delcore_tensor_init(GstDelcoreTensor *self)
{
    delcore_tensor_settings_init(&self->settings, 0, 0);
    self->regions.metas = g_ptr_array_new();
}
