/* What kernels may and may not do, with and without strict. */
#include "tests/driver/support.h"

#define LOCK                                                                                       \
    {                                                                                              \
        STEP_LOCK, 0, 0                                                                            \
    }
#define UNLOCK                                                                                     \
    {                                                                                              \
        STEP_UNLOCK, 0, 0                                                                          \
    }
#define START(channel) LOCK, {STEP_EVENT, channel, 0}, UNLOCK

static const struct sdma_descriptor words[] = {
    {0, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0},
    {4, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0},
    {8, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0},
};

static Bench new_ready_bench(const char *options, guint n_descriptors)
{
    use_options(options);

    Bench bench = new_bench(PAGE);

    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, words, n_descriptors), ==, 0);
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_OUTPUT, words, n_descriptors), ==, 0);
    return bench;
}

static void assert_steps_fail(Bench *bench, const Step *steps, const char *reason)
{
    program_bench(bench, steps);
    assert_job_fails(bench->job_fd, reason);
}

static void test_mistakes(void)
{
    Bench bench = new_ready_bench("", 3);

    assert_steps_fail(&bench, STEPS({STEP_READ, 0x1234, 0}), "no register to read at 0x00001234");
    assert_steps_fail(&bench, STEPS({STEP_WRITE, DELCORE_REG_INTMIS, 0}), "no register to write");
    assert_steps_fail(&bench, STEPS({STEP_WRITE, DELCORE_REG_DBGCMD, 0}), "no channel's event");
    assert_steps_fail(&bench, STEPS(LOCK), "returned holding SPINLOCK");
    assert_steps_fail(&bench, STEPS(LOCK, LOCK), "waits for SPINLOCK while holding it");
    assert_steps_fail(&bench,
                      STEPS(LOCK, {STEP_EVENT, 0, 0}, {STEP_EVENT, 0, 0}, {STEP_EVENT, 0, 0}),
                      "loses an event");
    assert_steps_fail(&bench, STEPS({STEP_AWAIT, 1, 0}), "waits for an interrupt");
}

static void test_spinlock(void)
{
    Scripted job =
        new_scripted(new_cores(2, "run_script").fd, 0, STEPS(LOCK, {STEP_HOLD, 0, 0}, UNLOCK));

    enqueue(job.fd);
    while (!g_atomic_int_get(&job.scripts[0].held) && !g_atomic_int_get(&job.scripts[1].held))
        g_usleep(100);
    g_usleep(5000);

    guint first = g_atomic_int_get(&job.scripts[1].held);

    g_assert_cmpint(g_atomic_int_get(&job.scripts[!first].held), ==, 0);
    let_go(&job.scripts[first]);
    wait_until_held(&job.scripts[!first]);
    let_go(&job.scripts[!first]);
    g_assert_cmpint(wait_for(job.fd), ==, DELCORE30M_JOB_SUCCESS);
}

static void test_late_transfers(void)
{
    Bench bench = new_ready_bench("strict", 1);
    const guint32 *results = bench.script.scripts->results, original = bench.external.words[0];

    program_bench(&bench,
                  STEPS(START(0), {STEP_READ, DELCORE_REG_INTMIS, 0}, {STEP_PEEK, BENCH_TILE_0, 0},
                        {STEP_AWAIT, 0, 0}, {STEP_PEEK, BENCH_TILE_0, 0}, {STEP_TRANSFER, 1, 0}));
    g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmphex(results[0] & 1, ==, 0);
    g_assert_cmphex(results[1], ==, 0xA5A5A5A5);
    g_assert_cmphex(results[2], ==, original);

    /* Right after the job, the channel is busy for a moment more. */
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, words, 1), ==, EBUSY);
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, words, 1), ==, 0);
    assert_steps_fail(&bench, STEPS(START(0)), "before its SDMA transfers had ended");
}

static void test_overlap(void)
{
    const Step *both = STEPS(START(0), START(1), {STEP_AWAIT, 0, 0}, {STEP_AWAIT, 1, 0});
    Bench lax = new_ready_bench("", 1);

    program_bench(&lax, both);
    g_assert_cmpint(run_job(lax.job_fd), ==, DELCORE30M_JOB_SUCCESS);

    use_options("strict");
    g_assert_cmpint(set_up(&lax, SDMA_CHANNEL_INPUT, words, 1), ==, 0);
    g_assert_cmpint(set_up(&lax, SDMA_CHANNEL_OUTPUT, words, 1), ==, 0);
    assert_steps_fail(&lax, both, "transfers overlap, on SDMA channels 1 and 0");
}

static void test_other_core(void)
{
    Bench first = new_ready_bench("strict", 3), second = new_ready_bench("strict", 3);

    program_bench(&first, STEPS(START(0), {STEP_HOLD, 0, 0}, {STEP_AWAIT, 0, 0}));
    enqueue(first.job_fd);
    wait_until_held(first.script.scripts);
    assert_steps_fail(&second, STEPS(START(3)), "transfers overlap");
    assert_steps_fail(&second, STEPS({STEP_WRITE, DELCORE_REG_INTCLR, 1}), "other core's");

    /* Polling ends the other core's transfer too, and then the way is clear. */
#define POLL {STEP_READ, DELCORE_REG_INTMIS, 0}
    program_bench(&second, STEPS(POLL, POLL, POLL, {STEP_TRANSFER, 3, 0}));
    g_assert_cmpint(run_job(second.job_fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmphex(second.script.scripts->results[2] & 1, ==, 1);
    let_go(first.script.scripts);
    g_assert_cmpint(wait_for(first.job_fd), ==, DELCORE30M_JOB_SUCCESS);
}

static void test_two_outputs(void)
{
    const Step *both = STEPS(START(0), START(1), {STEP_AWAIT, 0, 0}, {STEP_AWAIT, 1, 0});
    const Step *in_turn = STEPS({STEP_TRANSFER, 0, 0}, {STEP_TRANSFER, 1, 0});

    use_options("strict");

    Bench bench = new_bench(PAGE);

    bench.requests[0].channel.type = SDMA_CHANNEL_OUTPUT;
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, words, 2), ==, 0);
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_OUTPUT, words, 2), ==, 0);
    program_bench(&bench, in_turn);
    g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);
    assert_steps_fail(&bench, both, "one core's output transfers overlap");
}

static void test_strict_rules(void)
{
    use_options("strict");

    Bench bench = new_bench(PAGE);
    struct sdma_descriptor odd = words[0], stray = words[0];

    g_assert_cmphex(new_buffer(SYSTEM, 0, 1).words[1023], ==, 0xA5A5A5A5);
    g_assert_cmphex(new_buffer(XYRAM, 0, 1).words[0], ==, 0xA5A5A5A5);
    assert_steps_fail(&bench, STEPS({STEP_EVENT, 0, 0}), "without holding SPINLOCK");
    assert_steps_fail(&bench, STEPS({STEP_READ_DDR, BENCH_EXTERNAL, 4096}), "outside the job's");
    assert_steps_fail(&bench, STEPS({STEP_READ_DDR, BENCH_EXTERNAL, 2}), "unaligned");
    odd.a0e = 1;
    stray.ccr |= 1 << 8;
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, &odd, 1), ==, EFAULT);
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, &stray, 1), ==, EFAULT);
    bench.requests[0].internal[1] = bench.external.fd;
    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, words, 1), ==, EFAULT);
    assert_contains(delcore_driver_get_message(), "internal[1] must be in XYRAM");
}

void add_register_cases(void)
{
    add_case("/registers/mistakes", test_mistakes);
    add_case("/registers/spinlock", test_spinlock);
    add_case("/strict/late-transfers", test_late_transfers);
    add_case("/strict/two-outputs", test_two_outputs);
    add_case("/strict/overlap", test_overlap);
    add_case("/strict/other-core", test_other_core);
    add_case("/strict/rules", test_strict_rules);
}
