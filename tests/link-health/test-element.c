/* delcorelinkmon, on a made-up sysfs that changes while it plays. */
#include "tests/link-health/tree.h"

#include "tests/support/element.h"

#define PATIENCE (30 * GST_SECOND)
#define REPORTS (GST_MESSAGE_ELEMENT | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR)

static Tree *tree;
static GstElement *pipeline, *element;

/* These two run in the parent process, which outlives a test that fails. */
static void make_tree(void)
{
    tree = tree_new();
}

static void remove_tree(void)
{
    tree_free(tree);
}

static void reset_tree(void)
{
    tree_reset(tree);
    tree_add_link(tree, GEN3_X4);
}

/* Not in a fixture: gst-check waits for the streaming threads before that. */
static void stop(void)
{
    test_stop(g_steal_pointer(&pipeline));
    gst_object_unref(g_steal_pointer(&element));
}

static void build(const char *properties)
{
    g_autofree char *description = g_strdup_printf(
        "audiotestsrc is-live=true ! delcorelinkmon name=mon interval=5 root=\"%s\" %s ! fakesink",
        tree, properties);

    pipeline = gst_parse_launch(description, NULL);
    element = gst_bin_get_by_name(GST_BIN(pipeline), "mon");
}

static void play(const char *properties)
{
    build(properties);
    fail_if(gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE);
}

/* The very next report must be of @type. */
static GstMessage *next(GstMessageType type)
{
    GstMessage *message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, REPORTS);

    fail_unless(message != NULL);
    assert_equals_string(GST_MESSAGE_TYPE_NAME(message), gst_message_type_get_name(type));
    fail_unless(GST_MESSAGE_SRC(message) == GST_OBJECT(element));
    return message;
}

/* @fields must be among the message's. */
static void expect_event(const char *fields)
{
    g_autoptr(GstMessage) message = next(GST_MESSAGE_ELEMENT);
    g_autofree char *text = g_strconcat("delcore-link, ", fields, NULL);
    g_autoptr(GstStructure) expected = gst_structure_from_string(text, NULL);
    g_autofree char *found = gst_structure_to_string(gst_message_get_structure(message));

    fail_unless(gst_structure_is_subset(gst_message_get_structure(message), expected), "%s", found);
}

static void expect_alarm(GstMessageType type, const char *text)
{
    g_autoptr(GstMessage) message = next(type);
    g_autoptr(GError) error = NULL;

    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message,
                                                                                      &error, NULL);
    fail_unless(error->domain == GST_RESOURCE_ERROR);
    fail_unless(strstr(error->message, text) != NULL, "%s", error->message);
}

static void expect_silence(GstClockTime duration)
{
    fail_if(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), duration, REPORTS));
}

GST_START_TEST(reports_changes_while_playing)
{
    g_autofree char *verdict = NULL;

    play("");
    expect_event("event=found, link=\"0000:01:00.0\", verdict=healthy, width=(uint)4");
    expect_silence(50 * GST_MSECOND);
    tree_write(tree, CARD "/current_link_width", "1");
    expect_event("event=changed, verdict=degraded, previous=healthy, reason=narrow, width=(uint)1");
    expect_alarm(GST_MESSAGE_WARNING, "Link 0000:01:00.0 is degraded: 8 GT/s x1 where");
    g_object_get(element, "verdict", &verdict, NULL);
    assert_equals_string(verdict, "degraded");
    expect_silence(50 * GST_MSECOND);
    tree_write(tree, CARD "/current_link_width", "4");
    expect_event("event=changed, verdict=healthy, previous=degraded");
    expect_silence(50 * GST_MSECOND);
    stop();
}
GST_END_TEST

GST_START_TEST(sees_the_links_above_a_card)
{
    tree_add_switch(tree, "2.5 GT/s PCIe x1");
    play("links=03:00.0");
    expect_event("link=\"0000:01:00.0\", verdict=degraded, reason=narrow");
    expect_alarm(GST_MESSAGE_WARNING, "Link 0000:01:00.0 is degraded");
    /* 2.5 GT/s x 8/10 / 8 bits */
    expect_event("link=\"0000:03:00.0\", reason=upstream, capacity=(guint64)250000000");
    expect_alarm(GST_MESSAGE_WARNING, "Link 0000:03:00.0 is degraded");
    stop();
}
GST_END_TEST

GST_START_TEST(fails_at_the_chosen_level)
{
    tree_add_hca(tree);
    tree_write(tree, HCA "/counters/symbol_error", "0");
    tree_write(tree, CARD "/current_link_width", "63");
    play("links=hca_0 warn-on=never fail-on=down polling-limit=200");
    expect_event("event=found, link=hca_0/1");
    tree_write(tree, HCA "/counters/symbol_error", "40");
    expect_event("event=changed, verdict=degraded");
    expect_event("event=errors, counter=symbol_error, value=(guint64)40");
    tree_write(tree, HCA "/phys_state", "2: Polling");
    expect_event("event=changed, verdict=degraded, width=(uint)0");
    expect_event("event=changed, verdict=down, reason=polling");
    expect_alarm(GST_MESSAGE_ERROR, "Link hca_0/1 is down");
    stop();
}
GST_END_TEST

GST_START_TEST(settings_change_while_playing)
{
    tree_write(tree, CARD "/current_link_width", "2");
    play("interval=3600000 warn-on=down");
    expect_event("event=found, verdict=degraded");
    g_object_set(element, "interval", 5, NULL);
    expect_silence(30 * GST_MSECOND);
    gst_util_set_object_arg(G_OBJECT(element), "fail-on", "degraded");
    expect_alarm(GST_MESSAGE_ERROR, "is degraded");
    stop();
}
GST_END_TEST

GST_START_TEST(stops_at_once_and_starts_afresh)
{
    build("interval=3600000");
    for (guint run = 0; run < 3; run++) {
        gst_element_set_state(pipeline, GST_STATE_PAUSED);
        expect_event("event=found, verdict=healthy");
        gst_element_set_state(pipeline, GST_STATE_READY);
    }
    stop();
}
GST_END_TEST

GST_START_TEST(the_shortest_run_takes_a_sample)
{
    build("");
    for (guint run = 0; run < 50; run++) {
        gst_element_set_state(element, GST_STATE_PAUSED);
        gst_element_set_state(element, GST_STATE_READY);

        g_autoptr(GstMessage) message =
            gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ELEMENT);

        fail_unless(message != NULL, "run %u reported nothing", run);
    }
    stop();
}
GST_END_TEST

GST_START_TEST(refuses_a_bad_root)
{
    build("root=/nonexistent");
    assert_equals_int(gst_element_set_state(pipeline, GST_STATE_PLAYING), GST_STATE_CHANGE_FAILURE);
    expect_alarm(GST_MESSAGE_ERROR, "/nonexistent has no sys folder");
    stop();
}
GST_END_TEST

static GstHarness *harness_new(GstBus *bus)
{
    g_autoptr(GstElement) monitor =
        gst_object_ref_sink(gst_element_factory_make("delcorelinkmon", NULL));

    g_object_set(monitor, "root", tree, "interval", 5, "links", "01:00.0", NULL);
    gst_element_set_bus(monitor, bus);
    GstHarness *harness = gst_harness_new_with_element(monitor, "sink", "src");
    gst_harness_set_src_caps_str(harness, "application/x-anything");
    return harness;
}

GST_START_TEST(passes_buffers_and_queries_untouched)
{
    GstHarness *harness = harness_new(NULL);
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, 10, NULL);
    GstBufferList *list = gst_buffer_list_new();
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    GstAllocationParams params = {.align = 127};

    assert_equals_string(gst_structure_get_name(gst_caps_get_structure(caps, 0)),
                         "application/x-anything");
    fail_unless(gst_harness_push_and_pull(harness, buffer) == buffer);
    gst_buffer_list_add(list, buffer);
    assert_equals_int(gst_pad_push_list(harness->srcpad, list), GST_FLOW_OK);
    fail_unless(gst_harness_pull(harness) == buffer);
    gst_buffer_unref(buffer);

    gst_harness_set_propose_allocator(harness, NULL, &params);
    fail_unless(gst_pad_peer_query(harness->srcpad, query));
    params.align = 0;
    gst_query_parse_nth_allocation_param(query, 0, NULL, &params);
    assert_equals_int(params.align, 127);
    gst_harness_teardown(harness);
}
GST_END_TEST

typedef struct {
    GMutex stall;
    GAsyncQueue *threads;
} Sampling;

static GstBusSyncReply stall_sampler(GstBus *bus G_GNUC_UNUSED, GstMessage *message, gpointer data)
{
    Sampling *sampling = data;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
        g_async_queue_push(sampling->threads, g_thread_self());
        g_mutex_lock(&sampling->stall);
        g_mutex_unlock(&sampling->stall);
    }
    gst_message_unref(message);
    return GST_BUS_DROP;
}

GST_START_TEST(a_stalled_sampler_holds_up_no_buffer)
{
    g_autoptr(GAsyncQueue) threads = g_async_queue_new();
    Sampling sampling = {.threads = threads};
    g_autoptr(GstBus) bus = gst_bus_new();

    g_mutex_init(&sampling.stall);
    g_mutex_lock(&sampling.stall);
    gst_bus_set_sync_handler(bus, stall_sampler, &sampling, NULL);
    GstHarness *harness = harness_new(bus);
    fail_unless(g_async_queue_pop(threads) != g_thread_self());
    gst_buffer_unref(gst_harness_push_and_pull(harness, gst_buffer_new()));
    g_mutex_unlock(&sampling.stall);
    gst_harness_teardown(harness);
    g_mutex_clear(&sampling.stall);
}
GST_END_TEST

/* The link carries 250 MB/s. One buffer, sent again and again, makes any rate without copying. */
GST_START_TEST(warns_near_capacity)
{
    g_autoptr(GstBus) bus = gst_bus_new();
    g_autoptr(GstBuffer) buffer = gst_buffer_new_allocate(NULL, 1000000, NULL);
    guint64 rate = 0;

    tree_add_function(tree, CARD, "0x040000", "2.5 GT/s PCIe x1", "2.5 GT/s PCIe x1");
    GstHarness *harness = harness_new(bus);
    gst_harness_set_drop_buffers(harness, TRUE);
    /* 90 MB within a period of half a second or more is at most 72 %. */
    for (guint i = 0; i < 90; i++)
        gst_harness_push(harness, gst_buffer_ref(buffer));
    for (; !rate; g_usleep(10000)) {
        gst_harness_push(harness, gst_buffer_new_allocate(NULL, 1, NULL));
        g_object_get(harness->element, "byte-rate", &rate, NULL);
    }
    fail_unless(rate <= 180001000);
    fail_if(gst_bus_timed_pop_filtered(bus, 20 * GST_MSECOND, GST_MESSAGE_WARNING));

    g_autoptr(GstMessage) message = NULL;
    while (!(message = gst_bus_timed_pop_filtered(bus, 20 * GST_MSECOND, GST_MESSAGE_ELEMENT)))
        for (guint i = 0; i < 100; i++)
            gst_harness_push(harness, gst_buffer_ref(buffer));
    const GstStructure *structure = gst_message_get_structure(message);
    guint64 capacity;
    assert_equals_string(gst_structure_get_string(structure, "event"), "near-capacity");
    fail_unless(gst_structure_get(structure, "capacity", G_TYPE_UINT64, &capacity, "byte-rate",
                                  G_TYPE_UINT64, &rate, NULL));
    assert_equals_uint64(capacity, 250000000);
    fail_unless(rate >= 200000000);
    g_autoptr(GstMessage) warning = gst_bus_timed_pop_filtered(bus, PATIENCE, GST_MESSAGE_WARNING);
    fail_unless(warning != NULL);
    gst_bus_set_flushing(bus, TRUE);
    gst_harness_teardown(harness);
}
GST_END_TEST

static Suite *linkmon_suite(void)
{
    Suite *suite = suite_create("delcorelinkmon");
    TCase *tests = test_suite_add_case(suite, "general");

    tcase_add_unchecked_fixture(tests, make_tree, remove_tree);
    tcase_add_checked_fixture(tests, reset_tree, NULL);
    tcase_add_test(tests, reports_changes_while_playing);
    tcase_add_test(tests, sees_the_links_above_a_card);
    tcase_add_test(tests, fails_at_the_chosen_level);
    tcase_add_test(tests, settings_change_while_playing);
    tcase_add_test(tests, stops_at_once_and_starts_afresh);
    tcase_add_test(tests, the_shortest_run_takes_a_sample);
    tcase_add_test(tests, refuses_a_bad_root);
    tcase_add_test(tests, passes_buffers_and_queries_untouched);
    tcase_add_test(tests, a_stalled_sampler_holds_up_no_buffer);
    tcase_add_test(tests, warns_near_capacity);
    return suite;
}

GST_CHECK_MAIN(linkmon)
