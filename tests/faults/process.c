/* The limits of a process: its descriptors, its contiguous memory, and being stopped. */
#include "tests/faults/run.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CHAINS 30
#define N_FRAMES 40

GST_START_TEST(a_quarter_of_the_descriptors_stays_free)
{
    const Case which = {subject_find("delcoredenoise"), "emulator", TRUE};
    const Scene scene = {"SOURCE ! delcoreconvert video-direction=180 backend=emulator "
                         "timeout=100000000000 ! SUBJECT ! SINK",
                         .script.n_frames = N_FRAMES, .holds = TRUE};
    g_autoptr(Run) expected = run_play((Case){which.subject, "cpu", FALSE}, &scene);
    Run *runs[MAX_CHAINS];
    struct rlimit old;
    guint n_warned = 0;

    getrlimit(RLIMIT_NOFILE, &old);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, old.rlim_max}), 0);
    for (guint i = 0; i < MAX_CHAINS; i++) {
        runs[i] = run_new(which, &scene);
        run_set_state(runs[i], GST_STATE_PAUSED);
        fail_unless(run_wait(runs[i], 1), "%s", runs[i]->error);
    }
    for (guint i = 0; i < MAX_CHAINS; i++) {
        run_set_state(runs[i], GST_STATE_PLAYING);
        fail_unless(run_wait(runs[i], TO_THE_END), "%s", runs[i]->error);
        run_assert_same(expected, runs[i], "among many");
        n_warned += run_count_warnings(runs[i], "ulimit -n") > 0;
    }
    ck_assert_uint_le(count_descriptors(), 768);
    ck_assert_uint_gt(n_warned, 0);
    ck_assert_uint_gt(test_get_stat(runs[0]->subject, "jobs"), 0);
    for (guint i = 0; i < MAX_CHAINS; i++)
        run_free(runs[i]);
    setrlimit(RLIMIT_NOFILE, &old);
}
GST_END_TEST

static const Shape vga[] = {{"NV12", 640, 480, NULL}};

/* The source takes all that its pool will give, before the first job. */
GST_START_TEST(jobs_have_their_memory_before_pools)
{
    set_emulator_options("cma=16M");

    g_autoptr(Run) run = run_play_and_compare(
        case_of(__i__), &(Scene){.script = {3, SHAPES(vga), .n_kept = 40}, .holds = TRUE});

    ck_assert_uint_ge(run_count_warnings(run, "a pool is using system memory"), 1);
    ck_assert_uint_eq(test_get_stat(run->subject, "fallbacks"), 0);
}
GST_END_TEST

GST_START_TEST(idle_buffers_are_given_back)
{
    const Scene hoard = {.script = {30, SHAPES(vga)}, .holds = TRUE};
    const Scene scene = {.script = {SHAPES(vga)}, .min_buffers = 16, .max_ahead = 1};

    set_emulator_options("cma=16M");

    g_autoptr(Run) idle = run_play(case_of(0), &hoard);
    g_autoptr(Run) run = run_new(case_of(0), &scene);
    guint64 copies = 0;

    g_array_unref(run_take_records(idle));
    run_set_state(run, GST_STATE_PLAYING);
    for (guint i = 0, n_clean = 0; n_clean < 2 * scene.min_buffers; i++) {
        fail_unless(run_wait(run, 1) && i < 1000, "the copies do not end");

        const guint64 now = test_get_stat(run->subject, "copies");

        n_clean = now == copies ? n_clean + 1 : 0;
        copies = now;
        g_array_unref(run_take_records(run));
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    ck_assert_uint_gt(copies, 0);
}
GST_END_TEST

static void ignore_signal(G_GNUC_UNUSED int number)
{
}

static GstPadProbeReturn tell_thread(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                     gpointer queue)
{
    g_async_queue_push(queue, GSIZE_TO_POINTER(pthread_self()));
    return GST_PAD_PROBE_OK;
}

/* Stops itself in the middle of a job. The signal afterwards has the waiting thread look at the
 * clock, as the end of the other core's job would. Returns whether the job has timed out. */
static gboolean hang_and_stop(void)
{
    Run *run = run_new((Case){subject_find("delcorekernel"), "emulator", TRUE},
                       &(Scene){.properties = "timeout=1000000000", .script.n_frames = 1});
    GAsyncQueue *queue = g_async_queue_new();

    signal(SIGUSR2, ignore_signal);
    gst_pad_add_probe(run->subject->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, tell_thread, queue,
                      NULL);
    run_set_state(run, GST_STATE_PLAYING);

    const pthread_t waiter = GPOINTER_TO_SIZE(g_async_queue_pop(queue));

    g_usleep(G_USEC_PER_SEC / 10);
    raise(SIGSTOP);
    pthread_kill(waiter, SIGUSR2);
    return !run_wait(run, TO_THE_END) && strstr(run->error, "did not end within");
}

/* The job never ends, so it must time out; but only after the process has run for that long. */
GST_START_TEST(time_spent_stopped_is_no_timeout)
{
    const gint64 timeout_us = G_USEC_PER_SEC;
    int ends[2], status;
    char byte;

    if (!test_has_own_process()) {
        g_print("# SKIP with CK_FORK=no, a forked process would lack GLib's threads\n");
        return;
    }
    ck_assert_int_eq(pipe(ends), 0);
    set_emulator_options("fault=hang@1");

    const pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(!hang_and_stop() || write(ends[1], "", 1) != 1);
    }
    close(ends[1]);
    fail_unless(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    g_usleep(timeout_us * 3 / 2);

    const gint64 resumed = g_get_monotonic_time();

    kill(child, SIGCONT);
    ck_assert_int_eq(read(ends[0], &byte, 1), 1);
    ck_assert_int_gt(g_get_monotonic_time() - resumed, timeout_us / 4);
    waitpid(child, NULL, 0);
    close(ends[0]);
}
GST_END_TEST

/* It takes its time, so that the other chains end meanwhile. */
static void count_stats(G_GNUC_UNUSED GstElement *pipeline, GObject *element,
                        G_GNUC_UNUSED GParamSpec *pspec)
{
    g_object_set_data(element, "told",
                      GUINT_TO_POINTER(GPOINTER_TO_UINT(g_object_get_data(element, "told")) + 1));
    g_usleep(G_USEC_PER_SEC / 5);
}

/* What gst-launch-1.0 -v listens to. */
GST_START_TEST(chains_that_end_together_each_tell_their_stats)
{
    static const char *const names[] = {"delcoreconvert", "delcoreblur", "delcoremultiscale",
                                        GST_CHECK_VERSION(1, 16, 0) ? "delcorecompositor"
                                                                    : "delcoreedge"};
    g_autoptr(GString) line = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(line,
                               "videotestsrc num-buffers=2 ! %s name=%s backend=cpu ! fakesink ",
                               names[i], names[i]);

    GstElement *pipeline = gst_parse_launch(line->str, NULL);

    g_signal_connect(pipeline, "deep-notify::stats", G_CALLBACK(count_stats), NULL);
    test_play_to_end(pipeline);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), names[i]);

        ck_assert_uint_eq(GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(element), "told")), 1);
    }
    test_stop(pipeline);
}
GST_END_TEST

static Suite *process_suite(void)
{
    Cases *all = cases_new("process");
    TCase *limits = test_suite_add_case(all->suite, "limits");

    ADD_FOR_SUBJECTS(all, jobs_have_their_memory_before_pools, VIDEO, 0, ON_EMULATOR);
    tcase_add_test(limits, a_quarter_of_the_descriptors_stays_free);
    tcase_add_test(limits, idle_buffers_are_given_back);
    tcase_add_test(limits, time_spent_stopped_is_no_timeout);
    tcase_add_test(limits, chains_that_end_together_each_tell_their_stats);
    return cases_finish(all);
}

GST_CHECK_MAIN(process)
