/* What becomes of a compositor input's size, memory, regions and pointer. */
#include "tests/support/element.h"

static GstHarness *open_input(const char *properties, const char *caps, const char *allowed)
{
    g_autoptr(GstElement) mixer =
        gst_object_ref_sink(gst_parse_launch("delcorecompositor backend=emulator", NULL));
    GstHarness *harness = gst_harness_new_with_element(mixer, "sink_0", "src");
    g_auto(GStrv) words = g_strsplit_set(properties, " =", -1);

    for (char **word = words; *word; word += 2)
        test_set_property(mixer->sinkpads->data, word[0], word[1]);
    gst_harness_set_caps_str(harness, caps, allowed);
    return harness;
}

static GstBuffer *new_second(gsize size, guint8 level, guint index)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, size, NULL);

    gst_buffer_memset(buffer, 0, level, size);
    GST_BUFFER_PTS(buffer) = index * GST_SECOND;
    GST_BUFFER_DURATION(buffer) = GST_SECOND;
    return buffer;
}

GST_START_TEST(other_pixel_aspects_give_compositors_sizes)
{
    static const struct {
        const char *properties, *input;
        gint width, height;
    } cases[] = {
        {"", "width=720,height=480,pixel-aspect-ratio=32/27", 853, 480},
        {"width=480 height=270", "width=704,height=576,pixel-aspect-ratio=10/11", 436, 270},
    };
    g_autofree char *caps =
        g_strconcat("video/x-raw,format=GRAY8,framerate=1/1,", cases[__i__].input, NULL);
    g_autoptr(GstHarness) harness =
        open_input(cases[__i__].properties, caps, "video/x-raw,pixel-aspect-ratio=1/1");
    GstVideoInfo info;

    gst_buffer_unref(gst_harness_push_and_pull(harness, new_second((gsize)720 * 576, 0, 0)));

    g_autoptr(GstCaps) output = gst_pad_get_current_caps(harness->sinkpad);

    gst_video_info_from_caps(&info, output);
    ck_assert_int_eq(info.width, cases[__i__].width);
    ck_assert_int_eq(info.height, cases[__i__].height);
}
GST_END_TEST

#define NV12_32X16 "video/x-raw,format=NV12,width=32,height=16,framerate=1/1"
#define NV12_SIZE (32 * 16 * 3 / 2)

GST_START_TEST(a_frame_that_is_shown_three_times_is_copied_once)
{
    g_autoptr(GstHarness) harness = open_input("xpos=2", NV12_32X16, "video/x-raw,framerate=3/1");

    for (guint i = 0; i < 2; i++)
        gst_harness_push(harness, new_second(NV12_SIZE, 50 + i, i));
    gst_harness_push_event(harness, gst_event_new_eos());
    for (guint i = 0; i < 6; i++) {
        g_autoptr(GstBuffer) output = gst_harness_pull(harness);

        fail_if(gst_buffer_memcmp(output, 20, &(guint8){50 + i / 3}, 1));
    }
    ck_assert_uint_eq(test_get_stat(harness->element, "copies"), 2);
}
GST_END_TEST

/* On NV12 the picture moves to 6,4. */
#define PLACE "xpos=5 ypos=3 width=64 height=8"

GST_START_TEST(regions_follow_their_input)
{
    g_autoptr(GstHarness) harness = open_input(PLACE, NV12_32X16, "video/x-raw,width=50,height=20");
    GstBuffer *input = new_second(NV12_SIZE, 0, 0);
    GstVideoRegionOfInterestMeta *region =
        gst_buffer_add_video_region_of_interest_meta(input, "face", 4, 3, 10, 4);

    region->id = 7;
    gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty("detection"));
    gst_buffer_add_video_region_of_interest_meta(input, "off the canvas", 24, 0, 8, 8);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

    ck_assert_uint_eq(gst_buffer_get_n_meta(output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    region = gst_buffer_get_video_region_of_interest_meta_id(output, 7);
    fail_unless(region->x == 14 && region->y == 5 && region->w == 20 && region->h == 3);
    ck_assert_str_eq(g_quark_to_string(region->roi_type), "face");
    fail_unless(gst_video_region_of_interest_meta_get_param(region, "detection"));
}
GST_END_TEST

GST_START_TEST(a_click_reaches_the_input_under_it)
{
    g_autoptr(GstHarness) harness = open_input(PLACE, NV12_32X16, "video/x-raw,width=50,height=20");
    guint count = 0;
    gdouble x = 0, y = 0;

    gst_buffer_unref(gst_harness_push_and_pull(harness, new_second(NV12_SIZE, 0, 0)));
    for (guint i = 0; i < 2; i++)
        gst_harness_push_upstream_event(
            harness,
            gst_event_new_navigation(gst_structure_new(
                "application/x-gst-navigation", "event", G_TYPE_STRING, "mouse-move", "pointer_x",
                G_TYPE_DOUBLE, 26.0, "pointer_y", G_TYPE_DOUBLE, i ? 15.0 : 7.0, NULL)));
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(harness));
         gst_event_unref(event))
        if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION)
            count += gst_structure_get(gst_event_get_structure(event), "pointer_x", G_TYPE_DOUBLE,
                                       &x, "pointer_y", G_TYPE_DOUBLE, &y, NULL);
    ck_assert_uint_eq(count, 1);
    fail_unless(x == 10 && y == 6);
}
GST_END_TEST

GST_START_TEST(regions_follow_a_crop_and_the_turn_of_a_tag)
{
    g_autoptr(GstHarness) harness =
        open_input("left=8 bottom=4 video-direction=auto", NV12_32X16, "video/x-raw");
    GstBuffer *input = new_second(NV12_SIZE, 0, 0);

    gst_harness_push_event(
        harness, gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
    gst_buffer_add_video_region_of_interest_meta(input, "face", 10, 2, 6, 4)->id = 7;

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta_id(output, 7);

    ck_assert_uint_eq(gst_buffer_get_size(output), 12 * 24 * 3 / 2);
    fail_unless(region->x == 6 && region->y == 2 && region->w == 4 && region->h == 6);
}
GST_END_TEST

/* The first pixel of the canvas, for a frame whose luma is ten times its column. */
static guint8 show_ramp(GstHarness *harness, guint index)
{
    GstBuffer *input = new_second(NV12_SIZE, 128, index);
    guint8 corner;

    for (gsize i = 0; i < (gsize)32 * 16; i++)
        gst_buffer_memset(input, i, (guint8)(i % 32 * 10), 1);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

    gst_buffer_extract(output, 0, &corner, 1);
    return corner;
}

GST_START_TEST(a_crop_moves_while_playing_and_a_bad_one_is_undone)
{
    g_autoptr(GstHarness) harness = open_input("crop=<2,0,8,8>", NV12_32X16, "video/x-raw");
    g_autoptr(GstBus) bus = gst_bus_new();
    GstPad *pad = harness->element->sinkpads->data;

    gst_element_set_bus(harness->element, bus);
    ck_assert_uint_eq(show_ramp(harness, 0), 20);
    test_set_property(pad, "crop", "<12,4,8,8>");
    ck_assert_uint_eq(show_ramp(harness, 1), 120);
    test_set_property(pad, "crop", "<30,4,8,8>");
    ck_assert_uint_eq(show_ramp(harness, 2), 120);
    test_assert_message(harness->element, GST_MESSAGE_WARNING, "sink_0: the crop (8x8 at 30,4)");
    gst_element_set_bus(harness->element, NULL);
    gst_bus_set_flushing(bus, TRUE);
}
GST_END_TEST

GST_START_TEST(m420_goes_only_where_it_is_named)
{
    test_stop(test_play("videotestsrc num-buffers=1 ! delcoreconvert ! video/x-raw,format=M420 ! "
                        "delcorecompositor ! videocrop left=2 ! fakesink"));
}
GST_END_TEST

static Suite *compositor_inputs_suite(void)
{
    Suite *suite = suite_create("compositor-inputs");
    TCase *tests = test_suite_add_case(suite, "inputs");

    tcase_add_loop_test(tests, other_pixel_aspects_give_compositors_sizes, 0, 2);
    tcase_add_test(tests, a_frame_that_is_shown_three_times_is_copied_once);
    tcase_add_test(tests, regions_follow_their_input);
    tcase_add_test(tests, a_click_reaches_the_input_under_it);
    tcase_add_test(tests, regions_follow_a_crop_and_the_turn_of_a_tag);
    tcase_add_test(tests, a_crop_moves_while_playing_and_a_bad_one_is_undone);
    tcase_add_test(tests, m420_goes_only_where_it_is_named);
    return suite;
}

GST_CHECK_MAIN(compositor_inputs)
