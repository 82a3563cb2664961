/* delcoremultiscale: against delcoreconvert for its pictures, and against tee for the rest. */
#include "tests/support/element.h"

#define MOST_PADS 5
#define FRAME (GST_SECOND / 30)
#define SIZE(width, height) "width=" #width ",height=" #height ",pixel-aspect-ratio=1/1"
#define RAW "video/x-raw,"

static const DelcoreVideoInfo camera = {.format = DELCORE_FORMAT_NV12, .width = 192, .height = 108};

typedef struct {
    GstElement *element;
    GstHarness *input;
    GstHarness *outputs[MOST_PADS];
    guint n_frames;
} Rig;

/* @settings are the pad's, as in a launch line. */
static GstPad *add_output(Rig *rig, guint index, const char *caps, const char *settings)
{
    g_autofree char *name = g_strdup_printf("src_%u", index);
    g_auto(GStrv) words = g_strsplit(settings, " ", -1);
    GstHarness *output = gst_harness_new_with_element(rig->element, NULL, name);
    GstPad *pad = GST_PAD_PEER(output->sinkpad);

    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);

        test_set_property(pad, parts[0], parts[1]);
    }
    gst_harness_set_sink_caps_str(output, caps);
    rig->outputs[index] = output;
    return pad;
}

static GstPad *get_pad(const Rig *rig, guint index)
{
    return GST_PAD_PEER(rig->outputs[index]->sinkpad);
}

/* The harness gives its pad back as it ends. */
static void remove_output(Rig *rig, guint index)
{
    g_clear_pointer(&rig->outputs[index], gst_harness_teardown);
}

static Rig *rig_new(gint backend)
{
    Rig *rig = g_new0(Rig, 1);
    g_autoptr(GstBus) bus = gst_bus_new();

    rig->element = gst_object_ref_sink(gst_element_factory_make("delcoremultiscale", NULL));
    test_set_property(rig->element, "backend", test_backend_name(backend));
    test_set_property(rig->element, "timeout", "60000000000");
    gst_element_set_bus(rig->element, bus);
    rig->input = gst_harness_new_with_element(rig->element, "sink", NULL);
    return rig;
}

static void rig_start(const Rig *rig, const DelcoreVideoInfo *info)
{
    g_autofree char *caps = test_caps_for(info);

    gst_harness_set_src_caps_str(rig->input, caps);
}

static void rig_free(Rig *rig)
{
    gst_bus_set_flushing(GST_ELEMENT_BUS(rig->element), TRUE);
    for (guint i = 0; i < MOST_PADS; i++)
        remove_output(rig, i);
    gst_harness_teardown(rig->input);
    gst_object_unref(rig->element);
    g_free(rig);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

static GstBuffer *new_frame(Rig *rig)
{
    g_autoptr(TestFrame) frame = test_frame_new_noise(camera);
    GstBuffer *buffer = test_frame_to_buffer(frame);

    GST_BUFFER_PTS(buffer) = gst_util_uint64_scale(rig->n_frames++, GST_SECOND, 30);
    GST_BUFFER_DURATION(buffer) = FRAME;
    return buffer;
}

static GstFlowReturn push(Rig *rig)
{
    return gst_harness_push(rig->input, new_frame(rig));
}

static void push_many(Rig *rig, guint count)
{
    for (guint i = 0; i < count; i++)
        ck_assert_int_eq(push(rig), GST_FLOW_OK);
}

static GstVideoInfo get_info(const GstHarness *output)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(output->sinkpad);
    GstVideoInfo info;

    fail_unless(gst_video_info_from_caps(&info, caps));
    return info;
}

static guint count_events(GstHarness *output, GstEventType type)
{
    guint count = 0;

    for (GstEvent *event; (event = gst_harness_try_pull_event(output)); gst_event_unref(event))
        count += GST_EVENT_TYPE(event) == type;
    return count;
}

/* The caps and the latest frame are those of a converter with these settings. */
static void assert_as_converter(GstHarness *output, const char *caps, const char *settings)
{
    g_autofree char *description = g_strconcat("delcoreconvert backend=cpu ", settings, NULL);
    g_autofree char *input_caps = test_caps_for(&camera);
    g_autoptr(GstHarness) converter = test_harness_new(description, input_caps, caps);
    g_autoptr(GstBuffer) wanted = gst_harness_push_and_pull(converter, new_frame(&(Rig){0}));
    g_autoptr(GstCaps) wanted_caps = gst_pad_get_current_caps(converter->sinkpad);
    g_autoptr(GstCaps) got_caps = gst_pad_get_current_caps(output->sinkpad);
    g_autoptr(GstBuffer) got = gst_harness_pull(output);
    const GstVideoInfo layout = get_info(output);
    DelcoreVideoInfo info = {.width = layout.width, .height = layout.height};

    while (gst_harness_buffers_in_queue(output) > 0) {
        gst_buffer_unref(got);
        got = gst_harness_pull(output);
    }
    fail_unless(gst_caps_is_equal(got_caps, wanted_caps), "%s", gst_caps_to_string(got_caps));
    fail_unless(delcore_format_from_name(GST_VIDEO_INFO_NAME(&layout), &info.format));

    g_autoptr(TestFrame) got_frame = test_frame_from_buffer(&info, got);
    g_autoptr(TestFrame) wanted_frame = test_frame_from_buffer(&info, wanted);

    ck_assert_int_eq(test_frame_max_difference(got_frame, wanted_frame), 0);
}

GST_START_TEST(each_pad_is_a_converter)
{
    static const char *const pads[MOST_PADS][2] = {
        {RAW SIZE(128, 72), "method=lanczos"},
        {RAW "format=RGB," SIZE(64, 64), "border-color=0xFF203040"},
        {RAW "format=BGRA", "left=11 bottom=20 video-direction=90r alpha-value=0.5"},
        {RAW "format=YUY2,width=50", "crop=<20,10,100,60> video-direction=horiz"},
        {RAW "format=I420," SIZE(90, 50), "left=-1 right=-1 add-borders=false"},
    };
    g_autoptr(Rig) rig = rig_new(__i__);

    for (guint i = 0; i < MOST_PADS; i++)
        add_output(rig, i, pads[i][0], pads[i][1]);
    rig_start(rig, &camera);
    push_many(rig, 2);
    for (guint i = 0; i < MOST_PADS; i++)
        assert_as_converter(rig->outputs[i], pads[i][0], pads[i][1]);
    ck_assert_uint_eq(test_get_stat(rig->element, "frames"), 2);
    /* Of the input, which is in system memory: once a frame, and not once a pass. */
    ck_assert_uint_eq(test_get_stat(rig->element, "copies"), __i__ == 0 ? 2 : 0);
}
GST_END_TEST

/* Deep formats and a fourth plane have passes of their own, and the second takes two frames. */
GST_START_TEST(other_kinds_of_format_may_skip_frames)
{
    static const char *const formats[] = {RAW "format=A420", RAW "format=I420_10LE",
                                          RAW "format=RGB"};
    g_autoptr(Rig) rig = rig_new(__i__);
    g_autofree char *input_caps = test_caps_for(&camera);

    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        add_output(rig, i, formats[i], i == 0 ? "max-rate=1" : "");
    rig_start(rig, &camera);
    push_many(rig, 2);
    add_output(rig, 3, formats[2], "");
    push_many(rig, 2);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[0]), 1);
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GstHarness) converter =
            test_harness_new("delcoreconvert backend=cpu", input_caps, formats[i]);
        g_autoptr(GstBuffer) wanted = gst_harness_push_and_pull(converter, new_frame(&(Rig){0}));
        g_autoptr(GstBuffer) got = gst_harness_pull(rig->outputs[i]);
        GstMapInfo map;

        fail_unless(gst_buffer_map(wanted, &map, GST_MAP_READ));
        ck_assert_int_eq(gst_buffer_memcmp(got, 0, map.data, get_info(converter).size), 0);
        gst_buffer_unmap(wanted, &map);
    }
}
GST_END_TEST

GST_START_TEST(a_camera_reads_each_frame_once)
{
    const guint64 least = (1920 * 1080 + 1280 * 720 + 640 * 360) * 3 / 2 + 480 * 270 * 3;
    GstElement *pipeline =
        test_play("videotestsrc num-buffers=2 pattern=black ! " RAW "format=NV12," SIZE(
            1920, 1080) " ! delcoremultiscale name=m backend=emulator timeout=60000000000 "
                        "src_2::method=nearest-neighbour"
                        " m. ! queue ! fakesink m. ! queue ! " RAW SIZE(
                            1280, 720) " ! fakesink"
                                       " m. ! queue ! " RAW SIZE(
                                           640, 360) " ! fakesink"
                                                     " m. ! queue ! " RAW
                                                     "format=RGB," SIZE(480, 270) " ! fakesink");

    ck_assert_uint_gt(test_get_stat_of(pipeline, "m", "dma-bytes"), least);
    ck_assert_uint_le(test_get_stat_of(pipeline, "m", "dma-bytes"), 2 * least * 6 / 5);
    ck_assert_uint_eq(test_get_stat_of(pipeline, "m", "copies"), 0);
    test_stop(pipeline);
}
GST_END_TEST

GST_START_TEST(a_free_source_gives_the_largest_size)
{
    GstElement *pipeline =
        test_play("videotestsrc num-buffers=1 ! delcoremultiscale name=m backend=cpu"
                  " m. ! queue ! " RAW SIZE(64, 48) ",framerate=5/1 ! fakesink"
                                                    " m. ! queue ! " RAW SIZE(
                                                        400, 300) ",framerate=50/1 ! fakesink");
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "m");
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(element->sinkpads->data);
    GstVideoInfo info;

    fail_unless(gst_video_info_from_caps(&info, caps));
    fail_unless(info.width == 400 && info.height == 300 && info.fps_n == 50);
    test_stop(pipeline);
}
GST_END_TEST

GST_START_TEST(an_equal_output_passes)
{
    g_autoptr(Rig) rig = rig_new(__i__);

    add_output(rig, 0, "video/x-raw", "");
    add_output(rig, 1, "video/x-raw", "max-rate=1");
    rig_start(rig, &camera);

    g_autoptr(GstBuffer) input = new_frame(rig);

    ck_assert_int_eq(gst_harness_push(rig->input, gst_buffer_ref(input)), GST_FLOW_OK);
    for (guint i = 0; i < 2; i++) {
        g_autoptr(GstBuffer) output = gst_harness_pull(rig->outputs[i]);

        fail_unless(gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(input, 0));
    }
    ck_assert_uint_eq(test_get_stat(rig->element, "frames") + test_get_stat(rig->element, "copies"),
                      0);
}
GST_END_TEST

GST_START_TEST(padding_passes_only_to_those_who_read_metas)
{
    g_autoptr(Rig) rig = rig_new(1);
    GstBuffer *input = gst_buffer_new_allocate(NULL, 256 * 162, NULL);
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0, 256 * 108};
    gint strides[GST_VIDEO_MAX_PLANES] = {256, 256};

    add_output(rig, 0, "video/x-raw", "");
    rig_start(rig, &camera);
    gst_buffer_memset(input, 0, 77, 256 * 162);
    gst_buffer_add_video_meta_full(input, 0, GST_VIDEO_FORMAT_NV12, 192, 108, 2, offsets, strides);
    ck_assert_int_eq(gst_harness_push(rig->input, input), GST_FLOW_OK);

    g_autoptr(GstBuffer) output = gst_harness_pull(rig->outputs[0]);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->input->srcpad);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, FALSE);

    ck_assert_uint_eq(gst_buffer_get_size(output), 192 * 162);
    fail_unless(gst_pad_peer_query(rig->input->srcpad, query));
    fail_if(gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL));
    fail_if(gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL));
}
GST_END_TEST

GST_START_TEST(a_snapshot_costs_one_frame_a_second)
{
    g_autoptr(Rig) rig = rig_new(__i__);

    add_output(rig, 0, "video/x-raw", "");
    add_output(rig, 1, RAW "format=RGB", "max-rate=1");
    rig_start(rig, &camera);
    push_many(rig, 90);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[0]), 90);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[1]), 3);
    ck_assert_uint_eq(test_get_stat(rig->element, "frames"), 3);
    ck_assert_int_eq(get_info(rig->outputs[1]).fps_n, 1);
    for (guint i = 0; i < 3; i++) {
        g_autoptr(GstBuffer) buffer = gst_harness_pull(rig->outputs[1]);

        ck_assert_uint_eq(GST_BUFFER_PTS(buffer), i * GST_SECOND);
        ck_assert_uint_eq(GST_BUFFER_DURATION(buffer), GST_SECOND);
    }

    /* After a seek the first frame is kept, so that a sink can preroll. */
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_harness_push_event(rig->input, gst_event_new_flush_start());
    gst_harness_push_event(rig->input, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(rig->input, gst_event_new_segment(&segment));
    rig->n_frames = 70;
    push_many(rig, 1);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[1]), 4);
}
GST_END_TEST

GST_START_TEST(rates_hold_under_jitter_and_without_times)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(Rig) rig = rig_new(1);
    const guint expected[] = {300, 120, 5, 290};

    add_output(rig, 0, "video/x-raw", "max-rate=30");
    add_output(rig, 1, "video/x-raw", "max-rate=12");
    add_output(rig, 2, RAW "framerate=1/2", "");
    add_output(rig, 3, "video/x-raw", "max-rate=29");
    rig_start(rig, &camera);
    for (guint i = 0; i < 300; i++) {
        GstBuffer *buffer = new_frame(rig);

        GST_BUFFER_PTS(buffer) += i > 0 ? g_rand_int_range(rand, 0, FRAME / 3) : 0;
        if (__i__ == 1)
            GST_BUFFER_PTS(buffer) = GST_CLOCK_TIME_NONE;
        ck_assert_int_eq(gst_harness_push(rig->input, buffer), GST_FLOW_OK);
    }
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[i]), expected[i]);
    g_object_set(get_pad(rig, 1), "max-rate", G_MAXINT, NULL);
    push_many(rig, 10);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[1]), 130);
    ck_assert_int_eq(get_info(rig->outputs[1]).fps_n, 30);
}
GST_END_TEST

static GstPad *request_pad(const Rig *rig)
{
    return gst_element_request_pad(
        rig->element, gst_element_get_pad_template(rig->element, "src_%u"), NULL, NULL);
}

/* A harness stops its element as it ends, so this branch is a plain sink. */
static GstElement *link_branch(GstPad *pad)
{
    GstElement *branch = gst_object_ref_sink(gst_parse_bin_from_description(
        "capsfilter caps=video/x-raw,format=GRAY8,width=48 ! fakesink name=sink async=false", TRUE,
        NULL));

    gst_element_set_state(branch, GST_STATE_PLAYING);
    ck_assert_int_eq(gst_pad_link(pad, branch->sinkpads->data), GST_PAD_LINK_OK);
    return branch;
}

static void remove_branch(const Rig *rig, GstPad *pad, GstElement *branch)
{
    gst_element_release_request_pad(rig->element, pad);
    gst_object_unref(pad);
    gst_element_set_state(branch, GST_STATE_NULL);
    gst_object_unref(branch);
}

static gpointer push_for_long(gpointer rig)
{
    push_many(rig, 200);
    return NULL;
}

GST_START_TEST(pads_come_and_go)
{
    static const GstEventType order[] = {GST_EVENT_STREAM_START, GST_EVENT_CAPS, GST_EVENT_SEGMENT};
    g_autoptr(Rig) rig = rig_new(__i__);

    add_output(rig, 0, RAW SIZE(96, 54), "");
    rig_start(rig, &camera);
    push_many(rig, 2);
    add_output(rig, 1, RAW "format=RGB", "top=8");
    push_many(rig, 1);
    for (guint i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autoptr(GstEvent) event = gst_harness_pull_event(rig->outputs[1]);

        ck_assert_int_eq(GST_EVENT_TYPE(event), order[i]);
    }
    assert_as_converter(rig->outputs[1], RAW "format=RGB", "top=8");

    GThread *source = g_thread_new("source", push_for_long, rig);

    while (gst_harness_buffers_received(rig->outputs[0]) < 203) {
        GstPad *pad = request_pad(rig);
        GstElement *branch = link_branch(pad);

        g_usleep(300);
        remove_branch(rig, pad, branch);
    }
    g_thread_join(source);
    assert_as_converter(rig->outputs[0], RAW SIZE(96, 54), "");
    ck_assert_uint_eq(count_events(rig->outputs[0], GST_EVENT_CAPS), 1);
}
GST_END_TEST

static void push_two(Rig *rig)
{
    push_many(rig, 2);
}

/* gst_pad_link() emits "linked" before it asks the pad to renegotiate, and frames can come between.
 */
GST_START_TEST(frames_may_come_while_a_pad_is_being_linked)
{
    g_autoptr(Rig) rig = rig_new(__i__);
    GstPad *pad = request_pad(rig);

    add_output(rig, 1, RAW SIZE(96, 54), "");
    rig_start(rig, &camera);
    push_many(rig, 1);
    g_signal_connect_swapped(pad, "linked", G_CALLBACK(push_two), rig);

    GstElement *branch = link_branch(pad);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(branch), "sink");
    g_autoptr(GstSample) sample = NULL;

    g_object_get(sink, "last-sample", &sample, NULL);
    fail_unless(sample != NULL);
    ck_assert_uint_eq(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), 2 * GST_SECOND / 30);
    ck_assert_uint_eq(gst_harness_buffers_received(rig->outputs[1]), 3);
    remove_branch(rig, pad, branch);
}
GST_END_TEST

GST_START_TEST(pads_renegotiate_apart)
{
    g_autoptr(Rig) rig = rig_new(__i__);

    add_output(rig, 0, RAW SIZE(96, 54), "");
    add_output(rig, 1, RAW SIZE(64, 36), "");
    add_output(rig, 2, RAW "format=GRAY8", "");
    rig_start(rig, &camera);
    push_many(rig, 1);

    const guint n_upstream = gst_harness_upstream_events_received(rig->input);

    gst_harness_set_sink_caps_str(rig->outputs[1], RAW "format=BGRx," SIZE(40, 40));
    g_object_set(get_pad(rig, 2), "left", 92, NULL);
    push_many(rig, 1);
    assert_as_converter(rig->outputs[0], RAW SIZE(96, 54), "");
    assert_as_converter(rig->outputs[1], RAW "format=BGRx," SIZE(40, 40), "");
    assert_as_converter(rig->outputs[2], RAW "format=GRAY8", "left=92");
    ck_assert_uint_eq(count_events(rig->outputs[0], GST_EVENT_CAPS), 1);
    ck_assert_uint_eq(gst_harness_upstream_events_received(rig->input), n_upstream);
}
GST_END_TEST

GST_START_TEST(a_bad_crop_names_its_pad)
{
    g_autoptr(Rig) rig = rig_new(1);
    GstPad *pad = add_output(rig, 3, RAW SIZE(96, 54), "left=200");
    gint left;

    rig_start(rig, &camera);
    ck_assert_int_eq(push(rig), GST_FLOW_ERROR);
    test_assert_message(rig->element, GST_MESSAGE_ERROR, "src_3: the crop");
    g_object_set(pad, "left", 10, NULL);
    push_many(rig, 1);
    g_object_set(pad, "left", 192, NULL);
    push_many(rig, 1);
    test_assert_message(rig->element, GST_MESSAGE_WARNING, "last good settings: src_3");
    g_object_get(pad, "left", &left, NULL);
    ck_assert_int_eq(left, 10);
    assert_as_converter(rig->outputs[3], RAW SIZE(96, 54), "left=10");
}
GST_END_TEST

static GstFlowReturn answer_as_told(GstPad *pad, G_GNUC_UNUSED GstObject *parent, GstBuffer *buffer)
{
    gst_buffer_unref(buffer);
    return *(const GstFlowReturn *)pad->chaindata;
}

static GstFlowReturn combine(const char *factory, const GstFlowReturn *flows)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(factory, NULL));
    Rig rig = {element, gst_harness_new_with_element(element, "sink", NULL), {0}, 0};

    for (guint i = 0; i < 2; i++) {
        add_output(&rig, i, "video/x-raw", "");
        gst_pad_set_chain_function_full(rig.outputs[i]->sinkpad, answer_as_told,
                                        (gpointer)&flows[i], NULL);
    }
    rig_start(&rig, &camera);

    const GstFlowReturn flow = push(&rig);

    remove_output(&rig, 0);
    remove_output(&rig, 1);
    gst_harness_teardown(rig.input);
    return flow;
}

GST_START_TEST(flows_combine_as_in_tee)
{
    static const GstFlowReturn flows[] = {GST_FLOW_OK,  GST_FLOW_NOT_LINKED,     GST_FLOW_FLUSHING,
                                          GST_FLOW_EOS, GST_FLOW_NOT_NEGOTIATED, GST_FLOW_ERROR};

    for (gsize i = 0; i < G_N_ELEMENTS(flows) * G_N_ELEMENTS(flows); i++) {
        const GstFlowReturn pair[] = {flows[i / G_N_ELEMENTS(flows)],
                                      flows[i % G_N_ELEMENTS(flows)]};

        ck_assert_int_eq(combine("delcoremultiscale", pair), combine("tee", pair));
    }

    g_autoptr(Rig) rig = rig_new(1);

    rig_start(rig, &camera);
    ck_assert_int_eq(push(rig), GST_FLOW_NOT_LINKED);
    g_object_set(rig->element, "allow-not-linked", TRUE, NULL);
    ck_assert_int_eq(push(rig), GST_FLOW_OK);
    add_output(rig, 0, RAW "framerate=60/1", "");
    ck_assert_int_eq(push(rig), GST_FLOW_NOT_NEGOTIATED);
}
GST_END_TEST

static void assert_region(GstHarness *output, DelcoreRect place)
{
    g_autoptr(GstBuffer) buffer = gst_harness_pull(output);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta(buffer);

    fail_unless((region != NULL) == (place.width > 0));
    fail_unless(!region || ((gint)region->x == place.x && (gint)region->y == place.y &&
                            (gint)region->w == place.width && (gint)region->h == place.height));
}

GST_START_TEST(regions_and_pointers_follow_each_pad)
{
    g_autoptr(Rig) rig = rig_new(1);
    GstBuffer *input = new_frame(rig);
    gdouble x = 0, y = 0;

    add_output(rig, 0, "video/x-raw", "");
    add_output(rig, 1, RAW SIZE(96, 54), "");
    add_output(rig, 2, "video/x-raw", "video-direction=90r");
    add_output(rig, 3, "video/x-raw", "left=100");
    rig_start(rig, &camera);
    gst_buffer_add_video_region_of_interest_meta(input, "face", 20, 10, 40, 30);
    ck_assert_int_eq(gst_harness_push(rig->input, input), GST_FLOW_OK);
    assert_region(rig->outputs[0], (DelcoreRect){20, 10, 40, 30});
    assert_region(rig->outputs[1], (DelcoreRect){10, 5, 20, 15});
    assert_region(rig->outputs[2], (DelcoreRect){68, 20, 30, 40});
    assert_region(rig->outputs[3], (DelcoreRect){0});

    gst_harness_push_upstream_event(
        rig->outputs[1],
        gst_event_new_navigation(gst_structure_new(
            "application/x-gst-navigation", "event", G_TYPE_STRING, "mouse-move", "pointer_x",
            G_TYPE_DOUBLE, 30.0, "pointer_y", G_TYPE_DOUBLE, 10.0, NULL)));
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(rig->input));
         gst_event_unref(event))
        if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION)
            gst_structure_get(gst_event_get_structure(event), "pointer_x", G_TYPE_DOUBLE, &x,
                              "pointer_y", G_TYPE_DOUBLE, &y, NULL);
    fail_unless(x == 60 && y == 20, "%g, %g", x, y);
}
GST_END_TEST

GST_START_TEST(only_automatic_pads_obey_the_tag)
{
    static const char *const tags[] = {"rotate-0", "rotate-90"};
    g_autoptr(Rig) rig = rig_new(1);

    add_output(rig, 0, "video/x-raw", "video-direction=auto");
    add_output(rig, 1, "video/x-raw", "");
    rig_start(rig, &camera);
    gst_harness_push_event(
        rig->input, gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tags[1], NULL)));
    push_many(rig, 1);
    assert_as_converter(rig->outputs[0], "video/x-raw", "video-direction=90r");
    assert_as_converter(rig->outputs[1], "video/x-raw", "");
    for (guint i = 0; i < 2; i++) {
        g_autoptr(GstEvent) event =
            gst_pad_get_sticky_event(rig->outputs[i]->sinkpad, GST_EVENT_TAG, 0);
        g_autofree char *tag = NULL;
        GstTagList *list;

        gst_event_parse_tag(event, &list);
        fail_unless(gst_tag_list_get_string(list, GST_TAG_IMAGE_ORIENTATION, &tag));
        ck_assert_str_eq(tag, tags[i]);
    }
}
GST_END_TEST

static Suite *multiscale_suite(void)
{
    Suite *suite = suite_create("multiscale");
    TCase *tests = test_suite_add_case(suite, "multiscale");

    tcase_add_loop_test(tests, each_pad_is_a_converter, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, other_kinds_of_format_may_skip_frames, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_camera_reads_each_frame_once);
    tcase_add_test(tests, a_free_source_gives_the_largest_size);
    tcase_add_loop_test(tests, an_equal_output_passes, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, padding_passes_only_to_those_who_read_metas);
    tcase_add_loop_test(tests, a_snapshot_costs_one_frame_a_second, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, rates_hold_under_jitter_and_without_times, 0, 2);
    tcase_add_loop_test(tests, pads_come_and_go, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, frames_may_come_while_a_pad_is_being_linked, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, pads_renegotiate_apart, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, a_bad_crop_names_its_pad);
    tcase_add_test(tests, flows_combine_as_in_tee);
    tcase_add_test(tests, regions_and_pointers_follow_each_pad);
    tcase_add_test(tests, only_automatic_pads_obey_the_tag);
    return suite;
}

GST_CHECK_MAIN(multiscale)
