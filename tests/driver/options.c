/* DELCORE_EMULATOR, but for strict. */
#include "tests/driver/support.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define NOTHING STEPS({STEP_RETURN, 0, 0})

static int try_open(const char *options)
{
    g_setenv("DELCORE_EMULATOR", options, TRUE);

    int fd = delcore_driver_open("/dev/elcore0", O_RDWR);

    return fd < 0 ? errno : delcore_driver_close(fd);
}

static int try_allocate(gsize size)
{
    struct delcore30m_buffer request = {.type = SYSTEM, .size = size};
    int code = call(ELCIOC_BUF_ALLOC, &request);

    if (!code)
        keep(request.fd);
    return code;
}

static void test_syntax(void)
{
    static const char *const bad[] = {
        "strcit",        "strict=1",    "cma=",
        "cma=12Q",       "cma=-1",      "cma=99999999999999G",
        "share=",        "fault=error", "fault=error@0",
        "fault=smoke@1", "slow=0",      "slow=",
        "slow=1.5",      "slow=100001",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autofree char *options = g_strconcat("manual,", bad[i], NULL);

        g_assert_cmpint(try_open(options), ==, EINVAL);
        assert_contains(delcore_driver_get_message(), bad[i]);
    }
    g_assert_cmpint(try_open(" strict , cma=1m,,\r\n"), ==, 0);
    g_assert_true(delcore_driver_is_strict());
}

static void test_cma(void)
{
    use_options("cma=1M");
    g_assert_cmpint(try_allocate((1 << 20) - 4096), ==, 0);
    g_assert_cmpint(try_allocate(4097), ==, ENOMEM);
    g_assert_cmpint(try_allocate(1), ==, 0);
    g_assert_cmpint(try_allocate(1), ==, ENOMEM);
    new_buffer(XYRAM, 0, 1);
}

static void test_manual(void)
{
    struct delcore30m_hardware hardware;

    use_options("manual");
    assert_call(ELCIOC_SYS_INFO, &hardware, 0);
    g_assert_cmpuint(hardware.xyram_size, ==, 2 * 124 * 1024);
}

static void test_conflicts(void)
{
    g_assert_cmpint(try_open("pl330"), ==, ENOENT);
    assert_contains(delcore_driver_get_message(), "pl330");
    use_options("vpu");
    assert_job_fails(new_scripted(new_cores(1, "run_script").fd, 0, NOTHING).fd, "VPU");
}

static void test_fault_counts(void)
{
    const char *options = "fault=alloc@2,fault=alloc@4+";

    for (guint round = 0; round < 2; round++) {
        use_options(options);
        for (guint n = 1; n <= 6; n++) {
            g_assert_cmpint(try_allocate(1), ==, n == 1 || n == 3 ? 0 : ENOMEM);
            /* A second open with the same options joins the count. */
            g_assert_cmpint(try_open(options), ==, 0);
        }
    }
    g_assert_cmpint(try_open("fault=alloc@2"), ==, 0);
    g_assert_cmpint(try_allocate(1), ==, 0);
    g_assert_cmpint(try_allocate(1), ==, ENOMEM);
}

static void test_job_faults(void)
{
    use_options("fault=error@2,fault=hang@3");

    Scripted job = new_scripted(new_cores(2, "run_script").fd, 0, NOTHING);

    g_assert_cmpint(run_job(job.fd), ==, DELCORE30M_JOB_SUCCESS);
    assert_job_fails(job.fd, "fault=error");
    enqueue(job.fd);
    g_assert_cmpint(poll_one(job.fd, POLLIN, 20), ==, 0);
    assert_call(ELCIOC_JOB_CANCEL, &(struct delcore30m_job){.fd = job.fd}, 0);
    g_assert_cmpint(wait_for(job.fd), ==, DELCORE30M_JOB_CANCELLED);
    g_assert_cmpint(run_job(job.fd), ==, DELCORE30M_JOB_SUCCESS);
}

static void test_dma_fault(void)
{
    const struct sdma_descriptor word = {0, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0};

    use_options("fault=dma@2");

    Bench bench = new_bench(PAGE);

    g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_INPUT, (struct sdma_descriptor[]){word, word}, 2),
                    ==, 0);
    program_bench(&bench, STEPS({STEP_TRANSFER, 0, 1}));
    assert_job_fails(bench.job_fd, "fault=dma");
    g_assert_cmphex(bench.tiles[0].words[0], ==, bench.external.words[0]);
    g_assert_cmphex(bench.tiles[1].words[0], ==, 0);
}

static void test_wrong_fault(void)
{
    const struct sdma_descriptor word = {0, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0};

    use_options("fault=wrong@2");

    Bench bench = new_bench(PAGE);

    for (guint n = 1; n <= 3; n++) {
        bench.tiles[0].words[0] = 0x11223344;
        g_assert_cmpint(set_up(&bench, SDMA_CHANNEL_OUTPUT, &word, 1), ==, 0);
        program_bench(&bench, STEPS({STEP_TRANSFER, 1, 0}));
        g_assert_cmpint(run_job(bench.job_fd), ==, DELCORE30M_JOB_SUCCESS);
        g_assert_cmpint(bench.external.words[0] != 0x11223344, ==, n == 2);
    }
}

/* Only a lower bound, which a busy host cannot break. */
static void test_slow(void)
{
    use_options("slow=1000");

    /* No processor makes a call through a pointer in under a nanosecond. */
    Scripted job = new_scripted(new_cores(1, "run_script").fd, 0, STEPS({STEP_TAG, 1, 49999}));
    const gint64 start = g_get_monotonic_time();

    g_assert_cmpint(run_job(job.fd), ==, DELCORE30M_JOB_SUCCESS);
    g_assert_cmpint(g_get_monotonic_time() - start, >=, 49000);
}

static void test_import_fault(void)
{
    use_options("fault=import@1");

    struct delcore30m_job job = {.inum = 1, .input = {new_memfd(4)}};

    job.cores_fd = new_cores(1, "sum").fd;
    assert_call(ELCIOC_JOB_CREATE, &job, ENOMEM);
    assert_call(ELCIOC_JOB_CREATE, &job, 0);
    keep(job.fd);
}

/* Starts a process that opens the device and takes a core; gives its mask, or minus an errno. */
static pid_t start_rival(int *outcome)
{
    int ends[2];

    g_assert_cmpint(pipe(ends), ==, 0);

    pid_t child = fork();

    if (child == 0) {
        struct delcore30m_resource core = {.type = DELCORE30M_CORE, .num = 1};

        alarm(60);
        device_fd = delcore_driver_open("/dev/elcore0", O_RDWR);
        *outcome = device_fd < 0 || call(ELCIOC_RESOURCE_REQUEST, &core) ? -errno : (int)core.mask;
        if (write(ends[1], outcome, sizeof *outcome) > 0)
            pause();
        _exit(1);
    }
    close(ends[1]);
    g_assert_cmpint(read(ends[0], outcome, sizeof *outcome), ==, sizeof *outcome);
    close(ends[0]);
    return child;
}

static void kill_rival(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void test_share(void)
{
    g_autofree char *folder = g_dir_make_tmp("delcore-share-XXXXXX", NULL);
    g_autofree char *options = g_strconcat("share=", folder, NULL);
    struct delcore30m_resource both = {.type = DELCORE30M_CORE, .num = 2};
    pid_t rivals[3];
    int outcome;

    release(device_fd);
    device_fd = -1;
    g_setenv("DELCORE_EMULATOR", options, TRUE);
    for (int i = 0; i < 3; i++) {
        rivals[i] = start_rival(&outcome);
        g_assert_cmpint(outcome, ==, i < 2 ? 1 << i : -EBUSY);
    }
    kill_rival(rivals[2]);
    kill_rival(rivals[1]);
    use_options(options);
    assert_call(ELCIOC_RESOURCE_REQUEST, &both, EBUSY);
    g_assert_cmpuint(new_resource(DELCORE30M_CORE, 1).mask, ==, 2);
    kill_rival(rivals[0]);
    g_assert_cmpuint(new_resource(DELCORE30M_CORE, 1).mask, ==, 1);

    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        g_remove(path);
    }
    g_rmdir(folder);
}

void add_option_cases(void)
{
    add_case("/options/syntax", test_syntax);
    add_case("/options/cma", test_cma);
    add_case("/options/manual", test_manual);
    add_case("/options/conflicts", test_conflicts);
    add_case("/options/fault-counts", test_fault_counts);
    add_case("/options/job-faults", test_job_faults);
    add_case("/options/dma-fault", test_dma_fault);
    add_case("/options/wrong-fault", test_wrong_fault);
    add_case("/options/slow", test_slow);
    add_case("/options/import-fault", test_import_fault);
    add_case("/options/share", test_share);
}
