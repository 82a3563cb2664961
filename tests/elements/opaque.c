/* Caps features that the elements cannot read. */
#include "tests/support/element.h"

#define VIDEO "format=NV12,width=64,height=48,framerate=30/1"
#define GL_CAPS "video/x-raw(memory:GLMemory)," VIDEO
#define FRAME_SIZE (64 * 48 * 3 / 2)

static const char *const unknown_features[] = {
    "memory:GLMemory",
    "memory:NVMM",
    "meta:GstVideoGLTextureUploadMeta",
    "memory:SystemMemory, meta:GstVideoAffineTransformation",
    "memory:GLMemory, meta:GstVideoOverlayComposition",
};

static const struct {
    const char *ours, *stock;
} pairs[] = {
    {"delcoreconvert", "videoconvert"},
    {"delcoreconvert", "videoscale"},
    {"delcorebalance", "videobalance"},
    {"delcorebalance hue=0.5", "videobalance hue=0.5"},
    {"delcoredeinterlace", "deinterlace"},
    {"delcoreconvert video-direction=90r", "videoflip method=clockwise"},
    {"delcoreconvert gamma=2", "gamma gamma=2"},
    {"delcoremedian", "videomedian"},
};

/* What each can be set to that changes the picture. */
static const struct {
    const char *element, *property, *value;
} changes[] = {
    {"delcoreconvert", "left", "2"},          {"delcoreconvert", "bottom", "2"},
    {"delcoreconvert", "crop", "<0,0,8,8>"},  {"delcoreconvert", "video-direction", "180"},
    {"delcoreconvert", "levels", "<20,200>"}, {"delcoreconvert", "saturation", "0"},
    {"delcorebalance", "invert", "true"},     {"delcoredeinterlace", "mode", "interlaced"},
};

/* The buffer is too small to be a frame, so that reading it would be an error. */
static gboolean passes_unread(GstHarness *harness)
{
    g_autoptr(GstBuffer) input = gst_buffer_new_allocate(NULL, 8, NULL);

    if (gst_harness_push(harness, gst_buffer_ref(input)) != GST_FLOW_OK)
        return FALSE;

    g_autoptr(GstBuffer) output = gst_harness_try_pull(harness);
    g_autoptr(GstCaps) given = gst_pad_get_current_caps(harness->srcpad);
    g_autoptr(GstCaps) passed = gst_pad_get_current_caps(harness->sinkpad);

    fail_unless(output && gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(input, 0));
    fail_unless(gst_caps_is_subset(passed, given));
    return TRUE;
}

static gboolean links(const char *description, const char *caps)
{
    g_autoptr(GstHarness) harness = test_harness_new(description, NULL, NULL);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(caps);
    g_autoptr(GstCaps) offered = gst_pad_peer_query_caps(harness->srcpad, NULL);

    return gst_caps_can_intersect(offered, wanted);
}

GST_START_TEST(unknown_features_pass_where_they_pass_through_stock)
{
    for (gsize i = 0; i < G_N_ELEMENTS(pairs) * G_N_ELEMENTS(unknown_features); i++) {
        const char *stock = pairs[i % G_N_ELEMENTS(pairs)].stock;
        g_auto(GStrv) words = g_strsplit(stock, " ", 2);
        g_autofree char *ours = g_strconcat(pairs[i % G_N_ELEMENTS(pairs)].ours,
                                            " backend=", test_backend_name(__i__), NULL);
        g_autofree char *caps =
            g_strdup_printf("video/x-raw(%s)," VIDEO, unknown_features[i / G_N_ELEMENTS(pairs)]);

        if (!test_has_stock(words[0]))
            continue;
        /* An older GStreamer passes less. */
        if (GST_CHECK_VERSION(1, 22, 0) || links(stock, caps))
            fail_unless(links(ours, caps) == links(stock, caps), "%s, %s", ours, caps);
        if (links(ours, caps)) {
            g_autoptr(GstHarness) harness = test_harness_new(ours, caps, NULL);

            fail_unless(passes_unread(harness), "%s, %s", ours, caps);
            ck_assert_uint_eq(test_get_stat(harness->element, "frames"), 0);
        }
    }
}
GST_END_TEST

GST_START_TEST(the_compositor_takes_the_features_that_stock_takes)
{
    g_autoptr(GstElementFactory) ours = gst_element_factory_find("delcorecompositor");
    g_autoptr(GstElementFactory) stock = gst_element_factory_find("compositor");

    for (gsize i = 0; test_has_stock("compositor") && i <= G_N_ELEMENTS(unknown_features); i++) {
        g_autofree char *text = g_strdup_printf(
            "video/x-raw(%s)," VIDEO, i < G_N_ELEMENTS(unknown_features)
                                          ? unknown_features[i]
                                          : "memory:SystemMemory, meta:GstVideoOverlayComposition");
        g_autoptr(GstCaps) caps = gst_caps_from_string(text);

        ck_assert_int_eq(gst_element_factory_can_sink_any_caps(ours, caps),
                         gst_element_factory_can_sink_any_caps(stock, caps));
    }
}
GST_END_TEST

GST_START_TEST(a_setting_that_needs_the_pixels_refuses_them_and_says_why)
{
    g_autofree char *description = g_strdup_printf("%s %s=%s", changes[__i__].element,
                                                   changes[__i__].property, changes[__i__].value);
    g_autoptr(GstHarness) harness = test_harness_new(description, GL_CAPS, NULL);

    fail_if(passes_unread(harness));
    test_assert_message(harness->element, GST_MESSAGE_WARNING,
                        "cannot read video with the caps features memory:GLMemory");
}
GST_END_TEST

static char *get_as_text(GstElement *element, const char *property)
{
    g_auto(GValue) value = G_VALUE_INIT;

    g_value_init(&value,
                 g_object_class_find_property(G_OBJECT_GET_CLASS(element), property)->value_type);
    g_object_get_property(G_OBJECT(element), property, &value);
    return gst_value_serialize(&value);
}

GST_START_TEST(such_a_setting_is_taken_back_while_playing)
{
    const char *property = changes[__i__].property;
    g_autoptr(GstHarness) harness = test_harness_new(changes[__i__].element, GL_CAPS, NULL);
    g_autofree char *before = get_as_text(harness->element, property);
    g_autoptr(GstCaps) caps = gst_caps_from_string(GL_CAPS);

    fail_unless(passes_unread(harness));
    test_set_property(harness->element, property, changes[__i__].value);
    fail_unless(gst_pad_peer_query_accept_caps(harness->srcpad, caps));
    fail_unless(passes_unread(harness));
    test_assert_message(harness->element, GST_MESSAGE_WARNING, "can only be passed on");

    g_autofree char *after = get_as_text(harness->element, property);

    ck_assert_str_eq(after, before);
}
GST_END_TEST

GST_START_TEST(before_the_first_frame_it_is_an_error)
{
    g_autoptr(GstHarness) harness = test_harness_new(changes[__i__].element, GL_CAPS, NULL);

    test_set_property(harness->element, changes[__i__].property, changes[__i__].value);
    fail_if(passes_unread(harness));
    test_assert_message(harness->element, GST_MESSAGE_ERROR, "can only be passed on");
}
GST_END_TEST

GST_START_TEST(it_takes_effect_with_caps_that_can_be_read)
{
    g_autoptr(GstHarness) harness = test_harness_new(changes[__i__].element, GL_CAPS, NULL);

    fail_unless(passes_unread(harness));
    test_set_property(harness->element, changes[__i__].property, changes[__i__].value);
    gst_harness_set_src_caps_str(harness, "video/x-raw," VIDEO);
    for (guint i = 0; i < 2; i++)
        ck_assert_int_eq(gst_harness_push(harness, gst_harness_create_buffer(harness, FRAME_SIZE)),
                         GST_FLOW_OK);
    ck_assert_uint_eq(test_get_stat(harness->element, "frames"), 2);
}
GST_END_TEST

GST_START_TEST(upstream_that_has_a_choice_is_given_what_can_be_read)
{
    g_autoptr(GstHarness) harness = test_harness_new(changes[__i__].element, NULL, NULL);
    g_autoptr(GstCaps) choice = gst_caps_from_string(GL_CAPS "; video/x-raw," VIDEO);
    g_autoptr(GstCaps) opaque = gst_caps_from_string(GL_CAPS);
    g_autoptr(GstCaps) answer = gst_pad_peer_query_caps(harness->srcpad, choice);
    g_autoptr(GstCaps) last_resort = gst_pad_peer_query_caps(harness->srcpad, opaque);

    fail_if(gst_caps_is_empty(answer) || gst_caps_can_intersect(answer, opaque));
    fail_unless(gst_caps_can_intersect(last_resort, opaque));
}
GST_END_TEST

GST_START_TEST(nothing_passes_that_would_need_work)
{
    static const struct {
        const char *description, *input, *output;
    } cases[] = {
        {"delcoreconvert", GL_CAPS, "video/x-raw(memory:GLMemory),width=32"},
        {"delcoreconvert", GL_CAPS, "video/x-raw(memory:GLMemory),format=RGBA"},
        {"delcoreconvert", GL_CAPS, "video/x-raw"},
        {"delcoredeinterlace", GL_CAPS ",interlace-mode=interleaved", NULL},
        /* A mask may be set at any moment. */
        {"delcoreoverlay", GL_CAPS, NULL},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstHarness) harness =
            test_harness_new(cases[i].description, cases[i].input, cases[i].output);

        fail_if(passes_unread(harness), "case %zu", i);
    }
}
GST_END_TEST

GST_START_TEST(a_chain_links_and_plays)
{
    test_stop(test_play("fakesrc num-buffers=3 sizetype=fixed sizemax=8 format=time ! " GL_CAPS
                        " ! delcoreconvert ! queue ! delcoredeinterlace ! delcorebalance ! "
                        "delcoreconvert ! video/x-raw(memory:GLMemory) ! fakesink"));
}
GST_END_TEST

static Suite *opaque_suite(void)
{
    Suite *suite = suite_create("opaque");
    TCase *tests = test_suite_add_case(suite, "opaque");
    const gint n_changes = G_N_ELEMENTS(changes);

    tcase_add_loop_test(tests, unknown_features_pass_where_they_pass_through_stock, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_setting_that_needs_the_pixels_refuses_them_and_says_why, 0,
                        n_changes);
    tcase_add_loop_test(tests, such_a_setting_is_taken_back_while_playing, 0, n_changes);
    tcase_add_loop_test(tests, before_the_first_frame_it_is_an_error, 0, n_changes);
    tcase_add_loop_test(tests, it_takes_effect_with_caps_that_can_be_read, 0, n_changes);
    tcase_add_loop_test(tests, upstream_that_has_a_choice_is_given_what_can_be_read, 0, n_changes);
    tcase_add_test(tests, nothing_passes_that_would_need_work);
    if (GST_CHECK_VERSION(1, 16, 0))
        tcase_add_test(tests, the_compositor_takes_the_features_that_stock_takes);
    tcase_add_test(tests, a_chain_links_and_plays);
    return suite;
}

GST_CHECK_MAIN(opaque)
