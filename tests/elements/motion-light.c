/* Changes of light and of the scene that delcoremotion must not take for things, on a made-up
 * street and on a real one. */
#include "tests/support/element.h"
#include "tests/support/scene.h"

#include <math.h>

#define CALM_FRAMES 10
#define NOISE 4

typedef enum {
    FADE,
    LAMP,
    ADDED_LAMP,
    INFRARED,
    EXPOSURE,
    COVER,
    TURN
} Kind;
typedef enum {
    CLEAR,
    LETTERBOX,
    MASK,
    TAPE
} Obstacle;

#define ANY (-1)

typedef struct {
    const char *name;
    Kind kind;
    gint frames; /* that it takes */
    /* A lamp's gain and its radius in widths, or what infrared makes of Y, U and V. */
    gdouble amounts[3];
    Obstacle obstacle;
    gint scene_changes;
} Change;

static const Change changes[] = {
    {"a fade behind a letterbox", FADE, 40, {0.985}, LETTERBOX, 0},
    {"a fade behind a mask", FADE, 40, {0.985}, MASK, 0},
    {"a fade behind tape", FADE, 40, {0.985}, TAPE, 0},
    {"a dawn behind a mask", FADE, 20, {1.015}, MASK, 0},
    {"a wide lamp", LAMP, 1, {0.8, 0.3}, CLEAR, 1},
    {"a weak lamp", LAMP, 1, {0.3, 0.15}, CLEAR, ANY},
    {"a spotlight", LAMP, 1, {1, 0.1}, CLEAR, ANY},
    {"a lamp that goes out", LAMP, 1, {-0.5, 0.15}, CLEAR, ANY},
    {"a lamp that warms up", LAMP, 8, {0.6, 0.2}, CLEAR, ANY},
    {"a lamp that warms up slowly", LAMP, 30, {0.6, 0.2}, CLEAR, ANY},
    {"a lamp in mist", ADDED_LAMP, 1, {50, 0.12}, CLEAR, ANY},
    {"a lamp behind a letterbox", LAMP, 1, {0.6, 0.12}, LETTERBOX, ANY},
    {"infrared, with bright leaves", INFRARED, 1, {0.8, -1.5, -0.5}, CLEAR, 1},
    {"infrared, with bright reds", INFRARED, 1, {1, 0, 1.4}, CLEAR, ANY},
    {"infrared, with greys as they were", INFRARED, 1, {1, 0.6, -0.4}, CLEAR, ANY},
    {"infrared behind a letterbox", INFRARED, 1, {0.8, -1.5, -0.5}, LETTERBOX, 1},
    {"infrared in three steps", INFRARED, 3, {0.7, -1.5, 1}, CLEAR, ANY},
    {"a step of exposure", EXPOSURE, 1, {1.15}, CLEAR, 0},
    {"a step of exposure behind a mask", EXPOSURE, 1, {0.85}, MASK, 0},
    {"a cover", COVER, 1, {0}, CLEAR, 1},
    {"a cover behind a letterbox", COVER, 1, {0}, LETTERBOX, 1},
    {"a turn", TURN, 3, {0}, CLEAR, 1},
};

static char *clip;

/* Patches of colour, each with some grain. */
static TestFrame *make_street(guint32 seed)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_I420, .width = 320, .height = 240};
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    TestFrame *street = test_frame_new_scene(info);

    for (gint i = 0; i < 60; i++) {
        const gint left = g_rand_int_range(rand, 0, 300), top = g_rand_int_range(rand, 0, 220);
        const gint width = g_rand_int_range(rand, 12, 70), height = g_rand_int_range(rand, 12, 70);
        const gint luma = g_rand_int_range(rand, 40, 180), u = g_rand_int_range(rand, 90, 166);
        const gint v = g_rand_int_range(rand, 90, 166);

        for (gint y = top; y < MIN(top + height, info.height); y++) {
            for (gint x = left; x < MIN(left + width, info.width); x++) {
                test_frame_set(street, 0, x, y, luma + g_rand_int_range(rand, -12, 13));
                test_frame_set(street, 1, x / 2, y / 2, u);
                test_frame_set(street, 2, x / 2, y / 2, v);
            }
        }
    }
    return street;
}

static TestFrame *decode_street(void)
{
    const DelcoreVideoInfo info = {.format = DELCORE_FORMAT_I420, .width = 768, .height = 576};
    GstElement *pipeline =
        test_play("filesrc location=\"%s\" ! decodebin ! video/x-raw,format=I420 ! identity "
                  "eos-after=2 ! fakesink name=sink",
                  clip);
    TestFrame *street = test_get_last_frame(pipeline, &info);

    test_stop(pipeline);
    return street;
}

static gdouble find_luma(const TestFrame *street, const Change *change, gint step, gint x, gint y)
{
    const gint width = street->info.width, height = street->info.height;
    const gdouble luma = test_frame_get(street, 0, x, y), done = (gdouble)step / change->frames;
    const gdouble *amounts = change->amounts;

    switch (change->kind) {
    case FADE:
    case EXPOSURE:
        return luma * pow(amounts[0], step);
    case LAMP:
    case ADDED_LAMP: {
        const gdouble off = hypot(x - width / 2.0, y - height / 2.0) / (amounts[1] * width);

        return luma + done * amounts[0] * exp(-off * off / 2) * (change->kind == LAMP ? luma : 1);
    }
    case INFRARED:
        return luma + done * ((amounts[0] - 1) * luma +
                              amounts[1] * (test_frame_get(street, 1, x / 2, y / 2) - 128) +
                              amounts[2] * (test_frame_get(street, 2, x / 2, y / 2) - 128));
    case COVER:
        return step > 0 ? 20 : luma;
    case TURN:
        return test_frame_get(street, 0, (x + step * width / 5) % width, y);
    }
    g_assert_not_reached();
}

/* Each hides three fifths of the picture. */
static void obstruct(TestFrame *frame, Obstacle obstacle)
{
    const gint width = frame->info.width, height = frame->info.height;

    for (gint y = 0; y < height; y++)
        for (gint x = 0; x < width; x++)
            if (obstacle == LETTERBOX ? ABS(2 * y - height) * 5 > 2 * height : 5 * x < 3 * width)
                test_frame_set(frame, 0, x, y, obstacle == MASK ? 128 : 16);
}

static TestFrame *light(const TestFrame *street, const Change *change, gint step)
{
    TestFrame *frame = test_frame_copy(street);

    for (gint y = 0; y < street->info.height; y++) {
        for (gint x = 0; x < street->info.width; x++) {
            const gdouble luma = find_luma(street, change, step, x, y);

            test_frame_set(frame, 0, x, y, (gint)CLAMP(luma + 0.5, 0, 255));
        }
    }
    return frame;
}

/* Returns whether it has a region. Tape lies in front of the sensor, and so has its noise. */
static gboolean show(GstHarness *harness, const TestFrame *lit, Obstacle obstacle, GRand *rand)
{
    g_autoptr(TestFrame) frame = test_frame_copy(lit);

    if (obstacle == TAPE)
        obstruct(frame, obstacle);
    test_frame_expose(frame, 1, NOISE, rand);
    if (obstacle == LETTERBOX || obstacle == MASK)
        obstruct(frame, obstacle);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, test_frame_to_buffer(frame));

    return gst_buffer_get_meta(output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) != NULL;
}

typedef struct {
    gint starts, scene_changes;
} Events;

static Events take_events(GstHarness *harness)
{
    Events events = {0};

    for (GstMessage *message;
         (message = gst_bus_pop_filtered(GST_ELEMENT_BUS(harness->element), GST_MESSAGE_ELEMENT));
         gst_message_unref(message)) {
        const char *event = gst_structure_get_string(gst_message_get_structure(message), "event");

        events.starts += !g_strcmp0(event, "start");
        events.scene_changes += !g_strcmp0(event, "scene-change");
    }
    return events;
}

static void check(const TestFrame *street, const Change *change, gint backend)
{
    const gint width = street->info.width, height = street->info.height;
    g_autoptr(GstHarness) harness = test_harness_new_on(backend, "delcoremotion", &street->info);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(TestFrame) lit = test_frame_copy(street);
    /* A detector that is still wary of the noise would go blind in a fade, and raise no alarm. */
    const gint calm_frames = change->kind == FADE ? 4 * CALM_FRAMES : CALM_FRAMES;
    gint with_regions = 0;

    for (gint step = 1 - calm_frames; step <= change->frames + CALM_FRAMES; step++) {
        if (step >= 1 && step <= change->frames) {
            test_frame_free(lit);
            lit = light(street, change, step);
        }
        with_regions += show(harness, lit, change->obstacle, rand);
    }

    const Events events = take_events(harness);

    fail_unless(events.starts == 0 && with_regions == 0, "%s: %d starts, and regions in %d frames",
                change->name, events.starts, with_regions);
    fail_unless(change->scene_changes == ANY || events.scene_changes == change->scene_changes,
                "%s: %d changes of scene", change->name, events.scene_changes);

    const gboolean is_bright = test_frame_get(lit, 0, 2 * width / 3 + 12, height / 2) > 128;

    test_frame_add_patch(lit, (DelcoreRect){2 * width / 3, height / 2 - 16, 24, 32},
                         is_bright ? -40 : 40);
    fail_unless(show(harness, lit, change->obstacle, rand), "after %s, it is blind", change->name);
    ck_assert_int_eq(take_events(harness).starts, 1);
}

GST_START_TEST(on_a_made_up_street)
{
    g_autoptr(TestFrame) street = make_street(5);

    check(street, &changes[__i__], __i__ % TEST_N_BACKENDS);
}
GST_END_TEST

/* On these streets the brightest patches outrun the estimate of the light. */
GST_START_TEST(a_lamp_warms_up_over_bright_patches)
{
    static const Change warming = {"a lamp that warms up", LAMP, 8, {0.6, 0.2}, CLEAR, ANY};
    g_autoptr(TestFrame) street = make_street((const guint32[]){117, 161, 165}[__i__]);

    check(street, &warming, 1);
}
GST_END_TEST

GST_START_TEST(on_a_real_street)
{
    g_autoptr(TestFrame) street = decode_street();

    check(street, &changes[__i__], 1);
}
GST_END_TEST

/* Things that appear at once and stand still, which has most in common with light. */
GST_START_TEST(a_thing_of_any_size_under_half_is_found)
{
    static const DelcoreRect things[] = {{100, 100, 16, 16},
                                         {0, 0, 24, 24},
                                         {90, 50, 130, 140},
                                         {0, 0, 140, 240},
                                         {0, 140, 320, 100}};
    g_autoptr(TestFrame) street = make_street(5);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (gsize i = 0; i < 3 * G_N_ELEMENTS(things); i++) {
        g_autoptr(GstHarness) harness =
            test_harness_new_on(1, "delcoremotion minimum-area=64", &street->info);
        g_autoptr(TestFrame) frame = test_frame_copy(street);

        for (gint n = 0; n < CALM_FRAMES; n++)
            show(harness, frame, CLEAR, rand);
        test_frame_add_patch(frame, things[i / 3], (const gint[]){20, -35, 120}[i % 3]);
        fail_unless(show(harness, frame, CLEAR, rand), "thing %d", (gint)i);
    }
}
GST_END_TEST

GST_START_TEST(a_walker_is_followed_through_a_fade_behind_a_mask)
{
    g_autoptr(TestFrame) street = make_street(5);
    g_autoptr(GstHarness) harness = test_harness_new_on(1, "delcoremotion", &street->info);
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (gint step = 0; step < 40; step++) {
        g_autoptr(TestFrame) frame = light(street, &changes[1], step);

        if (step >= CALM_FRAMES)
            test_frame_add_patch(frame, (DelcoreRect){240, 4 * step, 24, 40}, 40);
        ck_assert_int_eq(show(harness, frame, MASK, rand), step >= CALM_FRAMES);
    }
}
GST_END_TEST

static Suite *light_suite(void)
{
    Suite *suite = suite_create("motion-light");
    TCase *tests = test_suite_add_case(suite, "light");

    tcase_add_loop_test(tests, on_a_made_up_street, 0, G_N_ELEMENTS(changes));
    if (clip)
        tcase_add_loop_test(tests, on_a_real_street, 0, G_N_ELEMENTS(changes));
    tcase_add_loop_test(tests, a_lamp_warms_up_over_bright_patches, 0, 3);
    tcase_add_test(tests, a_thing_of_any_size_under_half_is_found);
    tcase_add_test(tests, a_walker_is_followed_through_a_fade_behind_a_mask);
    return suite;
}

int main(int argc, char **argv)
{
    gst_check_init(&argc, &argv);
    clip = test_find_extra_data("media/pedestrians.avi");
    return gst_check_run_suite(light_suite(), "motion-light", __FILE__);
}
