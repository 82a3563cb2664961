#include "tests/driver/support.h"

#include "libdelcore/driver/image.h"
#include "tests/support/descriptors.h"

#include <fcntl.h>

#define PATIENCE_MS 120000

int device_fd = -1;

static GArray *kept_fds, *mappings;

int keep(int fd)
{
    g_assert_cmpint(fd, >=, 0);
    g_array_append_val(kept_fds, fd);
    return fd;
}

void release(int fd)
{
    for (guint i = 0; i < kept_fds->len; i++)
        if (g_array_index(kept_fds, int, i) == fd)
            g_array_remove_index(kept_fds, i);
    g_assert_cmpint(delcore_driver_close(fd), ==, 0);
}

void use_options(const char *options)
{
    if (device_fd >= 0)
        release(device_fd);
    g_setenv("DELCORE_EMULATOR", options, TRUE);
    device_fd = keep(delcore_driver_open("/dev/elcore0", O_RDWR));
}

static void run_case(gconstpointer function)
{
    guint n_descriptors = count_descriptors();

    kept_fds = g_array_new(FALSE, FALSE, sizeof(int));
    mappings = g_array_new(FALSE, FALSE, sizeof(Buffer));
    device_fd = -1;
    use_options("");
    ((void (*)(void))function)();
    while (kept_fds->len)
        release(g_array_index(kept_fds, int, kept_fds->len - 1));
    for (guint i = 0; i < mappings->len; i++)
        munmap(g_array_index(mappings, Buffer, i).bytes, g_array_index(mappings, Buffer, i).size);
    g_array_unref(kept_fds);
    g_array_unref(mappings);
    g_assert_cmpuint(delcore_driver_get_n_objects(), ==, 0);
    g_assert_cmpuint(count_descriptors(), ==, n_descriptors);
}

void add_case(const char *path, void (*run)(void))
{
    g_test_add_data_func(path, run, run_case);
}

int call(unsigned long request, void *argument)
{
    int result = delcore_driver_ioctl(device_fd, request, argument);

    g_assert_true(result == 0 || (result == -1 && errno > 0));
    return result ? errno : 0;
}

Buffer new_buffer(enum delcore30m_memory_type type, int core, gsize size)
{
    struct delcore30m_buffer request = {.type = type, .core_num = core, .size = size};

    assert_call(ELCIOC_BUF_ALLOC, &request, 0);

    Buffer buffer = {.fd = keep(request.fd), .size = request.size};

    buffer.bytes =
        delcore_driver_mmap(NULL, buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer.fd, 0);
    g_assert_true(buffer.bytes != MAP_FAILED);
    g_array_append_val(mappings, buffer);
    return buffer;
}

void free_buffer(Buffer buffer)
{
    for (guint i = 0; i < mappings->len; i++)
        if (g_array_index(mappings, Buffer, i).bytes == buffer.bytes)
            g_array_remove_index(mappings, i);
    munmap(buffer.bytes, buffer.size);
    release(buffer.fd);
}

int new_memfd(gsize size)
{
    int fd = keep(memfd_create("foreign", MFD_ALLOW_SEALING));

    g_assert_cmpint(ftruncate(fd, size), ==, 0);
    return fd;
}

struct delcore30m_resource new_resource(enum delcore30m_resource_type type, guint count)
{
    struct delcore30m_resource request = {.type = type, .num = count};

    assert_call(ELCIOC_RESOURCE_REQUEST, &request, 0);
    keep(request.fd);
    return request;
}

void load_image(struct delcore30m_resource cores, GBytes *image)
{
    gsize size;
    const void *data = g_bytes_get_data(image, &size);

    for (guint core = 0; core < 2; core++) {
        if (!(cores.mask >> core & 1))
            continue;

        void *pram = delcore_driver_mmap(NULL, size, PROT_WRITE, MAP_SHARED, cores.fd, 4096 * core);

        g_assert_true(pram != MAP_FAILED);
        memcpy(pram, data, size);
        munmap(pram, size);
    }
    g_bytes_unref(image);
}

GBytes *new_image(const char *kernel)
{
    return delcore_kernel_find(kernel) ? delcore_image_new_for_kernel(kernel)
                                       : delcore_image_new_for_object(TEST_KERNELS, kernel);
}

struct delcore30m_resource new_cores(guint count, const char *kernel)
{
    struct delcore30m_resource cores = new_resource(DELCORE30M_CORE, count);

    load_image(cores, new_image(kernel));
    return cores;
}

struct delcore30m_job new_job(int cores_fd, const int *fds, guint count, guint32 flags)
{
    struct delcore30m_job job = {.inum = count, .cores_fd = cores_fd, .flags = flags};

    for (guint i = 0; i < count; i++)
        job.input[i] = fds[i];
    assert_call(ELCIOC_JOB_CREATE, &job, 0);
    keep(job.fd);
    return job;
}

short poll_one(int fd, short events, int timeout_ms)
{
    struct pollfd one = {fd, events, -1};
    int n_ready = delcore_driver_poll(&one, 1, timeout_ms);

    g_assert_cmpint(n_ready, ==, one.revents != 0);
    return one.revents;
}

enum delcore30m_job_status get_status(int job_fd)
{
    struct delcore30m_job job = {.fd = job_fd, .status = 99};

    assert_call(ELCIOC_JOB_STATUS, &job, 0);
    return job.status;
}

void enqueue(int job_fd)
{
    assert_call(ELCIOC_JOB_ENQUEUE, &(struct delcore30m_job){.fd = job_fd}, 0);
}

enum delcore30m_job_rc wait_for(int job_fd)
{
    struct delcore30m_job job = {.fd = job_fd, .rc = 99};

    g_assert_cmpint(poll_one(job_fd, POLLIN, PATIENCE_MS), !=, 0);
    assert_call(ELCIOC_JOB_STATUS, &job, 0);
    g_assert_cmpint(job.status, ==, DELCORE30M_JOB_IDLE);
    return job.rc;
}

enum delcore30m_job_rc run_job(int job_fd)
{
    enqueue(job_fd);
    return wait_for(job_fd);
}

void assert_job_fails(int job_fd, const char *reason)
{
    g_assert_cmpint(run_job(job_fd), ==, DELCORE30M_JOB_ERROR);

    g_autofree char *message = delcore_driver_get_job_message(job_fd);

    assert_contains(message, reason);
}

void set_steps(Script *script, const Step *steps)
{
    *script = (Script){0};
    memcpy(script->steps, steps, sizeof script->steps);
}

Scripted new_scripted(int cores_fd, guint32 flags, const Step *steps)
{
    Buffer buffer = new_buffer(SYSTEM, 0, 2 * sizeof(Script));

    set_steps(&buffer.scripts[0], steps);
    set_steps(&buffer.scripts[1], steps);
    return (Scripted){new_job(cores_fd, &buffer.fd, 1, flags).fd, buffer.scripts};
}

void wait_until_held(Script *script)
{
    for (guint waited = 0; !g_atomic_int_get(&script->held); waited++) {
        g_assert_cmpuint(waited, <, PATIENCE_MS * 10);
        g_usleep(100);
    }
}

void let_go(Script *script)
{
    g_atomic_int_set(&script->released, 1);
}

guint8 pattern_byte(gsize offset)
{
    return (guint32)(offset + 1) * 2654435761u >> 24;
}

Bench new_bench(gsize external_size)
{
    Bench bench = {.cores = new_cores(1, "run_script")};
    int core = g_bit_nth_lsf(bench.cores.mask, -1);

    bench.channels = new_resource(DELCORE30M_SDMA, 2);
    bench.script = new_buffer(SYSTEM, 0, sizeof(Script));
    bench.external = new_buffer(SYSTEM, 0, external_size);
    bench.chain = new_buffer(SYSTEM, 0, PAGE);
    for (gsize i = 0; i < bench.external.size; i++)
        bench.external.bytes[i] = pattern_byte(i);
    for (guint i = 0; i < 2; i++) {
        bench.tiles[i] = new_buffer(XYRAM, core, 2 * PAGE);
        bench.code[i] = new_buffer(SYSTEM, 0, PAGE);
        memset(bench.tiles[i].bytes, 0, 2 * PAGE);
    }

    const int fds[] = {bench.script.fd, bench.external.fd, bench.tiles[0].fd, bench.tiles[1].fd,
                       bench.chain.fd,  bench.code[0].fd,  bench.code[1].fd};

    bench.job_fd = new_job(bench.cores.fd, fds, G_N_ELEMENTS(fds), 0).fd;
    for (guint i = 0; i < 2; i++)
        bench.requests[i] = (struct delcore30m_dmachain){
            .codebuf = bench.code[i].fd,
            .core = core,
            .external = bench.external.fd,
            .internal = {bench.tiles[0].fd, bench.tiles[1].fd},
            .chain = bench.chain.fd,
            .job = bench.job_fd,
            .channel = {i, g_bit_nth_lsf(bench.channels.mask, -1) + i},
        };
    return bench;
}

int set_up(Bench *bench, enum sdma_channel_type type, const struct sdma_descriptor *descriptors,
           guint count)
{
    for (guint i = 0; i < count; i++) {
        bench->chain.descriptors[i] = descriptors[i];
        bench->chain.descriptors[i].a_init = i + 1 < count ? (i + 1) * 32 : 0;
    }
    return call(ELCIOC_DMACHAIN_SETUP, &bench->requests[type]);
}

void program_bench(Bench *bench, const Step *steps)
{
    Script *script = bench->script.scripts;

    *script = (Script){.steps = {{STEP_WRITE, DELCORE_REG_INTCLR, bench->channels.mask}}};
    memcpy(script->steps + 1, steps, sizeof script->steps - sizeof *steps);
}
