#include "tests/faults/source.h"

#include <gst/base/gstbasesrc.h>
#include <string.h>

#define TAPE_PERIOD 4093
#define TAPE_SIZE (TAPE_PERIOD + 4 * DELCORE_MAX_SIZE)
#define BLOCK_LEVEL 235

typedef GstBaseSrcClass ScriptedSrcClass;
typedef struct {
    GstBaseSrc parent;
    Trait medium;
    Script script;

    guint next;
    const Shape *shape; /* the negotiated one */
    GstVideoInfo layout;
    GPtrArray *kept;
} ScriptedSrc;

GType scripted_src_get_type(void);
G_DEFINE_TYPE(ScriptedSrc, scripted_src, GST_TYPE_BASE_SRC)

#define SELF(object) ((ScriptedSrc *)(object))

static guint8 loud_tape[TAPE_SIZE], quiet_tape[TAPE_SIZE];

gboolean layout_from_caps(GstVideoInfo *layout, const GstCaps *caps)
{
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    const char *name = gst_structure_get_string(structure, "format");
    const gboolean is_raw = gst_structure_has_name(structure, "video/x-raw");
    const gboolean is_deep_mosaic =
        gst_structure_has_name(structure, "video/x-bayer") && strlen(name) > strlen("rggb");
    const char *format = is_raw ? name : is_deep_mosaic ? "GRAY16_LE" : "GRAY8";
    gint width, height;

    gst_video_info_init(layout);
    if (!gst_structure_get_int(structure, "width", &width) ||
        !gst_structure_get_int(structure, "height", &height) ||
        !gst_video_info_set_format(layout, gst_video_format_from_string(format), width, height))
        return FALSE;
    if (is_deep_mosaic) {
        layout->stride[0] = 2 * GST_ROUND_UP_4(width);
        layout->size = (gsize)layout->stride[0] * height;
    }
    return TRUE;
}

void layout_measure_plane(const GstVideoInfo *layout, guint plane, gint *row_bytes, gint *rows)
{
    *row_bytes = *rows = 0;
    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(layout); c++) {
        if (GST_VIDEO_INFO_COMP_PLANE(layout, c) != plane)
            continue;
        *row_bytes = MAX(*row_bytes, GST_VIDEO_INFO_COMP_WIDTH(layout, c) *
                                         GST_VIDEO_INFO_COMP_PSTRIDE(layout, c));
        *rows = GST_VIDEO_INFO_COMP_HEIGHT(layout, c);
    }
}

DelcoreRect source_locate_block(const GstVideoInfo *layout, guint number)
{
    const gint bytes = layout->width * GST_VIDEO_INFO_COMP_PSTRIDE(layout, 0);

    return (DelcoreRect){bytes * (gint)(1 + number % 5) / 8, layout->height / 6, bytes / 4,
                         layout->height / 3};
}

/* A still texture, faint noise and a moving block: work for spatial and temporal filters alike. */
void source_paint(GstBuffer *buffer, const GstVideoInfo *layout, guint number)
{
    const DelcoreRect block = source_locate_block(layout, number);
    GstMapInfo map;

    g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_WRITE));
    g_assert_cmpuint(map.size, ==, layout->size);
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(layout); plane++) {
        gint row_bytes, rows;

        layout_measure_plane(layout, plane, &row_bytes, &rows);
        for (gint y = 0; y < rows; y++) {
            guint8 *row = map.data + layout->offset[plane] + (gsize)y * layout->stride[plane];
            const guint start = 131 * y + 977 * plane;

            memcpy(row,
                   y % 4 == 1 ? loud_tape + start % TAPE_PERIOD
                              : quiet_tape + (start + 61 * number) % TAPE_PERIOD,
                   row_bytes);
            if (plane == 0 && y >= block.y && y < block.y + block.height)
                memset(row + block.x, BLOCK_LEVEL - (y % 2 ? 0 : 5 * (gint)(number % 5)),
                       block.width);
        }
    }
    gst_buffer_unmap(buffer, &map);
}

static guint get_content_number(const ScriptedSrc *self)
{
    const Script *script = &self->script;
    const guint number = script->skip + self->next;

    return script->n_shapes > 1 ? number % (script->n_shapes * script->frames_per_shape) : number;
}

static const Shape *get_shape(const ScriptedSrc *self)
{
    const Script *script = &self->script;

    return &script->shapes[get_content_number(self) / script->frames_per_shape % script->n_shapes];
}

static GstCaps *describe(const ScriptedSrc *self, const Shape *shape, GstVideoInfo *layout)
{
    static const char *const mosaics[] = {"bggr", "gbrg16le", "grbg", "rggb16be"};
    const gint turn = (gint)(shape - self->script.shapes);
    g_autoptr(GString) text = g_string_new(NULL);

    if (self->medium == AUDIO) {
        const gint n_samples = CLAMP(shape->width * shape->height / 8, 41, 4000) + turn;
        const gint channels = 2 - turn % 2;

        g_string_printf(text, "audio/x-raw,format=%s,layout=interleaved,channels=%d,rate=%d",
                        G_BYTE_ORDER == G_BIG_ENDIAN ? "S16BE" : "S16LE", channels, 25 * n_samples);
        gst_video_info_init(layout);
        gst_video_info_set_format(layout, GST_VIDEO_FORMAT_GRAY8, 2 * channels * n_samples, 1);
        layout->size = layout->width;
        return gst_caps_from_string(text->str);
    }
    g_string_printf(text, "%s,format=%s,width=%d,height=%d,framerate=25/1,pixel-aspect-ratio=1/1",
                    self->medium == BAYER ? "video/x-bayer" : "video/x-raw",
                    self->medium == BAYER ? mosaics[turn % 4] : shape->format, shape->width,
                    shape->height);
    if (shape->fields)
        g_string_append_printf(text, ",%s", shape->fields);

    GstCaps *caps = gst_caps_from_string(text->str);

    if (self->script.features)
        gst_caps_set_features(caps, 0, gst_caps_features_from_string(self->script.features));
    layout_from_caps(layout, caps);
    return caps;
}

static gboolean negotiate(GstBaseSrc *base)
{
    ScriptedSrc *self = SELF(base);
    g_autoptr(GstCaps) caps = describe(self, self->shape = get_shape(self), &self->layout);

    return gst_base_src_set_caps(base, caps);
}

static void go_to(ScriptedSrc *self, guint number)
{
    self->next = number;
    if (get_shape(self) != self->shape)
        gst_pad_mark_reconfigure(GST_BASE_SRC_PAD(self));
}

static GstFlowReturn create(GstBaseSrc *base, G_GNUC_UNUSED guint64 offset,
                            G_GNUC_UNUSED guint length, GstBuffer **result)
{
    ScriptedSrc *self = SELF(base);
    const Script *script = &self->script;
    GstBuffer *buffer = NULL;

    if (script->n_frames && self->next >= script->n_frames)
        return GST_FLOW_EOS;
    do {
        if (buffer)
            g_ptr_array_add(self->kept, g_steal_pointer(&buffer));

        const GstFlowReturn flow =
            GST_BASE_SRC_GET_CLASS(base)->alloc(base, 0, self->layout.size, &buffer);

        if (flow != GST_FLOW_OK)
            return flow;
    } while (self->kept->len < script->n_kept);

    source_paint(buffer, &self->layout, get_content_number(self));
    GST_BUFFER_PTS(buffer) = self->next * FRAME_DURATION;
    GST_BUFFER_DURATION(buffer) = FRAME_DURATION;
    *result = script->dress ? script->dress(buffer, &self->layout) : buffer;
    go_to(self, self->next + 1);
    return GST_FLOW_OK;
}

static gboolean is_seekable(G_GNUC_UNUSED GstBaseSrc *base)
{
    return TRUE;
}

static gboolean do_seek(GstBaseSrc *base, GstSegment *segment)
{
    segment->time = segment->start;
    go_to(SELF(base), segment->start / FRAME_DURATION);
    return TRUE;
}

static gboolean start(GstBaseSrc *base)
{
    SELF(base)->kept = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
    SELF(base)->shape = NULL;
    return TRUE;
}

static gboolean stop(GstBaseSrc *base)
{
    g_clear_pointer(&SELF(base)->kept, g_ptr_array_unref);
    return TRUE;
}

static void scripted_src_class_init(ScriptedSrcClass *klass)
{
    static GstStaticPadTemplate template =
        GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gsize i = 0; i < TAPE_SIZE; i++) {
        loud_tape[i] = (guint8)g_rand_int_range(rand, 0, 180);
        quiet_tape[i] = 100 + loud_tape[i] % 8;
    }
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Scripted source", "Source",
                                          "Frames for tests", "The gst-delcore authors");
    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &template);
    klass->negotiate = negotiate;
    klass->create = create;
    klass->is_seekable = is_seekable;
    klass->do_seek = do_seek;
    klass->start = start;
    klass->stop = stop;
}

static void scripted_src_init(ScriptedSrc *self)
{
    gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}

void source_register(void)
{
    gst_element_register(NULL, SOURCE_FACTORY, GST_RANK_NONE, scripted_src_get_type());
}

gboolean source_is_one(GstElement *element)
{
    return G_OBJECT_TYPE(element) == scripted_src_get_type();
}

void source_set_script(GstElement *source, Trait medium, const Script *script)
{
    static const Shape small = {"NV12", 96, 64, NULL};
    ScriptedSrc *self = SELF(source);

    self->medium = medium & ANY_MEDIUM;
    self->script = *script;
    self->script.shapes = script->shapes ? script->shapes : &small;
    self->script.n_shapes = MAX(script->n_shapes, 1);
    self->script.frames_per_shape = MAX(script->frames_per_shape, 1);
}
