#include "tests/support/element.h"

#include <gst/base/gstaggregator.h>

#define SOURCE "videotestsrc num-buffers=%d %s ! video/x-raw,format=%s,width=%d,height=%d"

static GstPadProbeReturn keep_buffer(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                     gpointer frames)
{
    g_ptr_array_add(frames, gst_buffer_copy_deep(GST_PAD_PROBE_INFO_BUFFER(info)));
    return GST_PAD_PROBE_OK;
}

/* A mixer named m, playing into a list of buffers. */
typedef struct {
    GstElement *pipeline, *mixer;
    GPtrArray *frames;
} Mix;

static void mix_free(Mix *mix)
{
    gst_object_unref(mix->mixer);
    test_stop(mix->pipeline);
    g_ptr_array_unref(mix->frames);
    g_free(mix);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mix, mix_free)

static Mix *mix_new(const char *mixer, const char *properties, const char *caps,
                    const char *sources)
{
    g_autofree char *description =
        g_strdup_printf("%s name=m %s ! %s ! fakesink %s", mixer, properties, caps, sources);
    g_autoptr(GError) error = NULL;
    Mix *mix = g_new(Mix, 1);

    mix->pipeline = gst_parse_launch(description, &error);
    g_assert_no_error(error);
    mix->mixer = gst_bin_get_by_name(GST_BIN(mix->pipeline), "m");
    mix->frames = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
    gst_pad_add_probe(mix->mixer->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, keep_buffer,
                      mix->frames, NULL);
    return mix;
}

static Mix *play(Mix *mix)
{
    test_play_to_end(mix->pipeline);
    return mix;
}

static const char *ours(gint backend)
{
    return backend == 0 ? "delcorecompositor backend=emulator fallback=false timeout=60000000000"
                        : "delcorecompositor backend=cpu";
}

static DelcoreVideoInfo get_output(const Mix *mix)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(mix->mixer->srcpads->data);
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    DelcoreVideoInfo info = {0};

    fail_unless(
        delcore_format_from_name(gst_structure_get_string(structure, "format"), &info.format));
    gst_structure_get_int(structure, "width", &info.width);
    gst_structure_get_int(structure, "height", &info.height);
    return info;
}

static TestFrame *get_frame(const Mix *mix, guint index)
{
    const DelcoreVideoInfo info = get_output(mix);

    return test_frame_from_buffer(&info, mix->frames->pdata[index]);
}

static gint luma_at(const Mix *mix, guint index, gint x, gint y)
{
    g_autoptr(TestFrame) frame = get_frame(mix, index);

    return test_frame_get(frame, 0, x, y);
}

static void assert_like_stock(gint backend, const char *properties, const char *caps,
                              const char *sources, gint tolerance)
{
    g_autoptr(Mix) expected = play(mix_new("compositor", properties, caps, sources));
    g_autoptr(Mix) actual = play(mix_new(ours(backend), properties, caps, sources));

    fail_unless_equals_int(get_output(actual).format, get_output(expected).format);
    fail_unless_equals_int(actual->frames->len, expected->frames->len);
    fail_unless(expected->frames->len > 0);
    for (guint i = 0; i < expected->frames->len; i++) {
        g_autoptr(TestFrame) wanted = get_frame(expected, i), got = get_frame(actual, i);
        const gint difference = test_frame_max_difference(wanted, got);

        fail_unless_equals_uint64(GST_BUFFER_PTS(actual->frames->pdata[i]),
                                  GST_BUFFER_PTS(expected->frames->pdata[i]));
        fail_unless(difference <= tolerance, "frame %u differs by %d: %s, %s", i, difference,
                    properties, sources);
    }
}

GST_START_TEST(blending_is_within_2_of_compositors)
{
    static const char *const formats[] = {"I420", "YV12", "NV12", "NV21", "Y42B", "Y444", "YUY2",
                                          "UYVY", "AYUV", "BGRA", "ARGB", "BGRx", "RGBx", "RGB"};
    static const char *const backgrounds[] = {"checker", "black", "white", "transparent"};

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(formats); i++) {
        const char *format = formats[i / 2];
        g_autofree char *properties = g_strdup_printf(
            "background=%s sink_0::xpos=-11 sink_0::ypos=-5 sink_1::xpos=33 sink_1::ypos=21 "
            "sink_1::alpha=0.6 sink_1::zorder=9 sink_2::xpos=50 sink_2::ypos=10 sink_3::xpos=500",
            backgrounds[(i + 2 * __i__) % 4]);
        g_autofree char *sources = g_strdup_printf(
            SOURCE " ! m. " SOURCE " ! m. " SOURCE " ! m. " SOURCE " ! m.", 1, "", format, 70, 50,
            1,
            "pattern=zone-plate kx2=90 ky2=70 foreground-color=0xC0FF2010 "
            "background-color=0x400030E0",
            format, 100, 60, 1, "pattern=colors", format, 42, 36, 1, "", format, 16, 16);

        assert_like_stock(__i__, properties, "video/x-raw,width=120,height=72", sources, 2);
    }
}
GST_END_TEST

/* Flat colours, since each converter has its own chroma filter. */
GST_START_TEST(formats_sizes_rates_and_ends_may_differ)
{
    g_autofree char *sources = g_strdup_printf(
        SOURCE ",framerate=10/1 ! m. " SOURCE ",framerate=30/1 ! m. " SOURCE ",framerate=15/1 ! m.",
        3, "pattern=blink foreground-color=0xFF3060C0", "NV12", 96, 64, 4,
        "pattern=blink foreground-color=0xFFC04020", "RGB", 30, 20, 4, "pattern=blink", "YUY2", 48,
        40);

    assert_like_stock(__i__, "sink_1::xpos=10 sink_2::xpos=70 sink_2::ypos=40 sink_2::alpha=0.5",
                      "video/x-raw", sources, 2);
}
GST_END_TEST

GST_START_TEST(the_canvas_is_chosen_as_compositors)
{
    assert_like_stock(1, "sink_0::width=50 sink_0::xpos=6 sink_1::height=70", "video/x-raw",
                      "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=I420 ! m. "
                      "videotestsrc num-buffers=1 pattern=white ! "
                      "video/x-raw,format=BGRA,width=90,height=30,pixel-aspect-ratio=4/3 ! m.",
                      3);
}
GST_END_TEST

#define TINTED                                                                                     \
    "pattern=zone-plate kx2=90 ky2=70 foreground-color=0x70FF2010 background-color=0x200030E0"

GST_START_TEST(operators_are_compositors)
{
    static const char *const operators[] = {"source", "over", "add"};
    static const char *const formats[] = {"BGRA", "AYUV", "I420"};

    for (gint i = 0; i < 9; i++) {
        const char *format = formats[i / 3];
        g_autofree char *properties =
            g_strdup_printf("background=transparent sink_1::xpos=22 sink_1::ypos=10 "
                            "sink_0::alpha=0.5 sink_1::alpha=0.6 sink_1::operator=%s",
                            operators[i % 3]);
        g_autofree char *sources = g_strdup_printf(SOURCE " ! m. " SOURCE " ! m.", 1, "", format,
                                                   70, 50, 1, TINTED, format, 60, 44);
        g_autofree char *caps = g_strconcat("video/x-raw,format=", format, NULL);

        assert_like_stock(__i__, properties, caps, sources, 2);
    }
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 20, 0)
/* White on black: the scalers round differently, but a misplaced edge is off by far more. */
GST_START_TEST(sizes_are_compositors)
{
    static const char *const cases[] = {
        "sink_1::width=100 sink_1::height=30 sink_1::xpos=8 sink_1::ypos=30",
        "sink_1::width=51 sink_1::height=121 sink_1::xpos=-6",
        "sink_1::width=140 sink_1::height=0",
        "sink_1::width=140 sink_1::height=0 zero-size-is-unscaled=false",
        "sink_1::width=96 sink_1::height=48 max-threads=1 ignore-inactive-pads=true",
    };

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autofree char *properties = g_strdup_printf("%s sink_1::sizing-policy=%s", cases[i / 2],
                                                      i % 2 ? "keep-aspect-ratio" : "none");

        assert_like_stock(__i__, properties, "video/x-raw,format=Y444,pixel-aspect-ratio=1/1",
                          "videotestsrc num-buffers=1 pattern=black ! "
                          "video/x-raw,format=Y444,width=40,height=40 ! m. "
                          "videotestsrc num-buffers=1 pattern=white ! "
                          "video/x-raw,format=Y444,width=48,height=36,pixel-aspect-ratio=3/2 ! m.",
                          8);
    }
}
GST_END_TEST

GST_START_TEST(the_base_class_is_told_to_ignore_inactive_pads)
{
    g_autoptr(GstElement) mixer = gst_object_ref_sink(gst_parse_launch(ours(1), NULL));

    fail_if(gst_aggregator_get_ignore_inactive_pads(GST_AGGREGATOR(mixer)));
    g_object_set(mixer, "ignore-inactive-pads", TRUE, NULL);
    fail_unless(gst_aggregator_get_ignore_inactive_pads(GST_AGGREGATOR(mixer)));
}
GST_END_TEST
#endif

GST_START_TEST(crops_and_turns_are_videocrops_and_videoflips)
{
    static const char *const crops[] = {
        "sink_0::left=6 sink_0::right=20 sink_0::top=10 sink_0::bottom=4",
        "sink_0::crop=\"<6,10,38,34>\""};

    if (!test_has_stock("videocrop") || !test_has_stock("videoflip"))
        return;
    for (gint direction = 0; direction < 8; direction++) {
        g_autofree char *source = g_strdup_printf(SOURCE, 1, TINTED, "I420", 64, 48);
        g_autofree char *whole = g_strconcat(source, " ! m.", NULL);
        g_autofree char *prepared = g_strdup_printf(
            "%s ! videocrop left=6 right=20 top=10 bottom=4 ! videoflip video-direction=%d ! m.",
            source, direction);
        g_autofree char *properties = g_strdup_printf(
            "sink_0::xpos=10 %s sink_0::video-direction=%d", crops[direction / 2 % 2], direction);
        g_autoptr(Mix) expected =
            play(mix_new("compositor", "sink_0::xpos=10", "video/x-raw", prepared));
        g_autoptr(Mix) actual = play(mix_new(ours(__i__), properties, "video/x-raw", whole));
        g_autoptr(TestFrame) wanted = get_frame(expected, 0), got = get_frame(actual, 0);

        test_frame_assert_identical(wanted, got, properties);
    }
}
GST_END_TEST

GST_START_TEST(the_background_may_have_any_colour)
{
    static const gint rgba[] = {0x20, 0x40, 0x60, 0x80};
    g_autoptr(Mix) mix = play(mix_new(ours(__i__), "background-color=0x80204060 sink_0::xpos=10",
                                      "video/x-raw,format=BGRA,width=48,height=16",
                                      "videotestsrc num-buffers=1 pattern=white ! "
                                      "video/x-raw,format=NV12,width=20,height=16 ! m."));
    g_autoptr(TestFrame) frame = get_frame(mix, 0);

    for (gint c = 0; c < 4; c++)
        for (gint x = 0; x < 48; x++)
            ck_assert_int_eq(test_frame_get(frame, c, x, 5), x >= 10 && x < 30 ? 255 : rgba[c]);
}
GST_END_TEST

GST_START_TEST(twenty_inputs_are_scaled_by_jobs_without_a_copy)
{
    static const char *const formats[] = {"NV12", "BGRx", "UYVY", "I420"};
    g_autoptr(GString) properties = g_string_new(NULL), sources = g_string_new(NULL);

    for (gint i = 0; i < 20; i++) {
        g_autofree char *grey =
            g_strdup_printf("pattern=solid-color foreground-color=0x%X", 0xFF000000 + 0x0C0C0C * i);

        g_string_append_printf(properties,
                               " sink_%d::xpos=%d sink_%d::ypos=%d sink_%d::width=30 "
                               "sink_%d::height=18",
                               i, i % 5 * 30, i, i / 5 * 18, i, i);
        g_string_append_printf(sources, " " SOURCE " ! m.sink_%d", 2, grey, formats[i % 4],
                               20 + 4 * i, 48, i);
    }

    g_autoptr(Mix) mix =
        play(mix_new(ours(__i__), properties->str, "video/x-raw,format=NV12", sources->str));
    g_autoptr(TestFrame) frame = get_frame(mix, 1);

    fail_unless(frame->info.width == 150 && frame->info.height == 72);
    for (gint y = 0; y < 72; y++) {
        for (gint x = 0; x < 150; x++) {
            const gint input = y / 18 * 5 + x / 30;

            g_assert_cmpfloat_with_epsilon(test_frame_get(frame, 0, x, y),
                                           16 + input * 12 * 219 / 255.0, 1.5);
        }
    }
    fail_unless_equals_uint64(test_get_stat(mix->mixer, "frames"), 2);
    fail_unless_equals_uint64(test_get_stat(mix->mixer, "copies"), 0);
    fail_unless_equals_int(test_get_stat(mix->mixer, "jobs") > 0, __i__ == 0);
}
GST_END_TEST

GST_START_TEST(m420_goes_in_and_comes_out)
{
    static const char *const properties = "sink_1::xpos=22 sink_1::ypos=6 sink_1::alpha=0.5";
    static const char *const formats[] = {"NV12", "M420"};
    Mix *mixes[2];

    for (gint i = 0; i < 2; i++) {
        g_autofree char *sources =
            g_strdup_printf(SOURCE " ! delcoreconvert ! video/x-raw,format=%s ! m. " SOURCE " ! m.",
                            3, "", "NV12", 64, 48, formats[i], 3, "pattern=ball", "NV12", 32, 32);

        mixes[i] =
            play(mix_new(ours(__i__), properties, "video/x-raw,format={NV12,M420}", sources));
    }

    g_autoptr(Mix) expected = mixes[0], actual = mixes[1];
    g_autoptr(TestFrame) wanted = get_frame(expected, 2), got = get_frame(actual, 2);

    fail_unless_equals_int(got->info.format, DELCORE_FORMAT_M420);
    fail_unless_equals_int(test_frame_max_difference(wanted, got), 0);
    fail_unless_equals_uint64(GST_BUFFER_PTS(actual->frames->pdata[2]), 2 * GST_SECOND / 30);
}
GST_END_TEST

#define WHITE_SQUARE(n_buffers)                                                                    \
    "videotestsrc pattern=white num-buffers=" #n_buffers                                           \
    " ! video/x-raw,format=I420,width=16,height=16,framerate=10/1"
#define SMALL_CANVAS "video/x-raw,width=64,height=16"

GST_START_TEST(a_controlled_input_moves_on_every_frame)
{
    g_autoptr(Mix) mix =
        mix_new(ours(__i__), "background=black", SMALL_CANVAS, WHITE_SQUARE(10) " ! m.");

    test_ramp_property(mix->mixer->sinkpads->data, "xpos", 2, 42, GST_SECOND);
    play(mix);
    for (gint i = 0; i < 10; i++) {
        g_autoptr(TestFrame) frame = get_frame(mix, i);

        for (gint x = 0; x < 64; x++)
            fail_unless_equals_int(test_frame_get(frame, 0, x, 8),
                                   x >= 2 + 4 * i && x < 18 + 4 * i ? 235 : 16);
    }
}
GST_END_TEST

static GstBuffer *new_grey(gint level, gint width, gint index)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, (gsize)width * 4, NULL);

    gst_buffer_memset(buffer, 0, level, (gsize)width * 4);
    GST_BUFFER_PTS(buffer) = index * GST_SECOND;
    GST_BUFFER_DURATION(buffer) = GST_SECOND;
    return buffer;
}

static void assert_next_row(GstHarness *harness, gint left, gint right)
{
    g_autoptr(GstBuffer) buffer = gst_harness_pull(harness);
    guint8 row[16];

    fail_unless_equals_int(gst_buffer_extract(buffer, 0, row, sizeof row), sizeof row);
    fail_unless_equals_int(row[0], left);
    fail_unless_equals_int(row[15], right);
}

#define GREY_CAPS(width) "video/x-raw,format=GRAY8,height=4,framerate=1/1,width=" #width

GST_START_TEST(inputs_come_change_and_go_while_playing)
{
    g_autoptr(GstElement) mixer = gst_object_ref_sink(gst_parse_launch(ours(__i__), NULL));
    g_autoptr(GstHarness) early = gst_harness_new_with_element(mixer, "sink_0", "src");

    gst_harness_set_caps_str(early, GREY_CAPS(16), GREY_CAPS(16));
    gst_harness_push(early, new_grey(10, 16, 0));
    assert_next_row(early, 10, 10);

    GstHarness *late = gst_harness_new_with_element(mixer, "sink_1", NULL);

    gst_harness_set_src_caps_str(late, GREY_CAPS(8));
    gst_harness_push(late, new_grey(200, 8, 1));
    gst_harness_push(early, new_grey(11, 16, 1));
    assert_next_row(early, 200, 11);

    gst_child_proxy_set(GST_CHILD_PROXY(mixer), "sink_1::zorder", 0, NULL);
    gst_harness_push(late, new_grey(201, 8, 2));
    gst_harness_push(early, new_grey(12, 16, 2));
    assert_next_row(early, 12, 12);

    /* After new caps, the base class waits for one more buffer. */
    gst_harness_set_src_caps_str(late, GREY_CAPS(4));
    gst_child_proxy_set(GST_CHILD_PROXY(mixer), "sink_1::xpos", 12, "sink_1::zorder", 5, NULL);
    for (gint i = 3; i < 5; i++) {
        gst_harness_push(late, new_grey(199 + i, 4, i));
        gst_harness_push(early, new_grey(10 + i, 16, i));
    }
    assert_next_row(early, 13, 202);
    assert_next_row(early, 14, 203);

    gst_harness_teardown(late);
    fail_unless_equals_int(mixer->numsinkpads, 1);
    gst_harness_push(early, new_grey(15, 16, 5));
    assert_next_row(early, 15, 15);
}
GST_END_TEST

GST_START_TEST(alpha_counts_on_a_canvas_without_it)
{
    g_autoptr(Mix) mix =
        play(mix_new(ours(__i__), "background=black", "video/x-raw,format=NV12",
                     "videotestsrc num-buffers=1 pattern=solid-color "
                     "foreground-color=0x80FFFFFF ! video/x-raw,format=BGRA ! m."));

    fail_unless_equals_int(luma_at(mix, 0, 5, 5), 16 + 110);
}
GST_END_TEST

GST_START_TEST(a_size_past_the_limit_is_an_error)
{
    g_autoptr(Mix) mix =
        mix_new(ours(1), "sink_0::width=20000", SMALL_CANVAS, WHITE_SQUARE(1) " ! m.");
    g_autoptr(GError) error = NULL;

    gst_element_set_state(mix->pipeline, GST_STATE_PLAYING);

    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(mix->pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);

    gst_message_parse_error(message, &error, NULL);
    fail_unless(strstr(error->message, "scaled to 20000x16; each side must be from 0 to 16384"));
}
GST_END_TEST

static GstPadProbeReturn fail_when_told(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                        gpointer queues)
{
    GAsyncQueue **pair = queues;

    g_async_queue_push(pair[0], info);
    g_async_queue_pop(pair[1]);
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_FLUSHING;
    return GST_PAD_PROBE_HANDLED;
}

static void push_grey(GstHarness *harness, gsize size)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, size, NULL);

    gst_buffer_memset(buffer, 0, 99, size);
    GST_BUFFER_PTS(buffer) = 0;
    GST_BUFFER_DURATION(buffer) = GST_SECOND;
    fail_unless_equals_int(gst_harness_push(harness, buffer), GST_FLOW_OK);
}

GST_START_TEST(caps_queued_at_a_flush_are_not_lost)
{
    g_autoptr(GstHarness) harness =
        gst_harness_new_with_padnames("delcorecompositor", "sink_0", "src");
    g_autoptr(GAsyncQueue) arrived = g_async_queue_new(), go_on = g_async_queue_new();
    GAsyncQueue *queues[] = {arrived, go_on};
    const gulong probe = gst_pad_add_probe(harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
                                           fail_when_told, queues, NULL);
    GstSegment segment;

    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=64,height=64,framerate=1/1");
    push_grey(harness, 4096);
    g_async_queue_pop(arrived);
    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=4,height=4,framerate=1/1");
    g_async_queue_push(go_on, queues);
    while (gst_pad_get_task_state(GST_AGGREGATOR_SRC_PAD(harness->element)) == GST_TASK_STARTED)
        g_usleep(1000);
    gst_pad_remove_probe(harness->sinkpad, probe);

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_harness_push_event(harness, gst_event_new_flush_start());
    gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
    push_grey(harness, 16);
    gst_harness_push_event(harness, gst_event_new_eos());

    g_autoptr(GstBuffer) output = gst_harness_pull(harness);

    fail_unless(output);
    fail_if(gst_buffer_memcmp(output, 0, (const guint8[]){99, 99, 99, 99}, 4));
}
GST_END_TEST

GST_START_TEST(caps_from_before_a_stop_are_forgotten)
{
    g_autoptr(GstHarness) harness =
        gst_harness_new_with_padnames("delcorecompositor", "sink_0", "src");
    g_autoptr(GstQuery) drain = gst_query_new_drain();

    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=32,height=32,framerate=1/1");
    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=64,height=64,framerate=1/1");
    gst_pad_peer_query(harness->srcpad, drain);
    gst_element_set_state(harness->element, GST_STATE_READY);
    gst_harness_play(harness);

    gst_harness_push_event(harness, gst_event_new_stream_start("again"));
    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=4,height=4,framerate=1/1");
    push_grey(harness, 16);
    gst_harness_push_event(harness, gst_event_new_eos());

    g_autoptr(GstBuffer) output = gst_harness_pull(harness);

    fail_unless(output);
    fail_unless_equals_int(gst_buffer_get_size(output), 16);
}
GST_END_TEST

static Suite *compositor_suite(void)
{
    Suite *suite = suite_create("compositor");
    TCase *tests = test_suite_add_case(suite, "mosaic");

    tcase_add_loop_test(tests, blending_is_within_2_of_compositors, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, formats_sizes_rates_and_ends_may_differ, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, the_canvas_is_chosen_as_compositors);
    tcase_add_loop_test(tests, operators_are_compositors, 0, TEST_N_BACKENDS);
#if GST_CHECK_VERSION(1, 20, 0)
    tcase_add_loop_test(tests, sizes_are_compositors, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, the_base_class_is_told_to_ignore_inactive_pads);
#endif
    tcase_add_loop_test(tests, crops_and_turns_are_videocrops_and_videoflips, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, the_background_may_have_any_colour, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, twenty_inputs_are_scaled_by_jobs_without_a_copy, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, m420_goes_in_and_comes_out, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_controlled_input_moves_on_every_frame, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, inputs_come_change_and_go_while_playing, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, alpha_counts_on_a_canvas_without_it, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_size_past_the_limit_is_an_error);
    tcase_add_test(tests, caps_queued_at_a_flush_are_not_lost);
    tcase_add_test(tests, caps_from_before_a_stop_are_forgotten);
    return suite;
}

GST_CHECK_MAIN(compositor)
