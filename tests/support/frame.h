/* Pictures for tests. Samples are found through GStreamer's format tables, not the library's. */
#pragma once

#include <delcore/delcore.h>
#include <gst/video/video.h>

#define TEST_POISON 0xA5
/* The formats that filters take, which come first, and all of them. */
#define TEST_N_FORMATS test_count_formats(DELCORE_USE_FILTER)
#define TEST_N_ALL_FORMATS test_count_formats(DELCORE_USE_CONVERT)

typedef struct {
    DelcoreVideoInfo info;
    DelcoreFrame frame;        /* its planes have data even when it is in a buffer */
    DelcoreFrame second_frame; /* for a fourth plane */
    DelcorePlane planes[GST_VIDEO_MAX_PLANES]; /* of both */
    const GstVideoFormatInfo *format;          /* NV12's for M420 */
    guint n_planes;
    gint row_bytes[GST_VIDEO_MAX_PLANES], rows[GST_VIDEO_MAX_PLANES];
    guint8 *bytes;
    gsize size;
} TestFrame;

guint8 test_count_formats(DelcoreFormatUse use);

static inline DelcoreVideoInfo test_video(DelcoreFormat format, gint32 width, gint32 height)
{
    return (DelcoreVideoInfo){.format = format, .width = width, .height = height};
}

/* An older GStreamer lacks some, and there can be no TestFrame of those. */
gboolean test_format_is_known(DelcoreFormat format);

/* Poisoned, on @device or in plain memory. With @padding it has random strides and offsets,
 * aligned only on a device; without, it has GStreamer's default layout. */
TestFrame *test_frame_new(const DelcoreVideoInfo *info, DelcoreDevice *device, GRand *padding);
void test_frame_free(TestFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestFrame, test_frame_free)

/* Of a frame in the default layout. */
TestFrame *test_frame_copy(const TestFrame *frame);

/* The default layout as a buffer, and back. The second honours a video meta. */
GstBuffer *test_frame_to_buffer(const TestFrame *frame);
TestFrame *test_frame_from_buffer(const DelcoreVideoInfo *info, GstBuffer *buffer);

/* Components are Y, U, V, A or R, G, B, A. Values have their own depth, as RGB16's 5 or 6 bits. */
gint test_frame_count_components(const TestFrame *frame);
gint test_frame_get_width(const TestFrame *frame, gint component);
gint test_frame_get_height(const TestFrame *frame, gint component);
/* Beyond an edge, the sample at that edge. */
gint test_frame_get(const TestFrame *frame, gint component, gint x, gint y);
void test_frame_set(TestFrame *frame, gint component, gint x, gint y, gint value);

void test_frame_fill_with_noise(TestFrame *frame, guint32 seed);
/* Smooth shading with a few sharp edges, different in each component. */
void test_frame_fill_with_scene(TestFrame *frame, guint32 seed);

/* Plain frames in the default layout, filled with seed 1. */
TestFrame *test_frame_new_noise(DelcoreVideoInfo info);
TestFrame *test_frame_new_scene(DelcoreVideoInfo info);

/* The largest difference between samples, and their peak signal-to-noise ratio in dB. */
gint test_frame_max_difference(const TestFrame *a, const TestFrame *b);
gdouble test_frame_psnr(const TestFrame *a, const TestFrame *b);

/* Every byte of every row is the same, @actual's rows end in zeroes up to a multiple of 4 bytes,
 * and the rest of it is still poison. */
void test_frame_assert_identical(const TestFrame *expected, const TestFrame *actual,
                                 const char *context);
