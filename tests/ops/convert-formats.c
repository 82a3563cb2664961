/* What is particular to deep formats, to a fourth plane, and to levels. */
#include "tests/ops/conversion.h"

#include <math.h>

#define FOR_EACH_SAMPLE(frame, c, x, y)                                                            \
    for (gint c = 0; (c) < test_frame_count_components(frame); (c)++)                              \
        for (gint y = 0; (y) < test_frame_get_height(frame, c); (y)++)                             \
            for (gint x = 0; (x) < test_frame_get_width(frame, c); (x)++)

/* GStreamer's own routine reads what the library writes. It gives A, Y, U and V for each pixel. */
static void test_gstreamer_unpacks_the_same_values(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (DelcoreFormat format = TEST_N_FORMATS; format < TEST_N_ALL_FORMATS; format++) {
        if (!test_format_is_known(format))
            continue;

        const Conversion conversion =
            conversion_of(test_video(DELCORE_FORMAT_Y444_12LE, 100, 1), test_video(format, 100, 1));
        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);
        const GstVideoFormatInfo *info = output->format;
        gpointer data[GST_VIDEO_MAX_PLANES];
        gint strides[GST_VIDEO_MAX_PLANES] = {0};
        union {
            guint8 bytes[100][4];
            guint16 words[100][4];
        } pixels;

        for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
            data[i] = output->planes[i].data;
        info->unpack_func(info, GST_VIDEO_PACK_FLAG_NONE, &pixels, data, strides, 0, 0, 100);
        FOR_EACH_SAMPLE(output, c, x, y)
        {
            const gint at = x << info->w_sub[c], k = (c + 1) % 4;
            const gint value = info->depth[c] == 8 ? pixels.bytes[at][k]
                                                   : pixels.words[at][k] >> (16 - info->depth[c]);

            if (value != test_frame_get(output, c, x, y))
                g_error("%s: component %d at %d is %d, not %d", info->name, c, x,
                        test_frame_get(output, c, x, y), value);
        }
    }
}

static void test_layouts_are_gstreamers(void)
{
    for (DelcoreFormat format = TEST_N_FORMATS; format < TEST_N_ALL_FORMATS; format++) {
        if (!test_format_is_known(format))
            continue;

        g_autoptr(TestFrame) expected = test_frame_new_noise(test_video(format, 104, 10));
        const gboolean has_four = expected->n_planes == 4;
        DelcoreFrame frames[DELCORE_MAX_PICTURE_FRAMES];

        g_assert_cmpuint(delcore_format_get_depth(format), ==, expected->format->depth[0]);
        g_assert_cmpuint(delcore_format_count_frames(format), ==, 1 + has_four);
        g_assert_cmpuint(delcore_video_info_lay_out(&expected->info, NULL, frames), ==,
                         has_four ? 0 : expected->size);
        g_assert_cmpuint(
            delcore_video_info_lay_out_frames(&expected->info, expected->bytes, frames, 2), ==,
            expected->size);
        for (guint i = 0; i < expected->n_planes; i++) {
            const DelcorePlane *plane =
                &frames[i / DELCORE_MAX_PLANES].planes[i % DELCORE_MAX_PLANES];

            g_assert_true(plane->data == expected->planes[i].data);
            g_assert_cmpuint(plane->offset, ==, expected->planes[i].offset);
            g_assert_cmpint(plane->stride, ==, expected->planes[i].stride);
        }
    }
}

/* Between any two formats with the same grids, if the second is no shallower. */
static void test_repacking_is_exact(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    const gint n = TEST_N_ALL_FORMATS;
    guint count = 0;

    for (gint pair = 0; pair < n * n; pair++) {
        if (MAX(pair / n, pair % n) < TEST_N_FORMATS || !test_format_is_known(pair / n) ||
            !test_format_is_known(pair % n))
            continue;

        Conversion conversion =
            conversion_of(test_video(pair / n, 77, 5), test_video(pair % n, 77, 5));

        conversion.input.range = conversion.output.range = DELCORE_RANGE_LIMITED;

        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) output = convert(stream, &conversion, input);
        const GstVideoFormatInfo *from = input->format, *to = output->format;

        if (from->w_sub[1] != to->w_sub[1] || from->h_sub[1] != to->h_sub[1] ||
            from->depth[0] < 8 || from->depth[0] > to->depth[0] ||
            from->n_components < to->n_components ||
            GST_VIDEO_FORMAT_INFO_IS_RGB(from) != GST_VIDEO_FORMAT_INFO_IS_RGB(to))
            continue;
        FOR_EACH_SAMPLE(output, c, x, y)
        g_assert_cmpint(test_frame_get(output, c, x, y), ==,
                        test_frame_get(input, c, x, y) << (to->depth[c] - from->depth[c]));
        count++;
    }
    g_assert_cmpuint(count, >, 50);
}

static void test_full_range_keeps_its_ends(void)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    const Conversion there = conversion_of(test_video(DELCORE_FORMAT_GRAY8, 256, 1),
                                           test_video(DELCORE_FORMAT_GRAY16_BE, 256, 1));
    const Conversion back = conversion_of(there.output, there.input);
    g_autoptr(TestFrame) ramp = noise(&there.input);

    FOR_EACH_SAMPLE(ramp, c, x, y)
    test_frame_set(ramp, c, x, y, x);

    g_autoptr(TestFrame) deep = convert(stream, &there, ramp);
    g_autoptr(TestFrame) again = convert(stream, &back, deep);

    FOR_EACH_SAMPLE(deep, c, x, y)
    g_assert_cmpint(test_frame_get(deep, c, x, y), ==, 257 * x);
    g_assert_cmpint(test_frame_max_difference(ramp, again), ==, 0);
}

static void test_levels(void)
{
    static const struct {
        DelcoreFormat from, to;
        guint32 black, white;
        gdouble new_black, new_white;
    } cases[] = {
        {DELCORE_FORMAT_GRAY16_LE, DELCORE_FORMAT_GRAY8, 7000, 7400, 0, 255},
        {DELCORE_FORMAT_GRAY16_BE, DELCORE_FORMAT_NV12, 0, 16383, 16, 235},
        {DELCORE_FORMAT_GRAY16_LE, DELCORE_FORMAT_BGRX, 30000, 30001, 0, 255},
        {DELCORE_FORMAT_GRAY16_LE, DELCORE_FORMAT_P010_10LE, 100, 65535, 64, 940},
        {DELCORE_FORMAT_GRAY16_LE, DELCORE_FORMAT_GRAY16_LE, 0, 4095, 0, 65535},
        {DELCORE_FORMAT_I420_10LE, DELCORE_FORMAT_I420_10LE, 200, 503, 64, 940},
        {DELCORE_FORMAT_GRAY8, DELCORE_FORMAT_GRAY8, 20, 90, 0, 255},
        {DELCORE_FORMAT_GBRA, DELCORE_FORMAT_ARGB, 50, 200, 0, 255},
    };
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const gint black = (gint)cases[i].black, span = (gint)cases[i].white - black;
        Conversion conversion =
            conversion_of(test_video(cases[i].from, 150, 8), test_video(cases[i].to, 150, 8));
        g_autoptr(TestFrame) input = noise(&conversion.input);

        /* Most of the samples lie between the levels. */
        for (gint x = 0; x < 150 * 6; x++)
            test_frame_set(input, 0, x % 150, x / 150,
                           black + test_frame_get(input, 0, x % 150, x / 150) % (span + 1));
        conversion.extras.black = cases[i].black;
        conversion.extras.white = cases[i].white;

        g_autoptr(TestFrame) output = convert(stream, &conversion, input);
        const gboolean is_grey = GST_VIDEO_FORMAT_INFO_IS_GRAY(input->format);

        FOR_EACH_SAMPLE(output, c, x, y)
        {
            const gint value = test_frame_get(input, is_grey ? 0 : c, x, y);
            const gdouble part = CLAMP(value - black, 0, span) / (gdouble)span;
            const gint actual = test_frame_get(output, c, x, y);

            if (c == 3 || (c > 0 && GST_VIDEO_FORMAT_INFO_IS_YUV(output->format)))
                g_assert_cmpint(actual, ==, is_grey ? 1 << (output->format->depth[c] - 1) : value);
            else
                g_assert_cmpfloat_with_epsilon(
                    actual, cases[i].new_black + part * (cases[i].new_white - cases[i].new_black),
                    output->format->depth[c] == 16 && part < 1 ? 2 : 0.6);
        }
    }
}

/* Blue in BT.601, half transparent, around a picture that must be as it is without a border. */
static void test_borders_and_alpha(void)
{
    static const gdouble yuv[] = {40.966, 240, 109.786, 128}, rgb[] = {0, 0, 255, 128};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (gint i = 0; i < 2 * TEST_N_ALL_FORMATS; i++) {
        if (!test_format_is_known(i / 2) || i / 2 == DELCORE_FORMAT_RGB16)
            continue;

        Conversion plain = conversion_of(
            test_video(i % 2 ? DELCORE_FORMAT_P010_10LE : DELCORE_FORMAT_NV12, 40, 12),
            test_video(i / 2, 40, 12));

        plain.extras.alpha = 77;

        Conversion framed = plain;

        framed.output.width = 70;
        framed.output.height = 30;
        framed.settings.picture = (DelcoreRect){10, 12, 40, 12};
        framed.settings.border_color = 0x800000FF;

        g_autoptr(TestFrame) input = noise(&plain.input);
        g_autoptr(TestFrame) picture = convert(stream, &plain, input);
        g_autoptr(TestFrame) output = convert(stream, &framed, input);
        const GstVideoFormatInfo *format = output->format;

        FOR_EACH_SAMPLE(output, c, x, y)
        {
            const gint u = x - (10 >> format->w_sub[c]), v = y - (12 >> format->h_sub[c]);
            const gdouble border =
                GST_VIDEO_FORMAT_INFO_IS_GRAY(format)
                    ? 0.114 * ((1 << format->depth[c]) - 1)
                    : ldexp((GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? rgb : yuv)[c],
                            (gint)format->depth[c] - 8);

            if (MIN(u, v) < 0 || u >= test_frame_get_width(picture, c) ||
                v >= test_frame_get_height(picture, c))
                g_assert_cmpfloat_with_epsilon(test_frame_get(output, c, x, y), border, 0.7);
            else
                g_assert_cmpint(test_frame_get(output, c, x, y), ==,
                                c == 3 ? 77 : test_frame_get(picture, c, u, v));
        }
    }
}

static void test_a_missing_frame_and_a_filter_are_refused(void)
{
    const Conversion conversion = conversion_of(test_video(DELCORE_FORMAT_NV12, 16, 16),
                                                test_video(DELCORE_FORMAT_A420, 16, 16));
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = make_op(&conversion);
    g_autoptr(TestFrame) input = noise(&conversion.input);
    g_autoptr(TestFrame) output = noise(&conversion.output);
    g_autoptr(GError) error = NULL;

    g_assert_false(delcore_stream_run(stream, op, &input->frame, 1, &output->frame, &error));
    test_assert_invalid(error, "2 output frames");
    g_clear_error(&error);
    g_assert_null(delcore_op_new_denoise(&conversion.output, NULL, &error));
    test_assert_invalid(error, "A420, which this operation does not take");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/formats/gstreamer-unpacks-the-same-values",
                    test_gstreamer_unpacks_the_same_values);
    g_test_add_func("/formats/layouts-are-gstreamers", test_layouts_are_gstreamers);
    g_test_add_func("/formats/repacking-is-exact", test_repacking_is_exact);
    g_test_add_func("/formats/full-range-keeps-its-ends", test_full_range_keeps_its_ends);
    g_test_add_func("/formats/levels", test_levels);
    g_test_add_func("/formats/borders-and-alpha", test_borders_and_alpha);
    g_test_add_func("/formats/a-missing-frame-and-a-filter-are-refused",
                    test_a_missing_frame_and_a_filter_are_refused);
    return g_test_run();
}
