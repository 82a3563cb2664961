/* delcoretensor: caps, values, metas and regions. tests/inspect/tensor.py compares with OpenCV. */
#include "tests/support/element.h"

#define INPUT "video/x-raw,format=RGB,width=64,height=32,framerate=25/1"
#define TENSORS "other/tensors,format=static,num_tensors=1,"

/* Red is 2 x, green 4 y and blue 200. */
static GstBuffer *new_ramps(guint number)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_RGB, 64, 32);
    g_autoptr(TestFrame) frame = test_frame_new(&info, NULL, NULL);

    for (gint i = 0; i < 64 * 32; i++) {
        test_frame_set(frame, 0, i % 64, i / 64, i % 64 * 2);
        test_frame_set(frame, 1, i % 64, i / 64, i / 64 * 4);
        test_frame_set(frame, 2, i % 64, i / 64, 200);
    }

    GstBuffer *buffer = test_frame_to_buffer(frame);

    GST_BUFFER_PTS(buffer) = 40 * GST_MSECOND * number;
    GST_BUFFER_DURATION(buffer) = 40 * GST_MSECOND;
    return buffer;
}

static GstHarness *new_harness(gint backend, const char *settings, const char *downstream)
{
    g_autofree char *description =
        g_strdup_printf("delcoretensor backend=%s %s", test_backend_name(backend), settings);

    return test_harness_new(description, INPUT, downstream);
}

static const struct {
    const char *settings, *downstream;
    const char *dimensions, *type;
    gsize size;
} negotiations[] = {
    {"", NULL, "64:32:3:1", "float32", 24576},
    {"width=40 height=24", NULL, "40:24:3:1", "float32", 11520},
    {"width=5 height=3 layout=nhwc type=uint8", NULL, "3:5:3:1", "uint8", 45},
    {"width=5 channels=gray type=float16", NULL, "5:32:1:1", "float16", 320},
    {"", TENSORS "dimensions=20:10:3:1,types=int8", "20:10:3:1", "int8", 600},
    {"", TENSORS "dimensions=3:20:10:1,types=uint8", "3:20:10:1", "uint8", 600},
    /* NNStreamer's other spellings. */
    {"channels=bgr", TENSORS "dimensions=3:20:10", "3:20:10", "float32", 2400},
    {"", TENSORS "dimensions=20:10:3:1:1:1:1:1", "20:10:3:1:1:1:1:1", "float32", 2400},
    {"", TENSORS "dimensions=(string)20:10", "20:10", "float32", 800},
    {"", TENSORS "dimensions=1:28:28:1:0:0", "1:28:28:1:0:0", "float32", 3136},
    {"layout=nhwc", TENSORS "dimensions={8:8:3:1,3:9:9:1}", "3:9:9:1", "float32", 972},
    {"type=int8", TENSORS "types=uint8,dimensions=4:4:3;" TENSORS "dimensions=2:2:3", "2:2:3",
     "int8", 12},
    {"", "other/tensors,types={int8,float32}", "64:32:3:1", "float32", 24576},
};

GST_START_TEST(caps_follow_the_settings_and_downstream)
{
    g_autoptr(GstHarness) harness =
        new_harness(1, negotiations[__i__].settings, negotiations[__i__].downstream);
    g_autofree char *text =
        g_strdup_printf(TENSORS "dimensions=(string)%s,types=%s,framerate=25/1",
                        negotiations[__i__].dimensions, negotiations[__i__].type);
    g_autoptr(GstCaps) expected = gst_caps_from_string(text);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, new_ramps(0));
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

    fail_unless(gst_caps_is_equal(caps, expected), "%s", gst_caps_to_string(caps));
    ck_assert_uint_eq(gst_buffer_get_size(output), negotiations[__i__].size);
}
GST_END_TEST

static const struct {
    const char *settings, *downstream, *words;
} refusals[] = {
    {"mean=<1,2>", "", "mean has 2 numbers"},
    {"scale=<1,2,3,4>", "", "scale has 4 numbers"},
    {"channels=gray mean=<1,2,3>", "", "mean has 3 numbers"},
    {"scale=<1,nan,1>", "", "member 2 of scale"},
    {"mean=<inf>", "", "member 1 of mean"},
    {"width=8193", "", "width is 8193"},
    {"height=100000", "", "height is 100000"},
    {"", ",dimensions=9000:4:3:1", "width is 9000"},
    {"", ",dimensions=8:8:3:2", "8:8:3:2"},
    {"", ",dimensions=8:8:4:1", "8:8:4:1"},
    {"", ",dimensions=8:x:3", "8:x:3"},
    {"width=9", ",dimensions=8:8:3:1", "8:8:3:1"},
    /* A default binds once it is set. */
    {"layout=nchw", ",dimensions=3:8:8:1", "3:8:8:1"},
    {"channels=rgb", ",dimensions=8:8:1:1", "8:8:1:1"},
    {"type=float32", ",types=uint8", "types=uint8"},
};

GST_START_TEST(an_error_names_its_cause)
{
    g_autofree char *description = g_strdup_printf(
        "videotestsrc num-buffers=1 ! delcoretensor backend=cpu %s ! other/tensors%s ! fakesink",
        refusals[__i__].settings, refusals[__i__].downstream);
    GstElement *pipeline = gst_parse_launch(description, NULL);
    g_autoptr(GError) error = NULL;

    gst_element_set_state(pipeline, GST_STATE_PLAYING);

    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

    ck_assert_int_eq(GST_MESSAGE_TYPE(message), GST_MESSAGE_ERROR);
    gst_message_parse_error(message, &error, NULL);
    fail_unless(strstr(error->message, refusals[__i__].words), "%s", error->message);
    test_stop(pipeline);
}
GST_END_TEST

static gfloat read_float(GstBuffer *buffer, gsize index)
{
    gfloat value;

    ck_assert_uint_eq(gst_buffer_extract(buffer, 4 * index, &value, 4), 4);
    return value;
}

static gint get_source_field(GstBuffer *tensor, const char *name)
{
    gint value;

    fail_unless(gst_structure_get_int(
        gst_video_region_of_interest_meta_get_param(
            gst_buffer_get_video_region_of_interest_meta_id(tensor, 0), "delcore-source"),
        name, &value));
    return value;
}

static void assert_placement(GstBuffer *tensor, const char *expected)
{
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta_id(tensor, 0);
    g_autofree char *actual = g_strdup_printf(
        "%s %d, %d of %d: %dx%d at %d,%d to %ux%u at %u,%u", g_quark_to_string(meta->roi_type),
        meta->parent_id, get_source_field(tensor, "index"), get_source_field(tensor, "count"),
        get_source_field(tensor, "width"), get_source_field(tensor, "height"),
        get_source_field(tensor, "x"), get_source_field(tensor, "y"), meta->w, meta->h, meta->x,
        meta->y);

    ck_assert_str_eq(actual, expected);
    ck_assert_uint_eq(gst_buffer_get_n_meta(tensor, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
}

GST_START_TEST(a_letterbox_is_normalised_and_described)
{
    g_autoptr(GstHarness) harness = new_harness(
        __i__, "width=64 height=64 channels=bgr mean=<100,10,1> scale=<0.5> pad-color=0x030201",
        NULL);
    GstBuffer *input = new_ramps(0);

    gst_buffer_add_video_region_of_interest_meta(input, "car", 1, 2, 3, 4);

    g_autoptr(GstBuffer) tensor = gst_harness_push_and_pull(harness, input);

    for (gint i = 0; i < 64 * 64; i++) {
        const gint x = i % 64, y = i / 64 - 16;
        const gboolean shows = y >= 0 && y < 32;

        g_assert_cmpfloat(read_float(tensor, i), ==, shows ? 50 : -49.5);
        g_assert_cmpfloat(read_float(tensor, i + 64 * 64), ==, shows ? 2 * y - 5 : -4);
        g_assert_cmpfloat(read_float(tensor, i + 2 * 64 * 64), ==, shows ? x - 0.5 : 1);
    }
    assert_placement(tensor, "picture -1, 0 of 1: 64x32 at 0,0 to 64x32 at 0,16");

    test_set_property(harness->element, "fit", "crop");
    test_set_property(harness->element, "mean", "<1,2>");

    g_autoptr(GstBuffer) kept = gst_harness_push_and_pull(harness, new_ramps(1));

    test_assert_message(harness->element, GST_MESSAGE_WARNING, "mean has 2 numbers");
    assert_placement(kept, "picture -1, 0 of 1: 64x32 at 0,0 to 64x32 at 0,16");
    test_set_property(harness->element, "fit", "crop");

    g_autoptr(GstBuffer) cropped = gst_harness_push_and_pull(harness, new_ramps(2));

    assert_placement(cropped, "picture -1, 0 of 1: 32x32 at 16,0 to 64x64 at 0,0");
}
GST_END_TEST

GST_START_TEST(wide_pixels_keep_their_aspect)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoretensor width=64 height=64", INPUT ",pixel-aspect-ratio=2/1", NULL);
    g_autoptr(GstBuffer) tensor = gst_harness_push_and_pull(harness, new_ramps(0));

    assert_placement(tensor, "picture -1, 0 of 1: 64x32 at 0,0 to 64x16 at 0,24");
}
GST_END_TEST

/* One for the deep kernel, one with a fourth plane, and one that only GStreamer reads. */
static const char *const unusual_formats[] = {"P010_10LE", "A420", "Y41B"};

GST_START_TEST(unusual_formats_are_taken)
{
    GstElement *pipeline =
        test_play("videotestsrc num-buffers=1 pattern=red ! video/x-raw,format=%s ! "
                  "delcoretensor width=8 height=8 fit=stretch ! fakesink name=sink",
                  unusual_formats[__i__]);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstSample) sample = NULL;

    g_object_get(sink, "last-sample", &sample, NULL);
    for (gint i = 0; i < 3 * 64; i++)
        g_assert_cmpfloat_with_epsilon(read_float(gst_sample_get_buffer(sample), i),
                                       i < 64 ? 255 : 0, 3);
    test_stop(pipeline);
}
GST_END_TEST

static GstVideoRegionOfInterestMeta *add_region(GstBuffer *buffer, const char *type, gint id,
                                                DelcoreRect place)
{
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
        buffer, type, place.x, place.y, place.width, place.height);

    region->id = id;
    return region;
}

static GstBuffer *new_faces(guint number)
{
    GstBuffer *buffer = new_ramps(number);

    gst_video_region_of_interest_meta_add_param(
        add_region(buffer, "face", 7, (DelcoreRect){41, 3, 8, 8}),
        gst_structure_new_empty("detection"));
    add_region(buffer, "car", 8, (DelcoreRect){0, 0, 8, 8});
    add_region(buffer, "face", 9, (DelcoreRect){64, 0, 8, 8});
    add_region(buffer, "face", 10, (DelcoreRect){-4, 24, 8, G_MAXINT32});
    add_region(buffer, "face", 11, (DelcoreRect){20, 20, 8, 8});
    return buffer;
}

GST_START_TEST(each_region_is_a_tensor_in_order)
{
    static const struct {
        const char *placement;
        gint red, green; /* at 2,0 */
    } expected[] = {
        {"face 7, 0 of 3: 8x8 at 41,3 to 8x8 at 0,0", 86, 12},
        {"face 10, 1 of 3: 4x8 at 0,24 to 4x8 at 2,0", 0, 96},
        {"face 11, 2 of 3: 8x8 at 20,20 to 8x8 at 0,0", 44, 80},
    };
    g_autoptr(GstHarness) harness = new_harness(__i__, "width=8 height=8 roi-type=face", NULL);

    for (guint frame = 0; frame < 2; frame++) {
        GstBuffer *input = new_faces(frame);

        GST_BUFFER_FLAG_SET(input, GST_BUFFER_FLAG_DISCONT);
        ck_assert_int_eq(gst_harness_push(harness, input), GST_FLOW_OK);
        ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 3);
        for (guint i = 0; i < 3; i++) {
            g_autoptr(GstBuffer) tensor = gst_harness_pull(harness);
            const GstStructure *detection = gst_video_region_of_interest_meta_get_param(
                gst_buffer_get_video_region_of_interest_meta_id(tensor, 0), "detection");

            assert_placement(tensor, expected[i].placement);
            g_assert_cmpfloat(read_float(tensor, 2), ==, expected[i].red);
            g_assert_cmpfloat(read_float(tensor, 2 + 64), ==, expected[i].green);
            ck_assert_uint_eq(GST_BUFFER_PTS(tensor), 40 * GST_MSECOND * frame);
            ck_assert_int_eq(GST_BUFFER_IS_DISCONT(tensor), i == 0);
            ck_assert_int_eq(detection != NULL, i == 0);
        }
    }
    test_set_property(harness->element, "roi-type", "*");
    gst_harness_push(harness, new_faces(2));
    ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 4);
    test_set_property(harness->element, "roi-type", "");
    gst_harness_push(harness, new_faces(3));
    ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 5);
}
GST_END_TEST

GST_START_TEST(a_frame_without_regions_is_a_gap)
{
    g_autoptr(GstHarness) harness = new_harness(1, "width=8 height=8 roi-type=dog", NULL);
    GstClockTime time = 0, duration = 0;

    ck_assert_int_eq(gst_harness_push(harness, new_faces(3)), GST_FLOW_OK);
    ck_assert_uint_eq(gst_harness_buffers_received(harness), 0);
    for (GstEvent *event; (event = gst_harness_try_pull_event(harness)); gst_event_unref(event))
        if (GST_EVENT_TYPE(event) == GST_EVENT_GAP)
            gst_event_parse_gap(event, &time, &duration);
    ck_assert_uint_eq(time, 120 * GST_MSECOND);
    ck_assert_uint_eq(duration, 40 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST(regions_stay_inside_a_crop_meta)
{
    g_autoptr(GstHarness) harness = new_harness(1, "width=8 height=8 roi-type=face", NULL);
    GstBuffer *input = new_faces(0);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(input);

    crop->x = 24;
    crop->y = crop->width = crop->height = 16;

    g_autoptr(GstBuffer) tensor = gst_harness_push_and_pull(harness, input);

    assert_placement(tensor, "face 11, 0 of 1: 4x8 at 24,20 to 4x8 at 2,0");
    g_assert_cmpfloat(read_float(tensor, 2), ==, 48);
}
GST_END_TEST

static GstPadProbeReturn refuse_buffer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                       G_GNUC_UNUSED gpointer data)
{
    gst_buffer_unref(info->data);
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_FLUSHING;
    return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST(the_rest_of_a_refused_frame_is_forgotten)
{
    g_autoptr(GstHarness) harness = new_harness(1, "width=8 height=8 roi-type=face", NULL);
    const gulong probe =
        gst_pad_add_probe(harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse_buffer, NULL, NULL);
    g_autoptr(GstBuffer) refused = new_faces(0);

    ck_assert_int_eq(gst_harness_push(harness, gst_buffer_ref(refused)), GST_FLOW_FLUSHING);
    gst_pad_remove_probe(harness->sinkpad, probe);
    gst_harness_push(harness, new_faces(1));
    ck_assert_uint_eq(gst_harness_buffers_in_queue(harness), 3);
    ASSERT_BUFFER_REFCOUNT(refused, "the refused frame", 1);
}
GST_END_TEST

static Suite *tensor_suite(void)
{
    Suite *suite = suite_create("tensor");
    TCase *tests = test_suite_add_case(suite, "tensor");

    tcase_add_loop_test(tests, caps_follow_the_settings_and_downstream, 0,
                        G_N_ELEMENTS(negotiations));
    tcase_add_loop_test(tests, an_error_names_its_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_loop_test(tests, a_letterbox_is_normalised_and_described, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, unusual_formats_are_taken, 0, G_N_ELEMENTS(unusual_formats));
    tcase_add_test(tests, wide_pixels_keep_their_aspect);
    tcase_add_loop_test(tests, each_region_is_a_tensor_in_order, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_frame_without_regions_is_a_gap);
    tcase_add_test(tests, regions_stay_inside_a_crop_meta);
    tcase_add_test(tests, the_rest_of_a_refused_frame_is_forgotten);
    return suite;
}

GST_CHECK_MAIN(tensor)
