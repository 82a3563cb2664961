/* The public API. It must never do what harms a board. */
#include "libdelcore/device/handles.h"
#include "tests/driver/support.h"

#include <fcntl.h>

#define assert_fails(result, code, part)                                                           \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_assert_false(result);                                                                    \
        g_assert_error(error, DELCORE_ERROR, code);                                                \
        assert_contains(error->message, part);                                                     \
        g_clear_error(&error);                                                                     \
    }                                                                                              \
    G_STMT_END

static GError *error;

static DelcoreDevice *open_emulator(const char *options)
{
    use_options(options);

    DelcoreDevice *device = delcore_device_open(DELCORE_BACKEND_EMULATOR, NULL, &error);

    g_assert_no_error(error);
    return device;
}

static DelcoreBuffer *allocate(DelcoreDevice *device, DelcoreMemoryType type)
{
    DelcoreBuffer *buffer = delcore_buffer_new(device, type, 0, 1, &error);

    g_assert_no_error(error);
    memset(delcore_buffer_map(buffer, NULL), 0, 4096);
    return buffer;
}

static DelcoreResource *load_core(DelcoreDevice *device, const char *kernel)
{
    g_autoptr(DelcoreFirmware) firmware = delcore_firmware_new_take(new_image(kernel), kernel);
    DelcoreResource *core = delcore_resource_request_cores(device, 1, &error);

    g_assert_true(core && delcore_resource_load_firmware(core, firmware, &error));
    return core;
}

static DelcoreJob *new_script_job(DelcoreResource *core, DelcoreBuffer *script,
                                  DelcoreJobFlags flags, const Step *steps)
{
    set_steps(delcore_buffer_map(script, NULL), steps);
    return delcore_job_new(core, NULL, &script, 1, NULL, 0, flags, &error);
}

static void test_backends(void)
{
    DelcoreBackend backend = DELCORE_BACKEND_AUTO;

    g_setenv("DELCORE_BACKEND", "gpu", TRUE);
    assert_fails(delcore_backend_resolve(&backend, &error), DELCORE_ERROR_INVALID, "\"gpu\"");
    g_setenv("DELCORE_BACKEND", "cpu", TRUE);
    g_assert_true(delcore_backend_resolve(&backend, NULL));
    g_assert_cmpstr(delcore_backend_get_name(backend), ==, "cpu");
    assert_fails(delcore_device_open(DELCORE_BACKEND_AUTO, NULL, &error), DELCORE_ERROR_INVALID,
                 "only");
    g_unsetenv("DELCORE_BACKEND");
    assert_fails(delcore_device_open(DELCORE_BACKEND_DSP, "/no/elcore0", &error),
                 DELCORE_ERROR_NO_DEVICE, "/no/elcore0");
    assert_fails(delcore_device_open(DELCORE_BACKEND_DSP, "/dev/null", &error),
                 DELCORE_ERROR_NO_DEVICE, "not a DELcore-30M");
    g_setenv("DELCORE_EMULATOR", "stric", TRUE);
    assert_fails(delcore_device_open(DELCORE_BACKEND_EMULATOR, NULL, &error), DELCORE_ERROR_INVALID,
                 "\"stric\"");
}

static guint n_deaths;

static void count_death(DelcoreBuffer *buffer)
{
    g_assert_true(delcore_driver_owns(delcore_buffer_get_fd(buffer)));
    n_deaths++;
}

static void test_buffers(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("cma=8K");
    DelcoreBuffer *buffer = allocate(device, DELCORE_MEMORY_SYSTEM);
    g_autoptr(DelcoreBuffer) again =
        delcore_buffer_import(device, delcore_buffer_get_fd(buffer), &error);

    g_assert_no_error(error);
    g_assert_cmpuint(delcore_buffer_get_size(again), ==, 4096);
    g_assert_cmpint(fcntl(delcore_buffer_get_fd(buffer), F_GETFD), ==, FD_CLOEXEC);
    delcore_buffer_begin_access(buffer);
    *(guint32 *)delcore_buffer_map(buffer, NULL) = 42;
    delcore_buffer_end_access(buffer);
    delcore_buffer_set_death_notify(delcore_buffer_ref(buffer), count_death);
    delcore_buffer_unref(buffer);
    g_assert_cmpuint(n_deaths, ==, 0);
    delcore_buffer_unref(buffer);
    g_assert_cmpuint(n_deaths, ==, 1);
    g_assert_cmpuint(*(guint32 *)delcore_buffer_map(again, NULL), ==, 42);
    assert_fails(delcore_buffer_new(device, DELCORE_MEMORY_SYSTEM, 0, 5000, &error),
                 DELCORE_ERROR_NO_MEMORY, "5000 bytes");
    assert_fails(delcore_buffer_new(device, DELCORE_MEMORY_XYRAM, 2, 1, &error),
                 DELCORE_ERROR_INVALID, "core 2");
}

static void test_imports(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("fault=import@2");
    g_autoptr(DelcoreResource) core = load_core(device, "sum");
    int sealed = new_memfd(8);

    g_assert_cmpint(fcntl(sealed, F_ADD_SEALS, F_SEAL_WRITE), ==, 0);

    g_autoptr(DelcoreBuffer) buffer = delcore_buffer_import(device, sealed, &error);
    g_autoptr(DelcoreJob) job = delcore_job_new(core, NULL, &buffer, 1, NULL, 0, 0, &error);

    g_assert_no_error(error);
    g_assert_false(delcore_buffer_is_dmabuf(buffer));
    g_assert_nonnull(delcore_buffer_map(buffer, NULL));
    assert_fails(delcore_job_new(core, NULL, NULL, 0, &buffer, 1, 0, &error), DELCORE_ERROR_INVALID,
                 "read-only");
    assert_fails(delcore_buffer_import(device, sealed, &error), DELCORE_ERROR_IMPORT,
                 "fault=import");
    assert_fails(delcore_buffer_import(device, keep(open("/dev/zero", O_RDWR)), &error),
                 DELCORE_ERROR_IMPORT, "neither a dma-buf nor a memfd");
    assert_fails(delcore_buffer_import(device, -1, &error), DELCORE_ERROR_IMPORT, "not open");
}

static void test_busy_resources(void)
{
    g_autoptr(DelcoreDevice) first = open_emulator("");
    g_autoptr(DelcoreDevice) second = open_emulator("");
    guint hazards = delcore_driver_get_n_hazards();
    DelcoreResource *core = delcore_resource_request_cores(first, 1, NULL);
    g_autoptr(DelcoreResource) channels = delcore_resource_request_channels(first, 7, NULL);

    assert_fails(delcore_resource_request_cores(first, 2, &error), DELCORE_ERROR_BUSY, "1 free");
    assert_fails(delcore_resource_request_cores(second, 2, &error), DELCORE_ERROR_BUSY, "1 free");
    assert_fails(delcore_resource_request_channels(second, 2, &error), DELCORE_ERROR_BUSY,
                 "1 free");
    assert_fails(delcore_resource_request_cores(second, 3, &error), DELCORE_ERROR_INVALID, "not 3");
    delcore_resource_free(core);

    g_autoptr(DelcoreResource) both = delcore_resource_request_cores(second, 2, NULL);

    g_assert_cmpuint(delcore_resource_get_mask(both), ==, 3);
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards);
}

static void test_firmware(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("");
    g_autoptr(DelcoreResource) core = delcore_resource_request_cores(device, 1, NULL);
    int fd = new_memfd(0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);

    assert_fails(delcore_job_new(core, NULL, NULL, 0, NULL, 0, 0, &error), DELCORE_ERROR_FIRMWARE,
                 "no firmware");
    assert_fails(delcore_firmware_find(device, "../x", &error), DELCORE_ERROR_FIRMWARE, "../x");
    assert_fails(delcore_firmware_new_from_file("/no/such", &error), DELCORE_ERROR_FIRMWARE,
                 "/no/such");
    assert_fails(delcore_firmware_new_from_file("/dev/zero", &error), DELCORE_ERROR_FIRMWARE,
                 "32 KiB");
    assert_fails(delcore_firmware_new_from_file(path, &error), DELCORE_ERROR_FIRMWARE, "empty");
    g_assert_cmpint(ftruncate(fd, 32768), ==, 0);

    g_autoptr(DelcoreFirmware) machine_code = delcore_firmware_new_from_file(path, NULL);
    g_autoptr(DelcoreFirmware) sum = delcore_firmware_find(device, "sum", NULL);

    assert_fails(delcore_resource_load_firmware(core, machine_code, &error), DELCORE_ERROR_FIRMWARE,
                 "cannot run DSP machine code");

    /* As if it were silicon. */
    device->emulated = FALSE;
    g_assert_true(delcore_resource_load_firmware(core, machine_code, NULL));
    assert_fails(delcore_resource_load_firmware(core, sum, &error), DELCORE_ERROR_FIRMWARE,
                 "for the emulator");
    assert_fails(delcore_buffer_import(device, fd, &error), DELCORE_ERROR_IMPORT, "not a dma-buf");
}

static void test_job_endings(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("");
    g_autoptr(DelcoreResource) core = load_core(device, "run_script");
    g_autoptr(DelcoreBuffer) script = allocate(device, DELCORE_MEMORY_SYSTEM);
    g_autoptr(DelcoreJob) other = new_script_job(core, script, 0, STEPS({STEP_HOLD, 0, 0}));
    g_autoptr(DelcoreJob) job = new_script_job(core, script, 0, STEPS({STEP_HOLD, 0, 0}));
    g_autoptr(DelcoreFirmware) sum = delcore_firmware_find(device, "sum", NULL);
    guint hazards = delcore_driver_get_n_hazards();

    g_assert_true(delcore_job_enqueue(job, NULL));
    assert_fails(delcore_job_wait(job, 3, &error), DELCORE_ERROR_TIMEOUT, "3 ms");
    assert_fails(delcore_job_enqueue(other, &error), DELCORE_ERROR_BUSY, "running");
    assert_fails(delcore_resource_load_firmware(core, sum, &error), DELCORE_ERROR_BUSY, "running");
    g_assert_true(delcore_job_cancel(job, NULL));
    assert_fails(delcore_job_wait(job, -1, &error), DELCORE_ERROR_CANCELLED, "cancelled");

    set_steps(delcore_buffer_map(script, NULL), STEPS({STEP_RETURN, 5, 0}));
    g_assert_true(delcore_job_enqueue(other, NULL));
    assert_fails(delcore_job_wait(other, -1, &error), DELCORE_ERROR_JOB, "returned 5");

    set_steps(delcore_buffer_map(script, NULL), STEPS({STEP_HOLD, 0, 0}));
    g_assert_true(delcore_job_enqueue(job, NULL));
    g_clear_pointer(&core, delcore_resource_free);
    assert_fails(delcore_job_wait(job, 0, &error), DELCORE_ERROR_CANCELLED, "cancelled");
    assert_fails(delcore_job_enqueue(job, &error), DELCORE_ERROR_INVALID, "given back");
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards);
}

static void test_job_profile(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("");
    g_autoptr(DelcoreResource) core = load_core(device, "run_script");
    g_autoptr(DelcoreBuffer) script = allocate(device, DELCORE_MEMORY_SYSTEM);
    g_autoptr(DelcoreJob) plain = new_script_job(core, script, 0, STEPS({STEP_TAG, 7, 9}));
    g_autoptr(DelcoreJob) job =
        new_script_job(core, script, DELCORE_JOB_PROFILE, STEPS({STEP_TAG, 7, 9}));

    g_assert_true(delcore_job_enqueue(job, NULL) && delcore_job_wait(job, -1, NULL));

    g_autoptr(GArray) entries = delcore_job_get_profile(job, NULL);

    g_assert_cmpuint(entries->len, ==, 1);
    g_assert_cmpuint(g_array_index(entries, DelcoreProfileEntry, 0).calls, ==, 5);
    assert_fails(delcore_job_get_profile(plain, &error), DELCORE_ERROR_INVALID,
                 "DELCORE_JOB_PROFILE");
    device->backend = DELCORE_BACKEND_DSP;
    assert_fails(delcore_job_get_profile(job, &error), DELCORE_ERROR_FAILED, "dmesg");
}

static guint n_setups;

static int count_setups(int fd, unsigned long request, void *argument)
{
    n_setups += request == ELCIOC_DMACHAIN_SETUP;
    return delcore_driver_ioctl(fd, request, argument);
}

static void test_chains(void)
{
    static DelcoreCalls counting;
    g_autoptr(DelcoreDevice) device = open_emulator("strict");
    g_autoptr(DelcoreResource) core = load_core(device, "run_script");
    g_autoptr(DelcoreResource) channel = delcore_resource_request_channels(device, 1, NULL);
    g_autoptr(GPtrArray) owned =
        g_ptr_array_new_with_free_func((GDestroyNotify)delcore_buffer_unref);

    for (guint i = 0; i < 6; i++)
        g_ptr_array_add(owned,
                        allocate(device, i == 2 ? DELCORE_MEMORY_XYRAM : DELCORE_MEMORY_SYSTEM));

    DelcoreBuffer **buffers = (DelcoreBuffer **)owned->pdata;
    g_autoptr(DelcoreJob) job = delcore_job_new(core, channel, buffers, 5, NULL, 0, 0, NULL);
    DelcoreChain chain = {
        0, 0, DELCORE_CHAIN_INPUT, buffers[1], {buffers[2], buffers[2]}, buffers[3], buffers[4]};
    struct sdma_descriptor *descriptor = delcore_buffer_map(buffers[3], NULL);

    counting = delcore_emulator_calls;
    counting.ioctl = count_setups;
    device->calls = &counting;
    set_steps(delcore_buffer_map(buffers[0], NULL),
              STEPS({STEP_WRITE, DELCORE_REG_INTCLR, 1}, {STEP_TRANSFER, 0, 0}));
    *descriptor = (struct sdma_descriptor){0, 0, 4, 1, CCR_4, 4, SDMA_DESCRIPTOR_E1I1, 0};
    for (guint32 round = 1; round <= 2; round++) {
        *(guint32 *)delcore_buffer_map(buffers[1], NULL) = round;
        g_assert_true(delcore_job_setup_chain(job, &chain, NULL));
        g_assert_true(delcore_job_enqueue(job, NULL) && delcore_job_wait(job, -1, NULL));
        g_assert_cmpuint(*(guint32 *)delcore_buffer_map(buffers[2], NULL), ==, round);
    }
    /* The second met a passing EBUSY. */
    g_assert_cmpuint(n_setups, ==, 3);

    /* What a board's driver would not check never reaches it. */
    device->backend = DELCORE_BACKEND_DSP;
    descriptor->bcnt = 257;
    assert_fails(delcore_job_setup_chain(job, &chain, &error), DELCORE_ERROR_INVALID, "bcnt");
    chain.external = buffers[5];
    assert_fails(delcore_job_setup_chain(job, &chain, &error), DELCORE_ERROR_INVALID, "not among");
    g_assert_cmpuint(n_setups, ==, 3);
}

static gpointer sum_repeatedly(gpointer device)
{
    g_autoptr(DelcoreFirmware) firmware = delcore_firmware_find(device, "sum", NULL);

    for (guint32 round = 0; round < 100; round++) {
        g_autoptr(DelcoreResource) core = NULL;

        while (!(core = delcore_resource_request_cores(device, 1, NULL)))
            g_usleep(50);

        g_autoptr(DelcoreBuffer) buffer =
            delcore_buffer_new(device, DELCORE_MEMORY_XYRAM, 0, 8, NULL);
        guint32 *words = delcore_buffer_map(buffer, NULL);

        g_assert_true(delcore_resource_load_firmware(core, firmware, NULL));

        g_autoptr(DelcoreJob) job = delcore_job_new(core, NULL, &buffer, 1, &buffer, 1, 0, NULL);

        words[0] = words[1] = round;
        g_assert_true(delcore_job_enqueue(job, NULL) && delcore_job_wait(job, -1, NULL));
        g_assert_cmpuint(words[0], ==, 2 * round);
    }
    return NULL;
}

static void test_threads(void)
{
    g_autoptr(DelcoreDevice) device = open_emulator("");
    guint hazards = delcore_driver_get_n_hazards();
    pthread_t threads[4];

    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL, sum_repeatedly, device), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, hazards);
}

void add_device_cases(void)
{
    add_case("/device/backends", test_backends);
    add_case("/device/buffers", test_buffers);
    add_case("/device/imports", test_imports);
    add_case("/device/busy-resources", test_busy_resources);
    add_case("/device/firmware", test_firmware);
    add_case("/device/job-endings", test_job_endings);
    add_case("/device/job-profile", test_job_profile);
    add_case("/device/chains", test_chains);
    add_case("/device/threads", test_threads);
}
