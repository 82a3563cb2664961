/* delcoremotion's zones, what it ignores, and what its messages and regions say of them. */
#include "dsp_kernels/runtime/arithmetic.h"
#include "tests/support/element.h"
#include "tests/support/scene.h"

#define LEFT "<0,0, 0.5,0, 0.5,1, 0,1>"
#define RIGHT "<0.5,0, 2,0, 2,1, 0.5,1>"
/* A U, open at the top. */
#define CUP "<0,0, 0.2,0, 0.2,0.8, 0.8,0.8, 0.8,0, 1,0, 1,1, 0,1>"
#define NOTHING ((DelcoreRect){0})

typedef struct {
    GstHarness *harness;
    TestFrame *background;
    GstBuffer *output;
    guint n_frames;
} Camera;

static void camera_clear(Camera *camera)
{
    gst_buffer_replace(&camera->output, NULL);
    test_harness_free(camera->harness);
    test_frame_free(camera->background);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Camera, camera_clear)

static void show_frame(Camera *camera, const TestFrame *frame)
{
    GstBuffer *input = test_frame_to_buffer(frame);

    GST_BUFFER_PTS(input) = camera->n_frames++ * GST_SECOND;
    gst_buffer_replace(&camera->output, NULL);
    camera->output = gst_harness_push_and_pull(camera->harness, input);
}

static void show(Camera *camera, DelcoreRect first, DelcoreRect second)
{
    g_autoptr(TestFrame) frame = test_frame_copy(camera->background);

    test_frame_add_patch(frame, first, 50);
    test_frame_add_patch(frame, second, 50);
    show_frame(camera, frame);
}

/* It has seen six frames. */
static Camera open_camera(gint backend, const char *zones, const char *ignore, gint32 width,
                          gint32 height)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_M420, .width = width, .height = height};
    Camera camera = {test_harness_new_on(backend, "delcoremotion stop-frames=2", &info),
                     .background = test_frame_new_scene(info)};

    test_set_property(camera.harness->element, "zones", zones);
    test_set_property(camera.harness->element, "ignore", ignore);
    for (gint n = 0; n < 6; n++)
        show(&camera, NOTHING, NOTHING);
    return camera;
}

/* Each message since the last call, as "EVENT ZONE @SECOND X,Y,WIDTH,HEIGHT;". */
static void assert_events(const Camera *camera, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (GstMessage *message; (message = gst_bus_pop_filtered(
                                   GST_ELEMENT_BUS(camera->harness->element), GST_MESSAGE_ELEMENT));
         gst_message_unref(message)) {
        const GstStructure *structure = gst_message_get_structure(message);
        const GValue *regions = gst_structure_get_value(structure, "regions");
        guint64 timestamp;
        guint zone;

        g_string_append(text, gst_structure_get_string(structure, "event"));
        if (gst_structure_get_uint(structure, "zone", &zone))
            g_string_append_printf(text, " %u", zone);
        fail_unless(gst_structure_get_uint64(structure, "timestamp", &timestamp));
        g_string_append_printf(text, " @%d", (gint)(timestamp / GST_SECOND));
        for (guint i = 0; regions && i < 4 * gst_value_array_get_size(regions); i++)
            g_string_append_printf(text, i % 4 ? ",%d" : " %d",
                                   g_value_get_int(gst_value_array_get_value(
                                       gst_value_array_get_value(regions, i / 4), i % 4)));
        g_string_append_c(text, ';');
    }
    ck_assert_str_eq(text->str, expected);
}

/* The zones of the last frame's regions, a bit for each. */
static guint64 list_zones(const Camera *camera)
{
    gpointer state = NULL;
    guint64 zones = 0;

    for (GstMeta *meta;
         (meta = gst_buffer_iterate_meta_filtered(camera->output, &state,
                                                  GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
        guint zone;

        fail_unless(gst_structure_get_uint(gst_video_region_of_interest_meta_get_param(
                                               (GstVideoRegionOfInterestMeta *)meta, "motion"),
                                           "zone", &zone));
        zones |= (guint64)1 << zone;
    }
    return zones;
}

static const DelcoreRect on_left = {16, 16, 16, 24}, on_right = {112, 40, 24, 16};

GST_START_TEST(each_zone_starts_and_stops_by_itself)
{
    g_auto(Camera) camera = open_camera(__i__, "<" LEFT "," RIGHT ">", "<>", 160, 120);

    show(&camera, on_right, NOTHING);
    assert_events(&camera, "start 1 @6 108,36,32,24;");
    ck_assert_uint_eq(list_zones(&camera), 2);
    show(&camera, on_right, on_left);
    assert_events(&camera, "start 0 @7 12,12,24,32;");
    ck_assert_uint_eq(list_zones(&camera), 3);
    for (gint n = 0; n < 2; n++)
        show(&camera, on_left, NOTHING);
    assert_events(&camera, "stop 1 @7 108,36,32,24;");
    gst_harness_push_event(camera.harness, gst_event_new_eos());
    assert_events(&camera, "stop 0 @9 12,12,24,32;");
}
GST_END_TEST

GST_START_TEST(without_zones_the_picture_is_zone_0)
{
    g_auto(Camera) camera = open_camera(__i__, "<>", "<>", 160, 120);

    show(&camera, on_left, on_right);
    assert_events(&camera, "start 0 @6 12,12,24,32 108,36,32,24;");
    ck_assert_uint_eq(list_zones(&camera), 1);
}
GST_END_TEST

GST_START_TEST(a_thing_counts_in_every_zone_that_holds_enough_of_it)
{
    g_auto(Camera) camera = open_camera(
        __i__, "<" LEFT "," RIGHT ",<0,0, 1,0, 1,1, 0,1>,<5,5, 6,5, 6,6>>", "<>", 160, 120);

    show(&camera, (DelcoreRect){48, 16, 40, 16}, NOTHING);
    assert_events(&camera, "start 0 @6 44,12,40,24;start 2 @6 44,12,48,24;");
}
GST_END_TEST

GST_START_TEST(one_concave_zone_serves_two_sizes)
{
    for (gint32 scale = 1; scale <= 3; scale += 2) {
        g_auto(Camera) camera = open_camera(__i__, "<" CUP ">", "<>", 160 * scale, 120 * scale);

        show(&camera, (DelcoreRect){40 * scale, 8 * scale, 64 * scale, 40 * scale}, NOTHING);
        ck_assert_uint_eq(list_zones(&camera), 0);
        show(&camera, (DelcoreRect){40 * scale, 96 * scale, 24 * scale, 16 * scale}, NOTHING);
        ck_assert_uint_eq(list_zones(&camera), 1);
    }
}
GST_END_TEST

GST_START_TEST(there_may_be_64_zones_of_64_corners)
{
    g_autoptr(GString) zones = g_string_new(NULL);

    /* Squares, with 61 corners along the top. */
    for (gint i = 0; i < 64; i++) {
        const gint left = i % 8 * 125000, top = i / 8 * 125000;

        g_string_append(zones, i ? ",<" : "<<");
        for (gint k = 0; k < 61; k++)
            g_string_append_printf(zones, "0.%06d,0.%06d,", left + 2000 * k, top);
        g_string_append_printf(zones, "0.%06d,0.%06d,0.%06d,0.%06d,0.%06d,0.%06d>", left + 124999,
                               top, left + 124999, top + 124999, left, top + 124999);
    }
    g_string_append_c(zones, '>');

    g_auto(Camera) camera = open_camera(1, zones->str, "<>", 256, 256);

    show(&camera, (DelcoreRect){32, 64, 32, 32}, (DelcoreRect){224, 224, 32, 32});
    fail_unless(list_zones(&camera) == ((guint64)1 << 17 | (guint64)1 << 63));
}
GST_END_TEST

/* The size makes the last cells overlap their neighbours, into the ignored part. */
GST_START_TEST(what_is_ignored_raises_no_alarm_and_sways_no_light)
{
    const DelcoreRect ignored = {0, 0, 159, 95};
    g_auto(Camera) camera =
        open_camera(__i__, "<>", "<<0,0, 0.9875,0, 0.9875,0.7917, 0,0.7917>>", 161, 120);

    g_object_set(camera.harness->element, "minimum-area", 0, NULL);
    for (gint n = 0; n < 12; n++) {
        g_autoptr(TestFrame) frame = test_frame_copy(camera.background);

        test_frame_add_patch(frame, ignored, n % 2 ? 30 : -60);
        show_frame(&camera, frame);
    }
    assert_events(&camera, "");
    /* It changes just as most of the picture does, and would pass for light. */
    show(&camera, ignored, (DelcoreRect){40, 104, 24, 16});
    assert_events(&camera, "start 0 @18 36,100,32,20;");
}
GST_END_TEST

GST_START_TEST(all_may_be_ignored)
{
    g_auto(Camera) camera = open_camera(__i__, "<" LEFT ">", "<" LEFT "," RIGHT ">", 160, 120);

    show(&camera, on_left, NOTHING);
    show(&camera, (DelcoreRect){0, 0, 160, 120}, NOTHING);
    assert_events(&camera, "");
}
GST_END_TEST

GST_START_TEST(zones_change_while_playing_and_the_background_stays)
{
    g_auto(Camera) camera = open_camera(__i__, "<" LEFT ">", "<>", 160, 120);
    GstElement *element = camera.harness->element;

    show(&camera, on_left, on_right);
    assert_events(&camera, "start 0 @6 12,12,24,32;");
    test_set_property(element, "zones", "<" LEFT "," RIGHT ">");
    show(&camera, on_left, on_right);
    assert_events(&camera, "start 1 @7 108,36,32,24;");
    test_set_property(element, "zones", "<" RIGHT ">");
    show(&camera, on_left, on_right);
    assert_events(&camera, "stop 0 @7 12,12,24,32;stop 1 @7 108,36,32,24;start 0 @8 108,36,32,24;");
    test_set_property(element, "ignore", "<" RIGHT ">");
    show(&camera, on_left, on_right);
    ck_assert_uint_eq(list_zones(&camera), 0);
}
GST_END_TEST

GST_START_TEST(a_change_of_scene_ends_motion_and_is_told_once)
{
    g_auto(Camera) camera = open_camera(__i__, "<" LEFT ">", "<>", 160, 120);

    show(&camera, on_left, NOTHING);
    assert_events(&camera, "start 0 @6 12,12,24,32;");
    for (guint32 seed = 3; seed <= 7; seed += 2) {
        test_frame_fill_with_scene(camera.background, seed);
        show(&camera, NOTHING, NOTHING);
        ck_assert_uint_eq(list_zones(&camera), 0);
    }
    assert_events(&camera, "stop 0 @6 12,12,24,32;scene-change @7;");
    show(&camera, on_left, NOTHING);
    assert_events(&camera, "start 0 @10 12,12,24,32;");
}
GST_END_TEST

GST_START_TEST(a_malformed_polygon_is_named)
{
    const char *name = __i__ ? "zones" : "ignore";
    g_auto(Camera) camera = open_camera(1, "<" LEFT ">", "<>", 160, 120);
    g_autoptr(GstHarness) fresh = test_harness_new_on(1, "delcoremotion", &camera.background->info);
    g_autofree char *words = g_strconcat(name, ": polygon 1", NULL);

    test_set_property(fresh->element, name, "<" LEFT ",<0,0, 1,1>>");
    ck_assert_int_eq(gst_harness_push(fresh, test_frame_to_buffer(camera.background)),
                     GST_FLOW_ERROR);
    test_assert_message(fresh->element, GST_MESSAGE_ERROR, words);

    /* While playing, the last good ones stay. */
    test_set_property(camera.harness->element, name, "<" LEFT ",<0,0, 1,1>>");
    show(&camera, on_left, on_right);
    test_assert_message(camera.harness->element, GST_MESSAGE_WARNING, words);
    ck_assert_uint_eq(list_zones(&camera), 1);
}
GST_END_TEST

static Suite *zones_suite(void)
{
    Suite *suite = suite_create("motion-zones");
    TCase *tests = test_suite_add_case(suite, "zones");

#define ON_BOTH(test) tcase_add_loop_test(tests, test, 0, TEST_N_BACKENDS)
    ON_BOTH(each_zone_starts_and_stops_by_itself);
    ON_BOTH(without_zones_the_picture_is_zone_0);
    ON_BOTH(a_thing_counts_in_every_zone_that_holds_enough_of_it);
    ON_BOTH(one_concave_zone_serves_two_sizes);
    ON_BOTH(what_is_ignored_raises_no_alarm_and_sways_no_light);
    ON_BOTH(all_may_be_ignored);
    ON_BOTH(zones_change_while_playing_and_the_background_stays);
    ON_BOTH(a_change_of_scene_ends_motion_and_is_told_once);
    tcase_add_test(tests, there_may_be_64_zones_of_64_corners);
    tcase_add_loop_test(tests, a_malformed_polygon_is_named, 0, 2);
    return suite;
}

GST_CHECK_MAIN(zones)
