/* DMACHAIN_SETUP, and what its programs move. */
#include "tests/driver/support.h"

#define IN SDMA_CHANNEL_INPUT
#define OUT SDMA_CHANNEL_OUTPUT
#define E1I1 SDMA_DESCRIPTOR_E1I1
#define E1I0 SDMA_DESCRIPTOR_E1I0
#define E0I0 SDMA_DESCRIPTOR_E0I0
#define E0I1 SDMA_DESCRIPTOR_E0I1

typedef struct sdma_descriptor Descriptor;

static const Descriptor one_word = {0, 0, 4, 1, CCR_4, 4, E1I1, 0};

static void transfer(Bench *bench, enum sdma_channel_type type, guint count)
{
    program_bench(bench, STEPS({STEP_TRANSFER, bench->requests[type].channel.num, count - 1}));
    g_assert_cmpint(run_job(bench->job_fd), ==, DELCORE30M_JOB_SUCCESS);
}

static void assert_holds(const guint8 *bytes, gsize external_offset, gsize size)
{
    for (gsize i = 0; i < size; i++)
        g_assert_cmpuint(bytes[i], ==, pattern_byte(external_offset + i));
}

static void test_program_bytes(void)
{
    static const guint8 wanted[] = {
        0xBC, 0x00, 0x10, 0x00, 0x00, 0x40, /* DMAMOV SAR */
        0xBC, 0x02, 0x08, 0x00, 0x40, 0x3A, /* DMAMOV DAR: core 0's XYRAM */
        0x36, 0x40,                         /* DMAWFE 8 */
        0x22, 0x02,                         /* DMALP lc1, 3 */
        0xBC, 0x01, 0xF5, 0x40, 0x3D, 0x00, /* DMAMOV CCR: 16 beats */
        0x20, 0x01, 0x07, 0x0B, 0x38, 0x02, /* twice: DMALDB, DMASTB */
        0xBC, 0x01, 0x25, 0x40, 0x09, 0x00, /* DMAMOV CCR: 3 beats */
        0x07, 0x0B,                         /* DMALDB, DMASTB */
        0x54, 0x74, 0x01,                   /* DMAADDH SAR, 372 */
        0x3C, 0x17,                         /* DMALPEND lc1 */
        0x34, 0x00, 0x13, 0x00,             /* DMASEV 0, DMAWMB, DMAEND */
    };
    Bench bench = new_bench(PAGE);

    g_assert_cmpint(set_up(&bench, IN, &(Descriptor){16, 8, 512, 3, CCR_4, 140, E1I1, 0}, 1), ==,
                    0);
    g_assert_cmpmem(bench.code[0].bytes, 43 + 2, wanted, sizeof wanted);

    /* It is those bytes that run: widen the gap between rows by 4. */
    bench.code[0].bytes[37] += 4;
    transfer(&bench, IN, 1);
    assert_holds(bench.tiles[0].bytes + 8 + 140, 16 + 516, 140);
}

static void test_damaged_program(void)
{
    static const struct {
        guint offset, value;
        const char *reason;
    } damages[] = {
        {5, 0x50, "reads 0x50000000"}, {11, 0x3B, "writes 0x3B402000"}, {14, 0xFF, "at byte 42"}};
    Bench bench = new_bench(PAGE);

    for (gsize i = 0; i < G_N_ELEMENTS(damages); i++) {
        /* The second descriptor: the first one's addresses are loaded during set-up. */
        g_assert_cmpint(set_up(&bench, IN, (Descriptor[]){one_word, one_word}, 2), ==, 0);
        bench.code[0].bytes[28 + damages[i].offset] = damages[i].value;
        program_bench(&bench, STEPS({STEP_TRANSFER, 0, 1}));
        assert_job_fails(bench.job_fd, damages[i].reason);
        g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, EBUSY);
        release(bench.channels.fd);
        bench.channels = new_resource(DELCORE30M_SDMA, 2);
    }
}

static void test_types(void)
{
    const Descriptor descriptors[] = {
        {0, 0, 8, 1, CCR_4, 8, E0I0, 0},    {100, 8, 8, 1, CCR_4, 8, E1I0, 0},
        {200, 16, 8, 1, CCR_4, 8, E0I0, 0}, {300, 24, 8, 1, CCR_4, 8, E0I1, 0},
        {400, 32, 8, 1, CCR_4, 8, E1I1, 0}, {500, 40, 8, 1, CCR_4, 8, E1I1, 0},
    };
    Bench bench = new_bench(PAGE);
    guint64 moved = delcore_driver_get_dma_bytes();

    g_assert_cmpint(set_up(&bench, IN, descriptors, 6), ==, 0);
    assert_holds(bench.tiles[1].bytes, 0, 8);
    g_assert_cmpuint(bench.tiles[0].words[2], ==, 0);

    transfer(&bench, IN, 1);
    assert_holds(bench.tiles[0].bytes + 8, 100, 8);
    assert_holds(bench.tiles[0].bytes + 16, 200, 8);
    assert_holds(bench.tiles[0].bytes + 24, 300, 8);
    g_assert_cmpuint(bench.tiles[1].words[8], ==, 0);

    transfer(&bench, IN, 2);
    assert_holds(bench.tiles[1].bytes + 32, 400, 8);
    assert_holds(bench.tiles[0].bytes + 40, 500, 8);
    g_assert_cmpuint(delcore_driver_get_dma_bytes() - moved, ==, 48);
}

static void test_no_interrupt(void)
{
    Bench bench = new_bench(PAGE);

    g_assert_cmpint(set_up(&bench, IN, &(Descriptor){0, 0, 4, 1, CCR_4, 4, E1I0, 0}, 1), ==, 0);
    program_bench(&bench, STEPS({STEP_EVENT, 0, 0}, {STEP_READ, DELCORE_REG_INTMIS, 0}));
    g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmpuint(bench.script.scripts->results[0] & 1, ==, 0);
    assert_holds(bench.tiles[0].bytes, 0, 4);
}

static void test_swap_and_fixed_addresses(void)
{
    const Descriptor descriptors[] = {
        {0, 0, 8, 1, CCR_8 | 1u << 28, 8, E1I0, 0},     {0, 8, 8, 1, CCR_8 | 2u << 28, 8, E0I0, 0},
        {0, 16, 8, 1, CCR_4 | 3u << 28, 8, E0I0, 0},    {0, 24, 8, 1, CCR_4 & ~1u, 8, E0I0, 0},
        {0, 32, 8, 1, CCR_4 & ~(1u << 14), 8, E0I1, 0},
    };
    Bench bench = new_bench(PAGE);

    memcpy(bench.external.bytes, "abcdefgh", 9);
    g_assert_cmpint(set_up(&bench, IN, descriptors, 5), ==, 0);
    transfer(&bench, IN, 1);
    g_assert_cmpstr((char *)bench.tiles[0].bytes, ==,
                    "badcfehg"
                    "dcbahgfe"
                    "hgfedcba"
                    "abcdabcd"
                    "efgh");
}

static void test_long_rows_and_strides(void)
{
    Bench bench = new_bench(1 << 20);
    Buffer arena = new_buffer(XYRAM, 0, 27 * PAGE);
    const int fds[] = {bench.script.fd, bench.external.fd, arena.fd, bench.chain.fd,
                       bench.code[0].fd};

    bench.job_fd = bench.requests[IN].job = new_job(bench.cores.fd, fds, 5, 0).fd;
    bench.requests[IN].internal[0] = bench.requests[IN].internal[1] = arena.fd;
    g_assert_cmpint(set_up(&bench, IN, &(Descriptor){4, 0, 300000, 3, CCR_4, 36004, E1I1, 0}, 1),
                    ==, 0);
    transfer(&bench, IN, 1);
    for (guint row = 0; row < 3; row++)
        assert_holds(arena.bytes + row * 36004, 4 + row * 300000, 36004);
}

static void test_large_output(void)
{
    Bench bench = new_bench(4 << 20);

    /* A stride of 4 past a multiple of 64 gives the rows different alignments to a cache line. */
    for (gsize i = 0; i < 2 * PAGE; i++)
        bench.tiles[0].bytes[i] = ~pattern_byte(i / 516 * 1028 + i % 516);
    g_assert_cmpint(set_up(&bench, OUT, &(Descriptor){0, 0, 1028, 15, CCR_4, 516, E1I1, 0}, 1), ==,
                    0);
    transfer(&bench, OUT, 1);
    for (gsize i = 0; i < 16 * 1028; i++)
        g_assert_cmphex(bench.external.bytes[i] ^ pattern_byte(i), ==,
                        i < 15 * 1028 && i % 1028 < 516 ? 0xFF : 0);
}

static void test_links(void)
{
    for (guint manual = 0; manual < 2; manual++) {
        use_options(manual ? "manual" : "");

        Bench bench = new_bench(PAGE);

        for (guint i = 0; i < 8; i++)
            bench.chain.descriptors[i] = (Descriptor){100 * i, 4 * i, 4, 1, CCR_4, 4, E0I0, 0};
        bench.chain.descriptors[0].a_init = 3 * 32;
        bench.chain.descriptors[3].a_init = 2 * 32;
        assert_call(ELCIOC_DMACHAIN_SETUP, &bench.requests[IN], 0);
        for (guint i = 0; i < 8; i++)
            g_assert_cmpint(bench.tiles[1].words[i] != 0, ==,
                            i == 0 || i == 3 || i == (manual ? 5 : 2));
    }
}

static void test_bad_descriptors(void)
{
    static const struct {
        Descriptor descriptor;
        const char *reason;
    } bad[] = {
        {{0, 0, 4, 0, CCR_4, 4, E1I1, 0}, "bcnt"},
        {{0, 0, 4, 257, CCR_4, 4, E1I1, 0}, "bcnt"},
        {{0, 0, 4, 2, CCR_4, 8, E1I1, 0}, "astride is less"},
        {{0, 0, 12, 1, CCR_8, 12, E1I1, 0}, "whole beats"},
        {{0, 0, 4, 1, CCR_4, 0, E1I1, 0}, "whole beats"},
        {{0, 0, 4, 1, 1 | 1 << 14, 4, E1I1, 0}, "4 or 8"},
        {{0, 0, 4, 1, CCR_4 | 3u << 28, 4, E1I1, 0}, "endian"},
        {{0, 2, 4, 1, CCR_4, 4, E1I1, 0}, "aligned to 4"},
        {{0, 8188, 8, 1, CCR_4, 8, E1I1, 0}, "past the internal"},
        {{4092, 0, 8, 1, CCR_4, 8, E1I1, 0}, "past the external"},
        {{0, 0, 0x80000000, 3, CCR_4, 4, E1I1, 0}, "past the external"},
        {{0, 0, 4, 1, CCR_4, 4, 4, 0}, "type"},
        {{0, 0, 4, 1, CCR_4, 4, E1I1, 4068}, "beyond the chain buffer"},
        {{0, 0, 4, 1, CCR_4, 4, E1I1, 32}, "loops"},
    };
    Bench bench = new_bench(PAGE);
    Descriptor many[128];

    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        bench.chain.descriptors[0] = bench.chain.descriptors[1] = bad[i].descriptor;
        assert_call(ELCIOC_DMACHAIN_SETUP, &bench.requests[IN], EFAULT);
        assert_contains(delcore_driver_get_message(), bad[i].reason);
    }
    for (guint i = 0; i < 128; i++)
        many[i] = (Descriptor){0, 0, 80, 2, CCR_4, 68, E1I1, 0};
    g_assert_cmpint(set_up(&bench, IN, many, 128), ==, EFAULT);
    assert_contains(delcore_driver_get_message(), "code buffer");
    g_assert_cmpint(set_up(&bench, IN, many, 4096 / 60), ==, 0);
}

static void test_bad_requests(void)
{
    Bench bench = new_bench(PAGE);
    struct delcore30m_dmachain request;
    int *const buffers[] = {&request.codebuf, &request.external, &request.internal[0],
                            &request.internal[1], &request.chain};

    bench.chain.descriptors[0] = one_word;
    for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++) {
        request = bench.requests[IN];
        *buffers[i] = keep(dup(*buffers[i]));
        assert_call(ELCIOC_DMACHAIN_SETUP, &request, EBADF);
        assert_contains(delcore_driver_get_message(), "not among the job's");
    }
    request = bench.requests[IN];
    request.job = bench.cores.fd;
    assert_call(ELCIOC_DMACHAIN_SETUP, &request, EBADF);
    request = bench.requests[IN];
    request.channel.num = 8;
    assert_call(ELCIOC_DMACHAIN_SETUP, &request, EINVAL);
    request.channel = (struct sdma_channel){2, 0};
    assert_call(ELCIOC_DMACHAIN_SETUP, &request, EINVAL);

    dup2(new_buffer(SYSTEM, 0, 1).fd, bench.external.fd);
    assert_call(ELCIOC_DMACHAIN_SETUP, &bench.requests[IN], EBADF);
    assert_contains(delcore_driver_get_message(), "was another buffer");
}

static void test_unchecked_owner(void)
{
    Bench bench = new_bench(PAGE);

    bench.requests[IN].channel.num = 7;
    bench.requests[IN].core = 9;
    g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, 0);
    program_bench(&bench, STEPS({STEP_WRITE, DELCORE_REG_INTCLR, 0x80}, {STEP_TRANSFER, 7, 0}));
    g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);

    use_options("strict");
    g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, EINVAL);
    assert_contains(delcore_driver_get_message(), "has not been requested");
    bench.requests[IN].channel.num = 0;
    g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, EINVAL);
    assert_contains(delcore_driver_get_message(), "core 9");
}

static void test_runs_once(void)
{
    Bench bench = new_bench(PAGE);

    for (guint round = 0; round < 2; round++) {
        g_assert_cmpint(set_up(&bench, OUT, &one_word, 1), ==, 0);
        g_assert_cmpint(set_up(&bench, OUT, &one_word, 1), ==, EBUSY);
        bench.tiles[0].words[0] = 77 + round;
        transfer(&bench, OUT, 1);
        g_assert_cmpuint(bench.external.words[0], ==, 77 + round);
    }
    assert_job_fails(bench.job_fd, "set it up before each enqueue");
}

static void test_cancel_leaves_channels_busy(void)
{
    Bench bench = new_bench(PAGE);
    guint hazards = delcore_driver_get_n_hazards();

    g_assert_cmpint(set_up(&bench, IN, (Descriptor[]){one_word, one_word}, 2), ==, 0);
    program_bench(&bench, STEPS({STEP_LOCK, 0, 0}, {STEP_EVENT, 0, 0}, {STEP_HOLD, 0, 0}));
    enqueue(bench.job_fd);
    wait_until_held(bench.script.scripts);
    assert_call(ELCIOC_JOB_CANCEL, &(struct delcore30m_job){.fd = bench.job_fd}, 0);
    g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, EBUSY);
    release(bench.channels.fd);
    /* Stopped holding SPINLOCK, and closed while busy. */
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards + 2);

    bench.channels = new_resource(DELCORE30M_SDMA, 2);
    set_steps(bench.script.scripts, STEPS({STEP_READ, DELCORE_REG_INTMIS, 0}));
    g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmpuint(bench.script.scripts->results[0] & 1, ==, 1);
    g_assert_cmpint(set_up(&bench, IN, &one_word, 1), ==, 0);
    transfer(&bench, IN, 1);
}

static void test_job_gone(void)
{
    Bench bench = new_bench(PAGE);

    g_assert_cmpint(set_up(&bench, OUT, &one_word, 1), ==, 0);
    release(bench.job_fd);
    free_buffer(bench.external);
    assert_job_fails(new_scripted(bench.cores.fd, 0, STEPS({STEP_TRANSFER, 1, 0})).fd, "is gone");
}

void add_chain_cases(void)
{
    add_case("/chains/program-bytes", test_program_bytes);
    add_case("/chains/damaged-program", test_damaged_program);
    add_case("/chains/types", test_types);
    add_case("/chains/no-interrupt", test_no_interrupt);
    add_case("/chains/swap-and-fixed-addresses", test_swap_and_fixed_addresses);
    add_case("/chains/long-rows-and-strides", test_long_rows_and_strides);
    add_case("/chains/large-output", test_large_output);
    add_case("/chains/links", test_links);
    add_case("/chains/bad-descriptors", test_bad_descriptors);
    add_case("/chains/bad-requests", test_bad_requests);
    add_case("/chains/unchecked-owner", test_unchecked_owner);
    add_case("/chains/runs-once", test_runs_once);
    add_case("/chains/cancel-leaves-channels-busy", test_cancel_leaves_channels_busy);
    add_case("/chains/job-gone", test_job_gone);
}
