/* Several chains, and several processes, on one device. */
#include "tests/faults/run.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_CHAINS 8
#define N_FRAMES 10

static const Shape shapes[] = {{"NV12", 256, 160, NULL}};
static const Script script = {.n_frames = N_FRAMES, SHAPES(shapes)};

static Case emulated(guint subject)
{
    return case_of((gint)(subject % n_subjects) * TEST_N_BACKENDS);
}

typedef struct {
    guint64 jobs, fallbacks;
    guint n_timeouts, n_without_core;
} Totals;

/* Plays @count subjects side by side; each must give what it does alone. */
static Totals play_together(guint first, guint count, const char *properties)
{
    Run *runs[N_CHAINS];
    Totals totals = {0};

    for (guint i = 0; i < count; i++) {
        const Case which = emulated(first + i);
        const gboolean must_not_time_out = properties && which.subject->traits & USER_CODE;

        runs[i] = run_new(must_not_time_out ? emulated(0) : which,
                          &(Scene){.properties = properties, .script = script});
        run_set_state(runs[i], GST_STATE_PAUSED);
    }
    for (guint i = 0; i < count; i++)
        run_set_state(runs[i], GST_STATE_PLAYING);
    for (guint i = 0; i < count; i++)
        fail_unless(run_wait(runs[i], TO_THE_END), "%s", runs[i]->error);
    for (guint i = 0; i < count; i++) {
        g_autoptr(Run) alone = run_play_reference(runs[i]->which, &script, NULL);

        run_assert_same(alone, runs[i], runs[i]->which.subject->element);
        totals.jobs += test_get_stat(runs[i]->subject, "jobs");
        totals.fallbacks += test_get_stat(runs[i]->subject, "fallbacks");
        totals.n_timeouts += run_count_warnings(runs[i], "did not end within");
        totals.n_without_core += run_count_warnings(runs[i], "running on the CPU");
        run_free(runs[i]);
    }
    return totals;
}

GST_START_TEST(eight_chains_equal_their_solo_runs)
{
    const Totals totals = play_together(N_CHAINS * __i__, N_CHAINS, NULL);

    ck_assert_uint_eq(totals.fallbacks + totals.n_without_core, 0);
    ck_assert_uint_ge(totals.jobs, (guint64)N_CHAINS * N_FRAMES);
}
GST_END_TEST

GST_START_TEST(a_chain_is_not_starved_by_endless_ones)
{
    Run *others[N_CHAINS - 1];

    for (guint i = 0; i < G_N_ELEMENTS(others); i++) {
        others[i] = run_new(emulated(i), &(Scene){.script = {SHAPES(shapes)}});
        run_set_state(others[i], GST_STATE_PLAYING);
    }
    ck_assert_uint_eq(play_together(0, 1, NULL).fallbacks, 0);
    for (guint i = 0; i < G_N_ELEMENTS(others); i++)
        fail_unless(run_wait(others[i], N_FRAMES / 2));
    for (guint i = 0; i < G_N_ELEMENTS(others); i++)
        run_free(others[i]);
}
GST_END_TEST

GST_START_TEST(a_stuck_job_times_out_among_other_chains)
{
    set_emulator_options("fault=hang@20");

    const Totals totals = play_together(N_CHAINS * __i__, N_CHAINS, "timeout=300000000");

    /* A loaded machine may add to them. */
    ck_assert_uint_ge(totals.n_timeouts, 1);
    ck_assert_uint_eq(totals.fallbacks, totals.n_timeouts);
}
GST_END_TEST

/* The other core, which may be another chain's, must not be left waiting at the gate. */
GST_START_TEST(a_failed_transfer_costs_other_chains_nothing)
{
    set_emulator_options("fault=dma@20,fault=dma@91,fault=dma@142");
    ck_assert_uint_eq(play_together(N_CHAINS * __i__, N_CHAINS, NULL).fallbacks, 3);
}
GST_END_TEST

static char *folder;

static void make_folder(void)
{
    folder = g_dir_make_tmp("delcore-share-XXXXXX", NULL);
}

static void share_folder(void)
{
    set_emulator_options("share=%s", folder);
}

static void remove_folder(void)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        g_remove(path);
    }
    g_rmdir(folder);
    g_free(folder);
}

typedef struct {
    pid_t pid;
    int reports; /* it writes a byte once it streams, and one when its four chains were right */
} Rival;

static void await_report(const Rival *rival)
{
    char byte;

    ck_assert_int_eq(read(rival->reports, &byte, 1), 1);
}

static gboolean can_start_rival(void)
{
    if (!test_has_own_process())
        g_print("# SKIP with CK_FORK=no, a forked process would lack GLib's threads\n");
    return test_has_own_process();
}

/* A process that streams until it is killed. Call before there are any threads. */
static Rival start_rival(const char *properties)
{
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);

    const Rival rival = {fork(), ends[0]};

    if (rival.pid == 0) {
        Run *run = run_new(emulated(0), &(Scene){.properties = properties, .max_ahead = 2});

        prctl(PR_SET_PDEATHSIG, SIGKILL);
        run_set_state(run, GST_STATE_PLAYING);
        g_assert_true(run_wait(run, 1) && write(ends[1], "", 1) == 1);
        g_assert_cmpuint(play_together(4, 4, properties).jobs, >, 0);
        g_assert_true(write(ends[1], "", 1) == 1);
        for (; run_wait(run, 1); g_usleep(1000))
            g_array_unref(run_take_records(run));
        _exit(1);
    }
    close(ends[1]);
    await_report(&rival);
    return rival;
}

static void kill_rival(const Rival *rival)
{
    int status;

    await_report(rival);
    kill(rival->pid, SIGKILL);
    waitpid(rival->pid, &status, 0);
    fail_unless(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    close(rival->reports);
}

GST_START_TEST(two_processes_take_a_core_each)
{
    if (!can_start_rival())
        return;

    const Rival rival = start_rival("cores=1");
    const Totals totals = play_together(0, 4, NULL);

    ck_assert_uint_eq(totals.fallbacks + totals.n_without_core, 0);
    ck_assert_uint_ge(totals.jobs, (guint64)4 * N_FRAMES);
    kill_rival(&rival);
}
GST_END_TEST

GST_START_TEST(a_process_without_a_core_uses_the_cpu_until_the_other_is_killed)
{
    if (!can_start_rival())
        return;

    const Rival rival = start_rival(NULL);
    Totals totals = play_together(0, 4, NULL);

    ck_assert_uint_eq(totals.n_without_core, 4);
    ck_assert_uint_eq(totals.jobs, 0);
    kill_rival(&rival);

    totals = play_together(0, 1, NULL);
    ck_assert_uint_eq(totals.fallbacks + totals.n_without_core, 0);
    /* A job on each core for each frame. */
    ck_assert_uint_eq(totals.jobs, (guint64)2 * N_FRAMES);
}
GST_END_TEST

static Suite *sharing_suite(void)
{
    const gint n_groups = (gint)(n_subjects + N_CHAINS - 1) / N_CHAINS;
    Suite *suite = suite_create("sharing");
    TCase *chains = test_suite_add_case(suite, "chains");
    TCase *processes = test_suite_add_case(suite, "processes");

    subjects_prepare();
    tcase_add_loop_test(chains, eight_chains_equal_their_solo_runs, 0, n_groups);
    tcase_add_test(chains, a_chain_is_not_starved_by_endless_ones);
    tcase_add_loop_test(chains, a_stuck_job_times_out_among_other_chains, 0, n_groups);
    tcase_add_loop_test(chains, a_failed_transfer_costs_other_chains_nothing, 0, n_groups);
    tcase_add_unchecked_fixture(processes, make_folder, remove_folder);
    tcase_add_checked_fixture(processes, share_folder, NULL);
    tcase_add_test(processes, two_processes_take_a_core_each);
    tcase_add_test(processes, a_process_without_a_core_uses_the_cpu_until_the_other_is_killed);
    return suite;
}

GST_CHECK_MAIN(sharing)
