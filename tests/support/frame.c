#include "tests/support/frame.h"

#include <math.h>
#include <string.h>

guint8 test_count_formats(DelcoreFormatUse use)
{
    guint8 count = 0;

    while (delcore_format_suits(count, use))
        count++;
    g_assert_cmpint(count, >, DELCORE_FORMAT_M420);
    return count;
}

static gboolean is_m420(const TestFrame *frame)
{
    return frame->info.format == DELCORE_FORMAT_M420;
}

gboolean test_format_is_known(DelcoreFormat format)
{
    return format == DELCORE_FORMAT_M420 ||
           gst_video_format_from_string(delcore_format_get_name(format)) !=
               GST_VIDEO_FORMAT_UNKNOWN;
}

static void measure(TestFrame *frame, GstVideoInfo *layout)
{
    const DelcoreVideoInfo *info = &frame->info;
    const char *name = is_m420(frame) ? "NV12" : delcore_format_get_name(info->format);

    gst_video_info_init(layout);
    gst_video_info_set_format(layout, gst_video_format_from_string(name), info->width,
                              info->height);
    frame->format = layout->finfo;
    frame->n_planes = GST_VIDEO_INFO_N_PLANES(layout);
    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(layout); c++) {
        const guint plane = GST_VIDEO_INFO_COMP_PLANE(layout, c);

        frame->row_bytes[plane] =
            MAX(frame->row_bytes[plane],
                GST_VIDEO_INFO_COMP_WIDTH(layout, c) * GST_VIDEO_INFO_COMP_PSTRIDE(layout, c));
        frame->rows[plane] = GST_VIDEO_INFO_COMP_HEIGHT(layout, c);
    }
    if (info->format == DELCORE_FORMAT_V210)
        frame->row_bytes[0] = (info->width + 5) / 6 * 16;
    if (is_m420(frame)) {
        frame->n_planes = 1;
        frame->row_bytes[0] = frame->row_bytes[1];
        frame->rows[0] = 3 * frame->rows[1];
        layout->size = (gsize)layout->stride[0] * frame->rows[0];
    }
}

TestFrame *test_frame_new(const DelcoreVideoInfo *info, DelcoreDevice *device, GRand *padding)
{
    TestFrame *frame = g_new0(TestFrame, 1);
    DelcorePlane *planes = frame->planes;
    const gint unit = device ? 4 : 1;
    g_autoptr(GError) error = NULL;
    GstVideoInfo layout;

    frame->info = *info;
    measure(frame, &layout);
    frame->size = padding ? 0 : layout.size;
    for (guint i = 0; i < frame->n_planes; i++) {
        planes[i].stride = layout.stride[i];
        planes[i].offset = layout.offset[i];
        if (padding) {
            planes[i].stride += unit * g_rand_int_range(padding, 0, 20);
            planes[i].offset = frame->size + (gsize)unit * g_rand_int_range(padding, 0, 20);
            frame->size = planes[i].offset + (gsize)planes[i].stride * frame->rows[i];
        }
    }
    if (device) {
        frame->frame.buffer =
            delcore_buffer_new(device, DELCORE_MEMORY_SYSTEM, 0, frame->size, &error);
        g_assert_no_error(error);
    }
    frame->bytes = device ? delcore_buffer_map(frame->frame.buffer, NULL) : g_malloc(frame->size);
    memset(frame->bytes, TEST_POISON, frame->size);
    for (guint i = 0; i < frame->n_planes; i++) {
        planes[i].data = frame->bytes + planes[i].offset;
        planes[i].size = frame->size - planes[i].offset;
    }
    memcpy(frame->frame.planes, planes, sizeof frame->frame.planes);
    frame->second_frame = (DelcoreFrame){frame->frame.buffer, {planes[DELCORE_MAX_PLANES]}};
    return frame;
}

void test_frame_free(TestFrame *frame)
{
    if (frame->frame.buffer)
        delcore_buffer_unref(frame->frame.buffer);
    else
        g_free(frame->bytes);
    g_free(frame);
}

TestFrame *test_frame_copy(const TestFrame *frame)
{
    TestFrame *copy = test_frame_new(&frame->info, NULL, NULL);

    g_assert_cmpuint(copy->size, ==, frame->size);
    memcpy(copy->bytes, frame->bytes, frame->size);
    return copy;
}

static guint8 *row_of(const TestFrame *frame, guint plane, gint y)
{
    return frame->planes[plane].data + (gsize)y * frame->planes[plane].stride;
}

GstBuffer *test_frame_to_buffer(const TestFrame *frame)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, frame->size, NULL);

    gst_buffer_fill(buffer, 0, frame->bytes, frame->size);
    return buffer;
}

TestFrame *test_frame_from_buffer(const DelcoreVideoInfo *info, GstBuffer *buffer)
{
    TestFrame *frame = test_frame_new(info, NULL, NULL);
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    GstMapInfo map;

    g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
    g_assert_true(meta || map.size == frame->size);
    for (guint i = 0; i < frame->n_planes; i++) {
        const DelcorePlane *plane = &frame->planes[i];

        for (gint y = 0; y < frame->rows[i]; y++)
            memcpy(row_of(frame, i, y),
                   map.data + (meta ? meta->offset[i] : plane->offset) +
                       (gsize)y * (meta ? meta->stride[i] : plane->stride),
                   GST_ROUND_UP_4(frame->row_bytes[i]));
    }
    gst_buffer_unmap(buffer, &map);
    return frame;
}

gint test_frame_count_components(const TestFrame *frame)
{
    return (gint)frame->format->n_components;
}

gint test_frame_get_width(const TestFrame *frame, gint component)
{
    return GST_VIDEO_FORMAT_INFO_SCALE_WIDTH(frame->format, component, frame->info.width);
}

gint test_frame_get_height(const TestFrame *frame, gint component)
{
    return GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT(frame->format, component, frame->info.height);
}

/* Where a sample lies: some bits of a word of @size bytes. */
typedef struct {
    guint8 *word;
    guint size, shift;
} Field;

static Field find_field(const TestFrame *frame, gint c, gint x, gint y)
{
    const GstVideoFormatInfo *format = frame->format;
    const gint plane = (gint)format->plane[c];
    const gint row = !is_m420(frame) ? y : c == 0 ? y / 2 * 3 + y % 2 : 3 * y + 2;
    guint8 *start = row_of(frame, is_m420(frame) ? 0 : plane, row);
    /* GStreamer's table does not describe these two, whose samples go Y U Y V and U Y V Y. */
    const gint in_y210 = c == 0 ? 2 * x : 4 * x + 2 * c - 1;
    const gint in_v210 = c == 0 ? 2 * x + 1 : 4 * x + 2 * c - 2;
    /* And it has P010's V at byte 1. */
    const guint offset =
        format->depth[c] > 8 ? GST_ROUND_UP_2(format->poffset[c]) : format->poffset[c];

    /* Its table has VYUY's chroma the wrong way round; its own routines do not. */
    if (frame->info.format == DELCORE_FORMAT_VYUY && c > 0)
        return (Field){start + 4 * x + (c == 1 ? 2 : 0), 1, 0};
    if (frame->info.format == DELCORE_FORMAT_Y210)
        return (Field){start + 2 * in_y210, 2, 6};
    if (frame->info.format == DELCORE_FORMAT_V210)
        return (Field){start + in_v210 / 3 * 4, 4, in_v210 % 3 * 10};
    return (Field){start + offset + (gsize)x * format->pixel_stride[c],
                   format->depth[c] == 8 ? 1 : 2, format->shift[c]};
}

static guint32 read_word(const TestFrame *frame, Field field)
{
    if (frame->info.format == DELCORE_FORMAT_GRAY16_BE)
        return GST_READ_UINT16_BE(field.word);
    return field.size == 1   ? *field.word
           : field.size == 2 ? GST_READ_UINT16_LE(field.word)
                             : GST_READ_UINT32_LE(field.word);
}

gint test_frame_get(const TestFrame *frame, gint component, gint x, gint y)
{
    const Field field =
        find_field(frame, component, CLAMP(x, 0, test_frame_get_width(frame, component) - 1),
                   CLAMP(y, 0, test_frame_get_height(frame, component) - 1));

    return (gint)(read_word(frame, field) >> field.shift) &
           ((1 << frame->format->depth[component]) - 1);
}

void test_frame_set(TestFrame *frame, gint component, gint x, gint y, gint value)
{
    const Field field = find_field(frame, component, x, y);
    const guint32 mask = ((1u << frame->format->depth[component]) - 1) << field.shift;
    const guint32 word = (read_word(frame, field) & ~mask) | ((guint32)value << field.shift & mask);

    for (guint k = 0; k < field.size; k++)
        field.word[k ^ (frame->info.format == DELCORE_FORMAT_GRAY16_BE)] = (guint8)(word >> 8 * k);
}

void test_frame_fill_with_noise(TestFrame *frame, guint32 seed)
{
    guint32 state = seed * 2654435761u + 1;

    for (guint i = 0; i < frame->n_planes; i++) {
        for (gint y = 0; y < frame->rows[i]; y++) {
            guint8 *row = row_of(frame, i, y);

            for (gint x = 0; x < frame->row_bytes[i]; x++) {
                state = state * 1664525 + 1013904223;
                row[x] = state >> 24;
            }
        }
    }
}

void test_frame_fill_with_scene(TestFrame *frame, guint32 seed)
{
    for (gint c = 0; c < test_frame_count_components(frame); c++) {
        const gint width = test_frame_get_width(frame, c), height = test_frame_get_height(frame, c);
        const gdouble swing = GST_VIDEO_FORMAT_INFO_IS_YUV(frame->format) && c % 3 ? 0.3 : 1;

        for (gint y = 0; y < height; y++) {
            for (gint x = 0; x < width; x++) {
                const gdouble u = (x + 0.5) / width, v = (y + 0.5) / height;
                const gdouble shade = 60 * sin(9 * u + 2 * c + seed) * cos(7 * v + c) +
                                      (u > 0.3 && v > 0.6 ? 30 : -10);

                test_frame_set(frame, c, x, y,
                               (gint)ldexp(128 + swing * shade, (gint)frame->format->depth[c] - 8));
            }
        }
    }
}

TestFrame *test_frame_new_noise(DelcoreVideoInfo info)
{
    TestFrame *frame = test_frame_new(&info, NULL, NULL);

    test_frame_fill_with_noise(frame, 1);
    return frame;
}

TestFrame *test_frame_new_scene(DelcoreVideoInfo info)
{
    TestFrame *frame = test_frame_new(&info, NULL, NULL);

    test_frame_fill_with_scene(frame, 1);
    return frame;
}

static gdouble compare(const TestFrame *a, const TestFrame *b, gint *largest)
{
    gdouble squares = 0, count = 0;

    g_assert_cmpint(a->info.width, ==, b->info.width);
    g_assert_cmpint(a->info.height, ==, b->info.height);
    *largest = 0;
    for (gint c = 0; c < test_frame_count_components(a); c++) {
        for (gint y = 0; y < test_frame_get_height(a, c); y++) {
            for (gint x = 0; x < test_frame_get_width(a, c); x++) {
                const gint difference = test_frame_get(a, c, x, y) - test_frame_get(b, c, x, y);

                *largest = MAX(*largest, ABS(difference));
                squares += difference * difference;
                count++;
            }
        }
    }
    return squares / count;
}

gint test_frame_max_difference(const TestFrame *a, const TestFrame *b)
{
    gint largest;

    compare(a, b, &largest);
    return largest;
}

gdouble test_frame_psnr(const TestFrame *a, const TestFrame *b)
{
    gint largest;

    return 10 * log10(255.0 * 255 / fmax(compare(a, b, &largest), 1e-10));
}

void test_frame_assert_identical(const TestFrame *expected, const TestFrame *actual,
                                 const char *context)
{
    g_autofree guint8 *wanted = g_malloc(actual->size);

    memset(wanted, TEST_POISON, actual->size);
    for (guint i = 0; i < actual->n_planes; i++) {
        for (gint y = 0; y < actual->rows[i]; y++) {
            guint8 *row = wanted + (row_of(actual, i, y) - actual->bytes);

            memset(row, 0, GST_ROUND_UP_4(actual->row_bytes[i]));
            memcpy(row, row_of(expected, i, y), actual->row_bytes[i]);
        }
    }
    if (memcmp(wanted, actual->bytes, actual->size) == 0)
        return;

    gsize at = 0;
    guint plane = 0;

    while (wanted[at] == actual->bytes[at])
        at++;
    while (plane + 1 < actual->n_planes && actual->planes[plane + 1].offset <= at)
        plane++;

    const DelcorePlane *place = &actual->planes[plane];
    const gint in_plane = (gint)at - (gint)place->offset;

    g_error("%s: byte %d of row %d in plane %u is %u, not %u", context, in_plane % place->stride,
            in_plane / place->stride, plane, actual->bytes[at], wanted[at]);
}
