/* Bad values that are set while playing. */
#include "tests/faults/run.h"

#define N_FRAMES 8
#define FRAMES_PER_SHAPE 5

typedef struct {
    const char *element, *setting, *words;
} Mistake;

static const Mistake mistakes[] = {
    {"delcorebiquad", "frequency=1000000", "half"},
    {"delcorecompositor", "sink_1::width=20000", "sink_1 would be scaled to 20000x30"},
    {"delcoreconvert", "left=96", "does not fit a 96x64 picture"},
    {"delcoreconvert", "crop=<90,0,20,20>", "does not fit a 96x64 picture"},
    {"delcoreconvert", "crop=<1,2,3>", "crop takes <x,y,width,height>"},
    {"delcoreconvolve", "kernel=<1,2>", "make no square"},
    {"delcoredebayer", "color-matrix=<1,2>", "it takes nine"},
    {"delcorefir", "kernel=<1,1e12>", "tap 2"},
    {"delcorefir", "latency=100000", "the latency is 100000"},
    {"delcorekernel", "location=absent.dck", "absent.dck"},
    {"delcorekernel", "params=<nan>", "not a finite number"},
    {"delcorewarp", "perspective=<1,2,3,2,4,6,0,0,1>", "singular"},
};

typedef struct {
    Run *run;
    const char *setting;
} Slip;

static GstPadProbeReturn slip_at_frame_2(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                         gpointer data)
{
    const Slip *slip = data;

    if (GST_BUFFER_PTS(info->data) == 2 * FRAME_DURATION)
        run_set(slip->run, "subject0", slip->setting);
    return GST_PAD_PROBE_OK;
}

/* The new caps half-way must be served by the good value too. */
static Run *play(Case which, const char *first, const char *later)
{
    static const Shape shapes[] = {{"NV12", 96, 64, NULL}, {"NV12", 80, 48, NULL}};
    Run *run = run_new(which, &(Scene){.script = {N_FRAMES, SHAPES(shapes),
                                                  .frames_per_shape = FRAMES_PER_SHAPE}});
    Slip slip = {run, later};

    run_set(run, "subject0", first);
    if (later)
        gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, slip_at_frame_2,
                          &slip, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "after %s: %s", later, run->error);
    return run;
}

GST_START_TEST(a_bad_value_keeps_the_last_good_one)
{
    const Case which = case_of(__i__);
    /* The second is passthrough, where there is such a thing. */
    const char *const beginnings[] = {which.subject->usual, which.subject->changed};

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(mistakes); i++) {
        const Mistake *mistake = &mistakes[i / 2];

        /* Without gain, a peak's frequency does not count. */
        if (!g_str_equal(mistake->element, which.subject->element) ||
            g_str_equal(beginnings[i % 2], "gain=0"))
            continue;

        g_autoptr(Run) expected = play(which, beginnings[i % 2], NULL);
        g_autoptr(Run) run = play(which, beginnings[i % 2], mistake->setting);

        run_assert_same(expected, run, mistake->setting);
        ck_assert_uint_eq(run->warnings->len, 1);
        ck_assert_uint_eq(run_count_warnings(run, "keeping the last good settings"), 1);
        fail_unless(run_count_warnings(run, mistake->words), "%s", (char *)run->warnings->pdata[0]);
    }
}
GST_END_TEST

static void count_call(guint *count)
{
    ++*count;
}

GST_START_TEST(the_property_says_what_is_in_force)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, 64, 8);
    g_autoptr(GstHarness) harness = test_harness_new_on(1, "delcoreconvert left=3", &info);
    g_autoptr(TestFrame) frame = test_frame_new_noise(info);
    guint n_notices = 0;
    gint left;

    test_frame_free(test_harness_process(harness, frame, &info));
    g_object_set(harness->element, "left", 64, NULL);
    g_signal_connect_swapped(harness->element, "notify::left", G_CALLBACK(count_call), &n_notices);
    test_frame_free(test_harness_process(harness, frame, &info));
    g_object_get(harness->element, "left", &left, NULL);
    ck_assert_int_eq(left, 3);
    ck_assert_uint_eq(n_notices, 1);
}
GST_END_TEST

GST_START_TEST(no_frame_comes_between_settings_that_are_set_together)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, 64, 8);
    g_autoptr(GstHarness) harness = test_harness_new_on(1, "delcoreconvert right=40", &info);
    g_autoptr(TestFrame) frame = test_frame_new_noise(info);
    gint left;

    test_frame_free(test_harness_process(harness, frame, &info));
    /* As g_object_set() does around its list. */
    g_object_freeze_notify(G_OBJECT(harness->element));
    g_object_set(harness->element, "left", 40, NULL);
    test_frame_free(test_harness_process(harness, frame, &info));
    g_object_set(harness->element, "right", 0, NULL);
    g_object_thaw_notify(G_OBJECT(harness->element));
    test_frame_free(test_harness_process(harness, frame, &info));
    g_object_get(harness->element, "left", &left, NULL);
    ck_assert_int_eq(left, 40);
}
GST_END_TEST

GST_START_TEST(a_bad_mask_is_still_an_error)
{
    const Case which = {subject_find("delcoreoverlay"), "cpu", FALSE};
    g_autoptr(Run) run = run_new(which, &(Scene){.script.n_frames = N_FRAMES});
    Slip slip = {run, "masks=<<1,2,3>>"};

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, slip_at_frame_2,
                      &slip, NULL);
    run_set_state(run, GST_STATE_PLAYING);
    run_wait(run, TO_THE_END);
    run_assert_error(run, "not four integers");
    ck_assert_uint_eq(run->sinks[0].records->len, 3);
}
GST_END_TEST

static gboolean can_be_mistaken(const Subject *subject)
{
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (g_str_equal(mistakes[i].element, subject->element))
            return TRUE;
    return FALSE;
}

static Suite *refusal_suite(void)
{
    Cases *all = cases_new("refusal");
    TCase *others = test_suite_add_case(all->suite, "settings");

    for (gint i = 0; i < (gint)n_subjects * TEST_N_BACKENDS; i++)
        if (can_be_mistaken(case_of(i).subject))
            tcase_add_loop_test(all->cases[i], a_bad_value_keeps_the_last_good_one, i, i + 1);
    tcase_add_test(others, the_property_says_what_is_in_force);
    tcase_add_test(others, no_frame_comes_between_settings_that_are_set_together);
    tcase_add_test(others, a_bad_mask_is_still_an_error);
    return cases_finish(all);
}

GST_CHECK_MAIN(refusal)
