/* Interlaced video through the elements that take it. GStreamer packs and unpacks the frames. */
#include "tests/support/element.h"

#define WIDTH 32
#define FIELD_FLAGS                                                                                \
    (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF)

/* As AYUV. */
static const guint8 colours[2][4] = {{255, 200, 90, 160}, {255, 60, 170, 100}};

static const char *const scalers[] = {"delcoreconvert", "delcoremultiscale"};

static GstVideoInfo describe(const char *format, gint height, const char *mode)
{
    g_autofree char *text =
        g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1,interlace-mode=%s",
                        format, WIDTH, height, mode);
    g_autoptr(GstCaps) caps = gst_caps_from_string(text);
    GstVideoInfo info;

    fail_unless(gst_video_info_from_caps(&info, caps));
    return info;
}

static GstBuffer *paint_fields(GstVideoInfo *info, GstBufferFlags flags)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, info->size, NULL);
    guint8 row[WIDTH][4];
    GstVideoFrame frame;

    gst_buffer_memset(buffer, 0, 0, info->size);
    fail_unless(gst_video_frame_map(&frame, info, buffer, GST_MAP_WRITE));
    for (gint y = 0; y < info->height; y++) {
        for (gint x = 0; x < WIDTH; x++)
            memcpy(row[x], colours[y % 2], sizeof row[x]);
        info->finfo->pack_func(info->finfo, GST_VIDEO_PACK_FLAG_INTERLACED, row, 0, frame.data,
                               frame.info.stride, info->chroma_site, y, WIDTH);
    }
    gst_video_frame_unmap(&frame);
    GST_BUFFER_FLAG_SET(buffer, flags);
    GST_BUFFER_PTS(buffer) = 0;
    GST_BUFFER_DURATION(buffer) = GST_SECOND / 25;
    return buffer;
}

/* Of those from @first to @end, the rows that do not end in the colour of their field. */
static gint count_wrong_rows(GstVideoInfo *info, GstBuffer *buffer, gint first, gint end)
{
    guint8 row[2 * WIDTH][4];
    GstVideoFrame frame;
    gint count = 0;

    fail_unless(gst_video_frame_map(&frame, info, buffer, GST_MAP_READ));
    for (gint y = first; y < end; y++) {
        info->finfo->unpack_func(info->finfo, GST_VIDEO_PACK_FLAG_INTERLACED, row, frame.data,
                                 frame.info.stride, 0, y, info->width);
        count += memcmp(row[info->width - 1], colours[y % 2], sizeof row[0]) != 0;
    }
    gst_video_frame_unmap(&frame);
    return count;
}

static GstHarness *new_harness(const char *element, gint backend, GstVideoInfo *input,
                               GstVideoInfo *output)
{
    g_autofree char *line = g_strdup_printf("%s backend=%s", element, test_backend_name(backend));
    g_autoptr(GstCaps) given = gst_video_info_to_caps(input);
    g_autofree char *from = gst_caps_to_string(given);
    g_autofree char *to =
        g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d", GST_VIDEO_INFO_NAME(output),
                        output->width, output->height);

    return test_harness_new(line, from, to);
}

static void assert_field(GstCaps *caps, const char *field, const char *value)
{
    ck_assert_str_eq(gst_structure_get_string(gst_caps_get_structure(caps, 0), field), value);
}

/* A height of 22 has the chroma row that only GStreamer's layout has. */
GST_START_TEST(fields_stay_apart_and_flags_are_kept)
{
    static const struct {
        const char *element, *from, *to;
        gint from_height, to_height;
    } cases[] = {
        {"delcoreconvert", "I420", "NV12", 32, 22},
        {"delcoreconvert", "UYVY", "I420", 22, 22},
        {"delcoreconvert", "NV12", "AYUV", 22, 22},
        {"delcoreconvert", "Y41B", "I420", 16, 40},
        {"delcoreconvert", "I420", "v308", 16, 22},
        {"delcoreconvert top=2", "NV12", "NV12", 24, 22},
        {"delcoremultiscale", "NV12", "I420", 32, 22},
        {"delcoremultiscale", "Y41B", "v308", 16, 22},
        {"delcorebalance output-memory=system gamma=1.0001", "I420", "I420", 22, 22},
        {"delcoreoverlay masks=<<0,0,8,8>>", "NV12", "NV12", 22, 22},
    };

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const char *mode = i % 2 ? "mixed" : "interleaved,field-order=bottom-field-first";
        const GstBufferFlags flags = i % 2 ? FIELD_FLAGS : 0;
        GstVideoInfo input = describe(cases[i / 2].from, cases[i / 2].from_height, mode);
        GstVideoInfo output = describe(cases[i / 2].to, cases[i / 2].to_height, mode);
        g_autoptr(GstHarness) harness = new_harness(cases[i / 2].element, __i__, &input, &output);
        g_autoptr(GstBuffer) result =
            gst_harness_push_and_pull(harness, paint_fields(&input, flags));
        g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

        fail_if(count_wrong_rows(&output, result, 0, output.height), "in case %zu", i);
        ck_assert_uint_eq(GST_BUFFER_FLAGS(result) & FIELD_FLAGS, flags);
        assert_field(caps, "interlace-mode", i % 2 ? "mixed" : "interleaved");
        if (i % 2 == 0)
            assert_field(caps, "field-order", "bottom-field-first");
    }
}
GST_END_TEST

GST_START_TEST(a_mixed_stream_is_followed_frame_by_frame)
{
    GstVideoInfo input = describe("NV12", 32, "mixed"), output = describe("NV12", 16, "mixed");
    GstVideoInfo progressive = describe("NV12", 32, "progressive");
    g_autoptr(GstHarness) mixed = new_harness(scalers[__i__ / 2], __i__ % 2, &input, &output);
    g_autoptr(GstHarness) plain = new_harness("delcoreconvert", __i__ % 2, &progressive, &output);
    g_autoptr(GstBuffer) whole = gst_harness_push_and_pull(plain, paint_fields(&input, 0));
    guint8 expected[WIDTH * 24];

    gst_buffer_extract(whole, 0, expected, sizeof expected);
    for (guint i = 0; i < 4; i++) {
        g_autoptr(GstBuffer) result =
            gst_harness_push_and_pull(mixed, paint_fields(&input, i % 2 ? FIELD_FLAGS : 0));

        ck_assert_int_eq(count_wrong_rows(&output, result, 0, 16), i % 2 ? 0 : 16);
        fail_unless(i % 2 || gst_buffer_memcmp(result, 0, expected, sizeof expected) == 0);
    }
}
GST_END_TEST

GST_START_TEST(a_crop_meta_keeps_the_fields)
{
    GstVideoInfo whole = describe("NV12", 32, "interleaved"),
                 shown = describe("NV12", 16, "interleaved");
    g_autoptr(GstHarness) harness =
        new_harness(__i__ ? "delcoreoverlay" : "delcoreconvert", 0, &shown, &shown);
    GstBuffer *buffer = paint_fields(&whole, 0);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);

    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_NV12, WIDTH, 32);
    crop->x = 0;
    crop->y = 6;
    crop->width = WIDTH;
    crop->height = 16;

    g_autoptr(GstBuffer) result = gst_harness_push_and_pull(harness, buffer);

    ck_assert_int_eq(count_wrong_rows(&shown, result, 0, 16), 0);
}
GST_END_TEST

GST_START_TEST(video_that_does_not_say_is_progressive)
{
    g_autoptr(GstHarness) harness =
        test_harness_new(scalers[__i__], "video/x-raw,format=GRAY8,width=8,height=8,framerate=1/1",
                         "video/x-raw,width=4,interlace-mode=interleaved;video/x-raw,width=4");
    g_autoptr(GstBuffer) result =
        gst_harness_push_and_pull(harness, gst_buffer_new_wrapped(g_malloc0(64), 64));
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

    fail_unless(result != NULL);
    assert_field(caps, "interlace-mode", "progressive");
}
GST_END_TEST

/* By BT.601, of the two colours. */
static const guint8 colours_in_rgb[2][3] = {{255, 203, 138}, {7, 58, 136}};

GST_START_TEST(a_tensor_shows_the_earlier_field)
{
    static const struct {
        const char *format, *mode;
        guint flags[2];
        gint fields[2]; /* that two frames in a row must show */
    } cases[] = {
        {"NV12", "interleaved,field-order=top-field-first", {0, 0}, {0, 0}},
        {"A420", "interleaved,field-order=bottom-field-first", {0, 0}, {1, 1}},
        {"UYVY", "mixed", {FIELD_FLAGS, GST_VIDEO_BUFFER_FLAG_INTERLACED}, {0, 1}},
        {"Y41B", "interleaved", {0, GST_VIDEO_BUFFER_FLAG_TFF}, {1, 0}},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GstVideoInfo input = describe(cases[i].format, 24, cases[i].mode);
        g_autoptr(GstCaps) caps = gst_video_info_to_caps(&input);
        g_autofree char *from = gst_caps_to_string(caps);
        g_autofree char *line = g_strdup_printf("delcoretensor backend=%s type=uint8 layout=nhwc",
                                                test_backend_name(__i__));
        g_autoptr(GstHarness) harness = test_harness_new(line, from, NULL);

        for (gint k = 0; k < 2; k++) {
            g_autoptr(GstBuffer) tensor =
                gst_harness_push_and_pull(harness, paint_fields(&input, cases[i].flags[k]));
            guint8 values[24 * WIDTH * 3];

            ck_assert_uint_eq(gst_buffer_extract(tensor, 0, values, sizeof values), sizeof values);
            for (gsize v = 0; v < sizeof values; v++)
                ck_assert_int_le(ABS(values[v] - colours_in_rgb[cases[i].fields[k]][v % 3]), 1);
            ck_assert_uint_eq(GST_BUFFER_FLAGS(tensor) & FIELD_FLAGS, 0);
        }
    }
}
GST_END_TEST

static GstPadProbeReturn replace_frame(GstPad *pad, GstPadProbeInfo *probe, gpointer flags)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    GstVideoInfo info;

    gst_video_info_from_caps(&info, caps);
    gst_buffer_unref(probe->data);
    probe->data = paint_fields(&info, GPOINTER_TO_UINT(flags));
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn count_caps(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe,
                                    gpointer count)
{
    *(guint *)count += GST_EVENT_TYPE(probe->data) == GST_EVENT_CAPS;
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(the_compositor_takes_fields_beside_progressive_video)
{
    static const struct {
        const char *given, *asked, *mode;
        GstBufferFlags flags, output_flags;
    } cases[] = {
        {"NV12,interlace-mode=interleaved,field-order=top-field-first", "", "interleaved", 0,
         FIELD_FLAGS & ~GST_VIDEO_BUFFER_FLAG_RFF},
        {"Y41B,interlace-mode=mixed", "", "mixed", (GstBufferFlags)GST_VIDEO_BUFFER_FLAG_INTERLACED,
         (GstBufferFlags)GST_VIDEO_BUFFER_FLAG_INTERLACED},
        {"UYVY,interlace-mode=interleaved", ",interlace-mode=progressive", "progressive",
         FIELD_FLAGS, 0},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *line = g_strdup_printf(
            "delcorecompositor name=it backend=%s sink_1::ypos=5 sink_1::width=64 "
            "sink_1::height=25 "
            "! video/x-raw,format=I420%s ! fakesink name=sink "
            "videotestsrc num-buffers=1 ! video/x-raw,width=16,height=8,framerate=25/1 ! it.sink_0 "
            "videotestsrc num-buffers=1 ! capsfilter name=fields "
            "caps=\"video/x-raw,format=%s,width=32,height=32,framerate=25/1\" ! it.sink_1",
            test_backend_name(__i__), cases[i].asked, cases[i].given);
        GstElement *pipeline = gst_parse_launch(line, NULL);
        g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "fields");
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        g_autoptr(GstSample) sample = NULL;
        GstVideoInfo output;
        guint n_caps = 0;

        gst_pad_add_probe(sink->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, count_caps,
                          &n_caps, NULL);
        gst_pad_add_probe(source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, replace_frame,
                          GUINT_TO_POINTER(cases[i].flags), NULL);
        test_play_to_end(pipeline);
        g_object_get(sink, "last-sample", &sample, NULL);
        gst_video_info_from_caps(&output, gst_sample_get_caps(sample));
        assert_field(gst_sample_get_caps(sample), "interlace-mode", cases[i].mode);
        ck_assert_uint_eq(GST_BUFFER_FLAGS(gst_sample_get_buffer(sample)) & FIELD_FLAGS,
                          cases[i].output_flags);
        ck_assert_uint_eq(n_caps, 1);
        ck_assert_int_eq(output.height, 30);
        ck_assert_int_eq(count_wrong_rows(&output, gst_sample_get_buffer(sample), 8,
                                          cases[i].output_flags ? 30 : 28),
                         0);
        ck_assert_int_eq(count_wrong_rows(&output, gst_sample_get_buffer(sample), 0, 8), 8);
        test_stop(pipeline);
    }
}
GST_END_TEST

/* Like `filesrc ! video/x-raw,... ! ELEMENT`, where the caps filter has to fix the caps itself. */
GST_START_TEST(a_source_needs_no_caps_of_its_own)
{
    static const char *const elements[] = {
        "delcoreconvert",     "videoconvert ! delcoreconvert",
        "delcorebalance",     "delcoreoverlay",
        "delcoreblur",        "delcoretensor width=8 height=8",
        "delcoredeinterlace", "delcoredeinterlace mode=interlaced",
        "delcoremultiscale",  GST_CHECK_VERSION(1, 16, 0) ? "delcorecompositor" : NULL,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(elements) && elements[i]; i++) {
        GstElement *pipeline = test_play(
            "fakesrc num-buffers=1 sizetype=fixed sizemax=384 filltype=zero format=time "
            "datarate=384 ! video/x-raw,format=I420,width=16,height=16,framerate=1/1 ! %s "
            "! fakesink name=sink",
            elements[i]);
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        g_autoptr(GstSample) sample = NULL;

        g_object_get(sink, "last-sample", &sample, NULL);
        fail_unless(sample, "%s gave nothing", elements[i]);
        test_stop(pipeline);
    }
}
GST_END_TEST

static Suite *interlaced_suite(void)
{
    Suite *suite = suite_create("interlaced");
    TCase *tests = test_suite_add_case(suite, "interlaced");

    tcase_add_loop_test(tests, fields_stay_apart_and_flags_are_kept, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_mixed_stream_is_followed_frame_by_frame, 0, 2 * TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_crop_meta_keeps_the_fields, 0, 2);
    tcase_add_loop_test(tests, a_tensor_shows_the_earlier_field, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, video_that_does_not_say_is_progressive, 0, 2);
    tcase_add_test(tests, a_source_needs_no_caps_of_its_own);
    if (GST_CHECK_VERSION(1, 16, 0))
        tcase_add_loop_test(tests, the_compositor_takes_fields_beside_progressive_video, 0,
                            TEST_N_BACKENDS);
    return suite;
}

GST_CHECK_MAIN(interlaced)
