/* Failed jobs, allocations and imports, and settings that cannot work. */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"

#define N_FRAMES 5

/* Large enough for several tiles, and so for both cores. */
static const Shape shapes[] = {{"NV12", 256, 160, NULL}};
static const Script script = {.n_frames = N_FRAMES, SHAPES(shapes)};

static guint64 stat_of(const Run *run, const char *name)
{
    return test_get_stat(run->subject, name);
}

static void assert_backend(const Run *run, const char *name)
{
    g_autoptr(GstStructure) stats = NULL;

    g_object_get(run->subject, "stats", &stats, NULL);
    ck_assert_str_eq(gst_structure_get_string(stats, "backend"), name);
}

/* The first few in turn and then ever fewer; every one where the counts are full. */
static guint advance(Case which, guint n, guint n_in_turn)
{
    return n + case_count(which, 1, n < n_in_turn ? 1 : n / 2);
}

/* Job timeouts are far longer than a test may take, so a core that waits for one fails it. */
static void fail_each_job(Case which, const char *kind)
{
    g_autoptr(Run) expected = run_play_reference(which, &script, NULL);
    guint n = 1;

    for (;; n = advance(which, n, 6)) {
        g_autofree char *fault = g_strdup_printf("fault=%s@%u", kind, n);
        g_autofree char *cause = g_strdup_printf("fault=%s was injected", kind);

        set_emulator_options("%s", fault);

        g_autoptr(Run) run = run_play(which, &(Scene){.script = script});

        run_assert_same(expected, run, fault);
        if (run->warnings->len == 0) {
            ck_assert_uint_eq(stat_of(run, "fallbacks"), 0);
            break;
        }
        fail_unless(run->warnings->len == 1 && run_count_warnings(run, cause) == 1, "%s: %s", fault,
                    (char *)run->warnings->pdata[0]);
        /* Every other frame was the DSP's. */
        ck_assert_uint_eq(stat_of(run, "fallbacks"), 1);
        ck_assert_uint_ge(stat_of(run, "jobs"), N_FRAMES - 1);
        assert_backend(run, "emulator");
    }
    ck_assert_uint_gt(n, N_FRAMES);
}

GST_START_TEST(a_failed_job_is_redone)
{
    fail_each_job(case_of(__i__), "error");
}
GST_END_TEST

GST_START_TEST(a_failed_transfer_is_redone_at_once)
{
    fail_each_job(case_of(__i__), "dma");
}
GST_END_TEST

/* On a loaded machine healthy jobs miss a short timeout too, so it grows until none does. */
static Run *play_with_hang(Case which, guint n)
{
    set_emulator_options("fault=hang@%u", n);
    for (guint64 timeout = 20 * GST_MSECOND;; timeout *= 3) {
        g_autofree char *properties = g_strdup_printf("timeout=%" G_GUINT64_FORMAT, timeout);
        g_autoptr(Run) run = run_try(which, &(Scene){.properties = properties, .script = script});

        if (run->warnings->len <= 1 || timeout > 10 * GST_SECOND)
            return g_steal_pointer(&run);
    }
}

GST_START_TEST(a_job_that_never_ends_is_redone)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) expected = run_play_reference(which, &script, NULL);
    g_autoptr(Run) clean = run_play(which, &(Scene){.script = script});
    const guint64 n_jobs = stat_of(clean, "jobs");

    run_set_state(clean, GST_STATE_NULL);
    for (guint n = 1; n <= n_jobs; n = advance(which, n, 3)) {
        g_autoptr(Run) run = play_with_hang(which, n);

        if (which.subject->traits & USER_CODE) {
            run_assert_error(run, "did not end within");
            continue;
        }
        fail_if(run->error, "%s", run->error);
        run_assert_same(expected, run, g_getenv("DELCORE_EMULATOR"));
        ck_assert_uint_eq(run_count_warnings(run, "did not end within"), 1);
        ck_assert_uint_eq(stat_of(run, "fallbacks"), 1);
        assert_backend(run, "emulator");
    }
}
GST_END_TEST

typedef struct {
    guint64 jobs, copies, fallbacks;
} Counts;

static GstPadProbeReturn note_counts(GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                     gpointer history)
{
    GstElement *subject = GST_PAD_PARENT(pad);
    const Counts counts = {test_get_stat(subject, "jobs"), test_get_stat(subject, "copies"),
                           test_get_stat(subject, "fallbacks")};

    g_array_append_val(history, counts);
    return GST_PAD_PROBE_OK;
}

/* What the last frame of the run has added. */
static Counts play_and_count_last(Run *run)
{
    g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(Counts));

    gst_pad_add_probe(run->subject->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, note_counts, history,
                      NULL);
    run_set_state(run, GST_STATE_PLAYING);
    fail_unless(run_wait(run, TO_THE_END), "%s: %s", g_getenv("DELCORE_EMULATOR"), run->error);

    const Counts *last = &g_array_index(history, Counts, history->len - 1);

    return (Counts){last->jobs - last[-1].jobs, last->copies - last[-1].copies,
                    last->fallbacks - last[-1].fallbacks};
}

static void fail_each_request(Case which, const char *kind, const Scene *scene, guint n_faults)
{
    g_autoptr(Run) expected = run_play_reference(which, &scene->script, NULL);
    g_autoptr(Run) clean = run_new(which, scene);
    const Counts usual = play_and_count_last(clean);
    const guint64 usual_copies = stat_of(clean, "copies");
    guint n = 1;

    run_set_state(clean, GST_STATE_NULL);

    const guint n_descriptors = count_descriptors();

    for (; n <= n_faults; n++) {
        g_autofree char *fault = g_strdup_printf("fault=%s@%u", kind, n);
        g_autofree char *cause = g_strdup_printf("fault=%s was injected", kind);

        set_emulator_options("%s", fault);

        g_autoptr(Run) run = run_new(which, scene);
        const Counts last = play_and_count_last(run);
        const gboolean is_counted =
            stat_of(run, "fallbacks") > 0 || stat_of(run, "copies") > usual_copies;

        run_assert_same(expected, run, fault);
        if (run->warnings->len == 0 && !is_counted)
            break;
        fail_unless(run->warnings->len == 1 && run_count_warnings(run, cause) == 1,
                    "%s gives %u warnings: %s", fault, run->warnings->len,
                    run->warnings->len ? (char *)run->warnings->pdata[0] : "");
        fail_unless(is_counted, "%s is not counted", fault);
        fail_unless(last.jobs == usual.jobs && last.fallbacks == 0, "%s keeps the DSP idle", fault);
        /* Two sources may run ahead of a mixer, and so allocate as late as its last frame. */
        fail_unless(last.copies == usual.copies || which.subject->traits & MIXES,
                    "%s costs copies for ever", fault);
    }
    ck_assert_uint_ge(n, MIN(n_faults, 8));
    ck_assert_uint_eq(count_descriptors(), n_descriptors);
}

GST_START_TEST(each_allocation_may_fail)
{
    fail_each_request(case_of(__i__), "alloc", &(Scene){.script.n_frames = N_FRAMES}, G_MAXUINT);
}
GST_END_TEST

GST_START_TEST(each_import_may_fail)
{
    /* The last output of a deinterlacer reads earlier frames too. */
    const guint n_read = case_of(__i__).subject->traits & DEINTERLACES ? 3 : 1;

    fail_each_request(case_of(__i__), "import",
                      &(Scene){.script = {.n_frames = N_FRAMES, .dress = dress_in_descriptor}},
                      N_FRAMES - n_read);
}
GST_END_TEST

GST_START_TEST(three_failures_in_a_row_leave_it_on_the_cpu)
{
    set_emulator_options("fault=error@3+");

    g_autoptr(Run) run = run_play_and_compare(case_of(__i__), &(Scene){.script.n_frames = 9});

    ck_assert_uint_eq(run->warnings->len, 3);
    ck_assert_uint_eq(run_count_warnings(run, "staying on the CPU"), 1);
    ck_assert_uint_eq(stat_of(run, "fallbacks"), 3);
    assert_backend(run, "cpu");
}
GST_END_TEST

GST_START_TEST(without_fallback_a_failure_is_an_error)
{
    static const char *const cases[][3] = {
        {"error@3", "fallback=false", "fault=error was injected"},
        {"dma@4", "fallback=false", "fault=dma was injected"},
        {"hang@2", "fallback=false timeout=20000000", "did not end within 20 ms"},
        {"alloc@1+", "fallback=false", "cannot allocate"},
    };
    const Case which = case_of(__i__);

    run_free(run_play_reference(which, &script, NULL));

    const guint n_descriptors = count_descriptors();

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        set_emulator_options("fault=%s", cases[i][0]);

        g_autoptr(Run) run = run_try(which, &(Scene){.properties = cases[i][1], .script = script});

        run_assert_error(run, cases[i][2]);
        ck_assert_uint_eq(stat_of(run, "fallbacks"), 0);
    }
    ck_assert_uint_eq(count_descriptors(), n_descriptors);
}
GST_END_TEST

GST_START_TEST(a_back_end_that_cannot_start_says_why)
{
    const Case which = case_of(__i__);
    g_autoptr(Run) absent =
        run_try(which, &(Scene){.properties = "backend=dsp device=/dev/no-such-elcore"});

    run_assert_error(absent, "/dev/no-such-elcore");
    run_assert_error(absent, g_strerror(ENOENT));
    set_emulator_options("stritc");

    g_autoptr(Run) misspelt = run_try(which, &(Scene){.script = script});

    run_assert_error(misspelt, "DELCORE_EMULATOR has no option \"stritc\"");

    /* Once the cause is removed, the same element starts. */
    run_set_state(misspelt, GST_STATE_NULL);
    set_emulator_options("cma=128M");
    run_set_state(misspelt, GST_STATE_PLAYING);
    fail_unless(run_wait(misspelt, TO_THE_END));
    ck_assert_uint_eq(stat_of(misspelt, "frames"), N_FRAMES);
}
GST_END_TEST

static Suite *recovery_suite(void)
{
    Cases *all = cases_new("recovery");

    ADD_FOR_SUBJECTS(all, a_failed_job_is_redone, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, a_failed_transfer_is_redone_at_once, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, a_job_that_never_ends_is_redone, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, each_allocation_may_fail, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, each_import_may_fail, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, three_failures_in_a_row_leave_it_on_the_cpu, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, without_fallback_a_failure_is_an_error, ANY_MEDIUM, 0, ON_EMULATOR);
    ADD_FOR_SUBJECTS(all, a_back_end_that_cannot_start_says_why, ANY_MEDIUM, 0, ON_EMULATOR);
    return cases_finish(all);
}

GST_CHECK_MAIN(recovery)
