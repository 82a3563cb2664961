/* Creating, queueing, polling, cancelling and profiling jobs. */
#include "libdelcore/driver/profile.h"
#include "tests/driver/support.h"

#define EVERY_EVENT (POLLIN | POLLPRI | POLLOUT)
#define HOLD STEPS({STEP_HOLD, 0, 0})

static void cancel(int job_fd)
{
    assert_call(ELCIOC_JOB_CANCEL, &(struct delcore30m_job){.fd = job_fd}, 0);
}

static void test_bad_creation(void)
{
    int cores_fd = new_cores(1, "sum").fd;
    const int not_cores[] = {-1, device_fd, new_resource(DELCORE30M_SDMA, 1).fd, new_memfd(1)};

    for (gsize i = 0; i < G_N_ELEMENTS(not_cores); i++)
        assert_call(ELCIOC_JOB_CREATE, &(struct delcore30m_job){.cores_fd = not_cores[i]}, EBADFD);
    assert_call(ELCIOC_JOB_CREATE, (&(struct delcore30m_job){.cores_fd = cores_fd, .inum = 16}),
                EINVAL);
    assert_call(ELCIOC_JOB_CREATE, (&(struct delcore30m_job){.cores_fd = cores_fd, .onum = 16}),
                EINVAL);
    for (gsize i = 0; i < G_N_ELEMENTS(not_cores); i++) {
        struct delcore30m_job job = {.fd = not_cores[i]};

        assert_call(ELCIOC_JOB_ENQUEUE, &job, EBADFD);
        assert_call(ELCIOC_JOB_STATUS, &job, EBADFD);
        assert_call(ELCIOC_JOB_CANCEL, &job, EBADFD);
    }
}

static void test_thirty_arguments(void)
{
    struct delcore30m_job job = {.inum = 15, .onum = 15, .sdmas_fd = 12345, .status = 99};
    Buffer buffers[30];

    job.cores_fd = new_cores(1, "number_arguments").fd;
    for (guint i = 0; i < 30; i++) {
        buffers[i] = new_buffer(i % 3 ? XYRAM : SYSTEM, i % 2, 4);
        buffers[i].words[0] = 1000 * i;
        *(i < 15 ? &job.input[i] : &job.output[i - 15]) = buffers[i].fd;
    }
    assert_call(ELCIOC_JOB_CREATE, &job, 0);
    g_assert_cmpint(job.status, ==, DELCORE30M_JOB_IDLE);
    g_assert_cmpint(run_job(keep(job.fd)), ==, DELCORE30M_JOB_SUCCESS);
    for (guint i = 0; i < 30; i++)
        g_assert_cmpuint(buffers[i].words[0], ==, 1001 * i);
}

static void test_two_cores(void)
{
    Scripted job = new_scripted(new_cores(2, "run_script").fd, 0, HOLD);

    enqueue(job.fd);
    wait_until_held(&job.scripts[0]);
    wait_until_held(&job.scripts[1]);
    let_go(&job.scripts[0]);
    g_assert_cmpint(poll_one(job.fd, EVERY_EVENT, 10), ==, 0);
    let_go(&job.scripts[1]);
    g_assert_cmpint(wait_for(job.fd), ==, DELCORE30M_JOB_SUCCESS);

    /* One core's failure does not leave the other waiting. */
    set_steps(&job.scripts[0], HOLD);
    set_steps(&job.scripts[1], STEPS({STEP_RETURN, 7, 0}));
    assert_job_fails(job.fd, "core 1: the kernel returned 7");
}

static void test_side_by_side(void)
{
    Scripted jobs[2];

    for (guint i = 0; i < 2; i++) {
        jobs[i] = new_scripted(new_cores(1, "run_script").fd, 0, HOLD);
        enqueue(jobs[i].fd);
    }
    /* Alone on core 1, a job is still thread 0. */
    wait_until_held(&jobs[0].scripts[0]);
    wait_until_held(&jobs[1].scripts[0]);
    let_go(&jobs[1].scripts[0]);
    g_assert_cmpint(wait_for(jobs[1].fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmpint(get_status(jobs[0].fd), ==, DELCORE30M_JOB_RUNNING);
}

static void test_queue(void)
{
    int cores_fd = new_cores(1, "run_script").fd;
    guint hazards = delcore_driver_get_n_hazards();
    Scripted jobs[4];

    for (guint i = 0; i < 4; i++) {
        jobs[i] = new_scripted(cores_fd, 0, HOLD);
        enqueue(jobs[i].fd);
    }
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards + 3);
    for (guint turn = 0; turn < 4; turn++) {
        wait_until_held(jobs[turn].scripts);
        for (guint i = turn; i < 4; i++) {
            g_assert_cmpint(get_status(jobs[i].fd), ==,
                            i == turn ? DELCORE30M_JOB_RUNNING : DELCORE30M_JOB_ENQUEUED);
            g_assert_cmpint(poll_one(jobs[i].fd, EVERY_EVENT, 0), ==, 0);
            assert_call(ELCIOC_JOB_ENQUEUE, &(struct delcore30m_job){.fd = jobs[i].fd}, EBUSY);
        }
        let_go(jobs[turn].scripts);
        g_assert_cmpint(wait_for(jobs[turn].fd), ==, DELCORE30M_JOB_SUCCESS);
    }
}

static void test_poll_results(void)
{
    int cores_fd = new_cores(1, "run_script").fd;
    Scripted job = new_scripted(cores_fd, 0, STEPS({STEP_RETURN, 1, 0}));
    struct delcore30m_job unzeroed = {.cores_fd = cores_fd, .rc = DELCORE30M_JOB_CANCELLED};

    g_assert_cmpint(poll_one(job.fd, EVERY_EVENT, -1), ==, POLLIN);
    g_assert_cmpint(poll_one(job.fd, POLLOUT, 5), ==, 0);
    assert_call(ELCIOC_JOB_CREATE, &unzeroed, 0);
    g_assert_cmpint(poll_one(keep(unzeroed.fd), EVERY_EVENT, -1), ==, POLLHUP);

    enqueue(job.fd);
    g_assert_cmpint(poll_one(job.fd, POLLOUT, -1), ==, POLLERR);
    set_steps(job.scripts, HOLD);
    enqueue(job.fd);
    cancel(job.fd);
    g_assert_cmpint(poll_one(job.fd, EVERY_EVENT, 0), ==, POLLHUP);
    set_steps(job.scripts, STEPS({STEP_DELAY, 2000000, 0}));
    enqueue(job.fd);
    g_assert_cmpint(poll_one(keep(dup(job.fd)), EVERY_EVENT, -1), ==, POLLIN);
    g_assert_cmpint(poll_one(job.fd, EVERY_EVENT, 0), ==, POLLIN);
}

static void test_poll_mixture(void)
{
    int cores_fd = new_cores(1, "run_script").fd, ends[2];
    Scripted job = new_scripted(cores_fd, 0, HOLD);

    g_assert_cmpint(pipe(ends), ==, 0);

    struct pollfd fds[] = {
        {device_fd, EVERY_EVENT, 0}, {new_buffer(SYSTEM, 0, 1).fd, EVERY_EVENT, 0},
        {cores_fd, EVERY_EVENT, 0},  {-1, POLLIN, 0},
        {job.fd, POLLIN, 0},         {keep(ends[0]), POLLIN, 0},
    };

    enqueue(job.fd);
    g_assert_cmpint(delcore_driver_poll(fds, 6, 5), ==, 0);
    g_assert_cmpint(write(keep(ends[1]), "", 1), ==, 1);
    g_assert_cmpint(delcore_driver_poll(fds, 6, -1), ==, 1);
    g_assert_cmpint(fds[5].revents, ==, POLLIN);
    cancel(job.fd);
    g_assert_cmpint(delcore_driver_poll(fds, 6, -1), ==, 2);
    g_assert_cmpint(fds[4].revents, ==, POLLHUP);
}

static void test_cancel_queued(void)
{
    int cores_fd = new_cores(1, "run_script").fd;
    Scripted jobs[4];

    for (guint i = 0; i < 4; i++) {
        jobs[i] = new_scripted(cores_fd, 0, HOLD);
        enqueue(jobs[i].fd);
    }
    cancel(jobs[1].fd);
    g_assert_cmpint(wait_for(jobs[1].fd), ==, DELCORE30M_JOB_CANCELLED);
    release(jobs[2].fd);
    g_assert_cmpint(get_status(jobs[0].fd), ==, DELCORE30M_JOB_RUNNING);
    cancel(jobs[0].fd);
    let_go(jobs[3].scripts);
    g_assert_cmpint(wait_for(jobs[3].fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmpuint(jobs[1].scripts->held + jobs[2].scripts->held, ==, 0);
    cancel(jobs[3].fd);
    g_assert_cmpint(wait_for(jobs[3].fd), ==, DELCORE30M_JOB_SUCCESS);
}

static void test_cancel_running(void)
{
    int cores_fd = new_cores(1, "fibonacci").fd;
    Buffer counter = new_buffer(XYRAM, 0, 4), value = new_buffer(XYRAM, 0, 4);
    const int fds[] = {counter.fd, value.fd, new_buffer(XYRAM, 0, 16384).fd};

    for (guint by_closing = 0; by_closing < 2; by_closing++) {
        int job_fd = new_job(cores_fd, fds, 3, 0).fd, copy = keep(dup(job_fd));

        counter.words[0] = value.words[0] = 0;
        enqueue(job_fd);
        release(job_fd);
        while (g_atomic_int_get(counter.words) < 3)
            g_usleep(100);
        g_assert_cmpint(get_status(copy), ==, DELCORE30M_JOB_RUNNING);
        (by_closing ? release : cancel)(copy);

        guint32 count = counter.words[0];

        g_usleep(5000);
        g_assert_cmpuint(counter.words[0], ==, count);
        g_assert_cmpuint(value.words[0], ==, 1788967197);
    }
}

static void test_cancel_by_signal(void)
{
#ifdef __SANITIZE_THREAD__
    g_test_skip("ThreadSanitizer holds signals back");
#else
    Scripted job = new_scripted(new_cores(2, "run_script").fd, 0, HOLD);

    for (guint round = 0; round < 2; round++) {
        set_steps(&job.scripts[0], STEPS({STEP_SPIN, 0, 0}));
        set_steps(&job.scripts[1], STEPS({STEP_SPIN, 0, 0}));
        enqueue(job.fd);
        wait_until_held(&job.scripts[0]);
        wait_until_held(&job.scripts[1]);
        cancel(job.fd);
        g_assert_cmpint(poll_one(job.fd, POLLIN, 0), ==, POLLHUP);
    }
#endif
}

static void test_profile(void)
{
    const Step *steps = STEPS({STEP_TAG, 0xABAB, 0}, {STEP_TAG, 1, 5}, {STEP_TAG, 0, 1},
                              {STEP_DELAY, 300000, 0}, {STEP_TAG, 0xABAB, 0}, {STEP_TAG, 9, 0});
    int cores_fd = new_cores(2, "run_script").fd;
    Scripted job = new_scripted(cores_fd, DELCORE30M_PROFILE, steps);
    Scripted plain = new_scripted(cores_fd, 0, steps);

    g_assert_cmpint(run_job(job.fd) | run_job(job.fd) | run_job(plain.fd), ==, 0);

    g_autoptr(GArray) entries = delcore_driver_get_job_profile(job.fd);
    g_autoptr(GArray) none = delcore_driver_get_job_profile(plain.fd);

    g_assert_cmpuint(none->len, ==, 0);
    g_assert_cmpuint(entries->len, ==, 4);
    for (guint i = 0; i < 4; i++) {
        const DelcoreProfileEntry *entry = &g_array_index(entries, DelcoreProfileEntry, i);

        g_assert_cmpuint(entry->core, ==, i / 2);
        g_assert_cmpuint(entry->tag, ==, i % 2 ? 1 : 0xABAB);
        g_assert_cmpuint(entry->calls, ==, i % 2 ? 3 : 1);
        g_assert_cmpuint(entry->min_ticks, >=, i % 2 ? 0 : 300000);
    }
}

static void test_profile_arithmetic(void)
{
    static const Profile profile = {
        .count = 8,
        .records =
            {{5, 100}, {6, 0xFFFFFFF0}, {5, 110}, {6, 0x10}, {5, 200}, {5, 250}, {5, 7}, {5, 38}},
    };
    const DelcoreProfileEntry wanted[] = {{1, 5, 3, 10, 50, 30}, {1, 6, 1, 32, 32, 32}};
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof *wanted);

    delcore_profile_summarize(&profile, 1, entries);
    g_assert_cmpmem(entries->data, entries->len * sizeof *wanted, wanted, sizeof wanted);
}

static void test_profile_full(void)
{
    Scripted job = new_scripted(new_cores(1, "run_script").fd, DELCORE30M_PROFILE, HOLD);
    guint hazards = delcore_driver_get_n_hazards();

    for (guint extra = 0; extra < 2; extra++) {
        set_steps(job.scripts, STEPS({STEP_TAG, 3, 4095 + 1000 * extra}));
        g_assert_cmpint(run_job(job.fd), ==, DELCORE30M_JOB_SUCCESS);

        g_autoptr(GArray) entries = delcore_driver_get_job_profile(job.fd);

        g_assert_cmpuint(g_array_index(entries, DelcoreProfileEntry, 0).calls, ==, 2048);
        g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards + extra);
    }
}

void add_job_cases(void)
{
    add_case("/jobs/bad-creation", test_bad_creation);
    add_case("/jobs/thirty-arguments", test_thirty_arguments);
    add_case("/jobs/two-cores", test_two_cores);
    add_case("/jobs/side-by-side", test_side_by_side);
    add_case("/jobs/queue", test_queue);
    add_case("/jobs/poll-results", test_poll_results);
    add_case("/jobs/poll-mixture", test_poll_mixture);
    add_case("/jobs/cancel-queued", test_cancel_queued);
    add_case("/jobs/cancel-running", test_cancel_running);
    add_case("/jobs/cancel-by-signal", test_cancel_by_signal);
    add_case("/profile/tags", test_profile);
    add_case("/profile/arithmetic", test_profile_arithmetic);
    add_case("/profile/full", test_profile_full);
}
