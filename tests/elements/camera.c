/* delcoredebayer, delcoredenoise and delcoremotion as elements. */
#include "tests/support/element.h"
#include "tests/support/scene.h"

#define N_FRAMES 8

static const DelcoreVideoInfo nv12 = {.format = DELCORE_FORMAT_NV12, .width = 160, .height = 96};

/* Frame @n of a noisy scene. From frame 1 on, something crosses it if @has_walker. */
static GstBuffer *shoot(gint n, gboolean has_walker)
{
    g_autoptr(TestFrame) frame = test_frame_new(&nv12, NULL, NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(n);

    test_frame_fill_with_scene(frame, 1);
    if (has_walker && n > 0)
        test_frame_add_patch(frame, (DelcoreRect){16 * (n % 9), 32, 16, 32}, 60);
    test_frame_expose(frame, 1, 6, rand);

    GstBuffer *buffer = test_frame_to_buffer(frame);

    GST_BUFFER_PTS(buffer) = n * GST_SECOND;
    return buffer;
}

static GString *append_regions(GString *text, GstBuffer *buffer)
{
    gpointer state = NULL;

    for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;

        g_string_append_printf(text, " %s %ux%u at %u,%u", g_quark_to_string(region->roi_type),
                               region->w, region->h, region->x, region->y);
    }
    return text;
}

/* Takes @buffer, and tells its pixels and regions. */
static char *digest(GstBuffer *buffer)
{
    g_autoptr(GstBuffer) taken = buffer;
    g_autoptr(TestFrame) frame = test_frame_from_buffer(&nv12, buffer);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, frame->bytes, frame->size);

    return g_string_free(append_regions(g_string_new(sum), buffer), FALSE);
}

static void assert_same(GstBuffer *expected, GstBuffer *actual)
{
    g_autofree char *wanted = digest(expected), *got = digest(actual);

    fail_unless_equals_string(got, wanted);
}

static void assert_regions(GstBuffer *buffer, const char *expected)
{
    g_autoptr(GString) text = append_regions(g_string_new(NULL), buffer);

    fail_unless_equals_string(text->str, expected);
}

static const char *const stateful[] = {"delcoredenoise", "delcoremotion draw-boxes=true"};

GST_START_TEST(state_survives_the_failure_of_any_job)
{
    static const char *const faults[] = {"error", "dma", "hang"};
    /* Those of three frames. */
    const gint n_jobs = __i__ == 0 ? 3 : 9;
    g_autofree char *element = g_strdup_printf("%s cores=1 timeout=40000000", stateful[__i__]);

    for (gint i = 0; i < 3 * n_jobs; i++) {
        g_autofree char *options = g_strdup_printf("fault=%s@%d", faults[i % 3], 1 + i / 3);

        g_setenv("DELCORE_EMULATOR", options, TRUE);

        g_autoptr(GstHarness) sound = test_harness_new_on(1, element, &nv12);
        g_autoptr(GstHarness) faulty = test_harness_new_on(0, element, &nv12);

        for (gint n = 0; n < 5; n++)
            assert_same(gst_harness_push_and_pull(sound, shoot(n, TRUE)),
                        gst_harness_push_and_pull(faulty, shoot(n, TRUE)));
        fail_unless(test_get_stat(faulty->element, "fallbacks") > 0, "%s did not strike", options);
    }
}
GST_END_TEST

GST_START_TEST(state_survives_a_change_of_properties)
{
    g_autoptr(GstHarness) steady = test_harness_new_on(__i__ % 2, stateful[__i__ / 2], &nv12);
    g_autoptr(GstHarness) changed = test_harness_new_on(__i__ % 2, stateful[__i__ / 2], &nv12);
    const char *property = __i__ / 2 ? "sensitivity" : "strength";
    gdouble value;

    g_object_get(steady->element, property, &value, NULL);
    for (gint n = 0; n < N_FRAMES; n++) {
        /* Too little to change a result. */
        g_object_set(changed->element, property, value + n * 1e-9, NULL);
        assert_same(gst_harness_push_and_pull(steady, shoot(n, TRUE)),
                    gst_harness_push_and_pull(changed, shoot(n, TRUE)));
    }
    g_object_set(changed->element, property, 0.0, NULL);
    if (__i__ / 2)
        g_object_set(changed->element, "minimum-area", 10000, NULL);
    assert_same(shoot(1, TRUE), gst_harness_push_and_pull(changed, shoot(1, TRUE)));
}
GST_END_TEST

GST_START_TEST(state_is_forgotten_at_a_break)
{
    g_autoptr(GstHarness) harness = test_harness_new_on(__i__ % 2, stateful[__i__ / 2], &nv12);
    g_autofree char *caps = test_caps_for(&nv12);
    g_autofree char *other_caps = g_strconcat(caps, ",pixel-aspect-ratio=2/1", NULL);
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_buffer_unref(gst_harness_push_and_pull(harness, shoot(0, FALSE)));
    for (gint n = 1; n <= 3; n++) {
        GstBuffer *input = shoot(n, TRUE);

        if (n == 1) {
            gst_harness_push_event(harness, gst_event_new_segment(&segment));
        } else if (n == 2) {
            gst_harness_push_event(harness, gst_event_new_flush_start());
            gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
            gst_harness_push_event(harness, gst_event_new_segment(&segment));
        } else {
            gst_harness_set_sink_caps_str(harness, other_caps);
            gst_harness_set_src_caps_str(harness, other_caps);
        }
        assert_same(shoot(n, TRUE), gst_harness_push_and_pull(harness, input));
    }
}
GST_END_TEST

GST_START_TEST(boxes_come_and_go_over_one_background)
{
    g_autoptr(GstHarness) harness = test_harness_new_on(__i__, "delcoremotion", &nv12);

    gst_buffer_unref(gst_harness_push_and_pull(harness, shoot(0, TRUE)));
    for (gint n = 1; n < N_FRAMES; n++) {
        const gboolean draws = n % 3 == 2;
        g_autofree char *expected = g_strdup_printf(" motion 24x40 at %d,28", 16 * n - 4);
        g_autoptr(GstBuffer) input = shoot(n, TRUE);

        g_object_set(harness->element, "draw-boxes", draws, "box-color", 0xFFFFFFFF, NULL);

        g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, gst_buffer_ref(input));
        g_autoptr(TestFrame) picture = test_frame_from_buffer(&nv12, output);

        assert_regions(output, expected);
        assert_regions(input, "");
        fail_unless_equals_int(test_frame_get(picture, 0, 16 * n, 28) == 235, draws);
        fail_unless_equals_int(
            gst_buffer_peek_memory(input, 0) != gst_buffer_peek_memory(output, 0), draws);
    }
}
GST_END_TEST

static void assert_event(GstElement *element, const char *event, guint64 seconds)
{
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(element), GST_MESSAGE_ELEMENT);
    guint64 time;

    fail_unless_equals_int(message != NULL, event != NULL);
    if (!message)
        return;
    fail_unless(gst_message_has_name(message, "delcore-motion"));
    fail_unless_equals_string(gst_structure_get_string(gst_message_get_structure(message), "event"),
                              event);
    fail_unless(
        gst_structure_get_uint64(gst_message_get_structure(message), "running-time", &time));
    fail_unless_equals_uint64(time, seconds * GST_SECOND);
}

GST_START_TEST(motion_starts_and_stops_on_the_bus)
{
    static const char walker[] = "..xx..x....x";
    g_autoptr(GstHarness) harness =
        test_harness_new_on(__i__, "delcoremotion stop-frames=3", &nv12);

    for (gint n = 0; walker[n]; n++) {
        gst_buffer_unref(gst_harness_push_and_pull(harness, shoot(n, walker[n] == 'x')));
        assert_event(harness->element,
                     n == 2 || n == 11 ? "start"
                     : n == 9          ? "stop"
                                       : NULL,
                     n == 9 ? 6 : n);
    }
    gst_harness_push_event(harness, gst_event_new_eos());
    assert_event(harness->element, "stop", 11);
}
GST_END_TEST

GST_START_TEST(the_chain_copies_nothing)
{
    static const char *const names[] = {"debayer", "denoise", "motion", "convert"};
    GstElement *pipeline =
        test_play("videotestsrc pattern=ball num-buffers=5 ! "
                  "video/x-bayer,format=grbg,width=322,height=242 ! "
                  "delcoredebayer name=debayer auto-white-balance=true ! video/x-raw,format=NV12 ! "
                  "delcoredenoise name=denoise ! delcoremotion name=motion draw-boxes=%d ! "
                  "delcoreconvert name=convert ! video/x-raw,format=BGRx ! fakesink",
                  __i__);

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        fail_unless(test_get_stat_of(pipeline, names[i], "jobs") >= 5);
        fail_unless_equals_uint64(test_get_stat_of(pipeline, names[i], "copies"), 0);
    }
    test_stop(pipeline);

    pipeline = test_play("videotestsrc num-buffers=5 ! video/x-raw,format=I420 ! "
                         "delcoremotion name=motion draw-boxes=%d ! fakesink",
                         __i__);
    fail_unless_equals_uint64(test_get_stat_of(pipeline, "motion", "copies"), 0);
    test_stop(pipeline);
}
GST_END_TEST

static TestFrame *develop(const char *description, const char *order, const TestFrame *mosaic)
{
    const DelcoreVideoInfo bgrx = {
        .format = DELCORE_FORMAT_BGRX, .width = mosaic->info.width, .height = mosaic->info.height};
    g_autofree char *output = test_caps_for(&bgrx);
    g_autofree char *input =
        g_strdup_printf("video/x-bayer,format=%s,width=%d,height=%d,framerate=30/1", order,
                        bgrx.width, bgrx.height);
    g_autoptr(GstHarness) harness = test_harness_new(description, input, output);

    return test_harness_process(harness, mosaic, &bgrx);
}

static TestFrame *new_mosaic(void)
{
    return test_frame_new(
        &(DelcoreVideoInfo){.format = DELCORE_FORMAT_GRAY8, .width = 130, .height = 24}, NULL,
        NULL);
}

/* Away from the edges, which each fills in its own way. */
GST_START_TEST(debayer_agrees_with_bayer2rgb)
{
    if (!test_has_stock("bayer2rgb"))
        return;

    static const char *const orders[] = {"bggr", "gbrg", "grbg", "rggb"};
    g_autofree char *description =
        g_strdup_printf("delcoredebayer backend=%s", test_backend_name(__i__));
    g_autoptr(TestFrame) mosaic = new_mosaic();

    for (gsize i = 0; i < G_N_ELEMENTS(orders); i++) {
        test_frame_fill_with_noise(mosaic, i);

        g_autoptr(TestFrame) expected = develop("bayer2rgb", orders[i], mosaic);
        g_autoptr(TestFrame) actual = develop(description, orders[i], mosaic);

        for (gint c = 0; c < 3; c++)
            for (gint y = 2; y < 22; y++)
                for (gint x = 2; x < 128; x++)
                    g_assert_cmpint(
                        ABS(test_frame_get(expected, c, x, y) - test_frame_get(actual, c, x, y)),
                        <=, 1);
    }
}
GST_END_TEST

GST_START_TEST(debayer_takes_its_properties)
{
    g_autoptr(TestFrame) mosaic = new_mosaic();

    /* With a black level of 55, 155 is half of full scale. */
    memset(mosaic->bytes, 155, mosaic->size);

    g_autoptr(TestFrame) picture =
        develop("delcoredebayer method=malvar black-level=55 red-gain=0.5 green-gain=1.125 "
                "blue-gain=2 gamma=2 color-matrix=\"<0.0,0.0,1.0, 0.0,1.0,0.0, 1.0,0.0,0.0>\"",
                "rggb", mosaic);

    fail_unless_equals_int(test_frame_get(picture, 0, 9, 9), 255);
    fail_unless_equals_int(test_frame_get(picture, 1, 9, 9), 191);
    fail_unless_equals_int(test_frame_get(picture, 2, 9, 9), 128);
}
GST_END_TEST

/* A flat colour, written as stock writes a mosaic of this width: with rows of 16 bytes. */
static GstBuffer *new_deep_mosaic(const char *order, gint depth, gboolean big_endian)
{
    guint8 *bytes = g_malloc0(16 * 4);

    for (gint i = 0; i < 6 * 4; i++) {
        const gint x = i % 6, y = i / 6;
        const char colour = order[2 * (y % 2) + x % 2];
        const gint black = 1 << (depth - 4), range = (1 << depth) - 1 - black;
        const gint value = black + range * (colour == 'r' ? 1 : colour == 'g' ? 2 : 4) / 5;

        bytes[16 * y + 2 * x + big_endian] = value % 256;
        bytes[16 * y + 2 * x + !big_endian] = value / 256;
    }
    return gst_buffer_new_wrapped(bytes, 16 * 4);
}

GST_START_TEST(debayer_takes_every_deep_format)
{
    static const char *const orders[] = {"bggr", "gbrg", "grbg", "rggb"};

    for (gint i = 0; i < 32; i++) {
        const gint depth = 10 + 2 * (i / 8);
        const gboolean big_endian = i / 4 % 2;
        g_autofree char *description = g_strdup_printf("delcoredebayer backend=%s black-level=%d",
                                                       test_backend_name(__i__), 1 << (depth - 4));
        g_autofree char *input =
            g_strdup_printf("video/x-bayer,format=%s%d%s,width=6,height=4,framerate=30/1",
                            orders[i % 4], depth, big_endian ? "be" : "le");
        g_autoptr(GstHarness) harness = test_harness_new(
            description, input, "video/x-raw,format=RGBA,width=6,height=4,framerate=30/1");
        g_autoptr(GstBuffer) picture =
            gst_harness_push_and_pull(harness, new_deep_mosaic(orders[i % 4], depth, big_endian));

        for (gint pixel = 0; pixel < 6 * 4; pixel++)
            fail_unless(gst_buffer_memcmp(picture, 4 * pixel, (guint8[]){51, 102, 204, 255}, 4) ==
                            0,
                        "pixel %d of %s", pixel, input);
    }
}
GST_END_TEST

GST_START_TEST(debayer_writes_m420)
{
    static const char *const tails[] = {"M420 ! delcoreconvert ! video/x-raw,format=NV12", "NV12"};
    TestFrame *frames[2];

    for (gint i = 0; i < 2; i++) {
        GstElement *pipeline = test_play(
            "videotestsrc num-buffers=1 ! video/x-bayer,format=grbg,width=160,height=96 ! "
            "delcoredebayer backend=%s ! video/x-raw,format=%s ! fakesink name=sink",
            test_backend_name(__i__), tails[i]);

        frames[i] = test_get_last_frame(pipeline, &nv12);
        test_stop(pipeline);
    }
    fail_unless_equals_int(test_frame_max_difference(frames[0], frames[1]), 0);
    test_frame_free(frames[0]);
    test_frame_free(frames[1]);
}
GST_END_TEST

GST_START_TEST(a_black_level_beyond_the_depth_is_an_error)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoredebayer black-level=256",
                         "video/x-bayer,format=bggr,width=4,height=4,framerate=1/1", NULL);

    fail_unless_equals_int(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 16, NULL)),
                           GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR, "0 to 127 for a mosaic of 8 bits");
}
GST_END_TEST

GST_START_TEST(a_short_matrix_is_an_error)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoredebayer color-matrix=<1.0,0.0>",
                         "video/x-bayer,format=bggr,width=4,height=4,framerate=1/1", NULL);

    fail_unless_equals_int(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 16, NULL)),
                           GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR, "color-matrix has 2 numbers");
}
GST_END_TEST

static Suite *camera_suite(void)
{
    Suite *suite = suite_create("camera");
    TCase *tests = test_suite_add_case(suite, "elements");

    tcase_add_loop_test(tests, state_survives_the_failure_of_any_job, 0, 2);
    tcase_add_loop_test(tests, state_survives_a_change_of_properties, 0, 2 * TEST_N_BACKENDS);
    tcase_add_loop_test(tests, state_is_forgotten_at_a_break, 0, 2 * TEST_N_BACKENDS);
    tcase_add_loop_test(tests, boxes_come_and_go_over_one_background, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, motion_starts_and_stops_on_the_bus, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_chain_copies_nothing, 0, 2);
    tcase_add_loop_test(tests, debayer_agrees_with_bayer2rgb, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, debayer_takes_its_properties);
    tcase_add_loop_test(tests, debayer_takes_every_deep_format, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, debayer_writes_m420, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_black_level_beyond_the_depth_is_an_error);
    tcase_add_test(tests, a_short_matrix_is_an_error);
    return suite;
}

GST_CHECK_MAIN(camera)
