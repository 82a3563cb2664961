/* The device itself, and buffers. */
#include "libdelcore/hardware/foreign.h"
#include "tests/driver/support.h"

#include <fcntl.h>

static int try_allocate(enum delcore30m_memory_type type, int core, gsize size)
{
    struct delcore30m_buffer request = {.type = type, .core_num = core, .size = size};
    int code = call(ELCIOC_BUF_ALLOC, &request);

    if (!code)
        release(request.fd);
    return code;
}

static int try_map(int fd, gsize length, gint64 offset)
{
    void *data = delcore_driver_mmap(NULL, length, PROT_READ, MAP_SHARED, fd, offset);

    return data == MAP_FAILED ? errno : munmap(data, length);
}

static void test_hardware(void)
{
    struct delcore30m_hardware hardware;
    struct elcore_caps caps;

    assert_call(ELCIOC_SYS_INFO, &hardware, 0);
    g_assert_cmpint(hardware.ncores, ==, 2);
    g_assert_cmpuint(hardware.xyram_size, ==, 262144);
    g_assert_cmpuint(hardware.core_pram_size, ==, 32768);
    assert_call(ELCIOC_GET_CAPS, &caps, 0);
    g_assert_cmpstr(caps.drvname, ==, "delcore30m");
}

static void test_bad_calls(void)
{
    struct delcore30m_hardware hardware;
    int cores_fd = new_cores(1, "sum").fd;
    const int others[] = {cores_fd, new_job(cores_fd, NULL, 0, 0).fd, new_buffer(XYRAM, 0, 1).fd};

    assert_call(_IOW('e', 7, void *), &hardware, ENOTTY);
    assert_call(_IOW('e', 8, struct delcore30m_hardware), &hardware, ENOTTY);
    assert_call(ELCIOC_SYS_INFO, NULL, EFAULT);
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
        g_assert_cmpint(delcore_driver_ioctl(others[i], ELCIOC_SYS_INFO, &hardware), ==, -1);
        g_assert_cmpint(errno, ==, ENOTTY);
    }
}

static void test_inheritable(void)
{
    int cores_fd = new_cores(1, "sum").fd;
    const int fds[] = {device_fd, cores_fd, new_job(cores_fd, NULL, 0, 0).fd,
                       new_buffer(SYSTEM, 0, 1).fd, new_buffer(XYRAM, 0, 1).fd};

    for (gsize i = 0; i < G_N_ELEMENTS(fds); i++)
        g_assert_cmpint(fcntl(fds[i], F_GETFD), ==, 0);
}

static void test_sizes(void)
{
    g_assert_cmpuint(new_buffer(SYSTEM, 77, 1).size, ==, 4096);
    g_assert_cmpuint(new_buffer(SYSTEM, 0, 4096).size, ==, 4096);
    g_assert_cmpuint(new_buffer(XYRAM, 1, 4097).size, ==, 8192);
    g_assert_cmpint(try_allocate(2, 0, 1), ==, EINVAL);
    g_assert_cmpint(try_allocate(XYRAM, 2, 1), ==, EINVAL);
    g_assert_cmpint(try_allocate(SYSTEM, 0, 0), ==, EINVAL);
    g_assert_cmpint(try_allocate(SYSTEM, 0, G_MAXSIZE), ==, ENOMEM);
    g_assert_cmpint(try_allocate(XYRAM, 0, 124 * 1024 + 1), ==, ENOMEM);
    g_assert_cmpint(try_allocate(XYRAM, 0, 124 * 1024), ==, 0);
}

static void test_xyram_pages(void)
{
    Buffer pages[31];

    for (guint i = 0; i < 31; i++)
        pages[i] = new_buffer(XYRAM, 0, 1);
    g_assert_cmpint(try_allocate(XYRAM, 0, 1), ==, ENOMEM);
    g_assert_cmpint(try_allocate(XYRAM, 1, 31 * PAGE), ==, 0);
    free_buffer(pages[3]);
    free_buffer(pages[5]);
    g_assert_cmpint(try_allocate(XYRAM, 0, 2 * PAGE), ==, ENOMEM);
    free_buffer(pages[4]);
    g_assert_cmpint(try_allocate(XYRAM, 0, 3 * PAGE), ==, 0);
}

static void test_mapping(void)
{
    Buffer buffer = new_buffer(SYSTEM, 0, 2 * PAGE);

    g_assert_cmpint(try_map(buffer.fd, 4, 0), ==, 0);
    g_assert_cmpint(try_map(buffer.fd, PAGE, PAGE), ==, EINVAL);
    g_assert_cmpint(try_map(buffer.fd, 2 * PAGE + 1, 0), ==, EINVAL);
    g_assert_cmpint(try_map(device_fd, PAGE, 0), ==, ENODEV);
    g_assert_cmpint(try_map(new_job(new_cores(1, "sum").fd, NULL, 0, 0).fd, PAGE, 0), ==, ENODEV);
    g_assert_cmpint(try_map(new_memfd(2 * PAGE), PAGE, PAGE), ==, 0);
}

static void check_lifetime(enum delcore30m_memory_type type)
{
    Buffer buffer = new_buffer(type, 0, 31 * PAGE);
    int copy = dup(buffer.fd);
    int job_fd = new_job(new_cores(1, "sum").fd, &buffer.fd, 1, 0).fd;

    free_buffer(buffer);
    release(job_fd);
    g_assert_cmpint(try_allocate(type, 0, 1), ==, ENOMEM);

    void *mapping = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, copy, 0);

    /* Behind the driver's back, as any library that was lent the descriptor would. */
    close(copy);
    g_assert_cmpint(try_allocate(type, 0, 1), ==, ENOMEM);
    munmap(mapping, PAGE);

    buffer = new_buffer(type, 0, 31 * PAGE);
    job_fd = new_job(new_cores(1, "sum").fd, &buffer.fd, 1, 0).fd;
    free_buffer(buffer);
    g_assert_cmpint(try_allocate(type, 0, 1), ==, ENOMEM);
    release(job_fd);
    g_assert_cmpint(try_allocate(type, 0, 31 * PAGE), ==, 0);
}

static void test_xyram_lifetime(void)
{
    check_lifetime(XYRAM);
}

static void test_system_lifetime(void)
{
    use_options("cma=124K");
    check_lifetime(SYSTEM);
}

static void test_import(void)
{
    const guint32 terms[] = {40, 2};
    int fds[] = {new_memfd(sizeof terms), new_memfd(4)};
    guint32 sum = 0;

    g_assert_cmpint(pwrite(fds[0], terms, sizeof terms, 0), ==, sizeof terms);
    g_assert_cmpint(fcntl(fds[0], F_ADD_SEALS, F_SEAL_WRITE), ==, 0);
    g_assert_cmpint(run_job(new_job(new_cores(1, "sum").fd, fds, 2, 0).fd), ==, 0);
    g_assert_cmpint(pread(fds[1], &sum, 4, 0), ==, 4);
    g_assert_cmpuint(sum, ==, 42);
    g_assert_false(delcore_driver_owns(fds[0]));
}

static void test_bad_import(void)
{
    int cores_fd = new_cores(1, "sum").fd, sealed = new_memfd(4);
    const int bad[] = {-1, keep(open("/dev/null", O_RDWR)), cores_fd, new_memfd(0), sealed};

    g_assert_cmpint(fcntl(sealed, F_ADD_SEALS, F_SEAL_WRITE), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct delcore30m_job job = {.inum = 1,
                                     .onum = 1,
                                     .input = {new_memfd(4)},
                                     .output = {bad[i]},
                                     .cores_fd = cores_fd};

        assert_call(ELCIOC_JOB_CREATE, &job, EINVAL);
    }
    assert_contains(delcore_driver_get_message(), "read-only");
}

static void test_scattered_exporters(void)
{
#define FDINFO "pos:\t0\nflags:\t02\nmnt_id:\t15\nsize:\t4096\ncount:\t1\n"
    g_assert_true(delcore_fdinfo_is_scattered(FDINFO "exp_name:\tudmabuf\n"));
    g_assert_true(delcore_fdinfo_is_scattered(FDINFO "exp_name:\tsystem\n"));
    g_assert_true(delcore_fdinfo_is_scattered(FDINFO "exp_name:\tvideobuf2_vmalloc\n"));
    g_assert_false(delcore_fdinfo_is_scattered(FDINFO "exp_name:\tvideobuf2_dma_contig\n"));
    g_assert_false(delcore_fdinfo_is_scattered(FDINFO "exp_name:\tlinux,cma\nname:\tsystem\n"));
    g_assert_false(delcore_fdinfo_is_scattered("pos:\t0\nflags:\t02\n"));
#undef FDINFO
}

static void test_true_dmabufs(void)
{
    if (access("/dev/udmabuf", R_OK | W_OK) != 0 && access("/dev/dma_heap/system", R_OK) != 0) {
        g_test_skip("neither /dev/udmabuf nor /dev/dma_heap/system can be opened");
        return;
    }

    Buffer buffer = new_buffer(SYSTEM, 0, 1);
    gsize size = 0;

    g_assert_true(delcore_fd_is_dmabuf(buffer.fd));
    g_assert_null(delcore_foreign_inspect(buffer.fd, TRUE, &size));
    g_assert_cmpuint(size, ==, 4096);
    /* To a board, these very pages would be scattered. */
    assert_contains(delcore_foreign_inspect(buffer.fd, FALSE, &size), "scattered");
}

void add_memory_cases(void)
{
    add_case("/calls/hardware", test_hardware);
    add_case("/calls/bad", test_bad_calls);
    add_case("/calls/inheritable", test_inheritable);
    add_case("/memory/sizes", test_sizes);
    add_case("/memory/xyram-pages", test_xyram_pages);
    add_case("/memory/mapping", test_mapping);
    add_case("/memory/xyram-lifetime", test_xyram_lifetime);
    add_case("/memory/system-lifetime", test_system_lifetime);
    add_case("/memory/import", test_import);
    add_case("/memory/bad-import", test_bad_import);
    add_case("/memory/scattered-exporters", test_scattered_exporters);
    add_case("/memory/true-dmabufs", test_true_dmabufs);
}
