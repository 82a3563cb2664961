/* Cores, channels, PRAM and images. */
#include "libdelcore/driver/image.h"
#include "tests/driver/support.h"

static int try_request(enum delcore30m_resource_type type, guint count)
{
    struct delcore30m_resource request = {.type = type, .num = count, .fd = -1};
    int code = call(ELCIOC_RESOURCE_REQUEST, &request);

    if (!code)
        release(request.fd);
    return code;
}

static void *map_pram(int fd, gsize length, gint64 offset)
{
    return delcore_driver_mmap(NULL, length, PROT_WRITE, MAP_SHARED, fd, offset);
}

static void test_grants(void)
{
    struct delcore30m_resource first = new_resource(DELCORE30M_SDMA, 3);

    g_assert_cmpuint(first.mask, ==, 0x07);
    g_assert_cmpuint(new_resource(DELCORE30M_SDMA, 2).mask, ==, 0x18);
    g_assert_cmpint(try_request(DELCORE30M_SDMA, 4), ==, EBUSY);
    release(first.fd);
    g_assert_cmpuint(new_resource(DELCORE30M_SDMA, 4).mask, ==, 0x27);
    g_assert_cmpuint(new_resource(DELCORE30M_CORE, 1).mask, ==, ELCORE30M_CORE_0);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 2), ==, EBUSY);
    /* Another open shares the same hardware. */
    use_options("");
    g_assert_cmpuint(new_resource(DELCORE30M_CORE, 1).mask, ==, ELCORE30M_CORE_1);
}

static void test_bad_requests(void)
{
    g_assert_cmpint(try_request(2, 1), ==, EINVAL);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 0), ==, EINVAL);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 3), ==, EINVAL);
    g_assert_cmpint(try_request(DELCORE30M_SDMA, 9), ==, EINVAL);
    g_assert_cmpint(try_request(DELCORE30M_SDMA, 8), ==, 0);
}

static void test_busy_is_a_hazard(void)
{
    guint before = delcore_driver_get_n_hazards();

    new_resource(DELCORE30M_CORE, 2);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 1), ==, EBUSY);
    g_assert_cmpuint(delcore_driver_get_n_hazards(), ==, before + 1);
}

static void test_lifetime(void)
{
    int fd = new_resource(DELCORE30M_CORE, 2).fd, copy = keep(dup(fd));

    release(fd);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 1), ==, EBUSY);

    void *pram = map_pram(copy, 4, 0);

    release(copy);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 1), ==, EBUSY);
    munmap(pram, 4);
    g_assert_cmpint(try_request(DELCORE30M_CORE, 2), ==, 0);
}

static void test_pram(void)
{
    int first = new_resource(DELCORE30M_CORE, 1).fd, channels = new_resource(DELCORE30M_SDMA, 1).fd;
    const struct {
        int fd;
        gsize length;
        gint64 offset;
    } bad[] = {{first, 4, 4096},  {first, 4, 8192},  {first, 4, 100},
               {first, 4, -4096}, {first, 32769, 0}, {channels, 4, 0}};

    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_assert_true(map_pram(bad[i].fd, bad[i].length, bad[i].offset) == MAP_FAILED);
        g_assert_cmpint(errno, ==, EINVAL);
    }
    release(first);

    struct delcore30m_job job = {.cores_fd = new_resource(DELCORE30M_CORE, 2).fd};

    for (guint core = 0; core < 2; core++) {
        assert_call(ELCIOC_JOB_CREATE, &job, EPERM);

        void *pram = map_pram(job.cores_fd, 32768, 4096 * core);

        g_assert_true(pram != MAP_FAILED);
        memset(pram, 0x5A, 32768);
        munmap(pram, 32768);
    }
    assert_job_fails(new_job(job.cores_fd, NULL, 0, 0).fd, "cannot run DSP machine code");
}

static void test_closing_forgets_firmware(void)
{
    struct delcore30m_resource cores = new_cores(1, "run_script");
    Scripted job = new_scripted(cores.fd, 0, STEPS({STEP_RETURN, 0, 0}));

    release(cores.fd);
    cores = new_resource(DELCORE30M_CORE, 1);
    assert_call(ELCIOC_JOB_CREATE, &(struct delcore30m_job){.cores_fd = cores.fd}, EPERM);
    g_assert_cmpint(run_job(job.fd), ==, DELCORE30M_JOB_SUCCESS);
    /* The old job runs whatever the core's next owner loads. */
    load_image(cores, delcore_image_new_for_kernel("absent"));
    assert_job_fails(job.fd, "absent");
}

static void test_images(void)
{
    static const char *const bad[][2] = {
        {"delcore-emulator-image 1\nkernel su", "cut off"},
        {"delcore-emulator-image 2\nkernel sum\nend\n", "not of version 1"},
        {"delcore-emulator-image 1\nend\n", "neither"},
        {"delcore-emulator-image 1\nobject file:///x\nend\n", "neither"},
        {"delcore-emulator-image 1\nkernel product\nend\n", "no built-in kernel \"product\""},
        {"delcore-emulator-image 1\nobject x\nentry y\nend\n", "not a file URI"},
        {"delcore-emulator-image 1\nobject file:///no%20such.so\nentry y\nend\n", "/no such.so"},
    };
    struct delcore30m_resource cores = new_resource(DELCORE30M_CORE, 1);
    Buffer buffer = new_buffer(XYRAM, 0, 1);

    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        load_image(cores, g_bytes_new_static(bad[i][0], strlen(bad[i][0])));
        assert_job_fails(new_job(cores.fd, NULL, 0, 0).fd, bad[i][1]);
    }
    load_image(cores, new_image("no_such_entry"));
    assert_job_fails(new_job(cores.fd, NULL, 0, 0).fd, "no symbol \"no_such_entry\"");

    /* A short image over a long one. */
    load_image(cores, new_image("sum"));
    buffer.words[0] = buffer.words[1] = 4;
    g_assert_cmpint(run_job(new_job(cores.fd, (int[]){buffer.fd, buffer.fd}, 2, 0).fd), ==, 0);
    g_assert_cmpuint(buffer.words[0], ==, 8);
}

void add_resource_cases(void)
{
    add_case("/resources/grants", test_grants);
    add_case("/resources/bad-requests", test_bad_requests);
    add_case("/resources/busy-is-a-hazard", test_busy_is_a_hazard);
    add_case("/resources/lifetime", test_lifetime);
    add_case("/resources/pram", test_pram);
    add_case("/resources/closing-forgets-firmware", test_closing_forgets_firmware);
    add_case("/resources/images", test_images);
}
